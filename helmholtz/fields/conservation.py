"""Conservation laws. Q·Δ is a divergence exactly if E(Q·Δ) = 0, which is a linear PDE for the multipliers Q."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, constant_factor
from helmholtz.algebra.ring import Generator
from helmholtz.fields import gauge, multipliers
from helmholtz.fields.conditions import Conditions, lower_jets
from helmholtz.fields.reasons import Searched
from helmholtz.fields.recover import flux_of
from helmholtz.fields.system import FieldSystem
from helmholtz.pde import ansatz, trials
from helmholtz.pde.completion import Completion
from helmholtz.pde.first_order import separated
from helmholtz.pde.search import Method, Rung, Search
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate

LADDER = (0, 1), (1, 1), (1, 2), (1, 3), (2, 3), (3, 3), (4, 3)  # orders and degrees; KdV's fourth law is the last
PLAIN_DEGREE = 2  # without derivatives, where the ladder ends below it: the energy of a fluid needs it
ENOUGH = 6  # laws, after which no higher rung is climbed: a linear equation has infinitely many
MOST_TRIALS = 700  # of a rung that nobody asked for by its `degree`
WEIGHING_WORK = 300_000  # for each source of factors such as exp(g t)
SEARCHING_WORK = 20_000_000
FLUX_WORK = 3_000_000  # for one law


@dataclass(frozen=True)
class Law:
    """The divergence of the `flux` is `multiplier` times the equations. The flux along the time is the density."""

    multiplier: Array
    flux: Mapping[Symbol, Element]
    generator: Mapping[Symbol, Element] = field(default_factory=dict)  # of the symmetry, for Noether's


class Laws:
    """From the equations alone. `searched` is the largest class of multipliers that has been gone through."""

    def __init__(self, system: FieldSystem) -> None:
        self.system, self.search = system, Search(system.field)
        self.searched: Searched | None = None
        self._found: list[Array] = []
        self._densities: list[Element] = []
        self._posed = cache(self._conditions)

    def batches(self) -> Iterator[list[Law]]:
        """The new ones of each rung."""
        method = Method("multipliers", self._rungs, SEARCHING_WORK)
        return self.system.field.exploring(self.search.run([method], take=lambda found, _: [self._laws(found)]))

    def _rungs(self) -> Iterator[Rung]:
        asked = self.system.problem.options.degree
        ladder = LADDER if asked is None else [(order, asked) for order in range(max(2 * asked - 1, 2))]
        for order, degree in ladder:
            size = self._size(order, degree)
            has_enough = asked is None and len(self._found) >= ENOUGH and (order, degree) > LADDER[1]
            if self.searched and (has_enough or size > (multipliers.MOST_TRIALS if asked else MOST_TRIALS)):
                break
            yield Rung(size, partial(self._solved, order, degree), multipliers.MOST_TRIALS)
        if asked is None and self.searched and self.searched.degree < PLAIN_DEGREE:
            yield Rung(self._size(0, PLAIN_DEGREE), partial(self._plain, self.searched), multipliers.MOST_TRIALS)

    def _size(self, order: int, degree: int) -> int:
        factors = sum(map(len, self._factors(order)))
        return factors * len(self.system.equations) * trials.count_monomials(self._generators(order), degree)

    def _plain(self, before: Searched) -> list[Array]:
        found = self._solved(0, PLAIN_DEGREE)
        if before.order:
            self.searched = Searched(before.order, before.degree, before.variables, PLAIN_DEGREE)
        return found

    def _solved(self, order: int, degree: int) -> list[Array]:
        unknown, pde = self._posed(order)

        def space(factors: Iterable[Element]) -> list[trials.Trial]:
            seeds = (seed for factor in factors for seed in trials.unit_seeds(pde, factor))
            return trials.polynomials(pde, seeds, self._generators(order), degree)

        weights, explicit = self._factors(order)
        solutions = ansatz.solve(pde, [*space(weights), *trials.later(space(explicit))])
        found = self._nontrivial([evaluate(unknown, solution) for solution in solutions], order, degree)
        self.searched = Searched(order, degree, self.system.jets.dependent)
        return found

    def _nontrivial(self, found: list[Array], order: int, degree: int) -> list[Array]:
        """Those that are more than a gauge transformation away from the earlier ones."""
        if not (found and self._identities):
            return found
        system, generators = self.system, [g.element for g in self._generators(order)]
        monomials = trials.products([system.field.one, *generators], degree)
        weights, explicit = self._factors(order)
        functions = [w * m for w in (*weights, *explicit) for m in monomials]
        functions += [w * system.field(s) for w in (*weights, *explicit) for s in system.variables]
        functions = [f for f in functions if f.number is None]  # a constant gives the charge, which people do want
        known = [q for identity in self._identities for q in gauge.trivial_multipliers(system, identity, functions)]
        vectors = [*filter(np.any, known), *self._found, *found]
        start = len(vectors) - len(found)
        return [vectors[k] for k in system.independent_places(vectors) if k >= start]

    @cached_property
    def _identities(self) -> list[gauge.Identity]:
        return gauge.identities(self.system)

    def _generators(self, order: int) -> list[Generator]:
        """The free derivatives up to this order, and the functions of them in the equations."""
        system, free = self.system, self._jets(order)
        found = trials.generators_in([*system.equations, *map(system.field, free)], free)
        return [g for g in found if system.jets.among(g.symbols).keys() <= set(free)]

    def _conditions(self, order: int) -> tuple[Array, LinearPDE]:
        system = self.system
        unknowns = [Unknown("Q", (*system.jets.independent, *self._jets(order))) for _ in system.equations]
        unknown = array(Linear.of(system.field, f) for f in unknowns)
        return unknown, system.pde(system.variation.euler(unknown @ system.equations), unknowns=unknowns)

    def _jets(self, order: int) -> tuple[Symbol, ...]:
        """Those that the equations leave free: a multiplier that vanishes on the motion would give a trivial law."""
        system = self.system
        return system.variation.apart_from(
            (x for k in range(order + 1) for x in system.jets.of_order(k)), system.leaders
        )

    def _factors(self, order: int) -> tuple[list[Element], list[Element]]:
        """The weights; and up to the first order their products with an independent variable, as for a boost."""
        system, weights = self.system, self._weights
        products = (w * system.field(s) for s in system.variables for w in weights) if order <= 1 else ()
        return weights, _independent(system, [*weights, *products])[len(weights) :]

    @cached_property
    def _weights(self) -> list[Element]:
        """Factors such as exp(g t) and r^2, which no polynomial in the fields would supply."""
        system, field = self.system, self.system.field
        found = [field.one, *map(field, system.problem.options.factors)]
        for source in self._variational_seeds, self._lowest_seeds:
            with attempt("the weights of conservation laws"), field.working(WEIGHING_WORK):
                found += [self._weight(x) for seed in source() for x in seed.values()]
        return _independent(system, found)

    def _weight(self, x: Element) -> Element:
        def is_polynomial(f: Element, power: int) -> bool:
            is_plain = all(g.kind == "symbol" for g in f.generators)
            return power > 0 and is_plain and bool(self.system.jets.among(f.symbols))

        return x.field.product(f**k for f, k in x.factors()[1] if not is_polynomial(f, k))

    def _variational_seeds(self) -> list[Solution]:
        """Noether's multipliers hold that of the Lagrangian."""
        jets = self.system.jets
        if len(self.system.equations) != len(jets.dependent):
            return []
        conditions = Conditions(
            self.system, (*jets.independent, *(x for x in self._jets(1) if x in lower_jets(self.system)))
        )
        return multipliers.seeds_of(conditions.pde, conditions.variables) if conditions.completed() else []

    def _lowest_seeds(self) -> list[Solution]:
        pde = separated(self._posed(0)[1])
        pde = self.system.pde(pde.equations.values(), unknowns=pde.unknowns)
        (completion := Completion(pde)).is_regular()
        if "constants" not in completion.freedom():
            return []
        pde = self.system.pde(completion.basis(), unknowns=pde.unknowns)
        seeds = multipliers.seeds_of(pde, pde.unknowns[0].variables)
        with attempt("multipliers from their jets"):
            seeds += multipliers.closed_forms(pde)
        return seeds

    def _laws(self, found: Iterable[Array]) -> list[Law]:
        system, known = self.system, len(self._found)
        vectors = [*self._found, *(q / constant_factor(q, system.moving_in(q)) for q in found)]
        self._found, laws = [vectors[k] for k in system.independent_places(vectors)], []
        for q in self._found[known:]:
            with self.search.attempt("a flux", FLUX_WORK):
                flux = flux_of(system.jets, system.variables, system.field.dot(zip(q, system.equations)))
                sign = -1 if all(c < 0 for c in flux[system.variables[0]].numerator.coeffs()) else 1
                if self._has_new_density(flux):
                    laws.append(Law(q * sign, {s: f * sign for s, f in flux.items()}))
        return laws

    def _has_new_density(self, flux: Mapping[Symbol, Element]) -> bool:
        """Where an equation is itself a derivative, as in potentials, several multipliers give one density, or none."""
        if (time := self.system.time) is None:
            return True
        known, self._densities = self._densities, _independent(self.system, [*self._densities, flux[time]])
        return len(self._densities) > len(known)


def _independent(system: FieldSystem, functions: Sequence[Element]) -> list[Element]:
    return [functions[k] for k in system.independent_places([[f] for f in functions])]
