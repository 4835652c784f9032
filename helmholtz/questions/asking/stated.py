"""The region that the user stated: its walls, its sides, and what of an answer narrows it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational

from helmholtz.algebra.anchor import Anchor
from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.elementary import is_plainly_positive, local_sign
from helmholtz.algebra.field import Field
from helmholtz.algebra.sampling import nodes
from helmholtz.algebra.signs import is_implied
from helmholtz.claims.region import Region
from helmholtz.claims.validity import relation
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.questions.echo import system_view
from helmholtz.results.result import Result
from helmholtz.results.system import SystemView

LONGEST_GIVEN = 50  # operations in a radicand that is multiplied out, to be recognised in an assumption
PROOF_WORK = 200_000  # that one inequality follows from others; without a proof it stays in the headline
Where = tuple[Relational, ...]


@dataclass
class StatedRegion:
    """The points at which the user's assumptions hold, and at which all that was typed is real."""

    problem: Problem
    arguments: Sequence[Expr]

    def __post_init__(self) -> None:
        p = self.problem
        self.variables = (p.time, *p.coordinates, *map(dot, p.coordinates), *p.velocities, *p.controls)
        if p.is_partial or p.is_of_higher_order:
            held = sp.Tuple(*p.expressions(), *self.arguments).free_symbols
            self.variables = (*p.jets.independent, *p.jets.among({*held, *p.coordinates, *p.jets.of_order(1)}))
        self._moving = {*self.variables, *map(momentum, self.variables)}
        self.expressions = [*p.expressions(), *self.arguments]
        self._allows = cache(self._may_have_point)

    @cached_property
    def anchor(self) -> Anchor:
        return Anchor(self.variables, self.expressions, self.problem.assume)

    @cached_property
    def _system_alone(self) -> Anchor:
        """A candidate that is real on a part of the region only is valid on that part at most."""
        stated = self.problem.stated()
        return self.anchor if stated == self.expressions else Anchor(self.variables, stated, self.problem.assume)

    @cached_property
    def _given(self) -> dict[frozenset[sp.Symbol], list[Expr]]:
        """Sums that are positive wherever the system is real, by their symbols."""
        found: dict[frozenset[sp.Symbol], list[Expr]] = {}
        for x in (x for x in self._system_alone.conditions if x.is_Add):
            found.setdefault(symbols_of(x), []).append(x)
        return found

    def _is_given(self, positive: Expr) -> bool:
        """Or a sum of squares. A search for a point where such a sum is negative would be slow."""
        if all(term.is_Pow and term.exp == 2 for term in sp.Add.make_args(positive)):
            return True
        alike = self._given.get(symbols_of(positive), [])
        return positive in alike or any(sp.count_ops(x) < LONGEST_GIVEN and not sp.expand(x - positive) for x in alike)

    @cached_property
    def walls(self) -> list[Relational]:
        """For each surface at which a formula changes, the side that holds the real point.

        A root of a product changes where its factors do. That counts only in symbols that `assume` speaks of:
        otherwise sqrt(k*x) is meant for positive k and x.
        """
        parts = list(filter(_has_branches, nodes(self.expressions)))
        if len(plain := list(filter(_is_plain_root, parts))) == len(parts):
            return []
        field = Field(self.variables, assume=self.problem.assume)
        field.anchor, mentioned = self.anchor, sp.Tuple(*self.problem.assume).free_symbols
        for part in sorted(parts, key=sp.default_sort_key):
            with attempt("the walls of a term"):
                field(part)
        kinks = [g.arguments[0] * local_sign(g.element) for g in field.ring.kinks]
        real = [field(part.base) for part in plain]
        doubted = (x for x in field.signs if x.symbols & mentioned and x not in real)
        branches = [x for x in doubted if self.anchor.allows(-x.expr())]
        return [relation(sp.Gt, x) for x in [*kinks, *branches] if not is_plainly_positive(x)]

    def sides(self) -> list[Where]:
        """Those in which a point was found. The first holds the real point."""
        return [side for side, has_point in self._choices.items() if has_point]

    @cached_property
    def unseen(self) -> list[Where]:
        """The sides in which no point was found, and which are not proved to be empty."""
        return [side for side, has_point in self._choices.items() if not (has_point or self._is_empty(side))]

    @cached_property
    def _choices(self) -> dict[Where, bool]:
        choices = product(*((wall, wall.func(wall.rhs, wall.lhs, evaluate=False)) for wall in self.walls))
        return {tuple(map(_as_written, side)): self.anchor.allows(*(r.gts - r.lts for r in side)) for side in choices}

    def _is_empty(self, side: Where) -> bool:
        known = [*(bounds := [r.gts - r.lts for r in side]), *self.anchor.conditions]
        return any(self._follows(-x, [y for y in known if y is not x]) for x in bounds)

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
        return item.on(Region(distinct([*where, *item.assumptions]), self.needed(where)))

    def needed(self, where: Iterable[Any]) -> Where:
        """Without those that the others are proved to imply."""
        needed = list(distinct(where))
        for r in [r for r in reversed(needed) if _is_strict(r) and len(needed) > 1]:
            others = [o.gts - o.lts for o in needed if o is not r and _is_strict(o)]
            if not Anchor(self.variables, []).allows(r.lts - r.gts, *others) and self._follows(r.gts - r.lts, others):
                needed.remove(r)
        return tuple(needed)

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

    def _may_have_point(self, first: Expr, *others: Expr) -> bool:
        """At which these are positive; false only with a proof.

        Each constant has the sign that it has at the real point: no one means a negative mass.
        """
        anchor, constants = self._system_alone, sp.Tuple(first, *others).free_symbols - self._moving
        known = [*others, *(c * sp.sign(anchor[c]) for c in sorted(constants, key=str))]
        return anchor.allows(first, *known) or not self._follows(-first, [*known, *anchor.conditions])

    def _follows(self, positive: Expr, known: Sequence[Expr]) -> bool:
        """With a proof, since a search for points misses a narrow valley, or a wall that is far out."""
        if positive in known:
            return True
        field, facts = Field(self.variables), []
        field.anchor = self.anchor
        with attempt("the proof of an inequality"), suppress(InputError), field.working(PROOF_WORK):
            for fact in known:
                with suppress(InputError):
                    facts.append(field(fact))
            return is_implied(field(positive), facts)
        return False

    def _cuts_off(self, assumption: Any, *known: Expr) -> bool:
        moving = _is_strict(assumption) and not assumption.free_symbols.isdisjoint(self._moving)
        return (
            moving
            and not self._is_given(assumption.gts - assumption.lts)
            and self._allows(assumption.lts - assumption.gts, *known)
            # A part that lies wholly on one side of a relation has no point of it.
            and all(
                self._allows(assumption.lts - assumption.gts, *known, side)
                for c in self.problem.relations
                for side in (c, -c)
            )
        )


