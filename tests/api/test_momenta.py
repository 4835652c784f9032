"""Beside a system that does not use the name, p_x is the momentum of x."""

import pytest
import sympy as sp

import helmholtz

PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = -x*y'"}
BODY = {
    "lagrangian": "(A*w1^2 + B*w2^2 + C*w3^2)/2",
    "velocities": ["w1", "w2", "w3"],
    "brackets": {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"},
}


@pytest.mark.parametrize(
    ("problem", "conserved", "not_conserved"),
    [
        ({"lagrangian": "x'^2/2 - x^2/2"}, "p_x^2/2 + x^2/2", "p_x"),
        ({"lagrangian": "m*(r'^2 + r^2*th'^2)/2 + k/r"}, "(p_r^2 + p_th^2/r^2)/(2*m) - k/r", "p_th/r^2"),
        ({"lagrangian": "(x'^2 + y'^2)/2 + b*x*y'"}, "p_x - b*y", "p_y - b*x"),
        ({"lagrangian": "-sqrt(1 - x'^2) - x"}, "sqrt(1 + p_x^2) + x", "p_x^2/2 + x"),
        ({"equations": "0.05*th'' + 0.981*sin(th) = 0"}, "10*p_th^2 - 0.981*cos(th)", "p_th^2/2 - 19.62*cos(th)"),
        ({"equations": "-k*x = m*x''"}, "p_x^2/m + k*x^2", "p_x^2 + k*x^2"),
        ({"equations": ["2*x'' = y - x", "y - x = -3*y''"]}, "p_x + p_y", "p_x - p_y"),
        ({"equations": "m*x'' = -m*g"}, "p_x + m*g*t", "p_x - m*g*t"),
        ({"equations": "2*x'' = -x + abs(x)"}, "p_x^2/2 + x^2 - x*abs(x)", "p_x"),
        (PARTICLE, "p_y^2/(1 + x^2)", "p_y"),  # that of L on the constraints
        (PARTICLE, "p_y^2 + p_z^2", "p_z"),  # those of the whole L
        (BODY, "p_w1^2 + p_w2^2 + p_w3^2", "p_w1"),
        ({"equations": ["x' = p_x", "p_x' = -x"]}, "p_x^2 + x^2", "p_x"),
    ],
)
def test_a_candidate_integral_may_be_written_in_momenta(problem, conserved, not_conserved):
    right, wrong = (helmholtz.integrals(problem, candidate={"integral": f}) for f in (conserved, not_conserved))
    assert right.valid and not wrong.valid and not right.warnings


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"equations": "x'' = -x - x'"}, "Euler-Lagrange as typed"),
        ({"equations": ["x'' = -x + y", "y'' = 2*x"]}, "Euler-Lagrange as typed"),
        ({"equations": ["x' = v", "v' = -x - v"]}, "Euler-Lagrange as typed"),
        ({"equations": ["x' = y", "y' = z", "z' = -x"]}, "this order"),
        ({"equations": ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"]}, "constraints"),
        ({"lagrangian": "w^2/2", "velocities": ["w"], "kinematics": {"x": "w"}}, "the momenta are p_w"),
    ],
)
def test_a_momentum_that_nothing_defines_is_refused(problem, cause):
    with pytest.raises(helmholtz.InputError, match=cause):
        helmholtz.integrals(problem, candidate={"integral": "p_x"})


def test_a_candidate_hamiltonian_is_in_the_momenta_of_the_equations_as_typed():
    assert helmholtz.hamiltonize("2*x'' = -2*x", candidate={"hamiltonian": "p_x^2/4 + x^2"}).valid
    assert not helmholtz.hamiltonize("x'' = -x", candidate={"hamiltonian": "p_x^2/4 + x^2"}).valid
    with pytest.raises(helmholtz.InputError, match="p_x is a momentum"):
        helmholtz.hamiltonize(["x' = v", "v' = -x - v"], candidate={"density": "p_x"})


@pytest.mark.parametrize(
    "call",
    [
        lambda: helmholtz.verify("x'' = -x", "p_x*(x'^2 - x^2)"),
        lambda: helmholtz.verify("x'' = -x", "(x'^2 - x^2)/2", dissipation="p_x"),
        lambda: helmholtz.compare("x'^2 - x^2", "x'^2 - x^2 + p_x*x'"),
        lambda: helmholtz.analyze(lagrangian="x'^2 - x^2", other="p_x*(x'^2 - x^2)"),
        lambda: helmholtz.verify("x'' = -x", "x'^2 - x^2", assume="p_x > 0"),
        lambda: helmholtz.solve("x'' = -x - x'", factors=["p_x"]),
    ],
)
def test_a_momentum_is_no_constant_of_a_lagrangian(call):
    with pytest.raises(helmholtz.InputError, match=r"p_x .* momentum"):
        call()


def test_a_momentum_may_choose_a_region():
    problem = {"lagrangian": "x'^2", "candidate": {"integral": "x + t*abs(x')"}}
    assert helmholtz.integrals(problem, assume="p_x < 0").valid
    assert not helmholtz.integrals(problem, assume="p_x > 0").valid
    assert sp.Symbol("p_x") not in helmholtz.integrals(problem, assume="p_x > 0").system.parameters


def test_a_momentum_may_start_a_motion():
    polar = {"lagrangian": "3*(r'^2 + r^2*th'^2)/2", "initial": {"r": 2, "th": 0, "r'": 1, "p_th": 6}}
    assert helmholtz.motion(polar).start == (2, 0, 1, 0.5)
    with pytest.raises(helmholtz.InputError, match="p_x is a momentum"):
        helmholtz.motion("x'' = -x - x'", initial={"x": 1, "p_x": 1})


def test_a_declared_constant_may_be_called_like_a_momentum():
    assert helmholtz.verify("x'' = -p_x*x", "x'^2 - p_x*x^2", parameters=["p_x"]).valid


def test_a_momentum_needs_a_gauge_where_there_is_a_magnetic_term():
    with pytest.raises(helmholtz.InputError, match="gauge; give the `lagrangian`"):
        helmholtz.integrals(["m*x'' = q*B*y'", "m*y'' = -q*B*x'"], candidate={"integral": "p_x - q*B*y/2"})


def test_equations_in_state_space_form_have_momenta():
    equations = ["x' = v", "m*v' = -k*x"]
    assert helmholtz.integrals(equations, candidate={"integral": "p_x^2/m + k*x^2"}).valid
    assert not helmholtz.integrals(equations, candidate={"integral": "p_x^2 + k*x^2"}).valid
    assert helmholtz.motion(equations, values={"m": 2, "k": 1}, initial={"x": 1, "p_x": 6}).start == (1, 3)
