"""Cross-checks between the inverse problem, the brackets and vakonomic mechanics."""

from helmholtz.checks.cross import Check, check_multiplier, cross_check
from helmholtz.checks.trajectories import Trajectories, given_and_recovered, nonholonomic_and_vakonomic

__all__ = [
    "Check",
    "Trajectories",
    "check_multiplier",
    "cross_check",
    "given_and_recovered",
    "nonholonomic_and_vakonomic",
]
