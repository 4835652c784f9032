"""The dissipative, constrained and forced inverse problems, mostly on equations derived from a Lagrangian."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numerically import reproduces

import helmholtz
from helmholtz.errors import InputError
from helmholtz.mechanics.construction import plain_system
from helmholtz.reading.problems import read_expression, read_problem

FREE = "(x'^2 + y'^2 + z'^2)/2"
PARTICLE = {"equations": ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)"], "constraints": ["z' = -x*y'"]}
SLEIGH = "m*(x'^2 + y'^2)/2 + J*theta'^2/2 + m*a*theta'*(cos(theta)*y' - sin(theta)*x')"
KNIFE = ["y' = tan(theta)*x'"]


def derived(lagrangian, constraints=(), dissipation=None, **keys):
    """A problem with the equations in normal form, so that the masses are not given away."""
    source = {"lagrangian": lagrangian, "constraints": list(constraints), **keys}
    problem = read_problem(source)
    if dissipation:
        friction = read_expression(dissipation, problem)
        problem = read_problem(source, forces={x.name: friction.diff(f"{x}_dot") for x in problem.coordinates})
    system = plain_system(problem)
    equations = [f"{x}'' = {force.expr()}" for x, force in zip(system.space.free, system.accelerations)]
    coordinates = [x.name for x in problem.coordinates]
    return read_problem({**keys, "coordinates": coordinates, "equations": equations, "constraints": list(constraints)})


def same(expr, text, problem):
    return sp.simplify(expr - read_expression(text, problem)) == 0


def words(answer):
    return " ".join(str(answer).split())


@pytest.mark.parametrize(
    ("lagrangian", "constraints"),
    [
        (SLEIGH + " + m*g*(x + a*cos(theta))", KNIFE),
        (SLEIGH + " + K*(psi' + theta')^2/2 - k*psi^2/2", KNIFE),
        (FREE + " + mu/sqrt(x^2 + y^2 + z^2)", ["z' = y*x'"]),
        (FREE + " - g*z", ["z' = t*x' + sin(t)*y*y'"]),
        (FREE + " - g*z - k*x^2/2", ["z' = x'^2 + y'^2"]),
        (f"exp(c*t)*({FREE} - z^2/2)", ["z' = y*x'"]),
        ("(x'^2 + y'^2)/2 - g*y", ["y' = -x*x'/y"]),
        (
            "m*(x'^2 + y'^2)/2 + J*(phi'^2 + theta'^2 + psi'^2 + 2*cos(theta)*phi'*psi')/2 - k*(x^2 + y^2)/2",
            [
                "x' = r*(theta'*sin(phi) - psi'*sin(theta)*cos(phi))",
                "y' = -r*(theta'*cos(phi) + psi'*sin(theta)*sin(phi))",
            ],
        ),
        (
            "m*(x'^2 + y'^2 + R^2*cos(theta)^2*theta'^2)/2 + A*(theta'^2 + sin(theta)^2*phi'^2)/2"
            " + C*(psi' + cos(theta)*phi')^2/2 - m*g*R*sin(theta)",
            [
                "x' = R*(sin(phi)*sin(theta)*theta' - cos(phi)*(psi' + cos(theta)*phi'))",
                "y' = -R*(cos(phi)*sin(theta)*theta' + sin(phi)*(psi' + cos(theta)*phi'))",
            ],
        ),
        (
            "m*(x'^2 + y'^2)/2 + J*theta'^2/2 + W*(p'^2 + q'^2)/2 + b*theta'*(cos(theta)*y' - sin(theta)*x') + F*x",
            ["x' = R*cos(theta)*(p' + q')/2", "y' = R*sin(theta)*(p' + q')/2", "theta' = R*(q' - p')/(2*w)"],
        ),
    ],
    ids=["incline", "rotor", "kepler", "timed", "nonlinear", "damped", "pendulum", "ball", "falling disk", "carriage"],
)
def test_the_physical_lagrangian_comes_first(lagrangian, constraints):
    problem = derived(lagrangian, constraints)
    assert same(helmholtz.solve(problem).lagrangians[0], lagrangian, problem)


@pytest.mark.parametrize(
    ("lagrangian", "dissipation", "constraints"),
    [
        ("x'^2/2 - g*x", "-c*x'^2/(2*m)", []),
        ("m*(1 + 4*a^2*x^2)*x'^2/2 - m*g*a*x^2", "-c*x'^2/2", []),
        ("(M + m)*x'^2/2 + m*l*cos(a)*x'*a' + m*l^2*a'^2/2 + m*g*l*cos(a) - k*x^2/2", "-c*x'^2/2", []),
        ("(x'^2 + y'^2)/2 + g*x", "-mu*sqrt(x'^2 + y'^2)", []),
        (f"{FREE} + (B*x*y' + E*z)/m", f"-c*{FREE}/m", []),
        ("(x'^2 + y'^2)/(2*(1 + x^2 + y^2)^2)", "-c*x'^2/2", []),
        (SLEIGH, "-c*(x'^2 + y'^2)/2 - b*theta'^2/2", KNIFE),
    ],
    ids=["fall", "bead", "cart", "coulomb", "lorentz", "sphere", "sleigh"],
)
def test_d_keeps_nothing_that_l_can_carry(lagrangian, dissipation, constraints):
    problem = derived(lagrangian, constraints, dissipation)
    answer = helmholtz.solve(problem, dissipative=True)
    assert same(answer.lagrangians[0], lagrangian, problem) and same(answer.dissipation, dissipation, problem)
    assert "The energy can only fall" in words(answer)


def test_the_mass_stays_as_typed():
    problem = read_problem("3*m*x'' + c*x' + k*x = 0")
    answer = helmholtz.solve(problem, dissipative=True)
    assert same(answer.lagrangians[0], "3*m*x'^2/2 - k*x^2/2", problem)
    assert same(answer.dissipation, "-c*x'^2/2", problem)


@pytest.mark.parametrize("equations", [["x'' = -x + (1 - x^2)*x'"], ["x'' = -x' - 3*y'", "y'' = -y' - 3*x'"]])
def test_the_energy_need_not_fall(equations):
    assert "need not fall" in words(helmholtz.solve(equations, dissipative=True))


def test_a_no_comes_with_the_dissipative_form():
    answer = helmholtz.solve("free/projectile-quadratic-drag")
    assert answer.verdict == "not-variational" and "D =" in str(answer)


def test_the_natural_family_contains_the_magnetic_lagrangian_of_section_1_2():
    answer, problem = helmholtz.solve(PARTICLE, form="natural"), read_problem(PARTICLE)
    difference = answer.family - read_expression(FREE + " + (x*y + z)*x'", problem)
    q = problem.coordinates
    vector = [difference.diff(f"{x}_dot") for x in q]
    curl = [vector[a].diff(q[b]) - vector[b].diff(q[a]) for a in range(3) for b in range(a)]
    (values,) = sp.solve([c for f in curl for c in sp.Poly(f, *q).coeffs()], answer.family_constants, dict=True)
    assert sp.expand(difference - sum(a * sp.Symbol(f"{x}_dot") for a, x in zip(vector, q))).subs(values) == 0
    assert "different reaction forces" in words(answer)


def test_no_two_lagrangians_are_the_same_on_the_constraint():
    answer = helmholtz.solve(PARTICLE)
    for k, first in enumerate(answer.lagrangians):
        for second in answer.lagrangians[:k]:
            assert helmholtz.compare(first, second, constraints=PARTICLE["constraints"]).relation == "alternative"
    assert len(answer.lagrangians) > 1


@pytest.mark.parametrize("case", ["particle-zero-multipliers", "particle-variational-extension", "vertical-disk"])
def test_zero_multipliers(case):
    answer = helmholtz.solve(f"constrained/{case}", zero_multipliers=True)
    assert all(value == 0 for multipliers in answer.lagrange_multipliers for value in multipliers.values())
    assert reproduces(helmholtz.load(f"constrained/{case}"), answer.lagrangians[0])


@pytest.mark.parametrize(
    ("equations", "form", "words_of_reason"),
    [
        (["x'' = x'^3", "y'' = 0"], "natural", "Proposition 5.3"),
        (["x'' = sin(y')", "y'' = 0"], "mechanical", "Proposition 5.3"),
        (["x'' = -x'", "y'' = 0"], "natural", "rank"),
        (["x'' = 0", "y'' = -2*x*x'*y'/(1 + 2*x^2)"], "natural", "rank"),
        (["x'' = y'", "y'' = x'*y'"], "mechanical", "rank"),
    ],
)
def test_a_class_is_ruled_out(equations, form, words_of_reason):
    for verb in helmholtz.solve, helmholtz.decide:
        answer = verb(equations, constraints="z' = -x*y'", form=form)
        assert answer.verdict == "not-variational" and words_of_reason in answer.reason


def test_a_given_metric_and_a_lagrangian_beyond_the_mechanical_ones():
    metric = [[1, 0, 0], [0, 1, 0], [0, 0, 2]]
    assert helmholtz.solve("constrained/weighted-particle", form="natural", metric=metric).verdict == "variational"
    problem = read_problem(["x'' = y'", "y'' = x'*y'"], constraints="z' = -x*y'")
    assert reproduces(problem, helmholtz.solve(problem).lagrangians[0])


def test_the_papers_route_finds_l_and_d():
    equations = ["x'' = -y'*(z' + x*y')/(1 + x^2)", "y'' = -(z' + 2*x*y')*x'/(1 + x^2)", "z'' = -x'*y'/(1 + x^2)"]
    problem = read_problem(equations, constraints="z' = -x*y'")
    answer = helmholtz.solve(problem, dissipative=True)
    assert same(answer.lagrangians[0], FREE, problem)
    assert same(answer.dissipation, "-x'*y'*(z' + x*y')/(1 + x^2)", problem)
    assert same(answer.lagrange_multipliers[0]["z"], "-x'*y'/(1 + x^2)", problem)


def test_example_8_as_printed_is_not_tangent():
    with pytest.raises(InputError, match="contradict the constraint on z'"):
        helmholtz.solve([*PARTICLE["equations"], "z'' = -x'*z'/(x*(1 + x^2))"], constraints="z' = -x*y'")


def test_zero_multipliers_mean_nothing_with_a_free_d():
    with pytest.raises(InputError, match="does not go with"):
        helmholtz.solve(PARTICLE, zero_multipliers=True, dissipative=True)


def test_the_remarks_on_a_constraint():
    assert "really nonholonomic. - Solving for y' fails where cos(theta) = 0" in words(
        helmholtz.solve(["x'' = -tan(theta)*x'*theta'", "theta'' = 0", "cos(theta)*y' = sin(theta)*x'"])
    )
    assert "holonomic in disguise" in words(helmholtz.solve(["x'' = 0", "y' = x*x'"]))


def test_known_forces():
    problem = read_problem(["x'' = -(k*x + c*x' - F*y)/m", "y'' = -y"], forces={"x": "F*y - c*x'"})
    lagrangian = helmholtz.solve(problem).lagrangians[0]
    assert same(lagrangian.subs({"y": 0, "y_dot": 0}), "m*x'^2/2 - k*x^2/2", problem)
    impossible = read_problem(["x'' = 0", "y'' = 0"], forces={"x": "y*x'^2*y'", "y": "x"}, form="mechanical")
    assert helmholtz.decide(impossible).verdict == "not-variational"


def test_known_forces_with_a_constraint():
    keys = {"constraints": "z' = -x*y'", "forces": {"x": "-c*x'"}}
    problem = read_problem(["x'' = -c*x'/m", PARTICLE["equations"][1]], **keys)
    assert same(helmholtz.solve(problem).lagrangians[0].diff("x_dot"), "m*x'", problem)


def test_the_lagrangian_of_a_two_form():
    form = {"x',x": "exp(c*t)", "t,x": "exp(c*t)*(c*x' + x)", "x',t": "-exp(c*t)*x'"}
    problem = read_problem("x'' = -x - c*x'", two_form=form)
    assert same(helmholtz.solve(problem).lagrangians[0], "exp(c*t)*(x'^2 - x^2)/2", problem)


@pytest.mark.parametrize(
    ("form", "fault"),
    [({"x',x": "t"}, "not closed"), ({"x',x": "1"}, "not annihilated"), ({"x',x": "0"}, "maximal rank")],
)
def test_a_two_form_that_fails_theorem_4_1(form, fault):
    with pytest.raises(InputError, match=fault):
        helmholtz.solve("x'' = -x", two_form=form)


functions = st.sampled_from(["x", "y", "x*y", "sin(x)", "z^2", "a"])
speeds = st.sampled_from(["x'", "y'", "z'"])
lagrangians = st.builds(
    "(x'^2 + 2*y'^2 + 3*z'^2)/2 + ({})^2*{}^2 + {}*{} - {}*z".format,
    *(st.sampled_from(["0", "x", "sin(x)", "y"]), speeds, functions, speeds, functions),
)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(lagrangians, st.builds("-{}*{}*{} - x'^4".format, functions, speeds, speeds))
def test_a_drawn_dissipative_system_is_solved(lagrangian, dissipation):
    problem = derived(lagrangian, dissipation=dissipation, parameters=["a"])
    answer = helmholtz.solve(problem, dissipative=True)
    assert reproduces(problem, answer.lagrangians[0], answer.dissipation)


@pytest.mark.parametrize(
    ("lagrangian", "constraint"),
    [
        # Each mass has a denominator of its own.
        ("x'^2/2 + x'*y'/(7*z) + y'^2*(y/(y^2 + 1) + 2)/2 + z'^2*(5 + 1/x)/2 + z*y'/2 - y^3", "z' = x*y*x' + x"),
        # The constraint hides the rate of growth from one velocity.
        ("(3*x'^2 + 3*y'^2 + z'^2*(x^2 + 2) - y^2*z)*exp(t/2)", "z' = x'*y' + x'*z/(y^2 + 1)"),
        # The constraint cancels a pole of the potential's gradient.
        ("(x'^2 + y'^2)/2 - x*cos(t) - log(x*y) + log(y^2 + 1)", "y' = y^3*x'"),
        # The potential is an integral, but the magnetic term that stands for it is not.
        ("(x'^2 + y'^2*(x^3 + 5)/2 + y'*exp(y^2))*exp(3*t)", "y' = x + y^3*x'"),
    ],
)
def test_a_hard_constrained_system_comes_back_in_closed_form(lagrangian, constraint):
    problem = derived(lagrangian, [constraint])
    found = helmholtz.solve(problem).lagrangians[0]
    assert not found.has(sp.Integral)
    assert reproduces(problem, found)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(lagrangians, st.builds("z' = {}*x' + {}".format, functions, st.sampled_from(["0", "y", "x*y'", "y'^2"])))
def test_a_drawn_constrained_system_is_solved(lagrangian, constraint):
    problem = derived(lagrangian, [constraint])
    assert reproduces(problem, helmholtz.solve(problem).lagrangians[0])
