"""Models from simulated recordings. The motions come from SciPy, with accelerations that were written out by hand."""

import json
from functools import cache

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import odeint
from scipy.signal import lsim

import helmholtz
from helmholtz.cli.main import main
from helmholtz.questions.identify import run
from helmholtz.reading.tables.recordings import read

TIMES = np.arange(0, 20, 0.02)


def push(t):
    return np.sin(1.3 * t) + np.sin(3.1 * t)


def cart(t, x, th, u, w):
    c, s = np.cos(th), np.sin(th)
    forces = [push(t) - 0.5 * u + 0.2 * s * w**2, -1.96 * s]
    return np.linalg.solve([[1.4, 0.2 * c], [0.2 * c, 0.12]], forces)


def planets(t, *state):
    q, masses = np.reshape(state[:6], (3, 2)), np.array([1, 1e-3, 1e-5])
    gaps = q[None] - q[:, None]
    return np.einsum("j,ij,ijk->ik", masses, ((gaps**2).sum(axis=2) + np.identity(3)) ** -1.5, gaps).ravel()


RIGS = {
    "pendulum": (lambda t, x, v: [-9.81 * np.sin(x) - 0.1 * v], (2.4, 0)),
    "small swings": (lambda t, x, v: [-9.81 * np.sin(x)], (0.02, 0)),
    "duffing": (lambda t, x, v: [-2 * x - 2.4 * x**3], (1.5, 0)),
    "morse": (lambda t, x, v: [10.2 * (np.exp(-3.4 * x) - np.exp(-1.7 * x))], (1, 0)),
    "weakly driven": (lambda t, x, v: [-9 * x - 0.1 * v + 0.15 * np.cos(2.6 * t)], (1, 0)),
    "rubbing": (lambda t, x, v: [-19.6 * np.sin(x) - 0.05 * v - 0.02 * np.tanh(100 * v)], (1.5, 0)),
    "dry": (lambda t, x, v: [-16 * x - 0.25 * np.tanh(1e3 * v)], (1, 0)),
    "van der Pol": (lambda t, x, v: [-9 * x + (1 - x**2) * v], (0.5, 0)),
    "damper": (lambda t, x, y, u, v: [-6 * x + 2 * y - (u - v) / 10, x - 2 * y + (u - v) / 20], (1, 0, 0, 0)),
    "cart": (cart, (0, 2, 0, 0)),
    "planets": (planets, (0, 0, 1, 0, 0, 0.5, 0, 0, 0, 0.9, -1.5, 0)),
}


@cache
def motion(rig):
    accelerations, start = RIGS[rig]
    n = len(start) // 2
    return odeint(lambda y, t: [*y[n:], *accelerations(t, *y)], start, TIMES, rtol=1e-11, atol=1e-12)[:, :n]


def recording(rig, names, noise=0.003):
    positions = motion(rig) + noise * motion(rig).std(axis=0) * np.random.default_rng(0).normal(size=motion(rig).shape)
    return {"t": TIMES, **dict(zip(names.split(), positions.T))}


def identified(table, **keys):
    """In this process."""
    return [answer for answer in run(*read(table, keys)) if not isinstance(answer, str)][-1]


def assert_model(found, lagrangian, dissipation=None):
    """These terms and no others, each within four standard errors, and none of these above 5%."""
    assert found.verdict == "identified", found
    for part, truth in ("lagrangian", lagrangian), ("dissipation", dissipation or {}):
        values, errors = getattr(found.coefficients, part), getattr(found.uncertainties, part)
        assert set(map(str, values)) == set(truth), found
        for term, value in values.items():
            assert abs(value - truth[str(term)]) <= 4 * errors[term] < 0.2 * abs(value), found


PENDULUM = {"th_dot**2": 0.5, "cos(th)": 9.81}, {"th_dot**2": -0.05}


def test_a_pendulum_with_its_neighbours_and_ranges():
    found = identified(recording("pendulum", "th"))
    assert_model(found, *PENDULUM)
    assert found.validation.relative_error < 0.01 < found.simpler.validation.relative_error
    assert "simpler, without th'^2 in D" in found.text()
    assert found.richer.added and found.ranges["th"][1] == pytest.approx(2.4, abs=0.02)
    assert all(len(repr(value)) < 9 for value in found.coefficients.lagrangian.values())


@pytest.mark.parametrize("saved", [np.degrees, lambda x: np.degrees(x) % 360, lambda x: x % (2 * np.pi)])
def test_angles_may_be_wrapped_or_in_degrees(saved):
    table = recording("pendulum", "th")
    assert_model(identified(table | {"th": saved(table["th"])}), *PENDULUM)


