"""Newton's law as lecture notes write it, against the textbook's Lagrangian and energy."""

import pytest
import sympy as sp

import helmholtz

b, c, g, m, x, u = sp.symbols("b c g m x x_dot")


def same(first, second):
    return sp.simplify(first - second) == 0


def test_a_lorentz_factor_is_defined_beside_the_rate_of_a_momentum():
    rates = helmholtz.motion("d/dt(γ x') = 1, γ = 1/sqrt(1 - x'^2)")
    assert list(rates(0, [0, 0.6])) == pytest.approx([0.6, 0.8**3])


def test_a_starting_velocity_is_kept_beside_the_rate_of_a_momentum():
    assert list(helmholtz.motion("d/dt(2 x') = -x, x(0) = 1, x'(0) = 3").start) == [1, 3]


def test_a_lone_velocity_gets_its_coordinate():
    found, (q, v) = helmholtz.analyze("m dv/dt = m g - b v"), sp.symbols("q_v q_v_dot")
    assert same(found.energy, m * v**2 / 2 - m * g * q) and same(found.dissipation, -b * v**2 / 2)


def test_an_electric_field_in_spacetime_is_no_friction():
    found, rate = helmholtz.analyze("d²t/dτ² = dx/dτ, d²x/dτ² = dt/dτ"), sp.Symbol("t_dot")
    assert found.dissipation is None and found.energy_conserved and same(found.energy**2, (rate**2 - u**2) ** 2 / 4)
    origins = dict(zip(found.origins, found.generators))
    assert "time translation" not in origins and {"translation in tau", "translation in t", "boost"} <= set(origins)


def test_a_long_family_is_folded_away():
    found = helmholtz.solve("x'' = b y', y'' = c - b x', z'' = 0")
    assert "C2*" not in found.text() and "C2*" in found.text(verbose=True)


@pytest.mark.parametrize("text", ["m v' = -c x, v = x'", "dp/dt = -c x, p = m dx/dt", "m I' + c x = 0, I = x'"])
def test_the_position_is_the_coordinate_whichever_equation_comes_first(text):
    assert same(helmholtz.analyze(text).energy, m * u**2 / 2 + c * x**2 / 2)


def test_a_speed_or_a_current_keeps_its_kinetic_energy():
    assert same(helmholtz.analyze("m v' = -m g x, b x' = v").energy, m * (b * u) ** 2 / 2 + m * g * b * x**2 / 2)
    assert same(helmholtz.analyze("c x' = -I, m I' = x").energy, m * (c * u) ** 2 / 2 + c * x**2 / 2)


@pytest.mark.parametrize("momentum", ["p = x'/sqrt(1 - x'^2)", "p = γ v, γ = 1/sqrt(1 - v^2), v = dx/dt"])
def test_a_relativistic_momentum_is_a_definition(momentum):
    assert list(helmholtz.motion(f"dp/dt = 1, {momentum}")(0, [0, 0.6])) == pytest.approx([0.6, 0.8**3])


def test_a_hamiltonian_may_use_the_usual_name_of_a_momentum():
    assert same(helmholtz.analyze("H = p_x^2/(2m) + m g x").energy, m * u**2 / 2 + m * g * x)
    with pytest.raises(helmholtz.InputError, match="name of a momentum"):
        helmholtz.analyze("x'' = -p_x*x", parameters="p_x")


def test_the_square_of_an_integral_is_not_listed():
    (integral,) = helmholtz.analyze("m x'' = -m g - b x'").integrals
    assert same(integral, m * u + b * x + m * g * sp.Symbol("t"))


def test_an_energy_that_needs_a_multiplier_is_not_passed_off_as_the_physical_one():
    chain, spring = helmholtz.analyze("x x'' + x'^2 = x"), helmholtz.analyze("2 x'' = -x")
    assert chain.rescaled and "physical energy" in str(chain) and not spring.rescaled


@pytest.mark.parametrize("density", ["b", "b*exp(-x)"])
def test_quadratic_drag_takes_mechanical_energy_away(density):
    found = helmholtz.analyze(f"m x'' = m g - {density}*x'^2")
    assert same(found.energy, m * u**2 / 2 - m * g * x) and found.energy_conserved is False
    assert same(found.power_balance.rate, -helmholtz.expression(density) * u**3)


def test_a_bead_that_is_solved_for_its_acceleration_has_no_drag():
    found = helmholtz.analyze("x'' = -x (x'^2 + 1)/(1 + x^2)")
    assert same(found.energy, (1 + x**2) * u**2 / 2 + x**2 / 2) and found.energy_conserved


@pytest.mark.parametrize(
    "notes", ["F = 2 a, F = -8 x, a = x''", "F = -8 x, F = 2 a, a = dv/dt, v = dx/dt", "x' = vx, 2 vx' = -8 x"]
)
def test_the_second_law_in_several_steps(notes):
    rates = helmholtz.motion(notes)
    start = [{"x": 1}.get(name.name, 0) for name in rates.variables]
    assert sorted(rates(0, start)) == [-4, 0]


