"""Where a claim holds."""

from dataclasses import dataclass

from sympy import Basic


@dataclass(frozen=True)
class Region:
    """Every sign, side, root or branch that a step chose, and whatever else is taken for granted."""

    conditions: tuple[Basic | str, ...] = ()  # relations, or reasons
    where: tuple[Basic, ...] = ()  # relations that leave out a part of what the user stated; the headline names them

    def __and__(self, other: "Region") -> "Region":
        conditions, where = (*self.conditions, *other.conditions), (*self.where, *other.where)
        return Region(tuple(dict.fromkeys(conditions)), tuple(dict.fromkeys(where)))

    @classmethod
    def only(cls, *where: Basic) -> "Region":
        return cls(where, where)
