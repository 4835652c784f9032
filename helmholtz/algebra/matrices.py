"""Linear algebra over the field. Vectors and matrices are NumPy arrays of elements, so `@` and `.T` work."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np
from flint import arb_mat, ctx, fmpq_mpoly, nmod_mat
from numpy.typing import NDArray
from sympy import Symbol

from helmholtz.algebra.decimals import decade
from helmholtz.algebra.element import PRECISION, Element, content, over_common_denominator
from helmholtz.algebra.field import Field
from helmholtz.algebra.formal import values_are_trusted
from helmholtz.algebra.independence import doubts, doubts_on_one_side, is_nonzero
from helmholtz.algebra.kinks import sides
from helmholtz.algebra.modular import ATTEMPTS, WORD_BITS, ModularPoint, Unlucky
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.span import Span
from helmholtz.algebra.sparse import pivots
from helmholtz.errors import Undecided

Array = NDArray[Any]
Row = dict[int, Element]
SMALL = 400  # entries, up to which each is looked at
FILL = 200  # times that FLINT's dense elimination is quicker, step for step, than a sparse one in Python


def array(entries: Iterable[Any]) -> Array:
    return np.array(list(entries), dtype=object)


def each(function: Callable[[Any], Any], entries: Array) -> Array:
    return array(map(function, entries.flat)).reshape(entries.shape)


def identity(field: Field, n: int) -> Array:
    matrix = np.full((n, n), field.zero)
    np.fill_diagonal(matrix, field.one)
    return matrix


def nonzeros(entries: Array) -> dict[Any, Any]:
    """By their places, row by row. Most zeros are one and the same object, and are passed over by its address."""
    if entries.size <= SMALL or not isinstance(first := entries.flat[0], Element):
        return {place: x for place, x in zip(product(*map(range, entries.shape)), entries.flat) if x}
    found = np.flatnonzero(np.frombuffer(entries.tobytes(), np.uintp) != id(first.field.zero))
    places = zip(*(axis.tolist() for axis in np.unravel_index(found, entries.shape)))
    return {place: x for place, x in zip(places, entries.flat[found]) if x}


def each_nonzero(function: Callable[[Any], Any], entries: Array) -> Array:
    """As `each`, for a function that keeps zero."""
    if entries.size <= SMALL:
        return each(function, entries)
    result = entries.copy()
    for place, x in nonzeros(entries).items():
        result[place] = function(x)
    return result


def depends_on(entries: Array, symbols: Iterable[Symbol]) -> bool:
    wanted = set(symbols)
    return any(x.depends_on(*sorted(x.symbols & wanted, key=str)) for x in nonzeros(entries).values())


def gradient(f: Any, symbols: Sequence[Symbol]) -> Array:
    return array(f.diff(x) for x in symbols)


def jacobian(fs: Iterable[Any], symbols: Sequence[Symbol]) -> Array:
    fs = list(fs)
    if len(fs) * len(symbols) <= SMALL or not all(isinstance(f, Element) for f in fs):
        return array([f.diff(x) for x in symbols] for f in fs).reshape(len(fs), len(symbols))
    matrix, columns = np.full((len(fs), len(symbols)), fs[0].field.zero), {x: b for b, x in enumerate(symbols)}
    for a, f in enumerate(fs):
        for b in sorted(columns[x] for x in f.symbols if x in columns):
            matrix[a, b] = f.diff(symbols[b])
    return matrix


def hessian(f: Any, symbols: Sequence[Symbol]) -> Array:
    return jacobian(gradient(f, symbols), symbols)


def echelon(rows: Iterable[Mapping[int, Element]], columns: int | None = None) -> dict[int, Row]:
    """Sparse Gauss-Jordan elimination: for each pivot column, the rest of its row, with the pivot scaled to 1.

    Short rows and small pivots go first, against swell. Only columns below `columns` are pivots where one can be.
    """

    def choose(pending: list[Row]) -> tuple[int, int]:
        i, row = min(enumerate(pending), key=lambda pair: sum(x.size for x in pair[1].values()))
        return i, min(row, key=lambda j: (columns is not None and j >= columns, row[j].size, j))

    span = Span[int]()
    span.absorb(rows, choose)
    return span.rows


def nullspace(field: Field, rows: Iterable[Mapping[int, Element]], columns: int) -> list[Array]:
    """A basis of the vectors that sparse rows annihilate. Each has a 1 where the others have 0."""
    reduced = echelon(rows)
    return [
        array(-reduced[i].get(j, field.zero) if i in reduced else field(int(i == j)) for i in range(columns))
        for j in range(columns)
        if j not in reduced
    ]


def sparse(matrix: Iterable[Iterable[Element]]) -> list[Row]:
    if not isinstance(matrix, np.ndarray) or matrix.size <= SMALL:
        return [{j: x for j, x in enumerate(row) if x} for row in matrix]
    rows: list[Row] = [{} for _ in range(len(matrix))]
    for (i, j), x in nonzeros(matrix).items():
        rows[i][j] = x
    return rows


def solve(matrix: Array, right: Array) -> Array | None:
    """The solution of matrix @ x = right, for a vector or matrix `right`; None if there is not exactly one."""
    n, sides = matrix.shape[1], right.reshape(len(right), -1)
    reduced = echelon(sparse(np.hstack([matrix, sides])), n)
    if set(reduced) != set(range(n)):
        return None
    zero = matrix[0, 0].field.zero
    columns = [[reduced[i].get(n + j, zero) for j in range(sides.shape[1])] for i in range(n)]
    return array(columns).reshape(n, *right.shape[1:])


def inverse(matrix: Array) -> Array | None:
    return solve(matrix, identity(matrix[0, 0].field, len(matrix)))


def determinant(matrix: Array) -> Element:
    """By minors, each computed once: no division, and quick on sparse matrices."""
    field = matrix[0, 0].field
    minors: dict[frozenset[int], Element] = {frozenset(): field.one}
    for row in sparse(matrix):
        terms: dict[frozenset[int], list[tuple[Element, Element]]] = {}
        for used, minor in minors.items():
            for j in sorted(row.keys() - used):
                terms.setdefault(used | {j}, []).append((minor, row[j] * (-1) ** sum(i > j for i in used)))
        minors = {used: minor for used, pairs in terms.items() if (minor := field.dot(pairs))}
    return next(iter(minors.values()), field.zero)


def modular_image(matrix: Array, side: Mapping[Generator, int] | None = None) -> nmod_mat:
    """The matrix at a fixed generic point modulo a 61-bit prime. A rank there is never above the true one."""
    return _dense(matrix.shape, *_residues(nonzeros(matrix), side))


def _residues(entries: Mapping[Any, Element], side: Mapping[Generator, int] | None) -> tuple[dict[Any, int], int]:
    rng = Random(0)
    for _ in range(ATTEMPTS):
        point = ModularPoint.draw(rng, {g for x in entries.values() for g in x.generators}, WORD_BITS, side)
        with suppress(Unlucky):
            return {place: point(x) for place, x in entries.items()}, point.prime
    raise Undecided("a denominator vanished at every point that was tried")


def _dense(shape: Sequence[int], residues: Mapping[Any, int], prime: int) -> nmod_mat:
    matrix = nmod_mat(shape[0], shape[1], prime)
    for place, value in residues.items():
        matrix[place] = value
    return matrix


def _has_independent_rows(shape: Sequence[int], residues: Mapping[Any, int], prime: int) -> bool:
    """By sparse elimination, unless the rows fill up."""
    rows, pivots, steps = [dict[int, int]() for _ in range(shape[0])], dict[int, dict[int, int]](), 0
    for (i, j), value in filter(itemgetter(1), residues.items()):
        rows[i][j] = value
    for row in rows:
        while row and (first := min(row)) in pivots:
            weight = row[first]
            for j, value in pivots[first].items():
                row[j] = (row.get(j, 0) - weight * value) % prime
                if not row[j]:
                    del row[j]
            if (steps := steps + len(pivots[first])) * FILL > shape[0] ** 3:
                return bool(_dense(shape, residues, prime).rank() == shape[0])
        if not row:
            return False
        scale = pow(row[first], -1, prime)
        pivots[first] = {j: value * scale % prime for j, value in row.items()}
    return True


def is_regular(matrix: Array) -> bool:
    """True only with proof that the determinant is not the zero function, on any side of an abs or a sign."""
    entries = nonzeros(matrix)
    if len(entries) == len(matrix) and all(x.number for x in matrix.diagonal()):
        return True
    if not all(_has_independent_rows(matrix.shape, *_residues(entries, side)) for side in sides(entries.values())):
        return False
    if not doubts(entries.values()):
        return True
    if not values_are_trusted(entries.values()):
        return is_nonzero(determinant(matrix))
    with ctx.workprec(PRECISION):
        value = arb_mat(each(Element.value, matrix).tolist()).det()
        return bool(value > 0 or value < 0)


def rank(matrix: Array) -> int:
    """The highest on a side of an abs. A relation that the field has missed would raise it, so a minor confirms it."""
    entries = nonzeros(matrix).values()
    image = max((modular_image(matrix, side) for side in sides(entries)), key=nmod_mat.rank)
    if reasons := doubts_on_one_side(entries):
        rows, columns = pivots(*image.transpose().rref()), pivots(*image.rref())
        if not is_regular(matrix[np.ix_(rows, columns)]):
            raise Undecided(Stuck(Obstacle.ZERO, reasons[0]))
    return int(image.rank())


def primitive(entries: Array) -> Array:
    """The multiple whose entries are polynomials with integer coefficients and no common factor."""
    field = entries.flat[0].field
    polys = over_common_denominator(field, entries.flat)[0]
    common: fmpq_mpoly = field.zero.numerator
    for poly in polys:
        common = common.gcd(poly)
    if common.is_zero():
        return entries
    polys = [poly / common for poly in polys]
    numbers = [c for poly in polys for c in poly.coeffs()]
    scale = content(numbers) * (1 if numbers[0] > 0 else -1)
    return array(Element(field, poly / scale) for poly in polys).reshape(entries.shape)


def constant_factor(entries: Array, variables: Collection[Symbol]) -> Element:
    """The factor that all entries share, and that is free of the variables."""
    field, coefficients = entries.flat[0].field, list[Element]()
    variables = set(variables)
    for entry in nonzeros(entries).values():
        below = {
            f: k for f, k in entry.denominator.items() if all(g.symbols.isdisjoint(variables) for g in f.generators)
        }
        moving = [g for g in entry.generators if not g.symbols.isdisjoint(variables)]
        coefficients += Element(field, entry.numerator, below).collect(moving).values()
    whole = primitive(array(coefficients))
    return coefficients[0] / whole[0] * decade(int(c.p) for x in whole for c in x.numerator.coeffs())
