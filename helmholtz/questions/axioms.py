"""The check behind the constructors of `api.structures`. It is a question, so that it has a time budget."""

from collections.abc import Iterator

from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, is_regular
from helmholtz.errors import InputError
from helmholtz.mechanics.affgebroid import Affgebroid
from helmholtz.mechanics.problem import Problem
from helmholtz.results.result import Result
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[Result]:
    """Of an affgebroid; or, without velocities, that the fields of the frame are independent."""
    field = Field((problem.time, *problem.coordinates, *problem.velocities), problem.expressions(), problem.assume)
    if problem.velocities:
        Affgebroid.of(field, problem)
    elif not is_regular(array([[field(e.get(x, 0)) for x in problem.coordinates] for e in problem.frame.values()])):
        raise InputError("the fields of the moving frame are not independent")
    yield Result(system=SystemView.of(problem))  # no user sees it: it only says that nothing was refused
