"""First-order linear systems of finite type, reduced to a flat connection, whose solutions come by quadratures.

The unknowns are taken to depend on some of the variables only. Each equation then splits into many, algebraic
consequences shrink the number of unknowns, and what is left may fix every first derivative: dy/ds = A_s y.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
from sympy import Dummy, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import (
    Array,
    array,
    determinant,
    each,
    echelon,
    identity,
    nullspace,
    primitive,
    sparse,
)
from helmholtz.pde.quadrature import potential
from helmholtz.pde.rates import Rate, rates_of
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, combine

LARGEST_SPECTRUM = 10
GUESS_WORK = 150_000  # for a factor that may be none


@dataclass(frozen=True)
class Connection:
    """The solutions are sum(y[j] * frame[j]) with dy/ds = matrices[s] @ y. An empty frame means that there are none."""

    frame: list[Solution]
    matrices: dict[Symbol, Array]

    def factors(self) -> list[Element]:
        """Functions that the y are likely to be polynomial multiples of; exactly y, for diagonal matrices."""
        factors, r = list[Element](), len(self.frame)
        for j in range(r):
            form = {s: a[j, j] for s, a in self.matrices.items()}
            is_exact = not any(a[i, j] for a in self.matrices.values() for i in range(r) if i != j)
            if all(form[s].diff(z) == form[z].diff(s) for s, z in combinations(form, 2)):
                with attempt("a factor of a connection"), self._field.working(math.inf if is_exact else GUESS_WORK):
                    factors.append(exp(potential(form)))
        if 1 < r <= LARGEST_SPECTRUM:
            with attempt("a factor of a connection"), self._field.working(GUESS_WORK):
                factors.extend(self._modes())
        return factors

    @property
    def _field(self) -> Field:
        return next(iter(self.frame[0].values())).field

    def _modes(self) -> Iterator[Element]:
        """Where A = (mean) I + d(phase) C with C constant: exp(mean) times the exponentials of C's eigenvalues."""
        r, variables = len(self.frame), list(self.matrices)
        mean = {s: np.trace(a) / r for s, a in self.matrices.items()}
        common = exp(potential(mean))
        field = common.field
        yield common
        rest = {s: a - identity(field, r) * mean[s] for s, a in self.matrices.items()}
        for s in [s for s in variables if np.any(rest[s])]:
            entry = next(x for x in rest[s].flat if x)
            rate = field.product(f**k for f, k in entry.factors()[1] if not f.symbols.isdisjoint(variables))
            constant = rest[s] / rate
            if rate.symbols.isdisjoint(set(variables) - {s}) and not any(
                x.depends_on(*variables) for x in constant.flat
            ):
                phase = potential({s: rate})
                yield from (common * f for root in _eigenvalues(constant) for f in root.functions(phase))


@dataclass(frozen=True)
class Framed:
    """The solutions are sum(y[j] * frame[j]), where the y are the unknowns of `pde`."""

    frame: list[Solution]
    pde: LinearPDE
    connection: Connection | None = None  # if `pde` is known to be one

    @classmethod
    def of(cls, pde: LinearPDE, variables: Sequence[Symbol], frame: list[Solution]) -> "Framed":
        """For combinations of `frame` by functions of `variables`."""
        field, y = pde.field, [Unknown("y", tuple(variables)) for _ in frame]
        terms = {f: [((new, ()), seed[f]) for new, seed in zip(y, frame) if f in seed] for f in pde.unknowns}
        renamed = _substituted(pde.equations.values(), {f: Linear.gather(field, pairs) for f, pairs in terms.items()})
        equations = [part for equation in renamed for part in equation.split(set(pde.variables) - set(variables))]
        return cls(frame, LinearPDE.of(field, variables, equations, unknowns=y))

    def whole(self, solution: Solution) -> Solution:
        return combine((solution[y], seed) for y, seed in zip(self.pde.unknowns, self.frame) if y in solution)

    def reduced(self) -> "Framed":
        """With a smaller frame, that meets the consequences which hold no derivative."""
        field, variables, frame = self.pde.field, self.pde.variables, self.frame
        y, equations = list(self.pde.unknowns), list(self.pde.equations.values())
        while y:
            r = len(y)
            jets = [(f, (s,)) for s in variables for f in y] + [(f, ()) for f in y]
            column, first = {jet: j for j, jet in enumerate(jets)}, len(jets) - r
            rows = [{column[jet]: c for jet, c in equation.terms.items()} for equation in equations]
            algebraic = [{j - first: c for j, c in row.items()} for row in rows if min(row) >= first]
            if not algebraic:
                reduced = echelon(rows, first)
                whole = [{j: field.one} | row for j, row in reduced.items()]
                algebraic = [{j - first: c for j, c in row.items()} for row in whole if min(row) >= first]
            if not algebraic:
                solved = [Linear(field, {jets[j]: c for j, c in row.items()}) for row in whole]
                pde = LinearPDE.of(field, variables, solved, unknowns=y)
                if len(reduced) < first:
                    return Framed(frame, pde)
                table = array([[-reduced[i].get(first + j, field.zero) for j in range(r)] for i in range(first)])
                matrices = dict(zip(variables, table.reshape(-1, r, r)))
                if not (algebraic := _curvature(matrices)):
                    return Framed(frame, pde, Connection(frame, matrices))
            vectors = [primitive(v) for v in nullspace(field, algebraic, r)]
            fewer = y[: len(vectors)]
            images = {
                f: Linear.gather(field, [((new, ()), v[i]) for new, v in zip(fewer, vectors)]) for i, f in enumerate(y)
            }
            y, frame, equations = fewer, [combine(zip(v, frame)) for v in vectors], _substituted(equations, images)
        return Framed([], LinearPDE.of(field, variables, []), Connection([], {}))


def reduce_to_connection(pde: LinearPDE, variables: Sequence[Symbol], frame: list[Solution]) -> Connection | None:
    """The connection for combinations of `frame` by functions of `variables`; None if some derivative stays free."""
    return Framed.of(pde, variables, frame).reduced().connection


def _substituted(equations: Iterable[Linear], images: dict[Unknown, Linear]) -> list[Linear]:
    results = []
    for equation in equations:
        parts = (reduce(Linear.diff, by, images[f]) * c for (f, by), c in equation.terms.items())
        results.append(Linear.gather(equation.field, [term for part in parts for term in part.terms.items()]))
    return list(filter(None, results))


def _curvature(matrices: dict[Symbol, Array]) -> list[dict[int, Element]]:
    """The rows of the first non-zero component of the curvature, which every solution must annihilate."""
    for (s, a), (z, b) in combinations(matrices.items(), 2):
        rows = sparse(each(lambda x: x.diff(z), a) - each(lambda x: x.diff(s), b) + a @ b - b @ a)  # noqa: B023
        if any(rows):
            return rows
    return []


def _eigenvalues(matrix: Array) -> Iterator[Rate]:
    field, z = matrix[0, 0].field, Dummy("z")
    return rates_of(determinant(matrix - identity(field, len(matrix)) * field(z)), field.generator(z))
