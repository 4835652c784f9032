"""`solve`, `verify`, `multipliers` and `conditions` on free systems, through the public verbs."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numerically import reproduces

import helmholtz

t, x, y, u, v = sp.symbols("t x y x_dot y_dot")
SEPARABLE = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"]


def same(a, b):
    return sp.simplify(sp.S(a) - b) == 0


def spans(matrices, target, variables):
    weights = sp.symbols(f"w:{len(matrices)}")
    difference = sum((w * sp.Matrix(g) for w, g in zip(weights, matrices)), -target)
    return bool(sp.linsolve([c for e in difference for c in sp.Poly(e, *variables).coeffs()], weights))


def test_the_ordinary_lagrangian_comes_before_the_alternative():
    answer = helmholtz.solve(SEPARABLE)
    assert answer.verdict == "variational" and answer.as_written
    assert same(answer.lagrangians[0], (u**2 + v**2 - x**2 - y**2) / 2 - x**2 * y - y**3 / 3)
    assert same(answer.lagrangians[1], u * v - x * y - x**3 / 3 - x * y**2)
    assert answer.hessians[:2] == (sp.eye(2), sp.Matrix([[0, 1], [1, 0]]))


def test_singular_multipliers_are_combined_into_regular_ones():
    equations = ["x'' = -x", "y'' = -3*y"]
    answer = helmholtz.solve(equations, degree=0)
    assert [g.det() != 0 for g in answer.hessians] == [True, True]
    c1, c2 = answer.family_constants
    assert same(answer.family, c1 * (u**2 - x**2) / 2 + c2 * (v**2 - 3 * y**2) / 2)


@pytest.mark.parametrize(
    ("equations", "first"),
    [
        (["m*x'' = -m*g"], "m*x_dot**2/2 - m*g*x"),
        (["x'' = -k*x/m"], "x_dot**2/2 - k*x**2/(2*m)"),
        (["x'' = -2*c*x' - w^2*x"], "exp(2*c*t)*(x_dot**2 - w**2*x**2)/2"),
        (["r'' = r*p'^2 - k/r^2", "p'' = -2*r'*p'/r"], "(r_dot**2 + r**2*p_dot**2)/2 + k/r"),
    ],
)
def test_the_first_answer_is_the_textbook_one(equations, first):
    assert same(helmholtz.solve(equations).lagrangians[0], sp.sympify(first))


@pytest.mark.parametrize(
    ("equations", "written"),
    [
        (["y'' = -x", "x'' = -y"], True),
        (["x'' = -x' - x"], False),
        (["exp(t)*(x'' + x' + x) = 0"], True),
        (["2*x'' + y'' = -x", "x'' + y'' = -y"], True),
        (["x'' = y", "y'' = 0"], False),
    ],
)
def test_as_written(equations, written):
    assert helmholtz.solve(equations).as_written is written


def test_a_no_stops_the_search():
    answer = helmholtz.solve(["x'' = x^2 + y^2", "y'' = x"])
    assert (answer.verdict, answer.lagrangians) == ("not-variational", ())


def test_existence_is_reported_without_a_closed_form():
    answer = helmholtz.solve(["x'' = mu*(1 - x^2)*x' - x"])
    assert (answer.verdict, answer.lagrangians) == ("variational", ())


def test_assumptions_name_the_region_and_the_special_values():
    assert "Ne(m + 1, 0)" in map(str, helmholtz.solve(["x'' = -2*x'/t - x^m"]).assumptions)
    answer = helmholtz.solve(["x'' = -abs(x)*x"], assume=["x < 0"])
    assert same(answer.lagrangians[0], u**2 / 2 + x**3 / 3)
    assert any(isinstance(a, sp.Rel) and a.subs(x, -1).doit() and not a.subs(x, 1).doit() for a in answer.assumptions)


def test_factors_add_building_blocks():
    answer = helmholtz.solve(["x'' = -x"], factors=["cos(2*t)"], variables=["t", "x", "x_dot"], degree=3)
    assert any(g.has(sp.cos, sp.sin) for g in [*answer.hessians, answer.family])


def test_the_same_input_gives_the_same_output():
    assert helmholtz.solve(SEPARABLE).to_json() == helmholtz.solve(SEPARABLE).to_json()


def test_verify_names_the_equation_that_fails():
    good = "x'*y' - x*y - x^3/3 - x*y^2"
    assert helmholtz.verify(SEPARABLE, lagrangian=good).valid
    spoiled = helmholtz.verify(SEPARABLE, lagrangian=good + " + y^2")
    assert not spoiled.valid and dict(spoiled.residuals) == {"y": -2 * y}


def test_verify_refuses_a_singular_candidate():
    answer = helmholtz.verify(["x'' = -x", "y'' = -y"], lagrangian="x'^2 - x^2")
    assert (answer.valid, answer.regular, dict(answer.residuals)) == (False, False, {})


def test_verify_takes_dissipation_and_constraints():
    assert helmholtz.verify(["x'' = -c*x' - x"], lagrangian="(x'^2 - x^2)/2", dissipation="-c*x'^2/2").valid
    particle = ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"]
    answer = helmholtz.verify(particle, lagrangian="(x'^2 + y'^2 + z'^2)/2")
    assert same(answer.lagrange_multipliers["z"], -u * v / (1 + x**2))
    assert not helmholtz.verify(particle, lagrangian="(x'^2 + y'^2 + 2*z'^2)/2").valid


def test_verify_does_not_call_an_unresolved_identity_wrong():
    answer = helmholtz.verify(["x'' = erf(x)*x + erfc(x)*x"], lagrangian="(x'^2 + x^2)/2")
    assert answer.exit_status in (0, 3)


@pytest.mark.parametrize(("degree", "dimension"), [(0, 1), (1, 2), (2, 4), (3, 6)])
def test_multipliers_of_the_free_particle_are_the_polynomials_in_its_integrals(degree, dimension):
    basis = helmholtz.multipliers(["x'' = 0"], degree=degree)
    assert len(basis) == dimension
    assert all(sp.expand(g[0].diff(t) + u * g[0].diff(x)) == 0 for g in basis)


def test_multipliers_over_the_parameters():
    (g,) = helmholtz.multipliers(["x'' = -a*x - 2*m*x*y", "y'' = -b*y - k*x^2 + c*y^2"], degree=2)
    assert (g / g[0]).applyfunc(sp.cancel) == sp.diag(1, sp.Symbol("m") / sp.Symbol("k"))


def test_conditions_hold_at_a_multiplier_and_fail_elsewhere():
    conditions = helmholtz.conditions(["x'' = -x' - y", "y'' = -y' - x"]).conditions.values()

    def left(scale):
        g = dict(zip(sp.symbols("g_11 g_12 g_22"), [scale, sp.S.Zero, scale]))
        return {c.xreplace(g).doit() for c in conditions}

    assert left(sp.exp(t)) == {0} and left(sp.exp(2 * t)) != {0}


small = st.integers(-2, 2)
linear = st.tuples(small, small, small).map(lambda c: c[0] * x + c[1] * y + c[2] * t)


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(linear, linear, linear, small, small)
def test_the_hessian_of_a_drawn_lagrangian_is_in_the_span_of_the_answer(mass, magnetic, force, cross, cubic):
    lagrangian = (3 + mass) * u**2 / 2 + cross * u * v + v**2 + magnetic * x * v - force * y - cubic * x**2 * y
    g = sp.hessian(lagrangian, (u, v))
    momenta, positions = sp.Matrix([lagrangian]).jacobian([u, v]).T, sp.Matrix([lagrangian]).jacobian([x, y]).T
    forces = g.adjugate() * (positions - momenta.diff(t) - momenta.jacobian([x, y]) * sp.Matrix([u, v])) / g.det()
    problem = helmholtz.load([f"x'' = {forces[0]}", f"y'' = {forces[1]}"])
    answer = helmholtz.solve(problem, degree=1)
    family = [sp.hessian(answer.family.diff(c), (u, v)) for c in answer.family_constants]
    assert spans([*answer.hessians, *family], g, (t, x, y, u, v))
    assert reproduces(problem, answer.lagrangians[0])


def test_a_constraint_is_solved_for_the_velocity_on_its_left():
    problem = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": ["x' = -z' + x*y'"]}
    assert list(helmholtz.conditions(problem).system.constraints) == ["x"]
    assert list(helmholtz.conditions(problem, dependent=["y'"]).system.constraints) == ["y"]


def test_an_upright_e_is_eulers_number():
    assert helmholtz.load(r"\ddot x = \mathrm{e}^{m} x").equations == helmholtz.load("x'' = exp(m)*x").equations


def test_positive_finds_a_definite_lagrangian_or_proves_that_the_constants_hold_none():
    real = helmholtz.solve(["x'' = -2*x - 3*y", "y'' = -x - 5*y"], positive=True)
    assert real.hessians[0].is_positive_definite and real.positive.proved
    spiral = helmholtz.solve(["x'' = -2*x - 3*y", "y'' = x - 2*y"], positive=True, degree=0)
    assert (spiral.lagrangians, spiral.positive.exists, spiral.positive.among) == ((), False, "constant multipliers")


def test_a_gauge_with_a_closed_form_is_preferred_to_an_unevaluated_integral():
    problem = helmholtz.load("x'' = -x' - x^x", assume=["x > 0"])
    (lagrangian, *_) = helmholtz.solve(problem).lagrangians
    assert not lagrangian.has(sp.Integral) and reproduces(problem, lagrangian)


def test_a_lagrangian_with_its_dissipation_states_a_motion():
    given = {"lagrangian": "m*x'^2/2 - k*x^2/2", "dissipation": "-c*x'^2/2"}
    m, k, c, x, v = sp.symbols("m k c x x_dot")
    for verb in helmholtz.conditions, helmholtz.decide, helmholtz.analyze, helmholtz.integrals:
        assert sp.expand(verb(**given).system.accelerations["x"] + (k * x + c * v) / m) == 0
    assert helmholtz.solve(**given).lagrangians[0].has(sp.exp)
    assert helmholtz.solve(**given, dissipative=True).dissipation == -c * v**2 / 2
    analysis = helmholtz.analyze("m*x'' + c*x' + k*x = 0", **given)
    assert sp.expand(analysis.energy) == m * v**2 / 2 + k * x**2 / 2 and not analysis.energy_conserved
    assert helmholtz.motion(**given, values={"m": 2, "k": 4, "c": 6})(0, [1, 1])[1] == -5
    with pytest.raises(helmholtz.InputError, match="goes with a `lagrangian`"):
        helmholtz.solve("x'' = -x'", dissipation="-x'^2/2")


def test_known_forces_are_echoed_and_nothing_is_said_of_rescaling():
    text = str(helmholtz.solve("x'' = -x - x'", forces={"x": "-x'"}))
    assert "known force" in text and "rescaled" not in text


def test_unrelated_decimal_rates_are_answered():
    assert helmholtz.solve("x'' = exp(-1.2345*x) - exp(-0.7771*x)", timeout=30).lagrangians
