"""A Poisson structure for a motion, and the check that each one passes before it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sympy import Symbol

from helmholtz.algebra.apart import dotted, slope
from helmholtz.algebra.element import Element
from helmholtz.geometry.bivector import Bivector, joint_rank
from helmholtz.geometry.tensors import VectorField


@dataclass(frozen=True, eq=False)
class Structure:
    """`scaled` generates the motion in t. Divided by the multiplier N, it is the Poisson bracket."""

    scaled: Bivector
    hamiltonian: Element
    multiplier: Element
    gauge: Mapping[tuple[Symbol, Symbol], Element] = field(default_factory=dict)
    is_nambu: bool = False  # made of a full set of first integrals, as it can be for any motion that has one

    @property
    def says_nothing(self) -> bool:
        """Any bracket on two variables is Poisson."""
        z = self.scaled.variables
        return self.is_nambu or len(z) - joint_rank([], z, self.scaled.relations) <= 2

    @cached_property
    def is_poisson(self) -> bool:
        """By the cyclic sum, whichever equations it was found from. It must be tangent to the relations."""
        is_tangent = not any(self.scaled.hamiltonian_field(c).components for c in self.scaled.relations.functions)
        return is_tangent and not (self.scaled / self.multiplier).jacobiator

    def generates(self, motion: VectorField) -> bool:
        bracket = self.scaled
        slopes = [slope(self.hamiltonian, z) for z in bracket.variables]
        rates = (dotted(bracket.field, zip(row, slopes)) for row in bracket.matrix)
        return not any(bracket.relations.reduce(rate - motion[z]) for z, rate in zip(bracket.variables, rates))
