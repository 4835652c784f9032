"""Formulas at real points, in mpmath.

No tolerance is used, since the units may be any. A value is computed at two precisions, and is told from zero if its
first digits are the same in both: what is left where terms cancel is not.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.utilities.lambdify import MPMATH_TRANSLATIONS

from helmholtz.testing.calculus import parts, symbols

DIGITS = 40, 70
AGREEMENT = 1e-8  # between the two, of a value that is not zero
LARGEST_ARGUMENT = 30  # of an exponential or a sine: beyond it, cosh^2 - sinh^2 is lost at the lower precision
NEARBY = 1e-3  # the share by which the values at a neighbour differ
FEWEST_POINTS = 3
MOST_SIGNS = 8  # whose combinations are all tried; further symbols get random ones
ROUNDS = 6  # through the combinations, each with other sizes
FEWEST_ATTEMPTS = 60  # where there are walls, so that one as far out as x = 3 is crossed
MOST_ATTEMPTS = 300  # to find the fewest points, in a narrow region

# Without branches, an identity on one open set holds for every sign.
_SINGLE_VALUED = sp.exp, sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.sinh, sp.cosh, sp.tanh, sp.coth, sp.erf
_CONTEXTS = [mpmath.mp.clone() for _ in DIGITS]
for _context, _digits in zip(_CONTEXTS, DIGITS):
    _context.dps = _digits

Rows = Sequence[Sequence[Expr]]


class NotReal(ArithmeticError):
    """A formula, or a part of it, is complex or infinite at the point."""


class Unevaluated(ArithmeticError):
    """The point says nothing: a function is unknown to mpmath, or the equations are singular there."""


class Linear(NamedTuple):
    """Equations that are linear in the unknowns, with their slopes."""

    equations: Sequence[Expr]
    unknowns: Sequence[Symbol]
    slopes: Rows


@dataclass(frozen=True)
class Space:
    """The symbols that are not free: some have `definitions`, and some are `solved` for. Each free one has a `size`."""

    definitions: Mapping[Symbol, Expr] = field(default_factory=dict)
    solved: Callable[[Symbol], Linear | None] = lambda _: None
    size: Callable[[Symbol], float] = lambda _: 1.0


class _Values(dict[Basic, Any]):
    """At one precision. What is not yet known is computed when it is looked up."""

    def __init__(self, context: Any, of_symbol: Callable[["_Values", Basic], Any]) -> None:
        self.context, self.of_symbol = context, of_symbol

    def __missing__(self, f: Basic) -> Any:
        try:
            value = self._computed(f)
        except ZeroDivisionError:
            raise NotReal(f) from None
        self[f] = value
        return value

    def _computed(self, f: Basic) -> Any:
        mp = self.context
        if f.is_Symbol or isinstance(f, sp.Integral):
            return self.of_symbol(self, f)
        if f.is_Rational:
            return mp.mpf(f.p) / f.q
        if f.is_Add or f.is_Mul:
            value = self[f.args[0]]
            for argument in f.args[1:]:
                value = value + self[argument] if f.is_Add else value * self[argument]
            return value
        if f.is_Pow:
            value = self[f.base] ** (f.exp.p if f.exp.is_Integer else self[f.exp])
        elif f.is_Atom:
            value = mp.mpf(str(f.evalf(mp.dps))) if f.is_real else mp.nan
        else:
            value = self._applied(f)
        if not isinstance(value, mp.mpf) or not mp.isfinite(value):
            raise NotReal(f)
        return value

    def _applied(self, f: Basic) -> Any:
        name, arguments = type(f).__name__, [self[argument] for argument in f.args]
        function = getattr(self.context, MPMATH_TRANSLATIONS.get(name, name), None)
        if function is None or (isinstance(f, _SINGLE_VALUED) and abs(arguments[0]) > LARGEST_ARGUMENT):
            raise Unevaluated(name)
        return function(*arguments)


class Point:
    """A free symbol gets its value when it is first needed."""

    def __init__(self, space: Space, number: int, signs: Mapping[Symbol, int]) -> None:
        self._space, self._number, self._signs = space, number, signs
        self._drawn: dict[Basic, float] = {}
        self._nudge: Callable[[Basic], float] = lambda _: 1
        self._values = [_Values(context, self._of_symbol) for context in _CONTEXTS]

    def __str__(self) -> str:
        return ", ".join(sorted(f"{x} = {value:.4g}" for x, value in self._drawn.items() if x.is_Symbol))

    def __getitem__(self, f: Expr) -> Any:
        return self._values[0][f]

    def sign(self, f: Expr) -> int:
        first, second = (values[f] for values in self._values)
        return 0 if not _differs_from_zero(first, second) else 1 if second > 0 else -1

    def numbers(self, rows: Rows) -> list[list[list[Any]]]:
        """The matrix at each precision."""
        return [[[values[f] for f in row] for row in rows] for values in self._values]

    def rank(self, rows: Rows) -> int:
        return rank(*self.numbers(rows))

    def neighbours(self, count: int, fixed: Iterable[Symbol]) -> Iterator["Point"]:
        """Points so near that they are on its side of every wall, with its values of some symbols."""
        for number in range(count):
            rng, near = Random(number), Point(self._space, self._number, self._signs)
            near._nudge = lambda x, rng=rng: 1 if x in fixed else 1 + NEARBY * rng.random()  # type: ignore[misc]
            yield near

    def _of_symbol(self, values: _Values, x: Basic) -> Any:
        if x in self._space.definitions:
            return values[self._space.definitions[x]]
        if x.is_Symbol and (linear := self._space.solved(x)):
            self._solve(linear)
            return values[x]
        if isinstance(x, sp.Integral) and len(x.free_symbols) > 1:
            raise Unevaluated(x)  # with one variable its constant is free, so any number will do for it
        if x not in self._drawn:
            rng = Random(f"{self._number} {x.name if x.is_Symbol else x}")
            reach = (0.9, 3, 10 ** rng.uniform(-1, 1.3))[self._number % 3]
            self._drawn[x] = rng.uniform(0.05, 1) * reach * self._signs.get(x, rng.choice((1, -1)))
            self._drawn[x] *= self._space.size(x) * self._nudge(x) if x.is_Symbol else 1
        return values.context.mpf(self._drawn[x])

    def _solve(self, linear: Linear) -> None:
        tables = self.numbers(linear.slopes)
        for values, table in zip(self._values, tables):
            at_zero = _Values(values.context, lambda _, x, values=values: values[x])  # type: ignore[misc]
            at_zero.update(dict.fromkeys(linear.unknowns, values.context.zero))
            for row, equation in zip(table, linear.equations):
                row.append(-at_zero[equation])
        pivots = _eliminate(tables[0], tables[1], len(linear.unknowns))
        if len(pivots) < len(linear.unknowns):
            raise Unevaluated("the equations are singular")
        for values, table in zip(self._values, tables):
            values.update((linear.unknowns[j], table[i][-1] / table[i][j]) for i, j in pivots.items())


def _differs_from_zero(first: Any, second: Any) -> bool:
    return bool(abs(second - first) < AGREEMENT * abs(second))


def _eliminate(first: list[list[Any]], second: list[list[Any]], columns: int) -> dict[int, int]:
    """Gauss and Jordan's method, on one matrix at both precisions and in place. It gives the column of each pivot."""
    pivots: dict[int, int] = {}
    for j in range(columns):
        rows = [i for i in range(len(first)) if _differs_from_zero(first[i][j], second[i][j])]
        if (i := next((i for i in rows if i not in pivots), None)) is None:
            continue
        pivots[i] = j
        for table in first, second:
            for k in (k for k in rows if k != i):
                ratio = table[k][j] / table[i][j]
                table[k] = [a - ratio * b for a, b in zip(table[k], table[i])]
    return pivots


