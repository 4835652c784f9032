"""The geometry of constraints and their reaction forces (inverse-problem paper, sections 2.2 and 3.2).

Rows of a result run over the dependent coordinates. H_a is `System.horizontal`; Phi and R-hat are on `System` too.
"""

import numpy as np

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.matrices import Array, array, each, gradient, hessian, solve
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.errors import Undecided
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import k_matrix, restricted_hessian
from helmholtz.mechanics.system import System
from helmholtz.pde.frobenius import involutive_closure
from helmholtz.pde.system import Linear, Unknown


def drift_curvature(system: System) -> Array:
    """K[alpha, a]: the part of [Gamma, H_a] that leaves the constraint distribution, (7)."""
    slopes = _slopes(system.space)
    along = array([[h(psi) for h in system.horizontal] for psi in system.space.psi.values()])
    return each(system.flow, slopes) - along - slopes @ system.connection


def constraint_curvature(system: System) -> Array:
    """R-check[alpha, a, b]: the part of [H_a, H_b] that leaves the constraint distribution, (7)."""
    moved = array([each(h, _slopes(system.space)) for h in system.horizontal]).transpose(1, 0, 2)
    return moved - moved.transpose(0, 2, 1)


def holonomic_count(space: EvolutionSpace) -> int:
    """How many independent functions of t and x every allowed motion keeps constant.

    It is the number of constraints exactly if they are integrable (Frobenius).
    """
    base = space.base
    f = Unknown("f", base)
    rate = space.coasting(Linear.of(space.field, f))
    count = len(base) - len(involutive_closure(space.field, [rate], f, space.velocities).equations)
    # The equation was split by the functions of the velocities, which must be independent for that.
    split = [g.element for x in space.rates for g in x.generators if not g.symbols.isdisjoint(space.velocities)]
    if count < len(space.psi) and (reasons := doubts(split)):
        raise Undecided(Stuck(Obstacle.INTEGRABILITY, reasons[0]))
    return count


def integrability_defects(space: EvolutionSpace) -> list[Element]:
    """All vanish exactly if the constraints are integrable: each Psi is affine, and closed along the displacements."""
    u, defects = space.free_velocities, list[Element]()
    for psi in space.psi.values():
        along = space.displacements @ gradient(psi, space.coordinates)
        defects += [*hessian(psi, u).flat, *(space.coasting(psi.diff(v)) - x for v, x in zip(u, along))]
    return defects


def singular_locus(space: EvolutionSpace) -> list[Element]:
    """Where one of these vanishes, the dependent velocities are not smooth functions of the others."""
    return divisors([*space.rates, *space.displacements.flat])


def tangent_extension(system: System) -> System:
    """The unconstrained system with x^alpha'' = Gamma(Psi^alpha): it restricts to the constrained one."""
    return System.of(system.space.unconstrained(), each(system.flow, system.space.rates))


def tangency_defects(space: EvolutionSpace, extension: System) -> Array:
    """Gamma(G^alpha) on the constraints: zero if the unconstrained motion never leaves them."""
    return each(space.restrict, each(extension.flow, space.constraint_functions))


def reaction(space: EvolutionSpace, lagrangian: Element) -> tuple[Array, Array] | None:
    """What the constraints add to the free accelerations, (35), and the multipliers, (36). None if L is singular."""
    if not (free := System.of_lagrangian(space.unconstrained(), lagrangian)).is_regular:
        return None
    g, defects = restricted_hessian(space, lagrangian)[_dependent(space)], tangency_defects(space, free)
    mixed = g @ space.displacements.T
    added = solve(k_matrix(space, lagrangian), defects @ mixed)
    return None if added is None else (added, mixed @ added - g[:, _dependent(space)] @ defects)


def _slopes(space: EvolutionSpace) -> Array:
    """dPsi^alpha/du^a, which is minus the paper's Psi^alpha_a."""
    return np.asarray(space.displacements.T[_dependent(space)])


def _dependent(space: EvolutionSpace) -> list[int]:
    return [space.coordinates.index(x) for x in space.psi]
