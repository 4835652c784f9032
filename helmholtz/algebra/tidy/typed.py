"""The field writes tanh, asinh and their kin with exponentials and logarithms. Those that were typed come back here.

In exponentials they overflow, or lose their digits, long before the functions themselves do.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from helmholtz.algebra import formal
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, expand_powers
from helmholtz.algebra.elementary import exp, log
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.ring import Factor, Generator, closure
from helmholtz.algebra.sampling import nodes
from helmholtz.algebra.tidy.laws import merged_laws
from helmholtz.errors import InputError

Write = Callable[[Element], Expr]
INVERSES = (sp.asinh, sp.acosh, sp.atanh)


class Parted(NamedTuple):
    """The sum of the rest and of each coefficient times its function."""

    terms: list[tuple[Element, Expr]]
    rest: Element


class _Call(NamedTuple):
    function: type
    argument: Expr
    is_typed: bool = True  # 1/(1 + exp(2*a)) may be meant as a tanh(a), or not


def in_typed_functions(x: Element, write: Write) -> Expr | None:
    """An equal expression, whose other parts `write` gives. None if x holds none of these functions."""
    if not (_calls_in(x) or _has_exponential_pole(x)):
        return None
    with attempt("the functions as typed"), suppress(InputError):
        field = x.field.fresh(x)  # so that nothing is adjoined to that of x
        for g in kinks([x]):  # before a root can settle their signs
            field(g.expr)
        return _written(field(x.expr()), write)
    return None


def _written(x: Element, write: Write) -> Expr | None:
    def part(y: Element) -> Expr:
        return write(y) if (typed := _written(y, write)) is None else typed

    for step in (lambda y: _integrals(y, write), lambda y: _with_twos(logarithms(y)), _fractions):
        terms, rest = step(x)
        if terms:
            return sp.Add(*(_times(part(c), function) for c, function in terms), part(rest))
    return None


def _times(coefficient: Expr, function: Expr) -> Expr:
    return (sp.factor_terms(coefficient) if coefficient.is_Add else coefficient) * function


def logarithms(x: Element) -> Parted:
    """The multiples of log(cosh(a)), asinh(a), acosh(a) and atanh(a) taken out."""
    terms = []
    with x.field.tentatively():
        for call in _calls_in(x) if _logs(x) else ():
            function, value = _logarithm(call, x)
            # Its factor of highest degree is in no call that comes later.
            pivot = max(_logs(value), key=lambda g: g.arguments[0].numerator.total_degree(), default=None)
            if pivot is None or not (c := _slope(x, pivot)):
                continue
            c /= _slope(value, pivot)
            rest = x - c * value
            if len(_logs(rest)) < len(_logs(x)) and (call.is_typed or _is_odd_step(rest, c * x.field(call.argument))):
                terms.append((c, function))
                x = rest
    return Parted(terms, x)


def _logarithm(call: _Call, x: Element) -> tuple[Expr, Element]:
    field = x.field
    if call.function in INVERSES:
        return (function := call.function(call.argument)), field(function)
    a = field(call.argument)
    return sp.log(sp.cosh(call.argument)), log((1 + exp(2 * a)) / 2) - a


def _with_twos(parted: Parted) -> Parted:
    """log(2*cosh(a)), where that spares a constant."""
    terms, rest = [], parted.rest
    for c, function in parted.terms:
        if isinstance(function, sp.log) and (less := rest - c * log(rest.field(2))).size < rest.size:
            function, rest = sp.log(2 * function.args[0]), less
        terms.append((c, function))
    return Parted(terms, rest)


def tangents(x: Element) -> Parted:
    """The multiples of powers of tanh(a) taken out, by the poles that they have."""
    terms = []
    for call in (call for call in _calls_in(x) if x.denominator and call.function is sp.tanh):
        tanh = 1 - 2 / (1 + exp(2 * x.field(call.argument)))
        pole = max(tanh.denominator, key=lambda f: f.poly.total_degree())
        while (k := x.denominator.get(pole, 0)) and (c := _residue(x, tanh**k, pole)):
            rest = x - c * tanh**k
            if rest.denominator.get(pole, 0) >= k or not (call.is_typed or _is_odd_step(rest, c)):
                break
            terms.append((c, sp.tanh(call.argument) ** k))
            x = rest
    return Parted(terms, x)


def _fractions(x: Element) -> Parted:
    return Parted(terms, x.field.zero) if (terms := merged_laws(x)) else tangents(x)


def _residue(x: Element, y: Element, pole: Factor) -> Element | None:
    """The value of x/y at a pole that they share, if that is free of the pole's generators."""
    field, own = x.field, set(pole.generators)
    apart = {f: k for f, k in x.denominator.items() if own.isdisjoint(f.generators)}

    def others(z: Element) -> dict[Factor, int]:
        return {f: k for f, k in z.denominator.items() if f is not pole and f not in apart}

    above = x.numerator * expand_powers(field, others(y)) % pole.poly
    below = y.numerator * expand_powers(field, others(x)) % pole.poly
    quotient, remainder = divmod(above, below)
    c = Element.quotient(field, field.ring.reduce(quotient), apart)
    return c if remainder.is_zero() and own.isdisjoint(c.generators) else None


