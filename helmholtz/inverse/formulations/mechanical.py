"""(13) for L = g(u, u)/2 + A.u - V, posed in g, the magnetic field and the electric field, which have no gauge."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, combinations_with_replacement

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each
from helmholtz.geometry.tensors import Form, d, one_form
from helmholtz.inverse.choose import regular_members
from helmholtz.inverse.formulations.direct import balance
from helmholtz.inverse.multiplier import Conditions
from helmholtz.inverse.question import Question
from helmholtz.inverse.recover import affine_lagrangian, field_strength, kinetic, vector_potential
from helmholtz.inverse.shortlists.members import Member
from helmholtz.pde import ansatz, trials
from helmholtz.pde.frobenius import eliminate, involutive_closure
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, evaluate, skew

MOST_IDLE = 6  # magnetic fields that only the constraints feel are many, and never needed; a family shows this many


class Mechanical:
    def __init__(self, question: Question) -> None:
        self.question, self.space, self.field = question, question.space, question.space.field
        q, class_ = self.space.coordinates, question.class_
        base = self.space.coordinates if class_.autonomous else self.space.base
        self.magnetic_unknowns = {(a, b): Unknown(f"B_{q[a]}_{q[b]}", base) for a, b in combinations(range(len(q)), 2)}
        self.electric_unknowns = [Unknown(f"E_{x}", base) for x in q]
        self.electric = array(Linear.of(self.field, e) for e in self.electric_unknowns)  # dA_a/dt + dV/dx^a
        self.magnetic = skew(self.field, len(q), self.magnetic_unknowns)  # dA_a/dx^b - dA_b/dx^a
        given = None if class_.metric is None else class_.metric * Linear.of(self.field, UNIT)
        self.metric = replace(class_, quadratic=True).multiplier.matrix if given is None else given

    @cached_property
    def expressions(self) -> Array:
        """The Euler-Lagrange expressions, less the known forces, along the extension or else on the constraints."""
        system = self.question.system
        whole, u = system.extension or system, array(map(self.field, self.space.velocities))
        inertial = whole.euler_lagrange(u @ self.metric @ u / 2, system.forces)
        return inertial + self.magnetic @ whole.space.rates + self.electric

    @cached_property
    def balance(self) -> Conditions:
        """(13); with an extension, that is (62). What is left to a D must be its derivative by the velocities."""
        space, extension = self.space, self.question.system.extension
        conditions = balance(self.question, each(space.restrict, self.expressions))
        if extension:
            return conditions | self._labelled("curl", -d(one_form(space.velocities, self.expressions)))
        if self.question.options.dissipative:
            return self._labelled("curl", -d(one_form(space.free_velocities, space.displacements @ self.expressions)))
        return conditions

    @cached_property
    def maxwell(self) -> tuple[Conditions, Conditions]:
        """The laws of Gauss and Faraday, by which the fields have potentials."""
        laws, time = d(field_strength(self.space, self.magnetic, self.electric)).components, self.space.time
        gauss = {f"gauss[{a},{b},{c}]": e for (a, b, c), e in laws.items() if a != time}
        return gauss, {f"faraday[{a},{b}]": -e for (t, a, b), e in laws.items() if t == time}

    @cached_property
    def pde(self) -> LinearPDE:
        return self.posed(self.balance | self.maxwell[0] | self.maxwell[1])

    def posed(self, conditions: Conditions) -> LinearPDE:
        x, variables = self.space.displacements, (self.question.system.extension or self.question).space.variables
        return LinearPDE.of(self.field, variables, conditions, [self.metric, x @ self.metric @ x.T])

    def lagrangian(self, solution: Solution, metric: Array | None) -> Element:
        whole = self.space.unconstrained()
        affine = affine_lagrangian(whole, evaluate(self.magnetic @ whole.rates + self.electric, solution))
        return kinetic(whole, evaluate(self.metric, solution) if metric is None else metric) + affine

    @cached_property
    def reduced(self) -> "WithoutPotential":
        """A D, if there is one, is Rayleigh's: quadratic in the free velocities."""
        if not self.question.options.dissipative or self.question.system.extension:
            return WithoutPotential(self, list(self.balance.values()))
        u = array(map(self.field, self.space.free_velocities))
        friction = np.full((len(u), len(u)), Linear(self.field))
        for a, b in combinations_with_replacement(range(len(u)), 2):
            friction[a, b] = friction[b, a] = Linear.of(self.field, Unknown("d", self.space.base))
        equations = self.space.displacements @ self.expressions + friction @ u
        parts = [part for equation in equations for part in equation.split(self.space.velocities)]
        return WithoutPotential(self, eliminate(parts, [jet for form in friction.flat for jet in form.terms])[1])

    def _labelled(self, name: str, form: Form) -> Conditions:
        coordinate = dict(zip(self.space.velocities, self.space.coordinates))
        return {f"{name}[{coordinate[a]},{coordinate[b]}]": e for (a, b), e in form.components.items()}


