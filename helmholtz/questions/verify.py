"""`verify`: whether a candidate Lagrangian gives the equations and, if not, which of them fails."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Symbol

from helmholtz.algebra.field import Field
from helmholtz.claims.check import check
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.inverse.claims.lagrangians import Examined
from helmholtz.inverse.extension import check_tangency
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking.strangers import check_known, check_known_functions, check_no_accelerations
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.echo import system_view
from helmholtz.questions.mistyped import may_be_mistyped
from helmholtz.results.system import SystemView
from helmholtz.results.verify import Verification


def run(problem: Problem, lagrangian: Expr, dissipation: Expr | None) -> Iterator[Verification | SystemView]:
    problem, typed = problem.motion_alone(), [lagrangian] if dissipation is None else [lagrangian, dissipation]
    check_no_accelerations(problem, typed)
    _check_has_a_rate(problem, lagrangian)
    check_tangency(system := plain_system(problem, *typed))
    yield (view := system_view(problem, system))
    candidate = Examined(problem, system, lagrangian, dissipation)
    if problem.options.paths:
        from helmholtz.questions import paths

        candidate = paths.examined(candidate)
    found = check(candidate)
    if not candidate.is_valid:  # one that is valid for every value of a new constant, such as a mass, was read rightly
        check_known(problem, typed, "candidate", also=_scales(system.field, typed))
        check_known_functions(problem, typed, "candidate")
    result = Verification(
        system=view, lagrangian=lagrangian, dissipation=dissipation, **found.statement, _claims=(found,)
    )
    result = paths.with_time(result, candidate) if problem.options.paths else result
    yield (result := replace(result, _may_be_mistyped=may_be_mistyped(problem, system)))
    if problem.options.cross_check:
        yield replace(result, cross_checks=cross_checks(system, candidate.witness, problem))


def _check_has_a_rate(problem: Problem, lagrangian: Expr) -> None:
    """Beside x' = v, the candidate v^2/2 - V means x'^2/2 - V. With v as a coordinate it would be called wrong."""
    held = [y for y in problem.eliminated if lagrangian.has(y)]
    if problem.is_first_order and held and not lagrangian.has(*map(dot, problem.coordinates)):
        x = next(x for x in problem.coordinates if x not in problem.eliminated)
        raise InputError(
            f"the candidate holds {held[0]} and no derivative; write {held[0]} in the velocities, such as {x}'"
        )


def _scales(field: Field, typed: list[Expr]) -> list[Symbol]:
    """The factors of the whole candidate, such as a mass, on which the verdict cannot depend."""
    parts = list(map(field, typed))
    return [c for c in parts[0].symbols if not any((part / field(c)).depends_on(c) for part in parts)]
