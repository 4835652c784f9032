"""Poisson structures of a vector field X, with no Lagrangian to start from.

A Poisson bracket that generates X is carried along by it, which is a linear condition. The Jacobi identity is then
one on a few constants. With all but one of the first integrals, Nambu's bracket of rank two needs no search.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

import numpy as np
from sympy import Dummy, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elimination import branches
from helmholtz.algebra.matrices import Array, array, constant_factor, determinant, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.casimirs import plain_functions
from helmholtz.hamiltonian.reasons import Brackets, Seeking, Way
from helmholtz.hamiltonian.structure import Structure
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.inverse.state_space import Phase
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Method, Rung, Search
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, combine, evaluate, skew, unscaled

TOP_DEGREE, MOST_TRIALS = 3, 8000  # of the components of the bracket
MOST_CONSTANTS, MOST_STEPS, MOST_BRANCHES = 12, 150, 12  # in solving the Jacobi identity
MOST_FOR_NAMBU = 8  # variables
WORK = 6_000_000  # for each degree: some seconds


class FirstOrder:
    def __init__(
        self, motion: VectorField, time: Symbol, variables: Sequence[Symbol], phase: Phase | None = None
    ) -> None:
        self.phase = phase  # of equations that are mechanical as typed
        self.field, self.variables = motion.field, tuple(variables)
        self.motion = VectorField(self.field, {z: motion[z] for z in variables})
        self.rates = array(motion[z] for z in variables)
        self.state = OnSheet.of(System.of_rates(self.field, time, self.motion.components))
        self.degree = 0  # up to which the brackets have been searched
        self._engine, self._dimension = Search(self.field), 0  # that of the last space of carried brackets
        self._unknowns = {pair: Unknown("pi", self.variables) for pair in combinations(range(len(variables)), 2)}
        self._forms = skew(self.field, len(variables), self._unknowns)
        self._conserved = Integrals(self.state).searched([phase.energy] if phase else [])
        self.integrals = self._conserved.steady

    @property
    def abandoned(self) -> tuple[Abandoned, ...]:
        """With the searches for integrals, among which a Hamiltonian might be."""
        return (*self._engine.abandoned, *self._conserved.abandoned)

    def structures(self) -> Iterator[Structure]:
        """Verified ones, by rising degree and then by falling rank. That of the equations as typed comes first."""
        yield from self._engine.run([Method(Seeking(Way.AS_TYPED), lambda: [Rung(1, self._as_typed)], WORK)])
        yield from self._engine.run(self._methods(), take=lambda found, _: sorted(self._verified(found), key=_merit))

    def _methods(self) -> Iterator[Method]:
        data = [*map(self.field, self.variables), *self.rates]
        generators, poles = trials.generators_in(data, self.variables), trials.poles_of(self.rates)
        carried = LinearPDE.of(
            self.field, self.variables, self._upper(self._bivector(self._forms).dragged(self.motion))
        )
        # A bracket with plain numbers for coefficients, as a Lie algebra has, is the one that a textbook gives.
        constants = sorted({c for rate in self.rates for c in rate.symbols} - set(self.variables), key=str)
        numeric = replace(carried, variables=(*self.variables, *constants))
        seeds = [{f: self.field.one} for f in self._unknowns.values()]

        def solve(pde: LinearPDE, degree: int) -> Iterator[Structure]:
            basis = ansatz.solve(pde, trials.polynomials(carried, seeds, generators, degree, poles))
            yield from self._among(basis) if basis and len(basis) != self._dimension else ()
            self.degree, self._dimension = degree, len(basis)

        def rungs(degree: int) -> Iterator[Rung]:
            size = len(seeds) * trials.count_monomials(generators, degree, poles)
            for pde in [numeric, carried] if constants else [carried]:
                yield Rung(size, partial(solve, pde, degree), work=WORK)

        top = trials.highest_degree(generators, TOP_DEGREE, MOST_TRIALS // len(seeds), poles)
        yield from (Method(Brackets(degree), partial(rungs, degree)) for degree in range(top + 1))
        yield Method(Seeking(Way.NAMBU), self._nambu_rungs)

    def _as_typed(self) -> Iterator[Structure]:
        if self.phase and (matrix := self.phase.bracket()) is not None:
            structure = Structure(self._bivector(matrix), self.phase.energy, self.field.one)
            if structure.generates(self.motion) and structure.is_poisson:
                yield structure

    def _among(self, basis: Sequence[Solution]) -> Iterator[Structure]:
        """With each integral for a Hamiltonian; and then the Poisson members first, and a Hamiltonian for each."""
        found = False
        for hamiltonian in self.integrals:
            pde = self._generating(self._bivector(self._forms), hamiltonian)
            solutions = ansatz.solve(pde, [*map(trials.single, basis), trials.single({UNIT: self.field.one})])
            if solutions and UNIT in solutions[-1]:
                for bracket in islice(self._poisson(solutions[:-1], unscaled(solutions[-1])), 1):
                    found = True
                    yield Structure(bracket, hamiltonian, self.field.one)
        for bracket in () if found else self._poisson(basis, {}):
            if energy := self._hamiltonian(bracket):
                yield Structure(bracket, energy, self.field.one)
                return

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
        z, chosen = self.variables, list[Element]()
        for f in self.integrals if len(z) <= MOST_FOR_NAMBU else ():
            if self.state.rank([*chosen, f]) > len(chosen):
                chosen.append(f)
        for hamiltonian in chosen[::-1] if len(chosen) == len(z) - 1 else ():
            yield Rung(1, partial(self._nambu, hamiltonian, [f for f in chosen if f is not hamiltonian]))

    def _nambu(self, hamiltonian: Element, others: Sequence[Element]) -> Iterator[Structure]:
        """{f, g} is a multiple of the Jacobian determinant of f, g and the other integrals."""
        z, slopes, entries = self.variables, jacobian(others, self.variables), {}
        for i, j in self._unknowns:
            minor = determinant(np.delete(slopes, [i, j], axis=1)) if len(z) > 2 else self.field.one
            entries[z[i], z[j]] = minor * (-1) ** (i + j)
        bracket = Bivector.of(self.field, z, entries, Relations())
        for x, rate in islice(bracket.hamiltonian_field(hamiltonian).components.items(), 1):
            yield Structure(bracket / (rate / self.motion[x]), hamiltonian, self.field.one)

    def _verified(self, structures: Iterable[Structure]) -> Iterator[Structure]:
        """With the constant factor of the bracket moved into the Hamiltonian, whose terms are not all negative."""
        for found in structures:
            scale = constant_factor(found.scaled.matrix, self.variables)
            scale *= -1 if max((found.hamiltonian * scale).numerator.coeffs()) < 0 else 1
            structure = replace(found, scaled=found.scaled / scale, hamiltonian=found.hamiltonian * scale)
            if structure.generates(self.motion) and structure.is_poisson:
                yield structure

    def _bivector(self, matrix: Array) -> Bivector:
        return Bivector(self.field, self.variables, matrix, Relations())

    def _upper(self, bivector: Bivector) -> list[Linear]:
        return [bivector.matrix[pair] for pair in self._unknowns]


def are_compatible(first: Bivector, second: Bivector) -> bool:
    """Whether two Poisson brackets span a pencil of them: one is no multiple of the other, and their sum is Poisson."""
    pair, value = next(iter(first.entries.items()))
    ratio = second.entries.get(pair, first.field.zero) / value
    is_multiple = not np.any(second.matrix - first.matrix * ratio)
    return not is_multiple and not replace(first, matrix=first.matrix + second.matrix).jacobiator


def _merit(structure: Structure) -> tuple[int, int]:
    return -structure.scaled.rank, sum(x.size for x in structure.scaled.entries.values())
