"""Constraints such as m r^2 θ' = l, which only fix the level of a conserved momentum."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem


def cyclic_coordinates(problem: Problem) -> list[Symbol]:
    """Those without an equation, if there is a constraint for each, and only their velocities occur."""
    laws, orders = problem.constraints, problem.orders()
    cyclic = [x for x in problem.coordinates if orders[x] < 2]
    is_plain = problem.equations and problem.lagrangian is None and not problem.velocities
    return cyclic if is_plain and len(laws) == len(cyclic) and not Tuple(*problem.equations, *laws).has(*cyclic) else []


def on_all_levels(problem: Problem) -> Problem | None:
    """The free motion, if the constraints are levels of its momenta: typed as r^2 θ' = 2, or as θ' = 2/r^2."""
    if not (cyclic := cyclic_coordinates(problem)):
        return None
    laws, at_rest = problem.constraints, dict.fromkeys(map(dot, cyclic), S.Zero)
    ratios = tuple(law / (law.xreplace(at_rest) or 1) for law in laws)
    for momenta in laws, ratios:
        if not Tuple(*momenta).has(S.ComplexInfinity, S.NaN) and (rates := rates_of_momenta(problem, momenta, cyclic)):
            return replace(problem, equations=(*problem.equations, *rates), constraints=(), dependent=())
    return None


def rates_of_momenta(problem: Problem, momenta: Collection[Expr], cyclic: Collection[Symbol]) -> list[Expr]:
    """Of the momenta, at the scale of the other equations; none unless those hold the centrifugal force of each."""
    others = [x for x in problem.coordinates if x not in cyclic]
    own = [[x for x in others if ddot(x) in symbols_of(e)] for e in problem.equations]
    if any(len(held) != 1 for held in own):
        return []
    field, rates = Field([problem.time, *problem.moving, *map(ddot, others)], [*problem.equations, *momenta]), []
    equations = list(map(field, problem.equations))
    forces = list(filter(any, ([e.diff(dot(theta)) for e in equations] for theta in cyclic)))
    for p in momenta:
        # Helmholtz's condition on the velocities: for the θ of p, dE_r/dθ' = -dp/dr.
        slopes = [field(p).diff(x) for (x,) in own] if forces else []
        if (scale := next(filter(None, (_scale(force, slopes) for force in forces)), None)) is None:
            return []
        rates.append(scale.expr() * problem.jets.total(p, problem.time))
    return rates


def _scale(force: Sequence[Element], slopes: Sequence[Element]) -> Element | None:
    """The constant c with force = -c slopes."""
    scale = next((-f / slope for f, slope in zip(force, slopes) if slope), None)
    if not scale or not scale.symbols.isdisjoint(scale.field.variables):
        return None
    return scale if all(f == -scale * slope for f, slope in zip(force, slopes)) else None
