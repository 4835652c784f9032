"""Exercises of a course in mechanics, as they are typed and as their answers are read."""

import pytest
import sympy as sp

import helmholtz
from helmholtz.reading.problems import read_problem


def test_a_potential_named_like_an_angle_is_no_coordinate():
    assert read_problem(r"H = \frac{p^2}{2m} + e\phi(x, t)").coordinates == (sp.Symbol("x"),)
    assert read_problem(r"H = \frac{p^2}{2m} - \cos(\phi)").coordinates == (sp.Symbol("phi"),)


def test_a_candidate_may_name_the_hamiltonian():
    scaling = {"integral": "p q/2 - H t"}  # its rate is -(V + q V'/2)
    assert helmholtz.integrals("H = p^2/2 - 1/(2q^2)", candidate=scaling).valid
    assert not helmholtz.integrals("H = p^2/2 - 1/q", candidate=scaling).valid


def test_beside_a_vector_r_only_its_length_is_called_r():
    def shown(square):
        return str(helmholtz.verify("r_1'' = 0, r_2'' = 0", f"r_1'^2/s + r_2'^2/s^3 + r_1/s^5, s = sqrt({square})"))

    assert "  r = sqrt(r_1^2 + r_2^2)" in shown("r_1^2 + r_2^2")
    assert "  rho = sqrt(r_1^2 + t^2)" in shown("r_1^2 + t^2")


def test_a_hamiltonian_without_a_lagrangian_is_refused_as_that():
    with pytest.raises(helmholtz.InputError, match="not solved for the momenta"):
        helmholtz.analyze("H = p c + F x")
