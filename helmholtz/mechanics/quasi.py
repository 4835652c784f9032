"""A Lagrangian in quasi-velocities, restated in the derivatives of its coordinates."""

from dataclasses import replace

import numpy as np

from helmholtz.algebra.matrices import array, is_regular, jacobian, solve
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.construction import forward_system
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.restating import forces_on_coordinates


def in_coordinates(problem: Problem) -> Problem:
    """The same problem with the kinematics solved for the quasi-velocities."""
    q, y = problem.coordinates, problem.velocities
    space = forward_system(problem).space
    field, rates = space.field, array(space.kinematics[x] for x in q)
    anchor = jacobian(rates, y)
    if problem.controls or problem.relations or len(q) != len(y) or not is_regular(anchor):
        raise InputError(
            "the kinematics cannot be solved for the `velocities`, as {}; `hamiltonize` takes them as they are".format(
                "a control system has no motion of its own"
                if problem.controls
                else "`relations` tie the coordinates"
                if problem.relations
                else f"the rates of {len(q)} coordinate(s) do not fix {len(y)} velocities"
            )
        )
    speeds = array(map(field, y)) + np.asarray(solve(anchor, array(field(dot(x)) for x in q) - rates))
    values = {v: brief(speed, list(map(dot, q))) for v, speed in zip(y, speeds)}
    plain = replace(problem, velocities=(), kinematics={}, brackets={}, dependent=(), symmetry=(), initial={})
    plain = replace(plain, forces=forces_on_coordinates(problem, values)).mapped(lambda e: e.xreplace(values))
    return replace(plain, definitions=values)
