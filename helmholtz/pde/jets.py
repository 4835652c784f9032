"""Formal solutions of a first-order linear system at a generic point, order by order, and Cartan's test.

R_k is the space of k-jets that satisfy the equations and their derivatives up to order k - 1. The coordinates are
generic, so that the Cartan characters can be read off the leading monomials of a basis.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from helmholtz.algebra.residues import Residues
from helmholtz.algebra.series import Series
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.taylor import Expansion, Formulas
from helmholtz.pde.system import Linear, LinearPDE


class Forms:
    """Linear forms of first order, ready to be expanded."""

    def __init__(self, pde: LinearPDE, forms: Sequence[Linear]) -> None:
        m, column = len(pde.variables), {f: k for k, f in enumerate(pde.unknowns)}
        slot = {(): m, **{(x,): k for k, x in enumerate(pde.variables)}}
        terms = [(k, jet, c) for k, form in enumerate(forms) if form for jet, c in form.terms.items()]
        self._places = np.array([(k, slot[by], column[f]) for k, (f, by), _ in terms], dtype=int).reshape(-1, 3).T
        self._shape = len(forms), m + 1, len(column)
        self.formulas = Formulas(pde.field, [c for _, _, c in terms], pde.variables)

    def expand(self, expansion: Expansion, slots: slice = slice(None)) -> Integers:
        """`[monomial, form, slot, unknown]`, with the derivatives taken by the PDE's own variables."""
        (count, width, r), (k, slot, column) = self._shape, self._places
        kept = range(width)[slots]
        result = expansion.series.residues.zeros(expansion.series.size, count, len(kept), r)
        result[:, k, slot - kept.start, column] = self.formulas.expand(expansion)
        return result


@dataclass(frozen=True)
class FirstOrder:
    """Equations for r functions of the m variables of `series`, to be solved to its order.

    `equations[monomial, equation, slot, function]` is known to one order less. Slots 0 to m - 1 multiply the
    derivatives, and slot m the value. Each of `invertible` is `[row, column, slot, function]` at the point.
    """

    series: Series
    equations: Integers
    invertible: Sequence[Integers]


@dataclass(frozen=True)
class Involution:
    """The projection of the solutions to `order` is an involutive system."""

    order: int
    dimension: int
    characters: tuple[int, ...]

    def freedom(self, parameters: int = 0) -> dict[str, int]:
        """The last non-zero character, if every function also depends on this many further `parameters`."""
        variables = max((i for i, s in enumerate(self.characters, 1) if s), default=0)
        count = self.characters[variables - 1] if variables else self.dimension
        if count and variables + parameters:
            return {"functions": count, "variables": variables + parameters}
        return {"constants": count}


