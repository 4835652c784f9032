"""The values at which rows become dependent, against SymPy's minors."""

from itertools import combinations, product
from random import Random

import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import ParameterSpace
from helmholtz.pde.completion import Derivative
from helmholtz.pde.minors import dependent

x, y, a, b = sp.symbols("x y a b")
WORK = 1e6


def parts_of(matrix, on=()):
    field = Field([x, y], [*matrix, a, b])
    locus = ParameterSpace(field, [a, b]).whole
    (locus,) = locus.where(map(field, on)) if on else [locus]
    rows = [{Derivative(0, (), j): locus.chart(field(c)) for j, c in enumerate(row) if c} for row in matrix.tolist()]
    return [[f.expr() for f in part.residual] for part in dependent(locus, rows, WORK)]


def is_dependent(matrix):
    minors = (matrix[:, list(columns)].det() for columns in combinations(range(matrix.cols), matrix.rows))
    return all(sp.expand(minor) == 0 for minor in minors)


@pytest.mark.parametrize("seed", range(6))
def test_no_value_is_missed(seed):
    """The last row is a combination of the others, but for terms that vanish at a few values."""
    rng = Random(seed)

    def entry():
        return sum(rng.choice([1, -1, a, b, a - 1]) * rng.choice([1, x, y, x * y, sp.sin(x)]) for _ in range(2))

    first, second = (sp.Matrix([[entry() for _ in range(4)]]) for _ in range(2))
    rest = sp.Matrix([[(a - b) * x**2, 0, (a - b) * (b + 1) * y, 0] if seed % 2 else [a * x, 0, (b - 1) * y**3, 0]])
    matrix = sp.Matrix.vstack(first, second, (first * entry() + second * entry() + rest).expand())
    parts, grid = parts_of(matrix), [{a: i, b: j} for i, j in product((-1, 0, 1), repeat=2)]
    special = [point for point in grid if is_dependent(matrix.subs(point).subs(sp.sin(x), sp.Symbol("s")))]
    assert special and all(any(not any(f.subs(point) for f in part) for part in parts) for point in special)


def test_a_leading_term_that_vanishes_on_the_locus_does_not_count():
    """On the circle the determinant is (a - 1) x, although its terms in 1 and in x^2 are not zero as polynomials."""
    matrix = sp.Matrix([[a**2 * (1 + x**2) + (a - 1) * x, 1 + x**2], [1 - b**2, 1]])
    assert parts_of(matrix, on=[a**2 + b**2 - 1]) == [[a - 1, b]]


@pytest.mark.parametrize("function", [sp.exp, sp.sin])
def test_a_function_with_an_unknown_inside_may_become_another(function):
    parts = parts_of(sp.Matrix([[function(a * x), function(x)], [y, y]]))
    assert [a - 1] in parts


def test_what_one_curve_alone_shows_is_left_out():
    """Beside an unknown exponent too, a value must be a zero of every leading coefficient."""
    matrix = sp.Matrix([[(a - 1) * ((a - 2) * x + a - 3) * (1 + sp.exp(a * y)), 0], [0, 1]])
    parts = parts_of(matrix)
    assert [a - 1] in parts and [a - 2] not in parts and [a - 3] not in parts
