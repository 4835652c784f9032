"""The constrained inverse problem as linear PDEs (inverse-problem paper, section 5.1)."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from helmholtz.algebra.matrices import Array, array, each, gradient, jacobian
from helmholtz.inverse.conditions import Multiplier, given_metric
from helmholtz.inverse.dissipative_conditions import conditions_with_forces
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import euler_lagrange, k_matrix
from helmholtz.mechanics.nonholonomy import constraint_functions, tangent_extension
from helmholtz.mechanics.problem import Options
from helmholtz.pde.system import Linear, LinearPDE, Unknown

SCALE = Unknown("c", ())  # multiplies what is given, so that the equations are homogeneous


@dataclass(frozen=True, eq=False)
class Direct:
    """Any L: only its value Lc and its slopes p on the constraints enter (13), so L = Lc + p_alpha G^alpha."""

    dynamics: Dynamics
    options: Options

    @cached_property
    def lagrangian(self) -> Linear:
        """Singular as it stands: `regularised` adds the terms quadratic in the constraints."""
        space = self.dynamics.sode.space
        slopes = array(self._unknown(f"p_{x}") for x in space.psi)
        return self._unknown("L_c") + slopes @ constraint_functions(space)

    @cached_property
    def dissipation(self) -> Linear | None:
        return self._unknown("D") if self.options.dissipative else None

    @cached_property
    def pde(self) -> LinearPDE:
        sode, space = self.dynamics.sode, self.dynamics.sode.space
        unbalanced = _less_known_forces(self.dynamics, euler_lagrange(sode, self.lagrangian))
        if self.dissipation is not None:
            unbalanced = unbalanced - gradient(self.dissipation, space.velocities)
        return _posed(self.dynamics, _balance(space, unbalanced, self.options), [k_matrix(space, self.lagrangian)])

    def _unknown(self, name: str) -> Linear:
        space = self.dynamics.sode.space
        variables = space.variables[self.options.autonomous :]
        return Linear.of(space.field, Unknown(name, variables))


@dataclass(frozen=True, eq=False)
class Mechanical:
    """L = g(u, u)/2 + A.u - V, posed in g, the magnetic field dA and the electric field, which have no gauge."""

    dynamics: Dynamics
    options: Options

    @cached_property
    def space(self) -> EvolutionSpace:
        return self.dynamics.sode.space

    @cached_property
    def metric(self) -> Array:
        if self.options.form == "natural":
            return given_metric(self.space, self.options) * Linear.of(self.space.field, SCALE)
        return Multiplier.allowed_by(self.space.unconstrained(), replace(self.options, form="mechanical")).matrix

    @cached_property
    def magnetic(self) -> Array:
        """dA_a/dx^b - dA_b/dx^a."""
        q = self.space.coordinates
        matrix = np.full((len(q), len(q)), Linear(self.space.field))
        for a, b in combinations(range(len(q)), 2):
            matrix[a, b] = self._unknown(f"B_{q[a]}_{q[b]}")
            matrix[b, a] = -matrix[a, b]
        return matrix

    @cached_property
    def electric(self) -> Array:
        """dA_a/dt + dV/dx^a."""
        return array(self._unknown(f"E_{x}") for x in self.space.coordinates)

    @cached_property
    def expressions(self) -> Array:
        """The Euler-Lagrange expressions, less the known forces, along the extension or else on the constraints."""
        sode = self.dynamics.extension or self.dynamics.sode
        u = array(map(sode.field, self.space.velocities))
        carried = euler_lagrange(sode, u @ self.metric @ u / 2) + self.magnetic @ sode.space.rates + self.electric
        return _less_known_forces(self.dynamics, carried)

    @cached_property
    def balance(self) -> dict[str, Linear]:
        """(13); with an extension, that is (62), and the forces off the constraints must come from some D."""
        equations = _balance(self.space, each(self.space.restrict, self.expressions), self.options)
        if self.dynamics.extension:
            return equations | vertical_curl(self.space.unconstrained(), self.expressions)
        if self.options.dissipative:
            return vertical_curl(self.space, self.space.displacements @ self.expressions)
        return equations

    @cached_property
    def gauss(self) -> dict[str, Linear]:
        q, m = self.space.coordinates, self.magnetic
        return {
            f"gauss[{q[a]},{q[b]},{q[c]}]": m[a, b].diff(q[c]) + m[b, c].diff(q[a]) + m[c, a].diff(q[b])
            for a, b, c in combinations(range(len(q)), 3)
        }

    @cached_property
    def pde(self) -> LinearPDE:
        q, slopes = self.space.coordinates, jacobian(self.electric, self.space.coordinates)
        faraday = {
            f"faraday[{q[a]},{q[b]}]": slopes[a, b] - slopes[b, a] - self.magnetic[a, b].diff(self.space.time)
            for a, b in combinations(range(len(q)), 2)
        }
        return self.posed(self.balance | self.gauss | faraday)

    def posed(self, equations: dict[str, Linear]) -> LinearPDE:
        x = self.space.displacements
        return _posed(self.dynamics, equations, [self.metric, x @ self.metric @ x.T])

    def _unknown(self, name: str) -> Linear:
        variables = (self.space.time, *self.space.coordinates)[self.options.autonomous :]
        return Linear.of(self.space.field, Unknown(name, variables))


def constrained_conditions(dynamics: Dynamics, options: Options) -> LinearPDE:
    """The Lagrange-d'Alembert identity (13) as equations for a Lagrangian of the form that the options ask for."""
    return (Direct if options.form == "any" else Mechanical)(dynamics, options).pde


