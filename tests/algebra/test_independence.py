"""What is certainly not zero: towers of roots, values of arbitrary functions, and functions on relations."""

import pytest
import sympy as sp
from sympy import cbrt, cos, root, sin, sqrt

from helmholtz.algebra.domain import region
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import doubts, is_nonzero
from helmholtz.algebra.matrices import array, is_regular
from helmholtz.algebra.relations import Relations
from helmholtz.errors import Undecided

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


F, s = sp.Function("F"), sp.Symbol("s")


@pytest.mark.parametrize(
    "zero",
    [
        sp.Integral(F(s).diff(s), (s, 0, x)) - F(x) + F(0),
        F(sin(x) / (1 + cos(x))) - F((1 - cos(x)) / sin(x)),
        F(sp.erf(x) + sp.erfc(x)) - F(1),
        2 * sp.Integral(F(s) * sp.Integral(F(x), (x, 0, s)), (s, 0, x)) - sp.Integral(F(s), (s, 0, x)) ** 2,
    ],
    ids=str,
)
def test_invented_values_prove_no_identity_false(zero):
    value = Field([x], [zero])(zero)
    with pytest.raises(Undecided):
        is_nonzero(value)
    with pytest.raises(Undecided):
        is_regular(array([[value]]))


def test_integrals_of_arbitrary_functions_are_still_told_from_zero():
    for expr in sp.Integral((1 + s) * F(s), (s, 0, x)) - F(x), x * sp.exp(sp.Integral(F(s).diff(s) / s, (s, 1, x))):
        assert is_regular(array([[Field([x], [expr])(expr)]]))


def test_two_relations_reduce_their_own_consequences_to_zero():
    field = Field(coordinates := sp.symbols("x y z"))
    a, b, c = map(field, coordinates)
    relations = Relations([a**2 + b**2 + c**2 - 1, a + b + c], coordinates)
    assert not any(map(relations.is_nonzero, [a**2 + b**2 + c**2 - 1, 2 * (a * b + b * c + c * a) + 1]))
    assert relations.is_nonzero(a - b)


def test_a_lone_function_may_vanish_on_the_relations():
    field = Field(coordinates := (x, y := sp.Symbol("y")))
    circle = Relations([field(x**2 + y**2 - 1)], coordinates)
    assert circle.is_nonzero(field(y * sin(x)))
    with pytest.raises(Undecided):
        circle.is_nonzero(field(sp.log(x**2 + y**2)))


def test_the_angle_of_a_point_on_the_negative_axis_is_pi():
    field = Field([x], assume=[x < 0])
    assert field(sp.atan2(sin(x) ** 2 + cos(x) ** 2 - 1, x, evaluate=False)) == field(sp.pi)


def test_a_polynomial_without_real_roots_bounds_no_region():
    for inside, bounds in (1 - sp.exp(x) + sp.exp(2 * x), 0), (1 + x - x**2, 1):
        field = Field([x], [sp.log(inside)])
        assert len(region(field, [field(sp.log(inside))])) == bounds


def test_a_matrix_with_no_value_on_one_side_is_given_up():
    entry = 1 / (sqrt(1 + abs(x)) - sqrt(1 + x))
    with pytest.raises(Undecided, match="denominator vanished"):
        is_regular(array([[Field([x], [entry])(entry)]]))
