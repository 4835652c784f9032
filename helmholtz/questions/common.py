"""What the jobs share on the way from field elements to results."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Basic

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.problem import Problem, ddot
from helmholtz.pde.verdict import EXACT, Decision


def check_first_order(problem: Problem, typed: Iterable[sp.Expr]) -> None:
    held = sp.Tuple(*typed).free_symbols
    for x in problem.coordinates:
        if ddot(x) in held:
            raise InputError(f"the candidate holds {x}''; it may depend on the time, positions and velocities only")


def stated(decision: Decision, dissipative: bool) -> dict[str, Any]:
    """The fields of `Judged`."""
    kind = "dissipative" if dissipative else "variational"
    verdict = {True: kind, False: f"not-{kind}", None: "unknown"}[decision.exists]
    if decision.certificate == EXACT:  # it has no ranks, by which one verdict could be told from another
        decision = replace(decision, certificate={**EXACT, "verdict": verdict})
    return {"verdict": verdict} | {
        key: value for key, value in vars(decision).items() if key not in ("exists", "tests")
    }


def shown_matrix(matrix: Array, show: Callable[[Element], sp.Expr] = brief) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(*matrix.shape, [show(x) if x else sp.S.Zero for x in matrix.flat])


def reactions(dynamics: Dynamics, witness: Witness) -> dict[str, sp.Expr]:
    """The Lagrange multiplier of each constraint, by dependent coordinate."""
    return {z.name: brief(x, dynamics.sode.space.velocities) for z, x in witness.lagrange_multipliers(dynamics).items()}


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
