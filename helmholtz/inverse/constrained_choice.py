"""Choosing from a space of Lagrangians under constraints: the plainest regular one, and those that really differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, permutations, product
from operator import is_
from random import Random

import numpy as np
from flint import nmod_mat

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, Row, array, nullspace, primitive
from helmholtz.algebra.modular import ModularPoint
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import is_regular_lagrangian, restricted_hessian
from helmholtz.mechanics.nonholonomy import constraint_functions
from helmholtz.pde import ansatz
from helmholtz.pde.system import LinearPDE, Unknown
from helmholtz.pde.trials import generators_in

MOST_RATIOS = 12  # multiples of one member that are tried in one step
MOST_SWEEPS = 5
MOST_TERMS = 500  # in all members together
MOST_WORK = 20_000  # terms handled in shortening them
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


@dataclass(frozen=True)
class _Sum:
    """A member with its Hessian at one point modulo a prime, and the Hessian's diagonal at the real point."""

    member: Member
    image: nmod_mat
    diagonal: Array


class Choice:
    """A descent towards few terms. Cancelling terms undoes the mixing of masses and lengths in an echelon basis."""

    def __init__(self, space: EvolutionSpace, members: Sequence[Member], scaled: bool) -> None:
        self.space, self.scaled = space, scaled
        lagrangians = [m.lagrangian for m in members]
        hessians = (restricted_hessian(space, lagrangian) for lagrangian in lagrangians)
        entries = [*lagrangians, *space.displacements.flat, *(x for g in hessians for x in g.flat)]
        self._point = ModularPoint.draw(Random(0), {g for x in entries for g in x.generators}, 61)
        self._frame = self._image(space.displacements)
        self._moving = generators_in(lagrangians, space.unconstrained().variables)
        # The given basis keeps the diagonal apart and the short one does not, so steps along both are allowed.
        given = list(map(self._primitive, self._needed(members)))
        short = self._shortened(given)
        steps = [*short, *(m for m, s in zip(given, short) if m is not s)]
        self._forceless = len(steps)
        self._sums = list(map(self._oriented, [*steps, *self._without_potential(short)]))
        self.members = [term.member for term in self._sums[: len(short)]]
        self._tables = [term.member.lagrangian.collect(self._moving) for term in self._sums]

    def plainest(self) -> tuple[Member, bool] | None:
        """A k-regular member, and whether it is also regular with positive masses."""
        order = list(range(len(self._sums)))
        generic, nothing = [k * k + 1 for k in order], [0] * len(order)
        if self._key(self._sum(generic))[0]:
            return None
        orders = [order]
        if len(order) > len(self.members) and sum(m.lagrangian.size for m in self.members) <= MOST_TERMS:
            orders.append(sorted(order, key=lambda j: self._couplings(self._sums[j])))
            orders += [order[self._forceless :] + order[: self._forceless]] * (self._forceless < len(order))
        best = min((self._descend(nothing, order) for order in orders), key=self._key)
        if any(self._key(best)[:3]):
            masses = [int(term.diagonal.min() >= 0 < term.diagonal.max()) for term in self._sums]
            best = min(best, self._descend(masses, order), key=self._key)
        if any(self._key(best)[:2]):
            best = min(best, self._descend(generic, order), key=self._key)
        return best.member, not any(self._key(best)[:-1])

    def _needed(self, members: Sequence[Member]) -> list[Member]:
        """The early members, up to a total length, and of the later ones those that lower the defect of their sum."""
        kept: list[Member] = []
        total, terms = None, 0
        for k, member in enumerate(members):
            term, terms = self._oriented(member), terms + member.lagrangian.size
            more = term if total is None else self._added(total, self.space.field(k * k + 1), term)
            if total is None or terms <= MOST_TERMS or self._key(more)[:2] < self._key(total)[:2]:
                kept.append(member)
                total = more
        return kept

    def _without_potential(self, basis: Sequence[Member]) -> list[Member]:
        """The combinations in which potentials cancel. They tie a mass to the force that acts on it."""
        speeds = [k for k, g in enumerate(self._moving) if not g.symbols.isdisjoint(self.space.velocities)]
        rows: dict[Monomial, Row] = {}
        for j, member in enumerate(basis):
            for key, c in member.lagrangian.collect(self._moving).items():
                if not any(key[k] for k in speeds) and not c.denominator:
                    rows.setdefault(key, {})[j] = c
        found = []
        for weights in nullspace(self.space.field, rows.values(), len(basis)):
            if np.count_nonzero(weights) > 1:
                parts = [(m.lagrangian * w, m.scale * w) for w, m in zip(weights, basis) if w]
                found.append(self._primitive(Member(*map(self.space.field.sum, zip(*parts)))))
        return found

    def _shortened(self, members: Sequence[Member]) -> list[Member]:
        """A basis in which no member gets shorter when another one cancels some of its coefficients."""
        basis, work = list(members), 0
        tables = [m.lagrangian.collect(self._moving) for m in basis]
        values = list(map(self._values, tables))
        for _ in range(MOST_SWEEPS):
            before = list(basis)
            for i, j in permutations(range(len(basis)), 2):
                for key in self._cancellations(values[i], values[j], basis[i].lagrangian.size - len(values[i]) + 1):
                    if (work := work + basis[i].lagrangian.size + basis[j].lagrangian.size) > MOST_WORK:
                        return basis
                    if key in tables[i] and self._is_constant(ratio := -tables[i][key] / tables[j][key]):
                        new = self._primitive(basis[i].plus(ratio, basis[j]))
                        if new.lagrangian and _length(new.lagrangian) < _length(basis[i].lagrangian):
                            basis[i], tables[i] = new, new.lagrangian.collect(self._moving)
                            values[i] = self._values(tables[i])
            if all(map(is_, before, basis)):
                break
        return basis

    def _is_constant(self, x: Element) -> bool:
        return set(x.generators).isdisjoint(self._moving)

    def _cancellations(
        self, first: Mapping[Monomial, int], second: Mapping[Monomial, int], slack: int
    ) -> list[Monomial]:
        """A monomial for each multiple of the second that would bring the first at most `slack` more than it takes."""
        groups: dict[int, list[Monomial]] = {}
        for key in (key for key in first if second.get(key)):
            groups.setdefault(first[key] * self._point.invert(second[key]) % self._point.prime, []).append(key)
        brought = len(second.keys() - first.keys())
        return [keys[0] for keys in groups.values() if len(keys) + slack >= brought]

    def _values(self, table: Mapping[Monomial, Element]) -> dict[Monomial, int]:
        return {key: self._point(c) for key, c in table.items()}

    def _primitive(self, member: Member) -> Member:
        """The multiple without a constant factor or divisor."""
        field, lagrangian = self.space.field, member.lagrangian
        if not lagrangian:
            return member
        below = {f: k for f, k in lagrangian.denominator.items() if not set(f.generators) & set(self._moving)}
        coefficients = array(Element(field, lagrangian.numerator, below).collect(self._moving).values())
        return member.times(primitive(coefficients)[0] / coefficients[0])

    def _oriented(self, member: Member) -> _Sum:
        """With its first mass positive, and with the textbook's factor 1/2."""
        g = restricted_hessian(self.space, member.lagrangian)
        diagonal = np.array([float(x.value()) if x else 0.0 for x in g.diagonal()])
        weight = self.space.field(-1 if next(filter(None, diagonal), 0) < 0 else 1) / 2
        return _Sum(member.times(weight), self._image(g * weight), diagonal * float(weight.value()))

    def _sum(self, weights: Sequence[int]) -> _Sum:
        field = self.space.field
        total = self._added(self._sums[0], -field.one, self._sums[0])
        for weight, term in zip(weights, self._sums):
            total = self._added(total, field(weight), term)
        return total

    def _descend(self, start: Sequence[int], order: list[int]) -> _Sum:
        """Change one weight at a time, forwards and backwards, until none can be bettered."""
        weights, current = list(map(self.space.field, start)), self._sum(start)
        key = self._key(current)
        for sweep in range(MOST_SWEEPS):
            before = key
            for j in order[:: (-1) ** sweep]:
                without = self._added(current, -weights[j], self._sums[j])
                added = [weights[j] + step for step in self._cancelling(current, j)] if weights[j] else []
                for weight in [*map(self.space.field, (0, 1, -1)), *self._cancelling(without, j), *added]:
                    if (new := self._key(trial := self._added(without, weight, self._sums[j]))) < key:
                        key, current, weights[j] = new, trial, weight
            if key == before:
                break
        return current

    def _cancelling(self, total: _Sum, j: int) -> list[Element]:
        """The multiples of member j that cancel a term of the sum."""
        table, ratios = total.member.lagrangian.collect(self._moving), list[Element]()
        shared = ((table[key], c) for key, c in self._tables[j].items() if key in table)
        for a, b in islice((pair for x, y in shared for pair in product(x.terms(), y.terms())), MOST_RATIOS):
            if not (ratio := -a / b).denominator and ratio not in ratios:
                ratios += [ratio] * self._is_constant(ratio)
        return ratios

    def _added(self, current: _Sum, weight: Element, term: _Sum) -> _Sum:
        step = term.diagonal * float(weight.value())
        diagonal = np.where(abs(current.diagonal + step) > 1e-12 * abs(step), current.diagonal + step, 0.0)
        image = current.image + term.image * self._point(weight)
        return _Sum(current.member.plus(weight, term.member), image, diagonal)

    def _key(self, total: _Sum) -> tuple[int, int, int, tuple[int, ...]]:
        """Rank lost by the k-matrix and by the Hessian, masses that are not positive, and length."""
        k = self._frame * total.image * self._frame.transpose()
        return (
            k.nrows() - k.rank() + (self.scaled and not total.member.scale),
            total.image.nrows() - total.image.rank(),
            int((total.diagonal <= 0).sum()),
            _length(total.member.lagrangian),
        )

    def _couplings(self, term: _Sum) -> tuple[bool, int]:
        """Diagonal members first, then those that carry parameters: these are the ones that cannot be done without."""
        entries = sum(map(bool, term.image.entries()))
        constants = term.member.lagrangian.symbols - set(self.space.unconstrained().variables)
        return entries > int(np.count_nonzero(term.diagonal)), -len(constants)

    def _image(self, matrix: Array) -> nmod_mat:
        return nmod_mat(*matrix.shape, [self._point(x) if x else 0 for x in matrix.flat], self._point.prime)


def _length(f: Element) -> tuple[int, ...]:
    """Terms, then degrees, then digits."""
    poly = f.numerator
    return f.size, int(sum(map(sum, poly.monoms()))), sum((2 * c).height_bits() for c in poly.coeffs())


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
    slopes = [restricted_hessian(space, w.lagrangian) @ space.displacements.T for w in witnesses]
    rows = [[*s.flat, *w.lagrange_multipliers(dynamics).values()] for s, w in zip(slopes, witnesses)]
    unknowns = tuple(Unknown(str(k), space.variables) for k in range(len(rows[0])))
    signatures = [{f: x for f, x in zip(unknowns, array(row)) if x} for row in rows]
    kept = ansatz.independent(LinearPDE(space.field, space.variables, unknowns, {}), signatures)
    return [w for w, signature in zip(witnesses, signatures) if any(signature is s for s in kept)]
