"""Equations of first order: how they are read, and their Lagrangians."""

import pytest
import sympy as sp

import helmholtz
from helmholtz.views.problem_file import write_problem

LOTKA = ["x' = x - x*y", "y' = x*y - y"]
x, y, q, u, k, m, t = sp.symbols("x y q x_dot k m t")


def test_state_space_form_becomes_a_second_order_system():
    answer = helmholtz.solve(["q' = p/m", "p' = -k*q"])
    assert answer.system.accelerations == {"q": -k * q / m} and answer.system.eliminated == {
        "p": m * sp.Symbol("q_dot")
    }
    assert helmholtz.verify(["q' = p/m", "p' = -k*q"], answer.lagrangians[0]).valid
    assert helmholtz.verify(["q' = p/m", "p' = -k*q"], "p*q' - p^2/(2*m) - k*q^2/2").valid


def test_coordinates_choose_the_reading(tmp_path):
    half = helmholtz.load(LOTKA, coordinates="x")
    (path := tmp_path / "half.toml").write_text(write_problem(half))
    assert helmholtz.load(path) == half
    assert sp.cancel(helmholtz.decide(half).system.accelerations["x"] - u**2 / x + (x - 1) * (x - u)) == 0
    assert helmholtz.decide(["x' = y", "y' = -x"], coordinates="x, y").system.rates == {"x": y, "y": -x}
    with pytest.raises(helmholtz.InputError, match="all or half"):
        helmholtz.load(["x' = y", "y' = z", "z' = x"], coordinates="x")


@pytest.mark.parametrize(
    "rates", [(x - x * y, x * y - y), (x * (1 - x - 2 * y), y * (2 - 3 * x - y)), (x + y * t, x**2)]
)
def test_a_lagrangian_linear_in_the_velocities(rates):
    equations = [f"x' = {rates[0]}", f"y' = {rates[1]}"]
    lagrangian, speeds = helmholtz.solve(equations).lagrangians[0], sp.symbols("x_dot y_dot")
    for z, w in zip((x, y), speeds):
        momentum = lagrangian.diff(w)
        rate = momentum.diff(t) + momentum.diff(x) * rates[0] + momentum.diff(y) * rates[1]
        assert sp.simplify(rate - lagrangian.diff(z).subs(dict(zip(speeds, rates)))) == 0
    assert helmholtz.verify(equations, lagrangian).valid and not helmholtz.verify(equations, lagrangian + x).valid


def test_a_total_derivative_is_not_regular():
    assert not helmholtz.verify(LOTKA, "x*y' + y*x'").regular


def test_an_odd_number_points_to_hamiltonize():
    with pytest.raises(helmholtz.InputError, match="hamiltonize"):
        helmholtz.solve(["x' = y*z", "y' = -x*z", "z' = x*y"])


def test_quasi_velocities_are_solved_for_where_they_can_be():
    polar = {"coordinates": "r, phi", "velocities": "a, b", "kinematics": ["r' = a", "phi' = b/r"]}
    r, w = sp.symbols("r phi_dot")
    answer = helmholtz.solve(polar, lagrangian="(a^2 + b^2)/2 - r")
    assert sp.expand(answer.system.accelerations["r"]) == r * w**2 - 1 and answer.verdict == "variational"
    with pytest.raises(helmholtz.InputError, match="relations"):
        helmholtz.decide("brackets/marble-ball")


def test_hamiltonize_finds_the_lagrangian_itself():
    answer = helmholtz.hamiltonize(["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"])
    assert answer.verdict == "hamiltonizable" and answer.system.lagrangian is not None


def test_a_root_of_an_eliminated_variable_is_real_in_the_rates():
    answer = helmholtz.solve(["x' = v", "v' = -x*sqrt(v - 3)"])
    assert answer.where == (u > 3,)
    lagrangian = answer.lagrangians[0]
    assert sp.simplify(lagrangian.diff(x) / lagrangian.diff(u, 2) + x * sp.sqrt(u - 3)) == 0
