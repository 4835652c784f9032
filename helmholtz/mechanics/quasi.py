"""A Lagrangian with constraints on an affgebroid, and its Lagrange-d'Alembert equations in quasi-velocities."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, gradient, is_regular, jacobian, solve
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.geometry.flow import Flow
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.affgebroid import Affgebroid
from helmholtz.mechanics.constraints import ConstraintManifold, solve_constraints
from helmholtz.mechanics.dynamics import check_plain, dynamics_of
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem, momentum


@dataclass(frozen=True, eq=False)
class LagrangianSystem(ConstraintManifold):
    """`solved` gives each dependent velocity in terms of the time, coordinates, free velocities and controls."""

    affgebroid: Affgebroid
    lagrangian: Element
    solved: Mapping[Symbol, Element]
    controls: tuple[Symbol, ...] = ()
    forces: Array | None = None  # one for each velocity

    @classmethod
    def on(cls, space: EvolutionSpace, lagrangian: Element) -> "LagrangianSystem":
        bundle = Affgebroid.jet_bundle(space.field, space.time, space.coordinates)
        return cls(bundle, lagrangian, space.solved)

    @classmethod
    def of(cls, problem: Problem) -> "LagrangianSystem":
        if problem.lagrangian is None:
            raise InputError("this command needs a `lagrangian`; `solve` looks for one, given the equations")
        _check_names(problem)
        system = _in_quasi_velocities(problem) if problem.velocities or problem.controls else _plain(problem)
        if not system.free_velocities:
            raise InputError("the constraints fix every velocity, so no equation of motion is left")
        return replace(system, forces=system._covector(problem.forces)) if problem.forces else system

    def __post_init__(self) -> None:
        object.__setattr__(self, "field", self.affgebroid.field)
        object.__setattr__(self, "velocities", self.affgebroid.velocities)

    @cached_property
    def has_linear_constraints(self) -> bool:
        linear = array(map(self.field, self.free_velocities)) @ self.displacements
        return self.is_affine and not any(self.rates - linear)

    @cached_property
    def is_autonomous(self) -> bool:
        bundle = self.affgebroid
        data = [self.lagrangian, *self.rates, *(c for s in bundle.structure.values() for c in s.values())]
        data += [c for anchor in bundle.anchors.values() for c in anchor.components.values()]
        return not bundle.has_drift and not any(x.depends_on(bundle.time) for x in data)

    @cached_property
    def constrained_lagrangian(self) -> Element:
        return self.restrict(self.lagrangian)

    @cached_property
    def momenta(self) -> Array:
        """dL/dy for every velocity, on the constraints."""
        return each(self.restrict, gradient(self.lagrangian, self.velocities))

    @cached_property
    def coasting(self) -> VectorField:
        """d/dt with the free velocities held fixed."""
        return self.affgebroid.anchor(self.affgebroid.section(self.rates, drift=True))

    @cached_property
    def flow(self) -> Flow:
        """The Lagrange-d'Alembert equations."""
        unbalanced = self.euler_lagrange(self.coasting)
        unbalanced = unbalanced if self.forces is None else unbalanced - each(self.restrict, self.forces)
        x, u = self.displacements, self.free_velocities
        mass = x @ jacobian(self.momenta, u)
        return Flow(self.field, self.coasting.components, u, -x @ unbalanced, mass, self.affgebroid.relations)

    @property
    def accelerations(self) -> Array | None:
        """The rates of the free velocities in nonholonomic motion; None if the equations do not fix them."""
        return self.flow.solved if not self.controls and self.flow.is_regular else None

    def nonholonomic_flow(self) -> Flow:
        if self.accelerations is None:
            raise InputError("the Lagrangian is singular: its equations cannot be solved for the accelerations")
        return self.flow

    def euler_lagrange(self, flow: VectorField) -> Array:
        """d/dt dL/dy^a - rho_a(L) + dL/dy^c (C^c_a0 + y^b C^c_ab) for every velocity, on the constraints."""
        forces = each(self.restrict, self.affgebroid.gradient(self.lagrangian))
        return each(flow, self.momenta) - forces + self.affgebroid.coadjoint(self.momenta, self.rates)

    def solved_for(self, dependent: Collection[Symbol]) -> "LagrangianSystem | None":
        """The same affine constraints, solved for other velocities; None if they cannot be."""
        if set(dependent) == set(self.solved):
            return self
        chosen = [y for y in self.velocities if y in dependent]
        slopes = jacobian(self.constraint_functions, chosen)
        if not is_regular(slopes) or (shift := solve(slopes, self.constraint_functions)) is None:
            return None
        return replace(self, solved={y: self.field(y) - s for y, s in zip(chosen, shift)})

    def _covector(self, forces: Mapping[Symbol, Expr]) -> Array:
        """A force is given along a coordinate or along a quasi-velocity."""
        bundle, field = self.affgebroid, self.field
        along = [{**bundle.anchors[y].components, y: field.one} for y in bundle.velocities]
        return array(field.dot((field(f), e[x]) for x, f in forces.items() if x in e) for e in along)


