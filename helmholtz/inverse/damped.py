"""When an engineer means T - V and a friction, although the equations may also have a Lagrangian alone."""

from contextlib import suppress

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import gradient
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.preferences import holds_known_forces
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import natural_dissipative_form
from helmholtz.inverse.written import is_euler_lagrange_as_written
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import restricted_hessian


def carries_known_forces(question: Question, witness: Witness) -> bool:
    if question.system.forces is None or question.space.psi:
        return False
    return holds_known_forces(question.system, restricted_hessian(question.space, witness.lagrangian))


def damped_form(question: Question) -> Witness | None:
    """T - V and D, if the equations are not Euler-Lagrange as typed and their friction reverses with the velocity."""
    space, system = question.space, question.system
    if space.psi or (system.forces is None and is_euler_lagrange_as_written(system)):
        return None
    if (form := natural_dissipative_form(question)) is None or (witness := form.witness.whole()).dissipation is None:
        return None
    is_damping = not witness.dissipation.depends_on(space.time) and _has_odd_force(space, witness.dissipation)
    return witness if is_damping and not carries_known_forces(question, witness) else None


def _has_odd_force(space: EvolutionSpace, dissipation: Element) -> bool:
    backwards = {v: -space.field(v) for v in space.velocities}
    with suppress(ZeroDivisionError, Undecided, InputError), space.field.tentatively():  # it may be real one way only
        return any(f != f.subs(backwards) for f in gradient(dissipation, space.velocities))
    return False
