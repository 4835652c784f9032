"""The one description of a motion, and the geometry of one of second order (inverse-problem paper, 2.1 and 2.2).

In every matrix the upper index comes first: connection[a, b] is Gamma^a_b.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.apart import slope, summed
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, gradient, identity, jacobian, nonzeros, solve, sparse
from helmholtz.algebra.pieces import Pieces
from helmholtz.errors import InputError
from helmholtz.geometry.flow import LONGEST, Flow
from helmholtz.geometry.jets import JetSpace, dot
from helmholtz.geometry.tensors import VectorField, nonzero
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import dalembert, energy, euler_lagrange, flow_of_lagrangian
from helmholtz.mechanics.rates import rate_along

MANY = 30  # equations, beyond which a general multiplier has too many entries


@dataclass(frozen=True, eq=False)
class System:
    """M u' = f for the free velocities of `space`, which holds the jets, the constraints and the relations."""

    space: EvolutionSpace
    given_flow: Flow | None = None  # if absent, the motion is that of the Lagrangian and the forces
    given_lagrangian: Element | Pieces | None = None
    forces: Array | None = None  # known external forces, one for each velocity
    typed_mass: Array | None = None  # where the flow was solved, and has lost it
    extension: "System | None" = None  # the unconstrained one, if every coordinate has an equation despite constraints
    eliminated: tuple[Symbol, ...] = ()  # the variables of first-order equations that stand for velocities

    @classmethod
    def of(cls, space: EvolutionSpace, accelerations: Array, forces: Array | None = None) -> "System":
        return cls(space, space.flow(accelerations), forces=forces)

    @classmethod
    def of_lagrangian(cls, space: EvolutionSpace, lagrangian: Element, forces: Array | None = None) -> "System":
        """It may be singular, or have controls."""
        return cls(space, None, lagrangian, forces)

    @classmethod
    def of_rates(cls, field: Field, time: Symbol, rates: Mapping[Symbol, Element]) -> "System":
        """z' = X(t, z)."""
        return cls.of(EvolutionSpace(field, time, tuple(rates), {dot(z): x for z, x in rates.items()}), array([]))

    @property
    def field(self) -> Field:
        return self.space.field

    @property
    def jets(self) -> JetSpace:
        return self.space.jets

    @property
    def speeds(self) -> tuple[Symbol, ...]:
        """The variables that count as velocities. In a system of first order every one does, unless some are named."""
        return self.space.free_velocities or self.eliminated or self.space.coordinates

    @cached_property
    def flow(self) -> Flow:
        return self.given_flow or flow_of_lagrangian(self.space, self.lagrangian, self.forces)

    @property
    def is_regular(self) -> bool:
        """Whether the equations fix the motion."""
        return not self.space.controls and self.flow.is_regular

    def regular_flow(self) -> Flow:
        if not self.is_regular:
            raise InputError("the Lagrangian is singular: its equations cannot be solved for the accelerations")
        return self.flow

    @property
    def accelerations(self) -> Array:
        """F = M^-1 f."""
        return self.flow.solved

    @cached_property
    def mass(self) -> Array:
        """The coefficients of the highest derivatives as typed, or the k-matrix of the given Lagrangian."""
        mass = self.flow.mass if self.typed_mass is None else self.typed_mass
        return identity(self.field, len(self.space.free)) if mass is None else mass

    @cached_property
    def equations(self) -> list[Pieces]:
        """M u' - f."""
        field, flow, a = self.field, self.flow, [self.field(dot(u)) for u in self.space.free_velocities]
        rows = [] if flow.mass is None else sparse(flow.mass)
        inertia = [field.dot((m, a[b]) for b, m in row.items()) for row in rows] or a
        return [-Pieces.of(f) + x for f, x in zip(flow.forcing, inertia)]

    @property
    def data(self) -> list[Element]:
        """All that the equations, the constraints and the known forces are written with."""
        forces = () if self.forces is None else self.forces
        return [*(self.extension or self).flow.data, *self.space.solved.values(), *forces]

    @property
    def is_free(self) -> bool:
        """Of constraints and of known forces."""
        return not self.space.solved and self.forces is None

    @property
    def stays_as_typed(self) -> bool:
        """Whether it is too large to be solved for the accelerations. With constraints it must be."""
        return not self.space.solved and (len(self.space.free) > MANY or not self.flow.is_short)

    def read(self, expr: Expr) -> Element:
        """A function of the state, which may be written with the velocities that are solved for."""
        f = self.space.restrict(self.field(expr))
        if strangers := sorted(filter(self.jets.order, f.symbols - set(self.space.variables)), key=str):
            raise InputError(f"{strangers[0]} is no variable of the state: use the equations to remove it")
        return f

    def part(self, block: list[int]) -> "System":
        """The equations of an uncoupled block, as a system of their own."""
        space = self.space.unconstrained([self.space.free[a] for a in block])
        return System(space, space.flow(self.accelerations[block]), typed_mass=self.mass[np.ix_(block, block)])

    def at(self, values: Mapping[Symbol, Element]) -> "System":
        """The equations, with values for some constants."""

        def put(entries: Array) -> Array:
            return each(lambda x: x.subs(values), entries)

        space = replace(self.space, solved={y: psi.subs(values) for y, psi in self.space.solved.items()})
        forces, extension = None if self.forces is None else put(self.forces), self.extension
        flow = space.flow(put(self.accelerations))
        return System(space, flow, None, forces, put(self.mass), extension and extension.at(values))

    def rate(self, f: Element) -> Element:
        """df/dt along the motion, found by subtracting multiples of the equations. It may be a `LongSum`."""
        return summed(self.field, rate_along(self.flow, f).terms)

    def euler_lagrange(self, lagrangian: Any, forces: Array | None = None) -> Array:
        """The expressions of any Lagrangian along this motion, one for each velocity."""
        return euler_lagrange(self.space, self.flow, lagrangian, forces)

    def dalembert(self, lagrangian: Any, forces: Array | None = None) -> Array:
        """One for each free velocity. They vanish exactly if L and the forces give this motion."""
        return dalembert(self.space, self.flow, lagrangian, forces)

    def unbalanced(self, lagrangian: Element) -> list[Element]:
        """As `dalembert` with the known forces; but without constraints, no acceleration is solved for."""
        space, forces = self.space, self.forces
        if space.solved or space.quasi:
            return list(self.dalembert(lagrangian, forces))
        left = [
            self.rate(lagrangian.diff(u)) - slope(lagrangian, x) for x, u in zip(space.coordinates, space.velocities)
        ]
        return left if forces is None else [e - f for e, f in zip(left, forces)]

    # Its own Lagrangian.

    @cached_property
    def lagrangian(self) -> Element:
        assert self.given_lagrangian is not None
        return summed(self.field, Pieces.of(self.given_lagrangian).terms)

    @cached_property
    def constrained_lagrangian(self) -> Element:
        return self.space.restrict(self.lagrangian)

    @cached_property
    def momenta(self) -> Array:
        """dL/du for every velocity, on the constraints."""
        return each(self.space.restrict, gradient(self.lagrangian, self.space.velocities))

    @cached_property
    def free_momenta(self) -> Array:
        """Those of the constrained Lagrangian, one for each free velocity."""
        return gradient(self.constrained_lagrangian, self.space.free_velocities)

    @cached_property
    def energy(self) -> Element:
        """On the constraints. It need not be conserved."""
        return self.space.restrict(energy(self.space, self.lagrangian))

    @cached_property
    def has_autonomous_lagrangian(self) -> bool:
        """With constraints and kinematics that hold neither the time nor a drift."""
        bundle = self.space.affgebroid
        data = [self.lagrangian, *self.space.rates, *(c for s in bundle.structure.values() for c in s.values())]
        data += [c for anchor in bundle.anchors.values() for c in anchor.components.values()]
        return not bundle.has_drift and not any(x.depends_on(bundle.time) for x in data)

    def solved_for(self, dependent: Collection[Symbol]) -> "System | None":
        """The Lagrangian's motion with its affine constraints solved for other velocities; None if they cannot be."""
        if set(dependent) == set(self.space.solved):
            return self
        space = self.space.solved_for(dependent)
        return None if space is None else System.of_lagrangian(space, self.lagrangian, self.forces)

    # The geometry of x'' = F.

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
        mass = identity(self.field, len(g)) if self.flow.mass is None else self.flow.mass
        if self.flow.is_diagonal:
            return {(a, b): x / mass[b, b] for (a, b), x in nonzeros(g).items()}
        rows = sparse(mass)
        pivots = [min(row, key=lambda b: row[b].size) for row in rows]
        scales = [g[a, b] / mass[a, b] for a, b in enumerate(pivots)]
        if sparse(g) == [{b: m * scale for b, m in row.items() if scale} for row, scale in zip(rows, scales)]:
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
