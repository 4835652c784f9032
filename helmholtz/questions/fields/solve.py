"""`solve`: a verified Lagrangian density of low order, with its multiplier."""

from collections.abc import Iterator
from dataclasses import replace

from helmholtz.claims.check import Definition, check
from helmholtz.fields.claims.lagrangians import Decided, Gives
from helmholtz.fields.dissipation import is_driving
from helmholtz.fields.inquiry import Answer, Inquiry
from helmholtz.fields.reasons import Driving
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.fields.posing import consistent, echo
from helmholtz.results.fields import FieldSolution
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[FieldSolution | SystemView]:
    inquiry = Inquiry(consistent(problem))
    yield (view := echo(inquiry.system))
    for answer in inquiry.answers():
        decided = check(Decided(inquiry.system, answer))
        # The identity is a multiplier of every class, but its Lagrangian may hold the time.
        as_written = False if answer.decision.exists is False and not problem.options.autonomous else None
        result = FieldSolution(system=view, **decided.statement, as_written=as_written, _claims=(decided,))
        yield result if answer.lagrangian is None else _with_lagrangian(result, answer)
    if answer.lagrangian is None:
        yield replace(_with_multiplier(result, answer), abandoned=inquiry.abandoned)


def _with_lagrangian(result: FieldSolution, answer: Answer) -> FieldSolution:
    assert answer.lagrangian is not None
    found = check(Gives(answer.system, answer.lagrangian, answer.dissipation))
    stated, friction = found.statement, found.statement["dissipation"]
    return result._with(
        found,
        lagrangians=(stated["lagrangian"],),
        dissipation=friction,
        dissipations=() if friction is None else (friction,),
        multiplier=stated["multiplier"],
        as_written=stated["as_written"] and not answer.substitution,
        remarks=(Driving(),) if answer.dissipation and is_driving(answer.system, answer.dissipation) else (),
    )


def _with_multiplier(result: FieldSolution, answer: Answer) -> FieldSolution:
    """One that the verdict has checked, but whose Lagrangian was not found."""
    system = answer.system
    if answer.multiplier is None or (matrix := system.relation(-answer.multiplier @ system.cleared).multiplier) is None:
        return result
    found = check(Definition(lambda write: write.matrix(matrix), defines="multiplier"))
    return result._with(found, multiplier=found.statement)
