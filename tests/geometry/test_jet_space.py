"""Jet space against SymPy's derivatives of functions, and its Euler-Lagrange equations."""

import pytest
import sympy as sp
from sympy.calculus.euler import euler_equations

from helmholtz.algebra.field import Field
from helmholtz.geometry.jets import JetSpace, ddot, dot
from helmholtz.pde.system import Linear, Unknown

t, x, y, u, v, c = sp.symbols("t x y u v c")
LINE, PLANE, SPACE = JetSpace((t,), (x, y)), JetSpace((t, x), (u,)), JetSpace((t, x, y), (u, v))
DENSITIES = {
    "wave": (PLANE, "u_t**2/2 - c**2*u_x**2/2 + cos(u)"),
    "beam": (PLANE, "exp(t)*(u_t**2 - (1 + x**2)*u_xx**2 + u_tx**2)/2"),
    "Korteweg-de Vries": (PLANE, "u_t*u_x/2 + u_x**3 - u_xx**2/2"),
    "fourth order": (LINE, "x_ddot**2/(1 + x**2) - c*x_dot**2*y + t*y_dot*x_ddot"),
    "two fields": (SPACE, "u*v_t + u_xy*v_tx*u + v_y**2*u_x"),
}


def with_functions(jets, f):
    """By the letters in each name, and not by the code under test."""
    rules = {}
    for symbol in f.free_symbols:
        stem, _, suffix = symbol.name.partition("_")
        if sp.Symbol(stem) in jets.dependent:
            by = [t] * (len(suffix) - 2) if suffix.endswith("ot") else list(map(sp.Symbol, suffix))
            function = sp.Function(stem)(*jets.independent)
            rules[symbol] = function.diff(*by) if by else function
    return f.xreplace(rules)


def test_a_symbol_is_known_by_its_variable_and_its_order():
    assert LINE.derivative(dot(x), t) == ddot(x) == dot(dot(x)) == sp.Symbol("x_ddot")
    assert PLANE.derivative(PLANE.derivative(u, x), x, t) == sp.Symbol("u_txx")
    assert PLANE.jet(sp.Symbol("u_txx")) == (u, (t, x, x))
    assert [s.name for s in PLANE.of_order(2)] == ["u_tt", "u_tx", "u_xx"]
    assert LINE.orders(sp.symbols("x_dddot x_dot m_ddot y")) == {x: 3, y: 0}
    assert not any(map(PLANE.jet, sp.symbols("t c u_0 u_ u_dot v_x"))) and not LINE.jet(sp.Symbol("m_dot"))
    numbered = JetSpace(sp.symbols("x1 x12"), sp.symbols("A A_1"))
    assert all(numbered.order(s) == 3 for s in numbered.of_order(3))


@pytest.mark.parametrize("name", DENSITIES)
def test_the_euler_operator_is_that_of_sympy(name):
    jets, lagrangian = DENSITIES[name][0], sp.sympify(DENSITIES[name][1])
    functions = [with_functions(jets, w) for w in jets.dependent]
    expected = euler_equations(with_functions(jets, lagrangian), functions, jets.independent)
    field = Field([*jets.independent, *jets.dependent], [lagrangian])
    for equation, plain, element in zip(expected, jets.euler(lagrangian), jets.euler(field(lagrangian)), strict=True):
        assert sp.cancel(equation.lhs - with_functions(jets, plain)) == 0 and field(plain) == element


def test_a_divergence_has_no_equations_whatever_its_unknown_functions():
    field = Field([t, x, u, *PLANE.of_order(1)])
    flux = Linear.of(field, Unknown("f", (t, x, u, *PLANE.of_order(1))))
    assert not any(PLANE.euler(PLANE.total(flux, x))) and all(PLANE.euler(flux))


def test_prolongation():
    """Olver's rotation of the plane, (2.28), and the Galilean boost of the heat equation."""
    rotated = JetSpace((t,), (x,)).prolonged({t: -x, x: t}, [ddot(x)])
    assert (rotated[dot(x)], rotated[ddot(x)]) == (1 + dot(x) ** 2, 3 * dot(x) * ddot(x))
    u_t, u_xx = sp.symbols("u_t u_xx")
    boost = PLANE.prolonged({t: sp.S.Zero, x: 2 * t, u: -x * u}, [u_t, u_xx])
    assert sp.expand(boost[u_t] - boost[u_xx] + x * (u_t - u_xx)) == 0
