"""A second-order system as a vector field, and its geometry (inverse-problem paper, sections 2.1 and 2.2).

In every matrix the upper index comes first: connection[a, b] is Gamma^a_b.
"""

from dataclasses import dataclass
from functools import cached_property

from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, jacobian
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.forms import VectorField, nonzero


@dataclass(frozen=True, eq=False)
class Sode:
    """x'' = F for the free coordinates of `space`, in their order, and x' = Psi for the others."""

    space: EvolutionSpace
    accelerations: Array

    @property
    def field(self) -> Field:
        return self.space.field

    @cached_property
    def flow(self) -> VectorField:
        """The SODE field Gamma, (4) and (6)."""
        return VectorField(
            self.field, dict(zip(self.space.variables, [self.field.one, *self.space.rates, *self.accelerations]))
        )

    @cached_property
    def connection(self) -> Array:
        """Gamma^a_b = -(1/2) dF^a/du^b."""
        return jacobian(self.accelerations, self.space.free_velocities) / -2

    @cached_property
    def horizontal(self) -> list[VectorField]:
        """H_a = d/dx^a + dPsi^alpha/du^a d/dx^alpha - Gamma^b_a d/du^b."""
        symbols = (*self.space.coordinates, *self.space.free_velocities)
        rows = zip(self.space.displacements, -self.connection.T)
        return [VectorField(self.field, nonzero(zip(symbols, [*along, *vertical]))) for along, vertical in rows]

    @cached_property
    def jacobi(self) -> Array:
        """Phi^a_b = -dF^a/dx^b - Gamma^a_c Gamma^c_b - Gamma(Gamma^a_b), with d/dx^b along the constraints."""
        slopes = jacobian(self.accelerations, self.space.coordinates)
        along = slopes @ self.space.displacements.T if self.space.psi else slopes
        return -along - self.connection @ self.connection - each(self.flow, self.connection)

    @cached_property
    def curvature(self) -> Array:
        """R[c, a, b] = R^c_ab, the vertical part of [H_a, H_b]; with constraints, the paper's R-hat."""
        slopes = array([each(h, self.connection) for h in self.horizontal]).transpose(1, 2, 0)
        return slopes - slopes.transpose(0, 2, 1)

    def part(self, block: list[int]) -> "Sode":
        """The equations at these places, as a system of their own. They must hold no other coordinate."""
        return Sode(self.space.unconstrained([self.space.free[a] for a in block]), self.accelerations[block])

    def covariant_derivative(self, tensor: Array) -> Array:
        """The dynamical covariant derivative nabla of a (1,1) tensor, such as Phi."""
        return each(self.flow, tensor) + self.connection @ tensor - tensor @ self.connection
