"""`hamiltonize`: a Poisson structure after a reduction, a gauge and a change of time, or the verdict on a proposal."""

from collections.abc import Iterator
from dataclasses import replace

from helmholtz.algebra.element import Element
from helmholtz.checks.reasons import Check
from helmholtz.claims.check import check
from helmholtz.claims.writing import quick
from helmholtz.errors import InputError
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.claims.scaling import ByTimeAlone, InNewTime, InvariantMeasure, reduced_system
from helmholtz.hamiltonian.claims.structure import Generates
from helmholtz.hamiltonian.flows import reduced_spaces
from helmholtz.hamiltonian.gauge import Gauged, searched
from helmholtz.hamiltonian.hamiltonization import time_change
from helmholtz.hamiltonian.proposal import ForFlow, ForSystem, Momenta, parts_of
from helmholtz.hamiltonian.reduction import Reduction, adapted_to, is_posed_for_bracket, reduction_of
from helmholtz.hamiltonian.scaling import invariant_density, reducing_multiplier
from helmholtz.inverse.own import with_own_lagrangian
from helmholtz.inverse.reasons import SeekingLagrangian
from helmholtz.inverse.state_space import phase_of
from helmholtz.inverse.supplied import with_lagrangian
from helmholtz.mechanics.construction import forward_system, plain_system
from helmholtz.mechanics.problem import Candidate, Problem
from helmholtz.mechanics.system import System
from helmholtz.questions.candidate import judgement
from helmholtz.questions.echo import system_view
from helmholtz.questions.flows import of_flow
from helmholtz.questions.structure import stages
from helmholtz.reason import Reason
from helmholtz.results.bracket import Bracket
from helmholtz.results.candidate import Judgement
from helmholtz.results.hamiltonize import (
    ByGaugeOrReduction,
    Generated,
    Hamiltonization,
    NotByTimeAlone,
    NotChaplygin,
    NothingToCheck,
    SeekingGauge,
)
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView

Answers = Iterator[Hamiltonization | Judgement | SystemView | Reason]


def run(problem: Problem) -> Answers:
    if problem.candidate and problem.candidate.integral is not None:
        raise InputError("a candidate `integral` is for `integrals`")
    if problem.bivector:
        raise InputError("a bivector to be tested against the motion goes in [candidate]")
    if problem.is_first_order:
        yield from _of_first_order(problem)
    elif problem.lagrangian is None and problem.equations:
        yield SeekingLagrangian()
        yield from _of_lagrangian(_with_a_lagrangian(problem), is_found=True)
    else:
        yield from _of_lagrangian(problem, is_found=False)


def _with_a_lagrangian(problem: Problem) -> Problem:
    """In the place of the equations. If the candidate holds momenta, only the equations' own will do."""
    if not (momenta := Momenta.of(problem, problem.candidate or Candidate()).every):
        return with_lagrangian(problem)
    try:
        return with_own_lagrangian(problem)
    except InputError as why:
        raise InputError(f"candidate: {min(momenta, key=str)} is a momentum, but {why}") from None


def _of_first_order(problem: Problem) -> Answers:
    flow, z = plain_system(problem, *parts_of(problem.candidate)).flow, problem.coordinates
    yield (view := SystemView.of(problem, rates={x: quick(flow[x]) for x in z}))
    if problem.candidate is not None:
        yield judgement(view, ForFlow.of(problem, problem.candidate, flow))
    else:
        yield from of_flow(problem, view, flow, [z], Generated(is_reduced=False), phase_of(problem, flow))


