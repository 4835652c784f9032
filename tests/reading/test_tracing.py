"""Python functions and matrices as problems."""

import math
import random
from functools import partial
from math import cos
from numbers import Real

import numpy as np
import pytest
import scipy.sparse
import sympy as sp

import helmholtz
from helmholtz.errors import InputError

x, v, k, theta = sp.symbols("x x_dot k theta")


def pendulum(y, t, b, c):
    theta, omega = y
    return [omega, -b * omega - c * np.sin(theta)]


def torque(angle):
    return -math.sin(angle) * cos(np.pi * angle)


def filled(t, y):
    rates = np.zeros(2)
    rates[0], rates[1] = y[1], torque(float(y[0]))
    return rates


def kepler(t, y, mu=2):
    r = np.asarray(y, dtype=float)[:2]
    return np.concatenate([y[2:], -mu * r / np.linalg.norm(r) ** 3])


class Arm:
    k = 3

    def mass(self, q):
        return np.array([[2, 1], [1, 2]])

    def __call__(self, t, y):
        self.last = y
        return np.r_[y[2:], np.linalg.solve(self.mass(y[:2]), -self.k * y[:2])]


@pytest.mark.parametrize(
    ("function", "keys", "accelerations"),
    [
        (pendulum, {"args": (0.25, 5)}, {"theta": "-theta_dot/4 - 5*sin(theta)"}),
        (pendulum, {"args": (0, k)}, {"theta": "-k*sin(theta)"}),
        (pendulum, {"values": {"b": 1}, "coordinates": "x"}, {"x": "-x_dot - c*sin(x)"}),
        (partial(pendulum, b=0, c=2), {"initial": [1, 0], "cross_check": True}, {"theta": "-2*sin(theta)"}),
        (filled, {}, {"y_0": "-sin(y_0)*cos(pi*y_0)"}),
        (kepler, {}, {f"y_{j}": f"-2*y_{j}/(y_0**2 + y_1**2)**(3/2)" for j in (0, 1)}),
        (Arm(), {}, {"y_0": "y_1 - 2*y_0", "y_1": "y_0 - 2*y_1"}),
        (lambda t, y: [y[1], -y[0] * abs(y[0]) + np.cos(t)], {}, {"y_0": "cos(t) - y_0*Abs(y_0)"}),
    ],
)
def test_a_right_hand_side_is_traced(function, keys, accelerations):
    verb = helmholtz.solve if "initial" in keys else helmholtz.conditions
    read = verb(function, **keys).system.accelerations
    assert read.keys() == accelerations.keys()
    assert all(sp.simplify(read[x] - helmholtz.expression(f)) == 0 for x, f in accelerations.items())
    assert not hasattr(function, "last") or function.last.dtype == float


def test_forces_are_traced_for_the_other_verbs():
    assert helmholtz.verify(lambda t, x, v: -x, "x'^2 - x^2", coordinates="x").valid


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda t, y: [y[1], -y[0] if y[0] > 0 else 0], "branch"),
        (lambda t, y: [y[1], -y[0] * random.random()], "miss its own values"),
        (lambda t, y: [y[1], -y[0] * (2 if isinstance(t, Real) else 1)], "miss"),
        (lambda t, y: [y[1], -y[0], y[5]], "3 rate"),
    ],
)
def test_what_cannot_be_traced_is_refused(function, cause):
    with pytest.raises(InputError, match=cause):
        helmholtz.decide(function)


def test_it_is_fitted_if_it_cannot_be_traced():
    answer = helmholtz.solve(lambda t, y: [y[1], -np.interp(y[0], [-9, 9], [-9, 9])], coordinates="x")
    assert answer.verdict == "unknown" and answer.approximate.error < 1e-6


