"""A polynomial as a SymPy expression, quickly.

Distinct monomials in symbols, sines and cosines cannot combine, so SymPy's costly search for like terms is skipped
and the arguments are put in its order directly. A property test compares the result with what SymPy builds.
"""

from functools import cmp_to_key, lru_cache
from typing import Any

from flint import fmpq_mpoly
from sympy import Add, Basic, Expr, Mul, Rational, Symbol, cos, sin

from helmholtz.algebra.ring import Ring

Key = tuple[Any, ...]  # sorts as `Basic.compare` does: numbers, symbols, powers, products, functions
Part = tuple[Key, Expr]


def written(ring: Ring, poly: fmpq_mpoly) -> Expr:
    terms, products = ring.terms(poly), []
    functions = {g.expr for powers, _ in terms for g, _ in powers if type(g.expr) is not Symbol}
    if any(type(f) not in (sin, cos) for f in functions):
        return Add(*(Mul(Rational(int(c.p), int(c.q)), *(g.expr**k for g, k in powers)) for powers, c in terms))
    ranks = {f: (4, rank) for rank, f in enumerate(sorted(functions, key=cmp_to_key(Basic.compare)))}
    for powers, c in terms:
        factors = sorted([_power(ranks.get(g.expr) or (1, g.expr.name), g.expr, k) for g, k in powers], key=_key)
        if c != 1 or not factors:
            factors.insert(0, _number(int(c.p), int(c.q)))
        keys, arguments = zip(*factors)
        products.append(factors[0] if len(factors) == 1 else ((3, len(keys), keys), Mul(*arguments, evaluate=False)))
    return Add(*(term for _, term in sorted(products, key=_key)), evaluate=False)


def _key(part: Part) -> Key:
    return part[0]


@lru_cache(maxsize=4096)
def _power(key: Key, x: Expr, k: int) -> Part:
    return (key, x) if k == 1 else ((2, key, k), x**k)


@lru_cache(maxsize=4096)
def _number(p: int, q: int) -> Part:
    singletons = {(1, 1): 0, (1, 2): 1, (-1, 1): 2}
    return (0, singletons.get((p, q), 3 if q == 1 else 4), p, q), Rational(p, q)


def is_written_negative(term: Expr) -> bool:
    """Whether the term is written with a minus. Unevaluated products may be nested."""
    return (
        sum(map(is_written_negative, term.args)) % 2 == 1 if term.is_Mul else bool(term.is_Number and term.is_negative)
    )
