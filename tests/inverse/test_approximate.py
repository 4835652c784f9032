"""Least-squares Lagrangians. Each is read back from its printed form and differentiated numerically."""

import threading

import numpy as np
import pytest
import sympy as sp

import helmholtz
from helmholtz.algebra.budget import deadline
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.fit.approximate import approximate
from helmholtz.inverse.fit.short import SECONDS_A_READING
from helmholtz.inverse.question import Question
from helmholtz.reading.problems import read_problem
from helmholtz.views.printing import sympy_syntax

BOX = {"t": [0, 0.5], "x": [0.5, 1.5], "x_dot": [-0.5, 0.5]}
t, x, y, z, x_dot, y_dot = sp.symbols("t x y z x_dot y_dot")


def fit(*equations, **keys):
    problem = read_problem(list(equations), **keys)
    return approximate(Question.of(problem))


def slope(expr, point, name):
    """A partial derivative of the expression as it is printed, by a complex step."""
    return (
        np.imag(eval(sympy_syntax(expr), {"sin": np.sin, "cos": np.cos}, point | {name: point[name] + 1e-30j})) * 1e30
    )


def true_error(found, coordinates, forces, constraints=None, external=0):
    """The largest error of acceleration at uniform points. d/dt is a central difference along the motion."""
    names, psi = list(map(str, found.box)), {str(c): rate for c, rate in (constraints or {}).items()}
    free = [str(c) for c in coordinates if str(c) not in psi]
    state = np.random.default_rng(7).uniform(*np.array(list(found.box.values()), float).T, (200, len(names))).T

    def completed(state):
        point = dict(zip(names, state))
        return point | {f"{c}_dot": eval(str(rate), {}, point) for c, rate in psi.items()}

    def equations(accelerations):
        point, h = completed(state), 1e-5
        flow = np.array([1 + 0 * state[0], *(point[f"{c}_dot"] for c in coordinates), *accelerations])
        ahead, behind = completed(state + h * flow), completed(state - h * flow)
        e = {
            c: (slope(found.lagrangian, ahead, f"{c}_dot") - slope(found.lagrangian, behind, f"{c}_dot")) / (2 * h)
            - slope(found.lagrangian, point, c)
            - slope(found.dissipation or sp.S.Zero, point, f"{c}_dot")
            - external
            for c in map(str, coordinates)
        }
        return np.array([e[c] + sum(slope(psi[d], point, f"{c}_dot") * e[d] for d in psi) for c in free]).T

    given = np.array([forces(*point) for point in state.T]).reshape(-1, len(free)).T
    rest = equations(given)
    mass = np.stack([equations(given + unit[:, None]) - rest for unit in np.identity(len(free))], axis=2)
    return abs(np.linalg.solve(mass, rest[..., None])).max()


def test_van_der_pol():
    found = fit("x'' = (1 - x^2)*x' - x", box=BOX)
    assert true_error(found, (x,), lambda t, x, v: (1 - x**2) * v - x) <= found.error < 1e-5
    assert found.promoted is None


def test_solve_reports_a_fit_and_keeps_its_verdict():
    result = helmholtz.solve("x'' = (1 - x^2)*x' - x")
    assert result.verdict == "variational" and not result.lagrangians
    assert true_error(result.approximate, (x,), lambda t, x, v: (1 - x**2) * v - x) <= result.approximate.error < 1e-5


def test_a_dissipative_problem():
    found = fit("x'' = -sin(x) - exp(y)*x'^3", "y'' = -y*cos(x)", dissipative=True)
    error = true_error(found, (x, y), lambda t, x, y, u, v: [-np.sin(x) - np.exp(y) * u**3, -y * np.cos(x)])
    assert error <= found.error < 1e-5


def test_a_constrained_problem():
    found = fit("x'' = -sin(x)", "y'' = -x*x'*y'/(1 + x^2)", constraints="z' = -x*y'", form="mechanical")
    forces = lambda t, x, y, z, u, v: [-np.sin(x), -x * u * v / (1 + x**2)]  # noqa: E731
    assert true_error(found, (x, y, z), forces, {z: -x * y_dot}) <= found.error < 1e-5
    point = {str(name): float(low + high) / 2 for name, (low, high) in found.box.items()}
    point["z_dot"], u = -point["x"] * point["y_dot"], ["x_dot", "y_dot", "z_dot"]
    steps = [[slope(found.lagrangian, point | {a: point[a] + h}, b) for a in u for b in u] for h in (1e-4, -1e-4)]
    assert abs(np.linalg.det(np.subtract(*steps).reshape(3, 3) / 2e-4)) > 1e-3


def test_known_forces_fix_the_scale():
    found = fit("x'' = 1/2 - sin(x)", forces={"x": "2"})
    assert true_error(found, (x,), lambda t, x, v: 0.5 - np.sin(x), external=2) <= found.error < 1e-6


