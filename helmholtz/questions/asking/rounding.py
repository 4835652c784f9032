"""A no must not rest on the last digits of a decimal. It is shown only if it survives moving them."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from types import ModuleType

import numpy as np
import sympy as sp
from sympy import Expr, Rational

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.decimals import Rounded, rounded
from helmholtz.algebra.sampling import nodes
from helmholtz.claims.region import Region
from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking import sides
from helmholtz.questions.asking.sides import Item
from helmholtz.results.result import Result
from helmholtz.results.unknown import Unknown

Arguments = Mapping[str, Expr | None]
READINGS = 3  # with moved digits. Each lets about one in fifty of the noes that rest on rounding pass for firm.
MOVE = 10  # units of the last digit, at least
LONG = 100  # a numerator or denominator from which a number may have come from a rounded decimal
WORK = 3_000_000  # for prolonging the conditions of one reading: a few seconds
MOST_NAMED = 3


def run(job: ModuleType, problem: Problem, arguments: Arguments) -> Iterator[Item]:
    """The answers of a job, with what was made of the decimals."""
    readings = [reading for value in problem.decimals if (reading := rounded(value))]
    answers = sides.run(job, problem, arguments)
    return _Rounding(job, problem, arguments, readings).answers(answers) if readings else answers


@dataclass
class _Rounding:
    job: ModuleType
    problem: Problem
    arguments: Arguments
    readings: list[Rounded]

    def answers(self, answers: Iterator[Item]) -> Iterator[Item]:
        doubted = None
        for item in answers:
            if isinstance(item, Result):
                doubted = item if self._doubtful and item.is_no() else None
                item = self._noted(item if doubted is None else self._withheld(item))
            yield item
        if doubted is None:
            return
        yield "testing whether the answer rests on rounding"
        if self._is_firm(doubted):
            yield self._noted(doubted)
        elif hasattr(self.job, "with_fit"):
            yield self.job.with_fit(self._on_side(doubted), self._noted(self._withheld(doubted)))

    @cached_property
    def _doubtful(self) -> list[Rounded]:
        return [reading for reading in self.readings if reading.meant is None]

    def _noted(self, result: Result) -> Result:
        read = [f"{r.typed:g} as {r.meant}" for r in self.readings if r.meant is not None]
        warnings = [f"rounded decimals were read as fractions: {_some(read)}"] if read else []
        exact = [f"decimals are taken as exact: {self._names}"] if self._doubtful else []
        return replace(result, warnings=(*result.warnings, *warnings)).on(result.region & Region(tuple(exact)))

    @cached_property
    def _names(self) -> str:
        return _some([f"{reading.typed:g}" for reading in self._doubtful])

    def _withheld(self, no: Result) -> Result:
        reason = (
            f"with the decimals taken as exact the answer is no, but that may rest on their rounding ({self._names}). "
            "Write them as fractions or as symbols"
        )
        if not hasattr(no, "without_verdict"):
            return Unknown(system=no.system, reason=reason).on(Region(where=no.where))
        if hasattr(no, "freedom") and not hasattr(self.job, "with_fit"):
            reason += "; `solve` gives a least-squares fit"
        return no.without_verdict(reason)

    def _is_firm(self, no: Result) -> bool:
        from helmholtz.pde.firmness import is_firm

        if not no.evidence():
            return False
        stated = [*self.problem.stated(), *filter(None, self.arguments.values())]
        # Moving a number inside exp or sin would change the field itself, so two such are never trusted.
        if len({abs(x) for inner in nodes(stated) for x in _arguments(inner) if _is_long(x)}) > 1:
            return False
        with attempt("moving the decimals"), suppress(InputError):
            if hasattr(no, "freedom"):
                return self._has_firm_obstruction(self._on_side(no))
            value, *moved = (self._evidence(no, seed) for seed in range(READINGS + 1))
            keys = [key for key in value if all(key in other for other in moved)]
            table = np.array([[values[key] for key in keys] for values in (value, *moved)])
            return bool(is_firm(table[0], list(table[1:])).any())
        return False

    def _has_firm_obstruction(self, problem: Problem) -> bool:
        from helmholtz.inverse.formulations import formulate
        from helmholtz.inverse.question import Question
        from helmholtz.pde.firmness import is_firmly_singular

        readings = [problem.mapped(self._mover(seed)) for seed in range(READINGS + 1)]
        pde, *moved = (formulate(Question.of(reading)).pde for reading in readings)
        with ExitStack() as bounds:
            for system in pde, *moved:
                bounds.enter_context(system.field.working(WORK))
            return is_firmly_singular(pde, moved)

    def _evidence(self, no: Result, seed: int) -> dict[str, float]:
        """What the no says is not zero, at the real point, for one reading of the decimals."""
        move, problem = self._mover(seed), self._on_side(no)
        arguments = {name: x and move(x) for name, x in self.arguments.items()}
        answers = sides.run(self.job, problem.mapped(move), arguments) if seed else [no]
        evidence = [item for item in answers if isinstance(item, Result)][-1].evidence()
        region = sides.StatedRegion(problem, list(filter(None, self.arguments.values())))
        return {key: region.anchor.value(x) for key, x in evidence.items()}

    def _on_side(self, no: Result) -> Problem:
        side = no.where or (no.sides[0].where if no.sides else ())
        return replace(self.problem, assume=(*self.problem.assume, *side))

    def _mover(self, seed: int) -> "_Mover":
        return _Mover(self._doubtful, seed)


@dataclass
class _Mover:
    """Moves every long coefficient, since arithmetic has mixed the decimals with other numbers. Seed 0 moves none."""

    doubtful: list[Rounded]
    seed: int

    def __call__(self, expr: Expr) -> Expr:
        if self.seed and _is_long(expr):
            rng = Random(f"{self.seed} {abs(expr)}")
            return expr + sp.sign(expr) * self._unit(abs(expr)) * rng.choice((1, -1)) * rng.randint(MOVE, 3 * MOVE)
        if not self.seed or not (expr.is_Add or expr.is_Mul or expr.is_Pow):
            return expr
        return self(expr.base) ** expr.exp if expr.is_Pow else expr.func(*map(self, expr.args))

    def _unit(self, size: Rational) -> Rational:
        """A power of ten: the coarsest rounding, relative or to a fixed place, that the number can have had."""
        if own := [r.unit for r in self.doubtful if Rational(str(r.typed)) == size]:
            return own[0]
        relative = max(r.unit / abs(Rational(str(r.typed))) for r in self.doubtful)
        fixed = [r.unit for r in self.doubtful if (size / r.unit).is_Integer]
        return max([sp.Integer(10) ** sp.floor(sp.log(float(size * relative), 10).evalf()), *fixed])


def _is_long(x: Expr) -> bool:
    return bool(x.is_Rational and max(abs(x.p), x.q) >= LONG)


def _arguments(expr: Expr) -> set[Expr]:
    """The numbers in a function's arguments or in an exponent."""
    inner = expr.args if expr.is_Function else expr.args[1:] if expr.is_Pow else ()
    return sp.Tuple(*inner).atoms(Rational)


def _some(words: list[str]) -> str:
    more = len(words) - MOST_NAMED
    return ", ".join(words[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
