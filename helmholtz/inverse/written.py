"""Whether equations, exactly as typed, already are Euler-Lagrange equations."""

import numpy as np

from helmholtz.inverse.conditions import Multiplier, helmholtz_conditions
from helmholtz.mechanics.dynamics import Dynamics


def is_euler_lagrange_as_written(dynamics: Dynamics) -> bool:
    """They are if their own mass matrix is a multiplier. Equations on constraints never are."""
    sode, mass = dynamics.extension or dynamics.sode, dynamics.mass
    if sode.space.psi or np.any(mass - mass.T):
        return False
    multiplier = Multiplier(sode.space, sode.space.variables)
    return helmholtz_conditions(sode, multiplier).is_solved_by(multiplier.solution(mass))
