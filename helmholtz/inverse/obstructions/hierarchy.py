"""The algebraic hierarchy: g nabla^k(Phi) is symmetric for every k, solved at a random point modulo a prime.

It follows from nabla g = 0 and the symmetry of g Phi. Along a motion nabla is d/ds + [Gamma, .], so series in the
one variable s give all of it, with no symbolic derivative beyond the Jacobian of the accelerations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from helmholtz.algebra.independence import doubts
from helmholtz.algebra.residues import Residues
from helmholtz.algebra.series import Series
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.taylor import Expansion, Formulas, Jacobian, Point
from helmholtz.errors import TooLarge, Undecided
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.verdict import THOROUGH, at_random_point

STEPS_PER_TERM = 10_000  # to prepare a term of a derivative for expansion


@dataclass(frozen=True)
class Hierarchy:
    """What the hierarchy leaves of a multiplier: `rank` unknown functions, and zero at the places `vanishing`."""

    rank: int
    vanishing: set[tuple[int, int]]  # with a <= b


def hierarchy_at_point(sode: Sode, multiplier: Multiplier, seed: int = 0, *, effort: float = THOROUGH) -> Hierarchy:
    """Where the computation is too large, or the generators may be dependent, it claims nothing."""
    nothing = Hierarchy(len(multiplier.unknowns), set())
    if doubts(sode.accelerations):
        return nothing

    def examine(point: Point) -> Hierarchy:
        family = motion.hierarchy(point)[-1]
        if multiplier.diagonal:
            family = point.residues.matmul(family, point.residues.nullspace(family[np.triu_indices(motion.n, 1)])[0])
        return Hierarchy(family.shape[2], {pair for pair in multiplier.unknowns if not family[pair].any()})

    try:
        motion = Motion(sode, effort)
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

    def __init__(self, sode: Sode, effort: float) -> None:
        field, space = sode.field, sode.space
        if sum(force.size * len(force.symbols) for force in sode.accelerations) * STEPS_PER_TERM > effort * 1e9:
            raise TooLarge("the accelerations have too many terms")
        self.sode, self.n = sode, len(space.free)
        self._forces = Formulas(field, sode.accelerations, space.variables)
        self._slopes = Jacobian(field, list(sode.accelerations), space.variables[1:], space.variables)
        self._variables = [field.generator(x) for x in space.variables]
        self.generators = [*self._variables, *self._forces.generators, *self._slopes.formulas.generators]

    @property
    def degree(self) -> int:
        return self._forces.degree

    def hierarchy(self, point: Point) -> list[Integers]:
        """Bases `[a, b, member]` of the symmetric matrices, then of those that pass Phi, nabla Phi, and so on.

        It ends before the first condition that adds nothing: then the others, its derivatives, add nothing either.
        """
        residues, n = point.residues, self.n
        bases = [np.identity(n * (n + 1) // 2, dtype=np.int64)]
        for tensor in self.jacobi_at(point):
            conditions = symmetry_conditions(residues, [tensor])[0]
            kept = residues.nullspace(residues.matmul(conditions, bases[-1]) if len(bases) > 1 else conditions)[0]
            if kept.shape[1] == bases[-1].shape[1]:
                break
            bases.append(residues.matmul(bases[-1], kept) if len(bases) > 1 else kept)
        residues.spend(0, n * n * len(bases[0]))
        return [basis[symmetric_places(n)] for basis in bases]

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
        partials = self._slopes.expand(self._at(point, ring, state))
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
            forces = self._forces.expand(self._at(point, series.truncated(series.order, k), state))
            rates = np.hstack([series.constant([int(k == 0)]), state[-size:, 1 + n :], forces[-size:]])
            state = np.vstack([state, rates * pow(k + 1, -1, p) % p])
        return state[: size * (along + 1)], forces

    def _at(self, point: Point, series: Series, state: Integers) -> Expansion:
        return Expansion(point, series, dict(zip(self.sode.space.variables, state.T)))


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
