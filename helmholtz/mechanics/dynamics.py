"""From a problem as stated to its second-order system."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, each, gradient
from helmholtz.algebra.pieces import Pieces
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.first_order import flow_of
from helmholtz.mechanics.lagrangian import dalembert, motion
from helmholtz.mechanics.pairing import Pairing
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.sode import Sode

MANY = 30  # equations, beyond which a general multiplier has too many entries


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The motion, and how it was written."""

    sode: Sode
    mass: Array  # the coefficients of the highest derivatives as typed, or the k-matrix of the given Lagrangian
    forces: Array | None  # known external forces, one for each coordinate
    extension: Sode | None = None  # the unconstrained system, if every coordinate has an equation despite constraints

    @property
    def data(self) -> list[Element]:
        """All that the equations, the constraints and the known forces are written with."""
        forces = () if self.forces is None else self.forces
        return [*(self.extension or self.sode).data, *self.sode.space.psi.values(), *forces]

    @property
    def is_large(self) -> bool:
        """Without constraints, and better left as typed than solved for the accelerations."""
        return not self.sode.space.psi and (len(self.mass) > MANY or not self.sode.flow.is_short)

    def part(self, block: list[int]) -> "Dynamics":
        """The equations of an uncoupled block, as a system of their own."""
        space = self.sode.space.unconstrained([self.sode.space.free[a] for a in block])
        return Dynamics(Sode(space, self.sode.accelerations[block]), self.mass[np.ix_(block, block)], None)

    def at(self, values: Mapping[Symbol, Element]) -> "Dynamics":
        """With values for some constants."""

        def put(entries: Array) -> Array:
            return each(lambda x: x.subs(values), entries)

        def system(sode: Sode) -> Sode:
            psi = {x: value.subs(values) for x, value in sode.space.psi.items()}
            return Sode(replace(sode.space, psi=psi), put(sode.accelerations))

        forces = None if self.forces is None else put(self.forces)
        return Dynamics(system(self.sode), put(self.mass), forces, self.extension and system(self.extension))


def check_plain(problem: Problem) -> None:
    """A problem in plain coordinates has none of the keys that belong to quasi-velocities."""
    for key in ("brackets", "relations"):
        if getattr(problem, key):
            raise InputError(f"`{key}` goes with `velocities` and `kinematics`")


def space_of(problem: Problem, *extra: Expr) -> EvolutionSpace:
    """The space of a second-order problem in plain coordinates, over a field that also holds `extra`."""
    if problem.velocities or problem.controls:
        raise InputError("this command needs equations in coordinates and their derivatives, not quasi-velocities")
    if not problem.equations and problem.lagrangian is None:
        raise InputError("this command needs `equations` or a `lagrangian`")
    check_plain(problem)
    space = EvolutionSpace.of(problem, *extra)
    if not space.free:
        raise InputError("the constraints fix every velocity, so no second-order equation is left")
    return space


def forces_of(problem: Problem, space: EvolutionSpace) -> Array | None:
    return array(space.field(problem.forces.get(x, 0)) for x in space.coordinates) if problem.forces else None


def dynamics_of(problem: Problem, *extra: Expr) -> Dynamics:
    """The motion, in a field that also holds the `extra` expressions."""
    if problem.is_first_order:
        return _first_order(problem, *extra)
    space = space_of(problem, *extra)
    field, forces = space.field, forces_of(problem, space)
    acting = forces
    if problem.dissipation is not None:
        friction = gradient(field(problem.dissipation), space.velocities)
        acting = friction if forces is None else forces + friction
    if not problem.equations:
        if (sode := motion(space, field.pieces(problem.lagrangian), acting)) is None or sode.mass is None:
            raise InputError("the Lagrangian is singular: its equations cannot be solved for the accelerations")
        return Dynamics(sode, sode.mass, forces)
    if space.psi and len(problem.equations) == len(space.coordinates):
        extension, mass = _normal_form(space.unconstrained(), problem.equations)
        free = [space.coordinates.index(x) for x in space.free]
        sode = Sode(space, each(space.restrict, extension.accelerations[free]))
    else:
        extension, (sode, mass) = None, _normal_form(space, problem.equations)
    if problem.lagrangian is not None and any(map(is_nonzero, dalembert(sode, field(problem.lagrangian), acting))):
        raise InputError("the `lagrangian` does not give the `equations`; `verify` shows where they differ")
    return Dynamics(sode, mass, forces, extension)


def _first_order(problem: Problem, *extra: Expr) -> Dynamics:
    check_plain(problem)
    if problem.forces or problem.two_form:
        raise InputError("`forces` and `two_form` go with equations of second order")
    flow, z = flow_of(problem, *extra), problem.coordinates
    space = EvolutionSpace(flow.field, problem.time, z, {x: flow[x] for x in z})
    return Dynamics(Sode(space, array([])), np.asarray(flow.mass), None)


def _normal_form(space: EvolutionSpace, typed: tuple[Expr, ...]) -> tuple[Sode, Array]:
    field, unknown = space.field, [ddot(x) for x in space.free]
    _check_count(space, typed)
    equations = [field.pieces(e).map(space.restrict) for e in typed]
    for x in space.psi:
        if any(not e.diff(ddot(x)).is_zero() for e in equations):
            raise InputError(f"a constraint already gives {x}', so {x}'' needs an equation for every coordinate")
    mass = np.full((len(unknown), len(unknown)), field.zero)
    forcing, column = np.empty(len(unknown), dtype=object), {x: b for b, x in enumerate(unknown)}
    for a, equation in enumerate(equations):
        held = sorted(equation.symbols & column.keys(), key=column.__getitem__)
        mass[a, [column[x] for x in held]] = row = [equation.diff(x).total() for x in held]
        inertia = (term.diff(x) * field(x) for term in equation.terms for x in held if x in term.symbols)
        forcing[a] = force = Pieces(field, [*inertia, *(-equation).terms])
        if any(x.depends_on(*x.symbols.intersection(held)) for x in (*row, *force.terms)):
            raise InputError(f"equation {a + 1} is not linear in the accelerations")
    order = np.argsort(Pairing(typed, space.free, [2] * len(typed)).variational())  # each coordinate's own equation
    mass, forcing = mass[order], forcing[order]
    if not (sode := Sode(space, forcing, mass)).flow.is_regular:
        raise InputError("the equations cannot be solved for the accelerations: their mass matrix is singular")
    return sode, mass


def _check_count(space: EvolutionSpace, typed: tuple[Expr, ...]) -> None:
    if len(typed) != len(space.free):
        missing: list[Symbol] = [x for x in space.free if not any(e.has(ddot(x)) for e in typed)]
        names = ", ".join(map(str, space.free))
        raise InputError(
            f"{len(typed)} second-order equation(s) for the {len(space.free)} coordinate(s) {names}"
            + (f"; no equation holds {missing[0]}'' (a given function belongs in `functions`)" if missing else "")
        )
