"""The short, textbook form of an element."""

from collections.abc import Sequence

from flint import fmpq
from sympy import Add, Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.domain import region
from helmholtz.algebra.element import Element, rational
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.shapes import Shape
from helmholtz.algebra.tidy.absolute import with_absolute_values
from helmholtz.algebra.tidy.search import ShortForms
from helmholtz.algebra.tidy.typed import in_typed_functions
from helmholtz.errors import InputError, Undecided

SHORT, UNREADABLE = 30, 300  # terms
WIDE = 60  # generators of a field, beyond which those that an element lacks slow its factoring most
LIGHT = 0.15  # an effort
SWELL = 10  # how many times larger than its subject an intermediate may grow


def tidy(x: Element, leading: Sequence[Symbol] = (), *, effort: float = 1) -> Expr:
    """An equal expression that is short. `leading` are the symbols to group by, such as the velocities.

    The search is bounded by a count of its steps, which `effort` scales: `LIGHT` suits long lists of formulas.
    """
    if len(x.parts) > 1:
        return Add(*(tidy(part, leading, effort=effort) for part in x.parts))
    typed = in_typed_functions(x, lambda part: _with_kinks(part, leading, effort))
    return _with_kinks(x, leading, effort) if typed is None else typed


def _with_kinks(x: Element, leading: Sequence[Symbol], effort: float) -> Expr:
    if kinks([x]):
        result = with_absolute_values(x, lambda part: _shortest(part, leading, effort))
        return result if _is_equal(result, x) else x.expr()
    return _shortest(x, leading, effort)


def _shortest(x: Element, leading: Sequence[Symbol], effort: float) -> Expr:
    """Among many variables, the search is made once for each shape."""
    if x.size <= 1 + len(x.denominator) and all(g.kind == "symbol" for g in x.generators):
        return x.expr()
    if (shape := Shape.of([x])) is None:
        return _searched(x, leading, effort)
    key = tidy, shape.key, effort, tuple(symbol in leading for symbol in shape.symbols)
    known: dict[fmpq, tuple[Shape, Expr]] = x.field.by_shape.setdefault(key, {})
    if shape.scale in known:
        other, form = known[shape.scale]
        return shape.formula(form, other)
    for other, form in known.values():
        number, product = form.as_coeff_Mul()
        if not product.is_Add:  # a sum may be shorter with the number inside
            return rational(shape.scale / other.scale) * number * shape.formula(product, other)
    known[shape.scale] = shape, (form := _searched(x, leading, effort))
    return form


def _searched(x: Element, leading: Sequence[Symbol], effort: float) -> Expr:
    is_rational = all(g.kind == "symbol" for g in x.generators)
    if x.field.ring.capacity > WIDE + 4 * len(x.generators) and not kinks([x]):
        x = x.field.fresh(x)(x.expr())
    search = ShortForms(x, frozenset(leading), effort)
    for method in (search.shortest, search.plain):
        with attempt("tidying"), x.field.limited(SWELL * max(x.size, SHORT)):
            result = search.writer.write(method(x))
            if x.field(result) == x if is_rational else _is_equal(result, x):
                return result
    return x.expr()


def brief(x: Element, leading: Sequence[Symbol] = (), short: int = SHORT) -> Expr:
    """As `tidy`, for formulas that only accompany an answer: the longer they are, the less work they get."""
    return x.expr() if x.size > UNREADABLE else tidy(x, leading, effort=1 if x.size <= short else LIGHT)


def _is_equal(result: Expr, x: Element) -> bool:
    """Equal on the same region. This is decided in a field of its own, so that nothing is adjoined to that of x."""
    if result == (stored := x.expr()):
        return True
    field = x.field.fresh(x)
    try:
        for g in kinks([x]):  # before a root can settle their signs
            field(g.expr)
        expected = field(stored)
        assumed = region(field, [expected])
        return field(result) == expected and all(p in assumed for p in field.signs)
    except (InputError, Undecided):
        return False
