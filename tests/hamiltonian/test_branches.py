"""A branch of a candidate is a claim that its equations have a solution."""

import pytest
import sympy as sp
from brackets_reference import formula

import helmholtz
from helmholtz.algebra.field import Field
from helmholtz.hamiltonian.passive import Jets, Solved

PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = y*x'"}
HEISENBERG = PARTICLE | {"constraints": "z' = y*x' - x*y'"}
SKEW = {"lagrangian": "(x'^2 + y'^2 + z'^2 + w'^2)/2", "constraints": ["z' = y*x'", "w' = x*y*y'"]}
x, y = sp.symbols("x y")
f, g = sp.Function("f"), sp.Function("g")


def solves(branch, values):
    return all(sp.simplify((e.lhs - e.rhs).subs(values).doit()) == 0 for e in branch.equations)


def test_the_skew_particle_asks_for_slopes_that_are_no_gradient():
    """With the metric diag(a, b), d(log N) = -(y/a) dy - (x*y^2/b) dx, up to a sign."""
    a, b = 1 + y**2, 1 + x**2 * y**2
    assert sp.simplify((y / a).diff(x) - (x * y**2 / b).diff(y)) != 0
    assert helmholtz.hamiltonize(**SKEW).by_time_alone == "not-hamiltonizable"


@pytest.mark.parametrize("key", ["multiplier", "density"])
@pytest.mark.parametrize("form", ["f(x,y)", "exp(f(x,y))", "1 + f(x,y)^2", "f(x)*g(y)", "f(x) + g(y)"])
def test_equations_without_a_common_solution_are_no_branch(key, form):
    result = helmholtz.hamiltonize(**SKEW, candidate={key: form})
    assert result.branches == result.open_branches == () and result.exit_status == 1 and not result


@pytest.mark.parametrize(
    "form, solution",
    [
        ("f(x,y)", {f(x, y): 1 / (1 + x**2 + y**2)}),
        ("exp(f(x,y))", {f(x, y): -sp.log(1 + x**2 + y**2)}),
        ("1/(f(x) + g(y))", {f(x): 1 + x**2, g(y): y**2}),
    ],
)
def test_equations_with_a_common_solution_are_one(form, solution):
    (branch,) = helmholtz.hamiltonize(**HEISENBERG, candidate={"multiplier": form}).branches
    assert len(branch.equations) == 2 and solves(branch, solution)


def test_a_function_does_not_borrow_the_variable_of_another():
    """1/(1 + x^2 + y^2) is no product."""
    assert helmholtz.hamiltonize(**HEISENBERG, candidate={"multiplier": "f(x)*g(y)"}).branches == ()


def test_a_value_stands_beside_a_differential_equation():
    candidate = {"multiplier": "f(y)", "hamiltonian": "g(y)*p_x^2 + p_y^2/2"}
    (branch,) = helmholtz.hamiltonize(**PARTICLE, candidate=candidate).branches
    assert sp.simplify(branch.values["g"] - 1 / (2 + 2 * y**2)) == 0 and solves(branch, {f(y): 1 / sp.sqrt(1 + y**2)})


@pytest.mark.parametrize("exponent, count", [("a^3 + a", 1), ("a^4 + a - 1", 1), ("a^4 + a", 0)])
def test_an_unsolved_equation_needs_a_real_root(exponent, count):
    """The exponent must be -1/2, and a^4 + a is never below -0.48."""
    result = helmholtz.hamiltonize(**PARTICLE, candidate={"multiplier": f"(1 + y^2)^({exponent})"}, unknowns="a")
    assert len(result.branches) == count and not result.open_branches


def test_conditions_that_may_have_no_solution_are_not_called_valid():
    """They have none for c = 0."""
    keys = {"candidate": {"multiplier": "(1 + y^2)^(a^4 + a + c)"}, "unknowns": "a", "parameters": "c"}
    result = helmholtz.hamiltonize(**PARTICLE, **keys)
    (case,) = result.open_branches
    assert result.branches == () and result.exit_status == 3 and "not known" in str(result)
    assert sp.cancel(case.equations[0].lhs / formula("a^4 + a + c + 1/2")).is_number


@pytest.mark.parametrize("slope, is_passive", [(x * f(x, y) ** 2, True), (f(x, y) ** 2, False)])
def test_mixed_derivatives_of_nonlinear_equations(slope, is_passive):
    """f = -1/(x*y) solves the first system."""
    jets = Jets(Field((x, y)), (x, y), [f(x, y)])
    solved = Solved.of(jets, {f(x, y).diff(x): y * f(x, y) ** 2, f(x, y).diff(y): slope})
    assert solved.is_ranked and any(solved.conditions()) != is_passive


def test_a_function_given_by_its_own_derivative_has_no_ranking():
    assert not Solved.of(Jets(Field((x,)), (x,), [f(x)]), {f(x): f(x).diff(x) ** 2}).is_ranked


@pytest.mark.parametrize("multiplier", ["1", "N(x)"])
def test_constants_are_found_beside_a_function_of_their_variable(multiplier):
    """The potential of the force is x^2/2 + x^3/3, and on two variables every multiplier will do."""
    candidate = {"bivector": {"x,y": "1"}, "hamiltonian": "y^2/2 + a*x^2 + b*x^3", "multiplier": multiplier}
    (branch,) = helmholtz.hamiltonize(["x' = y", "y' = -x - x^2"], unknowns=["a", "b"], candidate=candidate).branches
    assert (branch.values["a"], branch.values["b"]) == (sp.Rational(1, 2), sp.Rational(1, 3))


def test_a_constant_is_found_that_shares_its_equation_with_a_function():
    """H_y gives f = x, and then H_x = y + x + a*x + b."""
    candidate = {"bivector": {"x,y": "1"}, "hamiltonian": "f(x)*y + x*f(x)/2 + a*x^2/2 + b*x"}
    result = helmholtz.hamiltonize(["x' = x", "y' = -y - 3*x - 5"], unknowns=["a", "b"], candidate=candidate)
    assert [[branch.values[name] for name in "fab"] for branch in result.branches] == [[x, 2, 5]]
