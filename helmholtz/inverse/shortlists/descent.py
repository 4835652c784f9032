"""The plainest member of a space of Lagrangians: one weight at a time is changed, while that removes a fault."""

from collections.abc import Sequence
from itertools import islice, product
from random import Random
from typing import NamedTuple

import numpy as np
from flint import nmod_mat

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array
from helmholtz.algebra.modular import ModularPoint
from helmholtz.inverse.shortlists.members import MOST_SWEEPS, Member, Terms
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.pde.trials import generators_in

MOST_RATIOS = 12  # multiples of one member that are tried in one step
MOST_TERMS = 500  # in all members together; a later one is kept only if regularity needs it
CANCELLED = 1e-12  # of a term, below which a sum of masses is rounding


class Faults(NamedTuple):
    """Of a Lagrangian, the worst first."""

    lost_rank: tuple[int, int]  # of the k-matrix, and of the Hessian
    bad_masses: int  # entries of the diagonal that are not positive
    couplings: int  # entries off the diagonal, where those are to be avoided
    length: tuple[int, int, int]

    @property
    def is_physical(self) -> bool:
        return not (any(self.lost_rank) or self.bad_masses)


class _Sum(NamedTuple):
    """A member with numbers that add along with it, so that judging a sum takes no algebra."""

    member: Member
    hessian: nmod_mat  # at one point modulo a prime
    masses: Array  # the diagonal of the Hessian at the real point


