"""`extend`: the tangent extensions of a constrained system, as a problem file for `search`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from sympy import Add, Eq, Expr, Symbol

from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError
from helmholtz.inverse.extension import check_tangency, extension_terms
from helmholtz.mechanics.dynamics import dynamics_of
from helmholtz.mechanics.nonholonomy import tangent_extension
from helmholtz.mechanics.problem import Problem, ddot, dot
from helmholtz.mechanics.sode import Sode
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import Result
from helmholtz.reading.problem_file import write_problem
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Heading, Verbatim
from helmholtz.views.printing import with_primes

MOST_UNKNOWNS = 1000


@dataclass(frozen=True, kw_only=True)
class Extensions(Result):
    """`problem` is the text of a problem file, in which `unknowns` are the constants of the family."""

    problem: str
    unknowns: tuple[Symbol, ...]

    def document(self) -> Iterator[Block]:
        yield Heading("Tangent extensions")
        yield Verbatim(self.problem)


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if not problem.constraints:
        raise InputError("`extend` needs `constraints`: it builds the unconstrained systems that are tangent to them")
    dynamics = dynamics_of(problem)
    check_tangency(dynamics)
    yield (system := system_view(problem, dynamics.sode))
    equations, unknowns = _family(problem, dynamics.sode)
    family = replace(
        problem,
        title=f"Tangent extensions: {problem.title}" if problem.title else "Tangent extensions",
        unknowns=(*problem.unknowns, *unknowns),
        options=replace(problem.options, dissipative=True, shape="diagonal", degree=0),
        # These are in the new equations already, so a file that held them would only seem to heed a change.
        lagrangian=None,
        dissipation=None,
        values={},
        branch=None,
    )
    text = write_problem(
        family,
        equations=[Eq(ddot(x), force, evaluate=False) for x, force in zip(problem.coordinates, equations)],
        constraints=[Eq(dot(Symbol(x)), psi, evaluate=False) for x, psi in system.constraints.items()],
    )
    text = "".join(f"# {x} = {with_primes(value)} has been put in.\n" for x, value in problem.values.items()) + text
    yield Extensions(system=system, problem=text, unknowns=unknowns)


def _family(problem: Problem, sode: Sode) -> tuple[list[Expr], tuple[Symbol, ...]]:
    """Each acceleration of the plainest extension, plus multiples of functions that vanish on the constraints."""
    u = sode.space.velocities
    vanishing, terms = extension_terms(sode, problem.options.degree, MOST_UNKNOWNS)
    taken = {s.name for e in problem.expressions() for s in e.free_symbols}
    taken |= {f.func.__name__ for f in problem.functions}
    stem = next(s for k in count(1) for c in "abc" if not any(name.startswith(s := c * k) for name in taken))
    names = (Symbol(f"{stem}{k}") for k in count(1))
    unknowns, equations = [], []
    for force in tangent_extension(sode).accelerations:
        parts = []
        for g in vanishing:
            unknowns += (row := [next(names) for _ in terms])
            parts.append(Add(*(a * term.expr() for a, term in zip(row, terms))) * tidy(g, u))
        equations.append(Add(tidy(force, u), *parts))
    return equations, tuple(unknowns)
