"""The answer to a problem that was typed with decimals is shown in decimals. The record itself stays exact.

`sums` moves numbers into and out of brackets, and `numbers` spells them. Neither changes a value, except that a long
number is rounded where it is no part of a Lagrangian, a dissipation function, an integral or an equation.
"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property

from sympy import Basic, MatrixBase, Rational

from helmholtz.algebra.decimals import are_floats
from helmholtz.results.result import Result
from helmholtz.views.decimals.numbers import Speller, ending, fraction
from helmholtz.views.decimals.sums import balanced

# The roles and the names of the fields whose formulas go into the next verb, and so must keep every digit.
HANDED_ON = frozenset(["lagrangian", "dissipation", "family", "family_dissipation", "integrals", "equations", "names"])


class InDecimals:
    """Writes the formulas of one result, and notes whether it had to round. Without typed decimals it does nothing."""

    def __init__(self, result: Result, is_printed: bool = True) -> None:
        self._result, self._is_printed = result, is_printed
        self._typed = ending(result._plain.system._decimals)

    def __bool__(self) -> bool:
        return bool(self._result._plain.system._decimals)

    def __call__(self, formula: Basic) -> Basic:
        return self.spelled(self.balanced(formula))

    def balanced(self, formula: Basic | str) -> Basic:
        return balanced(formula, self._typed) if self and isinstance(formula, Basic) else formula

    def spelled(self, formula: Basic | str) -> Basic:
        return self._speller(formula) if self and isinstance(formula, Basic) else formula

    @property
    def has_rounded(self) -> bool:
        return bool(self) and self._speller.has_rounded

    @cached_property
    def _speller(self) -> Speller:
        handed_on = (self.balanced(formula) for formula in _handed_on(self._result, False))
        exact = {abs(fraction(c)) for formula in handed_on for c in formula.atoms(Rational)}
        return Speller(
            self._typed, exact.__contains__, self._is_printed, are_floats(self._result._plain.system._decimals)
        )


def _handed_on(value: object, is_wanted: bool) -> Iterator[Basic]:
    if isinstance(value, Basic | MatrixBase):
        yield from [value] if is_wanted and not isinstance(value, MatrixBase) else []
    elif isinstance(value, Mapping | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _handed_on(item, is_wanted)
    elif is_dataclass(value):
        for own in (own for own in fields(value) if not own.name.startswith("_")):
            yield from _handed_on(getattr(value, own.name), bool(HANDED_ON & {own.name, own.metadata.get("role")}))
