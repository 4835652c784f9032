"""Rounded decimals are read as the fractions that they stand for, and no answer rests on their last digits."""

from dataclasses import dataclass
from types import SimpleNamespace

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.physics.mechanics import LagrangesMethod, dynamicsymbols

import helmholtz
from helmholtz.claims.check import Claim, check
from helmholtz.claims.verified import claimed
from helmholtz.inverse.claims import solution
from helmholtz.questions import solve
from helmholtz.questions.asking.form import Form
from helmholtz.questions.asking.rounding import Rounding
from helmholtz.reading.problems import read_problem
from helmholtz.results.solve import Solution
from helmholtz.results.system import SystemView

x, y = dynamicsymbols("x y")
t = dynamicsymbols._t


def read(number):
    return read_problem(f"x'' + ({number})*x = 0").equations[0].coeff(sp.Symbol("x"))


def gradient_flow(cubic, other="0.7"):
    """Variational exactly if the first number is a third of the second."""
    return [f"x'' = -0.3*x^2*y - {cubic}*y^3", f"y'' = -0.1*x^3 - {other}*x*y^2"]


def double_pendulum(m1, m2, l1, l2, g):
    u, v = x.diff(t), y.diff(t)
    kinetic = (m1 + m2) * l1**2 * u**2 / 2 + m2 * l2**2 * v**2 / 2 + m2 * l1 * l2 * u * v * sp.cos(x - y)
    method = LagrangesMethod(kinetic + (m1 + m2) * g * l1 * sp.cos(x) + m2 * g * l2 * sp.cos(y), [x, y])
    method.form_lagranges_equations()
    return [q.diff(t, 2) - f for q, f in zip((x, y), method.mass_matrix.LUsolve(method.forcing))]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("0.233333333333333", "7/30"),
        ("0.30000000000000004", "3/10"),
        ("0.666667", "2/3"),
        ("0.666666", "2/3"),
        ("2.33333333333333e-5", "7/300000"),
        ("8.91818181818182", "981/110"),
        ("5.551115123125783e-17", "0"),
        *[(exact, exact) for exact in ["0.1", "0.333", "9.81", "9.80665", "1.602176634e-19", "133333.0", "1.41421356"]],
    ],
)
def test_reading(typed, meant):
    assert read(typed) == sp.Rational(meant)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(1, 10_000), st.integers(1, 999))
def test_the_float_of_a_fraction_is_read_as_that_fraction(p, q):
    assert read(repr(p / q)) == read(sp.Float(p / q)) == sp.Rational(p, q)


def test_a_gradient_with_float_coefficients_is_variational_and_the_reading_is_stated():
    potential = 0.1 * x**3 * y + 0.7 * x * y**3 / 3
    answer = helmholtz.decide([q.diff(t, 2) + potential.diff(q) for q in (x, y)])
    assert answer.verdict == "variational" and "0.233333333333333 as 7/30" in answer.warnings[0]
    assert "as 7/30" in str(answer)


def test_a_double_pendulum_in_floats():
    equations = double_pendulum(1.3, 0.7, 1.1, 0.9, 9.81)
    answer = helmholtz.solve(equations)
    assert answer.lagrangians and answer.freedom == {"constants": 1}
    assert helmholtz.decide([equations[0] + 0.3 * x.diff(t), equations[1]]).verdict == "not-variational"


@pytest.mark.parametrize("numbers", [("0.2333", "0.7"), ("0.333", "1"), ("0.4714045", "1.414214")])
def test_a_no_that_rests_on_the_last_digits_is_unknown_and_points_to_repair(numbers):
    answer = helmholtz.decide(gradient_flow(*numbers))
    assert answer.verdict == "unknown" and numbers[0] in answer.reason and "`repair`" in answer.reason
    assert answer.exit_status == 3 and answer.certificate is None


