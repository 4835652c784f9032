"""Where a candidate with unknown constants or functions is valid, as a part of its verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.element import Element
from helmholtz.errors import InputError
from helmholtz.hamiltonian.unknowns import cases
from helmholtz.mechanics.problem import Candidate, Problem
from helmholtz.questions.common import is_excluded
from helmholtz.questions.quasi import brief, moving_symbols
from helmholtz.views.document import Block, Formula, Heading, Paragraph


@dataclass(frozen=True, kw_only=True)
class Branch:
    values: Mapping[Expr, Expr]  # of constants and functions, in terms of the rest
    equations: tuple[sp.Eq, ...]  # differential ones, and those that were not solved
    nonzero: tuple[Expr, ...]


def branches_of(
    problem: Problem,
    candidate: Candidate,
    residuals: Mapping[str, Element],
    momenta: Sequence[Symbol],
    passes: Callable[[Candidate], bool],
) -> tuple[Branch, ...] | None:
    """None if nothing is to be solved for. Values that settle everything are put into the candidate and tested."""
    stated = sp.Tuple(*replace(problem, candidate=None, parameters=(), unknowns=(), functions=()).expressions())
    proposal = Problem(candidate=candidate)
    functions = sorted(sp.Tuple(*proposal.expressions()).atoms(AppliedUndef) - stated.atoms(AppliedUndef), key=str)
    if not residuals or not (problem.unknowns or functions):
        return None
    field = next(iter(residuals.values())).field

    def is_sound(values: Mapping[Expr, Expr], is_explicit: bool) -> bool:
        changed = proposal.mapped(lambda x: x.subs(values).doit())
        if changed.candidate and not sp.Tuple(*changed.expressions()).has(sp.nan, sp.zoo):
            with suppress(InputError):  # the values make the multiplier or the density vanish
                return passes(changed.candidate) or not is_explicit
        return False

    found, variables = [], (problem.time, *moving_symbols(problem), *momenta)
    for case in cases(residuals.values(), variables, problem.unknowns, functions):
        values = {x: brief(field(value)) for x, value in case.values.items() if not isinstance(x, sp.Derivative)}
        odes = [(x, value) for x, value in case.values.items() if isinstance(x, sp.Derivative) and x.expr not in values]
        sides = [*odes, *((f, sp.S.Zero) for f in case.zero)]
        if not is_excluded(problem, values) and is_sound(values, is_explicit=not (sides or stated.has(*values))):
            equations = tuple(sp.Eq(left, brief(field(right)), evaluate=False) for left, right in sides)
            found.append(Branch(values=values, equations=equations, nonzero=case.nonzero))
    return tuple(found)


def described(branches: Sequence[Branch]) -> Iterator[Block]:
    yield Heading("Candidate: valid only for special values of its unknowns")
    for number, branch in enumerate(branches, 1):
        if len(branches) > 1:
            yield Paragraph(f"Branch {number}:")
        yield from (Formula(x, value) for x, value in branch.values.items())
        yield from (Formula(equation.lhs, equation.rhs) for equation in branch.equations)
        yield from (Formula(None, sp.Ne(f, 0, evaluate=False)) for f in branch.nonzero)
