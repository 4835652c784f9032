"""M and f by least squares, where elimination in floating point has rounded the numbers and so no exact M is left."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Add, Expr, Rational

from helmholtz.algebra import laurent
from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.circuit import Input
from helmholtz.algebra.interpolation import Exponents
from helmholtz.algebra.sampling import Sample
from helmholtz.errors import Undecided
from helmholtz.mechanics.unsolving.metric import Metric, Term, trial_terms
from helmholtz.mechanics.unsolving.rows import Row, geodesic_rows
from helmholtz.mechanics.unsolving.shapes import typed_monomials
from helmholtz.mechanics.unsolving.spray import Spray

DIGITS = 10  # of a fitted number. Those typed have 15, and the fit loses two or three.
NOISE = 1e-11  # the share of a term, or of a residual, that counts as rounding
LARGEST_MISFIT = 1e-8  # of an equation with its rounded numbers, as a share of its largest term
MOST_UNKNOWNS = 1500  # of one fit, which then takes about a second
TEST_POINTS = 500
Floats = NDArray[np.float64]


def fitted_rows(spray: Spray) -> tuple[list[Row], float]:
    """With their largest misfit at other points than those of the fit."""
    if spray.constants:
        raise Undecided("the mass matrix holds symbols beside its rounded numbers")
    rng = np.random.default_rng(spray.lanes.rng.getrandbits(32))
    metric = next(filter(None, (_metric(spray, terms, rng) for terms in trial_terms(spray, MOST_UNKNOWNS))), None)
    if metric is None:
        raise Undecided("no metric fits the accelerations")
    forces = _forces(spray, geodesic_rows(spray, metric), rng)
    rounded = geodesic_rows(spray, {key: _decimal(float(c)) for key, c in metric.items()})
    rows = [row.less(force, spray) for row, force in zip(rounded, forces)]
    states = _States(spray, rng, TEST_POINTS)
    accelerations = list(map(states, spray.accelerations))  # as numbers, or SymPy would cancel the terms of a row
    terms = [np.array([*(states(m) * a for m, a in zip(row.masses, accelerations)), states(row.rest)]) for row in rows]
    if not (misfit := max(np.abs(x.sum(axis=0)).max() / np.abs(x).max() for x in terms)) <= LARGEST_MISFIT:
        raise Undecided("the fitted mass matrix and forces do not give the accelerations")
    return rows, float(f"1e{math.ceil(math.log10(max(misfit, 10.0**-DIGITS)))}")


class _States:
    """Random ones, with angles all round the circle and other leaves of both signs."""

    def __init__(self, spray: Spray, rng: np.random.Generator, count: int) -> None:
        self.count, self._velocities = count, spray.velocities
        self._leaf = cache(lambda _: rng.uniform(-np.pi, np.pi, count))
        self._samples = {k: Sample(lambda x, k=k: self._scaled(x, k)) for k in (1, -1, 0)}  # type: ignore[misc]

    def _scaled(self, leaf: Expr, speed: int) -> Any:
        return self._leaf(leaf) * (speed if leaf in self._velocities else 1)

    def __call__(self, expr: Expr, speed: int = 1) -> Floats:
        """With the velocities times the `speed`."""
        if not np.isfinite(values := np.broadcast_to(self._samples[speed](expr), self.count)).all():
            raise Undecided("the accelerations are not real at every state")
        return values


def _metric(spray: Spray, terms: Sequence[Term], rng: np.random.Generator) -> Metric | None:
    """That of the first term whose Euler-Lagrange expressions depend on those of the earlier ones, if it is regular."""
    q = spray.coordinates
    states = _States(spray, rng, 2 * len(terms) // len(q) + 2)
    u = np.array(list(map(states, spray.velocities)))
    quadratic = np.array([(states(a) + states(a, -1)) / 2 - states(a, 0) for a in spray.accelerations])
    shapes = {key: laurent.shape(spray.positions, *key) for key in {term[:2] for term in terms}}
    gradients = {key: np.array([states(partial(s, x)) for x in q]) for key, s in shapes.items()}
    columns = np.zeros((len(terms), *u.shape))
    for column, (m, is_sine, a, b) in zip(columns, terms):
        gradient = gradients[m, is_sine]
        momenta = states(shapes[m, is_sine]) * quadratic + (gradient * u).sum(axis=0) * u
        column -= gradient * u[a] * u[b]
        column[a] += momenta[b]
        column[b] += momenta[a]
    matrix = columns.reshape(len(terms), -1).T
    norms = np.linalg.norm(matrix, axis=0)
    if not (dependent := np.flatnonzero(np.abs(np.diagonal(np.linalg.qr(matrix, "r"))) <= NOISE * norms)).size:
        return None
    last, half = int(dependent[0]), np.zeros((len(q), len(q)))
    weights = {terms[k]: c for k, c in (_combination(matrix[:, :last], -matrix[:, last]) or {}).items()}
    weights[terms[last]] = 1.0
    for (m, is_sine, a, b), c in weights.items():
        half[a, b] += c * states(shapes[m, is_sine])[0]
    if not np.linalg.cond(half + half.T) < 1 / LARGEST_MISFIT:
        return None
    entries = {(t.a, t.b, shapes[t[:2]]): c * (2 if t.a == t.b else 1) for t, c in weights.items()}
    unit = math.copysign(max(map(abs, entries.values())), half.trace())
    return {key: Rational(c / unit) for key, c in entries.items()}


def _forces(spray: Spray, rows: Sequence[Row], rng: np.random.Generator) -> list[Expr]:
    """What the rows leave over, but for the rounding of their terms that are quadratic in the velocities."""
    for shapes in _force_spaces(spray):
        states = _States(spray, rng, 2 * len(shapes) + 2)
        matrix, lefts = np.array(list(map(states, shapes))).T, [row.on(spray.accelerations) for row in rows]
        left_over = [(states(x) - states(x, -1)) / 2 + states(x, 0) for x in lefts]
        found = [_combination(matrix, values) for values in left_over]
        if None not in found:
            return [Add(*(_decimal(c) * shapes[k] for k, c in (own or {}).items())) for own in found]
    raise Undecided("no forces fit the accelerations")


def _force_spaces(spray: Spray) -> Iterator[list[Expr]]:
    """Of the terms that parts of the accelerations hold."""
    whole, monomials = copy(spray), set[Exponents]()
    whole.positions = inputs = spray.circuit.inputs
    is_velocity = [x in map(Input, spray.velocities) for x in inputs]
    for level in typed_monomials(whole, MOST_UNKNOWNS):
        new = {m for _, part in level for m in part if (k := np.dot(m, is_velocity)) == 0 or k % 2} - monomials
        if len(monomials := monomials | new | {laurent.opposite(inputs, m) for m in new}) > MOST_UNKNOWNS:
            return
        if new:
            yield [laurent.shape(inputs, *part) for part in laurent.real_parts(inputs, sorted(monomials))]


def _combination(matrix: Floats, target: Floats) -> dict[int, float] | None:
    """The weights of the columns that are needed, if they give the target."""
    size, norms = np.linalg.norm(target), np.linalg.norm(matrix, axis=0)
    if not matrix.size or not size:
        return {}
    needed = np.flatnonzero(np.abs(np.linalg.lstsq(matrix / norms, target)[0]) > 10 * NOISE * size)
    weights = np.linalg.lstsq(matrix[:, needed], target)[0]
    is_given = np.linalg.norm(matrix[:, needed] @ weights - target) <= 10 * NOISE * size
    return dict(zip(needed.tolist(), weights.tolist())) if is_given else None


def _decimal(value: float) -> Rational:
    return Rational(*Decimal(f"{value:.{DIGITS}g}").as_integer_ratio())
