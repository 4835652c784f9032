"""A mass that is a difference, such as M - m, has a sign only while it stands on the side where it was typed."""

from collections import Counter

from sympy import Add, Expr, Mul, S
from sympy.core.traversal import iterargs

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.reading.notation.arithmetic import is_oversized
from helmholtz.words import undotted

Linear = dict[Expr, Expr]  # the coefficient of each highest derivative, and under 1 the rest


def with_whole_masses(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The sides of the same equation, with M*x'' - m*x'' as (M - m)*x''. One that is on both sides goes to the left."""
    orders = {x: undotted(x.name)[1] for x in symbols_of(left) | symbols_of(right)}
    top = max([1, *orders.values()])
    tops = {x for x, order in orders.items() if order == top}
    sides = (side for side in (left, right) if not tops.isdisjoint(symbols_of(side)))
    holders = [term for side in sides for term in Add.make_args(side) if not tops.isdisjoint(symbols_of(term))]
    if is_oversized(holders):
        return left, right
    counts = Counter(x for term in holders for x in iterargs(term) if x.is_Symbol)
    if not (highest := {x for x in tops if counts[x] > 1}):
        return left, right
    if is_oversized([left, right]):
        return left, right
    first, second = _linear(left, highest), _linear(right, highest)
    if first is None or second is None:
        return left, right
    for x in highest & first.keys() & second.keys():
        first[x] -= second.pop(x)
    masses = (mass for side in (first, second) for x, mass in side.items() if x in highest)
    differences = {factor for mass in masses for factor in Mul.make_args(mass) if _is_difference(factor)}
    if not differences or differences <= left.atoms(Add) | right.atoms(Add):
        return left, right
    return _total(first), _total(second)


def _linear(expr: Expr, highest: set[Expr]) -> Linear | None:
    if expr in highest:
        return {expr: S.One}
    if not (held := [part for part in expr.args if part.has_xfree(highest)]):
        return {S.One: expr}
    if expr.is_Mul and len(held) == 1 and (inner := _linear(held[0], highest)):
        factor = Mul(*(part for part in expr.args if part is not held[0]))
        return {x: factor * c for x, c in inner.items()}
    if not expr.is_Add:
        return None
    terms: dict[Expr, list[Expr]] = {}
    for part in expr.args:
        if (inner := _linear(part, highest)) is None:
            return None
        for x, c in inner.items():
            terms.setdefault(x, []).append(c)
    return {x: Add(*parts) for x, parts in terms.items()}


def _is_difference(expr: Expr) -> bool:
    return len({term.could_extract_minus_sign() for term in Add.make_args(expr)}) > 1


def _total(side: Linear) -> Expr:
    return Add(*(c * x for x, c in side.items()))
