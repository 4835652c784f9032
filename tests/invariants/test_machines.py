"""Motors, magnets and converters, against the energy that their textbooks store in them."""

import numpy as np
import pytest
from sympy import Function, Heaviside, Integral, Symbol, expand

import helmholtz
from helmholtz import expression

MAGNET = "m*x'^2/2 + L*q'^2/2 - m*g*x", "u(t)*q' - R*q'^2 - k*q'^2*x'/x^2"
BOOST = ["L*i' = E - (1 - d(t))*v", "C*v' = (1 - d(t))*i - v/R"]


@pytest.mark.parametrize(
    ("equations", "energy", "rate"),
    [
        (["m*x'' = m*g - k*i^2/x^2", "L*i' = u(t) - R*i"], *MAGNET),
        (["x' = v", "m*v' = m*g - k*i^2/x^2", "L*i' = u(t) - R*i"], *MAGNET),
        (BOOST, "L*q'^2/2 + C*q_v'^2/2 - E*q", "-q_v'^2/R"),
        (
            ["L1*i1' + M*i2' + R1*i1 = u(t)", "M*i1' + L2*i2' + R2*i2 = 0"],
            "L1*q_1'^2/2 + M*q_1'*q_2' + L2*q_2'^2/2",
            "u(t)*q_1' - R1*q_1'^2 - R2*q_2'^2",
        ),
        (
            ["J*th'' = Kt*i", "L*i' + R*i = Vs(t) - Ke*th'"],
            "J*th'^2/2 + L*q'^2/2",
            "Vs(t)*q' - R*q'^2 + (Kt - Ke)*q'*th'",
        ),
    ],
)
def test_the_power_balance_is_that_of_the_stored_energy(equations, energy, rate):
    balance = helmholtz.analyze(equations).power_balance
    assert expand(balance.energy - expression(energy)) == 0 == expand(balance.rate - expression(rate))


def test_a_converter_settles_at_its_textbook_gain():
    values = {"L": 1, "C": 1, "R": 1, "E": 3, "d": 0.25}
    path = helmholtz.integrator(BOOST).simulate(30, step=0.5, start=np.zeros(4), values=values)
    assert path.y[-1, -1] == pytest.approx(3 / (1 - 0.25), rel=1e-4)


def test_a_motor_that_is_solved_for_its_rates_shows_no_scale():
    solved = ["th' = w", "w' = (K*i - b*w)/J", "i' = (V(t) - R*i - K*w)/L"]
    assert not helmholtz.analyze(solved).manipulator.has_scale


def test_a_voltage_is_not_called_a_current():
    assert "a current" not in str(helmholtz.conditions(["m*x'' + k*x + a*v = 0", "C*v' + v/R = a*x'"]))


@pytest.mark.parametrize("name", ["xd", "Fx", "ay"])
def test_a_short_name_that_may_be_a_rate_or_a_product_is_no_signal(name):
    with pytest.raises(helmholtz.InputError, match=rf'functions = \["{name}\(t\)"\]'):
        helmholtz.load(f"x'' + a*x = {name}(t)")


@pytest.mark.parametrize("step", ["Heaviside(t - 1)", "heaviside(t - 1)", "(1 - Heaviside(1 - t))"])
def test_a_step_is_an_input_at_all_times(step):
    found = helmholtz.analyze(f"m*x'' + c*x' + k*x = F0*{step}")
    assert not found.where and expand(found.energy - expression("m*x'^2/2 + k*x^2/2")) == 0


def test_the_step_response_of_a_sympy_model():
    x = Function("x")(t := Symbol("t"))
    path = helmholtz.integrator([x.diff(t, 2) + x - Heaviside(t - 1)]).simulate(3, step=0.1, start=[0, 0])
    assert path.y[0, -1] == pytest.approx(1 - np.cos(2), abs=1e-5)


def test_a_coupled_mass_matrix_that_was_divided_out_is_not_claimed_back():
    solved = ["x'' = -2*x + y", "y'' = 3*x - 3*y"]  # as of M = [[7, 1], [1, 2]], and of diag(3, 1)
    found = helmholtz.analyze(solved)
    assert found.ambiguous and "of one possible Lagrangian" in str(found).splitlines()[0]


