"""`repair`: a small change that makes the equations Euler-Lagrange, and the Lagrangian that they then have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Expr

from helmholtz.algebra.budget import attempt
from helmholtz.claims.check import Fields, check
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError
from helmholtz.inverse.claims.lagrangians import IsLagrangian
from helmholtz.inverse.claims.verdict import Decided
from helmholtz.inverse.energy_rate import is_passive
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.inverse.repair.claims import IsNearly, IsRepair, JudgedAsTyped
from helmholtz.inverse.repair.conditions import Friction
from helmholtz.inverse.repair.kinematics import with_plain_kinematics
from helmholtz.inverse.repair.mend import Mend
from helmholtz.inverse.repair.multiplier import (
    drops_friction,
    drops_friction_as_a_slip,
    is_likely_slip,
    may_be_needless,
    outweighs,
)
from helmholtz.inverse.repair.route import Repairs
from helmholtz.inverse.repair.statements import Repaired
from helmholtz.inverse.solve import answers, decisions
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.first_order import second_order
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.pde.verdict import Decision
from helmholtz.questions.mistyped import GLANCE_WORK, has_doubtful_decimals
from helmholtz.results.frozen import dumps
from helmholtz.results.repair import KeptFriction, NoSmallRepair, ReadAsKinematics, Repair, Repairing
from helmholtz.results.system import SystemView

MOST_SHOWN = 6  # repairs of one size
MOST_SIGNED = 12  # coordinates up to which the sign of friction's power is sought, by a dense elimination
MULTIPLIER_WORK = 20_000_000  # for a Lagrangian of the typed equations, which may make a repair needless: some seconds


def run(problem: Problem) -> Iterator[Repair | SystemView | Repairing]:
    if not problem.is_first_order:
        yield from _answers(_plain(problem.motion_alone()))
        return
    if not (problem.typed_decimals and (found := with_plain_kinematics(problem))):
        raise InputError("repair needs equations of second order; name half of the variables in `coordinates`")
    posed, warning = second_order(found[0]), ReadAsKinematics(tuple(found[1].items()))
    for item in _answers(_plain(posed)):
        yield (
            replace(item, warnings=(warning, *item.warnings), _posed=dumps(posed)) if isinstance(item, Repair) else item
        )


def _answers(problem: Problem) -> Iterator[Repair | SystemView | Repairing]:
    repairs = Repairs(problem)
    yield (view := SystemView.of(problem))
    yield Repairing()
    mends = repairs.smallest()
    result = blank = Repair(
        system=view,
        verdict="unknown",
        reason=NoSmallRepair(repairs.most_slips),
        _has_friction=repairs.has_friction and not problem.options.dissipative,
        _is_renumbered=bool(problem.definitions),
    )
    if found := _checked(mends, problem):
        result = replace(
            result,
            **vars(found[0].statement),
            verdict="ambiguous" if found[1:] else "repaired" if found[0].statement.changes else "needless",
            reason="",
            alternatives=tuple(other.statement for other in found[1:]),
            _is_indefinite=not mends[0].is_upright,
            _is_magnetic=mends[0].ledger.friction is Friction.GYROSCOPIC and not mends[0].slips,
            _is_passive=_is_passive(repairs.space, found[0].statement.dissipation),
            _claims=(found[0],),
            _parts=tuple(found[1:]),
        )
        yield result
    if (not found or (mends[0].slips and not is_likely_slip(mends[0]))) and (fit := _refitted(repairs, bool(found))):
        yield (result := replace(blank, **vars(fit.statement), verdict="repaired", reason="", _claims=(fit,)))
        if not has_doubtful_decimals(problem):  # short decimals may well be exact
            yield (result := _as_typed(result, problem, []))
    elif not found or may_be_needless(mends[0]):
        yield (result := _as_typed(result, problem, mends if found else []))
    needs_multiplier = not result.factors or (mends and (mends[0].is_scaled or not mends[0].is_upright))
    if result.verdict == "needless" and needs_multiplier and (found := _checked(repairs.as_they_stand(), problem)):
        yield replace(result, alternatives=tuple(other.statement for other in found), _parts=tuple(found))
    blames_friction = result.cause == "mistake" and any(map(drops_friction_as_a_slip, mends[:1]))
    shows_masses = len(problem.equations) > 1 and not repairs.ledgers[0].is_solved
    is_mixed = shows_masses and result.verdict == "needless" and not result.factors
    if result._has_friction and (blames_friction or is_mixed or result.verdict == "unknown"):
        yield from _with_friction(problem)
    elif result._has_friction and result.cause == "fit" and any(map(drops_friction, mends[:1])):
        # Light damping is as small as the noise of a fit. But in a fit the other numbers would be off too.
        yield from (kept for kept in list(_with_friction(problem))[-1:] if kept.cause != "fit")


def _is_passive(space: EvolutionSpace, dissipation: Expr | None) -> bool | None:
    """A wrong sign of a damper or of a back-EMF leaves a D, but one that feeds energy in."""
    if dissipation is None:
        return True
    if len(space.free) > MOST_SIGNED:
        return None
    with space.field.tentatively():
        return is_passive(space, space.field(dissipation))


def _with_friction(problem: Problem) -> Iterator[Repair]:
    """A damper is no slip, although no Lagrangian alone gives it."""
    for item in _answers(replace(problem, options=replace(problem.options, dissipative=True))):
        if isinstance(item, Repair) and item.lagrangians:
            yield replace(item, warnings=(KeptFriction(),))


def of_rounding(problem: Problem, class_: LagrangianClass) -> tuple[Verified[Repaired], Verified[Fields]] | None:
    """For `solve`: the repair and its verdict, if only the last digits keep the equations from being Euler-Lagrange."""
    with attempt("a repair of the last digits"), suppress(InputError):
        repairs = Repairs(_plain(problem), class_.space)
        if (mend := repairs.of_last_digits()) and mend.nudges and mend.is_upright:
            repair = IsRepair(mend, bool(problem.forces))
            if (nearly := IsNearly(repair, class_)).holds():
                return check(repair), check(nearly)
    return None


def _plain(problem: Problem) -> Problem:
    """A file's other options are for other verbs."""
    options = Options(dissipative=problem.options.dissipative, seed=problem.options.seed)
    return replace(problem, options=options, two_form={})


