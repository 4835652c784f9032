"""A table of cases as disjoint sets of values of the unknowns. `classify` and `integrals` share it."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Basic, Eq, Expr

from helmholtz.claims.reasons import Unrelated
from helmholtz.claims.verified import claimed, stated_as, unchecked
from helmholtz.pde.strata import Case
from helmholtz.reason import Reason


class Splitting(Reason):
    """A line of progress, as are the next two."""


class Confirming(Reason): ...


class Solving(Reason):
    case: int


class Undefined(Reason):
    """The equations are, at these values."""


class Pending(Reason):
    """These values have not been examined yet."""


def why_open(case: Case) -> str:
    """Empty if it is settled."""
    return Undefined() if not case.is_defined else Pending() if case.is_pending else case.reason


class MaybeEmpty(Reason):
    """Neither a real value was found in these cases, nor a proof that there is none."""

    cases: tuple[int, ...]


class InfinitelyMany(Reason):
    """The integrals depend on arbitrary functions."""

    freedom: Mapping[str, int]


class CountedIntegrals(Reason):
    """Those that the strata count."""

    degree: int
    has_positions: bool  # or else the equations are of first order, and the degree is in all variables
    top: int | None  # the degree of the coefficients, if only polynomial ones were examined
    has_momenta: bool = False  # they are the speeds


@dataclass(frozen=True, kw_only=True)
class Values:
    """Those at which every polynomial in `zero` vanishes, and none in `nonzero` does."""

    zero: tuple[Expr, ...]
    nonzero: tuple[Expr, ...]  # a sum of squares leaves out the common zeros of its terms
    case: int  # its row in the printed table
    _equations: tuple[Eq, ...]
    _excluded: tuple[tuple[Eq, ...], ...]
    solution: Mapping[str, Expr] | None = None  # of `zero` for unknown functions, with constants of integration
    generic_solution: Mapping[str, Expr] | None = None  # in its place, if singular solutions or limits may be left out
    _in_general: tuple[Eq, ...] = ()
    _unrelated: tuple[Unrelated, ...] = ()  # the same in each row


@dataclass(frozen=True, kw_only=True)
class IntegralStratum(Values):
    """`dimension` counts the linearly independent integrals of the degree, products too; None if that is not known."""

    dimension: int | None = claimed()
    reason: str = ""  # why there is no count
    integrals: tuple[Expr, ...] = stated_as("integrals", default=())  # found there, and verified
    darboux: tuple[Expr, ...] = stated_as("darboux", default=())  # polynomials P that were found with dP/dt = K P
    cofactors: tuple[Expr, ...] = stated_as("cofactors", default=())  # their K
    independent: int = claimed(0)  # of those, at most values
    assumptions: tuple[Basic | str, ...] = unchecked(default=())
