"""The Helmholtz conditions at one random point: the hierarchy, then the closure of the two-form g psi^theta.

With theta = dx - u dt and psi = du - F dt + Gamma theta, g is a multiplier exactly if Omega = g_ab psi^a ^ theta^b
is closed. Where g satisfies the whole hierarchy, transport by nabla g = 0 keeps it there and leaves Omega invariant
under the flow, so it is enough that Omega be closed at one instant.
"""

import math
from dataclasses import replace

import numpy as np

from helmholtz.algebra.series import Series
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.taylor import Point
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.inverse.obstructions.hierarchy import Geometry, Motion, symmetric_places, symmetry_conditions
from helmholtz.pde.jets import FirstOrder, Jets, count_jets
from helmholtz.pde.verdict import Finding, degeneracy, examine_jets, obstruction, with_degree


def examine(motion: Motion, multiplier: Multiplier, point: Point) -> Finding:
    families = motion.hierarchy(point)
    entries, levels, last = motion.n * (motion.n + 1) // 2, len(families), motion.admissible(point, families)
    ranks = {"hierarchy": [entries, *(family.shape[2] for family in families)]}
    if degeneracy(point.residues, last):
        level, singular = next((k, s) for k, f in enumerate(families, 1) if (s := degeneracy(point.residues, f)))
        finding = Finding(
            False, {**ranks, "order": 0, "level": level, "singular": singular}, leaves_nothing=not last.size
        )
        return with_degree(finding, motion.degree, entries, levels + 2)
    closure = _Closure(motion, multiplier, point, levels)
    if motion.n >= 3 and last.shape[2] == 1 and not multiplier.is_restricted:
        finding, variables = closure.conformal(), 6
    else:
        finding, variables = examine_jets(closure.expand), 2 * motion.n + multiplier.is_restricted
    order = finding.ranks["order"]
    finding = replace(finding, ranks={**ranks, **finding.ranks})
    return with_degree(finding, motion.degree, count_jets(entries, variables, order), levels + 1 + order)


class _Closure:
    """d(Omega) = 0 for g = sum f_j G_j, where the G_j span the solutions of the first `levels` algebraic conditions."""

    def __init__(self, motion: Motion, multiplier: Multiplier, point: Point, levels: int) -> None:
        self.motion, self.multiplier, self.point, self.levels = motion, multiplier, point, levels
        self.residues, self.n = point.residues, motion.n

    def conformal(self) -> Finding:
        """The answer for n >= 3 when the hierarchy leaves g = f G, with G regular, from first derivatives alone.

        f Omega is closed if d(Omega) = -alpha ^ Omega with alpha = d(log f). Such an alpha exists exactly if
        d(Omega) vanishes on isotropic triples of vectors, and a random space of six dimensions holds generic ones.
        It is then unique, and closed, as wedging with Omega is one-to-one on two-forms in six or more dimensions.
        """
        jets = Jets(self._system(self._at_one_instant(6), 1))
        jets.prolong()
        ranks = {"order": 1, "dimensions": jets.dimensions, "conformal": True}
        return obstruction(jets) or Finding(True, ranks, {"constants": 1})

    def expand(self, order: int) -> FirstOrder:
        if not self.multiplier.is_restricted:
            return self._system(self._at_one_instant(2 * self.n), order)
        # The flow does not keep the restrictions, so time stays a variable.
        slopes, inverse = self.residues.random_frame(2 * self.n + 1)
        absent = [x not in self.multiplier.variables for x in self.multiplier.space.variables]
        return self._system(slopes, order, inverse.T[absent])

    def _at_one_instant(self, directions: int) -> Integers:
        slopes = self.residues.random(2 * self.n + 1, directions)
        slopes[0] = 0
        return slopes

    def _system(self, slopes: Integers, order: int, constant_along: Integers | None = None) -> FirstOrder:
        """On the points start + slopes @ y. The rows of `constant_along` are directions in which g may not change."""
        residues, m = self.residues, slopes.shape[1]
        series = Series(residues, m, order)
        geometry = self.motion.geometry(self.point, slopes, order, self.levels)
        entries = self._entries(series, geometry)
        g = entries[:, symmetric_places(self.n)]
        omega, r = self._two_form(series, geometry, slopes, g), entries.shape[2]
        # d(Omega) on random triples of vectors: enough of them to span all its components.
        x = residues.random(min(math.comb(m, 3), (m + 1) * r), 3, m)
        pairs = (np.roll(x, -1, axis=1)[..., None] * np.roll(x, -2, axis=1)[..., None, :]) % series.prime
        values = residues.matmul(pairs.reshape(3 * len(x), m * m), omega.reshape(series.size, m * m, r))
        equations = [_derivatives(series, x, values.reshape(series.size, len(x), 3, r))]
        for direction in [] if constant_along is None else constant_along:
            equations.append(_derivatives(series, np.tile(direction, (entries.shape[1], 1, 1)), entries[:, :, None]))
        matrix = residues.zeros(self.n, self.n, m + 1, r)
        matrix[:, :, m] = g[0]
        return FirstOrder(series, np.concatenate(equations, axis=1), [matrix])

    def _entries(self, series: Series, geometry: Geometry) -> Integers:
        """`[monomial, entry, j]`: the entries of the G_j."""
        n = self.n
        identity = np.identity(n * (n + 1) // 2, dtype=np.int64)
        off_diagonal = (
            identity[symmetric_places(n)[np.triu_indices(n, 1)]] if self.multiplier.diagonal else identity[:0]
        )
        conditions = series.constant(off_diagonal)
        if geometry.jacobi:
            conditions = np.concatenate([conditions, symmetry_conditions(self.residues, geometry.jacobi)], axis=1)
        return series.kernel(conditions)

    def _two_form(self, series: Series, geometry: Geometry, slopes: Integers, g: Integers) -> Integers:
        """`[monomial, i, k, j]`: the value of the two-form of G_j on the directions i and k."""
        n, p, (size, _, _, r), m = self.n, series.prime, g.shape, series.variables
        dt, dx, du = slopes[0], series.constant(slopes[1 : 1 + n]), series.constant(slopes[1 + n :])
        theta = (dx - geometry.velocities[..., None] * dt) % p
        psi = (du - geometry.accelerations[..., None] * dt + series.matmul(geometry.connection, theta)) % p
        lowered = series.matmul(theta.transpose(0, 2, 1), g.reshape(size, n, n * r)).reshape(size, m, n, r)
        half = series.matmul(psi.transpose(0, 2, 1), lowered.transpose(0, 2, 1, 3).reshape(size, n, m * r))
        half = half.reshape(size, m, m, r)
        return (half - half.transpose(0, 2, 1, 3)) % p


def _derivatives(series: Series, vectors: Integers, values: Integers) -> Integers:
    """The equations sum over c of X_c(values_c . f) = 0, from `vectors[equation, c]` and `values[:, equation, c]`."""
    residues, (count, terms, m), r = series.residues, vectors.shape, values.shape[3]
    gradient = series.gradient(values).transpose(0, 2, 3, 1, 4)
    size = len(gradient)
    symbol = residues.matmul(vectors.transpose(0, 2, 1), values[:size])
    rest = residues.matmul(vectors.reshape(count, 1, terms * m), gradient.reshape(size, count, terms * m, r))
    return np.concatenate([symbol, rest], axis=2)
