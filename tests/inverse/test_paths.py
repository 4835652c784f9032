"""Lagrangians with the same paths, checked with plain SymPy."""

import pytest
import sympy as sp

import helmholtz

x, y, z = q = sp.symbols("x y z")
u, v, w = speeds = sp.symbols("x_dot y_dot z_dot")
LENS = ["x'' = x*y'^2", "y'' = -x*x'*y'"]
METRIC = {"paths": True, "form": "mechanical"}
POINT = dict(zip((*q, *speeds), (0.7, 0.4, 1.3, 0.9, 0.35, 0.6)))


def excess(lagrangian, forces):
    """The given accelerations less those of the Lagrangian, over the velocities."""
    n = len(forces)
    p, rates = sp.Matrix([lagrangian.diff(s) for s in speeds[:n]]), sp.Matrix(speeds[:n])
    pushed = sp.Matrix([lagrangian.diff(c) for c in q[:n]]) - p.jacobian(q[:n]) * rates
    own = p.jacobian(rates).subs(POINT).solve(pushed.subs(POINT))
    return [float(((f - g) / s).subs(POINT)) for f, g, s in zip(forces, own, rates)]


def assert_has_paths(result, forces):
    assert result.lagrangians
    for lagrangian, time in zip(result.lagrangians, result.time_changes, strict=True):
        rate = float(time.rate.subs(POINT))
        assert excess(lagrangian, forces) == pytest.approx([rate] * len(forces))
        if time.factor is not None:
            growth = sum(time.factor.diff(c) * s for c, s in zip(q, speeds)) / time.factor
            assert float(growth.subs(POINT)) == pytest.approx(rate)


def test_a_surface_of_revolution_has_mobility_two():
    result = helmholtz.solve(LENS, **METRIC)
    assert result.freedom == {"constants": 2} and len(result.lagrangians) == 2
    assert_has_paths(result, [x * v**2, -x * u * v])


def test_straight_lines_in_any_time_have_the_largest_mobility():
    result = helmholtz.solve([f"{c}'' = (x'^3 + y)*{c}'" for c in q], **METRIC)
    assert result.freedom == {"constants": 10}
    assert_has_paths(result, [(u**3 + y) * s for s in speeds])


def test_one_equation_gives_the_half_plane():
    result = helmholtz.solve("y*y'' + y'^2 + 1 = 0", time="x", **METRIC)
    assert sp.simplify(result.lagrangians[0] - (u**2 + v**2) / (2 * y**2)) == 0
    assert helmholtz.decide(result).verdict == "variational"


def test_dini_s_second_metric_is_found_for_any_functions():
    result = helmholtz.solve(lagrangian="(f(x) + g(y))*(x'^2 + y'^2)", **METRIC)
    assert result.freedom == {"constants": 2} and len(result.lagrangians) == 2


def test_circles_are_the_paths_of_a_finsler_metric_only():
    circles = ["x'' = -y'*sqrt(x'^2 + y'^2)", "y'' = x'*sqrt(x'^2 + y'^2)"]
    assert "Douglas" in helmholtz.decide(circles, **METRIC).reason
    assert_has_paths(helmholtz.solve(circles, paths=True), [-v * sp.sqrt(u**2 + v**2), u * sp.sqrt(u**2 + v**2)])


def test_graphs_without_a_lagrangian_have_no_finsler_metric():
    """Douglas's y'' = y^2 + z^2, z'' = y."""
    assert (
        helmholtz.decide(["x'' = 0", "y'' = (y^2 + z^2)*x'^2", "z'' = y*x'^2"], paths=True).verdict == "not-variational"
    )


def test_the_fifth_painleve_equation_is_metrisable_without_its_last_two_terms():
    fifth = "y'' = (1/(2*y) + 1/(y - 1))*y'^2 - y'/x + (y - 1)^2*y/x^2 + c*y/x + d*y*(y + 1)/(y - 1)"
    strata = helmholtz.classify(fifth, time="x", unknowns="c,d", **METRIC).strata
    (yes,) = [s for s in strata if s.verdict == "variational"]
    assert set(map(str, yes.zero)) == {"c", "d"} and yes.freedom == {"constants": 2} and yes.lagrangians


