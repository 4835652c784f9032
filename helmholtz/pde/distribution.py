"""Equations X(f) = (known) for one function along some vector fields, closed under Lie brackets (Frobenius)."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import array, solve
from helmholtz.errors import Undecided
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.system import Jet, Linear, LinearPDE, Solution, Unknown

MOST_SLICES = 60
MOST_MONOMIALS = 1500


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
    solved: list[Linear]
    conditions: list[Linear]

    def integrate(self, others: Solution) -> Element | None:
        """One solution f, given the other unknowns; None if no closed form is found."""
        sources = array(-row(others) for row in self.solved)
        if not any(sources):
            return sources[0]
        for unevaluated in (False, True):
            found = list(self._on_slices(list(sources), unevaluated)) or list(self._polynomial(list(sources)))
            if found:
                return min(found, key=lambda f: f.size)
        return None

    def _on_slices(self, sources: list[Element], unevaluated: bool) -> Iterator[Element]:
        """The solutions that depend on only as many variables as there are equations: one quadrature each."""
        f, zero = self.unknown, sources[0].field.zero
        for kept in islice(combinations(f.variables, len(sources)), MOST_SLICES):
            matrix = array([[row.terms.get((f, (x,)), zero) for x in kept] for row in self.solved])
            slopes = solve(matrix, array(sources))
            if slopes is not None and not any(
                s.depends_on(*(s.symbols & set(f.variables) - set(kept))) for s in slopes
            ):
                with suppress(Undecided):
                    yield potential(dict(zip(kept, slopes)), unevaluated=unevaluated)

    def _polynomial(self, sources: list[Element]) -> Iterator[Element]:
        f, field, scale = self.unknown, sources[0].field, Unknown("scale", ())
        along = (Linear(field, {jet: c for jet, c in row.terms.items() if jet[0] is f}) for row in self.solved)
        equations = {str(k): x - Linear.of(field, scale) * s for k, (x, s) in enumerate(zip(along, sources))}
        pde = LinearPDE(field, f.variables, (f, scale), equations)
        generators = trials.generators_in([*map(field, f.variables), *pde.coefficients()], f.variables)
        degree = max(d for d in range(7) if trials.count_monomials(generators, d) <= MOST_MONOMIALS)
        space = [*trials.polynomials(pde, [{f: field.one}], generators, degree), trials.single({scale: field.one})]
        return (s[f] / s[scale] for s in ansatz.solve(pde, space) if scale in s)


def involutive_closure(equations: Iterable[Linear], f: Unknown, absent: Collection[Symbol] = ()) -> Involutive:
    """Equations in the first derivatives of f and in other unknowns, none of which depends on `absent`."""
    jets = [(f, (x,)) for x in f.variables]
    solved, conditions = eliminate((part for equation in equations for part in equation.split(absent)), jets)
    while True:
        rows = list(solved.values())
        brackets = (_along(a, f, b) - _along(b, f, a) for a, b in combinations(rows, 2))
        solved, further = eliminate([*rows, *brackets], jets)
        if len(solved) == len(rows):
            return Involutive(f, rows, conditions + further)


def _along(row: Linear, f: Unknown, equation: Linear) -> Linear:
    """The derivative of an equation along the vector field of `row`."""
    return sum((equation.diff(by[0]) * c for (g, by), c in row.terms.items() if g is f), equation * 0)
