"""`solve`: Lagrangians in closed form, best first."""

from collections.abc import Iterator

from helmholtz.api.jobs.common import system_view
from helmholtz.api.jobs.solution import Presenter
from helmholtz.api.result import Result, SystemView
from helmholtz.inverse.free import solve_free
from helmholtz.mechanics.dynamics import dynamics_of
from helmholtz.mechanics.problem import Problem


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    dynamics = dynamics_of(problem)
    yield (system := system_view(problem, dynamics.sode))
    present = Presenter(problem, dynamics, system)
    for answer in solve_free(dynamics, problem.options):
        yield present(answer)
