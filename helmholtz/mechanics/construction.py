"""From a problem as stated to its system."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, each, gradient
from helmholtz.algebra.pieces import Pieces
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.affgebroid import Affgebroid, relations_of
from helmholtz.mechanics.constraints import solve_constraints
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.first_order import flow_of
from helmholtz.mechanics.lagrangian import flow_of_lagrangian
from helmholtz.mechanics.pairing import Pairing
from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.mechanics.speeds import is_in_speeds, system_in_speeds
from helmholtz.mechanics.system import System


def system_of(problem: Problem) -> System:
    """The motion of any problem that fixes one."""
    if is_in_speeds(problem):
        return system_in_speeds(problem)
    if problem.velocities or problem.controls:
        (system := forward_system(problem)).regular_flow()
        return system
    if _is_of_other_order(problem) and (problem.constraints or problem.forces or problem.lagrangian is not None):
        raise InputError("`constraints`, `forces` and a `lagrangian` go with equations of second order")
    return of_first_order(problem) if problem.is_first_order else plain_system(problem)


def plain_system(problem: Problem, *extra: Expr) -> System:
    """The same in coordinates and their derivatives only, over a field that also holds the `extra` expressions."""
    if problem.options.paths:
        from helmholtz.mechanics.paths import Paths

        return Paths.of_motion(plain_system(replace(problem, options=replace(problem.options, paths=False)), *extra))
    if _is_of_other_order(problem):
        check_plain(problem)
        return of_first_order(problem, *extra)
    space = space_of(problem, *extra)
    field, forces = space.field, forces_of(problem, space)
    acting = forces
    if problem.dissipation is not None:
        friction = gradient(field(problem.dissipation), space.velocities)
        acting = friction if forces is None else forces + friction
    if not problem.equations:
        lagrangian = field.pieces(problem.lagrangian)
        (system := System(space, flow_of_lagrangian(space, lagrangian, acting), lagrangian, forces)).regular_flow()
        return system
    if space.psi and len(problem.equations) == len(space.coordinates):
        extension = _normal_form(space.unconstrained(), problem.equations)
        free = [space.coordinates.index(x) for x in space.free]
        flow = space.flow(each(space.restrict, extension.accelerations[free]))
        system = System(space, flow, forces=forces, typed_mass=extension.mass, extension=extension)
    else:
        system = replace(_normal_form(space, problem.equations), forces=forces)
    if problem.lagrangian is None:
        return system
    given = read_apart(field, problem.lagrangian)
    if any(map(is_nonzero, replace(system, forces=acting).unbalanced(given))):
        raise InputError("the `lagrangian` does not give the `equations`; `verify` shows where they differ")
    return replace(system, given_lagrangian=given)


def forward_system(problem: Problem) -> System:
    """The problem's Lagrangian, in any velocities. It may be singular, or have controls."""
    if problem.lagrangian is None:
        raise InputError("this command needs a `lagrangian`; `solve` looks for one, given the equations")
    _check_names(problem)
    space = _quasi_space(problem) if problem.velocities or problem.controls else _cyclic_space(problem)
    if not space.free_velocities:
        raise InputError("the constraints fix every velocity, so no equation of motion is left")
    return System.of_lagrangian(space, space.field(problem.lagrangian), forces_of(problem, space))


def check_plain(problem: Problem) -> None:
    """A problem in plain coordinates has none of the keys that belong to quasi-velocities."""
    if problem.brackets:
        raise InputError("`brackets` goes with `velocities` and `kinematics`")
    if problem.relations:
        raise InputError(
            "`relations` goes with `velocities` and `kinematics`; "
            "or with first-order equations, in `hamiltonize`, `integrals` and `motion`"
        )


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
    """One for each velocity. A force is given along a coordinate or along a quasi-velocity."""
    field, forces = space.field, problem.forces
    if not forces:
        return None
    along = [{**space.affgebroid.anchors[y].components, y: field.one} for y in space.velocities]
    return array(field.dot((field(forces[x]), c) for x, c in e.items() if x in forces) for e in along)


def _is_of_other_order(problem: Problem) -> bool:
    return not problem.velocities and max(problem.orders().values(), default=0) not in (0, 2)


def of_first_order(problem: Problem, *extra: Expr) -> System:
    """Its `relations`, if any, name a level set that the motion must keep."""
    check_plain(replace(problem, relations=()))
    if problem.forces or problem.two_form:
        raise InputError("`forces` and `two_form` go with equations of second order")
    flow = flow_of(problem, *extra)
    rates = {z: rate for z, rate in flow.components.items() if z != problem.time}
    system = System.of_rates(flow.field, problem.time, rates)
    if problem.relations:
        relations = relations_of(flow.field, problem)
        for number, relation in enumerate(relations.functions, 1):
            if relations.reduce(flow(relation)):
                raise InputError(f"the equations do not preserve relation {number}, so it names no invariant set")
        bundle = replace(system.space.affgebroid, relations=relations)
        system = System.of(replace(system.space, brackets=bundle), array([]))
    return replace(system, typed_mass=flow.mass, eliminated=problem.eliminated)


