"""A repair in the words of the equations as typed: this term should be that."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import brief
from helmholtz.inverse.repair.digits import Slack
from helmholtz.inverse.repair.mend import Mend
from helmholtz.inverse.repair.terms import monomials, total

KINDS = "sign", "factor", "constant", "missing", "coefficient", "term", "extra"  # of slips, the likeliest first
TOLERANCE = 0.02  # within which the ratio of two inexact numbers is called a sign or a whole factor


class Edit(NamedTuple):
    row: int
    kind: str
    typed: Expr
    repaired: Expr


def slips(mend: Mend) -> list[Edit]:
    """A term that goes and one that comes, in the same equation, are one wrong term."""
    edits = list(_slips(mend))
    for extra in [e for e in edits if e.kind == "extra"]:
        if missing := next((e for e in edits if e.kind == "missing" and e.row == extra.row), None):
            edits[edits.index(extra)] = Edit(extra.row, "term", extra.typed, missing.repaired)
            edits.remove(missing)
    return edits


def nudges(mend: Mend) -> list[Edit]:
    """They come after the slips of brackets, and so start from what those leave."""
    ledger, kind = mend.ledger, "rounding" if mend.slack is Slack.ROUNDING else "fit"
    before = Mend(ledger, mend.scales, mend.slips, {}, mend.slack, mend.is_upright).coefficients
    pairs = ((ledger.slots[k], *_differing(before[k].expr(), x)) for k, x in mend.nudges.items())
    return [Edit(slot.row, kind, old * slot.shape, new * slot.shape) for slot, old, new in pairs]


def unlikeliness(mend: Mend) -> int:
    """0 for wrong signs alone."""
    return sum(KINDS.index(edit.kind) for edit in slips(mend))


def oddness(mend: Mend) -> tuple[object, ...]:
    """Orders repairs of one size. A mass is seldom wrong, and a spring or a damper seldom negative."""
    ledger, edits, space = mend.ledger, slips(mend), mend.ledger.space
    linear = (
        c.expr() * ledger.signs[slot.row]
        for slot, c in zip(ledger.slots, mend.coefficients)
        if slot.shape in (space.coordinates[slot.row], space.velocities[slot.row])
    )
    return (
        not mend.is_upright,
        len(edits),
        unlikeliness(mend),
        bool(mend.nudges),
        sum(sp.Tuple(e.typed, e.repaired).has(*space.accelerations) for e in edits),
        sum(c.could_extract_minus_sign() for c in linear),
        sum(k < len(ledger.slots) for k in mend.slips),
        sum((e.repaired * ledger.signs[e.row]).could_extract_minus_sign() for e in edits),
    )


def _slips(mend: Mend) -> Iterator[Edit]:
    ledger, field = mend.ledger, mend.ledger.space.field
    for k, x in sorted(mend.slips.items()):
        if k >= len(ledger.slots):
            row, product, _, factor = ledger.brackets[k - len(ledger.slots)]
            yield Edit(row, _kind(field(factor), x, mend), factor * product, brief(x) * product)
        else:
            slot = ledger.slots[k]
            old, new = _differing(slot.coefficient, x)
            yield Edit(slot.row, _kind(field(old), field(new), mend), old * slot.shape, new * slot.shape)


def _differing(typed: Expr, repaired: Element) -> tuple[Expr, Expr]:
    """Without the products of constants that stay as they are."""
    old, new = monomials(typed), monomials(repaired.expr())
    if not (same := [m for m, x in old.items() if new.get(m) == x]):
        return typed, brief(repaired)
    before, after = (total({m: x for m, x in side.items() if m not in same}) for side in (old, new))
    return before, after


def _kind(old: Element, new: Element, mend: Mend) -> str:
    if not (old and new):
        return "extra" if old else "missing"
    if (number := (ratio := new / old).number) is None:
        is_product = all(len(poly) == 1 for poly in (ratio.numerator, *(f.poly for f in ratio.denominator)))
        return "constant" if is_product else "coefficient"
    tolerance, size = 0 if mend.slack is Slack.EXACT else TOLERANCE, max(number, 1 / number, key=abs)
    if abs(float(size - (whole := round(float(size))))) > tolerance * abs(whole) or whole == 1:
        return "coefficient"
    return "sign" if whole == -1 else "factor"