def test_solve_repairs_the_last_digits():
    answer = helmholtz.solve(gradient_flow("0.4714045", "1.414214"))
    assert answer.verdict == "nearly-variational" and not answer.lagrangians and answer.repair.lagrangians


@pytest.mark.parametrize("cubic", ["0.25", "0.2", "0.5714045"])
def test_a_no_that_does_not_rest_on_them_stands(cubic):
    assert helmholtz.decide(gradient_flow(cubic)).verdict == "not-variational"


def test_a_loaded_problem_remembers_its_decimals():
    assert helmholtz.decide(helmholtz.load(gradient_flow("0.2333")), seed=1).verdict == "unknown"


def test_candidates_and_comparisons_do_not_fail_by_rounding():
    assert helmholtz.verify("x'' = -1.414214*x", "x'^2/2 - 0.7071068*x^2").verdict == "unknown"
    assert helmholtz.verify("x'' = -sqrt(2)*x", "x'^2/2 - 0.7071068*x^2").verdict == "unknown"
    assert helmholtz.verify("x'' = -1.414214*x", "x'^2/2 - 0.8071068*x^2").valid is False
    assert helmholtz.compare("x'^2/2 - 1.414214*x^2", "x'^2 - 2.828427*x^2").verdict == "unknown"
    assert helmholtz.compare("x'^2/2 - 1.414214*x^2", "x'^2 - 3.828427*x^2").relation == "different"
    particle = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = 1.414214*y*x'"}
    assert helmholtz.hamiltonize(particle, candidate={"multiplier": "1/sqrt(1 + 2*y^2)"}).verdict == "unknown"
    assert helmholtz.hamiltonize(particle, candidate={"multiplier": "1/sqrt(1 + 3*y^2)"}).valid is False


@pytest.mark.parametrize("k", [8, 12, 20])
def test_badly_chosen_units_give_no_false_obstruction(k):
    """The potential is sqrt(2) x^2 y + sqrt(3) x y^2 + ..., and the masses are 1 and 3*10^k."""
    first = "x'' = -2.828427*x*y - 1.732051*y^2 - x^3"
    second = f"y'' = -0.471405e-{k}*x^2 - 1.154701e-{k}*x*y - y^3"
    assert helmholtz.decide([first, second]).verdict == "unknown"


def test_an_obstruction_stands_in_badly_chosen_units():
    assert helmholtz.decide(["x'' = -1.234567e6*y'", "y'' = -1.765432*y"]).verdict == "not-variational"


def henon_heiles(stiffness):
    """With equal stiffnesses it separates in x + y and x - y, and each part has Lagrangians of its own."""
    return [f"x'' = -{stiffness}*x - 2*x*y", "y'' = -y/3 - x^2 - y^2"]


@pytest.mark.parametrize("verb", [helmholtz.decide, helmholtz.solve])
def test_unique_is_said_only_if_it_is_firm(verb):
    doubted, firm = verb(henon_heiles("0.3333")), verb(henon_heiles("0.7312"))
    assert doubted.verdict == "variational" and doubted.freedom is None and "unique" not in str(doubted)
    assert "0.3333" in doubted.warnings[0] and doubted.exit_status == 0
    assert firm.freedom == {"constants": 1} and not firm.warnings
    assert verb is helmholtz.decide or doubted.lagrangians


def test_a_spectral_type_is_said_only_if_it_is_firm():
    doubted, firm = (helmholtz.decide([f"x'' = -{k}*x", "y'' = -y/3"]) for k in ("0.3333", "0.7312"))
    assert (doubted.freedom, doubted.douglas_case, doubted.admissible) == (None, None, None)
    assert firm.freedom == {"functions": 2, "variables": 2} and firm.douglas_case == "II"


def test_a_pendulum_keeps_its_freedom():
    answer = helmholtz.solve("x'' = -9.81*sin(x) - 0.2337*x'")
    assert answer.freedom == {"functions": 1, "variables": 2} and answer.as_written is False and not answer.warnings


