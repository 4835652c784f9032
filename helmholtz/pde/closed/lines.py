"""Long Taylor series of all solutions along the coordinate lines through one point.

The prolonged equations give the derivatives of one order from the lower ones. Along a line that is a linear ODE, and
each further term takes one convolution and one product with a fixed matrix.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.modular import Unlucky
from helmholtz.algebra.series import Series, monomials
from helmholtz.algebra.sparse import Integers, blocks
from helmholtz.algebra.taylor import Expansion, Formulas
from helmholtz.pde.closed.germs import Germs, WithIntegrals


class _Strip(Series):
    """Series that are long in s, for which one product for each degree would be too many."""

    def compose(self, coefficients: Sequence[Integers | int], a: Integers) -> Integers:
        """By Paterson and Stockmeyer's baby steps and giant steps."""
        p, step = self.prime, a.copy()
        step[0] = 0
        count = 1 + (self.depth if step[len(self.monomials.words) :].any() else self.order)
        powers = [self.constant(np.ones(a.shape[1:], dtype=np.int64)), step]
        while len(powers) <= (stride := math.isqrt(count)):
            powers.append(self.multiply(powers[-1], step))
        total = np.zeros_like(a)
        for first in reversed(range(0, count, stride)):
            total = self.multiply(total, powers[stride]) if total.any() else total
            total = (total + sum(x * c % p for x, c in zip(powers[:stride], coefficients[first:count]))) % p
        return total

    def inverse(self, a: Integers) -> Integers:
        """By Newton's iteration, which doubles the powers of s that are right."""
        if not self.along:
            return super().inverse(a)
        if not a[0].all():
            raise Unlucky
        half, x = _Strip(self.residues, self.variables, self.order, self.along // 2), np.zeros_like(a)
        x[: half.size] = half.inverse(a[: half.size])
        return (2 * x - self.multiply(x, self.multiply(a, x))) % self.prime


class Lines:
    """For germs whose dimension is settled."""

    def __init__(self, germs: Germs) -> None:
        self.germs, self.residues, self.prime = germs, germs.residues, germs.prime
        closings = ((k, germs.closing(k)) for k in range(germs.jets.order + 1))
        true = germs.jets.dimensions[-1]
        self.top, self.order = next((k, j) for k, j in closings if j is not None and true[j] == germs.bound)
        self.table = monomials(len(germs.variables), self.top)
        self.low, self.below = self.table.starts[self.order + 1], self.table.starts[self.top]
        self._held = {x for c in germs.system.coefficients() for x in c.symbols}
        self._solutions: dict[Symbol, Integers] = {}

    def functions(self, elements: Sequence[Element], x: Symbol, length: int) -> Integers:
        """`[power, element]`."""
        formulas = Formulas(self.germs.field, elements, self.germs.variables)
        return formulas.expand(self._strip(x, length - 1, [], 0))

    def solutions(self, x: Symbol, length: int) -> Integers:
        """`[power, unknown, member]`."""
        if len(self._solutions.get(x, ())) < length:
            self._solutions[x] = self._continued(x, length)
        return self._solutions[x][:length]

    def _continued(self, x: Symbol, length: int) -> Integers:
        germs, table, low, p = self.germs, self.table, self.low, self.prime
        i, (pivots, solver) = germs.variables.index(x), self._solver
        jets = self.residues.zeros(len(table.words), len(germs.system.unknowns), germs.bound)
        jets[:low], terms = germs.basis(self.order), []
        equations = _Convolution(self, self._coefficients(x, length), germs.bound)
        for n in range(length):
            terms.append(jets[0, : len(germs.unknowns)].copy())
            jets[low:] = 0
            jets[low:].reshape(-1, germs.bound)[pivots] = -self.residues.matmul(solver, equations.term(n, jets)) % p
            equations.put(n, jets)
            slopes = jets[table.raised[:low, i]] * (table.exponents[:low, i, None, None] + 1) % p
            jets[:low] = slopes * pow(n + 1, -1, p) % p
        return np.array(terms)

    @cached_property
    def _solver(self) -> tuple[Integers, Integers]:
        """Which higher derivatives the equations give, and the matrix that gives them. The others may be zero."""
        r = len(self.germs.system.unknowns)
        count = (len(self.table.words) - self.low) * r
        units = self.residues.zeros(len(self.table.words), r, count)
        units[self.low :] = np.identity(count, dtype=np.int64).reshape(-1, r, count)
        equations = self.germs.equations.expand(self.germs.expansion(self.top - 1))
        matrix, pivots, parts = _Convolution(self, equations[:, :, None], count).term(0, units), [], []
        rows, columns = np.nonzero(matrix)
        for entries in blocks(rows, columns, count):
            used, held = np.unique(rows[entries]), np.unique(columns[entries])
            _, own, transform = self.residues.reduction(matrix[np.ix_(used, held)])
            parts.append(part := self.residues.zeros(len(own), len(matrix)))
            part[:, used] = transform
            pivots.append(held[own])
        return np.concatenate(pivots), np.vstack(parts)

    def _coefficients(self, x: Symbol, length: int) -> Integers:
        """`[monomial, equation, power, slot, function]`: the Taylor coefficients at each point of the line."""
        variables, p = self.germs.variables, self.prime
        across = [y for y in variables if y != x and y in self._held]
        strip = self._strip(x, length + self.top - 2, across, self.top - 1)
        expanded, own = self.germs.equations.expand(strip), strip.series.monomials.exponents.tolist()
        expanded = expanded.reshape(-1, len(own), *expanded.shape[1:])
        result = self.residues.zeros(self.below, length, *expanded.shape[2:])
        for k, row in enumerate(self.table.exponents[: self.below].tolist()):
            by = dict(zip(variables, row))
            if by[x] + sum(sideways := [by[y] for y in across]) == sum(row):
                weights = np.array([math.comb(n + by[x], n) % p for n in range(length)])[:, None, None, None]
                result[k] = expanded[by[x] : by[x] + length, own.index(sideways)] * weights % p
        return result.swapaxes(1, 2)

    def _strip(self, x: Symbol, along: int, across: Sequence[Symbol], order: int) -> Expansion:
        series = _Strip(self.residues, len(across), order if across else 0, along)
        moving = {y: series.constant(value) for y, value in zip(self.germs.variables, self.germs.start)}
        moving[x][len(series.monomials.words)] = 1
        for k, y in enumerate(across if order else (), 1):
            moving[y][k] = 1
        return WithIntegrals(self.germs.point, series, moving)


class _Convolution:
    """The prolonged equations, applied to series of jets. Residues are cut in halves, so that floats sum exactly."""

    def __init__(self, lines: Lines, coefficients: Integers, members: int) -> None:
        self.lines, self.members = lines, members
        size, self.count, self.length, slots, r = coefficients.shape
        self.width, table = slots * r, monomials(slots - 1, lines.top - 1)
        lines.residues.spend(20 * coefficients.size, max(coefficients.size, self.length * self.width * size * members))
        self._jets = np.zeros((self.length * self.width, size, members, 2))  # the latest power comes first
        left, _, product = table.products
        self._parts = []
        for degree in map(table.of_degree, range(lines.top)):
            rows = coefficients[degree].reshape(-1, self.length * self.width)
            if len(used := np.flatnonzero(rows.any(axis=1))):
                targets = product[(degree.start <= left) & (left < degree.stop)].reshape(degree.stop - degree.start, -1)
                places = targets[used // self.count] * self.count + used[:, None] % self.count
                self._parts.append((np.vstack([rows[used] >> 16, rows[used] & 0xFFFF]).astype(float), places))

    def put(self, n: int, jets: Integers) -> None:
        """The coefficient of the n-th power, `[monomial, function, member]`."""
        table, below, first = self.lines.table, self.lines.below, (self.length - 1 - n) * self.width
        slopes = jets[table.raised] * (table.exponents[:below, :, None, None] + 1) % self.lines.prime
        slots = np.concatenate([slopes, jets[:below, None]], axis=1).reshape(below, self.width, -1).swapaxes(0, 1)
        self._jets[first : first + self.width, ..., 0] = slots >> 16
        self._jets[first : first + self.width, ..., 1] = slots & 0xFFFF

    def term(self, n: int, jets: Integers) -> Integers:
        """That of the equations, `[row, member]`, with these jets for the n-th power."""
        self.put(n, jets)
        p, inner = self.lines.prime, (n + 1) * self.width
        total = np.zeros((self.lines.below * self.count, self.members), dtype=np.int64)
        history = self._jets[-inner:].reshape(inner, -1)
        for rows, places in self._parts:
            columns = 2 * places.shape[1] * self.members
            self.lines.residues.spend(len(rows) * (inner * (1 + columns / 20) + 20 * columns))
            q = (rows[:, :inner] @ history[:, :columns]).astype(np.int64).reshape(2, *places.shape, self.members, 2)
            sums = (((q[0, ..., 0] % p << 16) + q[0, ..., 1] + q[1, ..., 0]) % p << 16) + q[1, ..., 1]
            np.add.at(total, places, sums % p)
        return total % p
