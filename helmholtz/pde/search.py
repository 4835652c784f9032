"""The one engine that tries methods: in the order of their table, within bounds, until the caller has enough.

A method offers rungs, cheapest first. A rung is a finite space of trials, whose size bounds its memory and is known
before it is made. Work is counted by the field and never by the clock, so a search goes the same way on every machine.
"""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from helmholtz.algebra.budget import attempt, log
from helmholtz.algebra.field import Field
from helmholtz.errors import CheckFailed, TooLarge, Undecided
from helmholtz.pde.reasons import Abandoned, Outcome


class Rung(NamedTuple):
    size: int  # about how many trial functions it has
    solve: Callable[[], Iterable[Any]]  # what it gave before it was abandoned is kept
    limit: float = math.inf  # on the size
    work: float = math.inf


@dataclass(frozen=True)
class Method:
    name: str  # a `Reason`, or else a label
    rungs: Callable[..., Iterable[Rung]]  # each is made only once the last has been solved and taken
    work: float = math.inf  # for all of them. Taking their solutions counts too, but is never cut short


class Step(NamedTuple):
    name: str
    outcome: Outcome
    size: int | None = None  # of the rung, if it was one


M = TypeVar("M", bound=Method)


class Search:
    """Runs methods, and keeps the record of what became of them."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.steps: list[Step] = []
        self.finished: list[str] = []  # the methods that solved every rung they had

    @property
    def abandoned(self) -> tuple[Abandoned, ...]:
        """Each method that applied and left something untried, with the first cause."""
        first: dict[str, Step] = {}
        for step in self.steps:
            if step.outcome not in (Outcome.SOLVED, Outcome.NOT_APPLICABLE):
                first.setdefault(step.name, step)
        return tuple(Abandoned(*step) for step in first.values())

    def run(
        self,
        methods: Iterable[M],
        *subject: object,
        take: Callable[[list[Any], M], Iterable[Any]] = lambda solutions, _: solutions,
        wants: Callable[[M], bool] = lambda _: True,
    ) -> Iterator[Any]:
        """Yields what `take` makes of the solutions of each rung. The methods are given the `subject`.

        `wants` is asked before each rung. A rung that gives up makes way for the next; a method that does, or whose
        `take` does, for the next method.
        """
        for method in methods:
            with self._recording(method.name):
                for solutions in self._climb(method, subject, wants):
                    yield from take(solutions, method)

    @contextmanager
    def attempt(self, name: str, work: float = math.inf, size: int | None = None) -> Iterator[None]:
        """One bounded step, for the record. The program goes on after the block if that gives up."""
        with self._recording(name, size), self.field.working(work):
            yield
            self.steps.append(Step(name, Outcome.SOLVED, size))

    def _climb(self, method: M, subject: tuple[object, ...], wants: Callable[[M], bool]) -> Iterator[list[Any]]:
        field, end, is_whole = self.field, self.field.work + method.work, True
        rungs: Iterator[Rung] | None = None
        while wants(method):
            start = time.perf_counter()
            with field.working(end - field.work):
                rungs = rungs or iter(method.rungs(*subject))  # making the first is work too
                rung = next(rungs, None)
            if rung is None:
                if is_whole:
                    self.finished.append(method.name)
                return
            solutions = self._solved(method.name, rung, min(rung.work, end - field.work), start)
            is_solved = self.steps[-1].outcome is Outcome.SOLVED
            is_whole, is_spent = is_whole and is_solved, not is_solved and field.work > end
            if solutions:
                yield solutions
            if is_spent:
                return

    def _solved(self, name: str, rung: Rung, work: float, start: float) -> list[Any]:
        solutions: list[Any] = []
        if rung.size > rung.limit:
            log.info("%s, size %d: too large: the limit is %d", name, rung.size, rung.limit)
            self.steps.append(Step(name, Outcome.TOO_MANY_TRIALS, rung.size))
            return solutions
        with self.attempt(name, work, rung.size):
            for solution in rung.solve():
                solutions.append(solution)  # one by one, in case it gives up
            seconds = time.perf_counter() - start
            log.info("%s, size %d: dimension %d, in %.2f s", name, rung.size, len(solutions), seconds)
        return solutions

    @contextmanager
    def _recording(self, name: str, size: int | None = None) -> Iterator[None]:
        with attempt(name if size is None else f"{name}, size {size}", logging.INFO):
            try:
                yield
            except (Undecided, CheckFailed) as why:
                self.steps.append(Step(name, _outcome(why), size))
                raise


def _outcome(why: Undecided | CheckFailed) -> Outcome:
    if isinstance(why, CheckFailed):
        return Outcome.CHECK_FAILED
    return Outcome.TOO_MUCH_WORK if isinstance(why, TooLarge) else Outcome.NOT_APPLICABLE
