"""Letters that a blackboard or TeX runs together, against the same equations written out."""

import pytest

import helmholtz


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("θ'' + gl^-1 θ = 0", "gl"),
        ("θ'' + gl⁻¹θ = 0", "gl"),
        ("m x'' = -mw^2 x", "mw"),
        ("x'' = -GMx^-2", "GMx"),
        ("L = m x'^2/2 - qEx", "qEx"),
        ("L = (x'^2 + y'^2)/2 + qBx y'", "qBx"),
        ("m x'' = -k x - bv", "bv"),
        ("m x'' = mg - cv^2", "cv"),
    ],
)
def test_a_product_is_not_taken_for_one_constant(typed, name):
    with pytest.raises(helmholtz.InputError, match=f"{name} may be a product"):
        helmholtz.load(typed)
    assert name in map(str, helmholtz.load(typed, parameters=name).parameters)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("x'' + wn^2 x = 0", "wn"),
        ("r'' = -GM/r^2", "GM"),
        ("x'' = -Kpx x", "Kpx"),
        ("x'' = -kv x", "kv"),
        ("x'' = -cv x' - x", "cv"),
        ("(mc + m) x'' = -x", "mc"),
    ],
)
def test_a_name_with_a_subscript_stays_whole(typed, name):
    assert name in map(str, helmholtz.load(typed).parameters)


def test_a_rest_energy():
    rates = helmholtz.motion("L = -mc^2 sqrt(1 - x'^2/c^2) + x, m = 2, c = 5")
    assert list(rates(0, [0, 3])) == pytest.approx([3, 0.8**3 / 2])


def test_a_hubble_rate_is_defined_by_a_given_scale_factor():
    assert helmholtz.verify("φ'' + 3 H φ' + φ = 0, H = a'/a", "a(t)^3*(φ'^2 - φ^2)", functions="a(t)").valid


def test_a_wrong_sign_is_found_though_the_mass_has_cancelled_from_the_equation():
    assert not helmholtz.verify("θ'' = -g sin(θ)/l", "½ ml²θ'² - mgl cos θ").valid
    with pytest.raises(helmholtz.InputError, match="has no m"):
        helmholtz.verify("θ'' = -g sin(θ)/l", "½ ml²θ'² + g l cos θ")


def test_a_hubble_rate_is_not_taken_for_a_constant():
    with pytest.raises(helmholtz.InputError, match="H may vary"):
        helmholtz.load(typed := r"\ddot\phi + 3H\dot\phi + \phi = 0, H = \frac{\dot a}{a}")
    assert len(helmholtz.load(typed, parameters="H").constraints) == 1
    assert helmholtz.verify(typed + ", a = t^2", "t^6*(φ'^2 - φ^2)").valid
    assert list(helmholtz.motion(typed + r", \dot a = 4")(0, [1, 2, 1])) == [1, 4, -7]


def test_a_relativistic_mass_is_no_friction():
    found = helmholtz.solve("d/dt(x'/sqrt(1 - x'^2)) = -x")
    assert found.lagrangians and found.dissipative_form is None
    assert str(helmholtz.solve("x'' = -x'^3").dissipative_form.dissipation) == "-x_dot**4/4"


def test_the_integral_of_a_bead_on_a_turning_wire_does_not_pass_for_its_energy():
    assert "need not be T + V" in " ".join(str(helmholtz.analyze("L = (r'^2 + r^2 θ'^2)/2, θ = ω t")).split())


def test_a_convex_hamiltonian_has_one_branch():
    assert not helmholtz.analyze("H = cosh(p) + exp(q)").where
    assert "p =" not in str(helmholtz.decide("H = sqrt(p^2 + m^2) + x")).partition("System")[0]
    assert helmholtz.decide("H = p^3/3 + q").where


@pytest.mark.parametrize("kinetic", [r"\frac m2\dot x^2", r"\frac m2(\dot x^2)", r"\frac m2{\dot x}^2"])
def test_a_fraction_without_braces_takes_one_character_each(kinetic):
    rates = helmholtz.motion(rf"L = {kinetic} - \frac k2 x^2, m = 2, k = 6")
    assert list(rates(0, [1, 5])) == [5, -3]
