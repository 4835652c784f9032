"""The answer of `hamiltonize` on a `[candidate]`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Eq, Expr

from helmholtz.claims.verified import claimed
from helmholtz.results.result import OnCandidate
from helmholtz.results.status import Standing


@dataclass(frozen=True, kw_only=True)
class OpenBranch:
    """Conditions on the unknowns of a candidate."""

    values: Mapping[Expr, Expr]  # of constants and functions, in terms of the rest
    equations: tuple[Eq, ...]  # differential ones, and those that were not solved
    nonzero: tuple[Expr, ...]


@dataclass(frozen=True, kw_only=True)
class Branch(OpenBranch):
    """Conditions that have a solution, with which the candidate is valid."""

    _is_solvable: bool = claimed()


@dataclass(frozen=True, kw_only=True)
class Judgement(OnCandidate):
    """Whether a proposed Hamiltonization is `valid`; with unknowns, whether it is for all of their values."""

    reason: str
    residuals: Mapping[str, Expr]  # "f,g,h": a Jacobiator; "z_dot": a wrong rate; "E_x": an Euler-Lagrange expression
    reciprocal: bool = claimed(False)  # whether it would pass with 1/N in the place of N
    opposite_gauge: bool = claimed(False)  # whether it would pass with -B for B, and with 1/N if `reciprocal`
    multiplier: Expr | None = None  # the N that was tested
    canonical_momenta: Mapping[str, Expr] = field(default_factory=dict)  # how a Hamiltonian's P_x were read
    branches: tuple[Branch, ...] | None = None  # where it is valid, if it has unknowns and is not valid for all
    open_branches: tuple[OpenBranch, ...] = ()  # of which it is not known whether they have a solution

    @property
    def standing(self) -> Standing:
        if self.branches:
            return Standing.PARTLY
        return Standing.UNKNOWN if self.open_branches else super().standing

    def _is_only_a_verdict(self) -> bool:
        return not (self.branches or self.open_branches)
