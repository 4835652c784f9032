"""The table of a family, against `decide` at single values and against numerical integration."""

import json
from dataclasses import replace
from itertools import combinations, product

import pytest
import sympy as sp
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numerically import reproduces, stratum_at

import helmholtz
from helmholtz.cli.main import main

a, b, c, k = sp.symbols("a b c k")
PAIR = ["x'' = -x - a*x' + y", "y'' = -2*y - b*y' + x"]


def point_of(stratum, unknowns):
    """A real point of a stratum, by SymPy's own solver."""
    for numbers in product(map(sp.Rational, ["7/5", "-11/3", "1/13", "-2/5", "12"]), repeat=len(unknowns)):
        for fixed in combinations(unknowns, len(unknowns) - len(stratum.zero)):
            free = dict(zip(fixed, numbers))
            left = [f.subs(free) for f in stratum.zero]
            is_plain = all(f.free_symbols and sp.total_degree(f) <= 2 for f in left)
            for solution in (sp.solve(left, dict=True) if left else [{}]) if is_plain else []:
                point = free | solution
                is_real = len(point) == len(unknowns) and all(v.is_real for v in point.values())
                if is_real and all(abs(f.subs(point)) > 1e-30 for f in stratum.nonzero):
                    return point
    raise AssertionError(f"no real point of {stratum.zero}, {stratum.nonzero}")


def member(equations, point, **keys):
    problem = helmholtz.load(equations, **keys)
    return replace(problem, equations=tuple(e.subs(point) for e in problem.equations), parameters=())


def check(equations, unknowns, grid=(-1, 0, 1, 2), **keys):
    strata = helmholtz.classify(equations, unknowns=list(map(str, unknowns)), **keys).strata
    points = [dict(zip(unknowns, values)) for values in product(map(sp.S, grid), repeat=len(unknowns))]
    # `decide` takes square roots, but no root of a general cubic.
    plain = [s for s in strata if all(any(0 < sp.degree(f, x) <= 2 for x in unknowns) for f in s.zero)]
    for point in [*points, *(point_of(stratum, unknowns) for stratum in plain)]:
        if (stratum := stratum_at(strata, point)).verdict != "undefined":
            decided = helmholtz.decide(problem := member(equations, point, **keys))
            assert stratum.verdict == decided.verdict, point
            assert stratum.freedom in (decided.freedom, None if keys.get("dissipative") else decided.freedom), point
            is_dense = all(isinstance(c, sp.Ne) for c in stratum.assumptions)
            if point not in points and is_dense and stratum.lagrangians and not stratum.lagrangians[0].has(sp.sign):
                friction = sp.Add(*stratum.dissipations[:1]).subs(point)
                smooth = stratum.lagrangians[0].subs(point).replace(sp.Abs, lambda f: sp.sqrt(f**2))
                assert reproduces(problem, smooth, friction)
    return strata


terms = st.tuples(
    st.sampled_from(["a", "b", "1", "(-2)", "(a + b)", "(a - 1)", "a*b"]),
    st.sampled_from(["x", "y", "x'", "y'", "x*y", "x^2", "y^2", "x'*y'", "y*x'", "t*y"]),
)
forces = st.lists(terms.map("*".join), min_size=1, max_size=2).map(" + ".join)


@settings(max_examples=8, derandomize=True, deadline=None, phases=[Phase.generate])
@given(forces, forces)
def test_decide_agrees_with_the_table(first, second):
    check([f"x'' = a*y + {first}", f"y'' = b*x + {second}"], [a, b])


def test_irrational_values_are_given_by_their_polynomial_and_share_a_lagrangian():
    equations = ["x'' = -x - a*x' + y", "y'' = -y/2 + x"]
    (stratum,) = [s for s in check(equations, [a]) if s.zero == (a**2 - 2,)]
    for root in sp.sqrt(2), -sp.sqrt(2):
        assert reproduces(member(equations, {a: root}), stratum.lagrangians[0].subs(a, root))


def test_values_that_are_not_real_are_dropped():
    strata = helmholtz.classify(["x'' = -x - a*x' + y", "y'' = -3*y + x"], unknowns="a").strata  # a^2 = -8
    assert [s.zero for s in strata] == [(a,), ()]


