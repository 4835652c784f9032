"""Points of a region, values there, and linear algebra whose pivots are not zero there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from math import log1p
from random import Random

from sympy import (
    Abs,
    Add,
    Expr,
    Heaviside,
    Integral,
    Max,
    Min,
    Rational,
    S,
    Symbol,
    acos,
    acosh,
    asin,
    atanh,
    log,
    ordered,
    sign,
)
from sympy.core.function import AppliedUndef

from helmholtz.views.proof.kit.calculus import derivative, held, put

DIGITS = 40  # a value counts as not zero if its first ten digits stay when these are doubled
MOST_POINTS, MOST_STEPS = 20, 2000  # of the random walk that finds points


def is_free(f: Expr) -> bool:
    """Whether it can take any value: a symbol, an arbitrary function, or an integral of one or of an integral."""
    return isinstance(f, Symbol | AppliedUndef) or (isinstance(f, Integral) and f.function.has(AppliedUndef, Integral))


@cache
def leaves(f: Expr) -> frozenset[Expr]:
    if isinstance(f, Integral) and not is_free(f):
        return frozenset(f.free_symbols)
    return frozenset([f]) if is_free(f) else frozenset().union(*map(leaves, f.args))


@cache
def is_rational(f: Expr) -> bool:
    """Whether its value at a rational point is computed without rounding."""
    is_plain = f.is_Add or f.is_Mul or isinstance(f, Abs | sign) or (f.is_Pow and f.exp.is_Integer)
    return is_free(f) or f.is_Rational or (is_plain and all(map(is_rational, f.args)))


@cache
def has_kinks(f: Expr) -> bool:
    return isinstance(f, Abs | sign | Heaviside | Max | Min) or any(map(has_kinks, f.args))


@cache
def radicands(f: Expr) -> frozenset[Expr]:
    """What may not be negative, if f is to be real."""
    if isinstance(f, Integral):
        return radicands(put(f.function, {f.limits[0][0]: f.limits[0][2]}))
    own = [f.args[0]] if isinstance(f, log) or (f.is_Pow and not f.exp.is_Integer) else []
    own += [1 - f.args[0] ** 2] if isinstance(f, asin | acos | atanh) else []
    own += [f.args[0] - 1] if isinstance(f, acosh) else []
    return frozenset(own).union(*map(radicands, f.args))


class Point:
    """Rational values. Those that are not given are drawn, and have the opposite signs at the next point."""

    def __init__(self, values: Mapping[Expr, Rational], seed: int) -> None:
        self.values, self.seed, self.value = dict(values), seed, cache(self.evaluate)

    def evaluate(self, f: Expr, digits: int) -> Expr:
        if is_free(f):
            side = (-1) ** self.seed * (Random(f"{self.seed // 2}:{f}").choice([1, -1]) if self.seed > 1 else 1)
            return self.values.setdefault(f, side * abs(drawn(Random(f"{self.seed} {f}"))))
        if isinstance(f, Integral):
            result = put(f, {x: self.value(x, digits) for x in leaves(f)}).evalf(digits)
        elif f.is_Rational or f.is_Add or f.is_Mul or (f.is_Pow and f.exp.is_Integer) or is_rational(f):
            result = f.func(*(self.value(a, DIGITS if is_rational(a) else digits) for a in f.args)) if f.args else f
        else:
            result = (f.func(*(self.value(a, digits).evalf(digits) for a in f.args)) if f.args else f).evalf(digits)
        if not (result.is_Number and result.is_finite):
            raise ArithmeticError("a formula has no real value at the point")
        return result

    def is_nonzero(self, f: Expr) -> bool:
        rough = self.value(f, DIGITS)
        fine = rough if is_rational(f) else self.value(f, 2 * DIGITS)
        return bool(abs(rough - fine) * 10**10 < abs(fine))

    def describe(self, formulas: Iterable[Expr]) -> str:
        free = ordered(frozenset().union(*map(leaves, formulas)))
        return ", ".join(f"{getattr(x, 'name', x) if x.is_Symbol else x} = {self.value(x, DIGITS)}" for x in free)


def drawn(random: Random) -> Rational:
    return Rational(random.randint(100, 2000), 1009) * random.choice([1, -1])


def points(positive: Sequence[Expr], real: Iterable[Expr]) -> Iterator[Point]:
    """A seeded random walk, which moves one value at a time and never further from the region."""
    conditions = [*positive, *ordered(frozenset().union(*map(radicands, [*positive, *real])))]
    moving, random = list(ordered(frozenset().union(*map(leaves, conditions)))), Random(0)

    def distance(values: Mapping[Expr, Rational], x: Expr | None = None) -> float:
        point, total = Point(values, 0), 0.0
        for k, condition in enumerate(conditions):
            if x is None or x in leaves(condition):
                try:
                    value = max(float(point.value(condition, DIGITS)), -1e300)
                    total += 1 + log1p(-value) if value < 0 or (value == 0 and k < len(positive)) else 0
                except ArithmeticError:
                    total += 1000
        return total

    values, steps = {x: abs(drawn(random)) / 2 for x in moving}, 0
    for seed in range(MOST_POINTS):
        while (is_outside := distance(values) > 0) or steps < seed * len(moving):
            if not moving or steps > MOST_STEPS + seed * len(moving):
                return
            for x in moving:
                nudge = (
                    drawn(random)
                    * (1 + int(abs(values[x])))
                    * Rational(10) ** random.randint(-4, 1 if is_outside else -1)
                )
                moved, steps = values | {x: random.choice([drawn(random), values[x] + nudge])}, steps + 1
                values = moved if distance(moved, x) <= distance(values, x) else values
        yield Point(values, seed)


def solve_linear(equations: Iterable[Expr], unknowns: Sequence[Symbol], point: Point) -> dict[Symbol, Expr]:
    """Gauss's elimination, for the earliest unknowns. An equation is left out if it has no pivot at the point."""
    places = {x: k for k, x in enumerate(unknowns)}
    pivots: dict[Symbol, dict[Expr, Expr]] = {}
    for equation in equations:
        row = {x: derivative(equation, x) for x in held(equation) if x in places}
        if any(x in places for c in row.values() for x in held(c)):
            raise ArithmeticError("an equation is not linear in what it is solved for")
        row[S.One] = put(equation, dict.fromkeys(row, S.Zero))
        for x, solved in pivots.items():
            if (weight := row.pop(x, S.Zero)) != 0:
                row |= {y: row.get(y, S.Zero) + weight * c for y, c in solved.items()}
        for x in sorted(row.keys() - {S.One}, key=places.__getitem__):
            if point.is_nonzero(row[x]):
                pivots[x] = {y: -c / row[x] for y, c in row.items() if y != x and c != 0}
                break
    solution: dict[Symbol, Expr] = {}
    for x, solved in reversed(pivots.items()):
        solution[x] = Add(*(c * solution.get(y, y) for y, c in solved.items()))
    return solution
