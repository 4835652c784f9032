"""Nonlinear differential equations for an unknown function, whose remainders swell."""

from collections import deque

import sympy as sp

import helmholtz
from helmholtz.algebra.chains import FunctionSpace
from helmholtz.algebra.field import Field
from helmholtz.inverse.classify import Classifier
from helmholtz.pde.strata import EFFORTS, split, table

y, a = sp.symbols("y a")
f = sp.Function("f")(y)


def test_consequences_are_told_from_other_expressions():
    """Here f'' = 2 f^3, but for the singular solutions."""
    equation = f.diff(y) ** 2 - f**4 - 1
    field = Field([y], [equation])
    chain = FunctionSpace(field, [sp.Symbol("f")], ["f"]).chain([field(equation)])
    assert chain.annuls(field(f.diff(y, 3) - 6 * f**2 * f.diff(y)))
    assert not chain.annuls(field(f.diff(y, 3) - 5 * f**2 * f.diff(y)))


def test_one_long_chain_does_not_hold_up_the_other_rows():
    """A linear equation is flat. That with f = y^-3 has the symmetries of sl(2), and four independent metrics."""
    equations = ["x'' = 0", "y'' = f(y)*x'^2 + a*x'*y'"]
    problem = helmholtz.load(equations, unknowns="f(y), a", paths=True, form="mechanical")
    cases = table(deque(split(Classifier(problem).family, EFFORTS[:1]), 1)[0])

    def freedom(function, rate):
        values = {f: function, a: rate}
        inside = (c for c in cases if not any(sp.simplify(e.expr().subs(values).doit()) for e in c.locus.residual))
        return next(inside).freedom

    assert [freedom(2 * y + 1, 3), freedom(y**-3, 0)] == [{"constants": 6}, {"constants": 4}]
    assert cases[-1].exists is False
