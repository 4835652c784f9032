"""A motion as its equations state it. Inverting a mass matrix can cost more than all the rest, so that waits."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, each, is_regular, solve
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.geometry.tensors import VectorField


class Flow(VectorField):
    """The `rates` of some variables, and M z' = f for the `implicit` ones. Without a `mass`, M is the identity."""

    def __init__(
        self,
        field: Field,
        rates: Mapping[Symbol, Element],
        implicit: Sequence[Symbol],
        forcing: Array,
        mass: Array | None = None,
        relations: Relations | None = None,
    ) -> None:
        self.field, self.rates, self.implicit, self.forcing = field, rates, implicit, forcing
        self.relations = relations or Relations()
        self.mass = None if mass is None else each(self.relations.reduce, mass)

    @cached_property
    def is_regular(self) -> bool:
        return self.mass is None or is_regular(self.mass)

    @cached_property
    def solved(self) -> Array:
        """The rates of the implicit variables."""
        if not self.is_regular or (z := self.forcing if self.mass is None else solve(self.mass, self.forcing)) is None:
            raise InputError("the equations cannot be solved for the accelerations: their mass matrix is singular")
        return each(self.relations.reduce, z)

    @cached_property
    def components(self) -> Mapping[Symbol, Element]:  # type: ignore[override]
        return {**self.rates, **dict(zip(self.implicit, self.solved))}

    def __call__(self, f: Any) -> Any:
        """Only a function of the implicit variables needs their rates."""
        return VectorField(self.field, self.rates if f.symbols.isdisjoint(self.implicit) else self.components)(f)
