"""What an engineer reads off a driven system: its power balance, and M q'' + C q' + G = B u + Q."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sympy import Add, Expr, ImmutableMatrix, S, expand_mul

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each, gradient, hessian, jacobian
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim
from helmholtz.claims.writing import Writer
from helmholtz.mechanics.inputs import coefficient, saturated_inputs, without
from helmholtz.mechanics.lagrangian import energy
from helmholtz.mechanics.system import System


@dataclass(frozen=True)
class PowerBalance:
    """Along the motion, `energy` changes at this `rate`. It is the mechanical one: no input is part of it."""

    energy: Expr
    rate: Expr


@dataclass(frozen=True)
class ManipulatorForm:
    """mass q'' + coriolis q' + gravity = input_matrix inputs + forces. d(mass)/dt - 2 coriolis is skew."""

    mass: ImmutableMatrix
    coriolis: ImmutableMatrix
    gravity: ImmutableMatrix  # a column: the gradient of the potential, springs included
    inputs: tuple[Expr, ...]
    input_matrix: ImmutableMatrix
    forces: ImmutableMatrix  # a column: friction, and what else is neither an input nor from the potential
    has_scale: bool  # false if no mass was typed, so that a constant factor is open


@dataclass(frozen=True, eq=False)
class Driven:
    """A system and a Lagrangian that gives its motion. Inputs and given functions of the time become forces."""

    system: System
    lagrangian: Element
    inputs: Sequence[Generator]
    has_scale: bool = True

    @cached_property
    def plant(self) -> Element:
        """The Lagrangian without them, unless the masses hold them too."""
        space, whole = self.system.space, self.lagrangian
        clocks = [g for g in whole.generators if g.symbols & whole.field.variables == {space.time}]
        bare = without(self._at_rest(whole), list(dict.fromkeys([*self.inputs, *clocks])))
        if bare.depends_on(space.time):
            bare -= self._timed_terms(bare)
        return whole if np.any(hessian(whole - bare, space.velocities)) else bare

    def _at_rest(self, lagrangian: Element) -> Element:
        """With its saturated inputs at zero. The constant in 1 + |u|/2 - |u - 2|/2 is no weight."""
        if not (saturated := saturated_inputs(self.system)):
            return lagrangian
        rest = (
            tidy(lagrangian, self.system.space.velocities)
            .xreplace({g.expr: S.Zero for g in saturated})
            .doit(integrals=False)
        )
        return lagrangian if rest.has(S.ComplexInfinity, S.NaN) else lagrangian.field(rest)

    def _timed_terms(self, lagrangian: Element) -> Element:
        """Those that are a function of the time, such as a saturated input, times one of the state."""
        space, timed = self.system.space, []
        for term in Add.make_args(expand_mul(tidy(lagrangian, space.velocities), deep=False)):
            factor, rest = term.as_independent(*space.coordinates, *space.velocities, as_Add=False)
            timed += [term] if factor.has(space.time) and not rest.has(space.time) else []
        return space.field(Add(*timed))

    @cached_property
    def forces(self) -> Array:
        """All that act on the plant, one for each coordinate."""
        moved = array(self.system.jets.euler(self.lagrangian - self.plant))
        return moved if self.system.forces is None else moved + self.system.forces

    @cached_property
    def equations(self) -> Array:
        """Those of the whole Lagrangian, in symbols for the accelerations. Without constraints they vanish."""
        left = -array(self.system.jets.euler(self.lagrangian))
        return left if self.system.forces is None else left - self.system.forces

    @property
    def velocities(self) -> Array:
        return array(map(self.system.field, self.system.space.velocities))


@dataclass(frozen=True, eq=False)
class IsPowerBalance(Claim[PowerBalance]):
    driven: Driven

    @cached_property
    def _energy(self) -> Element:
        space = self.driven.system.space
        return space.restrict(energy(space, self.driven.plant))

    @cached_property
    def _rate(self) -> Element:
        """The reaction of a constraint may do work, so there it is taken along the motion."""
        driven, space = self.driven, self.driven.system.space
        if space.psi:
            return driven.system.flow(self._energy)
        return driven.forces @ driven.velocities - driven.plant.diff(space.time)

    def holds(self) -> bool:
        driven, space = self.driven, self.driven.system.space
        return bool(space.psi) or space.d_dt(self._energy) - self._rate == driven.equations @ driven.velocities

    def statement(self, write: Writer) -> PowerBalance:
        """Each input has a term of its own."""
        velocities = self.driven.system.space.velocities
        supplied = [g.element * coefficient(self._rate, g) for g in self.driven.inputs]
        parts = [*supplied, self._rate - self._rate.field.sum(supplied)]
        rate = write.combination((S.One, write.aside(part, velocities, tidy)) for part in parts if part)
        return PowerBalance(write(self._energy, velocities), rate)


@dataclass(frozen=True, eq=False)
class IsManipulatorForm(Claim[ManipulatorForm]):
    """For a plant v.M v/2 + a.v - V. C holds Christoffel's symbols, and the curl of a."""

    driven: Driven

    @staticmethod
    def applies(driven: Driven) -> bool:
        space = driven.system.space
        mass = hessian(driven.plant, space.velocities)
        return not space.psi and not any(x.depends_on(space.time, *space.velocities) for x in mass.flat if x)

    @cached_property
    def _parts(self) -> tuple[Array, Array, Array, Array, Array]:
        driven, space = self.driven, self.driven.system.space
        q, u, v = space.coordinates, space.velocities, driven.velocities
        mass, momenta = hessian(driven.plant, u), gradient(driven.plant, u)
        linear = momenta - mass @ v
        slopes, curl = jacobian(mass @ v, q), jacobian(linear, q)
        coriolis = (each(space.d_dt, mass) + slopes - slopes.T) / 2 + curl - curl.T
        potential = v @ mass @ v / 2 + linear @ v - driven.plant
        gravity = gradient(potential, q) + each(lambda x: x.diff(space.time), linear)
        columns = array([[coefficient(f, g) for g in driven.inputs] for f in driven.forces])
        return mass, coriolis, gravity, columns, driven.forces - self._supplied(columns)

    def _supplied(self, columns: Array) -> Array:
        inputs = [g.element for g in self.driven.inputs]
        return array(self.driven.system.field.dot(zip(row, inputs)) for row in columns)

    def holds(self) -> bool:
        driven, space = self.driven, self.driven.system.space
        mass, coriolis, gravity, columns, forces = self._parts
        left = mass @ array(map(space.field, space.accelerations)) + coriolis @ driven.velocities + gravity
        skew = each(space.d_dt, mass) - coriolis * 2
        return not np.any(left - self._supplied(columns) - forces - driven.equations) and not np.any(skew + skew.T)

    def statement(self, write: Writer) -> ManipulatorForm:
        mass, coriolis, gravity, columns, forces = self._parts
        velocities = self.driven.system.space.velocities

        def matrix(entries: Array) -> ImmutableMatrix:
            return write.matrix(entries.reshape(len(mass), -1), lambda x, _: tidy(x, velocities))

        inputs = tuple(g.expr for g in self.driven.inputs)
        input_matrix = matrix(columns) if inputs else ImmutableMatrix.zeros(len(mass), 0)
        return ManipulatorForm(
            matrix(mass), matrix(coriolis), matrix(gravity), inputs, input_matrix, matrix(forces), self.driven.has_scale
        )
