"""abs, sign and roots: an answer holds on every side, or its headline says where it does."""

import math

import pytest
import sympy as sp
from sympy import Abs, sign, sqrt

import helmholtz
from helmholtz.algebra.anchor import Anchor
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import jumps
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import Undecided
from helmholtz.pde.quadrature import antiderivative
from helmholtz.testing import System

x, y, w, u, v, b, k, m = sp.symbols("x y w x_dot w_dot b k m")
FREE = "(x'^2 + y'^2 + z'^2)/2"


def headline(answer):
    return next(line for line in str(answer).splitlines() if line.startswith(("Verdict", "Candidate", "Relation")))


def inequalities(answer):
    return {a for a in answer.assumptions if isinstance(a, sp.Gt | sp.Lt)}


@pytest.mark.parametrize(
    ("friction", "dissipation"),
    [("sign(w')", Abs(v)), ("w'*abs(w')", Abs(v) ** 3 / 3), ("w'*sqrt(w'^2)", Abs(v) ** 3 / 3), ("w'/abs(w')", Abs(v))],
)
def test_friction_is_answered_on_both_sides(friction, dissipation):
    answer = helmholtz.solve(f"m*w'' = -b*{friction} - k*w", dissipative=True)
    assert answer.lagrangians == (m * v**2 / 2 - k * w**2 / 2,) and answer.dissipation == -b * dissipation
    assert headline(answer) == "Verdict: dissipative" and answer.as_written is False
    assert answer.system.accelerations["w"].has(Abs, sign) and "can only fall" in str(answer)


def test_a_lagrangian_that_jumps_says_so_and_comes_with_a_dissipation_function():
    answer = helmholtz.solve("m*w'' = -b*sign(w') - k*w")
    assert headline(answer) == "Verdict: variational (where w' != 0)" and answer.as_written is False
    assert answer.dissipative_form.dissipation == -b * Abs(v)


@pytest.mark.parametrize(
    "lagrangian",
    [
        u**2 / 2 - Abs(x),
        u**2 / 2 - Abs(x - 1) * (x - 1) - Abs(x) ** 3,
        u**2 / 2 - Abs(x) ** sp.Rational(3, 2),
        u**2 / 2 - sp.exp(-Abs(x)),
        u**2 / 2 - sign(x) * sp.log(1 + Abs(x)),
        (1 + Abs(x)) * u**2 / 2 + 1 / Abs(x),
    ],
    ids=str,
)
def test_a_kinked_potential_is_recovered_for_both_signs(lagrangian):
    system = System((x,), lagrangian)
    answer = helmholtz.solve(system.problem)
    assert not answer.where and answer.as_written
    assert all(map(system.has_motion_of, answer.lagrangians))


def test_one_side_that_has_no_lagrangian_is_named():
    for verb in helmholtz.decide, helmholtz.solve:
        answer = verb(["x'' = x^2 + (1 - sign(x))*y^2", "y'' = 0"])
        assert headline(answer) == "Verdict: not-variational (where x < 0)"
        assert {side.where: side.answer for side in answer.sides}[x > 0,] == "variational"


def test_the_grounds_of_a_shared_verdict_name_their_side():
    answer = helmholtz.decide(["x'' = abs(y)*x", "y'' = x^3*y"])
    assert not answer.where and answer.jacobi[0][0, 0] == -sp.Symbol("y")
    assert any(a.endswith("hold only where y > 0") for a in answer.to_dict()["assumptions"])
    assert "the details are for y > 0" in str(answer)


def test_a_dissipation_function_beside_a_shared_no_names_its_side():
    answer = helmholtz.solve(["x'' = -x - abs(y)", "y'' = -y - y'^3 + x^2*y"])
    assert answer.verdict == "not-variational" and not answer.where
    assert (sp.Symbol("y") > 0) in answer.dissipative_form.assumptions


def test_sides_that_agree_share_a_verdict():
    answer = helmholtz.decide(["m*x'' = 2*sign(x)*x*y", "m*y'' = x*abs(x)"])
    assert headline(answer) == "Verdict: variational" and answer.freedom == {"constants": 1}
    assert len(answer.sides) == 2 and not inequalities(answer) and answer.system.accelerations["y"].has(Abs)


