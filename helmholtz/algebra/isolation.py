"""Solving equations in closed form, on the branch through the field's real point, where they must (nearly) hold.

Signs and factors are chosen in floating point, so a caller checks the solution exactly.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import product

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import asin, cos_sin, exp, local_power, local_sign, log, pi, power
from helmholtz.algebra.kinks import absolute, signum
from helmholtz.algebra.ring import Generator
from helmholtz.errors import Undecided

DEEPEST = 8  # functions undone, one inside another


def solve_locally(equations: Iterable[Element], unknowns: Sequence[Symbol]) -> dict[Symbol, Element] | None:
    """One unknown after another, each from an equation in which it can be isolated; None where that fails."""
    pending = list(equations)
    solved: dict[Symbol, Element] = {}
    while left := [x for x in unknowns if x not in solved]:
        pending.sort(key=lambda f: f.size)
        for i, x in product(range(len(pending)), left):
            if pending[i].depends_on(x) and (value := _attempt(pending[i], x)) is not None:
                break
        else:
            return None
        del pending[i]
        try:
            pending = [f.subs({x: value}) for f in pending]
            solved = {y: old.subs({x: value}) for y, old in solved.items()} | {x: value}
        except (Undecided, ZeroDivisionError):
            return None
    return solved


def half_turns(angle: Element) -> int:
    """The multiple of pi that is nearest to it at the real point. Between its neighbours' halves the sine inverts."""
    return round(float(angle.value()) / math.pi)


def _attempt(f: Element, x: Symbol) -> Element | None:
    try:
        for _ in range(DEEPEST):
            f = _vanishing_factor(f, x)
            moving = [g for g in f.generators if x in g.symbols]
            if len(moving) > 1:
                f = _with_fewer_generators(f, moving)
            elif moving[0].kind == "symbol":
                return _root(f, moving[0])
            else:
                f = _undone(moving[0], _root(f, moving[0]))
    except (Undecided, ZeroDivisionError):
        pass
    return None


def _vanishing_factor(f: Element, x: Symbol) -> Element:
    if not (factors := [factor for factor, k in (f.factors()[1] if f else ()) if k > 0 and x in factor.symbols]):
        raise Undecided(f"{x} has dropped out")
    return min(factors, key=lambda g: abs(float(g.value())) / sum(abs(float(term.value())) for term in g.terms()))


def _with_fewer_generators(f: Element, moving: list[Generator]) -> Element:
    """Square a root away, exponentiate a sum of logarithms, or take the logarithm of an equation with two terms."""
    field, last = f.field, moving[-1]
    if last.kind == "root" and len(parts := f.collect([last])) == 2:
        ((low,), a), ((high,), b) = sorted(parts.items(), key=lambda part: part[0])
        return (b * last.element ** (high - low)) ** last.degree - (-a) ** last.degree
    parts = f.collect(moving)
    if all(g.kind == "log" for g in moving) and max(map(sum, parts)) == 1:
        return exp(f / f.collect([last])[1,]) - 1
    if len(parts) == 2:
        (first, a), (second, b) = parts.items()
        left, right = field.monomial(moving, first) / field.monomial(moving, second), -b / a
        return log(left * local_sign(left)) - log(right * local_sign(right))
    raise Undecided("the unknown occurs in unrelated functions")


def _root(f: Element, g: Generator) -> Element:
    """Of a polynomial in g that is a power of g + shift, plus a constant. Every quadratic is one."""
    coefficients = {k: c for (k,), c in f.collect([g]).items()}
    n = max(coefficients)
    if n == 1:
        return g.element - f / coefficients[1]
    shift = coefficients.get(n - 1, f.field.zero) / (coefficients[n] * n)
    constant = (g.element + shift) ** n - f / coefficients[n]
    if g in constant.generators:
        raise Undecided("the polynomial has no simple root")
    factors = constant.factors()[1]
    # Whole powers leave the root with their own signs, so that sqrt(p**2/(1 + p**2)) is not confined to p > 0.
    outside = f.field.product(factor ** (abs(k) // n * (1 if k > 0 else -1)) for factor, k in factors)
    inside = constant / outside**n
    if n % 2:
        return outside * signum(inside) * power(absolute(inside), fmpq(1, n)) - shift
    root = outside * local_power(inside, fmpq(1, n))
    return root * (local_sign(root) * local_sign(g.element + shift)) - shift


def _undone(g: Generator, value: Element) -> Element:
    """The equation g = value, as one for the argument of g."""
    match g.kind:
        case "exp":
            inverse = log(value)
        case "log":
            inverse = exp(value)
        case "root":
            inverse = value**g.degree
        case "sin":
            turns = half_turns(g.arguments[0])
            inverse = asin(value) * (-1) ** (turns % 2) + (pi(value.field) * turns if turns else 0)
        case "atan":
            cosine, sine = cos_sin(value)
            inverse = sine / cosine
        case _:
            raise Undecided(f"{g.expr} has no inverse in closed form")
    return g.arguments[0] - inverse
