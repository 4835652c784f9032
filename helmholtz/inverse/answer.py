"""What is known about an inverse problem, free, dissipative or constrained, in terms of field elements."""

from dataclasses import dataclass
from itertools import count, islice

from sympy import Basic, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, gradient
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import dalembert, euler_lagrange
from helmholtz.pde.verdict import Decision

Sentence = tuple[str | Basic, ...]  # words and inline mathematics


@dataclass(frozen=True)
class Witness:
    """A Lagrangian and, where one is needed, the D of d/dt dL/du - dL/dx = dD/du."""

    lagrangian: Element
    dissipation: Element | None = None

    def times(self, scale: Element) -> "Witness":
        return Witness(self.lagrangian * scale, self.dissipation and self.dissipation * scale)

    def residuals(self, dynamics: Dynamics) -> list[Element]:
        """What is left of each equation, one for each free coordinate, along the given motion."""
        return list(dalembert(dynamics.sode, self.lagrangian, self._applied(dynamics)))

    def residuals_off_constraints(self, dynamics: Dynamics) -> list[Element]:
        """With an extension and a D, what is left of (57), for every coordinate."""
        whole = None if self.dissipation is None else dynamics.extension
        return list(euler_lagrange(whole, self.lagrangian, self.forces(dynamics))) if whole else []

    def lagrange_multipliers(self, dynamics: Dynamics) -> dict[Symbol, Element]:
        """The lambda_alpha of (11), by dependent coordinate."""
        space = dynamics.sode.space
        unbalanced = euler_lagrange(dynamics.sode, self.lagrangian, self._applied(dynamics))
        return {x: value for x, value in zip(space.coordinates, unbalanced) if x in space.psi}

    def forces(self, dynamics: Dynamics) -> Array | None:
        """The known external forces together with dD/du."""
        if self.dissipation is None:
            return dynamics.forces
        friction = gradient(self.dissipation, dynamics.sode.space.velocities)
        return friction if dynamics.forces is None else dynamics.forces + friction

    def _applied(self, dynamics: Dynamics) -> Array | None:
        """The D of an extension is no friction: on the constraints its forces are their reaction, by (62)."""
        return dynamics.forces if dynamics.extension else self.forces(dynamics)


@dataclass(frozen=True)
class Family:
    """Lagrangians that are linear in free constants, and regular for generic values of them."""

    witness: Witness
    constants: tuple[Symbol, ...]

    def parts(self) -> list[Witness]:
        """What each constant multiplies."""
        lagrangian, dissipation = self.witness.lagrangian, self.witness.dissipation
        return [Witness(lagrangian.diff(c), dissipation and dissipation.diff(c)) for c in self.constants]

    def fixed(self) -> Witness:
        """What no constant multiplies."""
        lagrangian, dissipation = self.witness.lagrangian, self.witness.dissipation
        zeros = dict.fromkeys(self.constants, lagrangian.field.zero)
        return Witness(lagrangian.subs(zeros), dissipation and dissipation.subs(zeros))


def free_constants(field: Field, number: int) -> tuple[Symbol, ...]:
    """C1, C2, ..., passing over the names that are taken."""
    taken = {str(g.expr) for g in field.ring.generators}
    return tuple(islice((Symbol(f"C{k}") for k in count(1) if f"C{k}" not in taken), number))


@dataclass(frozen=True)
class Answer:
    decision: Decision
    witnesses: tuple[Witness, ...] = ()  # best first
    family: Family | None = None
    remarks: tuple[Sentence, ...] = ()

    def shown(self) -> tuple[Witness, ...]:
        return (*self.witnesses, self.family.witness) if self.family else self.witnesses
