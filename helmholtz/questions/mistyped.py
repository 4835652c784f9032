"""When an answer should point to `repair`. Nothing here loads its search."""

from helmholtz.algebra.decimals import Rounded
from helmholtz.inverse.choose import is_unit
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System

GLANCE_WORK = 1_000_000  # for a first verdict on equations that have a repair: under a second


def may_be_mistyped(problem: Problem, system: System) -> bool:
    """Equations with decimals, or coupled ones that show their masses, as a derivation by hand leaves them."""
    if problem.options.paths:
        return False
    if not problem.equations or problem.lagrangian is not None or system.space.solved or system.space.is_first_order:
        return False
    return bool(problem.typed_decimals) or (len(system.mass) > 1 and not is_unit(system.mass))


def has_doubtful_decimals(problem: Problem) -> bool:
    return bool(doubtful_decimals(problem))


def doubtful_decimals(problem: Problem) -> list[Rounded]:
    return [reading for reading in problem.readings() if reading.meant is None]
