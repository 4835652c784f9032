from itertools import product
from random import Random

import pytest
import sympy as sp
from flint import fmpq_mpoly_ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from helmholtz.algebra.cells import is_feasible
from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import ParameterSpace
from helmholtz.algebra.real import Bounds

a, b, c, m, t = sp.symbols("a b c m t")


def components(*equations, positive=()):
    field = Field([t], [a, b, c, m, *equations])
    space = ParameterSpace(field, [a, b, c], Bounds(tuple(map(field, positive))))
    return [{f.expr() for f in part.equations(space.whole)} for part in space.whole.where(map(field, equations))]


@pytest.mark.parametrize(
    ("equations", "parts"),
    [
        ([a * b, a * c], [{a}, {b, c}]),
        ([a**2 + b**2], [{a, b}]),
        ([a**2 + a * b + b**2 + 1], []),
        ([(a - b) ** 2 + (b - 1) ** 4], [{a - 1, b - 1}]),
        ([a**2 - 2, b**2 - 2], [{a - b, b**2 - 2}, {a + b, b**2 - 2}]),
        ([a**2 - 2, b**2 + 5 - a], []),
        ([(a - m) * (m - 1), m * b], [{a - m, b}]),
        ([a - 1, a - m], []),
        ([a**2 + m], [{a**2 + m}]),
    ],
)
def test_real_components(equations, parts):
    found = components(*equations)
    assert len(found) == len(parts) and all(part in found for part in parts)


def test_assumed_signs_drop_components():
    assert components(a * (a + 1) * (a - 2) * (b**2 + m), positive=[a, m]) == [{a - 2}]


factors = st.sampled_from([a, b, c, a - 1, a - b, b + c, a * b - 1, a**2 + c**2, a**2 - c, a**2 + b**2 - 1])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(factors, min_size=1, max_size=3).map(sp.prod), min_size=1, max_size=3))
def test_components_have_the_same_points(equations):
    parts = components(*equations)
    for point in (dict(zip((a, b, c), values)) for values in product((-1, 0, 1), repeat=3)):
        is_held = any(all(f.xreplace(point) == 0 for f in part) for part in parts)
        assert is_held == all(f.xreplace(point) == 0 for f in equations)


def test_a_tiny_open_set_is_found_and_a_touching_one_is_not():
    x, y = fmpq_mpoly_ctx.get(("x", "y")).gens()
    square = (x - 1000) ** 2 + (3 * y - x) ** 2
    assert is_feasible([1 - 10**12 * square])
    assert not is_feasible([-square])
    assert not is_feasible([1 - x**2 - y**2, x * y - 1])


def test_many_curved_equations_with_one_common_zero():
    rng, point = Random(0), [a - 2, 3 * b + 1, 3 * c - 1]
    monomials = sorted(sp.itermonomials([a, b, c], 3), key=str)
    equations = [sum(f * rng.randint(1, 9) * m for f in point for m in rng.sample(monomials, 4)) for _ in range(7)]
    assert components(*map(sp.expand, equations)) == [set(point)]


def test_the_bounds_leave_what_is_real():
    assert components(a**2 + sp.exp(m)) == []
    assert components(a**2 + b**2 - 1, positive=[a * b - 1]) == []
    assert components(a**2 + b**2 - 1, positive=[2 * a * b - 1 + sp.Rational(1, 10**9)]) == [{a**2 + b**2 - 1}]
    assert components(a**2 - 2, b**2 - 3, positive=[a + b - 4]) == []
    assert components(a**2 - b**2 * c, positive=[-c]) == [{a, b}]  # the handle of Whitney's umbrella
