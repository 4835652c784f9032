"""The geometry of section 2.1 of the inverse-problem paper, against the bracket relations that define it."""

import pytest
import sympy as sp

from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, hessian
from helmholtz.algebra.relations import Relations
from helmholtz.errors import Undecided
from helmholtz.geometry.bivector import generic_rank
from helmholtz.geometry.tensors import VectorField, d, interior, lie, one_form
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.lagrangian import cartan_one_form
from helmholtz.pde.system import Linear, Unknown
from helmholtz.reading.problems import read_problem

t, x, y, u, v = VARIABLES = sp.symbols("t x y x_dot y_dot")
FORCES = sp.Matrix([t * y * u**2 + sp.sin(x) * v, u * v * x - y**2 * v**3])
SYSTEM = plain_system(read_problem([f"x'' = {FORCES[0]}", f"y'' = {FORCES[1]}"]))
FLOW = sp.Matrix([1, u, v, *FORCES])
HORIZONTAL = [sp.Matrix([0, *sp.eye(2)[a, :], *FORCES.diff(w) / 2]) for a, w in enumerate((u, v))]


def bracket(a, b):
    return b.jacobian(VARIABLES) * a - a.jacobian(VARIABLES) * b


def vertical(components):
    return sp.Matrix([0, 0, 0, *(c.expr() for c in components)])


def test_connection_and_jacobi_endomorphism_are_the_parts_of_the_bracket_with_the_flow():
    for a in range(2):
        along = sum((SYSTEM.connection[b, a].expr() * HORIZONTAL[b] for b in range(2)), vertical(SYSTEM.jacobi[:, a]))
        assert (bracket(FLOW, HORIZONTAL[a]) - along).expand(trig=True).applyfunc(sp.trigsimp).is_zero_matrix


def test_curvature_is_the_bracket_of_the_horizontal_fields():
    assert (bracket(*HORIZONTAL) - vertical(SYSTEM.curvature[:, 0, 1])).expand().is_zero_matrix


def test_the_cartan_form_is_annihilated_by_its_own_motion_only():
    problem = read_problem(None, lagrangian="exp(t)*(x'^2*y + y'^4) + x*y' - cos(x)")
    system = plain_system(problem)
    space, lagrangian = system.space, system.field(problem.lagrangian)
    assert cartan_one_form(space, lagrangian)[x].expr() == problem.lagrangian.diff(u)
    assert d(cartan_one_form(space, lagrangian))[x, u] == -hessian(lagrangian, space.velocities)[0, 0]
    assert not interior(system.flow, d(cartan_one_form(space, lagrangian)))
    assert interior(system.flow, d(cartan_one_form(space, lagrangian + system.field(x))))


def test_the_lie_derivative_of_a_field_is_the_bracket():
    found = lie(SYSTEM.flow, SYSTEM.horizontal[0])
    difference = sp.Matrix([found[z].expr() for z in VARIABLES]) - bracket(FLOW, HORIZONTAL[0])
    assert difference.expand().applyfunc(sp.trigsimp).is_zero_matrix


def test_components_may_be_unknown_functions():
    field, (a, b) = SYSTEM.field, (Unknown(name, VARIABLES) for name in "ab")
    values = {a: field(x * v**2), b: field(sp.sin(x) * t)}
    unknown = lie(SYSTEM.flow, VectorField(field, {x: Linear.of(field, a), v: Linear.of(field, b)}))
    known = lie(SYSTEM.flow, VectorField(field, {x: values[a], v: values[b]}))
    assert all(Linear.of(field, unknown[z])(values) == known[z] for z in VARIABLES)


def test_the_lie_derivative_of_a_form_obeys_the_product_rule():
    field, gamma, h = SYSTEM.field, SYSTEM.flow, SYSTEM.horizontal[1]
    alpha = one_form(VARIABLES, [field(c) for c in (x * u, t, v**2, y * x, u * t)])
    assert not d(d(alpha))
    assert gamma(interior(h, alpha)[()]) == interior(h, lie(gamma, alpha))[()] + interior(lie(gamma, h), alpha)[()]


def test_a_flow_is_solved_only_when_a_rate_is_needed():
    flow = plain_system(read_problem(["x'' + y*y'' = 0", "y*x'' + 2*y'' = x"])).flow
    assert flow(flow.field(x * y)).expr() == u * y + x * v and "solved" not in vars(flow)
    assert sp.cancel(flow(flow.field(v)).expr() - x / (2 - y**2)) == 0


def test_a_rank_rests_neither_on_a_hidden_zero_nor_on_one_side():
    def rank(entry):
        return generic_rank(array([[Field([x])(entry)]]), Relations())

    assert rank(1 - sp.sign(x)) == rank(sp.atan(x) + sp.atan(1 / x)) == 1
    with pytest.raises(Undecided):
        rank(sp.atan(x) + sp.atan(1 / x) - sp.pi / 2)
