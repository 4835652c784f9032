"""The answer of `analyze`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from sympy import Basic, Expr

from helmholtz.checks.reasons import Check
from helmholtz.claims.verified import claimed, stated_as, unchecked
from helmholtz.invariants.manipulator import ManipulatorForm, PowerBalance
from helmholtz.inverse.repair.statements import Repaired
from helmholtz.mechanics.problem import Problem
from helmholtz.reason import Reason
from helmholtz.results.origin import Origin
from helmholtz.results.repair import repaired_problem
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals


class SeekingSymmetries(Reason):
    pass


class SeekingTraces(Reason):
    pass


class SeekingFurther(Reason):
    pass


class PointSymmetries(Reason):
    """A search."""


class WiderSymmetries(Reason):
    """A search, beyond the affine ones."""


class FurtherIntegrals(Reason):
    """A search."""


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """`origins` and `generators` run parallel to `integrals`. With constraints, everything is taken on them."""

    lagrangian: Expr = stated_as("lagrangian")
    # that was found with the Lagrangian, for damped or driven equations
    dissipation: Expr | None = stated_as("dissipation", default=None)
    energy: Expr = stated_as("energy")
    energy_conserved: bool | None = claimed()  # None if a no may rest on rounding
    given: bool = True  # L is the user's own, and was not found for the equations
    rescaled: bool = False  # L was found for one equation times a factor that varies
    formal: bool = False  # L was found, and may not be T - V at any scale: `energy` is only its Jacobi function
    ambiguous: bool = False  # the equations show no masses, and other masses give energies that are no multiples
    momenta: Mapping[str, Expr]  # by the momentum's name, such as p_x
    hamiltonian: Expr | None = stated_as("hamiltonian", default=None)
    # with friction, forces or inputs; the second for a Lagrangian that is quadratic, and free of constraints
    power_balance: PowerBalance | None = None
    manipulator: ManipulatorForm | None = None
    integrals: tuple[Expr, ...] = stated_as("integrals", default=())
    origins: tuple[str, ...] = ()
    generators: tuple[Mapping[str, Expr] | None, ...] = ()
    independent: int = claimed(0)  # how many of the integrals are functionally independent
    # the Lagrangians L_2, L_3, ... that the traces come from
    alternatives: tuple[Expr, ...] = stated_as("lagrangian", default=())
    cross_checks: tuple[Check, ...] = unchecked(default=())
    repair: Repaired | None = None  # of the last digits. All the rest is exact for its equations, not for the typed
    _is_mixed: bool = False  # `formal`, since a damped model's eliminated variables are no velocities
    _needless: tuple[Basic | str, ...] = unchecked(default=(), init=False)  # for the Lagrangian

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(_needless=self._needless_for(self.lagrangian))

    def handed_on(self, origin: Origin) -> Problem:
        needed = (a for a in self.assumptions if a not in self._needless)
        if self.repair:
            origin = Origin(origin.read, repaired_problem(origin.posed, self.repair))
        return origin.with_lagrangian(self.lagrangian, self.dissipation or origin.posed.dissipation, needed)

    def _states_its_decimals(self) -> bool:
        return self.repair is not None

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        return replace(self, energy_conserved=None) if field == "energy_conserved" else None
