"""Regular members of a span are found wherever there are some, since `search` takes their absence for a no."""

import numpy as np
import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.inverse.choose import regular_members
from helmholtz.pde.system import Linear, LinearPDE, Unknown


def members(slopes):
    """The pairs (a, b) for the matrix with i*a + j*b on its diagonal."""
    x = sp.Symbol("x")
    field, a, b = Field([x]), Unknown("a", ()), Unknown("b", ())
    matrix = np.full((len(slopes),) * 2, Linear(field))
    for k, (i, j) in enumerate(slopes):
        matrix[k, k] = Linear.of(field, a) * field(i) + Linear.of(field, b) * field(j)
    pde = LinearPDE.of(field, [x], [], [matrix], [a, b])
    found = regular_members(pde, [{a: field.one}, {b: field.one}])
    return [[member.get(f, field.zero).expr() for f in (a, b)] for member in found]


@pytest.mark.parametrize("ratios", ["1 2 4 8 16 32", "1 -2 2/3 1/2 3 4 5"])
def test_regular_members_span_a_space_whose_simple_members_are_singular(ratios):
    slopes = [(0, 1), (1, 0), *((sp.Rational(r), -1) for r in ratios.split())]
    found = members(slopes)
    assert sp.Matrix(found).rank() == 2 and all(i * a + j * b for a, b in found for i, j in slopes)


def test_a_singular_space_has_no_regular_member():
    assert members([(1, 1), (0, 0)]) == []
