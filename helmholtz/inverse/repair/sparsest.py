"""The fewest terms that have to change, by branching on a condition that fails.

Equation a is scaled by an unknown s_a, and column k is changed by e_k / s_a. The conditions are then linear and
homogeneous in s and e, and no s_a may vanish. If some of them force one to, a column of theirs has to change. The
entries are balls, which hold what rounding allows. This only proposes: exact algebra confirms. Nothing may
rest on the lack of a proposal, since the search ends quietly at its bound.
"""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from flint import arb, ctx, fmpq
from sympy import Expr

from helmholtz.algebra.element import PRECISION, Element
from helmholtz.inverse.repair.digits import Number
from helmholtz.inverse.repair.ledger import Ledger

MOST_STEPS = 400_000  # rows reduced in one search: about two seconds


class Proposal(NamedTuple):
    """Columns are the slots of the ledger, and then its brackets."""

    changes: Mapping[int, float]  # what is added to the coefficient of a slot, or to the factor of a bracket
    scales: Sequence[float]
    leaders: Sequence[int]  # for each equation, the one that its scale is tied to


class _Condition(NamedTuple):
    entries: dict[int, arb]  # of the unknowns; a scale has a negative key
    columns: frozenset[int]  # all that it would hold, were they unknown too


class Sparsest:
    """Unless `is_scaled`, the equations keep their sizes, each with its mass on the positive side."""

    def __init__(self, ledger: Ledger, numbers: Sequence[Number], is_scaled: bool) -> None:
        self._ledger, self._steps, self._constants = ledger, 0, _Constants(ledger)
        self._keys = [~a if is_scaled else ~0 for a in range(len(ledger.typed))]
        with ctx.workprec(PRECISION):
            balls = [arb(0)] * len(ledger.slots)
            for n in numbers:
                balls[n.slot] += (arb(fmpq(n.value.p, n.value.q)) + arb(0, n.slack)) * self._constants(n.monomial)
            self._rows = [self._row(row, balls) for row in ledger.conditions]

    def proposals(self, size: int) -> Iterator[Proposal]:
        """With so many changes, none of which is needless. Equations that are solved for the accelerations stay so."""
        ledger = self._ledger
        fixed = (k for k, slot in enumerate(ledger.slots) if ledger.is_solved and ledger.is_inertial(slot))
        return self._branches((), frozenset(fixed), size)

    def _row(self, condition: Mapping[int, Element], balls: Sequence[arb]) -> tuple[dict[int, arb], dict[int, arb]]:
        ledger, scales = self._ledger, dict[int, arb]()
        columns = {k: self._constants(x) for k, x in condition.items()}
        for k, h in columns.items():
            if (slot := ledger.slots[k]).coefficient != 0:
                key = self._keys[slot.row]
                scales[key] = scales.get(key, 0) + h * balls[k] * ledger.signs[slot.row]
        for j, bracket in enumerate(ledger.brackets, len(ledger.slots)):
            h = sum((columns[k] * self._constants(c) for k, c in bracket.shares.items() if k in columns), arb(0))
            columns |= {j: h} if _is_nonzero(h) else {}
        return scales, columns

    def _branches(self, free: tuple[int, ...], barred: frozenset[int], size: int) -> Iterator[Proposal]:
        if self._steps > MOST_STEPS:
            return
        with ctx.workprec(PRECISION):
            found = self._solved(free)
        if isinstance(found, Proposal):
            yield from [found] if len(free) == size else []
        elif len(free) < size:
            for k in sorted(found - barred - set(free)):
                yield from self._branches((*free, k), barred, size)
                barred |= {k}

    def _solved(self, free: Sequence[int]) -> Proposal | frozenset[int]:
        """Or else the columns of which one more has to change."""
        rows = [
            _Condition(scales | {k: columns[k] for k in free if k in columns}, frozenset(columns))
            for scales, columns in self._rows
        ]
        pivots = []
        for k in free:
            if not (holding := [row for row in rows if _is_nonzero(row.entries.get(k))]):
                return frozenset()
            pivots.append((k, min(holding, key=lambda row: len(row.columns))))
            rows = self._without(rows, *pivots[-1])
        while sure := [(row, keys) for row in rows if (keys := [j for j, x in row.entries.items() if _is_nonzero(x)])]:
            row, keys = min(sure, key=lambda pair: _urgency(*pair))
            if len(keys) == 1:
                return row.columns
            pivots.append((min(keys), row))
            rows = self._without(rows, *pivots[-1])
        return self._proposal(pivots, free)

    def _without(self, rows: Sequence[_Condition], k: int, pivot: _Condition) -> list[_Condition]:
        self._steps += len(rows)
        left, rest = [], {j: x / pivot.entries[k] for j, x in pivot.entries.items() if j != k}
        for row in (row for row in rows if row is not pivot):
            if (weight := row.entries.get(k)) is None:
                left.append(row)
                continue
            entries = {j: x for j, x in row.entries.items() if j != k}
            entries |= {j: entries.get(j, 0) - weight * x for j, x in rest.items()}
            left.append(_Condition(entries, row.columns | pivot.columns))
        return left

    def _proposal(self, pivots: Sequence[tuple[int, _Condition]], free: Sequence[int]) -> Proposal | frozenset[int]:
        ledger, values = self._ledger, dict.fromkeys(self._keys, arb(1))
        leaders = {key: key for key in self._keys}
        for k, row in reversed(pivots):
            others = {j: x for j, x in row.entries.items() if j != k}
            values[k] = (-sum((x * values[j] for j, x in others.items()), arb(0)) / row.entries[k]).mid()
            if k < 0:
                leaders[k] = leaders[max(j for j, x in others.items() if _is_nonzero(x))]
        scales = [float(values[key]) * sign for key, sign in zip(self._keys, ledger.signs)]
        if not all(scales):
            return frozenset()
        changes = {k: float(values[k]) / scales[ledger.rows[k]] for k in sorted(free)}
        return Proposal(changes, scales, [~leaders[key] for key in self._keys])


