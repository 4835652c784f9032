"""The form in which a verb takes its problem. Most need second-order equations in plain coordinates."""

from collections.abc import Iterable

import sympy as sp

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem, dot

AS_TYPED = {"integrals", "hamiltonize", "motion"}
ON_FIRST_ORDER = {"solve", "decide", "verify", "conditions"}  # they also take equations that stay of first order
IN_COORDINATES = {"solve", "decide", "classify"}  # for them, quasi-velocities are solved for


def highest_order(job: str | None) -> int:
    return HIGHEST_ORDER if job and job.endswith((".integrals", ".motion")) else 2


def posed_for(verb: str, problem: Problem, arguments: Iterable[sp.Expr | None]) -> Problem:
    if verb in IN_COORDINATES and problem.velocities:
        from helmholtz.mechanics.quasi import in_coordinates

        return in_coordinates(problem)
    if verb in AS_TYPED or not problem.is_first_order:
        return problem
    gone, typed = problem.eliminated, sp.Tuple(*(x for x in arguments if x is not None))
    if gone and not typed.has(*gone, *map(dot, gone)):
        from helmholtz.mechanics.first_order import second_order

        return second_order(problem)
    if verb not in ON_FIRST_ORDER:
        raise InputError(f"`{verb}` needs equations of second order; name half of the variables in `coordinates`")
    return problem
