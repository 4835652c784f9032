"""A linear span that grows one row at a time, on the manifold of some relations."""

from collections.abc import Mapping

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Row
from helmholtz.mechanics.relations import Relations


class Span:
    """Sparse rows in reduced echelon form, by pivot. Columns from `width` on are right sides, and never pivots."""

    def __init__(self, relations: Relations, width: int) -> None:
        self.relations, self.width = relations, width
        self.rows: dict[int, Row] = {}

    def remainder(self, row: Mapping[int, Element]) -> Row:
        """What is left of a row outside the span: empty exactly if it lies inside."""
        left = self.relations.nonzero(row.items())
        for pivot, known in self.rows.items():
            left = self._cleared(left, pivot, known)
        return left

    def add(self, row: Mapping[int, Element]) -> Row:
        """Returns the remainder, which joins the span unless it has a right side alone."""
        left = self.remainder(row)
        if columns := [j for j in left if j < self.width]:
            pivot = min(columns, key=lambda j: (left[j].size, j))
            scale = left[pivot].inverse()
            unit = {j: self.relations.reduce(x * scale) for j, x in left.items()}
            self.rows = {j: self._cleared(known, pivot, unit) for j, known in self.rows.items()} | {pivot: unit}
        return left

    def _cleared(self, row: Row, pivot: int, unit: Row) -> Row:
        if pivot not in row:
            return row
        changed = ((j, row.get(j, 0) - row[pivot] * x) for j, x in unit.items() if j != pivot)
        return {j: x for j, x in row.items() if j not in unit} | self.relations.nonzero(changed)
