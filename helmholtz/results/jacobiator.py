"""The answer of `jacobiator`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Expr, Symbol

from helmholtz.claims.verified import claimed
from helmholtz.reason import Reason
from helmholtz.results.bracket import Alternating, Bracket
from helmholtz.results.result import Result


class CheckingRoutes(Reason):
    """Progress."""


@dataclass(frozen=True, kw_only=True)
class ReducedBracket:
    variables: tuple[Symbol, ...]
    bracket: Bracket
    jacobiator: Alternating
    poisson: bool = claimed()
    integrable: bool = claimed()  # its characteristic distribution


@dataclass(frozen=True, kw_only=True)
class InFrame:
    """The ingredients of the global formula, and its value on the one-forms dual to the frame and the complement."""

    transverse_momenta: Mapping[str, Expr]
    curvature: Alternating  # keyed by a field of the complement, then two of the frame
    jacobiator: Alternating


@dataclass(frozen=True, kw_only=True)
class Jacobiator(Result):
    """A bracket, and the components of {f, {g, h}} + cyclic that do not vanish."""

    variables: tuple[Symbol, ...]
    bracket: Bracket
    jacobiator: Alternating
    poisson: bool = claimed()
    integrable: bool = claimed()  # its characteristic distribution
    momenta: Mapping[str, Expr] = field(default_factory=dict)
    hamiltonian: Expr | None = None
    routes: tuple[str, ...] = claimed(())  # the ways in which the Jacobiator was computed; they agree
    in_frame: InFrame | None = None
    reduced: ReducedBracket | None = None

    def is_no(self) -> bool:
        return not self.poisson

    def evidence(self) -> Mapping[str, Expr]:
        return self.jacobiator
