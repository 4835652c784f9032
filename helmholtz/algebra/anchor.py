"""The real point at which branches are chosen: every radicand is positive there, and the assumptions hold.

It depends on the problem alone, never on the seed, so no verdict changes with the seed.
"""

import math
import random
from collections.abc import Collection, Iterable, Mapping

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from helmholtz.errors import InputError

ATTEMPTS = 1500
GRID = 1_000_003  # a prime denominator, so that no two values are simply related
FREE = (Symbol, AppliedUndef, sp.Derivative, sp.Subs, sp.Integral)


class Anchor:
    """Values for symbols and for arbitrary functions. `near` ties a symbol to an expression in the others."""

    def __init__(
        self,
        variables: Collection[Symbol],
        expressions: Iterable[Expr],
        assume: Iterable[Relational],
        near: Mapping[Symbol, Expr],
    ) -> None:
        self._variables, self._near = variables, near
        self._values: dict[Expr, sp.Rational] = {}
        self.assume = tuple(assume)
        assumed = [r.gts - r.lts for r in self.assume if not isinstance(r, (sp.Eq, sp.Ne))]
        needed = {c for e in expressions for c in _must_be_positive(e)}
        self._satisfy([*assumed, *sorted(needed, key=sp.default_sort_key)])

    def __getitem__(self, leaf: Expr) -> sp.Rational:
        if leaf in self._near:
            # Beside the constraint and not on it, where the constraint function itself would have no sign.
            return _on_grid(self._evaluate(self._near[leaf]) + 1e-4 * random.Random(str(leaf)).uniform(1, 2))
        if leaf not in self._values:
            # Small variables and larger constants suit the usual roots, such as sqrt(c**2 - v**2).
            low = 0.25 if leaf in self._variables else 1.1
            self._values[leaf] = _on_grid(low + 0.6 * random.Random(str(leaf)).random())
        return self._values[leaf]

    def place(self, symbol: Symbol, value: float) -> None:
        """Give a value to a new symbol that stands for a function of the others. One that has a value keeps it."""
        if math.isfinite(value):
            self._values.setdefault(symbol, sp.Rational(value))

    def _evaluate(self, expr: Expr) -> float:
        value = expr.xreplace({leaf: sp.Float(self[leaf], 30) for leaf in _leaves(expr)}).evalf(30)
        return float(value) if value.is_Number and value.is_finite else math.nan

    def _holds(self, condition: Expr) -> bool:
        return self._evaluate(condition) > 0

    def _satisfy(self, conditions: list[Expr]) -> None:
        """Local search: redraw a leaf or two of a failing condition, and keep the change unless more fail."""
        rng = random.Random(0)
        failing = [c for c in conditions if not self._holds(c)]
        numbers = sorted({float(n) for c in conditions for n in c.atoms(sp.Rational) if abs(n) < 1e100} | {0.0})
        for attempt in range(ATTEMPTS):
            if not failing:
                return
            tied = failing[attempt % len(failing)].xreplace(self._near)
            if not (leaves := sorted(_leaves(tied), key=str)):
                break
            before = dict(self._values)
            for leaf in rng.choices(leaves, k=rng.choice((1, 1, 2))):
                self._values[leaf] = _on_grid(_draw(rng, attempt, numbers))
            still = [c for c in conditions if not self._holds(c)]
            if len(still) < len(failing) or (len(still) == len(failing) and attempt > 30):
                failing = still
            else:
                self._values = before
        if failing:
            raise InputError(
                f"no real point was found where {failing[0]} > 0 together with the other assumptions, "
                "roots and logarithms; check their signs, or narrow the region with `assume`"
            )


def _draw(rng: random.Random, attempt: int, numbers: list[float]) -> float:
    """Moderate positive values first; then both signs, all scales, and the surroundings of the numbers typed."""
    if attempt < 30:
        return rng.uniform(0.1, 3) * (-1 if attempt >= 15 else 1)
    centre = rng.choice(numbers) * rng.choice((0, 1, -1))
    return centre + rng.choice((1, -1)) * (abs(centre) or 1) * 10 ** rng.uniform(-4 if centre else -2, 1.5)


def _on_grid(value: float) -> sp.Rational:
    if not math.isfinite(value):
        return sp.S.One
    scale = GRID * 10 ** max(0, -math.floor(math.log10(abs(value) or 1)))
    return sp.Rational(round(value * scale), scale)


def _leaves(expr: Expr) -> set[Expr]:
    return {expr} if isinstance(expr, FREE) else set().union(*map(_leaves, expr.args))


def _must_be_positive(expr: Expr) -> Iterable[Expr]:
    if isinstance(expr, (sp.Integral, sp.Subs)):
        return
    if expr.is_Pow and not expr.exp.is_Integer:
        yield expr.base
    elif isinstance(expr, sp.log):
        yield expr.args[0]
    elif isinstance(expr, (sp.asin, sp.acos, sp.atanh)):
        yield 1 - expr.args[0] ** 2
    elif isinstance(expr, sp.acosh):
        yield expr.args[0] - 1
    for argument in expr.args:
        yield from _must_be_positive(argument)
