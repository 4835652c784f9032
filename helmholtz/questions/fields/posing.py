"""What the verbs on field equations share: the echo, and a Lagrangian set beside the equations."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr

from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.fields.claims.lagrangians import Examined
from helmholtz.fields.potentials import Substitution, in_potentials, meant_by
from helmholtz.fields.system import FieldSystem
from helmholtz.mechanics.problem import Problem
from helmholtz.results.system import SystemView


def echo(system: FieldSystem) -> SystemView:
    """With the equations of a given Lagrangian."""
    view = SystemView.of(system.problem)
    return view if system.problem.equations else replace(view, unsolved=tuple(map(brief, system.equations)))


def examined(problem: Problem, lagrangian: Expr, dissipation: Expr | None) -> tuple[Examined, Substitution]:
    """A Lagrangian in other fields is taken to be in potentials: those that make it valid, or else fit its order."""
    typed = [lagrangian] if dissipation is None else [lagrangian, dissipation]

    def readings() -> Iterator[tuple[Examined, Substitution]]:
        for change in list(meant_by(problem, lagrangian)) or [{}]:
            (system := FieldSystem.of(in_potentials(problem, change), *typed)).check_square()
            yield Examined(system, *map(system.field, typed)), change

    def mismatch(pair: tuple[Examined, Substitution]) -> int:
        system, own = pair[0].system, pair[0].system.euler(pair[0].lagrangian, pair[0].dissipation)
        return abs(system.order(*own) - system.order(*system.equations))

    return next((pair for pair in readings() if pair[0].relation.is_equivalence), None) or min(readings(), key=mismatch)


def consistent(problem: Problem) -> Problem:
    """Equations and a Lagrangian that are given together must agree."""
    if problem.dissipation is not None and problem.lagrangian is None:
        raise InputError("`dissipation` goes with a `lagrangian`; to look for both, use `dissipative`")
    if problem.equations and problem.lagrangian is not None:
        valid(problem.motion_alone(), problem.lagrangian, problem.dissipation)
    return problem


def valid(problem: Problem, lagrangian: Expr, dissipation: Expr | None) -> tuple[Examined, Substitution]:
    candidate, change = examined(problem, lagrangian, dissipation)
    if not candidate.relation.is_equivalence:
        raise InputError("the `lagrangian` does not give the `equations`; `verify` shows where they differ")
    return candidate, change
