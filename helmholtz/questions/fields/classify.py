"""`classify`: for which values of the unknowns a matrix times the equations is Euler-Lagrange."""

from collections.abc import Iterator
from dataclasses import replace

from helmholtz.errors import InputError
from helmholtz.fields.classify import FieldClassifier
from helmholtz.fields.inquiry import Inquiry
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.classify import Tables, check_unknowns
from helmholtz.questions.fields.posing import consistent, echo
from helmholtz.results.classify import Classification
from helmholtz.results.strata import Splitting
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[Classification | SystemView | str]:
    check_unknowns(problem)
    if problem.options.dissipative:
        raise InputError("`classify` does not take `dissipative` with field equations, or those of higher order")
    system = Inquiry(consistent(problem)).system
    yield (view := echo(system))
    yield Splitting()
    equations = problem.equations or tuple(e.expr() for e in system.equations)
    stated = replace(problem, equations=equations, lagrangian=None, dissipation=None)
    yield from Tables(FieldClassifier(stated), view).results()
