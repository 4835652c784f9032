"""The cross-checks and the figures that `solve` and `verify` share. They load on use: SciPy is slow to import."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sympy import Expr, Rational

from helmholtz.algebra.budget import attempt
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.dynamics import Dynamics, dynamics_of
from helmholtz.mechanics.problem import Problem
from helmholtz.views.document import Block, Curve, Heading, Items, Plot
from helmholtz.views.printing import with_primes

if TYPE_CHECKING:
    from helmholtz.checks.cross import Check
    from helmholtz.checks.trajectories import Trajectories

MOST_CURVES = 6
GENTLER = 4, 16  # what a default start is divided by, if the motion from it runs away


def cross_checks(dynamics: Dynamics, witness: Witness, problem: Problem) -> tuple[Check, ...]:
    from helmholtz.checks.cross import cross_check

    return tuple(cross_check(dynamics, witness, problem))


def described(checks: Sequence[Check]) -> Iterator[Block]:
    if checks:
        yield Heading("Cross-checks")
        yield Items([f"{check.name}: {check.status} ({check.detail})" for check in checks])


def plots_of(problem: Problem, lagrangian: Expr, dissipation: Expr | None) -> Iterator[Plot]:
    """The motion by the given equations under that by the Lagrangian's, and what it conserves."""
    if problem.is_first_order:
        raise Undecided("the equations are of first order")
    typed = [lagrangian] if dissipation is None else [lagrangian, dissipation]
    dynamics = dynamics_of(problem, *typed)
    field = dynamics.sode.field
    paths = _calm_paths(
        dynamics, Witness(field(lagrangian), None if dissipation is None else field(dissipation)), problem
    )
    times, time, curves = paths.times.tolist(), problem.time.name, []
    for x in problem.coordinates[:MOST_CURVES]:
        curves.append(Curve(f"{with_primes(x)}, given", times, paths.first[x].tolist()))
        curves.append(Curve(f"{with_primes(x)}, from L", times, paths.second[x].tolist(), dashed=True))
    caption = f"Integrated numerically {paths.setting()}. The largest relative difference is {paths.distance:.0e}."
    yield Plot("The given and the recovered motion", time, "coordinates", curves, caption)
    if paths.conserved:
        drifts = [Curve(name, times, (values - values[0]).tolist()) for name, values in paths.conserved.items()]
        yield Plot(
            "Conserved quantities", time, "change from the start", drifts, "Any change is the integrator's error."
        )


def _calm_paths(dynamics: Dynamics, witness: Witness, problem: Problem) -> Trajectories:
    """The plot of a motion that escapes is one spike, so a start that the user left open moves nearer to rest."""
    from helmholtz.checks.trajectories import given_and_recovered

    paths = given_and_recovered(dynamics, witness, problem)
    if problem.initial or not paths.escapes:
        return paths
    for divisor in GENTLER:
        start = {x: Rational(f"{v if x == problem.time else v / divisor:.2g}") for x, v in paths.start.items()}
        with attempt("a plot"):
            if not (calmer := given_and_recovered(dynamics, witness, replace(problem, initial=start))).escapes:
                return calmer
    return paths
