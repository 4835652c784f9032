"""Vakonomic mechanics, optimal control, and the affgebroids that they are posed on."""

import pytest
import sympy as sp
from brackets_reference import CASES, answer, bivector_of, cyclic_sum, formula, same_table, vanishes

import helmholtz
from helmholtz import InputError
from helmholtz.api.structures import atiyah, jet_bundle, lie_algebra, moving_frame
from helmholtz.reading.problems import read_problem
from helmholtz.views.answers import load, plots

SO3 = {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}
SKATE = {"u": {"x": "cos(theta)", "y": "sin(theta)"}, "s": {"x": "-sin(theta)", "y": "cos(theta)"}, "w": {"theta": 1}}
NONLINEAR = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2 - t*x*z", "constraints": "z' = z*x'^2 + t*y'"}
t = sp.Symbol("t")


def dot(x):
    return sp.Symbol(f"{x}_dot")


def time_derivative(result):
    """Along the vakonomic motion in ordinary coordinates."""
    system = result.system
    rates = {t: 1} | {x: system.constraints.get(x.name, dot(x)) for x in system.coordinates}
    rates |= {sp.Symbol(name.replace("_ddot", "_dot_dot").removesuffix("_dot")): f for name, f in result.rates.items()}
    return lambda f: sum(f.diff(x) * rate for x, rate in rates.items())


@pytest.mark.parametrize("source", ["chaplygin/particle", "chaplygin/snakeboard", NONLINEAR])
def test_rates_make_the_action_stationary(source):
    result = answer("vakonomic", source)
    system, flow = result.system, time_derivative(result)
    psi = {dot(z): value for z, value in system.constraints.items()}
    action = system.lagrangian.xreplace(psi)
    action += sum(sp.Symbol(f"p_{z}") * (dot(z) - value) for z, value in system.constraints.items())
    assert result.regular and vanishes(*(flow(action.diff(dot(x))) - action.diff(x) for x in system.coordinates))


@pytest.mark.parametrize(
    "source", ["chaplygin/chaplygin-sleigh-reduced", NONLINEAR | {"lagrangian": "x'^2 + t*y'^2 - x*z"}]
)
def test_the_hamiltonian_and_the_multiplier_form_give_the_same_motion(source):
    result = answer("vakonomic", source)
    system, flow, h = result.system, time_derivative(result), result.hamiltonian
    momenta = {sp.Symbol(p): value for p, value in result.momenta.items()}
    for x in system.coordinates:
        p = sp.Symbol(f"p_{x}")
        assert vanishes(h.diff(p).xreplace(momenta) - flow(x), h.diff(x).xreplace(momenta) + flow(p.xreplace(momenta)))
    known = {dot(x): flow(x) for x in system.coordinates}
    multipliers = {sp.Symbol(name): value.xreplace(known) for name, value in result.lagrange_multipliers.items()}
    known |= {sp.Symbol(f"{x}_ddot"): flow(flow(x)) for x in system.coordinates}
    known |= multipliers | {dot(name): flow(value) for name, value in multipliers.items()}
    assert len(result.equations) == 3 and vanishes(*(e.xreplace(known) for e in result.equations))


def with_table_speed(table):
    return {key: value.xreplace({sp.Function("Omega")(t): sp.Symbol("W")}) for key, value in table.items()}


def test_example_4_1():
    result = answer("vakonomic", "vakonomic/ball-on-rotating-table")
    multipliers = {
        "p_w1_dot": "-(u + W*y)*p_w3/r + c*p_w2",
        "p_w2_dot": "-(v - W*x)*p_w3/r - c*p_w1",
        "p_w3_dot": "(u + W*y)*p_w1/r - (W*x - v)*p_w2/r",
    }
    free = {"u_dot": f"({multipliers['p_w2_dot']} - W*p_w1)/r", "v_dot": f"-({multipliers['p_w1_dot']} + W*p_w2)/r"}
    assert same_table(with_table_speed(result.rates), free | multipliers)
    assert same_table(result.momenta, {"p_u": "u - p_w2/r", "p_v": "v + p_w1/r"})
    # The paper prints minus this function.
    hamiltonian = "(p_u + p_w2/r)**2/2 + (p_v - p_w1/r)**2/2 + W*(x*p_w1 + y*p_w2)/r + c*p_w3"
    assert same_table(with_table_speed({"H": result.hamiltonian}), {"H": hamiltonian})


def test_example_4_1_nonholonomic_equations():
    ball = atiyah({"x": "u", "y": "v"}, "w1, w2, w3", SO3, functions="Omega(t)")
    constraints = ["w1 = (Omega(t)*x - v)/r", "w2 = (Omega(t)*y + u)/r"]
    lagrangian = "m*(u^2 + v^2 + k^2*(w1^2 + w2^2 + w3^2))/2"
    found = answer("vakonomic", ball, lagrangian=lagrangian, constraints=constraints).system.accelerations
    found = {y: f.subs(sp.Function("Omega")(t), t**2).doit() for y, f in found.items()}
    expected = {"u": "-a*(2*t*y + t**2*v)", "v": "a*(2*t*x + t**2*u)", "w3": "0"}
    assert same_table(found, expected, a="k**2/(k**2 + r**2)")


