"""What the remarks on a Lagrangian claim."""

from dataclasses import dataclass

from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import hessian
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Affirmation
from helmholtz.claims.writing import Writer
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.lagrangian import energy
from helmholtz.mechanics.system import System


@dataclass(frozen=True, eq=False)
class IsEnergyRate(Affirmation[Expr]):
    """The energy u.dL/du - L changes at this rate along the motion."""

    system: System
    witness: Witness
    rate: Element

    def holds(self) -> bool:
        """A large system is not solved for its accelerations. There dE/dt - rate is u.A(M u' - f), as typed."""
        system, space = self.system, self.system.space
        if not system.is_large:
            return system.flow(space.restrict(energy(space, self.witness.whole().lagrangian))) == self.rate
        terms = [space.d_dt(energy(space, part.lagrangian)) for part in self.witness.parts]
        g = hessian(self.witness.lagrangian, space.velocities)
        for (a, b), weight in (self.witness.combination or system.combination(g)).items():
            terms += [-space.rates[a] * weight * x for x in system.equations[b].terms]
        return Pieces(space.field, [*terms, -self.rate]).is_zero()

    def statement(self, write: Writer) -> Expr:
        return write.aside(self.rate, self.system.space.free_velocities, tidy)
