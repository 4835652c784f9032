from itertools import product

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from helmholtz.algebra.elimination import refine
from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import ParameterSpace

a, b, c, k = sp.symbols("a b c k")


def solved(equations, nonzero=(), **keys):
    field = Field([], [a, b, c, k])
    return list(
        refine(ParameterSpace(field, [a, b, c]).whole.excluding(map(field, nonzero)), map(field, equations), **keys)
    )


def test_equations_with_roots_and_no_common_zero_leave_nothing():
    root = sp.sqrt(1 + a**2)
    equations = [root * (a**3 + 5 * a + 101) - a**5 - 7 * a**2 + 13, root * (37 * a**3 - 2 * a**2) - a**4 + 31 * a + 3]
    assert sp.resultant(*(sp.expand(e * e.subs(root, -root)) for e in equations)) != 0
    assert not solved(equations)
    assert solved([root * (a**3 - 2) + (a**3 - 2) * a, root * (a**3 - 2) - a**3 + 2])


def values(equations, nonzero=()):
    found = solved(equations, nonzero)
    assert not any(branch.residual for branch in found)
    return sorted(({x: v.expr() for x, v in branch.values.items()} for branch in found), key=str)


@pytest.mark.parametrize(
    ("equations", "expected"),
    [
        ([], [{}]),
        ([a * b], [{a: 0}, {b: 0}]),
        ([k * a - 1, a * b - 2], [{a: 1 / k, b: 2 * k}]),
        ([a**2 - 2], [{a: -sp.sqrt(2)}, {a: sp.sqrt(2)}]),
        ([a**2 - k], [{a: -sp.sqrt(k)}, {a: sp.sqrt(k)}]),
        ([a**2 + a + 1], []),
        ([a**2 + b**2], [{a: 0, b: 0}]),
        ([a - 1, a - k], []),
        ([a**2 + b**2 - 5, a**2 - b**2 - 3], [{a: x, b: y} for x in (2, -2) for y in (1, -1)]),
    ],
)
def test_real_solutions(equations, expected):
    found = values(equations)
    assert len(found) == len(expected) and all(one in found for one in expected)


def test_inequations_remove_cases():
    assert values([a * b], [a]) == [{b: 0}]
    assert values([a], [a * b]) == []


def test_what_is_not_solved_is_returned():
    for equation in a**5 - a - 1, a**2 + k:
        (branch,) = solved([equation])
        assert [e.expr() for e in branch.residual] == [equation]
    assert any(branch.residual for branch in solved([a * b, b * c - 1], limit=1))


terms = st.tuples(st.integers(-2, 2), st.sampled_from([1, a, b, c, a * b, b * c, a * c, a * b * c]))
polynomials = st.lists(terms, min_size=1, max_size=3).map(lambda pairs: sp.Add(*(n * m for n, m in pairs)))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(polynomials, min_size=1, max_size=3))
def test_the_branches_hold_exactly_the_solutions_on_a_grid(equations):
    found = solved(equations)

    def holds(branch, point):
        zero = [*(v.expr() - x for x, v in branch.values.items()), *(e.expr() for e in branch.residual)]
        return all(f.expr().xreplace(point) != 0 for f in branch.nonzero) and all(e.xreplace(point) == 0 for e in zero)

    for numbers in product(map(sp.S, (-1, 0, 1, 2)), repeat=3):
        point = dict(zip((a, b, c), numbers))
        assert any(holds(branch, point) for branch in found) == all(e.xreplace(point) == 0 for e in equations)