class WithoutPotential:
    """The equations for g and the magnetic field alone. V needs no ansatz, since brackets give its gradient."""

    def __init__(self, posed: Mechanical, equations: Sequence[Linear]) -> None:
        self.posed, self.space, self.field, time = posed, posed.space, posed.field, posed.space.time
        parts = [part for equation in equations for part in equation.split(self.space.velocities) if part]
        solved, rest = eliminate(parts, [(e, ()) for e in posed.electric_unknowns])
        self.forces = [Linear(self.field, {jet: self.field.one}) - value for jet, value in solved.items()]
        self.pde = posed.posed({str(k): e for k, e in enumerate(rest)} | posed.maxwell[0])
        if posed.question.is_scaled and UNIT not in self.pde.unknowns:  # known forces may enter through V alone
            self.pde = self.pde.with_scale()
        self.magnetic = list(posed.magnetic_unknowns.values())
        self.kinetic = [f for f in self.pde.unknowns if f not in self.magnetic]
        # Without terms that are odd in the velocities or that hold the time, g does not need a magnetic field.
        static = ({f in self.magnetic for f, by in e.terms if time not in by} for e in parts)
        timed = any(time in c.symbols for e in parts for c in e.terms.values())
        self.needs_magnetic_field = timed or {True, False} in static

    def is_k_regular(self, basis: Sequence[Solution]) -> bool:
        """Whether some combination is. The whole metric may be singular: squares of the constraints can mend that."""
        return bool(next(regular_members(replace(self.pde, invertible=self.pde.invertible[1:]), basis), None))

    def lagrangians(self, basis: Sequence[Solution]) -> list[Member]:
        """The combinations of these solutions for which a potential exists; none unless one of them is k-regular."""
        if not self.is_k_regular(basis):
            return []
        field, space, posed = self.field, self.space, self.posed
        idle = [s for s in basis if self._is_idle(s)][MOST_IDLE:] if posed.question.options.degree is None else []
        basis = [s for s in basis if not any(s is other for other in idle)]
        vectors = [vector_potential(evaluate(posed.magnetic, s), space.coordinates) for s in basis]
        electric = list(zip(space.coordinates, posed.electric_unknowns))
        # With constant weights on the solutions, the equations for E = dA/dt + dV/dx become equations for V.
        potential, weights = Unknown("V", space.coordinates), [Unknown("w", ()) for _ in basis]
        induced = [{**s, **{e: a.diff(space.time) for (_, e), a in zip(electric, v)}} for s, v in zip(basis, vectors)]
        rows = [
            Linear.gather(field, [((potential, (x,)), row.terms.get((e, ()), field.zero)) for x, e in electric])
            + Linear.gather(field, [((w, ()), row(s)) for w, s in zip(weights, induced)])
            for row in self.forces
        ]
        closure = involutive_closure(field, rows, potential, parameters=[space.time])
        compatible = LinearPDE.of(field, space.base, closure.conditions, unknowns=weights)
        whole = space.unconstrained()
        parts = [kinetic(whole, evaluate(posed.metric, s)) + v @ whole.rates for s, v in zip(basis, vectors)]
        members = []
        for mix, scalar in closure.solutions(
            ansatz.solve(compatible, [trials.single({w: field.one}) for w in weights])
        ):
            chosen = [(mix[w], part, s) for w, part, s in zip(weights, parts, basis) if w in mix]
            lagrangian = field.dot((w, part) for w, part, _ in chosen) - scalar
            if not (posed.question.class_.autonomous and lagrangian.depends_on(space.time)):
                members.append(Member(lagrangian, field.dot((w, s.get(UNIT, field.zero)) for w, _, s in chosen)))
        return members

    def _is_idle(self, solution: Solution) -> bool:
        static = all(f in self.magnetic and self.space.time not in x.symbols for f, x in solution.items())
        return static and not any(row(solution) for row in self.forces)
