"""Forces with abs and sign. Each integral is followed along a numerical motion that crosses the walls."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import quad, solve_ivp

import helmholtz

x, y, u, v = sp.symbols("x y x_dot y_dot", real=True)
r = sp.sqrt(x**2 + y**2)


def ramp(f):
    return (f + abs(f)) / 2


def value(f, point):
    f = f.xreplace({s: point[s.name] for s in f.free_symbols})
    for integral in f.atoms(sp.Integral):
        ((s, *ends),) = integral.limits
        f = f.xreplace({integral: quad(sp.lambdify(s, integral.function), *map(float, ends), limit=200)[0]})
    return float(f)


@pytest.mark.parametrize(
    "forces",
    [
        [-x + abs(x)],
        [-x - abs(x) + 1],
        [1 - ramp(x) ** sp.Rational(3, 2)],
        [ramp(-x) ** sp.Rational(3, 2) - 1],
        [-sp.sign(x) * ramp(abs(x) - 1)],
        [-abs(sp.sin(x))],
        [-abs(x**2 - 2)],
        [-ramp(x - y), ramp(x - y)],
        [-x * ramp(r - 1) / r, -y * ramp(r - 1) / r],
    ],
    ids=str,
)
def test_the_energy_holds_on_all_sides(forces):
    n, names = len(forces), ["x", "y", "x_dot", "y_dot"][:: 3 - len(forces)]
    found = helmholtz.integrals([f"{c}'' = {f}" for c, f in zip("xy", forces)])
    force = sp.lambdify([x, y][:n], forces)
    start = [0.3, 0.1, -1.5, 0.4][:: 3 - n]
    path = solve_ivp(
        lambda _, z: [*z[n:], *force(*z[:n])], (0, 1.5), start, rtol=1e-10, atol=1e-10, t_eval=[0, 0.5, 1.5]
    )
    energy = next(f for f in found.integrals if f.diff(sp.Symbol("x_dot"), 2) != 0)
    assert not found.where and np.ptp([value(energy, dict(zip(names, z))) for z in path.y.T]) < 1e-5


def test_an_integral_may_be_constant_on_one_side():
    (found,) = helmholtz.integrals(["x' = y - abs(y)", "y' = abs(x) - x"]).integrals
    assert value(found, {"x": 1, "y": 2}) == 0 != value(found, {"x": -1, "y": 2}) == value(found, {"x": 2, "y": -1})


def test_a_contact_force_is_real_where_it_vanishes():
    wrong = helmholtz.integrals("x'' = -((x + abs(x))/2)^(3/2)", candidate={"integral": "x'^2/2 + 2*abs(x)^(5/2)/5"})
    assert not wrong.valid and str(wrong.where) == "(x < 0,)"


def test_a_wall_that_moves_is_not_hidden_under_an_integral():
    equations = ["x'' = -sign(x - y)*exp(x^2)", "y'' = 0"]
    assert not any(f.has(sp.Symbol("x")) for f in helmholtz.integrals(equations).integrals)
    energy = "x'^2/2 + Integral(sign(s - y)*exp(s^2), (s, 0, x))"
    assert not helmholtz.integrals(equations, candidate={"integral": energy})


def test_the_headline_names_the_side_of_a_pole_under_an_integral():
    (side,) = helmholtz.solve("x'' = x*atan(x')").where
    assert [bool(side.subs("x_dot", speed)) for speed in (1, -1)] == [True, False]


def test_a_symmetry_does_not_jump():
    answer = helmholtz.integrals("x'' = -x - exp(sign(x))*x^3")  # exp(sign(x)) d/dt is one on each side alone
    assert [symmetry.generator for symmetry in answer.symmetries] == [{"t": 1}]


@pytest.mark.parametrize("function", [sp.exp, sp.cos])
def test_a_function_of_the_size_of_a_sum_does_not_jump(function):
    position, speed = sp.symbols("x x_dot")
    answer = helmholtz.integrals(f"L = x'^2/2 - abs(x - 1) - {function}(-abs(x - 1))", degree=2)
    energy = speed**2 / 2 + abs(position - 1) + function(-abs(position - 1))
    assert not answer.where
    assert all((answer.integrals[0] - energy).subs(position, side).simplify() == 0 for side in (-2, 3))
