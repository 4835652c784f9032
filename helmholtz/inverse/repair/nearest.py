"""The nearest coefficients that meet the conditions: a projection, with each number weighted by how far it may move.

The conditions leave some numbers free. Those are chosen among the most precise, and rounded; the others follow from
them exactly. So 0.8071 stays, and 1.614 becomes twice that.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Rational

from helmholtz.algebra.decimals import LONG_FRACTION, prime_to_ten
from helmholtz.algebra.element import rational
from helmholtz.algebra.numeric import Floats
from helmholtz.algebra.span import Span
from helmholtz.inverse.repair.digits import (
    DOUBLE,
    FITTED_DIGITS,
    Digits,
    Number,
    Slack,
    significant,
    to_digits,
    to_unit,
)
from helmholtz.inverse.repair.ledger import Ledger
from helmholtz.inverse.repair.mend import Mend, is_upright
from helmholtz.inverse.repair.sparsest import Proposal
from helmholtz.inverse.repair.structure import differences, insignificant
from helmholtz.inverse.repair.terms import relations

STEPS = 3  # of Gauss and Newton for the scales, which start within a few per cent
ROUNDED_SPREAD = 0.2  # the standard error of a rounded number, in slacks
FEWEST_CHECKS = 3  # conditions that tell the error of a fit
SIMPLE = 12  # the largest denominator of a factor that someone would scale an equation by, or lose
SLIP_MISFIT = 0.1  # how far the factor that a bracket lacks may lie from such a fraction


class _Projected(NamedTuple):
    scales: Sequence[Rational]
    values: Sequence[Rational]  # each number, repaired
    spread: float  # their standard error, in slacks; 0 if the conditions are too few to tell


def nearest(digits: Digits, slack: Slack, proposal: Proposal, is_scaled: bool) -> Mend | None:
    """The proposed columns are free. None if another number would have to move further than its slack."""
    ledger, field = digits.ledger, digits.ledger.space.field
    slips = {
        j: _simple(ledger.as_typed(j) + e, SLIP_MISFIT) for j, e in proposal.changes.items() if j >= len(ledger.slots)
    }
    if None in slips.values():
        return None
    factors = {j: field(x) for j, x in slips.items()}
    start = Mend(ledger, (), factors, {}, slack, True).coefficients
    if factors:
        digits = Digits(ledger.with_coefficients({k: x.expr() for k, x in enumerate(start)}), digits.typed)
    numbers = _freed(ledger, digits.numbers(slack), proposal)

    def projected(further: Sequence[Mapping[int, int]]) -> _Projected | None:
        projection = _Projection(ledger, numbers, proposal.scales, further)
        scales = projection.scales(proposal, digits, slack) if is_scaled else list(map(Rational, ledger.signs))
        return None if scales is None else projection.at(scales)

    if (best := projected([])) is None:
        return None
    spread = ROUNDED_SPREAD if slack is Slack.ROUNDING else best.spread
    if further := [
        *differences(ledger, numbers, spread),
        *(insignificant(numbers, spread) if slack is Slack.LOOSE_FIT else ()),
    ]:
        best = projected(further) or best
    scales, values, _ = best
    found = [field.zero] * len(ledger.slots)
    for number, value in zip(numbers, values):
        found[number.slot] += field(value) * field(number.monomial)
    moved = {k: x for k, x in enumerate(found) if x != start[k]}
    slipped = {k: x - start[k] + field(ledger.slots[k].coefficient) for k, x in moved.items() if k in proposal.changes}
    if len(slipped) + len(factors) < len(proposal.changes):
        return None
    nudges = {k: x for k, x in moved.items() if k not in slipped}
    upright = not is_scaled or is_upright(ledger, proposal)
    return Mend(ledger, list(map(field, scales)), factors | slipped, nudges, slack, upright)


def _freed(ledger: Ledger, numbers: Sequence[Number], proposal: Proposal) -> list[Number]:
    found = [n._replace(slack=math.inf) if n.slot in proposal.changes else n for n in numbers]
    for k in (k for k in proposal.changes if k < len(ledger.slots)):
        new = ledger.slots[k].hints - {n.monomial for n in numbers if n.slot == k}
        found += [Number(k, m, sp.S.Zero, math.inf, sp.S.One) for m in sorted(new, key=sp.default_sort_key)]
    return found


class _Projection:
    """Of y = s c, each number times the scale of its equation. The `tied` ones are combinations of the others."""

    def __init__(
        self, ledger: Ledger, numbers: Sequence[Number], scales: Sequence[float], further: Sequence[Mapping[int, int]]
    ) -> None:
        field = ledger.space.field
        self.numbers, self._rows = numbers, [ledger.slots[n.slot].row for n in numbers]
        places: dict[int, list[int]] = {}
        for i, n in enumerate(numbers):
            places.setdefault(n.slot, []).append(i)

        def coarseness(i: int) -> tuple[bool, float, float, int]:
            n, scale = numbers[i], abs(scales[self._rows[i]])
            return n.slack == math.inf, float(n.unit) * scale, abs(float(n.value)) * scale, i

        order, span = [coarseness(i) for i in range(len(numbers))], Span[int]()
        rows = [{i: field(k) for i, k in relation.items()} for relation in further]
        for condition in ledger.conditions:
            rows += relations(
                {i: h * field(numbers[i].monomial) for k, h in condition.items() for i in places.get(k, ())}
            )
        for row in rows:
            span.absorb([row], lambda pending: (0, max(pending[0], key=order.__getitem__)))
        self._tied = {i: {j: -rational(x.number) for j, x in rest.items()} for i, rest in span.rows.items()}  # type: ignore[arg-type]
        self._free = sorted({j for rest in self._tied.values() for j in rest})

    def scales(self, proposal: Proposal, digits: Digits, slack: Slack) -> list[Rational] | None:
        """Those of the best fit, as short as its errors allow. That of a leader is 1 or -1."""
        scales = list(map(Rational, proposal.scales))
        unknown = [a for a, leader in enumerate(proposal.leaders) if leader != a]
        errors = np.zeros(len(unknown))
        for _ in range(STEPS):
            slopes, misfit = self._linearised(scales, unknown)
            inverse = np.linalg.pinv(slopes)[len(self._free) :]
            for a, step in zip(unknown, inverse @ misfit):
                scales[a] *= 1 + Rational(step)
            if not all(float(s) / start > 1 / 2 for s, start in zip(scales, proposal.scales)):
                return None
            errors = np.linalg.norm(inverse, axis=1)
        for a, error in zip(unknown, errors):
            if slack is Slack.ROUNDING:
                scales[a] = _simple(float(scales[a]), error / 2) or to_digits(scales[a], digits.precision + 1)
            else:
                scales[a] = to_digits(scales[a], min(digits.precision, FITTED_DIGITS))
        return scales

    def at(self, scales: Sequence[Rational]) -> _Projected | None:
        slopes, misfit = self._linearised(scales, [])
        steps = np.linalg.lstsq(slopes, misfit, rcond=None)[0] if self._free else np.zeros(0)
        if np.any(abs(moves := misfit - slopes @ steps) > 1):
            return None
        best = {j: Rational(step * self._leeway(j, scales)) for j, step in zip(self._free, steps)}
        y = {i: self._rounded(i, scales, best.get(i, 0)) for i in range(len(self.numbers)) if i not in self._tied}
        y |= {i: sp.Add(*(x * y[j] for j, x in rest.items())) for i, rest in self._tied.items()}
        checks = len(self._tied) - sum(n.slack == math.inf for n in self.numbers) - sum(abs(s) != 1 for s in scales)
        spread = math.sqrt(moves @ moves / checks) if checks >= FEWEST_CHECKS else 0
        return _Projected(scales, [y[i] / scales[a] for i, a in enumerate(self._rows)], spread)

    def _linearised(self, scales: Sequence[Rational], unknown: Sequence[int]) -> tuple[Floats, Floats]:
        """What steps of the free numbers, and relative ones of the scales, do; and what is to be undone. In slacks."""
        y = [n.value * scales[a] for n, a in zip(self.numbers, self._rows)]
        places = {j: place for place, j in enumerate(self._free)}
        table = {**{j: {j: sp.S.One} for j in self._free}, **self._tied}
        slopes, misfit = np.zeros((len(table), len(places) + len(unknown))), np.zeros(len(table))
        for r, (i, rest) in enumerate(table.items()):
            if self.numbers[i].slack == math.inf:
                continue
            leeway = self._leeway(i, scales)
            misfit[r] = float(y[i] - sp.Add(*(x * y[j] for j, x in rest.items()))) / leeway
            for j, x in rest.items():
                slopes[r, places[j]] = float(x) * self._leeway(j, scales) / leeway
            for place, a in enumerate(unknown, len(places)):
                own = [float(x * y[j]) for j, x in [*rest.items(), (i, -1)] if self._rows[j] == a]
                slopes[r, place] = sum(own) / leeway
        return slopes, misfit

    def _leeway(self, i: int, scales: Sequence[Rational]) -> float:
        slack = self.numbers[i].slack
        return abs(float(scales[self._rows[i]])) * (1 if slack == math.inf else slack)

    def _rounded(self, i: int, scales: Sequence[Rational], step: Rational) -> Rational:
        """As typed if that is near enough and short. Else to its last digit, and so that what follows from it ends."""
        number, scale = self.numbers[i], scales[self._rows[i]]
        y, unit = number.value * scale, number.unit * Rational(10) ** math.floor(math.log10(abs(scale)) + 1e-9)
        digits = significant(y)
        is_short = prime_to_ten(y.q) < LONG_FRACTION if digits is None else digits <= DOUBLE
        is_plain = abs(scale) == 1 or (y / unit).is_Integer or not _is_generic(scale)
        if is_short and is_plain and 2 * abs(step) <= unit <= 2 * abs(y):
            return y
        thirds = math.lcm(*(prime_to_ten(rest[i].q) for rest in self._tied.values() if i in rest))
        return to_unit(y + step, unit * thirds / 10 ** len(str(thirds)) if thirds > 1 else unit)


def _is_generic(scale: Rational) -> bool:
    return (significant(scale) or 0) > 2


def _simple(x: float, error: float) -> Rational | None:
    """A fraction with small terms, perhaps times a power of ten, within this relative error."""
    if abs(x) < SLIP_MISFIT <= error:
        return sp.S.Zero
    for power in 0, math.floor(math.log10(abs(x)) + error):
        for most in range(1, SIMPLE + 1):
            fraction = Fraction(x / 10**power).limit_denominator(most)
            if abs(fraction.numerator) <= SIMPLE and abs(fraction * 10.0**power - x) <= error * abs(x):
                return Rational(fraction) * Rational(10) ** power
    return None
