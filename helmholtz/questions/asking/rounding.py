"""A no or a count must not rest on the last digits of a decimal. It is shown only if it survives moving them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice
from random import Random
from types import ModuleType
from typing import Any, TypeAlias

import sympy as sp
from sympy import Expr, Rational

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.decimals import Rounded, is_long
from helmholtz.algebra.sampling import nodes
from helmholtz.claims.check import Claim
from helmholtz.claims.readings import Readings
from helmholtz.claims.region import Region
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking.form import Form
from helmholtz.results.result import Result
from helmholtz.results.rounding import Decimals, DoubtfulNo, ReadAsFractions, TakenAsExact, Testing, Withheld
from helmholtz.results.status import Standing
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown

Item: TypeAlias = Result | SystemView | str
READINGS = 3  # with moved digits. Each lets about one in fifty of the noes that rest on rounding pass for firm.
MOVE = 10  # units of the last digit, at least


@dataclass(frozen=True)
class Rounding:
    """A question whose answers say what was made of the decimals, and withhold what may rest on their rounding."""

    module: ModuleType
    form: Form
    arguments: Mapping[str, Expr | None]

    def answers(self, problem: Problem) -> Iterator[Item]:
        return self._tested(problem, self.module.run(problem, **self.arguments), self.form.fits)

    def first_answer(self, problem: Problem) -> Iterator[Item]:
        results = (item for item in self.module.run(problem, **self.arguments) if isinstance(item, Result))
        return self._tested(problem, islice(results, 1), fits=False)

    def _tested(self, problem: Problem, items: Iterator[Item], fits: bool) -> Iterator[Item]:
        readings = problem.readings()
        return _Doubts(self, problem, readings).answers(items, fits) if readings else items


@dataclass
class _Doubts:
    question: Rounding
    problem: Problem
    readings: list[Rounded]

    def answers(self, items: Iterable[Item], fits: bool) -> Iterator[Item]:
        """The tests come last, so that they take no time from the search. Until then, every denial is withheld."""
        last = None
        for item in items:
            if isinstance(item, Result):
                last, item = item, self._noted(self._withheld(item, self._denials(item)))
            yield item
        if last is None or not (denials := self._denials(last)):
            return
        yield Testing()
        doubted = list(denials)
        for field, claims in denials.items():
            if all(self._is_firm(claim, last) for claim in claims):
                doubted.remove(field)
                yield self._noted(self._withheld(last, doubted))
        if (
            fits
            and last.standing is Standing.NO
            and (lesser := self._withheld(last, doubted)).standing is not Standing.NO
        ):
            yield self.question.module.with_fit(self.problem, self._noted(lesser))

    @cached_property
    def _doubtful(self) -> list[Rounded]:
        return [reading for reading in self.readings if reading.meant is None]

    @cached_property
    def _named(self) -> Decimals:
        return Decimals(tuple(reading.typed for reading in self._doubtful), self.problem.misfit is not None)

    def _denials(self, result: Result) -> dict[str, list[Claim[Any]]]:
        """The claims behind each field that is in doubt."""
        found = defaultdict(list)
        for verified in (*result._claims, *result._parts) if self._doubtful else ():
            for field in verified.claim.denials(verified.statement):
                found[field].append(verified.claim)
        return {field: claims for field, claims in found.items() if result._without(field, self._named) is not result}

    def _withheld(self, result: Result, fields: Iterable[str]) -> Result:
        lesser, fields = result, tuple(fields)
        for field in fields:
            if (left := lesser._without(field, self._named)) is None:
                is_no = result.standing is Standing.NO
                reason = result._doubt(self._named) if is_no else Withheld((field,), self._named)
                return Unknown(system=result.system, reason=reason).on(Region(where=result.where))
            lesser = left
        is_said = any(isinstance(value, DoubtfulNo) for value in vars(lesser).values())
        if is_said or not fields:
            return lesser
        return replace(lesser, warnings=(*lesser.warnings, Withheld(fields, self._named)))

    def _noted(self, result: Result) -> Result:
        if self._named.are_fitted:  # its own warning says what became of them
            return result
        if read := tuple((r.typed, r.meant) for r in self.readings if r.meant is not None):
            result = replace(result, warnings=(*result.warnings, ReadAsFractions(read)))
        if not self._doubtful or result._states_its_decimals():
            return result
        return result.on(result.region & Region((TakenAsExact(self._named),)))

    def _is_firm(self, claim: Claim[Any], result: Result) -> bool:
        if self.problem.misfit is None and claim.is_plainly_firm():
            return True
        if self._problems:
            with attempt("moving the decimals"), suppress(InputError, ZeroDivisionError):
                moves = [_Mover(self._doubtful, seed) for seed in range(READINGS + 1)]
                return claim.is_firm(Readings(self._problems, partial(self._counterparts, claim, result), moves))
        return False

    @cached_property
    def _problems(self) -> Sequence[Problem]:
        """None if two numbers inside functions would move: that would change the relations between those functions.

        Nor if the equations were fitted: a term may be missing from them, which no moved digit would show.
        """
        if self.problem.misfit is not None:
            return []
        stated = [*self.problem.stated(), *filter(None, self.question.arguments.values())]
        if len({abs(x) for inner in nodes(stated) for x in _arguments(inner) if is_long(x)}) > 1:
            return []
        return _Moved(self.problem, self._doubtful)

    def _counterparts(self, claim: Claim[Any], result: Result) -> list[Claim[Any]]:
        place = next(k for k, other in enumerate(_like(claim, result)) if other is claim)
        return [self._counterpart(claim, place, seed) for seed in range(1, READINGS + 1)]

    def _counterpart(self, claim: Claim[Any], place: int, seed: int) -> Claim[Any]:
        """The question is asked again, only until it makes that claim."""
        move = _Mover(self._doubtful, seed)
        arguments = {name: x and move(x) for name, x in self.question.arguments.items()}
        with closing(self.question.module.run(self._problems[seed], **arguments)) as items:
            for item in items:
                if isinstance(item, Result) and (found := _like(claim, item)[place:]):
                    return found[0]
        raise Undecided("no such claim is made once the decimals are moved")


def _like(claim: Claim[Any], result: Result) -> list[Claim[Any]]:
    return [other.claim for other in (*result._claims, *result._parts) if type(other.claim) is type(claim)]


class _Moved(Sequence[Problem]):
    """Each is made when it is asked for, since a claim may see from the first that its test is too large."""

    def __init__(self, problem: Problem, doubtful: list[Rounded]) -> None:
        self._problem = cache(lambda seed: problem.mapped(_Mover(doubtful, seed)))

    def __len__(self) -> int:
        return READINGS + 1

    def __getitem__(self, place: Any) -> Any:
        seeds = range(len(self))[place]
        return list(map(self._problem, seeds)) if isinstance(seeds, range) else self._problem(seeds)


@dataclass
class _Mover:
    """Moves every long number, since arithmetic has mixed the decimals with other numbers. Seed 0 moves none."""

    doubtful: list[Rounded]
    seed: int

    def __call__(self, expr: Expr) -> Expr:
        if self.seed and is_long(expr):
            rng = Random(f"{self.seed} {abs(expr)}")
            return expr + sp.sign(expr) * self._unit(abs(expr)) * rng.choice((1, -1)) * rng.randint(MOVE, 3 * MOVE)
        is_compound = expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function
        return expr.func(*map(self, expr.args)) if self.seed and is_compound else expr

    def _unit(self, size: Rational) -> Rational:
        """A power of ten: the coarsest rounding, relative or to a fixed place, that the number can have had."""
        own, relative, units = self._roundings
        if size in own:
            return own[size]
        fixed = [unit for unit in units if (size / unit).is_Integer]
        return max([sp.Integer(10) ** math.floor(math.log10(size * relative)), *fixed])

    @cached_property
    def _roundings(self) -> tuple[dict[Rational, Rational], Rational, set[Rational]]:
        """The unit of each decimal; the largest beside its decimal; and all that there are."""
        own = {Rational(*r.typed.as_integer_ratio()): r.unit for r in reversed(self.doubtful)}
        return own, max(unit / abs(typed) for typed, unit in own.items()), set(own.values())


def _arguments(expr: Expr) -> set[Expr]:
    """The numbers in a function's arguments or in an exponent."""
    inner = expr.args if expr.is_Function else expr.args[1:] if expr.is_Pow else ()
    return sp.Tuple(*inner).atoms(Rational)
