"""Equations X(f) = (known) for one function along some vector fields, closed under Lie brackets (Frobenius)."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, count, islice

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import array, solve
from helmholtz.errors import Undecided
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.system import Jet, Linear, LinearPDE, Solution, Unknown

MOST_SLICES = 60
MOST_FRONTS = 6
MOST_TRIALS = 8000


def eliminate(equations: Iterable[Linear], jets: Sequence[Jet]) -> tuple[dict[Jet, Linear], list[Linear]]:
    """Equations solved for as many of the jets as possible, and those that are then free of them all."""
    solved: dict[Jet, Linear] = {}
    rest = []
    for equation in equations:
        for jet in [jet for jet in solved if jet in equation.terms]:
            equation = equation - solved[jet] * equation.terms[jet]
        if present := [jet for jet in jets if jet in equation.terms and is_nonzero(equation.terms[jet])]:
            pivot = min(present, key=lambda jet: (len(equation.terms[jet].generators), equation.terms[jet].size))
            equation = equation / equation.terms[pivot]
            solved = {jet: row - equation * row.terms.get(pivot, 0) for jet, row in solved.items()} | {pivot: equation}
        elif equation:
            rest.append(equation)
    return solved, rest


@dataclass(frozen=True)
class Involutive:
    """`solved` has a solution f exactly where the other unknowns meet `conditions`."""

    unknown: Unknown
    variables: tuple[Symbol, ...]  # f's own, and those that it has as parameters
    solved: list[Linear]
    conditions: list[Linear]

    def solutions(self, basis: Sequence[Solution]) -> list[tuple[Solution, Element]]:
        """Combinations of a basis for the other unknowns, which are constants, each with an f in closed form."""
        found = [(others, self._by_quadrature(others)) for others in basis]
        failed = [others for others, f in found if f is None]
        return [(others, f) for others, f in found if f is not None] + (self._by_ansatz(failed) if failed else [])

    def _by_quadrature(self, others: Solution) -> Element | None:
        """The shortest f that depends on only as many variables as there are equations."""
        f, field = self.unknown, next(iter(others.values())).field
        sources, found = array(-row(others) for row in self.solved), []
        if not any(sources):
            return field.zero
        for kept in islice(combinations(f.variables, len(sources)), MOST_SLICES):
            matrix = array([[row.terms.get((f, (x,)), field.zero) for x in kept] for row in self.solved])
            slopes, dropped = solve(matrix, sources), set(f.variables) - set(kept)
            if slopes is not None and not any(s.depends_on(*s.symbols & dropped) for s in slopes):
                with suppress(Undecided):
                    found.append(potential(dict(zip(kept, slopes))))
        return min(found, key=lambda x: (any(g.is_integral for g in x.generators), x.size), default=None)

    def _by_ansatz(self, basis: Sequence[Solution]) -> list[tuple[Solution, Element]]:
        """Where some functions are constant along all the fields: an ansatz for the gradient of f."""
        f, field = self.unknown, self.solved[0].field
        slopes = {x: Unknown(f"{f.name}_{x}", self.variables) for x in f.variables}
        e = {x: Linear.of(field, slope) for x, slope in slopes.items()}
        rows = [
            Linear.gather(field, (((slopes[by[0]] if g is f else g, ()), c) for (g, by), c in row.terms.items()))
            for row in self.solved
        ]
        curls = [e[x].diff(y) - e[y].diff(x) for x, y in combinations(e, 2)]
        pde = LinearPDE(field, self.variables, tuple(slopes.values()), dict(zip(map(str, count()), rows + curls)))
        sources = [row(others) for row in self.solved for others in basis]
        known = [*sources, *(c for row in self.solved for (g, _), c in row.terms.items() if g is f)]
        divisors = dict.fromkeys((d, k) for x in sources for d, k in x.denominator.items())
        fronts = [field.one, *(Element(field, d.poly) ** -k for d, k in divisors)]
        fronts = [front for front in fronts if front == 1 or front.symbols & set(self.variables)][:MOST_FRONTS]
        seeds = [{slope: front} for front in fronts for slope in slopes.values()]
        generators = trials.generators_in([*map(field, f.variables), *known], self.variables)
        sizes = [d for d in range(6) if len(seeds) * trials.count_monomials(generators, d) <= MOST_TRIALS]
        late = [replace(trials.single(others), degree=9) for others in basis]
        space = [*trials.polynomials(pde, seeds, generators, max(sizes, default=0)), *late]
        matrix, found = ansatz.CoefficientMatrix(pde, space), list[tuple[Solution, Element]]()
        # The gradients of the functions that are constant along the fields come first, and are of no use.
        for vector in [v for v in matrix.modular_nullspace() if max(v) >= matrix.width - len(basis)]:
            if solution := matrix.lift(vector):
                with suppress(Undecided):
                    value = potential({x: solution.get(slope, field.zero) for x, slope in slopes.items()})
                    found.append(({g: c for g, c in solution.items() if not g.variables}, value))
        return found


def involutive_closure(
    equations: Iterable[Linear], f: Unknown, absent: Collection[Symbol] = (), parameters: Sequence[Symbol] = ()
) -> Involutive:
    """Equations in the first derivatives of f and in other unknowns, none of which depends on `absent`."""
    jets = [(f, (x,)) for x in f.variables]
    solved, conditions = eliminate((part for equation in equations for part in equation.split(absent)), jets)
    while True:
        rows = list(solved.values())
        brackets = (_along(a, f, b) - _along(b, f, a) for a, b in combinations(rows, 2))
        solved, further = eliminate([*rows, *brackets], jets)
        if len(solved) == len(rows):
            return Involutive(f, (*parameters, *f.variables), rows, conditions + further)


def _along(row: Linear, f: Unknown, equation: Linear) -> Linear:
    """The derivative of an equation along the vector field of `row`."""
    return sum((equation.diff(by[0]) * c for (g, by), c in row.terms.items() if g is f), equation * 0)
