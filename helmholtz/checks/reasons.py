"""What a cross-check finds."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from sympy import Symbol

from helmholtz.reason import Reason


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["passed", "failed", "not applicable"]
    detail: str


class Obstacle(Enum):
    FIRST_ORDER = auto()
    CONSTRAINTS = auto()
    NO_CONSTRAINTS = auto()
    FORCES = auto()
    NOT_LINEAR_AND_STEADY = auto()
    REACTIONS = auto()


class Inapplicable(Reason):
    obstacle: Obstacle


class Finding(Enum):
    SCALED_POISSON = auto()
    SCALED_NOT_POISSON = auto()
    CARTAN_DEGENERATE = auto()
    CARTAN_NOT_POISSON = auto()
    CARTAN_AGREES = auto()
    BRACKET_DIFFERS = auto()
    VAKONOMIC_SINGULAR = auto()
    VAKONOMIC_DIFFERS = auto()
    VAKONOMIC_AGREES = auto()
    SINGULAR_ON_CONSTRAINTS = auto()
    MOMENTA_DIFFER = auto()
    MOMENTA_AGREE = auto()
    NO_TRAJECTORIES = auto()


class Found(Reason):
    finding: Finding
    variables: tuple[Symbol, ...] = ()  # on which it fails


class BracketAgrees(Reason):
    is_poisson: bool
    is_holonomic: bool


class Value(Reason):
    symbol: Symbol
    number: float


class Start(Reason):
    """Of a numerical integration."""

    values: tuple[Value, ...]
    stand_ins: tuple[Value, ...]


class Parting(Reason):
    """How far two motions part until the `time` reaches its `end`."""

    distance: float
    time: Symbol
    end: float
    start: Start
