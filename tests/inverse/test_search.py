"""`search` and `extend`, against the paper's Examples 6 and 7 and against `multipliers` at special values."""

import tomllib
from itertools import product

import pytest
import sympy as sp
from numerically import reproduces

import helmholtz
from helmholtz.errors import InputError

R, x, phi = sp.symbols("R x phi")
u, v, w, theta_dot, phi_dot = sp.symbols("x_dot y_dot z_dot theta_dot phi_dot")


def vanishes(expr):
    return sp.simplify(expr) == 0


def through(branch, point):
    equal = all(vanishes((sp.Symbol(name) - value).subs(point)) for name, value in branch.values.items())
    return equal and all(f.subs(point) != 0 for f in branch.nonzero)


@pytest.mark.parametrize("suffix", ["", "-constrained"])
def test_example_6(suffix):
    (branch,) = helmholtz.search(f"search/particle-extensions{suffix}").branches
    b1 = sp.Symbol("b1")
    assert dict(branch.values) == dict.fromkeys(["a1", "c1", "b2", "c2", "a3", "b3", "c3"], 0) | {"a2": -1}
    assert branch.nonzero == (b1,)
    scale = branch.lagrangians[0].diff(u, 2)
    assert vanishes(branch.lagrangians[0] - scale * (u**2 - b1 * v**2 - b1 * w**2) / 2)
    assert vanishes(branch.dissipation - scale * b1 * u * v * (w + x * v) / (1 + x**2))
    if suffix:
        assert vanishes(branch.lagrange_multipliers[0]["z"] - scale * b1 * u * v / (1 + x**2))


@pytest.mark.parametrize("suffix", ["", "-constrained"])
def test_example_7(suffix):
    (branch,) = helmholtz.search(f"search/disk-extensions{suffix}").branches
    d1, c2 = sp.symbols("d1 c2")
    assert dict(branch.values) == dict.fromkeys(["a1", "b1", "c1", "a2", "b2", "d2"], 0)
    assert set(branch.nonzero) == {d1, c2, *[1 + R * d1] * bool(suffix)}
    scale = branch.lagrangians[0].diff(u, 2) * R
    assert vanishes(branch.lagrangians[0] - scale * ((u**2 + v**2) / R + theta_dot**2 / d1 + phi_dot**2 / c2) / 2)
    assert vanishes(branch.dissipation - scale * (sp.cos(phi) * v - sp.sin(phi) * u) * theta_dot * phi_dot)
    if suffix:
        multipliers = branch.lagrange_multipliers[0]
        assert vanishes(multipliers["x"] + scale * sp.sin(phi) * theta_dot * phi_dot)
        assert vanishes(multipliers["y"] - scale * sp.cos(phi) * theta_dot * phi_dot)


def test_the_branches_hold_exactly_the_special_values():
    branches = helmholtz.search("search/cubic-oscillators").branches
    for numbers in product((0, 2), (0, 1), (0, 1, 3)):
        values = dict(zip("abc", numbers))
        point = {sp.Symbol(name): number for name, number in values.items()}
        equations = ["x'' = -x - {a}*x*y".format(**values), "y'' = -y - {b}*x^2 - {c}*y^2".format(**values)]
        basis = helmholtz.multipliers(equations, degree=0)
        general = sum((g * c for g, c in zip(basis, sp.symbols("k:3"))), sp.zeros(2))
        here = [branch for branch in branches if through(branch, point)]
        assert max((branch.dimension for branch in here), default=0) == (len(basis) if general.det() != 0 else 0)
        assert all(reproduces(helmholtz.load(equations), branch.lagrangians[0].subs(point)) for branch in here)


def test_where_an_alternative_appears():
    (branch,) = helmholtz.search("search/henon-heiles-alternatives").branches
    assert dict(branch.values) == {"b": 1} and len(branch.lagrangians) == branch.dimension == 2


def test_irrational_values_and_none_at_all():
    equations = ["x'' = -x - (a^2 - 2)*x'", "y'' = -y"]
    found = helmholtz.search(equations, unknowns="a", degree=0).branches
    assert {branch.values["a"] for branch in found} == {sp.sqrt(2), -sp.sqrt(2)}
    none = helmholtz.search("x'' = -x - (a^2 + 1)*x'", unknowns="a", degree=0)
    assert not none.branches and none.complete


