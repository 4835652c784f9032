"""The ladder of trial spaces for a multiplier, cheapest and most physical first.

Every rung is bounded by its size, so the same problem always climbs the same way.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import local_sign, power
from helmholtz.algebra.matrices import Array, hessian
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided
from helmholtz.inverse.conditions import Multiplier, horizontal_closure
from helmholtz.inverse.darboux import distinct, evident_factors, invariant_curves, is_darboux
from helmholtz.inverse.last_multiplier import LastMultiplier, last_multiplier
from helmholtz.mechanics.sode import Sode
from helmholtz.pde import trials
from helmholtz.pde.connection import reduce_to_connection
from helmholtz.pde.system import LinearPDE, Solution
from helmholtz.pde.trials import Ansatz

SMALL, MEDIUM, LARGE = 500, 2500, 12_000  # trial functions in one rung
CONNECTION_TERMS = 1500  # the swell at which symbolic reduction gives way to the ansatz
LARGEST_CONNECTION = 6  # degrees of freedom
HIGHEST_DEGREE = 8
Rungs = Iterator[Ansatz]


@dataclass(frozen=True, eq=False)
class Ladder:
    sode: Sode
    multiplier: Multiplier
    pde: LinearPDE
    factors: Sequence[Element] = ()  # the user's building blocks
    degree: int | None = None  # the user's bound

    def written(self, mass: Array) -> Rungs:
        """Constant multiples of each equation as typed, constants, and the user's factors."""
        n, rows = len(mass), []
        for a in range(n):
            row = mass * 0
            row[a] = mass[a]
            rows.append(row + row.T)
        if any(entry.number is None for entry in mass.flat) or np.count_nonzero(mass) > n:
            yield [trials.single(seed) for seed in map(self.multiplier.solution, rows) if self._allows(seed)]
        yield [trials.single(seed) for seed in trials.unit_seeds(self.pde)]
        for factor in self._products_of_factors():
            yield from self._rising(factor, self._generators, range(HIGHEST_DEGREE), SMALL)

    def quadratic(self) -> Rungs:
        """Multipliers free of the velocities: Lagrangians that are quadratic in them."""
        u, one = self.sode.space.velocities, self.sode.field.one
        if any(entry.diff(v).depends_on(*u) for entry in self.sode.connection.flat for v in entry.symbols & set(u)):
            return  # such a Lagrangian's forces are quadratic too
        if len(u) > 1:
            yield from self._rising(one, self._kinetic, (1, 2), MEDIUM)
        prefactors = list(self._prefactors([], self._base))
        for prefactor in prefactors:
            yield from self._rising(prefactor, self._kinetic, range(3 if len(u) > 1 else 1), MEDIUM)
        yield from self._by_connection(self._base)
        for prefactor in prefactors[:1] * (len(u) > 1):
            yield from self._rising(prefactor, self._kinetic, (3, 4), LARGE)

    def polynomial(self) -> Rungs:
        """Polynomials in everything, where the alternative Lagrangians usually are."""
        top = 2 if self.degree is None else self.degree
        size = SMALL * 2 if self.degree is None else None
        yield from self._rising(self.sode.field.one, self._generators, range(1, top + 1), size)

    def general(self) -> Rungs:
        """Multipliers that depend on the velocities through Darboux factors, or come by a quadrature."""
        if len(self.sode.space.free) == 1:
            yield from self._one_equation()
        else:
            yield from self._by_connection(self.multiplier.variables)
            yield from self._darboux_powers()
        for prefactor in distinct([self.sode.field.one, *self._prefactors([], self._base)]):
            yield from self._rising(prefactor, self._kinetic, range(3, HIGHEST_DEGREE + 1), LARGE, self._poles)
            yield from self._rising(prefactor, self._generators, range(1, HIGHEST_DEGREE + 1), MEDIUM, self._poles)

    def _one_equation(self) -> Rungs:
        (u,), (x,), t = self.sode.space.velocities, self.sode.space.free, self.sode.space.time
        known = [f for f in self._evident if u in f.symbols]
        yield from self._last_multipliers(known, [])
        for variables in (u,), (x, u), (t, u):
            yield from self._by_connection(variables)
        for batch in invariant_curves(self.sode) if u in self.multiplier.variables else ():
            new = distinct([*known, *batch])[len(known) :]
            yield from self._last_multipliers(new, known)
            known += new
        for factor in filter(lambda f: is_darboux(self.sode, f), known):
            for k in range(1, 4):
                yield from self._rising(factor**-k, self._generators, (2, 4), SMALL)

    def _last_multipliers(self, new: list[Element], known: list[Element]) -> Rungs:
        """With one new factor at a time, which is likelier to integrate, and with all."""
        if new or not known:
            choices = [*([f] for f in new), [*known, *new]]
            found = distinct(p for factors in choices for p in self._prefactors(factors, self.multiplier.variables))
            yield [
                trials.single(seed)
                for p in sorted(found, key=lambda p: p.size)
                for seed in trials.unit_seeds(self.pde, p)
            ]

    def _darboux_powers(self) -> Rungs:
        field, u = self.sode.field, set(self.sode.space.velocities)
        darboux = [f for f in self._evident if f.symbols & u and is_darboux(self.sode, f)]
        bare = [f.generators[0] for f in darboux if f.size == 1]
        speeds = [g for g in self._generators if g.symbols <= u]
        timing = [p.exponential() for p in self._last_multiplier_guesses(darboux, self.multiplier.variables)]
        for f in (f for f in darboux if f.size > 1):
            # Arc lengths and relativistic particles: a root of f times any function of the time and the position.
            shape = self.multiplier.solution(hessian(power(f * local_sign(f), fmpq(1, 2)), self.sode.space.velocities))
            if self._allows(shape):
                yield from self._by_connection(self._base, [shape])
        for front in distinct([field.one, *timing]):
            if bare:
                yield from self._rising(front, speeds, (1, 3, 5), MEDIUM, bare)
                yield from self._rising(front, self._generators, (2, 3, 4), LARGE, bare)
            compound = [f for f in darboux if f.size > 1]
            for f, k in product([*compound, *map(field.product, combinations(compound, 2))][:6], (3, 2, 4, 1, 6)):
                prefactor = front * power(f * local_sign(f), fmpq(-k, 2))
                yield from self._rising(prefactor, self._generators, (2, 3, 4), MEDIUM)
        for prefactor in self._prefactors(darboux, self.multiplier.variables):
            yield from self._rising(prefactor, self._generators, (2, 4), MEDIUM)

    def _by_connection(self, variables: Sequence[Symbol], frame: list[Solution] | None = None) -> Rungs:
        # A variable that no condition differentiates by, as the time under dissipation, would never be fixed.
        active = {x for equation in self.pde.equations.values() for _, by in equation.terms for x in by}
        variables = [x for x in variables if x in active]
        if not variables or len(self.sode.space.free) > LARGEST_CONNECTION:
            return
        connection, field = None, self.sode.field
        with suppress(Undecided), field.limited(CONNECTION_TERMS):
            # Horizontal closure follows from the others, but only after a prolongation.
            equations = {**self.pde.equations, **horizontal_closure(self.sode, self.multiplier.matrix)}
            connection = reduce_to_connection(
                self.multiplier.pde(equations), variables, frame or trials.unit_seeds(self.pde)
            )
        if connection is None or not connection.frame:
            return
        factors = distinct(connection.factors())
        seeds = [{f: value * factor for f, value in seed.items()} for factor in factors for seed in connection.frame]
        yield list(map(trials.single, seeds))
        entries = [x for matrix in connection.matrices.values() for x in matrix.flat]
        generators = trials.generators_in([*entries, *map(field, variables)], variables)
        poles = field.product(divisors(entries))
        for k, degree in (0, 1), (0, 2), (1, 3), (2, 6):
            if len(connection.frame) > 1 and len(seeds) * trials.count_monomials(generators, degree) <= MEDIUM:
                lowered = [{f: value / poles**k for f, value in seed.items()} for seed in seeds]
                yield trials.polynomials(self.pde, lowered, generators, degree)

    def _rising(
        self,
        prefactor: Element,
        generators: Sequence[Generator],
        degrees: Iterable[int],
        size: int | None,
        poles: Collection[Generator] = (),
    ) -> Rungs:
        poles = [g for g in poles if g in generators and not g.degree]
        for degree in sorted({d if self.degree is None else min(d, self.degree) for d in degrees}):
            if degree and size and len(self.pde.unknowns) * trials.count_monomials(generators, degree, poles) > size:
                return
            yield trials.polynomials(self.pde, trials.unit_seeds(self.pde, prefactor), generators, degree, poles)
            if not generators:
                return

    def _prefactors(self, factors: Sequence[Element], variables: Sequence[Symbol]) -> Iterator[Element]:
        seen: list[Element] = []
        for guess in self._last_multiplier_guesses(factors, variables):
            with suppress(Undecided):
                if (prefactor := guess.element()) not in seen:
                    seen.append(prefactor)
                    yield prefactor

    def _last_multiplier_guesses(self, factors: Sequence[Element], variables: Sequence[Symbol]) -> list[LastMultiplier]:
        absent = set(self.sode.space.variables) - set(variables)
        blocks = [f for f in self._evident if f.symbols.isdisjoint(self.sode.space.velocities)]
        usable = [f for f in [*blocks, *factors] if f.symbols.isdisjoint(absent)]
        generators = [g for g in self._generators if g.symbols.isdisjoint(absent)]
        found = last_multiplier(self.sode, usable, generators, variables)
        return [] if found is None else found.prefactors(len(self.sode.space.free))

    def _products_of_factors(self) -> list[Element]:
        whole = [self.sode.field.product(self.factors)] if self.factors else []
        return distinct([*whole, *self.factors, *(1 / f for f in [*whole, *self.factors])])

    def _allows(self, seed: Solution) -> bool:
        return bool(seed) and all(value.symbols.isdisjoint(self._forbidden) for value in seed.values())

    @cached_property
    def _forbidden(self) -> set[Symbol]:
        return set(self.sode.space.variables) - set(self.multiplier.variables)

    @cached_property
    def _base(self) -> list[Symbol]:
        return [x for x in self.multiplier.variables if x not in self.sode.space.velocities]

    @cached_property
    def _evident(self) -> list[Element]:
        given = [f for factor in self.factors for f, _ in factor.factors()[1] if f.symbols & set(self.pde.variables)]
        radicands = [g.arguments[0] for g in closure(g for f in given for g in f.generators) if g.kind == "root"]
        return evident_factors(self.sode, [*given, *radicands])

    @cached_property
    def _generators(self) -> list[Generator]:
        elements = [*map(self.sode.field, self.multiplier.variables), *self.sode.accelerations, *self.factors]
        return [g for g in trials.generators_in(elements, self.pde.variables) if g.symbols.isdisjoint(self._forbidden)]

    @cached_property
    def _kinetic(self) -> list[Generator]:
        """The generators of the Christoffel symbols and of the denominators: no potential shows in a metric."""
        u = self.sode.space.velocities
        christoffel = [entry.diff(v) for entry in self.sode.connection.flat for v in u if v in entry.symbols]
        below = divisors(self.sode.connection.flat)
        present = trials.generators_in([*christoffel, *below], self.pde.variables)
        return [g for g in self._generators if g in present and g.symbols.isdisjoint(u)]

    @cached_property
    def _poles(self) -> list[Generator]:
        return trials.poles_of(self.sode.accelerations)
