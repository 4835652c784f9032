"""The rule for what is given beside a problem, such as a candidate: a name that the problem lacks is likely a slip."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from sympy import Basic, Tuple
from sympy.core.function import AppliedUndef

from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot
from helmholtz.mechanics.problem import Problem
from helmholtz.words import as_typed, undotted


def check_known(problem: Problem, given: Iterable[Basic], where: str, also: Iterable[Basic] = ()) -> None:
    """Refuses a constant of `given` that is neither in the problem nor in `also`."""
    own = {x.name for x in _own(problem, also).free_symbols}
    conjugates = *problem.coordinates, *problem.velocities, *problem.frame, problem.time
    momenta = {f"{p}_{x}" for p in "pP" for x in conjugates}
    lacking = {undotted(x.name)[0] for x in Tuple(*given).free_symbols} - own - momenta
    for x in (x for x in problem.definitions if x.name in lacking):
        raise InputError(
            f"{where}: {x} was eliminated, as {x} = {as_typed(str(problem.definitions[x]))}, and is no constant of the "
            f"problem. Write that in its place; or, to hold {x} fixed, give the equations that remain with {x} put in"
        )
    if name := min(lacking, default=""):
        near = [x for x in sorted(own) if x.lower() == name.lower()] or get_close_matches(name, own, 1)
        raise InputError(
            f"{where}: the problem has no {name}{f' (did you mean {near[0]}?)' if near else ''}. "
            f"If it is a new constant, list it in `parameters` (--parameters {','.join(sorted(lacking))})"
        )


def check_known_functions(problem: Problem, given: Iterable[Basic], where: str) -> None:
    own = {f.name for f in _own(problem).atoms(AppliedUndef)}
    if lacking := sorted(str(f) for f in Tuple(*given).atoms(AppliedUndef) if f.name not in own):
        raise InputError(f"{where}: the problem has no {lacking[0]}. If it is arbitrary, list it in `functions`")


def check_no_accelerations(problem: Problem, typed: Iterable[Basic]) -> None:
    held = Tuple(*typed).free_symbols
    for x in problem.coordinates:
        if ddot(x) in held:
            raise InputError(f"the candidate holds {x}''; it may depend on the time, positions and velocities only")


def _own(problem: Problem, also: Iterable[Basic] = ()) -> Tuple:
    return Tuple(*replace(problem, candidate=None).expressions(), *problem.values, *problem.frame, *also)
