"""Formulas in numbers whose exponents have no bound, for where a float overflows on the way to a modest value."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr

from helmholtz.algebra.sampling import FREE

DIGITS = 40
LARGEST_ARGUMENT = sp.Float(1e300)  # of an exponential or a special function; the work grows with its digits
_TAME = sp.Add, sp.Mul, sp.Abs, sp.sign, sp.log, sp.atan, sp.atan2, sp.asinh, sp.acosh, sp.Max, sp.Min


class Wide:
    """As `Sample`, at one point. What is not real and finite is NaN."""

    def __init__(self, leaf: Callable[[Expr], float]) -> None:
        self._leaf, self._known = leaf, dict[Expr, Expr]()

    def __call__(self, expr: Expr) -> Expr:
        if expr not in self._known:
            value = self._value(expr).evalf(DIGITS)
            self._known[expr] = value if value.is_Number and value.is_finite else sp.nan
        return self._known[expr]

    def _value(self, expr: Expr) -> Expr:
        if isinstance(expr, FREE):
            return sp.Float(self._leaf(expr), DIGITS)
        if not expr.args:
            return expr
        arguments = [x if x.is_Integer else self(x) for x in expr.args]
        costly = () if isinstance(expr, _TAME) else arguments[1:] if expr.is_Pow else arguments
        if any(x is sp.nan for x in arguments) or any(abs(x) > LARGEST_ARGUMENT for x in costly):
            return sp.nan
        try:
            return expr.func(*arguments)
        except (ArithmeticError, ValueError):  # a pole
            return sp.nan