def test_other_parameters_stay_generic():
    strata = helmholtz.classify(["x'' = -k*x - a*x' + y", "y'' = -2*y - x' * 0 - y' + x"], unknowns="a").strata
    assert {s.zero for s in strata} == {(a - 1,), (a**2 - 4 * k + 7,), ()}


def test_undefined_values_are_set_apart():
    strata = check(["a*x'' = -x - x*y", "y'' = -y - x^2/(a - b) - b*y^2"], [a, b])
    assert {s.zero for s in strata if s.verdict == "undefined"} == {(a,), (a - b,)}


def test_unknown_exponents():
    strata = check(["x'' = -x^a*y", "y'' = -b*x^2"], [a, b])
    assert stratum_at(strata, {a: 1, b: 3}).verdict == "variational"


def test_what_cannot_be_posed_is_unknown():
    answer = helmholtz.classify(["x'' = -x + atan(a*t)*y", "y'' = -2*y + x*y"], unknowns="a")
    assert [s.verdict for s in answer.strata] == ["unknown"] and "atan(a*t)" in answer.strata[0].reason
    assert answer.exit_status == 3 and not answer.complete


def test_a_case_is_split_where_its_lagrangian_turns_singular():
    strata = check(["x'' = -x - x' + a*y", "y'' = -2*y - y' + x"], [a])
    assert [(s.case, s.zero) for s in strata] == [(1, (a,)), (1, ())] and all(s.lagrangians for s in strata)


def test_long_conditions_are_split_at_simple_points():
    equations = ["x'' = -2*x*x'*z' + (a + b)*y' + z'^2*sin(x)", "y'' = (a - 1)*x'*y'", "z'' = (a - 1)*y*y'*z'"]
    assert [s.zero for s in check(equations, [a, b], grid=(-1, 1))] == [(a - 1, b + 1), ()]


def test_a_lagrangian_settles_what_is_too_long_to_complete():
    equations = ["x'' = a*y*x'*z'", "y'' = z'^2", "z'' = x'^2 - y'*z'/y"]
    assert {s.verdict for s in check(equations, [a], grid=(0, 1), dissipative=True)} == {"dissipative"}


def test_dissipative_forms():
    strata = check(["x'' = a*y*x'*z'", "y'' = z'^2", "z'' = -y'*z'/y"], [a], grid=(0, 1), dissipative=True)
    assert [s.verdict for s in strata] == ["dissipative", "not-dissipative"]


def test_a_narrower_class():
    check(["x'' = -x - a*x' + y + b*t", "y'' = -2*y + x"], [a, b], grid=(0, 1), autonomous=True, form="mechanical")


def test_assumptions_bound_the_values():
    strata = helmholtz.classify("classify/lie-groups-a4-9", assume=["b > -1", "b < 0"]).strata
    assert [s.zero for s in strata] == [(2 * b + 1,), ()]


def test_a_no_does_not_rest_on_rounding():
    strata = helmholtz.classify(["x'' = -9.8134*x - a*x' + y", "y'' = -2.1357*y + x"], unknowns="a").strata
    assert strata[-1].verdict == "unknown" and strata[0].verdict == "variational"


def test_every_table_on_the_way_is_true():
    from helmholtz.questions import classify

    answers = [x for x in classify.run(helmholtz.load("classify/cubic-couplings")) if hasattr(x, "strata")]
    for point in (dict(zip((a, b, c), values)) for values in product((0, 1, 2), repeat=3)):
        assert {stratum_at(x.strata, point).verdict for x in answers[:-1]} <= {
            stratum_at(answers[-1].strata, point).verdict,
            "unknown",
        }


def test_views(capsys, tmp_path):
    assert main(["classify", *PAIR, "--unknowns", "a,b", "--json", "--report", str(tmp_path / "r.html")]) == 0
    assert [s["zero"] for s in json.loads(capsys.readouterr().out)["strata"]] == [["a - b"], ["4 + a**2 - b**2"], []]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<table>" in page and "2: variational, 1 constant" in page[page.index("<svg") :]
    assert r"$a = b$ & variational & 2 functions of 2 variables" in helmholtz.classify(PAIR, unknowns="a,b").latex()


