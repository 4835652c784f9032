"""What a physicist wishes of a metric g under friction, as linear conditions on it."""

from dataclasses import replace
from typing import NamedTuple

from helmholtz.algebra.matrices import Array, array, jacobian
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.geometry.tensors import d
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.inverse.recover import field_strength
from helmholtz.inverse.rest import at_rest
from helmholtz.mechanics.system import System
from helmholtz.pde.system import Linear


class Wishes(NamedTuple):
    no_linear_friction: list[Linear]  # D has no term linear in the velocities: the static forces have a potential
    no_cubic_friction: list[Linear]  # the quadratic forces are those of the metric
    no_magnetic_term: list[Linear]


def wishes(system: System, multiplier: Multiplier) -> Wishes:
    """In the multiplier's own unknowns, for solutions that are free of the velocities."""
    space, u = system.space, system.space.velocities
    metric = replace(multiplier, variables=tuple(x for x in multiplier.variables if x not in u))
    forces = system.euler_lagrange(space.rates @ metric.matrix @ space.rates / 2)
    own = dict(zip(metric.unknowns.values(), multiplier.unknowns.values()))

    def part(degree: int) -> Array:
        return array(force.map(lambda c: homogeneous_part(c, u, degree)) for force in forces)

    static = array(force.map(lambda c: at_rest(space, c)) for force in forces)
    slopes = jacobian(part(1), u)
    magnetic = (slopes - slopes.T) / 2
    conditions = d(field_strength(space, magnetic, static)).components.values(), part(2), magnetic.flat
    renamed = ([Linear(e.field, {(own[f], by): c for (f, by), c in e.terms.items()}) for e in es] for es in conditions)
    return Wishes(*renamed)
