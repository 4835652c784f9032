"""For one equation: two point symmetries Y and Z, prolonged, give the multiplier 1/det(Gamma, Y, Z) (Lie)."""

from collections.abc import Iterator
from itertools import combinations

from helmholtz.algebra.matrices import array, determinant
from helmholtz.invariants.darboux import distinct
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.symmetries import point_symmetries
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.methods import spanned
from helmholtz.pde.search import Rung


def of_two_symmetries(posed: OnMultiplier) -> Iterator[Rung]:
    if len(posed.space.free) > 1:
        return
    gamma, (t, x, u), zero = posed.system.flow, posed.space.variables, posed.field.zero
    rows = [(y.get(t, zero), y.get(x, zero)) for y in point_symmetries(OnSheet.of(posed.system))]
    prolonged = [[tau, xi, gamma(xi) - gamma[x] * gamma(tau)] for tau, xi in rows]
    volumes = (determinant(array([[gamma[t], gamma[x], gamma[u]], *pair])) for pair in combinations(prolonged, 2))
    for volume in sorted(distinct(filter(None, volumes)), key=lambda volume: volume.size):
        yield spanned(posed.ingredients.pde, posed.ingredients.multiplier.seeds(1 / volume))