class Jets:
    """A basis of R_k, `basis[monomial, function, member]`, whose members begin at the monomials `leading`."""

    def __init__(self, system: FirstOrder) -> None:
        self.system, self.series, self.residues = system, system.series, system.series.residues
        size, count, slots, r = system.equations.shape
        m = slots - 1
        # The symbol is solved for the derivatives by the last variables, as for the Cauchy-Kovalevskaya theorem.
        columns = np.arange(slots * r).reshape(slots, r)[[*reversed(range(m)), m]].ravel()
        equations = system.equations.reshape(size, count, slots * r)
        _, pivots, transform = self.residues.reduction(equations[0][:, columns])
        self._equations = self.residues.matmul(transform, equations)
        self._classes, self._principal = np.divmod(columns[pivots], max(r, 1))
        self.order, self.basis = 0, np.identity(r, dtype=np.int64)[None]
        self.leading = np.zeros(r, dtype=np.int64)
        self.dimensions = [[r]]  # [k][j]: of the projection of R_k to order j

    def prolong(self) -> None:
        """From R_k to R_(k+1)."""
        self.order += 1
        table, (size, r, old) = self.series.monomials, self.basis.shape
        top = table.of_degree(self.order)
        last = np.array([word[-1] for word in table.words[top]], dtype=int)
        is_parametric = np.ones((self.series.variables + 1, r), dtype=bool)
        is_parametric[self._classes, self._principal] = False
        monomials, functions = np.nonzero(is_parametric[last])
        jets = self.residues.zeros(top.stop, r, old + len(monomials))
        jets[:size, :, :old] = self.basis
        jets[size + monomials, functions, old + np.arange(len(monomials))] = 1
        members, kept = self.residues.nullspace(self._solve_principal(jets, old, last))
        self.basis = self.residues.matmul(jets.reshape(top.stop * r, len(members)), members)
        self.basis = self.basis.reshape(top.stop, r, len(kept))
        self.leading = np.concatenate([self.leading, size + monomials])[kept]
        self.dimensions.append(np.searchsorted(self.leading, table.starts[1 : self.order + 2]).tolist())

    def _solve_principal(self, jets: Integers, old: int, last: Integers) -> Integers:
        """Fill in the top derivatives that the symbol determines. The result is what remains of the equations."""
        series, p, k = self.series.truncated(self.order), self.series.prime, self.order
        table, (_, r, width) = series.monomials, jets.shape
        m, below, top = series.variables, table.of_degree(k - 1), table.of_degree(k)
        lower = np.concatenate([series.gradient(jets[..., :old]), jets[: top.start, None, :, :old]], axis=1)
        rest = self.residues.zeros(below.stop - below.start, len(self._classes), width)
        rest[..., :old] = series.matmul(self._equations, lower.reshape(top.start, (m + 1) * r, old), below)
        symbol, raised, weights = self._equations[0, :, : m * r], table.raised[below], table.exponents[below] + 1

        def residual(monomials: Integers, rows: Integers | slice, variables: int) -> Integers:
            self.residues.spend(10 * (entries := len(monomials) * variables * r * width), entries)
            slopes = jets[raised[monomials, :variables]] * weights[monomials, :variables, None, None] % p
            slopes = slopes.reshape(len(monomials), variables * r, width)
            return (rest[monomials][:, rows] + self.residues.matmul(symbol[rows, : variables * r], slopes)) % p

        for i in sorted(set(self._classes.tolist()) - {m}):
            rows, usable = np.flatnonzero(self._classes == i), last[raised[:, i] - top.start] == i
            for power in range(1, k + 1):
                if len(monomials := np.flatnonzero(usable & (weights[:, i] == power))):
                    solved = residual(monomials, rows, i + 1) * pow(-power, -1, p) % p
                    jets[raised[monomials, i, None], self._principal[rows]] = solved
        return residual(np.arange(len(rest)), slice(None), m).reshape(len(rest) * len(symbol), width)

    def involution(self) -> Involution | None:
        """Cartan's test on the projections of R_k that have not shrunk since R_(k-1)."""
        table, now, before = self.series.monomials, self.dimensions[-1], self.dimensions[-2]
        for j in range(1, self.order):
            classes = [table.words[monomial][0] for monomial in self.leading[now[j - 1] : now[j]].tolist()]
            if now[j] == before[j] and sum(i + 1 for i in classes) == now[j + 1] - now[j]:
                return Involution(j, now[j], tuple(classes.count(i) for i in range(self.series.variables)))
        return None

    def matrices(self) -> list[Integers]:
        """For each matrix that must be invertible, its values `[row, column, member]` on a spanning set."""
        m, count = self.series.variables, self.dimensions[-1][1]
        values = self.basis[[*range(1, m + 1), 0], :, :count]
        values = values.reshape((m + 1) * values.shape[1], count)
        return [self.residues.matmul(a.reshape(*a.shape[:2], len(values)), values) for a in self.system.invertible]


def generic_rank(residues: Residues, family: Integers) -> int:
    """The rank of a random member of the matrices `family[row, column, member]`."""
    return residues.rank(residues.matmul(family, residues.random(family.shape[2], 1))[..., 0])


def count_jets(functions: int, variables: int, order: int) -> int:
    return functions * math.comb(variables + order, order)
