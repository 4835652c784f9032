"""Polynomials on a box, in floating point: fitted in Chebyshev's basis, and shown in powers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import sympy as sp
from numpy.polynomial import chebyshev, polynomial
from sympy import Expr, Symbol

from helmholtz.algebra.numeric import Floats
from helmholtz.algebra.sparse import Integers
from helmholtz.pde.box import Box

DIGITS = 14  # the most that a coefficient keeps; SymPy prints 15


@dataclass(frozen=True, eq=False)
class Basis:
    """Products of one function of each symbol of the box, with a row of `degrees` for each product.

    The functions are Chebyshev polynomials or, given an `origin`, powers of (x - origin)/radius.
    """

    box: Box
    degrees: Integers
    origin: Floats | None = None

    def at(self, points: Floats, by: Sequence[Symbol] = ()) -> Floats:
        """A row for each point and a column for each function, differentiated by these symbols."""
        vander: Any = chebyshev.chebvander if self.origin is None else polynomial.polyvander
        scaled = (points[: len(self.box.symbols)] - self._zero) / self.box.radius
        orders = [by.count(x) for x in self.box.symbols]
        alive = (self.degrees >= orders).all(axis=1)
        result = np.outer(alive, np.ones(points.shape[1]))
        for order, row, column, (radius,) in zip(orders, scaled, self.degrees.T, self.box.radius):
            if len(changed := np.flatnonzero(alive & (column > 0))):
                series = _derivatives(self.origin is None, column.max(), order) / radius**order
                result[changed] *= (series.T @ vander(row, len(series) - 1).T)[column[changed]]
        return result.T

    @property
    def _zero(self) -> Floats:
        return self.box.centre if self.origin is None else self.origin


@dataclass(frozen=True, eq=False)
class Polynomial:
    basis: Basis
    coefficients: Floats

    def __mul__(self, factor: float) -> Polynomial:
        return Polynomial(self.basis, self.coefficients * factor)

    def only(self, kept: Integers) -> Polynomial:
        return Polynomial(replace(self.basis, degrees=self.basis.degrees[kept]), self.coefficients[kept])

    def in_powers(self, origin: Floats) -> Polynomial:
        """A Chebyshev series in powers about `origin`, converted one symbol at a time."""
        box, degrees = self.basis.box, self.basis.degrees
        terms = dict(zip(map(tuple, degrees.tolist()), self.coefficients))
        for i, (offset,) in enumerate((origin - box.centre) / box.radius):
            shifted = polynomial.Polynomial([offset, 1])
            powers = [chebyshev.Chebyshev.basis(k)(shifted).coef for k in range(degrees[:, i].max(initial=0) + 1)]
            expanded: dict[tuple[int, ...], float] = defaultdict(float)
            for key, c in terms.items():
                for k in np.flatnonzero(powers[key[i]]).tolist():
                    expanded[*key[:i], k, *key[i + 1 :]] += c * powers[key[i]][k]
            terms = expanded
        exponents = np.array(list(terms), dtype=np.int64).reshape(-1, len(box.symbols))
        return Polynomial(Basis(box, exponents, origin), np.array(list(terms.values())))

    def rounded(self, tolerance: float) -> Polynomial:
        """Powers with just the digits that keep each term within `tolerance` on the box; some vanish."""
        box, degrees = self.basis.box, self.basis.degrees
        reach = np.prod((1 + abs(box.centre - self.basis._zero) / box.radius).T ** degrees, axis=1)
        with np.errstate(divide="ignore"):
            digits = np.minimum(np.ceil(np.log10(abs(self.coefficients) * reach / tolerance)), DIGITS - 1)
        kept = self.only(np.flatnonzero(digits > 0))
        shown = [float(f"{c:.{int(k)}e}") for c, k in zip(kept.coefficients / kept._units, digits[digits > 0])]
        return Polynomial(kept.basis, shown * kept._units)

    def expr(self) -> Expr:
        """Of a polynomial in powers."""
        symbols, origin = self.basis.box.symbols, self.basis._zero[:, 0]
        bases = [x - _float(zero) if zero else x for x, zero in zip(symbols, origin)]
        terms = zip(self.coefficients / self._units, self.basis.degrees.tolist())
        return sp.Add(*(sp.Mul(_float(c), *(base**k for base, k in zip(bases, row) if k)) for c, row in terms))

    @property
    def _units(self) -> Floats:
        return np.prod(self.basis.box.radius.T**self.basis.degrees, axis=1)


@cache
def _derivatives(is_chebyshev: bool, degree: int, order: int) -> Floats:
    """Column k is the derivative of function k, as a series in the same functions."""
    derivative: Any = chebyshev.chebder if is_chebyshev else polynomial.polyder
    return derivative(np.identity(degree + 1), order)


def _float(value: float) -> Expr:
    return sp.Float(float(f"{value:.{DIGITS}e}"))
