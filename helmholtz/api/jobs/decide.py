"""`decide`: whether a regular Lagrangian exists, how many there are, and why."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import ImmutableMatrix

from helmholtz.api.jobs.common import (
    LOCAL,
    assumptions,
    generic,
    shown_matrix,
    system_view,
    verdict_blocks,
    verdict_word,
)
from helmholtz.api.result import Result, SystemView
from helmholtz.formats.document import Block, Formula, Heading, Paragraph
from helmholtz.inverse.answer import Decision
from helmholtz.inverse.decide import THOROUGH, decide_free, with_witness
from helmholtz.inverse.explanation import explain
from helmholtz.inverse.spectrum import spectrum
from helmholtz.mechanics.dynamics import Dynamics, dynamics_of
from helmholtz.mechanics.problem import Options, Problem


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    """A verdict with its grounds. The matrices are given only for unconstrained systems, and only where small."""

    verdict: str
    reason: str
    class_: str
    freedom: Mapping[str, int] | None
    certificate: Mapping[str, Any] | None
    spectral_type: str | None = None  # of the Jacobi endomorphism Phi
    jordan_blocks: tuple[tuple[int, ...], ...] | None = None  # their sizes, for each distinct eigenvalue
    douglas_case: str | None = None
    jacobi: tuple[ImmutableMatrix, ...] = ()  # Phi, nabla Phi, ...
    admissible: tuple[ImmutableMatrix, ...] | None = None  # spans the g that make each g T symmetric
    kernel: ImmutableMatrix | None = None  # a vector that all of `admissible` annihilates

    def document(self) -> Iterator[Block]:
        yield from verdict_blocks(self.verdict, self.reason, self.class_, self.freedom, self.certificate)
        if self.spectral_type:
            yield Heading("Jacobi endomorphism")
            case = f" Douglas's case {self.douglas_case}." if self.douglas_case else ""
            yield Paragraph(f"Spectral type: {self.spectral_type}.{case}")
            yield from self._hierarchy()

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
    dynamics, options = dynamics_of(problem), problem.options
    yield (system := system_view(problem, dynamics.sode))
    sode = dynamics.sode
    remarks = [*assumptions(sode.field, [*sode.accelerations, *sode.space.psi.values()]), LOCAL, *generic(problem)]
    if options.positive:
        remarks.append("a yes does not say that a Hessian can be positive definite")
    for decision in decisions(dynamics, options):
        result = Verdict(
            system=system,
            verdict=verdict_word(decision, options.dissipative),
            reason=decision.reason,
            class_=decision.class_,
            freedom=decision.freedom,
            certificate=decision.certificate,
            assumptions=tuple(remarks),
        )
        yield result
    if _is_free(dynamics, options) and len(sode.space.free) > 1 and (found := spectrum(sode, options.seed)):
        result = replace(result, jordan_blocks=found.blocks, douglas_case=found.douglas_case)
        yield replace(result, spectral_type=found.in_words(), **_matrices(dynamics, decision))


def decisions(dynamics: Dynamics, options: Options) -> Iterator[Decision]:
    """Ever better answers to a problem of any kind. The solvers load on use: most questions need none."""
    if _is_free(dynamics, options):
        yield from _free(dynamics, options)
    elif dynamics.sode.space.psi:
        from helmholtz.inverse.constrained import decide_constrained

        yield decide_constrained(dynamics, options)
    elif dynamics.forces is not None:
        from helmholtz.inverse.forced import decide_forced

        yield decide_forced(dynamics, options)
    else:
        from helmholtz.inverse.dissipative import decide_dissipative

        yield decide_dissipative(dynamics, options)


def _free(dynamics: Dynamics, options: Options) -> Iterator[Decision]:
    """Cheapest first: jets with little effort, a constant multiplier, jets with full effort, the whole ladder."""
    yield (decision := decide_free(dynamics, options))
    if decision.exists is None:
        yield (decision := _witnessed(decision, dynamics, replace(options, degree=0)))
    if decision.exists is not False and decision.freedom is None:
        if (thorough := decide_free(dynamics, options, effort=THOROUGH)).freedom or not decision.exists:
            yield (decision := thorough)
        if decision.exists is None:
            yield _witnessed(decision, dynamics, options)


def _witnessed(decision: Decision, dynamics: Dynamics, options: Options) -> Decision:
    from helmholtz.inverse.free import Search

    found = any(True for _ in Search(dynamics, options).climb())
    return with_witness(decision, dynamics.sode, options) if found else decision


def _is_free(dynamics: Dynamics, options: Options) -> bool:
    return not (dynamics.sode.space.psi or options.dissipative) and dynamics.forces is None


def _matrices(dynamics: Dynamics, decision: Decision) -> dict[str, Any]:
    """The conditions of the hierarchy that the reason names."""
    certificate = decision.certificate or {}
    found = explain(dynamics.sode, certificate.get("level", len(certificate.get("hierarchy", [0])) - 1))
    return {
        "jacobi": tuple(map(shown_matrix, found.tensors)),
        "admissible": None if found.basis is None else tuple(map(shown_matrix, found.basis)),
        "kernel": None if found.kernel is None else shown_matrix(found.kernel[:, None]),
    }
