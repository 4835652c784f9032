"""The verbs on field equations, against textbook answers and the plain SymPy of `helmholtz.testing.fields`."""

from random import Random

import pytest
import sympy as sp

import helmholtz
from helmholtz import InputError, expression
from helmholtz.testing.fields import KINDS, Jets, fels, judge, spoiled

KDV = "u_t + 6*u*u_x + u_xxx = 0"
MAXWELL = (
    r"\nabla^2\phi + \nabla\cdot\mathbf A_t = m^2\phi",
    r"(\Box + m^2)\mathbf A + \nabla(\nabla\cdot\mathbf A + \phi_t) = 0",
)


def jets_of(result):
    substitution = getattr(result, "substitution", {})
    fields = (str(substitution.get(u.name, "")).partition("_")[0] or u.name for u in result.system.coordinates)
    return Jets(result.system.independent, tuple(map(sp.Symbol, fields)))


def is_zero(x):
    return sp.expand(x) == 0 or sp.simplify(x) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_drawn_densities_are_recovered_and_spoiled_ones_get_no_false_claim(kind):
    rng = Random(kind)
    for _ in range(2):
        draw = KINDS[kind](rng)
        assert judge(draw, helmholtz.solve(**draw.keys)) == "recovered"
    other = spoiled(draw, rng)
    assert judge(other, helmholtz.solve(**other.keys)) != "unknown"


@pytest.mark.parametrize(
    ("force", "is_variational"),
    [
        ("-2*a*u_ttt - a^2*u_tt - u^3", True),
        ("-2*a*u_ttt - u_tt - u^3", False),
        ("u_ttt^2/u_tt", True),
        ("u_ttt^3", False),
    ],
)
def test_fourth_order_agrees_with_fels(force, is_variational):
    assert fels(expression(force)) is is_variational
    assert bool(helmholtz.decide(f"u_tttt = {force}")) is is_variational


@pytest.mark.parametrize(
    ("equations", "lagrangian", "substitution"),
    [
        ("u_tt + a*u_t = u_xx - sin(u)", "exp(a*t)*(u_t^2/2 - u_x^2/2 + cos(u))", {}),
        ("u_xx*(1 + u_y^2) - 2*u_x*u_y*u_xy + u_yy*(1 + u_x^2) = 0", "sqrt(1 + u_x^2 + u_y^2)", {}),
        ("u_xx = (u_xy^2 + 1)/u_yy", "u_x^2*u_yy/2 + u", {}),
        (
            "r*w_tt = k*(w_xx - f_x); J*f_tt = B*f_xx + k*(w_x - f)",
            "(r*w_t^2 + J*f_t^2 - B*f_x^2 - k*(w_x - f)^2)/2",
            {},
        ),
        ("u_tt = (diff(W(u_x), u_x))_x - V'(u)", "u_t^2/2 - W(u_x) - V(u)", {}),
        (KDV, "w_t*w_x/2 + w_x^3 - w_xx^2/2", {"u": "w_x"}),
        ("u_tt = u_xx + (u^2)_xx + u_xxxx", "(w_tx^2 - w_xx^2 + w_xxx^2)/2 - w_xx^3/3", {"u": "w_xx"}),
        ("m_t + u*m_x + 2*u_x*m = 0; m = u - u_xx", "(w_t*w_x + w_tx*w_xx + w_x^3 + w_x*w_xx^2)/2", {"u": "w_x"}),
        ("u_z + u*u_t + u_ttt = 0", "w_tt^2/2 - w_t^3/6 - w_t*w_z/2", {"u": "w_t"}),
        ("p_tt - p_xx = b*(p^2)_tt", "w_tt^2/2 - w_tx^2/2 - b*w_tt^3/3", {"p": "w_tt"}),
        ("x'''' + 5*x'' + 4*x = 0", "x_ddot^2/2 - 5*x_dot^2/2 + 2*x^2", {}),
    ],
)
def test_the_textbook_lagrangian(equations, lagrangian, substitution):
    found = helmholtz.solve(equations)
    assert is_zero(found.lagrangians[0] - expression(lagrangian))
    assert found.to_dict()["substitution"] == substitution
    assert helmholtz.verify(equations, found.lagrangians[0]).valid


