"""Why `solve` has no verdict on forces given as a Python function."""

from helmholtz.reason import Reason


class OnlyValues(Reason):
    """Of the forces are known, so there is no exact verdict."""


class NoGoodFit(Reason):
    error: float | None  # of the best


class NotSampled(Reason):
    """Within the time budget."""
