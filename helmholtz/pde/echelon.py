"""Rows of a linear PDE at a random point of a locus modulo a prime, and what their elimination shows there."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from flint import nmod_mat, nmod_poly

from helmholtz.algebra.chains import Chain
from helmholtz.algebra.element import Element
from helmholtz.algebra.locus import Locus
from helmholtz.algebra.modular import WORD_BITS, ModularPoint
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.sparse import pivots
from helmholtz.algebra.univariate import coefficients, degree
from helmholtz.errors import Undecided
from helmholtz.pde.completion import Derivative
from helmholtz.pde.points import ON_THE_CIRCLE

MOST_DRAWS = 40  # an irreducible polynomial has a root at one draw in every few
Image = Mapping[Derivative, int]


def point_on(chart: Locus, elements: Iterable[Element], seed: int) -> ModularPoint:
    """A random one, for these elements and their derivatives once the chart has reduced them."""
    rng, generators = Random(seed), closure(g for x in (*elements, *chart.residual) for g in x.generators)
    if not (curved := _unsolved(chart)):
        return ModularPoint.draw(rng, generators, WORD_BITS)
    (equation, unknown), *others = curved
    is_prime = not others and _is_irreducible(chart, equation)
    for _ in range(MOST_DRAWS if is_prime and not any(g.kind == "root" for g in generators) else 0):
        point = ModularPoint.draw(rng, generators, WORD_BITS)
        if roots := nmod_poly([point(c) if c else 0 for c in coefficients(equation, unknown)], point.prime).roots():
            point.values[unknown] = min(int(root) for root, _ in roots)
            return point
    raise Undecided("no random point was found among these values")


def _is_irreducible(chart: Locus, equation: Element) -> bool:
    """Or else a point speaks for one branch only. f^2 + sin^2 - 1 shows its factors once the sine has a value."""
    space, (sine, cosine) = chart.space, map(equation.field, ON_THE_CIRCLE[2])
    waves = {g: sine if g.kind == "sin" else cosine for g in equation.generators if g.kind in ("sin", "cos")}
    plain = equation.replaced(waves)
    unknowns = [g for g in equation.generators if space.occurs_in(g.element)]
    keeps_degrees = bool(plain) and all(degree(plain, g) == degree(equation, g) for g in unknowns)
    return keeps_degrees and [k for f, k in plain.factors()[1] if space.occurs_in(f)] == [1]


def _unsolved(chart: Locus) -> list[tuple[Element, Generator]]:
    """The equations that leave an unknown in the elements that they reduce, each with that unknown."""
    if isinstance(chart, Chain):
        leaders = ((f, chart.space.ranking.leading(f)[0]) for f in chart.residual)
        return [(f, g) for f, g in leaders if degree(f, g) > 1]
    return [(f, next(g for g in f.generators if g.expr in chart.space.unknowns)) for f in chart.residual]


def images(point: ModularPoint, row: Mapping[Derivative, Element]) -> Image:
    """Of a row of polynomials."""
    ring = next(iter(row.values())).field.ring
    values = [0] * ring.context.nvars()
    for g in {g for c in row.values() for g in c.generators}:
        values[ring.slot(g)] = point[g]
    return {jet: point.number(c.numerator(*values)) for jet, c in row.items()}


def independent(rows: Sequence[Image], prime: int) -> list[int]:
    """The places of those that are no combination of earlier ones."""
    return pivots(*_matrix(rows, _columns(rows), prime).transpose().rref())


class Echelon:
    """Of independent rows. `rest[leader]` is what else the row of that leader holds, all of it lower."""

    def __init__(self, rows: Sequence[Image], prime: int) -> None:
        columns = _columns(rows)
        matrix = _matrix(rows, columns, prime, more=len(rows))
        for k in range(len(rows)):
            matrix[k, len(columns) + k] = 1
        reduced, rank = matrix.rref()
        self.rest: dict[Derivative, Image] = {}
        self._sources: dict[Derivative, set[int]] = {}
        for row, j in zip(reduced.tolist(), pivots(reduced, rank)):
            self.rest[columns[j]] = {jet: int(c) for jet, c in zip(columns[j + 1 :], row[j + 1 :]) if c}
            self._sources[columns[j]] = {k for k, c in enumerate(row[len(columns) :]) if c}

    def sources(self, leaders: Iterable[Derivative]) -> list[int]:
        """The places of the rows that were combined to give those of these leaders."""
        return sorted({k for leader in leaders for k in self._sources[leader]})


def _columns(rows: Sequence[Image]) -> list[Derivative]:
    return sorted({jet for row in rows for jet in row}, reverse=True)


def _matrix(rows: Sequence[Image], columns: Sequence[Derivative], prime: int, more: int = 0) -> nmod_mat:
    matrix, places = nmod_mat(len(rows), len(columns) + more, prime), {jet: j for j, jet in enumerate(columns)}
    for i, row in enumerate(rows):
        for jet, value in row.items():
            matrix[i, places[jet]] = value
    return matrix
