"""The answer of `search`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from sympy import Expr, Symbol

from helmholtz.claims.verified import claimed, stated_as
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.reason import Reason
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals, DoubtfulCount


class AtDegree(Reason):
    """Progress."""

    degree: int


class Ansatz(Reason):
    """The multipliers that were tried."""

    shape: str | None  # None for a given metric
    degree: int
    variables: tuple[Symbol, ...] | None
    has_factors: bool
    field_degree: int | None  # of the forces, where L is mechanical


class Unexamined(Reason):
    """The special values of the unknowns inside this function."""

    function: Expr


class Unresolved(Reason):
    """There are values at which there may be more branches."""


class NoneFound(Reason):
    """Which is no proof that there are none."""

    caveat: str


class MaybeEmptyBranches(Reason):
    """Neither a real value was found on these, nor a proof that there is none."""

    branches: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class SolvedValues:
    """Some unknowns in terms of the rest, where nothing in `nonzero` vanishes and everything in `zero` does."""

    values: Mapping[str, Expr]
    nonzero: tuple[Expr, ...]
    zero: tuple[Expr, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Branch(SolvedValues):
    """`dimension` is that of the multipliers within the ansatz. `dissipation` goes with the first Lagrangian."""

    dimension: int | None = claimed()  # None if it may rest on rounding
    lagrangians: tuple[Expr, ...] = stated_as("lagrangians")
    dissipation: Expr | None = stated_as("dissipation")
    dissipations: tuple[Expr, ...] = stated_as("dissipations")
    lagrange_multipliers: tuple[Mapping[str, Expr], ...] = stated_as("lagrange_multipliers")


@dataclass(frozen=True, kw_only=True)
class Branches(Result):
    """Together with `unresolved`, the branches cover every solution within the `ansatz`."""

    branches: tuple[Branch, ...]
    unresolved: tuple[SolvedValues, ...]
    degree: int = claimed()
    ansatz: Ansatz
    class_: Lagrangians = claimed()

    def listing(self) -> tuple[Branch, ...]:
        return self.branches

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        if field == "dimension":
            return replace(self, branches=tuple(replace(branch, dimension=None) for branch in self.branches))
        stopped = self.stopped or DoubtfulCount(decimals)
        return replace(self, complete=False, stopped=stopped) if field == "complete" else None
