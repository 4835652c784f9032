"""Which towers of roots are certainly fields."""

import pytest
import sympy as sp
from sympy import cbrt, cos, root, sin, sqrt

from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import doubts

x = sp.Symbol("x")


def doubts_of(expr):
    return doubts([Field([x], [expr])(expr)])


@pytest.mark.parametrize(
    "expr", [sqrt(cos(x)), sqrt(1 + sin(x)), sqrt(1 + cbrt(x)), root(1 + cbrt(1 + root(1 + x, 5)), 4)], ids=str
)
def test_nested_roots_that_are_new_raise_no_doubt(expr):
    assert not doubts_of(expr)


@pytest.mark.parametrize(
    "expr",
    [
        sqrt(1 + x + 2 * sqrt(x)),
        sqrt(3 + 2 * sqrt(2)),
        cbrt(1 + 3 * sqrt(x) + 3 * x + x * sqrt(x)),
        sqrt(1 + sin(x)) + sqrt(1 - sin(x)),  # their product is the cosine that a derivative brings in
    ],
    ids=str,
)
def test_a_root_that_denests_is_doubted(expr):
    assert doubts_of(expr)
