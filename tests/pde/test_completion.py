"""Exact completion against jets at random points, which share no code with it."""

import pytest

import helmholtz
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question
from helmholtz.pde.completion import Completion

NAMES = ["henon-heiles", "henneaux-shepley-kepler", "douglas-iv", "damped-gyroscopic-oscillator", "lie-group-a3-5"]


@pytest.mark.parametrize("name", NAMES)
def test_verdict_and_freedom(name):
    problem = helmholtz.load(f"free/{name}")
    completion = Completion(formulate(Question.of(problem)).pde, lambda x: x, lambda _: 0)
    decided = helmholtz.decide(problem)
    assert completion.is_regular() == (decided.verdict == "variational")
    assert decided.freedom is None or completion.freedom() == decided.freedom
