"""First integrals from the equations alone, against the textbooks' and against SymPy's derivatives."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import helmholtz
from helmholtz.invariants.listing import Listing
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.mechanics.construction import system_of
from helmholtz.reading.problems import read_expression, read_problem

KEPLER = [f"{c}'' = -k*{c}/(x^2 + y^2 + z^2)^(3/2)" for c in "xyz"]
x, y, u, v, t = sp.symbols("x y x_dot y_dot t")


def rank(functions, variables):
    slopes = sp.Matrix(functions).jacobian(variables)
    point = {s: sp.Rational(k + 3, 2 * k + 17) for k, s in enumerate(sorted(slopes.free_symbols, key=str))}
    return np.linalg.matrix_rank(np.array(slopes.subs(point).n(), dtype=complex), tol=1e-8)


def holds(answer, problem, *known):
    """Whether each known integral is listed, up to a constant factor."""
    wanted = [read_expression(text, helmholtz.load(problem)) for text in known]
    return all(any(sp.simplify(f / g).is_number for f in answer.integrals) for g in wanted)


def test_kepler_in_space():
    answer = helmholtz.integrals(KEPLER)
    assert (answer.independent, len(answer.integrals), answer.integrable, answer.exhaustive) == (5, 7, True, True)
    energy, lenz = "(x'^2 + y'^2 + z'^2)/2 - k/R", "x*(y'^2 + z'^2) - x'*(y*y' + z*z') - k*x/R"
    assert holds(answer, KEPLER, "x*y' - y*x'", *(f.replace("R", "sqrt(x^2 + y^2 + z^2)") for f in (energy, lenz)))
    assert sum(symmetry.integral is None for symmetry in answer.symmetries) == 1  # the scaling of the third law


def test_henon_heiles_has_its_energy_alone():
    answer = helmholtz.integrals(["x'' = -x - 2*x*y", "y'' = -y - x^2 + y^2"])
    assert answer.independent == len(answer.integrals) == 1 and answer.exhaustive and not answer.integrable
    assert "degree 4" in answer.class_


@pytest.mark.parametrize(
    ("equations", "known"),
    [
        (["x'' = -3*a*x' - 2*a^2*x - b*x^3"], ["exp(4*a*t)*((x' + a*x)^2 + b*x^4/2)"]),
        (["x'' = -2*x'/t - x^5"], ["t^3*x'^2 + t^2*x*x' + t^3*x^6/3"]),
        (["x' = a*x - b*x*y", "y' = -c*y + d*x*y"], ["d*x - c*log(x) + b*y - a*log(y)"]),
        (["p' = (B - C)*q*r/A", "q' = (C - A)*r*p/B", "r' = (A - B)*p*q/C"], ["A*p^2 + B*q^2 + C*r^2"]),
        (["x' = s*(y - x)", "y' = r*x - y - x*z", "z' = x*y - 2*s*z"], ["(x^2 - 2*s*z)*exp(2*s*t)"]),
        (["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"], ["x'", "y'*sqrt(1 + x^2)"]),
        (["q' = p", "p' = -sin(q)"], ["p^2/2 - cos(q)"]),
        (["x'' = -sign(x)"], ["x'^2/2 + abs(x)"]),
    ],
)
def test_textbook_forms(equations, known):
    assert holds(helmholtz.integrals(equations), equations, *known)


def test_an_equation_of_third_order():
    assert x**2 + 2 * sp.Symbol("x_ddot") in helmholtz.integrals("x''' = -x*x'").integrals
    with pytest.raises(helmholtz.InputError, match="order 3"):
        helmholtz.hamiltonize("x''' = -x*x'")


def test_the_heavy_top_on_the_poisson_sphere():
    top = {
        "coordinates": ["a", "b", "c"],
        "relations": ["a^2 + b^2 + c^2 = 1"],
        "velocities": ["p", "q", "r"],
        "kinematics": ["a' = b*r - c*q", "b' = c*p - a*r", "c' = a*q - b*p"],
        "brackets": {"p,q": "r", "q,r": "p", "r,p": "q"},
        "lagrangian": "(A*p^2 + A*q^2 + C*r^2)/2 - M*c",
    }
    answer = helmholtz.integrals(top)
    assert answer.independent == 3 and sp.Symbol("r") in answer.integrals and not answer.where


def test_a_candidate():
    assert helmholtz.integrals("x'' = -x", candidate={"integral": "x*cos(t) - x'*sin(t)"}).valid
    wrong = helmholtz.integrals("x'' = -x - x'", candidate={"integral": "x'^2 + x^2"})
    assert wrong.residuals == {"rate": -2 * u**2} and wrong.exit_status == 1


def test_none_found_names_the_class():
    answer = helmholtz.integrals("x'' = (1 - x^2)*x' - x")
    assert not answer.integrals and "none found" in str(answer) and "logarithms" in answer.class_


def test_the_free_particle_has_eight_symmetries_of_which_five_are_noethers():
    symmetries = helmholtz.integrals("x'' = 0").symmetries
    assert (len(symmetries), sum(s.integral is not None for s in symmetries)) == (8, 5)


def test_analyze_needs_no_lagrangian_and_finds_the_runge_lenz_vector():
    answer = helmholtz.analyze([f"{c}'' = -{c}/(x^2 + y^2)^(3/2)" for c in "xy"])
    assert answer.independent == 3 and "of degree 2 in the velocities" in answer.origins


FORCES = st.sampled_from([lambda s: -(s**3), lambda s: s**2 - s, sp.sin, sp.exp, lambda s: 1 / s**2, lambda s: 1 / s])
MATRICES = st.lists(st.integers(-2, 2), min_size=4, max_size=4).filter(lambda m: m[0] * m[3] != m[1] * m[2])


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(FORCES, FORCES, MATRICES)
def test_the_integrals_of_a_separable_system_are_found_in_any_linear_coordinates(first, second, entries):
    change, s = sp.Matrix(2, 2, entries), sp.Symbol("s")
    positions, speeds = change * sp.Matrix([x, y]), change * sp.Matrix([u, v])
    forces = change.inv() * sp.Matrix([first(positions[0]), second(positions[1])])
    known = [w**2 / 2 - sp.integrate(f(s), s).subs(s, q) for f, q, w in zip((first, second), positions, speeds)]
    found = helmholtz.integrals([f"x'' = {forces[0]}", f"y'' = {forces[1]}"], degree=2).integrals
    for f in found:
        rate = f.diff(t) + (sp.Matrix([f]).jacobian([x, y, u, v]) * sp.Matrix([u, v, *forces]))[0]
        assert abs(rate.subs({x: 0.31, y: 0.47, u: 0.2, v: 0.9, t: 0.6}).n()) < 1e-8
    assert rank([*found, *known], [x, y, u, v]) == rank(found, [x, y, u, v])


def test_a_force_that_equals_a_coordinate_is_no_derivative():
    answer = helmholtz.integrals(["x'' = y", "y'' = x"])
    assert not answer.stopped
    assert {"x": x, "y": sp.Symbol("y")} in [dict(symmetry.generator) for symmetry in answer.symmetries]


@pytest.mark.parametrize(
    "problem", [{"lagrangian": "r'^2 + r^2*th'^2 + 1/r"}, "x'' = -x - x'", ["m*x'' = -k*x", "m*y'' = -k*y"]], ids=str
)
def test_an_integral_is_given_in_one_scale(problem):
    found = helmholtz.integrals(problem)
    conserved = [symmetry.integral for symmetry in found.symmetries if symmetry.integral is not None]
    unlisted = set(conserved) - set(found.integrals)
    assert conserved and all(f.has(t) for f in unlisted)
    assert all(rank([f, g], [x, y, u, v, t]) == 2 for f in unlisted for g in found.integrals)


def test_an_angle_is_conserved_only_between_its_jumps():
    assert str(helmholtz.integrals("x'' = -x", candidate={"integral": "atan(x/x') - t"}).where) == "(Ne(x_dot, 0),)"
    spiral = helmholtz.integrals("x'' = -x - x'")
    assert bool(spiral.where) == any(f.has(sp.atan) for f in spiral.integrals)


def test_an_integral_without_a_closed_form_is_a_quadrature():
    x, u = sp.symbols("x x_dot")
    (found,) = helmholtz.integrals("x'' = x*(2 + cos(x'))").integrals
    assert found.has(sp.Integral) and sp.simplify(found.diff(x) * u + found.diff(u) * x * (2 + sp.cos(u))) == 0


def test_the_energy_of_a_gaussian_interaction():
    x, y, u, v = sp.symbols("x y x_dot y_dot")
    force = sp.exp(-((x - y) ** 2))
    found = helmholtz.integrals([f"x'' = {force} - x", f"y'' = -{force}"]).integrals
    (energy,) = (f for f in found if f.has(sp.Integral))
    rate = energy.diff(x) * u + energy.diff(y) * v + energy.diff(u) * (force - x) - energy.diff(v) * force
    assert sp.expand(rate) == 0


def test_a_multiple_by_a_hidden_constant_is_not_listed():
    state = OnSheet.of(system_of(read_problem(["x'' = 1", "y'' = 0"])))
    listing = Listing(state, with_time=False)
    listing.add([state.field(v), state.field(v * (sp.erf(x) + sp.erfc(x)))])
    assert listing.values == [state.field(v)]


def test_a_relation_between_arctangents_does_not_raise_a_rank():
    state = OnSheet.of(system_of(read_problem(["x' = 0", "y' = 0", "z' = 0"])))
    z = sp.Symbol("z")
    constant = sp.atan(x) + sp.atan(y) - sp.atan((x + y) / (1 - x * y))  # 0, pi or -pi
    assert state.rank([state.field(x), state.field(x + z * constant**2 * (constant**2 - sp.pi**2))]) == 1
    assert state.rank([state.field(x), state.field(x + z * (constant + 1))]) == 2
    assert 2 in state.independent(list(map(state.field, [x, x + z * constant**2 * (constant**2 - sp.pi**2), z])))