def test_small_swings_do_not_show_a_cosine():
    text = identified(recording("small swings", "th")).text()
    assert "do not tell cos(th) from th^2" in text and "one amplitude" in text


def test_dry_friction():
    found = identified(recording("dry", "x"))
    assert {str(term): c for term, c in found.coefficients.dissipation.items()} == {
        "Abs(x_dot)": pytest.approx(-0.25, rel=0.02)
    }


def test_a_little_dry_friction_beside_viscous_is_within_the_error_that_a_remark_gives():
    found = identified(recording("rubbing", "th"))
    (viscous,) = found.coefficients.dissipation.values()
    (remark,) = (remark for remark in found.remarks if "law of friction" in remark)
    assert abs(viscous + 0.025) < 4 * remark.error < 0.02


def test_a_tracker_in_pixels_and_milliseconds_that_loses_its_mark():
    rng, x = np.random.default_rng(1), np.round(640 + 200 * motion("duffing")[:, 0])
    x[rng.choice(len(x), 10)], x[rng.choice(len(x), 40)], x[300:330] = rng.uniform(0, 1280, 10), np.nan, 0
    found = identified({"time": 1.7e12 + 1000 * TIMES, "x": x})
    (square, a), (fourth, b) = list(found.coefficients.lagrangian.items())[1:]
    assert (square.exp, fourth.exp) == (2, 4) and abs(square.base.subs("x", 640)) < 0.2
    (origin,) = found.inner
    assert origin.within == square.base and abs(origin.value + 640) < 4 * origin.error < 0.2
    assert (a, b) == pytest.approx((-1e-6, -0.6e-6 / 200**2), rel=0.04)


def test_a_rig_that_is_held_first_and_runs_that_are_joined():
    angle = recording("pendulum", "th")["th"]
    held = 2.4 + np.random.default_rng(3).normal(0, 0.003, 300)
    found = identified({"t": 0.02 * np.arange(2300), "th": np.r_[held, angle, -angle]})
    assert_model(found, *PENDULUM)
    assert "nothing moves" in found.text()


def test_a_recorded_force_fixes_the_scale():
    found = identified(recording("cart", "x th") | {"F": push(TIMES)}, forces={"x": "F"})
    truth = {"x_dot**2": 0.7, "th_dot**2": 0.06, "th_dot*x_dot*cos(th)": 0.2, "cos(th)": 1.96}
    assert_model(found, truth, {"x_dot**2": -0.25})
    assert "their rows" not in found.text()


def test_a_force_that_is_held_until_the_next_row():
    plant = [[0, 1], [-20, -0.75]], [[0], [0.5]], [[1, 0]], [[0]]
    x = lsim(plant, push(TIMES), TIMES, interp=False)[1] + np.random.default_rng(0).normal(0, 1e-4, len(TIMES))
    found = identified({"t": TIMES, "x": x, "F": push(TIMES)}, forces={"x": "F"})
    assert_model(found, {"x_dot**2": 1, "x**2": -20}, {"x_dot**2": -0.75})
    assert "half a step after their rows" in found.text()


def test_a_damper_between_coordinates_in_different_units():
    table = recording("damper", "x y")
    found = identified(table | {"y": 1000 * table["y"]})
    hessian = np.array(sp.hessian(found.dissipation, sp.symbols("x_dot y_dot")), dtype=float)
    assert hessian == pytest.approx(-0.1 * np.outer([1, -1e-3], [1, -1e-3]), rel=0.03)
    (ratio,) = found.inner
    assert min(abs(ratio.value - truth) for truth in (-1e-3, -1e3)) < 4 * ratio.error < -0.1 * ratio.value


def test_the_masses_of_planets():
    found = identified(recording("planets", "sun_x sun_y a_x a_y b_x b_y", noise=1e-7))
    masses = [found.lagrangians[0].diff(sp.Symbol(f"{body}_x_dot"), 2) for body in ("sun", "a", "b")]
    assert list(map(float, masses)) == pytest.approx([1, 1e-3, 1e-5], rel=0.01)
    assert len(found.coefficients.lagrangian) == 6 and found.dissipation is None


def test_factors_add_terms():
    found = identified(recording("morse", "x"), factors=["exp(-17*x/10)", "exp(-17*x/5)"])
    assert_model(found, {"x_dot**2": 0.5, "exp(-17*x/10)": 6, "exp(-17*x/5)": -3})