def test_an_answer_for_one_side_claims_no_more():
    answer = helmholtz.solve("(1 + sign(x))*x'' = -x", dissipative=True)
    assert headline(answer) == "Verdict: dissipative (where x > 0)" and not answer.as_written
    assert "Where x > 0: The energy is conserved" in str(answer)
    assert "(where x > 0)" in str(helmholtz.multipliers("x'' = -abs(x)"))
    assert "(where x > 0)" in str(helmholtz.jacobiator(lagrangian=f"{FREE} - abs(x)", constraints="z' = y*x'"))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("x'^2/2 - abs(x)", "x'^2/2 - x", "different (where x < 0)"),
        ("x'^2/2 - sqrt(x^2)", "x'^2/2 - x", "different (where x < 0)"),
        ("x'^2/2 - abs(k)*x", "x'^2/2 - k*x", "different (where k < 0)"),
        ("x'^2/2", "x'^2/2 + abs(x)*x'", "gauge"),
        ("x'^2/2", "x'^2/2 + sign(x)", "gauge (where x != 0)"),
        ("x'^2/2", "sign(x)*x'^2/2", "alternative (where x != 0)"),
    ],
)
def test_compare_looks_at_every_side(first, second, expected):
    assert headline(helmholtz.compare(first, second)) == f"Relation: {expected}"


def test_nothing_that_jumps_is_a_first_integral():
    assert helmholtz.analyze(lagrangian="x'^2/2 - abs(x)").integrals == (u**2 / 2 + Abs(x),)


def test_the_branch_of_roots_that_cancel_is_in_the_headline():
    equation = "x'' = -sqrt(x^2-1)*sqrt((x-1)/(x+1))"
    assert headline(helmholtz.solve(equation)) == "Verdict: variational (where x > 1)"
    other = helmholtz.solve(equation, assume="x < -1")
    assert not other.where and sp.expand(other.lagrangians[0] - (u**2 + x**2) / 2 + x) == 0
    pair = ["x'' = (sqrt(x*y)*sqrt(x/y)+x)*y^2", "y'' = (sqrt(x*y)*sqrt(x/y)+x)*x^2*y'"]
    assert headline(helmholtz.decide(pair)) == "Verdict: not-variational (where x > 0 and y > 0)"
    assert headline(helmholtz.decide(pair, assume=["x < 0", "y < 0"])) == "Verdict: variational"


@pytest.mark.parametrize("typed", ["x' = v; v' = -x*{}", "H = p_x^2*{}/2 + x"])
def test_the_branch_on_which_a_variable_was_eliminated_is_in_the_headline(typed):
    problem = typed.format("sqrt(x^2-1)*sqrt((x-1)/(x+1))")
    assert headline(helmholtz.decide(problem)) == "Verdict: variational (where x > 1)"
    assert not helmholtz.decide(problem, assume="x < -1").where and not helmholtz.decide(typed.format("sqrt(x)")).where


@pytest.mark.parametrize("name", ["closed-form/schwarzschild", "free/damped-gyroscopic-oscillator"])
def test_no_sign_leaks_from_an_abandoned_attempt(name):
    answer = helmholtz.solve(name)
    assert not sp.Tuple(*answer.lagrangians).has(sp.log, sp.asin) and not inequalities(answer)


def test_a_branch_taken_in_a_constraint_is_in_the_headline():
    answer = helmholtz.decide(["x'' = 0", "y'' = 0", "z' = log(x*y)*x'"])
    assert {"x > 0", "y > 0"} & set(map(str, answer.where))
    assert not any("dot" in str(r) for r in helmholtz.decide(["x'' = 0", "x'^2 + y'^2 = 1"]).where if "x" in str(r))


def test_a_hint_that_is_not_used_leaves_no_sign():
    assert not inequalities(helmholtz.solve("x'' = -x^3", factors="sqrt(x)"))


@pytest.mark.parametrize("candidate", ["x*abs(x)/2", "x*sqrt(x^2)/2", "x*sqrt(x*k)*sqrt(x/k)/2", "sign(x)*x^2/2"])
def test_verify_covers_the_whole_region_and_names_where_it_fails(candidate):
    answer = helmholtz.verify("x'' = -x", f"x'^2/2 - {candidate}", assume="-1 < x < 1", parameters="k")
    assert not answer.valid and all(relation.subs(x, -0.5) for relation in answer.where) and answer.where
    assert helmholtz.verify("x'' = -x", f"x'^2/2 - {candidate}", assume="0 < x < 1").valid


