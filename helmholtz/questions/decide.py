"""`decide`: whether a regular Lagrangian exists, how many there are, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sympy import ImmutableMatrix

from helmholtz.inverse.obstructions.explanation import explain
from helmholtz.inverse.obstructions.spectrum import spectrum
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import SpectralType
from helmholtz.inverse.solve import decisions
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import Decision
from helmholtz.questions.common import Judged, pointer_to_classify, shown_matrix, stated
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import LOCAL, Result, assumptions, generic
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph


@dataclass(frozen=True, kw_only=True)
class Verdict(Judged):
    """A verdict with its grounds. The matrices are given only for unconstrained systems, and only where small."""

    spectral_type: str | None = None  # of the Jacobi endomorphism Phi
    jordan_blocks: tuple[tuple[int, ...], ...] | None = None  # their sizes, for each distinct eigenvalue
    douglas_case: str | None = None
    jacobi: tuple[ImmutableMatrix, ...] = ()  # Phi, nabla Phi, ...
    admissible: tuple[ImmutableMatrix, ...] | None = None  # spans the g that make each g T symmetric
    kernel: ImmutableMatrix | None = None  # a vector that all of `admissible` annihilates

    def document(self) -> Iterator[Block]:
        yield from super().document()
        if self.spectral_type:
            case = f" Douglas's case {self.douglas_case}." if self.douglas_case else ""
            spectrum = Paragraph(f"Spectral type: {self.spectral_type}.{case}")
            yield Details(Heading("Jacobi endomorphism"), spectrum, *self._hierarchy())

    def without_verdict(self, reason: str) -> "Verdict":
        known: dict[str, Any] = {name: getattr(self, name) for name in ("system", "assumptions", "where", "class_")}
        return Verdict(verdict="unknown", reason=reason, freedom=None, certificate=None, **known)

    def _hierarchy(self) -> Iterator[Block]:
        for k, tensor in enumerate(self.jacobi):
            name = "nabla(Phi)" if k == 1 else f"nabla^{k}(Phi)"
            yield Formula(f"Phi_{k}", tensor, name) if k else Formula("Phi", tensor)
        if self.admissible is not None:
            symmetric = f"The product of g with {'each of these' if self.jacobi[1:] else 'Phi'} is symmetric only if"
            spans = "a combination, with functions as coefficients, of" if self.admissible[1:] else "a function times"
            yield Paragraph(f"{symmetric} g is {spans}" if self.admissible else f"{symmetric} g = 0.")
            yield from (Formula(f"G_{k}", g) for k, g in enumerate(self.admissible, 1))
        if self.kernel is not None:
            yield Formula("v", self.kernel, "in the kernel of g")


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    question, options = Question.of(problem), problem.options
    sode = question.dynamics.sode
    yield (system := system_view(problem, sode))
    remarks = [*assumptions(sode.field, [*sode.data, *sode.space.psi.values()]), LOCAL, *generic(problem)]
    remarks += pointer_to_classify(problem)
    if options.positive:
        remarks.append("a yes does not say that a Hessian can be positive definite")
    if problem.two_form:
        question.check_two_form()
    for decision in sode.field.exploring(decisions(question)):
        fields = stated(decision, options.dissipative)
        yield (result := Verdict(system=system, class_=question.in_words(), assumptions=tuple(remarks), **fields))
    if (
        question.is_free
        and not options.homogeneous
        and len(sode.space.free) > 1
        and (found := spectrum(sode, options.seed))
    ):
        result = replace(result, jordan_blocks=found.blocks, douglas_case=found.douglas_case)
        yield replace(result, spectral_type=SpectralType(found.blocks), **_matrices(question.dynamics, decision))


def _matrices(dynamics: Dynamics, decision: Decision) -> dict[str, Any]:
    """The conditions of the hierarchy that the reason names."""
    certificate = decision.certificate or {}
    found = explain(dynamics.sode, certificate.get("level", len(certificate.get("hierarchy", [0])) - 1))
    return {
        "jacobi": tuple(map(shown_matrix, found.tensors)),
        "admissible": None if found.basis is None else tuple(map(shown_matrix, found.basis)),
        "kernel": None if found.kernel is None else shown_matrix(found.kernel[:, None]),
    }
