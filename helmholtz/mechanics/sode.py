"""A second-order system as a vector field, and its geometry (inverse-problem paper, sections 2.1 and 2.2).

In every matrix the upper index comes first: connection[a, b] is Gamma^a_b.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, identity, jacobian, solve
from helmholtz.algebra.pieces import Pieces
from helmholtz.geometry.flow import LONGEST, Flow
from helmholtz.geometry.jets import ddot
from helmholtz.geometry.tensors import VectorField, nonzero
from helmholtz.mechanics.evolution import EvolutionSpace


@dataclass(frozen=True, eq=False)
class Sode:
    """M x'' = f for the free coordinates of `space`, in their order, and x' = Psi for the others."""

    space: EvolutionSpace
    forcing: Array
    mass: Array | None = None  # the identity, if absent

    @property
    def field(self) -> Field:
        return self.space.field

    @cached_property
    def flow(self) -> Flow:
        """The SODE field Gamma, (4) and (6)."""
        rates = dict(zip(self.space.base, [self.field.one, *self.space.rates]))
        return Flow(self.field, rates, self.space.free_velocities, self.forcing, self.mass)

    @property
    def accelerations(self) -> Array:
        """F = M^-1 f."""
        return self.flow.solved

    @cached_property
    def equations(self) -> list[Pieces]:
        """M x'' - f."""
        field, a = self.field, [self.field(ddot(x)) for x in self.space.free]
        inertia = a if self.mass is None else [field.dot(zip(row, a)) for row in self.mass]
        return [-Pieces.of(f) + x for f, x in zip(self.forcing, inertia)]

    @cached_property
    def data(self) -> list[Element]:
        """What the motion is written with: the accelerations if they are short, and else M and the pieces of f."""
        if self.flow.is_short:
            return list(self.accelerations)
        masses = () if self.mass is None else filter(None, self.mass.flat)
        return [*(x for f in self.forcing for x in Pieces.of(f).terms), *masses]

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

    def combination(self, g: Array) -> dict[tuple[int, int], Element]:
        """The entries of A = g M^-1. Only if neither M nor A is diagonal does that take an inverse."""
        mass = identity(self.field, len(g)) if self.mass is None else self.mass
        if self.flow.is_diagonal:
            return {(int(a), int(b)): g[a, b] / mass[b, b] for a, b in zip(*np.nonzero(g))}
        pivots = [min(np.flatnonzero(row), key=lambda b: row[b].size) for row in mass]
        scales = array(g[a, b] / mass[a, b] for a, b in enumerate(pivots))
        if not np.any(g - scales[:, None] * mass):
            return {(a, a): scale for a, scale in enumerate(scales)}
        with self.field.limited(LONGEST):
            return {(a, b): x for (b, a), x in np.ndenumerate(np.asarray(solve(mass.T, g.T))) if x}

    def uncoupled_blocks(self) -> list[list[int]]:
        """The finest partition of the coordinates such that each acceleration is written with its own part alone."""
        space, blocks = self.space, list[set[int]]()
        for a, force in enumerate(self.accelerations):
            linked = {a, *space.jets.places(force.symbols)}
            blocks = [*(b for b in blocks if not b & linked), linked.union(*(b for b in blocks if b & linked))]
        return sorted(map(sorted, blocks))

    def covariant_derivative(self, tensor: Array) -> Array:
        """The dynamical covariant derivative nabla of a (1,1) tensor, such as Phi."""
        return each(self.flow, tensor) + self.connection @ tensor - tensor @ self.connection
