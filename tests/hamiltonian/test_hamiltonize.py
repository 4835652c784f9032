"""Reducing multipliers, invariant measures and candidates."""

import tomllib

import pytest
import sympy as sp
from brackets_reference import CASES, answer, formula, vanishes

import helmholtz
from helmholtz import InputError, Undecided

EXPECTED = {path.stem: tomllib.loads(path.read_text())["expect"] for path in sorted(CASES.glob("chaplygin/*.toml"))}
CANDIDATES = {
    path.stem: case["expect"]["valid"]
    for path in sorted(CASES.glob("brackets/*.toml"))
    if "candidate" in (case := tomllib.loads(path.read_text()))
}
PARTICLE, N = "chaplygin/particle", "1/sqrt(1 + x^2)"
SO3 = {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}


def flow_of(result):
    """d/dt on the reduced space, in the velocities."""
    rates = {x: sp.Symbol(f"{x}_dot") for x in result.shape}
    rates |= {sp.Symbol(f"{x}_dot"): f for x, f in result.system.accelerations.items()}
    return rates, lambda f: sum(f.diff(x) * rate for x, rate in rates.items())


def is_multiple(found, expected, variables):
    return vanishes(*((found / expected).diff(x) for x in variables))


@pytest.mark.parametrize("name", EXPECTED)
def test_cases(name):
    result, expect = answer("hamiltonize", f"chaplygin/{name}", cross_check=True), EXPECTED[name]
    assert (result.verdict, result.invariant_measure) == (expect["verdict"], expect["invariant_measure"])
    if "reducing_multiplier" in expect:
        assert is_multiple(result.reducing_multiplier, formula(expect["reducing_multiplier"]), result.shape)
        assert [check.status for check in result.cross_checks] == ["passed"]
    else:
        assert not vanishes(result.obstruction) and "without a gauge" in result.class_


@pytest.mark.parametrize("name", ["heisenberg", "particle-with-spectator", "snakeboard"])
def test_the_density_is_preserved(name):
    result = answer("hamiltonize", f"chaplygin/{name}")
    rates, flow = flow_of(result)
    velocities = [rates[x] for x in result.shape]
    density = result.density * sp.Matrix(list(result.momenta.values())).jacobian(velocities).det(method="berkowitz")
    assert vanishes(flow(density) + density * sum(rate.diff(x) for x, rate in rates.items()))


@pytest.mark.parametrize("extra", ["- x^2*y", "+ b*y*z' + x^2*y'"])
def test_time_changed_lagrangian_and_hamiltonian(extra):
    result = answer("hamiltonize", PARTICLE, lagrangian=f"(x'^2 + y'^2 + z'^2)/2 {extra}")
    (rates, flow), n, lagrangian = flow_of(result), result.reducing_multiplier, result.lagrangian
    retimed = {rates[x]: rates[x] / n for x in result.shape}
    momenta = {sp.Symbol(f"P_{x}"): lagrangian.diff(rates[x]) for x in result.shape}
    energy = sum(p * rates[x] for x, p in zip(result.shape, momenta.values())) - lagrangian
    assert vanishes(result.hamiltonian.xreplace(momenta) - energy)
    for x, p in zip(result.shape, momenta.values()):
        assert vanishes(flow(p.xreplace(retimed)) / n - lagrangian.diff(x).xreplace(retimed))


def test_a_non_abelian_group_and_a_multiplier_that_needs_a_quadrature():
    lagrangian = "(x'^2 + y'^2 + theta'^2 + p1'^2 + p2'^2)/2 + theta'*(cos(theta)*y' - sin(theta)*x')/2"
    result = answer("hamiltonize", "chaplygin/carriage-centred", lagrangian=lagrangian, cross_check=True)
    assert result.reducing_multiplier.has(sp.exp) and result.cross_checks[0].status == "passed"


def test_another_choice_of_dependent_coordinates_is_found():
    result = answer("hamiltonize", PARTICLE, lagrangian="(x'^2 + y'^2 + z'^2)/2 - z^2")
    assert result.verdict == "hamiltonizable" and result.removed == (sp.Symbol("y"),)


def test_symmetry_chooses_the_reduction():
    assert answer("hamiltonize", PARTICLE, symmetry=["y"]).shape == sp.symbols("x z")
    assert answer("hamiltonize", PARTICLE, symmetry=["y", "z"]).reducing_multiplier == 1


def test_no_verdict_outside_the_class():
    result = answer("hamiltonize", PARTICLE, lagrangian="(x'^2 + y'^2 + z'^2)/2 - x*y*z")
    assert result.verdict == "unknown" and "not a Chaplygin system" in result.reason
    with pytest.raises(Undecided, match="explicit time"):
        answer("hamiltonize", PARTICLE, constraints="z' = t^2 - x*y'")


def test_veselova_on_the_sphere_has_the_multiplier_of_the_euler_angles():
    result = answer(
        "hamiltonize",
        coordinates="g1, g2, g3",
        relations="g1^2 + g2^2 + g3^2 = 1",
        velocities="w1, w2, w3",
        kinematics=["g1' = g2*w3 - g3*w2", "g2' = g3*w1 - g1*w3", "g3' = g1*w2 - g2*w1"],
        brackets=SO3,
        lagrangian="(A*w1^2 + B*w2^2 + C*w3^2)/2",
        constraints="g1*w1 + g2*w2 + g3*w3 = 0",
        cross_check=True,
    )
    g1, g2, g3 = sp.symbols("g1:4")
    chart, known = {g3: sp.sqrt(1 - g1**2 - g2**2)}, formula("1/sqrt(g1**2/A + g2**2/B + g3**2/C)")
    assert is_multiple(result.reducing_multiplier.subs(chart), known.subs(chart), [g1, g2])
    # With p_w1 and p_w2 for momenta, the canonical volume is g3 dp times the area.
    assert is_multiple(result.density.subs(chart), (known * g3).subs(chart), [g1, g2])
    assert result.cross_checks[0].status == "passed"


