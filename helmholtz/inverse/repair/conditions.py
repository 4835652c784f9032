"""Helmholtz's conditions on equations as they stand. They are linear in the coefficients of the terms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import combinations

from sympy import Dummy, Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Row
from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.inverse.repair.terms import relations
from helmholtz.inverse.written import SELF_ADJOINT, defects, entries
from helmholtz.mechanics.evolution import EvolutionSpace

Defects = Iterator[tuple[tuple[object, ...], Pieces]]  # what a term adds to each condition


class Friction(Enum):
    """What becomes of forces that do not stay the same when the velocities are reversed."""

    NONE = auto()  # L must give them
    RAYLEIGH = auto()  # they are the gradient of a D in the velocities
    GYROSCOPIC = auto()  # the same, beside a magnetic term of L


def conditions(space: EvolutionSpace, terms: Sequence[tuple[int, Element]], friction: Friction) -> list[Row]:
    """On constant weights of these terms, each given with the place of its equation."""
    frozen = replace(space, time=Dummy())  # a mass that changes with the time leaves forces that D can take
    sums: dict[tuple[object, ...], dict[int, Pieces]] = {}
    for k, (a, term) in enumerate(terms):
        if friction is Friction.NONE:
            found = _of_lagrangian(space, a, term)
        else:
            found = (
                _of_friction(space, a, term, friction)
                if is_frictional(space, term)
                else _of_lagrangian(frozen, a, term)
            )
        for place, x in found:
            sums.setdefault(place, {})[k] = x
    variables = {*space.variables, *space.accelerations}
    rows: dict[object, Row] = {}
    for parts in sums.values():
        columns = list(parts)
        for vector in aligned(list(parts.values())):
            for row in relations({columns[i]: x for i, x in vector.items()}, variables):
                rows.setdefault(_direction(row), row)
    return list(rows.values())


def is_frictional(space: EvolutionSpace, term: Element) -> bool:
    velocities = [x for x in term.symbols if space.jets.order(x)]
    if not velocities or any(space.jets.order(x) > 1 for x in velocities):
        return False
    shape: Expr = term.expr()
    backwards = shape.xreplace({u: -u for u in velocities})
    if all(g.kind == "symbol" or g.symbols.isdisjoint(velocities) for g in term.generators):
        return term.subs({u: -space.field(u) for u in velocities}) != term
    return bool(backwards != shape)  # a law such as log(x') may have no value there


def _of_lagrangian(space: EvolutionSpace, a: int, term: Element) -> Defects:
    for k, symmetry in enumerate(SELF_ADJOINT):
        for pair, x in defects(a, entries(space, Pieces.of(term), symmetry), symmetry.sign):
            yield (k, *pair), x


def _of_friction(space: EvolutionSpace, a: int, term: Element, friction: Friction) -> Defects:
    """Its curl in the velocities vanishes or, for a magnetic term, is a closed two-form in the positions."""
    q, u = space.coordinates, space.velocities
    for b in space.jets.places(term.symbols):
        if b == a or not (curl := term.diff(u[b]) * (1 if a < b else -1)):
            continue
        pair = min(a, b), max(a, b)
        if friction is Friction.RAYLEIGH:
            yield ("curl", *pair), Pieces.of(curl)
            continue
        for c in space.jets.places(curl.symbols):
            yield ("steady", *pair, c), Pieces.of(curl.diff(u[c]))
            if c not in pair:
                swaps = sum(i > j for i, j in combinations((*pair, c), 2))
                yield ("closed", *sorted((*pair, c))), Pieces.of(curl.diff(q[c]) * (-1) ** swaps)


def _direction(row: Row) -> object:
    """The same for rows that differ by a number."""
    lead = row[min(row)].numerator.leading_coefficient()
    return tuple((k, x.field.ring.key((x / lead).numerator)) for k, x in sorted(row.items()))
