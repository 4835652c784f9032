"""With `dissipative`, L has the forces at rest and D the friction, in the functions that were typed."""

import mpmath
import pytest
import sympy as sp

import helmholtz

v = sp.Symbol("x_dot")
FALLS = "The energy can only fall"


def solved(friction, **keys):
    return helmholtz.solve(f"m*x'' + k*x + {friction} = 0", dissipative=True, **keys)


def same(found, expected):
    return sp.expand(found - sp.sympify(expected, rational=True)) == 0


@pytest.mark.parametrize(
    ("friction", "dissipation"),
    [
        ("mu*tanh(100*x')", "-mu*log(cosh(100*x_dot))/100"),
        ("mu*tanh(x'/eps) + c*x'", "-mu*eps*log(cosh(x_dot/eps)) - c*x_dot**2/2"),
        ("0.35*tanh(100*x') - 0.25*tanh(10*x')", "log(cosh(10*x_dot))/40 - 0.0035*log(cosh(100*x_dot))"),
        ("mu*(1 + x^2)*tanh(10*x')", "-mu*(1 + x**2)*log(cosh(10*x_dot))/10"),
        ("mu*(2/(1 + exp(-100*x')) - 1)", "-mu*log(cosh(50*x_dot))/50"),
        ("mu*atan(x')", "mu*log(1 + x_dot**2)/2 - mu*x_dot*atan(x_dot)"),
        ("mu*erf(x')", "-mu*x_dot*erf(x_dot) - mu*exp(-x_dot**2)/sqrt(pi)"),
        ("mu*asinh(x')", "mu*sqrt(1 + x_dot**2) - mu*x_dot*asinh(x_dot)"),
        ("mu*x'/sqrt(x'^2 + eps)", "-mu*sqrt(x_dot**2 + eps)"),
        ("mu*x'/abs(x') + c*tanh(x')", "-mu*Abs(x_dot) - c*log(cosh(x_dot))"),
        ("0.3*sign(x') + 0.1*x'", "-0.3*Abs(x_dot) - x_dot**2/20"),
        ("c*(exp(x') - 1)", "c*x_dot - c*exp(x_dot)"),
    ],
)
def test_a_friction_that_vanishes_at_rest_is_all_in_d(friction, dissipation):
    answer = solved(friction)
    assert same(answer.lagrangians[0], "m*x_dot**2/2 - k*x**2/2") and same(answer.dissipation, dissipation)
    assert answer.remarks[0].startswith(FALLS)


@pytest.mark.parametrize("fading", ["exp(-(x'/0.1)^2)", "exp(-abs(x')/0.1)", "1/(1 + 100*x'^2)"])
@pytest.mark.parametrize("step", ["sign(x')", "tanh(100*x')"])
def test_stribecks_law(fading, step):
    law = f"(0.3 + 0.2*{fading})*{step}"
    answer, force = solved(law), sp.lambdify(v, sp.sympify(law.replace("x'", "x_dot")), "mpmath")
    assert same(answer.lagrangians[0], "m*x_dot**2/2 - k*x**2/2") and answer.remarks[0].startswith(FALLS)
    assert all(call.args[0].could_extract_minus_sign() for call in answer.dissipation.atoms(sp.exp))
    assert all(integral.has(sp.tanh) for integral in answer.dissipation.atoms(sp.Integral))
    dissipation = sp.lambdify(v, answer.dissipation, "mpmath")
    assert dissipation(0.1) - dissipation(-0.2) == pytest.approx(-mpmath.quad(force, [-0.2, 0, 0.1]), rel=1e-6)


def test_the_pull_of_a_belt_at_rest_is_in_l():
    answer = solved("mu*tanh(50*(x' - w))")
    assert same(answer.lagrangians[0], "m*x_dot**2/2 - k*x**2/2 + mu*x*tanh(50*w)")
    assert sp.simplify(answer.dissipation.diff(v).subs(v, 0)) == 0


@pytest.mark.parametrize("friction", ["-mu*tanh(x')", "mu*(x^2 - 1)*tanh(x')", "tanh(x') - 2*tanh(10*x')", "sin(x')"])
def test_a_friction_that_can_drive_is_not_said_to_brake(friction):
    assert not solved(friction).remarks[0].startswith(FALLS)