@pytest.mark.parametrize(("product", "measure"), [("0", True), ("w1*w3", False)])
def test_suslov_has_a_measure_only_along_a_principal_axis(product, measure):
    lagrangian = f"w1^2 + 2*w2^2 + 3*w3^2 + {product}"
    result = answer("hamiltonize", velocities="w1, w2, w3", brackets=SO3, lagrangian=lagrangian, constraints="w3 = 0")
    assert result.invariant_measure is measure


def test_marble_ball_has_a_measure_but_needs_a_gauge():
    result = answer("hamiltonize", "brackets/marble-ball", values={"I1": 1, "I2": 2, "I3": 3, "m": 1, "R": 1})
    known = formula("1/sqrt(1 - g1**2/2 - g2**2/3 - (1 - g1**2 - g2**2)/4)")
    assert result.reducing_multiplier is None and is_multiple(result.density, known, sp.symbols("g1:4"))


def test_a_gauge_that_is_offered_passes_as_a_candidate():
    """The reduced motion is free, and {p_x, p_y} is a multiple of p_z: a term that does no work."""
    keys = {
        "lagrangian": "(x'^2 + y'^2 + z'^2)/2 + a'*x' + b'*y' + c'*z'",
        "constraints": ["a' = y*z' - z*y'", "b' = z*x' - x*z'", "c' = x*y' - y*x'"],
    }
    found = answer("hamiltonize", **keys)
    assert (found.verdict, found.by_time_alone) == ("hamiltonizable", "not-hamiltonizable")
    candidate = {"gauge": dict(found.structure.gauge), "multiplier": sp.sqrt(found.density)}
    assert answer("hamiltonize", **keys, candidate=candidate).valid


@pytest.mark.parametrize("name", CANDIDATES)
def test_candidate_cases(name):
    result = answer("hamiltonize", f"brackets/{name}")
    assert result.valid is CANDIDATES[name] and bool(result.residuals) is not result.valid
    assert result.exit_status == int(not result.valid)
    assert result.reciprocal is (name == "particle-reciprocal-multiplier")


def test_marble_ball_gauge_alone_or_with_the_wrong_sign():
    case = tomllib.loads((CASES / "brackets" / "marble-ball-gauged.toml").read_text())
    gauge, multiplier = case["candidate"]["gauge"], case["candidate"]["multiplier"]
    alone = answer("hamiltonize", case, candidate={"gauge": gauge})
    assert not alone.valid and all(key.count(",") == 2 for key in alone.residuals)
    flipped = {"gauge": {pair: f"-({value})" for pair, value in gauge.items()}, "multiplier": f"1/({multiplier})"}
    result = answer("hamiltonize", case, candidate=flipped)
    assert not result.valid and result.reciprocal and result.opposite_gauge


@pytest.mark.parametrize(
    ("candidate", "residuals"),
    [
        ({"multiplier": N}, set()),
        ({"multiplier": "1"}, {"y,p_x,p_y"}),
        ({"gauge": {"x,y": "-x*y'"}}, {"p_x_dot", "p_y_dot"}),  # Poisson, but the motion is another
        ({"bivector": {"x,p_x": "1", "y,p_y": "1"}}, {"p_x_dot", "p_y_dot"}),
        ({"multiplier": N, "hamiltonian": "p_x^2/2"}, {"y_dot"}),
        ({"multiplier": N, "lagrangian": "(x'^2/(1 + x^2) + y'^2)/2"}, set()),
        ({"lagrangian": "(x'^2 + y'^2 + z'^2)/2"}, {"E_y", "E_z"}),
    ],
)
def test_candidates_for_the_particle(candidate, residuals):
    result = answer("hamiltonize", PARTICLE, candidate=candidate)
    assert set(result.residuals) == residuals and result.valid is not bool(residuals)


def test_a_singular_lagrangian_is_no_hamiltonization():
    result = answer("hamiltonize", PARTICLE, candidate={"lagrangian": "x'^2/2"})
    assert not result.valid and "singular" in result.reason


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        ({}, "empty"),
        ({"multiplier": "0"}, "vanishes"),
        ({"multiplier": "z"}, "depends on z"),
        ({"hamiltonian": "p_z^2"}, "p_z has no meaning"),
        ({"lagrangian": "p_x^2"}, "p_x has no meaning"),
        ({"bivector": {"x,p_z": "1"}}, "along p_z"),
        ({"gauge": {"x,p_x": "-1"}}, "degenerate"),
        ({"gauge": {"x,y": "1"}, "bivector": {"x,p_x": "1"}}, "not both"),
    ],
)
def test_bad_candidates(candidate, message):
    with pytest.raises(InputError, match=message):
        answer("hamiltonize", PARTICLE, candidate=candidate)


def test_a_lagrangian_that_is_found_says_so_and_defines_no_momentum():
    assert "(found)" in str(helmholtz.hamiltonize("x'' = -x"))
    with pytest.raises(helmholtz.InputError, match="p_x is a momentum"):
        helmholtz.hamiltonize("x'' = -x - x'^2", candidate={"hamiltonian": "p_x^2/4 + x^2"})
