"""The Lagrangian of equations that are Euler-Lagrange as typed. Only it has momenta of a scale that the user chose."""

from dataclasses import replace

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import hessian
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import masses_as_typed
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem


def with_own_lagrangian(problem: Problem) -> Problem:
    """With it in the place of the equations. Raises InputError with the end of a sentence if there is none."""
    if problem.constraints:
        raise InputError(
            "equations with constraints do not define one; give the `lagrangian`, or use their own variables"
        )
    if set(problem.orders().values()) != {2}:
        raise InputError("equations of this order do not define one; give the `lagrangian`, or use their own variables")
    system = plain_system(problem)
    u = system.space.velocities
    for mass in masses_as_typed(system.mass):
        with attempt("the Lagrangian as typed"):
            lagrangian = lagrangian_of(system, mass, system.forces)
            if not (any(Witness(lagrangian).residuals(system)) or (hessian(lagrangian, u) - mass).any()):
                return replace(problem, equations=(), lagrangian=tidy(lagrangian, u))
    raise InputError(
        "the equations were not found to be Euler-Lagrange as typed; give the `lagrangian`, or use the velocities"
    )
