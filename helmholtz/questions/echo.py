"""The system as it was read, which every answer repeats."""

import sympy as sp

from helmholtz.algebra.tidy import brief, tidy
from helmholtz.claims.manifold import Manifold
from helmholtz.geometry.flow import Flow
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.dynamics import MANY
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.mechanics.sode import Sode
from helmholtz.results.system import SystemView

SHORT = 12  # terms of a formula in quasi-velocities that gets the whole search for its best form


def system_view(problem: Problem, sode: Sode) -> SystemView:
    if sode.space.is_first_order:
        return SystemView.of(problem, rates={z: brief(rate) for z, rate in sode.space.psi.items()})
    u, typed = sode.space.velocities, _solved_as_typed(problem, sode)
    if not sode.space.psi and len(typed) < len(u) and (len(u) > MANY or not sode.flow.is_short):
        return SystemView.of(problem)
    accelerations = {
        x: typed[x] if x in typed else brief(sode.accelerations[a], u) for a, x in enumerate(sode.space.free)
    }
    return SystemView.of(problem, accelerations, {x: tidy(psi, u) for x, psi in sode.space.psi.items()})


def forward_view(problem: Problem, system: LagrangianSystem) -> SystemView:
    """The solved constraints and, where they are short, the Lagrange-d'Alembert equations, in any velocities."""
    labels, free = system.affgebroid.labels, system.free_velocities
    is_shown = not system.controls and system.flow.is_regular and system.flow.is_short
    rates = dict(zip(free, system.flow.solved)) if is_shown else {}
    short = Manifold(problem).shortened
    typed = {y for y, x in labels.items() if x in problem.kinematics}  # a control system's, which are shown as such
    return SystemView.of(
        problem,
        {labels[y]: short(brief(rate, free, SHORT)) for y, rate in rates.items()},
        {labels.get(y, y): short(brief(value, free, SHORT)) for y, value in system.solved.items() if y not in typed},
    )


def speeds_view(problem: Problem, flow: Flow) -> SystemView:
    u = problem.velocities
    return SystemView.of(problem, {y: brief(flow[y], u) for y in u} if flow.is_short else None)


def _solved_as_typed(problem: Problem, sode: Sode) -> dict[sp.Symbol, sp.Expr]:
    """The right sides of equations x'' = ..., which a user would rather see unchanged."""
    coordinate = {ddot(x): x for x in problem.coordinates}
    solved_for, found = {*coordinate, *map(dot, sode.space.psi)}, {}
    for equation in problem.equations:
        terms = sp.Add.make_args(equation)
        left = [term for term in terms if not term.free_symbols.isdisjoint(solved_for)]
        if len(left) == 1 and left[0] in coordinate:
            found[coordinate[left[0]]] = sp.Add(*(-term for term in terms if term is not left[0]))
    return found
