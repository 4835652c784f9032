"""Where an answer holds: on which sides of each abs and sign, and on which branch of each root.

A job runs in one field, whose roots follow one real point. This module runs it on the other sides too, and puts
into the headline whatever narrows the region that the user stated.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from types import ModuleType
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
from helmholtz.questions.echo import system_view
from helmholtz.results.result import Result, Side
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown

Item = Result | SystemView | str
Where = tuple[Relational, ...]
MOST_WALLS = 4  # whose sides are all examined; with more, an answer is for all sides at once or for one
# The verbs that can work with sign(f) as a generator.
ON_ALL_SIDES = {"solve", "verify", "compare", "conditions", "analyze", "integrals", "motion"}
JUDGES = {"solve", "decide", "verify", "compare"}  # and `hamiltonize` with a candidate: one side can refute the claim
WEAKEST_FIRST = "no", "unknown", "alternative", "yes"


def run(job: ModuleType, problem: Problem, arguments: Mapping[str, Expr | None]) -> Iterator[Item]:
    region = StatedRegion(problem, [x for x in arguments.values() if x is not None])
    verb = job.__name__.rpartition(".")[2]
    if not region.walls or verb == "classify":  # which takes each side by itself
        return map(region.located, job.run(problem, **arguments))
    return _Sides(verb, lambda stated: job.run(stated, **arguments), region).answers()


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

    def located(self, item: Item, side: Where = ()) -> Item:
        """With the side in its headline, and each assumption on the variables that cuts off a part of the region."""
        if not isinstance(item, Result):
            return item
        solved = self._discriminants(item.system.constraints)
        where = [*side, *item.where, *(a for a in item.assumptions if self._cuts_off(a, *solved))]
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


@dataclass
class _Sides:
    verb: str
    run: Callable[[Problem], Iterator[Item]]
    region: StatedRegion

    def answers(self) -> Iterator[Item]:
        yield self.region.echo
        problem, home = self.region.problem, tuple(self.region.walls)
        judged: dict[Where, Result] = {}
        if (self.verb in JUDGES or problem.candidate) and len(home) <= MOST_WALLS:
            for side in self.region.sides():
                yield f"examining the side where {' and '.join(map(str, side))}"
                judged[side] = self._verdict_on(side)
        weakest = min(judged, key=lambda side: _strength(judged[side]), default=home)
        refuted = bool(judged) and judged[weakest].is_no()
        if self.verb == "solve":
            yield from self._solutions(weakest if refuted else home, judged)
        elif self.verb not in ON_ALL_SIDES or refuted or not (yield from self._on_all_sides(judged)):
            answers = [judged[weakest]] if judged else self._on(weakest)
            yield from (self._one_sided(x, weakest, judged) for x in answers if not isinstance(x, SystemView))

    def _solutions(self, side: Where, judged: Mapping[Where, Result]) -> Iterator[Item]:
        """One side is the easier problem: all sides at once are tried only when it has a closed form."""
        tried = False
        for item in (item for item in self._on(side) if not isinstance(item, SystemView)):
            yield self._one_sided(item, side, judged)
            if getattr(item, "lagrangians", None) and not tried:
                if (yield from self._on_all_sides(judged)):
                    return
                tried = True

    def _on(self, side: Where) -> Iterator[Item]:
        return self.run(replace(self.region.problem, assume=(*self.region.problem.assume, *side)))

    def _verdict_on(self, side: Where) -> Result:
        """`solve` gives its verdict first, and the other verbs last."""
        answers = (item for item in self._on(side) if isinstance(item, Result))
        try:
            return next(answers) if self.verb == "solve" else list(answers)[-1]
        except (Undecided, InputError) as why:
            if isinstance(why, InputError) and side == tuple(self.region.walls):
                raise
            return Unknown(system=self.region.echo, reason=str(why))

    def _on_all_sides(self, judged: Mapping[Where, Result]) -> Generator[Result, None, bool]:
        """The answers with sign(f) as a generator, as far as they say more than one side does; and if any did."""
        freedoms = [getattr(answer, "freedom", None) for answer in judged.values()]
        shared: dict[str, Any] = (
            {"freedom": freedoms[0]} if any(freedoms) and all(f == freedoms[0] for f in freedoms) else {}
        )
        proofs = tuple(claim for answer in judged.values() for claim in answer._claims) if shared else ()
        found = False
        with attempt("all sides at once"), suppress(InputError):
            for item in (item for item in self.run(self.region.problem) if isinstance(item, Result)):
                located = self._located(replace(item, **shared, _parts=(*item._parts, *proofs)))
                # A branch of a root that `assume` leaves open is still fixed here, while `judged` covers them all.
                if (
                    getattr(item, "lagrangians", None)
                    if self.verb == "solve"
                    else not judged or located.where == item.where
                ):
                    found = True
                    yield located
        return found

    def _located(self, result: Result, side: Where = ()) -> Result:
        located = self.region.located(result, side)
        assert isinstance(located, Result)
        return located

    def _one_sided(self, item: Result | str, side: Where, judged: Mapping[Where, Result]) -> Item:
        """The side leaves the headline only if the others agree, and the answer is no more than a verdict."""
        if isinstance(item, str):
            return item
        sides = tuple(Side(where, answer.headline()) for where, answer in judged.items())
        item = replace(item, system=self._echoed(item.system), sides=sides)
        claims = {(answer.headline(), str(getattr(answer, "freedom", None))) for answer in judged.values()}
        if len(claims) != 1 or (self.verb in ("solve", "compare") and _kind(item) != "no"):
            return self._located(item.confined(side), side)
        surfaces = [sp.Ne(wall.lhs, wall.rhs, evaluate=False) for wall in self.region.walls]
        others = [a for a in item.assumptions if not any(_is_same(a, wall) for wall in side)]
        item = replace(item, sides=_shown_first(sides, side)).on(Region(_distinct([*surfaces, *others]), item.where))
        return self._located(item)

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


def _kind(result: Result) -> str:
    return "no" if result.is_no() else word if (word := result.headline()) in WEAKEST_FIRST else "yes"


def _strength(result: Result) -> int:
    return WEAKEST_FIRST.index(_kind(result))
