"""From each answer of the search for Lagrangians to the claims of a `Solution`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from helmholtz.claims.check import Definition, check
from helmholtz.claims.validity import where_defined
from helmholtz.claims.verified import Verified
from helmholtz.inverse.answer import Answer, Witness
from helmholtz.inverse.claims.lagrangians import IsLagrangian, WrittenLagrangian, constants_of_regularity
from helmholtz.inverse.claims.solution import AsWritten, IsFamily
from helmholtz.inverse.claims.verdict import Decided
from helmholtz.inverse.question import Question
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import Decision
from helmholtz.questions.mistyped import may_be_mistyped
from helmholtz.results.solve import GeneralSolution, Solution
from helmholtz.results.system import SystemView

Part = tuple[dict[str, Any], Sequence[Verified[Any]]]  # fields of a `Solution`, and the claims that state them


@dataclass
class Presenter:
    """Successive answers to one problem share their decision and their witnesses, and each is checked once."""

    problem: Problem
    question: Question
    view: SystemView
    _decided: tuple[Decision, Verified[Any]] | None = None
    _as_written: Verified[dict[str, Any]] | None = None
    _lagrangians: dict[int, tuple[Witness, Verified[WrittenLagrangian]]] = field(default_factory=dict)  # by id
    _regular: tuple[Witness, Verified[None]] | None = None

    def __call__(self, answer: Answer) -> Solution:
        with self.question.space.field.tentatively():  # restricting a Lagrangian to the constraints may take signs
            parts = [*self._witnessed(answer), *self._alternatives(answer), self._verdict(answer.decision)]
        return Solution(
            system=self.view,
            **{name: value for fields, _ in parts for name, value in fields.items()},
            remarks=tuple(r.statement if isinstance(r, Verified) else r for r in answer.remarks),
            _may_be_mistyped=may_be_mistyped(self.problem, self.question.system),
            _wanted=self.problem.options.at_least,
            _claims=tuple(claim for _, claims in parts for claim in claims),
            _parts=tuple(r for r in answer.remarks if isinstance(r, Verified)),
        )

    def _verdict(self, decision: Decision) -> Part:
        if self._decided is None or self._decided[0] is not decision:
            self._decided = decision, check(Decided(self.problem, self.question, decision))
        if self._as_written is None or decision.exists is False:
            self._as_written = check(AsWritten(self.problem, self.question, decision))
        decided = self._decided[1]
        return vars(decided.statement) | self._as_written.statement, [decided, self._as_written]

    def _witnessed(self, answer: Answer) -> Iterator[Part]:
        found = list(map(self._lagrangian, answer.witnesses))
        for g in answer.unintegrated:
            from helmholtz.inverse.claims.multipliers import IsMultiplier
            from helmholtz.inverse.unintegrated import by_quadrature

            found += filter(None, [by_quadrature(self.question, g)])
            if not found:
                yield {"multiplier": (multiplier := check(IsMultiplier(self.question, g))).statement}, [multiplier]
        written = [claim.statement for claim in found]
        dissipations = tuple(x.dissipation for x in written if self.problem.options.dissipative)
        fields = {
            "lagrangians": tuple(x.lagrangian for x in written),
            "hessians": tuple(x.hessian for x in written),
            "dissipation": next(iter(dissipations), None),
            "dissipations": dissipations,
            "lagrange_multipliers": tuple(x.lagrange_multipliers for x in written if x.lagrange_multipliers),
        }
        yield fields, [*found, *map(self._regularity, answer.witnesses[:1])]
        if answer.family:
            yield (family := check(IsFamily(self.question, answer.family))).statement, [family]

    def _lagrangian(self, witness: Witness) -> Verified[WrittenLagrangian]:
        if id(witness) not in self._lagrangians:
            claim = IsLagrangian(self.question, witness, names_singular_constants=False)
            self._lagrangians[id(witness)] = witness, check(claim)
        return self._lagrangians[id(witness)][1]

    def _regularity(self, first: Witness) -> Verified[None]:
        """Only the first Lagrangian confines the answer to the constants at which it is regular."""
        if self._regular is None or self._regular[0] is not first:
            region = where_defined([], constants_of_regularity(self.question.system, first))
            self._regular = first, check(Definition(lambda _: None, region))
        return self._regular[1]

    def _alternatives(self, answer: Answer) -> Iterator[Part]:
        question, system = self.question, self.question.system
        if self.problem.options.at_least == 1:
            return
        from helmholtz.inverse.alternatives import conserved_roots, pair_integrals
        from helmholtz.inverse.claims.multipliers import IsGeneral

        if question.is_free:
            pairs, roots = pair_integrals(system, answer.witnesses), conserved_roots(system, answer.witnesses)
            yield {"pair_integrals": {pair: claim.statement for pair, claim in pairs.items()}}, list(pairs.values())
            yield {"names": {name: claim.statement[0] for name, claim in roots.items()}}, list(roots.values())
        if answer.general:
            general = check(IsGeneral(question, answer.general, answer.decision))
            yield {"general": GeneralSolution(**general.statement)}, [general]
