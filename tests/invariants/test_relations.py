"""Answers on `relations` are in their own variables, and hold on all of them. Rates are checked with plain SymPy."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

import helmholtz
from helmholtz.errors import InputError

g1, g2, g3, w1, w2, w3, x, y, w = sp.symbols("g1 g2 g3 w1 w2 w3 x y w")
ROTATIONS = {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}
TOP = {
    "coordinates": "g1, g2, g3",
    "relations": ["g1^2 + g2^2 + g3^2 = 1"],
    "velocities": "w1, w2, w3",
    "kinematics": ["g1' = g2*w3 - g3*w2", "g2' = g3*w1 - g1*w3", "g3' = g1*w2 - g2*w1"],
    "brackets": ROTATIONS,
    "lagrangian": "w1^2 + w2^2 + 3*w3^2/2 - g3",
}
ROUTH = TOP | {
    "velocities": "w1, w2, w3, v1, v2, v3",
    "brackets": ROTATIONS | {"w1,v2": "v3", "w2,v3": "v1", "w3,v1": "v2", "v1,w2": "v3", "v2,w3": "v1", "v3,w1": "v2"},
    "lagrangian": "w1^2 + w2^2 + 3*w3^2/2 + (v1^2 + v2^2 + v3^2)/2 - g3",
    "constraints": ["v1 = w2*(2*g3 + 1) - 2*w3*g2", "v2 = 2*w3*g1 - w1*(2*g3 + 1)", "v3 = 2*w1*g2 - 2*w2*g1"],
}
CIRCLE = {
    "coordinates": "x, y",
    "relations": ["x^2 + y^2 = 1"],
    "velocities": "w",
    "kinematics": ["x' = -y*w", "y' = x*w"],
}


def rolling_rates():
    """Newton and Euler for a ball whose centre of mass is at r from the point of contact."""
    gamma, omega, inertia = sp.Matrix([g1, g2, g3]), sp.Matrix([w1, w2, w3]), sp.diag(2, 2, 3)
    r, turning = 2 * gamma + sp.Matrix([0, 0, 1]), gamma.cross(omega)
    mass = inertia + r.dot(r) * sp.eye(3) - r * r.T
    force = omega.cross(2 * turning) + omega.cross(omega.cross(r)) + gamma
    return turning, mass, (inertia * omega).cross(omega) - r.cross(force)


def test_rouths_integrals_are_conserved_on_both_hemispheres():
    answer, (turning, mass, torque) = helmholtz.integrals(**ROUTH), rolling_rates()
    assert answer.independent == 3 and not answer.where
    for height in 6, -6:
        point = dict(zip((g1, g2, g3, w1, w2, w3), (sp.Rational(k, 7) for k in (2, 3, height, 5, -4, 9))))
        rates = [*turning.subs(point), *mass.subs(point).solve(torque.subs(point))]
        for f in answer.integrals:
            assert abs(sum(f.diff(z).subs(point) * rate for z, rate in zip(point, rates)).evalf()) < 1e-12


@pytest.mark.parametrize(
    ("candidate", "assume", "valid"),
    [
        ("g3 - sqrt(1 - g1^2 - g2^2)", [], False),
        ("g3 - sqrt(1 - g1^2 - g2^2)", ["g3 > 0"], True),
        ("w1^2 + w2^2 - sqrt(1 - g1^2 - g2^2)", ["g3 < 0"], True),
        ("w1^2 + w2^2 + sqrt(1 - g1^2 - g2^2)", ["g3 < 0"], False),
        ("sign(g3)", [], False),
        ("w3 + g1*log(g1^2 + g2^2 + g3^2)", [], True),
    ],
)
def test_a_candidate_must_hold_on_every_hemisphere_that_is_allowed(candidate, assume, valid):
    assert helmholtz.integrals(**TOP, assume=assume, candidate={"integral": candidate}).valid is valid


@pytest.mark.parametrize("potential", [y, abs(y), sp.exp(y), sp.sqrt(2 + y)], ids=str)
def test_the_energy_on_a_circle_holds_on_both_halves(potential):
    answer = helmholtz.integrals(**CIRCLE, lagrangian=f"w^2/2 - {potential}")
    assert answer.integrals == (w**2 / 2 + potential,) and not answer.where


def test_two_relations_leave_no_root():
    answer = helmholtz.integrals(
        coordinates="x, y, a, b",
        relations=["x^2 + y^2 = 1", "a^2/4 + b^2 = 1"],
        velocities="w, u",
        kinematics=["x' = -y*w", "y' = x*w", "a' = -2*b*u", "b' = a*u/2"],
        lagrangian="(w^2 + u^2)/2 - y - b",
    )
    assert answer.independent == 2 and not answer.where and all(f.is_polynomial() for f in answer.integrals)


@pytest.mark.parametrize("angle", [1.0, -1.0])
def test_a_motion_starts_on_either_half_and_crosses_to_the_other(angle):
    start = {"x": round(np.cos(angle), 10), "y": round(np.sin(angle), 10), "w": 3}
    motion = helmholtz.motion(**CIRCLE, lagrangian="w^2/2 - y", initial=start)
    end = solve_ivp(motion, (0, 1.5), motion.start, rtol=1e-9, atol=1e-9).y[:, -1]
    theta, speed = solve_ivp(lambda t, s: [s[1], -np.cos(s[0])], (0, 1.5), [angle, 3], rtol=1e-9, atol=1e-9).y[:, -1]
    assert motion.variables == (x, y, w) and end == pytest.approx([np.cos(theta), np.sin(theta), speed], abs=1e-6)


def test_a_start_off_the_relations_is_refused():
    with pytest.raises(InputError, match="relation 1"):
        helmholtz.motion(**CIRCLE, lagrangian="w^2/2 - y", initial={"x": 1, "y": 1, "w": 0})


LINES = CIRCLE | {"relations": ["y^2 = x^2"], "kinematics": ["x' = x*w", "y' = y*w"]}
AXES = LINES | {"relations": ["x*y = 0"]}
HYPERBOLA = CIRCLE | {"relations": ["x^2 - y^2 = 1"], "kinematics": ["x' = y*w", "y' = x*w"]}


@pytest.mark.parametrize(
    ("curve", "potential", "flow", "points"),
    [
        (LINES, x - y, (x, y), [(2, 2), (2, -2), (-2, 2), (-2, -2)]),
        (AXES, y, (x, y), [(2, 0), (-2, 0), (0, 2), (0, -2)]),
        (HYPERBOLA, sp.sqrt(1 + y**2) - x, (y, x), [(a * 1.25, b * 0.75) for a in (1, -1) for b in (1, -1)]),
    ],
    ids=["lines", "axes", "hyperbola"],
)
def test_an_integral_holds_on_every_part_of_a_curve_that_its_region_allows(curve, potential, flow, points):
    answer = helmholtz.integrals(**curve, lagrangian=w**2 / 2 - potential, degree=2)
    rates = {x: flow[0] * w, y: flow[1] * w, w: -potential.diff(x) * flow[0] - potential.diff(y) * flow[1]}
    states = ({x: a, y: b, w: 3} for a, b in points)
    allowed = [state for state in states if all(r.subs(state) for r in answer.where)]
    assert answer.integrals and allowed and not answer.exhaustive
    for f in answer.integrals:
        assert all(abs(sum(f.diff(z) * rate for z, rate in rates.items()).subs(state)) < 1e-12 for state in allowed)


@pytest.mark.parametrize(("assume", "valid"), [("y > 0", False), ("x*y > 0", True), ("x*y < 0", False)])
def test_lines_that_cross_are_told_apart(assume, valid):
    """w' = y - x."""
    answer = helmholtz.integrals(**LINES, lagrangian="w^2/2 - x + y", assume=assume, candidate={"integral": "w"})
    assert answer.valid is valid


def test_the_half_that_a_candidate_needs_is_among_its_assumptions():
    lower = {"lagrangian": "w^2/2 - y", "assume": "y < 0", **CIRCLE}
    assert (y < 0) in helmholtz.integrals(**lower, candidate={"integral": "w^2/2 - sqrt(1 - x^2)"}).assumptions
    assert (y < 0) not in helmholtz.integrals(**lower, candidate={"integral": "w^2/2 + y"}).assumptions
