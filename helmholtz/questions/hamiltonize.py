"""A Poisson structure after a reduction, a gauge and a change of time, or the verdict on a proposed one."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from sympy import Expr, Ne, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.spheres import on_quadric
from helmholtz.checks.cross import check_multiplier
from helmholtz.checks.reasons import Check
from helmholtz.claims.region import Region
from helmholtz.errors import InputError
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.gauge import gauged_structure
from helmholtz.hamiltonian.hamiltonization import time_change
from helmholtz.hamiltonian.phase import PhaseSpace, why_no_bracket
from helmholtz.hamiltonian.reduction import (
    Reduction,
    adapted_to,
    further_reductions,
    is_bracket_motion,
    reduction_of,
)
from helmholtz.hamiltonian.scaling import Scaling, invariant_density, reducing_multiplier
from helmholtz.hamiltonian.structure import Structure
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.questions.candidate import judge, posed_by_equations
from helmholtz.questions.echo import forward_view
from helmholtz.questions.flows import HamiltonianFlow, of_first_order, of_reduced_equations
from helmholtz.questions.legacy import Result, generic
from helmholtz.questions.quasi import brief, formulas, shown, shown_bracket, validity
from helmholtz.questions.structure import PoissonStructure, presented, with_casimirs
from helmholtz.results.bracket import Bracket
from helmholtz.results.frozen import frozen
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown
from helmholtz.views.checks import described
from helmholtz.views.document import Block, Formula, Heading, Items, Paragraph, listed, sentence
from helmholtz.words import series

Table = Mapping[str, Expr]
YES, NO = "hamiltonizable", "not-hamiltonizable"
FOUND = "a gauge or a further reduction gives a structure"
GAUGE_WORK = 40_000_000  # for one reduction, so that the smaller ones get their turn


@dataclass(frozen=True, kw_only=True)
class Hamiltonization(Result):
    """The `verdict` is yes wherever there is a structure. A no is about `class_`, and none was found beyond that."""

    verdict: str
    by_time_alone: str | None  # None if no reduction was named, and Chaplygin's does not close
    reason: str
    class_: str  # the changes of time that `by_time_alone` is about
    reducing_multiplier: Expr | None  # None, with a yes, if no closed form was found or it takes a gauge
    obstruction: Expr | None  # with a no: a function that would have to vanish
    invariant_measure: bool | None  # None if its absence may rest on rounding
    density: Expr | None
    shape: tuple[Symbol, ...]
    removed: tuple[Symbol, ...]
    momenta: Table
    bracket: Bracket  # the reduced one
    reduced_hamiltonian: Expr
    lagrangian: Expr | None = None  # in the new time
    hamiltonian: Expr | None = None  # in the new time and the canonical momenta
    canonical_momenta: Table = field(default_factory=dict)
    cross_checks: tuple[Check, ...] = ()
    structure: PoissonStructure | None = None
    tried: tuple[str, ...] = ()  # the reductions that gave no structure, each with the cause
    _is_chaplygin: bool = False

    def is_no(self) -> bool:
        return self.by_time_alone == NO

    def __bool__(self) -> bool:
        return self.verdict == YES

    def without_verdict(self, reason: str) -> Result:
        """A structure has been checked, whatever becomes of the no beside it."""
        if self.structure is None:
            return Unknown(system=self.system, reason=reason).on(Region(where=self.where))
        reason, measure = f"{FOUND}; as for a change of time alone, {reason}", self.invariant_measure or None
        return replace(self, by_time_alone="unknown", reason=reason, obstruction=None, invariant_measure=measure)

    def evidence(self) -> Table:
        return {} if self.obstruction is None else {"obstruction": self.obstruction}

    def document(self) -> Iterator[Block]:
        found = self.structure
        if found and self.reducing_multiplier is None:
            yield from self._with_structure(found)
        else:
            yield from self._without_gauge()
            if found and found.variables != self.bracket.variables:
                yield Heading("Poisson structure in the momenta of the given free velocities")
                yield from found.document()
            elif found:
                yield Paragraph(f"The Poisson bracket has rank {found.rank}.")
                yield from found.described_casimirs()
        if self.tried and not found:
            yield Heading("Tried, each with a gauge and a change of time")
            yield Items([Paragraph(line) for line in self.tried])
        yield from () if self.invariant_measure is None else self._measure()
        yield from described(self.cross_checks)

    def _with_structure(self, found: PoissonStructure) -> Iterator[Block]:
        steps = {"a reduction": found.removed, "a gauge": found.gauge, "a change of time": found.multiplier != 1}
        how = series([step for step, is_taken in steps.items() if is_taken])
        yield Heading(f"Verdict: Hamiltonian after {how}" if how else "Verdict: Hamiltonian")
        yield from found.document()
        if self.by_time_alone not in (YES, None):
            yield sentence(self.reason)

    def _measure(self) -> Iterator[Block]:
        yield Heading(
            f"Invariant measure: {'yes' if self.invariant_measure else 'none that depends on the shape alone'}"
        )
        if self.density is not None:
            yield Formula("f", self.density, "the motion preserves f dr dp")
        elif self.invariant_measure:
            yield Paragraph("A density exists, but no closed form was found.")
        else:
            ruled_out = " That is an obstruction: there it rules out every change of time by the shape, with any gauge."
            yield Paragraph(
                "On ",
                *listed(self.bracket.variables),
                ", no density that depends on the shape alone is preserved.",
                ruled_out if self._is_chaplygin else "",
            )

    def _without_gauge(self) -> Iterator[Block]:
        yield Heading(f"Verdict: {self.verdict}{' by a change of time alone' if self.verdict == NO else ''}")
        yield sentence(self.reason)
        if self.obstruction is not None:
            yield Formula(None, Ne(self.obstruction, 0, evaluate=False), "obstruction")
            yield Paragraph(f"This rules out {self.class_}.")
        if self.reducing_multiplier is not None:
            yield Formula("N", self.reducing_multiplier, "d(tau) = N dt")
        if self.lagrangian is not None and self.hamiltonian is not None:
            yield Heading("In the time tau")
            yield Formula("L", self.lagrangian, "velocities are rates in tau")
            yield Formula("H", self.hamiltonian)
            yield from formulas(self.canonical_momenta, "*")
        yield Heading("Reduced system")
        shape, removed = listed(self.shape or ["none"]), listed(self.removed or ["none"])
        yield Paragraph("Shape coordinates: ", *shape, ". Removed: ", *removed, ".")
        yield from formulas(self.momenta, "*")
        yield Formula("H", self.reduced_hamiltonian)
        yield from formulas(self.bracket, "{*}")


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if problem.candidate and problem.candidate.integral is not None:
        raise InputError("a candidate `integral` is for `integrals`")
    if problem.bivector:
        raise InputError("a bivector to be tested against the motion goes in [candidate]")
    is_found = problem.lagrangian is None and bool(problem.equations) and not problem.is_first_order
    if is_found:
        yield "looking for a Lagrangian"
        problem = posed_by_equations(problem)
    for item in of_first_order(problem) if problem.is_first_order else _of_lagrangian(problem):
        yield _finished(item, problem, is_found) if isinstance(item, Result) else item


def _finished(result: Result, problem: Problem, is_found: bool) -> Result:
    result = replace(result, system=replace(result.system, _is_found=is_found))
    if problem.options.cross_check and isinstance(result, HamiltonianFlow):
        absent = Check("reducing multiplier", "not applicable", "the motion is not that of a nonholonomic bracket")
        result = replace(result, cross_checks=(absent,))
    for relation in problem.relations if problem.candidate is None else ():
        names = {"coordinates": problem.coordinates, "constants": (*problem.parameters, *problem.unknowns)}
        result = frozen(result, cache(partial(on_quadric, relation=relation, **names)))
    return result


def _of_lagrangian(problem: Problem) -> Iterator[Result | SystemView | str]:
    system = adapted_to(LagrangianSystem.of(problem), problem.symmetry)
    if problem.candidate is not None:
        yield judge(problem, system, problem.candidate)
    elif _has_bracket(problem, system):
        yield from _of_bracket(problem, system)
    else:
        yield from of_reduced_equations(problem, system)


def _has_bracket(problem: Problem, system: LagrangianSystem) -> bool:
    """Whether it is posed for the nonholonomic bracket. If it is and that does not exist, the reduction says why."""
    if why_no_bracket(system):
        return bool(system.solved or problem.velocities or problem.controls)
    return is_bracket_motion(system)


def _of_bracket(problem: Problem, system: LagrangianSystem) -> Iterator[Result | SystemView | str]:
    """The answer without a gauge, where a reduction is named or is Chaplygin's; and then the structure."""
    reduction = reduction_of(system, problem)
    is_posed = bool(reduction.removed or not problem.constraints or not system.affgebroid.is_jet_bundle)
    yield (view := forward_view(problem, reduction.phase.system))
    if is_posed:
        for result in _by_time_alone(problem, view, reduction):
            yield replace(result, verdict="unknown") if result.is_no() else result  # a gauge may yet help
    yield "looking for a gauge and a reduction"
    tried, found = list[str](), None
    for smaller in _reductions(problem, system, reduction):
        if isinstance(found := _structure_on(smaller), Structure):
            break
        tried.append(f"on {', '.join(map(str, smaller.bracket.variables))}: {found}")
    if not is_posed:
        *_, result = _by_time_alone(problem, view, smaller)
        if result.is_no():  # of a reduction that the user did not ask about
            lacking = f"this is not a Chaplygin system, and none of its {len(tried)} reduction(s) gave a structure"
            reason = FOUND if isinstance(found, Structure) else lacking
            result = replace(result, verdict="unknown", reason=reason, obstruction=None)
        result = replace(result, by_time_alone=None)
    if not isinstance(found, Structure):
        yield replace(result, tried=tuple(tried))
        return
    if result.is_no():
        result = replace(result, reason=f"{FOUND}, but a change of time alone does not suffice: {result.reason}")
    casimirs = Casimirs(found.scaled, [p for p in smaller.phase.momenta if p not in smaller.removed])

    def completed(structure: PoissonStructure, more: Sequence[Element]) -> Hamiltonization:
        elements = [found.hamiltonian, found.multiplier, *found.scaled.matrix.flat, *more]
        assumed = dict.fromkeys([*result.assumptions, *validity(problem, elements, [found.multiplier])])
        return replace(result, verdict=YES, structure=structure, tried=tuple(tried), assumptions=tuple(assumed))

    yield completed(structure := presented(problem, found, casimirs, smaller.phase), ())
    yield completed(with_casimirs(structure, casimirs), casimirs.found)


