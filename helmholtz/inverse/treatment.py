"""How the Lagrangians of a system are read, tested and written: whole, or in parts. `treatment` alone chooses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sympy import Expr, ImmutableMatrix, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, hessian
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.sums import in_sums, sum_of
from helmholtz.claims.writing import Writer
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.lagrangian import energy
from helmholtz.mechanics.system import System


def treatment(system: System) -> "Whole":
    return InParts(system) if system.stays_as_typed else Whole(system)


@dataclass(frozen=True)
class Whole:
    """Over one denominator, along the solved accelerations, and in the shortest form."""

    system: System

    def witness(self, lagrangian: Expr, dissipation: Expr | None = None) -> Witness:
        field = self.system.field
        return Witness(field(lagrangian), None if dissipation is None else field(dissipation))

    def residuals(self, witness: Witness) -> list[Pieces]:
        """What is left of each equation, one for each free coordinate."""
        return list(map(Pieces.of, witness.whole().residuals(self.system)))

    def energy_rate(self, witness: Witness) -> Pieces:
        space = self.system.space
        return Pieces.of(self.system.flow(space.restrict(energy(space, witness.whole().lagrangian))))

    def form(self, x: Element, leading: Sequence[Symbol]) -> Expr:
        return tidy(x, leading)

    def write_sum(self, write: Writer, parts: Iterable[Element | None]) -> Expr:
        """An L or a D."""
        space, terms = self.system.space, list(filter(None, parts))
        return write(terms[0] if len(terms) == 1 else space.field.sum(terms), space.velocities)

    def write_hessian(self, write: Writer, g: Array) -> ImmutableMatrix:
        return write.matrix(g)


class InParts(Whole):
    """Term by term, less multiples of the equations as they were typed, and as a sum over masses, springs and pairs."""

    def witness(self, lagrangian: Expr, dissipation: Expr | None = None) -> Witness:
        field = self.system.field
        frictions = [] if dissipation is None else field.pieces(dissipation).terms
        parts = [*map(Witness, field.pieces(lagrangian).terms), *(Witness(field.zero, x) for x in frictions)]
        return Witness.of([Witness(field.zero), *parts], dissipation is not None)

    def residuals(self, witness: Witness) -> list[Pieces]:
        return witness.unbalanced(self.system)

    def energy_rate(self, witness: Witness) -> Pieces:
        """dE/dt less u.A(M u' - f)."""
        system, space = self.system, self.system.space
        terms = [space.d_dt(energy(space, part.lagrangian)) for part in witness.parts]
        combination = witness.combination or system.combination(hessian(witness.lagrangian, space.velocities))
        for (a, b), weight in combination.items():
            terms += [-space.rates[a] * weight * x for x in system.equations[b].terms]
        return Pieces(space.field, terms)

    def form(self, x: Element, leading: Sequence[Symbol]) -> Expr:
        return in_sums(x, leading)

    def write_sum(self, write: Writer, parts: Iterable[Element | None]) -> Expr:
        return write(list(filter(None, parts)), self.system.space.velocities, sum_of)

    def write_hessian(self, write: Writer, g: Array) -> ImmutableMatrix:
        return write.matrix(g, in_sums, is_symmetric=True)
