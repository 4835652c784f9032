"""The check behind the constructors of `api.structures`. It is a job, so that it has a time budget."""

from collections.abc import Iterator
from dataclasses import dataclass

from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, is_regular
from helmholtz.errors import InputError
from helmholtz.mechanics.affgebroid import Affgebroid
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.legacy import Result
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Heading


@dataclass(frozen=True, kw_only=True)
class Sound(Result):
    def document(self) -> Iterator[Block]:
        yield Heading("The axioms hold")


def run(problem: Problem) -> Iterator[Result]:
    """Of an affgebroid; or, without velocities, that the fields of the frame are independent."""
    field = Field((problem.time, *problem.coordinates, *problem.velocities), problem.expressions(), problem.assume)
    if problem.velocities:
        Affgebroid.of(field, problem)
    elif not is_regular(array([[field(e.get(x, 0)) for x in problem.coordinates] for e in problem.frame.values()])):
        raise InputError("the fields of the moving frame are not independent")
    yield Sound(system=SystemView.of(problem))
