"""The result of `solve`, and how an answer in field elements becomes one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sympy import Add, Basic, Expr, ImmutableMatrix, Mul, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.tidy import tidy
from helmholtz.api.jobs.common import assumptions, generic, reactions, shown_matrix
from helmholtz.api.result import Result, SystemView
from helmholtz.formats.document import Block, Formula, Heading, Paragraph, listed
from helmholtz.inverse.answer import Answer, Sentence, Witness
from helmholtz.inverse.written import is_euler_lagrange_as_written
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import k_matrix, restricted_hessian
from helmholtz.mechanics.problem import Problem

LARGEST_SHOWN = 6  # rows of a Hessian in the text, and of a determinant whose factors are named


@dataclass(frozen=True, kw_only=True)
class Solution(Result):
    """Verified Lagrangians. `hessians`, `dissipations` and `lagrange_multipliers` run parallel to `lagrangians`."""

    verdict: str
    reason: str
    class_: str
    freedom: Mapping[str, int] | None
    certificate: Mapping[str, Any] | None
    as_written: bool
    lagrangians: tuple[Expr, ...] = ()
    hessians: tuple[ImmutableMatrix, ...] = ()
    dissipation: Expr | None = None  # of the first Lagrangian
    dissipations: tuple[Expr, ...] = ()
    lagrange_multipliers: tuple[Mapping[str, Expr], ...] = ()
    family: Expr | None = None
    family_dissipation: Expr | None = None
    family_constants: tuple[Symbol, ...] = ()
    remarks: tuple[Sentence, ...] = ()

    def document(self) -> Iterator[Block]:
        yield Heading(f"Verdict: {self.verdict}")
        yield Paragraph(self.reason)
        for k, lagrangian in enumerate(self.lagrangians):
            index = f"_{k + 1}" * (len(self.lagrangians) > 1)
            yield Heading("Alternative Lagrangian, verified" if k else "Lagrangian, verified")
            yield Formula(f"L{index}", lagrangian)
            if self.dissipations:
                yield Formula(f"D{index}", self.dissipations[k])
            if self.hessians[k].rows <= LARGEST_SHOWN:
                g = self.hessians[k]
                yield Formula(f"g{index}", g if g.rows > 1 else g[0], "Hessian")
            for z, value in self.lagrange_multipliers[k].items() if self.lagrange_multipliers else ():
                yield Formula(f"lambda_{z}", value, "Lagrange multiplier")
        if self.family is not None:
            yield Heading("Family, verified")
            yield Formula("L", self.family)
            if self.family_dissipation is not None:
                yield Formula("D", self.family_dissipation)
            yield Paragraph("for any ", *listed(self.family_constants), " that keep it regular.")
        yield from (Paragraph(*remark) for remark in self.remarks)


@dataclass
class Presenter:
    """Turns each answer to one problem into a `Solution`. Answers share witnesses, so each is tidied once."""

    problem: Problem
    dynamics: Dynamics
    system: SystemView
    _tidied: list[tuple[Element, Expr]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.space = self.dynamics.sode.space
        self.as_written = not self.problem.equations or is_euler_lagrange_as_written(self.dynamics)

    def __call__(self, answer: Answer, **more: Any) -> Solution:
        decision, witnesses, family = answer.decision, answer.witnesses, answer.family
        kind = "dissipative" if self.problem.options.dissipative else "variational"
        dissipations = [self.shown(w.dissipation or self.space.field.zero) for w in witnesses if kind == "dissipative"]
        if family:
            general = family.witness
            more["family"], more["family_constants"] = (
                self._linear(general.lagrangian, family.constants),
                family.constants,
            )
            if general.dissipation is not None:
                more["family_dissipation"] = self._linear(general.dissipation, family.constants)
        return Solution(
            system=self.system,
            verdict={True: kind, False: f"not-{kind}", None: "unknown"}[decision.exists],
            reason=decision.reason,
            class_=decision.class_,
            freedom=decision.freedom,
            certificate=decision.certificate,
            as_written=self.as_written,
            lagrangians=tuple(self.shown(w.lagrangian) for w in witnesses),
            hessians=tuple(shown_matrix(restricted_hessian(self.space, w.lagrangian)) for w in witnesses),
            dissipation=dissipations[0] if dissipations else None,
            dissipations=tuple(dissipations),
            lagrange_multipliers=tuple(reactions(self.dynamics, w) for w in witnesses if self.space.psi),
            remarks=answer.remarks,
            assumptions=(*self._assumptions(answer), *generic(self.problem)),
            **more,
        )

    def shown(self, x: Element) -> Expr:
        for known, expr in self._tidied:
            if known is x:
                return expr
        self._tidied.append((x, tidy(x, self.space.velocities)))
        return self._tidied[-1][1]

    def _linear(self, x: Element, constants: tuple[Symbol, ...]) -> Expr:
        """Each free constant times its own tidy part."""
        parts = [(c, x.diff(c)) for c in constants]
        rest = x - x.field.dot((x.field(c), part) for c, part in parts)
        return Add(self.shown(rest), *(Mul(c, self.shown(part)) for c, part in parts))

    def _assumptions(self, answer: Answer) -> list[Basic]:
        witnesses = [*answer.witnesses, *([answer.family.witness] if answer.family else [])]
        elements = [x for w in witnesses for x in (w.lagrangian, w.dissipation) if x is not None]
        nonzero = [f for w in answer.witnesses[:1] for f in self._constants_of_regularity(w)]
        return assumptions(self.space.field, elements, nonzero)

    def _constants_of_regularity(self, witness: Witness) -> list[Element]:
        """The factors of the determinants that hold parameters only: where one vanishes, L is singular everywhere."""
        factors: list[Element] = []
        if len(self.space.coordinates) <= LARGEST_SHOWN and self.problem.parameters:
            for matrix in (restricted_hessian, k_matrix)[: 1 + bool(self.space.psi)]:
                with self.space.field.limited(2000):
                    factors += [f for f, _ in determinant(matrix(self.space, witness.lagrangian)).factors()[1]]
        return [f for f in factors if f.symbols.isdisjoint(self.space.unconstrained().variables)]
