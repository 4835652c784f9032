"""The Lagrangians that a question is about. Nothing else reads the options that choose them."""

from dataclasses import dataclass, replace

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, gradient, hessian, identity, nonzeros
from helmholtz.errors import InputError
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.inverse.reasons import Restriction
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Options


@dataclass(frozen=True, eq=False)
class LagrangianClass:
    """The restrictions are on the Hessian in all the velocities, before any constraint is used."""

    space: EvolutionSpace  # without constraints
    named: tuple[Symbol, ...] | None = None  # the Hessian depends on these alone
    diagonal: bool = False
    autonomous: bool = False
    quadratic: bool = False  # in the velocities
    metric: Array | None = None  # the Hessian itself
    homogeneous: int | None = None  # the degree of L in the velocities

    @classmethod
    def of(cls, space: EvolutionSpace, options: Options) -> "LagrangianClass":
        space = space.unconstrained()
        if strangers := [x for x in options.variables or () if x not in space.variables]:
            raise InputError(f"`variables` names {strangers[0]}, which is not the time, a coordinate or a velocity")
        diagonal = options.shape == "diagonal" and len(space.coordinates) > 1
        metric = _metric(space, options) if options.form == "natural" else None
        if options.paths:  # the energy of a metric, or of a Finsler metric
            return cls(space, options.variables, diagonal, True, options.form != "any", homogeneous=2)
        return cls(
            space, options.variables, diagonal, options.autonomous, options.form != "any", metric, options.homogeneous
        )

    @property
    def multiplier(self) -> Multiplier:
        """The general Hessian, were no metric given."""
        space = self.space
        excluded = {*([space.time] if self.autonomous else []), *(space.velocities if self.quadratic else [])}
        named = set(space.variables if self.named is None else self.named)
        return Multiplier(space, tuple(x for x in space.variables if x in named and x not in excluded), self.diagonal)

    @property
    def shapes_hessian(self) -> bool:
        """Beyond what being autonomous or quadratic does."""
        wide = replace(self, named=None).multiplier
        return self.diagonal or self.metric is not None or self.multiplier.variables != wide.variables

    @property
    def is_everything(self) -> bool:
        return not self.multiplier.is_restricted

    def admits(self, lagrangian: Element, *affine: Element) -> bool:
        """Further terms, which are affine in the velocities, may be given apart."""
        if self.autonomous and any(self.space.time in x.symbols for x in (lagrangian, *affine)):
            return False
        u = array(map(self.space.field, self.space.velocities)) if self.homogeneous else None
        if u is not None and any(
            gradient(x, self.space.velocities) @ u != x * self.homogeneous for x in (lagrangian, *affine)
        ):
            return False
        return self.is_everything or self.admits_hessian(hessian(lagrangian, self.space.velocities))

    def admits_hessian(self, g: Array) -> bool:
        absent = self.multiplier.absent
        if any(entry.symbols & absent or (self.diagonal and a < b) for (a, b), entry in nonzeros(g).items()):
            return False
        return self.metric is None or not np.any(g - self.metric)

    @property
    def restrictions(self) -> list[Restriction]:
        applying = {
            Restriction.AUTONOMOUS: self.autonomous,
            Restriction.QUADRATIC: self.quadratic and self.metric is None,
            Restriction.METRIC: self.quadratic and self.metric is not None,
            Restriction.HOMOGENEOUS: self.homogeneous,
            Restriction.DIAGONAL: self.diagonal,
            Restriction.VARIABLES: self.named is not None and self.multiplier.absent,
        }
        return [restriction for restriction, applies in applying.items() if applies]


def _metric(space: EvolutionSpace, options: Options) -> Array:
    n = len(space.coordinates)
    if options.metric is None:
        return identity(space.field, n)
    if len(options.metric) != n or any(len(row) != n for row in options.metric):
        raise InputError(f"`metric` must be {n} by {n}: a row and a column for each coordinate")
    metric = array([[space.field(entry) for entry in row] for row in options.metric])
    if np.any(metric - metric.T) or any(entry.depends_on(*space.velocities) for entry in metric.flat):
        raise InputError("`metric` must be symmetric and free of the velocities")
    return metric