def test_a_candidate_that_is_real_on_a_part_is_valid_on_that_part():
    assert headline(helmholtz.verify("x'' = 1/x", "x'^2/2 + log(x)")) == "Candidate: valid (where x > 0)"
    assert headline(helmholtz.verify("x'' = 1/x", "x'^2/2 + log(abs(x))")) == "Candidate: valid"


def test_a_hamiltonization_is_tested_on_every_side():
    problem = {"lagrangian": FREE, "constraints": "z' = y*x'", "assume": "-1 < y < 1"}
    answer = helmholtz.hamiltonize(problem, candidate={"multiplier": "1/sqrt(1 + y*abs(y))"})
    assert headline(answer) == "Candidate: not valid (where y < 0)"


def test_negative_regions_have_real_points():
    answer = helmholtz.decide(["x'' = -sqrt(x*y)", "y'' = -sqrt(x/y)"], assume=["x < 0", "y < 0"])
    assert answer.verdict == "not-variational" and inequalities(answer) == {x < 0, y < 0}
    lower = helmholtz.decide(["x'' = 0", "x'^2 + z'^2 = 1"], assume="z' < 0")
    assert lower.system.constraints["z"] == -sqrt(1 - u**2) and not lower.where


def test_the_real_point_is_near_the_origin_unless_it_must_not_be():
    funk = 1 / (1 - 9 * x**2 - 9 * y**2)
    assert Anchor([x, y], [funk]).value(funk) > 0
    assert Anchor([x, y], [funk], [x < 0]).value(funk) > 0
    assert Anchor([x, y], [funk], [x > 1]).value(funk) < 0


@pytest.mark.parametrize("radicand", [x**2 / 10**12 - 1, x / 10**9 - 1])
def test_the_real_point_is_found_in_any_units(radicand):
    assert Anchor([x], [sqrt(radicand), sqrt(1 - x / 10**10)]).value(radicand) > 0


def test_the_real_point_meets_long_chains_and_narrow_ranges():
    q = sp.symbols("q:12")
    anchor = Anchor(q, [], [q[i] > q[i + 1] for i in range(11)] + [q[0] < 0])
    assert sorted(q, key=anchor.__getitem__, reverse=True) == list(q)
    assert 1000 < Anchor([x], [], [x > 1000, x < sp.Rational(100001, 100)])[x] < 1000.01


@pytest.mark.parametrize("f", [sign(x), Abs(x - y), sign(x - 1) * sp.cos(x), sqrt(Abs(x)), 1 / (2 + Abs(x))], ids=str)
def test_an_antiderivative_is_right_across_the_wall(f):
    field = Field([x, y], [f])
    found = antiderivative(field(f), x)
    gain = tidy(found).subs({x: 2, y: 1}) - tidy(found).subs({x: -1, y: 1})
    pieces = [sp.Integral(f.subs(y, 1), (x, *ends)).evalf() for ends in [(-1, 0), (0, 1), (1, 2)]]
    assert abs(gain - sum(pieces)) < 1e-10 and not jumps([found])


def test_what_vanishes_on_one_side_is_no_divisor():
    field = Field([x], [sign(x)])
    with pytest.raises(Undecided, match="one side"):
        field(x + Abs(x)).inverse()


@pytest.mark.parametrize(
    "problem",
    [
        {"equations": ["(x'' - x^2 - y^2)*(x''^5 - 3*x'' + 1) = 0", "y'' = x"], "branch": 1},
        {"equations": "x'' = 0", "constraints": "(y' - x)*(x' - y) = 0"},
        {"equations": ["x' = p^2", "p' = -x"], "coordinates": "x"},
    ],
)
def test_a_chosen_sheet_is_in_the_headline(problem):
    assert any(isinstance(r, sp.Eq) for r in helmholtz.decide(problem).where)


def test_a_symmetry_keeps_the_wall_at_which_a_force_jumps():
    generators = [dict(s.generator) for s in helmholtz.integrals("x'' = -sign(x)").symmetries]
    assert {"t": 1} in generators and not any(g.get("x", sp.S.Zero).subs("x", 0) for g in generators)


def test_an_integral_that_is_not_shown_to_jump_is_not_refuted():
    answer = helmholtz.integrals("x'' = -abs(x')*x'", candidate={"integral": "x'*exp(x*sign(x'))"})
    assert answer.valid and answer.where == (sp.Ne(sp.Symbol("x_dot"), 0),)


