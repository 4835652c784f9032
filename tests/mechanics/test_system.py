"""However a motion is stated, it is one kind of system. The values are worked by hand."""

import math

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError
from helmholtz.mechanics.construction import forward_system, plain_system, system_of
from helmholtz.reading.problems import read_problem

IN_A_SPEED = {"coordinates": "x", "velocities": "v", "kinematics": {"x": "2*v"}}
# Each states x'' = -x/3, beside the rate of x in its own variables.
OSCILLATORS = {
    "equation": ({"equations": ["3*x'' + x = 0"]}, "x_dot"),
    "Lagrangian": ({"lagrangian": "3*x'^2/2 - x^2/2"}, "x_dot"),
    "first order": ({"equations": ["3*x' = p", "p' = -x"]}, "p/3"),
    "speeds": ({**IN_A_SPEED, "equations": ["6*v' = -x"]}, "2*v"),
    "quasi-velocities": ({**IN_A_SPEED, "lagrangian": "6*v^2 - x^2/2"}, "2*v"),
    "known force": ({**IN_A_SPEED, "lagrangian": "6*v^2", "forces": {"x": "-x"}}, "2*v"),
}
t, x, y = sp.symbols("t x y")


@pytest.mark.parametrize("name", OSCILLATORS)
def test_every_statement_gives_the_same_motion(name):
    keys, rate = OSCILLATORS[name]
    system = system_of(read_problem(keys))
    flow, read = system.flow, system.read
    assert system.jets.independent == (t,) and tuple(flow.components) == system.space.variables
    assert flow[x] == read(sp.sympify(rate)) and flow(flow[x]) == read(-x / 3)
    if "lagrangian" in keys and system.is_free:
        assert system.energy == flow[x] ** 2 * 3 / 2 + read(x**2 / 2)


def test_a_higher_order_has_its_lower_derivatives_as_variables():
    system = system_of(read_problem(["2*x''' = y - x'", "y' = x''"], 3))
    u, a, jerk, snap = sp.symbols("x_dot x_ddot x_dddot x_ddddot")
    assert set(system.jets.dependent) == {x, y} and set(system.speeds) == {x, u, a, y}
    assert system.flow[u] == system.field(a) and system.read(jerk) == system.flow[a] == system.field((y - u) / 2)
    with pytest.raises(InputError, match="x_ddddot is no variable of the state"):
        system.read(snap)


def test_a_lagrangian_that_fixes_no_motion_is_a_system_only_for_those_who_ask():
    problem = read_problem({"lagrangian": "(x' + y')^2 - x^2"})
    assert not forward_system(problem).is_regular
    with pytest.raises(InputError, match="singular"):
        system_of(problem)
    with pytest.raises(InputError, match="not quasi-velocities"):
        plain_system(read_problem(OSCILLATORS["quasi-velocities"][0]))


def test_a_mass_may_cancel_a_factor_of_its_denominator():
    rates = helmholtz.motion("1/sinh(x) + (x''*cosh(x) + x'^2*sinh(x))/(x'*cosh(x)) = 0")(0, [1, 2])
    assert rates[1] == pytest.approx(-2 / math.sinh(1) - 4 * math.tanh(1))
