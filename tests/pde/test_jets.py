"""The jet solver on classical linear systems, whose solutions are known."""

import numpy as np
import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.pde.decide import decide
from helmholtz.pde.system import Linear, LinearPDE, Unknown

x, y, z = VARIABLES = sp.symbols("x y z")


def verdict(equations, unknowns, invertible=lambda *_: [], expressions=(), **keys):
    """`unknowns` lists the variables of each. The callables take the field, then the unknowns."""
    field = Field(VARIABLES, expressions)
    functions = tuple(Unknown(f"f{k}", tuple(variables)) for k, variables in enumerate(unknowns))
    forms = [Linear.of(field, f) for f in functions]
    labelled = {str(k): equation for k, equation in enumerate(equations(field, *forms))}
    matrices = tuple(np.array(matrix, dtype=object) for matrix in invertible(field, *forms))
    return decide(LinearPDE(field, VARIABLES, functions, labelled, matrices), **keys)


def d(f, *by):
    for symbol in by:
        f = f.diff(symbol)
    return f


def functions(count, variables):
    return {"functions": count, "variables": variables}


@pytest.mark.parametrize(
    ("equations", "unknowns", "freedom"),
    [
        (lambda _, f: [], [VARIABLES], functions(1, 3)),
        (lambda _, f: [d(f, x, x) + d(f, y, y) + d(f, z, z)], [VARIABLES], functions(2, 2)),
        (lambda _, f: [d(f, x, y)], [(x, y)], functions(2, 1)),  # delta-irregular coordinates
        (lambda _, f: [d(f, x, x), d(f, y, y)], [(x, y)], {"constants": 4}),
        (lambda _, f: [d(f, x, x, x)], [VARIABLES], functions(3, 2)),  # y and z are frozen
        (lambda _, u, v: [d(u, x) - d(v, y), d(u, y) + d(v, x)], [(x, y)] * 2, functions(2, 1)),
        (lambda _, u, v: [d(u, x), d(v, y), d(u, y) + d(v, x)], [(x, y)] * 2, {"constants": 3}),  # Killing
        (lambda k, f: [d(f, z, z) + d(f, x, x) * k(y), d(f, y, y)], [VARIABLES], {"constants": 12}),  # Janet
        (lambda k, f: [d(f, x) + d(f, z) * k(y), d(f, y)], [VARIABLES], {"constants": 1}),  # not integrable
        (lambda _, f, g: [d(f, x) - d(g, y)], [(x,), (y,)], {"constants": 3}),  # separation of variables
        (lambda k, a, b, c: [a * k(x) + b * k(y) - c * k(x + y)], [()] * 3, {"constants": 1}),
        (lambda k, a, b: [a * k(sp.sin(x)) + b * k(sp.exp(x))], [()] * 2, {"constants": 0}),
        (lambda k, f, g: [f * k(x) - g], [VARIABLES] * 2, functions(1, 3)),
    ],
)
def test_freedom(equations, unknowns, freedom):
    found = verdict(equations, unknowns)
    assert (found.exists, found.freedom) == (True, freedom)


@pytest.mark.parametrize(("slope", "exists"), [(x * sp.cos(x * y), True), (y * sp.cos(x * y), False)])
def test_an_inhomogeneous_system_needs_a_closed_form(slope, exists):
    def gradient(k, f, scale):
        return [d(f, x) - scale * k(y * sp.cos(x * y)), d(f, y) - scale * k(slope)]

    assert verdict(gradient, [(x, y), ()], lambda _, f, scale: [[[scale]]]).exists is exists


@pytest.mark.parametrize(("second", "exists"), [((x, x), True), ((x, y), False)])
def test_the_invertible_matrix_may_hold_second_derivatives(second, exists):
    def hessian(_, f):
        return [[[d(f, x, x), d(f, x, y)], [d(f, x, y), d(f, y, y)]]]

    assert verdict(lambda _, f: [d(f, y, y), d(f, *second)], [(x, y)], hessian).exists is exists


def test_doubtful_generators_give_no_verdict():
    found = verdict(lambda k, f: [f * k(sp.erf(x))], [(x,)], lambda _, f: [[[f]]])
    assert found.exists is None and found.freedom is None and "erf" in found.reason


def test_too_little_effort_gives_no_verdict():
    assert verdict(lambda _, f: [d(f, x, x) + d(f, y, y)], [VARIABLES], effort=1e-6).exists is None


def test_the_seed_fixes_the_points_and_each_has_its_own_prime():
    first, again, other = (verdict(lambda _, f: [d(f, x)], [(x, y)], seed=seed).certificate for seed in (1, 1, 2))
    assert first == again
    assert len({point["prime"] for point in first["points"] + other["points"]}) == 4
    assert 0 < first["error_probability"] <= 1e-6
