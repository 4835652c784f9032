"""The geometry of constraints and their reaction forces (inverse-problem paper, sections 2.2 and 3.2).

Rows of a result run over the dependent coordinates. H_a is `Sode.horizontal`; Phi and R-hat are on `Sode` too.
"""

import numpy as np

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.matrices import Array, array, each, solve
from helmholtz.errors import Undecided
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import k_matrix, motion, restricted_hessian
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.frobenius import involutive_closure
from helmholtz.pde.system import Linear, Unknown


def drift_curvature(sode: Sode) -> Array:
    """K[alpha, a]: the part of [Gamma, H_a] that leaves the constraint distribution, (7)."""
    slopes = _slopes(sode.space)
    along = array([[h(psi) for h in sode.horizontal] for psi in sode.space.psi.values()])
    return each(sode.flow, slopes) - along - slopes @ sode.connection


def constraint_curvature(sode: Sode) -> Array:
    """R-check[alpha, a, b]: the part of [H_a, H_b] that leaves the constraint distribution, (7)."""
    moved = array([each(h, _slopes(sode.space)) for h in sode.horizontal]).transpose(1, 0, 2)
    return moved - moved.transpose(0, 2, 1)


def holonomic_count(space: EvolutionSpace) -> int:
    """How many independent functions of t and x every allowed motion keeps constant.

    It is the number of constraints exactly if they are integrable (Frobenius).
    """
    base = space.base
    f = Unknown("f", base)
    rate = VectorField(space.field, dict(zip(base, [space.field.one, *space.rates])))(Linear.of(space.field, f))
    count = len(base) - len(involutive_closure(space.field, [rate], f, space.velocities).equations)
    # The equation was split by the functions of the velocities, which must be independent for that.
    split = [g.element for x in space.rates for g in x.generators if not g.symbols.isdisjoint(space.velocities)]
    if count < len(space.psi) and (reasons := doubts(split)):
        raise Undecided(f"the constraints may be integrable after all, since {reasons[0]}")
    return count


def singular_locus(space: EvolutionSpace) -> list[Element]:
    """Where one of these vanishes, the dependent velocities are not smooth functions of the others."""
    return divisors([*space.rates, *space.displacements.flat])


def tangent_extension(sode: Sode) -> Sode:
    """The unconstrained system with x^alpha'' = Gamma(Psi^alpha): it restricts to the constrained one."""
    return Sode(sode.space.unconstrained(), each(sode.flow, sode.space.rates))


def tangency_defects(space: EvolutionSpace, extension: Sode) -> Array:
    """Gamma(G^alpha) on the constraints: zero if the unconstrained motion never leaves them."""
    return each(space.restrict, each(extension.flow, space.constraint_functions))


def reaction(space: EvolutionSpace, lagrangian: Element) -> tuple[Array, Array] | None:
    """What the constraints add to the free accelerations, (35), and the multipliers, (36). None if L is singular."""
    if (free := motion(space.unconstrained(), lagrangian)) is None:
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
