"""The real point at which branches are chosen: every radicand is positive there, and the assumptions hold.

Of such points it prefers what a physicist means: positive constants and masses, and variables near rest and the origin.
It depends on the problem alone, never on the seed, so no verdict changes with the seed. Symbols get their values by
their places in the problem, so none changes with the names.
"""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.sampling import FREE, UFUNCS, Sample, leaves, nodes
from helmholtz.errors import InputError
from helmholtz.words import dotted, undotted

GRID = 1_000_003  # a prime denominator, so that no two values are simply related
BATCH = 256  # points tried at once
ROUNDS = 12  # of the search, for each failing condition
MARGIN = 0.1  # by which least squares tries to meet each condition
ROUNDING = sp.Float(1e-14)  # within which a radicand counts as zero
SCALES = 2.0 ** -np.arange(24)  # by which the variables move towards the origin
SPREADS = np.geomspace(10, 1e-7, 32)  # of successive clouds of points, relative to their centres
# How reluctantly a leaf takes a new value: a positive one, a negative one.
VARIABLE_COSTS, CONSTANT_COSTS = (1, 3), (2, 8)
FAR = 2  # powers of ten from 1, beyond which moderate draws miss the reciprocal or the root of a number
CROSSING_COST = 4  # of lying beyond a landmark, as seen from the origin
_sort_key = lru_cache(maxsize=2048)(sp.default_sort_key)  # one problem has several anchors
Points = dict[Expr, Any]  # each leaf's value, or its values at a batch of points


