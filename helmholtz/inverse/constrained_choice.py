"""Choosing from a space of Lagrangians under constraints: the plainest regular one, and those that really differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from random import Random

import numpy as np
from flint import nmod_mat

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array
from helmholtz.algebra.modular import ModularPoint
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import natural_scale
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import is_regular_lagrangian, restricted_hessian
from helmholtz.mechanics.nonholonomy import constraint_functions
from helmholtz.pde import ansatz
from helmholtz.pde.system import LinearPDE, Unknown
from helmholtz.pde.trials import generators_in

MOST_RATIOS = 12  # multiples of one member that are tried in one step
MOST_STEPS = 40


@dataclass(frozen=True)
class Member:
    """A solution of the homogeneous problem: L goes with `scale` times whatever was given."""

    lagrangian: Element
    scale: Element

    def plus(self, weight: Element, other: "Member") -> "Member":
        return Member(self.lagrangian + weight * other.lagrangian, self.scale + weight * other.scale)

    def times(self, weight: Element) -> "Member":
        return Member(self.lagrangian * weight, self.scale * weight)


@dataclass(frozen=True)
class _Sum:
    """A member with its Hessian at one point modulo a prime, and the Hessian's diagonal at the real point."""

    member: Member
    image: nmod_mat
    diagonal: Array


class Choice:
    """A descent towards few terms. Cancelling terms undoes the mixing of masses and lengths in an echelon basis."""

    def __init__(self, dynamics: Dynamics, members: Sequence[Member], scaled: bool) -> None:
        self.space, self.scaled = dynamics.sode.space, scaled
        self.members = [m.times(natural_scale(dynamics, m.lagrangian)) for m in members]
        lagrangians = [m.lagrangian for m in self.members]
        hessians = [restricted_hessian(self.space, lagrangian) for lagrangian in lagrangians]
        entries = [*lagrangians, *self.space.displacements.flat, *(x for g in hessians for x in g.flat)]
        self._point = ModularPoint.draw(Random(0), {g for x in entries for g in x.generators}, 61)
        self._frame = self._image(self.space.displacements)
        self._moving = generators_in(lagrangians, self.space.unconstrained().variables)
        diagonals = (np.array([float(x.value()) if x else 0.0 for x in g.diagonal()]) for g in hessians)
        self._sums = list(map(_Sum, self.members, map(self._image, hessians), diagonals))
        self._tables = [lagrangian.collect(self._moving) for lagrangian in lagrangians]

    def plainest(self) -> tuple[Member, bool] | None:
        """A k-regular member, and whether it is also regular with positive masses."""
        field = self.space.field
        generic = nothing = self._added(self._sums[0], -field.one, self._sums[0])
        for k, term in enumerate(self._sums):
            generic = self._added(generic, field(k * k + 1), term)
        if self._key(generic)[0]:
            return None
        best = self._descend(nothing)
        if any(self._key(best)[:-1]):
            best = min(best, self._descend(generic), key=self._key)
        return best.member, not any(self._key(best)[:-1])

    def _descend(self, current: _Sum) -> _Sum:
        for _ in range(MOST_STEPS):
            best = min(self._neighbours(current), key=self._key)
            if self._key(best) >= self._key(current):
                break
            current = best
        return current

    def _neighbours(self, current: _Sum) -> Iterator[_Sum]:
        one, table = self.space.field.one, current.member.lagrangian.collect(self._moving)
        for term, other in zip(self._sums, self._tables):
            pairs = (
                pair for key in table.keys() & other.keys() for pair in product(table[key].terms(), other[key].terms())
            )
            weights = [one, -one]
            for a, b in islice(pairs, MOST_RATIOS):
                if (ratio := -a / b).symbols.isdisjoint(self.space.variables) and ratio not in weights:
                    weights.append(ratio)
            yield from (self._added(current, weight, term) for weight in weights)

    def _added(self, current: _Sum, weight: Element, term: _Sum) -> _Sum:
        step = term.diagonal * float(weight.value())
        diagonal = np.where(abs(current.diagonal + step) > 1e-12 * abs(step), current.diagonal + step, 0.0)
        return _Sum(
            current.member.plus(weight, term.member), current.image + term.image * self._point(weight), diagonal
        )

    def _key(self, total: _Sum) -> tuple[int, int, int, tuple[int, int]]:
        k, lagrangian = self._frame * total.image * self._frame.transpose(), total.member.lagrangian
        return (
            k.nrows() - k.rank() + (self.scaled and not total.member.scale),
            total.image.nrows() - total.image.rank(),
            int((total.diagonal <= 0).sum()),
            (len(lagrangian.numerator), sum(int(e) for m in lagrangian.numerator.monoms() for e in m)),
        )

    def _image(self, matrix: Array) -> nmod_mat:
        return nmod_mat(*matrix.shape, [self._point(x) if x else 0 for x in matrix.flat], self._point.prime)


def regularised(space: EvolutionSpace, lagrangian: Element) -> Element:
    """A k-regular L made regular by squares of the constraints, which change neither the motion nor the reactions."""
    squares = [g * g / 2 for g in constraint_functions(space)]
    sums = [*squares, *(space.field.sum(squares) * weight for weight in range(1, len(squares) + 2))]
    candidates = (lagrangian + term for term in [space.field.zero, *sums])
    return next((c for c in candidates if is_regular_lagrangian(space, c)), lagrangian)


def really_different(dynamics: Dynamics, witnesses: Sequence[Witness]) -> list[Witness]:
    """Those that are not combinations of earlier ones, total derivatives and terms quadratic in the constraints.

    Such additions are exactly what leaves the momenta's slopes along the constraints and the multipliers alone.
    """
    space = dynamics.sode.space
    rows = [
        [*(restricted_hessian(space, w.lagrangian) @ space.displacements.T).flat]
        + [*w.lagrange_multipliers(dynamics).values()]
        for w in witnesses
    ]
    unknowns = tuple(Unknown(str(k), space.variables) for k in range(len(rows[0])))
    signatures = [{f: x for f, x in zip(unknowns, array(row)) if x} for row in rows]
    kept = ansatz.independent(LinearPDE(space.field, space.variables, unknowns, {}), signatures)
    return [w for w, signature in zip(witnesses, signatures) if any(signature is s for s in kept)]
