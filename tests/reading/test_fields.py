"""Field equations as people type them."""

import re

import pytest
import sympy as sp

from helmholtz import InputError, decide, expression
from helmholtz.reading.problems import read_problem

WAVE = "u_tt - u_xx"
SCHROEDINGER = "-u_im_t + u_re_xx + u_re*(u_re^2 + u_im^2)", "u_re_t + u_im_xx + u_im*(u_re^2 + u_im^2)"


def reads_as(problem, *meanings):
    stated = problem.equations or (problem.lagrangian,)
    return all(sp.expand(e - expression(meant)) == 0 for e, meant in zip(stated, meanings, strict=True))


@pytest.mark.parametrize(
    ("text", "keys", "meaning"),
    [
        ("u_tt = u_xx", {}, WAVE),
        ("u_{tt} = u_{,xx}", {}, WAVE),
        ("uₜₜ = uₓₓ", {}, WAVE),
        (r"\ddot u = u_{xx}", {}, WAVE),
        (r"\partial_t^2 u = \partial^2_x u", {}, WAVE),
        (r"\frac{\partial^2 u}{\partial t^2} = \frac{\partial}{\partial x}\frac{\partial u}{\partial x}", {}, WAVE),
        (r"(\partial_t - \partial_x)(\partial_t + \partial_x)u = 0", {}, WAVE),
        ("diff(u(x, t), t, 2) = diff(u(x, t), x$2)", {}, WAVE),
        ("D[u[x, t], {t, 2}] == Derivative[2, 0][u][x, t]", {}, WAVE),
        (r"\Box u = 0", {"dimension": 1}, WAVE),
        (r"\ddot u = u''", {"independent": "t,x"}, WAVE),
        ("v = u_t; v_t = u_x_x", {"independent": "t,x"}, WAVE),
        ("v = u_xx; u = v_tt", {}, "u - u_ttxx"),
        ("u_tt = k_x*u_xx; k_x = 1", {}, WAVE),
        (r"\ddot u = \Delta u", {"dimension": 2}, "u_tt - u_xx - u_yy"),
        (r"u_t = \nabla^4 u", {"independent": "t,y,z"}, "u_t - u_yyyy - 2*u_yyzz - u_zzzz"),
        (r"u_t = \nabla\cdot(u\nabla u)", {"dimension": 1}, "u_t - u*u_xx - u_x^2"),
        ("u_t + 6uu_x + u_xt = 0", {}, "u_t + 6*u*u_x + u_tx"),
        ("u_t = (u^2)_x + u_x(1 + u)^2", {}, "u_t - 2*u*u_x - u_x*(1 + u)^2"),
        ("u_t = u_xx*sqrt(u*u_x) + (a*b*u)^n", {}, "u_t - u_xx*sqrt(u*u_x) - (a*b*u)^n"),
        ("u_t = u_xx + u_x^2(u)", {}, "u_t - u_xx - u*u_x^2"),
        ("u_tt = k*u_xx", {"functions": "k(u_x)"}, "u_tt - k(u_x)*u_xx"),
        ("u_θθ + u_rr = 0", {}, "u_rr + u_thetatheta"),
        ("u_tt = u_xx - V'(u)", {}, f"{WAVE} + Derivative(V(u), u)"),
        ("u_tt = c*u_xx - V'(u); V(u) = u^4/4; c = 1", {}, f"{WAVE} + u^3"),
        ("u_t = k*u_xx + k_x*u_x", {"functions": "k(x)"}, "u_t - k(x)*u_xx - Derivative(k(x), x)*u_x"),
        ("u_t = k_x*u_xx + c_s*u_0", {"coordinates": "u"}, "u_t - k_x*u_xx - c_s*u_0"),
        ("u_t + S^2*u_SS + S*u_S = 0", {}, "u_t + S^2*u_SS + S*u_S"),
        ("u_tt = u_XX", {}, "u_tt - u_XX"),
        ("u_tt = c_LL*u_xx", {}, "u_tt - c_LL*u_xx"),
        ("phi_tt = phi_xx - dV(phi)/dphi", {}, "phi_tt - phi_xx + Derivative(V(phi), phi)"),
        (r"\dot u(\vec r, t) = \nabla^2 u + f(\mathbf r, t)", {"dimension": 2}, "u_t - u_xx - u_yy - f(x, y, t)"),
        (r"\nabla\cdot(u\nabla u) = 0", {"dimension": 2}, "u*(u_xx + u_yy) + u_x^2 + u_y^2"),
        (r"-\Box u = m^2 u", {"dimension": 1}, "u_xx - u_tt - m^2*u"),
        (r"\Box u = m^2 u - u^3", {"dimension": 1}, f"{WAVE} - m^2*u + u^3"),
        (r"L = \dot u^2 - |\nabla u|^2", {"dimension": 2}, "u_t^2 - u_x^2 - u_y^2"),
        (r"L = \phi_t^*\phi_t - \phi_x \phi^*_x", {}, "phi_re_t^2 + phi_im_t^2 - phi_re_x^2 - phi_im_x^2"),
    ],
)
def test_spellings(text, keys, meaning):
    assert reads_as(problem := read_problem(text, **keys), meaning) and problem.is_partial
    assert read_problem(problem, title="again").equations == problem.equations