def _reductions(problem: Problem, system: LagrangianSystem, reduction: Reduction) -> Iterator[Reduction]:
    """In the momenta of the free velocities as they were given, before those that a Chaplygin reduction chose."""
    if reduction.phase.system is not system:
        yield from further_reductions(Reduction(PhaseSpace.of(system, problem.frame)))
    yield from further_reductions(reduction)


def _structure_on(reduction: Reduction) -> Structure | str:
    with attempt("a gauge", logging.INFO), reduction.phase.field.working(GAUGE_WORK):
        return gauged_structure(reduction)
    return "the computation could not be finished"


def _by_time_alone(problem: Problem, view: SystemView, reduction: Reduction) -> Iterator[Hamiltonization]:
    bracket, shape = reduction.bracket, reduction.shape
    multiplier, density = reducing_multiplier(bracket, shape), invariant_density(bracket, shape)
    yield (result := _verdict(problem, view, reduction, multiplier, density))
    if (n := multiplier.function) is not None and reduction.is_chaplygin:
        changed = time_change(reduction, n)
        result = replace(
            result,
            lagrangian=brief(changed.lagrangian, reduction.phase.system.free_velocities),
            hamiltonian=brief(changed.hamiltonian, list(changed.momenta)),
            canonical_momenta=shown(changed.momenta, reduction.phase.momenta),
        )
    yield result
    if problem.options.cross_check:
        absent = Check("reducing multiplier", "not applicable", "there is no multiplier in closed form")
        yield replace(result, cross_checks=(absent if n is None else check_multiplier(bracket, n),))


