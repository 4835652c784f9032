"""More Lagrangians than one, and closed forms beyond the usual. Each is checked numerically."""

from copy import copy

import pytest
import sympy as sp
from numerically import is_in_span, reproduces

import helmholtz
from helmholtz.claims.check import check
from helmholtz.inverse.answer import General
from helmholtz.inverse.claims.multipliers import IsGeneral
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import answers
from helmholtz.reading.problems import read_problem

KEPLER = [f"{c}'' = -k*{c}/(x^2 + y^2 + z^2)^(3/2)" for c in "xyz"]
t, x, y, u, v = sp.symbols("t x y x_dot y_dot")


@pytest.mark.parametrize(
    ("equations", "count"),
    [
        (["x'' = -2*g*x' - w^2*x"], 3),
        (["x'' = -k*sin(x)"], 4),
        (["x'' = -3*x*x' - x^3"], 3),
        (["r'' = r*(a'^2 - r'^2)/(r^2 + 1)", "a'' = -2*a'*r'/r"], 3),
        (["x'' = -x^3", "y'' = -y' - y"], 4),
        (KEPLER, 2),
    ],
)
def test_at_least_so_many_with_independent_hessians(equations, count):
    problem, found = helmholtz.load(equations), helmholtz.solve(equations, at_least=count).lagrangians
    assert len(found) >= count and all(reproduces(problem, lagrangian) for lagrangian in found[:count])
    assert not any(is_in_span(problem, found[k], found[:k]) for k in range(1, count))


def test_fewer_exist_or_more_can_be_asked_for():
    unique = helmholtz.solve(["x'' = -x - 2*x*y", "y'' = -y - x^2 + y^2"], at_least=2)
    assert len(unique.lagrangians) == 1 and "Only 1 exists" in str(unique) and "--at-least" not in str(unique)
    assert "--at-least 2" in str(helmholtz.solve(KEPLER))


def test_the_general_multiplier_of_the_damped_oscillator():
    general = helmholtz.solve("x'' = -2*x' - 5*x", at_least=2).general
    (function,) = general.multiplier[0].atoms(sp.core.function.AppliedUndef)
    assert general.whole and general.multiplier[0] / function == sp.exp(2 * t) and len(function.args) == 2
    for f in general.integrals.values():
        assert sp.simplify(f.diff(t) + u * f.diff(x) - (2 * u + 5 * x) * f.diff(u)) == 0


def test_the_general_multiplier_of_a_falling_body_beside_a_rigid_pair_is_regular():
    """The pair has the potential x y^2 and no other Lagrangian, so it adds one constant."""
    general = helmholtz.solve(["z'' = -g", "x'' = -y^2", "y'' = -2*x*y"], at_least=2).general
    (function,), (constant,) = general.multiplier.atoms(sp.core.function.AppliedUndef), general.multiplier[4].atoms()
    assert general.multiplier == sp.diag(function, constant, constant) and len(function.args) == 2 and general.whole


def test_functions_of_enough_variables_need_not_be_all_of_the_freedom():
    """Each of the two pairs has a constant of its own. With only one of them, the functions are still all there."""
    pairs = ["x'' = -y^2", "y'' = -2*x*y", "a'' = -3*b^2", "b'' = -6*a*b"]
    question = Question.of(read_problem(["z'' = -1", *pairs], at_least=2))
    answer = list(answers(question))[-1]
    (first, _), (second, _), falling = answer.general.terms
    assert check(IsGeneral(question, answer.general, answer.decision)).statement["whole"]
    tied = General([(first + second, []), falling])
    assert not check(IsGeneral(question, tied, answer.decision)).statement["whole"]
    with pytest.raises(helmholtz.errors.CheckFailed):
        check(IsGeneral(question, General([falling]), answer.decision))


def test_keplers_second_lagrangian_names_the_angular_momentum():
    answer = helmholtz.solve(KEPLER, at_least=2)
    (line,) = [line for line in str(answer).splitlines() if line.startswith("  L_2")]
    assert "J/r^2" in line and len(line) < 100 and answer.pair_integrals["1,2"]


def test_a_trace_that_fills_pages_is_printed_only_on_request():
    answer = helmholtz.solve("x'' = -x", at_least=2)
    long = sp.Add(*(x**k * u for k in range(1, 301)))
    vars(wordy := copy(answer)).update(pair_integrals={"1,2": (x**2 + u**2, long)})
    assert "x^2" in str(wordy) and "x^300" not in str(wordy) and "--verbose" in str(wordy)
    assert "x^300" in wordy.text(verbose=True)


