"""Verdicts on unconstrained systems: known cases, identities, restrictions, drawn systems and certificates."""

import json
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp
from flint import nmod_mat
from hypothesis import given, settings
from hypothesis import strategies as st

import helmholtz
from helmholtz.api.certificate import recheck
from helmholtz.geometry.jets import ddot, dot
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.inverse.obstructions.decide import decide_free
from helmholtz.inverse.obstructions.hierarchy import hierarchy_at_point
from helmholtz.inverse.obstructions.spectrum import jordan_blocks
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import Inquiry, decisions
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.decide import decide
from helmholtz.pde.verdict import THOROUGH
from helmholtz.questions import decide as question_module
from helmholtz.reading.problems import read_problem

CASES = Path(__file__).parents[2] / "cases"
ONE = {"constants": 1}
t, x, y, z = sp.symbols("t x y z")
drawn = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def decided(source=None, effort=THOROUGH, **keys):
    problem = read_problem(source, **keys)
    return decide_free(Question.of(problem), effort=effort)


def result(source=None, **keys):
    *_, last = question_module.run(read_problem(source, **keys))
    return last


def case(name):
    return CASES / "free" / f"{name}.toml"


def functions(count, variables):
    return {"functions": count, "variables": variables}


def chain(n, force="({b} - {a})^3"):
    q = ["0", *(f"x{k}" for k in range(n)), "0"]
    return [f"{b}'' = {force.format(a=b, b=c)} - {force.format(a=a, b=b)}" for a, b, c in zip(q, q[1:], q[2:])]


@pytest.mark.parametrize("path", sorted([*CASES.glob("free/*"), *CASES.glob("large/*")]), ids=lambda path: path.stem)
def test_known_verdicts_and_freedom(path):
    expect, decision = tomllib.loads(path.read_text("utf-8"))["expect"], decided(path)
    assert decision.exists is (expect["verdict"] == "variational")
    assert decision.freedom == expect.get("freedom", decision.freedom)
    assert decision.certificate["error_probability"] <= 1e-6


@pytest.mark.parametrize("path", sorted(CASES.glob("dissipative/*")), ids=lambda path: path.stem)
def test_known_dissipative_verdicts(path):
    assert result(path, dissipative=True).verdict == tomllib.loads(path.read_text("utf-8"))["expect"]["verdict"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("y*sin(2*x)", "sin(x)^2"),
        ("y*cos(2*x)", "sin(x)*cos(x)"),
        ("exp(x + y)", "exp(x)*exp(y) + y^3"),
        ("y*(1 + tan(x)^2)", "sin(x)/cos(x)"),
        ("y*(1 - tanh(x)^2)", "(exp(2*x) - 1)/(exp(2*x) + 1)"),
        ("2*x*y/sqrt(1 + x^2)", "sqrt(4 + 4*x^2)"),
        ("y*log(x*y)", "x*log(x) + x*log(y)"),
        ("2*sqrt(6)*x*y", "sqrt(2)*sqrt(3)*x^2 + y^3"),
        ("(a + 1)*x^a*y", "x^(a + 1)"),
        ("log(2)*2^x*y", "2^x + y^3"),
        ("-y*sin(x)/(2*sqrt(cos(x)))", "sqrt(cos(x))"),
        ("y/(6*x^(2/3)*sqrt(1 + x^(1/3)))", "sqrt(1 + x^(1/3))"),
        ("y/sqrt(1 - x^2)", "asin(x)"),
        ("y/sqrt(1 + x^2)", "asinh(x)"),
    ],
)
def test_a_force_that_is_a_gradient_only_by_an_identity(first, second):
    assert decided([f"x'' = {first}", f"y'' = {second}"]).exists is True
    assert decided([f"x'' = {first}", f"y'' = {second} + x*y^2"]).exists is False


@pytest.mark.parametrize(("region", "exists"), [("x > -1", True), ("x < -1", False)])
def test_a_branch_follows_the_region_and_not_the_seed(region, exists):
    equations = ["x'' = 2*x*y + y", "y'' = x*sqrt(x^2 + 2*x + 1) + y^3 + (x + 1 - sqrt(x^2 + 2*x + 1))*x*y^2"]
    assert {decided(equations, assume=[region], seed=seed).exists for seed in range(6)} == {exists}


@pytest.mark.parametrize(
    "equations",
    [
        ["x'' = -y*sin(x)", "y'' = sqrt(1 + sin(x))*sqrt(1 - sin(x))"],
        ["x'' = y/(2*sqrt(x))", "y'' = sqrt(1 + x + 2*sqrt(x))"],
        ["x'' = 2*y*exp(-x^2)/sqrt(pi)", "y'' = erf(x)"],
    ],
)
def test_a_relation_that_the_field_misses_never_gives_a_no(equations):
    decision = decided(equations)
    assert decision.exists is None and decision.freedom is None
    assert "can be trusted" in decision.reason


