"""Every kind of problem as a motion on a state space, with a Lagrangian if one is given or quickly found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, gradient
from helmholtz.algebra.tidy import brief, tidy
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import JetSpace, dot
from helmholtz.invariants.state import StateSpace
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import best_witness
from helmholtz.inverse.state_space import phase_of
from helmholtz.mechanics.construction import check_plain, forward_system, plain_system, system_of
from helmholtz.mechanics.first_order import flow_of
from helmholtz.mechanics.lagrangian import discontinuities, energy
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.mechanics.speeds import is_in_speeds
from helmholtz.mechanics.system import System
from helmholtz.questions.echo import system_view
from helmholtz.results.system import SystemView

GLANCE_WORK = 3_000_000  # for a Lagrangian that was not asked for: about a second


@dataclass(frozen=True, eq=False)
class AnyMotion:
    state: StateSpace
    view: SystemView
    solved: dict[sp.Symbol, Element]  # the velocities that are no variables of the state
    system: System | None = None
    lagrangian: Element | None = None
    energy: Element | None = None  # which need not be conserved
    momenta: Sequence[Element] = ()
    whole_energy: Element | None = None  # before any relation was solved
    is_free: bool = False  # of constraints and of forces that the Lagrangian does not carry

    def read(self, expr: sp.Expr) -> Element:
        """On the sheet of the relations on which the search works."""
        return self.as_typed(expr).subs(self.state.tied)

    def as_typed(self, expr: sp.Expr) -> Element:
        f = self.state.field(expr).subs(self.solved)
        jets = JetSpace((self.state.time,), self.view.coordinates)
        if strangers := sorted(filter(jets.order, f.symbols - set(self.state.variables)), key=str):
            raise InputError(f"{strangers[0]} is no variable of the state: use the equations to remove it")
        return f


def motion_of(problem: Problem) -> AnyMotion:
    if is_in_speeds(problem):
        system = system_of(problem)
        return AnyMotion(StateSpace.of(system), system_view(problem, system), {})
    if problem.velocities or problem.controls:
        return _in_quasi_velocities(problem)
    if problem.is_first_order or max(problem.orders().values()) > 2:
        return _of_any_order(problem)
    system = plain_system(problem)
    check_tangency(system)
    space = system.space
    found = AnyMotion(StateSpace.of(system), system_view(problem, system), dict(space.solved), system)
    lagrangian = _glance(system, problem.options) if problem.lagrangian is None else space.field(problem.lagrangian)
    if lagrangian is None:
        return found
    momenta = gradient(space.restrict(lagrangian), space.free_velocities)
    is_free = not space.psi and system.forces is None
    return replace(
        found,
        lagrangian=lagrangian,
        energy=space.restrict(energy(space, lagrangian)),
        momenta=list(momenta),
        is_free=is_free,
    )


def with_lagrangian(problem: Problem) -> Problem:
    """With the best Lagrangian of its equations in their place: one that needs no dissipation function."""
    question = Question.of(replace(problem, options=replace(problem.options, dissipative=False)))
    with question.space.field.tentatively():
        if (witness := best_witness(question, screened=True)) is None:
            raise Undecided(
                "no Lagrangian was found for these equations; `solve` says more, and `integrals` needs none"
            )
    lagrangian = tidy(witness.whole().lagrangian, question.space.velocities)
    dependent = question.space.dependent_velocities
    return replace(problem, equations=(), lagrangian=lagrangian, dependent=dependent)


def _glance(system: System, options: Options) -> Element | None:
    space, field = system.space, system.field
    class_ = LagrangianClass(space.unconstrained(), quadratic=bool(space.psi))
    with attempt("a Lagrangian"), field.tentatively(), field.working(GLANCE_WORK):
        witness = best_witness(Question(system, class_, Options(seed=options.seed)), screened=True, quick=True)
        if witness and not discontinuities(space, lagrangian := witness.whole().lagrangian):
            return lagrangian
    return None


def _of_any_order(problem: Problem) -> AnyMotion:
    check_plain(problem)
    if problem.constraints or problem.forces or problem.lagrangian is not None:
        raise InputError("`constraints`, `forces` and a `lagrangian` go with equations of second order")
    flow, orders = flow_of(problem), problem.orders()
    solved = {dot(x, k): flow[dot(x, k - 1)] for x, k in orders.items()}
    rates = {x: brief(flow[x]) for x in orders} if problem.is_first_order else None
    state = StateSpace(flow, problem.eliminated or tuple(flow.components)[1:])
    phase = phase_of(problem, flow) if problem.is_first_order else None
    return AnyMotion(state, SystemView.of(problem, rates=rates), solved, energy=phase.energy if phase else None)


def _in_quasi_velocities(problem: Problem) -> AnyMotion:
    # The real point should lie near the relations, so that they can be solved for their last coordinates.
    inside = (
        (c, [x for x in problem.coordinates if c.has(x)][-1]) for c in problem.relations if c.has(*problem.coordinates)
    )
    squares = [(c.diff(x) ** 2 - 2 * c * c.diff(x, 2)).subs(x, 0) for c, x in inside if c.diff(x, 2) != 0]
    system = forward_system(replace(problem, assume=(*problem.assume, *(s > 0 for s in squares if not s.is_number))))
    field, state = (
        system.field,
        StateSpace.on(system.regular_flow(), system.space.free_velocities, system.space.relations),
    )
    total = field.dot(zip(system.momenta, system.space.rates)) - system.constrained_lagrangian
    with field.tentatively():
        tied, *momenta = (x.subs(state.tied) for x in (total, *system.space.displacements @ array(system.momenta)))
    return AnyMotion(
        state, system_view(problem, system), dict(system.space.solved), energy=tied, whole_energy=total, momenta=momenta
    )
