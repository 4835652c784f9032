"""The Lagrangian of equations that are Euler-Lagrange as typed. Only it has momenta of a scale that the user chose."""

from dataclasses import replace

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, hessian, jacobian
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import masses_as_typed
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.inverse.rest import at_rest
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.first_order import second_order
from helmholtz.mechanics.problem import Problem


def with_own_lagrangian(problem: Problem) -> Problem:
    """With it in the place of the equations. Raises InputError with the end of a sentence if there is none."""
    problem = second_order(problem) if problem.eliminated else problem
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
                _check_gauge(system.space, lagrangian)
                return replace(problem, equations=(), lagrangian=tidy(lagrangian, u))
    raise InputError(
        "the equations were not found to be Euler-Lagrange as typed; give the `lagrangian`, or use the velocities"
    )


def _check_gauge(space: EvolutionSpace, lagrangian: Element) -> None:
    """Without a magnetic term, the momenta that vanish at rest are singled out. With one, none are."""
    slopes = jacobian(array(lagrangian.diff(v) for v in space.velocities), space.coordinates)
    if any(at_rest(space, x) for x in (slopes - slopes.T).flat if x):
        raise InputError("with a magnetic term it depends on the gauge; give the `lagrangian`, or use the velocities")
