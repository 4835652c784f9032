"""The answers of the verbs refuse what their claims do not state."""

from dataclasses import replace
from importlib import import_module

import pytest
import sympy as sp

import helmholtz
from helmholtz.claims.check import check
from helmholtz.claims.reasons import Local
from helmholtz.errors import CheckFailed, Undecided
from helmholtz.hamiltonian.claims.vakonomic import IsFinal
from helmholtz.hamiltonian.singular import FinalSet
from helmholtz.inverse.reasons import EnergyRate, FrictionOffConstraints, Holonomy, Reactions, SolvingFails
from helmholtz.questions.asking.sides import _Sides
from helmholtz.questions.asking.stated import StatedRegion
from helmholtz.reading.problems import read_problem as posed
from helmholtz.results.result import Result
from helmholtz.results.solve import OnSide

PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": ["z' = -x*y'"]}


def answer(verb, problem, **arguments):
    """With its claims, which do not leave the worker."""
    items = import_module(f"helmholtz.questions.{verb}").run(problem, **arguments)
    return [item for item in items if isinstance(item, Result)][-1]


def refuses(result, **fields):
    with pytest.raises(CheckFailed, match="no claim has checked"):
        replace(result, **fields)


def test_a_principal_answer_needs_a_claim_in_its_own_role():
    solution = answer("solve", posed("x'' = -x - x'"))
    x, entry = sp.Symbol("x"), solution.hessians[0][0, 0]
    assert entry.args and replace(solution).lagrangians
    for wrong in x, sp.S.One, entry, solution.dissipative_form.dissipation:
        refuses(solution, lagrangians=(wrong,))
    refuses(solution, dissipation=solution.lagrangians[0])
    integrals = answer("integrals", posed("x'' = -x"))
    refuses(integrals, integrals=(x,))
    refuses(integrals, lagrangian=integrals.integrals[0])
    found = answer("hamiltonize", posed(**PARTICLE))
    refuses(found, density=sp.S.One)
    refuses(found, reducing_multiplier=found.hamiltonian)
    refuses(found, structure=replace(found.structure, casimirs=(found.structure.hamiltonian,)))


def test_a_remark_that_states_something_needs_a_claim():
    solution, x = answer("solve", posed(["x'' = 0", "y'' = 0", "z' = y'/x"])), sp.Symbol("x")
    assert Holonomy(0, 1, True) in solution.remarks and any(isinstance(r, SolvingFails) for r in solution.remarks)
    pole = SolvingFails((sp.Symbol("z_dot"),), (sp.Eq(x - 1, 0),))
    for remark in Holonomy(1, 1, True), pole, FrictionOffConstraints(x), Reactions(((7, 8),), True), EnergyRate(x):
        refuses(solution, remarks=(remark,))
        refuses(solution, remarks=(OnSide((x > 0,), remark),))


@pytest.mark.parametrize(
    ("constraint", "is_said"), [("z' = 0.3127*y*x' + x*y'", True), ("z' = 0.3333*y*x' + x*y'/3", False)]
)
def test_nonholonomic_is_said_only_if_it_outlasts_rounding(constraint, is_said):
    """With 1/3 for 0.3333, the second is the derivative of z = x*y/3."""
    solution = helmholtz.solve(["x'' = 0", "y'' = 0", constraint])
    assert any("really nonholonomic" in remark for remark in solution.remarks) == is_said


def test_a_certificate_needs_a_claim():
    forged = {"method": "jets", "error_probability": 1e-300}
    refuses(answer("integrals", posed("x'' = -x")), certificate=forged)
    refuses(answer("classify", posed("x'' = -c*x", unknowns="c")), certificate=forged)


def test_an_unsettled_set_must_imply_the_primary_constraints():
    equations = answer("vakonomic", posed(lagrangian="x'^2/2 + x*y'"))
    algorithm = next(found.claim.algorithm for found in equations._claims if isinstance(found.claim, IsFinal))
    whole = algorithm.final_sets[0].locus.space.whole
    check(IsFinal(algorithm, FinalSet(replace(whole, residual=tuple(algorithm.primary)), settled=False)))
    with pytest.raises(CheckFailed, match="does not hold"):
        check(IsFinal(algorithm, FinalSet(replace(whole, residual=tuple(algorithm.primary[:1])), settled=False)))


@pytest.mark.parametrize(("inertia", "regular"), [("0.7312", True), ("0.3333", None)])
def test_regular_is_said_only_if_it_outlasts_rounding(inertia, regular):
    """With 1/3, the kinetic energy is the square (3*x' + y')^2/3."""
    assert helmholtz.vakonomic(lagrangian=f"3*x'^2 + 2*x'*y' + {inertia}*y'^2 - x^2").regular is regular


@pytest.mark.parametrize(("charge", "is_shown"), [("0.7312", True), ("0.3333", False)])
def test_final_constraints_are_shown_only_if_they_outlast_rounding(charge, is_shown):
    """With 1/3, the terms in t are the derivative of t*y^2/3, and y is arbitrary. Otherwise y = 0."""
    equations = helmholtz.vakonomic(lagrangian=f"x'^2/2 + 2*t*y*y'/3 + {charge}*y^2")
    assert (equations.final_constraints is not None) == is_shown


def test_a_side_keeps_the_reason_why_it_is_unknown():
    def ask(problem):
        raise Undecided(Local())

    sides = _Sides(None, StatedRegion(posed("x'' = -abs(x)"), []))
    assert isinstance(sides._last(ask, sides.home).reason, Local)
