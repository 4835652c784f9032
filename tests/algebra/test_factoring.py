"""The short cut for high degrees gives what FLINT's general method does."""

import pytest
import sympy as sp
from flint import fmpq_mpoly_ctx

from helmholtz.algebra.factoring import factored
from helmholtz.algebra.field import Field

x, y = fmpq_mpoly_ctx.get(("x", "y")).gens()


@pytest.mark.parametrize(
    "poly",
    [x**200 + 1, 3 * y * x**7 * (1 - x**120) ** 2 / 2, (x**100 - 4 * y**2) * (x**40 + x**20 + 1), -(x**101) - x - 1],
)
def test_factors(poly):
    (number, parts), (expected, known) = factored(poly), poly.factor()
    assert number == expected and sorted(map(str, parts)) == sorted(map(str, known))


def test_a_polynomial_is_factored_alike_after_the_ring_has_grown():
    a, b = sp.symbols("a b")
    field = Field([a, b], [])
    for k in range(2, 14):
        number, parts = field(2 * a**3 - 2 * a * b**2).factors()
        assert len(parts) == 3 and field.product(f**n for f, n in parts) * number == field(2 * a * (a - b) * (a + b))
        field(sp.exp(a**k))
