"""Ordinary differential equations that are linear in a power or in the logarithm of their function.

With w for the lowest derivative that occurs: w' = p w + q w^n (Bernoulli's), w'' = n w'^2/w + p w' + q w, and
w'^d = c w^n for d = n + 1 or n - 1. The p of w' = p w may hold other unknown functions.
"""

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from helmholtz.algebra.chains import FunctionSpace
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_power
from helmholtz.algebra.ranking import Rank, along
from helmholtz.errors import Undecided


class Linearised(NamedTuple):
    equation: Element  # for the new function h, under the name of the old
    back: Callable[[Element], Element] | None  # from h to w; None for the exponential
    quadratures: int  # from w to the function


def linearised(space: FunctionSpace, equation: Element, rank: Rank) -> Linearised:
    """As an equation for the function whose highest derivative in it has this rank."""
    ranking, zero = space.ranking, space.field.zero
    jets = {own.order: g for g in equation.generators if (own := ranking.rank(g)) and own.unknown == rank.unknown}
    if len(rank.orders) != 1 or (order := rank.order - min(jets)) not in (1, 2):
        raise Undecided("the equation is not of first or second order in one argument")
    held = sorted(jets)
    terms = {  # by the powers of w, w' and w''
        tuple(dict(zip(held, powers)).get(held[0] + k, 0) for k in range(3)): c
        for powers, c in equation.collect([jets[k] for k in held]).items()
    }
    h = [ranking.function(rank)]
    h += [along(ranking.dual(rank, 0), h[0])]
    h += [along(ranking.dual(rank, 0), h[1])]
    top = max(terms, key=lambda powers: powers[::-1])
    right = {(a - top[0], b, c): -x / terms[top] for (a, b, c), x in terms.items() if (a, b, c) != top}
    if top[1:] == (0, 1) and right.keys() <= {(-1, 2, 0), (0, 1, 0), (1, 0, 0)}:
        n, p, q = (right.get(powers, zero) for powers in ((-1, 2, 0), (0, 1, 0), (1, 0, 0)))
        if n.number == 1:
            return Linearised(h[2] - p * h[1] - q, None, held[0])
        if (m := (1 - n).number) is not None:
            return Linearised(h[2] - p * h[1] - q * m * h[0], lambda x: _power(x, 1 / m), held[0])
    if top[1:] == (1, 0) and list(right) == [(1, 0, 0)]:
        return Linearised(h[1] - right[1, 0, 0], None, held[0])
    others = [powers[0] for powers in right if powers != (1, 0, 0) or top[1] > 1]
    if order == 1 and len(others) == 1 and not any(powers[1] for powers in right):
        d, k, c = top[1], top[1] - others[0], right[others[0], 0, 0]
        if d == 1:
            linear = h[1] - (right.get((1, 0, 0), zero) * h[0] + c) * k
            return Linearised(linear, lambda x: _power(x, fmpq(1, k)), held[0])
        if len(right) == 1 and abs(k) == 1 and c.symbols.isdisjoint(space.field.variables):
            return Linearised(h[1] - 1, lambda x: (c * (x / (d * k)) ** d) ** k, held[0])
    raise Undecided("no power of the function makes the equation linear")


def _power(x: Element, exponent: fmpq) -> Element:
    return x ** int(exponent.p) if exponent.q == 1 else local_power(x, exponent)
