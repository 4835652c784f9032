"""Proofs that one inequality follows from others."""

import pytest
import sympy as sp
from sympy import cos, sin

from helmholtz.algebra.domain import region
from helmholtz.algebra.field import Field
from helmholtz.algebra.signs import is_implied

x, y, A, B, C, R, a, m = sp.symbols("x y A B C R a m")
D = m * R**2
ROUTH = A * C + A * D * sin(x) ** 2 + m * C * (R * cos(x) - a) ** 2
CHAPLYGIN = C * (A + D) * (B + D) + D * ((A - B) * (C + D) * sin(y) ** 2 + (A + D) * (B - C)) * sin(x) ** 2


@pytest.mark.parametrize(
    "positive, known, follows",
    [
        (2 + cos(x), [], True),
        (1 + sp.sqrt(2) * cos(x), [], False),
        (1 - x, [1 - x**2], True),
        (1 - 2 * x**2, [1 - x**2], False),
        (A - B * sin(x) ** 2, [A, B], False),
        (A - B * sin(x) ** 2, [A, B, A - B], True),
        ((x * y - 1) ** 2 + x**2 - sp.Rational(1, 10**6), [], False),
        (ROUTH, [A, C, R, a, m], True),
        (ROUTH, [C, R, a, m], False),
        (CHAPLYGIN, [A, B, C, R, m], True),
    ],
)
def test_an_inequality_is_implied_only_if_it_follows(positive, known, follows):
    """The last ones are determinants of the masses of rolling balls."""
    field = Field([x, y])
    assert is_implied(field(positive), list(map(field, known))) is follows


@pytest.mark.parametrize(
    "argument, is_always_positive",
    [(y + sp.sqrt(1 + y**2), True), (sp.sqrt(1 + y**2) - y, True), (2 * y + sp.sqrt(1 + y**2), False)],
)
def test_a_logarithm_needs_no_condition_that_always_holds(argument, is_always_positive):
    field = Field([y], [sp.log(argument)])
    assert (not region(field, [field(sp.log(argument))])) == is_always_positive
    assert all(argument.subs(y, value) > 0 for value in (-9, 0, 9)) == is_always_positive
