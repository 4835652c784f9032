"""`integrator`: a variational integrator from the Lagrangian that is given, or found."""

from collections.abc import Iterator

from sympy import Expr, Ge, Gt, Le, Lt, S, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.matrices import gradient
from helmholtz.algebra.tidy import brief
from helmholtz.claims.check import Definition, Fields, check
from helmholtz.claims.writing import Writer
from helmholtz.errors import InputError, Undecided
from helmholtz.invariants.manipulator import Driven
from helmholtz.inverse.reasons import SeekingLagrangian
from helmholtz.mechanics.arguments import Arguments, constants_in, signals_in
from helmholtz.mechanics.inputs import inputs_of, saturated_inputs
from helmholtz.mechanics.lagrangian import discontinuities
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.variational import Mechanics
from helmholtz.questions.mechanical import Mechanical, checked_lagrangian
from helmholtz.questions.motion import start_of
from helmholtz.reason import Reason
from helmholtz.results.motion import Integrator
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[Integrator | Reason]:
    if problem.constraints:
        raise InputError("a variational integrator needs equations without `constraints`; `motion` takes them")
    view = SystemView.of(problem)
    if problem.lagrangian is None:
        yield SeekingLagrangian()
    model = Mechanical.found(problem) if problem.lagrangian is None else Mechanical(problem, problem.lagrangian)
    (problem, lagrangian, friction, repair), system = model, model.system()
    space, field = system.space, system.field
    forces = [problem.forces.get(x, S.Zero) for x in space.coordinates]
    if friction is not None:
        forces = [force + brief(push) for force, push in zip(forces, gradient(field(friction), space.velocities))]
    element = checked_lagrangian(system, lagrangian, "the Lagrangian")
    if discontinuities(space, element):
        raise Undecided("the Lagrangian jumps, so its action does not give the motion across its walls")

    def written(write: Writer) -> Fields:
        dissipation = None if friction is None else write.as_(friction, field(friction))
        return {"lagrangian": write.as_(lagrangian, element), "dissipation": dissipation}

    found = check(Definition(written))
    signals = signals_in([lagrangian, *forces], space.time)
    plain, *forces = (formula.xreplace(signals) for formula in (lagrangian, *forces))
    moving = (*space.variables, *signals.values())
    parameters = constants_in([plain, *forces], moving, problem.parameters)
    arguments = (*space.variables, *parameters, *signals.values())
    # A Lagrangian that comes with equations may give them in a part of their region only.
    stated = (*problem.assume, *found.region.conditions) if problem.lagrangian is None else problem.assume
    bounds = _bounds(stated if problem.equations else (), set(arguments))
    inputs, plant = inputs_of(system, element), plain
    is_driven = inputs or system.forces is not None or saturated_inputs(system)
    if is_driven and (supplied := element - Driven(system, element, inputs).plant):
        plant -= brief(supplied).xreplace(signals)
    yield Integrator(
        system=view,
        **found.statement,
        **start_of(problem, space.variables[1:]),
        parameters=parameters,
        inputs=tuple(signals),
        repair=repair.statement if repair else None,
        _claims=(found,),
        _parts=(repair,) if repair else (),
        _arguments=Arguments(map(str, arguments[len(space.variables) :]), len(parameters)),
        _mechanics=Mechanics(arguments, plain, forces, plant, bounds),
    )


def _bounds(conditions: tuple[object, ...], known: set[Symbol]) -> list[Expr]:
    inequalities = (r for r in conditions if isinstance(r, Gt | Ge | Lt | Le))
    return [r.gts - r.lts for r in inequalities if r.free_symbols <= known and not r.has(AppliedUndef)]