def test_only_typed_masses_fix_the_energy_of_a_damped_linear_system():
    solved = helmholtz.analyze(["x'' = -2*(x + x') + y + y'", "y'' = 3*(x + x') - 3*(y + y')"])
    typed = helmholtz.analyze(["3*x'' = -6*(x + x') + 3*(y + y')", "y'' = 3*(x + x') - 3*(y + y')"])
    assert solved.ambiguous and "no multiple of E" in solved.code("c").replace("\n//  ", "") and not typed.ambiguous
    assert "Not sought: " in str(typed) and "too much work" not in typed.to_json()


def test_the_impulse_of_an_input_is_counted_from_the_start():
    momentum = helmholtz.analyze("m*x'' + b*x' = F(t)", degree=0).integrals[0]
    assert [x.limits[0][1] for x in momentum.atoms(Integral)] == [0]


def test_a_mistyped_cart_and_pole_is_sent_to_repair():
    found = helmholtz.analyze(["2*x'' + cos(a)*a'' + sin(a)*a'^2 = 0", "a'' + cos(a)*x'' = sin(a)"])
    assert found.verdict == "unknown" and "`repair`" in str(found)


@pytest.mark.parametrize(("emf", "is_friction"), [("+", True), ("-", False)])
def test_a_wrong_sign_of_the_back_emf_does_not_pass_for_friction(emf, is_friction):
    text = str(helmholtz.repair(["a'' + a' = 5*q'", f"q'' + q' {emf} 5*a' = V(t)"], dissipative=True))
    assert ("with friction" in text) == is_friction and ("feed energy in" in text.splitlines()[0]) != is_friction


def test_models_in_forms_that_are_not_read_are_named(tmp_path):
    (path := tmp_path / "motor.c").write_text("void f(double y[], double d[]) { d[0] = -y[0]; }")
    for model, cause in (path, "C and C.. are not read"), ([np.eye(2)] * 4, "state-space"):
        with pytest.raises(helmholtz.InputError, match=cause):
            helmholtz.analyze(model)


def test_the_input_of_a_plant_is_not_taken_for_its_velocities():
    def plant(t, x, u):
        return [x[1], u - np.sin(x[0])]

    assert list(helmholtz.motion(plant)(0, [0, 2], 3)) == [2, 3]
    with pytest.raises(helmholtz.InputError, match="u may be an input"):
        helmholtz.motion(plant, coordinates="th, w")


def test_a_motor_in_d_and_q_stores_the_energy_of_three_phases():
    motor = [
        "Ld*i_d' = u(t) - R*i_d + p*w*Lq*i_q",
        "Lq*i_q' = -R*i_q - p*w*(Ld*i_d + psi)",
        "J*w' = 3*p*(psi + (Ld - Lq)*i_d)*i_q/2",
    ]
    balance = helmholtz.analyze(motor).power_balance
    assert expand(balance.energy - expression("3*(Ld*q_d'^2 + Lq*q_q'^2)/4 + J*q_w'^2/2")) == 0
    assert expand(balance.rate - expression("3*(u(t)*q_d' - R*q_d'^2 - R*q_q'^2)/2")) == 0


def test_eliminating_what_is_no_velocity_gives_no_stored_energy():
    found = helmholtz.analyze(["L*a' = -v", "C*v' = a - v/R"], coordinates="v", degree=0)
    assert found.formal and "no velocity" in str(found)


def test_the_energy_is_conserved_only_for_a_constant_torque():
    assert "only while the inputs are constant" in str(helmholtz.analyze("J*x'' = tau", degree=0))


def test_friction_as_typed_is_no_rounding_beside_two_frequencies():
    found = helmholtz.analyze(["x'' + 0.3718*x' + x = cos(1.2371*t)", "y'' + y^3 = sin(3.1187*t)"])
    assert found.energy_conserved is False and not found.warnings


def test_a_rigid_body_is_sent_to_the_verbs_that_take_it():
    with pytest.raises(helmholtz.InputError, match=r"`integrals` for the energy.*`hamiltonize`"):
        helmholtz.analyze(["a' = b*c", "b' = -2*a*c", "c' = a*b"])
