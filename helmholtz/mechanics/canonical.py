"""A typed Hamiltonian in its own variables, where the velocities would hide its form and cover only a branch."""

from dataclasses import replace

from sympy import Symbol, Tuple

from helmholtz.algebra.arbitrary import partial
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem, momentum


def as_hamiltons(problem: Problem) -> Problem:
    """With Hamilton's equations for its `hamiltonian`, and no Lagrangian."""
    pairs, h = problem.momenta.items(), problem.hamiltonian
    equations = (*(dot(q) - partial(h, p) for q, p in pairs), *(dot(p) + partial(h, q) for q, p in pairs))
    q, p = tuple(problem.momenta), tuple(problem.momenta.values())
    return replace(problem, coordinates=(*q, *p), equations=equations, lagrangian=None)


def typed_momenta(problem: Problem) -> tuple[Symbol, ...]:
    """Those of a problem that is Hamilton's equations on their whole phase space; otherwise none."""
    return tuple(problem.momenta.values()) if problem.is_first_order and not problem.relations else ()


def in_own_momenta(problem: Problem, *, or_with_time: bool) -> Problem:
    """Unless it is quadratic in them, or is no free motion, or something beside it was given in the velocities.

    `or_with_time` also takes a quadratic one that holds the time, which may have no bracket in the velocities.
    """
    h, q, p = problem.hamiltonian, tuple(problem.momenta), tuple(problem.momenta.values())
    if h is None or problem.equations or problem.constraints or problem.forces or problem.dissipation is not None:
        return problem
    if problem.symmetry or (problem.candidate and problem.candidate.lagrangian is not None):
        return problem
    assume = tuple(r for r in problem.assume if r not in problem.taken)
    is_quadratic = not any(partial(partial(h, a), b).has(*p) for k, a in enumerate(p) for b in p[k:])
    suits_velocities = is_quadratic and not (or_with_time and h.has(problem.time))
    if suits_velocities or Tuple(*assume, *problem.options.factors).has(*map(dot, q), *map(momentum, q)):
        return problem
    names = {momentum(x): y for x, y in zip(q, p)} | {dot(x): partial(h, y) for x, y in zip(q, p)}
    return replace(
        as_hamiltons(problem),
        parameters=tuple(c for c in problem.parameters if c not in names),
        candidate=Problem(candidate=problem.candidate).mapped(lambda e: e.xreplace(names)).candidate,
        assume=assume,
        taken=(),
        definitions={},
        initial={},
    )