def test_a_multiplier_that_cannot_be_integrated_is_shown_as_a_quadrature():
    force = sp.sqrt(3 * x**2 + u**2) / 5
    lagrangian = (answer := helmholtz.solve(f"x'' = {force}")).lagrangians[0]
    assert "each integrand is finite between the limits of its integral" in answer.assumptions
    momentum = lagrangian.diff(u)
    residual = momentum.diff(x) * u + momentum.diff(u) * force - lagrangian.diff(x)
    # Without `maxn`, SymPy keeps raising the precision of the quadratures to tell the sum from zero.
    assert lagrangian.has(sp.Integral) and abs(residual.subs({x: 1, u: sp.Rational(1, 5)}).evalf(maxn=20)) < 1e-10
    # At x = 1 the integrand has a pole between the speeds 1/5 and 1.
    assert [all(side.subs({x: 1, u: speed}) for side in answer.where) for speed in (0.2, 1)] == [True, False]
    assert helmholtz.verify(f"x'' = {force}", lagrangian).valid
    assert not helmholtz.verify(f"x'' = {force}", lagrangian + x).valid


def test_the_chain_rule_leaves_one_sine():
    assert helmholtz.solve("x'' = 4*(x + 1)^3*cos((x + 1)^4)").lagrangians[0] == u**2 / 2 + sp.sin((x + 1) ** 4)


def test_a_nilpotent_group_leads_with_its_autonomous_lagrangian():
    answer = helmholtz.solve(["x'' = y'*w'", "y'' = z'*w'", "z'' = 0", "w'' = 0"])
    assert not answer.lagrangians[0].has(t, sp.log) and len(answer.family_constants) <= 10


def test_a_branch_is_asked_for_and_named_in_the_headline():
    with pytest.raises(helmholtz.InputError, match=r"\(1\) x'' = sqrt\(x\); \(2\) x'' = -sqrt\(x\)"):
        helmholtz.solve("x''^2 = x")
    lower = helmholtz.solve("x''^2 = x", branch=2)
    assert lower.system.accelerations == {"x": -sp.sqrt(x)} and "(where x'' = -sqrt(x))" in str(lower)
    assert helmholtz.decide("exp(x'') = x").system.accelerations == {"x": sp.log(x)}


@pytest.mark.parametrize(
    ("equation", "inside", "outside"), [("sqrt(x'') = x", 2, -2), ("asin(x'') = x", -1, 2), ("acos(x'') = x", 3, -1)]
)
def test_a_root_is_confined_to_the_range_of_the_function_that_was_undone(equation, inside, outside):
    region = sp.And(*(r for r in helmholtz.decide(equation).where if r.rel_op != "=="))
    assert region.subs(x, inside) and not region.subs(x, outside)


def test_the_funk_spray_gives_the_square_of_its_metric():
    funk = (sp.sqrt((u**2 + v**2) * (1 - x**2 - y**2) + (x * u + y * v) ** 2) + x * u + y * v) / (1 - x**2 - y**2)
    spray = [f"x'' = {-funk * u}", f"y'' = {-funk * v}"]
    ratio = helmholtz.solve(spray, homogeneous=2).lagrangians[0] / funk**2
    assert [ratio.subs({x: 0.1, y: 0.3, u: k, v: 0.7}) for k in (-1, 0.4)] == pytest.approx([0.5, 0.5])
    assert helmholtz.decide(spray, homogeneous=2).freedom == {"constants": 1}
    assert helmholtz.decide(["x'' = -x", "y'' = 0"], homogeneous=2).verdict == "not-variational"
    assert "homogeneous[x,y]" in helmholtz.conditions(spray, homogeneous=2).conditions


def acceleration(lagrangian, point):
    """That of its Euler-Lagrange equation, by SymPy's derivatives and mpmath's quadratures."""
    momentum = lagrangian.diff(u)
    solved = (lagrangian.diff(x) - momentum.diff(x) * u - momentum.diff(sp.Symbol("t"))) / momentum.diff(u)
    return sp.lambdify(list(point), solved, "mpmath")(*point.values())


@pytest.mark.parametrize("force", [sp.sqrt(1 + u**2) + 1, x * sp.exp(u**2), sp.sin(x) * sp.exp(-(u**4))], ids=str)
def test_integrals_over_the_velocity_give_the_equation(force):
    answer, point = helmholtz.solve(f"x'' = {force}"), {x: 0.7, u: -0.4, sp.Symbol("t"): 0.3}
    assert answer.exit_status == 0 and answer.lagrangians
    family = [answer.family.subs(dict.fromkeys(answer.family_constants, 2))] if answer.family else []
    for lagrangian in (*answer.lagrangians, *family):
        assert abs(acceleration(lagrangian, point) - force.subs(point)) < 1e-10


def test_a_candidate_may_hold_integrals_that_are_related_by_parts():
    nested = "Integral(exp(-s^2), (s, 0, r), (r, 0, x'))"
    candidate = f"x^2*({nested} + 1/2) + Integral(exp(-2*s^2), (s, 0, r), (r, 0, x')) + x^4/4"
    assert helmholtz.verify("x'' = x*exp(x'^2)", candidate).valid
    assert not helmholtz.verify("x'' = x*exp(x'^2)", candidate.replace("1/2", "1/3")).valid
