"""The manipulator form, the power balance and the shapes of Hamiltonians, against textbook formulas."""

import pytest
import sympy as sp

import helmholtz

a, b, e, g, h, m, t, x, y, B, F, M = sp.symbols("a b e g h m t x y B F M")
u, v, p_x, p_y = sp.symbols("x_dot y_dot p_x p_y")
tau, sigma = sp.Function("tau")(t), sp.Function("sigma")(t)
ARM = [
    "(a + 2*h*cos(y))*x'' + (b + h*cos(y))*y'' - h*sin(y)*(2*x'*y' + y'^2) + g*cos(x) + e*x' = tau(t)",
    "(b + h*cos(y))*x'' + b*y'' + h*sin(y)*x'^2 = sigma(t)",
]


def same(first, second):
    return sp.simplify(sp.Matrix([first]) - sp.Matrix([second])).is_zero_matrix


def test_a_two_link_arm():
    result = helmholtz.analyze(ARM)
    form, s, c = result.manipulator, h * sp.sin(y), h * sp.cos(y)
    mass = sp.Matrix([[a + 2 * c, b + c], [b + c, b]])
    assert same(form.mass, mass) and same(form.coriolis, sp.Matrix([[-s * v, -s * (u + v)], [s * u, 0]]))
    assert form.inputs == helmholtz.motion(ARM).inputs
    assert list(form.input_matrix * sp.Matrix(form.inputs)) == [tau, sigma]
    assert list(form.gravity) == [g * sp.cos(x), 0] and list(form.forces) == [-e * u, 0]
    assert same(result.power_balance.rate, tau * u + sigma * v - e * u**2) and not result.energy.has(t)
    p = sp.Matrix([p_x, p_y])
    assert same(result.hamiltonian, (p.T * mass.inv() * p)[0] / 2 + g * sp.sin(x))
    assert helmholtz.verify(ARM, result.lagrangian, result.dissipation).valid
    assert "E' = " in str(result) and result.to_dict()["manipulator"]["input_matrix"] == [["0", "1"], ["1", "0"]]


def test_an_input_that_has_no_potential():
    result = helmholtz.analyze(["m*x'' = -cos(y)*tau(t)", "b*y'' = sigma(t) + a*tau(t)"], degree=0)
    assert result.manipulator.input_matrix == sp.Matrix([[0, -sp.cos(y)], [1, a]])
    assert same(result.power_balance.rate, (a * v - sp.cos(y) * u) * tau + sigma * v)


@pytest.mark.parametrize(
    ("keys", "supplied"),
    [
        ({"lagrangian": "m*x'^2/2 - a*x^2/2 + x*tau(t)"}, tau * u),
        ({"lagrangian": "m*x'^2/2 - a*x^2/2", "forces": {"x": "h"}}, h * u),
        ({"equations": "m*x'' + a*x = F"}, F * u),
        ({"equations": "m*x'' + b*x' + a*x = h*cos(t)"}, h * sp.cos(t) * u - b * u**2),
    ],
)
def test_the_balance_is_that_of_the_mechanical_energy(keys, supplied):
    balance = helmholtz.analyze(**keys).power_balance
    assert same(balance.energy, (m * u**2 + a * x**2) / 2) and same(balance.rate, supplied)


def test_a_stiffness_is_no_input():
    result = helmholtz.analyze("x'' = -k(t)*x")
    assert result.manipulator is None and result.power_balance is None and result.dissipation is None


def test_a_magnetic_term_is_among_the_coriolis_terms():
    result = helmholtz.analyze(lagrangian="(x'^2 + y'^2)/2 + B*x*y'", dissipation="-x'^2/2", degree=0)
    assert result.manipulator.coriolis == sp.Matrix([[0, -B], [B, 0]])


def test_under_a_constraint_there_is_a_balance_alone():
    result = helmholtz.analyze(lagrangian="(x'^2 + y'^2 + z'^2)/2", constraints="z' = y*x'", forces={"y": "tau(t)"})
    assert result.manipulator is None and result.power_balance.rate == tau * v


def test_the_hamiltonian_of_a_charge():
    result = helmholtz.analyze(lagrangian="m*(x'^2 + y'^2)/2 + e*B*(x*y' - y*x')/2 - e*V(x)", degree=0)
    assert "H = ((p_x + B*e*y/2)^2 + (p_y - B*e*x/2)^2)/(2*m) + e*V(x)" in str(result)


def test_the_hamiltonian_in_a_rotating_frame():
    pull = "/(x^2 + y^2)^(3/2)"
    result = helmholtz.analyze([f"x'' - 2*y' = x - x{pull}", f"y'' + 2*x' = y - y{pull}"], degree=0)
    assert "H = (p_x^2 + p_y^2)/2 + y*p_x - x*p_y - 1/" in str(result)


def test_long_accelerations_are_echoed_as_typed():
    result = helmholtz.verify(ARM, "x'^2 + y'^2")
    assert str(result).count("(as typed)") == 2 and "x'' = " in result.text(verbose=True)
    assert set(result.system.accelerations) == {"x", "y"}