EXAMPLE_4_2 = {
    "u1_dot": "-p_q1",
    "u2_dot": "-p_q2",
    "p_q1_dot": "-(u1*(2*q1**2 - q2**2) + 3*u2*q1*q2)/(q1**2 + q2**2)**(5/2)",
    "p_q2_dot": "-(3*u1*q1*q2 + u2*(2*q2**2 - q1**2))/(q1**2 + q2**2)**(5/2)",
}


def test_example_4_2_as_a_control_system():
    result = answer("vakonomic", "vakonomic/orbit-transfer")
    hamiltonian = "p_q1*v1 + p_q2*v2 + (p_v1**2 + p_v2**2)/2 - (p_v1*q1 + p_v2*q2)/(q1**2 + q2**2)**(3/2)"
    assert same_table(result.rates, EXAMPLE_4_2) and vanishes(result.hamiltonian - formula(hamiltonian))


def test_example_4_2_in_the_frame_of_the_paper():
    fields = {"a1": {"q1": 1}, "a2": {"q2": 1}, "u1": {"v1": 1}, "u2": {"v2": 1}}
    drift = {"q1": "v1", "q2": "v2", "v1": "-q1/(q1^2 + q2^2)^(3/2)", "v2": "-q2/(q1^2 + q2^2)^(3/2)"}
    frame = moving_frame("q1, q2, v1, v2", fields, drift)
    result = answer("vakonomic", frame, lagrangian="(u1^2 + u2^2)/2", constraints=["a1 = 0", "a2 = 0"])
    assert same_table(result.rates, {k.replace("p_q", "p_a"): v.replace("p_q", "p_a") for k, v in EXAMPLE_4_2.items()})
    z = list(dict.fromkeys(sp.Symbol(name) for key in result.bracket for name in key.split(",")))
    assert result.bracket["t,p_t"] == 1 and result.bracket["p_t,p_u1"] == sp.Symbol("p_a1")
    assert vanishes(*cyclic_sum(*bivector_of(z, result.bracket)).values())


def test_controls_on_a_lie_algebra():
    """The sub-Riemannian geodesics of SO(3)."""
    body = lie_algebra("w1, w2, w3", SO3, controls="a, b")
    result = answer("vakonomic", body, lagrangian="(a^2 + b^2)/2", constraints=["w1 = a", "w2 = b", "w3 = 0"])
    assert same_table(result.rates, {"a_dot": "-b*p_w3", "b_dot": "a*p_w3", "p_w3_dot": "0"})


def test_a_control_that_enters_through_an_angle():
    """Zermelo's navigation in a shear flow: a' = -cos(a)^2."""
    result = answer("vakonomic", controls="a", kinematics=["x' = cos(a) + y", "y' = sin(a)"], lagrangian="1")
    assert vanishes(result.rates["a_dot"] - formula("-cos(a)**2"))


def test_redundant_controls_keep_a_condition():
    result = answer("vakonomic", controls="a, b", kinematics=["x' = a + b"], lagrangian="(a^2 + 2*b^2 + x^2)/2")
    assert same_table(result.rates, {"a_dot": "x", "b_dot": "x/2"})
    assert [c.subs({"a": 2, "b": 1}) for c in result.conditions] == [0]


def test_eulers_equations():
    result = answer("vakonomic", lie_algebra(sp.symbols("w1:4"), SO3), lagrangian="(A*w1^2 + B*w2^2 + C*w3^2)/2")
    euler = {"w1": "(B - C)*w2*w3/A", "w2": "(C - A)*w1*w3/B", "w3": "(A - B)*w1*w2/C"}
    assert same_table(result.system.accelerations, euler)
    assert same_table(result.rates, {f"{w}_dot": rate for w, rate in euler.items()})


def test_a_rotating_frame_gives_the_motion_of_the_fixed_one():
    fields = {"u": {"x": "cos(t)", "y": "sin(t)"}, "v": {"x": "-sin(t)", "y": "cos(t)"}}
    result = answer("vakonomic", moving_frame("x, y", fields), lagrangian="(u^2 + v^2)/2 - y")
    assert same_table(result.rates, {"u_dot": "v - sin(t)", "v_dot": "-u - cos(t)"})


def test_forces_enter_the_forward_equations():
    skate = moving_frame("x, y, theta", SKATE, lagrangian="(u^2 + s^2 + w^2)/2", constraints="s = 0")
    found = answer("jacobiator", skate, forces={"x": "F", "w": "-w"}).system.accelerations
    assert same_table(found, {"u": "F*cos(theta)", "w": "-w"})


def test_jet_bundle():
    assert answer("vakonomic", jet_bundle("x, y"), lagrangian="x'*y' - x*y").rates["x_ddot"] == formula("-x")