def test_a_verified_lagrangian_settles_what_jets_cannot(monkeypatch):
    monkeypatch.setattr("helmholtz.inverse.formulations.helmholtz.THOROUGH", 1.0)  # jets give up sooner
    found = result(["x'' = 2*y*exp(-x^2)/sqrt(pi)", "y'' = erf(x)"])
    assert (found.verdict, found.freedom) == ("variational", None)
    assert result(chain(16, "({b} - {a})")).verdict == "variational"


def test_uncoupled_blocks_and_single_equations_need_no_jets():
    assert decided(["x'' = erf(x')*besselj(0, t)"]).freedom == functions(1, 2)
    decision = decided(["x'' = erf(x')", "y'' = -y - z^2", "z'' = -2*y*z"])
    assert decision.exists and decision.freedom is None


DAMPED, FREE = ["x'' = -x - x'"], ["x'' = 0", "y'' = 0"]


@pytest.mark.parametrize(
    ("equations", "options", "exists", "freedom", "named"),
    [
        (["x'' = t"], {"autonomous": True}, False, None, "no explicit time"),
        (DAMPED, {"autonomous": True}, True, functions(1, 1), "no explicit time"),
        (DAMPED, {"variables": ["t"]}, True, ONE, "only on t"),
        (DAMPED, {"variables": ["x"]}, False, None, "only on x"),
        (DAMPED, {"form": "mechanical", "autonomous": True}, False, None, "quadratic"),
        (DAMPED, {"form": "natural"}, False, None, "given metric"),
        (["x'' = y'", "y'' = -x'"], {"form": "natural"}, True, ONE, "given metric"),
        (FREE, {"variables": []}, True, {"constants": 3}, "constant Hessian"),
        (FREE, {"variables": ["x'", "y'"]}, True, functions(1, 2), "only on"),
        (FREE, {"shape": "diagonal"}, True, functions(2, 2), "diagonal"),
        (["x'' = y", "y'' = 0"], {"shape": "diagonal"}, False, None, "diagonal"),
    ],
)
def test_restricted_questions(equations, options, exists, freedom, named):
    decision = list(decisions(question := Question.of(read_problem(equations, **options))))[-1]
    assert (decision.exists, decision.freedom) == (exists, freedom) and decision.is_proved()
    assert named in question.in_words()


def test_low_effort_gives_up_instead_of_guessing():
    assert decided(chain(8), effort=1e-3).exists is None
    assert decided(chain(8)).freedom == ONE


def test_the_hierarchy_tells_which_entries_vanish():
    system = plain_system(read_problem(["x'' = x^2", "y'' = y^3 + z", "z'' = y"]))
    found = hierarchy_at_point(system, Multiplier(system.space, system.space.variables))
    assert (found.rank, found.vanishing) == (2, {(0, 1), (0, 2), (1, 2)})


@pytest.mark.parametrize(
    ("name", "douglas", "blocks"),
    [
        ("douglas-i-velocity-force", "I", ((1, 1),)),
        ("douglas-iia-catenary", "II", ((1,), (1,))),
        ("douglas-iib-nilpotent", "II", ((2,),)),
        ("douglas-iiib-squares", "III", ((1,), (1,))),
        ("douglas-iv", "IV", ((1,), (1,))),
        ("henneaux-shepley-kepler", None, ((1, 1), (1,))),
    ],
)
def test_spectral_type_and_douglas_case(name, douglas, blocks):
    found = result(case(name))
    assert (found.douglas_case, found.jordan_blocks) == (douglas, blocks)


def test_jordan_blocks_of_eigenvalues_outside_the_prime_field():
    rotation = sp.Matrix([[0, -1], [1, 0]])  # -1 is no square modulo 103
    matrix = sp.diag(sp.Matrix(sp.BlockMatrix([[rotation, sp.eye(2)], [sp.zeros(2), rotation]])), rotation, 5)
    assert jordan_blocks(nmod_mat(7, 7, list(map(int, matrix)), 103)) == ((2, 1), (2, 1), (1,))


def test_a_no_shows_the_vector_in_the_kernel():
    found = result(case("douglas-iiib-squares"))
    assert "g_11 = g_12 = 0" in found.reason
    assert found.jacobi[0] == sp.Matrix([[-2 * x, -2 * y], [0, 0]])
    assert (found.admissible, found.kernel) == ((sp.Matrix([[0, 0], [0, 1]]),), sp.Matrix([1, 0]))


def test_a_certificate_is_rechecked_and_a_forged_one_fails():
    certificate = json.loads(helmholtz.decide(case("douglas-iv"), seed=3).to_json())["certificate"]
    assert recheck(case("douglas-iv"), certificate)
    assert not recheck(case("douglas-iv"), certificate | {"hierarchy": [3, 2, 1]})
    assert not recheck(case("henon-heiles"), certificate)
    with pytest.raises(helmholtz.InputError):
        recheck(case("douglas-iv"), {})


def problem_of(q, accelerations):
    return Problem(coordinates=tuple(q), equations=tuple(ddot(c) - f for c, f in zip(q, accelerations)))