class Anchor:
    """Values for symbols and for arbitrary functions. `near` ties a symbol to an expression in the others."""

    def __init__(
        self,
        variables: Sequence[Symbol],
        expressions: Iterable[Expr],
        assume: Iterable[Relational] = (),
        near: Mapping[Symbol, Expr] | None = None,
    ) -> None:
        self._variables, self._near = frozenset(variables), near or {}
        self._values: dict[Expr, sp.Rational] = {}
        self.assume, expressions = tuple(assume), list(expressions)
        self._aliases = _aliases(variables, constants_in(expressions, variables))
        assumed = [r.gts - r.lts for r in self.assume if not isinstance(r, (sp.Eq, sp.Ne))]
        special = [x for x in nodes(expressions) if x.args and not (x.is_Add or x.is_Mul or _is_whole_power(x))]
        at_first = self._sample({})
        real = sorted(radicands(special), key=lambda x: np.nan_to_num(at_first(x)))
        self.conditions = [*assumed, *real]  # all positive, in the user's region
        self._landmarks = [x for x in set(map(_turning_sum, special)) if x is not None]
        masses = _masses(expressions, self._variables)
        if not (self.conditions or self._landmarks or masses):
            return
        point, failing = self._search(self.conditions, self._near_origin())
        if failing:
            point, failing = self._search(self.conditions, self._descended(point))
        if failing:
            raise InputError(
                f"no real point was found where {failing[0]} > 0 together with the other assumptions, "
                "roots and logarithms; check their signs, or narrow the region with `assume`"
            )
        if self._failing(masses, point):
            moved, failing = self._search([*self.conditions, *masses], point)
            point = point if failing or self._crossings(moved) > self._crossings(point) else moved
        self._values |= {leaf: _on_grid(value) for leaf, value in point.items()}

    def __getitem__(self, leaf: Expr) -> sp.Rational:
        if leaf in self._near:
            return _on_grid(self.value(leaf))
        if leaf not in self._values:
            # Small variables and larger constants suit the usual roots, such as sqrt(c**2 - v**2).
            low = 0.25 if leaf in self._variables else 1.1
            self._values[leaf] = _on_grid(low + 0.6 * random.Random(self._alias(leaf)).random())
        return self._values[leaf]

    def place(self, symbol: Symbol, value: float) -> None:
        """Give a value to a new symbol that stands for a function of the others. One that has a value keeps it."""
        if math.isfinite(value):
            self._values.setdefault(symbol, sp.Rational(value))

    def value(self, expr: Expr) -> float:
        return float(self._sample({})(expr))

    def along(self, expr: Expr, x: Symbol, end: float, steps: int) -> Any:
        """Its values on the way from the real point to where x is `end`."""
        return np.broadcast_to(self._sample({x: np.linspace(float(self[x]), end, steps)})(expr), steps)

    def allows(self, *positive: Expr) -> bool:
        """Whether a point of the region was found at which these are positive. A false answer is no proof."""
        point, failing = self._search(conditions := [*self.conditions, *positive], {})
        return not failing or self._closes_in(conditions, point)

    def _alias(self, leaf: Expr) -> str:
        """Its text, were every symbol named after its place."""
        return str(leaf.xreplace(self._aliases))

    def _leaves(self, *expressions: Expr) -> list[Expr]:
        return sorted(leaves(*expressions), key=self._alias)

    def _sample(self, points: Points) -> Sample:
        def leaf(x: Expr) -> Any:
            if x in self._near:
                # Beside the constraint and not on it, where the constraint function itself would have no sign.
                return sample(self._near[x]) + 1e-4 * random.Random(self._alias(x)).uniform(1, 2)
            return points[x] if x in points else np.float64(self[x])

        sample = Sample(leaf)
        return sample

    def _crossings(self, points: Points) -> Any:
        """How many landmarks, such as 1 - x**2 - y**2 in a denominator, have another sign than at the origin."""
        here, origin = self._sample(points), self._sample(points | dict.fromkeys(self._variables, np.float64(0)))
        return sum(np.sign(here(x)) * np.sign(origin(x)) < 0 for x in self._landmarks)

    def _near_origin(self) -> Points:
        moving = [x for x in self._leaves(*self._landmarks) if x in self._variables and x not in self._near]
        crossings = np.broadcast_to(self._crossings({x: float(self[x]) * SCALES for x in moving}), SCALES.shape)
        # The smallest scales are the surest to lie on the origin's side of every landmark.
        steps = 1 + max(np.flatnonzero(crossings[:-1] > crossings[-1]), default=-1)
        return {x: float(self[x]) * SCALES[steps] for x in moving if steps}

    def _search(self, conditions: Sequence[Expr], point: Points) -> tuple[Points, list[Expr]]:
        """Local search: redraw some leaves of a failing condition, and move to the best of a batch of such points."""
        failing, rng = self._failing(conditions, point), np.random.default_rng(0)
        numbers = sorted({float(n) for n in nodes(conditions) if n.is_Rational and abs(n) < 1e100} | {0.0})
        # In x**2/10**12 - 1 the wall is at none of the numbers that were typed.
        numbers += [abs(n) ** k for n in numbers if n and FAR < abs(math.log10(abs(n))) < 100 for k in (-1, -0.5, 0.5)]
        for step in range(ROUNDS * (len(failing) + 1)):
            if not failing or not (own := self._leaves(failing[step % len(failing)].xreplace(self._near))):
                break
            batch, costs = dict(point), rng.random(BATCH)
            for leaf in own if step % 3 < 2 else self._leaves(*(c.xreplace(self._near) for c in conditions)):
                new, redrawn = _draws(rng, numbers), rng.random(BATCH) < np.linspace(1 / len(own), 0.9, BATCH)
                batch[leaf] = np.where(redrawn, new, point.get(leaf, float(self[leaf])))
                positive, negative = VARIABLE_COSTS if leaf in self._variables else CONSTANT_COSTS
                costs += redrawn * (np.where(new > 0, positive, negative) + abs(np.log10(abs(new))) / 2)
            sample = self._sample(batch)
            failures = sum((~(sample(c) > 0) for c in conditions), np.zeros(BATCH))
            # Once the cheap moves have had their turn, ties are broken at random, so that the search wanders.
            costs = costs + CROSSING_COST * self._crossings(batch) if step < ROUNDS // 2 else rng.random(BATCH)
            if failures[best := np.lexsort([costs, failures])[0]] <= len(failing):
                point = {x: float(_on_grid(np.broadcast_to(v, BATCH)[best])) for x, v in batch.items()}
                failing = self._failing(conditions, point)
        return point, failing

    def _closes_in(self, conditions: Sequence[Expr], start: Points) -> bool:
        """Ever smaller clouds climb the least of the conditions, into a part that draws miss, such as a small disc.

        A whole cloud has to meet them, which rounding errors near a zero do not bring about.
        """
        if not all(type(x) in UFUNCS for x in nodes(conditions) if x.args and not isinstance(x, FREE)):
            return False  # a special function is evaluated point by point, which takes seconds
        moved, rng = self._leaves(*(c.xreplace(self._near) for c in conditions)), np.random.default_rng(0)
        centre = np.array([start.get(leaf, float(self[leaf])) for leaf in moved])[:, None]
        for spread in SPREADS:
            cloud = np.hstack([centre, centre + spread * (1 + abs(centre)) * rng.normal(size=(len(moved), BATCH - 1))])
            sample = self._sample(dict(zip(moved, cloud)))
            least = np.nan_to_num(np.min([np.broadcast_to(sample(c), BATCH) for c in conditions], axis=0), nan=-np.inf)
            if least.min() > 0:
                return True
            centre = cloud[:, [least.argmax()]]
        return False

    def _descended(self, start: Points) -> Points:
        """Least squares on the shortfalls moves all leaves together, as a long chain of inequalities needs."""
        from scipy.optimize import least_squares

        moved = self._leaves(*(c.xreplace(self._near) for c in self.conditions))

        def shortfalls(values: Any) -> Any:
            sample = self._sample(dict(zip(moved, values)))
            return np.nan_to_num([min(sample(c) - MARGIN, 0) for c in self.conditions], nan=-1, neginf=-1)

        values = [start.get(leaf, float(self[leaf])) for leaf in moved]
        values = least_squares(shortfalls, values, max_nfev=100).x if moved else values
        return {leaf: float(_on_grid(value)) for leaf, value in zip(moved, values)}

    def _failing(self, conditions: Sequence[Expr], point: Points) -> list[Expr]:
        sample = self._sample({leaf: np.float64(value) for leaf, value in point.items()})
        return [c for c in conditions if not sample(c) > 0]


