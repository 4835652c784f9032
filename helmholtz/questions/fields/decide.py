"""`decide`: whether a matrix times the equations is Euler-Lagrange, in their fields or in potentials."""

from collections.abc import Iterator

from helmholtz.claims.check import check
from helmholtz.fields.claims.lagrangians import Decided
from helmholtz.fields.inquiry import Inquiry
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.fields.posing import consistent, echo
from helmholtz.results.fields import FieldVerdict
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[FieldVerdict | SystemView]:
    inquiry = Inquiry(consistent(problem), wants_lagrangian=False)
    yield (view := echo(inquiry.system))
    for answer in inquiry.answers():
        decided = check(Decided(inquiry.system, answer))
        abandoned = () if answer.decision.exists else inquiry.abandoned
        yield FieldVerdict(system=view, **decided.statement, abandoned=abandoned, _claims=(decided,))
