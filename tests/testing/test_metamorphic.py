"""Every verb under every relation that applies to its question."""

from functools import cache
from itertools import count
from zlib import crc32

import numpy as np
import pytest

from helmholtz.api.table import VERBS
from helmholtz.testing import Changed, Question, Respelling, Units, compared, evaluated
from helmholtz.testing.relations import RELATIONS
from helmholtz.testing.spelling import NOTATIONS

HENON_HEILES = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"]
PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = -x*y'"}
TIMES = np.arange(0, 12, 0.04)
NOISE = np.random.default_rng(0).normal(0, 0.001, len(TIMES))
PROBLEMS = {
    "conditions": ("conditions", ["x'' = y' - k*x", "y'' = x*y"], {}),
    "decide": ("decide", HENON_HEILES, {}),
    "decide, no": ("decide", ["x'' = y'", "y'' = y"], {}),
    "multipliers": ("multipliers", HENON_HEILES, {"degree": 0}),
    "solve": ("solve", ["x'' = -k*x - 2*x*y", "y'' = -y - x^2"], {}),
    "solve, friction": ("solve", "m*x'' = -c*sign(x') - x", {"dissipative": True}),
    "solve, field": ("solve", "u_tt + a*u_t = u_xx - u^3", {}),
    "verify": ("verify", "x'' = -c*x' - x", {"lagrangian": "(x'^2 - x^2)/2", "dissipation": "-c*x'^2/2"}),
    "repair": ("repair", ["x'' = -x - 2*x*y + y'", "y'' = -y - x^2 + x'"], {}),
    "analyze": ("analyze", None, {"lagrangian": "m*x'^2/2 - x^4"}),
    "integrals": ("integrals", ["x'' = -k*x^3"], {"degree": 2}),
    "integrals, first order": ("integrals", ["x' = -b*x*y", "y' = b*x*y - y"], {}),
    "extend": ("extend", None, PARTICLE),
    "compare": ("compare", None, {"lagrangian": "x'^2 - k*x^2", "other": "3*x'^2 - 3*k*x^2 + x*x'"}),
    "search": ("search", ["x'' = -x - 2*x*y", "y'' = -y - x^2 - b*y^2"], {"unknowns": "b", "degree": 0}),
    "classify": ("classify", ["x'' = y'", "y'' = (a - 1)*y"], {"unknowns": "a"}),
    "jacobiator": ("jacobiator", None, PARTICLE),
    "hamiltonize": ("hamiltonize", None, PARTICLE),
    "vakonomic": ("vakonomic", None, PARTICLE),
    "identify": ("identify", {"t": TIMES, "x": np.exp(-TIMES / 10) * np.cos(3 * TIMES) + NOISE}, {}),
    "motion": ("motion", ["x'' = -k*x*y + t", "y'' = x' - sqrt(y)"], {}),
    "integrator": ("integrator", None, {"lagrangian": "x'^2/2 + k*cos(x)"}),
}
IN_AN_ANSATZ = "multipliers", "search", "extend", "solve, field"  # which other coordinates change


@cache
def question_of(name):
    verb, problem, keys = PROBLEMS[name]
    return Question.of(verb, problem, **keys)


@cache
def answer_to(name):
    return question_of(name).ask()


def check(name, changed):
    after = changed.question.ask()
    findings = compared(changed, answer_to(name), after)
    assert findings.checks or findings.losses, "nothing was compared"
    assert not (findings + evaluated(changed.question, after)).contradictions, str(changed.question)
    return findings


def test_every_verb_has_a_problem():
    assert {verb for verb, _, _ in PROBLEMS.values()} == set(VERBS)


@pytest.mark.parametrize("name", PROBLEMS)
def test_no_relation_changes_the_answer(name):
    """The shallow relations are taken at once, since each costs a call."""
    question = question_of(name)
    assert not evaluated(question, answer_to(name)).contradictions
    coordinates, units, rows, state_space, *shallow = (kind(crc32(name.encode())) for kind in RELATIONS)
    for relations in [coordinates], [units], [rows, state_space], shallow:
        changed = Changed(question, question)
        for relation in relations:
            changed = changed.then(relation)
        if changed.question is not question and not (relations == [coordinates] and name in IN_AN_ANSATZ):
            findings = check(name, changed)
            assert relations != shallow or not findings.losses


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("name", ["solve, friction", "solve, field"])
def test_each_notation_gives_the_same_answer(name, notation):
    changed = Respelling(1, notation)(question_of(name))
    assert changed.question.spelling.notation == notation and not check(name, changed).losses


@pytest.mark.parametrize("kind", RELATIONS)
def test_a_relation_changes_the_call(kind):
    question = question_of("solve")
    assert str(kind(1)(question).question) != str(question) == str(kind(1)(question).original)


def test_a_recording_may_start_long_after_zero():
    question = question_of("identify")
    changes = (Units(seed)(question) for seed in count())
    changed = next(c for c in changes if abs(c.back(question.time).subs(question.time, 0)) > 1000 / c.pace)
    assert not check("identify", changed).losses
