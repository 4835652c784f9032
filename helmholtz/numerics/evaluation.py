"""SymPy expressions on arrays. No source text is generated, so no name is ever evaluated."""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from sympy import Expr, Symbol

from helmholtz.algebra.sampling import UFUNCS
from helmholtz.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
_FUNCTIONS: dict[Any, Callable[..., Any]] = UFUNCS | {
    sp.Add: lambda *terms: reduce(operator.add, terms),
    sp.Mul: lambda *factors: reduce(operator.mul, factors),
    sp.DiracDelta: lambda x, *_: 0 * x,  # away from the kink
}
MULTIPLIED_OUT = 8  # the highest power that is quicker by products than by `pow`


class Values:
    """The values of expressions at some points. Each subexpression is computed once."""

    def __init__(self, symbols: Mapping[Symbol, Any]) -> None:
        self._known: dict[Expr, Any] = dict(symbols)

    def __call__(self, expr: Expr) -> Any:
        if (value := self._known.get(expr)) is None:
            function, arguments = _step(expr)
            value = self._known[expr] = function(*map(self, arguments))
        return value


def compiled(expressions: Iterable[Expr], symbols: Iterable[Symbol]) -> Callable[..., list[Any]]:
    """A function of the symbols' values, for expressions that are evaluated many times."""
    places = {x: k for k, x in enumerate(symbols)}
    steps: list[tuple[Callable[..., Any], list[int]]] = []

    def place(expr: Expr) -> int:
        if expr not in places:
            function, arguments = _step(expr)
            steps.append((function, list(map(place, arguments))))
            places[expr] = len(places)
        return places[expr]

    outputs = list(map(place, expressions))

    def evaluate(*given: Any) -> list[Any]:
        values = list(given)
        for function, arguments in steps:
            values.append(function(*[values[k] for k in arguments]))
        return [values[k] for k in outputs]

    return evaluate


@lru_cache(maxsize=1 << 14)
def _step(expr: Expr) -> tuple[Callable[..., Any], tuple[Expr, ...]]:
    if not expr.free_symbols and expr.is_real:
        number = np.float64(expr)
        return lambda: number, ()
    if expr.is_Pow and expr.exp.is_Integer and 2 <= expr.exp <= MULTIPLIED_OUT:
        return operator.mul, (expr.base ** (expr.exp - 1), expr.base)
    if expr.func not in _FUNCTIONS:
        raise InputError(f"{expr} cannot be fitted to numbers: only real elementary functions can")
    return _FUNCTIONS[expr.func], expr.args