def rank(first: list[list[Any]], second: list[list[Any]]) -> int:
    return len(_eliminate(first, second, len(first[0]))) if first else 0


def points(
    space: Space, real: Sequence[Expr], region: Iterable[Expr], formulas: Sequence[Expr] = ()
) -> Iterator[Point]:
    """Points at which all of `real` is so, and all of `region` is positive.

    There is one for each combination of signs that is found: of the arguments of every root, logarithm, abs and other
    function with branches, in these and in the `formulas`, and of every variable and constant in such an argument.
    """
    region = list(region)
    walls = _walls([*real, *region, *formulas, *space.definitions.values()])
    deciding = [x for x in symbols(*walls, *region) if x not in space.definitions and not space.solved(x)][:MOST_SIGNS]
    combinations, seen, found = 2 ** len(deciding), set(), 0
    for number in range(max(ROUNDS * combinations, MOST_ATTEMPTS)):
        if found >= FEWEST_POINTS and number >= (
            max(ROUNDS * combinations, FEWEST_ATTEMPTS) if walls else combinations
        ):
            return
        point = Point(space, number, {x: 1 - 2 * (number >> k & 1) for k, x in enumerate(deciding)})
        try:
            if not all(point.sign(f) > 0 for f in region):
                continue
            cell = (number % combinations, *(_side(point, wall) for wall in walls))
            if cell in seen and found >= FEWEST_POINTS:
                continue
            point.numbers([real])
        except ArithmeticError:
            continue
        seen.add(cell)
        found += 1
        yield point


def _walls(formulas: Iterable[Expr]) -> list[Expr]:
    walls: list[Expr] = []
    for part in parts(formulas):
        if part.is_Pow and not part.exp.is_Integer:
            walls.append(part.base)
        elif part.is_Function and not isinstance(part, _SINGLE_VALUED):
            walls += part.args
    return [wall for wall in dict.fromkeys(walls) if not wall.is_Number]


def _side(point: Point, wall: Expr) -> bool | None:
    try:
        return bool(point[wall] > 0)
    except NotReal:
        return None
