"""Where an answer holds: on which sides of each abs and sign, and on which branch of each root.

A question runs in one field, whose roots follow one real point. This module runs it on the other sides too, and puts
into the headline whatever narrows the region that the user stated.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational

from helmholtz.algebra.anchor import Anchor
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.elementary import is_plainly_positive, local_sign
from helmholtz.algebra.field import Field
from helmholtz.algebra.sampling import nodes
from helmholtz.claims.region import Region
from helmholtz.claims.validity import relation
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.questions.asking.rounding import Item, Rounding
from helmholtz.questions.echo import system_view
from helmholtz.results.result import OnSides, Result, Side
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown

Where = tuple[Relational, ...]
MOST_WALLS = 4  # whose sides are all examined; with more, an answer is for all sides at once or for one


def run(question: Rounding, problem: Problem) -> Iterator[Item]:
    region = StatedRegion(problem, [x for x in question.arguments.values() if x is not None])
    if not region.walls or question.form.sides == "own":
        return (region.located(x) if isinstance(x, Result) else x for x in question.answers(problem))
    return _Sides(question, region).answers()


@dataclass
class StatedRegion:
    """The points at which the user's assumptions hold, and at which all that was typed is real."""

    problem: Problem
    arguments: Sequence[Expr]

    def __post_init__(self) -> None:
        p = self.problem
        self.variables = (p.time, *p.coordinates, *map(dot, p.coordinates), *p.velocities, *p.controls)
        self._moving = {*self.variables, *map(momentum, self.variables)}
        self.expressions = [*p.expressions(), *self.arguments]
        self._allows = cache(self._has_point)

    @cached_property
    def anchor(self) -> Anchor:
        return Anchor(self.variables, self.expressions, self.problem.assume)

    @cached_property
    def _system_alone(self) -> Anchor:
        """A candidate that is real on a part of the region only is valid on that part at most."""
        return Anchor(self.variables, self.problem.stated(), self.problem.assume)

    @cached_property
    def _given(self) -> set[Expr]:
        """Sums that are positive wherever the system is real. A search for a point where one is not would be slow."""
        return {sp.expand(x) for x in self._system_alone.conditions if x.is_Add and sp.count_ops(x) < 50}

    @cached_property
    def walls(self) -> list[Relational]:
        """For each surface at which a formula changes, the side that holds the real point.

        A root of a product changes where its factors do. That counts only in symbols that `assume` speaks of:
        otherwise sqrt(k*x) is meant for positive k and x.
        """
        parts = sorted(filter(_has_branches, nodes(self.expressions)), key=sp.default_sort_key)
        if not parts:
            return []
        field = Field(self.variables, assume=self.problem.assume)
        field.anchor, mentioned = self.anchor, sp.Tuple(*self.problem.assume).free_symbols
        for part in parts:
            with attempt("the walls of a term"):
                field(part)
        kinks = [g.arguments[0] * local_sign(g.element) for g in field.ring.kinks]
        branches = [x for x in field.signs if x.symbols & mentioned and self.anchor.allows(-x.expr())]
        return [relation(sp.Gt, x) for x in [*kinks, *branches] if not is_plainly_positive(x)]

    def sides(self) -> list[Where]:
        """Those in which a point was found. The first holds the real point."""
        choices = product(*((wall, wall.func(wall.rhs, wall.lhs, evaluate=False)) for wall in self.walls))
        return [tuple(map(_as_written, side)) for side in choices if self.anchor.allows(*(r.gts - r.lts for r in side))]

    @cached_property
    def echo(self) -> SystemView:
        """The system on all sides: solved for the accelerations if that can be done there, or else as typed."""
        problem = self.problem
        with attempt("the echo on all sides"), suppress(InputError):
            stated = replace(problem, lagrangian=None) if problem.equations else problem
            return system_view(problem, plain_system(stated))
        return SystemView.of(problem)

    def located(self, item: Result, side: Where = ()) -> Result:
        """With the side in its headline, and each assumption on the variables that cuts off a part of the region."""
        solved = self._discriminants(item.system.constraints)
        defined = {x for verified in item._claims for x in verified.claim.defined_symbols()}
        bounds = (a for a in item.assumptions if isinstance(a, Relational) and a.free_symbols.isdisjoint(defined))
        where = [*side, *item.where, *(a for a in bounds if self._cuts_off(a, *solved))]
        if not where:
            return item
        needed = list(_distinct(where))
        for r in [r for r in reversed(needed) if _is_strict(r) and len(needed) > 1]:
            others = (o.gts - o.lts for o in needed if o is not r and _is_strict(o))
            if not Anchor(self.variables, []).allows(r.lts - r.gts, *others):
                needed.remove(r)
        return item.on(Region(_distinct([*where, *item.assumptions]), tuple(needed)))

    def _discriminants(self, constraints: Mapping[str, Expr]) -> list[Expr]:
        """Of the constraints that are quadratic in a dependent velocity: positive on them, so no restriction."""
        velocities = self.problem.velocities or list(map(dot, self.problem.coordinates))
        solved = {
            u: psi for x, psi in constraints.items() for u in (sp.Symbol(x), dot(sp.Symbol(x))) if u in velocities
        }
        pairs = ((c, u) for c in self.problem.constraints for u in solved if c.is_polynomial(u) and c.diff(u, 2) != 0)
        return [
            (c.diff(u) ** 2 - 2 * c.diff(u, 2) * c).xreplace({**solved, u: sp.S.Zero})
            for c, u in pairs
            if c.diff(u, 3) == 0
        ]

    def _has_point(self, *positive: Expr) -> bool:
        """With each constant of the sign that it has at the real point: no one means a negative mass."""
        anchor, constants = self._system_alone, sp.Tuple(*positive).free_symbols - self._moving
        return anchor.allows(*positive, *(c * sp.sign(anchor[c]) for c in sorted(constants, key=str)))

    def _cuts_off(self, assumption: Any, *known: Expr) -> bool:
        moving = _is_strict(assumption) and not assumption.free_symbols.isdisjoint(self._moving)
        return (
            moving
            and sp.expand(assumption.gts - assumption.lts) not in self._given
            and self._allows(assumption.lts - assumption.gts, *known)
            # A part that lies wholly on one side of a relation has no point of it.
            and all(
                self._allows(assumption.lts - assumption.gts, *known, side)
                for c in self.problem.relations
                for side in (c, -c)
            )
        )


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
                    yield from [] if item._is_only_a_verdict() else [self._one_sided(item, self.home)]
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
        self.verdicts = found if len(self.home) <= MOST_WALLS else {}

    def _last(self, ask: Callable[[Problem], Iterator[Item]], side: Where) -> Result:
        try:
            return [item for item in ask(self._on(side)) if isinstance(item, Result)][-1]
        except (Undecided, InputError) as why:
            if isinstance(why, InputError) and side == self.home:
                raise
            return Unknown(system=self.region.echo, reason=str(why))

    def _on(self, side: Where) -> Problem:
        return replace(self.region.problem, assume=(*self.region.problem.assume, *side))

    @property
    def _weakest(self) -> Where:
        return min(self.verdicts, key=lambda side: self.verdicts[side].standing or Standing.YES, default=self.home)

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
        others = [a for a in item.assumptions if not any(_is_same(a, wall) for wall in side)]
        item = replace(item, sides=_shown_first(sides, side)).on(Region(_distinct([*surfaces, *others]), item.where))
        return self.region.located(item)

    def _echoed(self, view: SystemView) -> SystemView:
        whole = self.region.echo
        if (
            view.accelerations.keys() <= whole.accelerations.keys()
            and view.constraints.keys() == whole.constraints.keys()
        ):
            accelerations = {x: whole.accelerations[x] for x in view.accelerations}
            return replace(view, accelerations=accelerations, constraints=whole.constraints)
        return SystemView.of(self.region.problem)


def _has_branches(expr: Expr) -> bool:
    return isinstance(expr, sp.Abs | sp.sign | sp.log | sp.asin | sp.acos) or (expr.is_Pow and not expr.exp.is_Integer)


def _as_written(side: Relational) -> Relational:
    return side.reversed if side.lhs.is_number else side


def _is_strict(assumption: object) -> bool:
    return isinstance(assumption, sp.Gt | sp.Lt)


def _is_same(first: Any, second: Any) -> bool:
    if _is_strict(first) and _is_strict(second):
        return bool(first.gts - first.lts == second.gts - second.lts)
    return bool(first == second)


def _distinct(assumptions: Iterable[Any]) -> tuple[Any, ...]:
    found: list[Any] = []
    for assumption in assumptions:
        if not any(_is_same(assumption, known) for known in found):
            found.append(assumption)
    return tuple(found)


def _shown_first(sides: Sequence[Side], shown: Where) -> tuple[Side, ...]:
    return tuple(sorted(sides, key=lambda side: side.where != shown))
