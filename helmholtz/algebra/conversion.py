"""SymPy expressions as elements: each function is written with the few kinds of generator that the field has."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

import sympy as sp
from flint import fmpq
from sympy import Expr
from sympy.core.function import AppliedUndef

from helmholtz.algebra import formal
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import asin, atan, cos_sin, exp, log, pi, power, sign
from helmholtz.algebra.kinks import absolute, even_parts, signum, where_nonzero
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.errors import InputError, Undecided

if TYPE_CHECKING:
    from helmholtz.algebra.field import Field

HALF = fmpq(1, 2)
FUNCTIONS: dict[type, Callable[..., Element]] = {
    sp.exp: exp,
    sp.log: lambda x: x.field.sum(log(f) * k for f, k in even_parts(x)),
    sp.sin: lambda x: cos_sin(x)[1],
    sp.cos: lambda x: cos_sin(x)[0],
    sp.tan: lambda x: cos_sin(x)[1] / cos_sin(x)[0],
    sp.cot: lambda x: cos_sin(x)[0] / cos_sin(x)[1],
    sp.sec: lambda x: 1 / cos_sin(x)[0],
    sp.csc: lambda x: 1 / cos_sin(x)[1],
    sp.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sp.cosh: lambda x: (exp(x) + exp(-x)) / 2,
    sp.tanh: lambda x: (exp(x) - exp(-x)) / (exp(x) + exp(-x)),
    sp.coth: lambda x: (exp(x) + exp(-x)) / (exp(x) - exp(-x)),
    sp.sech: lambda x: 2 / (exp(x) + exp(-x)),
    sp.csch: lambda x: 2 / (exp(x) - exp(-x)),
    sp.atan: atan,
    sp.acot: lambda x: atan(1 / x),
    sp.atan2: lambda y, x: atan(y / x) + (0 if sign(x) > 0 else pi(x.field) * (sign(y) or 1)),
    sp.asin: asin,
    sp.acos: lambda x: pi(x.field) / 2 - asin(x),
    sp.asinh: lambda x: log(x + power(x**2 + 1, HALF)),
    sp.acosh: lambda x: log(x + power(x**2 - 1, HALF)),
    sp.atanh: lambda x: log((1 + x) / (1 - x)) / 2,
    sp.Abs: absolute,
    sp.sign: signum,
    sp.Heaviside: lambda x, _: (1 + signum(x)) / 2,
    sp.Max: lambda *xs: reduce(lambda x, y: (x + y + absolute(x - y)) / 2, xs),
    sp.Min: lambda *xs: reduce(lambda x, y: (x + y - absolute(x - y)) / 2, xs),
}


def convert(field: Field, expr: Expr) -> Element:
    try:
        return _convert(field, expr)
    except ZeroDivisionError:
        raise InputError(f"division by zero in {expr}") from None


def _convert(field: Field, expr: Expr) -> Element:
    if expr.is_Rational:
        return field(fmpq(expr.p, expr.q))
    if expr.is_Add:
        return field.sum(map(field, expr.args))
    if expr.is_Mul:
        return field.product(map(field, expr.args))
    if expr.is_Pow:
        return (power if expr.exp.is_Integer else _real_power)(field(expr.base), field(expr.exp))
    if type(expr) in FUNCTIONS:
        return FUNCTIONS[type(expr)](*map(field, expr.args))
    if expr is sp.E:
        return exp(field.one)
    if expr is sp.pi:
        return pi(field)
    if isinstance(expr, AppliedUndef):
        return formal.function(expr.func, tuple(map(field, expr.args)), (0,) * len(expr.args))
    if isinstance(expr, sp.Derivative) and isinstance(expr.expr, AppliedUndef):
        return _derivative(field, expr)
    if isinstance(expr, sp.Subs):
        return field(expr.expr).subs(dict(zip(expr.variables, map(field, expr.point))))
    if isinstance(expr, sp.Integral):
        return _integral(field, expr)
    if expr in (sp.zoo, sp.nan, sp.oo, -sp.oo):
        raise ZeroDivisionError
    if expr is sp.I:
        raise InputError("an expression is not real: it holds the square root of a negative number")
    if isinstance(expr, (sp.Function, sp.NumberSymbol)) and not isinstance(expr, sp.Piecewise):
        return formal.opaque(field, expr)
    raise Undecided(Stuck(Obstacle.DERIVATIVE, expr))


def _real_power(base: Element, exponent: Element) -> Element:
    """A positive power of zero is zero, so max(f, 0)**(3/2) is real on both sides."""
    switch, rest = where_nonzero(base)
    if switch != 1 and sign(exponent) > 0:
        return switch * _real_power(rest, exponent)
    return base.field.product(power(f, exponent * k) for f, k in even_parts(base))


def _derivative(field: Field, expr: sp.Derivative) -> Element:
    """SymPy writes V'(m(t)) as a derivative by m(t), which is no symbol."""
    applied, by_argument = expr.expr, [x for x in expr.variables if not x.is_Symbol]
    if any(applied.args.count(x) != 1 for x in by_argument):
        raise Undecided(Stuck(Obstacle.DERIVATIVE, expr))
    result = formal.function(applied.func, tuple(map(field, applied.args)), tuple(map(by_argument.count, applied.args)))
    for x in expr.variables:
        result = result.diff(x) if x.is_Symbol else result
    return result


def _integral(field: Field, expr: sp.Integral) -> Element:
    *inner, (s, *ends) = expr.limits
    integrand = sp.Integral(expr.function, *inner) if inner else expr.function
    lower, upper = ends if len(ends) == 2 else (sp.S.One, *(ends or [s]))
    if lower == upper:
        return field.zero
    if not (upper.is_Symbol and lower.is_Rational) or (upper != s and upper in integrand.free_symbols):
        return formal.opaque(field, expr)
    walls = integrand.atoms(sp.Abs, sp.sign, sp.Heaviside, sp.Max, sp.Min)
    if any(wall.has(s) and wall.has(*field.variables - {s}) for wall in walls):
        raise Undecided(Stuck(Obstacle.MOVING_WALL, expr))
    return formal.integral(field(integrand.subs(s, upper)), upper, lower)
