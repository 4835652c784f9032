"""Nothing that a user states is passed over in silence, and no name of theirs is taken for one of ours."""

import pytest
from sympy import Eq, Function, Matrix, Symbol, expand, symbols

import helmholtz
from helmholtz import InputError
from helmholtz.cli.main import main
from helmholtz.reading.notation.statements import parse
from helmholtz.views.checks import plots_of

PARTICLE = ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"]
BOTH = {"equations": ["x'' = -x"], "lagrangian": "x'^2/2 - x^4"}


@pytest.mark.parametrize(
    "verb, keys, cause",
    [
        ("decide", {"positive": True}, "decide does not use `positive`, which is for solve"),
        ("search", {"cross_check": True}, "search does not use `cross_check`"),
        ("solve", {"metric": [[2]]}, 'only with form = "natural"'),
        ("decide", {"relations": ["x^2 = 1"]}, "`relations` goes with `velocities`"),
        ("solve", {"two_form": {"x',x": "1", "t,x'": "x'"}, "form": "mechanical"}, "`two_form` fixes the Lagrangian"),
    ],
)
def test_what_would_have_no_effect_is_refused(verb, keys, cause):
    with pytest.raises(InputError, match=cause):
        getattr(helmholtz, verb)("x'' = 0", **keys)


@pytest.mark.parametrize("words", [["decide", "--cross-check"], ["extend", "--dissipative"], ["solve", "--overwrite"]])
def test_so_is_such_a_flag(words, capsys):
    assert main([*words, "x'' = 0"]) == 2
    assert words[1] in capsys.readouterr().err


def test_a_file_may_hold_the_options_of_other_verbs():
    problem = {"equations": ["x'' = -x", "y'' = -2*y"], "options": {"sparse": True, "at_least": 2}}
    assert helmholtz.recheck(problem, helmholtz.decide(problem).certificate, cross_check=True)


@pytest.mark.parametrize("verb", ["solve", "decide", "conditions", "multipliers"])
def test_a_lagrangian_beside_equations_must_give_them(verb):
    with pytest.raises(InputError, match="does not give the `equations`"):
        getattr(helmholtz, verb)(BOTH)
    assert getattr(helmholtz, verb)(BOTH, lagrangian="x'^2 - x^2").complete


def test_verify_shows_where_they_differ():
    x = Symbol("x")
    assert expand(helmholtz.verify(BOTH, BOTH["lagrangian"]).residuals["x"]) == 4 * x**3 - x


def test_a_reaction_force_fails_a_candidate_that_should_have_none():
    free = "(x'^2 + y'^2 + z'^2)/2"
    assert helmholtz.verify(PARTICLE, free).valid
    result = helmholtz.verify(PARTICLE, free, zero_multipliers=True)
    assert not result.valid and set(result.residuals) == {"z"}


def test_the_unknowns_of_the_conditions_keep_clear_of_the_users_names():
    result = helmholtz.conditions(["x'' = -g_11*x - y", "y'' = 0"])
    assert set(result.unknowns) == {"gg_11", "g_12", "g_22"}
    constant, first, mixed = symbols("g_11 gg_11 g_12")
    assert expand(result.conditions["jacobi[x,y]"]) == first - constant * mixed


def test_the_conditions_hold_the_given_metric():
    conditions = helmholtz.conditions(["x'' = y", "y'' = x"], form="natural", metric=[[1, 0], [0, "m"]]).conditions
    assert conditions["jacobi[x,y]"].has(Symbol("m"))


def test_an_assumption_has_its_number_on_the_right():
    shown = helmholtz.decide("x'' = log(-x) + sqrt(1 - t)", assume="x < 0").assumptions
    assert {"x < 0", "t < 1"} <= set(map(str, shown))


@pytest.mark.parametrize("tower", ["9^9^9^9", "x^(2^10)", "x^9^999", "x^((9^9)^9)"])
def test_a_typed_tower_is_refused_before_anything_is_evaluated(tower):
    with pytest.raises(InputError, match="exponent is too large"):
        parse(tower, "equation")
    assert parse("x^2^3 + x^((2^10)^0.5) + x^0.5^999", "equation")


def test_an_empty_list_is_bad_input():
    with pytest.raises(InputError, match="nothing to read"):
        helmholtz.solve([])


@pytest.mark.parametrize("text", ["2. x''[t] == -x[t]", "1. + 2*x'' = 1 - x", "1. - x = 1 + 2*x''", "(2) * x'' = -x"])
def test_a_leading_number_that_is_no_label(text):
    assert helmholtz.verify(text, "x'^2 - x^2/2").valid


def test_an_equation_between_matrices():
    t = Symbol("t")
    q = Matrix([Function("x")(t), Function("y")(t)])
    mass = Matrix([[2, 1], [1, 3]])
    result = helmholtz.solve(Eq(mass * q.diff(t, 2), -q))
    assert result.as_written and result.hessians[0] == mass


