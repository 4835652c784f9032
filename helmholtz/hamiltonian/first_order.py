"""Poisson structures of a vector field X, with no Lagrangian to start from.

A Poisson bracket that generates X is carried along by it, which is a linear condition. The Jacobi identity is then
one on a few constants. With all but one of the first integrals, Nambu's bracket of rank two needs no search.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, islice, takewhile

import numpy as np
from sympy import Dummy, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elimination import branches
from helmholtz.algebra.matrices import Array, array, constant_factor, determinant, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.ring import Generator
from helmholtz.errors import TooLarge
from helmholtz.geometry.bivector import Bivector, joint_rank
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian import mechanical, separated
from helmholtz.hamiltonian.casimirs import plain_functions
from helmholtz.hamiltonian.measure import density_of
from helmholtz.hamiltonian.reasons import Brackets, Exhausted, Seeking, Way
from helmholtz.hamiltonian.structure import Structure
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, modulo, trials
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Method, Rung, Search
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, combine, evaluate, skew, unscaled

TOP_DEGREE, MOST_TRIALS = 3, 8000  # of the components of the bracket
MOST_CONSTANTS, MOST_STEPS, MOST_BRANCHES = 12, 150, 12  # in solving the Jacobi identity
MOST_TERMS = 8000  # of the conditions on a bracket with unknown entries: 25 variables
MOST_FOR_NAMBU = 8  # variables
WORK = 6_000_000  # for each degree: some seconds
MOST_ON_RELATIONS = 500  # trial functions, each of which is reduced on its own
EARLY_DEGREES = 3  # 0, 1 and 2 hold the brackets of textbooks
MOST_ENERGIES, MECHANICAL_WORK = 3, 30_000_000  # Chaplygin's ball has two, and takes a tenth of that in its velocities
MOST_SOUGHT = 2  # choices of the speeds for which an energy is sought by an ansatz
SPARSE_WORK = 500_000  # under a second


class FirstOrder:
    def __init__(
        self, motion: VectorField, time: Symbol, relations: Relations, known: Sequence[Structure] = ()
    ) -> None:
        self.field, self.variables = motion.field, tuple(motion.components)
        self.motion, self.time, self.relations, self.known = motion, time, relations, known
        self.rates = array(motion.components.values())
        self.degree: int | None = None  # up to which the brackets have been searched
        self._engine, self._dimension = Search(self.field), 0  # that of the last space of carried brackets
        self._unknowns = {pair: Unknown("pi", self.variables) for pair in combinations(range(len(self.rates)), 2)}
        self._forms = skew(self.field, len(self.rates), self._unknowns)
        self._is_found = False
        self._for_nambu: int | None = None  # how many independent integrals there are, once that bracket is sought

    @cached_property
    def integrals(self) -> list[Element]:
        """Those that are free of the time. On relations, also the polynomials that are conserved there alone."""
        found = self._conserved.steady
        if self.relations.functions:
            h = Unknown("H", self.variables)
            pde = LinearPDE.of(self.field, self.variables, [self.motion(Linear.of(self.field, h))], unknowns=[h])
            degree = trials.highest_degree(self._generators, TOP_DEGREE, MOST_ON_RELATIONS)
            space = trials.polynomials(pde, [{h: self.field.one}], self._generators, degree)
            found = self._independent([*found, *(s[h] for s in modulo.solve(pde, space, self.relations))])
        return found

    @property
    def abandoned(self) -> tuple[Abandoned, ...]:
        """With the searches for integrals, among which a Hamiltonian might be."""
        return (*self._engine.abandoned, *self._conserved.abandoned)

    def exhausted(self) -> Exhausted:
        """What a search that found nothing has tried."""
        return Exhausted(self.degree, len(self.variables) - 1 - len(self.relations.functions), self._for_nambu)

    def given(self) -> Iterator[Structure]:
        """Those of the `known` that hold, as they are."""
        for structure in self.known:
            holds = False
            with self._engine.attempt(Seeking(Way.AS_TYPED), WORK):
                holds = structure.generates(self.motion) and structure.is_poisson
            if holds:
                self._is_found = True
                yield structure

    def structures(self) -> Iterator[Structure]:
        """Verified ones, by rising degree, then by falling rank, then the sparsest first."""
        yield from self.given()
        yield from self._engine.run(self._methods(), take=lambda found, _: sorted(self._verified(found), key=_merit))

    @cached_property
    def _conserved(self) -> Integrals:
        state = OnSheet.of(System.of_rates(self.field, self.time, self.motion.components))
        return Integrals(state).searched([s.hamiltonian for s in self.known])

    @cached_property
    def _generators(self) -> list[Generator]:
        return trials.generators_in([*map(self.field, self.variables), *self.rates], self.variables)

    def _methods(self) -> Iterator[Method]:
        """Where the rates have denominators, polynomial brackets are unlikely and dear."""
        polynomial = [Method(Brackets(k), partial(self._polynomial, k, self.field.one)) for k in self._degrees]
        early = 0 if any(f.size > 1 and f.depends_on(*self.variables) for f in divisors(self.rates)) else EARLY_DEGREES
        if len(self.variables) > MOST_FOR_NAMBU and not (self._is_found or self.relations.functions):
            yield Method(Seeking(Way.SEPARATED), self._separated, WORK)
        yield from polynomial[:early]
        if not self._is_found:
            yield Method(Seeking(Way.MECHANICAL), self._mechanical, MECHANICAL_WORK)
        yield from polynomial[early:]
        if not self._is_found and len(self.variables) > 2:
            yield Method(Seeking(Way.RETIMED), self._retimed, WORK)
        yield Method(Seeking(Way.NAMBU), self._nambu_rungs)

    @cached_property
    def _degrees(self) -> range:
        most = (MOST_ON_RELATIONS if self.relations.functions else MOST_TRIALS) // len(self._unknowns)
        return range(trials.highest_degree(self._generators, TOP_DEGREE, most, trials.poles_of(self.rates)) + 1)

    def _polynomial(self, degree: int, multiplier: Element) -> Iterator[Rung]:
        """Brackets that are tangent to the relations, and carried along in the time of this multiplier."""
        self._require_size()
        field, general, poles = self.field, self._bivector(self._forms), trials.poles_of(self.rates)
        retimed = VectorField(field, {x: rate / multiplier for x, rate in self.motion.components.items()})
        tangent = [x for c in self.relations.functions for x in general.hamiltonian_field(c).components.values()]
        carried = LinearPDE.of(field, self.variables, [*self._upper(general.dragged(retimed)), *tangent])
        # A bracket with plain numbers for coefficients, as a Lie algebra has, is the one that a textbook gives.
        constants = sorted({c for rate in self.rates for c in rate.symbols} - set(self.variables), key=str)
        numeric = replace(carried, variables=(*self.variables, *constants))
        seeds = [{f: field.one} for f in self._unknowns.values()]

        def solve(pde: LinearPDE) -> Iterator[Structure]:
            space = trials.polynomials(carried, seeds, self._generators, degree, poles)
            basis = modulo.solve(pde, space, self.relations)
            if basis and len(basis) != self._dimension:
                yield from map(self._plain, self._among(basis, multiplier))
            self.degree, self._dimension = max(degree, self.degree or 0), len(basis)

        size = len(seeds) * trials.count_monomials(self._generators, degree, poles)
        yield from (
            Rung(size, partial(solve, pde), work=WORK) for pde in ([numeric, carried] if constants else [carried])
        )

    def _require_size(self) -> None:
        """Each unknown stands in the conditions of its row and its column, with a derivative by every variable."""
        if len(self._unknowns) * len(self.variables) > MOST_TERMS or any(len(x.parts) > 1 for x in self.rates):
            raise TooLarge("the conditions on a general bracket are too long")

    def _separated(self) -> Iterator[Rung]:
        """With each integral for a Hamiltonian."""
        for hamiltonian in takewhile(lambda _: not self._is_found, self.integrals):
            yield Rung(len(self.variables), partial(separated.with_hamiltonian, self.motion, hamiltonian))

    def _retimed(self) -> Iterator[Rung]:
        """In the time in which the motion keeps volumes, as that of most polynomial brackets does."""
        if (density := density_of(self.motion, self.relations)) is not None and density != 1:
            self._dimension = 0
            for degree in takewhile(lambda _: not self._is_found, self._degrees):
                yield from self._polynomial(degree, 1 / density)

    def _mechanical(self) -> Iterator[Rung]:
        """With the integrals in hand for an energy, and then with those of an ansatz."""
        self._require_size()
        splits = mechanical.splits(self.motion)
        for speeds, is_sought in [*((v, False) for v in splits), *((v, True) for v in splits[:MOST_SOUGHT])]:
            # A relation that holds a speed must turn out to be a Casimir.
            own = Relations([c for c in self.relations.functions if not c.depends_on(*speeds)], self.variables)
            known, tried = [f for f in self.integrals if not own.reduce(self.motion(f))], list[Element]()
            for integrals in mechanical.energies(self.motion, speeds, own) if is_sought else [known]:
                for energy in mechanical.regular_energies(integrals, speeds, own):
                    if len(more := self._independent([*tried, energy])) > len(tried):
                        tried = more
                        yield Rung(1, partial(self._with_energy, speeds, energy, own))
                    if self._is_found:
                        return
                if len(tried) >= MOST_ENERGIES:
                    break
            if len(tried) > 1:
                yield Rung(len(tried), partial(self._mixed, speeds, tried[:MOST_ENERGIES], own), work=WORK)
            if self._is_found:
                return

    def _mixed(self, speeds: mechanical.Speeds, energies: Sequence[Element], own: Relations) -> Iterable[Structure]:
        """The search for integrals may give the energy only as a part of others."""
        mixtures = mechanical.mixtures(self.motion, speeds, energies, own)
        return islice((found for energy in mixtures for found in self._with_energy(speeds, energy, own)), 1)

    def _with_energy(self, speeds: mechanical.Speeds, energy: Element, own: Relations) -> Iterator[Structure]:
        if found := mechanical.structure_with(self.motion, speeds, energy, own):
            yield replace(found, scaled=Bivector.of(self.field, self.variables, found.scaled.entries, self.relations))

    def _independent(self, functions: Iterable[Element]) -> list[Element]:
        """Those that are no functions of earlier ones, on the relations."""
        found: list[Element] = []
        for f in functions:
            if joint_rank([*found, f], self.variables, self.relations) > len(self.relations.functions) + len(found):
                found.append(f)
        return found

    def _among(self, basis: Sequence[Solution], multiplier: Element) -> Iterator[Structure]:
        """With each integral for a Hamiltonian; and then the Poisson members first, and a Hamiltonian for each."""
        found, general = False, self._bivector(self._forms * multiplier)
        space = [*map(trials.single, basis), trials.single({UNIT: self.field.one})]
        for hamiltonian in self.integrals:
            solutions = modulo.solve(self._generating(general, hamiltonian), space, self.relations)
            if solutions and UNIT in solutions[-1]:
                for bracket in self._sparsest(solutions[:-1], unscaled(solutions[-1])):
                    found = True
                    yield Structure(bracket / (1 / multiplier), hamiltonian, multiplier)
        for bracket in () if found else self.field.exploring(self._poisson(basis, {})):
            if energy := self._hamiltonian(scaled := bracket / (1 / multiplier)):
                yield Structure(scaled, energy, multiplier)
                return

    def _sparsest(self, basis: Sequence[Solution], start: Solution) -> list[Bivector]:
        """A Poisson one, if there is any. One entry after another is made to vanish, as long as one is left."""
        with self.field.tentatively():
            found = list(islice(self._poisson(basis, start), 1))
            with attempt("a sparser bracket"), self.field.working(SPARSE_WORK):
                for pair in sorted(self._unknowns, key=lambda pair: -self._distance(*pair)) if found and basis else ():
                    vanishing = LinearPDE.of(self.field, self.variables, [self._forms[pair]])
                    space = [*map(trials.single, basis), trials.single({**start, UNIT: self.field.one})]
                    fewer = modulo.solve(vanishing, space, self.relations)
                    if not (0 < len(fewer) < len(space) and UNIT in fewer[-1]):
                        continue
                    other = next(self._poisson(fewer[:-1], unscaled(fewer[-1])), None)
                    if other and other.rank >= found[0].rank:
                        basis, start = fewer[:-1], unscaled(fewer[-1])
                        found.append(other)
        return [min(found, key=_length)] if found else []

    def _distance(self, i: int, j: int) -> int:
        """Of two variables, in the graph of the equations."""
        near, steps = {self.variables[i]}, 0
        while self.variables[j] not in near and steps < len(self.variables):
            held = set().union(*(self.motion[x].symbols for x in near))
            near |= {x for x in self.variables if x in held or near & self.motion[x].symbols}
            steps += 1
        return steps

    def _poisson(self, basis: Sequence[Solution], start: Solution) -> Iterator[Bivector]:
        """Poisson brackets among `start` plus the combinations of a basis: a few from each branch of them."""
        field, basis = self.field, basis[:MOST_CONSTANTS]
        constants = [Dummy(f"c{k}") for k in range(len(basis))]
        general = self._bivector(
            evaluate(self._forms, combine([(field.one, start), *zip(map(field, constants), basis)]))
        )
        conditions = [c for x in general.jacobiator.values() for c in trials.coefficients_in(x, self.variables)]
        for locus in islice(branches(field, conditions, constants[::-1], limit=MOST_STEPS), MOST_BRANCHES):
            free = [c for c in constants if c not in locus.values]
            choices = [[1] * len(free), [k * k + 1 for k in range(len(free))]]
            if start:
                choices.insert(0, [0] * len(free))
            for numbers in () if locus.residual else choices:
                chosen = dict(zip(free, map(field, numbers)))
                if all(f.subs(chosen) for f in locus.nonzero):
                    values = chosen | {c: x.subs(chosen) for c, x in locus.values.items()}
                    member = combine([(field.one, start), *((values[c], s) for c, s in zip(constants, basis))])
                    yield self._bivector(evaluate(self._forms, member))

    def _hamiltonian(self, bracket: Bivector) -> Element | None:
        h = Unknown("H", self.variables)
        pde = self._generating(bracket, Linear.of(self.field, h))
        solution = ansatz.particular(pde, plain_functions(h, list(self.rates), self.integrals))
        return solution.get(h) if solution else None

    def _generating(self, bracket: Bivector, hamiltonian: Element | Linear) -> LinearPDE:
        """{z, H} = X(z), for whichever of the two is unknown."""
        generated = bracket.hamiltonian_field(hamiltonian)
        return LinearPDE.of(self.field, self.variables, [generated[z] - self.motion[z] for z in self.variables])

    def _nambu_rungs(self) -> Iterator[Rung]:
        """One for each integral as the Hamiltonian, if there are enough of them."""
        z, ties = self.variables, self.relations.functions
        if len(z) > MOST_FOR_NAMBU:
            return
        self._for_nambu = len(chosen := self._independent(self.integrals))
        for hamiltonian in chosen[::-1] if len(chosen) + len(ties) == len(z) - 1 else ():
            yield Rung(1, partial(self._nambu, hamiltonian, [*ties, *(f for f in chosen if f is not hamiltonian)]))

    def _nambu(self, hamiltonian: Element, others: Sequence[Element]) -> Iterator[Structure]:
        """{f, g} is a multiple of the Jacobian determinant of f, g and the other integrals."""
        z, slopes, entries = self.variables, jacobian(others, self.variables), {}
        for i, j in self._unknowns:
            minor = determinant(np.delete(slopes, [i, j], axis=1)) if len(z) > 2 else self.field.one
            entries[z[i], z[j]] = minor * (-1) ** (i + j)
        bracket = Bivector.of(self.field, z, entries, self.relations)
        for x, rate in islice(bracket.hamiltonian_field(hamiltonian).components.items(), 1):
            yield self._plain(Structure(bracket / (rate / self.motion[x]), hamiltonian, self.field.one, is_nambu=True))

    def _verified(self, structures: Iterable[Structure]) -> Iterator[Structure]:
        for structure in structures:
            if structure.generates(self.motion) and structure.is_poisson:
                self._is_found = True
                yield structure

    def _plain(self, found: Structure) -> Structure:
        """With the constant factor of the bracket moved into the Hamiltonian, whose terms are not all negative."""
        scale = constant_factor(found.scaled.matrix, self.variables)
        scale *= -1 if max((found.hamiltonian * scale).numerator.coeffs()) < 0 else 1
        return replace(found, scaled=found.scaled / scale, hamiltonian=found.hamiltonian * scale)

    def _bivector(self, matrix: Array) -> Bivector:
        return Bivector(self.field, self.variables, matrix, self.relations)

    def _upper(self, bivector: Bivector) -> list[Linear]:
        return [bivector.matrix[pair] for pair in self._unknowns]


def are_compatible(first: Bivector, second: Bivector) -> bool:
    """Whether two Poisson brackets span a pencil of them: one is no multiple of the other, and their sum is Poisson."""
    pair, value = next(iter(first.entries.items()))
    ratio = second.entries.get(pair, first.field.zero) / value
    is_multiple = not np.any(second.matrix - first.matrix * ratio)
    return not is_multiple and not replace(first, matrix=first.matrix + second.matrix).jacobiator


def _merit(structure: Structure) -> tuple[int, tuple[int, int]]:
    return -structure.scaled.rank, _length(structure.scaled)


def _length(bracket: Bivector) -> tuple[int, int]:
    return len(bracket.entries), sum(x.size for x in bracket.entries.values())
