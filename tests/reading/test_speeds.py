"""Kane's models keep their own speeds where the rates of the coordinates would not do. SymPy gives the motion."""

from functools import cache

import numpy as np
import pytest
import sympy as sp
from sympy.physics import mechanics as me

import helmholtz
from helmholtz.errors import InputError

t = me.dynamicsymbols._t
x, y, theta, psi, lean, spin, v, w, u1, u2, u3, u4, u5 = me.dynamicsymbols("x y theta psi lean spin v w u1:6")
ground = me.ReferenceFrame("N")


def vehicle(side=0):
    body, axle = ground.orientnew("A", "Axis", [theta, ground.z]), me.Point("P")
    body.set_ang_vel(ground, w * ground.z)
    axle.set_vel(ground, v * body.x + side * body.y)
    velocity = axle.vel(ground)
    kinematics = [x.diff(t) - velocity.dot(ground.x), y.diff(t) - velocity.dot(ground.y), theta.diff(t) - w]
    return body, axle, me.RigidBody("B", axle, body, 3, (me.inertia(body, 0, 0, 2), axle)), kinematics


def formed(method, bodies, loads=()):
    method.kanes_equations(bodies, list(loads))
    return method


@cache
def unicycle():
    _, _, wheel, kinematics = vehicle()
    return formed(me.KanesMethod(ground, [x, y, theta], [v, w], kinematics), [wheel])


@cache
def skate():
    """The unicycle with a dependent speed, and a push."""
    body, axle, wheel, kinematics = vehicle(u3)
    method = me.KanesMethod(ground, [x, y, theta], [v, w], kinematics, u_dependent=[u3], velocity_constraints=[u3])
    return formed(method, [wheel], [(axle, 0.5 * body.x - ground.y)])


@cache
def tractor():
    body, axle, front, kinematics = vehicle()
    trailer, turning = ground.orientnew("T", "Axis", [psi, ground.z]), v * sp.sin(theta - psi) / 2
    trailer.set_ang_vel(ground, turning * ground.z)
    rear = axle.locatenew("Q", -2 * trailer.x)
    rear.v2pt_theory(axle, ground, trailer)
    method = me.KanesMethod(ground, [x, y, theta, psi], [v, w], [*kinematics, psi.diff(t) - turning])
    return formed(method, [front, me.Particle("q", rear, 5)], [(axle, 4 * body.x)])


@cache
def disc():
    heading = ground.orientnew("Y", "Axis", [theta, ground.z])
    plane = heading.orientnew("L", "Axis", [lean, heading.x])
    body = plane.orientnew("R", "Axis", [spin, plane.y])
    omega = body.ang_vel_in(ground)
    kinematics = [omega.dot(e) - u for e, u in zip(plane, (u1, u2, u3))]
    rolled = [x.diff(t) - spin.diff(t) * sp.cos(theta), y.diff(t) - spin.diff(t) * sp.sin(theta)]
    body.set_ang_vel(ground, u1 * plane.x + u2 * plane.y + u3 * plane.z)
    centre = me.Point("C")
    centre.set_vel(ground, body.ang_vel_in(ground).cross(plane.z))
    method = me.KanesMethod(ground, [theta, lean, spin, x, y], [u1, u2, u3], [*kinematics, *rolled])
    inertia = me.inertia(plane, 1, 2, 1) / 4
    return formed(method, [me.RigidBody("D", centre, body, 1, (inertia, centre))], [(centre, -9.81 * ground.z)])


@pytest.mark.parametrize("model", [unicycle, skate, tractor, disc])
def test_the_motion_is_that_of_the_model_also_straight_ahead(model):
    method = model()
    state = [*method.q, *(u for u in method.u if u not in (u3,) or model is disc)]
    rates, loaded = helmholtz.motion(method), helmholtz.motion(helmholtz.load(method))
    assert list(rates.variables) == state
    n = len(method.q)
    for values in [0] * n + [1.5, 0.2, 0.1][: len(state) - n], np.linspace(0.2, 1.3, len(state)):
        point = {u3: 0} | dict(zip(state, values))
        speeds = me.msubs(method.mass_matrix, point).LUsolve(me.msubs(method.forcing, point))
        expected = [*(me.msubs(method.kindiffdict()[q.diff(t)], point) for q in method.q), *speeds][: len(state)]
        assert rates(0, values) == pytest.approx(list(map(float, expected)))
        assert loaded(0, values) == pytest.approx(rates(0, values))


