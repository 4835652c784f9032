"""Every entry of the gallery, run with the command it was written for and compared with its `[expect]` table."""

import tomllib

import pytest
from numerically import reproduces

import helmholtz


@pytest.mark.parametrize("case", helmholtz.cases(), ids=lambda case: case.name)
def test_case(case):
    expect = tomllib.loads(case.path.read_text(encoding="utf-8"))["expect"]
    verb, *flags = case.command.split()
    answer = getattr(helmholtz, verb)(case, **({"dissipative": True} if flags else {}))
    assert answer.complete
    for key in {"verdict", "freedom", "invariant_measure", "poisson", "regular", "valid"} & expect.keys():
        assert getattr(answer, key) == expect[key]
    if verb == "search":
        assert len(answer.branches) >= len(expect["branches"])
    if verb == "solve" and expect.get("lagrangians"):
        problem = helmholtz.load(case)
        assert answer.lagrangians
        if problem.equations and len(problem.coordinates) <= 5:
            assert reproduces(problem, answer.lagrangians[0], answer.dissipation or 0)
