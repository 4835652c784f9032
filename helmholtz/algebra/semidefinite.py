"""Floating-point searches for a definite combination of sampled matrices, and for the dual that rules one out."""

import math
import warnings
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
from flint import fmpq

from helmholtz.algebra.numeric import Floats
from helmholtz.errors import Undecided

FIRST_POINTS, ROUNDS = 12, 8  # the programme starts with a few points, and each round adds the worst of the rest
MARGIN = 1e-7  # the least eigenvalue that counts as positive, for matrices scaled to size one


class Programme:
    """Maximise the least eigenvalue of a combination. `values` has axes for the point, the member, and the matrix."""

    def __init__(self, values: Floats) -> None:
        if not np.isfinite(values).all():
            raise Undecided("the Hessians are not finite throughout the box")
        self._sizes = np.maximum(abs(values).max(axis=(0, 2, 3)), 1e-300)
        scaled = values / self._sizes[:, None, None]
        self._values = scaled / np.maximum(abs(scaled).max(axis=(1, 2, 3), keepdims=True), 1e-300)
        self.active = list(range(min(FIRST_POINTS, len(values))))
        self.duals: Floats = np.zeros((0, 0, 0))

    def roundings(self) -> Iterator[list[fmpq]]:
        """Rational weights, the simplest first, that are positive at every point. If none can be, `duals` is set."""
        for _ in range(ROUNDS):
            margin, weights = self._solved(None)
            if margin < MARGIN:
                return
            # Of the members with half the margin, the least in L1 has few terms.
            weights = self._solved(margin / 2)[1]
            if (least := self._least(weights)).min() > 0:
                yield from self._rounded(weights)
                return
            self.active += np.argsort(least)[:4].tolist()
        self._solved(None)

    def _solved(self, margin: float | None) -> tuple[float, Floats]:
        import cvxpy as cp

        count, n = self._values.shape[1:3]
        weights, least = cp.Variable(count), cp.Variable()
        members = [cp.reshape(self._values[j].reshape(count, -1).T @ weights, (n, n), order="C") for j in self.active]
        cones = [member >> least * np.identity(n) for member in members]
        if margin is None:
            problem = cp.Problem(cp.Maximize(least), [*cones, cp.norm_inf(weights) <= 1])
        else:
            costs = 1 + np.arange(count) / count  # early members are the simple ones
            problem = cp.Problem(cp.Minimize(costs @ cp.abs(weights)), [*cones, least >= margin])
        minimise(problem)
        if margin is None:
            self.duals = np.array([cone.dual_value for cone in cones]).reshape(-1, n, n)
        return float(least.value), weights.value

    def _rounded(self, scaled: Floats) -> Iterator[list[fmpq]]:
        weights = np.where(abs(scaled) > 1e-6 * abs(scaled).max(), scaled / self._sizes, 0)
        weights /= abs(weights[weights != 0]).min()
        tried = [np.sign(weights), *(np.round(weights * k) for k in (1, 2, 3, 4, 10, 100, 10**4, 10**8))]
        good = [w for w in tried if self._least(w * self._sizes).min() > 1e-12 * abs(w * self._sizes).max()]
        return ([fmpq(int(k)) for k in w] for w in good[:4])

    def _least(self, weights: Floats) -> Floats:
        return np.linalg.eigvalsh(np.einsum("k,pkab->pab", weights, self._values))[:, 0]


def minimise(problem: Any) -> None:
    """Solve a cvxpy problem, or raise Undecided. An inaccurate solution will do, since each is checked."""
    import cvxpy as cp

    try:
        with warnings.catch_warnings(action="ignore"):
            problem.solve(solver=cp.CLARABEL)
    except cp.SolverError:
        raise Undecided("the convex solver failed") from None
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise Undecided(f"the convex programme is {problem.status}")


def directions(dual: Floats, precision: int) -> list[tuple[int, ...]]:
    """Integer vectors about the eigenvectors of a dual matrix, or about the axes, whose squares should span it."""
    sizes, vectors = np.linalg.eigh((dual + dual.T) / 2)
    axes = list(vectors.T[sizes > 1e-4 * sizes.max()] if precision else np.identity(len(dual)))
    found = []
    for v in [*axes, *(a + sign * b for a, b in combinations(axes, 2) for sign in (1, -1))]:
        ratios = [Fraction(c).limit_denominator(precision or 1) for c in v / v[abs(v).argmax()]]
        common = math.lcm(*(ratio.denominator for ratio in ratios))
        found.append(tuple(int(ratio * common) for ratio in ratios))
    return found


def vanishing_combination(rays: list[tuple[int, tuple[int, ...]]], values: Floats) -> list[tuple[int, tuple[int, ...]]]:
    """A few of the rays (point, direction) on which a positive combination of the quadratic forms nearly vanishes."""
    from scipy.optimize import nnls

    if not rays:
        return []
    units = [np.array(w, dtype=float) / math.hypot(*w) for _, w in rays]
    forms = np.array([values[j] @ w @ w for (j, _), w in zip(rays, units)]).T
    forms /= np.maximum(abs(values[[j for j, _ in rays]]).max(axis=(0, 2, 3)), 1e-300)[:, None]
    try:
        weights, distance = nnls(np.vstack([forms, np.ones(len(rays))]), np.r_[np.zeros(len(forms)), 1])
    except RuntimeError:  # its limit of iterations
        return []
    return [ray for ray, weight in zip(rays, weights) if weight > 1e-12] if distance < 1e-9 else []
