"""Where each undeclared name stands in the evaluated problem: what the rules for constants go by."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sympy import Basic, Expr, S, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.sampling import nodes
from helmholtz.reading.notation.arithmetic import is_oversized
from helmholtz.reading.notation.scope import Scope
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import ANGLES, split_index
from helmholtz.words import dotted, undotted

_ANGLES = {*ANGLES, "th", "ph", "gamma", "delta", "angle"}


class Use(NamedTuple):
    """One place of a name, in a term that is thought of as multiplied out."""

    power: Expr
    beside: frozenset[str]  # the names in the term's other factors
    inside: Basic | None  # the innermost function, or power of a sum, that holds the term
    summands: tuple[Expr, ...]  # of the bracket in which the name alone is a term

    @property
    def is_factor(self) -> bool:
        """And no divisor."""
        return bool(self.power.is_Rational and self.power > 0)

    @property
    def is_angle(self) -> bool:
        return isinstance(self.inside, TrigonometricFunction)


@dataclass
class Usage:
    scope: Scope
    met: Mapping[str, Node]  # every constant, where it first stands
    equations: Sequence[Expr]  # with the constraints, forces and rates
    lagrangians: Sequence[Expr] = ()  # with dissipation functions and candidates
    is_timed: bool = True  # whether the independent variable was declared
    is_metric: bool = False  # whether the Lagrangian was typed as a line element

    def __post_init__(self) -> None:
        scope = self.scope
        self.loose = {name: node for name, node in self.met.items() if name not in scope.constants and not node.exact}
        self.expressions = [
            (e, {x.name for x in symbols_of(e)}) for e in (*self.equations, *self.lagrangians) if self.loose
        ]
        self.holders: dict[str, list[Expr]] = {}
        for e, names in self.expressions:
            for name in names:
                self.holders.setdefault(name, []).append(e)
        self.present, self.coordinates = set(self.holders), set(scope.coordinates)
        self.indexed = {split_index(x): x for x in scope.coordinates}
        self.stems = {stem for stem, index in self.indexed if index}
        self.positions = {x for x in scope.coordinates if split_index(x)[0] not in _ANGLES}
        self.angles = set(scope.coordinates) - self.positions
        self.is_cartesian = all(stem in ("x", "y", "z") for stem, _ in self.indexed)
        self.accelerated = {x for x in scope.coordinates if self.lagrangians or dotted(x, 2) in self.present}
        self.moved = self.positions & self.accelerated

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The coordinates, by their letters alone: without case, underscores or `var`."""
        found: dict[str, list[str]] = {}
        for x in self.scope.coordinates:
            found.setdefault(letters(x), []).append(x)
        return found

    @cached_property
    def by_index(self) -> dict[str, list[str]]:
        """The coordinates, under their indices and under their own names."""
        found: dict[str, list[str]] = {}
        for (_, index), x in self.indexed.items():
            for key in {x, index}:
                found.setdefault(key, []).append(x)
        return found

    @cached_property
    def calls(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for call in self.scope.survey.calls:
            found.setdefault(call.text, []).append(call)
        return found

    @cached_property
    def inverse_cubes(self) -> set[str]:
        return {p.base.name for p in nodes(self.equations) if p.is_Pow and p.base.is_Symbol and p.exp == -3}

    def order(self, use: Use) -> int:
        """The highest derivative beside it; -1 if nothing beside it moves."""
        return max((order for x, order in map(undotted, use.beside) if x in self.scope.moving), default=-1)

    def varies(self, use: Use) -> bool:
        return self.order(use) >= 0 or self.scope.time in use.beside

    def constants(self, use: Use) -> set[str]:
        return {name for name in use.beside if name in self.met}


@dataclass
class Constant:
    """A name that will be a constant, unless a rule objects."""

    name: str
    node: Node
    usage: Usage

    def __post_init__(self) -> None:
        self.scope, self.symbol = self.usage.scope, Symbol(self.name)
        self.stem, self.index = split_index(self.name)

    @cached_property
    def uses(self) -> list[Use]:
        """None are sought in what is too long to write out: a program wrote that, and means what it says."""
        holders = self.usage.holders.get(self.name, ())
        holders = () if is_oversized(holders) else holders
        return [use for e in holders for use in _uses(e, self.symbol, frozenset(), None, is_top=True)]

    @property
    def stands_alone(self) -> bool:
        """In some term that would vary only if this did."""
        return any(use.power == 1 and use.inside is None and not self.usage.varies(use) for use in self.uses)

    def is_offset_of(self, variable: str) -> bool:
        """Always as in k*(x - x_d), where it is a fixed reference."""
        pairs = {Symbol(variable), -self.symbol}, {-Symbol(variable), self.symbol}
        return bool(self.uses) and all(any(pair <= set(use.summands) for pair in pairs) for use in self.uses)

    @property
    def text_around(self) -> tuple[str, str]:
        """The text before and after its first place."""
        token = self.node.token
        text, end = token.source.text, token.start + len(self.name)
        return text[max(token.start - 40, 0) : token.start], text[end : end + 80]


def letters(name: str) -> str:
    return name.lower().replace("_", "").removeprefix("var")


def _uses(expr: Basic, x: Symbol, beside: frozenset[str], inside: Basic | None, is_top: bool = False) -> Iterator[Use]:
    if expr == x or (expr.is_Pow and expr.base == x and not expr.exp.has(x)):
        yield Use(expr.exp if expr.is_Pow else S.One, beside, inside, ())
        return
    for part in (part for part in expr.args if part.has(x)):
        if expr.is_Add and part in (x, -x):
            yield Use(S.One, beside, inside, () if is_top else expr.args)
        elif expr.is_Add:
            yield from _uses(part, x, beside, inside)
        elif expr.is_Mul:
            others = {s.name for other in expr.args if other is not part for s in symbols_of(other)}
            yield from _uses(part, x, beside | others, inside)
        else:
            yield from _uses(part, x, frozenset(), expr)
