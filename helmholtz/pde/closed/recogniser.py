"""The rates lambda of factors exp(lambda phi), from their residues modulo a prime."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
from flint import fmpq, nmod_poly

from helmholtz.algebra.element import Element
from helmholtz.algebra.modular import ModularPoint
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sparse import Integers, reconstruct
from helmholtz.pde import trials
from helmholtz.pde.rates import Rate

# With these, a random residue passes for a short formula about once in a thousand times. The ansatz then stays empty.
HIGHEST_NUMBER = 20_000  # numerator times denominator
MOST_MONOMIALS, TOP_DEGREE, LARGEST_NUMERATOR, LARGEST_DENOMINATOR = 1000, 6, 64, 18
MOST_PAIRED = 12  # roots that are tried two by two as conjugates


class Recogniser:
    """Of residues that are a small fraction times a monomial in the `atoms`."""

    def __init__(self, one: Element, point: ModularPoint, atoms: Sequence[Generator]) -> None:
        self.field, self.point, self.prime, self.atoms = one.field, point, point.prime, atoms

    def rates(self, polynomial: nmod_poly) -> list[Rate]:
        """Those of its roots that are such a residue, or solve a quadratic equation with such coefficients."""
        p, zero = self.prime, self.field.zero
        factors = [list(map(int, f.coeffs())) for f, _ in polynomial.factor()[1]]
        found, left = list[Rate | None](), list[int]()
        for root in sorted(-f[0] % p for f in factors if len(f) == 2):
            if (centre := self._element(root)) is not None:
                found.append(Rate(centre, zero))
            elif square := self._element(root * root % p):
                found.append(Rate(zero, square))
            else:
                left.append(root)
        found += [self._pair(-f[1] % p, f[0]) for f in factors if len(f) == 3]
        found += [self._pair((a + b) % p, a * b % p) for a, b in combinations(left[:MOST_PAIRED], 2)]
        return [rate for k, rate in enumerate(found) if rate is not None and rate not in filter(None, found[:k])]

    def _pair(self, total: int, product: int) -> Rate | None:
        if (twice := self._element(total)) is None:
            return None
        if discriminant := self._element((total * total - 4 * product) % self.prime):
            return Rate(twice / 2, discriminant / 4)
        return Rate(twice / 2, twice**2 / 4 - norm) if (norm := self._element(product)) else None

    def _element(self, residue: int) -> Element | None:
        p = self.prime
        if (number := reconstruct(residue, p)) is not None and abs(number.p) * number.q <= HIGHEST_NUMBER:
            return self.field(number)
        rows, reciprocals = self._monomials
        numerators = (reciprocals[:, None] * residue % p * np.arange(1, LARGEST_DENOMINATOR + 1) + p // 2) % p - p // 2
        for k, below in np.argwhere(abs(numerators) <= LARGEST_NUMERATOR).tolist():
            return self.field.monomial(self.atoms, rows[k].tolist()) * fmpq(int(numerators[k, below]), below + 1)
        return None

    @cached_property
    def _monomials(self) -> tuple[Integers, Integers]:
        """The simplest first, and the reciprocals of their values."""
        degree = trials.highest_degree(self.atoms, TOP_DEGREE, 2 * MOST_MONOMIALS, self.atoms)
        rows = trials.exponent_rows((True,) * len(self.atoms), degree)
        rows = rows[np.argsort(abs(rows).sum(axis=1), kind="stable")[:MOST_MONOMIALS]]
        values = np.ones(len(rows), dtype=np.int64)
        for g, column in zip(self.atoms, rows.T):
            powers = np.array([pow(self.point[g] or 1, -k, self.prime) for k in range(-degree, degree + 1)])
            values = values * powers[column + degree] % self.prime
        return rows, values
