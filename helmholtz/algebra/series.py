"""Truncated power series in several variables modulo a prime.

A series is an array whose first axis runs over the monomials; further axes make it a vector or a matrix of series.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from helmholtz.algebra.modular import Unlucky
from helmholtz.algebra.residues import Residues
from helmholtz.algebra.sparse import Integers

CHUNK = 1 << 20  # entries of the products that are held at once
LARGE_BLOCKS = 20_000  # multiplications for a pair of coefficients, beyond which one long product beats many short


class Monomials:
    """Those of degree at most `order`, by degree and then with the earlier variables first: 1, x, y, xx, xy, yy."""

    def __init__(self, variables: int, order: int) -> None:
        words = [w for k in range(order + 1) for w in combinations_with_replacement(range(variables), k)]
        self.words, self._order = words, order
        self.degrees = np.array([len(w) for w in words])
        self.starts = np.searchsorted(self.degrees, np.arange(order + 2)).tolist()
        self.exponents = np.array([np.bincount(np.array(w, dtype=int), minlength=variables) for w in words])
        # A random linear hash labels the monomials, so that multiplying them is adding labels.
        labels = np.random.default_rng(0).integers(-(2**63), 2**63, variables)
        self._labels = self.exponents @ labels
        self._sorted = np.argsort(self._labels)
        self.raised = self._find(self._labels[: self.starts[order], None] + labels)  # times each variable

    def of_degree(self, degree: int) -> slice:
        return slice(self.starts[degree], self.starts[degree + 1])

    def _find(self, labels: Integers) -> Integers:
        return self._sorted[np.searchsorted(self._labels[self._sorted], labels)]

    @cached_property
    def products(self) -> tuple[Integers, Integers, Integers]:
        """Every pair of monomials whose product is kept, and that product."""
        counts = np.array(self.starts)[self._order + 1 - self.degrees]
        left = np.repeat(np.arange(len(counts)), counts)
        right = np.arange(len(left)) - np.repeat(np.cumsum(counts) - counts, counts)
        return left, right, self._find(self._labels[left] + self._labels[right])


monomials = lru_cache(maxsize=64)(Monomials)


@lru_cache(maxsize=64)
def _product_table(variables: int, order: int, along: int) -> tuple[Integers, Integers, Integers]:
    """The two factors of each pair, sorted by their product, and where the pairs of each product start."""
    table = monomials(variables, order)
    size = len(table.words)
    powers = np.array([(i, j, i + j) for i in range(along + 1) for j in range(along + 1 - i)]).T
    left, right, product = ((s[:, None] * size + y).ravel() for s, y in zip(powers, table.products))
    by_product = np.argsort(product, kind="stable")
    return left[by_product], right[by_product], np.searchsorted(product[by_product], np.arange(size * (along + 1) + 1))


class Series:
    """The ring of series to a total degree `order` in `variables` variables y, and to degree `along` in one more, s.

    Monomials are ordered by the power of s first, so lowering `along`, or the order without s, only cuts the array.
    """

    def __init__(self, residues: Residues, variables: int, order: int, along: int = 0) -> None:
        pairs = math.comb(2 * variables + order, order) * math.comb(along + 2, 2)
        residues.spend(10 * pairs, 5 * pairs)
        self.residues, self.prime = residues, residues.prime
        self.variables, self.order, self.along = variables, order, along
        self.monomials = monomials(variables, order)
        self.size = len(self.monomials.words) * (along + 1)

    def truncated(self, order: int, along: int = 0) -> "Series":
        return Series(self.residues, self.variables, order, along)

    def constant(self, values: Integers | Sequence[int] | int) -> Integers:
        series = self.residues.zeros(self.size, *np.shape(values))
        series[0] = values
        return series

    def affine(self, values: Sequence[int], slopes: Integers) -> Integers:
        """The vector values + slopes @ y."""
        series = self.constant(values)
        if self.order:
            series[1 : 1 + self.variables] = slopes.T
        return series

    def multiply(self, a: Integers, b: Integers) -> Integers:
        """Entry by entry."""
        width = max(a[0].size, b[0].size)
        left, right, starts = _product_table(self.variables, self.order, self.along)
        self.residues.spend(10 * len(left) * width, self.size * width)
        parts = (
            np.add.reduceat(self.residues.reduce(a[left[pairs]] * b[right[pairs]]), offsets)
            for pairs, offsets in _chunks(starts, width)
        )
        return np.concatenate(list(parts)) % self.prime

    def matmul(self, a: Integers, b: Integers, wanted: slice | None = None) -> Integers:
        """The product of two matrices of series, or only its coefficients at the `wanted` monomials."""
        left, right, starts = _product_table(self.variables, self.order, self.along)
        starts = starts if wanted is None else starts[wanted.start : wanted.stop + 1]
        product = self.residues.zeros(len(starts) - 1, a.shape[1], b.shape[2])
        if a[0].size * b.shape[2] > LARGE_BLOCKS:
            for k, pairs in enumerate(map(slice, starts[:-1], starts[1:])):
                wide = a[left[pairs]].transpose(1, 0, 2).reshape(a.shape[1], -1)
                product[k] = self.residues.matmul(wide, b[right[pairs]].reshape(-1, b.shape[2]))
            return product
        done = 0
        for pairs, offsets in _chunks(starts, a[0].size + b[0].size + a.shape[1] * b.shape[2]):
            terms = self.residues.matmul(a[left[pairs]], b[right[pairs]])
            product[done : (done := done + len(offsets))] = np.add.reduceat(terms, offsets) % self.prime
        return product

    def compose(self, coefficients: Sequence[Integers | int], a: Integers) -> Integers:
        """The sum of coefficients[k] * (a - a(0))**k, for k up to `depth`."""
        step, total = a.copy(), np.zeros_like(a)
        step[0], total[0] = 0, coefficients[self.depth]
        for k in reversed(range(self.depth)):
            total = self.multiply(total, step) if k < self.depth - 1 else step * total[0] % self.prime
            total[0] = coefficients[k]
        return total

    @property
    def depth(self) -> int:
        """The highest total degree of a monomial."""
        return self.order + self.along

    def inverse(self, a: Integers) -> Integers:
        """Entry by entry."""
        if not a[0].all():
            raise Unlucky
        coefficients = [np.array([pow(x, -1, self.prime) for x in a[0].ravel().tolist()]).reshape(a.shape[1:])]
        for _ in range(self.depth):
            coefficients.append(-coefficients[-1] * coefficients[0] % self.prime)
        return self.compose(coefficients, a)

    def solve(self, matrix: Integers, right: Integers) -> Integers:
        """The x with matrix @ x = right. Each pass of x = M(0)^-1 (right - (M - M(0)) x) gains a degree."""
        _, pivots, inverse = self.residues.reduction(matrix[0])
        if len(pivots) < len(matrix[0]):
            raise Unlucky
        rest, start = self.residues.matmul(inverse, matrix), self.residues.matmul(inverse, right)
        rest[0], x = 0, start
        for _ in range(self.depth if rest.any() else 0):
            x = (start - self.matmul(rest, x)) % self.prime
        return x

    def gradient(self, a: Integers) -> Integers:
        """The derivatives by y, one order shorter, along a new second axis."""
        raised = self.monomials.raised
        self.residues.spend(10 * raised.size * a[0].size, raised.size * a[0].size)
        weights = self.monomials.exponents[: len(raised)] + 1
        return a[raised] * weights.reshape(*raised.shape, *[1] * (a.ndim - 1)) % self.prime

    def rate(self, a: Integers) -> Integers:
        """The derivative by s, one power of s shorter."""
        block = len(self.monomials.words)
        weights = np.arange(block, len(a)) // block
        return a[block:] * weights.reshape(-1, *[1] * (a.ndim - 1)) % self.prime

    def kernel(self, matrix: Integers) -> Integers:
        """A basis of the null space, as columns, lifted degree by degree. The rank at y = 0 must be the generic one."""
        rows, pivots, transform = self.residues.reduction(matrix[0])
        basis = self.constant(self.residues.solutions(rows, pivots)[0])
        for degree in range(1, self.order + 1):
            wanted = self.monomials.of_degree(degree)
            basis[wanted, pivots] = -self.residues.matmul(transform, self.matmul(matrix, basis, wanted)) % self.prime
        return basis


def _chunks(starts: Integers, width: int) -> list[tuple[slice, Integers]]:
    """Runs of whole products: the pairs of each run, and where each product starts among them."""
    count, runs, first = len(starts) - 1, [], 0
    if count and (starts[-1] - starts[0]) * width <= CHUNK:
        return [(slice(starts[0], starts[-1]), starts[:-1] - starts[0])]
    while first < count:
        last = max(first + 1, int(np.searchsorted(starts, starts[first] + CHUNK // width, "right")) - 1)
        runs.append((slice(starts[first], starts[last]), starts[first:last] - starts[first]))
        first = last
    return runs
