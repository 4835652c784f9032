"""The answer of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr

from helmholtz.claims.verified import claimed, unchecked
from helmholtz.results.result import Result
from helmholtz.results.status import Standing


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

    @property
    def standing(self) -> Standing:
        return {"gauge": Standing.YES, "alternative": Standing.PARTLY, "different": Standing.NO}[self.relation]

    def _is_only_a_verdict(self) -> bool:
        return self.standing is Standing.NO
