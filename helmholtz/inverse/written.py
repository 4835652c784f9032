"""Whether equations, exactly as typed, already are Euler-Lagrange equations. No acceleration is solved for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sympy import Expr, Symbol

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import Array, each_nonzero
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.errors import Undecided
from helmholtz.geometry.jets import ddot, dot
from helmholtz.inverse.choose import upright_signs
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.inverse.rest import at_rest
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import discontinuities
from helmholtz.mechanics.system import System

WORST = 4  # asymmetries of a large system that are tested for their rounding
_SIGNS = WeakKeyDictionary[System, Sequence[int] | None]()  # the search and the answer both ask


class Symmetry(NamedTuple):
    """The condition X_ab = sign X_ba on expressions E_a, where X_ab is `entry(space, E_a, x^b)`."""

    entry: Callable[[EvolutionSpace, Element, Symbol], Element]
    sign: int = 1


def _at_rest(space: EvolutionSpace, e: Element) -> Element:
    return at_rest(space, homogeneous_part(e, space.accelerations, 0))


# Helmholtz's own three. Third derivatives drop out of the last once the second holds.
MASSES = Symmetry(lambda space, e, x: e.diff(ddot(x)))
SPEEDS = Symmetry(lambda space, e, x: e.diff(dot(x)) - space.d_dt(e.diff(ddot(x))), sign=-1)
POSITIONS = Symmetry(lambda space, e, x: e.diff(x) - space.d_dt(e.diff(dot(x))) / 2)
SELF_ADJOINT = MASSES, SPEEDS, POSITIONS
# What a physicist wishes where there is friction.
POTENTIAL = Symmetry(lambda space, e, x: _at_rest(space, e.diff(x)))
NO_MAGNETIC_TERM = Symmetry(lambda space, e, x: _at_rest(space, e.diff(dot(x))))


def entries(space: EvolutionSpace, expression: Pieces, symmetry: Symmetry) -> dict[int, Pieces]:
    """The X_ab of one expression that do not vanish, by b."""
    found: dict[int, list[Element]] = {}
    for term in expression.terms:
        for b in space.jets.places(term.symbols):
            found.setdefault(b, []).append(symmetry.entry(space, term, space.coordinates[b]))
    return {b: x for b, terms in found.items() if (x := Pieces(space.field, terms))}


def defects(a: int, row: dict[int, Pieces], sign: int) -> Iterable[tuple[tuple[int, int], Pieces]]:
    """What the entries of row a add to X_ij - sign X_ji, for i <= j."""
    for b, x in row.items():
        if a != b or sign < 0:
            yield ((a, b), x) if a <= b else ((b, a), -x if sign > 0 else x)


def is_self_adjoint(space: EvolutionSpace, expressions: Sequence[Pieces]) -> bool:
    return next(_failing(space, expressions), None) is None


def _failing(space: EvolutionSpace, expressions: Sequence[Pieces]) -> Iterator[tuple[tuple[int, ...], Pieces]]:
    for k, symmetry in enumerate(SELF_ADJOINT):
        sums: dict[tuple[int, int], Pieces] = {}
        waiting: dict[int, dict[tuple[int, int], None]] = {}  # by their later row
        for a, expression in enumerate(expressions):
            for pair, x in defects(a, entries(space, expression, symmetry), symmetry.sign):
                sums[pair] = sums[pair] + x if pair in sums else x
                waiting.setdefault(pair[1], {})[pair] = None
            # No later row adds to these, so a wrong scale shows after a few rows.
            yield from (((k, *pair), sums[pair]) for pair in waiting.pop(a, ()) if not sums[pair].is_zero())


def _signed(system: System) -> Iterator[tuple[Sequence[int], list[Pieces]]]:
    """The equations with each mass on the positive side, and as they stand."""
    whole, upright = system.extension or system, upright_signs(system.mass)
    for signs in [upright, *([[1] * len(upright)] if len(set(upright)) > 1 else [])]:
        yield signs, [e if sign > 0 else -e for e, sign in zip(whole.equations, signs)]


def asymmetries(system: System) -> list[dict[tuple[int, ...], Pieces]]:
    """What keeps the equations from being self-adjoint, for each choice of their signs."""
    return [dict(_failing((system.extension or system).space, equations)) for _, equations in _signed(system)]


def worst_asymmetries(
    system: System, typed: Sequence[Expr], changes: Sequence[Callable[[Expr], Expr]]
) -> Iterator[list[dict[tuple[int, ...], Pieces]]]:
    """For each choice of signs, the few largest of those, after each change to their own `typed` equations."""
    space, field = system.space, system.field

    @cache
    def changed(a: int) -> list[Pieces]:
        for e in (e for e in typed if ddot(space.coordinates[a]) in symbols_of(e) or not system.mass[a, a]):
            if (field.pieces(e) - system.equations[a]).is_zero():
                return [field.pieces(change(e)) for change in changes]
        raise Undecided("an equation is none of those that were typed")

    def defect(place: tuple[int, ...], signs: Sequence[int], reading: int) -> Pieces:
        symmetry, pair, terms = SELF_ADJOINT[place[0]], place[1:], []
        for a in set(pair):
            row = entries(space, changed(a)[reading], symmetry)
            terms += [term * signs[a] for own, x in defects(a, row, symmetry.sign) if own == pair for term in x.terms]
        return Pieces(field, terms)

    for signs, equations in _signed(system):
        sizes = {place: abs(float(sum(x.value() for x in found.terms))) for place, found in _failing(space, equations)}
        worst = nlargest(WORST, sizes, key=sizes.__getitem__)
        yield [{place: defect(place, signs, k) for place in worst} for k in range(len(changes))]


def self_adjoint_signs(system: System) -> Sequence[int] | None:
    """If the equations are self-adjoint as they stand, or with each mass on the positive side: their signs then."""
    if system not in _SIGNS:
        space = (system.extension or system).space
        _SIGNS[system] = next((signs for signs, rows in _signed(system) if is_self_adjoint(space, rows)), None)
    return _SIGNS[system]


def hessian_as_written(system: System) -> Array | None:
    """The mass matrix with those signs."""
    if (signs := self_adjoint_signs(system)) is None:
        return None
    g, turned = system.mass.copy(), [a for a, sign in enumerate(signs) if sign < 0]
    g[turned] = each_nonzero(Element.__neg__, g[turned])
    return g


def lagrangian_as_written(system: System) -> Element | None:
    """That of which free equations are the Euler-Lagrange equations."""
    if (g := hessian_as_written(system)) is None:
        return None
    lagrangian = lagrangian_of(system, g)
    return None if discontinuities(system.space, lagrangian) else lagrangian


def is_euler_lagrange_as_written(system: System) -> bool | None:
    """Equations on constraints never are. None for the first order, or if it is known only on each side of a sign."""
    whole = system.extension or system
    if whole.space.is_first_order:
        return None
    if whole.space.psi or (g := hessian_as_written(system)) is None:
        return False
    if not kinks(whole.flow.data):
        return True
    with attempt("the Lagrangian as written"):
        if not (walls := discontinuities(whole.space, lagrangian_of(whole, g))):
            return True
        if any(wall.symbols.intersection(whole.space.velocities) for wall in walls):
            return False  # dry friction meets the conditions on each side, but its Lagrangian must jump
    return None
