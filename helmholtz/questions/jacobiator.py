"""The nonholonomic bracket, or a given one, and its Jacobiator."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr, Symbol

from helmholtz.algebra.field import Field
from helmholtz.errors import CheckFailed, InputError
from helmholtz.geometry.bivector import Bivector, Trivector
from helmholtz.hamiltonian.jacobiators import Splitting, koon_marsden
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.reduction import Reduction, adapted_to, closure_fault
from helmholtz.mechanics.affgebroid import relations_of
from helmholtz.mechanics.problem import Problem, dot
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.questions.echo import forward_view
from helmholtz.questions.legacy import Result, generic
from helmholtz.questions.quasi import brief, formulas, shown, shown_bracket, validity
from helmholtz.results.bracket import Alternating, Bracket
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed

Table = Mapping[str, Expr]


@dataclass(frozen=True, kw_only=True)
class ReducedBracket:
    variables: tuple[Symbol, ...]
    bracket: Bracket
    jacobiator: Alternating
    poisson: bool
    integrable: bool  # its characteristic distribution


@dataclass(frozen=True, kw_only=True)
class InFrame:
    """The ingredients of the global formula, and its value on the one-forms dual to the frame and the complement."""

    transverse_momenta: Table
    curvature: Alternating  # keyed by a field of the complement, then two of the frame
    jacobiator: Alternating


@dataclass(frozen=True, kw_only=True)
class Jacobiator(Result):
    variables: tuple[Symbol, ...]
    bracket: Bracket
    jacobiator: Alternating
    poisson: bool
    integrable: bool  # its characteristic distribution
    momenta: Table = field(default_factory=dict)
    hamiltonian: Expr | None = None
    routes: tuple[str, ...] = ()  # the ways in which the Jacobiator was computed; they agree
    in_frame: InFrame | None = None
    reduced: ReducedBracket | None = None

    def is_no(self) -> bool:
        return not self.poisson

    def evidence(self) -> Table:
        return self.jacobiator

    def document(self) -> Iterator[Block]:
        if self.hamiltonian is not None:
            yield Heading("Momenta and Hamiltonian")
            yield from formulas(self.momenta, "*")
            yield Formula("H", self.hamiltonian)
        yield from _described("Bracket", self)
        yield Paragraph(f"Computed by {', '.join(self.routes)}{'; they agree' if len(self.routes) > 1 else ''}.")
        if self.in_frame:
            yield Heading("In the frame and its complement")
            yield Paragraph("In Jac, the name of a field stands for the one-form dual to it.")
            yield from formulas(self.in_frame.transverse_momenta, "p_*")
            yield from formulas(self.in_frame.curvature, "K(*)")
            yield from formulas(self.in_frame.jacobiator, "Jac(*)")
        if self.reduced:
            yield from _described("Reduced bracket", self.reduced)


def _described(title: str, found: Jacobiator | ReducedBracket) -> Iterator[Block]:
    yield Heading(title)
    yield Paragraph("On ", *listed(found.variables), ". Components that are not listed vanish.")
    yield from formulas(found.bracket, "{*}")
    yield Heading(f"{title}: {'Poisson' if found.poisson else 'not Poisson'}")
    if found.poisson:
        yield Paragraph("The Jacobiator {f,{g,h}} + cyclic vanishes.")
    else:
        yield from formulas(found.jacobiator, "Jac(*)")
        yield Paragraph(f"Its characteristic distribution is {'' if found.integrable else 'not '}integrable.")


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if problem.bivector:
        yield _of_bivector(problem)
        return
    system = adapted_to(LagrangianSystem.of(problem), problem.symmetry)
    phase = PhaseSpace.of(system, problem.frame)
    splitting = Splitting.of(phase, problem.complement)
    reduction = Reduction.by(phase, problem.symmetry) if problem.symmetry else None
    yield (view := forward_view(problem, system))
    p, jacobiator = phase.momenta, splitting.jacobiator()
    result = Jacobiator(
        system=view,
        variables=phase.bracket.variables,
        bracket=shown_bracket(problem, phase.bracket, p),
        jacobiator=Alternating(shown(jacobiator, p), phase.bracket.variables, rank=3),
        poisson=not jacobiator,
        # In coordinates the distribution is C, which is integrable only if the bracket is Poisson.
        integrable=not jacobiator
        or (not phase.affgebroid.is_jet_bundle and phase.bracket.has_integrable_distribution()),
        momenta=shown(phase.legendre, system.free_velocities),
        hamiltonian=brief(phase.hamiltonian, p),
        routes=("the global formula",),
        in_frame=_in_frame(splitting) if problem.frame or problem.complement else None,
        reduced=_reduced(problem, reduction.bracket, p) if reduction else None,
        assumptions=(
            *_remarks(problem, system, jacobiator),
            *validity(problem, [*phase.bracket.matrix.flat, phase.hamiltonian]),
        ),
    )
    yield result
    yield "checking the Jacobiator by other routes"
    others = {"the cyclic sum": phase.bracket.jacobiator}
    if phase.affgebroid.is_jet_bundle:
        others["the Koon-Marsden formula"] = koon_marsden(phase)
    for route, other in others.items():
        differences = (jacobiator.get(key, system.field.zero) - other.get(key, 0) for key in jacobiator | other)
        if any(map(phase.affgebroid.relations.reduce, differences)):
            raise CheckFailed(f"the global formula and {route} give different Jacobiators")
    yield replace(result, routes=(*result.routes, *others))


def _of_bivector(problem: Problem) -> Jacobiator:
    if problem.lagrangian is not None or problem.equations or problem.constraints or problem.velocities:
        raise InputError(
            "give a `bivector` alone, or a `lagrangian` with constraints; `hamiltonize` takes both, in [candidate]"
        )
    field = Field(problem.coordinates, problem.expressions(), problem.assume)
    entries = {pair: field(value) for pair, value in problem.bivector.items()}
    if any(x.depends_on(*map(dot, problem.coordinates)) for x in entries.values()):
        raise InputError("the components of `bivector` depend on the coordinates, not on their derivatives")
    bracket = Bivector.of(field, problem.coordinates, entries, relations_of(field, problem))
    for number, relation in enumerate(bracket.relations.functions, 1):
        if any(map(bracket.relations.is_nonzero, bracket.hamiltonian_field(relation).components.values())):
            raise InputError(f"the bivector is not tangent to relation {number}, so it gives no bracket there")
    reduced = bracket.without(problem.symmetry)
    if fault := closure_fault(reduced, problem.symmetry):
        raise InputError(f"symmetry: the bracket does not reduce, since {fault}")
    return Jacobiator(
        system=SystemView.of(problem),
        **vars(_reduced(problem, bracket, ())),
        routes=("the cyclic sum",),
        reduced=_reduced(problem, reduced, ()) if problem.symmetry else None,
        assumptions=(*(generic(problem) if bracket.jacobiator else ()), *validity(problem, bracket.matrix.flat)),
    )


def _reduced(problem: Problem, bracket: Bivector, momenta: tuple[Symbol, ...]) -> ReducedBracket:
    return ReducedBracket(
        variables=bracket.variables,
        bracket=shown_bracket(problem, bracket, momenta),
        jacobiator=Alternating(shown(bracket.jacobiator, momenta), bracket.variables, rank=3),
        poisson=not bracket.jacobiator,
        integrable=bracket.has_integrable_distribution(),
    )


def _in_frame(splitting: Splitting) -> InFrame:
    names, p = list(splitting.phase.frame), splitting.phase.momenta
    curvature = splitting.phase.affgebroid.relations.nonzero(
        ((z, names[a], names[b]), value)
        for (a, b), values in splitting.curvature.items()
        for z, value in zip(splitting.complement, values)
    )
    return InFrame(
        transverse_momenta=shown(splitting.transverse_momenta, p),
        curvature=Alternating(shown(curvature), names, rank=2, upper=splitting.complement),
        jacobiator=Alternating(
            shown(splitting.jacobiator_on_coframe(), p), [*names, *splitting.complement, *p], rank=3
        ),
    )


def _remarks(problem: Problem, system: LagrangianSystem, jacobiator: Trivector) -> Iterator[str]:
    if problem.forces or not (system.is_autonomous and system.has_linear_constraints):
        yield "with forces, a drift, affine constraints or explicit time, the motion may have terms besides {., H}"
    if jacobiator:
        yield from generic(problem)
