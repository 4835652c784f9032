"""An equation that is not linear in the acceleration is solved unasked only if it has one real root."""

import pytest
import sympy as sp

from helmholtz import InputError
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
