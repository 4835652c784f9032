"""The algebraic hierarchy: g nabla^k(Phi) is symmetric for every k, solved at a random point modulo a prime.

It follows from nabla g = 0 and the symmetry of g Phi. Along a motion nabla is d/ds + [Gamma, .], so series in the
one variable s give all of it, with no symbolic derivative beyond the Jacobian of the accelerations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from helmholtz.algebra.independence import doubts
from helmholtz.algebra.modular import require_point
from helmholtz.algebra.residues import Residues
from helmholtz.algebra.series import Series
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.taylor import Expansion, Formulas, Jacobian, Point
from helmholtz.errors import TooLarge, Undecided
from helmholtz.inverse.multiplier import MOST_ROWS, Multiplier
from helmholtz.mechanics.system import System
from helmholtz.pde.jets import generic_rank
from helmholtz.pde.verdict import THOROUGH, at_random_point

STEPS_PER_TERM, STEPS_PER_GENERATOR = 10_000, 50  # to prepare a term of a derivative for expansion
PRODUCTS = 10  # of a matrix with each of n others, which the first two conditions take at least
DENSE = 12  # equations, up to which the first condition is solved entry by entry


@dataclass(frozen=True)
class Hierarchy:
    """What the hierarchy leaves of a multiplier: `rank` unknown functions, and zero at the places `vanishing`."""

    rank: int
    vanishing: set[tuple[int, int]]  # with a <= b
    is_singular: bool = False  # at this one point


def hierarchy_at_point(system: System, multiplier: Multiplier, seed: int = 0, *, effort: float = THOROUGH) -> Hierarchy:
    """Where the computation is too large, or the generators may be dependent, it claims nothing."""
    nothing = Hierarchy(multiplier.count, set())
    if doubts(system.flow.data):
        return nothing

    def examine(point: Point) -> Hierarchy:
        family = motion.admissible(point)
        if multiplier.diagonal:
            family = point.residues.matmul(family, point.residues.nullspace(family[np.triu_indices(motion.n, 1)])[0])
        is_singular = generic_rank(point.residues, family) < motion.n
        vanishing = np.argwhere(np.triu(~family.any(axis=2))).tolist()
        return Hierarchy(
            family.shape[2], {(a, b) for a, b in vanishing if a == b or not multiplier.diagonal}, is_singular
        )

    try:
        motion = Motion(system, effort)
        return at_random_point(motion.generators, examine, Random(seed), effort)[1]
    except Undecided:
        return nothing


@dataclass(frozen=True)
class Geometry:
    """Series in y at the points start + slopes @ y of evolution space."""

    velocities: Integers
    accelerations: Integers
    connection: Integers
    jacobi: Sequence[Integers]  # Phi, nabla Phi, ...


class Motion:
    """An unconstrained second-order system, ready to be expanded along its own flow."""

    def __init__(self, system: System, effort: float) -> None:
        field, space = system.field, system.space
        if (n := len(space.free)) > MOST_ROWS or PRODUCTS * n**4 / 5 > effort * 1e9:
            raise TooLarge(f"{n} equations are too many to search for an obstruction")
        self.system, self.n, self._implicit = system, n, not system.flow.is_short
        # Long accelerations are never formed: M x'' - f = 0 is solved, and differentiated, as series.
        rows = [e.terms for e in system.equations] if self._implicit else [[f] for f in system.accelerations]
        terms = [x for row in rows for x in row]
        variables = {*space.variables, *(space.accelerations if self._implicit else ())}
        steps = STEPS_PER_TERM + STEPS_PER_GENERATOR * len(field.ring.generators)
        if sum(x.size * len(x.symbols & variables) for x in terms) * steps > effort * 1e9:
            raise TooLarge("the accelerations have too many terms")
        require_point(g for x in terms for g in x.generators)
        self._starts = np.cumsum([0, *map(len, rows[:-1])])
        self._forces, self._slopes = (
            Formulas(field, terms, variables),
            Jacobian(field, terms, space.variables[1:], variables),
        )
        self._mass = Formulas(
            field, system.flow.mass.flat if self._implicit and system.flow.mass is not None else [], variables
        )
        self._variables = [field.generator(x) for x in space.variables]
        self.generators = [*self._variables, *self._forces.generators, *self._slopes.formulas.generators]

    @property
    def degree(self) -> int:
        return self._forces.degree + (self.n * self._mass.degree if self._mass.count else 0)

    def hierarchy(self, point: Point) -> list[Integers]:
        """Bases `[a, b, member]` of the symmetric matrices that pass Phi, then nabla Phi too, and so on.

        It ends before the first condition that adds nothing: then the others, its derivatives, add nothing either.
        """
        residues, families, left = point.residues, list[Integers](), self.n * (self.n + 1) // 2
        for tensor in self.jacobi_at(point):
            family = _kept(residues, families[-1], tensor[0]) if families else _symmetrisers(residues, tensor[0])
            if family.shape[2] == left:
                break
            families, left = [*families, family], family.shape[2]
        return families

    def admissible(self, point: Point, families: list[Integers] | None = None) -> Integers:
        """What the whole hierarchy leaves."""
        if families := self.hierarchy(point) if families is None else families:
            return families[-1]
        point.residues.spend(0, self.n**4 // 2)
        return np.identity(self.n * (self.n + 1) // 2, dtype=np.int64)[symmetric_places(self.n)]

    def jacobi_at(self, point: Point) -> Iterator[Integers]:
        """Phi and all its covariant derivatives at the point."""
        done, count = 0, 3
        while True:
            yield from self.geometry(point, np.zeros((2 * self.n + 1, 0), dtype=np.int64), 0, count).jacobi[done:]
            done, count = count, 2 * count

    def geometry(self, point: Point, slopes: Integers, order: int, count: int) -> Geometry:
        """To this order in y, with `count` members of the sequence Phi, nabla Phi, ..."""
        n, p = self.n, point.prime
        series = Series(point.residues, slopes.shape[1], order)
        state, forces = self._flow(point, series, slopes, count)
        ring = series.truncated(order, count)
        partials = self._partials(point, ring, state)
        by_position, connection = partials[..., :n], partials[..., n:] * pow(-2, -1, p) % p
        jacobi: list[Integers] = []
        for along in reversed(range(count)):
            ring = series.truncated(order, along)
            if not jacobi:
                tensor = -by_position[: ring.size] - ring.matmul(connection, connection) - ring.rate(connection)
            else:
                tensor = ring.rate(jacobi[-1])
                if connection.any():
                    tensor += ring.matmul(connection, jacobi[-1]) - ring.matmul(jacobi[-1], connection)
            jacobi.append(tensor % p)
        size = series.size
        return Geometry(state[:size, 1 + n :], forces[:size], connection[:size], [a[:size] for a in jacobi])

    def _flow(self, point: Point, series: Series, slopes: Integers, along: int) -> tuple[Integers, Integers]:
        """(t, x, u) to the power `along` of the time s since the start, one power at a time; and the accelerations."""
        n, size, p = self.n, series.size, point.prime
        state = series.affine([point.values[g] for g in self._variables], slopes)
        for k in range(max(along, 1)):
            forces = self._accelerations(point, series.truncated(series.order, k), state)
            rates = np.hstack([series.constant([int(k == 0)]), state[-size:, 1 + n :], forces[-size:]])
            state = np.vstack([state, rates * pow(k + 1, -1, p) % p])
        return state[: size * (along + 1)], forces

    def _accelerations(self, point: Point, series: Series, state: Integers) -> Integers:
        coasting = self._at(point, series, state, series.constant([0] * self.n))
        return self._solved(coasting, self._forces.expand(coasting)[..., None])[..., 0]

    def _partials(self, point: Point, series: Series, state: Integers) -> Integers:
        """Of the accelerations, by the positions and the velocities."""
        at = self._at(point, series, state, self._accelerations(point, series, state) if self._implicit else None)
        return self._solved(at, self._slopes.expand(at))

    def _solved(self, at: Expansion, terms: Integers) -> Integers:
        """Implicitly, -M^-1 times the sums of the terms of each equation."""
        if not self._implicit:
            return terms
        sums = -np.add.reduceat(terms, self._starts, axis=1) % at.series.prime
        return at.series.solve(self._mass.expand(at).reshape(-1, self.n, self.n), sums) if self._mass.count else sums

    def _at(self, point: Point, series: Series, state: Integers, accelerations: Integers | None) -> Expansion:
        space = self.system.space
        given = () if accelerations is None else zip(space.accelerations, accelerations.T)
        return Expansion(point, series, dict([*zip(space.variables, state.T), *given]))


def _symmetrisers(residues: Residues, tensor: Integers) -> Integers:
    """The symmetric g that make g T symmetric.

    If the columns of K = (v, T v, ...) are a basis, K^T g K is a Hankel matrix, and its first row is free.
    """
    n = len(tensor)
    if n > DENSE:
        powers = [residues.random(n, 1)]
        while len(powers) < 2 * n - 1:
            powers.append(residues.matmul(tensor, powers[-1]))
        _, pivots, inverse = residues.reduction(np.hstack(powers[:n]))
        if len(pivots) == n:
            hankel = residues.matmul(inverse, np.hstack(powers))[:, np.add.outer(range(n), range(n))]
            return residues.matmul(inverse.T, residues.matmul(hankel, inverse)).transpose(1, 2, 0)
    basis = residues.nullspace(symmetry_conditions(residues, [tensor[None]])[0])[0]
    residues.spend(0, n * n * basis.shape[1])
    return basis[symmetric_places(n)]


def _kept(residues: Residues, family: Integers, tensor: Integers) -> Integers:
    """The members of a family that make g T symmetric."""
    (n, _, count), (a, b) = family.shape, np.triu_indices(len(tensor), 1)
    products = residues.matmul(family.transpose(2, 0, 1), tensor)
    weights = residues.nullspace((products[:, a, b] - products[:, b, a]).T % residues.prime)[0]
    return residues.matmul(family.reshape(n * n, count), weights).reshape(n, n, weights.shape[1])


def symmetric_places(n: int) -> Integers:
    """For each entry of a symmetric matrix, its number among the entries with a <= b."""
    low, high = np.minimum.outer(range(n), range(n)), np.maximum.outer(range(n), range(n))
    return low * n - low * (low + 1) // 2 + high


def symmetry_conditions(residues: Residues, tensors: Sequence[Integers]) -> Integers:
    """(g T)_ab - (g T)_ba for a < b and each tensor T, as a matrix of series that acts on the entries of g."""
    size, n, _ = tensors[0].shape
    places, (a, b) = symmetric_places(n), np.nonzero(np.less.outer(range(n), range(n)))
    conditions = residues.zeros(size, len(tensors) * len(a), n * (n + 1) // 2)
    for k, tensor in enumerate(tensors):
        rows, columns = k * len(a) + np.arange(len(a))[:, None], tensor.transpose(0, 2, 1)
        conditions[:, rows, places[a]] = columns[:, b]
        conditions[:, rows, places[b]] = (conditions[:, rows, places[b]] - columns[:, a]) % residues.prime
    return conditions
