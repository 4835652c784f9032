"""What jets find."""

from collections.abc import Mapping

from sympy import Expr

from helmholtz.reason import Reason


class Freedom(Reason):
    """The size of a space of solutions: so many `constants`, or so many `functions` of so many `variables`."""

    counts: Mapping[str, int]


class Untrusted(Reason):
    """Ranks prove nothing while the generators may be dependent."""

    doubt: Reason


class Involutive(Reason):
    order: int
    freedom: Freedom


class OnlySingular(Reason):
    order: int
    rank: int
    size: int


class SpecialPoints(Reason):
    """What a probability of error covers."""


class InRange(Reason):
    """One edge of a box."""

    variable: Expr
    low: Expr
    high: Expr
