"""The answer of `classify`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import Basic, Expr, Symbol

from helmholtz.claims.verified import claimed, unchecked
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.reason import Reason
from helmholtz.results.result import Result
from helmholtz.results.status import Status
from helmholtz.results.strata import Values


class Unsettled(Reason):
    """Some strata are unknown, and more time would not change that."""


class Disputed(Reason):
    """The splitting says one thing, and jets another."""


class MostMembers(Reason):
    """What jets say of generic values, in a stratum whose special values were not found."""

    verdict: str
    why: str


class OnSide(Reason):
    where: tuple[Basic, ...]
    verdict: str
    freedom: Mapping[str, int] | None


class SidesDiffer(Reason):
    """In their freedom; or in their verdict, where only some of the values have the side that says no."""

    sides: tuple[OnSide, ...]


@dataclass(frozen=True, kw_only=True)
class Stratum(Values):
    verdict: str = claimed()  # also `undefined`, where the equations are
    freedom: Mapping[str, int] | None = claimed(None)
    reason: str = ""  # why it is unknown or undefined, or how the sides of an abs differ
    lagrangians: tuple[Expr, ...] = ()  # each is regular at all its values that meet the `assumptions`
    dissipations: tuple[Expr, ...] = ()  # one for each Lagrangian
    assumptions: tuple[Basic | str, ...] = unchecked(default=())


@dataclass(frozen=True, kw_only=True)
class Classification(Result):
    """The `strata` are disjoint and cover all values. A case has several where no one Lagrangian serves all of it."""

    unknowns: tuple[Symbol, ...]
    strata: tuple[Stratum, ...]
    class_: Lagrangians = claimed()
    certificate: Mapping[str, Any]
    _table: tuple[Stratum, ...]

    @property
    def exit_status(self) -> int:
        return super().exit_status if self._settles_any() else Status.UNKNOWN

    def _settles_any(self) -> bool:
        return any(stratum.verdict not in ("unknown", "undefined") for stratum in self.strata)

    def listing(self) -> list[Stratum]:
        return [stratum for stratum in self.strata if stratum.verdict in ("variational", "dissipative")]

    def is_no(self) -> bool:
        return any(stratum.verdict.startswith("not-") for stratum in self.strata)

    def evidence(self) -> Mapping[str, Expr]:
        return {}

    def without_verdict(self, reason: str) -> "Classification":
        def doubted(strata: tuple[Stratum, ...]) -> tuple[Stratum, ...]:
            return tuple(replace(s, verdict="unknown", reason=reason) if "not-" in s.verdict else s for s in strata)

        strata, table = doubted(self.strata), doubted(self._table)
        return replace(self, strata=strata, _table=table, complete=False, stopped=self.stopped or Unsettled())
