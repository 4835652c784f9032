"""The answer of `hamiltonize` without a candidate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr, Symbol

from helmholtz.checks.reasons import Check
from helmholtz.claims.region import Region
from helmholtz.claims.verified import claimed, unchecked
from helmholtz.reason import Reason
from helmholtz.results.bracket import Bracket
from helmholtz.results.result import Result
from helmholtz.results.structure import PoissonStructure
from helmholtz.results.unknown import Unknown


class SeekingLagrangian(Reason):
    """Progress."""


class SeekingGauge(Reason):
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
class Hamiltonization(Result):
    """The `verdict` is yes wherever there is a structure. A no is about `class_`, and none was found beyond that.

    From `class_` to `canonical_momenta`, all is about the nonholonomic bracket. A motion that is not that of one,
    such as first-order equations, has nothing there, and may have a `second_structure`.
    """

    verdict: str = claimed()
    by_time_alone: str | None = claimed(None)  # None if no reduction was named, and Chaplygin's does not close
    reason: str
    class_: str | None = None  # the changes of time that `by_time_alone` is about
    reducing_multiplier: Expr | None = None  # None, with a yes, if no closed form was found or it takes a gauge
    obstruction: Expr | None = None  # with a no: a function that would have to vanish
    invariant_measure: bool | None = claimed(None)  # None if its absence may rest on rounding
    density: Expr | None = None
    shape: tuple[Symbol, ...] | None = None
    removed: tuple[Symbol, ...] | None = None
    momenta: Mapping[str, Expr] = field(default_factory=dict)
    bracket: Bracket | None = None  # the reduced one
    reduced_hamiltonian: Expr | None = None
    lagrangian: Expr | None = None  # in the new time
    hamiltonian: Expr | None = None  # in the new time and the canonical momenta
    canonical_momenta: Mapping[str, Expr] = field(default_factory=dict)
    cross_checks: tuple[Check, ...] = unchecked(default=())
    structure: PoissonStructure | None = None
    second_structure: PoissonStructure | None = None  # compatible with the first
    tried: tuple[str, ...] = ()  # the reductions that gave no structure, each with the cause
    _is_chaplygin: bool = False

    def is_no(self) -> bool:
        return self.by_time_alone == "not-hamiltonizable"

    def __bool__(self) -> bool:
        return self.verdict == "hamiltonizable"

    def without_verdict(self, reason: str) -> Result:
        """A structure has been checked, whatever becomes of the no beside it."""
        if self.structure is None:
            return Unknown(system=self.system, reason=reason).on(Region(where=self.where))
        reason, measure = DoubtedByTimeAlone(reason), self.invariant_measure or None
        return replace(self, by_time_alone="unknown", reason=reason, obstruction=None, invariant_measure=measure)

    def evidence(self) -> Mapping[str, Expr]:
        return {} if self.obstruction is None else {"obstruction": self.obstruction}