def rate(f, q):
    return f.diff(t) + sum(dot(c) * f.diff(c) + ddot(c) * f.diff(dot(c)) for c in q)


@st.composite
def euler_lagrange_systems(draw):
    q = [x, y, z][: draw(st.integers(2, 3))]
    kinds = [sp.Id, sp.sin, sp.exp, sp.log, sp.atan, sp.cbrt, sp.Function("V"), lambda s: 1 / sp.sqrt(1 + s**2)]

    def function():
        return draw(st.sampled_from(kinds))(draw(st.sampled_from([*q, t, x * y, x + 2 * y])))

    kinetic = sum(dot(c) ** 2 for c in q) + function() * dot(x) ** draw(st.sampled_from([2, 4]))
    lagrangian = kinetic + function() * dot(q[-1]) + function() * function() * y
    return Problem(
        coordinates=tuple(q), equations=tuple(rate(lagrangian.diff(dot(c)), q) - lagrangian.diff(c) for c in q)
    )


@st.composite
def sparse_forces(draw, q=(x, y)):
    factor = st.sampled_from([1, *q, *map(dot, q), *map(dot, q)])
    return [sum(draw(factor) * draw(factor) for _ in range(draw(st.integers(0, 2)))) for _ in q]


@drawn
@given(euler_lagrange_systems())
def test_euler_lagrange_systems_are_never_refused(problem):
    assert decided(problem).exists is True


@drawn
@given(sparse_forces(), st.sampled_from([y**2, t * y, sp.sin(y), sp.exp(t)]), st.sampled_from([y, 2 * y + t, y**3]))
def test_verdict_and_freedom_survive_a_change_of_coordinates(forces, shift, height):
    q, problem = (x, y), problem_of((x, y), forces)
    change = {}
    for c, new in (x, x + shift), (y, height):
        change |= {c: new, dot(c): rate(new, q), ddot(c): rate(rate(new, q), q)}
    before, after = (
        decided(problem),
        decided(replace(problem, equations=sp.Tuple(*problem.equations).xreplace(change).args)),
    )
    assert before.exists is not None
    assert (before.exists, before.freedom) == (after.exists, after.freedom)


@drawn
@given(
    st.one_of(sparse_forces(), sparse_forces((x, y, z))),
    st.sampled_from([{}, {"autonomous": True}, {"shape": "diagonal"}]),
)
def test_the_two_form_route_agrees_with_jets_of_the_conditions_as_printed(forces, options):
    problem = problem_of((x, y, z)[: len(forces)], forces)
    question = Question.of(replace(problem, options=replace(problem.options, **options)))
    plain, decision = decide(formulate(question).pde), decide_free(question, effort=THOROUGH)
    assert decision.exists is not None
    assert (decision.exists, decision.freedom) == (plain.exists, plain.freedom)


@settings(drawn, max_examples=15)
@given(sparse_forces(), st.sampled_from([("t", "x", "y"), ("t",), ()]))
def test_the_ansatz_never_finds_more_multipliers_than_a_finite_freedom(forces, names):
    problem = problem_of((x, y), forces)
    options = replace(problem.options, variables=tuple(map(sp.Symbol, names)), degree=2)
    inquiry = Inquiry(Question.of(replace(problem, options=options)))
    decision, search = decide_free(inquiry.question, effort=THOROUGH), inquiry.shortlist
    list(inquiry.climb([*inquiry.posed.methods, *inquiry.posed.last_resorts]))
    assert len(search.basis) <= decision.freedom["constants"] if decision.exists else not search.witnesses


def test_constrained_and_forced_problems_reach_their_own_solvers():
    assert result(CASES / "constrained" / "nonholonomic-particle.toml").verdict == "variational"
    damped = ["x'' = -x - x'", "y'' = -y + x^2"]
    assert result(damped).verdict == "not-variational"
    assert result(damped, forces={"x": "-x'", "y": "x^2"}).verdict == "variational"


def test_an_exact_certificate_belongs_to_its_verdict():
    yes = helmholtz.decide("x'' = -x", form="natural").certificate
    assert helmholtz.recheck("x'' = -x", yes, form="natural")
    assert not helmholtz.recheck("x'' = -x'", yes, form="natural")


@pytest.mark.parametrize("equation", ["x'' = -x", "x'' = -x'"])
def test_a_certificate_that_records_nothing_confirms_nothing(equation):
    with pytest.raises(helmholtz.InputError, match="records nothing"):
        helmholtz.recheck(equation, {"method": "exact", "error_probability": 0.0}, form="natural")
    assert not helmholtz.recheck(equation, {"method": "jets"}, form="natural")


def test_a_singular_metric_is_an_obstruction():
    answer = helmholtz.decide(["x'' = 0", "y'' = 0"], form="natural", metric=[[1, 0], [0, 0]])
    assert answer.verdict == "not-variational" and "singular" in answer.reason
