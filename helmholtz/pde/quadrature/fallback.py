"""The last two resorts: SymPy's integrator of rational functions, and an unevaluated integral."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.integrals.rationaltools import ratint

from helmholtz.algebra import formal
from helmholtz.algebra.arbitrary import unused_symbol
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.elementary import local_sign, never_vanishes
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.ring import closure
from helmholtz.errors import Undecided

MOST_POLES = 12  # of a rational function whose residues are computed
STEPS = 2000  # at which a path of integration is searched for poles
POWERS = (0, 1, -1, 2, -2, 3, -3)
LIMITS = tuple(map(sp.Rational, (1, 0, 2, -1, 0.5, -2, -0.5)))


def by_residues(f: Element, x: Symbol) -> tuple[Element, Element]:
    """An antiderivative and zero, for a small rational function whose residues are at most quadratic; or zero and f."""
    field, integrand = f.field, f.expr()
    if f.generators == [field.generator(x)] and sum(p.poly.total_degree() for p in f.denominator) <= MOST_POLES:
        above, below = sp.fraction(sp.cancel(integrand))
        resultant = sp.Poly(sp.resultant(below, above - (z := sp.Dummy()) * below.diff(x), x), z)
        if resultant and all(factor.degree() <= 2 for factor, _ in resultant.factor_list()[1]):
            answer = ratint(integrand, x, real=True)
            answer = answer.replace(sp.log, lambda p: sp.log(-p if _at_anchor(field, p).is_negative else p))
            if not answer.has(sp.I, sp.RootSum) and (result := field(answer)).diff(x) == f:
                return result, field.zero
    return field.zero, f


def unevaluated(f: Element, x: Symbol) -> Element:
    composite, rest = evident_composites(f, x)
    if not rest:
        return composite
    is_signal = x == f.field.time and any(g.kind == "function" for g in closure(rest.generators))
    return composite + formal.integral(rest, x, next(lower_limits([rest], x, *[sp.S.Zero] * is_signal)))


def evident_composites(f: Element, x: Symbol) -> tuple[Element, Element]:
    """Integrals up to the argument of an arbitrary function or up to a linear form, and what they leave of f."""
    composite = _through_arguments(f, x)
    rest = f - composite.diff(x)
    composite += _along_a_line(rest, x) or f.field.sum(_along_a_line(term, x) for term in _by_functions(rest))
    return composite, f - composite.diff(x)


def _through_arguments(f: Element, x: Symbol) -> Element:
    """The terms c * a**k * W(a) * da/dx, where a holds several variables, as integrals up to a.

    Then the other partial derivatives are closed, as a potential of W(x - y) or of a central force needs.
    """
    field = f.field
    calls = [g for g in f.generators if isinstance(g.expr, AppliedUndef) and len(g.arguments) == 1]
    calls = [g for g in calls if x in g.symbols and len(g.symbols & field.variables) > 1 and g.arguments[0].diff(x)]
    parts = []
    for key, coefficient in f.collect(calls).items():
        if sum(key) == 1:
            g = calls[key.index(1)]
            a, s = g.arguments[0], unused_symbol("s", g.expr)
            for k in POWERS:
                if x not in (c := coefficient / (a.diff(x) * a**k)).symbols:
                    start = local_sign(a) if k < 0 else 1  # on the side of the pole where a is
                    parts.append((c, field(sp.Integral(s**k * g.expr.func(s), (s, start, g.expr.args[0])))))
                    break
    return field.dot(parts)


def _along_a_line(f: Element, x: Symbol) -> Element:
    """If f is a function of a = y + c z + ..., and real and finite for every a: an integral up to a. Or else zero."""
    field = f.field
    y, *others = sorted(f.symbols & field.variables | {x}, key=str)
    if not others or kinks([f]) or not (slope := f.diff(y)):
        return field.zero
    weights = [c for z in others if (c := _constant_ratio(f.diff(z), slope)) is not None]
    if len(weights) < len(others):
        return field.zero
    a, s = field(y) + field.dot(zip(weights, map(field, others))), unused_symbol("s", f.expr())
    with suppress(ZeroDivisionError, Undecided):
        profile = f.subs(dict.fromkeys(others, field.zero))
        if all(y not in p.symbols or never_vanishes(p, p.symbols) for p in edges([profile])):
            scale = constant_factor(array([profile]), [y])
            scale *= local_sign(profile / scale)
            found = field(sp.Integral((profile / scale).expr().subs(y, s), (s, 0, a.expr()))) * scale / a.diff(x)
            return found if found.diff(x) == f else field.zero
    return field.zero


def _constant_ratio(f: Element, g: Element) -> Element | None:
    """Without dividing by g, which would have to be factored: no bound on work can stop that."""
    if not f:
        return f
    above, below = (constant_factor(array([h]), h.field.variables) for h in (f, g))
    return next((c for c in (above / below, -above / below) if f == c * g), None)


def _by_functions(f: Element) -> list[Element]:
    """Its parts, one for each product of the functions that it holds."""
    functions = [g for g in f.generators if g.kind != "symbol" and g.symbols & f.field.variables]
    return [f.field.monomial(functions, key) * c for key, c in f.collect(functions).items()]


def lower_limits(functions: Sequence[Element], x: Symbol, *preferred: sp.Rational) -> Iterator[sp.Rational]:
    """Values of x that lie with the real point in the region where these are real and finite, the simplest first."""
    walls = edges(functions)
    return (c for c in chain(preferred, _limits(functions[0].field, x)) if is_clear(walls, x, c))


def edges(functions: Sequence[Element]) -> list[Element]:
    """Where one of them vanishes, these functions may cease to be real or finite."""
    generators = closure(g for f in functions for g in f.generators)
    return [*(p for g in generators for p in g.domain), *divisors([*functions, *inner_arguments(functions)])]


def is_clear(walls: Iterable[Element], x: Symbol, limit: sp.Rational) -> bool:
    """Whether none of them vanishes on the way from the real point to where x is `limit`."""
    return all(_clear(wall.field, wall.expr(), x, limit) for wall in walls if x in wall.symbols)


def _limits(field: Field, x: Symbol) -> Iterator[sp.Rational]:
    yield from LIMITS
    yield from (field.anchor[x].limit_denominator(4**k) for k in range(8))
    yield field.anchor[x]


def _clear(field: Field, wall: Expr, x: Symbol, limit: sp.Rational) -> bool:
    """Whether `wall` stays away from zero between the real point and `limit`.

    Beside a zero, also one that it only touches, its values at neighbouring points differ by more than a factor 2.
    """
    if wall.has(AppliedUndef):
        return bool(wall.subs(x, limit) != 0)
    values = field.anchor.along(wall, x, float(limit), STEPS)
    with np.errstate(all="ignore"):
        return bool(limit == field.anchor[x] or np.all(abs(np.log2(values[1:] / values[:-1])) < 1))


def _at_anchor(field: Field, expr: Expr) -> Expr:
    if expr.has(AppliedUndef):  # it has no value, and SymPy recurses without end on its derivative at a number
        return expr
    return expr.subs({y: field.anchor[y].evalf(30) for y in expr.free_symbols}).evalf(30)