def test_other_verbs_point_here():
    assert "classify --unknowns a,b" in str(helmholtz.decide(PAIR))
    assert "`classify`" in str(helmholtz.search("classify/lie-groups-a4-9"))
    with pytest.raises(helmholtz.InputError, match="--unknowns"):
        helmholtz.classify(PAIR)


@pytest.mark.parametrize(("degree", "more"), [(2, []), (4, [(16 * a - b, c - 16)])])
def test_the_integrable_cases_of_henon_heiles(degree, more):
    """Sawada-Kotera, KdV and, with a quartic integral, Kaup-Kupershmidt."""
    equations = ["x'' = -a*x - 2*x*y", "y'' = -b*y - x^2 - c*y^2"]
    *special, generic = helmholtz.integrals(equations, unknowns="a,b,c", degree=degree).strata
    assert {s.zero for s in special} == {(c - 6,), (a - b, c - 1), *more} and generic.independent == 1
    for stratum in special:
        point = point_of(stratum, [a, b, c])
        assert stratum.independent == 2
        assert helmholtz.integrals(member(equations, point), candidate={"integral": stratum.integrals[1].subs(point)})


@pytest.mark.parametrize(
    "problem",
    [
        {"equations": ["x' = a*p", "y' = q", "p' = y'", "q' = y"], "coordinates": "x, y"},
        {"equations": ["x' = p/a", "p' = -a*x"], "coordinates": "x"},
        {"equations": ["x'' = 0", "y'' = 0"], "constraints": "a*z' = a*y*x'"},
    ],
)
def test_what_was_divided_out_is_undefined(problem):
    first = helmholtz.classify(problem, unknowns="a").strata[0]
    assert (first.zero, first.verdict) == ((sp.Symbol("a"),), "undefined")


@pytest.mark.parametrize(
    ("factor", "assume", "special"),
    [
        ("a^2 + pi", [], []),
        ("a - sqrt(2)", [], [sp.sqrt(2)]),
        ("a", ["a >= 1"], []),
        ("a", ["a >= 0"], [0]),
        ("a^2 - 2", ["a < 0"], [-sp.sqrt(2)]),
    ],
)
def test_only_real_and_allowed_values_are_special(factor, assume, special):
    *strata, generic = helmholtz.classify(["x'' = y'", f"y'' = ({factor})*y"], unknowns="a", assume=assume).strata
    assert generic.verdict == "not-variational"
    for stratum, value in zip(strata, special, strict=True):
        assert stratum.verdict == "variational" and not any(f.subs("a", value) for f in stratum.zero)


def test_exponents_that_meet_at_irrational_values_are_unknown():
    (stratum,) = helmholtz.classify("x'' = 1/(x^(a^2) - x^2)", unknowns="a").strata
    assert stratum.verdict == "unknown" and "exponents" in stratum.reason


@pytest.mark.parametrize(
    ("factor", "assume"),
    [
        ("a^2 + exp(k)", []),
        ("a^2 + cosh(k) - 1", []),
        ("a^2 + 1 + sin(k)", []),
        ("a^2 + exp(k) - 1", ["k > 0"]),
        ("a^2 + 1/k", ["k > 0"]),
        ("a^2 + sqrt(k)", []),
        ("a^2 + pi - 3", []),
        ("a^3 - 2", ["a < 1"]),
        ("a - 2", ["exp(a) < 5"]),
        ("a^2 + b^2 - 1", ["a + b > 2"]),
        ("a*b + 1", ["a > 0", "b > 0"]),
    ],
)
def test_no_stratum_and_no_branch_is_empty(factor, assume):
    keys = {"unknowns": "a,b" if "b" in factor else "a", "assume": assume}
    assert [s.zero for s in helmholtz.classify(["x'' = y'", f"y'' = ({factor})*y"], **keys).strata] == [()]
    found = helmholtz.search(f"x'' = -x - ({factor})*x'", degree=0, **keys)
    assert found.complete and not found.branches


