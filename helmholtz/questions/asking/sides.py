"""Where an answer holds: on which sides of each abs and sign, and on which branch of each root.

A question runs in one field, whose roots follow one real point. This module runs it on the other sides too, and puts
into the headline whatever narrows the region that the user stated.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from helmholtz.algebra.budget import attempt
from helmholtz.claims.region import Region
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking.rounding import Item, Rounding
from helmholtz.questions.asking.stated import StatedRegion, Where, distinct, is_same
from helmholtz.results.result import DetailsOnSide, OnSides, Result, Side
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown

MOST_WALLS = 4  # whose sides are all examined; with more, an answer is for all sides at once or for one


def run(question: Rounding, problem: Problem) -> Iterator[Item]:
    region = StatedRegion(problem, [x for x in question.arguments.values() if x is not None])
    if question.form.sides == "own" or not region.walls:
        return (region.located(x) if isinstance(x, Result) else x for x in question.answers(problem))
    return _Sides(question, region).answers()


class _Sides:
    """An answer that was found on one side names that side, unless it is shown to hold on all."""

    def __init__(self, question: Rounding, region: StatedRegion) -> None:
        self.question, self.region, self.home = question, region, tuple(region.walls)
        self.verdicts: dict[Where, Result] = {}  # of every side, or of none

    def answers(self) -> Iterator[Item]:
        yield self.region.echo
        if self.question.form.sides == "verdict first":
            yield from self._judging(self.question.first_answer)
            yield from self._with_closed_forms(self._weakest if self._is_refuted else self.home)
        elif self.question.form.sides == "one" or not (yield from self._at_once()):
            yield from self._side_by_side()

    def _side_by_side(self) -> Iterator[Item]:
        if not self.verdicts:
            last = yield from self._at_home()
            if last is None or last.standing is None:
                return
            yield from self._judging(self.question.answers, {self.home: last})
        else:
            last = next(iter(self.verdicts.values()))
        # Formulas for one side say more than an `unknown` for another.
        is_kept = self._standing is Standing.UNKNOWN and not last._is_only_a_verdict()
        side = self.home if is_kept else self._weakest
        yield self._one_sided(self.verdicts.get(side, last), side)

    def _at_home(self) -> Generator[Item, None, Result | None]:
        """Returns its last answer. A mere verdict is not yielded, since the other sides may overturn it."""
        last = None
        try:
            for item in self.question.answers(self._on(self.home)):
                if isinstance(item, Result):
                    last = item
                    if not item._is_only_a_verdict():
                        yield self._one_sided(item, self.home)
                elif not isinstance(item, SystemView):
                    yield item
        except Undecided as why:
            if last is not None and not last._is_only_a_verdict():
                raise
            return Unknown(system=self.region.echo, reason=why.reason)
        return last

    def _with_closed_forms(self, side: Where) -> Iterator[Item]:
        """One side is the easier problem: all sides at once are tried only when it has a closed form."""
        is_tried = False
        for item in self.question.answers(self._on(side)):
            if isinstance(item, Result):
                yield self._one_sided(item, side)
                if item._has_closed_form() and not is_tried:
                    if (yield from self._at_once()):
                        return
                    is_tried = True
            elif not isinstance(item, SystemView):
                yield item

    def _at_once(self) -> Generator[Item, None, bool]:
        """The answers with sign(f) as a generator, as far as they say more than one side does; and if any did."""
        is_found = False
        with attempt("all sides at once"), suppress(InputError):
            for item in self.question.answers(self.region.problem):
                if not (isinstance(item, Result) and item._has_closed_form()):
                    continue
                if item.standing is not None and not self.verdicts:
                    yield from self._judging(self.question.answers)
                if self._is_refuted:
                    return False
                located = self.region.located(item._joined(list(self.verdicts.values())))
                # A branch of a root that `assume` leaves open is still fixed here, while the sides cover them all.
                if not (self.verdicts and located.where != item.where and item._is_only_a_verdict()):
                    is_found = True
                    yield located
        return is_found

    def _judging(
        self, ask: Callable[[Problem], Iterator[Item]], known: Mapping[Where, Result] | None = None
    ) -> Iterator[OnSides]:
        """Finds the `verdicts`. There are none if the answer on some side is no verdict."""
        found = dict(known or {})
        for side in self.region.sides() if len(self.home) <= MOST_WALLS else ():
            if side not in found:
                yield OnSides(side)
                found[side] = self._last(ask, side)
            if found[side].standing is None:
                return
        if len(self.home) <= MOST_WALLS:
            unseen = Unknown(system=self.region.echo)
            self.verdicts = found | {side: unseen for side in self.region.unseen if side not in found}

    def _last(self, ask: Callable[[Problem], Iterator[Item]], side: Where) -> Result:
        try:
            return [item for item in ask(self._on(side)) if isinstance(item, Result)][-1]
        except (Undecided, InputError) as why:
            if isinstance(why, InputError) and side == self.home:
                raise
            return Unknown(system=self.region.echo, reason=why.reason if isinstance(why, Undecided) else str(why))

    def _on(self, side: Where) -> Problem:
        return replace(self.region.problem, assume=(*self.region.problem.assume, *side))

    @property
    def _weakest(self) -> Where:
        """Of those with a point. One that may be empty only keeps an answer from being given for all."""
        seen = (side for side in self.verdicts if side not in self.region.unseen)
        return min(seen, key=lambda side: self.verdicts[side].standing or Standing.YES, default=self.home)

    @property
    def _standing(self) -> Standing | None:
        return self.verdicts[self._weakest].standing if self.verdicts else None

    @property
    def _is_refuted(self) -> bool:
        return self._standing is Standing.NO

    def _one_sided(self, item: Result, side: Where) -> Result:
        """The side leaves the headline only if the others agree, and the answer is no more than a verdict."""
        sides = tuple(Side(where, answer.headline()) for where, answer in self.verdicts.items())
        is_agreed = all(other._is_only_a_verdict() and item._agrees_with(other) for other in self.verdicts.values())
        item = replace(item, system=self._echoed(item.system), sides=sides)
        if not (sides and is_agreed and item._is_only_a_verdict()):
            return self.region.located(item._confined(side), side)
        surfaces = [sp.Ne(wall.lhs, wall.rhs, evaluate=False) for wall in self.region.walls]
        others = [a for a in item.assumptions if not any(is_same(a, wall) for wall in side)]
        region = Region(distinct([*surfaces, *others, DetailsOnSide(side)]), item.where)
        return self.region.located(replace(item._with_details_on(side), sides=_shown_first(sides, side)).on(region))

    def _echoed(self, view: SystemView) -> SystemView:
        whole = self.region.echo
        if (
            view.accelerations.keys() <= whole.accelerations.keys()
            and view.constraints.keys() == whole.constraints.keys()
        ):
            accelerations = {x: whole.accelerations[x] for x in view.accelerations}
            return replace(view, accelerations=accelerations, constraints=whole.constraints)
        return SystemView.of(self.region.problem)


def _shown_first(sides: Sequence[Side], shown: Where) -> tuple[Side, ...]:
    return tuple(sorted(sides, key=lambda side: side.where != shown))