def test_last_digits_that_leave_no_lagrangian_are_repaired_and_named():
    printed = [
        "(3.141 + 0.8236*cos(y))*x'' + (1.414 + 0.4118*cos(y))*y'' - 0.4119*sin(y)*(2*x'*y' + y'^2) = tau(t)",
        "(1.414 + 0.4118*cos(y))*x'' + 1.414*y'' + 0.4118*sin(y)*x'^2 + 0.25*y' = 0",
    ]
    result = helmholtz.analyze(printed, degree=0)
    assert result.repair.changes and "of the repaired equations" in str(result)
    assert float(result.manipulator.mass[0, 0].subs(y, 0)) == pytest.approx(3.141 + 0.8236, abs=1e-3)
    assert helmholtz.integrator(result).repair is None and helmholtz.integrator(printed).repair


@pytest.mark.parametrize("drive", ["tanh(tau(t))", "1/(1 + t^2)"])
def test_a_saturated_drive_is_no_part_of_gravity(drive):
    result = helmholtz.analyze(f"m*x'' + b*x' + m*g = a*{drive}", degree=0)
    force = a * helmholtz.expression(drive) - b * u
    assert list(result.manipulator.gravity) == [m * g] and same(result.manipulator.forces[0], force)
    assert same(result.power_balance.energy, m * u**2 / 2 + m * g * x)


def test_a_thrust_in_the_squares_of_the_inputs():
    equations = ["m*x'' = (tau(t)^2 + sigma(t)^2)*cos(y) - m*g", "b*y'' = tau(t)^2 - sigma(t)^2"]
    result = helmholtz.analyze(equations, degree=0)
    assert same(result.energy, (m * u**2 + b * v**2) / 2 + m * g * x)
    assert same(result.manipulator.forces, sp.Matrix([(tau**2 + sigma**2) * sp.cos(y), tau**2 - sigma**2]))


def test_a_circulatory_force_adds_nothing_to_the_potential():
    form = helmholtz.analyze(["m*x'' + b*x' + a*x + h*y = 0", "m*y'' + b*y' + a*y - h*x = 0"], degree=0).manipulator
    assert list(form.gravity) == [a * x, a * y] and same(form.forces, sp.Matrix([-b * u - h * y, h * x - b * v]))
    assert form.has_scale


@pytest.mark.parametrize("force", ["F", "tau(t)"])
def test_a_force_gives_back_the_mass_that_was_divided_out(force):
    result = helmholtz.analyze(f"x'' = ({force} - b*x' - a*sin(x))/m", degree=0)
    form = result.manipulator
    assert (form.mass[0], form.gravity[0], form.input_matrix[0]) == (m, a * sp.sin(x), 1)
    assert not form.has_scale and all("do not fix the scale" in text for text in (str(result), result.code("c")))


def test_an_integral_that_needs_a_constant_input_says_so():
    assert "They hold for constant F only." in str(helmholtz.analyze("m*x'' = F", degree=0))


def test_one_vector_of_inputs_serves_the_arguments_and_the_input_matrix():
    code = {}
    exec(helmholtz.analyze(["2*x'' = torque(t) - x", "3*y'' = Fext(t) + u - y"], degree=0).code("numpy"), code)
    inputs = [5.0, 7.0, 11.0]
    accelerations = code["rates"](0, [0] * 4, *inputs)[2:]
    assert list(code["input_matrix"](0, [0] * 4, *inputs) @ inputs) == pytest.approx(accelerations * [2, 3])


def test_a_magnet_without_friction_has_a_power_balance():
    balance = helmholtz.analyze("m*x'' = m*g - a*tau(t)^2/x^2", degree=0).power_balance
    assert same(balance.energy, m * u**2 / 2 - m * g * x) and same(balance.rate, -a * tau**2 * u / x**2)


def test_an_ideal_boost_converter_stores_its_energy_in_the_coil_and_the_capacitor():
    result = helmholtz.analyze(["a*i' = e - (1 - h)*v", "b*v' = (1 - h)*i - v/g"], degree=0)
    assert same(result.manipulator.mass, sp.diag(a, b))


def test_a_damped_machine_is_spared_the_search_for_further_integrals():
    result = helmholtz.analyze(["x'' + x' + 2*x - y = sin(t)", "y'' + y - x = 0"])
    assert "`integrals` looks for them" in " ".join(str(result).split()) and result.power_balance


@pytest.mark.parametrize("drive", ["max(0, min(2, tau(t))) - b*x'", "max(-1, min(1, u))"])
def test_the_bounds_of_a_saturation_are_no_weight(drive):
    result = helmholtz.analyze(f"m*x'' + m*g = {drive}", degree=0)
    assert list(result.manipulator.gravity) == [m * g] and same(result.power_balance.energy, m * u**2 / 2 + m * g * x)
    assert result.manipulator.forces[0].subs({tau: 0.5, sp.Symbol("u"): 0.5, u: 0}) == pytest.approx(0.5)


def test_code_has_the_energy_whose_rate_is_its_power():
    code = {}
    exec(helmholtz.analyze("2*x'' + 4*x = F", degree=0).code("numpy"), code)
    assert (code["mechanical_energy"](0, [1, 3], 5), code["power"](0, [1, 3], 5)) == (11, 15)