def test_integrals_are_in_the_speeds():
    assert {v, w} <= set(helmholtz.integrals(unicycle()).integrals)
    assert helmholtz.integrals(unicycle(), candidate={"integral": v**2 + w}).valid
    assert not helmholtz.integrals(unicycle(), candidate={"integral": x.diff(t)}).valid


def test_other_verbs_get_rates_that_are_regular_straight_ahead():
    energy = "3*(x'^2 + y'^2)/2 + theta'^2"
    for source in unicycle(), helmholtz.load(unicycle()):
        assert helmholtz.verify(source, energy).valid
        assert not helmholtz.verify(source, "x'^2 + 2*y'^2 + theta'^2").valid
        assert list(helmholtz.decide(source).system.constraints) == ["y"]


@pytest.mark.parametrize("dependent", [[x.diff(t)], "x'"])
def test_dependent_is_heeded(dependent):
    assert list(helmholtz.decide(unicycle(), dependent=dependent).system.constraints) == ["x"]
    assert helmholtz.motion(unicycle(), dependent=dependent).variables[3] == y.diff(t)


def test_a_force_list_is_solved_where_it_is_regular_or_as_asked():
    _, axle, _, _ = vehicle()
    axle.set_vel(ground, x.diff(t) * ground.x + y.diff(t) * ground.y)
    energy, rolling = sum(q.diff(t) ** 2 for q in (x, y, theta)), x.diff(t) * sp.sin(theta) - y.diff(t) * sp.cos(theta)
    method = me.LagrangesMethod(energy, [x, y, theta], [(axle, 2 * ground.x)], frame=ground, nonhol_coneqs=[rolling])
    assert helmholtz.motion(method)(0, [0, 0, 0, 1, 0]) == pytest.approx([1, 0, 0, 1, 0])
    assert list(helmholtz.motion(method, dependent="x'").system.constraints) == ["x"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"dependent": [theta.diff(t)]}, "cannot be solved for theta'"),
        ({"dependent": ["x'", "y'"]}, "cannot be solved for x', y'"),
        ({"dependent": [v]}, "rate of a coordinate"),
        ({"equations": "x'' = 0"}, "states the motion"),
        ({"constraints": "x' = 0"}, "states the motion"),
        ({"time": "s"}, "written in t"),
        ({"speeds": [v, w]}, "speeds"),
        ({"initial": {x.diff(t): 1}}, "holds its speeds v, w"),
    ],
)
def test_a_keyword_that_cannot_be_heeded_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        helmholtz.motion(unicycle(), **keys)


def test_speeds_that_became_rates_may_stand_in_keywords():
    point = me.Point("P")
    point.set_vel(ground, 2 * v * ground.x)
    method = me.KanesMethod(ground, [x], [v], [x.diff(t) - 2 * v])
    spring = formed(method, [me.Particle("p", point, 3)], [(point, -x * ground.x)])
    assert helmholtz.motion(spring, initial={x: 1, v: 2}).start == (1, 4)
    assert helmholtz.integrals(spring, candidate={"integral": 12 * v**2 + x**2}).valid
    assert helmholtz.verify(spring, 12 * v**2 - x**2).valid
    assert helmholtz.solve(spring).lagrangians[0] == 3 * x.diff(t) ** 2 / 2 - x**2 / 2
    with pytest.raises(InputError, match="give v as the model's SymPy symbol"):
        helmholtz.verify(spring, "12*v^2 - x^2")
    pair = sp.eye(1), [-v]
    assert helmholtz.motion(pair, coordinates=[x], speeds=[v], initial={x: 0, v: 2}).start == (0, 2)


def test_equations_in_speeds_may_be_typed():
    keys = {"velocities": "v, w", "kinematics": ["x' = v*cos(a)", "y' = v*sin(a)", "a' = w"]}
    assert helmholtz.motion(["v' = -v", "w' = 1"], **keys)(0, [0, 0, 0, 2, 3]) == pytest.approx([2, 0, 3, -2, 1])
    with pytest.raises(InputError, match="1 equation"):
        helmholtz.motion("v' = -v", **keys)
