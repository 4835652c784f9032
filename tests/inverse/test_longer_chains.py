"""The verbs that pose the whole multiplier, on chains whose answer is known from their Lagrangian."""

import sympy as sp
from brackets_reference import answer, vanishes

from helmholtz.inverse import answer as witnesses
from helmholtz.questions import multipliers


def chain(n, last="b"):
    x = ["0", *(f"x{i}" for i in range(1, n + 1)), "0"]
    pull = "({1} - {0}) + {2}*({1} - {0})^3".format
    return [
        f"{x[i]}'' = {pull(x[i], x[i + 1], 'b')} - ({pull(x[i - 1], x[i], last if i == n else 'b')})"
        for i in range(1, n + 1)
    ]


def test_a_unique_multiplier_needs_no_ansatz_of_higher_degree(monkeypatch):
    monkeypatch.setattr(multipliers, "AT_ONCE", 0)
    result = answer("multipliers", chain(4), degree=8)  # 240,000 coefficients
    assert result.complete and result.basis == (sp.eye(4),)


def test_a_linear_chain_keeps_all_its_multipliers(monkeypatch):
    expected = answer("multipliers", chain(2), values={"b": 0})
    monkeypatch.setattr(multipliers, "AT_ONCE", 0)
    assert len(answer("multipliers", chain(2), values={"b": 0}).basis) == len(expected.basis) > 2


def test_action_must_equal_reaction_in_the_last_spring():
    strata = answer("classify", chain(7, last="c"), unknowns="c").strata
    assert [stratum.verdict for stratum in strata] == ["variational", "not-variational"]


def test_reactions_hold_the_accelerations_that_are_too_long(monkeypatch):
    keys = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = y*x'"}
    full = answer("solve", **keys)
    monkeypatch.setattr(witnesses, "SHORT", 0)
    shown = answer("solve", **keys).lagrange_multipliers[0]["z"]
    rates = {sp.Symbol(f"{x}_ddot"): rate for x, rate in full.system.accelerations.items()}
    assert shown.has(*rates) and vanishes(shown.xreplace(rates) - full.lagrange_multipliers[0]["z"])
