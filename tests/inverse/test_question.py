"""Whatever is shown is in the class that was asked for, and every verb poses the same problem."""

import logging

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import helmholtz
from helmholtz.algebra.budget import attempt
from helmholtz.errors import CheckFailed, TooLarge, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.question import Question
from helmholtz.reading.problems import read_problem

CONSTRAINED = ["x'' = y", "y'' = 0", "z' = x*y'"]
SYSTEMS = [
    {"equations": CONSTRAINED},
    {"equations": ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"]},
    {"equations": ["x'' = -x", "y'' = -y"]},
    {"equations": ["x'' = y", "y'' = 0"]},
    {"equations": ["x'' = -x' - x", "y'' = -y' - y"]},
    {"equations": ["x'' = x*y'^2", "y'' = -2*x'*y'/x"]},
    {"equations": ["x'' = -x'^3 - x"]},
    {"equations": ["x'' = -x' + t", "y'' = -y"], "forces": {"x": "-x'"}},
    {"lagrangian": "x'*y' + exp(t)*x'^2*x - y^2"},
]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "shape": st.just("diagonal"),
        "form": st.sampled_from(["mechanical", "natural"]),
        "autonomous": st.just(True),
        "dissipative": st.just(True),
        "variables": st.lists(st.sampled_from(["t", "x", "x_dot"]), min_size=1, unique=True),
    },
)
t = sp.Symbol("t")


def assert_in_class(answer, options):
    q = answer.system.coordinates
    u = [sp.Symbol(f"{x}_dot") for x in q]
    fitted = answer.approximate and answer.approximate.lagrangian
    for lagrangian in filter(None, [*answer.lagrangians, answer.family, fitted]):
        g = sp.hessian(lagrangian, u).applyfunc(sp.cancel)
        held = {x.name for x in g.free_symbols & {t, *q, *u}}
        assert held <= set(options.get("variables", held))
        assert g.is_diagonal() or "shape" not in options
        assert not g.has(*u) or "form" not in options
        assert g == sp.eye(len(q)) or options.get("form") != "natural"
        assert not lagrangian.has(t) or "autonomous" not in options


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(SYSTEMS), OPTIONS)
def test_every_lagrangian_is_in_the_class(system, options):
    assert_in_class(helmholtz.solve(system, timeout=5, **options), options)


@pytest.mark.parametrize("options", [{"shape": "diagonal"}, {"form": "mechanical", "variables": ["z"]}])
def test_constraints_do_not_loosen_the_class(options):
    answer, verdict = helmholtz.solve(CONSTRAINED, **options), helmholtz.decide(CONSTRAINED, **options)
    assert_in_class(answer, options)
    assert verdict.verdict == answer.verdict
    assert ("diagonal" if "shape" in options else "only on z") in verdict.class_


def test_decide_reads_the_two_form():
    form = {"x_dot,x": "1", "x_dot,t": "-x'", "t,x": "x"}
    assert "two-form" in helmholtz.decide("x'' = -x", two_form=form).reason
    with pytest.raises(helmholtz.InputError, match="annihilated"):
        helmholtz.decide("x'' = x", two_form=form)
    with pytest.raises(helmholtz.InputError, match="fixes the Lagrangian"):
        helmholtz.decide("x'' = -x", two_form=form, autonomous=True)


def test_the_conditions_with_known_forces_are_those_on_the_multiplier():
    """m x'' + c x' = 0 with the force -c x' needs g = m: the scale is fixed."""
    shown = helmholtz.conditions("x'' = -c*x'/m", forces={"x": "-c*x'"})
    g, unit = (sp.Symbol(name) for name in shown.unknowns)
    (condition,) = shown.conditions.values()
    assert condition.subs({g: sp.Symbol("m"), unit: 1}).doit() == 0 != condition.subs({g: 1, unit: 1}).doit()


def test_a_constructed_lagrangian_that_is_wrong_fails_its_check():
    question = Question.of(read_problem("x'' = -x"))
    wrong = Witness(question.space.field(sp.Symbol("x_dot") ** 2))
    assert not question.accepts(wrong, guessed=True)
    with pytest.raises(CheckFailed):
        question.accepts(wrong)


def test_the_three_kinds_of_failure_are_told_apart(caplog):
    with caplog.at_level(logging.DEBUG, "helmholtz"):
        for failure in Undecided, TooLarge, CheckFailed:
            with attempt("a step"):
                raise failure("why")
    assert [message.split(": ")[1] for message in caplog.messages] == ["does not apply", "too large", "check failed"]
    assert [record.levelno for record in caplog.records] == [logging.DEBUG, logging.DEBUG, logging.ERROR]
    caplog.clear()
