"""A space of Lagrangians under constraints, and a basis of it with few terms.

An echelon basis mixes masses and lengths. Cancelling terms between its members separates them again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from operator import is_

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Row, array, nullspace, primitive
from helmholtz.algebra.modular import ModularPoint
from helmholtz.algebra.ring import Generator
from helmholtz.mechanics.evolution import EvolutionSpace

MOST_SWEEPS = 5  # through all members; a bound for safety, since each sweep must shorten something
MOST_WORK = 20_000  # terms handled in shortening a basis
Monomial = tuple[int, ...]


@dataclass(frozen=True)
class Member:
    """A solution of the homogeneous problem: L goes with `scale` times whatever was given."""

    lagrangian: Element
    scale: Element

    def plus(self, weight: Element, other: "Member") -> "Member":
        return Member(self.lagrangian + weight * other.lagrangian, self.scale + weight * other.scale)

    def times(self, weight: Element) -> "Member":
        return Member(self.lagrangian * weight, self.scale * weight)

    @property
    def length(self) -> tuple[int, int, int]:
        """Terms, then degrees, then digits."""
        poly = self.lagrangian.numerator
        digits = sum((2 * c).height_bits() for c in poly.coeffs())
        return self.lagrangian.size, int(sum(map(sum, poly.monoms()))), digits


@dataclass(frozen=True)
class Terms:
    """Lagrangians as tables of constant coefficients, by monomial in the `moving` generators."""

    space: EvolutionSpace
    moving: Sequence[Generator]
    point: ModularPoint  # at which equal ratios of coefficients are spotted

    def of(self, member: Member) -> Mapping[Monomial, Element]:
        return member.lagrangian.collect(self.moving)

    def is_constant(self, x: Element) -> bool:
        return set(x.generators).isdisjoint(self.moving)

    def primitive(self, member: Member) -> Member:
        """The multiple without a constant factor or divisor."""
        if not (lagrangian := member.lagrangian):
            return member
        below = {f: k for f, k in lagrangian.denominator.items() if set(f.generators).isdisjoint(self.moving)}
        coefficients = array(Element(lagrangian.field, lagrangian.numerator, below).collect(self.moving).values())
        return member.times(primitive(coefficients)[0] / coefficients[0])

    def shortened(self, members: Sequence[Member]) -> list[Member]:
        """A basis in which no member gets shorter when another one cancels some of its coefficients."""
        basis, tables, work = list(members), list(map(self.of, members)), 0
        values = list(map(self._values, tables))
        for _ in range(MOST_SWEEPS):
            before = list(basis)
            for i, j in permutations(range(len(basis)), 2):
                for key in self._cancellations(values[i], values[j], basis[i].lagrangian.size - len(values[i]) + 1):
                    if (work := work + basis[i].lagrangian.size + basis[j].lagrangian.size) > MOST_WORK:
                        return basis
                    if key in tables[i] and self.is_constant(ratio := -tables[i][key] / tables[j][key]):
                        new = self.primitive(basis[i].plus(ratio, basis[j]))
                        if new.lagrangian and new.length < basis[i].length:
                            basis[i], tables[i] = new, self.of(new)
                            values[i] = self._values(tables[i])
            if all(map(is_, before, basis)):
                break
        return basis

    def without_potential(self, basis: Sequence[Member]) -> list[Member]:
        """The combinations in which potentials cancel. They tie a mass to the force that acts on it."""
        speeds = [k for k, g in enumerate(self.moving) if not g.symbols.isdisjoint(self.space.velocities)]
        rows: dict[Monomial, Row] = {}
        for j, member in enumerate(basis):
            for key, c in self.of(member).items():
                if not any(key[k] for k in speeds) and not c.denominator:
                    rows.setdefault(key, {})[j] = c
        found = []
        for weights in nullspace(self.space.field, rows.values(), len(basis)):
            if np.count_nonzero(weights) > 1:
                parts = [(m.lagrangian * w, m.scale * w) for w, m in zip(weights, basis) if w]
                found.append(self.primitive(Member(*map(self.space.field.sum, zip(*parts)))))
        return found

    def _cancellations(
        self, first: Mapping[Monomial, int], second: Mapping[Monomial, int], slack: int
    ) -> list[Monomial]:
        """A monomial for each multiple of the second that would bring the first at most `slack` more than it takes."""
        groups: dict[int, list[Monomial]] = {}
        for key in (key for key in first if second.get(key)):
            groups.setdefault(first[key] * self.point.invert(second[key]) % self.point.prime, []).append(key)
        brought = len(second.keys() - first.keys())
        return [keys[0] for keys in groups.values() if len(keys) + slack >= brought]

    def _values(self, table: Mapping[Monomial, Element]) -> dict[Monomial, int]:
        return {key: self.point(c) for key, c in table.items()}
