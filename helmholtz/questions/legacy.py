"""What questions that do not yet state claims are built on. It goes when the last of them does."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from sympy import Basic

from helmholtz.claims import validity
from helmholtz.claims.region import Region
from helmholtz.results import result

LOCAL = "the answer is local: it holds near almost every point of the region"


@dataclass(frozen=True, kw_only=True)
class Result(result.Result):
    assumptions: tuple[Basic | str, ...] = ()
    where: tuple[Basic, ...] = ()

    def _settle(self) -> None:
        object.__setattr__(self, "assumptions", tuple(dict.fromkeys(self.assumptions)))

    def on(self, region: Region) -> Self:
        return replace(self, assumptions=region.conditions, where=region.where)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def assumptions(_: Any, elements: Iterable[Any], nonzero: Iterable[Any] = ()) -> list[Any]:
    return list(validity.where_defined(elements, nonzero).conditions)


def positive(_: Any, elements: Iterable[Any]) -> list[Any]:
    return list(validity.where_real(elements).conditions)


def between_limits(formulas: Iterable[Any]) -> list[Any]:
    return list(validity.between_limits(formulas).conditions)


def off_jumps(space: Any, lagrangians: Iterable[Any]) -> tuple[Any, ...]:
    return validity.off_jumps(space, lagrangians).where


def generic(problem: Any) -> list[Any]:
    return list(validity.generically(problem).conditions)
