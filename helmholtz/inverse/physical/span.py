"""Physical choices within a family of Lagrangians: a positive-definite member, or the sparsest one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from helmholtz.algebra.matrices import Array
from helmholtz.claims.check import Claim
from helmholtz.claims.writing import Writer
from helmholtz.inverse.answer import Answer, Witness
from helmholtz.inverse.choose import beside_mass, masses_as_typed, natural_scale
from helmholtz.inverse.physical.convex import Positivity, positive_member
from helmholtz.inverse.physical.sparsest import sparsest_member
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import DefinitenessOpen, Searched, Span, Sparsest
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.pde import ansatz
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, evaluate, unscaled
from helmholtz.reason import Reason


@dataclass(frozen=True, eq=False)
class Definite(Claim[dict[str, Any]]):
    """A span of multipliers has a positive-definite member, or has none."""

    found: Positivity
    among: Span

    def holds(self) -> bool:
        if not (self.found.member or self.found.certificate):
            return self.found.exists is None
        return self.found.members is not None and self.found.members.confirms(self.found)

    def statement(self, write: Writer) -> dict[str, Any]:
        return {"exists": self.found.exists, "proved": self.found.proved, "among": self.among}

    def denials(self, statement: dict[str, Any]) -> Collection[str]:
        return ["positive"] if self.found.exists is False else []


class LagrangianSpan:
    """The Lagrangians of an answer, each with its dissipation function, as the solutions of a linear problem."""

    def __init__(self, answer: Answer, question: Question) -> None:
        self.answer, self.question, space = answer, question, question.class_.space
        self._unknowns = Unknown("L", space.variables), Unknown("D", space.variables)
        self._hessian: Array = restricted_hessian(space, Linear.of(space.field, self._unknowns[0]))
        family, is_scaled = answer.family, question.is_scaled
        whole = answer.witnesses
        if family:
            whole = (family.fixed(),) if is_scaled else ()
        self.basis = [
            {**self._solution(w), **{UNIT: space.field.one}} if is_scaled else self._solution(w) for w in whole
        ]
        self.basis += map(self._solution, family.parts() if family else ())
        # The multiple of what was given has to be positive too, so it joins the Hessian's diagonal.
        n = len(self._hessian)
        matrix = np.full((n + 1, n + 1) if is_scaled else (n, n), Linear(space.field))
        matrix[n:, n:], matrix[:n, :n] = Linear.of(space.field, UNIT), self._hessian
        self.pde = LinearPDE(
            space.field, space.variables, (*self._unknowns, *([UNIT] if is_scaled else [])), {}, (matrix,)
        )

    def positive(self) -> tuple[Answer, Definite]:
        """The answer with a definite Lagrangian or with none, and what is claimed."""
        space, remarks = self.question.class_.space, list[Reason]()
        constant = [
            s for s in self.basis if not any(g.symbols & set(space.variables) for g in evaluate(self._hessian, s).flat)
        ]
        spaces = {Span(is_constant=True): constant} if constant else {}
        if len(constant) < len(self.basis):
            spaces[Span(is_constant=False)] = self.basis
        findings = []
        for name, basis in spaces.items():
            found = self._as_typed(basis) or positive_member(self.pde, basis, space, self.question.options)
            remarks.append(Searched(name, found.remark))
            if found.member and (witness := self._witness(found.member)):
                return self._with([witness], remarks), Definite(found, name)
            if not found.member:
                findings.append((found, name))
        decided = [pair for pair in findings if pair[0].exists is False]
        found, name = (decided or findings or [(Positivity(None, DefinitenessOpen()), Span(is_constant=False))])[-1]
        return replace(self._with([], remarks), family=None), Definite(found, name)

    def _as_typed(self, basis: Sequence[Solution]) -> Positivity | None:
        """The first Lagrangian, if it lies in this span, has the masses that were typed, and is positive."""
        first, system = self.answer.witnesses[0], self.question.system
        g = beside_mass(system, restricted_hessian(self.question.space, first.lagrangian))
        if len(basis) == 1 or not any(np.array_equal(g, mass) for mass in masses_as_typed(system.mass)):
            return None
        member = {**self._solution(first), **({UNIT: self.pde.field.one} if self.question.is_scaled else {})}
        hessians = [list(evaluate(self._hessian, s).flat) for s in (*basis, member)]
        if len(basis) in ansatz.independent_places(self.pde.variables, hessians):
            return None
        found = positive_member(self.pde, [member], self.question.class_.space, self.question.options)
        return found if found.member else None

    def sparsest(self) -> Answer:
        member = sparsest_member(self.pde, self.basis)
        witness = self._witness(member) if member else None
        return self._with([witness], [Sparsest()]) if witness else self.answer

    def _solution(self, witness: Witness) -> Solution:
        return {f: x for f, x in zip(self._unknowns, (witness.lagrangian, witness.dissipation)) if x}

    def _witness(self, member: Solution) -> Witness | None:
        lagrangian, dissipation = map(unscaled(member).get, self._unknowns)
        if lagrangian is None:
            return None
        if len(self.basis) == 1 and self.answer.witnesses[0].combination:  # its terms that are kept apart go along
            return self.answer.witnesses[0].times(lagrangian / self.answer.witnesses[0].lagrangian)
        witness, natural = Witness(lagrangian, dissipation), natural_scale(self.question.system, lagrangian)
        if not self.question.is_scaled and natural.number and natural.number > 0:
            witness = witness.times(natural)
        return witness if self.question.accepts(witness) else None

    def _with(self, witnesses: Sequence[Witness], remarks: Sequence[Reason]) -> Answer:
        """The old remarks go, since they may speak of the old witnesses."""
        return replace(self.answer, witnesses=tuple(witnesses), unintegrated=(), remarks=tuple(remarks))
