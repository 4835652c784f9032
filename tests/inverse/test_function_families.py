"""Tables over unknown functions, against single members and against the literature."""

import random

import pytest
import sympy as sp

import helmholtz

x, y, r = sp.symbols("x y r")
f = sp.Function("f")
SIMPLE = [0, 1, y, -2 * y, y + 1, y**2, 1 / y, sp.exp(y)]


def stratum_of(table, **functions):
    bodies = {sp.Function(name): body for name, body in functions.items()}

    def vanishes(condition):
        for function, body in bodies.items():
            condition = condition.replace(function, body)
        return sp.simplify(condition.doit()) == 0

    (found,) = [s for s in table.strata if all(map(vanishes, s.zero)) and not any(map(vanishes, s.nonzero))]
    return found


@pytest.mark.parametrize("seed", range(4))
def test_drawn_families_agree_with_their_members(seed):
    rng = random.Random(seed)
    own, other = rng.choice(["f(y)", "x*f(y)", "f(y)*y'"]), rng.choice(["0", "y", "x", "x*y", "y^2"])
    equations = [f"x'' = {rng.choice(['-x', 'x^2', '0'])} + {own}", f"y'' = {rng.choice(['-y', '0'])} + {other}"]
    table = helmholtz.classify(equations, unknowns="f(y)")
    general = [s.solution["f(y)"] for s in table.strata if s.solution]
    members = [body.subs({k: rng.randint(2, 9) for k in sorted(body.free_symbols - {y}, key=str)}) for body in general]
    for body in [*members, *rng.sample(SIMPLE, 3)]:
        stratum = stratum_of(table, f=sp.Lambda(y, body))
        member = helmholtz.decide([e.replace("f(y)", f"({body})") for e in equations])
        assert (stratum.verdict, stratum.freedom) == (member.verdict, member.freedom), body


def test_bertrands_two_forces_in_cartesian_coordinates():
    table = helmholtz.integrals(["x'' = -x*f(x^2 + y^2)", "y'' = -y*f(x^2 + y^2)"], functions="f", unknowns="f")
    k, square = sp.Symbol("k_1"), x**2 + y**2
    found = {sp.simplify(*s.solution.values()): s.dimension for s in table.strata if s.solution}
    assert found == {0: 9, k: 5, k / square ** sp.Rational(3, 2): 5} and table.strata[-1].dimension == 3


def test_nonlinear_conditions_stay_differential_equations():
    """The potentials of Smorodinsky and Winternitz, wherever their centre is."""
    table = helmholtz.integrals(["x'' = -x", "y'' = -f(y)"], unknowns="f(y)")
    forces = {y: 5, y - 3 + 2 / (y - 3) ** 3: 3, y / 4 + 1 / y**3: 3, 4 * y: 3, 4 * y + 1 / y**3: 2, sp.sin(y): 2}
    assert {body: stratum_of(table, f=sp.Lambda(y, body)).dimension for body in forces} == forces


def test_a_function_of_a_velocity_beside_a_constant():
    table = helmholtz.classify(["x'' = -f(x') - x + y", "y'' = -c*y' - y + x"], functions="f", unknowns="f, c")
    u, c, k = sp.symbols("x_dot c k_1")
    assert [sp.expand(*s.solution.values()) for s in table.strata if s.lagrangians] == [c * u + k, k - c * u]


def test_a_candidate_gives_the_wave_equation():
    table = helmholtz.integrals(
        lagrangian="(x'^2 + y'^2)/2 - V(x, y)", unknowns="V(x, y)", candidate={"integral": "x'*y' + W(x, y)"}
    )
    potentials = {sp.exp(x - y): True, x * y: True, x**2 * y: False}
    assert {v: stratum_of(table, V=sp.Lambda((x, y), v)).valid for v in potentials} == potentials
    assert table.chosen == ("W",) and len(table.conditions) == 2


def test_a_candidate_that_could_only_be_constant_is_none():
    table = helmholtz.integrals("x'' = -a*x' - x", unknowns="a", candidate={"integral": "A(x)*x'^2 + B(x)"})
    assert [(s.zero, s.valid) for s in table.strata] == [((sp.Symbol("a"),), True), ((), False)]


def test_where_a_function_vanishes_the_equations_may_be_undefined():
    table = helmholtz.classify(["f(y)*x'' = y", "y'' = 0"], unknowns="f(y)")
    assert stratum_of(table, f=sp.Lambda(y, 0)).verdict == "undefined"


def test_a_function_inside_another_leaves_all_unknown():
    table = helmholtz.classify(["x'' = exp(f(y)) + x^2", "y'' = 0"], unknowns="f(y)")
    assert [s.verdict for s in table.strata] == ["unknown"]
    with pytest.raises(helmholtz.InputError, match="abs"):
        helmholtz.classify(["x'' = sign(f(y))", "y'' = 0"], unknowns="f(y)")
    with pytest.raises(helmholtz.InputError, match="classify"):
        helmholtz.search(["x'' = f(y)", "y'' = 0"], unknowns="f(y)")


def test_singular_solutions_of_a_case_are_examined_too():
    """Two of the three Wronskians give the third, unless the function that they share vanishes."""
    wronskians = [f"({a}(t)*diff({b}(t), t) - {b}(t)*diff({a}(t), t))" for a, b in ("fg", "fh", "gh")]
    force = " + ".join(f"y^{k}*{w}" for k, w in enumerate(wronskians, 1))
    table, t = helmholtz.classify(["x'' = y'", f"y'' = {force}"], unknowns="f(t), g(t), h(t)"), sp.Symbol("t")
    for bodies in [(1, t, 0), (0, 1, t), (t, 0, 1), (t, 2 * t, 0), (t, t, t)]:
        found = stratum_of(table, **{name: sp.Lambda(t, body) for name, body in zip("fgh", bodies)})
        assert found.verdict == ("not-variational" if 1 in bodies else "variational")


