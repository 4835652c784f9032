"""Equations in generalised speeds, as Kane's method gives them: q' = B u + b, and M u' = f.

There may be fewer speeds than coordinates. Then the kinematics hold the constraints, and no choice of free rates need
be regular everywhere: a unicycle has v = x'/cos(theta) or v = y'/sin(theta).
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import never_vanishes
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, determinant, is_regular, jacobian, modular_image, solve
from helmholtz.algebra.tidy import brief
from helmholtz.algebra.univariate import is_rootless
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import ddot, dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.restating import forces_on_coordinates, start_in_rates
from helmholtz.mechanics.system import System

MOST_CHOICES = 300  # of the free rates that are compared: all, for up to ten coordinates


class FreeRates(NamedTuple):
    places: tuple[int, ...]  # among the coordinates
    is_plain: bool  # they are the last that fix the speeds, and do so everywhere


def is_in_speeds(problem: Problem) -> bool:
    return bool(problem.velocities and problem.equations) and problem.lagrangian is None


def system_in_speeds(problem: Problem) -> System:
    u, field = problem.velocities, _field(problem)
    equations, accelerations = array(map(field, problem.equations)), list(map(dot, u))
    mass = jacobian(equations, accelerations)
    for number, row in enumerate(mass, 1):
        if any(x.depends_on(*accelerations) for x in row):
            raise InputError(f"equation {number} is not linear in the rates of the `velocities`")
    if not is_regular(mass):
        raise InputError("the equations cannot be solved for the rates of the `velocities`: their matrix is singular")
    kinematics = {x: field(problem.kinematics[x]) for x in problem.coordinates}
    space = EvolutionSpace(field, problem.time, problem.coordinates, {}, quasi=u, kinematics=kinematics)
    return System(space, space.flow(mass @ array(map(field, accelerations)) - equations, mass))


def in_rates(problem: Problem) -> Problem:
    """The same motion as equations for the accelerations of some coordinates, and constraints for the others."""
    q, u, field = problem.coordinates, problem.velocities, _field(problem)
    if problem.candidate and problem.candidate.lagrangian is not None:
        raise InputError("a candidate `lagrangian` needs equations in the coordinates, and these are in `velocities`")
    rates = array(field(problem.kinematics[x]) for x in q)
    anchor = jacobian(rates, u)
    if any(x.depends_on(*u) for x in anchor.flat) or (found := free_rates(anchor, q)) is None:
        raise InputError("the kinematics cannot be solved for the `velocities`")
    places = list(found.places)
    free = [q[a] for a in places]
    v = list(map(dot, free))
    speeds = array(map(field, u)) + np.asarray(solve(anchor[places], array(map(field, v)) - rates[places]))
    solved = dict(zip(u, speeds))
    along = {x: rate.subs(solved) for x, rate in zip(q, rates)}
    d_dt = VectorField(field, {problem.time: field.one} | along | {dot(x): field(ddot(x)) for x in free})
    values = {y: brief(speed, v) for y, speed in solved.items()}
    rules = values | {dot(y): brief(d_dt(speed), v) for y, speed in solved.items()}
    # Each equation is a force along one speed. Along the coordinates they make up the symmetric mass matrix.
    equations = tuple(
        sum(brief(slope) * e for slope, e in zip(column, problem.equations)) for column in jacobian(speeds, v).T
    )
    plain = replace(
        problem,
        equations=equations,
        constraints=tuple(dot(x) - brief(along[x], v) for x in q if x not in free),
        dependent=tuple(dot(x) for x in q if x not in free),
        forces=forces_on_coordinates(problem, values),
        velocities=(),
        kinematics={},
        initial=start_in_rates(problem, {x: problem.kinematics[x] for x in free}, u),
    ).mapped(lambda e: e.xreplace(rules))
    return replace(plain, definitions=values)


def free_rates(anchor: Array, coordinates: Sequence[Symbol], dependent: Collection[int] = ()) -> FreeRates | None:
    """Rows of B that fix the speeds: everywhere if some do, or else at the origin. Of equals, the last rows."""
    last: list[int] = []
    rows = [a for a in reversed(range(len(anchor))) if a not in dependent]
    for a in rows:
        if modular_image(anchor[[*last, a]]).rank() > len(last):
            last.append(a)
    if len(last) < anchor.shape[1]:
        return None
    best, is_settled = last, False
    for places in [last, *islice(combinations(rows, len(last)), MOST_CHOICES)]:
        if minor := determinant(anchor[list(places)]):
            if not _has_zeros(minor, coordinates):
                return FreeRates(tuple(sorted(places)), places is last)
            if not is_settled and _is_regular_at_origin(minor, coordinates):
                best, is_settled = list(places), True
    return FreeRates(tuple(sorted(best)), False)


def _has_zeros(minor: Element, coordinates: Sequence[Symbol]) -> bool:
    moving = (f for f, k in minor.factors()[1] if k > 0 and not f.symbols.isdisjoint(coordinates))
    return not all(is_rootless(f) or never_vanishes(f, coordinates) for f in moving)


def _is_regular_at_origin(minor: Element, coordinates: Sequence[Symbol]) -> bool:
    with suppress(ZeroDivisionError, Undecided), minor.field.tentatively():
        return bool(minor.subs(dict.fromkeys(coordinates, minor.field.zero)))
    return False


def _field(problem: Problem) -> Field:
    q, u = problem.coordinates, problem.velocities
    for key in ("constraints", "relations", "brackets", "controls", "dependent"):
        if getattr(problem, key):
            raise InputError(f"with `velocities`, `{key}` goes with a `lagrangian`, and not with `equations`")
    if len(problem.equations) != len(u):
        raise InputError(f"{len(problem.equations)} equation(s) for the {len(u)} `velocities` {', '.join(map(str, u))}")
    if second := [x for x in q if any(e.has(ddot(x)) for e in problem.equations)]:
        raise InputError(f"with `velocities`, the equations give their rates; write {second[0]}'' in those")
    variables = (problem.time, *q, *u, *map(dot, q))
    return Field(variables, problem.stated(), problem.assume, hints=problem.expressions())
