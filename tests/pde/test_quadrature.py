"""Antiderivatives against numerical integration of the integrand as it was typed."""

import mpmath
import pytest
import sympy as sp
from sympy import Rational, asin, atan, cos, exp, log, sin, sqrt, tan

from helmholtz.algebra.domain import region
from helmholtz.algebra.field import Field
from helmholtz.errors import Undecided
from helmholtz.pde.quadrature import antiderivative, potential

x, y, z, a, b, c = sp.symbols("x y z a b c")
W, V = sp.Function("W"), sp.Function("V")
r = sqrt(x**2 + y**2 + z**2)

ELEMENTARY = [
    (a * x**3 + y) / (b + 1),
    1 / (x + y / b),
    x**3 / ((x - y) ** 3 * (x + a)),
    1 / (x**2 + a * x + b),
    1 / (x**2 + 5 * a * x + b),
    1 / (a - b * x**2),
    (x**5 + 1) / (x**2 + y**2) ** 2,
    x / (x**4 + a),
    1 / (x**4 + 1),
    x**2 / (x**4 + 5 * x**2 + 2),
    x**2 / (x**4 + x**2 + 2),
    1 / (x**3 + a),
    x / (x**3 - 2),
    x**a,
    x**a * log(x),
    x * (x + y**2) ** (-1 / a),
    (x + y) ** Rational(-5, 3) * x**2,
    x * (1 + x**2) ** a,
    log(x + y / b),
    x * log(x) ** 2,
    log(x + 1) / x**2,
    1 / (x * log(x)),
    log(x**2 + a),
    atan(x),
    x * atan(x / a),
    asin(x),
    x * asin(x) / sqrt(1 - x**2),
    log(x + sqrt(x**2 + 1)),
    x**2 * exp(a * x) * sin(b * x),
    x * exp(-(x**2)) + exp(-a * x),
    exp(sqrt(x)),
    exp(1 / x) / x**3,
    exp(x + exp(x)),
    sin(x) ** 4 * cos(x - y),
    x * sin(x) * cos(a * x),
    sin(log(x)),
    tan(x),
    tan(x) ** 2,
    tan(x + y),
    1 / cos(x),
    1 / cos(x) ** 3,
    1 / sin(x),
    cos(x) / sin(x) ** 3,
    x / cos(x) ** 2,
    1 / (1 + cos(x)),
    1 / (2 + cos(x)),
    1 / (1 + 2 * cos(x)),
    1 / (2 * a + cos(x)) ** 2,
    1 / (a + sin(x) ** 2),
    sin(x) / (1 + cos(x) ** 2),
    cos(x) / (1 + sin(x) ** 2),
    1 / (1 + tan(x)),
    1 / (1 + exp(x)),
    1 / sp.cosh(x),
    sp.tanh(a * x) ** 3,
    1 / sqrt(c**2 - x**2),
    sqrt(1 - x**2 / c**2),
    (1 - x**2 / c**2) ** Rational(-3, 2),
    sqrt(x**2 + a * x + b),
    1 / sqrt(a - b * x**2),
    (1 + x**2 + y**2) ** Rational(-3, 2),
    x / sqrt(1 - x**4),
    z / r**3,
    1 / r,
    z / ((x**2 + y**2) * r),
    x * z / ((x**2 + y**2) * r),
    1 / (r * (r + z)),
    1 / (x * sqrt(x**2 + a)),
    1 / (x * sqrt(9 * a - x**2)),
    1 / (x * sqrt(100 * x**2 - 1)),
    1 / (x * sqrt(x + a)),
    1 / (x * sqrt(x**3 + 1)),
    sqrt(x) / (1 + x),
    1 / (1 + sqrt(x)),
    1 / sqrt(x * (1 - x)),
    sqrt((1 + x) / (2 - x)),
    sqrt(1 + exp(x)),
    sin(x) / sqrt(a + b * cos(x)),
    cos(x) / sqrt(1 + sin(x) ** 2),
    sin(x) / sqrt(1 + cos(x) ** 2),
    1 / (x ** Rational(1, 3) + 1),
    1 / (x**2 * sqrt(a + b / x - y / x**2)),
    1 / (x * (1 + x**a)),
    (3 * x**2 + 1) / ((x**3 + x) ** 2 + 1),  # beyond the ansatz: SymPy finds it
]


