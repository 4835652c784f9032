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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"m\ddot x' = -kx' - mA", "moving frame"),
        (r"m\frac{d^2x'}{dt^2} = -kx'", "moving frame"),
        (r"L = \frac12 m\dot x^2 + \frac12 m'\dot y^2", "m' may be a name"),
        (r"\frac{d}{dt}(\gamma m \dot x) = qE", "Lorentz factor"),
        (r"\dot p = -kx, p = \gamma m\dot x", "Lorentz factor"),
        (r"H = \frac{1}{2m}(p - eA)^2 + e\phi", "phi may be a charge or a potential"),
        (r"H = \frac{(p - qA)^2}{2m}", "q may be a charge or a potential"),
    ],
)
def test_what_a_book_means_otherwise_is_refused(text, cause):
    with pytest.raises(helmholtz.InputError, match=cause):
        read_problem(text, 6)


@pytest.mark.parametrize(
    ("text", "coordinates"),
    [
        (r"m\frac{dx'}{dt} = -kx", "x"),
        (r"m\ddot x = -V'(x)", "x"),
        (r"m\ddot x + \gamma m\dot x + kx = 0", "x"),
        (r"\dot p = -\gamma p - kx, p = m\dot x", "p x"),
        (r"H = \frac{p^2}{2L} + \frac{q^2}{2C} - qV", "q"),
    ],
)
def test_its_plain_neighbours_are_read(text, coordinates):
    assert read_problem(text).coordinates == sp.symbols(coordinates, seq=True)


@pytest.mark.parametrize("text", ["L = L q'^2/2 - q^2/(2C)", "L = T - V, T = L q'^2/2, V = q^2/(2C)"])
def test_an_inductance_may_share_its_letter_with_the_lagrangian(text):
    inductance, capacitance, q, current = sp.symbols("L C q q_dot")
    assert sp.expand(read_problem(text).lagrangian) == inductance * current**2 / 2 - q**2 / (2 * capacitance)


def test_an_eliminated_momentum_in_a_candidate_is_named_as_that():
    with pytest.raises(helmholtz.InputError, match=r"h was eliminated, as h = r\^2\*th'"):
        helmholtz.verify("r'' = r th'^2 - k/r^2, r^2 th' = h", "r'^2/2 + h^2/(2r^2) + k/r")


def test_a_comparison_has_no_heading_for_equations_that_it_lacks():
    shown = str(helmholtz.compare("x'^2", "x'^2 + x'"))
    assert "System" not in shown and "Coordinates: x." in shown


def test_a_candidate_in_the_speed_of_a_state_space_is_not_called_wrong():
    with pytest.raises(helmholtz.InputError, match="write v in the velocities, such as x'"):
        helmholtz.verify("x' = v, v' = -x", "v^2/2 - x^2/2")


def test_the_lagrangian_of_a_hamiltonian_leaves_its_letter_to_a_constant():
    assert "  Lambda = L*q'^2/2" in str(helmholtz.conditions("H = p^2/(2L) + q^2/2"))
