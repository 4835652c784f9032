"""A smooth curve through a recording: a least-squares spline, with its knots as far apart as the motion allows.

The noise is what the spline leaves. Runs, and the stretches between long gaps, are pieces of one banded system.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb, factorial

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded, solve_banded
from scipy.ndimage import maximum_filter1d, median_filter

from helmholtz.errors import Undecided
from helmholtz.numerics import leaps
from helmholtz.numerics.evaluation import Floats, Indices
from helmholtz.numerics.reasons import TooShort
from helmholtz.numerics.recording import Recording

DEGREE = 5
FINEST, RATIO = 1.25, 1.25  # the least distance of knots, in steps of the time; and that between the distances tried
LONGEST_GAP = 2.0  # distances of knots that the spline bridges
SHORTEST_PIECE = 9  # distances of knots: one window
FEWEST_KNOTS, USUAL_KNOTS = 24, 100  # in the whole recording; and at least so many, where the rows allow
MARGIN = 0.65  # on the distance that is best for the positions: a fit averages their noise away, but not their bias
TRIAL_ROWS, TRIAL_STRETCHES = 24_000, 6  # on which the distance is chosen
OUTLINE = 0.01  # the error, relative to the motion, of a spline that just follows it: some four knots to a period
FINEST_DETAIL = 6  # times finer than that. Beyond it a spline follows only noise that is not white
STRAY = 6.0  # standard deviations from the curve at which a row is an outlier
MOST_CLEANINGS = 6  # an outlier drags the curve, and so hides the lesser ones near it
HARMLESS = 2e-4  # of the motion: the least standard deviation that outliers are measured by
STIFFNESS = 1e-9  # on the highest differences, which settles the coefficients that a gap leaves free

# The uniform B-splines on one interval: a row for each power, and a column for each spline.
_BASIS = np.array(
    [
        [
            comb(DEGREE, p)
            * sum((-1) ** m * comb(DEGREE + 1, m) * (DEGREE - j - m) ** (DEGREE - p) for m in range(DEGREE - j + 1))
            for j in range(DEGREE + 1)
        ]
        for p in range(DEGREE + 1)
    ]
) / factorial(DEGREE)


@dataclass(frozen=True, eq=False)
class Knots:
    """Evenly spaced within each piece."""

    starts: Floats
    ends: Floats
    counts: Indices  # of intervals

    @property
    def offsets(self) -> Indices:
        """Of each piece's first coefficient; the last is the number of them all."""
        return np.r_[0, np.cumsum(self.counts + DEGREE)]

    def basis(self, pieces: Indices, times: Floats, order: int = 0) -> tuple[Indices, Floats]:
        """At each time the first spline that does not vanish, and the derivatives of it and of the next five."""
        density = (self.counts / (self.ends - self.starts))[pieces]
        place = (times - self.starts[pieces]) * density
        cell = np.clip(place.astype(np.intp), 0, self.counts[pieces] - 1)
        basis = np.polynomial.polynomial.polyder(_BASIS, order)
        powers = np.polynomial.polynomial.polyvander(place - cell, DEGREE - order)
        return self.offsets[pieces] + cell, basis.T @ powers.T * density**order


@dataclass(frozen=True, eq=False)
class Curve:
    """The columns of its values are the positions and then the forces."""

    recording: Recording  # the rows that it goes through
    pieces: Indices  # of each row
    knots: Knots
    spacing: float
    coefficients: Floats
    factor: Floats  # Cholesky's, banded, of the normal equations
    residuals: Floats
    period: float = 0.0  # roughly, of the slowest coordinate
    outliers: int = 0

    @property
    def noise(self) -> Floats:
        """The standard deviation of each column. That of a force is from its differences, as it need not be smooth."""
        n, free = self.recording.positions.shape[1], len(self.residuals) - len(self.coefficients)
        of_forces = np.median(abs(np.diff(self.residuals[:, n:], axis=0)), axis=0) / 0.954
        return np.r_[np.sqrt((self.residuals[:, :n] ** 2).sum(axis=0) / free), of_forces]

    def at(self, pieces: Indices, times: Floats, order: int = 0) -> Floats:
        return combined(self.coefficients, *self.knots.basis(pieces, times, order))

    def errors(self, rng: np.random.Generator, count: int) -> Iterator[Floats]:
        """Draws of what the noise adds to the coefficients."""
        noise = self.noise
        for _ in range(count):
            white = rng.standard_normal(self.coefficients.shape) * noise
            yield solve_banded((0, DEGREE), self.factor, white, check_finite=False)


def combined(coefficients: Floats, first: Indices, basis: Floats) -> Floats:
    columns = [sum(column.take(first + j) * basis[j] for j in range(DEGREE + 1)) for column in coefficients.T.copy()]
    return np.array(columns).T


def smoothed(recording: Recording) -> Curve:
    """Without the outliers. Raises Undecided if there are too few rows."""
    kept = leaps.cut_at_leaps(recording.rows(~(spikes := leaps.spikes(recording))))
    spacing, period = _spacing(kept)
    curve = first = _spline(kept, spacing)
    for _ in range(MOST_CLEANINGS):
        if curve is None or not (stray := _strays(curve)).any():
            break
        kept = curve.recording.rows(~stray)
        curve = _spline(kept, spacing)
    if first is None or curve is None:
        raise Undecided(TooShort(len(recording)))
    outliers = int(spikes.sum()) + len(first.recording) - len(curve.recording)
    if curve is not first:
        spacing, period = _spacing(kept)
        curve = curve if spacing == curve.spacing else _spline(kept, spacing) or curve
    return replace(curve, period=period, outliers=outliers)


