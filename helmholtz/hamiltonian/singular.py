"""The constraint algorithm for singular vakonomic and control problems.

A motion stays where Pontryagin's function is stationary, so the rates of those constraints vanish too. Each such
condition fixes the rate of a velocity or control, or is a new constraint, whose rate must vanish in turn.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elimination import refine
from helmholtz.algebra.locus import Locus
from helmholtz.algebra.matrices import gradient
from helmholtz.algebra.relations import Relations, outside_ideal
from helmholtz.algebra.span import Span
from helmholtz.geometry.jets import dot
from helmholtz.hamiltonian.stationary import Stationary
from helmholtz.hamiltonian.vakonomic import Vakonomic, solved_symbols


@dataclass(frozen=True)
class FinalSet:
    """A part of the space of coordinates, momenta and velocities. Unless it is `settled`, it may have to shrink."""

    locus: Locus
    settled: bool
    rates: dict[Symbol, Element] = field(default_factory=dict)  # of the variables that the locus leaves free
    arbitrary: tuple[Symbol, ...] = ()  # velocities or controls that may be any functions of time


class ConstraintAlgorithm(Stationary):
    def __init__(self, vakonomic: Vakonomic) -> None:
        super().__init__(vakonomic)
        self.input_rates = tuple(map(dot, self.inputs))
        self.derived: list[Element] = []  # the constraints that the rounds have added

    @cached_property
    def final_sets(self) -> list[FinalSet]:
        """Together they hold every motion, but for those that stay where a rank drops."""
        parts = refine(self.without_poles(), self.primary, smooth=True)
        return [final for part in parts for final in self._stabilised(part, len(self.state))]

    def _stabilised(self, locus: Locus, rounds: int) -> list[FinalSet]:
        """Each round lowers the dimension, so there are no more of them than variables."""
        with attempt("a round of the constraint algorithm"):
            if rounds >= 0 and (relations := self._relations(locus)):
                fixed, new = self._tangency(locus, relations)
                if not new:
                    return [self._final(locus, fixed)]
                self.derived += new
                parts = refine(locus, new, smooth=True)
                return [final for part in parts for final in self._stabilised(part, rounds - 1)]
        if self._is_plainly_empty(locus):
            return []
        return [FinalSet(replace(locus, residual=(*locus.residual, *self.unmet(locus))), settled=False)]

    def unmet(self, locus: Locus) -> list[Element]:
        """The primary constraints that its equations are not shown to imply."""
        return outside_ideal([c.subs(locus.values) for c in self.primary], locus.residual)

    def _is_plainly_empty(self, locus: Locus) -> bool:
        """A sine and its cosine do not vanish together, nor a root without what is under it."""
        is_circle = any(f * f + g * g == 1 for f, g in combinations(locus.residual, 2))
        return is_circle or any(f * f in locus.nonzero for f in locus.residual)

    def _tangency(self, locus: Locus, relations: Relations) -> tuple[Span[int], list[Element]]:
        """What the constraints' rates say of the rates of the inputs, and the conditions that hold none of those."""
        fixed, count, new = Span[int](relations=relations), len(self.inputs), list[Element]()
        for constraint in self.equations(locus):
            row = [*gradient(constraint, self.inputs), self.drift(constraint)]
            new += fixed.add({j: x.subs(locus.values) for j, x in enumerate(row)}, range(count)).values()
        return fixed, new

    def _final(self, locus: Locus, fixed: Span[int]) -> FinalSet:
        solved = solved_symbols(self.field, fixed, self.input_rates)
        rates = {u: solved[rate] for u, rate in zip(self.inputs, self.input_rates) if rate in solved}
        arbitrary = tuple(u for u in self.inputs if u not in rates)
        rates |= {x: self.drift[x].subs(locus.values) for x in self.state[len(self.inputs) :]}
        return FinalSet(locus, True, {x: rate for x, rate in rates.items() if x not in locus.values}, arbitrary)

    def _relations(self, locus: Locus) -> Relations | None:
        """Ranks can be told on one irreducible polynomial equation; more may describe several pieces at once."""
        is_polynomial = all(g.kind == "symbol" for f in locus.residual for g in f.generators)
        return Relations(locus.residual, self.state) if is_polynomial and len(locus.residual) < 2 else None
