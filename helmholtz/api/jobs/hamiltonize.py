"""Is the reduced system Hamiltonian after a change of time, and is a proposed Hamiltonization right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr, Ne, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.api.bracket import Bracket
from helmholtz.api.jobs.candidate import judge
from helmholtz.api.jobs.checks import described
from helmholtz.api.jobs.common import generic
from helmholtz.api.jobs.motions import with_lagrangian
from helmholtz.api.jobs.quasi import brief, formulas, forward_view, shown, shown_bracket, validity
from helmholtz.api.result import Result, SystemView
from helmholtz.checks import Check, check_multiplier
from helmholtz.errors import InputError, Undecided
from helmholtz.hamiltonian.hamiltonization import repairing_gauge, time_change
from helmholtz.hamiltonian.reduction import Reduction, adapted_to, reduction_of
from helmholtz.hamiltonian.scaling import Scaling, invariant_density, reducing_multiplier
from helmholtz.mechanics.first_order import second_order
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed

Table = Mapping[str, Expr]


@dataclass(frozen=True, kw_only=True)
class Hamiltonization(Result):
    verdict: str
    reason: str
    class_: str  # the changes of time that the verdict is about
    reducing_multiplier: Expr | None  # None, with a yes, if no closed form was found
    obstruction: Expr | None  # with a no: a function that would have to vanish
    invariant_measure: bool
    density: Expr | None
    shape: tuple[Symbol, ...]
    removed: tuple[Symbol, ...]
    momenta: Table
    bracket: Bracket  # the reduced one
    reduced_hamiltonian: Expr
    lagrangian: Expr | None = None  # in the new time
    hamiltonian: Expr | None = None  # in the new time and the canonical momenta
    canonical_momenta: Table = field(default_factory=dict)
    gauge: Table = field(default_factory=dict)  # with a no: a gauge form after which there is a multiplier
    cross_checks: tuple[Check, ...] = ()

    def evidence(self) -> Table:
        return {} if self.obstruction is None else {"obstruction": self.obstruction}

    def document(self) -> Iterator[Block]:
        yield Heading("Reduced system")
        yield Paragraph(
            "Shape coordinates: ",
            *listed(self.shape or ["none"]),
            ". Removed: ",
            *listed(self.removed or ["none"]),
            ".",
        )
        yield from formulas(self.momenta, "*")
        yield Formula("H", self.reduced_hamiltonian)
        yield from formulas(self.bracket, "{*}")
        yield Heading(f"Verdict: {self.verdict}")
        yield Paragraph(f"{self.reason[0].upper()}{self.reason[1:]}.")
        if self.obstruction is not None:
            yield Formula(None, Ne(self.obstruction, 0, evaluate=False), "obstruction")
            yield Paragraph(f"This rules out {self.class_}.")
        if self.gauge:
            yield Paragraph(
                f"After this gauge, the density to the power 1/{len(self.shape) - 1} is a reducing multiplier:"
            )
            yield from formulas(self.gauge, "B(*)")
        if self.reducing_multiplier is not None:
            yield Formula("N", self.reducing_multiplier, "d(tau) = N dt")
        if self.lagrangian is not None and self.hamiltonian is not None:
            yield Heading("In the time tau")
            yield Formula("L", self.lagrangian, "velocities are rates in tau")
            yield Formula("H", self.hamiltonian)
            yield from formulas(self.canonical_momenta, "*")
        yield Heading(f"Invariant measure: {'yes' if self.invariant_measure else 'no'}")
        if self.density is not None:
            yield Formula("f", self.density, "the motion preserves f dr dp")
        elif self.invariant_measure:
            yield Paragraph("A density exists, but no closed form was found.")
        else:
            yield Paragraph("No density that depends on the shape alone is preserved.")
        yield from described(self.cross_checks)


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if problem.candidate and problem.candidate.integral is not None:
        raise InputError("a candidate `integral` is for `integrals`")
    if problem.eliminated:
        problem = second_order(problem)
    if problem.is_first_order:
        raise Undecided("no Poisson structure is sought for first-order equations; `integrals` and `solve` take them")
    if problem.lagrangian is None and problem.equations:
        yield "looking for a Lagrangian"
        problem = with_lagrangian(problem)
    system = adapted_to(LagrangianSystem.of(problem), problem.symmetry)
    if problem.bivector:
        raise InputError("a bivector to be tested against the motion goes in [candidate]")
    if problem.candidate is not None:
        yield judge(problem, system, problem.candidate)
        return
    reduction = reduction_of(system, problem)
    if problem.constraints and system.affgebroid.is_jet_bundle and not reduction.removed:
        yield forward_view(problem, system)
        raise Undecided(
            f"this is not a Chaplygin system: {_not_closed(reduction)}. Name another reduction in `symmetry`"
        )
    yield (view := forward_view(problem, reduction.phase.system))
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
    elif multiplier.obstruction and density.function is not None and reduction.is_chaplygin:
        result = replace(result, gauge=shown(repairing_gauge(reduction, density.function), reduction.phase.momenta))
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
        reason += "; such an N exists, but no closed form was found" * (multiplier.function is None)
    functions = [x for x in (multiplier.function, density.function) if x is not None]
    obstructions = [x.value for x in (obstruction, density.obstruction) if x]
    return Hamiltonization(
        system=view,
        verdict="not-hamiltonizable" if obstruction else "hamiltonizable",
        reason=reason,
        class_=f"a change of time d(tau) = {function} dt that makes this reduced bracket Poisson, without a gauge",
        reducing_multiplier=_shown(multiplier.function),
        obstruction=brief(obstruction.value) if obstruction else None,
        invariant_measure=density.obstruction is None,
        density=_shown(density.function),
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


def _not_closed(reduction: Reduction) -> str:
    system = reduction.phase.system
    dependent = tuple(system.affgebroid.labels[y] for y in system.dependent_velocities)
    fault = replace(reduction, removed=dependent).fault()
    return f"without {', '.join(map(str, dependent))} the equations do not close, as {fault}"


def _shown(x: Element | None) -> Expr | None:
    return None if x is None else tidy(x)
