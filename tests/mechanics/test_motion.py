"""`motion` gives the typed equations wherever they are real. The values come from `math`."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import helmholtz


@pytest.mark.parametrize(
    ("keys", "state", "last"),
    [
        ({"equations": "x'' = sqrt(x^2 - 1)"}, [-2, 0], math.sqrt(3)),
        ({"equations": "2*x'' = 2*log(x^2 - 1)"}, [-2, 0], math.log(3)),
        ({"equations": ["x'' = 0", "x'' + 2*y'' = sqrt(x*y)"]}, [-2, -8, 0, 0], 2),
        ({"equations": ["x'' = 0", "y'' = atan2(y, x)"]}, [-2, 1, 0, 0], math.atan2(1, -2)),
        ({"equations": "x'' = -tanh(100*x')"}, [0, 8], -1),
        ({"lagrangian": "x'^2/2 - x^2/2", "dissipation": "-log(cosh(100*x'))/100"}, [2, 20], -3),
        ({"lagrangian": "x'^2/2 - log(cosh(50*x))/10"}, [-30, 0], 5),
        ({"lagrangian": "x'^2/2 + sqrt(x^2 - 1)", "dissipation": "-x'^2"}, [-2, 1], -2 - 2 / math.sqrt(3)),
        ({"equations": ["x' = 1", "y' = asin(1/x)"]}, [-2, 0], -math.pi / 6),
        ({"equations": "x''' = sqrt(x*x')"}, [-2, -8, 0], 4),
        ({"lagrangian": "x'^2/2 + sqrt(x^2 - 1) + abs(x)", "forces": {"x": "3"}}, [-2, 0], 2 - 2 / math.sqrt(3)),
        ({"equations": "v' = sqrt(x*v)", "velocities": "v", "kinematics": "x' = 2*v"}, [-2, -8], 4),
    ],
)
def test_no_branch_of_a_root_is_left_out(keys, state, last):
    rates = helmholtz.motion(**keys)
    assert rates(0, state)[-1] == pytest.approx(last) and not rates.where


def test_it_is_nan_where_the_equations_are_not_real():
    assert np.isnan(helmholtz.motion("x'' = sqrt(x^2 - 1)")(0, [0.5, 0])).all()


@pytest.mark.parametrize("rate", [5, -5])
def test_the_start_chooses_the_sheet_of_a_constraint(rate):
    rates = helmholtz.motion(["x'' = 0", "z'^2 = 9 + x'^2"], initial={"x": 0, "z": 0, "x'": 4, "z'": rate})
    assert rates(0, rates.start) == pytest.approx([4, rate, 0])


def test_a_start_that_the_constraints_deny_is_refused():
    with pytest.raises(helmholtz.InputError, match="make z' = 2, and not -1"):
        helmholtz.motion(["x'' = 0", "z' = 2*x'"], initial={"x": 0, "z": 0, "x'": 1, "z'": -1})


@pytest.mark.parametrize(
    ("equations", "state", "acceleration"),
    [
        (["x'' = -tanh(100*x')", "y'' = 0", "z' = y*x'"], [0, 0, 0, 8, 0], -1),
        (["x'' = -exp(100*x)/(1 + exp(100*x))"], [10, 0], -1),
        (["x'' = exp(70*x)/(1 + exp(71*x))"], [10, 0], math.exp(-10)),
        (["cosh(100*x)*x'' = exp(100*x)"], [10, 0], 2),
    ],
)
def test_an_overflow_on_the_way_does_not_reach_the_rates(equations, state, acceleration):
    motion = helmholtz.motion(equations)
    assert motion(0, state)[list(map(str, motion.variables)).index("x_dot")] == pytest.approx(acceleration)


def test_a_tower_of_exponentials_is_not_evaluated():
    assert not np.isfinite(helmholtz.motion("x'' = exp(exp(exp(x)))")(0, [100, 0])[1])


def test_a_motion_refuses_an_equation_that_its_constraint_contradicts():
    with pytest.raises(helmholtz.InputError, match="contradict the constraint"):
        helmholtz.motion(["x'' = 0", "y'' = 0", "z'' = 1", "z' = y*x'"])


def test_a_right_hand_side_keeps_the_order_of_its_state_and_arguments():
    def rhs(t, y, m, k, F):
        return [y[1], (F - k * (y[0] - y[2])) / m, y[3], k * (y[0] - y[2])]

    start, args = [0.1, 0.2, 0.3, 0.4], (2, 3, 5)
    f = helmholtz.motion(helmholtz.load(rhs), initial="y_0 = 1, y_1 = 2, y_2 = 3, y_3 = 4")
    assert f(0, start, *args) == pytest.approx(rhs(0, start, *args)) and f.start == (1, 2, 3, 4)
    assert f(0, np.transpose([start] * 3), *args)[:, 2] == pytest.approx(rhs(0, start, *args))
    path = helmholtz.integrator(rhs).simulate(0.2, 0.02, start, m=2, k=3, F=5)
    assert path.y[:, -1] == pytest.approx(solve_ivp(rhs, (0, 0.2), start, args=args, rtol=1e-9).y[:, -1], rel=1e-5)


def test_the_entries_of_a_parameter_vector_keep_their_order(tmp_path):
    (path := tmp_path / "a.jl").write_text("f(u, p, t) = [u[2], (-p[3]*u[2] - p[2]*u[1])/p[1]]")
    assert list(helmholtz.motion(path)(0, [1, 2], 4, 2, 3)) == [2, -2]


def test_an_input_alone_on_its_side_is_no_name_of_an_energy():
    f = helmholtz.motion(["x' = v", "y' = w", "v' - x*w^2 = 0", "(1 + x^2)*w' + 2*x*v*w = tau(t)"])
    assert list(f(0, [1, 0, 0, 0], 4)) == [0, 0, 0, 2]


def test_typed_state_space_keeps_its_order_in_every_verb():
    equations, state = ["a' = b", "b' = -4*a", "c' = d", "d' = -9*c"], [1.0, 2.0, 3.0, 4.0]
    found = helmholtz.analyze(equations, degree=0)
    assert list(helmholtz.motion(equations)(0, state)) == list(helmholtz.motion(found)(0, state)) == [2, -4, 4, -27]
    path = helmholtz.integrator(equations).simulate(0.5, step=0.01, start=state)
    assert path.y[0, -1] == pytest.approx(np.cos(1) + np.sin(1))


def test_a_typed_saturation():
    f = helmholtz.motion("x'' = max(-1, min(2, -3*x))")
    assert [f(0, [x, 0])[1] for x in (-5, 0.25, 5)] == [2, -0.75, -1]
    with pytest.raises(helmholtz.InputError, match="bound in max or min is too large"):
        helmholtz.motion("x'' = max(x, -1e20)")


def test_terms_that_cancel_under_a_constraint_cost_no_digits():
    """With w = x + 2 z^2 this is w'' = 0 and (4 + w^6) y'' = -3 w^5 w' y'."""
    lagrangian, constraint = "z'^2/2 + (x' + 4*z*z')^2/2 + y'^2/2", "z' = y'*(2*z^2 + x)^3/2"
    rates = helmholtz.motion(lagrangian=lagrangian, constraints=[constraint], dependent="z_dot")
    w, w_dot, y_dot, z = -1.25, 1.5, -0.25, -7.5
    state = {"x": w - 2 * z**2, "y": 0, "z": z, "x_dot": w_dot - 2 * z * y_dot * w**3, "y_dot": y_dot}
    found = dict(zip(map(str, rates.variables), rates(0, [state[x.name] for x in rates.variables])))
    assert found["y_dot"] == pytest.approx(-3 * w**5 * w_dot * y_dot / (4 + w**6), rel=1e-6)
