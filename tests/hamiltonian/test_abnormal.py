"""Abnormal extremals of the classical distributions."""

import pytest
import sympy as sp

import helmholtz

FLAT = "(x'^2 + y'^2)/2"


def steered(*kinematics, cost="(u^2 + v^2)/2", controls="u, v"):
    return helmholtz.vakonomic(controls=controls, kinematics=list(kinematics), lagrangian=cost)


@pytest.mark.parametrize(
    "kinematics",
    [("x' = u", "y' = v", "z' = x*v"), ("x' = u*cos(a)", "y' = u*sin(a)", "a' = v"), ("x' = y + v", "y' = u")],
)
def test_contact_and_controllable_linear_systems_have_none(kinematics):
    result = steered(*kinematics)
    assert result.abnormal == () and result.to_dict()["abnormal"] == []


def test_martinet_s_line_is_also_normal_at_constant_speed():
    (line,) = helmholtz.vakonomic(lagrangian=FLAT, constraints="z' = y^2*x'/2").abnormal
    assert line.values["y"] == 0 and list(map(str, line.arbitrary)) == ["x_dot"]
    assert (line.goh, line.strict, dict(line.normal_rates)) == (True, False, {"x_ddot": 0})


def test_martinet_s_line_is_not_divided_away():
    (line,) = helmholtz.vakonomic(lagrangian=FLAT, constraints="2*z' = y^2*x'", coordinates="z, y, x").abnormal
    assert line.values["y"] == 0


def test_martinet_s_line_is_strict_if_the_metric_varies_across_it():
    (line,) = helmholtz.vakonomic(lagrangian="(1 + y)^2*x'^2 + y'^2", constraints="z' = y^2*x'/2").abnormal
    assert line.strict and not line.exceptions


def test_liu_and_sussmann_s_are_strict():
    parts = steered("x' = u", "y' = (1 - x)*v", "z' = x^2*v").abnormal
    assert {part.values["x"] for part in parts} == {0, 2}
    assert all(part.strict and part.goh and part.values["u"] == 0 for part in parts)


def test_engel_s_follow_one_line_field():
    (part,) = helmholtz.vakonomic(lagrangian=FLAT, constraints=["z' = x*y'", "w' = z*y'"]).abnormal
    assert part.values["y_dot"] == 0 and part.goh and part.strict is False


def test_cartan_s_leave_in_every_direction_and_solve_pontryagin_s_equations():
    x, y, u, v = sp.symbols("x y u v")
    rates = {"x": u, "y": v, "z": x * v, "a": x**2 * v / 2, "b": x * y * v}
    parts = steered(*(f"{name}' = {rate}" for name, rate in rates.items())).abnormal
    assert any({"u", "v"}.isdisjoint(part.values) for part in parts)
    h = sum(sp.Symbol(f"p_{name}") * rate for name, rate in rates.items())
    for part in parts:
        values = {sp.Symbol(name): value for name, value in part.values.items()}
        motion = {s: part.rates.get(f"{s}_dot", sp.Symbol(f"{s}_dot")) for s in h.free_symbols - values.keys()}
        defects = [h.diff(u), h.diff(v)]
        for name in rates:
            p = sp.Symbol(f"p_{name}").subs(values)
            defects.append(sum(p.diff(s) * rate for s, rate in motion.items()) + h.diff(sp.Symbol(name)))
        assert part.goh and all(sp.cancel(defect.subs(values)) == 0 for defect in defects)


def test_a_kernel_of_the_bracket_fails_goh_s_condition():
    (part,) = steered("x' = u", "y' = v", "a' = w", "z' = x*v", controls="u, v, w", cost="u^2 + v^2 + w^2").abnormal
    assert part.goh is False and list(map(str, part.arbitrary)) == ["w"]


def test_an_arbitrary_function_ends_with_its_condition():
    parts = steered("x' = u", "y' = v", "z' = f(x, y)*v").abnormal
    assert parts and all(part.zero and not part.settled for part in parts)


def test_straight_lines_on_appell_s_cone_are_abnormal():
    parts = helmholtz.vakonomic(lagrangian="x'^2 + y'^2 + z'^2", constraints="z' = sqrt(x'^2 + y'^2)").abnormal
    assert any(part.settled and len(part.arbitrary) == 1 and part.goh is None for part in parts)


def test_what_is_not_settled_is_said_beside_the_motion():
    """The fields are independent but where a transcendental equation holds."""
    result = steered("x' = u", "y' = v", "z' = (exp(x) + cos(x) - x^3)*v")
    assert result.abnormal and not any(part.settled for part in result.abnormal)
    assert "could not be solved further" in " ".join(result.text().split())


def test_a_part_where_the_coordinates_fail_is_called_so():
    """Heisenberg's group has no abnormal extremal, but its angle can turn on the axis."""
    polar = helmholtz.vakonomic(lagrangian="r'^2 + r^2*a'^2", constraints="z' = r^2*a'/2")
    assert [part.degenerate for part in polar.abnormal] == [True] and "only of these coordinates" in polar.text()
    (pole,) = helmholtz.vakonomic(lagrangian="a'^2 + sin(a)^2*b'^2", constraints="c' + b'*cos(a) = 0").abnormal
    (line,) = helmholtz.vakonomic(lagrangian=FLAT, constraints="z' = y^2*x'/2").abnormal
    assert pole.degenerate and line.degenerate is False
