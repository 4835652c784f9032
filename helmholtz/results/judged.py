"""What the answers of `decide` and `solve` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from helmholtz.claims.verified import claimed
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.results.result import Result


@dataclass(frozen=True, kw_only=True)
class Judged(Result):
    """Whether there are Lagrangians of a class, how many, and why."""

    verdict: str = claimed()
    reason: str
    class_: Lagrangians = claimed()
    freedom: Mapping[str, int] | None = claimed()
    certificate: Mapping[str, Any] | None = claimed()
