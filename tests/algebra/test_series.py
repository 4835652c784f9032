"""Arithmetic modulo a prime, and Taylor series of field elements against their symbolic derivatives."""

import math
from functools import reduce

import numpy as np
import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.algebra.residues import Residues
from helmholtz.algebra.series import Series
from helmholtz.algebra.taylor import Expansion, Formulas, Jacobian, Point
from helmholtz.errors import TooLarge

P = 2**31 - 1
x, y, a = sp.symbols("x y a")
V, W = sp.Function("V"), sp.Function("W")
EXPRESSIONS = [
    (a * x**7 - y / 3) / (x + y**2) ** 2 / (1 + a * x),
    sp.exp(x * y) * sp.log(1 + x**2) + x**a,
    sp.tan(x - 2 * y) + sp.cos(sp.exp(x)),
    sp.atan(x / y) + sp.asin(x * y),
    sp.sqrt(1 + sp.cbrt(x + y)) + sp.sqrt(2) * sp.root(y, 5),
    V(x * y) * V(x).diff(x, 2) + V(V(y)),
    W(x, y).diff(x) / W(y, x) + W(x, x + y),
]


@pytest.mark.parametrize(
    "shape", [(3, 4, 5), (40, 64, 30), (30, 65, 40), (4, 2048, 3), (4, 2500, 3), (0, 3, 2), (3, 0, 2)]
)
def test_matrix_products_are_exact(shape):
    residues, (i, j, k) = Residues(P, 0, 1), shape
    left, right = P - 1 - residues.random(i, j) % 3, P - 1 - residues.random(j, k) % 3
    assert (residues.matmul(left, right) == left.astype(object) @ right.astype(object) % P).all()


def test_a_null_space_is_complete_and_in_echelon_form():
    residues = Residues(P, 0, 1)
    matrix = residues.matmul(residues.random(40, 4), residues.random(4, 7))
    basis, first = residues.nullspace(matrix)
    assert not residues.matmul(matrix, basis).any()
    assert first.tolist() == (basis != 0).argmax(axis=0).tolist() == [0, 1, 2]


def test_work_beyond_the_effort_is_refused_before_it_starts():
    with pytest.raises(TooLarge):
        Series(Residues(P, 0, 1), 40, 12)


def test_a_kernel_of_series_annihilates_to_every_order():
    series = Series(residues := Residues(P, 0, 1), 3, 3)
    matrix = series.matmul(residues.random(series.size, 6, 2), residues.random(series.size, 2, 5))
    basis = series.kernel(matrix)
    assert residues.rank(basis[0]) == 3
    assert not series.matmul(matrix, basis).any()


def expansion_at(field, generators, order):
    point = Point([field.generator(x), field.generator(y), *generators], 1, 1)
    series = Series(point.residues, 2, order)
    start = series.affine([point.values(field(x)), point.values(field(y))], np.identity(2, dtype=int))
    return Expansion(point, series, {x: start[:, 0], y: start[:, 1]})


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=str)
def test_coefficients_are_the_derivatives_that_sympy_gives(expr):
    field = Field([x, y], [expr])
    orders = Series(Residues(P, 0, 1), 2, 3).monomials.exponents.tolist()
    derivatives = [field(reduce(sp.diff, [x] * i + [y] * j, expr)) for i, j in orders]
    expansion = expansion_at(field, [g for d in derivatives for g in d.generators], 3)
    found = Formulas(field, [field(expr)], [x, y]).expand(expansion)[:, 0].tolist()
    scaled = [c * math.factorial(i) * math.factorial(j) % expansion.series.prime for c, (i, j) in zip(found, orders)]
    assert scaled == [expansion.point.values(d) for d in derivatives]


@pytest.mark.parametrize("expr", [*EXPRESSIONS, W(x, x).diff(x, 2) * y**6], ids=str)
def test_expanding_commutes_with_differentiating(expr):
    """The higher derivatives of arbitrary functions are drawn on demand here, and must still fit together."""
    field = Field([x, y], [expr])
    value, slopes = Formulas(field, [field(expr)], [x, y]), Jacobian(field, [field(expr)], [x, y], [x, y])
    expansion = expansion_at(field, [*value.generators, *slopes.formulas.generators], 5)
    gradient = expansion.series.gradient(value.expand(expansion))[..., 0]
    assert gradient.all()
    assert (gradient == slopes.expand(expansion)[: len(gradient), 0]).all()
