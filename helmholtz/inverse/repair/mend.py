"""A repair as new coefficients, and how one is found exactly."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from flint import fmpq
from sympy import Expr

from helmholtz.algebra.decimals import LONG_FRACTION, prime_to_ten
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.matrices import Array, is_regular, jacobian, nullspace
from helmholtz.inverse.repair.digits import Slack
from helmholtz.inverse.repair.ledger import Ledger
from helmholtz.inverse.repair.sparsest import Proposal


@dataclass(frozen=True, eq=False)
class Mend:
    """With these changes, each equation times its scale and the ledger's factor is Euler-Lagrange."""

    ledger: Ledger
    scales: Sequence[Element]
    slips: Mapping[int, Element]  # the new coefficient of a slot, or the factor of a bracket
    nudges: Mapping[int, Element]  # the new coefficients of slots that move within their `slack`
    slack: Slack
    is_upright: bool  # every coordinate keeps a positive mass

    @cached_property
    def coefficients(self) -> list[Element]:
        ledger, field = self.ledger, self.ledger.space.field
        found = [self.slips.get(k, field(slot.coefficient)) for k, slot in enumerate(ledger.slots)]
        for j, bracket in enumerate(ledger.brackets if self.slips else (), len(found)):
            for k, share in bracket.shares.items() if j in self.slips else ():
                found[k] += field(share) * (self.slips[j] - bracket.factor)
        return [self.nudges.get(k, x) for k, x in enumerate(found)]

    @property
    def is_scaled(self) -> bool:
        """Beyond moving an equation to the other side."""
        return any(s != 1 and s != -1 for s in self.scales) or self.ledger.is_multiplied

    def terms(self, a: int) -> list[Element]:
        """Of the Euler-Lagrange expression of coordinate a, without the inputs."""
        slots = ((self.ledger.slots[k], self.coefficients[k]) for k in self.ledger.by_row[a])
        return [self.ledger.element(slot) * (c * self.scales[a]) for slot, c in slots if c]

    @cached_property
    def mass(self) -> Array:
        space = self.ledger.space
        rows = ([t for t in self.terms(a) if t.symbols & self.ledger.accelerations] for a in range(len(self.scales)))
        return jacobian(map(space.field.sum, rows), space.accelerations)

    @cached_property
    def is_regular(self) -> bool:
        return is_regular(self.mass)


def exactly(ledger: Ledger, proposal: Proposal, is_scaled: bool) -> Mend | None:
    """The conditions are solved over the constants, for the scales and the columns that are proposed."""
    field, n, columns = ledger.space.field, len(ledger.typed), list(proposal.changes)
    typed = [field(slot.coefficient) * ledger.signs[slot.row] for slot in ledger.slots]
    shares = [{k: sp.S.One} for k in range(len(typed))] + [dict(bracket.shares) for bracket in ledger.brackets]
    width, rows = n if is_scaled else 1, []
    for condition in ledger.conditions:
        row: dict[int, Element] = {}
        for k, h in condition.items():
            place = ledger.slots[k].row if is_scaled else 0
            row[place] = row.get(place, field.zero) + h * typed[k]
        for place, j in enumerate(columns, width):
            row[place] = field.dot((condition[k], field(c)) for k, c in shares[j].items() if k in condition)
        rows.append(row)
    basis = [v / _usual(ledger, v[:width]) for v in nullspace(field, rows, width + len(columns)) if any(v[:width])]
    if not basis or not all(solution := sum(basis[1:], basis[0])):
        return None
    sizes = solution[:n] if is_scaled else [solution[0]] * n
    scales = [size * sign for size, sign in zip(sizes, ledger.signs)]
    slips = {
        j: change / scales[ledger.rows[j]] + field(ledger.as_typed(j)) for j, change in zip(columns, solution[width:])
    }
    return Mend(ledger, scales, slips, {}, Slack.EXACT, not is_scaled or is_upright(ledger, proposal))


def is_upright(ledger: Ledger, proposal: Proposal) -> bool:
    return all(scale * sign > 0 for scale, sign in zip(proposal.scales, ledger.signs))


def _usual(ledger: Ledger, scales: Array) -> Element:
    """What to divide scales by: most become 1, an equation with an input first, and none is an endless fraction."""
    held = [(a, s) for a, s in enumerate(scales) if s]
    counts = Counter[Expr](s.expr() for _, s in held)
    _, unit = min(held, key=lambda pair: (-counts[pair[1].expr()], ledger.inputs[pair[0]] == 0))
    while poles := divisors(s / unit for _, s in held):
        unit /= poles[0]
    for _, s in held:
        if (below := prime_to_ten(int((s / unit).numerator.leading_coefficient().q))) >= LONG_FRACTION:
            unit /= fmpq(below, 10 ** (len(str(below)) - 1))
    return unit
