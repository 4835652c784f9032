"""The usual Lie affgebroids, as problems that still lack a Lagrangian.

Each constructor takes text or SymPy objects, and any further keys of a problem file, and checks the axioms within
the default time budget. Pass the result to `vakonomic`, `jacobiator` or `hamiltonize`, with `lagrangian=` and
`constraints=` here or there.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from sympy import Add

from helmholtz.api.calling import DEFAULT_TIMEOUT, call
from helmholtz.api.keys import Expressions, ProblemKeys, Table
from helmholtz.api.table import Verb
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.reading.problems import read_problem
from helmholtz.results.unknown import Unknown


def jet_bundle(names: Expressions, /, **keys: Unpack[ProblemKeys]) -> Problem:
    """Coordinates with these names, and their ordinary velocities x'.

    >>> helmholtz.jet_bundle("x, y").coordinates
    (x, y)
    """
    return _structure(keys, coordinates=names)


def moving_frame(
    names: Expressions, fields: Table, /, drift: Table | None = None, **keys: Unpack[ProblemKeys]
) -> Problem:
    """Velocities along vector fields, as in `{"v": {"x": "cos(a)", "y": "sin(a)"}, ...}`, one for each coordinate.

    The rates of the coordinates are `drift` plus the sum of velocity times field. The brackets follow.

    >>> fields = {"u": {"x": "cos(a)", "y": "sin(a)"}, "s": {"x": "-sin(a)", "y": "cos(a)"}, "w": {"a": 1}}
    >>> skate = helmholtz.moving_frame("x, y, a", fields, lagrangian="(u^2 + s^2 + w^2)/2 + x", constraints="s = 0")
    >>> helmholtz.vakonomic(skate).nonholonomic.included
    False
    """
    declared = {key: value for key, value in keys.items() if key in ("time", "parameters", "functions")}
    read = _structure(declared, coordinates=names, frame=fields, complement={"drift": drift or {}})
    if len(read.frame) != len(read.coordinates):
        raise InputError(f"a moving frame on {len(read.coordinates)} coordinate(s) has as many fields")
    _check_axioms(read)
    (rest,) = read.complement.values()
    rates = {x: Add(rest.get(x, 0), *(y * e.get(x, 0) for y, e in read.frame.items())) for x in read.coordinates}
    return _structure(keys, coordinates=names, velocities=list(read.frame), kinematics=rates)


def lie_algebra(names: Expressions, table: Table, /, **keys: Unpack[ProblemKeys]) -> Problem:
    """Velocities with these names and no coordinates. The table holds the brackets, as in `{"w1,w2": "w3", ...}`.

    >>> body = helmholtz.lie_algebra("w1, w2, w3", {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"})
    >>> helmholtz.vakonomic(body, lagrangian="(w1^2 + w2^2)/2", constraints="w3 = 0").rates["w2_dot"]
    p_w3*w1
    """
    return _structure(keys, velocities=names, brackets=table)


def atiyah(base: Table, names: Expressions, table: Table, /, **keys: Unpack[ProblemKeys]) -> Problem:
    """The product of a jet bundle and a Lie algebra. `base` names each coordinate's velocity: `{"x": "u", ...}`.

    >>> helmholtz.atiyah({"x": "u"}, "w1, w2, w3", {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}).velocities
    (u, w1, w2, w3)
    """
    if not isinstance(base, Mapping):
        raise InputError('the base is a table of coordinates and their velocities, such as {"x": "u"}')
    algebra = _structure({}, velocities=names).velocities
    return _structure(
        keys, coordinates=list(base), velocities=[*base.values(), *algebra], kinematics=base, brackets=table
    )


def _structure(keys: Mapping[str, Any], **own: Any) -> Problem:
    if twice := sorted(keys.keys() & own.keys()):
        raise InputError(f"`{twice[0]}` is set by this constructor, so it cannot be given as well")
    # The reader wants a Lagrangian.
    problem = read_problem({**keys, **own, "lagrangian": keys.get("lagrangian", 0)})
    if problem.velocities:
        _check_axioms(problem)
    return problem if "lagrangian" in keys else replace(problem, lagrangian=None)


def _check_axioms(problem: Problem) -> None:
    if isinstance(result := call(Verb("axioms", idle=()), problem, DEFAULT_TIMEOUT), Unknown):
        raise Undecided(f"the structure could not be checked: {result.reason}")
