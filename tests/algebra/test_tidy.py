"""Short forms: equal to what was typed at numerical points, and no longer than the textbook's."""

import tomllib
from pathlib import Path

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Rational, asin, atan, cos, cosh, exp, log, sin, sinh, sqrt, tan, tanh

from helmholtz.algebra.field import Field
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.search import ShortForms
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.views.printing import with_primes

t, x, y, z, u, v, w = VARIABLES = sp.symbols("t x y z u v w")
a, b, c, g, k, m1, m2, l1, l2 = sp.symbols("a b c g k m1 m2 l1 l2")
VELOCITIES = (u, v, w)
W = sp.Function("W")
CASES = Path(__file__).parents[2] / "cases"
DOUBLE_PENDULUM = (
    (m1 + m2) * l1**2 * u**2 / 2
    + m2 * l2**2 * v**2 / 2
    + m2 * l1 * l2 * u * v * cos(x - y)
    + (m1 + m2) * g * l1 * cos(x)
    + m2 * g * l2 * cos(y)
)
HEAVY_TOP = a * (u**2 + v**2 * sin(x) ** 2) / 2 + c * (w + v * cos(x)) ** 2 / 2 - k * cos(x)
KEPLER = m1 * (u**2 + x**2 * v**2) / 2 + g * m1 * m2 / x


def tidied(expr):
    return tidy(Field(VARIABLES, [expr])(expr), VELOCITIES)


def length(expr):
    """After SymPy has evaluated every product again, as it does on reading."""
    return sp.count_ops(expr.doit())


def value(field, expr):
    return expr.xreplace({s: field.anchor[s].evalf(40) for s in expr.free_symbols}).evalf(40)


def assert_equal_and_real(field, result, expr):
    found, expected = value(field, result), value(field, expr)
    assert found.is_real
    assert abs(found - expected) < 1e-18 * (1 + abs(expected))


@pytest.mark.parametrize(
    "expr",
    [
        cos(x) ** 2,
        cos(a * t + b),
        sin(2 * x),
        u * tan(x),
        u * tan(x - y),
        exp(t * (a + b)),
        exp(x - y),
        cosh(x),
        tanh(a * x),
        a / cosh(x) ** 2,
        x ** (k + 1),
        (u + W(x)) ** (2 - 1 / a),
        k / sqrt(x**2 + y**2 + z**2),
        k * x / (x**2 + y**2 + z**2) ** Rational(3, 2),
        sqrt(c**2 - u**2),
        (c**2 - u**2) ** Rational(-3, 2),
        log(u / v),
        (u + x / b) * log(u + x / b),
        (u + x**2 + a) ** 3,
        (w + v * cos(x)) ** 2,
        u**2 - x**2,
        u**2 / 2 - g / (x - y) ** 2 - k / (y - z) ** 2 - c / (x - z) ** 2,
        asin(u / c),
    ],
    ids=str,
)
def test_standard_forms_come_back_as_typed(expr):
    assert tidied(expr) == expr


@pytest.mark.parametrize(
    "expr",
    [
        DOUBLE_PENDULUM,
        HEAVY_TOP,
        HEAVY_TOP.subs({a: 2, c: 3}),
        KEPLER,
        a * (u * cos(z) + v * sin(x) * sin(z)) ** 2 + b * (v * sin(x) * cos(z) - u * sin(z)) ** 2,
        u**2 + v**2 + (y * u + x * v) ** 2,
        u**2 / 2 - k * (1 - exp(-a * x)) ** 2,
        u**2 / 2 - a * (x - y) ** 3 - a * (y - z) ** 3 - (x - y) ** 2 - (y - z) ** 2,
        u**2 / 2 - 1 / (x**2 + y**2) - 1 / (x**2 + z**2) + x**2,
        u**2 / 2 + (1 - k) / sqrt((x + k) ** 2 + y**2) + k / sqrt((x - 1 + k) ** 2 + y**2),
        u**2 / 2 - k * (sqrt(x**2 + y**2) - a) ** 2 / 2 + g * y,
        exp(2 * t) * (u**2 - x**2) + exp(-2 * t) * (v**2 - y**2),
        sin(x - y) * (2 * u**2 + cos(x - y) * v**2) / (1 + sin(x - y) ** 2),
        u * atan(u / a) - a * log(u**2 + a**2) / 2,
        u * sinh(x) + v * tanh(y),
    ],
    ids=str,
)
def test_textbook_forms_are_matched(expr):
    field = Field(VARIABLES, [expr])
    result = tidy(field(expr), VELOCITIES)
    assert_equal_and_real(field, result, expr)
    assert length(result) <= 1.2 * length(expr)