def setting(*expressions):
    field = Field([x, y, z], expressions)
    return field, *map(field, expressions)


def assert_integrates(field, integrand, result):
    fixed = {s: field.anchor[s].evalf(25) for s in (y, z, a, b, c)}
    start = field.anchor[x].evalf(25)
    end = start + Rational(1, 200)
    ends = [result.expr().subs(fixed).subs(x, point).evalf(25) for point in (start, end)]
    assert all(value.is_real for value in ends)
    expected = mpmath.quad(sp.lambdify(x, integrand.subs(fixed), "mpmath"), [float(start), float(end)])
    assert float(ends[1] - ends[0]) == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.parametrize("integrand", ELEMENTARY, ids=str)
def test_elementary_integrals_are_closed_real_and_right(integrand):
    field, f = setting(integrand)
    assert_integrates(field, integrand, antiderivative(f, x, unevaluated=False))


@pytest.mark.parametrize(
    "primitive",
    [
        W(x) ** 2,
        W(x) * V(x).diff(x) * x,
        V(x - y) + V(a * x),
        V(x, y).diff(y) * y,
        W(x) ** (1 / a),
        (x + W(y)) ** (2 - 1 / a),
        log(W(x)) + 1 / W(x),
        W(x).diff(x) ** 2 * W(x),
        V(r),
        sin(W(x)) * exp(V(x)),
        exp(sp.Integral(W(z), (z, 1, x))) * V(x),
        sp.Integral(W(z), (z, 1, x)) ** 2,
        atan(W(x)),
    ],
    ids=str,
)
def test_arbitrary_functions(primitive):
    field, f = setting(primitive.diff(x))
    assert antiderivative(f, x, unevaluated=False) == field(primitive)


def test_the_discriminant_is_reported_as_an_assumption():
    field, f = setting(1 / (x**2 + a * x + b))
    assert region(field, [antiderivative(f, x)]) == [field(4 * b - a**2)]


def test_a_square_discriminant_needs_no_assumption():
    field, f = setting(1 / (x**2 + y**2))
    assert region(field, [antiderivative(f, x)]) == []


def test_unused_candidates_stay_out_of_the_field():
    field, f = setting(x / (x**2 + a) ** 2 + x / sqrt(b + x**2))
    before = len(field.ring.generators)
    antiderivative(f, x)
    assert len(field.ring.generators) == before


@pytest.mark.parametrize("hard", [exp(x**2), W(x), sin(x) / x, 1 / (x**5 + x + 3), 1 / sqrt(1 + x**3)], ids=str)
def test_a_hard_term_does_not_spoil_the_others(hard):
    easy = x * cos(x) + 1 / (x + 1) + x * exp(x**2)
    _, f, g, h = setting(easy + hard, easy, hard)
    with pytest.raises(Undecided):
        antiderivative(f, x, unevaluated=False)
    assert not (antiderivative(f, x) - antiderivative(g, x) - antiderivative(h, x)).diff(x)
    assert len(antiderivative(f, x).expr().atoms(sp.Integral)) == 1


@pytest.mark.parametrize("integrand", [exp(x) / (x - 1), exp(x) * sqrt(1 - 2 * x), exp(x**2)], ids=str)
def test_an_unevaluated_integral_starts_where_the_integrand_is_real(integrand):
    field, f = setting(integrand)
    assert_integrates(field, integrand, antiderivative(f, x))


@pytest.mark.parametrize(
    "function",
    [
        a / r,
        x * atan(y / x) + z * log(x**2 + y**2),
        y * atan(x / y) + x * atan(y / x),
        z * log(r + x) + y * log(r - x),
        1 / (x - y) ** 2 + 1 / (y - z) ** 2 + 1 / (x - z) ** 2,
        exp(x - y) + exp(y - z) + exp(z - x),
        V(x - y) + W(y - z) + V(x, z),
        cos(x - y) * z + y * exp(x * y),
        y * sp.Integral(exp(z**2), (z, 1, x)),
    ],
    ids=str,
)
def test_potentials(function):
    field, *components = setting(*(function.diff(s) for s in (x, y, z)))
    result = potential(dict(zip((x, y, z), components)))
    assert not (result - field(function)).depends_on(x, y, z)


