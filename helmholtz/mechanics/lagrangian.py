"""What a Lagrangian gives: Euler-Lagrange and Lagrange-d'Alembert expressions, Cartan forms, and its motion.

The expressions are linear in L, so they also take a linear form in unknown functions.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.kinks import jumps, kinks
from helmholtz.algebra.matrices import (
    Array,
    array,
    determinant,
    each,
    each_nonzero,
    gradient,
    hessian,
    is_regular,
    jacobian,
)
from helmholtz.algebra.pieces import Pieces
from helmholtz.geometry.flow import Flow
from helmholtz.geometry.tensors import Form, VectorField, one_form
from helmholtz.mechanics.evolution import EvolutionSpace


def euler_lagrange(space: EvolutionSpace, along: VectorField, lagrangian: Any, forces: Array | None = None) -> Array:
    """E_A = Gamma(dL/du^A) - dL/dx^A - Q_A for every velocity, on the constraints: (10), and the left of (11).

    In quasi-velocities dL/dx^A is rho_A(L) - dL/du^C (C^C_A0 + u^B C^C_AB).
    """
    momenta, brackets = each(space.restrict, gradient(lagrangian, space.velocities)), space.brackets
    slopes = brackets.gradient(lagrangian) if brackets else gradient(lagrangian, space.coordinates)
    unbalanced = each(along, momenta) - each(space.restrict, slopes)
    if brackets:
        unbalanced = unbalanced + brackets.coadjoint(momenta, space.rates)
    return unbalanced if forces is None else unbalanced - each(space.restrict, forces)


def dalembert(space: EvolutionSpace, along: VectorField, lagrangian: Any, forces: Array | None = None) -> Array:
    """E_A along each virtual displacement, (13)."""
    unbalanced = euler_lagrange(space, along, lagrangian, forces)
    return space.displacements @ unbalanced if space.solved and not space.is_first_order else unbalanced


def restricted_hessian(space: EvolutionSpace, lagrangian: Any) -> Array:
    return each_nonzero(space.restrict, hessian(lagrangian, space.velocities))


def k_matrix(space: EvolutionSpace, lagrangian: Any) -> Array:
    """The Hessian on the virtual displacements, (34)."""
    g = restricted_hessian(space, lagrangian)
    return space.displacements @ g @ space.displacements.T if space.psi else g


def regular_matrices(space: EvolutionSpace, lagrangian: Element) -> Iterator[Array]:
    """Those that must be invertible."""
    yield restricted_hessian(space, lagrangian)
    if space.psi:
        yield k_matrix(space, lagrangian)


def regularity(space: EvolutionSpace, lagrangian: Element) -> list[Element]:
    """The determinants that must not vanish."""
    return list(map(determinant, regular_matrices(space, lagrangian)))


def is_regular_lagrangian(space: EvolutionSpace, lagrangian: Element) -> bool:
    """Regular and, with constraints, k-regular. Of first order: linear, with an invertible two-form."""
    if space.is_first_order:
        curl = jacobian(gradient(lagrangian, space.velocities), space.coordinates)
        return not np.any(hessian(lagrangian, space.velocities)) and is_regular(curl - curl.T)
    return all(map(is_regular, regular_matrices(space, lagrangian)))


def discontinuities(space: EvolutionSpace, *lagrangians: Element) -> list[Element]:
    """The walls of abs and sign across which a Lagrangian or one of its momenta may jump."""
    if not kinks(lagrangians):
        return []
    return jumps([*lagrangians, *(p for lagrangian in lagrangians for p in gradient(lagrangian, space.velocities))])


def flow_of_lagrangian(space: EvolutionSpace, lagrangian: Element | Pieces, forces: Array | None = None) -> Flow:
    """The Euler-Lagrange or Lagrange-d'Alembert equations. Their mass is the k-matrix, which may be singular."""
    first, *others = Pieces.of(lagrangian).terms or [space.field.zero]
    parts = [-dalembert(space, space.coasting, first, forces), *(-dalembert(space, space.coasting, x) for x in others)]
    masses = (k_matrix(space, x) for x in others if not x.symbols.isdisjoint(space.velocities))
    return space.flow(array(Pieces(space.field, row) for row in zip(*parts)), sum(masses, k_matrix(space, first)))


def energy(space: EvolutionSpace, lagrangian: Element) -> Element:
    return gradient(lagrangian, space.velocities) @ array(map(space.field, space.velocities)) - lagrangian


def cartan_one_form(space: EvolutionSpace, lagrangian: Element) -> Form:
    """theta_L = L dt + dL/du^A (dx^A - u^A dt), Definition 3.1. Its differential is the Cartan two-form."""
    components = [-energy(space, lagrangian), *gradient(lagrangian, space.velocities)]
    return one_form(space.unconstrained().variables, components)
