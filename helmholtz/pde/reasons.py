"""What jets find, and what becomes of a search."""

from collections.abc import Mapping
from enum import Enum, auto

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


class CompletedExactly(Reason):
    is_regular: bool


class SpecialPoints(Reason):
    """What a probability of error covers."""


class InRange(Reason):
    """One edge of a box."""

    variable: Expr
    low: Expr
    high: Expr


class Outcome(Enum):
    """Of one step of a search."""

    SOLVED = auto()
    NOT_APPLICABLE = auto()
    NOT_TRIED = auto()  # since it seldom pays on such a problem
    TOO_MANY_TRIALS = auto()  # so it was not begun
    TOO_MUCH_WORK = auto()  # or too long an expression on the way
    CHECK_FAILED = auto()


class Abandoned(Reason):
    """A method that applied, and might have found more."""

    name: str  # a reason, or else the label of the method in the log
    outcome: Outcome
    size: int | None
