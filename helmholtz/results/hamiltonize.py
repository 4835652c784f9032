"""The answer of `hamiltonize` without a candidate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sympy import Basic, Expr, Symbol

from helmholtz.checks.reasons import Check
from helmholtz.claims.verified import claimed, stated_as, unchecked
from helmholtz.reason import Reason
from helmholtz.results.bracket import Bracket
from helmholtz.results.classify import Unsettled
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals, DoubtfulNo
from helmholtz.results.status import Standing
from helmholtz.results.strata import Values
from helmholtz.results.structure import PoissonStructure, SymmetryReduction


class SeekingGauge(Reason):
    """Progress."""


class SeekingSymmetry(Reason):
    """Progress."""


class SeekingStructure(Reason):
    """Progress."""

    is_second: bool


class Generated(Reason):
    """A bracket was found for the motion as a vector field."""

    is_reduced: bool  # by constraints


class ByGaugeOrReduction(Reason):
    """That is how the structure was found."""


class NotByTimeAlone(Reason):
    """There is a structure, beside a no."""

    no: str


class DoubtedByTimeAlone(Reason):
    """There is a structure, beside a no that was withheld."""

    doubt: str


class NotChaplygin(Reason):
    reductions: int


class NothingToCheck(Reason):
    """The cross-check needs a reducing multiplier in closed form."""

    has_bracket: bool


@dataclass(frozen=True, kw_only=True)
class ScaledStratum(Values):
    """Its fields are as for one system. Each formula holds at all its values that meet the `assumptions`."""

    by_time_alone: str | None = claimed()  # None where the system is undefined
    reducing_multiplier: Expr | None = stated_as("reducing_multiplier", default=None)
    invariant_measure: bool | None = claimed(None)
    density: Expr | None = stated_as("density", default=None)
    reason: str = ""  # why it is unknown or undefined
    assumptions: tuple[Basic | str, ...] = unchecked(default=())

    def without_noes(self, doubt: DoubtfulNo) -> Self:
        if self.by_time_alone == "not-hamiltonizable":
            self = replace(self, by_time_alone="unknown", reason=doubt)
        return replace(self, invariant_measure=None, reason=doubt) if self.invariant_measure is False else self


@dataclass(frozen=True, kw_only=True)
class Hamiltonization(Result):
    """The `verdict` is yes wherever there is a structure. A no is about `class_`, and none was found beyond that.

    From `class_` to `canonical_momenta`, all is about the nonholonomic bracket. A motion that is not that of one,
    such as first-order equations, has nothing there but its measure, and may have a `second_structure`.
    """

    verdict: str = claimed()
    by_time_alone: str | None = claimed(None)  # None if no reduction was named, and Chaplygin's does not close
    reason: str
    class_: str | None = claimed(None)  # the changes of time that `by_time_alone` is about
    # None, with a yes, if no closed form was found or it takes a gauge
    reducing_multiplier: Expr | None = stated_as("reducing_multiplier", default=None)
    obstruction: Expr | None = None  # with a no: a function that would have to vanish
    invariant_measure: bool | None = claimed(None)  # None if its absence may rest on rounding, or is too costly
    density: Expr | None = stated_as("density", default=None)
    shape: tuple[Symbol, ...] | None = None
    removed: tuple[Symbol, ...] | None = None
    momenta: Mapping[str, Expr] = field(default_factory=dict)
    bracket: Bracket | None = None  # the reduced one
    reduced_hamiltonian: Expr | None = stated_as("reduced_hamiltonian", default=None)
    lagrangian: Expr | None = stated_as("lagrangian", default=None)  # in the new time
    hamiltonian: Expr | None = stated_as("hamiltonian", default=None)  # in the new time and the canonical momenta
    canonical_momenta: Mapping[str, Expr] = field(default_factory=dict)
    cross_checks: tuple[Check, ...] = unchecked(default=())
    canonical: bool | None = claimed(None)  # whether first-order equations are Hamilton's as they stand
    canonical_pairs: tuple[tuple[Symbol, Symbol], ...] = ()  # each coordinate with its momentum
    paired_otherwise: bool = False  # than the names say: they are not canonical with p1 for the momentum of q1
    reduction: SymmetryReduction | None = None  # if it is by generators; the structure is then on its variables
    structure: PoissonStructure | None = None
    second_structure: PoissonStructure | None = None  # compatible with the first
    tried: tuple[str, ...] = ()  # the reductions that gave no structure, each with the cause
    strata: tuple[ScaledStratum, ...] | None = None  # with unknowns; all else is about generic values
    strata_class: str = ""  # the changes of time that those are about
    certificate: Mapping[str, Any] | None = claimed(None)  # of the strata
    _is_chaplygin: bool = claimed(False)  # then the want of a measure rules out every gauge too

    @property
    def standing(self) -> Standing:
        return Standing.of_verdict(self.verdict)

    def listing(self) -> list[ScaledStratum] | None:
        found = (s for s in self.strata or () if s.invariant_measure or s.by_time_alone == "hamiltonizable")
        return None if self.strata is None else list(found)

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        """A structure has been checked, whatever becomes of the no beside it."""
        if field == "invariant_measure":
            return replace(self, invariant_measure=None)
        if field == "strata":
            strata = tuple(s.without_noes(DoubtfulNo(decimals)) for s in self.strata or ())
            return replace(self, strata=strata, complete=False, stopped=self.stopped or Unsettled())
        if field == "canonical":
            return replace(self, canonical=None)
        if field != "by_time_alone":
            return None
        if self.by_time_alone is None:  # the user named no reduction, so that no is not shown
            return self
        lesser, doubt = replace(self, by_time_alone="unknown", obstruction=None), DoubtfulNo(decimals)
        if self.structure is None:
            return replace(lesser, verdict="unknown", reason=doubt)
        return replace(lesser, reason=DoubtedByTimeAlone(doubt))
