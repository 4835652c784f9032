"""What is claimed of the Lagrangians of many members of a family at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.locus import Locus
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.region import Region
from helmholtz.claims.validity import off_jumps, off_poles, where_defined, where_real
from helmholtz.claims.writing import Writer
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.lagrangians import elements_of, equations_of
from helmholtz.inverse.search import Solved
from helmholtz.inverse.treatment import treatment
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.lagrangian import regularity
from helmholtz.mechanics.members import Members
from helmholtz.mechanics.system import System

LONGEST_TIDIED = 40  # terms


@dataclass(frozen=True)
class Shown:
    lagrangian: Expr
    dissipation: Expr | None


@dataclass(frozen=True, eq=False)
class GivesMembers(Claim[Shown]):
    """Written in the unknowns, it gives the motion all over the locus, and is regular but for its `failures`."""

    members: Members
    found: Witness  # for `members.problem`, which has one of two roots put in

    @cached_property
    def _posed(self) -> tuple[System, Witness]:
        typed = [self.members.restored(x) for x in elements_of([self.found.whole()])]
        system = plain_system(self.members.with_residual, *typed)
        return system, treatment(system).witness(*typed).whole()

    @cached_property
    def failures(self) -> tuple[list[Locus], list[Element]]:
        """The parts where it is undefined or singular; and what must not vanish besides."""
        system, witness = self._posed
        poles = divisors([*(elements := elements_of([witness])), *inner_arguments(elements)])
        return self.members.failures([*poles, *regularity(system.space, witness.lagrangian)])

    def holds(self) -> bool:
        """One that was found for a root need not serve the other, which is no fault."""
        system, witness = self._posed
        is_exact = not any(self.members.chart(system.field)(x.total()) for x in treatment(system).residuals(witness))
        if not is_exact or any(part.contains(self.members.locus) for part in self.failures[0]):
            raise Undecided("a Lagrangian could not be written for both roots")
        return True

    def statement(self, write: Writer) -> Shown:
        system, witness = self._posed
        lagrangian, *friction = (write.aside(x, system.space.velocities, tidy) for x in elements_of([witness]))
        return Shown(lagrangian, friction[0] if friction else None)

    def region(self) -> Region:
        system, witness = self._posed
        smooth = Region.only(*off_jumps(system.space, [witness.lagrangian]).where)
        elements = elements_of([witness])
        finite = off_poles(elements, equations_of(system), system.space.unconstrained().variables)
        return where_real(elements) & finite & where_defined([], self.failures[1]) & smooth


@dataclass(frozen=True, eq=False)
class HasValues(Claim[Fields]):
    """These formulas give a locus, which was not found to be empty."""

    locus: Locus

    def holds(self) -> bool:
        return not self.locus.is_empty

    def statement(self, write: Writer) -> Fields:
        locus = self.locus
        return {
            "values": write.table({x: locus.values[x] for x in sorted(locus.values, key=str)}, form=tidy),
            "nonzero": tuple(write.aside(f, form=tidy) for f in locus.nonzero),
            "zero": tuple(write.aside(f, form=tidy) for f in locus.residual),
        }


@dataclass(frozen=True, eq=False)
class SolvesBranch(Claim[Fields]):
    """At the values of a branch, each witness gives the motion, is regular, and lies in the class."""

    case: Solved

    def holds(self) -> bool:
        case = self.case
        return len(case.witnesses) <= case.dimension and all(case.question.accepts(w) for w in case.witnesses)

    def statement(self, write: Writer) -> Fields:
        question, witnesses, u = self.case.question, self.case.witnesses, self.case.question.space.velocities
        frictions = tuple(write.aside(w.dissipation, u, _if_short) for w in witnesses if w.dissipation is not None)
        reactions = (w.lagrange_multipliers(question.system) for w in witnesses if question.space.psi)
        return {
            "dimension": self.case.dimension,
            "lagrangians": tuple(write.aside(w.lagrangian, u, _if_short) for w in witnesses),
            "dissipation": frictions[0] if frictions else None,
            "dissipations": frictions,
            "lagrange_multipliers": tuple(write.table(table, u) for table in reactions),
        }

    def denials(self, statement: Fields) -> Collection[str]:
        return ["dimension"]


def _if_short(x: Element, velocities: Sequence[Symbol]) -> Expr:
    """There may be many branches, so long formulas are left as they are."""
    return tidy(x, velocities) if x.size <= LONGEST_TIDIED else x.expr()