def _checked(mends: Sequence[Mend], problem: Problem) -> list[Verified[Repaired]]:
    found = []
    for mend in mends[:MOST_SHOWN]:
        with attempt("the Lagrangian of a repair"):
            found.append(check(IsRepair(mend, bool(problem.forces))))
    return found


def _refitted(repairs: Repairs, has_rival: bool) -> Verified[Repaired] | None:
    """A fit would pass over a slip in a small term, so against a slip it must also show a mass that was hidden."""
    if (refit := repairs.refit()) and (refit.is_mixed or not has_rival):
        from helmholtz.inverse.repair.refitted import IsRefit

        with attempt("the equations of a fitted Lagrangian"), repairs.space.field.working(MULTIPLIER_WORK):
            return check(IsRefit(refit))
    return None


def _as_typed(result: Repair, problem: Problem, mends: Sequence[Mend]) -> Repair:
    """What a multiplier does for the equations as they were typed. It may leave nothing to repair."""
    with attempt("the equations as typed"), suppress(InputError):  # a slip may have made their mass singular
        question = Question.of(problem)
        field = question.space.field
        if mends and is_likely_slip(mends[0]):
            with field.working(GLANCE_WORK):
                return _judged(result, problem, question, next(field.exploring(decisions(question))))
        with field.working(MULTIPLIER_WORK):
            for answer in field.exploring(answers(question)):
                result = _judged(result, problem, question, answer.decision)
                if answer.witnesses and (not mends or outweighs(question, answer.witnesses[0], mends[0])):
                    with field.tentatively():
                        found = check(IsLagrangian(question, answer.witnesses[0], with_hessian=False))
                    needless = Repair(
                        system=result.system,
                        verdict="needless",
                        lagrangians=(found.statement.lagrangian,),
                        dissipation=found.statement.dissipation,
                        _has_friction=result._has_friction,
                        _is_renumbered=result._is_renumbered,
                        _claims=(found,),
                    )
                    return _judged(needless, problem, question, answer.decision)
                if answer.witnesses or answer.decision.exists is False:
                    break
    if result.verdict == "unknown" and result.as_typed in ("variational", "dissipative"):
        return replace(result, verdict="needless", reason="")
    return result


def _judged(result: Repair, problem: Problem, question: Question, decision: Decision) -> Repair:
    if decision.exists is None or (not decision.exists and has_doubtful_decimals(problem)):
        return result
    judged = check(
        JudgedAsTyped(Decided(problem, question, decision), len(result.changes) * (result.cause == "mistake"))
    )
    return result._with(judged, **judged.statement)
