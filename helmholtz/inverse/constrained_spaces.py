"""Ever larger spaces of Lagrangians that satisfy the Lagrange-d'Alembert identity (13)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement, product

import numpy as np

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.matrices import array
from helmholtz.algebra.ring import Generator
from helmholtz.errors import Undecided
from helmholtz.inverse.choose import regular_members
from helmholtz.inverse.constrained_choice import Member
from helmholtz.inverse.constrained_conditions import SCALE, Direct, Mechanical
from helmholtz.inverse.darboux import distinct
from helmholtz.inverse.dissipative_parts import homogeneous_part
from helmholtz.inverse.ladder import MEDIUM
from helmholtz.inverse.recover import kinetic, vector_potential
from helmholtz.pde import ansatz, trials
from helmholtz.pde.distribution import eliminate, involutive_closure
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate
from helmholtz.pde.trials import Ansatz

LARGEST_RUNG = 6000
TOP_DEGREE = 4
MOST_IDLE = 6
Rung = tuple[Element, int, Sequence[Generator]]  # a prefactor, a degree, and the generators with negative powers


class MechanicalSpaces:
    """An ansatz for the metric and the magnetic field; the potential needs none, since brackets give its gradient.

    With `rayleigh`, the dissipation function is quadratic in the free velocities.
    """

    def __init__(self, posed: Mechanical, rayleigh: bool = False) -> None:
        self.posed, self.space, self.options = posed, posed.space, posed.options
        self.field, self.base = posed.space.field, (posed.space.time, *posed.space.coordinates)
        balance = self._with_rayleigh() if rayleigh else list(posed.balance.values())
        parts = [part for equation in balance for part in equation.split(self.space.velocities) if part]
        electric = [jet for form in posed.electric for jet in form.terms]
        solved, rest = eliminate(parts, electric)
        self._forces = list(solved.values())
        self.pde = posed.posed({str(k): e for k, e in enumerate(rest)} | posed.gauss)
        self._magnetic = list(dict.fromkeys(f for form in posed.magnetic.flat for f, _ in form.terms))
        self._kinetic = [f for f in self.pde.unknowns if f not in self._magnetic]
        static = ({f in self._magnetic for f, by in e.terms if self.space.time not in by} for e in parts)
        timed = any(self.space.time in c.symbols for e in parts for c in e.terms.values())
        self._coupled = timed or {True, False} in static

    def __iter__(self) -> Iterator[list[Member]]:
        for rung in self._rungs():
            with suppress(Undecided):
                basis = ansatz.solve(self.pde, rung)
                if next(regular_members(replace(self.pde, invertible=self.pde.invertible[1:]), basis), None):
                    yield self._completed(basis)

    def _with_rayleigh(self) -> list[Linear]:
        """(13) with any symmetric friction matrix, which is then eliminated."""
        m, u = len(self.space.free), array(map(self.field, self.space.free_velocities))
        friction = np.full((m, m), Linear(self.field))
        for a, b in combinations_with_replacement(range(m), 2):
            friction[a, b] = friction[b, a] = Linear.of(self.field, Unknown("d", self.base))
        equations = self.space.displacements @ self.posed.expressions + friction @ u
        parts = [part for equation in equations for part in equation.split(self.space.velocities)]
        return eliminate(parts, [jet for form in friction.flat for jet in form.terms])[1]

    def _rungs(self) -> Iterator[Ansatz]:
        factors = [f for f in map(self.field, self.options.factors) if f.symbols & set(self.base)]
        generators = trials.generators_in([*self.pde.coefficients(), *self._electric_coefficients()], self.base)
        generators = [g for g in generators if g.symbols.isdisjoint(self.space.velocities)]
        natural = self.options.form == "natural"
        for prefactor, degree, poles in self._shapes(generators, factors):
            # Without terms that are odd in the velocities, a magnetic field only adds alternatives.
            wanted = self._coupled or natural or degree == 0 or prefactor != 1
            unknowns = self._kinetic + self._magnetic * wanted
            if len(unknowns) * trials.count_monomials(generators, degree, poles) <= LARGEST_RUNG:
                rung = []
                for f in unknowns:
                    fits = prefactor.symbols & set(self.base) <= set(f.variables)
                    seeds: list[Solution] = [{f: prefactor if fits else self.field.one}]
                    late = 2 * TOP_DEGREE * (f in self._magnetic)
                    top = max(degree, 1) if natural and self.options.degree is None else degree
                    found = trials.polynomials(self.pde, seeds, generators, top, poles)
                    rung += [replace(trial, degree=trial.degree + late) for trial in found]
                yield rung
        if self.options.degree is None and self.options.variables is None:
            yield from self._with_singular_fields(generators)

    def _with_singular_fields(self, generators: list[Generator]) -> Iterator[Ansatz]:
        """A simple metric, or one over a denominator, beside a magnetic field that is a derivative of fractions."""
        one, sode = self.field.one, self.posed.dynamics.sode
        below = [f for f in self._divisors() if f.size > 1][:3]
        poles = [g for g in trials.poles_of([*sode.accelerations, *self.space.rates]) if g in generators]
        for front, degree in product(distinct([one, *self._growth()]), (2, 3, 4)):
            metric = [{g: front * f} for g in self._kinetic for f in [one, *(1 / f for f in below)] if g.variables]
            fields = [{b: front * f} for b in self._magnetic for f in [one, *(f**-2 for f in below)]]
            count = len(metric) * trials.count_monomials(generators, 2, poles)
            if count + len(fields) * trials.count_monomials(generators, degree, poles) <= LARGEST_RUNG:
                scales = [trials.single({g: one}) for g in self._kinetic if not g.variables]
                late = trials.polynomials(self.pde, fields, generators, degree, poles)
                late = [replace(trial, degree=trial.degree + 2 * TOP_DEGREE) for trial in late]
                yield [*scales, *trials.polynomials(self.pde, metric, generators, 2, poles), *late]

    def _divisors(self) -> list[Element]:
        """The denominators of the equations that are functions of the time and the positions."""
        below = divisors([*self.posed.dynamics.sode.accelerations, *self.space.rates])
        return [f for f in below if f.symbols & set(self.base) and f.symbols.isdisjoint(self.space.velocities)]

    def _electric_coefficients(self) -> list[Element]:
        return [c for row in self._forces for (f, _), c in row.terms.items() if f.name.startswith("E_")]

    def _shapes(self, generators: list[Generator], factors: list[Element]) -> Iterator[Rung]:
        one = self.field.one
        top = TOP_DEGREE if self.options.degree is None else self.options.degree
        degrees = range(top + 1 if generators else 1)
        if self.options.form == "natural" and self.options.degree is not None:
            degrees = degrees[-1:]
        poles = [g for g in generators if g.kind in ("symbol", "sin", "function")]
        given = distinct([self.field.product(factors), *factors, *(1 / f for f in factors)]) if factors else []
        fronts = distinct([one, *given, *self._growth()])
        for front in fronts:
            yield from ((front, degree, ()) for degree in degrees[:3])
        yield from ((front, degree, poles) for degree in degrees[2:3] for front in fronts)
        yield from ((front, degree, ()) for degree in degrees[3:] for front in fronts)
        below = self._divisors()
        yield from ((fronts[-1] * f**-k, degree, ()) for degree in degrees[2::2] for k in (1, 2) for f in below[:3])
        yield from ((one, degree, poles) for degree in degrees[4:])

    def _growth(self) -> list[Element]:
        """exp(gamma t), which absorbs friction that slows every free velocity at the same constant rate."""
        sode, u = self.posed.dynamics.sode, self.space.free_velocities
        rate = self.field.sum(homogeneous_part(x, u, 0) for x in sode.connection.diagonal()) * 2 / len(u)
        rate = homogeneous_part(rate, self.base, 0)
        if not rate or self.options.autonomous or self.options.dissipative:
            return []
        return [exp(rate * self.field(self.space.time))]

    def _completed(self, basis: Sequence[Solution]) -> list[Member]:
        """The combinations for which a potential exists, as Lagrangians."""
        field, q, posed = self.field, self.space.coordinates, self.posed
        idle = [s for s in basis if self._is_idle(s)][MOST_IDLE:] if self.options.degree is None else []
        basis = [s for s in basis if not any(s is other for other in idle)]
        vectors = [vector_potential(evaluate(posed.magnetic, s), q) for s in basis]
        electric = [f for form in posed.electric for f, _ in form.terms]
        potential, weights = Unknown("V", q), [Unknown("c", ()) for _ in basis]
        induced = [{**s, **{e: a.diff(self.space.time) for e, a in zip(electric, v)}} for s, v in zip(basis, vectors)]
        rows = [
            Linear.gather(field, [((potential, (x,)), row.terms.get((e, ()), field.zero)) for x, e in zip(q, electric)])
            + Linear.gather(field, [((c, ()), row(s)) for c, s in zip(weights, induced)])
            for row in self._forces
        ]
        closure = involutive_closure(rows, potential, parameters=[self.space.time])
        pde = LinearPDE(field, self.base, tuple(weights), {str(k): e for k, e in enumerate(closure.conditions)})
        whole = self.space.unconstrained()
        parts = [kinetic(whole, evaluate(posed.metric, s)) + v @ whole.rates for s, v in zip(basis, vectors)]
        members = []
        for mix, scalar in closure.solutions(ansatz.solve(pde, [trials.single({c: field.one}) for c in weights])):
            chosen = [(mix[c], part, s) for c, part, s in zip(weights, parts, basis) if c in mix]
            lagrangian = field.dot((w, part) for w, part, _ in chosen) - scalar
            if not (self.options.autonomous and lagrangian.depends_on(self.space.time)):
                members.append(Member(lagrangian, field.dot((w, s.get(SCALE, field.zero)) for w, _, s in chosen)))
        return members

    def _is_idle(self, solution: Solution) -> bool:
        """Whether it is a magnetic field that only the constraints feel. Such are many, and never needed."""
        static = all(f in self._magnetic and self.space.time not in x.symbols for f, x in solution.items())
        return static and not any(row(solution) for row in self._forces)


def direct_spaces(posed: Direct) -> Iterator[list[Member]]:
    """Lagrangians whose value on the constraints is a polynomial, or that times one of the user's factors.

    (13) holds the slopes p undifferentiated, so as many as possible are solved for; the others are polynomials too.
    """
    sode, options = posed.dynamics.sode, posed.options
    field, u = sode.field, sode.space.free_velocities
    slopes = [] if options.zero_multipliers else [(f, ()) for f in posed.pde.unknowns if f.name.startswith("p_")]
    solved, rest = eliminate(posed.pde.equations.values(), slopes)
    unknowns = tuple(f for f in posed.pde.unknowns if (f, ()) not in solved)
    pde = replace(posed.pde, unknowns=unknowns, equations={str(k): e for k, e in enumerate(rest)})
    factors = list(map(field, options.factors))
    speeds = [field.generator(v) for v in u]
    generators = trials.generators_in([*map(field, u), *sode.accelerations, *sode.space.rates], pde.variables)
    fronts = distinct([field.one, *factors, field.product(factors)])
    seeds = [seed for front in fronts for seed in trials.unit_seeds(pde, front)]
    degrees = range(2, 7 if options.degree is None else options.degree + 3)
    for allowed, degree, poles in [(speeds, 2, []), *product([generators], degrees, ([], speeds))]:
        if len(seeds) * trials.count_monomials(allowed, degree, poles) <= MEDIUM:
            basis = ansatz.solve(pde, trials.polynomials(pde, seeds, allowed, degree, poles))
            basis = [{**s, **{f: -row(s) for (f, _), row in solved.items()}} for s in basis]
            if member := next(regular_members(posed.pde, basis), None):
                yield [Member(posed.lagrangian(member), member.get(SCALE, field.zero))]