@pytest.mark.parametrize(
    "rig, keys, truth",
    [
        (
            "pendulum",
            {"lagrangian": "m*l^2*x'^2/2 + m*g*l*cos(x) + a*x*x'", "dissipation": "-b*x'^2/2"},
            {"g/l": 9.81, "b/(l**2*m)": 0.1},
        ),
        ("morse", {"lagrangian": "x'^2/2 - A*(1 - exp(-a*x))^2"}, {"A": 3, "a": 1.7}),
    ],
)
def test_a_given_lagrangian_gets_the_combinations_that_the_motion_determines(rig, keys, truth):
    constants = identified(recording(rig, "x"), **keys).constants
    assert set(map(str, constants)) == set(truth)
    assert all(abs(c.value - truth[str(name)]) < 4 * c.error < 0.05 * c.value for name, c in constants.items())


NOISE = np.random.default_rng(2).normal(size=len(TIMES))


@pytest.mark.parametrize(
    "table, keys, verdict, words",
    [
        (lambda: recording("van der Pol", "x"), {}, "no-fit", "gains energy"),
        (lambda: {"t": TIMES, "x": NOISE}, {}, "no-fit", "told from noise"),
        (lambda: {"t": TIMES, "x": NOISE.cumsum()}, {}, "no-fit", "no Lagrangian"),
        (lambda: recording("cart", "x th"), {}, "no-fit", "no Lagrangian"),
        (lambda: recording("morse", "x"), {"lagrangian": "x'^2/2 - k*x^4"}, "no-fit", "given Lagrangian"),
        (lambda: {"t": TIMES[:20], "x": motion("pendulum")[:20, 0]}, {}, "too-short", "20 rows"),
    ],
)
def test_what_the_data_do_not_support_is_refused(table, keys, verdict, words):
    found = identified(table(), **keys)
    assert (found.verdict, found.lagrangians, found.exit_status) == (verdict, (), 3) and words in found.reason


def test_doubts_are_in_the_headline():
    half_a_swing = identified({"t": TIMES[:65], "th": motion("pendulum")[:65, 0]})
    assert "doubtful" in (headline := half_a_swing.text().splitlines()[0]) and "too short" in headline
    angle, noise = motion("pendulum")[:, 0], np.random.default_rng(0).normal(0, 1e-3, (2, len(TIMES)))
    bob = identified({"t": TIMES, "x": np.sin(angle) + noise[0], "y": noise[1] - np.cos(angle)})
    assert bob.verdict != "identified"
    angle = 0.3 * angle
    bob = identified({"t": TIMES, "x": 6 + np.sin(angle) + noise[0], "y": 2 + noise[1] - np.cos(angle)})
    assert "circle about (6, 2)" in bob.text()
    assert identified(recording("weakly driven", "x")).verdict == "doubtful"
    assert identified({"t": TIMES, "y": 5 * (TIMES % 1) * (1 - TIMES % 1) + noise[0]}).verdict != "identified"


def test_the_command_its_report_and_the_next_verb(tmp_path, capsys):
    path, report = tmp_path / "swing.csv", tmp_path / "swing.html"
    np.savetxt(path, np.transpose(list(recording("duffing", "x").values())), header="t x")
    assert main(["identify", str(path), "--json", "--report", str(report)]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["approximate"] and set(answer["uncertainties"]["lagrangian"]) == {"x_dot**2", "x**2", "x**4"}
    assert all(title in report.read_text() for title in ("Forecasts of x", "Residuals of x", "Energy"))
    found = helmholtz.identify(path)
    assert found.to_dict() == answer
    (model := tmp_path / "model.toml").write_text(found.problem)
    for source in found, model:
        assert helmholtz.motion(source)(0, [1, 0]) == pytest.approx([0, -4.4], rel=0.01)


def test_the_answer_names_the_units_that_its_coefficients_are_for():
    x = odeint(lambda s, t: [s[1], (np.sin(3 * t) - 8 * s[0]) / 2], [1, 0], TIMES[:400], rtol=1e-10)[:, 0]
    columns = {"t (ms)": 1000 * TIMES[:400], "x (m)": x.round(5), "F (N)": np.sin(3 * TIMES[:400])}
    found = helmholtz.identify(columns, forces={"x": "F"}, lagrangian="m*x'^2/2 - k*x^2/2")
    assert found.constants["m"].value == pytest.approx(2e6, rel=1e-3)
    assert all("t in ms, x in m, the force along x in N" in text for text in (str(found), found.problem))