def constants_in(expressions: Sequence[Expr], variables: Sequence[Symbol]) -> list[Symbol]:
    """First those that stand alone, as a problem lists them; then any others."""
    held = sorted({s for e in expressions for s in symbols_of(e)}, key=lambda s: s.name)
    moving = set(variables)
    return [c for c in dict.fromkeys([*(e for e in expressions if e.is_Symbol), *held]) if c not in moving]


def _aliases(variables: Sequence[Symbol], constants: Sequence[Symbol]) -> dict[Symbol, Symbol]:
    """The names t, x, y, z, q4, ... with their rates, and a, b, c, c3, ..."""
    spelt = {x: undotted(x.name) for x in variables}
    stems = dict.fromkeys(stem for stem, _ in spelt.values())
    names = {stem: "txyz"[k] if k < 4 else f"q{k}" for k, stem in enumerate(stems)}
    aliases = {x: Symbol(dotted(names[stem], order)) for x, (stem, order) in spelt.items()}
    return aliases | {c: Symbol("abc"[k] if k < 3 else f"c{k}") for k, c in enumerate(constants)}


def _masses(expressions: Sequence[Expr], variables: frozenset[Symbol]) -> list[Expr]:
    """The sums that were typed as factors of an acceleration, such as M - m. Whoever types one means it positive.

    One that varies may be a coupling, unless its equation has a single acceleration.
    """
    found: list[Expr] = []
    for equation in expressions:
        accelerations = {x for x in equation.free_symbols if undotted(x.name)[1] == 2}
        for term in (t for t in sp.Add.make_args(equation) if t.is_Mul and t.free_symbols & accelerations):
            factors = (x.base if x.is_Pow and x.exp.is_odd else x for x in term.args)
            sums = (x for x in factors if x.is_Add and not x.free_symbols & accelerations)
            found += [x for x in sums if len(accelerations) == 1 or not x.free_symbols & variables]
    return list(dict.fromkeys(found))


def radicands(expressions: Iterable[Expr]) -> list[Expr]:
    """What must be positive for these expressions to be real."""
    return sorted({c for part in nodes(expressions) for c in _must_be_positive(part)}, key=_sort_key)