def test_the_length_of_a_state_is_never_guessed():
    with pytest.raises(InputError, match="`dimension`"):
        helmholtz.solve(lambda t, y: np.r_[y[len(y) // 2 :], -y[: len(y) // 2]])


def test_matrices():
    mass, stiffness = np.diag([2.0, 0.5]), scipy.sparse.csr_array([[3, -1], [-1, 1]])
    lagrangian = helmholtz.solve((mass, np.zeros((2, 2)), stiffness), coordinates="x, y").lagrangians[0]
    assert sp.expand(lagrangian - helmholtz.expression("x_dot**2 + y_dot**2/4 - 3*x**2/2 + x*y - y**2/2")) == 0
    assert helmholtz.load((sp.eye(1), sp.eye(1), sp.Matrix([[k]]))) == helmholtz.load(
        "q_0'' + q_0' + k*q_0 = 0", coordinates="q_0"
    )
    for wrong, cause in (
        ((mass, np.eye(3)), "2 by 2"),
        ((mass, mass * np.nan), "K: a real"),
        ((mass, 1j * mass), "real"),
    ):
        with pytest.raises(InputError, match=cause):
            helmholtz.load(wrong)


def test_forces_whose_parameters_have_no_names():
    answer = helmholtz.conditions(lambda *given: -given[1] - 3 * given[2], coordinates="x")
    assert list(answer.system.accelerations.values()) == [-x - 3 * v]


def test_a_sparse_matrix_alone_is_refused():
    with pytest.raises(InputError, match="expected text"):
        helmholtz.load(scipy.sparse.identity(2))


PLANT = np.array([[0, 1], [-2.0, -0.3]]), np.array([[0, 0], [0.5, 3]])


@pytest.mark.parametrize(
    "plant",
    [
        lambda t, x, u: PLANT[0] @ x + PLANT[1] @ u,
        lambda t, x, u: np.dot(PLANT[0], x) + np.dot(PLANT[1], u),
        lambda t, x, u: [x[1], 3 * u[1] + u[0] / 2 - 2 * x[0] - 0.3 * x[1]],
    ],
)
def test_an_input_may_be_a_vector(plant):
    assert helmholtz.motion(plant)(0, [1, 2], 5, 7) == pytest.approx(PLANT[0] @ [1, 2] + PLANT[1] @ [5, 7])


def test_an_argument_may_be_a_function_of_the_time_or_a_record():
    rates = helmholtz.motion(lambda t, x, u, p: [x[1], (u(t) - p["k"] * x[0]) / p.get("m", 1)])
    assert rates(2, [1, 0], u=np.exp, k=3, m=4) == pytest.approx([0, (np.exp(2) - 3) / 4])


def test_a_file_may_multiply_its_input_by_a_matrix(tmp_path):
    file = tmp_path / "plant.py"
    file.write_text("import numpy as np\ndef f(t, x, u):\n    return np.array([[0, 0], [2, 3]]) @ u + x[::-1]")
    assert helmholtz.motion(file, dimension=2)(0, [1, 2], 5, 7) == pytest.approx([2, 32])


def test_the_torques_of_two_joints_are_not_taken_for_one(tmp_path):
    def arm(t, x, tau):
        return np.concatenate([x[2:], tau - x[2:] - np.sin(x[:2])])

    file = tmp_path / "arm.py"
    file.write_text(
        "import numpy as np\ndef f(t, x, tau):\n    return np.concatenate([x[2:], tau - x[2:] - np.sin(x[:2])])"
    )
    for model in arm, file:
        with pytest.raises(InputError, match=r"tau .* if it is one number"):
            helmholtz.load(model)
    rates = helmholtz.motion(arm, args=(np.array(sp.symbols("tau:2")),))
    assert rates(0, [1, 2, 3, 4], 5, 6) == pytest.approx(arm(0, np.arange(1, 5), np.array([5, 6])))


def test_a_thrust_over_the_mass_may_be_a_vector_too():
    with pytest.raises(InputError, match="u is added to an array"):
        helmholtz.load(lambda t, x, u: np.concatenate([x[2:], 2 * u / 3 - np.array([0, 9.81])]))


def test_an_input_keeps_its_open_shape_in_a_sum():
    def arm(t, x, tau):
        return np.concatenate([x[2:], (tau - 1) - x[2:] - np.sin(x[:2])])

    with pytest.raises(InputError, match=r"tau .* if it is one number"):
        helmholtz.load(arm)
