"""The short list that is kept of the first integrals that a search finds, each in its plainest form."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_sign
from helmholtz.algebra.independence import doubts, may_be_related
from helmholtz.algebra.matrices import constant_factor, each, hessian
from helmholtz.algebra.reasons import Suspicion
from helmholtz.invariants import powers
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.products import words
from helmholtz.invariants.shortening import shortened
from helmholtz.pde import ansatz, trials

COMPANIONS = 2  # the degree up to which a textbook lists all components of a vector, even if they are dependent
MOST_PRODUCTS = 120  # of earlier integrals, that a new one is compared with
LONGEST_PRODUCT = 1_000_000  # terms, by a high estimate: a monomial of degree 50 would bring in 50th powers of sums
MOST_WORDS = 50 * MOST_PRODUCTS  # that are looked through for short products


class FirstIntegral(NamedTuple):
    value: Element
    degree: int | None  # in the speeds; None if it is no polynomial in them


class Listing:
    """The list so far, lowest degree first."""

    def __init__(self, state: OnSheet, with_time: bool) -> None:
        self.state, self.field = state, state.field
        self.with_time = with_time or state.dimension == 1
        self.found, self.rank = list[FirstIntegral](), 0
        self._listed_to = COMPANIONS  # the degree up to which functions of earlier integrals are listed
        self._known: Sequence[Element] = ()  # such as an energy, which keeps its form
        self._plain: list[Element] = []  # in their best form already
        self._unsettled = 0  # candidates that were neither listed nor found to depend on the list
        self._barred: set[Symbol] = set()  # what no integral may hold

    @property
    def values(self) -> list[Element]:
        return [integral.value for integral in self.found]

    @property
    def steady(self) -> list[Element]:
        """Those that do not hold the time."""
        return [f for f in self.values if self.state.time not in f.symbols]

    @property
    def is_full(self) -> bool:
        """Whether there can be no further one; without the time, if the equations are free of it."""
        size = len(self.state.variables) - 1
        return (
            self.state.rank(self.steady) == size - 1
            if self.state.is_autonomous and not self.with_time
            else self.rank == size
        )

    def add(self, candidates: Iterable[Element]) -> bool:
        before, time = len(self.found), self.state.time
        fresh = [FirstIntegral(f, self._degree(f)) for f in candidates if f and self._barred.isdisjoint(f.symbols)]
        for f, degree in sorted(fresh, key=self._preference):
            self._unsettled += 1
            with attempt("the test of an integral"):
                is_news = self.state.rank([*self.values, f]) > self.rank
                if is_news or self._is_companion(f, degree):
                    if not self.state.is_integral(f := self._plainest(f, degree)):
                        continue
                    self.found.append(FirstIntegral(f, degree))
                    self.rank += is_news
                self._unsettled -= 1
        # Without an energy to start from, a later one may shorten an earlier one too.
        for k, (f, degree) in [] if self.state.positions else list(enumerate(self.found))[before:-1]:
            later = [g for g, other in self.found[k + 1 :] if other == degree and time not in g.symbols]
            self.found[k] = FirstIntegral(self._plainest(f, degree, later), degree)
        return len(self.found) > before

    def _preference(self, new: FirstIntegral) -> tuple[bool, bool, int | None, bool, int]:
        """If the equations are free of the time, one that holds it must not take the place of one that does not."""
        is_timed = self.state.time in new.value.symbols
        is_late = is_timed and self.state.is_autonomous and not self.with_time
        return is_late, new.degree is None, new.degree, is_timed, new.value.size

    def products(self, degree: int) -> list[Element]:
        """Of those found that are free of the time, up to this degree, with the empty product."""
        steady = [(f, k) for f, k in self.found if k is not None and self.state.time not in f.symbols]
        chosen = ([steady[k][0] for k in word] for _, word in words([max(k, 1) for _, k in steady], degree))
        short = (c for c in islice(chosen, MOST_WORDS) if not c[1:] or _size(c) <= LONGEST_PRODUCT)
        return list(map(self.field.product, islice(short, MOST_PRODUCTS)))

    def _degree(self, f: Element) -> int | None:
        return trials.degree_in(f, self.state.speeds)

    def _is_companion(self, f: Element, degree: int | None) -> bool:
        """A function of earlier ones that a textbook would list, as it does the last component of a vector."""
        if degree is None or degree > self._listed_to or self.state.time in f.symbols:
            return False
        if len(f.parts) > 1 or any(f is g or len(g.parts) > 1 for g in self.values):
            return False
        if may_be_related([f]) and any(d.suspicion is Suspicion.UNKNOWN_FUNCTION for d in doubts([f, *self.values])):
            return False  # it may be a product in another spelling, as erf is by erfc or by an integral
        products = self.products(degree)
        return len(products) in ansatz.independent_places(self.state.variables, [[x] for x in (*products, f)])

    def _plainest(self, f: Element, degree: int | None, others: Sequence[Element] | None = None) -> Element:
        """Less the multiples of others that make it shorter, without a constant factor; an energy with its 1/2.

        One that is known from a Lagrangian keeps its form and its scale.
        """
        if multiple := next((g for g in self._known if g and _is_multiple(f, g)), None):
            return multiple
        if any(f is g for g in self._plain) or powers.has_its_form(f):
            return f
        variables, others = self.state.variables, self.products(degree or 1) if others is None else others
        f = self._signed(shortened(f, [g for g in others if not g.denominator], variables))
        if degree == 2 and self.state.positions:
            g = hessian(f, self.state.speeds)
            values = np.linalg.eigvalsh(each(lambda x: float(x.value()), g).astype(float))
            if values[0] * values[-1] > 1e-12 * abs(values).max() ** 2:
                scale = constant_factor(g, variables)
                return f / scale * local_sign(g[0, 0] / scale)
        return f

    def _signed(self, f: Element) -> Element:
        """With a positive coefficient for the highest power of the speeds."""
        moving = trials.generators_in([f], self.state.variables)
        table, speeds = f.collect(moving), [k for k, g in enumerate(moving) if g.symbols & set(self.state.speeds)]
        top = max(table, key=lambda key: (sum(key[k] for k in speeds), key))
        if any(g.kind == "sin" for g in moving) and not any(top[k] % 2 for k in speeds):
            # A squared cosine is kept as 1 - sin^2, so its leading term has the wrong sign.
            return f * local_sign(f.collect([moving[k] for k in speeds])[tuple(top[k] for k in speeds)])
        return f if table[top].numerator.leading_coefficient() > 0 else -f


def _is_multiple(f: Element, g: Element) -> bool:
    """By a number. Long sums are not put over one denominator to see that."""
    if f is g or len(f.parts) > 1 or len(g.parts) > 1 or f.size != g.size:
        return f is g
    return f * g.numerator.leading_coefficient() == g * f.numerator.leading_coefficient()


def _size(factors: Sequence[Element]) -> int:
    return math.prod(f.size for f in factors)