def test_a_name_with_its_time_and_without_an_equation_is_a_given_function():
    length, angle = sp.Function("l")(sp.Symbol("t")), sp.Symbol("theta")
    (found,) = helmholtz.solve("l(t) θ'' + 2 l'(t) θ' + g sin θ = 0").lagrangians
    assert same(found, length**2 * sp.Symbol("theta_dot") ** 2 / 2 + g * length * sp.cos(angle))
    assert len(helmholtz.load("x'' = y'(t), y''(t) = -x").coordinates) == 2


def test_the_densities_of_cosmology_are_names():
    rates = helmholtz.motion(["a' = H0 sqrt(Ωm/a + ΩΛ a^2)", "Ωm = 9", "ΩΛ = 16", "H0 = 2"])
    assert list(rates(0, [1])) == [10]
    assert {c.name for c in helmholtz.load("m x'' = 2Ωm x'").parameters} == {"m", "Omega"}


def test_a_density_beside_a_frequency_is_ambiguous():
    with pytest.raises(helmholtz.InputError, match="stands alone"):
        helmholtz.load("m x'' = H0 cos(Ωt) + 2Ωm x'")
    assert {c.name for c in helmholtz.load("m x'' = H0 cos(Ωt) + 2Ω*m x'").parameters} == {"m", "Omega", "H0"}


def test_the_radius_of_schwarzschild_is_no_derivative():
    assert helmholtz.load("ds^2 = -(1 - r_s/r) dt^2 + dr^2/(1 - r_s/r)").parameters == (sp.Symbol("r_s"),)


def test_a_speed_is_not_named_as_a_distance():
    assert "v = sqrt(x'^2 + y'^2)" in str(helmholtz.verify("x'' = 0, y'' = 0", "s + s^3 + x s^5 where s = |[x', y']|"))


def test_the_powers_of_an_integrable_constraint_are_not_listed():
    found = helmholtz.analyze("L = (x'^2 + x^2 y'^2)/2, y' = 1")
    assert len([f for f in found.integrals if not f.has(u)]) == 1


def test_the_echo_of_a_comparison_has_the_constants_of_both():
    assert helmholtz.compare("m x'^2/2", "m (x' + c)^2/2").system.parameters == (m, c)


@pytest.mark.parametrize(
    "orbit",
    [
        "m r'' = m r θ'^2 - 1/r^2, m r² θ' = l",
        "m r'' - m r θ'^2 = -1/r^2, r² θ' = const",
        "m r'' = p_θ^2/(m r^3) - 1/r^2, θ' = p_θ/(m r^2)",
    ],
)
def test_the_law_of_areas_is_no_constraint(orbit):
    r, radial, angular = sp.symbols("r r_dot theta_dot")
    problem = helmholtz.load(orbit)
    assert not problem.constraints and problem.parameters == (m,)
    assert helmholtz.verify(problem, m * (radial**2 + r**2 * angular**2) / 2 + 1 / r).valid


def test_a_top_with_its_two_momenta():
    nutation = "A θ'' = A φ'^2 sin θ cos θ - C (ψ' + φ' cos θ) φ' sin θ + sin θ"
    top = [nutation, "C (ψ' + φ' cos θ) = a", "A φ' sin²θ + C (ψ' + φ' cos θ) cos θ = b"]
    assert helmholtz.verify(top, "A (θ'^2 + φ'^2 sin²θ)/2 + C (ψ' + φ' cos θ)^2/2 - cos θ").valid


@pytest.mark.parametrize(
    ("equations", "keys"),
    [
        ("r'' = r θ'^2, θ' = w", {}),
        ("r'' = -r, r² θ' = h", {}),
        ("r'' = r θ'^2, r² θ' = h", {"parameters": "h"}),
        ("r'' = r θ'^2", {"constraints": "r² θ' = h"}),
    ],
)
def test_what_is_no_conserved_momentum_stays_a_constraint(equations, keys):
    assert len(helmholtz.load(equations, **keys).constraints) == 1


def test_letters_that_a_blackboard_runs_together():
    assert helmholtz.verify("ml²θ'' = -mgl sinθ", "θ'^2/2 + g cos(θ)/l").valid
    assert helmholtz.verify("θ'' = -g sin(θ)/l", "½ ml²θ'² - mgl(1 - cos θ)").valid
    assert list(helmholtz.motion("m r'' = -GMm/r^2, m = 5, G = 2, M = 3")(0, [1, 0])) == [0, -6]
    for whole in "x'' = -mg, mg = 2", "m*x'' = -mg":
        assert sp.Symbol("g") not in helmholtz.load(whole).parameters


def test_the_energy_of_a_coil():
    inductance, resistance, current = sp.symbols("L R q_dot")
    found = helmholtz.analyze("L I' + R I = 0")
    assert same(found.energy, inductance * current**2 / 2) and same(found.power_balance.rate, -resistance * current**2)


def test_what_the_equations_leave_open_of_an_energy_is_said():
    assert "constant factor" in str(helmholtz.analyze("m l θ'' = -m g sin θ"))
    assert "physical energy" in " ".join(str(helmholtz.analyze("x'' = x y'^2, y' = 1")).split())
    own = helmholtz.analyze("x'' = -x", "x'^2 - x^2")
    assert own.given and "constant factor" not in str(own)
