"""Derivatives that are only ever evaluated at points, so nothing in them is collected or cancelled.

That is many times quicker than SymPy's `diff`. Every symbol is real, and `sign` is constant away from its jump.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import sympy as sp
from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol


def add(terms: Iterable[Expr]) -> Expr:
    return Add(*(term for term in terms if term is not S.Zero), evaluate=False)


def times(*factors: Expr | int) -> Expr:
    return S.Zero if any(factor is S.Zero for factor in factors) else Mul(*factors, evaluate=False)


def minus(first: Expr, second: Expr) -> Expr:
    return add([first, times(S.NegativeOne, second)])


def inner(row: Iterable[Expr], column: Iterable[Expr]) -> Expr:
    return add(map(times, row, column))


def parts(expressions: Iterable[Basic]) -> Iterator[Basic]:
    """Each subexpression once, however often it is shared."""
    seen, pending = set(), list(expressions)
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            pending += part.args
            yield part


def symbols(*expressions: Basic) -> list[Symbol]:
    return sorted((part for part in parts(expressions) if part.is_Symbol), key=lambda x: x.name)


def derivation(along: Callable[[Symbol], Expr]) -> Callable[[Expr], Expr]:
    """The derivative along the vector field that has these components."""

    @cache
    def derived(f: Expr) -> Expr:
        if f.is_Atom:
            return along(f) if f.is_Symbol else S.Zero
        if isinstance(f, sp.Integral):
            return add(times(f.diff(x), along(x)) for x in f.free_symbols if along(x) is not S.Zero)
        rates = [derived(argument) for argument in f.args]
        if f.is_Add:
            return add(rates)
        return add(times(_slope(f, k), rate) for k, rate in enumerate(rates) if rate is not S.Zero)

    return derived


def partial(f: Expr, x: Symbol) -> Expr:
    return derivation(lambda y: S.One if y == x else S.Zero)(f)


def jacobian(functions: Iterable[Expr], variables: Sequence[Symbol]) -> list[list[Expr]]:
    return [[partial(f, x) for x in variables] for f in functions]


def _slope(f: Expr, place: int) -> Expr:
    """By its argument at that place."""
    if f.is_Mul:
        return times(*f.args[:place], *f.args[place + 1 :])
    if f.is_Pow and place:
        return times(f, sp.log(f.base, evaluate=False))
    if f.is_Pow:
        return times(f.exp, f.base if f.exp == 2 else Pow(f.base, f.exp - 1, evaluate=False))
    if isinstance(f, sp.Abs):
        return sp.sign(*f.args, evaluate=False)
    return S.Zero if isinstance(f, sp.sign | sp.floor) else f.fdiff(place + 1)
