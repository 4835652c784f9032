"""SymPy expressions in floating point, at many points at once."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

FREE = (Symbol, AppliedUndef, sp.Derivative, sp.Subs, sp.Integral)  # the leaves: each may take any value
_ANGULAR = "sin", "cos", "tan", "sinh", "cosh", "tanh"
UFUNCS: dict[type, Callable[..., Any]] = {
    sp.Add: lambda *terms: sum(terms),
    sp.Mul: lambda *factors: reduce(np.multiply, factors),
    sp.Pow: np.power,
    sp.Abs: np.abs,
    sp.atan2: np.arctan2,
    **{getattr(sp, name): getattr(np, name) for name in ("exp", "log", "sign", *_ANGULAR)},
    **{getattr(sp, f"a{name}"): getattr(np, f"arc{name}") for name in _ANGULAR},
    sp.cot: lambda x: 1 / np.tan(x),
    sp.sec: lambda x: 1 / np.cos(x),
    sp.csc: lambda x: 1 / np.sin(x),
    sp.coth: lambda x: 1 / np.tanh(x),
    sp.sech: lambda x: 1 / np.cosh(x),
    sp.csch: lambda x: 1 / np.sinh(x),
    sp.acot: lambda x: np.arctan(np.divide(1, x)),
    sp.asec: lambda x: np.arccos(np.divide(1, x)),
    sp.acsc: lambda x: np.arcsin(np.divide(1, x)),
    sp.acoth: lambda x: np.arctanh(np.divide(1, x)),
    sp.asech: lambda x: np.arccosh(np.divide(1, x)),
    sp.acsch: lambda x: np.arcsinh(np.divide(1, x)),
}
_IN_C: dict[type, Callable[..., float]] = {sp.erf: math.erf, sp.erfc: math.erfc}  # SymPy takes 1,000 times as long
# These too, with the place among the values that SciPy returns. It has NaN just where SymPy's are not real.
_IN_SCIPY: dict[type, tuple[str, int | None]] = {
    **{f: ("airy", k) for k, f in enumerate([sp.airyai, sp.airyaiprime, sp.airybi, sp.airybiprime])},
    **{sp.fresnels: ("fresnel", 0), sp.fresnelc: ("fresnel", 1), sp.Si: ("sici", 0), sp.Shi: ("shichi", 0)},
    **{sp.besselj: ("jv", None), sp.besseli: ("iv", None), sp.bessely: ("yv", None), sp.besselk: ("kv", None)},
    sp.erfi: ("erfi", None),
}


class Sample:
    """`leaf` gives each leaf's values, as an array or one number. A value that is not real is NaN."""

    def __init__(self, leaf: Callable[[Expr], Any]) -> None:
        self._leaf, self._known = leaf, dict[Expr, Any]()

    def __call__(self, expr: Expr) -> Any:
        if expr not in self._known:
            with np.errstate(all="ignore"):
                self._known[expr] = self._value(expr)
        return self._known[expr]

    @property
    def is_finite(self) -> bool:
        """At one point, and of each value on the way too: what is divided by an overflow becomes a wrong 0."""
        return all(map(math.isfinite, self._known.values()))

    def _value(self, expr: Expr) -> Any:
        if isinstance(expr, FREE):
            return self._leaf(expr)
        if not expr.args:
            return np.float64(_real(expr))
        if type(expr) in UFUNCS:
            return UFUNCS[type(expr)](*map(self, expr.args))
        if type(expr) in _IN_SCIPY:
            import scipy.special

            name, place = _IN_SCIPY[type(expr)]
            values = getattr(scipy.special, name)(*map(self, expr.args))
            return values if place is None else values[place]
        special = _IN_C.get(type(expr), lambda *point: _real(expr.func(*map(sp.Float, point), evaluate=False)))
        return np.vectorize(special, otypes=[float])(*map(self, expr.args))


def nodes(expressions: Iterable[Expr]) -> Iterator[Expr]:
    """Each distinct subexpression once, down to the leaves."""
    seen, pending = set(), list(expressions)
    while pending:
        if (expr := pending.pop()) not in seen:
            seen.add(expr)
            yield expr
            pending += () if isinstance(expr, FREE) else expr.args


def leaves(*expressions: Expr) -> list[Expr]:
    return sorted((expr for expr in nodes(expressions) if isinstance(expr, FREE)), key=str)


def _real(expr: Expr) -> float:
    try:
        return float(expr)
    except (ArithmeticError, TypeError, ValueError):  # a pole, or a complex value
        return math.nan