@pytest.mark.parametrize("lagrangian", [DOUBLE_PENDULUM, HEAVY_TOP, KEPLER, m1 * l1 * (l1 * u**2 / 2 + g * cos(x))])
def test_a_lagrangian_reads_kinetic_minus_potential(lagrangian):
    at_rest = dict.fromkeys(VELOCITIES, 0)
    terms = sp.Add.make_args(tidied(lagrangian))
    assert all(term.subs(at_rest) in (0, term) for term in terms)
    assert any(not term.has(*VELOCITIES) for term in terms)


def test_no_square_is_invented():
    expr = 3 * u**2 / 2 + u * v + 3 * v**2
    assert not any(p.base.is_Add for p in tidied(expr).atoms(sp.Pow))


def test_results_behave_as_ordinary_expressions():
    result, point = tidied(HEAVY_TOP), {s: Rational(i + 2, 7) for i, s in enumerate(sp.ordered(HEAVY_TOP.free_symbols))}
    assert sp.expand(result.diff(v) - HEAVY_TOP.diff(v)) == 0
    assert sp.expand(result.subs(point) - HEAVY_TOP.subs(point)) == 0
    assert sp.lambdify(list(point), result)(*map(float, point.values())) == pytest.approx(float(HEAVY_TOP.subs(point)))


def test_a_long_chain_keeps_its_springs():
    q, rates = sp.symbols("q1:41"), sp.symbols("u1:41")
    springs = [(q[i] - q[i + 1]) ** 4 for i in range(39)]
    expr = sum(r**2 for r in rates) / 2 - k * sum(springs) / 4
    result = tidy(Field([*q, *rates], [expr])(expr), rates)
    assert {p for p in result.atoms(sp.Pow) if p.exp == 4} == set(springs)


@pytest.mark.parametrize("path", sorted(CASES.glob("free/*.toml")), ids=lambda path: path.stem)
def test_known_lagrangians_stay_short_when_printed_and_read_again(path):
    problem = read_problem(path)
    for text in tomllib.loads(path.read_text(encoding="utf-8"))["expect"].get("lagrangians", []):
        known = read_expression(text, problem)
        field = EvolutionSpace.of(problem, known).field
        again = read_expression(with_primes(tidy(field(known), list(map(dot, problem.coordinates)))), problem)
        assert field(again) == field(known)
        assert sp.count_ops(again) <= 1.5 * sp.count_ops(known)


LEAVES = [
    *(x, y, u, v, a, b, Rational(1, 2), sp.Integer(-3), x - y, u + x / b, 1 / x, 1 / (x - y), 1 / (a**2 - u**2)),
    *(sin(x), cos(x), cos(x - y), sin(x + 2 * y), tan(y), 1 / cos(x), sin(a * t + b), 1 / (2 + cos(y))),
    *(exp(x), exp(-x), exp(a * t - y), exp(x / 2), cosh(x), tanh(y), exp(1 / (a + 1)), exp(1 / (a + 2))),
    *(sqrt(x), x**a, y**-a, x ** Rational(-2, 3), sqrt(a**2 - u**2), 1 / sqrt(x**2 + y**2), (a - u) ** b, sqrt(2)),
    *(log(x), log(y), log(a - u), log(a + u), log(2), log(sqrt(a) - u), log(sqrt(a) + u), atan(-x / a), asin(-u)),
    *(sqrt(1 - sin(x)), sqrt(1 + sin(x)), sqrt(1 + exp(x)), sp.Abs(x - y), sp.pi),
]
products = st.lists(st.sampled_from(LEAVES), min_size=1, max_size=3).map(lambda factors: sp.Mul(*factors))
sums = st.lists(products, min_size=1, max_size=3).map(lambda terms: sp.Add(*terms))
expressions = st.builds(lambda p, q, n, r: p * q**n + r, products, sums, st.sampled_from([1, 1, 2, -1]), products)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(expressions)
def test_random_expressions_keep_their_value_and_leave_the_field_alone(expr):
    try:
        field = Field(VARIABLES, [expr])
    except (InputError, Undecided):
        assume(False)
    element, before = field(expr), (len(field.ring.generators), len(field.signs))
    result = tidy(element, VELOCITIES)
    assert (len(field.ring.generators), len(field.signs)) == before
    assert_equal_and_real(field, result, expr)
    # The search must be right by itself, not only after the check that guards it.
    search = ShortForms(element, VELOCITIES)
    assert_equal_and_real(field, search.writer.write(search.shortest(element)), expr)
    assert tidy(element, VELOCITIES) == result
