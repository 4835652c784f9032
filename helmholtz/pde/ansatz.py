"""All solutions of a linear PDE in a space of trial functions, exactly.

A trial function is a seed times a monomial. Once an equation's denominators are cleared, the monomial only shifts
the exponents of its coefficients, so the matrix is assembled by array operations. Its null space is found modulo
a prime, where it can only be too large; each vector is then lifted and checked, which proves the basis complete.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from random import Random

import numpy as np
from flint import fmpq, fmpq_mat, nmod_mat
from sympy import Symbol

from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, Row, array, nullspace, primitive
from helmholtz.algebra.modular import ModularPoint
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sparse import Integers, modular_nullspace, pivots, reconstruct
from helmholtz.errors import TooLarge, Undecided
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, combine, unscaled
from helmholtz.pde.trials import Ansatz, later, single

PRIME_BITS = 49  # leaves 14 bits of an int64 for small multipliers and for sums
MOST_PRIMES = 3  # another is drawn if a null vector does not lift
TERM_WORK, ENTRY_WORK = 8, 0.2  # to read a term, and to place an entry, in units of `Field.work`
MOST_ENTRIES = 60_000_000  # of one matrix, zeros of differentiation included: some gigabytes
DENSE = 10  # entries in a row, on average, from which elimination fills all of a matrix
Partial = tuple[int, ...]  # a derivative of the monomial by generators, as positions in its trial's list


def solve(pde: LinearPDE, ansatz: Ansatz) -> list[Solution]:
    """A basis over the constants, for generic values of them, lowest degree first.

    If the trial functions are dependent, so may the result be: pass it through `independent`.
    """
    for seed in range(MOST_PRIMES):
        matrix = CoefficientMatrix(pde, ansatz, seed)
        basis = [matrix.lift(vector) for vector in matrix.modular_nullspace()]
        if None not in basis:
            return [solution for solution in basis if solution]
    raise Undecided("the solutions modulo a prime could not be lifted")


def particular(pde: LinearPDE, ansatz: Ansatz) -> Solution | None:
    """One solution of equations with right sides, in the earliest trial functions that will do."""
    matrix = CoefficientMatrix(pde, [*ansatz, *later(later([single({UNIT: pde.field.one})]))])
    for vector in matrix.modular_nullspace()[-1:]:
        if matrix.width - 1 in vector and (solution := matrix.lift(vector)):
            return unscaled(solution)
    return None


def independent(pde: LinearPDE, solutions: Sequence[Solution]) -> list[Solution]:
    """Those that are not constant combinations of earlier ones."""
    vectors = [[s.get(f, pde.field.zero) for f in pde.unknowns] for s in solutions]
    return [solutions[k] for k in independent_places(pde.variables, vectors)]


def independent_places(variables: Sequence[Symbol], vectors: Sequence[Sequence[Element]]) -> list[int]:
    """The places of those vectors of functions that are not constant combinations of earlier ones."""
    if not vectors:
        return []
    field, unknowns = vectors[0][0].field, [Unknown("f", tuple(variables)) for _ in vectors[0]]
    vanishing = LinearPDE.of(field, variables, (Linear.of(field, f) for f in unknowns))
    columns = [single({f: x for f, x in zip(unknowns, vector) if x}) for vector in vectors]
    dependent = set(map(max, CoefficientMatrix(vanishing, columns).modular_nullspace()))
    return [k for k in range(len(vectors)) if k not in dependent]


class CoefficientMatrix:
    """A column for each trial function, by rising degree, and a row for each monomial of each equation.

    An entry is a sum of terms of the cleared equations, each times an integer that comes from differentiating.
    """

    def __init__(self, pde: LinearPDE, ansatz: Ansatz, seed: int = 0) -> None:
        self.pde, self.ansatz, self._rng = pde, ansatz, Random(seed)
        self._trial = np.repeat(np.arange(len(ansatz)), [len(trial.exponents) for trial in ansatz])
        self._starts = np.searchsorted(self._trial, np.arange(len(ansatz) + 1))
        degrees = [trial.degree + abs(trial.exponents).sum(axis=1) for trial in ansatz]
        self._order = np.argsort(np.concatenate([self._trial[:0], *degrees]), kind="stable")
        self.width = len(self._order)
        self._read_terms()
        self._spread_terms()

    def _read_terms(self) -> None:
        field, ring = self.pde.field, self.pde.field.ring
        self._parts: list[tuple[int, int, Partial]] = []
        polys = []
        jets = _SeedDerivatives(self.ansatz)
        for number, equation in enumerate(self.pde.equations.values()):
            parts = jets.apply(equation)
            self._parts += [(number, trial, partial) for trial, partial in parts]
            polys += (cleared := over_common_denominator(field, parts.values())[0])
            field.spend(TERM_WORK * sum(map(len, cleared)))
        self._part = np.repeat(np.arange(len(polys)), [len(poly) for poly in polys])
        self._coefficients = [c for poly in polys for c in poly.coeffs()]
        self._monomials = ring.exponents(*map(ring.current, polys))  # differentiating may have widened the ring
        variables = set(self.pde.variables)
        self._constant = np.array([g.symbols.isdisjoint(variables) for g in ring.generators])

    def _spread_terms(self) -> None:
        # A random linear hash labels the monomials, so that shifting exponents is adding labels.
        count, rng = len(self._constant), np.random.default_rng(self._rng.getrandbits(32))
        labels = rng.integers(-(2**63), 2**63, count + len(self.pde.equations))
        by_generator, by_equation = labels[:count] * ~self._constant, labels[count:]
        equation, trial_of = np.array([part[:2] for part in self._parts], dtype=int).reshape(-1, 2)[self._part].T
        base = self._monomials @ by_generator + by_equation[equation]
        column_of = np.argsort(self._order)
        alike: dict[tuple[int, tuple[Generator, ...]], int] = {}  # trials with the same monomials go together
        kinds = [alike.setdefault((id(t.exponents), t.generators), k) for k, t in enumerate(self.ansatz)]
        kind_of, pieces = np.array(kinds, dtype=int)[trial_of], [(base[:0],) * 4]
        entries = 0
        for k in alike.values():
            trial, terms = self.ansatz[k], np.flatnonzero(kind_of == k)
            partials = [self._parts[i][2] for i in self._part[terms].tolist()]
            if not partials:
                continue
            self.pde.field.spend(int(ENTRY_WORK * len(terms) * len(trial.exponents)))
            if (entries := entries + len(terms) * len(trial.exponents)) > MOST_ENTRIES:
                raise TooLarge(f"the matrix of an ansatz would have more than {MOST_ENTRIES} entries")
            shifts = by_generator[[g.index for g in trial.generators]]
            distinct = {partial: i for i, partial in enumerate(dict.fromkeys(partials))}
            which = [distinct[partial] for partial in partials]
            weights = np.array([_falling(trial.exponents, partial) for partial in distinct])[which]
            lowered = np.array([shifts[list(partial)].sum() for partial in distinct])[which]
            i, j = np.nonzero(weights)
            rows = (base[terms] - lowered)[i] + (trial.exponents @ shifts)[j]
            pieces.append((rows, column_of[self._starts[trial_of[terms]][i] + j], terms[i], weights[i, j]))
        self._rows, self._columns, self._terms, self._weights = map(np.concatenate, zip(*pieces))

    @cached_property
    def _modular(self) -> tuple[Integers, int]:
        generators = self.pde.field.ring.generators
        used = [generators[i] for i in np.flatnonzero(self._constant & self._monomials.any(axis=0))]
        point = ModularPoint.draw(self._rng, used, PRIME_BITS)
        values = point.terms(self._coefficients, self._monomials, used).astype(np.int64)
        return values[self._terms] * self._weights % point.prime, point.prime

    def modular_nullspace(self) -> list[dict[int, int]]:
        values, prime = self._modular
        return modular_nullspace(self._rows, self._columns, values, self.width, prime, self.pde.field.spend)

    def exact_rows(self, entries: Integers | None = None) -> list[Row]:
        """The rows as polynomials in the constants, from all entries or from those chosen."""
        field, chosen = self.pde.field, slice(None) if entries is None else entries
        terms = self._terms[chosen]
        monomials = map(tuple, (self._monomials[terms] * self._constant).tolist())
        places = zip(self._rows[chosen].tolist(), self._columns[chosen].tolist())
        table: dict[int, dict[int, Counter[tuple[int, ...]]]] = {}
        for (i, j), monomial, term, weight in zip(places, monomials, terms.tolist(), self._weights[chosen].tolist()):
            table.setdefault(i, {}).setdefault(j, Counter())[monomial] += self._coefficients[term] * weight
        rows = ({j: Element(field, field.ring.polynomial(c.items())) for j, c in row.items()} for row in table.values())
        return [kept for row in rows if (kept := {j: x for j, x in row.items() if x})]

    def solution(self, vector: Row) -> Solution:
        """The function with these constant coefficients, by column."""
        places, terms = self._order[list(vector)], dict[int, list[tuple[list[int], Element]]]()
        for k, place, weight in zip(self._trial[places].tolist(), places.tolist(), vector.values()):
            terms.setdefault(k, []).append((self.ansatz[k].exponents[place - self._starts[k]].tolist(), weight))
        field, trials = self.pde.field, self.ansatz
        return combine((_polynomial(field, trials[k].generators, terms[k]), trials[k].seed) for k in sorted(terms))

    def lift(self, vector: dict[int, int]) -> Solution | None:
        """The exact solution with the same support, checked in the equations themselves."""
        for attempt in (self._reconstructed, self._eliminated):
            if (weights := attempt(vector)) is not None:
                solution = self.solution(dict(zip(vector, weights)))
                if self.pde.is_solved_by(solution):
                    return solution
        return None

    def _reconstructed(self, vector: dict[int, int]) -> Iterable[Element] | None:
        fractions: list[fmpq] = [reconstruct(residue, self._modular[1]) for residue in vector.values()]
        return None if any(q is None for q in fractions) else map(self.pde.field, fractions)

    def _eliminated(self, vector: dict[int, int]) -> Iterable[Element] | None:
        """Exact elimination on the support alone, and on just enough rows, the shortest, to fix the vector."""
        place = {column: j for j, column in enumerate(vector)}
        entries = np.flatnonzero(np.isin(self._columns, list(vector)))
        _, rows, lengths = np.unique(self._rows[entries], return_inverse=True, return_counts=True)
        rows = np.argsort(np.argsort(lengths, kind="stable"))[rows]
        values, prime = self._modular
        transposed = nmod_mat(len(place), len(lengths), prime)
        for i, j, value in zip(rows.tolist(), self._columns[entries].tolist(), values[entries].tolist()):
            transposed[place[j], i] += value
        needed = entries[np.isin(rows, pivots(*transposed.rref()))]
        exact = [{place[j]: x for j, x in row.items()} for row in self.exact_rows(needed)]
        is_dense = sum(map(len, exact)) > DENSE * len(place)
        are_numbers = is_dense and all(x.number is not None for row in exact for x in row.values())
        basis = (_nullspace_of_numbers if are_numbers else nullspace)(self.pde.field, exact, len(place))
        return primitive(array(basis[0])) if len(basis) == 1 else None


def _nullspace_of_numbers(field: Field, rows: Sequence[Row], columns: int) -> list[Array]:
    """By FLINT, which spares the gcds of fractions that grow to thousands of digits, as those of floats do."""
    field.spend(columns**3 // DENSE)
    matrix = fmpq_mat(len(rows), columns)
    for i, row in enumerate(rows):
        for j, x in row.items():
            matrix[i, j] = x.number
    reduced, rank = matrix.rref()
    kept = ({j: field(x) for j, x in enumerate(row) if x} for row in reduced.tolist()[:rank])
    return nullspace(field, kept, columns)


class _SeedDerivatives:
    """Derivatives of seed * monomial, as combinations of the monomial's own derivatives by its generators."""

    def __init__(self, ansatz: Ansatz) -> None:
        self._ansatz, self._rates = ansatz, cache(_rates)
        self._using: dict[Unknown, list[int]] = {}
        self._known: dict[tuple[int, Unknown, tuple[Symbol, ...]], dict[Partial, Element]] = {}
        for k, trial in enumerate(ansatz):
            for unknown, value in trial.seed.items():
                self._using.setdefault(unknown, []).append(k)
                self._known[k, unknown, ()] = {(): value}

    def apply(self, equation: Linear) -> dict[tuple[int, Partial], Element]:
        pairs: dict[tuple[int, Partial], list[tuple[Element, Element]]] = {}
        for (unknown, by), coefficient in equation.terms.items():
            for k in self._using.get(unknown, ()):
                for partial, value in self._derivative(k, unknown, by).items():
                    pairs.setdefault((k, partial), []).append((coefficient, value))
        return {key: total for key, terms in pairs.items() if (total := equation.field.dot(terms))}

    def _derivative(self, k: int, unknown: Unknown, by: tuple[Symbol, ...]) -> dict[Partial, Element]:
        if (k, unknown, by) not in self._known:
            result: dict[Partial, Element] = {}
            rates = self._rates(self._ansatz[k].generators, by[-1])
            for partial, value in self._derivative(k, unknown, by[:-1]).items():
                raised = [(tuple(sorted((*partial, i))), value * rate) for i, rate in rates]
                for key, term in [(partial, value.diff(by[-1])), *raised]:
                    if term:
                        result[key] = result[key] + term if key in result else term
            self._known[k, unknown, by] = result
        return self._known[k, unknown, by]


def _polynomial(field: Field, generators: Sequence[Generator], terms: list[tuple[list[int], Element]]) -> Element:
    slots, table = [field.ring.slot(g) for g in generators], {}
    for row, weight in terms:
        if (number := weight.number) is None or min(row, default=0) < 0:
            return field.dot((c, field.monomial(generators, powers)) for powers, c in terms)
        monomial = [0] * field.ring.capacity
        for slot, k in zip(slots, row):
            monomial[slot] = k
        table[tuple(monomial)] = number
    return Element(field, field.ring.context.from_dict(table))


def _rates(generators: Sequence[Generator], x: Symbol) -> list[tuple[int, Element]]:
    return [(i, g.differentiate(x)) for i, g in enumerate(generators) if x in g.symbols]


def _falling(exponents: Integers, partial: Partial) -> Integers:
    """The integer that this derivative brings down from each monomial."""
    weights = np.ones(len(exponents), dtype=np.int64)
    for place, i in enumerate(partial):
        weights *= exponents[:, i] - partial[:place].count(i)
    return weights
