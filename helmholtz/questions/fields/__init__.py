"""The verbs on field equations, and on ordinary equations of higher order: a module for each, as in `questions`.

`is_for_fields` is the test by which a problem comes here, and `has_higher_candidate` that for a Lagrangian beside it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from importlib import import_module
from inspect import signature
from types import ModuleType

from sympy import Expr

from helmholtz.algebra.arbitrary import partial
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.questions.asking.form import Form

_OPTIONS = {"dissipative", "degree", "factors", "variables", "shape", "autonomous", "seed"}
_KEYS = {"coordinates", "time", "independent", "equations", "lagrangian", "dissipation", "parameters", "functions"}
_KEYS |= {"assume", "values", "options", "title", "source", "unknowns"}
_KEYS |= {"initial", "candidate"}  # these serve other verbs


def is_for_fields(form: Form, problem: Problem) -> bool:
    """A verb that takes ordinary equations of any order answers those itself."""
    return problem.is_partial or _is_mixed(problem) or (problem.is_of_higher_order and not form.any_order)


def has_higher_candidate(form: Form, problem: Problem, arguments: Iterable[Expr | None]) -> bool:
    """Such as -x*x''/2, beside ordinary equations that have nothing that belongs to mechanics alone."""
    held = (x for candidate in arguments if candidate is not None for x in candidate.free_symbols)
    return bool(form.fields) and any(problem.jets.order(x) > 1 for x in held) and not _foreign_keys(problem)


def _foreign_keys(problem: Problem) -> list[str]:
    return [
        f.name
        for record, plain, taken in ((problem, Problem(), _KEYS), (problem.options, Options(), _OPTIONS))
        for f in fields(record)
        if f.compare and f.name not in taken and getattr(record, f.name) != getattr(plain, f.name)
    ]


def _is_mixed(problem: Problem) -> bool:
    """Typed with subscripts, equations of first order beside those of second are no constraints."""
    typed = problem.equations if problem.independent else ()
    orders = {max(map(problem.jets.order, e.free_symbols), default=0) for e in typed}
    return len(orders) > 1 and max(orders) == 2


def admitted(form: Form, problem: Problem) -> Problem:
    """Any problem, as the verb takes it. What has no meaning for field equations is refused."""
    if not is_for_fields(form, problem):
        return _in_equations(problem) if problem.is_of_higher_order else problem
    kind = "higher-order equations" if problem.is_of_higher_order and not problem.is_partial else "field equations"
    if not form.fields:
        raise InputError(
            f"this command does not take {kind}; "
            "conditions, decide, solve, verify, compare, analyze, integrals and classify do"
        )
    for key in _foreign_keys(problem):
        raise InputError(f"`{key}` does not go with {kind}; leave it out")
    return problem


def question(ordinary: str, arguments: Mapping[str, Expr | None]) -> tuple[ModuleType, dict[str, Expr | None]]:
    """The module here that stands in for the `ordinary` one, and the arguments that it takes."""
    module = import_module(f"{__name__}.{ordinary.rpartition('.')[2]}")
    taken = signature(module.run).parameters
    for name in (name for name, value in arguments.items() if value is not None and name not in taken):
        raise InputError(f"`{name}` does not go with field equations, or those of higher order; leave it out")
    return module, {name: value for name, value in arguments.items() if name in taken}


def _in_equations(problem: Problem) -> Problem:
    """Ostrogradsky's, in the place of a Lagrangian of higher order."""
    if problem.lagrangian is None or problem.constraints or problem.forces or problem.velocities:
        if problem.lagrangian is not None:
            raise InputError("`constraints`, `forces` and `velocities` go with a Lagrangian of the first order")
        return problem
    if problem.equations:
        from helmholtz.questions.fields.posing import consistent

        consistent(problem)
        return problem.motion_alone()
    friction = (partial(problem.dissipation, dot(x)) if problem.dissipation else 0 for x in problem.coordinates)
    equations = tuple(-e - f for e, f in zip(problem.jets.euler(problem.lagrangian), friction))
    return replace(problem, equations=equations).motion_alone()
