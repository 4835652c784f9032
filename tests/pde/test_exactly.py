"""Verdicts from a prolongation, against jets, and in `decide` where jets give up."""

import pytest

import helmholtz
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import decisions
from helmholtz.pde import exactly
from helmholtz.pde.decide import decide
from helmholtz.pde.exactly import by_prolongation
from helmholtz.pde.verdict import QUICK, Decision

PAIR = ["x'' = -x - x' + y", "y'' = -2*y"]
TRIPLE = ["x'' = y*x'*z'", "y'' = z'^2", "z'' = -y'*z'/y + x"]


@pytest.mark.parametrize(
    ("equations", "keys"),
    [(PAIR, {"constraints": "z' = x'"}), (PAIR, {"constraints": "z' = y*x'"}), (TRIPLE, {"dissipative": True})],
)
def test_it_agrees_with_jets(equations, keys):
    pde = formulate(Question.of(helmholtz.load(equations, **keys))).pde
    decision, other = by_prolongation(pde, 0), by_prolongation(pde, 1)
    assert decision.exists == other.exists == decide(pde).exists and decision.is_proved()
    assert decision.certificate["prime"] != other.certificate["prime"]
    assert decision.certificate["error_probability"] < 1e-9


def test_it_takes_over_from_jets(monkeypatch):
    efforts = []
    monkeypatch.setattr(exactly, "decide", lambda *_, effort: efforts.append(effort) or Decision(None, "too large"))
    *_, decision = decisions(Question.of(helmholtz.load(PAIR, constraints="z' = x'")))
    assert (decision.exists, decision.certificate["method"]) == (False, "prolongation")
    assert efforts == [QUICK]  # thorough jets may take all the time
