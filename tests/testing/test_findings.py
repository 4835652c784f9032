"""The comparison and the evaluation catch answers that were spoiled."""

from copy import copy
from dataclasses import replace

import pytest
import sympy as sp

from helmholtz.testing import Question, Renaming, Units, compared, evaluated

x, y, k, x_dot = sp.symbols("x y k x_dot")
HENON_HEILES = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"]
PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = -x*y'"}


def spoiled(answer, **keys):
    """A result refuses to be built with what no claim states."""
    vars(answer := copy(answer)).update(keys)
    return answer


def faults(question, answer, **keys):
    return " ".join(evaluated(question, spoiled(answer, **keys)).contradictions)


def test_a_contradiction_is_told_from_a_loss():
    changed = Units(3)(Question.of("solve", HENON_HEILES))
    before, after = changed.original.ask(), changed.question.ask()

    def findings(**keys):
        found = compared(changed, before, spoiled(after, **keys))
        return bool(found.contradictions), bool(found.losses)

    assert findings() == (False, False)
    assert findings(verdict="not-variational") == findings(freedom={"constants": 3}) == (True, False)
    assert findings(verdict="unknown") == findings(freedom=None) == findings(lagrangians=()) == (False, True)
    assert findings(lagrangians=before.lagrangians) == (True, False)


def test_spans_must_agree_where_the_answer_is_whole():
    changed = Renaming(1)(Question.of("multipliers", HENON_HEILES, degree=0))
    before, after = changed.original.ask(), changed.question.ask()
    other = after.basis[0], sp.ImmutableMatrix([[1, 0], [0, 2]])
    assert "span" in compared(changed, before, spoiled(after, basis=other)).contradictions[0]

    changed = Units(0)(Question.of("integrals", ["x'' = -x^3", "y'' = 0"], degree=2))
    before, after = changed.original.ask(), changed.question.ask()
    assert not compared(changed, before, after).contradictions
    short = spoiled(before, integrals=before.integrals[:1], independent=1)
    assert "missing" in compared(changed, short, after).contradictions[0]


def test_strata_are_compared_at_the_special_values():
    changed = Renaming(1)(Question.of("classify", ["x'' = y'", "y'' = (a - 1)*y"], unknowns="a"))
    before, after = changed.original.ask(), changed.question.ask()
    without = (spoiled(after.strata[-1], nonzero=()),)
    assert "verdict at {a: 1}" in compared(changed, before, spoiled(after, strata=without)).contradictions[0]


def test_a_lagrangian_must_be_real_regular_and_right_at_every_sign():
    question = Question.of("solve", "x'' = -k*x")
    answer, right = question.ask(), x_dot**2 - k * x**2
    assert not faults(question, answer, lagrangians=(right,))
    assert "does not give" in faults(question, answer, lagrangians=(right + x / 10**25,))
    assert "singular" in faults(question, answer, lagrangians=(x * x_dot,))
    for one_sided in x_dot**2 - k * x * abs(x), x_dot**2 - sp.sqrt(k**2) * x**2, right + abs(x + 2) - x:
        assert "does not give" in faults(question, answer, lagrangians=(one_sided,))
    assert "not real" in faults(question, answer, lagrangians=(right + sp.log(k),))
    assert not faults(question, answer, lagrangians=(right + sp.log(k),), assumptions=(k > 0,))

    half = {"lagrangians": (right + x_dot * sp.sqrt(x),), "assumptions": (x > 0,)}
    assert "headline" in faults(question, answer, **half)
    assert not faults(question, answer, **half, where=(x > 0,))


def test_one_wrong_combination_of_signs_is_found():
    question = Question.of("solve", "x'' = -a*b*c*k*x")
    a, b, c = sp.symbols("a b c")
    corner = sp.Mul(*(abs(s) - s for s in (a, c, x))) * (abs(b) + b) * (abs(k) + k)
    assert faults(question, question.ask(), lagrangians=(x_dot**2 - a * b * c * k * x**2 + corner,))


@pytest.mark.parametrize(
    ("verb", "problem", "keys", "key", "spoil"),
    [
        ("solve", "x'' = -x' - x", {"dissipative": True}, "dissipations", lambda own: (-own[0],)),
        ("integrals", "x'' = -x^3", {}, "integrals", lambda own: (own[0] + x,)),
        ("integrals", "x'' = -x^3", {}, "independent", lambda own: own + 1),
        ("analyze", "L = x'^2 - x^4", {}, "hamiltonian", lambda own: 2 * own),
        ("analyze", "L = u_t^2 - u_x^2 + u^4", {}, "currents", lambda own: (replace(own[0], density=x),)),
        ("jacobiator", None, PARTICLE, "hamiltonian", lambda own: own + x),
        ("hamiltonize", None, PARTICLE, "structure", lambda own: spoiled(own, multiplier=1 / own.multiplier)),
        ("vakonomic", None, PARTICLE, "rates", lambda own: {**own, "p_z_dot": x}),
    ],
)
def test_a_spoiled_formula_is_caught(verb, problem, keys, key, spoil):
    question = Question.of(verb, problem, **keys)
    answer = question.ask()
    assert not faults(question, answer) and faults(question, answer, **{key: spoil(getattr(answer, key))})
