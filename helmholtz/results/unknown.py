"""No answer at all."""

from dataclasses import dataclass
from typing import NoReturn, Self

from sympy import Expr

from helmholtz.claims.verified import claimed
from helmholtz.errors import Undecided
from helmholtz.reason import Reason
from helmholtz.results.result import Result
from helmholtz.results.status import Standing


class NoMethod(Reason):
    """A question ended without an answer or a cause."""


@dataclass(frozen=True, kw_only=True)
class Unknown(Result):
    """What a verb returns when it has no answer at all. It is false, and has no length and no other attribute."""

    verdict: str = claimed("unknown")
    reason: str = ""
    lagrangians: tuple[Expr, ...] = ()

    def _cut_short(self, why: str) -> Self:
        cut = super()._cut_short(why)
        cut.__dict__.update(reason=why)
        return cut

    def _no_sequence(self, *_: object) -> NoReturn:
        raise Undecided(f"there is no answer to count or list: {self.reason}")

    __len__ = __iter__ = __getitem__ = _no_sequence

    def __getattr__(self, name: str) -> NoReturn:
        """So to a type checker, an attribute of `Record | Unknown` is that of the record."""
        raise AttributeError(f"no `{name}`, because the verdict is unknown: {self.__dict__.get('reason')}")

    @property
    def standing(self) -> Standing:
        return Standing.UNKNOWN

    def _is_only_a_verdict(self) -> bool:
        return True