def test_what_is_not_resolved_is_not_called_empty():
    assert helmholtz.search("x'' = -x - (a^3 - 2)*x'", unknowns="a", degree=0).verdict == "unknown"
    answer = helmholtz.search("x'' = -x - a*(a^3 - 2)*x'", unknowns="a", degree=0)
    assert len(answer.branches) == 1 and not answer.complete
    assert answer.unresolved[0].zero == (sp.Symbol("a") ** 3 - 2,)


def test_an_unknown_in_a_factor():
    answer = helmholtz.search("x'' = -x - 3*x'*(1 + a*x)", unknowns=["a", "b"], factors="exp(b*t)", degree=0)
    assert [dict(branch.values) for branch in answer.branches] == [{"a": 0, "b": 3}]


def test_a_constrained_family_by_the_direct_route():
    equations = ["x'' = 0", "y'' = -a*x*x'*y'/(1 + b*x^2)"]
    keys = {"constraints": "z' = -x*y'", "unknowns": ["a", "b"], "degree": 0, "form": "natural"}
    (branch,) = helmholtz.search(equations, **keys).branches
    assert dict(branch.values) == {"a": 1, "b": 1}


@pytest.mark.parametrize(("case", "unknowns", "left"), [("nonholonomic-particle", 9, 1), ("vertical-disk", 16, 2)])
def test_extend_builds_the_papers_families(case, unknowns, left, tmp_path):
    family = helmholtz.extend(f"constrained/{case}")
    (path := tmp_path / "family.toml").write_text(family.problem, encoding="utf-8")
    (branch,) = helmholtz.search(path).branches
    assert len(family.unknowns) == unknowns and len(branch.values) == unknowns - left
    assert reproduces(helmholtz.load(f"constrained/{case}"), branch.lagrangians[0])


def test_every_extension_of_a_given_degree_has_the_same_constrained_motion(tmp_path):
    problem = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2 - a*V(z)", "constraints": ["z' = y*x' + t"], "functions": ["V(z)"]}
    (path := tmp_path / "family.toml").write_text(helmholtz.extend(problem, degree=1).problem, encoding="utf-8")
    assert helmholtz.verify(path, problem["lagrangian"]).valid


def test_an_extension_keeps_the_other_keys():
    kept = {"forces": {"y": "-c*y'"}, "initial": {"x": 1}, "assume": "c > 0", "symmetry": "z", "source": "a book"}
    given = helmholtz.load(lagrangian="(x'^2 + y'^2 + z'^2)/2", constraints="z' = y*x'", autonomous=True, **kept)
    written = helmholtz.load(tomllib.loads(helmholtz.extend(given).problem))
    assert all(getattr(written, key) == getattr(given, key) for key in kept) and written.options.autonomous
    assert helmholtz.verify(written, given.lagrangian).valid


@pytest.mark.parametrize("number", ["0.2337", "3*0.2337^2", "1/0.2337", "(1 + 0.2337)", "1/(0.1111 + 0.2337)"])
def test_an_extension_keeps_rounded_decimals_in_doubt(number):
    given = helmholtz.load([f"x'' = -{number}*x", "y'' = -y", "z' = y*x'"])
    written = helmholtz.load(tomllib.loads(helmholtz.extend(given).problem))
    at_rest = dict.fromkeys(written.unknowns, 0)
    assert written.decimals and sp.expand(written.equations[0].subs(at_rest) - given.equations[0]) == 0


@pytest.mark.parametrize(
    ("verb", "problem", "keys", "message"),
    [
        (helmholtz.search, "x'' = -a*x", {}, "needs `unknowns`"),
        (helmholtz.search, "search/cubic-oscillators", {"degree": 30}, "past the limit"),
        (helmholtz.extend, "x'' = -x", {}, "needs `constraints`"),
        (helmholtz.extend, "constrained/snakeboard", {"degree": 6}, "lower `degree`"),
    ],
)
def test_refusals(verb, problem, keys, message):
    with pytest.raises(InputError, match=message):
        verb(problem, **keys)


def test_special_values_obey_the_assumptions():
    asked = {"unknowns": "a", "degree": 0}
    assert helmholtz.search("x'' = -x - (a + 1)*x'", **asked).branches
    assert not helmholtz.search("x'' = -x - (a + 1)*x'", assume="a > 0", **asked).branches


def test_a_value_at_which_an_assumption_is_not_real_is_left_out():
    for assume in "1/(a + 1) < 5", "sqrt(a) < 2":
        assert not helmholtz.search("x'' = -x - (a + 1)*x'", unknowns="a", degree=0, assume=assume).branches
