"""What the remarks on a Lagrangian claim."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Eq, Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Affirmation, Claim
from helmholtz.claims.readings import Readings, stays_nonzero
from helmholtz.claims.writing import Writer
from helmholtz.geometry.jets import dot
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.reasons import EnergyRate, FrictionOffConstraints, Holonomy, NoReactions, Reactions, SolvingFails
from helmholtz.inverse.treatment import treatment
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.nonholonomy import holonomic_count, integrability_defects, singular_locus
from helmholtz.mechanics.system import System


@dataclass(frozen=True, eq=False)
class IsEnergyRate(Affirmation[EnergyRate]):
    """The energy u.dL/du - L changes at this rate along the motion."""

    system: System
    witness: Witness
    rate: Element
    with_sign: Callable[[Expr], EnergyRate] = EnergyRate  # adds what it can prove of the sign

    def holds(self) -> bool:
        return (treatment(self.system).energy_rate(self.witness) - self.rate).is_zero()

    def statement(self, write: Writer) -> EnergyRate:
        return self.with_sign(write.aside(self.rate, self.system.space.free_velocities, tidy))


@dataclass(frozen=True, eq=False)
class GivesExtension(Affirmation[FrictionOffConstraints]):
    """With this D, the Lagrangian gives the motion off the constraints too."""

    system: System
    witness: Witness

    def holds(self) -> bool:
        return not any(map(is_nonzero, self.witness.residuals_off_constraints(self.system)))

    def statement(self, write: Writer) -> FrictionOffConstraints:
        space = self.system.space
        return FrictionOffConstraints(write.aside(self.witness.dissipation or space.field.zero, space.velocities, tidy))


@dataclass(frozen=True, eq=False)
class HasHolonomy(Claim[Holonomy]):
    """So many of the constraints can be integrated. If not all, they have a curvature."""

    space: EvolutionSpace

    @cached_property
    def _count(self) -> int:
        return holonomic_count(self.space)

    def holds(self) -> bool:
        return (self._count < len(self.space.psi)) == any(map(is_nonzero, integrability_defects(self.space)))

    def statement(self, write: Writer) -> Holonomy:
        return Holonomy(self._count, len(self.space.psi), self.space.is_affine)

    def denials(self, statement: Holonomy) -> Collection[str]:
        return ["nonholonomic"] if statement.integrable < statement.constraints else []

    def is_firm(self, readings: Readings) -> bool:
        spaces = (plain_system(problem).space for problem in readings.problems)
        return stays_nonzero([{k: x for k, x in enumerate(integrability_defects(space)) if x} for space in spaces])


@dataclass(frozen=True, eq=False)
class AreSingular(Affirmation[SolvingFails]):
    """Where one of these vanishes, a dependent velocity or its slope has a pole."""

    space: EvolutionSpace
    poles: Sequence[Element]

    def holds(self) -> bool:
        known = singular_locus(self.space)
        return all(f in known for f in self.poles)

    def statement(self, write: Writer) -> SolvingFails:
        places = tuple(Eq(write.aside(f, (), tidy), 0, evaluate=False) for f in self.poles)
        return SolvingFails(tuple(map(dot, self.space.psi)), places)


@dataclass(frozen=True, eq=False)
class NeedsNoReactions(Affirmation[NoReactions]):
    multipliers: Sequence[Element]

    def holds(self) -> bool:
        return not any(self.multipliers)

    def statement(self, write: Writer) -> NoReactions:
        return NoReactions()


@dataclass(frozen=True, eq=False)
class CompareReactions(Claim[Reactions]):
    """In each pair, the Lagrange multipliers of the two Lagrangians are the same; or in each they differ."""

    multipliers: Sequence[Sequence[Element]]
    pairs: Sequence[tuple[int, int]]
    are_same: bool

    def holds(self) -> bool:
        return all(any(map(is_nonzero, self._differences(*pair).values())) != self.are_same for pair in self.pairs)

    def statement(self, write: Writer) -> Reactions:
        return Reactions(tuple((a + 1, b + 1) for a, b in self.pairs), self.are_same)

    def denials(self, statement: Reactions) -> Collection[str]:
        return [] if self.are_same else ["reactions"]

    def is_firm(self, readings: Readings) -> bool:
        claims = [self, *readings.counterparts()]
        if any(len(claim.multipliers) < len(self.multipliers) for claim in claims):
            return False
        return all(stays_nonzero([claim._differences(*pair) for claim in claims]) for pair in self.pairs)

    def _differences(self, a: int, b: int) -> dict[int, Element]:
        return {k: x - y for k, (x, y) in enumerate(zip(self.multipliers[a], self.multipliers[b])) if x != y}
