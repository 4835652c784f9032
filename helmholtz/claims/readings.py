"""A problem with its doubtful decimals moved, by which a claim tests that it does not rest on their last digits."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.pieces import Pieces
from helmholtz.mechanics.problem import Problem

Nonzero: TypeAlias = Mapping[Any, Element | Pieces]


@dataclass(frozen=True)
class Readings:
    problems: Sequence[Problem]  # the first is as typed
    counterparts: Callable[[], Sequence[Any]]  # the claim under test, as its question makes it for each of the others
    moves: Sequence[Callable[[Expr], Expr]]  # what makes each problem of the first, for a claim that needs only a part


def stays_nonzero(readings: Sequence[Nonzero]) -> bool:
    """Whether one of these functions has much the same value at the real point in every reading."""
    from helmholtz.pde.firmness import is_firm

    def values(key: Hashable) -> list[float]:
        return [float(sum(x.value() for x in Pieces.of(reading[key]).terms)) for reading in readings]

    shared = (key for key in readings[0] if all(key in reading for reading in readings))
    return any(is_firm(np.array(typed), np.array(moved)) for typed, *moved in map(values, shared))
