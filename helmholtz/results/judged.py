"""What the answers of `decide` and `solve` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from helmholtz.claims.verified import claimed
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.results.result import Result
from helmholtz.results.status import Standing
from helmholtz.results.unknown import Unknown


@dataclass(frozen=True, kw_only=True)
class Judged(Result):
    """Whether there are Lagrangians of a class, how many, and why."""

    verdict: str = claimed()
    reason: str
    class_: Lagrangians | None = claimed()  # None where the question was never posed
    freedom: Mapping[str, int] | None = claimed()
    certificate: Mapping[str, Any] | None = claimed()
    _may_be_mistyped: bool = False  # so that a no should point to `repair`

    @classmethod
    def without_answer(cls, **known: Any) -> Self:
        return cls(verdict="unknown", class_=None, freedom=None, certificate=None, **known)

    @classmethod
    def undecided(cls, unknown: Unknown) -> Self:
        kept = "system", "reason", "sides", "warnings", "complete", "stopped", "abandoned", "fitted"
        return cls.without_answer(**{name: getattr(unknown, name) for name in kept}).on(unknown.region)

    @property
    def standing(self) -> Standing:
        return Standing.of_verdict(self.verdict)

    def _agrees_with(self, other: Result) -> bool:
        return isinstance(other, Judged) and (self.verdict, self.freedom) == (other.verdict, other.freedom)
