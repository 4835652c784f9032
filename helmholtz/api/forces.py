"""`solve` for forces given as a Python function: the keys that go with it."""

from collections.abc import Mapping
from typing import Any

from sympy import Expr

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.fit import Forces, fit
from helmholtz.reading.problems import read_problem
from helmholtz.results.solve import Solution
from helmholtz.words import undotted

KEYS = "title", "coordinates", "time", "assume", "box", "dissipative", "autonomous", "form", "positive", "seed"


def solve_callable(forces: Forces, /, *, timeout: float, **keys: Any) -> Solution:
    return fit(_problem({key: value for key, value in keys.items() if value is not None}), forces, timeout)


def _problem(keys: dict[str, Any]) -> Problem:
    """The problem x'' = 0 in the same names, which has the keys read and checked."""
    if unused := [key for key in keys if key not in KEYS]:
        raise InputError(f"`{unused[0]}` does not apply to forces given as a function; these do: {', '.join(KEYS)}")
    if keys.get("form") == "natural":
        raise InputError('form = "natural" needs equations, not a function')
    names = keys.get("coordinates")
    if names is None and isinstance(box := keys.get("box"), Mapping):
        stems = (undotted(str(x))[0].removesuffix("'") for x in box)
        names = [x for x in dict.fromkeys(stems) if x != str(keys.get("time", "t"))]
    if not names:
        raise InputError('forces given as a function need `coordinates`, as in coordinates=["x", "y"], or a `box`')
    names = names.replace(",", " ").split() if isinstance(names, str) else [names] if isinstance(names, Expr) else names
    names = [getattr(x, "name", x) for x in names]
    return read_problem([f"{x}'' = 0" for x in names], **keys | {"coordinates": names})
