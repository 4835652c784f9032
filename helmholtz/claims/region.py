"""Where a claim holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from sympy import Basic, Gt, Lt, Ne


@dataclass(frozen=True)
class Region:
    """Every sign, side, root or branch that a step chose, and whatever else is taken for granted."""

    conditions: tuple[Basic | str, ...] = ()  # relations, or reasons
    where: tuple[Basic, ...] = ()  # relations that leave out a part of what the user stated; the headline names them

    def __and__(self, other: "Region") -> "Region":
        conditions, where = (*self.conditions, *other.conditions), (*self.where, *other.where)
        return Region(_needed(conditions), _needed(where))

    @classmethod
    def common(cls, regions: Iterable["Region"]) -> "Region":
        return reduce(cls.__and__, regions, cls())

    @classmethod
    def only(cls, *where: Basic) -> "Region":
        return cls(where, where)


def _needed(conditions: tuple[Basic | str, ...]) -> tuple[Basic | str, ...]:
    """Each once, and no a != b beside a > b."""
    apart = {frozenset(c.args) for c in conditions if isinstance(c, Gt | Lt)}
    return tuple(c for c in dict.fromkeys(conditions) if not (isinstance(c, Ne) and frozenset(c.args) in apart))
