"""Dense linear algebra modulo a 31-bit prime, on NumPy arrays, with a bound on the work done."""

import math

import numpy as np
from flint import nmod_mat

from helmholtz.algebra.budget import remaining
from helmholtz.algebra.sparse import Integers
from helmholtz.errors import TooLarge

PRIME_BITS = 31  # a product of two residues fits an int64
MOST_ENTRIES = 25_000_000  # of one array, at 8 bytes each and with a few temporary copies
SMALL_PRODUCT = 20_000  # multiplications below which integers beat the conversion to floating point


class Residues:
    """Arrays with entries in [0, prime). An `effort` of 1 is a billion steps, about a second."""

    def __init__(self, prime: int, seed: int, effort: float) -> None:
        self.prime, self._rng, self.effort, self.spent = prime, np.random.default_rng(seed), effort, 0.0

    def spend(self, steps: float, entries: int = 0) -> None:
        """Called before the work is done, and before an array of this many `entries` is made."""
        self.spent += steps / 1e9
        if self.spent > self.effort or entries > MOST_ENTRIES:
            raise TooLarge("the computation passes the bound on its size")
        if steps > 1e6 and remaining() < 0:
            raise TooLarge("the time budget ended")

    def zeros(self, *shape: int) -> Integers:
        self.spend(5 * math.prod(shape), math.prod(shape))
        return np.zeros(shape, dtype=np.int64)

    def random(self, *shape: int) -> Integers:
        self.spend(5 * math.prod(shape), math.prod(shape))
        return self._rng.integers(0, self.prime, shape)

    def random_frame(self, size: int) -> tuple[Integers, Integers]:
        """A random invertible matrix and its inverse."""
        while True:
            frame = self.random(size, size)
            _, pivots, inverse = self.reduction(frame)
            if len(pivots) == size:
                return frame, inverse

    def matmul(self, a: Integers, b: Integers) -> Integers:
        """As `a @ b`, for matrices or stacks of them. One factor is cut into limbs, so that every sum is exact."""
        p, inner = self.prime, a.shape[-1]
        entries = max(math.prod(a.shape[:-2]), math.prod(b.shape[:-2])) * a.shape[-2] * b.shape[-1]
        self.spend(entries * (15 + inner / 5) + 3 * (a.size + b.size), entries)
        if entries * inner <= SMALL_PRODUCT:
            return (((a >> 16) @ b % p << 16) + (a & 0xFFFF) @ b) % p
        if inner > 2048:
            return (self.matmul(a[..., :2048], b[..., :2048, :]) + self.matmul(a[..., 2048:], b[..., 2048:, :])) % p
        cut, whole = (a, b.astype(float)) if a.size <= b.size else (b, a.astype(float))

        def product(limb: Integers) -> Integers:
            return (limb.astype(float) @ whole if cut is a else whole @ limb.astype(float)).astype(np.int64)

        width = 16 if inner <= 64 else 11  # of a limb, so that a sum of products stays below 2**53
        top, *lower = reversed(range(0, PRIME_BITS, width))
        total = self.reduce(product(cut >> top))
        for shift in lower:
            total <<= width
            total += product(cut >> shift & (1 << width) - 1)
            self.reduce(total)
        return total

    def reduce(self, large: Integers) -> Integers:
        """In place. NumPy divides by one number twice as fast as it takes the remainder."""
        multiples = large // self.prime
        multiples *= self.prime
        large -= multiples
        return large

    def flint(self, matrix: Integers) -> nmod_mat:
        self.spend(matrix.size * (300 + min(matrix.shape) / 3), 5 * matrix.size)
        return nmod_mat(*matrix.shape, matrix.ravel().tolist(), self.prime)

    def rank(self, matrix: Integers) -> int:
        return int(self.flint(matrix).rank())

    def echelon(self, matrix: Integers) -> tuple[Integers, Integers]:
        """The non-zero rows of the reduced echelon form, and their pivot columns."""
        matrix = matrix[matrix.any(axis=1)]
        height, width = matrix.shape
        if not height:
            return matrix, np.zeros(0, dtype=np.int64)
        if height > width + 8:
            matrix = self.matmul(self.random(width + 1, height), matrix)
        reduced, rank = self.flint(matrix).rref(inplace=True)
        rows = np.fromiter(map(int, reduced.entries()), np.int64, rank * width).reshape(rank, width)
        return rows, (rows != 0).argmax(axis=1)

    def reduction(self, matrix: Integers) -> tuple[Integers, Integers, Integers]:
        """As `echelon`, with the matrix that takes the given rows to the reduced ones."""
        height, width = matrix.shape
        mixing = self.random(width + 1, height) if height > width + 8 else None
        mixed = matrix if mixing is None else self.matmul(mixing, matrix)
        rows, pivots = self.echelon(np.hstack([mixed, np.identity(len(mixed), dtype=np.int64)]))
        rows, pivots = rows[pivots < width], pivots[pivots < width]
        return rows[:, :width], pivots, rows[:, width:] if mixing is None else self.matmul(rows[:, width:], mixing)

    def nullspace(self, matrix: Integers) -> tuple[Integers, Integers]:
        """A basis, as columns, and the position of the first non-zero entry of each. The positions increase."""
        basis, free = self.solutions(*self.echelon(matrix[:, ::-1]))
        return basis[::-1, ::-1], matrix.shape[1] - 1 - free[::-1]

    def solutions(self, rows: Integers, pivots: Integers) -> tuple[Integers, Integers]:
        """The null space of a reduced echelon form, as columns, and its free positions."""
        is_free = np.ones(rows.shape[1], dtype=bool)
        is_free[pivots] = False
        free = np.flatnonzero(is_free)
        basis = self.zeros(len(is_free), len(free))
        basis[free, np.arange(len(free))] = 1
        basis[pivots] = -rows[:, free] % self.prime
        return basis, free
