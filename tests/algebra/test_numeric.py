"""Floating-point values of field elements, against SymPy's own."""

import numpy as np
import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array
from helmholtz.algebra.numeric import evaluator
from helmholtz.errors import Undecided

x, y, s = sp.symbols("x y s")
EXPRESSIONS = [
    sp.S.Zero,
    sp.pi + sp.sqrt(2),
    (x**3 - y / 7) / (1 + x * y) ** 2 / y,
    sp.tan(2 * x) + sp.exp(-x * y / 2) * sp.log(1 + y),
    sp.asin(x / 2) + sp.atan(y) + (1 + x) ** sp.Rational(2, 3) + x**y,
    sp.erf(x * y),
    sp.Integral(sp.exp(-y * s**2), (s, 1, x)),
]


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=str)
def test_values_agree_with_sympy(expr):
    evaluate = evaluator([Field([x, y], [expr])(expr)], [x, y])
    points = np.array([[0.3, 0.6, 1.4], [0.2, 1.5, 0.9]])
    expected = [float(expr.subs({x: a, y: b}).evalf()) for a, b in points.T]
    assert evaluate(points)[0] == pytest.approx(expected, rel=1e-10)
    assert evaluate(points[:, 0]) == pytest.approx(expected[:1], rel=1e-10)


def test_the_shape_is_that_of_the_elements_then_of_the_points():
    field = Field([x, y])
    matrix = array([[field(x), field.zero], [field.one, field(x / y)]])
    assert evaluator(matrix, [x, y])([6, 2]).tolist() == [[6, 0], [1, 3]]
    assert evaluator(matrix, [x, y])(np.ones((2, 4, 5))).shape == (2, 2, 4, 5)


def test_outside_the_domain_there_is_no_finite_value():
    field = Field([x], [sp.sqrt(x)])
    assert not np.isfinite(evaluator([field(sp.sqrt(x)), field(1 / (x + 1))], [x])([-1])).any()


def test_what_has_no_value_is_named():
    field = Field([x])
    with pytest.raises(Undecided, match="`values` for y"):
        evaluator([field(sp.sin(x * y))], [x])
    with pytest.raises(Undecided, match="arbitrary function V"):
        evaluator([field(sp.Function("V")(x).diff(x))], [x])