def test_integrals_name_a_step_of_the_lagrangian_and_the_pole_of_an_angle():
    assert helmholtz.integrals(lagrangian="x'^2/2 - sign(x)").where == (sp.Ne(sp.Symbol("x"), 0),)
    answer = helmholtz.integrals("x'' = -x", candidate={"integral": "atan(x/x') - t"})
    assert sp.Ne(sp.Symbol("x_dot"), 0) in answer.assumptions


@pytest.mark.parametrize(
    ("force", "value"),
    [
        ("-x - abs(x')*x'", lambda x, u: -x - abs(u) * u),
        ("-sign(x)", lambda x, u: -x / abs(x)),
        ("log(x^2)", lambda x, u: math.log(x**2)),
    ],
)
def test_a_motion_holds_on_every_side(force, value):
    motion = helmholtz.motion(f"x'' = {force}")
    for state in (2, 3), (-2, 3), (2, -3), (-2, -3):
        assert motion(0, state)[1] == pytest.approx(value(*state))


def test_a_motion_has_its_value_on_every_branch():
    motion = helmholtz.motion("x'' = atan2(x', x)")
    assert motion(0, (1, 1))[1] == pytest.approx(math.pi / 4)
    assert motion(0, (-1, 1))[1] == pytest.approx(3 * math.pi / 4) and not motion.assumptions


def test_a_sign_is_conserved_if_no_motion_crosses_its_wall():
    assert helmholtz.integrals(["x'' = -x", "y'' = -y"], candidate={"integral": "sign(x*y' - y*x')"}).valid
    assert not helmholtz.integrals("x'' = -x", candidate={"integral": "sign(x)"}).valid
    assert helmholtz.integrals("x'' = -x'/(1 + x'^2)", candidate={"integral": "sign(x')"}).valid
    assert helmholtz.integrals("x'' = -x'/tanh(x')", candidate={"integral": "sign(x')"}).verdict == "unknown"


def test_no_count_of_integrals_rests_on_functions_that_may_be_related():
    assert not helmholtz.integrals("x'' = -x + (erf(x') + erfc(x') - 1)*x'").exhaustive
    assert (
        helmholtz.conditions(["x'' = 0", "y'' = 0"], constraints="z' = (erf(y) + erfc(y) - 1)*y*x'").nonholonomic
        is None
    )


def test_nested_integrals_start_in_the_stated_region():
    found = helmholtz.solve("x'' = (sin(x') + x'^3)*x", assume="x' < 0")
    assert all(lower < 0 for i in found.lagrangians[0].atoms(sp.Integral) for _, lower, _ in i.limits)


def test_a_motion_may_hold_an_integral():
    rates = helmholtz.motion("x'' = Integral(exp(-s^2), (s, 0, x))")(0, (1, 0))
    assert rates[1] == pytest.approx(math.sqrt(math.pi) * math.erf(1) / 2)


def test_a_typed_integral_is_read_on_the_side_of_its_lower_limit():
    integral = "Integral(exp(s)/(s - 1), (s, 2, x))"
    assert inequalities(helmholtz.solve(f"x'' = {integral} + 1/(x - 1)")) == {x > 1}
    assert math.isnan(helmholtz.motion(f"x'' = {integral}")(0, (0.5, 0))[1])


def test_a_removable_pole_confines_nothing():
    assert not helmholtz.solve("x'' = -sin(x)/x").where


@pytest.mark.parametrize(("slope", "side"), [("x + abs(x)", x > 0), ("x - abs(x)", x < 0)])
def test_a_bracket_is_poisson_only_if_it_is_so_on_every_side(slope, side):
    """z' = 2 x y' is not integrable, and z' = 0 is."""
    answer = helmholtz.jacobiator(lagrangian=FREE, constraints=f"z' = ({slope})*y'")
    assert not answer and answer.poisson is False and answer.where == (side,)
    assert f"Bracket: not Poisson (where {side})" in str(answer)
    assert {s.answer for s in answer.sides} == {"Poisson", "not Poisson"}


@pytest.mark.parametrize(
    ("bivector", "poisson", "where"),
    [
        ({"x,y": "1", "y,z": "y - abs(y)"}, False, (y < 0,)),  # the Jacobiator is the slope of the second
        ({"x,y": "abs(z)"}, True, ()),
        ({"x,y": "1", "y,z": "sign(y)"}, True, (sp.Ne(y, 0),)),
    ],
)
def test_a_given_bivector_is_examined_on_every_side(bivector, poisson, where):
    answer = helmholtz.jacobiator(bivector=bivector, coordinates="x,y,z")
    assert (answer.poisson, answer.where) == (poisson, where)


