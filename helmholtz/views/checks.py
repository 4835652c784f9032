"""The cross-checks in words, and the figures that compare a Lagrangian's motion with the given one."""

from collections.abc import Iterator, Sequence

from sympy import Expr

from helmholtz.checks.reasons import Check
from helmholtz.mechanics.problem import Problem
from helmholtz.views.document import Block, Curve, Heading, Items, Paragraph, Plot
from helmholtz.views.printing import with_primes

MOST_CURVES = 6


def described(checks: Sequence[Check]) -> Iterator[Block]:
    if checks:
        yield Heading("Cross-checks")
        yield Items([Paragraph(f"{check.name}: {check.status} (", check.detail, ")") for check in checks])


def plots_of(problem: Problem, lagrangian: Expr, dissipation: Expr | None) -> Iterator[Plot]:
    """The motion by the given equations under that by the Lagrangian's, and what it conserves."""
    from helmholtz.checks.trajectories import calm_paths

    paths = calm_paths(problem, lagrangian, dissipation)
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