def taken_in_posing(typed: Problem, posed: Problem) -> Where:
    """Of the signs that were chosen to restate a problem, those that cut off a part of it as it was typed."""
    if not posed.taken:
        return ()
    own = tuple(r for r in typed.assume if r not in typed.taken)
    stated = typed.lagrangian if typed.hamiltonian is None else typed.hamiltonian
    region = StatedRegion(replace(typed, assume=own, lagrangian=stated), [])
    field = Field(region.variables, assume=posed.assume)
    return region.needed(relation(sp.Gt, field(r.gts - r.lts)) for r in posed.taken if region._cuts_off(r))


def _has_branches(expr: Expr) -> bool:
    return isinstance(expr, sp.Abs | sp.sign | sp.log | sp.asin | sp.acos) or (expr.is_Pow and not expr.exp.is_Integer)


def _is_plain_root(part: Expr) -> bool:
    """A power of an irreducible polynomial, such as a distance. It has no kink, and is real on one side only."""
    if not (part.is_Pow and part.exp.is_Rational and part.base.is_Add):
        return False
    held = list(nodes([part.base]))
    if not all(x.is_Rational or x.is_Symbol or x.is_Add or x.is_Mul or (x.is_Pow and x.exp == 2) for x in held):
        return False
    with attempt("the factors of a radicand"):
        radicand = Field(sorted(symbols_of(part), key=str))(part.base)
        return bool(radicand) and [k for _, k in radicand.factors()[1]] == [1]
    return False


def _as_written(side: Relational) -> Relational:
    return side.reversed if side.lhs.is_number else side


def _is_strict(assumption: object) -> bool:
    return isinstance(assumption, sp.Gt | sp.Lt)


def _key(assumption: Any) -> tuple[bool, Any]:
    """The same for x > y and y < x."""
    return (True, assumption.gts - assumption.lts) if _is_strict(assumption) else (False, assumption)


def is_same(first: Any, second: Any) -> bool:
    return _key(first) == _key(second)


def distinct(assumptions: Iterable[Any]) -> tuple[Any, ...]:
    found: dict[Any, Any] = {}
    for a in assumptions:
        found.setdefault(_key(a), a)
    return tuple(found.values())
