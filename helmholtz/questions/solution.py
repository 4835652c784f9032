"""The result of `solve`, and how an answer in field elements becomes one."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sympy import Add, Basic, Expr, ImmutableMatrix, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import constant_factor
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.sums import in_sums, sum_of
from helmholtz.inverse.answer import Answer, Witness
from helmholtz.inverse.claims import constants_of_regularity, elements_of
from helmholtz.inverse.question import Question
from helmholtz.inverse.unintegrated import by_quadrature
from helmholtz.inverse.written import is_euler_lagrange_as_written
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.mechanics.problem import Problem
from helmholtz.pde import box
from helmholtz.questions.alternatives import (
    GeneralSolution,
    conserved_roots,
    described_pairs,
    general_solution,
    pair_integrals,
    with_names,
)
from helmholtz.questions.common import Judged, reactions, shown_matrix, stated
from helmholtz.questions.legacy import LOCAL, assumptions, between_limits, generic, off_jumps
from helmholtz.results.system import SystemView
from helmholtz.views.answers.system import convention
from helmholtz.views.checks import described
from helmholtz.views.document import Block, Details, Formula, Heading, Items, Paragraph, listed, numbered

LARGEST_SHOWN = 6  # rows of a Hessian in the text
LONGEST_FIT = 12  # terms of a fitted formula that is printed unasked
_AS_WRITTEN = {
    True: "As written, they already are Euler-Lagrange equations.",
    False: "As written they are not Euler-Lagrange equations: they must first be rescaled or combined.",
}


@dataclass(frozen=True)
class Approximate:
    """A floating-point Lagrangian, and its largest error of acceleration at fresh points of the box."""

    lagrangian: Expr
    dissipation: Expr | None
    box: Mapping[str, tuple[Expr, Expr]]
    error: float

    def document(self) -> Iterator[Block]:
        yield Heading("Approximate Lagrangian (least squares, floating point)")
        for name, fitted in ("L", self.lagrangian), ("D", self.dissipation):
            if fitted is not None and (count := len(Add.make_args(fitted))) > LONGEST_FIT:
                yield Paragraph(f"{name} is a sum of {count} terms, which `--verbose` and `--json` give.")
                yield Details(Formula(name, fitted))
            elif fitted is not None:
                yield Formula(name, fitted)
        where = box.edges({Symbol(x): ends for x, ends in self.box.items()})
        yield Paragraph(
            f"Its largest error of acceleration is {self.error:.1e} at fresh points with ", *listed(where), "."
        )
        yield Paragraph("A small error on a box does not show that an exact Lagrangian exists.")


@dataclass(frozen=True)
class Definiteness:
    """Whether the multipliers named by `among` hold a positive-definite one; None if that is open."""

    exists: bool | None
    proved: bool  # false if it was only sampled, or holds under conditions that the remarks give
    among: str


@dataclass(frozen=True)
class DissipativeForm:
    lagrangian: Expr
    dissipation: Expr
    assumptions: tuple[Basic, ...] = ()  # beyond those of the answer


@dataclass(frozen=True, kw_only=True)
class Solution(Judged):
    """Verified Lagrangians. `hessians`, `dissipations` and `lagrange_multipliers` run parallel to `lagrangians`."""

    as_written: bool | None  # None if that is known only on each side of an abs or a sign
    lagrangians: tuple[Expr, ...] = ()
    hessians: tuple[ImmutableMatrix, ...] = ()
    dissipation: Expr | None = None  # of the first Lagrangian
    dissipations: tuple[Expr, ...] = ()
    lagrange_multipliers: tuple[Mapping[str, Expr], ...] = ()
    family: Expr | None = None
    family_dissipation: Expr | None = None
    family_constants: tuple[Symbol, ...] = ()
    general: GeneralSolution | None = None
    pair_integrals: Mapping[str, tuple[Expr, ...]] = field(default_factory=dict)  # keyed "i,j", counted from 1
    names: Mapping[str, Expr] = field(default_factory=dict)  # that the text gives to long parts of the Lagrangians
    multiplier: ImmutableMatrix | None = None  # a regular one, where no Lagrangian could be written
    remarks: tuple[str, ...] = ()
    positive: Definiteness | None = None
    dissipative_form: DissipativeForm | None = None  # offered beside a plain answer that is not T - V
    approximate: Approximate | None = None
    cross_checks: tuple[Any, ...] = ()
    _wanted: int = 1  # how many Lagrangians were asked for

    def listing(self) -> tuple[Expr, ...] | None:
        is_short = self._wanted > max(1, len(self.lagrangians))
        return self.lagrangians if is_short and not self.is_no() else None

    def document(self) -> Iterator[Block]:
        yield from super().document()
        if (
            self.verdict == "variational"
            and not (self.system.constraints or self.system.rates or self.system.forces)
            and self.as_written is not None
        ):
            yield Paragraph(_AS_WRITTEN[self.as_written])
        if self.verdict in ("variational", "dissipative") and not (self.lagrangians or self.positive):
            yield Paragraph("No closed form was found.")
        if self.multiplier is not None:
            yield Formula("g", self.multiplier, "a multiplier; it could not be integrated")
        yield from map(self._abbreviated, self._lagrangians())
        yield from (Formula(Symbol(name), value, "conserved") for name, value in self.names.items())
        yield from map(self._abbreviated, self.general.document() if self.general else ())
        yield from map(self._abbreviated, described_pairs(self.pair_integrals))
        if self._has_more():
            yield Paragraph(f"There are more; `--at-least {len(self.lagrangians) + 1}` looks for them.")
        if self.remarks:
            yield Heading("Remarks")
            yield Items([Paragraph(remark) for remark in self.remarks])
        if form := self.dissipative_form:
            yield Heading("With a dissipation function, verified")
            yield from (Formula("L", form.lagrangian), Formula("D", form.dissipation, convention(self.system)))
            if form.assumptions:
                yield Paragraph("where ", *listed(form.assumptions, " and "), ".")
        yield from self.approximate.document() if self.approximate else ()
        yield from described(self.cross_checks)

    def confined(self, side: tuple[Basic, ...]) -> "Solution":
        remarks = tuple(f"Where {' and '.join(map(str, side))}: {remark}" for remark in self.remarks)
        return replace(self, remarks=remarks, as_written=None if self.as_written else self.as_written)

    def on_a_root(self) -> "Solution":
        return replace(self, as_written=None if self.as_written is None else False)

    def without_verdict(self, reason: str) -> "Solution":
        return replace(self, verdict="unknown", reason=reason, certificate=None, sides=(), dissipative_form=None)

    def _has_more(self) -> bool:
        freedom = self.freedom or {}
        is_free = self.verdict == "variational" and not (self.system.rates or self.general or self.pair_integrals)
        return is_free and 0 < len(self.lagrangians) < freedom.get("constants", math.inf if freedom else 0)

    def _abbreviated(self, block: Block) -> Block:
        if isinstance(block, Details):
            return Details(*map(self._abbreviated, block.blocks))
        return replace(block, right=with_names(block.right, self.names)) if isinstance(block, Formula) else block

    def _lagrangians(self) -> Iterator[Block]:
        for k, lagrangian in enumerate(self.lagrangians):
            yield Heading("Alternative Lagrangian, verified" if k else "Lagrangian, verified")
            yield Formula(numbered("L", k, len(self.lagrangians)), lagrangian)
            if self.dissipations:
                yield Formula(
                    numbered("D", k, len(self.lagrangians)), self.dissipations[k], "" if k else convention(self.system)
                )
            if self.hessians[k].rows <= LARGEST_SHOWN and not self.system.rates:
                g = self.hessians[k]
                yield Details(Formula(numbered("g", k, len(self.lagrangians)), g if g.rows > 1 else g[0], "Hessian"))
            for z, value in self.lagrange_multipliers[k].items() if self.lagrange_multipliers else ():
                yield Formula(f"lambda_{z}", value, "Lagrange multiplier")
        if self.family is not None:
            yield Heading("Family, verified")
            yield Paragraph("For any ", *listed(self.family_constants), " that keep it regular:")
            yield Formula("L", self.family)
            if self.family_dissipation is not None:
                yield Formula("D", self.family_dissipation)


@dataclass
class Presenter:
    """Turns each answer to one problem into a `Solution`. Answers share witnesses, so each is tidied once."""

    problem: Problem
    question: Question
    system: SystemView
    _tidied: list[tuple[Element, Expr]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.dynamics, self.space = self.question.dynamics, self.question.space
        self.as_written = not self.problem.equations or is_euler_lagrange_as_written(self.dynamics)

    def __call__(self, answer: Answer, **more: Any) -> Solution:
        with self.space.field.tentatively():  # restricting a Lagrangian to the constraints may take signs
            return self._solution(answer, **more)

    def _solution(self, answer: Answer, **more: Any) -> Solution:
        decision, witnesses, family = answer.decision, answer.witnesses, answer.family
        dissipative = self.problem.options.dissipative
        dissipations = [self.dissipation(w) for w in witnesses if dissipative]
        if family:
            parts = list(zip(family.constants, family.parts()))
            rest = family.fixed()
            more["family_constants"] = family.constants
            more["family"] = Add(self.shown(rest.lagrangian), *(c * self.shown(p.lagrangian) for c, p in parts))
            if dissipative and rest.dissipation is not None:
                frictions = (c * self.shown(p.dissipation) for c, p in parts if p.dissipation)
                more["family_dissipation"] = Add(self.shown(rest.dissipation), *frictions)
        sode, lagrangians, hessians = (
            self.dynamics.sode,
            list(map(self.lagrangian, witnesses)),
            list(map(self._hessian, witnesses)),
        )
        if self.problem.options.at_least > 1 and self.question.is_free and not self.dynamics.is_large:
            more |= {"pair_integrals": pair_integrals(sode, witnesses), "names": conserved_roots(sode, witnesses)}
        for g in answer.unintegrated:
            lagrangians += filter(None, [by_quadrature(self.question, g)])
            g = g / constant_factor(g, self.space.variables)
            hessians += [shown_matrix(g)] * len(lagrangians)
            more["multiplier"] = None if lagrangians else shown_matrix(g)
        return Solution(
            general=general_solution(sode, answer.general) if answer.general else None,
            system=self.system,
            class_=self.question.in_words(),
            **stated(decision, dissipative),
            as_written=self.as_written,
            lagrangians=tuple(lagrangians),
            hessians=tuple(hessians),
            dissipation=dissipations[0] if dissipations else None,
            dissipations=tuple(dissipations),
            lagrange_multipliers=tuple(
                reactions(self.dynamics, w) for w in witnesses if self.space.psi and self.space.free
            ),
            remarks=answer.remarks,
            _wanted=self.problem.options.at_least,
            where=off_jumps(self.space, (p.lagrangian for w in answer.shown() for p in w.parts)),
            assumptions=(*self._assumptions(answer), *between_limits(lagrangians), LOCAL, *generic(self.problem)),
            **more,
        )

    def lagrangian(self, witness: Witness) -> Expr:
        return self.shown(*(part.lagrangian for part in witness.parts))

    def dissipation(self, witness: Witness) -> Expr:
        return self.shown(*(part.dissipation or self.space.field.zero for part in witness.parts))

    def _hessian(self, witness: Witness) -> ImmutableMatrix:
        if not self.dynamics.is_large:
            return shown_matrix(restricted_hessian(self.space, witness.lagrangian))
        g = restricted_hessian(self.space, witness.lagrangian)
        upper = shown_matrix(np.triu(g), in_sums).tolist()
        return ImmutableMatrix([[upper[min(a, b)][max(a, b)] for b in range(len(g))] for a in range(len(g))])

    def shown(self, x: Element, *more: Element) -> Expr:
        for known, expr in self._tidied if x else ():
            if known is x:
                return expr
        u = self.space.velocities
        self._tidied.append((x, sum_of(list(filter(None, [x, *more])), u) if self.dynamics.is_large else tidy(x, u)))
        return self._tidied[-1][1]

    def _assumptions(self, answer: Answer) -> list[Basic]:
        elements = [*self.dynamics.sode.data, *self.space.psi.values(), *elements_of(answer.shown())]
        elements += [x for g in answer.unintegrated for x in g.flat]
        nonzero = [f for w in answer.witnesses[:1] for f in constants_of_regularity(self.dynamics, w)]
        return assumptions(self.space.field, elements, nonzero)