class Descent:
    def __init__(
        self, space: EvolutionSpace, members: Sequence[Member], is_scaled: bool, uncoupled: bool = False
    ) -> None:
        self.uncoupled = uncoupled
        self.space, self.is_scaled, lagrangians = space, is_scaled, [m.lagrangian for m in members]
        hessians = (restricted_hessian(space, lagrangian) for lagrangian in lagrangians)
        entries = [*lagrangians, *space.displacements.flat, *(x for g in hessians for x in g.flat)]
        self.point = ModularPoint.draw(Random(0), {g for x in entries for g in x.generators}, 61)
        self.terms = Terms(space, generators_in(lagrangians, space.unconstrained().variables), self.point)
        self.frame = self._image(space.displacements)
        # The given basis keeps the diagonal apart and the short one does not, so steps along both are allowed.
        given = list(map(self.terms.primitive, self._needed(members)))
        short = self.terms.shortened(given)
        forceless = self.terms.without_potential(short)
        steps = [*short, *(m for m, s in zip(given, short) if m is not s), *forceless]
        self.steps, self.first_forceless = list(map(self._oriented, steps)), len(steps) - len(forceless)
        self.members = [step.member for step in self.steps[: len(short)]]
        self.tables = [self.terms.of(step.member) for step in self.steps]

    def plainest(self) -> tuple[Member | None, bool]:
        """A k-regular member if there is one, and whether it is also regular with positive masses."""
        order = list(range(len(self.steps)))
        generic = [k * k + 1 for k in order]
        if self._faults(self._sum(generic)).lost_rank[0]:
            return None, False
        best = min((self._descend([0] * len(order), other) for other in self._orders()), key=self._faults)
        if not self._faults(best).is_physical:
            masses = [int(step.masses.min() >= 0 and step.masses.any()) for step in self.steps]
            best = min(best, self._descend(masses, order), key=self._faults)
        if any(self._faults(best).lost_rank):
            best = min(best, self._descend(generic, order), key=self._faults)
        return best.member, self._faults(best).is_physical

    def _orders(self) -> list[list[int]]:
        """The outcome depends on the order of the steps, so a small space is descended in up to three."""
        order, split = list(range(len(self.steps))), self.first_forceless
        if len(order) == len(self.members) or sum(m.lagrangian.size for m in self.members) > MOST_TERMS:
            return [order]
        return [
            order,
            sorted(order, key=self._dispensability),
            *([order[split:] + order[:split]] if split < len(order) else []),
        ]

    def _dispensability(self, j: int) -> tuple[bool, int]:
        """Diagonal members, and then those that carry parameters, are the ones that cannot be done without."""
        step = self.steps[j]
        constants = step.member.lagrangian.symbols - set(self.space.unconstrained().variables)
        return sum(map(bool, step.hessian.entries())) > int(np.count_nonzero(step.masses)), -len(constants)

    def _descend(self, start: Sequence[int], order: list[int]) -> _Sum:
        """Change one weight at a time, forwards and backwards, until none can be bettered."""
        weights, current = list(map(self.space.field, start)), self._sum(start)
        faults = self._faults(current)
        for sweep in range(MOST_SWEEPS):
            before = faults
            for j in reversed(order) if sweep % 2 else order:
                without = self._added(current, -weights[j], self.steps[j])
                added = [weights[j] + step for step in self._cancelling(current, j)] if weights[j] else []
                for weight in [*map(self.space.field, (0, 1, -1)), *self._cancelling(without, j), *added]:
                    if (new := self._faults(trial := self._added(without, weight, self.steps[j]))) < faults:
                        faults, current, weights[j] = new, trial, weight
            if faults == before:
                break
        return current

    def _cancelling(self, total: _Sum, j: int) -> list[Element]:
        """The multiples of step j that cancel a term of the sum."""
        table, ratios = self.terms.of(total.member), list[Element]()
        shared = ((table[key], c) for key, c in self.tables[j].items() if key in table)
        for a, b in islice((pair for x, y in shared for pair in product(x.terms(), y.terms())), MOST_RATIOS):
            if not (ratio := -a / b).denominator and ratio not in ratios and self.terms.is_constant(ratio):
                ratios.append(ratio)
        return ratios

    def _faults(self, total: _Sum) -> Faults:
        k = self.frame * total.hessian * self.frame.transpose()
        unscaled = self.is_scaled and not total.member.scale
        lost_rank = k.nrows() - k.rank() + unscaled, total.hessian.nrows() - total.hessian.rank()
        couplings = sum(map(bool, total.hessian.entries())) - np.count_nonzero(total.masses) if self.uncoupled else 0
        return Faults(lost_rank, int((total.masses <= 0).sum()), int(couplings), total.member.length)

    def _needed(self, members: Sequence[Member]) -> list[Member]:
        """The early members, up to a total length, and of the later ones those that raise the rank of their sum."""
        kept, total, terms = [members[0]], self._oriented(members[0]), members[0].lagrangian.size
        for k, member in enumerate(members[1:], 1):
            more, terms = (
                self._added(total, self.space.field(k * k + 1), self._oriented(member)),
                terms + member.lagrangian.size,
            )
            if terms <= MOST_TERMS or self._faults(more).lost_rank < self._faults(total).lost_rank:
                kept, total = [*kept, member], more
        return kept

    def _oriented(self, member: Member) -> _Sum:
        """With its first mass positive, and with the textbook's factor 1/2."""
        g = restricted_hessian(self.space, member.lagrangian)
        masses = np.array([float(x.value()) if x else 0.0 for x in g.diagonal()])
        weight = self.space.field(-1 if next(filter(None, masses), 0) < 0 else 1) / 2
        return _Sum(member.times(weight), self._image(g * weight), masses * float(weight.value()))

    def _sum(self, weights: Sequence[int]) -> _Sum:
        field = self.space.field
        total = self._added(self.steps[0], -field.one, self.steps[0])
        for weight, step in zip(weights, self.steps):
            total = self._added(total, field(weight), step)
        return total

    def _added(self, total: _Sum, weight: Element, step: _Sum) -> _Sum:
        change = step.masses * float(weight.value())
        masses = np.where(abs(total.masses + change) > CANCELLED * abs(change), total.masses + change, 0.0)
        return _Sum(total.member.plus(weight, step.member), total.hessian + step.hessian * self.point(weight), masses)

    def _image(self, matrix: Array) -> nmod_mat:
        return nmod_mat(*matrix.shape, [self.point(x) if x else 0 for x in matrix.flat], self.point.prime)
