"""The Lagrangian that an engineer means: T - V, with the friction and the inputs outside it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Derivative, Expr, S, Tuple, sign

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, gradient, is_regular, jacobian
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.lengths import long_form
from helmholtz.algebra.tidy.sums import sum_of
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.geometry.jets import dot
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.damped import damped_form
from helmholtz.inverse.question import Question
from helmholtz.inverse.supplied import with_lagrangian
from helmholtz.inverse.written import is_euler_lagrange_as_written
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.cyclic import on_all_levels
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.inputs import coefficient, inputs_of, is_named_as_a_force, signals_of
from helmholtz.mechanics.lagrangian import k_matrix
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System


def mechanical_form(problem: Problem) -> tuple[Expr, Expr | None]:
    """An L and its D. That holds the power of the inputs too, so that the two give the equations."""
    question = Question.of(problem)
    with attempt("the Lagrangian of all levels of a momentum"), question.space.field.tentatively():
        if free := on_all_levels(problem):
            lagrangian, friction = mechanical_form(free)
            if is_regular(k_matrix(question.space, question.space.field(lagrangian))):
                return lagrangian, friction
    lagrangian, friction = _with_inputs_outside(problem, question)
    if hides_its_masses(problem, question.system):
        return _at_the_scale_of_the_forces(problem, lagrangian, friction)
    return lagrangian, friction


def hides_its_masses(problem: Problem, system: System) -> bool:
    """Whether the equations were typed as x'' = a, so that nothing gives L its scale."""
    masses = [] if system.flow.mass is None else list(filter(None, system.flow.mass.flat))
    is_solved = len(masses) <= len(problem.coordinates) and all(x in (1, -1) for x in masses)
    is_solved = is_solved or problem.is_divided or problem.unsolving is not None
    return is_solved and not (problem.constraints or problem.forces)


def _with_inputs_outside(problem: Problem, question: Question) -> tuple[Expr, Expr | None]:
    system = question.system
    linear = [g.expr for g in inputs_of(system) if g.kind != "symbol"] if system.is_free else []
    with attempt("a Lagrangian without the inputs"):
        steps = _before_the_steps(problem) if system.is_free else {}
        undriven = _with(problem, dict.fromkeys(linear, S.Zero) | steps)
        posed = Question.of(undriven) if linear or steps else question
        if (others := nonlinear_inputs(undriven, posed.system)) and not _is_mechanical(posed):
            posed = Question.of(undriven := _without(undriven, others))
        if posed is not question and (found := _with_inputs(problem, *_found(undriven, posed))):
            return found
    return _found(problem, question)


def _before_the_steps(problem: Problem) -> dict[Expr, Expr]:
    """The first value of each sign(t - 1). What it switches is an input, since a Lagrangian that held it would jump."""
    state = {*problem.coordinates, *map(dot, problem.coordinates)}
    steps = (x for x in Tuple(*problem.equations).atoms(sign) if state.isdisjoint(x.free_symbols))
    return {x: -sign(slope) for x in steps if (slope := x.args[0].diff(problem.time)).is_number and slope}


def _without(problem: Problem, signals: Sequence[Expr]) -> Problem:
    return _with(problem, dict.fromkeys(signals, S.Zero))


def _with(problem: Problem, values: Mapping[Expr, Expr]) -> Problem:
    return replace(problem, equations=tuple(e.xreplace(values) for e in problem.equations))


def nonlinear_inputs(problem: Problem, system: System) -> list[Expr]:
    """Such as a rotor's speed in its thrust. One that sets a mass, a damping or a stiffness is none."""
    space, found = system.space, []
    q, signals = array(map(space.field, space.coordinates)), [g.expr for g in signals_of(system) if system.is_free]
    derivatives = Tuple(*(u for u in signals if isinstance(u, Derivative)))
    for u in signals:
        rests = _without(problem, [u]).equations
        if Tuple(*rests).has(S.ComplexInfinity, S.NaN) or derivatives.has(u):
            continue
        with space.field.tentatively():
            forces = array(space.field(e - rest) for e, rest in zip(problem.equations, rests))
        is_stiffness = (jacobian(forces, space.coordinates) @ q == forces).all()
        if not is_stiffness and not any(f.depends_on(*space.velocities, *space.accelerations) for f in forces):
            found.append(u)
    return found


