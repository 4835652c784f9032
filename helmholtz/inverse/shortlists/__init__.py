"""What is kept of the solutions that the methods find, and when there is no need to look for more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from helmholtz.inverse.answer import Family, Witness
from helmholtz.inverse.choose import rank, regular_members
from helmholtz.inverse.methods import Method
from helmholtz.pde.system import Solution
from helmholtz.pde.verdict import Decision

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.base import Formulation

MOST_SHOWN = 3  # Lagrangians; more are seldom read


class Shortlist:
    """By default: a few Lagrangians of the first rung that has any."""

    def __init__(self, posed: Formulation) -> None:
        self.posed, self.question, self.space = posed, posed.question, posed.space
        self.witnesses: list[Witness] = []
        self.unintegrated: list[Solution] = []

    @property
    def is_satisfied(self) -> bool:
        """Whether some Lagrangian will do."""
        return bool(self.witnesses)

    def wants(self, method: Method, decision: Decision) -> bool:
        return not self.is_satisfied

    def add(self, solutions: Sequence[Any], method: Method) -> Iterator[None]:
        """Yields whenever `best` has changed."""
        for member in islice(
            regular_members(self.posed.searched, solutions), max(MOST_SHOWN, self.question.options.at_least)
        ):
            self.witnesses += filter(None, [self.posed.witness(member)])
        if self.witnesses:
            yield

    def best(self) -> tuple[Witness, ...]:
        return tuple(sorted(self.witnesses, key=lambda w: rank(self.space, w.lagrangian)))

    def family(self) -> Family | None:
        return None
