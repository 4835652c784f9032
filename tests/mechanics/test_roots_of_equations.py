"""An equation that is not linear in the acceleration is solved unasked only if it has one real root."""

import numpy as np
import pytest
import sympy as sp

from helmholtz import InputError, motion
from helmholtz.mechanics.branches import on_branch
from helmholtz.reading.problems import read_problem

x, a = sp.symbols("x x_ddot")


def test_real_roots_without_a_real_formula_count_too():
    equation = "(x'' + x)*(x''^3 - 3*x'' + 1) = 0"  # the cubic has the roots 2 cos(2 pi k/9) for k = 1, 2, 4
    with pytest.raises(InputError, match="Other real roots"):
        on_branch(read_problem(equation))
    assert on_branch(read_problem(equation, branch=1))[0].equations == (a + x,)


def test_complex_roots_do_not():
    assert on_branch(read_problem("(x'' + x)*(x''^2 + 1) = 0"))[0].equations == (a + x,)


@pytest.mark.parametrize("side", [1, -1])
def test_a_square_root_is_undone_only_where_it_is_positive(side):
    rates = motion(f"sqrt(x'') = {side}*x")
    assert list(rates(0, [3 * side, 0])) == [0, 9] and np.isnan(rates(0, [-3 * side, 0])).all()


def test_a_square_root_that_is_nowhere_positive_has_no_root():
    problem = read_problem("sqrt(x'') = -1 - x^2")
    assert on_branch(problem) == (problem, ())


def test_a_root_that_squaring_brings_in_is_no_branch():
    assert list(motion("sqrt(x'') + x'' = x")(0, [6, 0])) == pytest.approx([0, 4])
    with pytest.raises(InputError, match=r"\(2\)"):  # at x = -3/16, both 1/16 and 9/16 solve it
        on_branch(read_problem("x'' - sqrt(x'') = x"))
