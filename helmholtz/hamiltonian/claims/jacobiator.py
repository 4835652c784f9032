"""A bracket is Poisson, or has this Jacobiator."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sympy import Ne, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.kinks import jumps
from helmholtz.claims.check import Affirmation, Claim, Definition, Fields
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, on_relations, relation
from helmholtz.claims.writing import Writer, quick
from helmholtz.geometry.bivector import Bivector, Trivector
from helmholtz.hamiltonian.jacobiators import Splitting
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.reasons import OtherTerms
from helmholtz.hamiltonian.reduction import is_bracket_motion
from helmholtz.mechanics.problem import Problem
from helmholtz.reason import Reason


@dataclass(frozen=True, eq=False)
class Agree(Affirmation[Fields]):
    """Each of these routes gives the cyclic sum of the bracket."""

    bracket: Bivector
    routes: Mapping[Reason, Trivector]

    def holds(self) -> bool:
        return all(_is_jacobiator(found, self.bracket) for found in self.routes.values())

    def statement(self, write: Writer) -> Fields:
        return {"routes": tuple(self.routes)}


@dataclass(frozen=True, eq=False)
class HasJacobiator(Claim[Fields]):
    """The components that are listed do not vanish, and the others do."""

    problem: Problem
    bracket: Bivector
    jacobiator: Trivector
    momenta: tuple[Symbol, ...] = ()
    is_in_coordinates: bool = False  # then the distribution is C, which is integrable only if the bracket is Poisson
    is_reduced: bool = False

    def holds(self) -> bool:
        is_certain = all(map(self.bracket.relations.is_nonzero, self.jacobiator.values()))
        return is_certain and _is_jacobiator(self.jacobiator, self.bracket)

    def statement(self, write: Writer) -> Fields:
        is_poisson = not self.jacobiator
        return {
            "variables": self.bracket.variables,
            "bracket": write.table(self.bracket.entries, self.momenta, quick),
            "jacobiator": write.table(self.jacobiator, self.momenta, quick),
            "poisson": is_poisson,
            "integrable": is_poisson or (not self.is_in_coordinates and self.bracket.has_integrable_distribution()),
        }

    def subject(self) -> Iterable[Element]:
        return self.bracket.matrix.flat

    def region(self) -> Region:
        """Across a jump of the bracket, its Jacobiator need not vanish."""
        if self.jacobiator:
            return generically(self.problem) & on_relations(self.problem)
        return Region.only(*(relation(Ne, wall) for wall in jumps(self.subject()))) & on_relations(self.problem)

    def denials(self, statement: Fields) -> Collection[str]:
        return ["reduced" if self.is_reduced else "poisson"] if self.jacobiator else []

    def obstructions(self) -> Nonzero:
        return self.jacobiator


def momenta_and_energy(phase: PhaseSpace) -> Definition[Fields]:
    def written(write: Writer) -> Fields:
        return {
            "momenta": write.table(phase.legendre, phase.system.space.free_velocities, quick),
            "hamiltonian": write(phase.hamiltonian, phase.momenta, quick),
        }

    return Definition(written, Region() if is_bracket_motion(phase.system) else Region((OtherTerms(),)))


def in_frame(splitting: Splitting) -> Definition[Fields]:
    """The ingredients of the global formula, and its value on the dual one-forms."""
    names, p = list(splitting.phase.frame), splitting.phase.momenta
    curvature = splitting.phase.affgebroid.relations.nonzero(
        ((z, names[a], names[b]), value)
        for (a, b), values in splitting.curvature.items()
        for z, value in zip(splitting.complement, values)
    )

    def written(write: Writer) -> Fields:
        return {
            "transverse_momenta": write.table(splitting.transverse_momenta, p, quick),
            "curvature": write.table(curvature, (), quick),
            "jacobiator": write.table(splitting.jacobiator_on_coframe(), p, quick),
        }

    return Definition(written)


def _is_jacobiator(found: Trivector, bracket: Bivector) -> bool:
    cyclic, zero = bracket.jacobiator, bracket.field.zero
    return not any(bracket.relations.reduce(found.get(key, zero) - cyclic.get(key, zero)) for key in found | cyclic)
