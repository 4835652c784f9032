"""The values of unknown constants for which equations have a Lagrangian within an ansatz."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elimination import Locus, branches, refine
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.matrices import array, each, primitive
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.preferences import members_in_order, preferred_members
from helmholtz.inverse.question import Question
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import regularity
from helmholtz.mechanics.nonholonomy import tangency_defects
from helmholtz.pde import ansatz, trials
from helmholtz.pde.cases import Subcase, cases, specialised
from helmholtz.pde.trials import Ansatz


@dataclass(frozen=True)
class SolvedBranch:
    """Witnesses that hold, and are regular, all over a branch. `dimension` counts the multipliers at most points."""

    branch: Locus
    dimension: int
    dynamics: Dynamics
    witnesses: tuple[Witness, ...]


@dataclass(frozen=True)
class Survey:
    found: list[SolvedBranch]
    unresolved: list[Locus]  # where there may be more: equations were left unsolved, or no closed form was found


class ParameterSearch:
    """One question with unknown constants. With constraints, known forces or a given metric, L is mechanical."""

    def __init__(self, question: Question, unknowns: Sequence[Symbol]) -> None:
        self.question, self.dynamics, self.options, self.unknowns = (
            question,
            question.dynamics,
            question.options,
            unknowns,
        )
        self.space, self.field, self.variables = question.space, question.space.field, question.class_.space.variables
        self.posed = formulate(question).for_ansatz()
        self.pde, self._data, self._factors = self.posed.pde, self.dynamics.data, question.factors
        self._counted = tuple(dict.fromkeys(f for m in self.pde.invertible for form in m.flat for f, _ in form.terms))

    @property
    def has_fields(self) -> bool:
        """Whether the magnetic and the electric field are unknowns beside the multiplier."""
        return len(self._counted) < len(self.pde.unknowns)

    def up_to(self, degree: int) -> Survey:
        result, regions = Survey([], []), list[tuple[Locus, SolvedBranch]]()
        for case in cases(self.pde, self.ansatz(degree), self.unknowns, self._start(), self.options.at_least):
            regions += self._settled(case, result.unresolved)
        for cell, finding in sorted(regions, key=lambda pair: len(pair[0].values)):
            if not any(old.dimension >= finding.dimension and self._holds(old.branch, cell) for old in result.found):
                result.found.append(finding)
        left = [part for part in result.unresolved if not any(self._holds(old.branch, part) for old in result.found)]
        return replace(result, unresolved=left)

    def ansatz(self, degree: int) -> Ansatz:
        """Polynomial multipliers, also times each of the user's factors; for a mechanical L, polynomial fields too."""
        seeds = [s for f in (None, *self._factors) for s in trials.unit_seeds(self.pde, f)]
        seeds = [seed for k, seed in enumerate(seeds) if seed not in seeds[:k]]
        multipliers = [seed for seed in seeds if seed.keys() <= set(self._counted)]
        present = trials.generators_in(self._data, self.variables)
        fields = trials.polynomials(
            self.pde, (s for s in seeds if s not in multipliers), present, self.field_degree(degree)
        )
        return [*trials.polynomials(self.pde, multipliers, self._generators, degree), *trials.later(fields)]

    def size(self, degree: int) -> int:
        """About how many coefficients the multiplier has."""
        return len(self._counted) * (1 + len(self._factors)) * trials.count_monomials(self._generators, degree)

    def field_degree(self, degree: int) -> int:
        """Of the magnetic and the electric field: enough for the multiplier times the forces."""
        positions = [g.index for g in trials.generators_in(self._data, self.variables) if self._is_positional(g)]
        exponents = self.field.ring.exponents(*(x.numerator for x in self._data))[:, positions]
        return degree + int(exponents.sum(axis=1).max(initial=1))

    def caveats(self) -> list[str]:
        """Why the branches may not be all."""
        inside = closure(g for x in [*self._data, *self._factors] for g in x.generators)
        hidden = [g for g in inside if g.symbols & set(self.unknowns) and g.symbols & set(self.variables)]
        special = (f"special values of the unknowns in {g.expr} were not examined" for g in hidden)
        return [*special, *doubts([*self._data, *self._factors])]

    @cached_property
    def _generators(self) -> list[Generator]:
        allowed = {x for f in self._counted for x in f.variables}
        found = trials.generators_in([*map(self.field, self.variables), *self._data], self.variables)
        return [g for g in found if g.symbols.intersection(self.variables) <= allowed]

    def _is_positional(self, g: Generator) -> bool:
        return g.symbols.isdisjoint(self.space.velocities)

    def _start(self) -> Iterator[Locus]:
        """Where the equations make sense, and an extension is tangent to the constraints."""
        defects = tangency_defects(self.space, self.dynamics.extension) if self.dynamics.extension else ()
        equations = [c for defect in defects for c in trials.coefficients_in(defect, self.variables)]
        return branches(equations, self.unknowns, self._divisors([*self._data, *self._factors]))

    def _settled(self, case: Subcase, unresolved: list[Locus]) -> Iterator[tuple[Locus, SolvedBranch]]:
        """Witnesses for most of a case, and other ones for the parts where those fail."""
        branch = case.branch
        if case.basis is None or branch.residual:
            unresolved.append(branch)
            return
        try:
            question = self.question.at(branch.values)
            invertible = tuple(each(lambda form: form.subs(branch.values), m) for m in self.pde.invertible)
            whole = specialised(case.basis, branch.values)
        except ZeroDivisionError:
            return
        except Undecided:
            unresolved.append(branch)
            return
        pde = replace(self.pde, invertible=invertible, unknowns=self._counted)
        basis = ansatz.independent(pde, whole)
        preferred = preferred_members(question.dynamics, pde, basis)
        members = list(islice(members_in_order(pde, preferred, basis), self.options.at_least))
        if len(members) < self.options.at_least:
            return
        witnesses = tuple(filter(None, (self.posed.witness(member, question) for member in members)))
        if len(witnesses) < len(members):
            unresolved.append(branch)
            return
        needed = [x for witness in witnesses for x in self._needed(question.dynamics, witness)]
        cell = branch.excluding(needed, self.unknowns)
        # A verified L holds wherever it is defined and regular, whatever the elimination assumed on its way.
        defined = self._divisors([*branch.values.values(), *(x.subs(branch.values) for x in self._data)])
        wider = Locus(branch.values).excluding([*defined, *needed], self.unknowns)
        yield cell, SolvedBranch(wider if len(members) == 1 else cell, len(basis), question.dynamics, witnesses)
        for part in refine(branch, [self.field.product(cell.nonzero[len(branch.nonzero) :])], self.unknowns):
            yield from self._settled(Subcase(part, whole), unresolved)

    def _needed(self, dynamics: Dynamics, witness: Witness) -> Iterator[Element]:
        """Where none of these vanishes, the witness is defined and regular."""
        yield from self._divisors([witness.lagrangian, witness.dissipation or self.field.one])
        yield from map(self._certificate, regularity(dynamics.sode.space, witness.lagrangian))

    def _divisors(self, elements: Sequence[Element]) -> list[Element]:
        return list(map(self._certificate, divisors(elements)))

    def _certificate(self, f: Element) -> Element:
        """A coefficient of f, the likeliest to be non-zero: where it is, f is not the zero function."""
        coefficients = array(trials.coefficients_in(f, self.variables))
        rests = primitive(coefficients)
        costs = [(len(Locus().open_factors(rest, self.unknowns)), rest.size) for rest in rests]
        return coefficients[costs.index(min(costs))]

    def _holds(self, wide: Locus, cell: Locus) -> bool:
        """Whether the cell lies inside the wide branch."""
        with attempt("the comparison of two branches"), suppress(ZeroDivisionError):
            nonzero = (f.subs(cell.values) for f in wide.nonzero)
            differences = ((self.field(x) - value).subs(cell.values) for x, value in wide.values.items())
            return all(f and not cell.open_factors(f, self.unknowns) for f in nonzero) and not any(differences)
        return False