def _integrals(x: Element, write: Write) -> Parted:
    """Unevaluated integrals between the same limits, joined where their integrands add up to typed functions."""
    groups: dict[tuple[Expr, ...], list[Generator]] = {}
    for g in (g for g in x.generators if g.kind == "integral" and g.arguments[0].denominator):
        groups.setdefault(tuple(g.expr.limits[-1]), []).append(g)
    for (s, lower, v), integrals in groups.items():
        weights = {g: c for g in integrals if (c := _slope(x, g)) and v not in c.symbols}
        terms, rest = _fractions(x.field.dot((c, g.arguments[0]) for g, c in weights.items()))
        if terms and not any(g.kind == "exp" for f in rest.denominator for g in f.generators):
            products = (_times(write(c), function).as_independent(v, as_Add=False) for c, function in terms)
            joined = sp.Add(*(c * sp.Integral(f.xreplace({v: s}), (s, lower, v)) for c, f in products))
            left = x - x.field.dot((c, g.element) for g, c in weights.items())
            return Parted([(x.field.one, joined)], left + formal.integral(rest, v, lower))
    return Parted([], x)


def _is_odd_step(rest: Element, shift: Element) -> bool:
    """Whether a step from -1 to 1 leaves less over than one from 0 to 1 or from -1 to 0."""
    return rest.size < min((rest + shift).size, (rest - shift).size)


def _slope(x: Element, g: Generator) -> Element:
    """The coefficient of g if x is linear in it, and otherwise zero."""
    parts = x.collect([g])
    is_linear = max(parts, default=()) == (1,) and not any(g in f.generators for f in x.denominator)
    return parts[1,] if is_linear else x.field.zero


def _logs(x: Element) -> list[Generator]:
    return [g for g in x.generators if g.kind == "log" and g.symbols]


def _has_exponential_pole(x: Element) -> bool:
    return any(g.kind == "exp" for f in x.denominator for g in f.generators if len(f.poly) > 1)


def _calls_in(x: Element) -> list[_Call]:
    """Those that x may hold, the highest multiple of an argument first."""
    if not (any(g.kind in ("log", "integral") for g in x.generators) or _has_exponential_pole(x)):
        return []
    held = frozenset().union(*(g.symbols for g in closure(x.generators) if g.kind in ("exp", "log")))
    return [call for call in _calls(x.field.typed, x.field.variables) if call.argument.free_symbols <= held]


@lru_cache(maxsize=8)
def _calls(typed: tuple[Expr, ...], variables: frozenset[sp.Symbol]) -> Sequence[_Call]:
    """With their values at the origin, which a force at rest holds."""
    found = {call for node in nodes(typed) for call in _called(node)}
    origin = dict.fromkeys(variables, sp.S.Zero)
    found |= {call._replace(argument=call.argument.xreplace(origin)) for call in found if call.function is sp.tanh}
    found = {call for call in found if call.argument != 0 and not call.argument.has(sp.nan, sp.zoo)}
    return sorted(found, key=lambda c: (-abs(c.argument.primitive()[0]), not c.is_typed, str(c)))


def _called(node: sp.Basic) -> Iterator[_Call]:
    if isinstance(node, (sp.tanh, sp.cosh, *INVERSES)):
        yield _Call(node.func, node.args[0])
    elif node.is_Add and len(node.args) == 2 and node.args[0] == 1 and isinstance(node.args[1], sp.exp):
        half = node.args[1].args[0] / 2
        yield _Call(sp.tanh, -half if half.could_extract_minus_sign() else half, is_typed=False)