def in_coordinates(problem: Problem) -> Problem:
    """The same problem with the kinematics solved for the quasi-velocities."""
    q, y = problem.coordinates, problem.velocities
    bundle = LagrangianSystem.of(problem).affgebroid
    field, rates = bundle.field, array(bundle.field(problem.kinematics[x]) for x in q)
    anchor = jacobian(rates, y)
    if problem.controls or problem.relations or len(q) != len(y) or not is_regular(anchor):
        raise InputError(
            "the kinematics cannot be solved for the `velocities`, as {}; `hamiltonize` takes them as they are".format(
                "a control system has no motion of its own"
                if problem.controls
                else "`relations` tie the coordinates"
                if problem.relations
                else f"the rates of {len(q)} coordinate(s) do not fix {len(y)} velocities"
            )
        )
    speeds = array(map(field, y)) + np.asarray(solve(anchor, array(field(dot(x)) for x in q) - rates))
    values = {v: brief(speed, list(map(dot, q))) for v, speed in zip(y, speeds)}
    forces = {x: sp.Add(*(f * values.get(z, dot(z)).diff(dot(x)) for z, f in problem.forces.items())) for x in q}
    plain = replace(problem, velocities=(), kinematics={}, brackets={}, dependent=(), symmetry=(), initial={})
    plain = replace(plain, forces=forces if problem.forces else {}).mapped(lambda e: e.xreplace(values))
    return replace(plain, assume=tuple(r.xreplace(values) for r in problem.assume), definitions=values)


def _plain(problem: Problem) -> LagrangianSystem:
    """Where the constraints leave a choice, the coordinates of a symmetry, then cyclic ones, become dependent."""
    check_plain(problem)
    if problem.equations:
        dynamics_of(problem)  # refuses equations that are not the Lagrangian's
    present = sp.Tuple(problem.lagrangian, *problem.constraints).free_symbols
    order = sorted(problem.coordinates, key=lambda x: (x in problem.symmetry, x not in present))
    space = EvolutionSpace.of(replace(problem, coordinates=tuple(order)))
    return LagrangianSystem.on(replace(space, coordinates=problem.coordinates), space.field(problem.lagrangian))


def _in_quasi_velocities(problem: Problem) -> LagrangianSystem:
    if problem.equations:
        raise InputError("with `velocities` or `controls`, the motion follows from the `lagrangian`: drop `equations`")
    q, y, u = problem.coordinates, problem.velocities, problem.controls
    field = Field(
        (problem.time, *q, *(y or map(dot, q)), *u), problem.stated(), problem.assume, hints=problem.expressions()
    )
    psi = solve_constraints(field, problem, {v: v for v in (*y[::-1], *u[::-1])})
    if y:
        return LagrangianSystem(Affgebroid.of(field, problem), field(problem.lagrangian), psi, u)
    if problem.brackets or problem.relations:
        raise InputError("`brackets` and `relations` go with `velocities`")
    psi |= {dot(x): field(rate).subs(psi) for x, rate in problem.kinematics.items()}
    return LagrangianSystem(Affgebroid.jet_bundle(field, problem.time, q), field(problem.lagrangian), psi, u)


def _check_names(problem: Problem) -> None:
    stated = sp.Tuple(problem.lagrangian, *problem.constraints, *problem.kinematics.values(), *problem.coordinates)
    for x in (problem.time, *(problem.velocities or problem.coordinates), *problem.frame):
        if momentum(x) in {*stated.free_symbols, *problem.velocities, *problem.controls}:
            raise InputError(
                f"{momentum(x)} is the name of the momentum of {x}; call the other {momentum(x)} otherwise"
            )