def test_proca_and_maxwell_are_written_in_field_strengths():
    proca = helmholtz.solve(MAXWELL, dimension=2).lagrangians[0]
    electric, magnetic = "(A_1_t + phi_x)^2 + (A_2_t + phi_y)^2", "(A_1_y - A_2_x)^2"
    assert is_zero(2 * proca - expression(f"{electric} - {magnetic} + m^2*(phi^2 - A_1^2 - A_2^2)"))
    assert proca.has(expression("A_1_t + phi_x"))
    assert helmholtz.verify(MAXWELL, f"{electric} - {magnetic}", dimension=2, values={"m": 0}).valid


def test_terms_that_only_give_the_equations_together():
    typed = "u_t*v_x*w_x + v_t*w_x*u_x - 2*w_t*u_x*v_x + u_t^2 + v_t^2 + w_t^2"
    found = helmholtz.solve(lagrangian=typed)
    assert jets_of(found).euler(found.lagrangians[0] - expression(typed)).expand().is_zero_matrix
    assert all(len(x.name) <= len("u_t") for x in found.lagrangians[0].free_symbols)


def test_a_no_names_its_class():
    no = helmholtz.decide("u_t = k*u_xx")
    assert no.verdict == "not-variational" and "first derivatives" in no.class_ and "u = w_xx" in no.to_dict()["class"]
    assert no.class_ in no.text().splitlines()[0]
    assert "--dissipative" in no.text()
    assert helmholtz.recheck("u_t = k*u_xx", no.certificate)
    narrow = helmholtz.decide("u_tt + u_t = u_xx", autonomous=True)
    assert not narrow and "no explicit time" in narrow.class_


def test_no_no_where_it_could_mislead():
    assert helmholtz.decide("log(u_xx*u_yy - u_xy^2) = u").verdict == "unknown"
    rounded = "u_tt = u_xx + 0.3333*v^3 + v; v_tt = v_xx + v^2*u + u"
    assert helmholtz.decide(rounded).verdict == "unknown"
    assert helmholtz.decide("u_t = 0.12345*u_xx").verdict == "not-variational"


@pytest.mark.parametrize(
    ("equation", "lagrangian", "dissipation"),
    [
        ("u_t = k*u_xx", "-k*u_x^2/2", "-u_t^2/2"),
        ("u_t = (u^3 - u - k*u_xx)_xx", "w_xx^2/2 - w_xx^4/4 - k*w_xxx^2/2", "-w_tx^2/2"),
        ("u_tt + c*u_t + d*u_txxxx + u_xxxx = 0", "(u_t^2 - u_xx^2)/2", "-(c*u_t^2 + d*u_txx^2)/2"),
        ("u_tt + c*u_t = u_rr + 2*u_r/r", "r^2*(u_t^2 - u_r^2)/2", "-c*r^2*u_t^2/2"),
    ],
)
def test_dissipation(equation, lagrangian, dissipation):
    found = helmholtz.solve(equation, dissipative=True)
    assert is_zero(found.lagrangians[0] - expression(lagrangian)) and not found.remarks
    assert is_zero(found.dissipation - expression(dissipation))
    assert helmholtz.verify(equation, lagrangian, f"-({dissipation})").opposite_dissipation


def test_friction_is_as_plain_as_it_can_be():
    conducting = MAXWELL[0], MAXWELL[1].replace("= 0", r"= -s\mathbf A_t")
    found = helmholtz.solve(conducting, dimension=2, dissipative=True)
    assert is_zero(found.dissipation - expression("-s*(A_1_t^2 + A_2_t^2)/2"))
    assert helmholtz.solve("u_t + u*u_x = u_xx", dissipative=True).remarks
    assert helmholtz.decide("x''' = -x", dissipative=True).verdict == "not-dissipative"


def test_conditions():
    posed = helmholtz.conditions("u_tt + a*u_t = u_xx")
    t, a, multiplier = sp.symbols("t a A")
    assert posed.as_written is False and dict(posed.residuals) == {"u,u_t": 2 * a}
    assert posed.unknowns["A"] == (t,) and list(posed.conditions.values()) == [
        sp.Derivative(multiplier, t) - a * multiplier
    ]
    assert helmholtz.conditions("u_tt = u_xx - u^3").as_written


