"""Forces of constraints that are left in the equations, and currents."""

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError
from helmholtz.reading.problems import read_problem

MOTOR = ["J*th'' = K*i - b*th'", "L*i' = u(t) - R*i - K*th'"]


def same(found, expected):
    return sp.simplify(found - helmholtz.expression(expected)) == 0


@pytest.mark.parametrize(
    ("equations", "accelerations", "reactions"),
    [
        ("x'' = -2*N*x; y'' = N - g; y' = 2*x*x'", {"x": "-2*x*(g + 2*x_dot**2)/(1 + 4*x**2)"}, {}),
        ("x'' = -2*lambda(t)*x; y'' = lambda(t) - g; y = x^2", {"x": "-2*x*(g + 2*x_dot**2)/(1 + 4*x**2)"}, {}),
        (
            "x1'' = g - T/m1; x2'' = g - T/m2; x1 + x2 = l",
            {"x1": "g*(m1 - m2)/(m1 + m2)"},
            {"T": "2*g*m1*m2/(m1 + m2)"},
        ),
        ("m*x'' = m*g*s - f; I*th'' = f*R; x' = R*th'", {"th": "m*g*s*R/(I + m*R**2)"}, {"f": "I*m*g*s/(I + m*R**2)"}),
        (
            "x'' = 0; y'' = mu*x; z'' = mu; z' + x*y' = 0",
            {"x": "0", "y": "-x*x_dot*y_dot/(1 + x**2)"},
            {"mu": "-x_dot*y_dot/(1 + x**2)"},
        ),
        ("x'' = lambda1; y'' = lambda2 - lambda1; z'' = 3 - lambda2; y = x; z = y", {"x": "1"}, {"lambda2": "2"}),
    ],
)
def test_a_reaction_is_eliminated(equations, accelerations, reactions):
    system = helmholtz.conditions(equations).system
    assert system.accelerations.keys() == accelerations.keys()
    assert all(same(system.accelerations[x], f) for x, f in accelerations.items())
    assert all(same(system.eliminated[x], f) for x, f in reactions.items())


def test_a_coordinate_that_a_constraint_gives_outright_goes():
    problem = read_problem("r'' - r*th'^2 = g*cos(th) - T; r^2*th'' + 2*r*r'*th' = -g*r*sin(th); r = l")
    assert not problem.constraints and same(problem.equations[0], "l**2*th_ddot + g*l*sin(th)")
    assert same(problem.definitions[sp.Symbol("T")], "g*cos(th) + l*th_dot**2")


def test_which_name_is_the_reaction_is_never_guessed():
    equations = "x'' = a - b; y'' = 2*a - b; x + y = 0"
    with pytest.raises(InputError, match="--reactions"):
        read_problem(equations)
    assert same(read_problem(equations, reactions="b").definitions[sp.Symbol("b")], "3*a/2")
    assert read_problem("x'' = -k*x; y'' = -k*x; y' = x'").parameters == (sp.Symbol("k"),)
    with pytest.raises(InputError, match="Lagrange multiplier"):
        read_problem("L = (x'^2 + y'^2)/2 - y + lambda*(x^2 + y^2 - 1)")
    with pytest.raises(InputError, match="miss the holonomic"):
        read_problem("x'' = -T*x; y'' = -T*y - 1; x^2 + y^2 = 1; x(0) = 1; y(0) = 1")


def test_a_current_is_the_rate_of_a_charge():
    assert read_problem(MOTOR) == read_problem(["J*th'' = K*q' - b*th'", "L*q'' = u(t) - R*q' - K*th'"])
    assert "i = q'    (a current: the rate of a charge)" in str(helmholtz.conditions(MOTOR))
    assert helmholtz.verify(MOTOR, "J*th'^2/2 + L*i^2/2 + K*th*i + u(t)*q", "-b*th'^2/2 - R*i^2/2").valid
    speaker = read_problem("x'' = B*i - x; L*i' + Q/C = -B*x'; Q' = i")
    assert list(map(str, speaker.coordinates)) == ["x", "Q"] and not speaker.constraints
    assert read_problem(MOTOR[0], constraints=MOTOR[1]).constraints


@pytest.mark.parametrize(
    "equations",
    [
        ["th' = w", "2*w' = 3*i - w", "5*i' = u(t) - 7*i - 3*w"],
        ["2*w' = 3*i - w", "5*i' = u(t) - 7*i - 3*w"],
        ["a' = b", "b' = 3*c/2 - b/2", "c' = u(t)/5 - 7*c/5 - 3*b/5"],
    ],
)
def test_a_motor_in_state_space_form_gets_its_charge(equations):
    form = helmholtz.analyze(equations).manipulator
    assert form.mass / form.mass[0, 0] == sp.diag(1, sp.Rational(5, 2))
    assert form.coriolis[1, 0] / form.mass[0, 0] == sp.Rational(3, 2)


def test_the_infected_are_no_current():
    with pytest.raises(helmholtz.InputError, match="second order"):
        helmholtz.analyze(["S' = 1 - b*S*I", "I' = b*S*I - g*I"])


def test_a_constant_input_outlasts_solving_for_the_accelerations():
    form = helmholtz.analyze("x'' = (u - x*x'^2)/(1 + x^2)").manipulator
    assert form.inputs == (sp.Symbol("u"),) and form.gravity.is_zero_matrix


def test_an_assumption_follows_a_coordinate_that_is_eliminated():
    level = "m*x'' = -k*x; m*y'' = N - m*g; y = 1"
    assert read_problem(level, assume=["y > 0", "x > y"]).assume == (sp.Symbol("x") > 1,)
    with pytest.raises(InputError, match="cannot hold"):
        read_problem(level, assume="y < 0")


def test_a_constraint_at_which_an_equation_vanishes_is_named():
    with pytest.raises(InputError, match="a constraint gives r = 0"):
        read_problem("r'' - r*th'^2 = g*cos(th) - T; r^2*th'' + 2*r*r'*th' = -g*r*sin(th); r = 0")
    with pytest.raises(InputError, match="starting value"):
        read_problem("m*r'' = -G*M*m/r^2; r = 3")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x'' = -N*x; sin(x) = 0", "no equation of motion is left"),
        ("x'' = N + 1/x'; y'' = 0; x' = 0", "divides by zero"),
    ],
)
def test_constraints_that_leave_no_motion_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_problem(text)