class _Constants:
    """Functions of the constants at one point, which is far from any relation between them."""

    def __init__(self, ledger: Ledger) -> None:
        self._field, self._known = ledger.space.field, dict[object, arb]()

    def __call__(self, constant: Element | Expr) -> arb:
        x = self._field(constant)
        if (number := x.number) is not None:
            return arb(number)
        below = (self(Element(self._field, f.poly)) ** k for f, k in x.denominator.items())
        value = arb(0)
        for exponents, c in x.numerator.terms():
            term = arb(c)
            for g in x.generators:
                term *= self._generator(g.element) ** int(exponents[self._field.ring.slot(g)])
            value += term
        for factor in below:
            value /= factor
        return value

    def _generator(self, x: Element) -> arb:
        (g,) = x.generators
        if g not in self._known:
            if not g.symbols:
                self._known[g] = x.value()
            elif g.kind == "sign":
                self._known[g] = arb(1)
            elif g.kind in ("sin", "cos"):
                self._known[g] = getattr(self(g.arguments[0]), g.kind)()
            elif g.radicand is not None:
                self._known[g] = abs(self(g.radicand)).root(g.degree)
            else:
                self._known[g] = arb(Random(str(g.expr)).uniform(1, 2))
        return self._known[g]


def _is_nonzero(x: arb | None) -> bool:
    return x is not None and not x.contains(0)


def _urgency(row: _Condition, sure: Sequence[int]) -> tuple[int, int]:
    """First a plain contradiction; last one that holds only if what is unsure vanishes. Short rows branch least."""
    if len(row.entries) == 1:
        return 0, len(row.columns)
    return (1 if len(sure) == len(row.entries) else 2 if len(sure) > 1 else 3), len(row.columns)