@pytest.mark.parametrize(
    ("factor", "assume", "zero"),
    [
        ("a^2 + exp(k) - 1000", [], (a**2 + sp.exp(k) - 1000,)),
        ("a^2 + 3 - pi", [], (a**2 + 3 - sp.pi,)),
        ("a - 1", ["exp(a) < 5"], (a - 1,)),
        ("a^2 + b^2 - 1", ["a >= 1"], (a - 1, b)),
        ("a^2 - b^2*(b - 1)", ["b < 1/2"], (a, b)),
    ],
)
def test_a_stratum_is_what_is_real_of_it(factor, assume, zero):
    unknowns = "a,b" if "b" in factor else "a"
    answer = helmholtz.classify(["x'' = y'", f"y'' = ({factor})*y"], unknowns=unknowns, assume=assume)
    assert [s.zero for s in answer.strata] == [zero, ()] and not answer.warnings


def test_a_stratum_without_a_known_value_is_doubted():
    """exp(k) > 1 + k + k^2/2 for positive k, which is more than is known of an exponential."""
    answer = helmholtz.classify(["x'' = y'", "y'' = (a^2 + exp(k) - k^2/2 - k - 1)*y"], unknowns="a", assume="k > 0")
    assert "case 1 may be empty" in answer.warnings[0]


def test_no_stratum_of_integrals_is_empty():
    """There is a further integral where the coefficient of y^2 is 1 or 6."""
    equations = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - (c^2 + exp(k) + 6)*y^2"]
    assert [s.zero for s in helmholtz.integrals(equations, unknowns="c").strata] == [()]


@pytest.mark.parametrize(
    ("equations", "unknowns"),
    [
        (["x'' = y'", "y'' = a*y + b*abs(y)"], [a, b]),
        (["x'' = -x - a*abs(x)*y", "y'' = -y - b*x^2"], [a, b]),
        (["x'' = -x - 2*abs(x)*y", "y'' = -y - x*abs(x) - c*y^2"], [c]),
        (["x'' = -x - a*abs(x') + y", "y'' = -2*y - y' + x"], [a]),
        (["x'' = y'", "y'' = (abs(a) - 1)*y"], [a]),
        (["x'' = y'", "y'' = b*(abs(y - a) + y - a)"], [a, b]),
        (["x'' = y' + sign(x)", "y'' = a*y*(1 + sign(y))"], [a]),
    ],
)
def test_decide_agrees_on_every_side(equations, unknowns):
    check(equations, unknowns, grid=(-1, 0, 1))


def test_sides_that_differ_in_freedom_are_both_given():
    """On x > 0 this is Henon-Heiles, which has a second Lagrangian at c = 1; on x < 0 it has that at c = -1."""
    answer = helmholtz.classify(["x'' = -x - 2*abs(x)*y", "y'' = -y - x*abs(x) - c*y^2"], unknowns="c")
    reason = stratum_at(answer.strata, {c: -1}).reason
    assert "1 constant, where x > 0" in reason and "2 variables, where x < 0" in reason and not answer.where


def test_a_side_that_only_some_values_have_settles_nothing():
    """For a < 0 the force vanishes everywhere, and for a > 0 it does not."""
    equations = ["x'' = y'", "y'' = abs(y^2 - a) - y^2 + a"]
    (stratum,) = helmholtz.classify(equations, unknowns="a").strata
    assert stratum.verdict == "unknown" and "not-variational where a > y^2" in stratum.reason
    for assume, verdict in ("a < 0", "variational"), ("a > 0", "not-variational"):
        assert [s.verdict for s in helmholtz.classify(equations, unknowns="a", assume=assume).strata] == [verdict]


def test_a_constant_keeps_its_sign_and_a_jump_is_named():
    answer = helmholtz.classify(["x'' = y'", "y'' = (a - abs(k))*y"], unknowns="a")
    assert answer.where == (k > 0,) and answer.strata[0].zero == (a - k,)
    generic = helmholtz.classify(["x'' = -x - a*abs(x)*y", "y'' = -y - x^2"], unknowns="a").strata[-1]
    assert generic.lagrangians[0].has(sp.sign) and sp.Ne(sp.Symbol("x"), 0) in generic.assumptions


def test_a_stratum_leaves_out_the_poles_that_only_its_lagrangians_have():
    table = helmholtz.classify("x'' = -x - a*x'", unknowns="a", autonomous=True, assume=["a > 0", "a < 1"])
    (stratum,), x = table.strata, sp.Symbol("x")
    assert stratum.lagrangians[0].has(1 / x) and sp.Ne(x, 0) in stratum.assumptions
