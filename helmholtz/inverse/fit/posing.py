"""The polynomial spaces that a Lagrangian is fitted in."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations_with_replacement, product
from typing import Literal, get_args

import numpy as np
from sympy import Symbol

from helmholtz.algebra.matrices import Array, array, gradient
from helmholtz.algebra.sparse import Integers
from helmholtz.errors import Undecided
from helmholtz.geometry.jets import dot
from helmholtz.inverse.formulations.direct import Direct
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.pde.least_squares import Fit
from helmholtz.pde.system import UNIT, Linear, Unknown

Degrees = Mapping[Unknown, Integers]  # for each unknown, a row of degrees in the space's variables for each function
Shape = Literal["quadratic", "separable", "general"]  # in the velocities; T(u) + A(x).u - V(x); any
DEGREES = 2, 3, 4, 6, 8, 11, 14, 18  # each space has about twice the functions of the last


class Posing(Direct):
    """The identity (13), with the polynomial spaces of the class in which its unknowns are fitted."""

    @property
    def space(self) -> EvolutionSpace:
        return self.question.space

    @cached_property
    def residuals(self) -> Array:
        """k times the error of the accelerations."""
        return self.space.displacements @ self.reactions if self.space.psi else self.reactions

    @cached_property
    def slopes(self) -> Array:
        """dp_alpha/du^a, the block of the Hessian that joins k to the dependent velocities."""
        return array([gradient(Linear.of(self.space.field, p), self.space.free_velocities) for p in self.momenta]).T

    def kinds(self, timed: bool) -> list[tuple[bool, Shape]]:
        """Whether L holds the time, and its shape, the simplest first."""
        class_ = self.question.class_
        if class_.metric is not None or class_.homogeneous or (class_.shapes_hessian and self.space.psi):
            raise Undecided("a fit cannot keep the Hessian as the options ask")
        times = (False,) if class_.autonomous else (True,) if timed else (False, True)
        return [
            (with_time, shape) for shape in get_args(Shape)[: 1 if class_.quadratic else None] for with_time in times
        ]

    def spaces(self, timed: bool, shape: Shape, most: int) -> Iterator[Degrees]:
        """Ever larger spaces of at most `most` functions, with or without the time."""
        positions, u = ((self.space.time,) if timed else ()) + self.space.coordinates, self.space.free_velocities
        for degree in DEGREES:
            # Degrees in the positions and in the velocities, and a bound on their sum.
            blocks = {
                "quadratic": [(degree, 2, degree + 2 if degree > 2 else degree)],
                "separable": [(degree, 1, degree), (0, degree, degree)],
                "general": [(degree, degree, degree)],
            }[shape]
            if sum(_count(len(positions), len(u), *block) for block in blocks) > 2 * most:
                return
            rows = np.unique(np.vstack([self._products(positions, *block) for block in blocks]), axis=0)
            speeds, totals = self._speeds(rows), rows.sum(axis=1)
            lower = rows[(speeds < speeds.max()) & (totals < totals.max())]
            degrees = {f: lower if f in self.momenta else rows[self._allows(f, rows)] for f in self.pde.unknowns}
            if sum(map(len, degrees.values())) > most:
                return
            yield degrees

    def refined(self, fit: Fit, timed: bool, most: int) -> Degrees:
        """A space of `most` functions: those that matter most to a fit, and their neighbours of higher degree."""
        steps = np.identity(len(self.space.variables), dtype=np.int64)[0 if timed else 1 :]
        scores: dict[tuple[Unknown, tuple[int, ...]], float] = {}
        for f, polynomial in fit.items():
            rows = polynomial.basis.degrees
            weights = abs(polynomial.coefficients) * (1 + rows.sum(axis=1)) ** 2  # as it enters a second derivative
            for step, share in [(0 * steps[0], 1), *product(steps, [0.1]), *product(2 * steps, [0.03])]:
                kept = self._allows(f, rows + step)
                for row, weight in zip(map(tuple, (rows + step)[kept].tolist()), weights[kept] * share):
                    scores[f, row] = max(weight, scores.get((f, row), 0))
        chosen = sorted(scores, key=lambda key: -scores[key])[:most]
        return {f: np.array([row for g, row in chosen if g is f] or p.basis.degrees[:1]) for f, p in fit.items()}

    def is_null(self, rows: Integers) -> Array:
        """Which monomials are total derivatives as they stand: f(t), and f(x) x' for one coordinate."""
        null = rows[:, 1:].sum(axis=1) == 0
        for x in self.space.free:
            others = np.delete(rows, [self._column(x), self._column(dot(x))], axis=1)
            null |= (rows[:, self._column(dot(x))] == 1) & ~others.any(axis=1)
        return null

    def _allows(self, f: Unknown, rows: Integers) -> Array:
        speeds = self._speeds(rows)
        highest = 2 if self.question.class_.quadratic else math.inf
        if f is UNIT:
            return rows.sum(axis=1) == 0
        if f is self.friction:
            return ~self._is_gauge(rows) & (speeds > 0)
        return (
            ~self._is_gauge(rows) & (speeds <= highest) & self._in_class(rows) if f is self.core else speeds < highest
        )

    def _in_class(self, rows: Integers) -> Array:
        """Which monomials have a Hessian that the class admits."""
        multiplier, speeds = self.question.class_.multiplier, self._speeds(rows)
        allowed = np.ones(len(rows), dtype=bool)
        for x in multiplier.absent & set(self.space.variables):
            degree = rows[:, self._column(x)]
            allowed &= (degree == 0) | ((speeds == 2) & (x in self.space.velocities))
        if multiplier.diagonal:
            allowed &= rows[:, -len(self.space.free) :].max(axis=1) == speeds
        return allowed | (speeds < 2)

    def _is_gauge(self, rows: Integers) -> Array:
        """What a total derivative can remove from L, in the axial gauge; in D, what a potential can carry."""
        free = [self._column(x) for x in self.space.free]
        dependent = rows[:, [self._column(x) for x in self.space.psi]].any(axis=1)
        gauge = rows[:, 1:].sum(axis=1) == 0
        for a, x in enumerate(self.space.free):
            linear = (self._speeds(rows) == 1) & (rows[:, self._column(dot(x))] == 1)
            gauge |= linear & ~rows[:, free[:a]].any(axis=1) & ~dependent
        return gauge

    def _products(self, positions: tuple[Symbol, ...], degree: int, speed: int, total: int) -> Integers:
        rows = self._monomials(positions, degree)[:, None] + self._monomials(self.space.free_velocities, speed)
        return rows[rows.sum(axis=2) <= total]

    def _monomials(self, symbols: tuple[Symbol, ...], degree: int) -> Integers:
        width = len(self.space.variables)
        choices = combinations_with_replacement([width, *map(self._column, symbols)], degree)
        return np.array([np.bincount(choice, minlength=width + 1)[:width] for choice in choices])

    def _speeds(self, rows: Integers) -> Integers:
        return rows[:, -len(self.space.free) :].sum(axis=1)

    def _column(self, x: Symbol) -> int:
        return self.space.variables.index(x)


def _count(positions: int, velocities: int, degree: int, speed: int, total: int) -> int:
    """A bound on the number of products in a block."""
    separately = math.comb(positions + degree, degree) * math.comb(velocities + speed, speed)
    return min(separately, math.comb(positions + velocities + total, total))