def _normal_form(space: EvolutionSpace, typed: tuple[Expr, ...]) -> System:
    field, unknown = space.field, [ddot(x) for x in space.free]
    _check_count(space, typed)
    equations = [field.pieces(e).map(space.restrict) for e in typed]
    for x in space.psi:
        if any(not e.diff(ddot(x)).is_zero() for e in equations):
            raise InputError(f"a constraint already gives {x}', so {x}'' needs an equation for every coordinate")
    mass = np.full((len(unknown), len(unknown)), field.zero)
    forcing, column = np.empty(len(unknown), dtype=object), {x: b for b, x in enumerate(unknown)}
    for a, equation in enumerate(equations):
        held = sorted(filter(column.__contains__, equation.symbols), key=column.__getitem__)
        mass[a, [column[x] for x in held]] = row = [equation.diff(x).total() for x in held]
        inertia = (term.diff(x) * field(x) for term in equation.terms for x in held if x in term.symbols)
        forcing[a] = force = _cancelled(Pieces(field, [*inertia, *(-equation).terms]), held)
        if any(x.depends_on(*x.symbols.intersection(held)) for x in (*row, *force.terms)):
            raise InputError(f"equation {a + 1} is not linear in the accelerations")
    order = np.argsort(Pairing(typed, space.free, [2] * len(typed)).variational())  # each coordinate's own equation
    mass, forcing = mass[order], forcing[order]
    if not (flow := space.flow(forcing, mass)).is_regular:
        raise InputError("the equations cannot be solved for the accelerations: their mass matrix is singular")
    return System(space, flow)


def _cancelled(force: Pieces, accelerations: Collection[Symbol]) -> Pieces:
    """A mass may have lost a factor of its term's denominator. Its inertia then lies in another piece than the term."""
    own = [x for x in force.terms if x.symbols.isdisjoint(accelerations)]
    apart = [x for x in force.terms if not x.symbols.isdisjoint(accelerations)]
    return Pieces(force.field, [force.field.sum(apart), *own]) if apart else force


def _check_count(space: EvolutionSpace, typed: tuple[Expr, ...]) -> None:
    if len(typed) != len(space.free):
        missing: list[Symbol] = [x for x in space.free if not any(e.has(ddot(x)) for e in typed)]
        names = ", ".join(map(str, space.free))
        raise InputError(
            f"{len(typed)} second-order equation(s) for the {len(space.free)} coordinate(s) {names}"
            + (f"; no equation holds {missing[0]}'' (a given function belongs in `functions`)" if missing else "")
        )


def _cyclic_space(problem: Problem) -> EvolutionSpace:
    """Where the constraints leave a choice, the coordinates of a symmetry, then cyclic ones, become dependent."""
    check_plain(problem)
    if problem.equations:
        plain_system(problem)  # refuses equations that are not the Lagrangian's
    present = sp.Tuple(problem.lagrangian, *problem.constraints).free_symbols
    order = sorted(problem.coordinates, key=lambda x: (x in problem.symmetry, x not in present))
    return replace(EvolutionSpace.of(replace(problem, coordinates=tuple(order))), coordinates=problem.coordinates)


def _quasi_space(problem: Problem) -> EvolutionSpace:
    if problem.equations:
        raise InputError("with `velocities` or `controls`, the motion follows from the `lagrangian`: drop `equations`")
    t, q, y, u = problem.time, problem.coordinates, problem.velocities, problem.controls
    field = Field((t, *q, *(y or map(dot, q)), *u), problem.stated(), problem.assume, hints=problem.expressions())
    psi = solve_constraints(field, problem, {v: v for v in (*y[::-1], *u[::-1])})
    kinematics = {x: field(rate) for x, rate in problem.kinematics.items()}
    if y:
        return EvolutionSpace(field, t, q, psi, u, y, kinematics, Affgebroid.of(field, problem))
    if problem.brackets or problem.relations:
        raise InputError("`brackets` and `relations` go with `velocities`")
    return EvolutionSpace(field, t, q, psi | {dot(x): rate.subs(psi) for x, rate in kinematics.items()}, u)


def _check_names(problem: Problem) -> None:
    stated = sp.Tuple(problem.lagrangian, *problem.constraints, *problem.kinematics.values(), *problem.coordinates)
    for x in (problem.time, *(problem.velocities or problem.coordinates), *problem.frame):
        if momentum(x) in {*stated.free_symbols, *problem.velocities, *problem.controls}:
            raise InputError(
                f"{momentum(x)} is the name of the momentum of {x}; call the other {momentum(x)} otherwise"
            )
