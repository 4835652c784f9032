"""Whether equations, exactly as typed, already are Euler-Lagrange equations."""

import numpy as np

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.kinks import kinks
from helmholtz.inverse.multiplier import Multiplier, helmholtz_conditions
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import discontinuities


def is_euler_lagrange_as_written(dynamics: Dynamics) -> bool | None:
    """They are if their own mass matrix is a multiplier. Equations on constraints never are."""
    sode, mass = dynamics.extension or dynamics.sode, dynamics.mass
    if sode.space.psi or np.any(mass - mass.T):
        return False
    multiplier = Multiplier(sode.space, sode.space.variables)
    if not multiplier.pde(helmholtz_conditions(sode, multiplier.matrix)).is_solved_by(multiplier.solution(mass)):
        return False
    if not kinks([*sode.accelerations, *mass.flat]):
        return True
    with attempt("the Lagrangian as written"):
        if not (walls := discontinuities(sode.space, lagrangian_of(sode, mass))):
            return True
        if any(wall.symbols.intersection(sode.space.velocities) for wall in walls):
            return False  # dry friction meets the conditions on each side, but its Lagrangian must jump
    return None
