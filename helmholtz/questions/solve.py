"""`solve`: Lagrangians in closed form, best first."""

from collections.abc import Iterator
from dataclasses import replace

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import depends_on
from helmholtz.algebra.pieces import Pieces
from helmholtz.claims.check import check
from helmholtz.claims.region import Region
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Answer
from helmholtz.inverse.damped import carries_known_forces, is_frictionless
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground
from helmholtz.inverse.solve import answers, decisions, natural_dissipative_form
from helmholtz.inverse.written import is_euler_lagrange_as_written
from helmholtz.mechanics.lagrangian import discontinuities, restricted_hessian
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.pde.search import Search
from helmholtz.pde.verdict import Decision
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.counting import IN_PASSING, with_freedom
from helmholtz.questions.echo import system_view
from helmholtz.questions.mistyped import GLANCE_WORK, has_doubtful_decimals, may_be_mistyped
from helmholtz.questions.solution import Presenter
from helmholtz.results.solve import Approximate, Definiteness, DissipativeForm, NoFit, Solution, Stage, Working
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView

LONGEST_FORCE = 40  # terms; beyond it a dissipative form is too long to offer unasked
MOST_PULLS = 6  # fractions in one force, beyond which that is so too if nothing rubs


def run(problem: Problem) -> Iterator[Solution | SystemView | Working]:
    question, options = Question.of(problem), problem.options
    system = question.system
    yield (view := system_view(problem, system))
    if problem.two_form:
        question.check_two_form()
    if options.positive and options.sparse:
        raise InputError("`positive` and `sparse` each choose the Lagrangian; give one of them")
    yield Working(Stage.SEARCH)
    if options.paths:
        from helmholtz.questions.paths import solutions

        yield from solutions(problem, question, view)
        return
    if (nearly := _but_for_rounding(problem, question, view)) is None:
        yield from _solutions(problem, question, view)
        return
    yield nearly
    for item in _solutions(problem, question, view) if _has_exact_one(question) else ():
        if isinstance(item, Solution):
            item = item._with_parts(*nearly._claims, repair=nearly.repair)
        yield item


def _solutions(problem: Problem, question: Question, view: SystemView) -> Iterator[Solution | Working]:
    system, options = question.system, problem.options
    present, search = Presenter(problem, question, view), Search(system.field)
    for answer in system.field.exploring(answers(question, search)):
        # Until it has been tested, no Lagrangian may pass for a positive one.
        untested = replace(answer, witnesses=(), family=None, unintegrated=())
        yield (result := present(untested if options.positive else answer))
    if (counted := with_freedom(problem, question, answer.decision, IN_PASSING)) is not answer.decision:
        answer = replace(answer, decision=counted)
        yield (result := present(replace(untested, decision=counted) if options.positive else answer))
    if answer.witnesses and (options.positive or options.sparse):
        answer, result = _chosen(answer, present)
        yield result
    if search.abandoned and _falls_short(result, question):
        yield (result := replace(result, abandoned=search.abandoned))
    if _wants_dissipative_form(answer, question):
        yield (result := _with_dissipative_form(result, answer, question))
    settled = result.lagrangians or answer.decision.exists is False or result.positive
    is_open = not (settled or kinks(system.flow.data) or system.space.is_first_order)
    if is_open and formulate(question).has_accelerations:
        yield Working(Stage.FIT)
        answer, result = _fitted(answer, result, present)
        yield result
    if options.cross_check and answer.witnesses:
        yield Working(Stage.CROSS_CHECK)
        yield replace(result, cross_checks=cross_checks(system, answer.witnesses[0], problem))


def with_fit(problem: Problem, result: Solution) -> Solution:
    """For equations that may be variational but for their rounding."""
    if not formulate(question := Question.of(problem)).has_accelerations:
        return result
    present = Presenter(problem, question, result.system)
    return _fitted(Answer(Decision(None, result.reason)), result, present)[1]


def _but_for_rounding(problem: Problem, question: Question, view: SystemView) -> Solution | None:
    options = problem.options
    if not (has_doubtful_decimals(problem) and may_be_mistyped(problem, question.system)):
        return None
    if options.positive or options.sparse or problem.two_form:
        return None
    if question.is_free and is_euler_lagrange_as_written(question.system):
        return None
    from helmholtz.questions.repair import of_rounding

    if (found := of_rounding(problem, question.class_)) is None:
        return None
    repair, verdict = found
    return Solution(
        system=view,
        **verdict.statement,
        reason=Because(Ground.ROUNDED),
        class_=None,
        freedom=None,
        certificate=None,
        as_written=None,
        repair=repair.statement,
        _claims=found,
    )


