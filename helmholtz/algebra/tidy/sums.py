"""A long formula as the sum that a physicist would write: many short terms, each tidied apart."""

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce

from flint import fmpq
from sympy import Add, Expr, Mul, Rational, Symbol

from helmholtz.algebra.element import Element, rational
from helmholtz.algebra.tidy import LIGHT, SHORT, UNREADABLE, tidy
from helmholtz.algebra.tidy.squares import is_round_off
from helmholtz.algebra.tidy.typed import in_typed_functions


def sum_of(parts: Sequence[Element], leading: Sequence[Symbol] = ()) -> Expr:
    """Each part `in_sums`, with the exponentials that all their terms share in front."""
    if not parts:
        return Add()
    field = parts[0].field
    shared = reduce(lambda a, b: a.gcd(b), (x.numerator.term_content() for x in parts))
    front = field.product(g.element**k for powers, _ in field.ring.terms(shared) for g, k in powers if g.kind == "exp")
    return tidy(front) * Add(*(in_sums(x / front, leading) for x in parts))


def in_sums(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """An equal expression, grouped by monomials in `leading`, then by the constants, then by pairs of variables."""
    if x.size == 1 + len(x.denominator) and all(g.kind == "symbol" for g in x.generators):
        return x.expr()
    if x.size <= SHORT and len(x.symbols & x.field.variables) <= SHORT // 4:
        return tidy(x, leading)
    if (typed := in_typed_functions(x, lambda part: in_sums(part, leading))) is not None:
        return typed
    field, wanted = x.field, set(leading)
    speeds = [g for g in x.generators if g.kind == "symbol" and g.expr in wanted]
    is_dashpots = x.symbols & field.variables <= wanted and any(max(key) == 1 for key in x.collect(speeds) if key)
    if not speeds or is_dashpots:
        return Add(*(_product(weight, Add(*_by_pairs(shape))) for weight, shape in _by_constants(x)))
    monomials: dict[tuple[Expr, Expr], list[Expr]] = {}
    for key, c in x.collect(speeds).items():
        below = max(*key, 1)  # the 1/2 of a square stays outside its mass
        monomials.setdefault((Rational(1, below), in_sums(c * below)), []).append(field.monomial(speeds, key).expr())
    weighted = ((share, c, Add(*alike)) for (share, c), alike in monomials.items())
    return Add(*(_times(share * c, x) if c.is_Number else _times(share, c * x) for share, c, x in weighted))


def _product(weight: Element, shape: Expr) -> Expr:
    number, shape = shape.as_coeff_Mul()
    if len(terms := Add.make_args(shape)) > SHORT and len({term.as_coeff_Mul()[0] for term in terms}) == 1:
        number, shape = number * terms[0].as_coeff_Mul()[0], Add(*(term.as_coeff_Mul()[1] for term in terms))
    numbers = (weight := weight * weight.field(number)).numerator.coeffs()
    outer = numbers[0] if len(set(numbers)) == 1 else fmpq(1 if max(numbers) > 0 else -1)  # as in -2*(m1 + m2)
    inner, constant = _short(weight / outer).as_coeff_Mul()
    return _times(rational(outer) * inner, constant * shape)


def _times(number: Expr, x: Expr) -> Expr:
    """SymPy would multiply a sum out."""
    return Mul(number, x, evaluate=False) if x.is_Add and abs(number) != 1 else number * x


def _short(x: Element) -> Expr:
    return tidy(x, effort=LIGHT) if x.size <= 10 * UNREADABLE else x.expr()


def _by_constants(x: Element) -> Iterator[tuple[Element, Element]]:
    """Polynomials in the constants, each with the function of the variables that it multiplies."""
    field, found = x.field, dict[Hashable, tuple[Element, Element]]()
    constants = [g for g in x.generators if g.symbols.isdisjoint(field.variables)]
    for key, shape in x.collect(constants).items():
        number = shape.numerator.leading_coefficient()
        weight, shape = field.monomial(constants, key) * number, shape / number
        name = shape.key
        found[name] = (found[name][0] + weight if name in found else weight), shape
    return ((field.one, shape * weight) if weight.number else (weight, shape) for weight, shape in found.values())


def _is_polynomial(x: Element) -> bool:
    return all(g.kind == "symbol" for g in x.generators)


def _by_pairs(x: Element) -> Iterator[Expr]:
    """Polynomials in the difference of two variables, such as springs give; then the rest, by its variables."""
    field, count = x.field, len(x.symbols & x.field.variables)
    if count <= 2 or x.denominator or (count <= SHORT and not _is_polynomial(x)):
        yield _short(x)
        return
    groups: dict[frozenset[Symbol], list[Element]] = {}
    for term in x.terms():
        groups.setdefault(term.symbols, []).append(term)
    plain, laws = [list(terms) for terms in groups.values()], []
    for symbols in [s for s, terms in groups.items() if len(s) == 2 and all(map(_is_polynomial, terms))]:
        a, b = sorted(symbols, key=lambda s: field.generator(s).index)
        mixed, (first, second) = field.sum(groups[symbols]), (field.generator(s) for s in (a, b))
        # In f(b - a), the term linear in a is -a f'(b).
        slope = -mixed.collect([first]).get((1,), field.zero)
        law = Element(field, slope.numerator.integral(field.ring.slot(second)))
        rest = (mixed - law.subs({b: field(b) - field(a)})).terms()
        if all(len(term.symbols) < 2 for term in rest):
            del groups[symbols]
            for term in rest:
                groups.setdefault(term.symbols, []).append(term)
            laws.append(law.expr().xreplace({b: b - a}))
    others = [total for terms in groups.values() if (total := field.sum(terms))]
    if laws and any(is_round_off(total, x) for total in others):
        laws, others = [], list(map(field.sum, plain))
    yield from (*laws, *map(_short, others))
