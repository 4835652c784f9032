"""What is claimed of multipliers: that a matrix is one, and that some of them are all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from math import comb

import numpy as np
from sympy import Expr, Function, ImmutableMatrix, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, constant_factor, is_regular
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Readings
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically
from helmholtz.claims.writing import Writer, expanded
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.inverse.answer import General
from helmholtz.inverse.claims.lagrangians import equations_of
from helmholtz.inverse.claims.verdict import conditions_of, has_firm_freedom
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.formulations.helmholtz import Helmholtz
from helmholtz.inverse.general import has_regular_member, pointwise_rank
from helmholtz.inverse.multiplier import helmholtz_conditions
from helmholtz.inverse.preferences import starting_as_typed
from helmholtz.inverse.question import Question
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Solution
from helmholtz.pde.verdict import Decision


@dataclass(frozen=True, eq=False)
class IsMultiplier(Claim[ImmutableMatrix]):
    """Of a free system, and regular."""

    question: Question
    g: Array

    def holds(self) -> bool:
        return _is_multiplier(self.question, self.g) and is_regular(self.g)

    def role(self) -> str:
        return "multiplier"

    def statement(self, write: Writer) -> ImmutableMatrix:
        return write.matrix(self.g / constant_factor(self.g, self.question.space.variables))

    def subject(self) -> Iterable[Element]:
        return self.g.flat


@dataclass(frozen=True, eq=False)
class IsGeneral(Claim[Fields]):
    """The sum is a multiplier for any functions, and regular for most. It may also be all of the freedom."""

    question: Question
    general: General
    decision: Decision

    def holds(self) -> bool:
        multiples = (g * f for g, arguments in self.general.terms for f in (1, *arguments))
        are_multipliers = all(_is_multiplier(self.question, g) for g in multiples)
        return are_multipliers and has_regular_member([g for g, _ in self.general.terms])

    def is_whole(self) -> bool:
        """Whether it has as many jets as the multipliers have, at every order.

        With matrices that are independent at a point, each function of m integrals has (m + k choose k) of order k.
        Both counts are polynomials in k, of a degree that the number of variables bounds.
        """
        terms, state = self.general.terms, OnSheet.of(self.question.system)
        if pointwise_rank([g for g, _ in terms]) < len(terms) or any(state.rank(fs) < len(fs) for _, fs in terms):
            return False
        if not self.decision.is_proved() or not (freedom := self.decision.freedom):
            return False
        if "involutive_at" not in (certificate := self.decision.certificate or {}):
            return len(terms[0][0]) == 1 and len(terms[0][1]) == freedom.get("variables")  # every F(I) g, for n = 1
        order, characters = certificate["involutive_at"], certificate["characters"]
        known = certificate["dimensions"][-1][order]
        return all(
            sum(comb(len(arguments) + order + r, order + r) for _, arguments in terms)
            == known + sum(s * (comb(i + r, r) - 1) for i, s in enumerate(characters, 1))
            for r in range(len(characters) + 1)
        )

    def statement(self, write: Writer) -> Fields:
        system = self.question.system
        names, functions, constants = (unused_names(system, stem) for stem in "IFK")
        named: list[tuple[Element, Symbol]] = []
        terms: list[tuple[Expr, ImmutableMatrix]] = []
        for g, arguments in self.general.terms:
            named += [(f, Symbol(next(names))) for f in arguments if not any(f is old for old, _ in named)]
            symbols = [name for f in arguments for old, name in named if f is old]
            weight = Function(next(functions))(*symbols) if symbols else Symbol(next(constants))
            terms.append((weight, write.matrix(g / constant_factor(g, system.space.variables))))
        n = len(system.space.free)
        return {
            "multiplier": ImmutableMatrix(n, n, lambda a, b: write.combination((w, g[a, b]) for w, g in terms)),
            "integrals": write.table({name: f for f, name in named}, system.space.velocities),
            "whole": self.is_whole(),
        }

    def denials(self, statement: Fields) -> Collection[str]:
        return ["whole"] if statement["whole"] else []

    def is_firm(self, readings: Readings) -> bool:
        return has_firm_freedom(self.decision, readings)


@dataclass(frozen=True, eq=False)
class IsBasis(Claim[Fields]):
    """Of the multipliers that are polynomials up to a degree, times the seeds. `ansatz.solve` proves it complete."""

    problem: Problem
    posed: OnMultiplier
    seeds: Sequence[Solution]
    degree: int
    lower: "IsBasis | None" = None  # for a lower degree

    @cached_property
    def has_all(self) -> bool:
        """Of any degree. If the hierarchy leaves one function, a regular multiplier is unique: see `with_witness`."""
        hierarchy = self.posed.hierarchy if type(self.posed) is Helmholtz else None
        if hierarchy is None or not len(self.solutions) == hierarchy.rank <= 1:
            return False
        return all(is_regular(self.posed.multiplier.at(g)) for g in self.solutions)

    @cached_property
    def solutions(self) -> Sequence[Solution]:
        if self.lower and self.lower.has_all:
            return self.lower.solutions
        pde = self.posed.pde
        generators = list(map(pde.field.generator, self.posed.multiplier.variables))
        found = ansatz.solve(pde, trials.polynomials(pde, self.seeds, generators, self.degree))
        return ansatz.independent(pde, found) if self.problem.options.factors else found

    @cached_property
    def basis(self) -> Sequence[Solution]:
        return starting_as_typed(self.posed.system, self.posed.multiplier, self.posed.pde, self.solutions)

    def holds(self) -> bool:
        return len(self.basis) == len(self.solutions) and all(map(self.posed.pde.is_solved_by, self.basis))

    def statement(self, write: Writer) -> Fields:
        matrices = tuple(write.matrix(self.posed.multiplier.at(g), expanded) for g in self.basis)
        return {"basis": matrices, "degree": self.degree, "class_": self.posed.question.in_words()}

    def subject(self) -> Iterable[Element]:
        return equations_of(self.posed.system)

    def region(self) -> Region:
        return generically(self.problem)

    def denials(self, statement: Fields) -> Collection[str]:
        return ["complete"]

    def is_firm(self, readings: Readings) -> bool:
        from helmholtz.pde.firmness import has_firm_polynomials

        with conditions_of(map(for_all_multipliers, readings.problems)) as (pde, *moved):
            return not self.problem.options.factors and has_firm_polynomials(pde, moved, self.degree, len(self.basis))


def for_all_multipliers(problem: Problem) -> Question:
    """One that is given, by a metric or a two-form, is left aside."""
    question = Question.of(problem)
    class_ = replace(question.class_, metric=None, homogeneous=None)
    return replace(question, class_=class_, two_form=None, as_typed=False)


def unused_names(system: System, stem: str, first: int = 1) -> Iterator[str]:
    """The stem with a number, or for 0 alone."""
    taken = {getattr(x, "name", "") for g in system.field.ring.generators for x in (g.expr, g.expr.func)}
    return (name for k in count(first) if (name := f"{stem}{k or ''}") not in taken)


def _is_multiplier(question: Question, g: Array) -> bool:
    is_in_class = not np.any(g - g.T) and question.class_.admits_hessian(g)
    return is_in_class and not any(helmholtz_conditions(question.system, g).values())