def test_equations_that_may_be_self_adjoint_are_not_said_to_need_a_multiplier():
    assert helmholtz.solve(["x'' = -x - 0.3333*y", "y'' = -y - x/3"]).as_written is None


@pytest.mark.parametrize(("stiffness", "is_firm"), [("1.3333", False), ("0.7312", True)])
def test_no_others_is_said_only_if_it_is_firm(stiffness, is_firm):
    """With frequencies of 2 to 1 there is a third quadratic integral."""
    answer = helmholtz.integrals([f"x'' = -{stiffness}*x", "y'' = -y/3"], degree=2)
    assert answer.integrals and answer.exhaustive is is_firm and bool(answer.warnings) is not is_firm


def test_a_basis_is_called_whole_only_if_that_is_firm():
    doubted, firm = (helmholtz.multipliers(henon_heiles(k), degree=0) for k in ("0.3333", "0.7312"))
    assert len(doubted) == 1 and not doubted.complete and "at least 1" in str(doubted)
    assert len(firm) == 1 and firm.complete


def test_not_poisson_is_said_only_if_it_is_firm():
    """The Jacobiator of {x, y} = 1, {y, z} = a y, {z, x} = x/3 is a multiple of a - 1/3."""
    brackets = ({"x,y": "1", "y,z": f"{a}*y", "z,x": "x/3"} for a in ("0.3333", "0.7312"))
    doubted, firm = (helmholtz.jacobiator(bivector=b, coordinates="x,y,z") for b in brackets)
    assert doubted.poisson is None and doubted.bracket and doubted.exit_status == 3 and not doubted
    assert firm.poisson is False and firm.exit_status == 0


def test_strata_keep_their_lagrangians_and_lose_their_counts():
    family = ["x'' = -0.3333*x - 2*x*y", "y'' = -y/3 - x^2 - c*y^2"]
    strata = helmholtz.classify(family, unknowns="c").strata
    assert all(s.verdict == "variational" and s.lagrangians and s.freedom is None for s in strata)
    found = helmholtz.search(family, unknowns="c", degree=0)
    assert not found.complete and all(b.lagrangians and b.dimension is None for b in found.branches)
    counted = helmholtz.integrals(family, unknowns="c", degree=1)
    assert not counted.complete and all(s.dimension is None for s in counted.strata)


def test_a_decimal_inside_a_function_is_moved_too():
    assert helmholtz.verify("x'' = -x'/3", "exp(0.3333*t)*x'^2/2").verdict == "unknown"
    assert helmholtz.verify("x'' = -x'/3", "exp(0.7312*t)*x'^2/2").valid is False


def test_a_count_that_cannot_test_itself_is_withheld():
    class Counted(Claim):
        def holds(self):
            return True

        def statement(self, write):
            return {"count": 2}

    @dataclass(frozen=True, kw_only=True)
    class Count(helmholtz.Result):
        count: int = claimed()

    def run(problem):
        yield Count(system=SystemView.of(problem), count=2, _claims=(check(Counted()),))

    def answers(equation):
        items = Rounding(SimpleNamespace(run=run), Form(), {}).answers(helmholtz.load(equation))
        return [type(item) for item in items if isinstance(item, helmholtz.Result)]

    assert answers("x'' = -0.5*x") == [Count] and answers("x'' = -0.7312*x") == [helmholtz.Unknown]


@pytest.mark.parametrize(("coupling", "as_written"), [("0.7123", None), ("1.4248", False)])
def test_a_few_rows_of_a_large_system_tell_whether_rounding_hides_its_symmetry(coupling, as_written, monkeypatch):
    monkeypatch.setattr(solution, "MOST_REREAD", 0)
    problem = read_problem([f"{coupling}*x + y = -y''", "x'' = -x - 0.7124*y"], coordinates=["x", "y"])
    answers = Rounding(solve, Form(), {}).answers(problem)
    assert [item for item in answers if isinstance(item, Solution)][-1].as_written is as_written
