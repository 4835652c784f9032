"""`extend`: the tangent extensions of a constrained system, as a problem file for `search`."""

from collections.abc import Iterator
from itertools import count

from sympy import Symbol

from helmholtz.claims.check import check
from helmholtz.errors import InputError
from helmholtz.inverse.claims.extensions import AreTangent
from helmholtz.inverse.extension import check_tangency, extension_terms
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.echo import system_view
from helmholtz.results.extend import Extensions
from helmholtz.results.system import SystemView

MOST_UNKNOWNS = 1000


def run(problem: Problem) -> Iterator[Extensions | SystemView]:
    if not problem.constraints:
        raise InputError("`extend` needs `constraints`: it builds the unconstrained systems that are tangent to them")
    system = plain_system(problem)
    check_tangency(system)
    yield (view := system_view(problem, system))
    vanishing, terms = extension_terms(system, problem.options.degree, MOST_UNKNOWNS)
    unknowns = _new_constants(problem, len(problem.coordinates) * len(vanishing) * len(terms))
    found = check(AreTangent(system, vanishing, terms, unknowns))
    yield Extensions(
        system=view, unknowns=unknowns, _accelerations=found.statement, _extended=problem, _claims=(found,)
    )


def _new_constants(problem: Problem, number: int) -> tuple[Symbol, ...]:
    taken = problem.names()
    stem = next(s for k in count(1) for c in "abc" if not any(name.startswith(s := c * k) for name in taken))
    return tuple(Symbol(f"{stem}{k}") for k in range(1, number + 1))
