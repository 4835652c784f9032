"""The answer of `solve` for forces given as a Python function."""

from dataclasses import dataclass

from sympy import Expr

from helmholtz.claims.verified import claimed, unchecked
from helmholtz.reason import Reason
from helmholtz.results.result import Result
from helmholtz.results.solve import Approximate


class OnlyValues(Reason):
    """Of the forces are known, so there is no exact verdict."""


class NoGoodFit(Reason):
    error: float | None  # of the best


class NotSampled(Reason):
    """Within the time budget."""


@dataclass(frozen=True, kw_only=True)
class Fitted(Result):
    """The answer for forces known only by their values. `approximate` is None if no fit was good."""

    verdict: str = claimed("unknown")
    reason: str
    lagrangians: tuple[Expr, ...] = ()
    approximate: Approximate | None = unchecked(default=None)
