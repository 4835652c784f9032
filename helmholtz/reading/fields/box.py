"""Here □ is ∂_t^2 - ∇^2. Others give it the opposite sign, or a factor 1/c^2; what looks like theirs is refused."""

from sympy import Derivative, Dummy, Expr, Pow, S, Symbol

from helmholtz.mechanics.problem import Problem
from helmholtz.reading.notation.tree import Node

LIGHT = Symbol("c")


def check_convention(problem: Problem, box: Node) -> None:
    equations = problem.equations or problem.jets.euler(problem.lagrangian)
    if any(LIGHT in _squared(e) for e in equations):
        raise box.error("ambiguous: beside c, □ may hold 1/c^2. Write it out, as in u_tt/c^2 - ∇^2 u")
    if any(_is_tachyonic(problem, e, u) for e in equations for u in problem.coordinates):
        raise box.error(
            "ambiguous: books differ on the sign of □, and with □u = u_tt - ∇^2 u the potential here is upside down. "
            "For the other sign write -□; for this one, write it out"
        )


def _is_tachyonic(problem: Problem, equation: Expr, u: Symbol) -> bool:
    """As □u - m^2 u and □u - V'(u) are; but not with a term + λ u^3, as for Higgs."""
    jets = problem.jets
    if (inertia := equation.diff(jets.derivative(u, problem.time, problem.time))) == 0:
        return False
    at_rest = {x: S.Zero for x in equation.free_symbols if jets.order(x)}
    unmoved = {d: Dummy() for d in equation.atoms(Derivative) if not at_rest.keys().isdisjoint(d.variables)}
    force = equation.xreplace(at_rest | unmoved) / inertia  # V'(u_t) cannot be written at u_t = 0
    slopes = [force.diff(slope) for slope in force.atoms(Derivative) if slope.variables == (u,)]
    if not slopes and not _squared(force).isdisjoint(problem.parameters):
        slopes = [force.diff(u)]
    return any(s.xreplace({x: Dummy(positive=True) for x in s.free_symbols}).is_negative for s in slopes)


def _squared(value: Expr) -> set[Expr]:
    return {power.base for power in value.atoms(Pow) if power.exp in (2, -2)}