def test_verify_and_compare():
    wrong = helmholtz.verify(KDV, "p_t*p_x/2 - p_x^3 - p_xx^2/2")
    assert not wrong.valid and wrong.residuals["p"] == expression("-12*p_x*p_xx")
    assert not helmholtz.verify("u_tt = u_xx; v_tt = v_xx", "u_t^2 - u_x^2").regular
    assert helmholtz.verify(r"i\psi_t + \psi_{xx} = 0", r"i\bar\psi\psi_t - |\psi_x|^2").valid
    derivative = helmholtz.verify("w_t + 3*w_x^2 + w_xxx = 0", "w_t*w_x/2 + w_x^3 - w_xx^2/2")
    assert not (derivative.valid or derivative.regular or derivative.residuals)
    gauge = helmholtz.compare("u_t^2 - u_x^2", "3*u*(u_xx - u_tt)")
    assert (gauge.relation, gauge.scale, gauge.flux["x"]) == ("gauge", 3, expression("3*u*u_x"))
    assert helmholtz.compare("u_t^2 + v_t^2 - u_x^2 - v_x^2", "u_t*v_t - u_x*v_x").relation == "alternative"
    assert helmholtz.compare("u_t^2 - u_x^2", "u_t^2 - 2*u_x^2").relation == "different"


def divergence(result, law):
    jets = jets_of(result)
    return jets.total(law.density, "t") + sum(jets.total(flux, s) for s, flux in law.flux.items())


def test_the_first_four_laws_of_korteweg_de_vries():
    found = helmholtz.integrals(KDV)
    books = "u", "u^2/2", "u^3 - u_x^2/2", "u_xx^2/2 - 5*u*u_x^2 + 5*u^4/2"
    assert all(is_zero(density - expression(known)) for density, known in zip(found.integrals, books))
    jets, rate = jets_of(found), expression("-6*u*u_x - u_xxx")
    rates = {sp.Symbol("u_t" + "x" * k): jets.total(rate, "x" * k) for k in range(3)}
    assert len(found.integrals) == 5 and all(
        is_zero(divergence(found, law).xreplace(rates)) for law in found.conservation_laws
    )


def test_a_gauge_theory_has_no_trivial_laws():
    """Three translations, a rotation, two boosts and a scaling; and three that are linear in the fields."""
    laws = helmholtz.integrals(MAXWELL, dimension=2, values={"m": 0}).conservation_laws
    assert len(laws) == 7 + 3
    assert not any(sp.denom(sp.together(term)).free_symbols for law in laws for term in sp.Add.make_args(law.density))


def test_the_energy_of_an_ideal_fluid():
    found = helmholtz.integrals("u_t + u*u_x + v*u_y + p_x = 0; v_t + u*v_x + v*v_y + p_y = 0; u_x + v_y = 0")
    assert any(sp.cancel(density / expression("u^2 + v^2")).is_number for density in found.integrals)
    assert "2 without derivatives" in found.class_


def test_a_lagrangian_with_accelerations_beside_ordinary_equations():
    assert helmholtz.verify("x'' = -x", "-x*x''/2 - x^2/2").valid
    assert not helmholtz.verify("x'' = -x", "x''^2 - x^2").valid
    assert helmholtz.compare("x'^2/2", "-x*x''/2").relation == "gauge"


def test_laws_with_weights():
    found = helmholtz.integrals("u_t + u*u_x + u_xxx + a*u = 0").integrals
    assert {expression("u*exp(a*t)"), expression("u^2*exp(2*a*t)/2")} <= set(map(sp.expand, found))


def test_what_follows_from_klein_gordon():
    found = helmholtz.analyze(lagrangian="(u_t^2 - u_x^2 - u_y^2)/2 - V(u)")
    assert is_zero(found.hamiltonian - expression("(p_u^2 + u_x^2 + u_y^2)/2 + V(u)")) and found.energy_conserved
    assert found.energy_momentum["x,t"] == expression("-u_t*u_x")
    equation = -jets_of(found).euler(found.lagrangian)[0]
    assert len(found.currents) == 6  # the Poincaré group
    assert all(is_zero(divergence(found, law) - law.multiplier[0] * equation) for law in found.currents)


