"""The form in which a verb takes its problem. Most need second-order equations in plain coordinates."""

from collections.abc import Collection
from dataclasses import replace

import sympy as sp

from helmholtz.algebra.arbitrary import partial
from helmholtz.errors import InputError
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem, dot
from helmholtz.mechanics.speeds import in_rates, is_in_speeds

AS_TYPED = {"integrals", "hamiltonize", "motion"}
ON_FIRST_ORDER = {"solve", "decide", "verify", "conditions"}  # they also take equations that stay of first order
IN_COORDINATES = {"solve", "decide", "classify"}  # for them, quasi-velocities are solved for
# These work with the given Lagrangian itself, so to them its friction is a known force. To the rest it is just motion.
ON_THE_LAGRANGIAN = {"analyze", "integrals", "hamiltonize", "jacobiator", "vakonomic", "motion"}


def highest_order(job: str | None) -> int:
    return HIGHEST_ORDER if job and job.endswith((".integrals", ".motion")) else 2


def takes_speeds(job: str | None) -> bool:
    """Whether equations may stay in generalised speeds. Without a job they are only loaded."""
    return job is None or job.endswith((".integrals", ".motion"))


def in_terms_for(job: str | None, problem: Problem) -> Problem:
    """This comes before a candidate is read, whose rates would be written in the speeds."""
    return in_rates(problem) if is_in_speeds(problem) and not takes_speeds(job) else problem


def posed_for(verb: str, problem: Problem, arguments: Collection[sp.Expr | None]) -> Problem:
    if any(x.name.startswith("p_") for x in _typed_symbols(problem, arguments)):
        from helmholtz.questions.asking.momenta import without_momenta

        problem = without_momenta(verb, problem, arguments)
    if problem.dissipation is not None:
        if problem.lagrangian is None and not (verb == "analyze" and any(x is not None for x in arguments)):
            raise InputError("`dissipation` goes with a `lagrangian`; to look for both, use `dissipative`")
        if verb in ON_THE_LAGRANGIAN:
            problem = _with_friction_as_forces(problem)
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


def _typed_symbols(problem: Problem, arguments: Collection[sp.Expr | None]) -> set[sp.Symbol]:
    """Those of what stands beside the system."""
    beside = Problem(candidate=problem.candidate, options=problem.options).expressions()
    return sp.Tuple(*beside, *problem.assume, *problem.initial, *(x for x in arguments if x is not None)).free_symbols


def _with_friction_as_forces(problem: Problem) -> Problem:
    speeds = {u: u for u in problem.velocities} or {x: dot(x) for x in problem.coordinates}
    forces = {x: problem.forces.get(x, 0) + partial(problem.dissipation, u) for x, u in speeds.items()}
    return replace(problem, dissipation=None, forces={**problem.forces, **{x: f for x, f in forces.items() if f != 0}})
