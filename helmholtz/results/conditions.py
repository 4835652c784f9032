"""The answer of `conditions`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from sympy import Expr, ImmutableMatrix, Symbol

from helmholtz.claims.verified import claimed
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals

Table = Mapping[str, Expr]


@dataclass(frozen=True, kw_only=True)
class Conditions(Result):
    """Each of `conditions` must vanish. `unknowns` gives the variables of each unknown function in them.

    Matrices carry the upper index first. Curvatures hold their non-zero components, keyed "upper,lower,lower".
    """

    conditions: Table
    unknowns: Mapping[str, tuple[Symbol, ...]]
    connection: ImmutableMatrix | None = None
    jacobi_endomorphism: ImmutableMatrix | None = None
    curvature: Table = field(default_factory=dict)
    equivalent_conditions: Table = field(default_factory=dict)  # with D, (53)-(56), or with lambda, Proposition 5.2
    nonholonomic: bool | None = claimed(None)
    drift_curvature: Table = field(default_factory=dict)  # K
    constraint_curvature: Table = field(default_factory=dict)  # R-check
    k_matrix: ImmutableMatrix | None = None  # this and the rest: of a given Lagrangian
    lagrange_multipliers: Table = field(default_factory=dict)
    cartan_one_form: Table = field(default_factory=dict)
    cartan_two_form: Table = field(default_factory=dict)

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        return replace(self, nonholonomic=None) if field == "nonholonomic" else None