def test_ostrogradsky():
    found = helmholtz.analyze(lagrangian="x''^2/2 - k*x'^2/2")
    assert found.momenta["p1_x"] == expression("-x_dddot - k*x_dot") and found.momenta["p2_x"] == sp.Symbol("x_ddot")
    assert is_zero(found.hamiltonian - expression("p1_x*x_dot + p2_x^2/2 + k*x_dot^2/2"))
    assert list(helmholtz.motion(lagrangian="x''^2/2 - x^2/2")(0, [1, 2, 3, 4])) == [2, 3, 4, 1]


def test_sympy_functions_come_back():
    x, t, c = sp.symbols("x t c", positive=True)
    u = sp.Function("u")(x, t)
    equation = u.diff(t, 2) - c**2 * u.diff(x, 2) + sp.sin(u)
    found = helmholtz.solve(equation)
    assert sp.euler_equations(found.lagrangians[0], u, [x, t])[0].lhs + equation == 0
    assert helmholtz.verify(equation, found.lagrangians[0]).valid
    assert helmholtz.analyze(found).momenta["p_u"] == u.diff(t)


def test_one_named_variable_keeps_its_subscripts():
    found = helmholtz.solve("u_tt + u_t + u = 0", independent="t")
    assert "u_t" in found.to_dict()["lagrangians"][0] and found.to_dict()["system"]["independent"] == ["t"]
    assert helmholtz.verify(found, found.lagrangians[0]).valid
    mixed = helmholtz.solve("u_tt = v_t; u_t = -v^3", independent="t")
    assert mixed.verdict == "variational" and not mixed.system.constraints


def test_views():
    assert r"u_{\theta \theta}" in helmholtz.solve("u_tt = u_θθ").latex()
    assert "exp(g*t)*u_x" in helmholtz.integrals("u_tt + g*u_t = u_xx - u^3").text()


@pytest.mark.parametrize(
    ("ask", "word"),
    [
        (lambda: helmholtz.hamiltonize("u_tt = u_xx"), "does not take field equations"),
        (lambda: helmholtz.solve("u_tt = u_xx", form="natural"), "`form`"),
        (lambda: helmholtz.solve("x'''' = x", positive=True), "`positive`"),
        (lambda: helmholtz.solve("u_t = v_x; v_t = u_x; u_x = 0"), "one equation for each field"),
        (lambda: helmholtz.analyze("u_tt = u_xx", "u_t^2 + u_x^2"), "does not give"),
        (lambda: helmholtz.compare("u_t^2 - u_x^2", "w_t^2 - w_x^2"), "the field w"),
        (lambda: helmholtz.compare("u_t^2 - u_x^2", "u_t^2 - u_x^2 + v_t^2"), "v_t may be a derivative"),
        (lambda: helmholtz.solve("u_xx + u_yy = u_x", dissipative=True), "no variable is the time"),
        (lambda: helmholtz.solve("u_tt = u_xx").code(), "field equations"),
    ],
)
def test_refusals(ask, word):
    with pytest.raises(InputError, match=word):
        ask()


def test_a_no_without_the_time_does_not_deny_that_the_equation_is_euler_lagrange():
    """It is that of (u_t^2 - u_x^2 + t u^2)/2."""
    answer = helmholtz.solve("u_tt = u_xx + t*u", autonomous=True)
    assert answer.verdict == "not-variational" and answer.as_written is not False


def test_a_current_has_no_terms_that_vanish_on_the_solutions():
    laws = helmholtz.integrals("u_xt = exp(u)")
    assert expression("exp(u)*u_t**2") in laws.integrals
    assert not any(
        f.has(sp.Symbol("u_tx")) for law in laws.conservation_laws for f in (law.density, *law.flux.values())
    )
    assert "is conserved" in laws.proof()


def test_a_no_for_an_ordinary_equation_speaks_of_no_fields():
    words = helmholtz.decide("x''' + x' = 0").text()
    assert "coordinates" in words and "field" not in words and "potential" not in words
