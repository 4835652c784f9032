"""What `solve` claims beside its verdict and its Lagrangians."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, S

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import brief
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Nonzero, Readings, stays_nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import off_jumps
from helmholtz.claims.writing import Form, Writer
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.inverse.answer import Family, Witness
from helmholtz.inverse.claims.lagrangians import IsLagrangian
from helmholtz.inverse.question import Question
from helmholtz.inverse.treatment import treatment
from helmholtz.inverse.written import asymmetries, is_euler_lagrange_as_written, worst_asymmetries
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import Decision

MOST_REREAD = 200  # equations; reading a thousand again with moved digits takes a third of all the time


@dataclass(frozen=True, eq=False)
class AsWritten(Claim[Fields]):
    """Whether the equations are self-adjoint as they stand."""

    problem: Problem
    question: Question
    decision: Decision

    @cached_property
    def is_so(self) -> bool | None:
        if self.problem.options.paths:
            return None
        is_from_lagrangian_alone = not (self.problem.equations or self.problem.dissipation)
        return is_from_lagrangian_alone or is_euler_lagrange_as_written(self.question.system)

    def holds(self) -> bool:
        """If they are, nothing can obstruct a Lagrangian."""
        is_widest = bool(self.problem.equations) and self.question.is_free and self.question.in_words().is_everything
        return not (self.is_so and is_widest and self.decision.exists is False)

    def statement(self, write: Writer) -> Fields:
        return {"as_written": self.is_so}

    def denials(self, statement: Fields) -> Collection[str]:
        is_implied = self.decision.exists is False or self.question.space.psi
        return ["as_written"] if self.is_so is False and not is_implied else []

    def is_firm(self, readings: Readings) -> bool:
        """Without an asymmetry, it is a jump of the Lagrangian that is denied."""
        by_signs: Iterable[Sequence[Nonzero]]
        if len(self.question.space.free) > MOST_REREAD:
            by_signs = worst_asymmetries(self.question.system, self.problem.equations, readings.moves)
        else:
            by_signs = zip(*(asymmetries(Question.of(problem).system) for problem in readings.problems))
        return all(not found[0] or stays_nonzero(found) for found in by_signs)


@dataclass(frozen=True, eq=False, kw_only=True)
class IsQuadrature(IsLagrangian):
    """A Lagrangian that was written for a reader first. The witness is what that formula reads back as."""

    formula: Expr

    def _lagrangian(self, write: Writer) -> Expr:
        return write.as_(self.formula, self.witness.lagrangian)


@dataclass(frozen=True, eq=False)
class IsFamily(Claim[Fields]):
    """Each member gives the motion, and most are regular."""

    question: Question
    family: Family

    def holds(self) -> bool:
        parts = (x for part in self._parts for x in (part.lagrangian, part.dissipation) if x)
        is_linear = all(x.symbols.isdisjoint(self.family.constants) for x in parts)
        return is_linear and self.question.accepts(self.family.witness, guessed=True)

    def statement(self, write: Writer) -> Fields:
        weights, members = [S.One, *self.family.constants], [self.family.fixed(), *self._parts]
        has_friction = self.question.options.dissipative and members[0].dissipation is not None

        def total(terms: Iterable[Element | None]) -> Expr:
            treated = treatment(self.question.system)
            return write.combination((c, treated.write_sum(write, [x])) for c, x in zip(weights, terms) if x)

        return {
            "family": total(w.lagrangian for w in members),
            "family_dissipation": total(w.dissipation for w in members) if has_friction else None,
            "family_constants": self.family.constants,
        }

    def region(self) -> Region:
        return off_jumps(self.question.space, [self.family.witness.lagrangian])

    @cached_property
    def _parts(self) -> list[Witness]:
        return self.family.parts()


@dataclass(frozen=True, eq=False)
class AreConserved(Claim[tuple[Expr, ...]]):
    """Those of the candidates that are first integrals, and independent of the earlier ones."""

    state: OnSheet
    candidates: Sequence[Element]
    form: Form = brief

    @cached_property
    def kept(self) -> list[Element]:
        conserved = list(filter(self.state.is_integral, self.candidates))
        ranks = [self.state.rank(conserved[:k]) for k in range(len(conserved) + 1)]
        return [f for k, f in enumerate(conserved) if ranks[k + 1] > ranks[k]]

    def holds(self) -> bool:
        return self.state.rank(self.kept) == len(self.kept)

    def role(self) -> str:
        return "integrals"

    def statement(self, write: Writer) -> tuple[Expr, ...]:
        return tuple(write.aside(f, self.state.speeds, self.form) for f in self.kept)
