"""When an engineer means T - V and a friction, although the equations may also have a Lagrangian alone."""

from contextlib import suppress

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import depends_on, gradient, hessian
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.preferences import holds_known_forces
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import GLANCE_WORK, best_witness, natural_dissipative_form
from helmholtz.inverse.written import is_euler_lagrange_as_written
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.mechanics.problem import Options


def carries_known_forces(question: Question, witness: Witness) -> bool:
    if question.system.forces is None or question.space.psi:
        return False
    return holds_known_forces(question.system, restricted_hessian(question.space, witness.lagrangian))


def is_frictionless(question: Question, plain: Witness, form: Witness) -> bool:
    """Whether the D of `form` only restates that the mass of `plain` varies with the speed, as in relativity."""
    space, system = question.space, question.system
    g, dissipation = restricted_hessian(space, plain.lagrangian), form.whole().dissipation
    if system.forces is not None or depends_on(g, [space.time]) or not depends_on(g, space.velocities):
        return False
    return dissipation is None or bool(is_euler_lagrange_as_written(system)) or not _has_odd_force(space, dissipation)


def damped_form(question: Question) -> Witness | None:
    """T - V and D, if the equations are not Euler-Lagrange as typed and their friction is a drag or reverses."""
    space, system = question.space, question.system
    if space.psi or (system.forces is None and is_euler_lagrange_as_written(system)):
        return None
    if (form := natural_dissipative_form(question)) is None or (witness := form.witness.whole()).dissipation is None:
        return None
    is_damping = not witness.dissipation.depends_on(space.time) and (
        _has_odd_force(space, witness.dissipation) or _is_quadratic_drag(space, witness)
    )
    is_damping = is_damping and not _is_electric(question, witness.dissipation)
    return witness if is_damping and not carries_known_forces(question, witness) else None


def _is_electric(question: Question, dissipation: Element) -> bool:
    """In spacetime a field that does work looks like friction, if the metric is taken to be positive. But it brakes no
    coordinate by its own velocity, and has a Lagrangian without the time."""
    space = question.space
    if any(dissipation.diff(v).diff(v) for v in space.velocities) or kinks([dissipation]):
        return False
    steady = Question(question.system, LagrangianClass(space, quadratic=True, autonomous=True), Options())
    with attempt("a Lagrangian in the place of friction"), space.field.working(GLANCE_WORK):
        return best_witness(steady, quick=True) is not None
    return False


def _has_odd_force(space: EvolutionSpace, dissipation: Element) -> bool:
    backwards = {v: -space.field(v) for v in space.velocities}
    with suppress(ZeroDivisionError, Undecided, InputError), space.field.tentatively():  # it may be real one way only
        return any(f != f.subs(backwards) for f in gradient(dissipation, space.velocities))
    return False


def _is_quadratic_drag(space: EvolutionSpace, witness: Witness) -> bool:
    """b x'^2 on a constant mass, in a medium that is uniform or thins exponentially. Any other such term is taken to
    come from a mass that varies, as that of a bead on a wire does."""
    assert witness.dissipation is not None
    if any(mass.depends_on(*space.variables) for mass in hessian(witness.lagrangian, space.velocities).flat):
        return False
    forces = [(f, v) for v in space.velocities if (f := witness.dissipation.diff(v))]
    densities = [f / space.field(v) ** 2 for f, v in forces]
    thinning = (b.diff(x) / b for b in densities for x in space.coordinates)
    is_quadratic = bool(forces) and not any(b.depends_on(*space.velocities) for b in densities)
    return is_quadratic and not any(rate.depends_on(*space.variables) for rate in thinning)
