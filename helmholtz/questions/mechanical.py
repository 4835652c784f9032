"""The Lagrangian that `analyze` and `integrator` work with, and the system on which it has been checked."""

from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Expr

from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import gradient, is_regular
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError
from helmholtz.inverse.driven import mechanical_form
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.lagrangian import k_matrix
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.mechanics.system import System
from helmholtz.questions.mistyped import has_doubtful_decimals, may_be_mistyped
from helmholtz.results.repair import repaired_problem


class Mechanical(NamedTuple):
    problem: Problem  # with the repaired equations, if there is a repair
    lagrangian: Expr
    friction: Expr | None = None  # the D that was found with it
    repair: Verified[Any] | None = None

    @classmethod
    def found(cls, problem: Problem) -> "Mechanical":
        """The round-off in a model that was built with floats leaves it no Lagrangian, or none that is its own."""
        if repair := _of_last_digits(problem):
            problem = repaired_problem(problem, repair.statement)
        return cls(problem, *mechanical_form(problem), repair)

    def system(self, *others: Expr) -> System:
        """With the friction among its forces."""
        system = plain_system(self.problem, self.lagrangian, *others)
        if self.friction is None:
            return system
        forces = gradient(system.field(self.friction), system.space.velocities)
        return replace(system, forces=forces if system.forces is None else forces + system.forces)


def _of_last_digits(problem: Problem) -> Verified[Any] | None:
    if not has_doubtful_decimals(problem) or not may_be_mistyped(problem, system := plain_system(problem)):
        return None
    from helmholtz.questions.repair import of_rounding

    options, class_ = Options(dissipative=True), LagrangianClass(system.space, quadratic=True)
    found = of_rounding(replace(problem, options=options), class_)
    return found[0] if found else None


def checked_lagrangian(system: System, typed: Expr, name: str) -> Element:
    lagrangian = read_apart(system.field, typed)
    if any(map(is_nonzero, system.unbalanced(lagrangian))):
        raise InputError(f"{name} does not give this motion; `verify` shows which equation fails")
    if not is_regular(k_matrix(system.space, lagrangian)):
        raise InputError(f"{name} is singular: its equations cannot be solved for the accelerations")
    return lagrangian
