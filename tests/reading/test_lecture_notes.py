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
    drag, spring = helmholtz.analyze("x'' = 1 - x'^2"), helmholtz.analyze("2 x'' = -x")
    assert drag.rescaled and "physical energy" in str(drag) and not spring.rescaled


def test_the_echo_of_a_comparison_has_the_constants_of_both():
    assert helmholtz.compare("m x'^2/2", "m (x' + c)^2/2").system.parameters == (m, c)
