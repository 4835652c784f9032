"""The differential field, against SymPy's derivatives and high-precision values."""

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Rational, atan, cos, cosh, exp, log, sin, sinh, sqrt, tan, tanh

from helmholtz.algebra.domain import region
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import doubts, is_nonzero
from helmholtz.algebra.matrices import array, determinant, inverse, is_regular
from helmholtz.errors import InputError, Undecided

x, y, a = sp.symbols("x y a")
V = sp.Function("V")
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

leaves = st.sampled_from([x, y, a, x + y, 2 * x, x / 2, x - y, sp.S(2), Rational(1, 3)])
atoms = st.one_of(
    leaves,
    *(leaves.map(f) for f in (sin, cos, tan, exp, tanh, atan)),
    *(leaves.map(lambda e, f=f: f(1 + e**2)) for f in (log, sqrt, sp.cbrt, lambda e: e**a)),
)
expressions = st.recursive(
    atoms,
    lambda parts: st.tuples(parts, parts, st.sampled_from("+-*/")).map(
        lambda p: {"+": p[0] + p[1], "-": p[0] - p[1], "*": p[0] * p[1], "/": p[0] / (2 + p[1] ** 2)}[p[2]]
    ),
    max_leaves=4,
)


def value(field, expr):
    return expr.evalf(60, subs={s: field.anchor[s] for s in (x, y, a)})


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sin(2 * x), 2 * sin(x) * cos(x)),
        (cos(x - y), cos(x) * cos(y) + sin(x) * sin(y)),
        (cos(x), 1 - 2 * sin(x / 2) ** 2),
        (sin(x + sp.pi / 3), sin(x) / 2 + sqrt(3) * cos(x) / 2),
        (tan(x) ** 2 + 1, cos(x) ** -2),
        (exp(x + y), exp(x / 2) ** 2 * exp(y)),
        (tanh(x), 1 - 2 / (exp(2 * x) + 1)),
        (cosh(x) ** 2 - sinh(x) ** 2, sp.S.One),
        (sqrt(4 + 4 * x**2), 2 * sqrt(1 + x**2)),
        (sqrt(6) * x, (sqrt(2) + sqrt(3)) ** 2 * x / 2 - 5 * x / 2),
        (sqrt(x**2 + 2 * x + 1), sp.Abs(x + 1)),
        (sqrt(1 - sin(x) ** 2), sp.Abs(cos(x))),
        (log(x * y**2), log(x) + 2 * log(y)),
        (x ** (a + 1), x * exp(a * log(x))),
        (4**x, exp(2 * x * log(2))),
        (exp(x / (x + 1)), sp.E * exp(-1 / (x + 1))),
        (sp.asinh(x), log(x + sqrt(x**2 + 1))),
        (cos(sp.asin(x) + y), sqrt(1 - x**2) * cos(y) - x * sin(y)),
        (V(x * (y + 1)), V(x * y + x)),
    ],
)
def test_identities_are_seen(left, right):
    field = Field([x, y], [left, right])
    assert field(left) == field(right)


@pytest.mark.parametrize(
    "zero",
    [
        log(1 - cos(x)) + log(1 + cos(x)) - 2 * log(sin(x)),
        sqrt(1 - sin(x)) * sqrt(1 + sin(x)) - cos(x),
        sqrt(2 + 2 * cos(2 * x)) * sqrt(1 + cos(x)) - 2 * sqrt(2) * cos(x) * cos(x / 2),
        atan(x) + atan(1 / x) - sp.pi / 2,
        4 * atan(Rational(1, 5)) - atan(Rational(1, 239)) - sp.pi / 4,
        sp.erf(x) + sp.erfc(x) - 1,
        sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2),
        sin(50 * x) - 2 * sin(25 * x) * cos(25 * x) + 0 * sin(x),
        sqrt(x + 1 + 2 * sqrt(x)) - 1 - sqrt(x),
    ],
)
def test_a_relation_that_is_missed_is_never_called_non_zero(zero):
    element = Field([x], [zero])(zero)
    if element:
        assert doubts([element])
        with pytest.raises(Undecided):
            is_nonzero(element)


@quick
@given(expressions, expressions)
def test_zero_test_agrees_with_evaluation(f, g):
    field = Field([x, y], [f, g, expanded := sp.expand(f * g, trig=True)])
    difference = field(f) - field(g)
    assert abs(value(field, difference.expr()) - value(field, f - g)) < 1e-40
    if not doubts([difference]):
        assert bool(difference) == (abs(value(field, f - g)) > 1e-40)
    assert field(expanded) == field(f) * field(g)


@quick
@given(expressions)
def test_derivatives_agree_with_sympy(f):
    field = Field([x, y], [f])
    assert abs(value(field, field(f).diff(x).diff(y).expr()) - value(field, f.diff(x, y))) < 1e-40


@quick
@given(expressions)
def test_inverse_and_substitution(f):
    field = Field([x, y], [f])
    assume(field(f))
    assert field(f) * field(f).inverse() == 1
    assert abs(value(field, field(f).subs({x: field(3 * y)}).expr()) - value(field, f.subs(x, 3 * y))) < 1e-40


def test_branches_follow_the_assumptions():
    field = Field([x], [sp.Abs(x), sqrt(x**2)], [x < 0])
    assert field(sp.Abs(x)) == field(sqrt(x**2)) == -field(x)
    assert region(field, []) == [-field(x)]


def test_no_real_point_is_bad_input():
    with pytest.raises(InputError, match="no real point"):
        Field([x], [sqrt(-1 - x**2)])


def test_hidden_division_by_zero_is_bad_input():
    with pytest.raises(InputError, match="zero"):
        Field([x], [1 / (sin(x) ** 2 + cos(x) ** 2 - 1)])


def test_matrices_agree_with_sympy():
    matrix = sp.Matrix([[2, cos(x - y), 0], [cos(x - y), a, sqrt(x)], [0, sqrt(x), 1]])
    field = Field([x, y], list(matrix))
    entries = array([list(map(field, row)) for row in matrix.tolist()])
    assert determinant(entries) == field(matrix.det())
    assert (inverse(entries) @ entries).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert is_regular(entries)
    assert not is_regular(array([[field(1 - cos(x)), field(sin(x))], [field(sin(x)), field(1 + cos(x))]]))


@quick
@given(st.lists(st.tuples(st.fractions(-3, 3, max_denominator=4), *[st.integers(0, 3)] * 3), max_size=12))
def test_polynomials_come_back_as_sympy_would_build_them(terms):
    polynomial = sp.Add(*(sp.S(c) * x**i * y**j * a**k for c, i, j, k in terms))
    assert Field([y, x])(polynomial).expr() == polynomial
    waves = sp.Add(*(sp.S(c) * sin(x) ** i * cos(y) ** (j % 2) * sin(y) ** j * a**k for c, i, j, k in terms))
    assert Field([y, x])(waves).expr() == waves


@pytest.mark.parametrize("degree", [2, 3, 4, 5])
def test_a_denominator_with_a_root_cancels(degree):
    root = x ** Rational(1, degree)
    field = Field([x, y], [root])
    divisor, quotient = field(y + root), field(1 + y * root ** (degree - 1))
    assert not ((divisor * quotient) / divisor).denominator
