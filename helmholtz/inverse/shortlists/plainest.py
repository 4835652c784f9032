"""Under constraints: the plainest Lagrangian of a space, and those of the others that really differ from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice

from helmholtz.algebra.element import Element
from helmholtz.inverse.answer import Family, Witness, free_constants
from helmholtz.inverse.choose import is_unit, natural_scale, normalised, stays_definite
from helmholtz.inverse.extension import with_dissipation
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import Method
from helmholtz.inverse.preferences import preferred_spans
from helmholtz.inverse.reasons import Recovery
from helmholtz.inverse.recover import by_parts
from helmholtz.inverse.shortlists import MOST_SHOWN, Shortlist
from helmholtz.inverse.shortlists.descent import Descent
from helmholtz.inverse.shortlists.members import Member
from helmholtz.mechanics.lagrangian import is_regular_lagrangian, restricted_hessian
from helmholtz.pde import ansatz
from helmholtz.pde.verdict import Decision

MOST_CONSTANTS = 7  # in the family, beside the first Lagrangian, unless a degree was asked for
LONGER_BY = 20  # terms by which an alternative may exceed the first Lagrangian
PATIENCE = 4  # spaces that are searched for positive masses, from the first with a Lagrangian


class Plainest(Shortlist):
    def __init__(self, posed: Formulation) -> None:
        super().__init__(posed)
        self._patience = PATIENCE
        self._members: list[Element] = []  # what may be added to the first Lagrangian
        self._others: list[Element] = []  # those of them that make a difference

    def wants(self, method: Method, decision: Decision) -> bool:
        return not self.witnesses or (method.finds_alternatives and self._patience > 0)

    def add(self, solutions: Sequence[Member], method: Method) -> Iterator[None]:
        descent = Descent(self.space, solutions, self.question.is_scaled)
        best, is_physical = descent.plainest()
        if best and (preferred := self._preferred(solutions, is_physical)):
            best, is_physical = preferred
        if best and (is_physical or not self.witnesses) and self._show(best, descent.members):
            self._patience = 0 if is_physical else self._patience
            yield
        self._patience -= bool(self.witnesses)

    def best(self) -> tuple[Witness, ...]:
        return tuple(self.witnesses)

    def family(self) -> Family | None:
        field, is_scaled = self.space.field, self.question.is_scaled
        if not (others := self._others[:MOST_CONSTANTS] if self.question.options.degree is None else self._others):
            return None
        first, names = self.witnesses[0].lagrangian, free_constants(field, len(others) + 1)
        # The members themselves make the shortest family, unless it takes trivial terms to make them regular.
        for parts in [others] if is_scaled else [self._different(self._members)[: len(names)], [first, *others]]:
            general = field.dot(zip(map(field, names), parts)) + (first if is_scaled else 0)
            if is_regular_lagrangian(self.space, general) and (witness := self._verified(general)):
                return Family(witness, names[: len(parts)])
        return None

    def _preferred(self, members: Sequence[Member], must_be_physical: bool) -> tuple[Member, bool] | None:
        """The plainest of those that have the masses as typed, or leave the known forces out; and if it is physical."""
        field, system = self.space.field, self.question.system
        if system.forces is None and is_unit(system.mass):
            return None
        hessians = [restricted_hessian(self.space, m.lagrangian) for m in members]
        for basis in preferred_spans(system, hessians, [m.scale for m in members]):
            zero = Member(field.zero, field.zero)
            sums = [reduce(lambda total, k: total.plus(w[k], members[k]), w, zero) for w in basis]
            best, is_physical = Descent(self.space, sums, self.question.is_scaled).plainest()
            if best and is_physical and not stays_definite(self.space, best.lagrangian):
                wider = members if system.forces is None else sums
                best = self._uncoupled(sums) or self._with_squares(best) or self._uncoupled(wider) or best
            if best and (is_physical or not must_be_physical):
                return best, is_physical
        return None

    def _with_squares(self, member: Member) -> Member | None:
        """Its value on the constraints plus their squares, which has the same masses, if that gives the motion too."""
        space = self.space
        lagrangian = space.restrict(member.lagrangian) + space.field.sum(g * g / 2 for g in space.constraint_functions)
        witness = Witness(lagrangian / member.scale if self.question.is_scaled else lagrangian)
        return Member(lagrangian, member.scale) if self.question.accepts(witness, guessed=True) else None

    def _uncoupled(self, members: Sequence[Member]) -> Member | None:
        best, is_physical = Descent(self.space, members, self.question.is_scaled, uncoupled=True).plainest()
        return best if best and is_physical and stays_definite(self.space, best.lagrangian) else None

    def _show(self, best: Member, members: Sequence[Member]) -> bool:
        system = self.question.system
        best = best.times(1 / best.scale if self.question.is_scaled else natural_scale(system, best.lagrangian))
        if (first := self._verified(best.lagrangian)) is None:
            return False
        short = (m for m in members if m.lagrangian.size <= best.lagrangian.size + LONGER_BY)
        self._members = [normalised(system, x) for m in short if (x := m.plus(-m.scale, best).lagrangian)]
        self.witnesses, self._others = [first], self._different([best.lagrangian, *self._members])[1:]
        if system.forces is not None and not self.space.psi and self.question.options.at_least == 1:
            self._others = []  # they hold a share of the known forces, or of the friction
        for other in self._others[: MOST_SHOWN - 1]:
            sums = (self._verified(best.lagrangian + other * weight) for weight in (1, 2))
            self.witnesses += islice(filter(None, sums), 1)
        return True

    def _different(self, lagrangians: list[Element]) -> list[Element]:
        """Those that are not combinations of earlier ones, total derivatives and terms quadratic in the constraints.

        Such additions are exactly what leaves the momenta's slopes along the constraints and the multipliers alone.
        """
        space, unforced = self.space, replace(self.question.system, forces=None)
        slopes = [restricted_hessian(space, x) @ space.displacements.T for x in lagrangians]
        rows = [[*s.flat, *Witness(x).lagrange_multipliers(unforced).values()] for s, x in zip(slopes, lagrangians)]
        return [lagrangians[k] for k in ansatz.independent_places(space.variables, rows)]

    def _verified(self, lagrangian: Element) -> Witness | None:
        question = self.question
        with self.posed.search.attempt(Recovery()):
            lagrangian = self._regularised(by_parts(self.space.unconstrained(), lagrangian))
            friction = question.options.dissipative
            witness = with_dissipation(question.system, lagrangian) if friction else Witness(lagrangian)
            return witness if question.accepts(witness) else None
        return None

    def _regularised(self, lagrangian: Element) -> Element:
        """Squares of the constraints change neither the motion nor the reactions, and make a k-regular L regular."""
        space, class_ = self.space, self.question.class_
        squares = [g * g / 2 for g in space.constraint_functions]
        sums = [*squares, *(space.field.sum(squares) * weight for weight in range(1, len(squares) + 2))]
        candidates = (lagrangian + term for term in [space.field.zero, *sums])
        return next((x for x in candidates if is_regular_lagrangian(space, x) and class_.admits(x)), lagrangian)
