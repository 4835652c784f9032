"""Why the generators of a field may be dependent."""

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
