"""The constraint algorithm, against singular arcs and constrained motions that are known by hand."""

from dataclasses import replace

import pytest
import sympy as sp
from brackets_reference import formula

import helmholtz
from helmholtz.errors import CheckFailed
from helmholtz.questions import vakonomic

DOUBLE_INTEGRATOR = {"controls": "u", "kinematics": ["x' = v", "v' = u"]}


def final(**problem):
    return helmholtz.vakonomic(**problem).final_constraints


def test_the_cost_of_position_alone_leaves_only_rest():
    (part,) = final(**DOUBLE_INTEGRATOR, lagrangian="x^2/2")
    assert part.settled
    assert dict(part.values) == dict.fromkeys(["u", "p_x", "p_v", "x", "v"], 0)


def test_a_singular_arc_is_the_euler_lagrange_motion_of_the_cost():
    (part,) = final(**DOUBLE_INTEGRATOR, lagrangian="(k*x^2 + v^2)/2")
    assert part.values["u"] == part.rates["v_dot"] == formula("k*x")


def test_contradictory_constraints_leave_no_motion():
    result = helmholtz.vakonomic(**DOUBLE_INTEGRATOR, lagrangian="x")
    assert result.final_constraints == ()
    assert "no motion" in str(result)


def test_a_transcendental_constraint_is_not_called_final():
    (part,) = final(**DOUBLE_INTEGRATOR, lagrangian="1 - cos(x)")
    assert not part.settled and part.zero == (formula("sin(x)"),)


def test_the_singular_arcs_of_a_car_are_straight():
    parts = final(controls="u", kinematics=["x' = cos(a)", "y' = sin(a)", "a' = u"], lagrangian="1")
    for part in filter(lambda part: part.settled, parts):
        assert part.values.get("u") == 0 or part.values["p_x"] == part.values["p_y"] == 0
    assert any(part.values.get("u") == 0 for part in parts)
    assert all(len(part.zero) < 2 for part in parts)


def test_a_harvest_settles_at_the_golden_rule():
    """Clark's: F'(x) - c'(x) F(x)/(p - c(x)) is the discount rate, for the growth F and the unit cost c."""
    parts = final(controls="u", kinematics=["x' = x*(1 - x) - u*x"], lagrangian="-(4*x - 1)*u*exp(-t/2)")
    x = sp.Symbol("x")
    growth, cost = x * (1 - x), 1 / x
    rule = growth.diff(x) - cost.diff(x) * growth / (4 - cost) - sp.S.Half
    assert len(parts) == 2
    assert all(sp.simplify(rule.subs(x, part.values["x"])) == 0 for part in parts)


def test_a_gauge_freedom_is_arbitrary():
    (part,) = final(coordinates="x, y", lagrangian="(x' - y)^2/2")
    assert part.arbitrary == (sp.Symbol("y_dot"),)
    assert part.values["x_dot"] == sp.Symbol("y")


def test_a_regular_problem_has_none():
    assert final(**DOUBLE_INTEGRATOR, lagrangian="u^2") is None


def test_a_multiplier_as_a_coordinate_comes_out_as_the_centripetal_force():
    parts = final(coordinates="x, y, z", lagrangian="(x'^2 + y'^2)/2 + z*(x^2 + y^2 - 1)")
    (part,) = [part for part in parts if part.zero]
    point = {"x": sp.Rational(3, 5), "y": sp.Rational(4, 5), "p_y": 3}  # on the circle, at the speed 5
    assert part.settled and part.zero[0].subs(point) == 0
    assert part.values["z"].subs(point) == -sp.Rational(25, 2)


def test_no_motion_is_claimed_only_if_it_outlasts_the_rounding():
    """The two equations of (x' - y')^2/2 + a*x + b*y add up to a + b = 0."""
    doubted = helmholtz.vakonomic(lagrangian="(x' - y')^2/2 + 0.3333*x - y/3")
    assert doubted.final_constraints is None and "no motion" not in str(doubted)
    assert "whether there is any motion" in doubted.warnings[0]
    assert final(lagrangian="(x' - y')^2/2 + x/3 - y/3")
    assert final(lagrangian="(x' - y')^2/2 + 0.4142*x + y") == ()


def test_no_motion_needs_a_claim():
    *_, result = vakonomic.run(helmholtz.load(**DOUBLE_INTEGRATOR, lagrangian="x^2/2"))
    with pytest.raises(CheckFailed):
        replace(result, final_constraints=())
