"""The last digits of many equations, where each condition ties two numbers, as the symmetry of a matrix does.

A walk along the ties finds the scales of the equations, and another the numbers. No matrix is formed.
"""

from collections.abc import Callable, Iterator, Sequence

from flint import fmpq
from sympy import Rational

from helmholtz.algebra.element import rational
from helmholtz.inverse.repair.digits import Digits, Slack, to_digits
from helmholtz.inverse.repair.ledger import Ledger
from helmholtz.inverse.repair.mend import Mend

Tie = tuple[int, int, fmpq]  # the second is this multiple of the first
WORKING_DIGITS = 40  # of a scale on the way. One that is no longer stays exact.
SPARE_DIGITS = 2  # beyond those of the model, so that rounding a scale and a product uses little of the slack


def is_paired(ledger: Ledger) -> bool:
    are_pairs = all(len(row) <= 2 and all(h.number is not None for h in row.values()) for row in ledger.conditions)
    return are_pairs and all(slot.coefficient.is_Rational for slot in ledger.slots)


def by_pairs(digits: Digits, slack: Slack, is_scaled: bool) -> Mend | None:
    """None if a number would have to move further than its slack."""
    ledger, field = digits.ledger, digits.ledger.space.field
    rows, typed = [slot.row for slot in ledger.slots], [_number(slot.coefficient) for slot in ledger.slots]
    leeway = {n.slot: n.slack for n in digits.numbers(slack)}
    conditions = [{k: h.numerator.leading_coefficient() for k, h in row.items()} for row in ledger.conditions]
    ties = [(j, k, -row[j] / row[k]) for row in conditions if len(row) == 2 for j, k in [row]]
    lone = {k for row in conditions if len(row) == 1 for k in row}

    scales = list(map(fmpq, ledger.signs))
    if is_scaled:
        firm = (tie for tie in ties if all(abs(float(typed[k])) > leeway[k] for k in tie[:2]))
        groups = _groups(scales, [(rows[j], rows[k], r * typed[j] / typed[k]) for j, k, r in firm], _working)
        scales = [scale for _, scale in sorted(pair for group in groups for pair in group.items())]
    scaled = [x * scales[a] for x, a in zip(typed, rows)]
    if lone or any(scaled[k] != ratio * scaled[j] for j, k, ratio in ties):
        kept = digits.precision + SPARE_DIGITS
        scales = [_rounded(scale, kept) for scale in scales]
        scaled = [x * scales[a] if abs(scales[a]) == 1 else _rounded(x * scales[a], kept) for x, a in zip(typed, rows)]
        for group in _groups(scaled, ties):
            may_stay = lone.isdisjoint(group)
            for k, x in group.items():
                scaled[k] = x if may_stay else fmpq(0)

    moved = {k: x for k, a in enumerate(rows) if (x := scaled[k] / scales[a]) != typed[k]}
    if any(abs(float(x - typed[k])) > leeway[k] for k, x in moved.items()):
        return None
    if any(scaled[k] != ratio * scaled[j] for j, k, ratio in ties):
        return None
    is_upright = all(scale * sign > 0 for scale, sign in zip(scales, ledger.signs))
    nudges = {k: field(x) for k, x in moved.items()}
    return Mend(ledger, list(map(field, scales)), {}, nudges, slack if moved else Slack.EXACT, is_upright)


def _groups(
    values: Sequence[fmpq], ties: Sequence[Tie], shortened: Callable[[fmpq], fmpq] = fmpq
) -> Iterator[dict[int, fmpq]]:
    """Those that are tied together, each as it follows from the value of the first."""
    neighbours, seen = [list[tuple[int, fmpq]]() for _ in values], set[int]()
    for j, k, ratio in ties:
        neighbours[j].append((k, ratio))
        neighbours[k].append((j, 1 / ratio))
    for first in (j for j in range(len(values)) if j not in seen):
        group, pending = {first: values[first]}, [first]
        for j in pending:
            for k, ratio in (pair for pair in neighbours[j] if pair[0] not in group):
                group[k] = shortened(group[j] * ratio)
                pending.append(k)
        seen.update(group)
        yield group


def _number(x: Rational) -> fmpq:
    return fmpq(x.p, x.q)


def _rounded(x: fmpq, digits: int) -> fmpq:
    return _number(to_digits(rational(x), digits))


def _working(x: fmpq) -> fmpq:
    return x if max(abs(x.p), x.q) < 10**WORKING_DIGITS else _rounded(x, WORKING_DIGITS)
