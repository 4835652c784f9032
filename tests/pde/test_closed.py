"""The solver for equations of finite type, on those whose solutions a textbook gives. SymPy checks each."""

import pytest
import sympy as sp
from sympy import Function, cos, exp, sin, sqrt

from helmholtz.algebra.field import Field
from helmholtz.errors import Undecided
from helmholtz.pde.closed import Solutions
from helmholtz.pde.system import Linear, LinearPDE, Unknown

x, y, a, b, c = sp.symbols("x y a b c")
f = Function("f")(x, y)
POINT = {x: 0.7, y: 0.4, a: 1.3, b: 0.6, c: 2.1}


def posed(*equations):
    """Each holds f and its derivatives."""
    jets = [f, *sorted(set().union(*(e.atoms(sp.Derivative) for e in equations)), key=str)]
    names = {jet: sp.Dummy() for jet in jets}
    rows = [[e.xreplace(names).diff(names[jet]) for jet in jets] for e in equations]
    field, unknown = Field([x, y], [entry for row in rows for entry in row]), Unknown("f", (x, y))
    keys = [(unknown, tuple(sorted(getattr(jet, "variables", ()), key=str))) for jet in jets]
    forms = [Linear.gather(field, zip(keys, map(field, row))) for row in rows]
    return LinearPDE.of(field, [x, y], forms), unknown


def ode(*coefficients):
    return [sum(k * f.diff((x, n)) for n, k in enumerate(coefficients)), f.diff(y)]


@pytest.mark.parametrize(
    ("equations", "dimension"),
    [
        ([f.diff(x, 2) + 4 * f, f.diff(y, 3)], 6),  # waves times a Jordan block
        (ode(c, b, a), 2),  # a damped oscillator
        (ode(a + b * c, 0, 1), 2),  # a frequency that is no monomial
        (ode(a * b, 0, 2 * a + b, 0, 1), 4),  # two coupled oscillators
        (ode(2, -2 * x, x**2 - 1), 2),  # x, and a quadratic
        (ode(6, -2 * x, 1 - x**2), 2),  # Legendre's: a polynomial, and logarithms
        (ode(sp.Rational(1, 9), sp.Rational(1, 3) * x, x**2), 2),  # x^(1/3) and x^(1/3) log(x)
        (ode(4 * x**2 - 1, -4 * x, 1), 2),  # exp(x^2) times waves
        (ode(x**2 - sp.Rational(9, 4), x, x**2), 2),  # Bessel's, of order 3/2
        ([f.diff(x, 2) + f, f.diff(y) - 2 * a * y * f.diff(x)], 2),  # sin(x + a y^2)
        ([f.diff(x) - x * f / (x**2 + y**2), f.diff(y) - y * f / (x**2 + y**2)], 1),
        ([f.diff(x) - cos(x) * exp(y) * f, f.diff(y) - sin(x) * exp(y) * f], 1),
        ([sqrt(x) * f.diff(x) - f, f.diff(y) - x * f], 0),
    ],
    ids=str,
)
def test_all_solutions_are_written_down(equations, dimension):
    pde, unknown = posed(*equations)
    solutions = Solutions(pde)
    found = [solution[unknown].expr() for solution in solutions.closed_forms()]
    assert (solutions.dimension, len(found), solutions.missing) == (dimension, dimension, 0)
    assert all(abs(e.subs(f, g).doit(simplify=False).subs(POINT).n()) < 1e-9 for e in equations for g in found)
    samples = [POINT | {x: 0.2 + k / 9, y: 0.3 + k**2 / 7} for k in range(dimension)]
    assert abs(sp.Matrix([[g.subs(at).n() for g in found] for at in samples]).det()) > 1e-12


def test_airys_functions_are_counted_and_missing():
    solutions = Solutions(posed(*ode(-x, 0, 1))[0])
    assert not list(solutions.closed_forms()) and (solutions.dimension, solutions.missing) == (2, 2)


def test_known_solutions_are_not_given_again():
    pde, unknown = posed(*ode(0, 0, 0, 1))
    known = [{unknown: pde.field(g)} for g in (1 + x, 2 + 2 * x, x**2)]
    assert len(list(Solutions(pde, known).closed_forms())) == 1


def test_arbitrary_functions_are_refused():
    with pytest.raises(Undecided):
        Solutions(posed(f.diff(x) - y * f.diff(y))[0])
