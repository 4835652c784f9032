"""The Helmholtz conditions on a multiplier g (inverse-problem paper, section 4.1)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement

import numpy as np
from sympy import Symbol

from helmholtz.algebra.matrices import Array, array, identity, jacobian
from helmholtz.errors import InputError
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Options
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate


@dataclass(frozen=True, eq=False)
class Multiplier:
    """A symmetric matrix of unknown functions of `variables`, with a row for each free coordinate."""

    space: EvolutionSpace
    variables: tuple[Symbol, ...]
    diagonal: bool = False
    vanishing: frozenset[tuple[int, int]] = frozenset()  # entries that are known to be zero

    @classmethod
    def allowed_by(cls, space: EvolutionSpace, options: Options) -> "Multiplier":
        variables = space.variables if options.variables is None else options.variables
        if strangers := [x for x in variables if x not in space.variables]:
            raise InputError(f"`variables` names {strangers[0]}, which is not the time, a coordinate or a velocity")
        excluded = {space.time} if options.autonomous else set()
        if options.form != "any":
            excluded.update(space.velocities)
        kept = tuple(x for x in space.variables if x in variables and x not in excluded)
        return cls(space, kept, options.shape == "diagonal")

    @cached_property
    def unknowns(self) -> dict[tuple[int, int], Unknown]:
        q = self.space.free
        # The diagonal comes first, so that a basis of solutions shows the diagonal ones apart.
        pairs = sorted(combinations_with_replacement(range(len(q)), 2), key=lambda pair: pair[0] != pair[1])
        names = {(a, b): f"g_{a + 1}{'_' * (len(q) > 9)}{b + 1}" for a, b in pairs if a == b or not self.diagonal}
        return {pair: Unknown(name, self.variables) for pair, name in names.items() if pair not in self.vanishing}

    @cached_property
    def matrix(self) -> Array:
        field, n = self.space.field, len(self.space.free)
        g = np.full((n, n), Linear(field))
        for (a, b), unknown in self.unknowns.items():
            g[a, b] = g[b, a] = Linear.of(field, unknown)
        return g

    def at(self, solution: Solution) -> Array:
        return evaluate(self.matrix, solution)

    def solution(self, g: Array) -> Solution:
        return {unknown: g[pair] for pair, unknown in self.unknowns.items() if g[pair]}

    def pde(self, equations: dict[str, Linear]) -> LinearPDE:
        kept = {label: equation for label, equation in equations.items() if equation}
        return LinearPDE(self.space.field, self.space.variables, tuple(self.unknowns.values()), kept, (self.matrix,))


def given_metric(space: EvolutionSpace, options: Options) -> Array:
    n = len(space.coordinates)
    if options.metric is None:
        return identity(space.field, n)
    if len(options.metric) != n or any(len(row) != n for row in options.metric):
        raise InputError(f"`metric` must be {n} by {n}: a row and a column for each coordinate")
    metric = array([[space.field(entry) for entry in row] for row in options.metric])
    if np.any(metric - metric.T) or any(entry.depends_on(*space.velocities) for entry in metric.flat):
        raise InputError("`metric` must be symmetric and free of the velocities")
    return metric


def helmholtz_conditions(sode: Sode, multiplier: Multiplier) -> LinearPDE:
    g = multiplier.matrix
    return multiplier.pde(jacobi_symmetry(sode, g) | transport(sode, g) | vertical_closure(sode.space, g))


def jacobi_symmetry(sode: Sode, g: Array) -> dict[str, Linear]:
    """g Phi is symmetric."""
    q, product = sode.space.free, times(g, sode.jacobi)
    return {
        f"jacobi[{q[a].name},{q[b].name}]": product[a, b] - product[b, a] for a, b in combinations(range(len(q)), 2)
    }


def transport(sode: Sode, g: Array) -> dict[str, Linear]:
    """nabla g = 0: Gamma(g_AB) = g_AC Gamma^C_B + g_BC Gamma^C_A."""
    q, product = sode.space.free, times(g, sode.connection)
    pairs = combinations_with_replacement(range(len(q)), 2)
    return {f"transport[{q[a].name},{q[b].name}]": sode.flow(g[a, b]) - product[a, b] - product[b, a] for a, b in pairs}


def vertical_closure(space: EvolutionSpace, g: Array) -> dict[str, Linear]:
    """dg_AB/du^C = dg_AC/du^B, so that g is a Hessian."""
    q, u = space.free, space.free_velocities
    return {
        f"closure[{q[a].name},{q[b].name},{q[c].name}]": g[a, b].diff(u[c]) - g[a, c].diff(u[b])
        for b, c in combinations(range(len(q)), 2)
        for a in range(len(q))
    }


def horizontal_closure(sode: Sode, g: Array) -> dict[str, Linear]:
    """(60): H_C(g_AB) - g_DB V_A(Gamma^D_C) is symmetric in B and C."""
    q, h = sode.space.free, sode.horizontal
    twisted = [times(g, array(jacobian(row, [u])[:, 0] for row in sode.connection)) for u in sode.space.free_velocities]
    return {
        f"horizontal[{q[a].name},{q[b].name},{q[c].name}]": h[c](g[a, b])
        - h[b](g[a, c])
        - twisted[a][b, c]
        + twisted[a][c, b]
        for b, c in combinations(range(len(q)), 2)
        for a in range(len(q))
    }


def times(g: Array, tensor: Array) -> Array:
    """g @ tensor, skipping the zeros of the tensor: large systems are sparse."""
    product = np.full(g.shape, g.flat[0] * 0)
    for c, b in zip(*np.nonzero(tensor)):
        product[:, b] += g[:, c] * tensor[c, b]
    return product
