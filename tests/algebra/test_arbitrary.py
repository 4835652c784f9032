"""Differentiating and then choosing the functions agrees with choosing them first."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from helmholtz.algebra.arbitrary import differentiated

x, y, s = sp.symbols("x y s")
V, W, m = sp.symbols("V W m", cls=sp.Function)
POINT = {x: sp.Rational(2, 3), y: sp.Rational(5, 7)}
ARGUMENTS = [x, y, 2 * x, 3 * y, x * y, x - y, y**2, m(x), V(2 * y), V(x).diff(x), W(x, 2 * y)]


def chosen(expr):
    """With polynomials for the functions. SymPy never differentiates an arbitrary one here."""
    bodies = {W: lambda p, q: p**4 * q**3 + p * q**5, V: lambda p: p**5 + p, m: lambda p: p**4}
    if isinstance(expr, sp.Subs):
        return chosen(expr.expr).xreplace(dict(zip(expr.variables, map(chosen, expr.point))))
    if isinstance(expr, sp.Derivative):
        slots = [sp.Dummy() for _ in expr.expr.args]
        by = [slots[expr.expr.args.index(z)] for z in expr.variables]
        return (
            bodies[expr.expr.func](*slots)
            .diff(*by, simplify=False)
            .xreplace(dict(zip(slots, map(chosen, expr.expr.args))))
        )
    return bodies.get(expr.func, expr.func)(*map(chosen, expr.args)) if expr.args else expr


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(ARGUMENTS), min_size=2, max_size=2, unique=True),
    st.sampled_from([lambda w: w, V, lambda w: x * sp.sin(w)]),
    st.lists(st.sampled_from([x, y]), min_size=1, max_size=3),
)
def test_the_chain_rule_through_functions_of_several_arguments(arguments, outer, variables):
    derivative = outer(W(*arguments))
    expected = chosen(derivative)
    for variable in variables:
        derivative, expected = differentiated(derivative, variable), expected.diff(variable)
    assert derivative.free_symbols <= {x, y}
    assert float(chosen(derivative).xreplace(POINT)) == pytest.approx(float(expected.xreplace(POINT)))


def test_under_an_integral_and_by_a_function():
    assert differentiated(sp.Integral(W(s, y), (s, 0, x)), x) == W(x, y)
    assert differentiated(W(m(x), y) * m(x).diff(x), m(x)).replace(W, sp.Mul).doit() == y * m(x).diff(x)
