"""The energy of first-order equations that are mechanical as typed, such as x' = v, m v' = -k x."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, gradient, hessian, inverse, jacobian
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.inverse.choose import orientation, regular_members
from helmholtz.inverse.formulations.first_order import FirstOrder
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.inverse.written import lagrangian_as_written
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.first_order import second_order
from helmholtz.mechanics.lagrangian import energy
from helmholtz.mechanics.problem import Options, Problem

WORK = 1_000_000  # for an energy that nobody asked for: under a second
MOST_VARIABLES = 20  # of a system whose constant two-forms are solved for


class Phase(NamedTuple):
    """The Lagrangian A.z' - H, in the variables as typed."""

    variables: Sequence[Symbol]
    momenta: Array  # A
    energy: Element

    def lagrangian(self) -> Element:
        field = self.energy.field
        return field.dot((a, field(dot(z))) for a, z in zip(self.momenta, self.variables)) - self.energy

    def bracket(self) -> Array | None:
        """The inverse of the two-form dA, with which H generates the motion."""
        slopes = jacobian(self.momenta, self.variables)
        return inverse(slopes.T - slopes)


def phase_of(problem: Problem, flow: VectorField) -> Phase | None:
    """In the field of the flow. None unless the equations are Euler-Lagrange's of the second order, or Hamilton's."""
    field, z = flow.field, problem.coordinates
    if problem.hamiltonian is not None:
        h = field(problem.hamiltonian)  # as typed, so not that of a special member of a family
        if all(flow[q] == h.diff(p) and flow[p] == -h.diff(q) for q, p in problem.momenta.items()):
            return Phase(z, array(field(problem.momenta.get(x, 0)) for x in z), h)
    with attempt("the energy of the equations as typed"), suppress(InputError), field.working(WORK):
        if found := _of_second_order(problem) if problem.eliminated else _of_first_order(problem):
            rates = {dot(x): flow[x] for x in z}
            *momenta, total = (field(f.expr()).subs(rates) for f in found)
            return Phase(z, array(momenta), total)
    return None


def _of_second_order(problem: Problem) -> list[Element] | None:
    """The momentum of each variable, and then the energy."""
    system = plain_system(second_order(problem))
    space = system.space
    with space.field.working(WORK):
        if (lagrangian := lagrangian_as_written(system)) is None:
            return None
        return [*(lagrangian.diff(dot(x)) for x in problem.coordinates), energy(space, lagrangian)]


def _of_first_order(problem: Problem) -> list[Element] | None:
    """The same, where a constant two-form serves."""
    if len(problem.coordinates) % 2 or len(problem.coordinates) > MOST_VARIABLES:
        return None
    system = plain_system(problem)
    space = system.space.unconstrained()
    posed = FirstOrder(Question(system, LagrangianClass(space, autonomous=True), Options()))
    with space.field.working(WORK):
        member = next(regular_members(posed.pde, list(posed.rung(space.field.one, 0).solve())), None)
        if not (witness := member and posed.witness(member)):
            return None
        lagrangian = witness.lagrangian * -orientation(hessian(witness.lagrangian, space.coordinates))
        return [*gradient(lagrangian, space.velocities), energy(space, lagrangian)]
