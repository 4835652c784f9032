"""`solve`: Lagrangians in closed form, best first."""

from collections.abc import Iterator
from dataclasses import replace

from helmholtz.algebra.kinks import kinks
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Answer
from helmholtz.inverse.claims import elements_of
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import answers, natural_dissipative_form
from helmholtz.mechanics.lagrangian import discontinuities, restricted_hessian
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import Decision
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import Result, assumptions
from helmholtz.questions.solution import Approximate, Definiteness, DissipativeForm, Presenter, Solution
from helmholtz.results.system import SystemView
from helmholtz.views.checks import plots_of
from helmholtz.views.document import Plot

LONGEST_FORCE = 40  # terms; beyond it a dissipative form is too long to offer unasked


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    question, options = Question.of(problem), problem.options
    dynamics = question.dynamics
    yield (system := system_view(problem, dynamics.sode))
    if problem.two_form:
        question.check_two_form()
    if options.positive and options.sparse:
        raise InputError("`positive` and `sparse` each choose the Lagrangian; give one of them")
    yield "looking for Lagrangians"
    present = Presenter(problem, question, system)
    for answer in dynamics.sode.field.exploring(answers(question)):
        # Until it has been tested, no Lagrangian may pass for a positive one.
        yield (
            result := present(
                replace(answer, witnesses=(), family=None, unintegrated=()) if options.positive else answer
            )
        )
    if answer.witnesses and (options.positive or options.sparse):
        answer, result = _chosen(answer, present)
        yield result
    if _wants_dissipative_form(answer, present):
        yield (result := _with_dissipative_form(result, present))
    settled = result.lagrangians or answer.decision.exists is False or result.positive
    if not (settled or kinks(dynamics.sode.data) or dynamics.is_large or dynamics.sode.space.is_first_order):
        yield "fitting by least squares"
        answer, result = _fitted(answer, result, present)
        yield result
    if options.cross_check and answer.witnesses:
        yield "cross-checking"
        yield replace(result, cross_checks=cross_checks(dynamics, answer.witnesses[0], problem))


def with_fit(problem: Problem, result: Solution) -> Solution:
    """For equations that may be variational but for their rounding."""
    present = Presenter(problem, Question.of(problem), result.system)
    return _fitted(Answer(Decision(None, result.reason)), result, present)[1]


def plots(problem: Problem, result: Result) -> Iterator[Plot]:
    if not result.lagrangians:
        raise Undecided("there is no Lagrangian to compare the motion with")
    return plots_of(problem, result.lagrangians[0], result.dissipation)


def _chosen(answer: Answer, present: Presenter) -> tuple[Answer, Solution]:
    from helmholtz.inverse.physical.span import LagrangianSpan

    options, positive = present.problem.options, None
    with present.space.field.tentatively():
        span = LagrangianSpan(answer, present.question)
        if options.positive:
            answer, found, among = span.positive()
            positive = Definiteness(found.exists, found.proved, among)
        else:
            answer = span.sparsest()
    return answer, present(answer, positive=positive)


def _wants_dissipative_form(answer: Answer, present: Presenter) -> bool:
    """A plain search that ended with no Lagrangian, or with one that jumps, or whose Hessian is no metric."""
    if present.space.psi or present.problem.options.dissipative or present.problem.options.positive:
        return False
    if not present.dynamics.is_large and max(f.size for f in present.dynamics.sode.data) > LONGEST_FORCE:
        return False
    if not answer.witnesses or discontinuities(present.space, answer.witnesses[0].lagrangian):
        return True
    g = restricted_hessian(present.space, answer.witnesses[0].lagrangian)
    return any(entry.depends_on(present.space.time, *present.space.velocities) for entry in g.flat if entry)


def _with_dissipative_form(result: Solution, present: Presenter) -> Solution:
    with present.space.field.tentatively():
        witness = natural_dissipative_form(present.question)
    if witness is None or not any(w.dissipation for w in witness.parts):
        return result
    own = assumptions(present.space.field, elements_of([witness]))
    form = DissipativeForm(
        present.lagrangian(witness),
        present.dissipation(witness),
        tuple(a for a in own if a not in result.assumptions),
    )
    return replace(result, dissipative_form=form)


def _fitted(answer: Answer, result: Solution, present: Presenter) -> tuple[Answer, Solution]:
    from helmholtz.inverse.fit.approximate import approximate

    try:
        with present.space.field.tentatively():
            fit = approximate(present.question)
    except Undecided as why:
        return answer, replace(result, remarks=(*result.remarks, f"There is no numerical fit: {why}."))
    if fit is None:
        return answer, replace(result, remarks=(*result.remarks, "No numerical fit was good; try a smaller box."))
    if fit.promoted is None:
        box = {x.name: ends for x, ends in fit.box.items()}
        return answer, replace(result, approximate=Approximate(fit.lagrangian, fit.dissipation, box, fit.error))
    if not answer.decision.exists:
        reason = "a Lagrangian was found by least squares, made exact and verified"
        answer = replace(answer, decision=replace(answer.decision, exists=True, reason=reason, certificate=None))
    answer = replace(answer, witnesses=(fit.promoted,))
    return answer, present(answer, dissipative_form=result.dissipative_form)