def test_a_change_of_time_is_sought_on_every_side():
    kinked = {"lagrangian": FREE, "constraints": "z' = (x - abs(x))*y'"}
    answer = helmholtz.hamiltonize(kinked)
    assert answer.where == (x > 0,) and [s.answer for s in answer.sides] == ["hamiltonizable"] * 2
    lower = helmholtz.hamiltonize(lagrangian=FREE, constraints="z' = 2*y*(x' + x^2*y')")
    assert lower.verdict == "not-hamiltonizable"
    answer = helmholtz.hamiltonize(lagrangian=FREE, constraints="z' = (y - abs(y))*(x' + x^2*y')")
    assert not answer and answer.verdict == "not-hamiltonizable" and answer.where == (y < 0,)


@pytest.mark.parametrize(
    ("verb", "keys"),
    [
        ("vakonomic", {"lagrangian": FREE, "constraints": "z' = (x - abs(x))*y'"}),
        ("extend", {"equations": ["x'' = 0", "y'' = 0"], "constraints": "z' = abs(x)*y'"}),
        ("search", {"equations": ["x'' = -abs(x) - 2*x*y", "y'' = -y - c*x^2"], "unknowns": "c", "degree": 0}),
    ],
)
def test_an_answer_that_was_found_on_one_side_names_it(verb, keys):
    answer = getattr(helmholtz, verb)(**keys)
    assert answer.where == (x > 0,) and "where x > 0" in str(answer).splitlines()[0]


@pytest.mark.parametrize("slope", ["k + abs(k)", "k - abs(k)"])
def test_a_count_of_integrals_is_not_that_of_one_side(slope):
    """Where the slope is zero, the angular momentum is conserved too."""
    assert not helmholtz.integrals(["x'' = -x", f"y'' = -y - ({slope})*y^3"]).exhaustive


def test_the_range_of_a_momentum_excludes_no_motion():
    answer = helmholtz.vakonomic(lagrangian="exp(x') - x")
    assert not answer.where and (sp.Symbol("p_x") > 0) in answer.assumptions
    assert helmholtz.vakonomic(lagrangian="x'^3/3 - x").where == (u > 0,)


def test_a_radicand_that_is_positive_on_the_relations_excludes_nothing():
    """On the sphere it is the sum of g_i^2 I_i / (I_i + m R^2)."""
    answer = helmholtz.hamiltonize("brackets/marble-ball-gauged")
    assert answer.valid and not answer.where and any(r.has(sp.Symbol("g1")) for r in inequalities(answer))


def test_an_assumption_has_its_number_on_the_right():
    shown = helmholtz.decide("x'' = log(-x) + sqrt(1 - t)", assume="x < 0").assumptions
    assert {"x < 0", "t < 1"} <= set(map(str, shown))


def test_a_side_that_is_a_small_disc_far_from_the_origin_is_examined():
    """Inside the disc the force has a curl, and outside it vanishes."""
    f = "(x - 3)^2 + (y - 7)^2 - 1/1000"
    answer = helmholtz.decide([f"x'' = y*(abs({f}) - ({f}))", "y'' = 0"], form="natural")
    assert answer.verdict == "not-variational" and len(answer.sides) == 2


@pytest.mark.parametrize("radicand", ["100 - log(1 + x^2)", "(x*y - 1)^2 + x^2 - 1/10^6"])
def test_a_wall_that_no_search_finds_is_in_the_headline(radicand):
    """The first is negative beyond x = exp(50), and the second along x*y = 1 for y > 1000."""
    answer = helmholtz.verify(["x'' = 0", "y'' = 0"], f"x'^2 + y'^2 + log({radicand}) - log(2*({radicand}))")
    assert answer.valid and len(answer.where) == 1


def test_a_side_that_is_too_thin_to_be_found_is_not_taken_for_empty():
    """The two discs overlap by 1e-20, or miss each other by as much."""
    thin, none = (
        helmholtz.decide(f"x'' = sign(1 - x^2 - x'^2) + sign(1 {s} 1/10^20 - (x - 2)^2 - x'^2)") for s in "+-"
    )
    assert thin.where and [side.answer for side in thin.sides].count("unknown") == 1
    assert not none.where and len(none.sides) == 3
