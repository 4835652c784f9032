"""`solve` and `verify`, where only the paths are to be the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import cast

from helmholtz.claims.check import check
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Answer, Witness
from helmholtz.inverse.claims.lagrangians import Examined, WrittenLagrangian
from helmholtz.inverse.claims.paths import ChangesTime, IsSquare
from helmholtz.inverse.formulations.paths import Squared
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import TimeChange
from helmholtz.inverse.solve import answers
from helmholtz.mechanics.paths import Paths
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.search import Search
from helmholtz.questions.solution import Part, Presenter
from helmholtz.results.solve import Solution
from helmholtz.results.system import SystemView
from helmholtz.results.verify import Verification


def solutions(problem: Problem, question: Question, view: SystemView) -> Iterator[Solution]:
    present, search = _Presenter(problem, question, view), Search(question.space.field)
    for answer in question.space.field.exploring(answers(question, search)):
        yield (result := present(answer))
    if search.abandoned and answer.decision.exists is not False and not answer.witnesses:
        yield replace(result, abandoned=search.abandoned)


@dataclass
class _Presenter(Presenter):
    _times: dict[int, Verified[TimeChange]] = field(default_factory=dict)  # by the id of a witness that is kept

    def _lagrangian(self, witness: Witness) -> Verified[WrittenLagrangian]:
        if isinstance(witness, Squared) and id(witness) not in self._lagrangians:
            claim = IsSquare(self.question, witness, names_singular_constants=False, root=witness.root)
            self._lagrangians[id(witness)] = witness, check(claim)
        return super()._lagrangian(witness)

    def _alternatives(self, answer: Answer) -> Iterator[Part]:
        """Pairs of such Lagrangians give no integrals of the motion as typed. Each has its time."""
        paths = cast(Paths, self.question.system)
        for witness in answer.witnesses:
            if id(witness) not in self._times:
                self._times[id(witness)] = check(ChangesTime(paths, witness.lagrangian))
        times = [self._times[id(witness)] for witness in answer.witnesses]
        yield {"time_changes": tuple(claim.statement for claim in times)}, times


def examined(candidate: Examined) -> Examined:
    """An F of degree one stands for F^2/2. So does the Lagrangian of the graphs y(x), where x is the time."""
    if candidate.dissipation is not None:
        raise InputError("a `dissipation` does not go with `paths`; leave one of them out")
    paths = cast(Paths, candidate.system)
    problem, lagrangian = candidate.problem, candidate.lagrangian
    space, typed = paths.space, paths.field(lagrangian)
    if problem.is_of_graphs and not typed.depends_on(space.time, space.velocities[0]):
        return Examined(problem, paths, paths.homogenised(typed, 0).expr() ** 2 / 2, None)
    return Examined(problem, paths, lagrangian**2 / 2 if paths.degree(typed) == 1 else lagrangian, None)


def with_time(result: Verification, candidate: Examined) -> Verification:
    paths = cast(Paths, candidate.system)
    if not (candidate.is_valid and paths.degree(candidate.witness.lagrangian) == 2):
        return result
    with paths.field.tentatively():
        time = check(ChangesTime(paths, candidate.witness.lagrangian))
    return result._with(time, time_change=time.statement)
