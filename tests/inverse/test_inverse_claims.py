"""A false claim about Lagrangians does not pass `check`, and a result holds none that did not."""

from dataclasses import replace

import pytest
import sympy as sp

from helmholtz.algebra.matrices import array
from helmholtz.claims.check import check
from helmholtz.errors import CheckFailed
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.comparison import AreRelated, IsGauge
from helmholtz.inverse.claims.lagrangians import IsLagrangian
from helmholtz.inverse.claims.multipliers import IsMultiplier
from helmholtz.inverse.claims.remarks import IsEnergyRate
from helmholtz.inverse.claims.solution import IsQuadrature
from helmholtz.inverse.claims.verdict import Decided
from helmholtz.inverse.equivalence import relate
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import decisions
from helmholtz.pde.verdict import EXACT, Decision
from helmholtz.questions import solve
from helmholtz.reading import limits
from helmholtz.reading.problems import read_problem
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown
from helmholtz.views import written_decimals

t, x, u = sp.symbols("t x x_dot")
UNIQUE = ["x'' = -y^2", "y'' = -2*x*y"]
NONE = ["x'' = x^2 + y^2", "y'' = x"]


def fails(claim):
    with pytest.raises(CheckFailed):
        check(claim)
    return True


@pytest.mark.parametrize("equations", [UNIQUE, NONE])
def test_a_verdict_or_a_count_needs_its_own_certificate(equations):
    question = Question.of(problem := read_problem(equations))
    decision = list(decisions(question))[-1]
    assert check(Decided(problem, question, decision)).statement.verdict.startswith("not-") == (equations is NONE)
    for forged in (
        replace(decision, exists=not decision.exists),
        replace(decision, exists=True, freedom={"constants": 2}),
        Decision(decision.exists, decision.reason, certificate=EXACT),
    ):
        assert fails(Decided(problem, question, forged))


def test_only_a_regular_lagrangian_of_the_motion_and_the_class_is_written():
    question = Question.of(read_problem("x'' = -x'"))
    field, caldirola = question.space.field, sp.exp(t) * u**2 / 2
    written = check(IsLagrangian(question, Witness(field(caldirola)))).statement
    assert (written.lagrangian, written.hessian[0]) == (caldirola, sp.exp(t))
    assert fails(IsLagrangian(question, Witness(field(u**2 / 2)))) and fails(IsLagrangian(question, Witness(field(u))))
    timeless = replace(question, class_=replace(question.class_, autonomous=True))
    assert fails(IsLagrangian(timeless, Witness(field(caldirola))))
    assert fails(IsQuadrature(question, Witness(field(caldirola)), formula=caldirola + x))
    assert check(IsMultiplier(question, array([[field(sp.exp(t))]]))) and fails(
        IsMultiplier(question, array([[field(t)]]))
    )


def test_a_relation_and_a_gauge_function_are_tested():
    space = Question.of(read_problem("x'' = 0")).space
    pair = Witness(space.field(u**2)), Witness(space.field(3 * u**2 + 2 * x * u))
    relation = relate(space, *pair)
    assert check(AreRelated(space, pair, relation)).statement["scale"] == 3
    assert fails(AreRelated(space, pair, replace(relation, scale=space.field(2))))
    assert check(IsGauge(space, space.field(2 * x * u), space.field(x**2))).statement == x**2
    assert fails(IsGauge(space, space.field(2 * x * u), space.field(x)))


@pytest.mark.parametrize(
    "change", [{"lagrangians": (u**2 + x,)}, {"verdict": "not-variational"}, {"freedom": {"constants": 1}}]
)
def test_a_solution_holds_nothing_unchecked(change):
    *_, solution = solve.run(read_problem("x'' = -x"))
    with pytest.raises(CheckFailed):
        replace(solution, **change)


def test_the_file_of_an_extension_has_no_decimal_too_long_to_read():
    assert written_decimals.DIGITS == limits.DIGITS


def test_the_rate_of_the_energy_is_checked_along_the_motion():
    """Multiply x'' + 3*x' + x = 0 by x'."""
    system = Question.of(read_problem("x'' + 3*x' + x = 0", dissipative=True)).system
    witness = Witness(system.field((u**2 - x**2) / 2), system.field(-3 * u**2 / 2))
    assert check(IsEnergyRate(system, witness, system.field(-3 * u**2))).statement.rate == -3 * u**2
    with pytest.raises(CheckFailed):
        check(IsEnergyRate(system, witness, system.field(-3 * u**2 / 2)))


def test_an_unknown_cannot_hold_a_verdict():
    with pytest.raises(CheckFailed):
        Unknown(system=SystemView(), verdict="variational")
