"""The cross-checks of a Lagrangian. They load on use: SciPy is slow to import."""

from helmholtz.checks.reasons import Check
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System


def cross_checks(system: System, witness: Witness, problem: Problem) -> tuple[Check, ...]:
    from helmholtz.checks.cross import cross_check

    return tuple(cross_check(system, witness, problem))
