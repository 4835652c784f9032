"""The answers of `integrals`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Self

from sympy import Expr

from helmholtz.claims.verified import claimed, stated_as, unchecked
from helmholtz.reason import Reason
from helmholtz.results.result import OnCandidate, Result
from helmholtz.results.rounding import Decimals, DoubtfulCount
from helmholtz.results.strata import IntegralStratum


class SeekingIntegrals(Reason):
    pass


class Extra(Enum):
    NOETHER = auto()
    SYMMETRIES = auto()
    BRACKETS = auto()


class Beside(Reason):
    """The name of a step beside the search for integrals."""

    extra: Extra


class ConstantCandidate(Reason):
    """It is conserved, and says nothing."""


@dataclass(frozen=True)
class PointSymmetry:
    generator: Mapping[str, Expr]  # its components along the time and the coordinates
    integral: Expr | None = stated_as("integrals", default=None)  # Noether's, if it has one for the `lagrangian`


@dataclass(frozen=True, kw_only=True)
class FirstIntegrals(Result):
    integrals: tuple[Expr, ...] = stated_as("integrals")
    independent: int = claimed()
    class_: str = claimed()  # what was searched
    exhaustive: bool = claimed(False)  # whether they give all that are free of the time and of degree at most two
    certificate: Mapping[str, Any] | None = claimed(None)  # of that count
    symmetries: tuple[PointSymmetry, ...] = ()
    # given or found; the brackets and Noether's integrals are its own
    lagrangian: Expr | None = stated_as("lagrangian", default=None)
    involution: tuple[tuple[int, int], ...] | None = claimed(None)  # the pairs that commute, counted from 1
    integrable: bool | None = claimed(None)  # True, or not known
    strata: tuple[IntegralStratum, ...] | None = None  # with unknowns; all else is about generic values
    counted: str = ""  # which integrals the strata count

    def listing(self) -> tuple[object, ...]:
        return (*self.integrals, *(s for s in self.strata or () if s.dimension or s.integrals))

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        if field == "exhaustive":
            return replace(self, exhaustive=False, certificate=None)
        if field != "dimension":
            return None
        doubt = DoubtfulCount(decimals)
        strata = tuple(
            s if s.dimension is None else replace(s, dimension=None, reason=doubt) for s in self.strata or ()
        )
        return replace(self, strata=strata, complete=False, stopped=self.stopped or doubt)


@dataclass(frozen=True, kw_only=True)
class Conservation(OnCandidate):
    integral: Expr = unchecked()  # as typed
    residuals: Mapping[str, Expr]  # its `rate` along the motion, or a `jump` of it
