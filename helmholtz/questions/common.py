"""What the jobs share on the way from field elements to results."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Basic

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.question import EVERY_LAGRANGIAN
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.problem import Problem, ddot
from helmholtz.pde.verdict import EXACT, Decision, freedom_in_words
from helmholtz.questions.legacy import Result
from helmholtz.views.document import Block, Details, Heading, Paragraph, sentence

_MEANINGS = {
    "variational": "These equations come from a Lagrangian.",
    "not-variational": "No Lagrangian gives these equations, however they are combined or rescaled.",
    "dissipative": "These equations come from a Lagrangian and a dissipation function.",
    "not-dissipative": "No Lagrangian gives these equations, even with a dissipation function.",
}
_WIDEST = " That includes Lagrangians that depend on the time."


def check_first_order(problem: Problem, typed: Iterable[sp.Expr]) -> None:
    held = sp.Tuple(*typed).free_symbols
    for x in problem.coordinates:
        if ddot(x) in held:
            raise InputError(f"the candidate holds {x}''; it may depend on the time, positions and velocities only")


@dataclass(frozen=True, kw_only=True)
class Judged(Result):
    """A result that states a `Decision`."""

    verdict: str
    reason: str
    class_: str
    freedom: Mapping[str, int] | None
    certificate: Mapping[str, Any] | None

    def document(self) -> Iterator[Block]:
        """What the verdict means; and under details, why."""
        yield Heading(f"Verdict: {self.verdict}")
        if self.verdict == "unknown":
            yield sentence(self.reason)
            return
        among = (
            ""
            if self.class_ in ("", EVERY_LAGRANGIAN, "regular Lagrangians with any dissipation function")
            else f" That is among {self.class_}."
        )
        yield Paragraph(
            _MEANINGS[self.verdict], among or (_WIDEST if self.verdict == "not-variational" else ""), self._count()
        )
        if self.certificate and (error := self.certificate.get("error_probability")):
            yield Paragraph(f"The probability of error is below {error:.0e}.")
        yield Details(sentence(self.reason))

    def _count(self) -> str:
        if not self.freedom:
            return ""
        if "functions" in self.freedom:
            return f" There are infinitely many, which depend on {freedom_in_words(self.freedom)}."
        if (count := self.freedom["constants"]) == 1:
            return " It is unique, up to a constant factor and a total time derivative."
        return f" There are {count} independent ones, up to total time derivatives."


def stated(decision: Decision, dissipative: bool) -> dict[str, Any]:
    """The fields of `Judged`."""
    kind = "dissipative" if dissipative else "variational"
    verdict = {True: kind, False: f"not-{kind}", None: "unknown"}[decision.exists]
    if decision.certificate == EXACT:  # it has no ranks, by which one verdict could be told from another
        decision = replace(decision, certificate={**EXACT, "verdict": verdict})
    return {"verdict": verdict} | {
        key: value for key, value in vars(decision).items() if key not in ("exists", "tests")
    }


def shown_matrix(matrix: Array, show: Callable[[Element], sp.Expr] = brief) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(*matrix.shape, [show(x) if x else sp.S.Zero for x in matrix.flat])


def reactions(dynamics: Dynamics, witness: Witness) -> dict[str, sp.Expr]:
    """The Lagrange multiplier of each constraint, by dependent coordinate."""
    return {z.name: brief(x, dynamics.sode.space.velocities) for z, x in witness.lagrange_multipliers(dynamics).items()}


def pointer_to_classify(problem: Problem) -> list[str]:
    names = ",".join(x.name for x in (problem.unknowns or problem.parameters)[:4])
    return [f"`classify --unknowns {names}` finds the special values"] if names and not problem.is_first_order else []


def assumed_of_unknowns(problem: Problem) -> list[Basic]:
    return [r for r in problem.assume if r.free_symbols & set(problem.unknowns)]


def is_excluded(problem: Problem, values: Mapping[sp.Expr, sp.Expr]) -> bool:
    """Whether these values of the unknowns plainly break `assume`, given the constants that it makes positive."""
    strict = (r for r in problem.assume if isinstance(r, sp.Gt | sp.Lt))
    signs = {r.gts: sp.Dummy(positive=True) for r in strict if r.gts.is_Symbol and r.lts.is_nonnegative}
    differences = ((r.func, (r.lhs - r.rhs).xreplace(values).xreplace(signs)) for r in assumed_of_unknowns(problem))
    return any(x.is_real is False or x is sp.nan or compare(x, 0) is sp.S.false for compare, x in differences)


def check_coefficients(degree: int, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"degree {degree} needs {count} coefficients, past the limit of {most}; "
            "lower `degree`, or restrict `variables` or `shape`"
        )
