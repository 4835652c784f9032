"""The answers of the verbs refuse what their claims do not state."""

from dataclasses import replace
from importlib import import_module

import pytest
import sympy as sp

from helmholtz.errors import CheckFailed
from helmholtz.reading.problems import read_problem as posed
from helmholtz.results.result import Result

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
