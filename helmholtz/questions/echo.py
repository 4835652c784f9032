"""The system as it was read, which every answer repeats."""

import sympy as sp

from helmholtz.algebra.tidy import brief, tidy
from helmholtz.claims.manifold import Manifold
from helmholtz.claims.writing import quick
from helmholtz.geometry.flow import SHORT, Flow
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.results.system import SystemView


def system_view(problem: Problem, system: System) -> SystemView:
    if system.given_flow is None:
        return _forward_view(problem, system)
    if system.space.quasi:
        return _speeds_view(problem, system.flow)
    if system.space.is_first_order:
        rates = {z: brief(rate) for z, rate in system.space.psi.items()} if problem.is_first_order else None
        return SystemView.of(problem, rates=rates)
    u, typed = system.space.velocities, _solved_as_typed(problem, system)
    if len(typed) < len(u) and system.stays_as_typed:
        return SystemView.of(problem)
    constraints = {x: tidy(psi, u) for x, psi in system.space.psi.items()}
    if len(typed) < len(system.space.free) and any(a.size > SHORT for a in system.accelerations):
        return SystemView.of(problem, None, constraints)
    accelerations = {
        x: typed[x] if x in typed else brief(system.accelerations[a], u) for a, x in enumerate(system.space.free)
    }
    return SystemView.of(problem, accelerations, constraints)


def _forward_view(problem: Problem, system: System) -> SystemView:
    """The solved constraints and, where they are short, the Lagrange-d'Alembert equations, in any velocities."""
    labels, free = system.space.affgebroid.labels, system.space.free_velocities
    is_shown = system.is_regular and system.flow.is_short
    rates = dict(zip(free, system.flow.solved)) if is_shown else {}
    short = Manifold(problem).shortened
    typed = {y for y, x in labels.items() if x in problem.kinematics}  # a control system's, which are shown as such
    return SystemView.of(
        problem,
        {labels[y]: short(quick(rate, free)) for y, rate in rates.items()},
        {labels.get(y, y): short(quick(value, free)) for y, value in system.space.solved.items() if y not in typed},
    )


def _speeds_view(problem: Problem, flow: Flow) -> SystemView:
    u = problem.velocities
    return SystemView.of(problem, {y: brief(flow[y], u) for y in u} if flow.is_short else None)


def _solved_as_typed(problem: Problem, system: System) -> dict[sp.Symbol, sp.Expr]:
    """The right sides of equations x'' = ..., which a user would rather see unchanged."""
    coordinate = {ddot(x): x for x in problem.coordinates}
    solved_for, found = {*coordinate, *map(dot, system.space.psi)}, {}
    for equation in problem.equations:
        terms = sp.Add.make_args(equation)
        left = [term for term in terms if not term.free_symbols.isdisjoint(solved_for)]
        if len(left) == 1 and left[0] in coordinate:
            found[coordinate[left[0]]] = sp.Add(*(-term for term in terms if term is not left[0]))
    return found
