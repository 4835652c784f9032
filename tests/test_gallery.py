"""Every entry of the gallery, run with the command it was written for and compared with its `[expect]` table."""

from dataclasses import replace

import sympy as sp
from brackets_reference import vanishes
from gallery_answers import answered, each_case, expected
from numerically import is_in_span, reproduces, stratum_at

import helmholtz
from helmholtz.reading.problems import read_expression

# The freedom is infinite in each, and `solve` shows other members than the case lists.
OTHER_MEMBERS = {
    *(f"closed-form/{name}" for name in ("epidemic", "brachistochrone", "relativistic-drag")),
    "free/lie-group-a3-5",
    *(f"constrained/particle-{name}" for name in ("variational-extension", "zero-multipliers")),
}


@each_case()
def test_verdicts(case):
    expect, answer = expected(case), answered(case)
    assert answer.complete
    for key in {
        "verdict",
        "by_time_alone",
        "freedom",
        "invariant_measure",
        "poisson",
        "regular",
        "valid",
    } & expect.keys():
        assert getattr(answer, key) == expect[key]


@each_case("solve", having="lagrangians")
def test_lagrangians(case):
    problem, answer = helmholtz.load(case), answered(case)
    known = [read_expression(text, problem) for text in expected(case)["lagrangians"]]
    if problem.equations and len(problem.coordinates) <= 5:
        assert reproduces(problem, answer.lagrangians[0], answer.dissipation or 0)
    found = [*answer.lagrangians, *(answer.family.diff(c) for c in answer.family_constants)]
    is_finite = "constants" in (answer.freedom or {})
    matches = [is_in_span(problem, lagrangian, found) for lagrangian in known]
    assert all(matches) if is_finite else any(matches) != (case.name in OTHER_MEMBERS)


@each_case("hamiltonize", having="structure")
def test_structures(case):
    """The variables and the Casimirs are as listed; under constraints, so is the bracket in the time t."""
    problem, known, found = helmholtz.load(case), expected(case)["structure"], answered(case).structure
    assert [z.name for z in found.variables] == known["variables"]
    assert len(found.casimirs) == len(known["casimirs"])
    momenta = {sp.Symbol(p): value for p, value in found.momenta.items()}
    for pair, text in known["bracket"].items() if momenta else ():
        listed = read_expression(f"({text})*({known['multiplier']})", problem)
        assert vanishes((found.multiplier * found.bracket[pair]).xreplace(momenta) - listed)


@each_case("search")
def test_members(case):
    """Each listed member of the family lies on a branch, whose Lagrangians give its equations."""
    problem, expect, branches = helmholtz.load(case), expected(case), answered(case).branches
    assert len(branches) >= len(expect["branches"])
    for member in expect["members"]:
        point = {x: sp.Rational(member.get(x.name, 0)) for x in problem.unknowns}
        through = [
            branch
            for branch in branches
            if all((sp.Symbol(x) - value).subs(point) == 0 for x, value in branch.values.items())
            and all(f.subs(point) != 0 for f in branch.nonzero)
        ]
        assert through, member
        at_point = replace(problem, constraints=(), equations=tuple(e.subs(point) for e in problem.equations))
        for branch in through:
            assert len(branch.lagrangians) >= problem.options.at_least
            assert reproduces(at_point, branch.lagrangians[0].subs(point), sp.S(branch.dissipation or 0).subs(point))


@each_case("classify")
def test_samples(case):
    for sample in expected(case)["samples"]:
        stratum = stratum_at(answered(case).strata, sample["at"])
        assert (stratum.verdict, stratum.freedom) == (sample["verdict"], sample.get("freedom"))