@pytest.mark.parametrize(
    "text",
    [
        "i*u_t + u_xx + |u|^2*u = 0",
        r"i u_t + u_{xx} + \bar u u^2 = 0",
        r"i u_t + u_{xx} + u^\dagger u^2 = 0",
        "I*diff(u(x, t), t) + diff(u(x, t), x, x) + conjugate(u(x, t))*u(x, t)^2 = 0",
    ],
)
def test_a_complex_field_is_its_two_parts(text):
    assert reads_as(read_problem(text), *SCHROEDINGER)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("y^{(4)} + y'' = y^2", "y'''' + y'' = y^2"),
        ("y^{(6)} = y^{(3)}^2 + y^2", "y'''''' = y'''^2 + y^2"),
        ("y^(4)(x) + y''(x) = q(x)", "y''''(x) + y''(x) = q(x)"),
        ("y'' + y^(3) = 0", "y'' + y^3 = 0"),
    ],
)
def test_an_order_in_brackets(text, plain):
    assert decide(text).system == decide(plain).system


def test_a_real_field_beside_a_complex_one():
    problem = read_problem("i*E_t + E_xx = n*E; n_tt - n_xx = (abs(E)^2)_xx")
    assert list(map(str, problem.coordinates)) == ["E_re", "E_im", "n"] and len(problem.equations) == 3


def test_vectors():
    problem = read_problem(
        r"\mathbf u_t + (\mathbf u\cdot\nabla)\mathbf u = -\nabla p; \nabla\times\mathbf u = 0", dimension=2
    )
    advected = (f"u_{k}_t + u_1*u_{k}_x + u_2*u_{k}_y + p_{s}" for k, s in ((1, "x"), (2, "y")))
    assert reads_as(problem, *advected, "u_2_x - u_1_y")
    assert list(map(str, problem.coordinates)) == ["u_1", "u_2", "p"]


@pytest.mark.parametrize(
    ("text", "constants"),
    [
        ("x'' = -k_x*x - omega_z*y'; y'' = -k_y*y", "k_x omega_z k_y"),
        ("x'' = -k_xx*x - k_tt*x^3 + u_x*u_y", "k_xx k_tt u_x u_y"),
        ("y''(t) = -k_xx*y(t) + k_tt", "k_xx k_tt"),
    ],
)
def test_plain_names_stay_plain(text, constants):
    problem = read_problem(text)
    assert not problem.independent and set(problem.parameters) == set(sp.symbols(constants))


