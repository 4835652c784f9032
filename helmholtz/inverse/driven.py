"""The Lagrangian that an engineer means: T - V, with the friction and the inputs outside it."""

from dataclasses import replace

from sympy import Expr, S

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import array, gradient, jacobian
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.lengths import long_form
from helmholtz.algebra.tidy.sums import sum_of
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.damped import damped_form
from helmholtz.inverse.question import Question
from helmholtz.inverse.supplied import with_lagrangian
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.inputs import inputs_of
from helmholtz.mechanics.problem import Problem


def mechanical_form(problem: Problem) -> tuple[Expr, Expr | None]:
    """An L and its D. That holds the power of the inputs too, so that the two give the equations."""
    question = Question.of(problem)
    inputs = inputs_of(question.system) if question.system.is_free else []
    if signals := [g.expr for g in inputs if g.kind != "symbol"]:
        with attempt("a Lagrangian without the inputs"):
            equations = tuple(e.xreplace(dict.fromkeys(signals, S.Zero)) for e in problem.equations)
            undriven = replace(problem, equations=equations)
            if found := _with_inputs(problem, *_found(undriven, Question.of(undriven))):
                return found
    return _found(problem, question)


def _found(problem: Problem, question: Question) -> tuple[Expr, Expr | None]:
    with question.space.field.tentatively():
        witness = damped_form(question)
    space = question.space
    if witness is None or witness.dissipation is None:
        return _in_symmetric_gauge(space, with_lagrangian(problem).lagrangian), None
    lagrangian, friction = (long_form(x, space.velocities) for x in (witness.lagrangian, witness.dissipation))
    return _in_symmetric_gauge(space, lagrangian), friction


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


def _with_inputs(problem: Problem, lagrangian: Expr, friction: Expr | None) -> tuple[Expr, Expr] | None:
    """What the two leave of the driven equations are the forces of the inputs. None if they hold a velocity."""
    friction = S.Zero if friction is None else friction
    system = plain_system(problem, lagrangian, friction)
    field, velocities = system.field, system.space.velocities
    forces = array(x.total() for x in Witness(field(lagrangian), field(friction)).unbalanced(system))
    if any(force.depends_on(*velocities) for force in forces):
        return None
    return lagrangian, friction + tidy(field.dot(zip(forces, map(field, velocities))), velocities)
