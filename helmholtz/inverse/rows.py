"""The rows of a table of Lagrangians, in three stages: `splitting`, `confirm` and `solve`."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.claims.region import Region
from helmholtz.claims.verified import Verified
from helmholtz.errors import CheckFailed
from helmholtz.inverse.claims.families import Shown
from helmholtz.inverse.reasons import Lagrangians
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.strata import EFFORTS, Case, Family, split, table

SOLVING_WORK = 400_000, 4_000_000  # on one stratum: a quick round over all, then a longer one over those left


@dataclass(eq=False)
class Row:
    """A case, or a part of one on which its first Lagrangian fails."""

    case: Case
    number: int
    is_part: bool = False
    lagrangians: Sequence[Verified[Shown]] = ()
    is_one_sided: bool = False  # whether they are
    generic: bool | None = None  # what jets say of most members, where the case is open
    is_disputed: bool = False  # whether jets contradicted it


class Rows(ABC):
    def __init__(self, problem: Problem, family: Family, class_: Lagrangians, region: Region) -> None:
        self.problem, self.family, self.class_, self.region, self.rows = problem, family, class_, region, list[Row]()

    def splitting(self) -> Iterator[None]:
        """It pauses whenever the rows are better."""
        for cases in split(self.family):
            self.rows = [Row(case, number) for number, case in enumerate(table(cases), 1)]
            yield
            if stuck := [row for row in self.rows if row.case.reason]:
                for row in stuck:
                    self.confirm(row)
                if not all(row.generic for row in stuck) and not any(case.is_pending for case in cases):
                    for row in [row for row in self.rows if row.case.exists]:  # the splitting may now take all the time
                        with attempt("the parts of a stratum"):
                            self.solve(row, SOLVING_WORK[0])
                yield

    def count(self) -> bool:
        """Whether the rows were refined by a freedom that the first splitting left out. No verdict is lost by that."""
        if not (any(row.case.exists for row in self.rows) and (family := self.counted())):
            return False
        with attempt("the freedom of the strata"):
            cases, before = table(deque(split(family, EFFORTS[:1]), 1)[0]), {row.case.locus.key for row in self.rows}
            is_lost = any(c.exists is None and c.is_defined and c.locus.key not in before for c in cases)
            if any(case.freedom for case in cases) and not is_lost:
                self.rows = [Row(case, number) for number, case in enumerate(cases, 1)]
                return True
        return False

    def counted(self) -> Family | None:
        """The family with its freedom, if its own cases have none."""
        return None

    def confirm(self, row: Row) -> None:
        """By a second opinion, which also says what most members of an open case are."""
        case, jets = row.case, Case(row.case.locus)
        with attempt("jets on a stratum"):
            jets = self.second_opinion(case)
        if case.exists is None:
            row.generic = jets.exists
        elif jets.exists not in (None, case.exists) or (case.freedom and jets.freedom not in (None, case.freedom)):
            fault = CheckFailed(f"jets say {jets.exists}, {jets.freedom}, against {case.exists}, {case.freedom}")
            row.case, row.is_disputed = Case(case.locus, reason=str(fault)), True
            with attempt("a stratum"):
                raise fault

    @abstractmethod
    def second_opinion(self, case: Case) -> Case:
        """On its generic member, as a problem of its own."""

    @abstractmethod
    def solve(self, row: Row, work: int) -> list[Row]:
        """Gives it Lagrangians. Returns the new rows, if parts had to be split off."""

    def gap(self, row: Row) -> str:
        """Why its solutions need not be Lagrangians of the class. Empty if they are."""
        return ""

    def remark(self, row: Row) -> str:
        """On a settled row."""
        return ""

    def substitution(self, row: Row) -> dict[str, Symbol] | None:
        """The potentials that its verdict is in, for field equations."""
        return None
