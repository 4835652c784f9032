"""The order of the coordinates and the constants, which no name decides if anything else can."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from zlib import crc32

from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.geometry.jets import dot
from helmholtz.mechanics.pairing import Pairing
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem
from helmholtz.reading.notation.arithmetic import is_oversized
from helmholtz.reading.notation.tree import Node


def in_order(problem: Problem, typed: Sequence[Node], declared: Mapping[str, Collection[str]]) -> Problem:
    """Text keeps the order of appearance where the equations do not tell. SymPy has sorted its terms by name."""
    is_sympy = any(node.token.kind == "sympy" for node in typed)
    if not (declared["coordinates"] or problem.velocities or problem.controls):
        problem = replace(problem, coordinates=_coordinates(problem, is_sympy))
    return replace(problem, parameters=_constants(problem)) if is_sympy and not declared["parameters"] else problem


def laid_out(problem: Problem, layout: tuple[str, ...]) -> Problem:
    """The constants that a right-hand side takes as arguments come first, in their order."""
    places = {name: k for k, name in enumerate(layout)}
    parameters = sorted(problem.parameters, key=lambda c: places.get(c.name, len(places)))
    return replace(problem, layout=layout, parameters=tuple(parameters))


def _coordinates(problem: Problem, is_sympy: bool) -> tuple[Symbol, ...]:
    q, orders = sorted(problem.coordinates, key=_alphabetical) if is_sympy else problem.coordinates, problem.orders()
    least = 2 if problem.constraints else 1
    free = [x for x in q if orders[x] >= least]
    bound = [x for x in q if orders[x] < least]
    if not free or len(free) != len(problem.equations):
        return tuple(q)
    if is_sympy:
        bound.sort(key=lambda x: [not c.has(dot(x)) for c in problem.constraints])
    return (*(free[k] for k in Pairing(problem.equations, free, [orders[x] for x in free]).natural()), *bound)


def _constants(problem: Problem) -> tuple[Symbol, ...]:
    """By where they stand in the formulas. Their order settles what is arbitrary in an answer, such as a sign."""
    state = [problem.time, *problem.coordinates, *problem.velocities]
    labels = {dot(x, order): (k, order) for k, x in enumerate(state) for order in range(HIGHEST_ORDER + 1)}
    places: dict[Basic, list[tuple[int, ...]]] = {c: [] for c in problem.parameters}

    @cache
    def shape(e: Basic) -> int:
        if not e.args:
            return hash(labels.get(e, ())) if e.is_Symbol else crc32(str(e).encode())
        parts, head = list(map(shape, e.args)), b"" if isinstance(e, AppliedUndef) else type(e).__name__.encode()
        return hash((crc32(head), *(sorted(parts) if e.is_Add or e.is_Mul else parts)))

    def visit(e: Basic, formula: int, path: int) -> None:
        if e in places:
            places[e].append((formula, path))
        for k, part in enumerate(e.args):
            visit(part, formula, hash((path, shape(e), 0 if e.is_Add or e.is_Mul else k)))

    formulas = [*problem.equations, problem.lagrangian, *problem.constraints, *problem.kinematics.values()]
    for number, formula in enumerate(filter(None, () if is_oversized(problem.equations) else formulas)):
        visit(formula, number, 0)
    return tuple(sorted(problem.parameters, key=lambda c: (not places[c], sorted(places[c]), _alphabetical(c))))


def _alphabetical(x: Symbol) -> list[int | str]:
    """q2 before q10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", x.name)]
