"""Equations that are solved for unknown constants, functions and derivatives; and whether they have a solution.

Let each give its leader in terms of derivatives of lower rank, and let every integrability condition follow from the
equations. Then by Riquier's theorem there are solutions, and the other derivatives may take any values at a point. So
whatever does not vanish identically in those is non-zero for some solution. The equations need not be linear.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, permutations, product
from operator import le, sub
from typing import NamedTuple

import sympy as sp
from sympy import Dummy, Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field

MOST_ORDERINGS = 24  # of the functions, and of the variables: all of them, for up to four


class Jet(NamedTuple):
    """A constant is a function of no variables."""

    unknown: Expr
    counts: tuple[int, ...]  # of the derivatives by each of its arguments

    @classmethod
    def of(cls, x: Expr) -> "Jet":
        unknown, by = (x.expr, x.variables) if isinstance(x, sp.Derivative) else (x, ())
        return cls(unknown, tuple(map(by.count, unknown.args)))

    @property
    def expr(self) -> Expr:
        return self.unknown.diff(*zip(self.unknown.args, self.counts)) if any(self.counts) else self.unknown

    def divides(self, other: "Jet") -> bool:
        return self.unknown == other.unknown and all(map(le, self.counts, other.counts))

    def stepped(self, x: Symbol) -> "Jet":
        return Jet(self.unknown, tuple(k + (z == x) for z, k in zip(self.unknown.args, self.counts)))


class Jets:
    """A symbol for each derivative of the `functions`, whose arguments are distinct `variables`."""

    def __init__(self, field: Field, variables: Sequence[Symbol], functions: Sequence[Expr]) -> None:
        self.field, self.variables, self.functions = field, variables, functions
        self._letters: dict[Jet, Symbol] = {}

    def letter(self, jet: Jet) -> Symbol:
        if jet not in self._letters:
            self._letters[jet] = jet.unknown if jet.unknown.is_Symbol else Dummy(f"j{len(self._letters)}")
        return self._letters[jet]

    def read(self, expr: Expr) -> Element:
        held = [d for d in expr.atoms(sp.Derivative) if d.expr in self.functions]
        letters = {x: self.letter(Jet.of(x)) for x in [*self.functions, *sorted(held, key=str)]}
        return self.field(expr.xreplace(letters))

    def restored(self, x: Element) -> Element:
        return self.field(x.expr().xreplace({self.letter(jet): jet.expr for jet in self.within(x)}))

    def within(self, x: Element) -> list[Jet]:
        return [jet for jet, letter in self._letters.items() if letter in x.symbols]

    def total(self, f: Element, x: Symbol) -> Element:
        moving = [jet for jet in self.within(f) if x in jet.unknown.args]
        chain = ((f.diff(self.letter(jet)), self.field(self.letter(jet.stepped(x)))) for jet in moving)
        return f.diff(x) + self.field.dot(chain)


@dataclass(frozen=True, eq=False)
class Solved:
    """The value of each leader, in the letters of the jets. Only `is_ranked` means anything unless that is true."""

    jets: Jets
    values: Mapping[Jet, Element]

    @classmethod
    def of(cls, jets: Jets, values: Mapping[Expr, Expr]) -> "Solved":
        for leader in values:
            jets.letter(Jet.of(leader))
        return cls(jets, {Jet.of(leader): jets.read(value) for leader, value in values.items()})

    @cached_property
    def is_ranked(self) -> bool:
        """By order first or by function first, with the functions and the variables in some sequence."""
        pairs = [(leader, jet) for leader, value in self.values.items() for jet in self.jets.within(value)]
        if any(jet.unknown.is_Symbol and jet in self.values for _, jet in pairs):
            return False
        pairs = [pair for pair in pairs if not any(jet.unknown.is_Symbol for jet in pair)]
        arguments = [x for x in self.jets.variables if any(x in f.args for f in self.jets.functions)]
        orderings = (islice(permutations(items), MOST_ORDERINGS) for items in (self.jets.functions, arguments))
        rankings = product((False, True), *orderings)
        return any(all(_rank(low, *by) < _rank(high, *by) for high, low in pairs) for by in rankings)

    def normal(self, x: Element) -> Element:
        """With no leader in it, and no derivative of one. Raises ZeroDivisionError where it has no value."""
        given = ((jet, leader) for jet in self.jets.within(x) if (leader := self._leader(jet)))
        return x.subs({self.jets.letter(jet): self._derived(leader, jet) for jet, leader in given})

    def conditions(self) -> Iterator[Element]:
        """That mixed derivatives agree, and that no unknown depends on a variable that is not its own."""
        for first, second in combinations(self.values, 2):
            if first.unknown == second.unknown:
                common = Jet(first.unknown, tuple(map(max, first.counts, second.counts)))
                yield self._derived(first, common) - self._derived(second, common)
        for (leader, value), x in product(self.values.items(), self.jets.variables):
            if x not in leader.unknown.args:
                yield self.normal(self.jets.total(value, x))

    def minimal(self) -> "Solved":
        """Without the equations for derivatives of other leaders, which follow if the conditions vanish."""
        kept = [jet for jet in self.values if self._leader(jet) == jet]
        return Solved(self.jets, {jet: self.normal(self.values[jet]) for jet in kept})

    def _leader(self, jet: Jet) -> Jet | None:
        leaders = [leader for leader in self.values if leader.divides(jet)]
        return min(leaders, key=lambda leader: sum(leader.counts), default=None)

    def _derived(self, leader: Jet, jet: Jet) -> Element:
        """The value of a derivative of this leader, by its equation."""
        value = self.normal(self.values[leader])
        for x, count in zip(jet.unknown.args, map(sub, jet.counts, leader.counts)):
            for _ in range(count):
                value = self.normal(self.jets.total(value, x))
        return value


def _rank(jet: Jet, by_function: bool, functions: Sequence[Expr], variables: Sequence[Symbol]) -> tuple[int, ...]:
    counts, place = dict(zip(jet.unknown.args, jet.counts)), functions.index(jet.unknown)
    return place * by_function, sum(jet.counts), *(counts.get(x, 0) for x in variables), place
