"""The answer of `repair`."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sympy import Expr, Symbol

from helmholtz.claims.verified import claimed, stated_as
from helmholtz.inverse.repair.statements import Change, Repaired
from helmholtz.mechanics.problem import Problem
from helmholtz.reason import Reason
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result
from helmholtz.results.status import Standing


class NoSmallRepair(Reason):
    most: int  # terms that were let change


class ReadAsKinematics(Reason):
    pairs: tuple[tuple[Symbol, Symbol], ...]  # each coordinate with its speed


class KeptFriction(Reason):
    """Although `dissipative` was not asked for."""


class Repairing(Reason):
    """Progress."""


@dataclass(frozen=True, kw_only=True)
class Repair(Result):
    """The `changes` to the equations, the repaired `equations`, and a Lagrangian that is exact for those."""

    verdict: str  # needless, repaired, ambiguous or unknown
    reason: str = ""  # of an unknown
    cause: str | None = claimed(None)  # rounding, fit or mistake
    changes: tuple[Change, ...] = ()
    factors: tuple[Expr, ...] = ()  # of the typed equations; none if they need a multiplier that mixes them
    equations: tuple[Expr, ...] = ()
    lagrangians: tuple[Expr, ...] = stated_as("lagrangian", default=())
    dissipation: Expr | None = stated_as("dissipation", default=None)
    forces: Mapping[str, Expr] = field(default_factory=dict)
    misfit: float | None = None  # of the accelerations at sample points, where L had to be fitted to them
    alternatives: tuple[Repaired, ...] = ()  # as small or, where none is needed, those that spare the multiplier
    as_typed: str | None = claimed(None)  # the verdict of `decide`, if it is known
    certificate: Mapping[str, Any] | None = claimed(None)  # of that
    least: bool = claimed(False)  # proved: no change of fewer terms gives a Lagrangian, with any multiplier
    _has_friction: bool = False  # and `dissipative` was not asked for
    _is_indefinite: bool = False  # its kinetic energy
    _is_magnetic: bool = False  # beside friction, it needs a term of L that is linear in the velocities
    _is_passive: bool | None = True  # D only takes energy away; None if that is open
    _is_renumbered: bool = False  # the equations are not those that were typed, which were of first order
    _posed: bytes = b""  # the problem of second order, pickled, if the question had to make it

    @property
    def standing(self) -> Standing:
        return Standing.UNKNOWN if self.verdict == "unknown" else Standing.YES

    def handed_on(self, origin: Origin) -> Problem:
        if not self.lagrangians:
            return origin.alone()
        if self._posed:
            origin = replace(origin, posed=pickle.loads(self._posed))
        if not self.equations:
            return origin.with_lagrangian(self.lagrangians[0], self.dissipation, self.assumptions)
        return with_repair(origin, self, self.assumptions)

    def _states_its_decimals(self) -> bool:
        return self.cause is not None


def with_repair(origin: Origin, repair: Repair | Repaired, assumptions: tuple[object, ...]) -> Problem:
    """The numbers of repaired equations are exact, but the model is still known only to its digits."""
    repaired = repaired_problem(origin.posed, repair)
    return Origin(repaired, repaired).with_lagrangian(repair.lagrangians[0], repair.dissipation, assumptions)


def repaired_problem(problem: Problem, repair: Repair | Repaired) -> Problem:
    return replace(problem, equations=repair.equations, forces={Symbol(x): force for x, force in repair.forces.items()})
