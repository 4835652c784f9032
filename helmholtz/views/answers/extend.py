from collections.abc import Iterator
from dataclasses import replace

from sympy import Eq, Symbol

from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem
from helmholtz.results.extend import Extensions
from helmholtz.views.answers import document, verbatim
from helmholtz.views.document import Block, Heading, Verbatim
from helmholtz.views.printing import with_primes
from helmholtz.views.problem_file import write_problem


@document.register
def _extensions(result: Extensions) -> Iterator[Block]:
    yield Heading("Tangent extensions")
    yield Verbatim(result.problem)


@verbatim.register
def _verbatim(result: Extensions) -> str:
    where = " and ".join(map(with_primes, result.where))
    return (f"# These are the extensions where {where}.\n" if where else "") + result.problem.rstrip("\n")


def problem_file(result: Extensions, problem: Problem) -> str:
    """Of the family of extensions of this problem, with the options that `search` needs."""
    family = replace(
        problem,
        title=f"Tangent extensions: {problem.title}" if problem.title else "Tangent extensions",
        unknowns=(*problem.unknowns, *result.unknowns),
        options=replace(problem.options, dissipative=True, shape="diagonal", degree=0),
        # These are in the new equations already, so a file that held them would only seem to heed a change.
        lagrangian=None,
        dissipation=None,
        values={},
        branch=None,
    )
    text = write_problem(
        family,
        equations=[Eq(ddot(x), force, evaluate=False) for x, force in zip(problem.coordinates, result._accelerations)],
        constraints=[Eq(dot(Symbol(x)), psi, evaluate=False) for x, psi in result.system.constraints.items()],
    )
    return "".join(f"# {x} = {with_primes(value)} has been put in.\n" for x, value in problem.values.items()) + text
