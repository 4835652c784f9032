"""The vakonomic equations, their Hamiltonian and bracket, and how they compare with nonholonomic motion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr, Symbol

from helmholtz.checks.trajectories import Trajectories, nonholonomic_and_vakonomic
from helmholtz.errors import InputError, Undecided
from helmholtz.hamiltonian.comparison import Inclusion, nonholonomic_inclusion
from helmholtz.hamiltonian.vakonomic import Vakonomic
from helmholtz.mechanics.problem import Problem, dot
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.questions.echo import forward_view
from helmholtz.questions.legacy import Result
from helmholtz.questions.quasi import brief, formulas, shown, shown_bracket, validity
from helmholtz.questions.singular import Extremals, described, extremals
from helmholtz.results.bracket import Bracket
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Curve, Formula, Heading, Paragraph, Plot, listed, sentence

Table = Mapping[str, Expr]


@dataclass(frozen=True, kw_only=True)
class Separation:
    """Nonholonomic and vakonomic motion from the same start, in floating point."""

    start: Mapping[Symbol, float]
    stand_ins: Mapping[Symbol, float]
    until: float
    distance: float


@dataclass(frozen=True, kw_only=True)
class Comparison:
    included: bool | None  # whether every nonholonomic motion is vakonomic; None if that is not known
    reason: str
    multipliers: Table = field(default_factory=dict)  # those that this fixes
    separation: Separation | None = None


@dataclass(frozen=True, kw_only=True)
class VakonomicEquations(Result):
    regular: bool
    rates: Table  # of the free velocities or controls, if it is regular, and of the multipliers
    momenta: Table  # those that are not multipliers
    momentum_rates: Table  # their time derivatives, (3.6)
    bracket: Bracket
    conditions: tuple[Expr, ...] = ()  # on redundant controls
    primary_constraints: tuple[Expr, ...] = ()
    final_constraints: tuple[Extremals, ...] | None = None  # of a singular system
    hamiltonian: Expr | None = None
    equations: tuple[Expr, ...] = ()  # (3.7)
    lagrange_multipliers: Table = field(default_factory=dict)  # the lambda of (3.7)
    nonholonomic: Comparison | None = None

    def document(self) -> Iterator[Block]:
        yield Heading(f"Vakonomic equations: {'regular' if self.regular else 'singular'}")
        if self.system.accelerations and self.system.constraints:
            yield Paragraph("The accelerations under System are the nonholonomic ones. The vakonomic motion is:")
        yield from (Formula(Symbol(name), value) for name, value in self.rates.items())
        yield from (Formula(condition, 0, "optimality") for condition in self.conditions)
        if not self.regular:
            yield Paragraph("The equations do not fix every acceleration, and the momenta are not independent.")
            yield from (Formula(constraint, 0, "primary constraint") for constraint in self.primary_constraints)
        if self.final_constraints is not None:
            yield from described(self.final_constraints)
        yield Heading("Momenta")
        yield from formulas(self.momenta, "*")
        yield from (Formula(Symbol(name), value) for name, value in self.momentum_rates.items())
        if self.lagrange_multipliers:
            yield Heading("With Lagrange multipliers")
            yield from formulas(self.lagrange_multipliers, "*")
            yield from (Formula(equation, 0) for equation in self.equations)
        yield Heading("Hamiltonian and bracket" if self.regular else "Bracket")
        if self.hamiltonian is not None:
            yield Formula("H", self.hamiltonian)
        elif self.regular:
            yield Paragraph("No closed form of the Hamiltonian was found.")
        yield from formulas(self.bracket, "{*}")
        if self.nonholonomic:
            yield from _compared(self.nonholonomic, self.system.time)


def _compared(comparison: Comparison, time: Symbol) -> Iterator[Block]:
    yield Heading("Against nonholonomic motion")
    yield sentence(comparison.reason)
    yield from formulas(comparison.multipliers, "*")
    if apart := comparison.separation:
        setting = [part for x, v in {**apart.start, **apart.stand_ins}.items() for part in (", ", x, f" = {v:.6g}")]
        yield Paragraph(
            f"Approximate: the two motions differ by {apart.distance:.1e} up to ",
            time,
            f" = {apart.until:.3g}, from ",
            *setting[1:],
            *([". The values of ", *listed(list(apart.stand_ins)), " are stand-ins"] if apart.stand_ins else []),
            ".",
        )


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    vakonomic = _vakonomic(problem)
    system, bundle, flow = vakonomic.system, vakonomic.system.affgebroid, vakonomic.flow
    state, p = (*system.free_velocities, *vakonomic.multipliers), vakonomic.costates
    rates = {bundle.acceleration(y): flow[y] for y in system.free_velocities} if flow else {}
    rates |= {dot(x): vakonomic.momentum_rates[x] for x in vakonomic.multipliers}
    elements = [*rates.values(), *system.rates, *vakonomic.momenta.values()]
    yield (
        result := VakonomicEquations(
            system=forward_view(problem, system),
            regular=flow is not None,
            rates=shown(rates, state),
            momenta=shown(vakonomic.momenta, state),
            momentum_rates=shown({dot(x): vakonomic.momentum_rates[x] for x in vakonomic.momenta}, state),
            bracket=shown_bracket(problem, vakonomic.bracket(), p),
            conditions=tuple(brief(x, state) for x in vakonomic.conditions),
            primary_constraints=() if flow else tuple(brief(x, p) for x in vakonomic.primary_constraints()),
            assumptions=tuple(validity(problem, elements)),
        )
    )
    if not flow:
        yield "running the constraint algorithm"
        yield (result := replace(result, final_constraints=extremals(vakonomic)))
    if flow and (hamiltonian := vakonomic.hamiltonian()) is not None:
        yield (
            result := replace(
                result,
                hamiltonian=brief(hamiltonian, p),
                assumptions=tuple(validity(problem, [*elements, hamiltonian])),
            )
        )
    if system.controls or not system.solved:
        return
    multipliers, equations = vakonomic.with_multipliers()
    leading = (*map(bundle.acceleration, bundle.velocities), *map(dot, multipliers), *multipliers, *bundle.velocities)
    yield (
        result := replace(
            result,
            equations=tuple(brief(e, leading) for e in equations),
            lagrange_multipliers=shown(multipliers, (*p, *bundle.velocities)),
        )
    )
    if system.accelerations is not None:
        yield "comparing with nonholonomic motion"
        yield from (replace(result, nonholonomic=comparison) for comparison in _comparisons(problem, vakonomic))


def plots(problem: Problem, result: Result) -> Iterator[Plot]:
    vakonomic = _vakonomic(problem)
    if not vakonomic.system.solved or vakonomic.system.controls:
        raise Undecided("there is no nonholonomic motion to compare with")
    paths = _paths(problem, vakonomic, _inclusion(vakonomic))
    q, caption = problem.coordinates or problem.velocities, f"Approximate: both {paths.setting()}."
    drawn = [x for x in (*q, *vakonomic.system.free_velocities) if x in paths.first]

    def figure(title: str, x: Symbol | None, y: Symbol) -> Plot:
        motions = {"nonholonomic": paths.first, "vakonomic": paths.second}
        curves = [
            Curve(name, (path[x] if x else paths.times).tolist(), path[y].tolist(), dashed=name == "vakonomic")
            for name, path in motions.items()
        ]
        return Plot(title, str(x or problem.time), str(y), curves, caption, equal_axes=x is not None)

    if len(drawn) > 1:
        yield figure("Vakonomic against nonholonomic path", drawn[0], drawn[1])
    widest = max(drawn, key=lambda x: abs(paths.first[x] - paths.second[x]).max())
    yield figure("Where the two motions differ most", None, widest)


def _vakonomic(problem: Problem) -> Vakonomic:
    if problem.forces:
        raise InputError("vakonomic motion makes an action stationary, so it has no place for `forces`")
    return Vakonomic(LagrangianSystem.of(problem))


def _comparisons(problem: Problem, vakonomic: Vakonomic) -> Iterator[Comparison]:
    """The exact answer, and then the numerical one where a start was given or cross-checks were asked for."""
    if (inclusion := _inclusion(vakonomic)) is None:
        comparison = Comparison(included=None, reason="whether its motions are vakonomic could not be decided")
    elif inclusion.holds:
        start = "any multipliers that satisfy these relations" if inclusion.multipliers else "any starting multipliers"
        multipliers = shown(inclusion.multipliers, (*vakonomic.system.free_velocities, *vakonomic.multipliers))
        comparison = Comparison(
            included=True, reason=f"every nonholonomic motion is vakonomic, with {start}", multipliers=multipliers
        )
    else:
        reason = "a generic nonholonomic motion is not vakonomic, whatever the multipliers (for generic constants)"
        comparison = Comparison(included=False, reason=reason)
    yield comparison
    if problem.initial or problem.options.cross_check:
        try:
            paths = _paths(problem, vakonomic, inclusion)
        except Undecided as why:
            yield replace(comparison, reason=f"{comparison.reason}. The motions were not integrated: {why}")
        else:
            apart = Separation(
                start=paths.start, stand_ins=paths.stand_ins, until=float(paths.times[-1]), distance=paths.distance
            )
            yield replace(comparison, separation=apart)


def _inclusion(vakonomic: Vakonomic) -> Inclusion | None:
    try:
        return nonholonomic_inclusion(vakonomic)
    except Undecided:
        return None


def _paths(problem: Problem, vakonomic: Vakonomic, inclusion: Inclusion | None) -> Trajectories:
    return nonholonomic_and_vakonomic(vakonomic, problem, inclusion.multipliers if inclusion else {})
