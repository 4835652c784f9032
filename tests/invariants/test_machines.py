"""Motors, magnets and converters, against the energy that their textbooks store in them."""

import numpy as np
import pytest
from sympy import Function, Heaviside, Symbol, expand

import helmholtz
from helmholtz import expression

MAGNET = "m*x'^2/2 + L*q'^2/2 - m*g*x", "u(t)*q' - R*q'^2 - k*q'^2*x'/x^2"
BOOST = ["L*i' = E - (1 - d(t))*v", "C*v' = (1 - d(t))*i - v/R"]


@pytest.mark.parametrize(
    ("equations", "energy", "rate"),
    [
        (["m*x'' = m*g - k*i^2/x^2", "L*i' = u(t) - R*i"], *MAGNET),
        (["x' = v", "m*v' = m*g - k*i^2/x^2", "L*i' = u(t) - R*i"], *MAGNET),
        (BOOST, "L*q'^2/2 + C*q_v'^2/2 - E*q", "-q_v'^2/R"),
        (
            ["L1*i1' + M*i2' + R1*i1 = u(t)", "M*i1' + L2*i2' + R2*i2 = 0"],
            "L1*q_1'^2/2 + M*q_1'*q_2' + L2*q_2'^2/2",
            "u(t)*q_1' - R1*q_1'^2 - R2*q_2'^2",
        ),
        (
            ["J*th'' = Kt*i", "L*i' + R*i = Vs(t) - Ke*th'"],
            "J*th'^2/2 + L*q'^2/2",
            "Vs(t)*q' - R*q'^2 + (Kt - Ke)*q'*th'",
        ),
    ],
)
def test_the_power_balance_is_that_of_the_stored_energy(equations, energy, rate):
    balance = helmholtz.analyze(equations).power_balance
    assert expand(balance.energy - expression(energy)) == 0 == expand(balance.rate - expression(rate))


def test_a_converter_settles_at_its_textbook_gain():
    values = {"L": 1, "C": 1, "R": 1, "E": 3, "d": 0.25}
    path = helmholtz.integrator(BOOST).simulate(30, step=0.5, start=np.zeros(4), values=values)
    assert path.y[-1, -1] == pytest.approx(3 / (1 - 0.25), rel=1e-4)


def test_a_motor_that_is_solved_for_its_rates_shows_no_scale():
    solved = ["th' = w", "w' = (K*i - b*w)/J", "i' = (V(t) - R*i - K*w)/L"]
    assert not helmholtz.analyze(solved).manipulator.has_scale


def test_a_voltage_is_not_called_a_current():
    assert "a current" not in str(helmholtz.conditions(["m*x'' + k*x + a*v = 0", "C*v' + v/R = a*x'"]))


@pytest.mark.parametrize("name", ["xd", "Fx", "ay"])
def test_a_short_name_that_may_be_a_rate_or_a_product_is_no_signal(name):
    with pytest.raises(helmholtz.InputError, match=rf'functions = \["{name}\(t\)"\]'):
        helmholtz.load(f"x'' + a*x = {name}(t)")


@pytest.mark.parametrize("step", ["Heaviside(t - 1)", "heaviside(t - 1)", "(1 - Heaviside(1 - t))"])
def test_a_step_is_an_input_at_all_times(step):
    found = helmholtz.analyze(f"m*x'' + c*x' + k*x = F0*{step}")
    assert not found.where and expand(found.energy - expression("m*x'^2/2 + k*x^2/2")) == 0


def test_the_step_response_of_a_sympy_model():
    x = Function("x")(t := Symbol("t"))
    path = helmholtz.integrator([x.diff(t, 2) + x - Heaviside(t - 1)]).simulate(3, step=0.1, start=[0, 0])
    assert path.y[0, -1] == pytest.approx(1 - np.cos(2), abs=1e-5)


def test_a_coupled_mass_matrix_that_was_divided_out_is_not_claimed_back():
    solved = ["x'' = -2*x + y", "y'' = 3*x - 3*y"]  # as of M = [[7, 1], [1, 2]], and of diag(3, 1)
    assert "may be another integral" in str(helmholtz.analyze(solved))
