"""Antiderivatives and potentials: real, short, and each differentiated back."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import product

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.independence import require_zero
from helmholtz.algebra.kinks import jumps, kinks, reduced_step
from helmholtz.algebra.ring import closure
from helmholtz.algebra.shapes import Shape
from helmholtz.algebra.univariate import linear_poles
from helmholtz.errors import Undecided
from helmholtz.pde.quadrature import fallback, risch_norman
from helmholtz.pde.quadrature.logarithms import real_log
from helmholtz.pde.quadrature.substitution import by_substitution

MOST_ORDERS = 4  # of the variables, tried for one potential
SUBSTITUTION_WORK = 200_000  # a fifth of a second


def antiderivative(f: Element, x: Symbol, *, unevaluated: bool = True) -> Element:
    """A real antiderivative. Without a closed form it holds an unevaluated integral, or raises Undecided.

    It is valid around the field's real point; `domain.region` names what was taken to be positive.
    """
    field, signs = f.field, [g for g in f.generators if g.kind == "sign" and x in g.symbols]
    with field.tentatively():
        parts = f.collect(signs).items() if signs else [((), f)]
        result = field.sum(_with_signs(field.monomial(signs, key), part, x, unevaluated) for key, part in parts)
    for g in (g for g in reversed(kinks([result])) if x in g.symbols):
        # Each side has its own constant of integration, so the two can be made to meet.
        if (gain := reduced_step(result, g, x)) and not gain.diff(x):
            result -= g.element * gain
    is_finite = all(x not in pole.symbols for pole in divisors([f]))
    if unevaluated and is_finite and _has_fixed_walls(f, x) and any(x in wall.symbols for wall in jumps([result])):
        # A wall such as sin(x) = 0 has several parts, each with its own constant.
        smooth = next((part for key, part in parts if not any(key)), field.zero) if signs else field.zero
        with field.tentatively():
            result = _antiderivative(smooth, x, unevaluated) + fallback.unevaluated(f - smooth, x)
    require_zero([result.diff(x) - f], f"the derivative of an integral with respect to {x} is not its integrand")
    return result


def _with_signs(signs: Element, f: Element, x: Symbol, unevaluated: bool) -> Element:
    """Of signs*f. They stay under an unevaluated integral, which then has no jump where they do."""
    result = _antiderivative(f, x, unevaluated)
    is_open = any(g.is_integral and x in g.symbols and g not in f.generators for g in result.generators)
    return fallback.unevaluated(signs * f, x) if is_open and _has_fixed_walls(signs, x) else signs * result


def _has_fixed_walls(f: Element, x: Symbol) -> bool:
    """Whether x crosses walls, and no other variable moves them: that would add to the derivatives of an integral."""
    moved_by = [g.symbols & f.field.variables for g in kinks([f]) if x in g.symbols]
    return bool(moved_by) and all(variables == {x} for variables in moved_by)


def _antiderivative(f: Element, x: Symbol, unevaluated: bool) -> Element:
    result, rest = _closed_part(f, x)
    if rest:
        with attempt("a substitution"), f.field.working(SUBSTITUTION_WORK):
            if fallback.evident_composites(rest, x)[1] and (found := by_substitution(f, x, _closed_part, unevaluated)):
                return found
    if rest and not unevaluated:
        raise Undecided(f"no closed form was found for an integral with respect to {x}")
    if rest and (part := _by_parts(rest, x)):
        return result + part + _antiderivative(rest - part.diff(x), x, unevaluated)
    return result + fallback.unevaluated(rest, x) if rest else result


def _by_parts(f: Element, x: Symbol) -> Element:
    """C I for each term of f that is C' times an unevaluated integral I. Nested, their relation would be hidden."""
    field, integrals = f.field, [g for g in f.generators if g.kind == "integral" and g.arguments[1] == f.field(x)]
    parts = []
    for key, coefficient in f.collect(integrals).items() if integrals else ():
        if sum(key) == 1 and not any(g.is_integral and x in g.symbols for g in closure(coefficient.generators)):
            factor, rest = _closed_part(coefficient, x)
            if not rest:
                parts.append((factor, field.monomial(integrals, key)))
    return field.dot(parts)


