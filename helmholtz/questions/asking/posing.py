"""A problem is put in the form that its question takes. Most need second-order equations in plain coordinates."""

from collections.abc import Collection
from dataclasses import replace

import sympy as sp

from helmholtz.algebra.arbitrary import partial
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.canonical import in_own_momenta
from helmholtz.mechanics.charges import with_charges
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem
from helmholtz.mechanics.speeds import in_rates, is_in_speeds
from helmholtz.questions import fields
from helmholtz.questions.asking.form import Form


def highest_order(form: Form) -> int:
    return HIGHEST_ORDER if form.any_order or form.fields else 2


def in_terms_for(form: Form, problem: Problem) -> Problem:
    """This comes before a candidate is read, whose rates would be written in the speeds."""
    if problem.options.paths and not form.paths:  # a file's, and meant for another verb
        problem = replace(problem, options=replace(problem.options, paths=False))
    problem = fields.admitted(form, problem)
    problem = in_rates(problem) if is_in_speeds(problem) and not form.speeds else problem
    if problem.options.paths:
        from helmholtz.mechanics.paths import posed_as_paths

        return posed_as_paths(problem)
    return problem


def posed_for(form: Form, problem: Problem, arguments: Collection[sp.Expr | None]) -> Problem:
    if form.extremals and problem.controls:
        from helmholtz.hamiltonian.extremals import extremals_of

        return extremals_of(problem)
    problem = in_own_momenta(problem, or_with_time=form.in_momenta) if form.own_momenta else problem
    if any(x.name.startswith("p_") for x in _typed_symbols(problem, arguments)):
        from helmholtz.questions.asking.momenta import without_momenta

        problem = without_momenta(form, problem, arguments)
    if problem.dissipation is not None:
        if problem.lagrangian is None and not (form.on_the_lagrangian and any(x is not None for x in arguments)):
            raise InputError("`dissipation` goes with a `lagrangian`; to look for both, use `dissipative`")
        if form.on_the_lagrangian:
            problem = _with_friction_as_forces(problem)
    if form.in_coordinates and problem.velocities:
        from helmholtz.mechanics.quasi import in_coordinates

        return in_coordinates(problem)
    if form.first_order == "as typed":
        return problem
    typed = sp.Tuple(*(x for x in arguments if x is not None))
    problem = _in_second_order(form, problem, typed) if problem.is_first_order else problem
    if form.on_the_lagrangian and problem.currents and problem.lagrangian is None and not typed:
        from helmholtz.mechanics.couplings import with_couplings_as_forces

        return with_couplings_as_forces(problem)
    return problem


def _in_second_order(form: Form, problem: Problem, typed: sp.Tuple) -> Problem:
    """As far as the form asks for it, and the `typed` arguments hold nothing that would be eliminated."""
    if not (problem.eliminated or typed or problem.two_form):
        problem = with_charges(problem, is_needed=form.first_order == "eliminated")
    gone = problem.eliminated
    if gone and not typed.has(*gone, *map(dot, gone)):
        from helmholtz.mechanics.first_order import second_order

        return second_order(problem)
    if form.first_order == "eliminated":
        if problem.hamiltonian is not None:
            raise InputError(
                "this command needs a Lagrangian, and q' = dH/dp was not solved for the momenta. "
                "`integrals` and `motion` take Hamilton's equations as they are"
            )
        raise InputError(
            "this command needs equations of second order; "
            + (
                "write a velocity as a rate, such as x'. For a vehicle with fewer speeds than coordinates, give its "
                "`lagrangian`, `constraints` and `forces`. "
                if len(problem.coordinates) % 2
                else "if half of the variables are positions, name those in `coordinates`. "
            )
            + "Equations of first order, such as Euler's for a rigid body, are taken as they are by `integrals` for "
            "the energy and what else is conserved, by `hamiltonize` for a Poisson bracket, and by `motion`"
        )
    return problem


def _typed_symbols(problem: Problem, arguments: Collection[sp.Expr | None]) -> set[sp.Symbol]:
    """Those of what stands beside the system."""
    beside = Problem(candidate=problem.candidate, options=problem.options).expressions()
    return sp.Tuple(*beside, *problem.assume, *problem.initial, *(x for x in arguments if x is not None)).free_symbols


def _with_friction_as_forces(problem: Problem) -> Problem:
    speeds = {u: u for u in problem.velocities} or {x: dot(x) for x in problem.coordinates}
    forces = {x: problem.forces.get(x, 0) + partial(problem.dissipation, u) for x, u in speeds.items()}
    return replace(problem, dissipation=None, forces={**problem.forces, **{x: f for x, f in forces.items() if f != 0}})
