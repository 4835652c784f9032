"""The Helmholtz conditions with forces that L does not carry (inverse-problem paper, sections 3.1 and 5.3)."""

from dataclasses import replace
from itertools import combinations, combinations_with_replacement

import numpy as np

from helmholtz.algebra.matrices import Array, array, each, gradient, jacobian
from helmholtz.inverse.conditions import Multiplier, horizontal_closure, times, vertical_closure
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.system import Linear, LinearPDE, Unknown


def dissipative_conditions(sode: Sode, multiplier: Multiplier) -> LinearPDE:
    """(58)-(61): some L with Hessian g and some D give the motion. Symmetry, (58), is built into g."""
    g = multiplier.matrix
    return multiplier.pde(vertical_closure(sode.space, g) | horizontal_closure(sode, g) | curvature_cycle(sode, g))


def conditions_with_dissipation(sode: Sode, multiplier: Multiplier) -> LinearPDE:
    """(53)-(56), in which D is a further unknown."""
    dissipation = Unknown("D", sode.space.variables)
    forces = gradient(Linear.of(sode.field, dissipation), sode.space.velocities)
    return conditions_with_forces(sode, multiplier, forces, (dissipation,))


def conditions_with_forces(
    sode: Sode, multiplier: Multiplier, forces: Array, unknowns: tuple[Unknown, ...]
) -> LinearPDE:
    """Proposition 3.6: some L with Hessian g has E_A(L) = lambda_A. These `forces` are linear in `unknowns`."""
    q, g, h = sode.space.coordinates, multiplier.matrix, sode.horizontal
    slopes = jacobian(forces, sode.space.velocities)
    twist = (slopes.T - slopes) / 4  # lambda_AB
    carried, turned = times(g, sode.connection), times(twist, sode.connection)
    transport = each(sode.flow, g) - carried - carried.T - (slopes + slopes.T) / 2
    half = times(g, sode.jacobi) + each(sode.flow, twist) - turned * 2 + array([[x(f) for x in h] for f in forces])
    pairs = list(combinations_with_replacement(range(len(q)), 2))
    pde = multiplier.pde(
        {f"transport[{q[a]},{q[b]}]": transport[a, b] for a, b in pairs}
        | {f"jacobi[{q[a]},{q[b]}]": half[a, b] - half[b, a] for a, b in pairs}
        | vertical_closure(sode.space, g)
    )
    return replace(pde, unknowns=(*pde.unknowns, *unknowns))


def curvature_cycle(sode: Sode, g: Array) -> dict[str, Linear]:
    """(61): the cyclic sum of g_DA R^D_BC vanishes."""
    q = sode.space.coordinates

    def lowered(a: int, b: int, c: int) -> Linear:
        column = sode.curvature[:, b, c]
        return sum((g[d, a] * column[d] for d in np.flatnonzero(column)), Linear(sode.field))

    return {
        f"curvature[{q[a]},{q[b]},{q[c]}]": lowered(a, b, c) + lowered(b, c, a) + lowered(c, a, b)
        for a, b, c in combinations(range(len(q)), 3)
    }
