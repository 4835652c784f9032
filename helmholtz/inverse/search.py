"""`classify` within an ansatz: the values of unknown constants for which it holds a Lagrangian."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elimination import refine
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.matrices import array, each, primitive
from helmholtz.algebra.ring import Generator
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.preferences import members_in_order, preferred_members
from helmholtz.inverse.question import Question
from helmholtz.mechanics.lagrangian import regularity
from helmholtz.mechanics.nonholonomy import tangency_defects
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.cases import WithinAnsatz
from helmholtz.pde.special import hidden
from helmholtz.pde.strata import Case, Examined, split
from helmholtz.pde.system import Solution
from helmholtz.pde.trials import Ansatz


@dataclass(frozen=True, kw_only=True)
class Solved(Case):
    """Witnesses that hold, and are regular, all over a `branch`, which contains the locus."""

    branch: Locus
    dimension: int  # of the multipliers within the ansatz, on the locus
    question: Question  # at its values
    witnesses: tuple[Witness, ...]


class Trials:
    """The ansatz of each degree for a question. With constraints, known forces or a given metric, L is mechanical."""

    def __init__(self, question: Question) -> None:
        self.question, self.space, self.field = question, question.space, question.space.field
        self.variables, self.posed = question.class_.space.variables, formulate(question).for_ansatz()
        self.pde, self._data, self._factors = self.posed.pde, question.system.data, question.factors
        self.counted = tuple(dict.fromkeys(f for m in self.pde.invertible for form in m.flat for f, _ in form.terms))

    @property
    def given(self) -> list[Element]:
        return [*self._data, *self._factors]

    @property
    def has_fields(self) -> bool:
        """Whether the magnetic and the electric field are unknowns beside the multiplier."""
        return len(self.counted) < len(self.pde.unknowns)

    def ansatz(self, degree: int) -> Ansatz:
        """Polynomial multipliers, also times each of the user's factors; for a mechanical L, polynomial fields too."""
        seeds = [s for f in (None, *self._factors) for s in trials.unit_seeds(self.pde, f)]
        seeds = [seed for k, seed in enumerate(seeds) if seed not in seeds[:k]]
        multipliers = [seed for seed in seeds if seed.keys() <= set(self.counted)]
        present = trials.generators_in(self._data, self.variables)
        fields = trials.polynomials(
            self.pde, (s for s in seeds if s not in multipliers), present, self.field_degree(degree)
        )
        return [*trials.polynomials(self.pde, multipliers, self._generators, degree), *trials.later(fields)]

    def size(self, degree: int) -> int:
        """About how many coefficients the multiplier has."""
        return len(self.counted) * (1 + len(self._factors)) * trials.count_monomials(self._generators, degree)

    def field_degree(self, degree: int) -> int:
        """Of the magnetic and the electric field: enough for the multiplier times the forces."""
        positions = [g.index for g in trials.generators_in(self._data, self.variables) if self._is_positional(g)]
        exponents = self.field.ring.exponents(*(x.numerator for x in self._data))[:, positions]
        return degree + int(exponents.sum(axis=1).max(initial=1))

    def unexamined(self, space: ParameterSpace) -> list[Generator]:
        """The functions of the variables that have an unknown inside, whose special values are not found."""
        return [g for g in hidden(space, self.given) if not g.symbols.isdisjoint(self.variables)]

    @cached_property
    def _generators(self) -> list[Generator]:
        allowed = {x for f in self.counted for x in f.variables}
        found = trials.generators_in([*map(self.field, self.variables), *self._data], self.variables)
        return [g for g in found if g.symbols.intersection(self.variables) <= allowed]

    def _is_positional(self, g: Generator) -> bool:
        return g.symbols.isdisjoint(self.space.velocities)


class Search(WithinAnsatz):
    def __init__(self, space: ParameterSpace, tried: Trials, degree: int) -> None:
        super().__init__(space, tried.pde, tried.ansatz(degree), tried.question.options.at_least)
        self.tried, self.question, self.variables = tried, tried.question, tried.variables

    def branches(self) -> tuple[list[Solved], list[Case]]:
        """Those that no wider one makes needless; and the cases that are left open, where there may be more."""
        *_, cases = split(self, [math.inf])
        found: list[Solved] = []
        solved = (case for case in cases if isinstance(case, Solved) and not case.locus.is_empty)
        for case in sorted(solved, key=lambda case: len(case.locus.values)):
            if not any(old.dimension >= case.dimension and old.branch.contains(case.locus) for old in found):
                found.append(case)
        unresolved = (case for case in cases if case.exists is None and case.is_defined and not case.locus.is_empty)
        return found, [case for case in unresolved if not any(old.branch.contains(case.locus) for old in found)]

    def start(self) -> Iterable[Locus]:
        """Where the equations make sense, and an extension is tangent to the constraints."""
        extension = self.question.system.extension
        defects = tangency_defects(self.question.space, extension) if extension else ()
        equations = [c for defect in defects for c in trials.coefficients_in(defect, self.variables)]
        return refine(self.space.whole.excluding(self._divisors(self.tried.given)), equations)

    def spanned(self, locus: Locus, basis: list[Solution]) -> Examined:
        """Witnesses for most of the locus, and the parts where they fail."""
        question = self.question.at(locus.values)
        invertible = tuple(each(lambda form: form.subs(locus.values), m) for m in self.pde.invertible)
        pde = replace(self.pde, invertible=invertible, unknowns=self.tried.counted)
        basis = ansatz.independent(pde, basis)
        preferred = preferred_members(question.system, pde, basis)
        members = list(islice(members_in_order(pde, preferred, basis), self.at_least))
        if len(members) < self.at_least:
            return Case(locus, False), []
        witnesses = tuple(filter(None, (self.tried.posed.witness(member, question) for member in members)))
        if len(witnesses) < len(members):
            raise Undecided("a multiplier has no Lagrangian in closed form")
        needed = [x for witness in witnesses for x in self._needed(question.system, witness)]
        cell = locus.excluding(needed)
        # A verified L holds wherever it is defined and regular, whatever the elimination assumed on its way.
        data = (x.subs(locus.values) for x in self.question.system.data)
        wider = Locus(self.space, locus.values).excluding([*self._divisors([*locus.values.values(), *data]), *needed])
        branch = wider if len(members) == 1 else cell
        case = Solved(cell, True, branch=branch, dimension=len(basis), question=question, witnesses=witnesses)
        return case, list(refine(locus, [self.space.field.product(cell.nonzero[len(locus.nonzero) :])]))

    def _needed(self, system: System, witness: Witness) -> Iterator[Element]:
        """Where none of these vanishes, the witness is defined and regular."""
        yield from self._divisors([witness.lagrangian, witness.dissipation or self.space.field.one])
        yield from map(self._certificate, regularity(system.space, witness.lagrangian))

    def _divisors(self, elements: Sequence[Element]) -> list[Element]:
        return list(map(self._certificate, divisors(elements)))

    def _certificate(self, f: Element) -> Element:
        """A coefficient of f, the likeliest to be non-zero: where it is, f is not the zero function."""
        coefficients = array(trials.coefficients_in(f, self.variables))
        rests = primitive(coefficients)
        costs = [(len(self.space.whole.open_factors(rest)), rest.size) for rest in rests]
        return coefficients[costs.index(min(costs))]