def _of_lagrangian(problem: Problem, is_found: bool) -> Answers:
    def view_of(problem: Problem, system: System) -> SystemView:
        return replace(system_view(problem, system), _is_found=is_found)

    system = adapted_to(forward_system(problem), problem.symmetry)
    if problem.candidate is not None:
        proposal = ForSystem.of(problem, problem.candidate, system)
        yield judgement(view_of(proposal.problem, proposal.system), proposal)
    elif is_posed_for_bracket(system, problem):
        reduction = reduction_of(system, problem)
        yield (view := view_of(problem, reduction.phase.system))
        is_meant = reduction.removed or not problem.constraints or not system.space.affgebroid.is_jet_bundle
        yield from (_of_reduction if is_meant else _of_any_reduction)(problem, view, system, reduction)
    else:
        yield (view := view_of(problem, system))
        spaces, reason = reduced_spaces(system, problem.symmetry), Generated(is_reduced=bool(system.space.solved))
        yield from of_flow(problem, view, system.regular_flow(), spaces, reason)


def _of_reduction(problem: Problem, view: SystemView, system: System, reduction: Reduction) -> Answers:
    """One that was named, or is Chaplygin's: first the verdict without a gauge, and then the structure."""
    for answer in _by_time_alone(problem, view, reduction):
        yield replace(answer, verdict="unknown") if answer.standing is Standing.NO else answer  # a gauge may yet help
    yield SeekingGauge()
    search = searched(system, problem.frame, reduction)
    if search.structure and answer.standing is Standing.NO:
        answer = replace(answer, reason=NotByTimeAlone(answer.reason))
    yield from _concluded(problem, answer, search)


def _of_any_reduction(problem: Problem, view: SystemView, system: System, whole: Reduction) -> Answers:
    """The search picks the reduction. The user did not ask about that one, so a no for it is no verdict."""
    yield SeekingGauge()
    search = searched(system, problem.frame, whole)
    *_, answer = _by_time_alone(problem, view, search.reduction)
    if answer.standing is Standing.NO:
        reason = ByGaugeOrReduction() if search.structure else NotChaplygin(len(search.tried))
        answer = replace(answer, verdict="unknown", reason=reason, obstruction=None)
    yield from _concluded(problem, replace(answer, by_time_alone=None), search)


def _concluded(problem: Problem, answer: Hamiltonization, search: Gauged) -> Iterator[Hamiltonization]:
    answer, reduction = replace(answer, tried=search.tried, abandoned=search.abandoned), search.reduction
    if search.structure is None:
        yield answer
        return
    phase = reduction.phase
    casimirs = Casimirs(search.structure.scaled, [p for p in phase.momenta if p not in reduction.removed])
    motion = reduction.bracket.hamiltonian_field(phase.hamiltonian)
    for structure, claims, abandoned in stages(Generates(problem, search.structure, motion, casimirs, phase)):
        claims = (*answer._claims, *claims)
        yield replace(answer, verdict="hamiltonizable", structure=structure, abandoned=abandoned, _claims=claims)


def _by_time_alone(problem: Problem, view: SystemView, reduction: Reduction) -> Iterator[Hamiltonization]:
    bracket, shape = reduction.bracket, reduction.shape
    multiplier, density = reducing_multiplier(bracket, shape), invariant_density(bracket, shape)
    claims = (
        reduced := check(reduced_system(problem, reduction)),
        verdict := check(ByTimeAlone(problem, reduction, multiplier)),
        measure := check(InvariantMeasure(problem, reduction, density)),
    )
    fields = reduced.statement | verdict.statement | measure.statement
    fields["bracket"] = Bracket(fields["bracket"], bracket.variables, problem.moving)
    yield (answer := Hamiltonization(system=view, **fields, _claims=claims))
    if (n := multiplier.function) is not None and reduction.is_chaplygin:
        changed = check(InNewTime(reduction, n, time_change(reduction, n)))
        yield (answer := replace(answer, **changed.statement, _claims=(*claims, changed)))
    if problem.options.cross_check:
        yield replace(answer, cross_checks=(_cross_check(reduction, n),))


def _cross_check(reduction: Reduction, multiplier: Element | None) -> Check:
    from helmholtz.checks.cross import check_multiplier  # SciPy is slow to import

    if multiplier is None:
        return Check("reducing multiplier", "not applicable", NothingToCheck(has_bracket=True))
    return check_multiplier(reduction.bracket, multiplier)
