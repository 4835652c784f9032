"""With known forces: the Lagrangian that has the masses as typed, or that does not hold the forces."""

from collections.abc import Iterator, Sequence
from itertools import islice

from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import Method
from helmholtz.inverse.preferences import members_in_order, preferred_members
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.pde.system import Solution


class Preferred(Shortlist):
    """The others put a share of the forces into L, so they are shown only for `at_least`."""

    def __init__(self, posed: Formulation) -> None:
        super().__init__(posed)
        self._is_in_order = False

    def add(self, solutions: Sequence[Solution], method: Method) -> Iterator[None]:
        pde, wanted = self.posed.searched, self.question.options.at_least
        if preferred := preferred_members(self.question.system, pde, solutions):
            members = islice(members_in_order(pde, preferred, solutions), wanted)
            self.witnesses = list(filter(None, map(self.posed.witness, members)))
            self._is_in_order = bool(self.witnesses)
        yield from [None] if self._is_in_order else super().add(solutions, method)

    def best(self) -> tuple[Witness, ...]:
        return tuple(self.witnesses) if self._is_in_order else super().best()