def two_form_conditions(dynamics: Dynamics) -> LinearPDE:
    """Proposition 5.2 for g and lambda_A, along the given extension or else the plainest tangent one.

    The equations labelled `reaction`, which are (62), hold on the constraints only.
    """
    space = dynamics.sode.space
    sode = dynamics.extension or tangent_extension(dynamics.sode)
    unknowns = tuple(Unknown(f"lambda_{x}", sode.space.variables) for x in space.coordinates)
    forces = array(Linear.of(space.field, f) for f in unknowns)
    pde = conditions_with_forces(sode, Multiplier(sode.space, sode.space.variables), forces, unknowns)
    reaction = {f"reaction[{x}]": equation for x, equation in zip(space.free, space.displacements @ forces)}
    return replace(pde, equations={**pde.equations, **reaction})


def vertical_curl(space: EvolutionSpace, forces: Array) -> dict[str, Linear]:
    """The forces along the free coordinates are dD/du for some D."""
    q, u = space.free, space.free_velocities
    pairs = combinations(range(len(q)), 2)
    return {f"curl[{q[a]},{q[b]}]": forces[a].diff(u[b]) - forces[b].diff(u[a]) for a, b in pairs}


def _balance(space: EvolutionSpace, unbalanced: Array, options: Options) -> dict[str, Linear]:
    equations = {f"dalembert[{x}]": e for x, e in zip(space.free, space.displacements @ unbalanced)}
    if options.zero_multipliers:
        equations |= {f"lambda[{x}]": e for x, e in zip(space.coordinates, unbalanced) if x in space.psi}
    return equations


def _less_known_forces(dynamics: Dynamics, expressions: Array) -> Array:
    if dynamics.forces is None:
        return expressions
    space = (dynamics.extension or dynamics.sode).space
    return expressions - each(space.restrict, dynamics.forces) * Linear.of(space.field, SCALE)


def _posed(dynamics: Dynamics, equations: dict[str, Linear], invertible: list[Array]) -> LinearPDE:
    """With the unknowns that occur; the diagonal's come first, so that diagonal solutions stand apart in a basis."""
    space = (dynamics.extension or dynamics.sode).space
    if dynamics.forces is not None:
        invertible.append(array([[Linear.of(space.field, SCALE)]]))
    forms = [*invertible[0].diagonal(), *(form for matrix in invertible for form in matrix.flat), *equations.values()]
    unknowns = tuple(dict.fromkeys(f for form in forms for f, _ in form.terms))
    kept = {label: equation for label, equation in equations.items() if equation}
    return LinearPDE(space.field, space.variables, unknowns, kept, tuple(invertible))