def test_two_functions_of_one_argument_are_both_solved_for():
    force = "y*(diff(f(t), t) - 1) + y^2*(diff(g(t), t) - g(t))"
    found, (t, k1, k2) = (
        helmholtz.classify(["x'' = y'", f"y'' = {force}"], unknowns="f(t), g(t)"),
        sp.symbols("t k_1:3"),
    )
    assert found.strata[0].solution == {"g(t)": k1 * sp.exp(t), "f(t)": k2 + t} and found.strata[0].lagrangians


def test_assume_bounds_a_function():
    table = helmholtz.classify(["x'' = -x - y^2", "y'' = -y - x*f(y)"], unknowns="f(y)", assume="f(y) > 0")
    assert all(s.zero != (f(y),) for s in table.strata) and (f(y) > 0) in table.assumptions


def test_an_unknown_before_a_bracket_may_be_meant_as_a_function():
    with pytest.raises(helmholtz.InputError, match="function or a factor"):
        helmholtz.classify(["x'' = -x*f(x^2 + y^2)", "y'' = -y"], unknowns="f")
    assert helmholtz.classify("x'' = mu(1 - x^2)*x' - x", unknowns="mu").strata


def test_a_sympy_function_is_an_unknown_without_its_arguments():
    t = sp.Symbol("t")
    p, q = sp.Function("p")(t), sp.Function("q")(t)
    table = helmholtz.classify([sp.Eq(p.diff(t, 2), q.diff(t)), sp.Eq(q.diff(t, 2), q * f(t))], unknowns=[f])
    assert [(s.zero, s.verdict) for s in table.strata] == [((f(t),), "variational"), ((), "not-variational")]


@pytest.mark.parametrize(
    ("condition", "constants"),
    [
        ("f(t)*f''(t) - f'(t)^2", 2),
        ("f(t)*f''(t) - 3*f'(t)^2", 2),
        ("f'(t)^2 - c*f(t)", 1),
        ("f'(t)^2 - c*f(t)^3", 1),
        ("f'(t) - f(t) + t*f(t)^2", 1),
        ("2*f'(t)*f'''(t) - 3*f''(t)^2", 3),
    ],
)
def test_easy_nonlinear_conditions_are_solved(condition, constants):
    table = helmholtz.classify(["x'' = y'", f"y'' = y*({condition})"], unknowns="f(t)")
    stratum, t = table.strata[-2], sp.Symbol("t")
    body = stratum.generic_solution["f(t)"]
    assert sp.simplify(stratum.zero[0].replace(f, sp.Lambda(t, body)).doit()) == 0
    assert len(body.free_symbols - set(sp.symbols("t c"))) == constants
    assert stratum.solution is None and stratum.lagrangians and not table.warnings


def test_a_condition_may_give_the_lower_function():
    """The forces are the gradient of -x^2 f(y)/2, for some masses."""
    table = helmholtz.classify(["x'' = x*f(y)", "y'' = x^2*g(y)"], unknowns="f(y), g(y)", form="natural")
    (stratum,) = [s for s in table.strata if s.verdict == "variational"]
    assert stratum.solution == {"g(y)": f(y).diff(y) / 2} and stratum.lagrangians


def test_the_headline_says_that_one_function_counts_as_two():
    table = helmholtz.classify(["x'' = f(y)", "y'' = f(x)"], functions="f", unknowns="f", form="natural")
    assert "with f(x) and f(y) as unrelated functions" in str(table).splitlines()[0]
    table = helmholtz.integrals(["x'' = f'(2*x)", "y'' = f(y)"], functions="f", unknowns="f", degree=1)
    assert "f(2*x) and f(y) as unrelated functions" in str(table) and "unrelated" in table.warnings[0]


def test_a_row_is_given_where_two_integrals_with_the_time_meet():
    """At a = 0 it is x that grows at a fixed rate, and at b = 0 it is y."""
    table = helmholtz.integrals(["x' = x + a*z^2", "y' = 3*y + b*z^2", "z' = 1 + x*y + z^3"], unknowns="a,b", degree=1)
    (both,) = [s for s in table.strata if len(s.zero) == 2]
    assert set(both.integrals) == {x * sp.exp(-sp.Symbol("t")), y * sp.exp(-3 * sp.Symbol("t"))}


def test_proportional_functions_are_found():
    """The forces are the gradient of y g(x), for some masses, if f is a multiple of g'."""
    table = helmholtz.classify(["x'' = -f(x)*y", "y'' = -g(x)"], unknowns="f(x), g(x)", form="mechanical")
    stratum = stratum_of(table, f=sp.Lambda(x, 2 * x), g=sp.Lambda(x, x**2))
    assert stratum.generic_solution == {"f(x)": sp.Symbol("k_1") * sp.Function("g")(x).diff(x)} and stratum.lagrangians


def test_a_row_is_not_divided_by_an_unknown_function():
    """It holds f = 0, which a = f'/f would seem to leave to the next row."""
    table = helmholtz.classify(["x'' = y'", "y'' = y*(f'(t) - a*f(t))"], unknowns="f(t), a")
    assert stratum_of(table, f=sp.Lambda(r, 0)).case == 1 and "/f(t)" not in table.text()
