"""The number of integrals that are free of the time and polynomial in the speeds, and how many a list leaves out.

Jets at any point bound that number from above, and the products of known integrals from below. Where the two meet,
the count is exact. Elsewhere it rests on random points.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Any, TypeVar

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.taylor import Point
from helmholtz.invariants import counting, products
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.sprays import spray_of
from helmholtz.pde import ansatz
from helmholtz.pde.decide import decide
from helmholtz.pde.killing import Spray
from helmholtz.pde.verdict import EXACT, Finding, at_random_point, confirmed

T = TypeVar("T")
Found = Sequence[tuple[Element, int | None]]  # integrals, each with its degree if it is a polynomial in the speeds
USUAL_DEGREES = 4, 3, 2  # without one that is asked for: the highest that is quick
USUAL_INTEGRALS = 250  # of free motion: a quarter of a second, for degree 4 in three positions or 3 in four
QUICK_INTEGRALS, QUICK_MONOMIALS = 100, 500  # the same, and of a first-order system: a few hundredths
LARGEST_UNASKED = 6  # speeds, up to which jets are tried although no degree is asked for
MOST_MONOMIALS = 20_000
EFFORT = {False: 1.0, True: 60.0}  # about seconds at each point, by whether a degree is asked for
WORK = 3_000_000  # for posing one count: a few seconds


@dataclass(frozen=True)
class Count:
    """Up to each degree from 1, without the constants."""

    dimensions: tuple[int, ...]
    written: tuple[int, ...]  # spanned by the products of those that were found
    certificate: Mapping[str, Any]
    has_uncounted: bool = False  # whether some of those were left out, so that they may span more


class Census:
    """With `variables`, of the integrals whose coefficients hold no other coordinate."""

    def __init__(
        self, state: OnSheet, seed: int = 0, degree: int | None = None, variables: Sequence[Symbol] | None = None
    ) -> None:
        self.state, self.seed, self.degree, self.effort = state, seed, degree, EFFORT[degree is not None]
        coordinates = state.positions or state.speeds
        self.hidden = {state.time, *(x for x in coordinates if variables is not None and x not in variables)}
        self.positions = tuple(x for x in state.positions if x not in self.hidden)
        self.speeds = tuple(u for u in state.speeds if u not in self.hidden)
        self.variables, self.is_restricted = (*self.positions, *self.speeds), len(self.hidden) > 1
        self._bound_at, self._decided = cache(self._at_one_point), cache(self._by_general_solvers)
        self._spanned: dict[tuple[int, ...], tuple[tuple[int, ...], bool]] = {}
        self._kept: list[Found] = []  # so that no id in a key is used again
        self._reductions: dict[int, Spray | None] = {}

    @cached_property
    def top(self) -> int:
        """The degree up to which it counts."""
        if self.degree is not None:
            return self.degree
        if not self.positions:
            return next((k for k in USUAL_DEGREES if math.comb(len(self.speeds) + k, k) <= QUICK_MONOMIALS), 2)
        spray = self._spray
        return next((k for k in USUAL_DEGREES if spray and spray.most_integrals(k) <= USUAL_INTEGRALS), 2)

    def missing(self, degree: int, found: Found) -> int | None:
        """At most so many, up to this degree, are no polynomials in those found. None if that is not known."""
        with attempt("the count of integrals"):
            if degree <= self.top and self._applies:
                written, _ = self._written(degree, found)
                bound = self._upper_bound(written, found)
                return bound and bound[0][-1] - written[-1]
        return None

    def count(self, found: Found, top: int | None = None) -> Count | None:
        """Up to the highest degree that the work allows."""
        reached = None
        for degree in range(1, min(top or self.top, self.top) + 1):
            if self.missing(degree, found) is None:
                break
            reached = degree
        for degree in range(reached or 0, 0, -1):
            with attempt("the count of integrals"):
                written, has_uncounted = self._written(degree, found)
                dimensions, certificate = self._upper_bound(written, found) or ((), {})
                if dimensions != written and self._spray:
                    certificate = self._confirmed(self._spray, degree)
                return Count(dimensions, written, certificate, has_uncounted)
        return None

    @cached_property
    def _applies(self) -> bool:
        """Not if the field may have missed a relation between the functions in the equations."""
        is_affordable = self.degree is not None or not self.positions or len(self.speeds) <= LARGEST_UNASKED
        is_affordable &= self.state.has_short_rates if self.degree is None else not self.state.has_many_poles
        return is_affordable and bool(self.speeds) and not doubts(self.state.data)

    def _listed(self, degree: int, found: Found) -> list[tuple[Element, int]]:
        return [(f, k) for f, k in found if k and k <= degree and f.symbols.isdisjoint(self.hidden)]

    def _usable(self, listed: Sequence[tuple[Element, int]]) -> list[tuple[Element, int]]:
        """An unevaluated integral may hide a relation, but not in one whose gradient lacks it and is independent."""
        state = self.state
        usable = [(f, k) for f, k in listed if not doubts([f])]
        for f, k in [(f, k) for f, k in listed if doubts([f])]:
            both = [*(g for g, _ in usable), f]
            is_plain = not doubts([g.diff(x) for g in both for x in state.variables])
            usable += [(f, k)] if is_plain and state.rank(both) > state.rank(both[:-1]) else []
        return usable

    def _written(self, degree: int, found: Found) -> tuple[tuple[int, ...], bool]:
        """The dimensions that their products span, and whether some of them had to be left out."""
        listed = self._listed(degree, found)
        if (key := (degree, *(id(f) for f, _ in listed))) not in self._spanned:
            usable = self._usable(listed)
            self._spanned[key] = products.dimensions(self.state, usable, degree), len(usable) < len(listed)
            self._kept.append(listed)
        return self._spanned[key]

    def _upper_bound(self, written: tuple[int, ...], found: Found) -> tuple[tuple[int, ...], Mapping[str, Any]] | None:
        """By the cheapest way that is sharp. Its certificate covers only a bound that is met."""
        degree, spray = len(written), self._spray
        if not spray:
            counts = [self._decided(k) for k in range(1, degree + 1)]
            return (tuple(c[0] for c in counts if c), counts[-1][1]) if all(counts) and counts[-1] else None
        for trial in filter(None, [self._reduced(found) if degree > 2 else None, spray]):
            is_quick = trial.most_integrals(self.top) <= QUICK_INTEGRALS or trial is not spray
            at = (is_quick and self._bound_at(trial, self.top)) or self._bound_at(trial, degree)
            if at is not None:
                bound = _with_constants(at[1].ranks["dimensions"][: degree + 1], spray.speeds - trial.speeds)
                if bound == written or trial is spray:
                    point = {"prime": at[0].prime, "point": at[0].written()}
                    return bound, {**EXACT, "method": "jets", "seed": self.seed, **at[1].ranks, "points": [point]}
        return None

    @cached_property
    def _spray(self) -> Spray | None:
        return self._bounded(lambda: spray_of(self.state, self.positions)) if self._applies else None

    def _reduced(self, found: Found) -> Spray | None:
        """With the momenta of the hidden coordinates as constants: a far smaller problem."""
        linear = [f for f, _ in self._listed(1, found) if len(self.positions) < len(self.speeds) and not doubts([f])]
        if linear and len(linear) not in self._reductions:
            self._reductions[len(linear)] = self._bounded(lambda: spray_of(self.state, self.positions, linear))
        return self._reductions.get(len(linear))

    def _at_one_point(self, spray: Spray, degree: int) -> tuple[Point, Finding] | None:
        with attempt("the jets of integrals"):
            return at_random_point(spray.generators, lambda p: spray.examine(degree, p), Random(self.seed), self.effort)
        return None

    def _confirmed(self, spray: Spray, degree: int) -> Mapping[str, Any]:
        return confirmed(spray.generators, lambda point: spray.examine(degree, point), self.seed, self.effort)[1]

    def _by_general_solvers(self, degree: int) -> tuple[int, Mapping[str, Any]] | None:
        """For any motion: with constraints, with the time, or with forces that are not quadratic."""
        if not self.positions:
            if math.comb(len(self.speeds) + degree, degree) > (MOST_MONOMIALS if self.degree else 4 * QUICK_MONOMIALS):
                return None
            basis = self._bounded(lambda: ansatz.solve(*counting.polynomials(self.state, degree, self.speeds)))
            return None if basis is None else (len(basis) - 1, EXACT)
        pde = self._bounded(lambda: counting.on_positions(self.state, degree, self.variables))
        count = pde and decide(pde, self.seed, effort=self.effort)
        if not (count and count.is_proved() and count.certificate and "constants" in (count.freedom or {})):
            return None
        return (count.freedom or {})["constants"] - 1, count.certificate

    def _bounded(self, step: Callable[[], T]) -> T | None:
        with attempt("posing the count of integrals"), self.state.field.working(WORK * self.effort):
            return step()
        return None


def _with_constants(dimensions: Sequence[int], constants: int) -> tuple[int, ...]:
    """A bound for degrees from 1, where so many speeds were taken for constants.

    The terms of highest degree j in the other speeds lie in a space whose dimension is the increase at j, and their
    weights are polynomials in those constants.
    """
    new = np.diff(dimensions, prepend=0).tolist()
    return tuple(
        sum(count * math.comb(constants + top - j, constants) for j, count in enumerate(new[: top + 1])) - 1
        for top in range(1, len(new))
    )