def potential(form: Mapping[Symbol, Element], *, unevaluated: bool = True, apart: Set[Symbol] = frozenset()) -> Element:
    """A function with these partial derivatives, one variable at a time. Raises Undecided if none is found.

    No unevaluated integral over a variable of the form may hold two of the variables `apart`.
    Of forms that differ only in their names, the first is integrated, and its potential is a guess for the others.
    """
    if not form or (shape := Shape.of(list(form.values()))) is None or not form.keys() <= set(shape.symbols):
        return _potential(form, unevaluated, apart)
    field, places = shape.generators[0].element.field, {x: k for k, x in enumerate(shape.symbols)}
    key = potential, shape.key, unevaluated, tuple(places[x] for x in form)
    if key not in field.by_shape:
        field.by_shape[key] = shape, (result := _potential(form, unevaluated, apart))
        return result
    other, known = field.by_shape[key]
    with attempt("a potential of the same shape"), field.tentatively():
        result = shape.element(known, other) * (shape.scale / other.scale)
        if not any(g.is_integral for g in result.generators) and _is_potential(result, form):
            return result
    return _potential(form, unevaluated, apart)


def _is_potential(f: Element, form: Mapping[Symbol, Element]) -> bool:
    return all(f.diff(x) == component for x, component in form.items())


def _potential(form: Mapping[Symbol, Element], unevaluated: bool, apart: Set[Symbol]) -> Element:
    passes = (False, True) if unevaluated and len(form) > 1 else (unevaluated,)
    for allowed, order in product(passes, _orders(form)):
        with attempt("a potential"):
            if (result := _potential_in_order(form, order, allowed, apart)) is None:
                break
            if _is_potential(result, form):
                return result
    raise Undecided("a one-form could not be integrated")


def _orders(form: Mapping[Symbol, Element]) -> Iterator[list[Symbol]]:
    """The variables that occur most plainly come first: what they settle is spared the harder integrals."""
    order = sorted(form, key=lambda x: _difficulty(form[x], x))
    return (order[k:] + order[:k] for k in range(min(len(order), MOST_ORDERS)))


def _difficulty(f: Element, x: Symbol) -> int:
    inside = sum(x in g.symbols and g.kind != "symbol" for g in f.generators)
    return inside + sum(any(x in g.symbols for g in factor.generators) for factor in f.denominator)


def _potential_in_order(
    form: Mapping[Symbol, Element], order: Sequence[Symbol], unevaluated: bool, apart: Set[Symbol]
) -> Element | None:
    """None if the form is not closed."""
    result = form[order[0]].field.zero
    for k, x in enumerate(order):
        rest = form[x] - result.diff(x)
        # An identity between logarithms can leave an earlier variable in `rest`, but no dependence on it.
        written = rest.symbols
        if any(rest.diff(y) for y in order[:k] if y in written):
            return None
        result += antiderivative(rest, x, unevaluated=unevaluated)
        if any(g.is_integral and x in g.symbols and len(g.symbols & apart) > 1 for g in result.generators):
            raise Undecided(f"an integral with respect to {x} holds another variable")
    return result


def _closed_part(f: Element, x: Symbol) -> tuple[Element, Element]:
    """F and r with f = F' + r, each method taking what the one before has left."""
    result = f.field.zero
    for method in (_rational_part, risch_norman.closed_part, fallback.by_residues):
        if f:
            part, f = method(f, x)
            result += part
    return result, f


def _rational_part(f: Element, x: Symbol) -> tuple[Element, Element]:
    """Polynomials, and poles at linear factors."""
    field, y = f.field, f.field.generator(x)
    if any(x in g.symbols and g is not y for g in f.generators):
        return field.zero, f
    poles, rest = linear_poles(f, y)
    result = field.sum(c / p.diff(x) * (real_log(p, x) if k == 1 else p ** (1 - k) / (1 - k)) for c, p, k in poles)
    if any(y in factor.generators for factor in rest.denominator):
        return result, rest
    return result + Element.quotient(field, rest.numerator.integral(field.ring.slot(y)), rest.denominator), field.zero
