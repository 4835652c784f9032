"""The answer of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr, S

from helmholtz.claims.verified import claimed, unchecked
from helmholtz.results.result import Result


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """For `gauge`, L2 = scale*L1 + d(gauge)/dt. Otherwise `accelerations` holds each Lagrangian's, if it is regular."""

    relation: str = claimed()
    reason: str
    lagrangians: tuple[Expr, Expr] = unchecked()  # as typed
    dissipations: tuple[Expr | None, Expr | None] = unchecked(default=(None, None))
    scale: Expr | None = None
    gauge: Expr | None = None
    accelerations: tuple[Mapping[str, Expr] | None, ...] = ()

    def evidence(self) -> Mapping[str, Expr]:
        first, second = self.accelerations
        return {x: first[x] - second[x] for x in first} if first and second else {"singular": S.One}

    def is_no(self) -> bool:
        return self.relation == "different"