@pytest.mark.parametrize(
    ("candidate", "valid"),
    [("exp(x^2)*(x'^2 + y'^2)", True), ("exp(x^2/2)*sqrt(x'^2 + y'^2)", True), ("exp(x)*(x'^2 + y'^2)", False)],
)
def test_verify(candidate, valid):
    assert helmholtz.verify(LENS, candidate, paths=True).valid is valid


def test_verify_takes_the_lagrangian_of_the_graphs():
    assert helmholtz.verify("y'' = -y", "y'^2 - y^2", paths=True).valid


def test_conditions_are_liouville_s_four():
    assert len(helmholtz.conditions(LENS, **METRIC).conditions) == 4


@pytest.mark.parametrize(
    ("equations", "keys", "cause"),
    [
        (["x'' = -x", "y'' = -y"], {}, "the speed"),
        (["x'' = t*y'^2", "y'' = 0"], {}, "the time"),
        (["x'' = 0", "y'' = 0", "z' = x*y'"], {}, "constraints"),
        (LENS, {"dissipative": True}, "dissipative"),
        (LENS, {"form": "natural"}, "natural"),
    ],
)
def test_what_has_no_meaning_is_refused(equations, keys, cause):
    with pytest.raises(helmholtz.InputError, match=cause):
        helmholtz.decide(equations, paths=True, **keys)


@pytest.mark.parametrize(
    ("equation", "keys", "plane"),
    [
        ("y'' = 6*y^2 + x", {}, "x y"),
        ("y'' = 6*y^2 + t", {}, "t y"),
        ("x'' = 6*x^2", {}, "t x"),
        ("y'' = 6*y^2 + x", {"parameters": "x"}, "t y"),
    ],
)
def test_one_equation_is_over_x_unless_that_has_another_role(equation, keys, plane):
    result = helmholtz.decide(equation, **keys, **METRIC)
    assert tuple(result.system.coordinates) == sp.symbols(plane) and f"({plane.replace(' ', ', ')})" in result.text()


def test_the_friction_of_a_graph_may_hold_an_absolute_value():
    found = helmholtz.decide(lagrangian="y'^2/2", dissipation="-abs(y')^3/3", paths=True)
    assert found.verdict == "variational"  # as all paths in a plane are


def test_a_length_stands_for_its_square():
    assert helmholtz.decide(lagrangian="sqrt(x'^2 + y'^2)/y", **METRIC).freedom == {"constants": 6}
    assert helmholtz.decide(lagrangian="sqrt(x'^2 + y'^2) + x*y'", **METRIC).verdict == "not-variational"


def test_two_equations_take_no_lagrangian_of_the_graphs():
    assert not helmholtz.verify(["x'' = 0", "y'' = 0"], "y'^2", paths=True).valid


def test_the_round_metric_is_found_from_the_graphs_of_its_great_circles():
    result = helmholtz.solve("y'' = 2*(1 + y'^2)*(x*y' - y)/(1 + x^2 + y^2)", time="x", **METRIC)
    assert sp.cancel(result.lagrangians[0] * (1 + x**2 + y**2) ** 2 / (u**2 + v**2)).is_number


def test_a_randers_metric_leaves_out_the_zeros_of_its_length():
    result = helmholtz.solve(["x'' = -y*y'*sqrt(x'^2 + y'^2)", "y'' = y*x'*sqrt(x'^2 + y'^2)"], paths=True)
    null = {y: sp.sqrt(2), u: -1, v: 0}
    assert result.lagrangians[0].subs(null) == 0
    assert any(a.subs(null) is sp.false for a in result.assumptions if isinstance(a, sp.Ne))
