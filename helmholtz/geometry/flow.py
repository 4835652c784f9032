"""A motion as its equations state it. Inverting a mass matrix can cost more than all the rest, so that waits."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, determinant, each, each_nonzero, is_regular, nonzeros, solve
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.geometry.tensors import VectorField

# Terms of one rate. A three-link pendulum has 100, one of four links 2,000, and one of five 47,000.
SHORT, LONGEST = 1000, 300_000
SHORT_WORK = 300_000  # a tenth of a second
# The terms of all rates times those of their longest divisor, whose powers each derivative raises. The curvature of a
# three-link arm, with 2,200, takes a second; that of a cart with three links, with 5,000, takes five.
SHORT_QUOTIENTS = 4000


def are_short(rates: Sequence[Element]) -> bool:
    below = [x.size for x in divisors(rates) if not x.symbols.isdisjoint(x.field.variables)]
    sizes = [rate.size for rate in rates]
    return max(sizes, default=0) <= SHORT and sum(sizes) * max(below, default=0) <= SHORT_QUOTIENTS


def is_regular_on(matrix: Array, relations: Relations) -> bool:
    """A determinant may vanish on the relations alone, as that of a spherical pendulum in its angular velocity."""
    return is_regular(matrix) and (not relations.functions or bool(relations.reduce(determinant(matrix))))


class Flow(VectorField):
    """The `rates` of some variables, and M z' = f for the `implicit` ones. Without a `mass`, M is the identity.

    The entries of f are elements, or sums of them in `Pieces`.
    """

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
        self._explicit, self._implicit = VectorField(field, rates), frozenset(implicit)
        self.mass = None if mass is None else each_nonzero(self.relations.reduce, mass)

    @cached_property
    def is_regular(self) -> bool:
        return self.mass is None or is_regular_on(self.mass, self.relations)

    @cached_property
    def is_diagonal(self) -> bool:
        return self.mass is None or all(a == b for a, b in nonzeros(self.mass))

    @cached_property
    def is_short(self) -> bool:
        """Whether the rates are quickly solved for, and short enough to work with."""
        sums = [f for f in map(Pieces.of, self.forcing) if len(f.by_key) > 1]
        factors = {factor for f in sums for key in f.by_key for factor in key if len(factor.poly) > 1}
        if len(factors) > 2 and not all(f.is_cheap for f in sums):
            return False
        with attempt("solving for the rates"), self.field.working(SHORT_WORK), self.field.limited(SHORT):
            return are_short(list(self.solved))
        return False

    @cached_property
    def solved(self) -> Array:
        """The rates of the implicit variables."""
        with self.field.limited(LONGEST):
            z: Array | None = array(Pieces.of(f).total() for f in self.forcing)
            if self.mass is not None and self.is_regular:
                z = z / self.mass.diagonal() if self.is_diagonal else solve(self.mass, np.asarray(z))
        if not self.is_regular or z is None:
            raise InputError("the equations cannot be solved for the accelerations: their mass matrix is singular")
        return each(self.relations.reduce, z)

    @cached_property
    def data(self) -> list[Element]:
        """What the implicit rates are written with: themselves if they are short, and else M and the pieces of f."""
        if self.is_short:
            return list(self.solved)
        masses = () if self.mass is None else nonzeros(self.mass).values()
        return [*(x for f in self.forcing for x in Pieces.of(f).terms), *masses]

    @cached_property
    def components(self) -> Mapping[Symbol, Element]:  # type: ignore[override]
        return {**self.rates, **dict(zip(self.implicit, self.solved))}

    def __call__(self, f: Any) -> Any:
        """Only a function of the implicit variables needs their rates."""
        return self._explicit(f) if self._implicit.isdisjoint(f.symbols) else super().__call__(f)