def _spline(recording: Recording, spacing: float) -> Curve | None:
    """None if most rows lie in pieces that are too short for it, or if it would leave no residual."""
    breaks = np.flatnonzero(recording.steps > max(LONGEST_GAP * spacing, 2.5 * recording.usual_step)) + 1
    firsts, lasts = np.r_[0, breaks], np.r_[breaks, len(recording)] - 1
    starts, ends, sizes = recording.times[firsts], recording.times[lasts], lasts - firsts + 1
    counts = np.ceil((ends - starts) / spacing).astype(np.intp)
    is_long = (ends - starts >= SHORTEST_PIECE * spacing) & (sizes > counts + DEGREE)
    if 2 * sizes[is_long].sum() < len(recording) or counts[is_long].sum() < FEWEST_KNOTS:
        return None
    recording = recording if is_long.all() else recording.rows(np.repeat(is_long, sizes))
    knots = Knots(starts[is_long], ends[is_long], counts[is_long])
    pieces, size = np.repeat(np.arange(is_long.sum()), sizes[is_long]), knots.offsets[-1]
    first, basis = knots.basis(pieces, recording.times)
    cells = np.concatenate([np.arange(start, start + count) for start, count in zip(knots.offsets, knots.counts)])
    values = np.hstack([recording.positions, recording.forces])
    middle = values.mean(axis=0)
    bands, sides = np.zeros((DEGREE + 1, size)), np.zeros((size, values.shape[1]))
    difference = [(-1) ** j * comb(DEGREE, j) for j in range(DEGREE + 1)]
    for j in range(DEGREE + 1):
        place = first + j
        sides += np.array([np.bincount(place, basis[j] * column, size) for column in (values - middle).T]).T
        for i in range(j + 1):
            bands[DEGREE - j + i] += np.bincount(place, basis[i] * basis[j], size)
            bands[DEGREE - j + i, cells + j] += STIFFNESS * difference[i] * difference[j]
    bands[DEGREE] += 1e-15 * bands[DEGREE].max()
    factor = cholesky_banded(bands, check_finite=False)
    coefficients = cho_solve_banded((factor, False), sides, check_finite=False) + middle
    return Curve(recording, pieces, knots, spacing, coefficients, factor, values - combined(coefficients, first, basis))


def _spacing(recording: Recording) -> tuple[float, float]:
    """The distance of knots that generalised cross-validation gives the most demanding coordinate; and a period."""
    step, n = recording.usual_step, recording.positions.shape[1]
    sizes = np.maximum(recording.positions.var(axis=0), np.finfo(float).tiny)
    spacings, scores, variances = [], [], []
    spacing, sample = FINEST * step, _stretches(recording, 1)
    duration = recording.steps[np.isfinite(recording.steps)].sum()
    while spacing * FEWEST_KNOTS <= duration:
        if (curve := _spline(sample, spacing)) is not None:
            squares = curve.residuals[:, :n] ** 2
            squares = np.minimum(squares, 4 * np.quantile(squares[::5], 0.98, axis=0))  # outliers, and jumps
            free = 1 - len(curve.coefficients) / len(squares)
            spacings.append(spacing)
            variances.append(squares.mean(axis=0) / free / sizes + 1e-18)
            scores.append(variances[-1] / free * (1 + 3 / np.sqrt(free * len(squares))))
            if (variances[-1] > 2 * np.min(variances, axis=0) + OUTLINE**2).all():
                break
        spacing *= RATIO
        if spacing * 8 * FEWEST_KNOTS > step * len(sample) and len(sample) < len(recording):
            sample = _stretches(recording, int(spacing / step / 4) + 1)  # the noise per row stays the same
    if not spacings:
        raise Undecided(TooShort(len(recording)))
    follows = np.array(variances) <= 1.2 * np.min(variances[len(variances) // 4 :], axis=0) + OUTLINE**2
    outlines = np.array([np.array(spacings)[column].max() for column in follows.T])
    best = max(spacings[np.argmin(scores, axis=0).min()] * MARGIN, outlines.min() / FINEST_DETAIL)
    piece = duration / (1 + np.count_nonzero(recording.steps > LONGEST_GAP * best))
    best = min(best, duration / USUAL_KNOTS, max(piece / (3 * SHORTEST_PIECE), best / 2))
    return min(spacings, key=lambda h: abs(np.log(h / best))), 4 * float(outlines.max())


def _stretches(recording: Recording, stride: int) -> Recording:
    """Some rows of a long recording, in stretches from all over it."""
    length = TRIAL_ROWS // TRIAL_STRETCHES * stride
    if len(recording) <= TRIAL_STRETCHES * length:
        return recording.rows(np.arange(0, len(recording), stride))
    firsts = np.linspace(0, len(recording) - length, TRIAL_STRETCHES).astype(np.intp)
    return recording.rows((firsts[:, None] + np.arange(0, length, stride)).ravel())


def _strays(curve: Curve) -> np.ndarray:
    """The worst row of each neighbourhood, if it is far off even for that part of the recording."""
    positions = curve.recording.positions
    reach = int(np.clip(curve.spacing / curve.recording.usual_step, 2, 25))
    found = np.zeros(len(positions), dtype=bool)
    for column, residuals in zip(positions.T, abs(curve.residuals.T)):
        usual = max(float(np.quantile(residuals, 0.9)) / 1.645, HARMLESS * column.std())
        if (suspect := residuals > STRAY * usual).any():
            local = median_filter(residuals, 12 * reach + 1, mode="mirror") / 0.675
            found |= suspect & (residuals > STRAY * local) & (residuals == maximum_filter1d(residuals, 2 * reach + 1))
    return found
