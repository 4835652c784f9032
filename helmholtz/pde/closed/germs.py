"""All solutions of a system of finite type as Taylor series, at a random point modulo a prime."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.series import Series, monomials
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.taylor import Expansion, Formulas, Point
from helmholtz.errors import Undecided
from helmholtz.pde.jets import FirstOrder, Forms, Jets
from helmholtz.pde.system import LinearPDE, Solution, Unknown

HIGHEST_ORDER = 24  # Killing tensors of degree d settle near order d + 4


class WithIntegrals(Expansion):
    """An unevaluated integral in one variable is expanded too, from its derivative."""

    def generator(self, g: Generator, user: Formulas) -> Integers:
        if not g.is_integral or len(held := g.symbols & user.variables) != 1:
            return super().generator(g, user)
        if g not in self._known:
            (x,), series = held, self.series
            slope, step = Formulas(user.field, [g.differentiate(x)], user.variables), self._moving[x].copy()
            step[0], degrees = 0, (np.arange(series.along + 1)[:, None] + series.monomials.degrees).ravel()
            weights = np.array([pow(k or 1, -1, series.prime) for k in degrees.tolist()])
            self._known[g] = series.multiply(slope.expand(self)[:, 0], step) * weights % series.prime
            self._known[g][0] = self.point.values[g]
        return self._known[g]


class Germs:
    """The system is of first order, and begins with the `unknowns` that are asked for.

    A solution is a vector of weights for the members of `basis`, and a space of them is a matrix of such columns.
    """

    def __init__(
        self, system: LinearPDE, unknowns: Sequence[Unknown], others: Iterable[Generator], seed: int, effort: float
    ) -> None:
        self.system, self.field, self.variables, self.unknowns = system, system.field, system.variables, unknowns
        self.equations = Forms(system, list(system.equations.values()))
        held = [*map(self.field.generator, self.variables), *self.equations.formulas.generators, *others]
        self.point = Point(held, seed, effort)
        self.residues, self.prime = self.point.residues, self.point.prime
        self.start = [self.point.values(self.field(x)) for x in self.variables]
        self.jets = self._jets(2)

    def expansion(self, order: int) -> Expansion:
        series, axes = Series(self.residues, m := len(self.variables), order), np.identity(m, dtype=np.int64)
        return WithIntegrals(self.point, series, dict(zip(self.variables, series.affine(self.start, axes).T)))

    def values(self, elements: Iterable[Element]) -> list[int]:
        return list(map(self.point.values, elements))

    def _jets(self, order: int) -> Jets:
        series = Series(self.residues, len(self.variables), order)
        return Jets(FirstOrder(series, self.equations.expand(self.expansion(order - 1)), ()))

    def _prolong(self) -> None:
        old = self.jets
        if old.order > 1 and (found := old.involution()) and any(found.characters):
            raise Undecided("the solutions hold arbitrary functions")
        if old.order == HIGHEST_ORDER:
            raise Undecided(f"the conditions are not yet involutive at order {HIGHEST_ORDER}")
        if old.order == old.series.order:
            self.jets = new = self._jets(old.order + 1)
            new.order, new.basis, new.leading, new.dimensions = old.order, old.basis, old.leading, old.dimensions
        self.jets.prolong()

    def closing(self, k: int) -> int | None:
        """The least order of derivatives that fixes the next, by the equations prolonged to order k."""
        dimensions = self.jets.dimensions[k]
        return next((j for j in range(k) if dimensions[j] == dimensions[j + 1]), None)

    @property
    def order(self) -> int:
        """Of the derivatives that fix a solution."""
        while (order := self.closing(self.jets.order)) is None:
            self._prolong()
        return order

    @property
    def bound(self) -> int:
        """There are no more solutions than this, wherever the point is."""
        order = self.order
        return int(self.jets.dimensions[-1][order])

    def settle(self, at_least: int = 0) -> int:
        """The dimension. If so many solutions are known, reaching that number spares the dearest order."""
        while self.bound > at_least and not self.jets.involution():
            self._prolong()
        return self.bound

    def basis(self, order: int) -> Integers:
        """`[monomial, function, member]`."""
        count = self.bound
        return self.jets.basis[: self.jets.series.monomials.starts[order + 1], :, :count]

    def expanded(self, solutions: Sequence[Solution]) -> Integers:
        """A column for each, of the derivatives that fix it."""
        whole = list(map(self._with_slopes, solutions))
        values = [s.get(f, self.field.zero) for f in self.system.unknowns for s in whole]
        series = Formulas(self.field, values, self.variables).expand(self.expansion(self.order))
        return series.reshape(len(series) * len(self.system.unknowns), len(solutions))

    def _with_slopes(self, solution: Solution) -> Solution:
        """Each further unknown has an equation that makes it the derivative of an earlier one."""
        whole = dict.fromkeys(self.unknowns, self.field.zero) | dict(solution)
        for f in self.system.unknowns[len(self.unknowns) :]:
            own = (e for e in self.system.equations.values() if (f, ()) in e.terms and len(e.terms) == 2)
            definition = next(e for e in own if any(g in whole for g, _ in e.terms))
            whole[f] = -definition(whole) / definition.terms[f, ()]
        return whole

    def weights(self, solutions: Sequence[Solution]) -> Integers:
        """The space that these solutions span, once the dimension is settled."""
        return self.residues.matmul(self._reader, self.expanded(solutions))

    @cached_property
    def _reader(self) -> Integers:
        return self.residues.reduction(self.basis(self.order).reshape(-1, self.bound))[2]

    def shift(self, x: Symbol) -> Integers:
        """The matrix by which the derivative by a variable that no coefficient holds acts on the solutions."""
        i, table = self.variables.index(x), monomials(len(self.variables), self.order + 1)
        jets, low = self.basis(self.order + 1), len(table.raised)
        slopes = jets[table.raised[:, i]] * (table.exponents[:low, i, None, None] + 1) % self.prime
        return self.residues.matmul(self._reader, slopes.reshape(-1, self.bound))

    def kernel(self, matrix: Integers, space: Integers) -> Integers:
        """The part of a space that a matrix annihilates."""
        return self.residues.matmul(space, self.residues.nullspace(self.residues.matmul(matrix, space))[0])

    def annihilator(self, space: Integers) -> Integers:
        """Rows that vanish on this space and on nothing else."""
        return self.residues.nullspace(space.T)[0].T

    def gain(self, space: Integers, known: Integers) -> int:
        """How many dimensions one space adds to another."""
        return self.residues.rank(np.hstack([known, space])) - self.residues.rank(known)
