"""Why the generators of a field may be dependent, and which formula stopped a method."""

from enum import Enum, auto

from sympy import Expr

from helmholtz.reason import Reason


class Suspicion(Enum):
    EQUAL_VALUES = auto()  # of an arbitrary function, at arguments that are stored differently
    UNKNOWN_FUNCTION = auto()
    CLOSED_FORM = auto()
    SIDES = auto()
    RATIONAL_ROOT = auto()
    RELATED_NUMBER = auto()
    RELATED_FUNCTIONS = auto()


class Doubt(Reason):
    suspicion: Suspicion
    subjects: tuple[Expr, ...]


class Obstacle(Enum):
    DERIVATIVE = auto()
    MOVING_WALL = auto()
    SERIES = auto()
    SIGN = auto()
    NEGATIVE = auto()
    ZERO = auto()
    ZERO_ON_RELATIONS = auto()
    CHECK = auto()
    INTEGRABILITY = auto()
    SPECIAL_VALUES = auto()


class Stuck(Reason):
    obstacle: Obstacle
    at: Expr | Doubt
