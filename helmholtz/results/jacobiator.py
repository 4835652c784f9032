"""The answer of `jacobiator`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from sympy import Expr, Symbol

from helmholtz.claims.verified import claimed
from helmholtz.reason import Reason
from helmholtz.results.bracket import Alternating, Bracket
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals
from helmholtz.results.status import Standing
from helmholtz.results.structure import SymmetryReduction


class CheckingRoutes(Reason):
    """Progress."""


@dataclass(frozen=True, kw_only=True)
class ReducedBracket:
    variables: tuple[Symbol, ...]
    bracket: Bracket
    jacobiator: Alternating
    poisson: bool | None = claimed()  # None if a no may rest on rounding
    integrable: bool | None = claimed()  # its characteristic distribution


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
    poisson: bool | None = claimed()  # None if a no may rest on rounding
    integrable: bool | None = claimed()  # its characteristic distribution
    momenta: Mapping[str, Expr] = field(default_factory=dict)
    hamiltonian: Expr | None = None
    # Where the formulas would be too long: names in them, each for a function of the coordinates and earlier names.
    abbreviations: Mapping[str, Expr] = field(default_factory=dict)
    routes: tuple[str, ...] = claimed(())  # the ways in which the Jacobiator was computed; they agree
    in_frame: InFrame | None = None
    reduced: ReducedBracket | None = None
    reduction: SymmetryReduction | None = None  # if the symmetry is given by generators

    @property
    def standing(self) -> Standing:
        return Standing.of(self.poisson)

    def written_out(self, formula: Expr) -> Expr:
        """Without the `abbreviations`. Its parts are shared, and it may be far too long to print."""
        values: dict[Symbol, Expr] = {}
        for name, value in self.abbreviations.items():
            values[Symbol(name)] = value.xreplace(values)
        return formula.xreplace(values)

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        if field == "reduced" and self.reduced:
            return replace(self, reduced=replace(self.reduced, poisson=None, integrable=None))
        return replace(self, poisson=None, integrable=None) if field == "poisson" else None