@pytest.mark.parametrize(("argument", "weight"), [(x - y, 1), (r, 1), (r, r), (x**2 + y**2, a)], ids=str)
def test_an_arbitrary_force_law_gives_one_integral(argument, weight):
    _, *components = setting(*(weight * W(argument) * argument.diff(s) for s in (x, y, z)))
    (integral,) = potential(dict(zip((x, y, z), components))).expr().atoms(sp.Integral)
    assert integral.limits[0][2] == argument


def test_a_form_that_is_not_closed_has_no_potential():
    _, p, q = setting(y, -x)
    with pytest.raises(Undecided):
        potential({x: p, y: q})


def test_an_integral_over_the_derivative_of_an_arbitrary_function_stays_unevaluated():
    typed = 1 / V(x).diff(x)
    integrand = Field([x], [typed])(typed)
    assert antiderivative(integrand, x).diff(x) == integrand


@pytest.mark.parametrize(
    ("integrand", "where", "end"),
    [
        (x * exp(x) / (1 + cos(x)) ** 2, [x > 4, x < 6], 5),
        (exp(x) / (x**2 - 6 * x + Rational(89, 10)), [x > 4], 5),
        (exp(1 / x), [x < 0], -3),
    ],
    ids=str,
)
def test_an_unevaluated_integral_crosses_no_pole(integrand, where, end):
    result = antiderivative(Field([x], [integrand], where)(integrand), x).expr()
    for integral in result.atoms(sp.Integral):
        s, lower, _ = integral.limits[0]
        along = sp.lambdify(s, integral.function, "mpmath")
        value, error = mpmath.quad(along, [lower, end], error=True)
        assert error < 1e-8 * abs(value) < 1
    assert result.has(sp.Integral)


def test_an_integral_up_to_an_argument_starts_on_its_side_of_the_pole():
    field = Field([x, y], [force := W(x - y) / (x - y)], [x < y])
    result = antiderivative(field(force), x)
    assert [i.limits[0][1] for i in result.expr().atoms(sp.Integral)] == [-1]
    assert region(field, [result]) == [field(y - x)]


def test_a_convergent_integral_is_not_split_into_divergent_ones():
    s = sp.Symbol("s")
    typed = sp.Integral((exp(s) - 1) / s, (s, 0, x))
    assert abs(Field([x], [typed])(typed).expr().subs(x, 1).evalf() - 1.3179021514544) < 1e-9


@pytest.mark.parametrize(
    "primitive",
    [
        log(x + exp(x) + sqrt((x + exp(x)) ** 2 + 1)),
        atan(x * exp(x)),
        asin((x**3 + 2 * x) / 10) + a * x**2,
        atan(x + cos(x)) - x**3,
        log(x**2 + x + sqrt(1 + (x**2 + x) ** 2)),
    ],
    ids=str,
)
def test_the_derivative_of_a_composite_is_integrated_by_substitution(primitive):
    integrand = sp.simplify(primitive.diff(x)) if primitive.func is log else primitive.diff(x)
    field, f = setting(integrand)
    assert_integrates(field, integrand, antiderivative(f, x, unevaluated=False))


@pytest.mark.parametrize(
    ("outer", "inner"),
    [(lambda s: exp(-(s**2)), x * y), (lambda s: sin(s) / s, x**2 + x * y + y**3), (lambda s: W(s) * exp(s), x**2 * y)],
)
def test_a_potential_without_a_closed_form_is_one_integral_up_to_the_inner_function(outer, inner):
    slopes = [outer(inner) * inner.diff(v) for v in (x, y)]
    _, *form = setting(*slopes)
    found = potential(dict(zip((x, y), form))).expr()
    assert [integral.limits[0][2] for integral in found.atoms(sp.Integral)] == [inner]
    assert all(sp.simplify(found.diff(v) - slope) == 0 for v, slope in zip((x, y), slopes))
