"""First-order constraints, solved for some of the velocities."""

import math
from collections.abc import Mapping, Sequence

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_sign, power
from helmholtz.algebra.field import Field
from helmholtz.algebra.univariate import completed_square
from helmholtz.errors import InputError, TooLarge, Undecided
from helmholtz.mechanics.problem import Problem

SWELL = 500  # terms that a velocity may have beyond those typed; the kinetic energy then has the square of that


def solve_constraints(field: Field, problem: Problem, names: Mapping[Symbol, Symbol]) -> dict[Symbol, Element]:
    """One velocity for each constraint in terms of the rest, keyed by `names[velocity]`.

    It takes the first that will do: of `problem.dependent`, of those that stand alone as typed, or of `names`.
    """
    solved: dict[Symbol, Element] = {}
    longest = SWELL + sum(field(typed).size for typed in problem.constraints) if problem.constraints[1:] else math.inf
    for number, typed in enumerate(problem.constraints, 1):
        constraint = field(typed).subs(solved)
        if not constraint:
            raise InputError(f"constraint {number} follows from the others: they must be independent")
        present = [u for u in names if constraint.depends_on(u)]
        if not present:
            raise InputError(f"constraint {number} holds no velocity that is left to solve for: {typed} = 0")
        alone = [u for u in present if u in (typed, *typed.args) and constraint.diff(u) == 1]
        u, value = solved_for(constraint, [*(u for u in problem.dependent if u in present), *alone, *present], number)
        solved = {v: old.subs({u: value}) for v, old in solved.items()} | {u: value}
        if any(x.size > longest for x in solved.values()):
            raise TooLarge(f"a velocity that the constraints give has more than {longest} terms")
    return {names[u]: value for u, value in solved.items()}


def solved_for(constraint: Element, velocities: Sequence[Symbol], number: int) -> tuple[Symbol, Element]:
    field = constraint.field
    numerator = Element(field, constraint.numerator)
    for u in velocities:
        slope = numerator.diff(u)
        if slope and not slope.depends_on(u):
            return u, field(u) - numerator / slope
    for u in velocities:
        if completed := completed_square(numerator, u):
            _, centre, square = completed
            # Of the two sheets, the upper is taken if `assume` allows it, and recorded as part of the region.
            if square and local_sign(square) > 0:
                sheet = 1 if field.anchor.allows((field(u) - centre).expr()) else -1
                field.signs.append((field(u) - centre) * sheet)
                return u, centre + power(square, fmpq(1, 2)) * sheet
    raise Undecided(f"constraint {number} could not be solved for a velocity; write it as x' = ..., or add `assume`")
