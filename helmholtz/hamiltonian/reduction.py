"""Reduction by a symmetry: the variables that are left must have brackets and a Hamiltonian of their own."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.bivector import Bivector
from helmholtz.hamiltonian.phase import PhaseSpace, Typed
from helmholtz.mechanics.problem import Problem, dot, momentum
from helmholtz.mechanics.quasi import LagrangianSystem

MOST_CHOICES = 130  # of the dependent coordinates: all of them, for up to nine coordinates


@dataclass(frozen=True, eq=False)
class Reduction:
    phase: PhaseSpace
    removed: tuple[Symbol, ...] = ()

    @classmethod
    def by(cls, phase: PhaseSpace, symmetry: Collection[Symbol]) -> "Reduction":
        """Remove the named coordinates, and the momenta of the named quasi-velocities or fields."""
        bundle = phase.affgebroid
        self = cls(phase, tuple(x if x in bundle.coordinates else momentum(x) for x in symmetry))
        if fault := self.fault():
            raise InputError(f"symmetry: the reduced equations do not close, since {fault}")
        return self

    @cached_property
    def bracket(self) -> Bivector:
        return self.phase.bracket.without(self.removed)

    @cached_property
    def shape(self) -> tuple[Symbol, ...]:
        """The coordinates that are left."""
        return tuple(x for x in self.phase.affgebroid.coordinates if x not in self.removed)

    @cached_property
    def is_chaplygin(self) -> bool:
        """Whether the reduced space is the cotangent bundle of the free coordinates, with their own momenta."""
        phase = self.phase
        adapted = all(phase.frame.get(x, {}).get(dot(y), 0) == int(x == y) for x in self.shape for y in self.shape)
        return (
            phase.affgebroid.is_jet_bundle and tuple(map(dot, self.shape)) == phase.system.free_velocities and adapted
        )

    def fault(self) -> str:
        """Why the reduced equations do not close; empty if they do."""
        return closure_fault(self.bracket, self.removed, self.phase.hamiltonian)


def closure_fault(reduced: Bivector, removed: Collection[Symbol], hamiltonian: Element | None = None) -> str:
    relations = reduced.relations
    if tied := [x for x in removed if x in relations.coordinates]:
        return f"a relation ties {tied[0]} to the other coordinates"
    named = {f"{{{a}, {b}}}": value for (a, b), value in reduced.entries.items()}
    for name, value in (named if hamiltonian is None else {"the energy": hamiltonian} | named).items():
        for x in removed:
            if relations.is_nonzero(value.diff(x)):
                return f"{name} depends on {x}"
    return ""


def adapted_to(system: LagrangianSystem, symmetry: Collection[Symbol]) -> LagrangianSystem:
    """With the constraints solved for the velocities of a symmetry that has one coordinate for each of them."""
    velocities = set(map(dot, symmetry))
    if len(velocities) == len(system.solved) and velocities <= set(system.velocities):
        return (system.is_affine and system.solved_for(velocities)) or system
    return system


def reduction_of(system: LagrangianSystem, problem: Problem) -> Reduction:
    """The reduction that `symmetry` names; or else, in coordinates, a Chaplygin reduction; or else none."""
    phase = PhaseSpace.of(system, problem.frame)
    if problem.forces or not (system.is_autonomous and system.has_linear_constraints):
        raise Undecided(
            "Hamiltonization by a change of time is posed for linear, homogeneous constraints, "
            "without `forces`, a drift or explicit time"
        )
    if problem.symmetry or not system.affgebroid.is_jet_bundle:
        return Reduction.by(phase, problem.symmetry)
    return _chaplygin_reduction(system, problem.frame) or Reduction(phase)


def _chaplygin_reduction(system: LagrangianSystem, frame: Typed) -> Reduction | None:
    """One that removes a coordinate for each constraint: the dependent ones, or else any that will do.

    Only closure is asked for, so the group may be non-abelian and the coordinates need not be cyclic.
    """
    for choice in _choices(system):
        removed = tuple(system.affgebroid.labels[y] for y in choice.dependent_velocities)
        if frame or not choice.constrained_lagrangian.depends_on(*removed):
            reduction = Reduction(PhaseSpace.of(choice, frame), removed)
            if not reduction.fault():
                return reduction
    return None


def _choices(system: LagrangianSystem) -> Iterator[LagrangianSystem]:
    yield system
    for dependent in islice(combinations(system.velocities, len(system.solved)), MOST_CHOICES):
        if (choice := system.solved_for(dependent)) and choice is not system:
            yield choice
