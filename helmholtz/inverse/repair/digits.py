"""How far each number of the equations may lie from the one that was meant."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from sympy import Expr, Rational

from helmholtz.algebra.decimals import is_long, prime_to_ten
from helmholtz.inverse.repair.ledger import Ledger
from helmholtz.inverse.repair.terms import monomials

FEWEST = 3  # significant digits that a short number is taken to have: 0.5 is 0.500
DOUBLE = 12  # digits of a float that outlast the arithmetic of a derivation
RESIDUE = 1e-13  # of the largest number in an equation: what is left where floats cancel
LAST_DIGITS = 1.5  # how far a rounded number may move: half a unit of its own, and a share of its partners'
MISFIT = 0.05  # of a fitted coefficient. Slips are factors such as 2 and -1.
SPURIOUS = 0.02  # of the largest force in an equation: a fit leaves terms below this where there should be none
FITTED_DIGITS = 6  # more would not be short, and no fit that is off by a noticeable share has them


class Slack(Enum):
    EXACT = "exact"
    ROUNDING = "rounding"
    FIT = "fit"  # each coefficient is off by a share of itself
    LOOSE_FIT = "loose fit"  # or by a share of the largest


class Number(NamedTuple):
    """In front of a product of constants, in the coefficient of a slot."""

    slot: int
    monomial: Expr
    value: Rational
    slack: float  # how far it may move
    unit: Rational  # of its last digit


@dataclass(frozen=True, eq=False)
class Digits:
    ledger: Ledger
    typed: Sequence[Rational]  # the decimals of the problem that may carry rounding

    @property
    def may_be_inexact(self) -> bool:
        """Small integers and fractions such as 1/2, 1/4 and 2/3 are what derivations in symbols hold."""
        return any(is_long(x) or x.q % 5 == 0 for *_, x in self._values)

    @cached_property
    def are_floats(self) -> bool:
        return any((significant(x) or 0) > DOUBLE for x in self.typed)

    def numbers(self, slack: Slack) -> list[Number]:
        found = []
        for k, monomial, x in self._values:
            row, size = self.ledger.slots[k].row, abs(float(x))
            unit = self._unit(abs(x))
            leeway = LAST_DIGITS * float(unit)
            if self.are_floats and size < RESIDUE * self._largest[row]:
                leeway, unit = 2 * size, _place(Rational(self._largest[row]), DOUBLE)
            if slack in (Slack.FIT, Slack.LOOSE_FIT):
                leeway, unit = max(leeway, MISFIT * size), max(unit, _place(abs(x), FITTED_DIGITS))
            if slack is Slack.LOOSE_FIT and not self.ledger.is_inertial(self.ledger.slots[k]):
                leeway = max(leeway, SPURIOUS * self._largest_force[row])
            found.append(Number(k, monomial, x, 0 if slack is Slack.EXACT else leeway, unit))
        return found

    @cached_property
    def precision(self) -> int:
        """The significant digits to which the model was printed."""
        shown = [n for x in self.typed or [x for *_, x in self._values] if (n := significant(x))]
        return min(max([FEWEST, *shown]), DOUBLE)

    @cached_property
    def _typed(self) -> frozenset[Rational]:
        return frozenset(self.typed)

    @cached_property
    def _fewest(self) -> int:
        return min(filter(None, map(significant, self.typed)))

    def _unit(self, x: Rational) -> Rational:
        """Of a typed decimal, its last digit. Zeros at the end are lost, and a product is as good as its factors."""
        if x in self._typed:
            return _place(x, min(significant(x) or DOUBLE, DOUBLE))
        digits = significant(x)
        if digits is None or digits > FEWEST:
            if self.are_floats:
                return _place(x, DOUBLE)
            return _place(x, self._fewest if self.typed else min(digits or DOUBLE, self.precision))
        if digits == FEWEST and not self.are_floats:
            return _place(x, digits)
        fixed = min(self._finest, _place(x, 2) if self.precision == FEWEST else _place(x, digits))
        return max(_place(x, self.precision), fixed if fixed < 1 and not x.is_Integer else 0)

    @cached_property
    def _finest(self) -> Rational:
        """The last place that any number shows. A model printed to a fixed place has it in its small numbers too."""
        return min(_place(abs(x), significant(x) or DOUBLE) for *_, x in self._values)

    @cached_property
    def _values(self) -> list[tuple[int, Expr, Rational]]:
        return [(k, m, x) for k, slot in enumerate(self.ledger.slots) for m, x in monomials(slot.coefficient).items()]

    @cached_property
    def _largest(self) -> Mapping[int, float]:
        return self._largest_of(self._values)

    @cached_property
    def _largest_force(self) -> Mapping[int, float]:
        return self._largest_of([v for v in self._values if not self.ledger.is_inertial(self.ledger.slots[v[0]])])

    def _largest_of(self, values: Sequence[tuple[int, Expr, Rational]]) -> Mapping[int, float]:
        ordered = sorted((abs(float(x)), self.ledger.slots[k].row) for k, _, x in values)
        return {row: size for size, row in ordered}


def significant(x: Rational) -> int | None:
    """The number of its digits, without zeros at either end. None if they never end."""
    if prime_to_ten(x.q) > 1:
        return None
    return len(str(abs(x.p) * 10 ** x.q.bit_length() // x.q).rstrip("0"))


def to_digits(x: Rational, digits: int) -> Rational:
    return to_unit(x, _place(abs(x), digits)) if x else x


def to_unit(x: Rational, unit: Rational) -> Rational:
    return (x / unit + Rational(1, 2)).floor() * unit


def _place(size: Rational, digits: int) -> Rational:
    return Rational(10) ** (math.floor(math.log10(size.p) - math.log10(size.q) + 1e-12) + 1 - digits)
