"""Where a first integral comes from, and what was searched for more."""

from enum import Enum, auto

from sympy import Expr, Symbol

from helmholtz.reason import Reason


class Transformation(Enum):
    IDENTITY = auto()  # its integral comes from a constraint
    TIME_TRANSLATION = auto()
    TRANSLATION = auto()
    BOOST = auto()
    ROTATION = auto()
    SCALING = auto()
    OTHER = auto()


class Kind(Enum):
    """Of first integrals, by how they are sought."""

    POLYNOMIALS = auto()
    KNOWN = auto()
    AFFINE = auto()
    LOCAL = auto()
    PLAIN_LOGARITHMS = auto()
    BALANCES = auto()
    PLANAR = auto()
    LOGARITHMS = auto()
    QUADRATURES = auto()
    WITH_TIME = auto()


class FromSymmetry(Reason):
    transformation: Transformation


class FromCyclic(Reason):
    coordinate: Symbol


class FromEquations(Reason):
    degree: int | None  # in the velocities


class FromTrace(Reason):
    """Of a power of the ratio of two Hessians: those of the first Lagrangian and of the one with this number."""

    number: int
    power: int


class Sought(Reason):
    """The name of a method."""

    kind: Kind
    degree: int | None  # of polynomials


class Searched(Reason):
    degree: int
    has_positions: bool
    counted: int  # up to this degree, the coefficients were any functions
    coefficients: tuple[int, ...]  # their degree, for each higher degree in the speeds
    kinds: tuple[Kind, ...]  # beside polynomials
    local: int  # the degree of the products of neighbours, where polynomials were too many
    has_momenta: bool = False  # they are the speeds


class UntilFull(Reason):
    """There can be no further independent one."""

    is_steady: bool  # only among those without the time


class UnsureJump(Reason):
    wall: Expr