def test_a_singular_system_shows_its_primary_constraints():
    result = answer("vakonomic", coordinates="x, y, z", lagrangian="x'^2/2 + z*y'", constraints="z' = x*y'")
    assert not result.regular and result.hamiltonian is None and set(result.rates) == {"p_z_dot"}
    assert [sp.expand(c) for c in result.primary_constraints] == [formula("p_y + x*p_z - z")]


def test_the_motions_of_the_disk_are_vakonomic():
    result = answer("vakonomic", "chaplygin/vertical-disk", cross_check=True)
    comparison = result.nonholonomic
    assert comparison.included and comparison.separation.distance < 1e-6 and comparison.separation.stand_ins
    # p_x and p_y are constant, and no torque about the vertical needs p_x sin(phi) = p_y cos(phi): both vanish.
    assert comparison.multipliers == {"p_x": 0, "p_y": 0}


@pytest.mark.parametrize("case", ["chaplygin/particle", "vakonomic/skate-on-incline", "brackets/marble-ball"])
def test_motions_that_are_not_vakonomic(case):
    comparison = answer("vakonomic", case, cross_check=True).nonholonomic
    assert comparison.included is False and comparison.separation.distance > 1e-3


def test_holonomic_motions_are_vakonomic_with_any_multipliers():
    comparison = answer("vakonomic", "chaplygin/particle", constraints="z' = x*x'", cross_check=True).nonholonomic
    assert comparison.included and not comparison.multipliers and comparison.separation.distance < 1e-6


def test_the_skate_draws_a_cycloid():
    problem = read_problem(CASES / "vakonomic" / "skate-on-incline.toml")
    load(result := helmholtz.vakonomic(problem))
    path, _ = plots(result, problem)
    nonholonomic, vakonomic = path.curves
    assert max(nonholonomic.x) == pytest.approx(0.5, abs=1e-3) and max(vakonomic.x) > 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"brackets": {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w1"}}, "Jacobi identity on w1, w2, w3"),
        ({"brackets": {"w1,w2": "w3 + 1"}}, "without a velocity"),
        ({"brackets": {"w1,w2": "w3^2"}}, "linear in the velocities"),
        ({"brackets": {"w1,w2": "u"}}, "do not fit the kinematics"),
        ({"kinematics": ["x' = u + x*w1", "y' = v"]}, "do not fit the kinematics"),
        ({"kinematics": ["x' = u^2", "y' = v"]}, "linear in the velocities"),
        ({"relations": "x^2 + y^2 = 1"}, "do not preserve relation 1"),
        ({"relations": "sin(x) = y"}, "polynomial"),
        ({"relations": "u = x"}, "coordinates alone"),
        ({"forces": {"x": "1"}}, "no place for `forces`"),
        ({"lagrangian": "lambda_w1*u^2 + v^2"}, "name of a Lagrange multiplier"),
    ],
)
def test_bad_input(keys, message):
    with pytest.raises(InputError, match=message):
        answer("vakonomic", "vakonomic/ball-on-rotating-table", **keys)


def test_constructors_check_what_they_are_given():
    with pytest.raises(InputError, match="Jacobi"):
        lie_algebra("w1, w2, w3", SO3 | {"w3,w1": "w1"})
    with pytest.raises(InputError, match="as many fields"):
        moving_frame("x, y", {"u": {"x": 1}})
    with pytest.raises(InputError, match="not independent"):
        moving_frame("x, y", {"u": {"x": 1}, "v": {"x": 2}})
    with pytest.raises(InputError, match="set by this constructor"):
        jet_bundle("x", coordinates="y")


@pytest.mark.parametrize(
    "lagrangian, assume, speed",
    [("cos(x') - x", "2 < x' < 3", "5/2"), ("x'^3/3 - x", "x' < 0", "-2"), ("x'^3/3 - x", "x' > 0", "2")],
)
def test_the_hamiltonian_is_the_energy_where_assume_says(lagrangian, assume, speed):
    u, typed = sp.Symbol("x_dot"), formula(lagrangian.replace("'", "_dot"))
    hamiltonian = helmholtz.vakonomic(lagrangian=lagrangian, assume=assume).hamiltonian
    miss = hamiltonian.subs("p_x", typed.diff(u)) - (u * typed.diff(u) - typed)
    assert abs(miss.subs({u: sp.Rational(speed), "x": 1}).evalf(30)) < 1e-20


@pytest.mark.parametrize(
    "keys, name",
    [
        ({"lagrangian": "x'^3/3 - x"}, "x_dot"),
        ({"lagrangian": "u^3/3 - x", "coordinates": "x", "controls": "u", "kinematics": ["x' = u"]}, "u"),
        ({"lagrangian": "u^3 + w^2", "coordinates": "x", "controls": "u, w", "kinematics": ["x' = u + w"]}, "u"),
    ],
)
def test_the_branch_of_the_hamiltonian_is_in_the_headline(keys, name):
    assert sp.Gt(sp.Symbol(name), 0) in helmholtz.vakonomic(**keys).where
