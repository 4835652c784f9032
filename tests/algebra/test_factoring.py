"""The short cut for high degrees gives what FLINT's general method does."""

import pytest
from flint import fmpq_mpoly_ctx

from helmholtz.algebra.factoring import factored

x, y = fmpq_mpoly_ctx.get(("x", "y")).gens()


@pytest.mark.parametrize(
    "poly",
    [x**200 + 1, 3 * y * x**7 * (1 - x**120) ** 2 / 2, (x**100 - 4 * y**2) * (x**40 + x**20 + 1), -(x**101) - x - 1],
)
def test_factors(poly):
    (number, parts), (expected, known) = factored(poly), poly.factor()
    assert number == expected and sorted(map(str, parts)) == sorted(map(str, known))
