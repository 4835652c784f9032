"""A Poisson structure for a motion, and the check that each one passes before it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField


@dataclass(frozen=True, eq=False)
class Structure:
    """`scaled` generates the motion in t. Divided by the multiplier N, it is the Poisson bracket."""

    scaled: Bivector
    hamiltonian: Element
    multiplier: Element
    gauge: Mapping[tuple[Symbol, Symbol], Element] = field(default_factory=dict)

    @cached_property
    def is_poisson(self) -> bool:
        """By the cyclic sum, whichever equations it was found from."""
        return not (self.scaled / self.multiplier).jacobiator

    def generates(self, motion: VectorField) -> bool:
        rates = self.scaled.hamiltonian_field(self.hamiltonian)
        return not any(self.scaled.relations.reduce(rates[z] - motion[z]) for z in self.scaled.variables)
