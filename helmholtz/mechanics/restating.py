"""What becomes of the start and the forces of a problem, when rates of its coordinates replace other variables."""

from collections.abc import Collection, Mapping

from sympy import Add, Expr, Symbol

from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem


def start_in_rates(problem: Problem, rates: Mapping[Symbol, Expr], gone: Collection[Symbol]) -> dict[Symbol, Expr]:
    """With the `rates` of coordinates for the variables that are `gone`, as far as the given values fix them."""
    given, moving = problem.initial, {problem.time, *problem.coordinates, *gone}
    starts = {dot(x): rate.xreplace(given) for x, rate in rates.items()}
    known = {v: start for v, start in starts.items() if given and start.free_symbols.isdisjoint(moving)}
    return known | {x: value for x, value in given.items() if x not in gone}


def forces_on_coordinates(problem: Problem, speeds: Mapping[Symbol, Expr]) -> dict[Symbol, Expr]:
    """They do the same work as those along the `speeds`, which are written in the rates of the coordinates."""
    work = [(f, speeds.get(z, dot(z))) for z, f in problem.forces.items()]
    return {x: Add(*(f * speed.diff(dot(x)) for f, speed in work)) for x in problem.coordinates} if work else {}
