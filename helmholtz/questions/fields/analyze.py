"""`analyze`: the momenta, the energy-momentum tensor, the Hamiltonian and Noether's currents of a Lagrangian."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr

from helmholtz.algebra.budget import attempt
from helmholtz.claims.check import Definition, Fields, check
from helmholtz.claims.validity import where_defined
from helmholtz.claims.verified import Verified
from helmholtz.claims.writing import Writer
from helmholtz.errors import InputError, Undecided
from helmholtz.fields import noether
from helmholtz.fields.canonical import Canonical
from helmholtz.fields.claims.currents import Conserved, Stresses, Transformed
from helmholtz.fields.claims.lagrangians import Examined, Gives
from helmholtz.fields.inquiry import Inquiry
from helmholtz.fields.potentials import Substitution
from helmholtz.fields.reasons import NoLagrangian
from helmholtz.fields.system import FieldSystem
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.search import Search
from helmholtz.questions.fields.posing import echo, valid
from helmholtz.results.fields import FieldAnalysis
from helmholtz.results.system import SystemView


def run(
    problem: Problem, lagrangian: Expr | None, dissipation: Expr | None = None
) -> Iterator[FieldAnalysis | SystemView]:
    dissipation = problem.dissipation if dissipation is None else dissipation
    if lagrangian is None:
        lagrangian, problem = problem.lagrangian, replace(problem, dissipation=dissipation)
    if lagrangian is None and dissipation is not None:
        raise InputError("`dissipation` goes with a `lagrangian`; without either, both are looked for")
    yield (view := echo(FieldSystem.of(problem)))
    problem = problem.motion_alone()
    source, change, stated = _found(problem) if lagrangian is None else _given(problem, lagrangian, dissipation)
    canonical = Canonical(source.system, source.lagrangian)
    stresses = check(Stresses(canonical, source.dissipation))
    result = FieldAnalysis(
        system=view,
        lagrangian=stated.statement["lagrangian"],
        dissipation=stated.statement["dissipation"],
        substitution={u.name: w for u, w in change.items()},
        **stresses.statement,
        _claims=(stated, stresses),
    )
    yield result
    with attempt("the Hamiltonian"):
        if source.system.time and (hamiltonian := canonical.hamiltonian()) is not None:
            found = check(Transformed(canonical, hamiltonian))
            result = result._with(found, **found.statement)
    yield result
    if not source.dissipation:
        yield from _with_currents(result, source, problem.options.degree)


def _given(
    problem: Problem, lagrangian: Expr, dissipation: Expr | None
) -> tuple[Examined, Substitution, Verified[Fields]]:
    source, change = valid(problem, lagrangian, dissipation)

    def as_typed(write: Writer) -> Fields:
        friction = None if source.dissipation is None else write.as_(dissipation, source.dissipation)
        return {"lagrangian": write.as_(lagrangian, source.lagrangian), "dissipation": friction}

    return source, change, check(Definition(as_typed, where_defined(source.subject())))


def _found(problem: Problem) -> tuple[Examined, Substitution, Verified[Fields]]:
    """With a dissipation function, if there is no Lagrangian without."""
    reasons = []
    for is_damped in (False, True) if problem.time in problem.jets.independent else (False,):
        options = replace(problem.options, dissipative=is_damped, degree=None)
        for answer in Inquiry(replace(problem, options=options)).answers():
            if answer.lagrangian is not None:
                source = Gives(answer.system, answer.lagrangian, answer.dissipation or None)
                return source, answer.substitution, check(source)
            reasons.append(answer.decision.reason)
    raise Undecided(NoLagrangian(reasons[0]))


def _with_currents(result: FieldAnalysis, source: Examined, degree: int | None) -> Iterator[FieldAnalysis]:
    system = source.system.of_lagrangian(source.lagrangian)
    search = Search(system.field)
    currents = [
        check(Conserved(system, law))
        for law in system.field.exploring(noether.currents(Canonical(system, source.lagrangian), search, degree))
    ]
    laws = tuple(current.statement["law"] for current in currents)
    yield result._with(
        *currents,
        currents=laws,
        integrals=tuple(law.density for law in laws if law.density is not None),
        generators=tuple(law.generator for law in laws if law.density is not None),
        abandoned=search.abandoned,
    )
