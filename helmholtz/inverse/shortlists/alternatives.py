"""For the free problem: all multipliers found so far, and the Lagrangians of their regular combinations."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.inverse.answer import Family, Witness, free_constants
from helmholtz.inverse.choose import Rank, is_locally_positive, rank, regular_members
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import Method
from helmholtz.inverse.preferences import preferred_members
from helmholtz.inverse.reasons import Recovery
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.mechanics.lagrangian import discontinuities, restricted_hessian
from helmholtz.pde import ansatz
from helmholtz.pde.system import Solution
from helmholtz.pde.verdict import Decision

MOST_SHOWN = 5  # Lagrangians, chosen from twice as many
MOST_CONSTANTS = 10  # in the family, unless all are wanted
SLACK, LONGER_BY = 30, 3  # an alternative is shown if it has at most SLACK + LONGER_BY times the shortest's terms
LONGEST_HESSIAN = 100  # terms, for an alternative that is not quadratic: each such matrix takes a second to write
# Bounds on integrating a multiplier in the velocities, which can be very hard: the work for a first Lagrangian
# and for an alternative, and the terms of a fraction.
FIRST_WORK, LATER_WORK, MOST_TERMS = 2_000_000, 100_000, 3000


class Alternatives(Shortlist):
    def __init__(self, posed: Formulation) -> None:
        super().__init__(posed)
        options = self.question.options
        self.wants_all = options.degree is not None or options.positive or options.sparse
        self.wanted, self.most = options.at_least, max(MOST_SHOWN, options.at_least)
        self.basis: list[Solution] = []  # singular ones too
        self._tried: list[Solution] = []
        self._ranks: dict[int, Rank] = {}  # of the witnesses, which stay alive

    @property
    def is_satisfied(self) -> bool:
        return any(self._will_do(witness.lagrangian) for witness in self.witnesses)

    def wants(self, method: Method, decision: Decision) -> bool:
        is_complete = len(self.basis) == (decision.freedom or {}).get("constants")
        if method.on_request or (method.adds_on_request and self.is_satisfied):
            return not is_complete and self.wanted > 1 and len(self.witnesses) < self.wanted
        return not is_complete and (method.finds_alternatives or not self.is_satisfied)

    def add(self, solutions: Sequence[Solution], method: Method) -> Iterator[None]:
        pde, old = self.posed.searched, self.basis
        self.basis = ansatz.independent(pde, [*old, *solutions])
        if not (new := self.basis[len(old) :]):
            return
        # If nothing found earlier could be integrated, do not let it into the new members.
        order = [*new, *old] if self._tried and not self.is_satisfied else self.basis
        preferred = [] if self._tried else preferred_members(self.question.system, pde, order)
        for member in islice(chain(preferred, regular_members(pde, order)), len(preferred) + 2 * self.most):
            if len(self.witnesses) >= 2 * self.most:
                break
            if len(ansatz.independent(pde, [*self._tried, member])) > len(self._tried):
                self._tried.append(member)
                with attempt("the check of a Lagrangian"):
                    if (witness := self._recovered(member)) and self.question.accepts(witness):
                        self.witnesses.append(witness)
                        yield
                    elif witness is None:
                        self.unintegrated.append(member)

    def best(self) -> tuple[Witness, ...]:
        ranked = sorted(self.witnesses, key=self._rank)
        if self.wanted > 1:
            ranked[1:] = sorted(ranked[1:], key=lambda w: w.lagrangian.size)
        others = (w for k, w in enumerate(ranked[1:], 1) if k < self.wanted or self._is_worth_showing(w))
        return (*ranked[:1], *others)[: self.most]

    def _rank(self, witness: Witness) -> Rank:
        if id(witness) not in self._ranks:
            self._ranks[id(witness)] = rank(self.space, witness.lagrangian, self.question.system.mass)
        return self._ranks[id(witness)]

    def _is_worth_showing(self, alternative: Witness) -> bool:
        own = self._rank(alternative)
        is_long = own.is_not_quadratic and own.hessian_terms > LONGEST_HESSIAN
        return self._is_readable(alternative.lagrangian) and (self.wants_all or not is_long)

    def family(self) -> Family | None:
        """The general member of what was found, or of its simplest part and a regular member."""
        basis, field = self.basis if self.witnesses else [], self.space.field
        if not self.wants_all:
            pde, basis = self.posed.searched, basis[:MOST_CONSTANTS]
            if basis and not next(regular_members(pde, basis), None):
                basis = ansatz.independent(pde, [*basis[:-2], *self._tried[:2]])
        parts = [w.lagrangian for w in map(self._recovered, basis) if w and self._is_readable(w.lagrangian)]
        if len(parts := list(filter(self.question.class_.admits, parts))) < 2:
            return None
        constants = free_constants(field, len(parts))
        general = Witness(field.dot(zip(map(field, constants), parts)))
        with attempt("the check of a family"):
            return Family(general, constants) if self.question.accepts(general) else None
        return None

    def _is_readable(self, alternative: Element) -> bool:
        if discontinuities(self.space, alternative):
            return False  # sign(x)*L is no news
        shortest = min(w.lagrangian.size for w in self.witnesses)
        return self.wants_all or alternative.size <= SLACK + LONGER_BY * shortest

    def _will_do(self, lagrangian: Element) -> bool:
        """An unevaluated integral over a velocity is a last resort."""
        if any(g.is_integral and g.symbols & set(self.space.velocities) for g in lagrangian.generators):
            return False
        return not self.question.options.positive or is_locally_positive(restricted_hessian(self.space, lagrangian))

    def _recovered(self, solution: Solution) -> Witness | None:
        field, entries = self.space.field, solution.values()
        moving = [g for entry in entries for g in entry.generators if g.symbols & set(self.space.velocities)]
        with self.posed.search.attempt(Recovery()), ExitStack() as bounds:
            if any(g.kind != "symbol" for g in moving) or (moving and any(entry.denominator for entry in entries)):
                bounds.enter_context(field.limited(MOST_TERMS))
                bounds.enter_context(
                    field.working(
                        LATER_WORK if self.is_satisfied and len(self.witnesses) >= self.wanted else FIRST_WORK
                    )
                )
            return self.posed.recover(solution, self.question)
        return None
