"""Odd roots are real on both sides. NumPy's `cbrt` and SciPy's quadrature give the values."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import quad

import helmholtz

x, v, p = sp.symbols("x x_dot p_x")


@pytest.mark.parametrize(
    ("equation", "force"),
    [
        ("x'' = cbrt(x)", np.cbrt),
        (r"\ddot x = \sqrt[3]{x}", np.cbrt),
        ("x'' = np.cbrt(x - 1)", lambda z: np.cbrt(z - 1)),
        ("x''[t] == CubeRoot[x[t]]^2", lambda z: np.cbrt(z) ** 2),
        ("x''[t] == Surd[x[t], 9]", lambda z: np.cbrt(np.cbrt(z))),
        ("diff(x(t), t$2) = surd(-2*x(t), 3)", lambda z: np.cbrt(-2 * z)),
        ("x'' = nthroot(cbrt(x), 3)", lambda z: np.cbrt(np.cbrt(z))),
        ("x'' = cbrt(-8)*x", lambda z: -2 * z),
        ("x'' = cbrt(1 - x^2) + x", lambda z: np.cbrt(1 - z**2) + z),
        ("x'' = -cbrt(sin(x))", lambda z: -np.cbrt(np.sin(z))),
        ("x''^3 = x", np.cbrt),
        ("2*(x'' + x)^3 + x^2 = 0", lambda z: np.cbrt(-(z**2) / 2) - z),
        ("cbrt(x'') = x", lambda z: z**3),
    ],
)
def test_the_motion_and_the_lagrangian_hold_on_both_sides(equation, force):
    rates, answer = helmholtz.motion(equation), helmholtz.solve(equation)
    assert [rates(0, [z, 1])[1] for z in (-2.5, 0, 0.7)] == pytest.approx([force(z) for z in (-2.5, 0, 0.7)])
    lagrangian = answer.lagrangians[0]
    assert not answer.where and lagrangian.diff(v, 2) == 1 and lagrangian.free_symbols == {x, v}

    def at_rest(z):
        inside = {i: quad(sp.lambdify(i.variables, i.function), i.limits[0][1], z)[0] for i in integrals}
        return float(lagrangian.xreplace(inside).subs({x: z, v: 0}))

    integrals = lagrangian.atoms(sp.Integral)
    assert at_rest(0.7) - at_rest(-2.5) == pytest.approx(quad(force, -2.5, 0.7, points=[-1, 0])[0], rel=1e-5)


def test_sympys_real_root_is_read():
    path = sp.Function("x")(t := sp.Symbol("t"))
    assert helmholtz.motion(sp.Eq(path.diff(t, 2), sp.real_root(2 * path, 5)))(0, [-16, 0])[1] == pytest.approx(-2)


@pytest.mark.parametrize(
    ("equations", "state", "rates"),
    [
        (["x''^3 + 3*x''^2 + 3*x'' = x"], [-9, 0], [0, -3]),
        (["x'^3 = y", "y' = x"], [1, -8], [-2, 1]),
        (["x'''^5 = x"], [-32, 0, 0], [0, 0, -2]),
        (["x'' = 0", "z'^3 = x'"], [0, 0, -8], [-8, -2, 0]),
    ],
)
def test_an_odd_power_of_any_rate_has_its_real_root(equations, state, rates):
    assert helmholtz.motion(equations)(0, state) == pytest.approx(rates)


def test_a_root_that_was_taken_is_not_what_was_written():
    assert helmholtz.solve("x''^3 = x").as_written is False


def test_a_legendre_transform_holds_for_negative_momenta():
    answer = helmholtz.analyze(lagrangian="x'^4/4 - x^2")
    assert not answer.where and answer.hamiltonian.subs({p: -8, x: 0}) == 12  # p*v - v^4/4 at v = -2


def test_a_fractional_power_needs_a_positive_base():
    assert np.isnan(helmholtz.motion("x'' = x^(1/3)")(0, [-8, 0])).all()
    with pytest.raises(helmholtz.InputError, match=r"real_root\(x, 3\)"):
        helmholtz.load("x'' = (-8)^(1/3)*x")
