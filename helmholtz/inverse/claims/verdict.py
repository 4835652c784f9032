"""There are Lagrangians of a class, and so many; or there are none."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from helmholtz.algebra.element import Element
from helmholtz.claims.check import Claim
from helmholtz.claims.readings import Readings
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, locally
from helmholtz.claims.verified import claimed
from helmholtz.claims.writing import Writer
from helmholtz.errors import TooLarge
from helmholtz.inverse.claims.lagrangians import equations_of
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.system import LinearPDE
from helmholtz.pde.verdict import EXACT, Decision, verdict_of
from helmholtz.reason import Reason

MOST_TESTED = 30  # equations; their conditions grow as the cube, and are then more than are ever prolonged


@dataclass(frozen=True)
class Judgement:
    """The fields of `results.judged.Judged`."""

    reason: str
    verdict: str = claimed()
    class_: Lagrangians = claimed()
    freedom: Mapping[str, int] | None = claimed()
    certificate: Mapping[str, Any] | None = claimed()


@dataclass(frozen=True, eq=False)
class Decided(Claim[Judgement]):
    """There are Lagrangians of the question's class, and so many; or there are none; or that is open."""

    problem: Problem
    question: Question
    decision: Decision
    provisos: tuple[Reason, ...] = ()

    def holds(self) -> bool:
        return self.decision.is_proved()

    def statement(self, write: Writer) -> Judgement:
        decision = self.decision
        verdict = verdict_of(decision.exists, self.question.options.dissipative)
        if decision.exists and self.problem.misfit is not None:  # it is for the fitted equations, and not the typed
            return Judgement(decision.reason, f"nearly-{verdict}", self.question.in_words(), decision.freedom, None)
        # An exact certificate has no ranks, by which one verdict could be told from another.
        certificate = {**EXACT, "verdict": verdict} if decision.certificate == EXACT else decision.certificate
        return Judgement(decision.reason, verdict, self.question.in_words(), decision.freedom, certificate)

    def subject(self) -> Iterable[Element]:
        return equations_of(self.question.system)

    def region(self) -> Region:
        return locally() & generically(self.problem) & Region(self.provisos)

    def denials(self, statement: Judgement) -> Collection[str]:
        if self.decision.exists is False:
            return ["verdict"]
        return ["freedom"] if self.decision.freedom else []

    def is_firm(self, readings: Readings) -> bool:
        from helmholtz.pde.firmness import is_firmly_singular

        if self.decision.exists:
            return not self.decision.is_counted_apart and has_firm_freedom(self.decision, readings)
        with conditions_of(questions_of(readings)) as (pde, *moved):
            return is_firmly_singular(pde, moved)


def questions_of(readings: Readings) -> Iterator[Question]:
    """For a test on the accelerations. Raises TooLarge at the first if they are too many or too long for that."""
    from helmholtz.inverse.obstructions.firmness import require_small

    for question in map(Question.of, readings.problems):
        require_small(question.system)
        yield question


def has_firm_freedom(decision: Decision, readings: Readings) -> bool:
    from helmholtz.inverse.obstructions.firmness import is_firmly_conformal
    from helmholtz.pde.firmness import is_firmly_bounded

    solved = [replace(question, as_typed=False) for question in questions_of(readings)]
    is_unique = decision.freedom == {"constants": 1} and solved[0].is_free
    if is_unique and is_firmly_conformal([question.system for question in solved]):
        return True
    with conditions_of(solved) as (pde, *moved):
        return is_firmly_bounded(pde, moved, decision.freedom or {})


@contextmanager
def conditions_of(questions: Iterable[Question]) -> Iterator[Sequence[LinearPDE]]:
    """With a bound on the work that is done with each."""
    from helmholtz.inverse.formulations import formulate
    from helmholtz.pde.firmness import prolonging

    posed = []
    for question in questions:
        if len(question.space.free) > MOST_TESTED:
            raise TooLarge(f"the conditions of more than {MOST_TESTED} equations are too many to test the rounding")
        posed.append(formulate(question))
    with prolonging(formulation.field for formulation in posed):
        yield [formulation.pde for formulation in posed]
