"""The basic angles of a field, where the typed ones are long sums.

The links of an arm point along q1, q1 + q2, q1 + q2 + q3, and so on. In the sines of single coordinates, the last has
2^n terms. In the directions themselves, every mass and force is short.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from sympy import Add, Expr, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from helmholtz.algebra.sampling import nodes

LONG = 4  # variables in one angle, from which other basic angles are sought
MOST_WORK = 50_000_000  # entries that one step of that search compares: sixty variables in a thousand angles are fewer
Table = Mapping[Symbol, Mapping[Symbol, int]]


@dataclass(frozen=True)
class BasicAngles:
    """Each takes the place of one variable. The change is unimodular, so no sine is lost and no relation arises."""

    sums: Table = field(default_factory=dict)  # each basic angle in the variables
    shares: Table = field(default_factory=dict)  # each variable in the basic angles

    @classmethod
    def of(cls, expressions: Iterable[Expr], variables: Sequence[Symbol]) -> BasicAngles:
        """Those in which the typed sines and cosines have the fewest terms, by steepest descent."""
        moving = set(variables)
        typed = {x.args[0] for x in nodes(expressions) if isinstance(x, TrigonometricFunction)}
        angles = [_whole_multiples(angle, moving) for angle in typed]
        held = set[Symbol]().union(*angles)
        if max(map(len, angles), default=0) < LONG or len(angles) * len(held) ** 2 > MOST_WORK:
            return cls()
        q = [x for x in variables if x in held]
        multiples = np.array(sorted({tuple(angle.get(x, 0) for x in q) for angle in angles}))
        sums, shares = np.identity(len(q), dtype=np.int64), np.identity(len(q), dtype=np.int64)
        while move := _best_move(multiples):
            i, j, sign = move
            multiples[:, i] -= sign * multiples[:, j]
            shares[:, i] -= sign * shares[:, j]
            sums[j] += sign * sums[i]
        return cls(*({x: {y: int(k) for y, k in zip(q, row) if k} for x, row in zip(q, m)} for m in (sums, shares)))

    def parts(self, multiples: Mapping[Symbol, fmpq]) -> list[tuple[fmpq, Mapping[Symbol, int]]]:
        """A sum of multiples of the variables, as one of basic angles."""
        total: dict[Symbol, fmpq] = {}
        for x, multiple in multiples.items():
            for place, k in self.shares[x].items():
                total[place] = total.get(place, 0) + multiple * k
        return [(total[place], angle) for place, angle in self.sums.items() if total.get(place)]


def _whole_multiples(angle: Expr, variables: set[Symbol]) -> dict[Symbol, int]:
    terms = (term.as_coeff_Mul() for term in Add.make_args(angle))
    return {x: int(k) for k, x in terms if x in variables and k.is_Integer and abs(k) <= LONG}


def _best_move(multiples: NDArray[np.int64]) -> tuple[int, int, int] | None:
    """(i, j, sign), if adding so many of basic angle i to basic angle j spares terms. A row is one typed angle."""
    factors = abs(multiples) + 1
    terms, best, gain = factors.prod(axis=1, dtype=float), None, 0.5
    for i in range(multiples.shape[1]):
        for sign in (1, -1):
            gains = (terms / factors[:, i]) @ (factors[:, [i]] - 1 - abs(multiples[:, [i]] - sign * multiples))
            gains[i] = 0
            if gains[j := int(gains.argmax())] > gain:
                best, gain = (i, j, sign), gains[j]
    return best
