"""Almost Poisson brackets in coordinates, and their Jacobiator as a cyclic sum."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, each, jacobian, rank, sparse
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.span import Span
from helmholtz.geometry.tensors import VectorField, nonzero
from helmholtz.pde.system import dot

Trivector = dict[tuple[Symbol, Symbol, Symbol], Element]  # the non-zero components, each triple once and in order


@dataclass(frozen=True, eq=False)
class Bivector:
    """matrix[i, j] = {z_i, z_j} for the `variables` z, which may be tied by `relations`."""

    field: Field
    variables: tuple[Symbol, ...]
    matrix: Array
    relations: Relations

    @classmethod
    def of(
        cls,
        field: Field,
        variables: Sequence[Symbol],
        entries: Mapping[tuple[Symbol, Symbol], Element],
        relations: Relations,
    ) -> "Bivector":
        """From each pair once, in either order."""
        matrix = np.full((len(variables), len(variables)), field.zero)
        for (a, b), value in entries.items():
            i, j = variables.index(a), variables.index(b)
            matrix[i, j] = relations.reduce(value)
            matrix[j, i] = -matrix[i, j]
        return cls(field, tuple(variables), matrix, relations)

    @cached_property
    def entries(self) -> dict[tuple[Symbol, Symbol], Element]:
        z = self.variables
        return nonzero(((z[i], z[j]), self.matrix[i, j]) for i, j in combinations(range(len(z)), 2))

    @cached_property
    def jacobiator(self) -> Trivector:
        """{f,{g,h}} + cyclic on the variables, (2.5)."""
        z, rows = self.variables, sparse(self.matrix)
        slopes = {
            (j, k): [(m, slope) for m, x in enumerate(z) if x in entry.symbols and (slope := entry.diff(x))]
            for j, row in enumerate(rows)
            for k, entry in row.items()
            if j < k
        }

        def nested(i: int, j: int, k: int, sign: int) -> Iterable[tuple[Element, Element]]:
            return ((rows[i][m] * sign, slope) for m, slope in slopes.get((j, k), ()) if m in rows[i])

        return self.relations.nonzero(
            ((z[i], z[j], z[k]), self.field.dot(terms))
            for i, j, k in combinations(range(len(z)), 3)
            if (terms := [*nested(i, j, k, 1), *nested(j, i, k, -1), *nested(k, i, j, 1)])
        )

    @cached_property
    def rank(self) -> int:
        return generic_rank(self.matrix, self.relations)

    def hamiltonian_field(self, f: Any) -> VectorField:
        """{., f}, (2.3)."""
        slopes = [f.diff(x) for x in self.variables]
        rates = (dot(self.field, list(zip(row, slopes))) for row in self.matrix)
        return VectorField(self.field, nonzero(zip(self.variables, map(self._reduced, rates))))

    def dragged(self, along: VectorField) -> "Bivector":
        turned = jacobian([along[x] for x in self.variables], self.variables) @ self.matrix
        return replace(self, matrix=each(self._reduced, each(along, self.matrix) - turned + turned.T))

    def _reduced(self, x: Any) -> Any:
        return self.relations.reduce(x) if isinstance(x, Element) else x

    def __truediv__(self, factor: Element) -> "Bivector":
        scale = factor.inverse()
        return replace(self, matrix=each(lambda x: x * scale, self.matrix))

    def without(self, removed: Collection[Symbol]) -> "Bivector":
        """The brackets of the other variables: the reduced bracket, if they do not depend on those removed."""
        kept = [i for i, x in enumerate(self.variables) if x not in removed]
        return replace(self, variables=tuple(self.variables[i] for i in kept), matrix=self.matrix[np.ix_(kept, kept)])

    def has_integrable_distribution(self) -> bool:
        """Whether the Hamiltonian fields are in involution, where their rank is greatest.

        [X_f, X_g] + X_{f,g} is the Jacobiator of f, g and a free slot, so that must be one of their combinations.
        """
        span, index = Span[int](relations=self.relations), self.variables.index
        slots: dict[tuple[Symbol, Symbol], dict[int, Element]] = {}
        for (f, g, h), value in self.jacobiator.items():
            for pair, free, sign in ((f, g), h, 1), ((f, h), g, -1), ((g, h), f, 1):
                slots.setdefault(pair, {})[index(free)] = value * sign
        for row in sparse(self.matrix) if slots else ():
            span.add(row, range(len(self.variables)))
        return not any(map(span.remainder, slots.values()))


def generic_rank(matrix: Array, relations: Relations) -> int:
    """At a generic point of the manifold."""
    if not relations.functions:
        return rank(matrix)
    span = Span[int](relations=relations)
    for row in sparse(matrix):
        span.add(row, range(matrix.shape[1]))
    return len(span.rows)


def joint_rank(functions: Sequence[Element], variables: Sequence[Symbol], relations: Relations) -> int:
    """How many of these and of the relations are functionally independent on the manifold."""
    both = [*relations.functions, *functions]
    return generic_rank(jacobian(both, variables), relations) if both else 0
