"""What the jobs share on the way from field elements to results."""

from collections.abc import Iterable, Mapping

import sympy as sp
from sympy import Basic

from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot
from helmholtz.mechanics.problem import Problem


def check_first_order(problem: Problem, typed: Iterable[sp.Expr]) -> None:
    held = sp.Tuple(*typed).free_symbols
    for x in problem.coordinates:
        if ddot(x) in held:
            raise InputError(f"the candidate holds {x}''; it may depend on the time, positions and velocities only")


def assumed_of_unknowns(problem: Problem) -> list[Basic]:
    return [r for r in problem.assume if r.free_symbols & set(problem.unknowns)]


def is_excluded(problem: Problem, values: Mapping[sp.Expr, sp.Expr]) -> bool:
    """Whether these values of the unknowns plainly break `assume`, given the constants that it makes positive."""
    strict = (r for r in problem.assume if isinstance(r, sp.Gt | sp.Lt))
    signs = {r.gts: sp.Dummy(positive=True) for r in strict if r.gts.is_Symbol and r.lts.is_nonnegative}
    differences = ((r.func, (r.lhs - r.rhs).xreplace(values).xreplace(signs)) for r in assumed_of_unknowns(problem))
    return any(x.is_real is False or x is sp.nan or compare(x, 0) is sp.S.false for compare, x in differences)


def check_coefficients(degree: int, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"degree {degree} needs {count} coefficients, past the limit of {most}; "
            "lower `degree`, or restrict `variables` or `shape`"
        )
