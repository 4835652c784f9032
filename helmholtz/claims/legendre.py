"""What is claimed of a Hamiltonian."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Gt, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim
from helmholtz.claims.region import Region
from helmholtz.claims.validity import relation
from helmholtz.claims.writing import Form, Writer
from helmholtz.mechanics.legendre import branch


@dataclass(frozen=True, eq=False)
class IsEnergy(Claim[Expr]):
    """After the Legendre map the Hamiltonian is the energy, on the branch that the region states.

    The field may fail to see a true identity between roots, so ask `holds` first, and show no H if it does not.
    """

    hamiltonian: Element
    energy: Element  # in the velocities
    momenta: Mapping[Symbol, Element]  # each in the velocities
    leading: Sequence[Symbol] = ()
    form: Form = tidy

    @cached_property
    def _branch(self) -> list[Element] | None:
        return branch(self.hamiltonian, self.energy, self.momenta)

    def holds(self) -> bool:
        return self._branch is not None

    def role(self) -> str:
        return "hamiltonian"

    def statement(self, write: Writer) -> Expr:
        return write(self.hamiltonian, self.leading or tuple(self.momenta), self.form)

    def region(self) -> Region:
        return Region(tuple(relation(Gt, x) for x in self._branch or ()))

    def defined_symbols(self) -> Collection[Symbol]:
        return self.momenta.keys()
