"""The multiplier g, which is to be the Hessian, and the conditions on it (inverse-problem paper, sections 4 and 5)."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each, jacobian
from helmholtz.errors import TooLarge
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.system import System
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate

Conditions = dict[str, Any]  # by label; each must vanish
MOST_ROWS = 200  # the closure has n^3/2 conditions, which then take a gigabyte


@dataclass(frozen=True, eq=False)
class Multiplier:
    """A symmetric matrix of unknown functions of `variables`, with a row for each free coordinate."""

    space: EvolutionSpace
    variables: tuple[Symbol, ...]
    diagonal: bool = False
    kept: dict[tuple[int, int], Unknown] | None = None  # some entries of a wider multiplier; the others vanish

    @property
    def count(self) -> int:
        """Of the unknowns."""
        n = len(self.space.free)
        return len(self.kept) if self.kept is not None else n if self.diagonal else n * (n + 1) // 2

    @cached_property
    def unknowns(self) -> dict[tuple[int, int], Unknown]:
        if self.kept is not None:
            return self.kept
        if len(q := self.space.free) > MOST_ROWS:
            raise TooLarge(f"a multiplier with {len(q)} rows has too many conditions: the limit is {MOST_ROWS} rows")
        # The diagonal comes first, so that a basis of solutions shows the diagonal ones apart.
        pairs = sorted(combinations_with_replacement(range(len(q)), 2), key=lambda pair: pair[0] != pair[1])
        names = {
            (a, b): f"g_{a + 1}{'_' if len(q) > 9 else ''}{b + 1}" for a, b in pairs if a == b or not self.diagonal
        }
        return {pair: Unknown(name, self.variables) for pair, name in names.items()}

    @cached_property
    def matrix(self) -> Array:
        field, n = self.space.field, len(self.space.free)
        g = np.full((n, n), Linear(field))
        for (a, b), unknown in self.unknowns.items():
            g[a, b] = g[b, a] = Linear.of(field, unknown)
        return g

    @cached_property
    def absent(self) -> set[Symbol]:
        return set(self.space.variables) - set(self.variables)

    @property
    def is_restricted(self) -> bool:
        return bool(self.absent) or (self.diagonal and len(self.space.free) > 1)

    def without(self, vanishing: Collection[tuple[int, int]]) -> "Multiplier":
        return replace(self, kept={pair: f for pair, f in self.unknowns.items() if pair not in vanishing})

    def allows(self, solution: Solution) -> bool:
        return all(value.symbols.isdisjoint(self.absent) for value in solution.values())

    def at(self, solution: Solution) -> Array:
        return evaluate(self.matrix, solution)

    def solution(self, g: Array) -> Solution:
        return {unknown: g[pair] for pair, unknown in self.unknowns.items() if g[pair]}

    def seeds(self, factor: Element) -> list[Solution]:
        """The factor in the place of each entry in turn; 1, if the entries may not depend on what it holds."""
        return [{f: self.space.field.one if factor.symbols & self.absent else factor} for f in self.unknowns.values()]

    def pde(self, conditions: Conditions | list[Linear], *others: Unknown) -> LinearPDE:
        space, unknowns = self.space, [*self.unknowns.values(), *others]
        return LinearPDE.of(space.field, space.variables, conditions, [self.matrix], unknowns)


def helmholtz_conditions(system: System, g: Array) -> Conditions:
    """Some L with Hessian g gives the motion."""
    return jacobi_symmetry(system, g) | transport(system, g) | vertical_closure(system.space, g)


def dissipative_conditions(system: System, g: Array) -> Conditions:
    """(58)-(61): some L with Hessian g and some D give the motion. Symmetry, (58), is built into g."""
    return vertical_closure(system.space, g) | horizontal_closure(system, g) | curvature_cycle(system, g)


def conditions_with_forces(system: System, g: Array, forces: Array) -> Conditions:
    """Proposition 3.6: some L with Hessian g has E_A(L) = lambda_A, for these forces lambda."""
    q, h = system.space.coordinates, system.horizontal
    slopes = jacobian(forces, system.space.velocities)
    twist = (slopes.T - slopes) / 4  # lambda_AB
    carried, turned = times(g, system.connection), times(twist, system.connection)
    rate = each(system.flow, g) - carried - carried.T - (slopes + slopes.T) / 2
    half = times(g, system.jacobi) + each(system.flow, twist) - turned * 2 + array([[x(f) for x in h] for f in forces])
    pairs = list(combinations_with_replacement(range(len(q)), 2))
    return (
        {f"transport[{q[a]},{q[b]}]": rate[a, b] for a, b in pairs}
        | {f"jacobi[{q[a]},{q[b]}]": half[a, b] - half[b, a] for a, b in pairs}
        | vertical_closure(system.space, g)
    )


def jacobi_symmetry(system: System, g: Array, tensor: Array | None = None) -> Conditions:
    """g Phi is symmetric; or else the product of g with another tensor."""
    q, product = system.space.free, times(g, system.jacobi if tensor is None else tensor)
    return {
        f"jacobi[{q[a].name},{q[b].name}]": product[a, b] - product[b, a] for a, b in combinations(range(len(q)), 2)
    }


def transport(system: System, g: Array) -> Conditions:
    """nabla g = 0: Gamma(g_AB) = g_AC Gamma^C_B + g_BC Gamma^C_A."""
    q, product = system.space.free, times(g, system.connection)
    pairs = combinations_with_replacement(range(len(q)), 2)
    return {
        f"transport[{q[a].name},{q[b].name}]": system.flow(g[a, b]) - product[a, b] - product[b, a] for a, b in pairs
    }


def vertical_closure(space: EvolutionSpace, g: Array) -> Conditions:
    """dg_AB/du^C = dg_AC/du^B, so that g is a Hessian."""
    q, u = space.free, space.free_velocities
    return {
        f"closure[{q[a].name},{q[b].name},{q[c].name}]": g[a, b].diff(u[c]) - g[a, c].diff(u[b])
        for b, c in combinations(range(len(q)), 2)
        for a in range(len(q))
    }


def horizontal_closure(system: System, g: Array) -> Conditions:
    """(60): H_C(g_AB) - g_DB V_A(Gamma^D_C) is symmetric in B and C."""
    q, h = system.space.free, system.horizontal
    twisted = [
        times(g, array(jacobian(row, [u])[:, 0] for row in system.connection)) for u in system.space.free_velocities
    ]
    return {
        f"horizontal[{q[a].name},{q[b].name},{q[c].name}]": h[c](g[a, b])
        - h[b](g[a, c])
        - twisted[a][b, c]
        + twisted[a][c, b]
        for b, c in combinations(range(len(q)), 2)
        for a in range(len(q))
    }


def curvature_cycle(system: System, g: Array) -> Conditions:
    """(61): the cyclic sum of g_DA R^D_BC vanishes."""
    q = system.space.coordinates

    def lowered(a: int, b: int, c: int) -> Linear:
        column = system.curvature[:, b, c]
        return sum((g[d, a] * column[d] for d in np.flatnonzero(column)), Linear(system.field))

    return {
        f"curvature[{q[a]},{q[b]},{q[c]}]": lowered(a, b, c) + lowered(b, c, a) + lowered(c, a, b)
        for a, b, c in combinations(range(len(q)), 3)
    }


def times(g: Array, tensor: Array) -> Array:
    """g @ tensor, skipping the zeros of the tensor: large systems are sparse."""
    product = np.full(g.shape, g.flat[0] * 0)
    for c, b in zip(*np.nonzero(tensor)):
        product[:, b] += g[:, c] * tensor[c, b]
    return product
