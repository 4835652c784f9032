"""Each cross-check passes on a right answer, fails on a spoiled one, and says when it does not apply."""

import numpy as np
import pytest
import sympy as sp
from brackets_reference import CASES

from helmholtz.checks.cross import check_multiplier, cross_check
from helmholtz.checks.trajectories import given_and_recovered
from helmholtz.hamiltonian.reduction import reduction_of
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.construction import forward_system, plain_system
from helmholtz.reading.problems import read_expression, read_problem

FREE = {"Cartan bracket", "vakonomic equations", "trajectories"}
PARTICLE = {"equations": ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)"], "constraints": ["z' = -x*y'"]}
NO_REACTION = "x'^2/2 + sqrt(1 + x^2)*(y'^2 + z'^2/x)/x'"
CHARGE = ["x'' = t*y' + y/2", "y'' = -t*x' - x/2"]


def posed(source, *texts, **keys):
    problem = read_problem(source, **keys)
    expressions = [read_expression(text, problem) for text in texts]
    system = plain_system(problem, *expressions)
    return system, Witness(*map(system.field, expressions)), problem


def outcome(source, *texts, **keys):
    """The names of the checks that pass, and of those that fail."""
    checks = cross_check(*posed(source, *texts, **keys))
    assert len(checks) == 5 and all(check.detail for check in checks)
    return tuple({check.name for check in checks if check.status == status} for status in ("passed", "failed"))


@pytest.mark.parametrize(
    ("equations", "right", "spoiled"),
    [
        (["x'' = -k*x - c*x'"], "exp(c*t)*(x'^2 - k*x^2)", "exp(2*c*t)*(x'^2 - k*x^2)"),
        (CHARGE, "x'^2 + y'^2 + t*(x*y' - y*x')", "x'^2 + y'^2 - t*(x*y' - y*x')"),
        (["x'' = -x*(1 - x'^2)^(3/2)"], "-sqrt(1 - x'^2) - x^2/2", "-sqrt(1 - x'^2) - x^2"),
        (["x'' = 0", "y'' = 0"], "x'*y'", "x'^2"),
    ],
)
def test_free(equations, right, spoiled):
    assert outcome(equations, right) == (FREE, set())
    assert outcome(equations, spoiled) == (set(), FREE)


def test_nonholonomic_bracket():
    expected = {"nonholonomic bracket", "trajectories"}
    assert outcome(PARTICLE, "x'^2 + y'^2 + z'^2") == (expected, set())
    assert outcome(PARTICLE, "x'^2 + y'^2 + 2*z'^2") == (set(), expected)


def test_the_bracket_of_integrable_constraints_is_poisson():
    source = {"lagrangian": "x'^2 + y'^2 + z'^2", "constraints": "z' = x*x'"}
    check = cross_check(*posed(source, source["lagrangian"]))[2]
    assert check.status == "passed" and "is Poisson, and the constraints are integrable" in check.detail


def test_zero_multipliers():
    assert outcome(PARTICLE, NO_REACTION) == ({"zero multipliers", "trajectories"}, set())
    assert "zero multipliers" in outcome(PARTICLE, f"{NO_REACTION} + x")[1]
    assert outcome(PARTICLE, "x'^2 + y'^2 + z'^2", zero_multipliers=True)[1] == {"zero multipliers"}


def test_dissipative():
    equations = ["x'' = -x - x'"]
    assert outcome(equations, "(x'^2 - x^2)/2", "-x'^2/2") == ({"trajectories"}, set())
    assert outcome(equations, "(x'^2 - x^2)/2", "-x'^2/2.001") == (set(), {"trajectories"})


def test_arbitrary_functions_cannot_be_integrated():
    passed, failed = outcome(["x'' = -diff(V(x), x)"], "x'^2/2 - V(x)", functions="V(x)")
    assert (passed, failed) == (FREE - {"trajectories"}, set())


@pytest.mark.parametrize(("multiplier", "status"), [("1/sqrt(1 + x^2)", "passed"), ("sqrt(1 + x^2)", "failed")])
def test_reducing_multiplier(multiplier, status):
    problem = read_problem(CASES / "chaplygin" / "particle.toml")
    bracket = reduction_of(forward_system(problem), problem).bracket
    assert check_multiplier(bracket, bracket.field(read_expression(multiplier, problem))).status == status


def test_trajectories_start_where_they_are_told_to():
    paths = given_and_recovered(*posed(["x'' = -4*x"], "x'^2/2 - 2*x^2", initial={"x": 1, "x_dot": 0}))
    for path in paths.first, paths.second:
        assert np.allclose(path[sp.Symbol("x")], np.cos(2 * paths.times), atol=1e-7)
    assert paths.times[-1] == 10 and np.allclose(paths.conserved["energy"], 2) and not paths.stand_ins


def test_stand_ins_are_stated_and_meet_the_assumptions():
    paths = given_and_recovered(*posed(["x'' = k*x"], "x'^2 + k*x^2", assume="k < 0"))
    assert paths.stand_ins[sp.Symbol("k")] < 0 and "stand-in values k = -" in paths.setting()


def test_a_motion_that_blows_up_is_followed_while_it_can_be():
    paths = given_and_recovered(*posed(["x'' = 2*x^3"], "x'^2 + x^4", initial={"x": 1, "x_dot": 1}))
    assert 0.9 < paths.times[-1] < 1 and paths.distance < 1e-5


def test_a_singular_start_is_not_a_failure():
    checks = cross_check(*posed(["x'' = -1/x^2"], "x'^2/2 + 1/x", initial={"x": 0}))
    assert checks[-1].status == "not applicable" and "initial" in checks[-1].detail
