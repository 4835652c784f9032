"""What a claim takes for granted, where that is no inequality."""

from sympy import Expr

from helmholtz.reason import Reason


class Local(Reason):
    """It holds near almost every point."""


class Generic(Reason):
    """It holds for almost all values of these constants and functions."""

    free: tuple[Expr, ...]


class Unrelated(Reason):
    """One unknown function at several arguments. Near different points, it can be any two functions."""

    applications: tuple[Expr, ...]


class TimesMassMatrix(Reason):
    """The equations that are shown stand for those that were typed, but for this probability."""

    error: float


class FittedMassMatrix(Reason):
    """The equations that are shown differ from those that were typed by this share."""

    misfit: float


class ZeroAtPoint(Reason):
    """What is said to vanish does so at a random point, and elsewhere but for this probability."""

    error: float


class FiniteIntegrands(Reason):
    """No unevaluated integral runs across a pole."""
