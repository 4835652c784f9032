"""`motion` with open arguments, and the variational integrator, against closed forms and SciPy."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline

import helmholtz

DOUBLE = "x'^2 + y'^2/2 + x'*y'*cos(x - y) + 2*cos(x) + cos(y)"


def double_pendulum(_, state):
    x, y, u, v = state
    c, s = math.cos(x - y), math.sin(x - y)
    return [u, v, *np.linalg.solve([[2, c], [c, 1]], [-s * v**2 - 2 * math.sin(x), s * u**2 - math.sin(y)])]


@pytest.fixture(scope="module")
def driven():
    return helmholtz.motion("m*x'' = -lambda*x + u(t) + u'(t)", functions="u(t)")


def test_parameters_and_inputs_go_by_place_or_by_name(driven):
    assert list(map(str, driven.parameters)) == ["m", "lambda"] and len(driven.inputs) == 2
    assert driven(2, [1, 5], 2, 3, 7, 0).tolist() == [5, 2]
    assert driven(2, [1, 5], 2, 3, u_dot=np.cos, u=np.sin)[1] == pytest.approx((math.sin(2) + math.cos(2) - 3) / 2)
    table = CubicSpline([0, 1, 2], [0, 1, 4])
    bound = driven.bind({sp.Symbol("lambda"): 3, driven.inputs[0]: table}, m=1, u_dot=lambda t, state: -state[1])
    assert bound(2, [1, 5])[1] == pytest.approx(-3 + 4 - 5)
    assert pickle.loads(pickle.dumps(driven))(0, [1, 0], 1, 1, 0, 0)[1] == -1


@pytest.mark.parametrize(
    ("values", "named", "message"),
    [
        ((), {}, "needs values for m, lambda, u, u_dot"),
        ((1, 1, 0, 0, 0), {}, "too many"),
        ((1, 1, 0, 0), {"m": 2}, "m is given twice"),
        ((1, 1, 0), {"v": 2}, "v is not among"),
        ((np.sin, 1, 0, 0), {}, "m is a constant"),
        (("1", 1, 0, 0), {}, "real number"),
        ((sp.Symbol("k"), 1, 0, 0), {}, "real number"),
    ],
)
def test_wrong_arguments_are_refused(driven, values, named, message):
    with pytest.raises(helmholtz.InputError, match=message):
        driven(0, [1, 0], *values, **named)


def test_a_batch_runs_along_the_later_axes(driven):
    states = np.random.default_rng(0).uniform(-2, 2, (4, 3, 5))
    rates = helmholtz.motion(lagrangian=DOUBLE)
    assert rates(0, states) == pytest.approx(np.apply_along_axis(lambda y: double_pendulum(0, y), 0, states))
    assert driven(0, [1, 0], np.array([1, 2, 4]), 4, 0, 0)[1].tolist() == [-4, -2, -1]
    with pytest.raises(helmholtz.InputError, match="first axis"):
        rates(0, np.zeros((7, 4)))


def test_one_bad_point_does_not_spoil_a_batch():
    rates = helmholtz.motion(["x*x'' + y'' = sqrt(y)", "x'' + y'' = exp(70*y)/(1 + exp(70*y))"], coordinates="x, y")
    found = rates(0, np.transpose([[1, 4, 0, 0], [2, -1, 0, 0], [2, 16, 0, 0]]))[2]
    assert np.isnan(found[:2]).all() and found[2] == pytest.approx(3)


@pytest.fixture(scope="module")
def pendulum():
    return helmholtz.integrator(lagrangian=DOUBLE)


def test_the_energy_of_a_double_pendulum_stays_bounded_over_a_thousand_periods(pendulum):
    """Periods of its slow mode. A Runge-Kutta method of the same order and step loses most of the energy."""
    period = 2 * math.pi / math.sqrt(2 - math.sqrt(2))
    path = pendulum.simulate(1000 * period, period / 14, [0.4, 0.3, 0, 0])
    x, y, u, v = path.y
    energy = u**2 + v**2 / 2 + u * v * np.cos(x - y) + 3 - 2 * np.cos(x) - np.cos(y)
    error = abs(energy / energy[0] - 1)
    assert path.energy == pytest.approx(energy - 3) and error.max() < 2e-3
    assert error[-1400:].max() < 1.2 * error[:1400].max()


@pytest.mark.parametrize("order", [2, 4, 6])
def test_the_order(pendulum, order):
    start = [1, -0.5, 0, 0.3]
    true = solve_ivp(double_pendulum, (0, 2), start, method="DOP853", rtol=1e-13, atol=1e-13).y[:, -1]
    coarse, fine = (abs(pendulum.simulate(2, h, start, order=order).y[:, -1] - true).max() for h in (0.1, 0.05))
    assert math.log2(coarse / fine) == pytest.approx(order, abs=0.3)


def test_a_step_preserves_the_symplectic_form(pendulum):
    def step(z):
        def mass(q):
            return np.array([[2, math.cos(q[0] - q[1])], [math.cos(q[0] - q[1]), 1]])

        end = pendulum.simulate(0.5, 0.5, [*z[:2], *np.linalg.solve(mass(z), z[2:])], order=2).y[:, -1]
        return np.concatenate([end[:2], mass(end) @ end[2:]])

    z, form = np.array([1, -0.5, 0.4, 0.3]), np.kron([[0, 1], [-1, 0]], np.identity(2))
    slopes = np.transpose([(step(z + d) - step(z - d)) / 2e-5 for d in 1e-5 * np.identity(4)])
    assert slopes.T @ form @ slopes == pytest.approx(form, abs=1e-7)


def test_friction_and_a_stiff_feedback_from_the_equations_alone():
    found = helmholtz.integrator("m*x'' + 0.3*x' + sin(x) = tau(t)", initial={"x": 1, "x'": 0})
    path = found.simulate(1, 0.01, m=0.1, tau=lambda t, y: math.cos(t) - 30 * y[1])

    def rates(t, y):
        return [y[1], 10 * (math.cos(t) - 30.3 * y[1] - math.sin(y[0]))]

    true = solve_ivp(rates, (0, 1), [1, 0], method="Radau", rtol=1e-10, atol=1e-12).y[:, -1]
    assert path.y[:, -1] == pytest.approx(true, abs=1e-6)
    assert path.energy[-1] == pytest.approx(0.05 * true[1] ** 2 - math.cos(true[0]), abs=1e-6)


def test_a_lagrangian_that_is_not_quadratic():
    path = helmholtz.integrator(lagrangian="-sqrt(1 - x'^2) + x").simulate(3, 0.05, [0, 0])
    assert path.y[:, -1] == pytest.approx([math.sqrt(10) - 1, 3 / math.sqrt(10)])


def test_it_stops_where_the_lagrangian_ends():
    found = helmholtz.integrator("x'' = -abs(x)", lagrangian="(x'^2 - x^2)/2", assume="x > 0")
    with pytest.raises(helmholtz.Undecided, match=r"time 1\.6: .* outside the region") as stop:
        found.simulate(5, 0.1, [1, 0])
    assert stop.value.result.y[0] == pytest.approx(np.cos(stop.value.result.t), abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [((1, 0, [0] * 4), {}), ((1, 1e-9, [0] * 4), {}), ((1, 0.1), {}), ((1, 0.1, [0] * 4), {"order": 3})],
)
def test_what_cannot_be_simulated_is_refused(pendulum, arguments, keys):
    with pytest.raises(helmholtz.InputError):
        pendulum.simulate(*arguments, **keys)


def test_the_report_plots_the_energy_and_a_phase_portrait(tmp_path):
    helmholtz.analyze("m*x'' + x'/5 + sin(x) = tau(t)", report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert ">Energy<" in page and ">Phase portrait<" in page and "Not plotted" not in page
    assert page.count("Integrated numerically") == page.count("tau(t) = 0") == 3


@pytest.mark.parametrize("drive", ["2*tanh(u(t))", "u"])
def test_the_energy_holds_no_input(drive):
    path = helmholtz.integrator(f"3*x'' + x' + 4*x = {drive}").simulate(0.2, 0.1, [1, 0], u=1)
    assert path.energy == pytest.approx(3 * path.y[1] ** 2 / 2 + 2 * path.y[0] ** 2)
