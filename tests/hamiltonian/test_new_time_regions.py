"""A structure holds neither where its change of time stops, nor across a jump of its Hamiltonian."""

import pytest
import sympy as sp

import helmholtz

x, y = sp.symbols("x y")
FREE = "L = (x'^2 + y'^2 + z'^2)/2"


def test_the_headline_names_the_zero_of_a_multiplier():
    answer = helmholtz.hamiltonize([f"{FREE} - z", "z' = y*x'"])  # y'' = 0, so every motion crosses y = 0
    assert answer.reducing_multiplier.subs(y, 0) == 0
    assert answer.where == (sp.Ne(y, 0),) and "(where y != 0)" in str(answer).splitlines()[0]


@pytest.mark.parametrize("constraint", ["z' = y*x'", "z' = tan(y)*x'"])
def test_but_not_a_pole_of_what_was_typed(constraint):
    answer = helmholtz.hamiltonize([FREE, constraint])
    assert answer.reducing_multiplier.has(y) and not answer.where


def test_the_headline_names_the_jump_of_a_hamiltonian():
    answer = helmholtz.hamiltonize(["x' = y", "y' = -x - y"])  # a focus has no continuous integral around it
    left, right = (answer.structure.hamiltonian.subs({x: side, y: 1}) for side in (-1e-9, 1e-9))
    assert abs(left - right) > 1 and sp.Ne(x, 0) in answer.where
