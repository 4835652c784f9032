"""Approximate solutions of a linear PDE, by collocation.

Zero solves a homogeneous system, so the residual is minimised together with a small multiple of the distance
from each invertible matrix to a constant target. No one weight or target suits every problem: all the fits are
returned, for the caller to judge at other points.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from sympy import Symbol

from helmholtz.algebra.matrices import Array, array
from helmholtz.algebra.numeric import Floats, evaluator
from helmholtz.errors import Undecided
from helmholtz.pde.polynomial import Basis, Polynomial
from helmholtz.pde.system import Jet, LinearPDE, Unknown

Fit = Mapping[Unknown, Polynomial]
WEIGHTS = 1e-2, 1e-3, 1e-4, 1e-6  # of the distance to the target, against the residual
RIDGE = 1e-4  # of the size of the coefficients, against that distance: it fixes what the equations leave free
INDEFINITE_TARGETS = 5
OVERSAMPLING = 3


@dataclass(frozen=True, eq=False)
class Collocation:
    """Points with a row for each of `symbols`: those of the box, then any whose values are data."""

    symbols: Sequence[Symbol]
    points: Floats

    def terms(self, forms: Array) -> Iterator[tuple[int, Jet, Floats]]:
        """For each term of each linear form: the form's flat position, the jet, and the coefficient's values."""
        places = [(i, jet, c) for i, form in enumerate(forms.flat) for jet, c in form.terms.items()]
        values = evaluator([c for *_, c in places], self.symbols)(self.points)
        if not np.isfinite(values).all():
            raise Undecided("the equations are not real and finite throughout the box; choose another with `box`")
        return ((i, jet, row) for (i, jet, _), row in zip(places, values))

    def values(self, forms: Array, fits: Sequence[Fit]) -> Floats:
        """The linear forms at fits in the same bases, with axes for the fit, the point, then those of `forms`."""
        result = np.zeros((len(fits), self.points.shape[1], forms.size))

        @cache
        def derivative(unknown: Unknown, by: tuple[Symbol, ...]) -> Floats:
            return np.array([fit[unknown].coefficients for fit in fits]) @ fits[0][unknown].basis.at(self.points, by).T

        for i, jet, coefficient in self.terms(forms):
            result[:, :, i] += coefficient * derivative(*jet)
        return result.reshape(*result.shape[:2], *forms.shape)


def least_squares(
    pde: LinearPDE, bases: Mapping[Unknown, Basis], sample: Callable[[int], Collocation], rng: np.random.Generator
) -> list[Fit]:
    """A fit for each target and each of `WEIGHTS`, the identity's first. `sample(count)` supplies that many points."""
    from scipy.linalg import solve_triangular

    width = sum(len(basis.degrees) for basis in bases.values())
    entries, targets = _targets(pde, rng)
    residual = _collocated(
        array(pde.equations.values()), bases, sample(max(OVERSAMPLING * width // len(pde.equations), width, 60))
    )
    near = sample(max(width // len(entries), 30))
    matrices = _collocated(entries, bases, near)
    _balance(residual, matrices)
    scales = np.sqrt((residual**2).sum(axis=0) + (matrices**2).sum(axis=0))
    scales[scales == 0] = 1
    # The right sides ride along as further columns, so that only triangular factors are ever formed.
    ridge = np.diag([RIDGE] * width + [0] * targets.shape[1])
    triangle = _stacked(0 * ridge, np.pad(residual / scales, [(0, 0), (0, targets.shape[1])]), triangular=False)
    right = np.repeat(targets, near.points.shape[1], axis=0)
    aim = _stacked(ridge, np.hstack([matrices / scales, right]), triangular=False)
    solutions = []
    for weight in WEIGHTS:
        r = _stacked(triangle, weight * aim)
        solutions.append(solve_triangular(r[:width, :width], r[:width, width:]).T / scales)
    starts = np.cumsum([len(basis.degrees) for basis in bases.values()])[:-1]
    return [
        {f: Polynomial(basis, part) for (f, basis), part in zip(bases.items(), np.split(vector, starts))}
        for vector in np.stack(solutions, axis=1).reshape(-1, width)
    ]


def _stacked(triangle: Floats, rows: Floats, triangular: bool = True) -> Floats:
    """The R of the QR factorisation of an upper triangle on top of further rows."""
    from scipy.linalg.lapack import dtpqrt

    return dtpqrt(len(rows) if triangular else 0, min(32, len(triangle)), triangle, rows)[0]


def _targets(pde: LinearPDE, rng: np.random.Generator) -> tuple[Array, Floats]:
    """The entries of the invertible matrices, and a column of values for each target.

    The identity comes first. Random reflections follow, since some problems have only indefinite solutions.
    """
    entries, rows = [], []
    for matrix in pde.invertible:
        n = len(matrix)
        turns = np.linalg.qr(rng.standard_normal((INDEFINITE_TARGETS, n, n)))[0]
        signs = np.where(np.arange(n) % 2, -1, 1)
        targets = np.array([np.identity(n), *(turn * signs @ turn.T for turn in turns)])
        for a, b in np.ndindex(n, n):
            if a <= b or matrix[a, b] - matrix[b, a]:
                entries.append(matrix[a, b])
                rows.append(targets[:, a, b])
    scalar = all(len(matrix) == 1 for matrix in pde.invertible)
    return array(entries), np.array(rows)[:, : 1 if scalar else None]


def _collocated(forms: Array, bases: Mapping[Unknown, Basis], sample: Collocation) -> Floats:
    """A row for each form at each point, and a column for each basis function."""
    blocks = {f: np.zeros((len(forms), sample.points.shape[1], len(basis.degrees))) for f, basis in bases.items()}
    uses: dict[Jet, list[tuple[int, Floats]]] = {}
    for i, jet, coefficient in sample.terms(forms):
        uses.setdefault(jet, []).append((i, coefficient))
    for (unknown, by), terms in uses.items():
        derivative = bases[unknown].at(sample.points, by)
        for i, coefficient in terms:
            blocks[unknown][i] += coefficient[:, None] * derivative
    return np.concatenate(list(blocks.values()), axis=2).reshape(len(forms) * sample.points.shape[1], -1)


def _balance(residual: Floats, matrices: Floats) -> None:
    """Scale the residual to the size of the matrices, on the functions that they share, so that units cancel."""
    shared = matrices.any(axis=0)
    if size := np.linalg.norm(residual[:, shared]):
        residual *= np.linalg.norm(matrices) / size