def _is_mechanical(question: Question) -> bool:
    with question.space.field.tentatively():
        return is_euler_lagrange_as_written(question.system) or damped_form(question) is not None


def _at_the_scale_of_the_forces(problem: Problem, lagrangian: Expr, friction: Expr | None) -> tuple[Expr, Expr | None]:
    """An input that is named as a force is taken to be one, which gives the masses back."""
    system = plain_system(problem, lagrangian, friction or S.Zero)
    field, space = system.field, system.space
    whole, power, gains = field(lagrangian), field(friction or S.Zero), []
    for g in filter(is_named_as_a_force, inputs_of(system, whole)):
        column = gradient(coefficient(whole, g), space.coordinates) + gradient(coefficient(power, g), space.velocities)
        entries = list(filter(None, column))
        gains += entries if len(entries) == 1 and entries[0].symbols.isdisjoint(field.variables) else []
    gains = [-x if x.expr().could_extract_minus_sign() else x for x in gains]
    if not gains or gains[0] == 1 or any(x != gains[0] for x in gains):
        return lagrangian, friction
    scaled = (long_form(x / gains[0], space.velocities) for x in (whole, power))
    return next(scaled), None if friction is None else next(scaled)


def _found(problem: Problem, question: Question) -> tuple[Expr, Expr | None]:
    with question.space.field.tentatively():
        witness = damped_form(question)
    space = question.space
    if witness is None or witness.dissipation is None:
        return _in_symmetric_gauge(space, with_lagrangian(problem).lagrangian), None
    parts = _with_circulatory_forces_outside(space, witness.lagrangian, witness.dissipation)
    lagrangian, friction = (long_form(x, space.velocities) for x in parts)
    return _in_symmetric_gauge(space, lagrangian), friction


def _with_circulatory_forces_outside(
    space: EvolutionSpace, lagrangian: Element, dissipation: Element
) -> tuple[Element, Element]:
    """Of a stiffness matrix, V gets the symmetric part and D the skew one, whichever coordinate comes first."""
    field, q, u = space.field, space.coordinates, space.velocities
    slopes = jacobian(gradient(dissipation, u), q)
    if not all(x.symbols.isdisjoint(field.variables) for x in slopes.flat):
        return lagrangian, dissipation
    springs = (slopes + slopes.T) @ array(map(field, q)) / 2
    return lagrangian + springs @ array(map(field, q)) / 2, dissipation - springs @ array(map(field, u))


def _in_symmetric_gauge(space: EvolutionSpace, lagrangian: Expr) -> Expr:
    """x y' - y x' for 2 x y', as in a rotating frame, unless a cyclic coordinate would be lost."""
    field, q, u = space.field, space.coordinates, space.velocities
    with field.tentatively():
        whole = field.pieces(lagrangian)
        linear = field.sum(homogeneous_part(x, u, 1) for x in whole.terms)
        slopes = jacobian(gradient(linear, u), q)
        if space.psi or not all(x.symbols.isdisjoint(field.variables) for x in slopes.flat):
            return lagrangian
        gauge = array(map(field, q)) @ (slopes + slopes.T) @ array(map(field, u)) / 2
        if not gauge or not gauge.symbols <= whole.symbols:
            return lagrangian
        return sum_of((whole - gauge).terms, u) if not whole.is_cheap else tidy(whole.total() - gauge, u)


def _with_inputs(problem: Problem, lagrangian: Expr, friction: Expr | None) -> tuple[Expr, Expr | None] | None:
    """What the two leave of the driven equations are the forces of the inputs. None if they hold a velocity."""
    friction = S.Zero if friction is None else friction
    system = plain_system(problem, lagrangian, friction)
    field, velocities = system.field, system.space.velocities
    forces = array(x.total() for x in Witness(field(lagrangian), field(friction)).unbalanced(system))
    if any(force.depends_on(*velocities) for force in forces):
        return None
    friction += tidy(field.dot(zip(forces, map(field, velocities))), velocities)
    return lagrangian, None if friction == 0 else friction