@pytest.mark.parametrize(
    ("equations", "keys"),
    [
        (["x'' = -x - 2*x*y", "y'' = -y - x^2 + y^2"], {}),
        (["x'' = -x - x'/3", "y'' = -y + y'/3"], {}),
        (["x'' = -pi*x - x'"], {"dissipative": True}),
        (["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)"], {"constraints": "z' = -x*y'"}),
    ],
)
def test_an_exact_fit_is_promoted(equations, keys):
    witness = fit(*equations, **keys).promoted
    dissipation = witness.dissipation and witness.dissipation.expr()
    assert not witness.lagrangian.expr().atoms(sp.Float)
    assert helmholtz.verify(equations, witness.lagrangian.expr(), dissipation, constraints=keys.get("constraints"))


def test_a_system_with_no_lagrangian_gets_no_fit():
    assert fit("x'' = x^2 + y^2", "y'' = x") is None


def test_positive_refuses_an_indefinite_fit():
    assert fit("x'' = -x + 2*y", "y'' = -y - 3*x", positive=True, autonomous=True, form="mechanical") is None


def test_the_default_box_avoids_poles_and_respects_assumptions():
    box = fit("x'' = 1/(x - 3/5) + sqrt(-x' - 2)", assume="t > 100").box
    assert not box[x][0] <= 0.6 <= box[x][1] and box[x_dot][1] < -2 and box[t][0] > 100


def test_what_cannot_be_fitted_is_named():
    with pytest.raises(Undecided, match="`values` for mu"):
        fit("x'' = mu*(1 - x^2)*x' - x")
    with pytest.raises(InputError, match="box reaches"):
        fit("x'' = 1/(x - 1)", box=BOX)


def test_the_same_seed_gives_the_same_fit():
    assert fit("x'' = -sin(x)", seed=3) == fit("x'' = -sin(x)", seed=3)


def double_pendulum(t, q, v):
    c, s = np.cos(q[0] - q[1]), np.sin(q[0] - q[1])
    return np.linalg.solve([[2, c], [c, 1]], [-s * v[1] ** 2 - 2 * np.sin(q[0]), s * v[0] ** 2 - np.sin(q[1])])


def test_two_degrees_of_freedom_given_as_a_function():
    result = helmholtz.solve(double_pendulum, box=BOX | {"y": [0.5, 1.5], "y_dot": [-0.5, 0.5]})
    assert result.verdict == "unknown" and result.complete and "approximate" in result.to_dict()
    error = true_error(result.approximate, (x, y), lambda t, *state: double_pendulum(t, state[:2], state[2:]))
    assert result.approximate.error < 1e-4 and error <= max(result.approximate.error, 1e-9)  # the differences err too


def test_a_function_of_textbook_terms_gets_them_back():
    found = helmholtz.solve(lambda t, x, v: -19.62 * np.sin(x) - v / 5, coordinates="th", dissipative=True).approximate
    assert sympy_syntax(found.lagrangian) == "th_dot**2/2 + 19.62*cos(th)"
    assert sympy_syntax(found.dissipation) == "-0.1*th_dot**2"


def test_a_fit_that_had_no_time_for_textbook_terms_is_incomplete():
    assert not helmholtz.solve(lambda t, x, v: -np.sin(x), coordinates="th", timeout=SECONDS_A_READING).complete
    with deadline(SECONDS_A_READING):
        assert not fit("x'' = -sin(x)").complete


def test_a_function_of_the_time():
    found = helmholtz.solve(lambda t, q, v: -(1 + t) * q, coordinates="x").approximate
    assert max(true_error(found, (x,), lambda t, x, v: -(1 + t) * x), found.error) < 1e-9


def test_a_function_that_hangs_ends_with_the_budget():
    release = threading.Event()
    try:
        result = helmholtz.solve(lambda t, q, v: release.wait(), coordinates="x", timeout=0.2)
    finally:
        release.set()
    assert result.approximate is None and not result.complete


@pytest.mark.parametrize(
    ("forces", "keys", "message"),
    [
        (lambda t, q, v: -q, {}, "need `coordinates`"),
        (lambda t, q, v: 0, {"coordinates": ["x", "y"]}, "should return 2"),
        (lambda q: -q, {"coordinates": "x"}, "takes the time and the state"),
        (lambda t, q, v: q * np.nan, {"coordinates": "x"}, "real and finite"),
        (lambda t, q, v: -q, {"coordinates": "x", "constraints": "x' = 0"}, "does not apply"),
    ],
)
def test_a_bad_function_is_refused(forces, keys, message):
    with pytest.raises(InputError, match=message):
        helmholtz.solve(forces, **keys)
