"""Typed laws that the field has merged, as it does tanh(100*v) and 1/cosh(10*v) into one fraction in exp(10*v)."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, product

import sympy as sp
from sympy import Expr, Symbol
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from helmholtz.algebra.element import Element, common_denominator, expand_powers
from helmholtz.algebra.matrices import Row, nullspace
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sampling import nodes

MOST_LAWS = 24


def merged_laws(x: Element) -> list[tuple[Element, Expr]]:
    """Terms whose sum is x: each a product of typed functions, or 1, with a coefficient free of their exponentials.

    Empty unless x has a pole in an exponential that two of those functions share.
    """
    field, poles = x.field, {g for f in x.denominator if len(f.poly) > 1 for g in _exponentials(f.generators)}
    held = frozenset().union(*(g.symbols for g in _exponentials(x.generators)))
    typed = _laws(field.typed, field.variables) if poles else ()
    laws = [law for law in typed if law.free_symbols <= x.symbols and law.free_symbols & held][:MOST_LAWS]
    calls = {call for law in laws for call in law.atoms(sp.exp, HyperbolicFunction)}
    if len(calls) < 2:
        return []
    with field.tentatively():
        if not any(a & b for a, b in combinations((poles.intersection(field(f).generators) for f in calls), 2)):
            return []
        weights = _weights(x, [field.one, *map(field, laws)])
    return [(c, law) for c, law in zip(weights, [sp.S.One, *laws]) if c]


def _weights(x: Element, basis: Sequence[Element]) -> list[Element]:
    field, columns = x.field, [*basis, -x]
    moving = _exponentials(list(dict.fromkeys(g for y in columns for g in y.generators)))
    common = {f: k for f, k in common_denominator(columns).items() if _exponentials(f.generators)}
    rows: dict[tuple[int, ...], Row] = {}
    for j, y in enumerate(columns):
        above = y.numerator * expand_powers(field, {f: k - y.denominator.get(f, 0) for f, k in common.items()})
        below = {f: k for f, k in y.denominator.items() if f not in common}
        for key, c in Element(field, field.ring.reduce(above), below).collect(moving).items():
            rows.setdefault(key, {})[j] = c
    found = next((w for w in nullspace(field, rows.values(), len(columns)) if w[-1]), None)
    weights = [] if found is None else list(found[:-1] / found[-1])
    return weights if weights and field.dot(zip(weights, basis)) == x else []


def _exponentials(generators: Sequence[Generator]) -> list[Generator]:
    return [g for g in generators if g.kind == "exp" and not g.symbols.isdisjoint(g.element.field.variables)]


@lru_cache(maxsize=8)
def _laws(typed: tuple[Expr, ...], variables: frozenset[Symbol]) -> tuple[Expr, ...]:
    def is_law(expr: Expr) -> bool:
        calls = (f for f in nodes([expr]) if isinstance(f, sp.exp | HyperbolicFunction))
        return any(f.free_symbols & variables for f in calls)

    def products(expr: Expr) -> Iterator[Expr]:
        if not is_law(expr):
            yield sp.S.One
        elif expr.is_Add:
            yield from dict.fromkeys(law for term in expr.args for law in products(term))
        elif expr.is_Mul:
            yield from (sp.Mul(*factors) for factors in islice(product(*map(products, expr.args)), MOST_LAWS))
        else:
            yield expr

    return tuple(sorted({law for expr in typed for law in products(expr)} - {sp.S.One}, key=sp.default_sort_key))
