"""`hamiltonize`: a Poisson structure after a reduction, a gauge and a change of time, or the verdict on a proposal."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.checks.reasons import Check
from helmholtz.claims.check import Fields, check
from helmholtz.claims.verified import Verified
from helmholtz.claims.writing import quick
from helmholtz.errors import InputError
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.canonical import AsWritten
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.claims.quotient import Reduces
from helmholtz.hamiltonian.claims.scaling import ByTimeAlone, InNewTime, InvariantMeasure, reduced_system
from helmholtz.hamiltonian.claims.structure import Generates
from helmholtz.hamiltonian.flows import Space, reduced_spaces
from helmholtz.hamiltonian.gauge import Gauged, by_shifts, searched
from helmholtz.hamiltonian.hamiltonization import time_change
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.proposal import ForFlow, ForSystem, Momenta, parts_of
from helmholtz.hamiltonian.quotient import Quotient
from helmholtz.hamiltonian.reasons import Seeking, Way
from helmholtz.hamiltonian.reduction import (
    ByInvariants,
    Reduction,
    adapted_to,
    is_posed_for_bracket,
    phase_space_of,
    reduction_of,
)
from helmholtz.hamiltonian.scaling import invariant_density, reducing_multiplier
from helmholtz.hamiltonian.structure import Structure
from helmholtz.hamiltonian.symmetries import is_by_generators
from helmholtz.inverse.own import with_own_lagrangian
from helmholtz.inverse.reasons import SeekingLagrangian
from helmholtz.inverse.state_space import phase_of
from helmholtz.inverse.supplied import with_lagrangian
from helmholtz.mechanics.construction import forward_system, of_first_order
from helmholtz.mechanics.problem import AUTO, Candidate, Problem, momentum
from helmholtz.mechanics.system import System
from helmholtz.pde.search import Search
from helmholtz.questions import quotients
from helmholtz.questions.candidate import judgement
from helmholtz.questions.echo import system_view
from helmholtz.questions.flows import Posed, of_flow
from helmholtz.questions.structure import reduced, stages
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
    SeekingSymmetry,
)
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView

LONG = 300  # terms of a bracket. Chaplygin's ball has 97 in Euler's angles, and thousands if those are mixed
LONGEST_MEASURE = 50_000  # terms on the way to it; the conditions for four trailers pass five million
SYMMETRY_WORK = 30_000_000  # to find symmetries that nobody asked for, and to reduce by them
Answers = Iterator[Hamiltonization | Judgement | SystemView | Reason]


def run(problem: Problem) -> Answers:
    if problem.candidate and problem.candidate.integral is not None:
        raise InputError("a candidate `integral` is for `integrals`")
    if problem.bivector:
        raise InputError("a bivector to be tested against the motion goes in [candidate]")
    if problem.candidate is not None and problem.symmetry and (problem.is_first_order or is_by_generators(problem)):
        raise InputError("symmetry: a candidate is tested in the variables as typed, and not on invariants")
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
    system, z = of_first_order(problem, *parts_of(problem.candidate)), problem.coordinates
    flow, relations = system.flow, system.space.relations
    yield (view := SystemView.of(problem, rates={x: quick(flow[x]) for x in z}))
    space = Space(VectorField(flow.field, {x: flow[x] for x in z}), relations)
    if problem.candidate is not None:
        yield judgement(view, ForFlow.of(problem, problem.candidate, flow, relations))
    elif problem.symmetry:
        yield from of_flow(problem, view, quotients.of_first_order(problem, space), Generated(is_reduced=False))
    else:
        written = None if relations.functions else AsWritten.of(space.motion)
        known = [_as_typed(problem, flow, space), written.structure if written else None]
        spaces = [replace(space, known=tuple(filter(None, known))), space.on_level()]
        yield from of_flow(problem, view, map(Posed, filter(None, spaces)), Generated(is_reduced=False), written)


def _as_typed(problem: Problem, flow: VectorField, space: Space) -> Structure | None:
    """That of equations which are mechanical as they were typed."""
    if (phase := phase_of(problem, flow)) is None or (matrix := phase.bracket()) is None:
        return None
    return Structure(Bivector(flow.field, space.variables, matrix, space.relations), phase.energy, flow.field.one)


def _of_lagrangian(problem: Problem, is_found: bool) -> Answers:
    def view_of(problem: Problem, system: System) -> SystemView:
        return replace(system_view(problem, system), _is_found=is_found)

    system = adapted_to(forward_system(problem), problem.symmetry)
    if problem.candidate is not None:
        proposal = ForSystem.of(problem, problem.candidate, system)
        yield judgement(view_of(proposal.problem, proposal.system), proposal)
    elif not is_posed_for_bracket(system, problem):
        yield (view := view_of(problem, system))
        yield from of_flow(problem, view, _driven(problem, system), Generated(is_reduced=bool(system.space.solved)))
    elif is_by_generators(problem):
        phase = phase_space_of(system, problem)
        yield (view := view_of(problem, system))
        yield SeekingSymmetry()
        yield from _by_generators(problem, view, phase)
    else:
        reduction = reduction_of(system, problem)
        yield (view := view_of(problem, reduction.phase.system))
        is_meant = bool(reduction.removed or not problem.constraints or not system.space.affgebroid.is_jet_bundle)
        yield from _for_all_values(problem, view, reduction, _by_shifts(problem, view, system, reduction, is_meant))


def _for_all_values(problem: Problem, view: SystemView, reduction: Reduction, generic: Answers) -> Answers:
    if not problem.unknowns:
        return generic
    from helmholtz.questions.special_structures import with_strata

    return with_strata(problem, reduction, _open(next(_by_time_alone(problem, view, reduction))), generic)


def _driven(problem: Problem, system: System) -> Iterator[Posed]:
    if is_by_generators(problem):
        yield from quotients.of_driven(problem, system, problem.symmetry)
        return
    yield from map(Posed, reduced_spaces(system, problem.symmetry))
    with attempt("a reduction by the symmetries"):
        for posed in quotients.of_driven(problem, system, [AUTO]):
            if posed.reduces and _is_news(problem, posed.reduces.quotient):
                yield posed


def _by_shifts(problem: Problem, view: SystemView, system: System, start: Reduction, is_meant: bool) -> Answers:
    """The verdict without a gauge comes first, if the reduction was named or is Chaplygin's; and then the structure.

    Where no shift of a coordinate gives one, the other symmetries may. They come first if the bracket is long, as it is
    in coordinates that hide one.
    """
    other = cache(partial(_by_any_symmetry, problem, start.phase))
    if problem.constraints and not problem.symmetry and sum(x.size for x in start.bracket.entries.values()) > LONG:
        yield SeekingSymmetry()
        if (search := other()) and search.structure:
            yield from _concluded(problem, _unasked(problem, view, search), search)
            return
    answer = None
    for answer in _by_time_alone(problem, view, start) if is_meant else ():
        yield _open(answer)
    yield SeekingGauge()
    search = failed = searched(system.field, by_shifts(system, problem.frame, start))
    if failed.structure is None:
        yield SeekingSymmetry()
        if more := other():
            tried, abandoned = (*failed.tried, *more.tried), (*failed.abandoned, *more.abandoned)
            search = replace(more, tried=tried) if more.structure else replace(failed, tried=tried, abandoned=abandoned)
    yield from _concluded(problem, _unasked(problem, view, search) if answer is None else answer, search)


def _by_any_symmetry(problem: Problem, phase: PhaseSpace) -> Gauged | None:
    """None unless one is found that does more than shift a coordinate, and leaves momenta and more than a plane."""
    search, found = Search(phase.field), list[Reduction]()
    with search.attempt(Seeking(Way.SYMMETRIES), SYMMETRY_WORK):
        reduction = next(quotients.of_phase(problem, phase, [AUTO]))
        if reduction.quotient.orbits.is_free and _is_news(problem, reduction.quotient):
            found.append(quotients.with_motion(problem, reduction))
    if found:
        gauged = searched(phase.field, found)
        return None if gauged.structure and gauged.structure.says_nothing else gauged
    return Gauged(Reduction(phase), None, (), search.abandoned) if search.abandoned else None


def _is_news(problem: Problem, quotient: Quotient) -> bool:
    """Whether it has new variables, and removes what the user named."""
    named = [*problem.symmetry, *map(momentum, problem.symmetry)]
    return bool(quotient.new) and not any(f.depends_on(*named) for f in quotient.invariants.values())


def _by_generators(problem: Problem, view: SystemView, phase: PhaseSpace) -> Answers:
    """If they leave momenta, as for a named reduction. Otherwise the reduced bracket is only the first to be tried."""
    reductions = quotients.of_phase(problem, phase, problem.symmetry)
    first = next(quotients.those_that_serve(partial(quotients.with_motion, problem), reductions))
    if first.quotient.orbits.is_free:
        yield from _for_all_values(problem, view, first, _of_reduction(problem, view, first))
    else:
        known = Structure(first.bracket, first.hamiltonian, phase.field.one)
        space = replace(Space.of(first.motion, first.bracket.variables, first.bracket.relations), known=(known,))
        posed = Posed(space, Reduces(problem, first.quotient, first.motion, phase))
        yield from of_flow(problem, view, [posed], Generated(is_reduced=bool(problem.constraints)))


def _of_reduction(problem: Problem, view: SystemView, reduction: Reduction) -> Answers:
    for answer in _by_time_alone(problem, view, reduction):
        yield _open(answer)
    yield SeekingGauge()
    yield from _concluded(problem, answer, searched(reduction.phase.field, [reduction]))


def _open(answer: Hamiltonization) -> Hamiltonization:
    """A gauge may yet help."""
    return replace(answer, verdict="unknown") if answer.standing is Standing.NO else answer


def _unasked(problem: Problem, view: SystemView, search: Gauged) -> Hamiltonization:
    """The search picked the reduction. The user did not ask about that one, so a no for it is no verdict."""
    *_, answer = _by_time_alone(problem, view, search.reduction)
    if answer.standing is Standing.NO:
        reason = ByGaugeOrReduction() if search.structure else NotChaplygin(len(search.tried))
        answer = replace(answer, verdict="unknown", reason=reason, obstruction=None)
    return replace(answer, by_time_alone=None)


def _concluded(problem: Problem, answer: Hamiltonization, search: Gauged) -> Iterator[Hamiltonization]:
    answer, reduction = replace(answer, tried=search.tried, abandoned=search.abandoned), search.reduction
    if search.structure is None:
        yield answer
        return
    if answer.standing is Standing.NO:
        answer = replace(answer, reason=NotByTimeAlone(answer.reason))
    answer, is_in_invariants = _with_invariants(problem, answer, reduction), isinstance(reduction, ByInvariants)
    casimirs, phase = (
        Casimirs(search.structure.scaled, reduction.momenta),
        None if is_in_invariants else reduction.phase,
    )
    generates = Generates(problem, search.structure, reduction.motion, casimirs, phase, is_in_invariants)
    for structure, claims, abandoned in stages(generates):
        claims = (*answer._claims, *claims)
        yield replace(answer, verdict="hamiltonizable", structure=structure, abandoned=abandoned, _claims=claims)


def _with_invariants(problem: Problem, answer: Hamiltonization, reduction: Reduction) -> Hamiltonization:
    if answer.reduction or not isinstance(reduction, ByInvariants):
        return answer
    record, claim = reduced(Reduces(problem, reduction.quotient, reduction.motion, reduction.phase))
    return answer._with(claim, reduction=record)


def _by_time_alone(problem: Problem, view: SystemView, reduction: Reduction) -> Iterator[Hamiltonization]:
    bracket, shape = reduction.bracket, reduction.shape
    multiplier = reducing_multiplier(bracket, shape)
    claims: tuple[Verified[Fields], ...] = (
        check(reduced_system(problem, reduction)),
        check(ByTimeAlone(problem, reduction, multiplier)),
    )
    with attempt("the invariant measure"):
        with bracket.field.limited(LONGEST_MEASURE):
            density = invariant_density(bracket, shape)
        claims = (*claims, check(InvariantMeasure(problem, reduction, density)))
    fields = {name: value for claim in claims for name, value in claim.statement.items()}
    fields["bracket"] = Bracket(fields["bracket"], bracket.variables, problem.moving)
    yield (answer := _with_invariants(problem, Hamiltonization(system=view, **fields, _claims=claims), reduction))
    if (n := multiplier.function) is not None and reduction.is_chaplygin:
        changed = check(InNewTime(reduction, n, time_change(reduction, n)))
        yield (answer := answer._with(changed, **changed.statement))
    if problem.options.cross_check:
        yield replace(answer, cross_checks=(_cross_check(reduction, n),))


def _cross_check(reduction: Reduction, multiplier: Element | None) -> Check:
    from helmholtz.checks.cross import check_multiplier  # SciPy is slow to import

    if multiplier is None:
        return Check("reducing multiplier", "not applicable", NothingToCheck(has_bracket=True))
    return check_multiplier(reduction.bracket, multiplier)
