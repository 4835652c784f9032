"""The answer of `solve`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self

from sympy import Basic, Expr, ImmutableMatrix, Symbol

from helmholtz.checks.reasons import Check
from helmholtz.claims.verified import claimed, stated_as, unchecked
from helmholtz.inverse.reasons import Holonomy, Reactions, Searched, TimeChange, TooFew
from helmholtz.inverse.repair.statements import Repaired
from helmholtz.mechanics.problem import Problem
from helmholtz.reason import Reason
from helmholtz.results.judged import Judged
from helmholtz.results.origin import Origin
from helmholtz.results.repair import with_repair
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals, DoubtfulNo
from helmholtz.results.status import Standing


class Stage(Enum):
    SEARCH = auto()
    FIT = auto()
    CROSS_CHECK = auto()


class Working(Reason):
    stage: Stage


class NoFit(Reason):
    why: str = ""  # none was tried; empty if none was good


class OnSide(Reason):
    """A remark that holds on one side of each abs and sign."""

    side: tuple[Basic, ...]
    remark: Reason


@dataclass(frozen=True)
class Approximate:
    """A floating-point Lagrangian, and its largest error of acceleration at fresh points of the box."""

    lagrangian: Expr
    dissipation: Expr | None
    box: Mapping[str, tuple[Expr, Expr]]
    error: float


@dataclass(frozen=True, kw_only=True)
class Definiteness:
    """Whether the multipliers named by `among` hold a positive-definite one; None if that is open."""

    exists: bool | None = claimed()
    proved: bool = claimed(False)  # false if it was only sampled, or holds under conditions that the remarks give
    among: str = claimed()


@dataclass(frozen=True)
class DissipativeForm:
    lagrangian: Expr = stated_as("lagrangian")
    dissipation: Expr = stated_as("dissipation")
    assumptions: tuple[Basic | str, ...] = unchecked(default=())  # beyond those of the answer


@dataclass(frozen=True)
class GeneralSolution:
    multiplier: ImmutableMatrix = stated_as("multiplier")  # in arbitrary functions of the names of `integrals`
    integrals: Mapping[str, Expr] = stated_as("integrals")
    whole: bool = claimed(False)  # whether that is proved to be all of the freedom


@dataclass(frozen=True, kw_only=True)
class Solution(Judged):
    """Verified Lagrangians. `hessians`, `dissipations` and `lagrange_multipliers` run parallel to `lagrangians`."""

    as_written: bool | None = claimed(False)  # None if unknown, or known only on each side of an abs or a sign
    lagrangians: tuple[Expr, ...] = stated_as("lagrangian", default=())
    hessians: tuple[ImmutableMatrix, ...] = stated_as("hessian", default=())
    dissipation: Expr | None = stated_as("dissipation", default=None)  # of the first Lagrangian
    dissipations: tuple[Expr, ...] = stated_as("dissipation", default=())
    lagrange_multipliers: tuple[Mapping[str, Expr], ...] = stated_as("lagrange_multipliers", default=())
    time_changes: tuple[TimeChange, ...] = ()  # with `paths`: one for each Lagrangian
    family: Expr | None = stated_as("family", default=None)
    family_dissipation: Expr | None = stated_as("family_dissipation", default=None)
    family_constants: tuple[Symbol, ...] = ()
    general: GeneralSolution | None = None
    # keyed "i,j", counted from 1
    pair_integrals: Mapping[str, tuple[Expr, ...]] = stated_as("integrals", default_factory=dict)
    names: Mapping[str, Expr] = field(default_factory=dict)  # that the text gives to long parts of the Lagrangians
    # a regular one, where no Lagrangian could be written
    multiplier: ImmutableMatrix | None = stated_as("multiplier", default=None)
    remarks: tuple[Reason, ...] = ()
    positive: Definiteness | None = None
    dissipative_form: DissipativeForm | None = None  # offered beside a plain answer that is not T - V
    approximate: Approximate | None = unchecked(default=None)
    repair: Repaired | None = None  # of the last digits. Its Lagrangian is exact for its equations, not for the typed
    cross_checks: tuple[Check, ...] = ()
    _form_leads: bool = False  # since the Lagrangians hold the known forces, and that of `dissipative_form` does not
    _wanted: int = 1  # how many Lagrangians were asked for
    _needless: tuple[Basic | str, ...] = unchecked(default=(), init=False)  # for the first Lagrangian

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(_needless=self._needless_for(self.lagrangians[0]) if self.lagrangians else ())

    def listing(self) -> tuple[Expr, ...] | None:
        is_short = self._wanted > max(1, len(self.lagrangians))
        return self.lagrangians if is_short and self.standing is not Standing.NO else None

    @classmethod
    def without_answer(cls, **known: Any) -> Self:
        return super().without_answer(as_written=None, **known)

    def handed_on(self, origin: Origin) -> Problem:
        if not self.lagrangians:
            return with_repair(origin, self.repair, self.assumptions) if self.repair else origin.alone()
        needed = (a for a in self.assumptions if a not in self._needless)
        if self._form_leads and (form := self.dissipative_form):
            return origin.with_lagrangian(form.lagrangian, form.dissipation, form.assumptions)
        return origin.with_lagrangian(self.lagrangians[0], self.dissipation, needed)

    def _confined(self, side: tuple[Basic, ...]) -> Self:
        remarks = tuple(OnSide(side, remark) for remark in self.remarks)
        return replace(self, remarks=remarks, as_written=None if self.as_written else self.as_written)

    def _with_details_on(self, side: tuple[Basic, ...]) -> Self:
        form = self.dissipative_form
        return replace(self, dissipative_form=form and replace(form, assumptions=(*side, *form.assumptions)))

    def _on_a_root(self) -> Self:
        """Euler-Lagrange equations are linear in the accelerations."""
        return replace(self, as_written=None if self.as_written is None else False)

    def _is_only_a_verdict(self) -> bool:
        return self.standing is Standing.NO

    def _has_closed_form(self) -> bool:
        return bool(self.lagrangians or self.repair)

    def _states_its_decimals(self) -> bool:
        return self.verdict.startswith("nearly-") and self.repair is not None

    def _joined(self, sides: Sequence[Result]) -> Self:
        """The freedom is counted on each side."""
        if not sides:
            return self
        is_shared = isinstance(first := sides[0], Judged) and all(map(first._agrees_with, sides))
        freedom = first.freedom if isinstance(first, Judged) and is_shared else None
        warnings = tuple(dict.fromkeys([*self.warnings, *(w for side in sides for w in side.warnings)]))
        return self._with_parts(*first._claims, freedom=freedom, warnings=warnings)

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        match field:
            case "verdict":
                unsure: dict[str, Any] = dict.fromkeys(["freedom", "certificate", "as_written"])
                return replace(self, verdict="unknown", reason=DoubtfulNo(decimals, self._may_be_mistyped), **unsure)
            case "freedom":
                remarks = tuple(r for r in self.remarks if not (isinstance(r, TooFew) and r.is_all))
                return replace(self, freedom=None, remarks=remarks)
            case "nonholonomic":
                return replace(self, remarks=tuple(r for r in self.remarks if not isinstance(r, Holonomy)))
            case "reactions":
                remarks = tuple(r for r in self.remarks if not isinstance(r, Reactions) or r.are_same)
                return replace(self, remarks=remarks)
            case "as_written":
                return replace(self, as_written=None)
            case "whole" if self.general:
                return replace(self, general=replace(self.general, whole=False))
            case "positive" if self.positive:
                remarks = tuple(r for r in self.remarks if not isinstance(r, Searched))
                return replace(self, positive=replace(self.positive, exists=None, proved=False), remarks=remarks)
        return None
