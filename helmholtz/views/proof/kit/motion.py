"""The solutions of some equations on a region, and the checks that are made on them. Each prints one line."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from sympy import Add, Dummy, Expr, Function, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.views.proof.kit.calculus import Jets, derivative, held, put
from helmholtz.views.proof.kit.exact import Generators
from helmholtz.views.proof.kit.points import DIGITS, Point, has_kinks, is_rational, points, solve_linear

POINTS = 6  # at which a formula is tested, if the exact test does not settle it; more, if it has kinks
OUTCOMES: list[bool] = []


def report(holds: bool, claim: str, how: str) -> None:
    OUTCOMES.append(holds)
    print(f"{'ok    ' if holds else 'FAILED'} {claim} [{how}]".encode("ascii", "backslashreplace").decode())


def run(checks: Callable[[], None]) -> int:
    """The exit status."""
    OUTCOMES.clear()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
    try:
        checks()
    except (ArithmeticError, RecursionError) as error:
        report(False, "the checks could not go on", str(error))
    print(f"{sum(OUTCOMES)} of {len(OUTCOMES)} checks passed.")
    return 0 if OUTCOMES and all(OUTCOMES) else 1


def precision(formulas: Iterable[Expr]) -> str:
    return "exact" if all(map(is_rational, formulas)) else f"to {DIGITS - 10} digits"


class Motion:
    """Some symbols have values in the others, and their derivatives follow. `on(f)` is f with all of these put in."""

    def __init__(self, jets: Jets, generators: type[Generators], positive: Sequence[Expr] = ()) -> None:
        self.jets, self.time, self.positive, self.generators = jets, jets.independent[0], positive, generators
        self.rules: dict[Symbol, Expr] = {}
        self.equations: list[Expr] = []
        self.on = cache(self.restrict)

    def given(self, values: Mapping[Symbol, Expr]) -> None:
        self.rules |= values
        self.on.cache_clear()

    def solve(self, equations: Sequence[Expr], unknowns: Sequence[Symbol]) -> None:
        """Each equation is an expression that vanishes."""
        restricted = list(map(self.on, equations))
        solution = solve_linear(restricted, unknowns, self.point(restricted))
        if len(solution) < len(equations):
            raise ArithmeticError("the equations are not independent")
        self.equations += equations
        self.given(solution)

    def restrict(self, f: Expr) -> Expr:
        if f in self.rules:
            return self.on(self.rules[f])
        u, by = self.jets.places.get(f, (f, ()))
        for k, s in enumerate(by):
            if self.on(lower := self.jets(u, *by[:k], *by[k + 1 :])) != lower:
                return self.on(self.jets.total(self.on(lower), s))
        arguments = tuple(map(self.on, f.args))
        return f if arguments == f.args else f.func(*arguments)

    def rate(self, f: Expr) -> Expr:
        return self.on(self.jets.total(self.on(f), self.time))

    def points(self, formulas: Sequence[Expr]) -> Iterable[Point]:
        """Of the region, at which these formulas and the equations are real."""
        for point in points(list(map(self.on, self.positive)), [*formulas, *map(self.on, self.equations)]):
            with suppress(ArithmeticError):
                for f in formulas:
                    point.value(f, DIGITS)
                yield point

    def point(self, formulas: Sequence[Expr]) -> Point:
        for point in self.points(formulas):
            return point
        raise ArithmeticError("no point of the region was found at which the formulas are real")

    def is_zero(self, f: Expr) -> bool:
        return f == 0 or self.generators(list(map(self.on, self.positive))).is_zero(f)

    def vanish(self, claim: str, formulas: Iterable[Expr]) -> None:
        left = list(map(self.on, formulas))
        while left and self.is_zero(left[-1]):
            left.pop()
        if not left:
            return report(True, claim, "exact identity")
        count = 0
        for count, point in enumerate(self.points(left), 1):
            for wrong in filter(point.is_nonzero, left):
                return report(
                    False, claim, f"{point.value(wrong, DIGITS).evalf(3)} at {point.describe([wrong]) or 'any point'}"
                )
            if count == POINTS and not any(map(has_kinks, left)):
                break
        report(count > 0, claim, f"only values, {precision(left)} at {count} points of the region")

    def differ(self, claim: str, formulas: Iterable[Expr]) -> None:
        """Not all of them are zero."""
        self.rank(claim, [{0: f} for f in formulas], 1)

    def rank(self, claim: str, rows: Sequence[Mapping[object, Expr]], least: int | None = None) -> None:
        """The rank at one point is at least so much; by default, the rows are independent."""
        forms, unknowns = self.forms(rows)
        holds = len(solve_linear(forms, unknowns, self.point(forms))) >= (len(rows) if least is None else least)
        report(holds, claim, f"{precision(forms)} at one point, so near it too")

    def singular(self, claim: str, rows: Sequence[Mapping[object, Expr]]) -> None:
        """A vector that the square matrix annihilates is found with the pivots at one point, and then tested."""
        forms, unknowns = self.forms(rows)
        if len(kernel := solve_linear(forms, unknowns, self.point(forms))) == len(rows):
            return report(False, claim, "the matrix is regular at a point")
        self.vanish(claim, [put(form, kernel) for form in forms])

    def forms(self, rows: Sequence[Mapping[object, Expr]]) -> tuple[list[Expr], list[Symbol]]:
        unknowns = {key: Dummy(f"c{k}") for k, key in enumerate(dict.fromkeys(key for row in rows for key in row))}
        return [Add(*(self.on(c) * unknowns[key] for key, c in row.items())) for row in rows], list(unknowns.values())


class MotionWithFunctions(Motion):
    """Derivatives of arbitrary functions have values too, and the higher ones follow."""

    def restrict(self, f: Expr) -> Expr:
        if isinstance(f, AppliedUndef) and f not in self.rules:
            name, *slots = f.name.split(",")
            for k, slot in enumerate(slots):
                lower = Function(",".join([name, *slots[:k], *slots[k + 1 :]]), real=True)(*f.args)
                if self.on(lower).func != lower.func:
                    return self.on(derivative(self.on(lower), f.args[int(slot) - 1]))
        return super().restrict(f)


def gradient(f: Expr, variables: Iterable[Symbol]) -> dict[object, Expr]:
    symbols = held(f)
    return {x: derivative(f, x) for x in variables if x in symbols}


def check_scale(motion: Motion, scale: Expr) -> None:
    slopes = gradient(scale, [*motion.jets.independent, *motion.jets.places])
    motion.vanish("the scale is constant", slopes.values())
    motion.differ("the scale is not zero", [scale])
