"""The order of coordinates that were not listed: that of the equations they belong to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sympy import Symbol

from helmholtz.mechanics.pairing import Pairing
from helmholtz.mechanics.problem import Problem, dot
from helmholtz.reading.notation.tree import Node


def in_order(problem: Problem, typed: Sequence[Node]) -> Problem:
    """Where the equations do not tell, text keeps the order of appearance.

    SymPy has forgotten how its terms were typed, so there q1 comes before q2.
    """
    q, orders = list(problem.coordinates), problem.orders()
    if problem.velocities or problem.controls:
        return problem
    is_sympy = any(node.token.kind == "sympy" for node in typed)
    if is_sympy:
        q.sort(key=_alphabetical)
    least = 2 if problem.constraints else 1
    free = [x for x in q if orders[x] >= least]
    bound = [x for x in q if orders[x] < least]
    if free and len(free) == len(problem.equations):
        if is_sympy:
            bound.sort(key=lambda x: [not c.has(dot(x)) for c in problem.constraints])
        q = [free[k] for k in Pairing(problem.equations, free, [orders[x] for x in free]).natural()] + bound
    return replace(problem, coordinates=tuple(q))


def _alphabetical(x: Symbol) -> list[int | str]:
    """q2 before q10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", x.name)]