@pytest.mark.parametrize(
    "friction, dissipation",
    [
        ("a*tanh(100*x') - b*x'*exp(-x')", "-a*log(cosh(100*x_dot))/100 - b*(x_dot + 1)*exp(-x_dot)"),
        ("a*tanh(500*x') - b*x^2*tanh(35*x')", "-a*log(cosh(500*x_dot))/500 + b*x**2*log(cosh(35*x_dot))/35"),
    ],
)
def test_a_steep_step_beside_a_gentle_one(friction, dissipation):
    answer = solved(friction)
    assert same(answer.dissipation, dissipation) and answer.remarks[0][0] != FALLS


@pytest.mark.parametrize(
    "equations",
    [
        ["a*x'' = y - x - tanh(9*(x' - y'))", "x - y + tanh(9*(x' - y')) = b*y''"],
        ["a*x'' = y - x - tanh(9*(x' - y'))", "y'' = (x - y + tanh(9*(x' - y')))/b"],
        ["x'' = (y - x - tanh(9*(x' - y')))/a", "y'' = (x - y + tanh(9*(x' - y')))/b"],
    ],
)
def test_a_clutch_between_two_masses(equations):
    answer = helmholtz.solve(equations, dissipative=True)
    assert same(answer.lagrangians[0], "(a*x_dot**2 + b*y_dot**2 - (x - y)**2)/2")
    assert same(answer.dissipation, "-log(cosh(9*x_dot - 9*y_dot))/9")


def test_a_long_chain():
    answer = helmholtz.solve([f"0.5*q{k}'' = -q{k} - tanh(100*q{k}')" for k in range(31)], dissipative=True)
    assert same(answer.lagrangians[0], " + ".join(f"q{k}_dot**2/4 - q{k}**2/2" for k in range(31)))
    assert same(answer.dissipation, " ".join(f"- log(cosh(100*q{k}_dot))/100" for k in range(31)))


def test_a_rolling_disk():
    rolling = ["x' = R*cos(b)*a'", "y' = R*sin(b)*a'"]
    answer = helmholtz.solve(["(J + m*R^2)*a'' = -mu*tanh(10*a')", "K*b'' = 0", *rolling], dissipative=True)
    assert same(answer.lagrangians[0], "(J*a_dot**2 + K*b_dot**2 + m*x_dot**2 + m*y_dot**2)/2")
    assert same(answer.dissipation, "-mu*log(cosh(10*a_dot))/10")


@pytest.mark.parametrize(
    ("friction", "dissipation"),
    [
        (
            "(0.3 + 0.1/cosh(10*x'))*tanh(100*x')",
            "-0.003*log(cosh(100*x_dot)) - Integral(tanh(100*s)/cosh(10*s), (s, 0, x_dot))/10",
        ),
        ("a*tanh(1000*x') + b*x'*exp(-x')", "-a*log(cosh(1000*x_dot))/1000 + b*(x_dot + 1)*exp(-x_dot)"),
    ],
)
def test_laws_that_share_an_exponential_stay_as_typed(friction, dissipation):
    assert same(solved(friction).dissipation, dissipation)


def test_equations_with_a_given_friction_are_not_euler_lagrange_as_written():
    keys = {"lagrangian": "m*x'^2/2 - k*x^2/2"}
    assert helmholtz.solve(**keys, dissipation="-c*x'^2/2").as_written is False
    assert helmholtz.solve(**keys, dissipation="a*x'").as_written is True


@pytest.mark.parametrize(
    ("equation", "force"),
    [
        ("m*x'' + c*x' + k*x = F(t)", "F(t)"),
        ("x'' = (u - c*x' - k*x)/m", "u"),
        ("m*x'' + c*x' + k*x = 3", "3"),
    ],
)
def test_no_lagrangian_that_holds_the_known_force_comes_first(equation, force):
    answer = helmholtz.solve(equation, forces={"x": force})
    first = next(line for line in answer.text().splitlines() if line.startswith("  L"))
    assert answer.verdict == "variational" and first == "  L = m*x'^2/2 - k*x^2/2"
    for analysis in helmholtz.analyze(answer), helmholtz.analyze(equation, forces={"x": force}):
        assert same(analysis.energy, "m*x_dot**2/2 + k*x**2/2") and not analysis.energy_conserved


def test_a_negative_constant_in_a_sum_does_not_count_as_positive():
    """At c = -2 and b = 1 the energy grows."""
    assert not solved("sqrt(-c)*x + (c + b)*x'").remarks[0].startswith(FALLS)
    assert solved("sqrt(-c)*x + (b - c)*x'").remarks[0].startswith(FALLS)