def _has_exact_one(question: Question) -> bool:
    """As a single equation has, and most linear systems, whatever their digits."""
    with attempt("the equations as typed"), question.space.field.working(GLANCE_WORK):
        return bool(next(question.space.field.exploring(decisions(question))).exists)
    return False


def _chosen(answer: Answer, present: Presenter) -> tuple[Answer, Solution]:
    from helmholtz.inverse.physical.span import LagrangianSpan

    with present.question.space.field.tentatively():
        span = LagrangianSpan(answer, present.question)
        answer, claim = span.positive() if present.problem.options.positive else (span.sparsest(), None)
        definite = check(claim) if claim else None
    if definite is None:
        return answer, present(answer)
    result = present(answer)
    return answer, result._with_parts(definite, positive=Definiteness(**definite.statement))


def _falls_short(result: Solution, question: Question) -> bool:
    """Whether it has fewer Lagrangians than were asked for, and than there may be."""
    return result.standing is not Standing.NO and len(result.lagrangians) < max(1, question.wanted(result.freedom))


def _wants_dissipative_form(answer: Answer, question: Question) -> bool:
    """A plain search that ended with no Lagrangian, or with one that jumps, or whose Hessian is no metric."""
    space, system = question.space, question.system
    if space.psi or question.options.dissipative or question.options.positive:
        return False
    if max(f.size for f in system.flow.data) > LONGEST_FORCE and formulate(question).has_accelerations:
        return False
    if _is_long_and_static(system):  # a D would only collect the forces that have no potential, one by one
        return False
    if not answer.witnesses or discontinuities(space, answer.witnesses[0].lagrangian):
        return True
    if carries_known_forces(question, answer.witnesses[0]):
        return True
    g = restricted_hessian(space, answer.witnesses[0].lagrangian)
    return depends_on(g, (space.time, *space.velocities))


def _is_long_and_static(system: System) -> bool:
    sums = list(map(Pieces.of, system.flow.forcing))
    is_long = any(len(f.terms) > MOST_PULLS for f in sums)
    rates = {system.space.time, *system.space.velocities}
    return is_long and system.forces is None and all(rates.isdisjoint(x.symbols) for x in system.flow.data)


def _with_dissipative_form(result: Solution, answer: Answer, question: Question) -> Solution:
    with question.space.field.tentatively():
        claim = natural_dissipative_form(question)
    if claim is None or any(is_frictionless(question, first, claim.witness) for first in answer.witnesses[:1]):
        return result
    found = check(claim)
    region = result.region & found.region & Region(found.region.where)
    own = tuple(a for a in region.conditions if a not in result.assumptions)
    form = DissipativeForm(found.statement.lagrangian, found.statement.dissipation, own)
    is_needed = any(carries_known_forces(question, first) for first in answer.witnesses[:1])
    leads = is_needed and not carries_known_forces(question, claim.witness)
    return result._with_parts(found, dissipative_form=form, _form_leads=leads)


def _fitted(answer: Answer, result: Solution, present: Presenter) -> tuple[Answer, Solution]:
    from helmholtz.inverse.fit.approximate import approximate

    question = present.question
    try:
        with question.space.field.tentatively():
            fit = approximate(question)
    except Undecided as why:
        return answer, replace(result, remarks=(*result.remarks, NoFit(why.reason)))
    except TimeoutError:
        return answer, replace(result, complete=False)
    if fit is None:
        return answer, replace(result, remarks=(*result.remarks, NoFit()))
    if fit.promoted is None:
        box = {x.name: ends for x, ends in fit.box.items()}
        shown = Approximate(fit.lagrangian, fit.dissipation, box, fit.error)
        return answer, replace(result, approximate=shown, complete=fit.complete)
    if not answer.decision.exists:
        answer = replace(
            answer, decision=question.witnessed(Decision(True, Because(Ground.FOUND_BY_FIT)), fit.promoted)
        )
    answer = replace(answer, witnesses=(fit.promoted,))
    promoted = present(answer)
    promoted = promoted._with_parts(*result._parts, dissipative_form=result.dissipative_form)
    is_short = _falls_short(promoted, question)
    return answer, replace(promoted, abandoned=result.abandoned) if is_short else promoted
