"""Newton's law as lecture notes write it, against the textbook's Lagrangian and energy."""

import pytest
import sympy as sp

import helmholtz

F, b, c, g, m, x, u = sp.symbols("F b c g m x x_dot")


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