@pytest.mark.parametrize(
    ("text", "keys", "word"),
    [
        (r"\partial_\mu\partial^\mu\phi = 0", {}, "index notation"),
        ("u_{tt} = u_{,ii}", {}, "index notation"),
        (r"\rho\ddot u_i = \sigma_{ij,j}", {}, "index notation"),
        ("u_t = k_x*u_xx", {}, "k_x may be a derivative"),
        ("u_t = k*u_xx + k_x*u_x", {"coordinates": "u"}, "k_x may be a derivative"),
        ("u_tt = u_xx + u_yy", {"independent": "t,x"}, "y is not in `independent`"),
        ("u_tt = -p_x", {}, "p_x may be a derivative"),
        ("Re(u_t + u*u_x) = u_xx", {}, "write *"),
        ("u_tt + u_{4x} = 0", {}, "as often as it counts"),
        ("u_tt = u_{x_1x_1}", {}, "each as one letter"),
        ("phi_tt - phi_xx = -dV/dphi", {}, "V is not known to depend on phi"),
        ("A_tt - A_zz = -dU/dA", {}, "U is not known to depend on A"),
        (r"\Box u = m^2 u", {"dimension": 3}, "sign of □"),
        (r"\Box u = V'(u)", {"dimension": 1}, "sign of □"),
        (r"L = u\Box u - m^2 u^2", {"dimension": 1}, "sign of □"),
        (r"(\Box + m^2 c^2/\hbar^2) u = 0", {"dimension": 3}, "1/c^2"),
        (r"\ddot u + \dot a\dot u = u_{xx}", {}, "a(t)"),
        ("L = (A_t + phi_x)^2", {}, "`independent`"),
        ("y^(4) + y'' + y = 0", {}, "write primes"),
        ("y'' + y^(iv) = 0", {}, "write primes"),
        (r"\ddot x + \chi^{(3)} x^3 = 0", {}, "write primes"),
        ("u_tt = uxx", {}, "u_xx"),
        ("u_t = u_xx + u_{3x}", {}, "as often as it counts"),
        ("u_t = u_xx + cu_x", {}, "c*u_x"),
        ("u_t = u_xx + sin(kx)", {}, "k*x"),
        ("u_tt = u_xx - V_u", {}, "diff(V(u), u)"),
        ("u_tt = u_xx; u(0, t) = 0", {}, "boundary"),
        ("u_tt = u_xx - |u|^2*u", {}, "conj(u)"),
        ("I*u_t + u_xx = 0", {}, "imaginary unit"),
        (r"u_t = \partial_x u v", {}, "brackets"),
        (r"u_t = \nabla^2 u", {}, "dimension"),
        (r"u_t = \nabla^2 u", {"independent": "t,r"}, "Cartesian"),
        (r"u_t = \nabla u", {"dimension": 2}, "a vector and a scalar"),
        (r"\ddot u = u''", {"independent": "t,x,y"}, "subscript"),
        ("L = u_t^2 - c_x^2*u_x^2", {}, "c_x may be"),
        ("L = m*(v_x^2 + v_y^2)/2", {}, "independent"),
        ("L = i*u*u_t^2 - |u_x|^2", {}, "not real"),
        ("F_x = m*a_x; F_y = m*a_y", {}, "independent"),
        ("x'' = -k*x + v_x", {}, "velocity of x"),
        ("u_tt = u_xx", {"constraints": "u_x = 0"}, "`constraints`"),
        ("u_t = u_xx/u_x(1 + u)", {}, "divisor"),
        ("u_tt = c*u_xx; c = 1; c = 2", {}, "defined twice"),
        ("u_tt = u_xxxxxxxxx", {}, "limit"),
        ("u_tt = u_xx", {"values": {"c": 1}}, "not a constant"),
    ],
)
def test_refusals(text, keys, word):
    with pytest.raises(InputError, match=re.escape(word)):
        read_problem(text, **keys)


@pytest.mark.parametrize(
    ("term", "dimension"),
    [(r"(∇×\vec{u})×\vec{u}", 2), (r"\vec{u}×(∇×\vec{u})", 2), (r"\vec{u}·\vec{u}×(∇×\vec{u})", 3)],
)
def test_a_cross_product_with_a_scalar_is_not_read_as_a_multiple(term, dimension):
    with pytest.raises(InputError, match="has a scalar on one side"):
        read_problem(rf"\vec{{u}}_t + {term} = 0", dimension=dimension)


def test_a_cross_product_in_space():
    first = read_problem(r"\vec{u}_t + 2×(∇×\vec{u})×\vec{u} = 0", dimension=3).equations[0]
    assert sp.expand(first - expression("u_1_t + 2*u_3*(u_1_z - u_3_x) - 2*u_2*(u_2_x - u_1_y)")) == 0


def test_the_chain_rule_is_read_as_it_is_written():
    x, F, V = sp.Symbol("x"), sp.Function("F"), sp.Function("V")
    problem = read_problem("u_tt = u_xx + diff(F(V(x)), V(x))*diff(V(x), x)", functions=["F(s)", "V(x)"])
    assert problem.equations == (sp.Symbol("u_tt") - sp.Symbol("u_xx") - F(V(x)).diff(x),)


def test_a_slope_at_a_slope_is_read_as_it_is_written():
    slope = sp.Function("V")(sp.Symbol("x")).diff()
    problem = read_problem("u_tt - u_xx = diff(F(diff(V(x), x)), diff(V(x), x))", functions=["F(s)", "V(x)"])
    assert -sp.Function("F")(slope).diff(slope) in problem.equations[0].args


def test_the_box_stands_beside_an_arbitrary_friction():
    boxed, plain = (read_problem(f"{left} = V'(u_t)", independent="t,x") for left in (r"\Box u", "u_tt - u_xx"))
    assert boxed.equations == plain.equations