def test_the_default_plot_is_of_a_motion_that_stays():
    problem = helmholtz.load(["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"])
    plot = next(plots_of(problem, helmholtz.solve(problem).lagrangians[0], None))
    assert all(curve.x[-1] == pytest.approx(10) and max(map(abs, curve.y)) < 1 for curve in plot.curves)


def test_an_exact_certificate_belongs_to_its_verdict():
    yes = helmholtz.decide("x'' = -x", form="natural").certificate
    assert helmholtz.recheck("x'' = -x", yes, form="natural")
    assert not helmholtz.recheck("x'' = -x'", yes, form="natural")


@pytest.mark.parametrize("equation", ["x'' = -x", "x'' = -x'"])
def test_a_certificate_that_records_nothing_confirms_nothing(equation):
    with pytest.raises(helmholtz.InputError, match="records nothing"):
        helmholtz.recheck(equation, {"method": "exact", "error_probability": 0.0}, form="natural")
    assert not helmholtz.recheck(equation, {"method": "jets"}, form="natural")


def test_a_loaded_problem_takes_no_second_value():
    loaded = helmholtz.load("x'' = -k*x - a*x^3", values={"k": "2*a"})
    assert helmholtz.motion(loaded, values={"a": 1})(0, (1, 0))[1] == -3
    with pytest.raises(helmholtz.InputError, match="loaded with k = 2"):
        helmholtz.solve(loaded, values={"k": 3})
    with pytest.raises(helmholtz.InputError, match="dimension"):
        helmholtz.solve(helmholtz.load("r'' = -r", dimension=2), dimension=3)


def test_a_lagrangian_that_is_found_comes_with_its_dissipation_function():
    problem = {"equations": "x'' = -x' - x", "options": {"dissipative": True}}
    found = helmholtz.analyze(problem)
    assert helmholtz.verify("x'' = -x' - x", lagrangian=found.lagrangian, dissipation=found.dissipation).valid


def test_a_lagrangian_that_is_found_says_so_and_defines_no_momentum():
    assert "(found)" in str(helmholtz.hamiltonize("x'' = -x"))
    with pytest.raises(helmholtz.InputError, match="p_x is a momentum"):
        helmholtz.hamiltonize("x'' = -x - x'^2", candidate={"hamiltonian": "p_x^2/4 + x^2"})


def test_special_values_obey_the_assumptions():
    asked = {"candidate": {"density": 1}, "unknowns": "a"}
    assert helmholtz.hamiltonize(["x' = a*x", "y' = y"], **asked).branches
    assert not helmholtz.hamiltonize(["x' = a*x", "y' = y"], assume="a > 0", **asked).branches
    asked = {"unknowns": "a", "degree": 0}
    assert helmholtz.search("x'' = -x - (a + 1)*x'", **asked).branches
    assert not helmholtz.search("x'' = -x - (a + 1)*x'", assume="a > 0", **asked).branches


def test_known_forces_are_echoed_and_nothing_is_said_of_rescaling():
    text = str(helmholtz.solve("x'' = -x - x'", forces={"x": "-x'"}))
    assert "known force" in text and "rescaled" not in text


def test_a_valid_candidate_names_the_constants_that_make_it_singular():
    assert "m != 0" in str(helmholtz.verify("x'' = -x", lagrangian="m*(x'^2 - x^2)"))


def test_a_basis_of_multipliers_names_its_class_and_factors():
    text = str(helmholtz.multipliers(["x'' = -x'", "y'' = -y'"], shape="diagonal", factors="exp(t)", degree=0))
    assert "diagonal" in text and "multiplied by exp(t)" in text


def test_unrelated_decimal_rates_are_answered():
    assert helmholtz.solve("x'' = exp(-1.2345*x) - exp(-0.7771*x)", timeout=30).lagrangians


def test_a_value_at_which_an_assumption_is_not_real_is_left_out():
    for assume in "1/(a + 1) < 5", "sqrt(a) < 2":
        assert not helmholtz.search("x'' = -x - (a + 1)*x'", unknowns="a", degree=0, assume=assume).branches


def test_a_singular_metric_is_an_obstruction():
    answer = helmholtz.decide(["x'' = 0", "y'' = 0"], form="natural", metric=[[1, 0], [0, 0]])
    assert answer.verdict == "not-variational" and "singular" in answer.reason


def test_multipliers_with_a_special_function_are_listed_with_a_doubt():
    found = helmholtz.multipliers("x'' = -x'*exp(-t^2)", factors="exp(sqrt(pi)*erf(t)/2)", degree=0)
    assert len(found) == 1 and "may be no basis" in found.warnings[0]


def test_a_reason_is_shown_with_primes():
    answer = helmholtz.multipliers("x'' = erf(x')")
    assert "erf(x')" in str(answer) and "erf(x')" in answer.reason


def test_a_motion_refuses_an_equation_that_its_constraint_contradicts():
    with pytest.raises(helmholtz.InputError, match="contradict the constraint"):
        helmholtz.motion(["x'' = 0", "y'' = 0", "z'' = 1", "z' = y*x'"])
