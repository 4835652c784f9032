"""The answer of `multipliers`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from sympy import Expr, ImmutableMatrix

from helmholtz.claims.verified import claimed, stated_as, unchecked
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.reason import Reason
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals, DoubtfulCount


class NoBasis(Reason):
    """None can be proved complete."""

    doubt: Reason


class MayBeNoBasis(Reason):
    doubt: Reason


@dataclass(frozen=True, kw_only=True)
class Multipliers(Result):
    """A basis of the multipliers up to `degree`, singular ones too. It is also a sequence of its matrices."""

    basis: tuple[ImmutableMatrix, ...] = stated_as("basis")
    degree: int = claimed()
    class_: Lagrangians = claimed()
    factors: tuple[Expr, ...] = unchecked(default=())  # by which the polynomials may be multiplied
    _is_whole: bool = True  # false if there may be more of this degree

    def listing(self) -> tuple[ImmutableMatrix, ...]:
        return self.basis

    def __len__(self) -> int:
        return len(self.basis)

    def __getitem__(self, index: int) -> ImmutableMatrix:
        return self.basis[index]

    def __iter__(self) -> Iterator[ImmutableMatrix]:
        return iter(self.basis)

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        if field != "complete":
            return None
        return replace(self, complete=False, stopped=DoubtfulCount(decimals), _is_whole=False)