def _verdict(
    problem: Problem, view: SystemView, reduction: Reduction, multiplier: Scaling, density: Scaling
) -> Hamiltonization:
    phase, obstruction = reduction.phase, multiplier.obstruction
    names = ", ".join(map(str, reduction.shape))
    function = f"N({names})" if names else "constant N"
    if obstruction:
        reason = f"no {function} makes the reduced bracket divided by N Poisson: {obstruction.source} cannot hold"
    else:
        reason = "the reduced bracket divided by N is Poisson"
        if multiplier.function is None:
            reason += "; such an N exists, but no closed form was found"
    functions = [x for x in (multiplier.function, density.function) if x is not None]
    obstructions = [x.value for x in (obstruction, density.obstruction) if x]
    return Hamiltonization(
        system=view,
        verdict=NO if obstruction else YES,
        by_time_alone=NO if obstruction else YES,
        reason=reason,
        class_=f"a change of time d(tau) = {function} dt that makes this reduced bracket Poisson, without a gauge",
        reducing_multiplier=_shown(multiplier.function),
        obstruction=brief(obstruction.value) if obstruction else None,
        invariant_measure=density.obstruction is None,
        density=_shown(density.function),
        _is_chaplygin=reduction.is_chaplygin,
        shape=reduction.shape,
        removed=reduction.removed,
        momenta=shown(phase.legendre, phase.system.free_velocities),
        bracket=shown_bracket(problem, reduction.bracket, phase.momenta),
        reduced_hamiltonian=brief(phase.hamiltonian, phase.momenta),
        assumptions=(
            *(generic(problem) if obstructions else ()),
            *validity(problem, [phase.hamiltonian, *reduction.bracket.matrix.flat, *functions], functions),
        ),
    )


def _shown(x: Element | None) -> Expr | None:
    return None if x is None else tidy(x)