def short_of_poles(integral: sp.Integral) -> list[Expr]:
    """What is positive while the upper limit is on the same side as the lower one of each pole s = a, and
    of each other divisor that holds s alone. The base of a symbolic power starts positive."""
    if len(integral.limits) > 1 or len(integral.limits[0]) < 3:
        return []
    (s, lower, upper), (above, below), found = integral.limits[0], sp.fraction(integral.function), []
    for wall in (factor.as_base_exp()[0] for factor in sp.Mul.make_args(below)):
        if wall.is_polynomial(s) and sp.degree(wall, s) == 1 and not wall.has(AppliedUndef):
            pole = -wall.subs(s, 0) / wall.diff(s)
            is_removable = not above.has(AppliedUndef) and above.subs(s, pole) == 0
            if not is_removable and (start := lower - pole) != 0:
                found.append((upper - pole) * (sp.sign(start) if start.is_number else start))
        elif wall.free_symbols == {s} and _changes_sign(wall) and (start := wall.subs(s, lower)).is_nonzero:
            found.append(wall.subs(s, upper) * sp.sign(start))
    bases = (base for base, k in (f.as_base_exp() for f in sp.Mul.make_args(integral.function)) if not k.is_number)
    return found + [start for base in bases if base.has(s) and not (start := base.subs(s, lower)).is_number]


def _changes_sign(wall: Expr) -> bool:
    """Of a function of one symbol, whether it was seen to."""
    if wall.has(AppliedUndef, sp.Integral):
        return False
    values = Sample(lambda _: np.r_[-SCALES, SCALES, -1 / SCALES, 1 / SCALES, np.linspace(-8, 8, BATCH)])(wall)
    return bool(np.any(values > 0) and np.any(values < 0))


def _draws(rng: np.random.Generator, numbers: list[float]) -> Any:
    """Half are moderate; the rest are of all scales, and in the surroundings of the numbers typed."""
    signs = rng.choice((1, -1), (2, BATCH))
    centre = rng.choice(numbers, BATCH) * rng.choice((0, 1, -1), BATCH)
    offset = np.where(centre, abs(centre), 1) * 10 ** rng.uniform(np.where(centre, -5, -2), 1.5)
    return np.where(rng.random(BATCH) < 0.5, signs[0] * rng.uniform(0.1, 3, BATCH), centre + signs[1] * offset)


def _on_grid(value: float) -> sp.Rational:
    if not math.isfinite(value):
        return sp.S.One
    scale = GRID * 10 ** max(0, -math.floor(math.log10(abs(value) or 1)))
    return sp.Rational(round(value * scale), scale)


def _turning_sum(expr: Expr) -> Expr | None:
    """The sum at whose zeros the expression has a pole, a branch point or a kink."""
    singular = isinstance(expr, (sp.Abs, sp.sign, sp.log)) or (expr.is_Pow and not _is_whole_power(expr))
    return expr.args[0] if singular and expr.args[0].is_Add else None


def _is_whole_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer and expr.exp.p > 0)


def _may_rest(base: Expr) -> bool:
    """Whether it may vanish on a whole side of a wall, as x + abs(x) does. Its positive powers are real there."""
    return base.has(sp.Max, sp.Min, sp.Heaviside) or any(x.has(sp.Abs, sp.sign) for x in base.atoms(sp.Add))


def _must_be_positive(expr: Expr) -> Iterator[Expr]:
    if expr.is_Pow and not (expr.exp.is_Integer or expr.exp.could_extract_minus_sign()) and _may_rest(expr.base):
        yield expr.base + ROUNDING
    elif (expr.is_Pow and not expr.exp.is_Integer) or isinstance(expr, sp.log):
        yield expr.args[0]
    elif isinstance(expr, (sp.asin, sp.acos, sp.atanh)):
        yield 1 - expr.args[0] ** 2
    elif isinstance(expr, sp.acosh):
        yield expr.args[0] - 1
    elif isinstance(expr, sp.Integral):
        yield from short_of_poles(expr)
