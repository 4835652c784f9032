"""First integrals that are polynomials in the speeds, with any coefficients: counted, and then written down.

For one degree, the coefficients solve a linear PDE of finite type. Products of earlier integrals are known solutions.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import product

from sympy import Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator
from helmholtz.geometry.tensors import VectorField
from helmholtz.invariants.counting import conserved
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.products import MOST_PRODUCTS, by_degree
from helmholtz.invariants.shortening import shortened
from helmholtz.pde import trials
from helmholtz.pde.closed import Solutions
from helmholtz.pde.search import Rung
from helmholtz.pde.system import LinearPDE, Solution, Unknown

MOST_JETS = 2500  # unknowns times their derivatives up to the degree + 1: a second, as for degree 3 in 4 positions
MOST_JETS_ASKED, EFFORT_ASKED = 15_000, 200.0  # for a degree that the user asks for; memory sets the bound
MOST_JETS_UNSEEN = 600  # with a time that the equations do not hold; such integrals are rare: degree 2 in 3 positions
MOST_SPEEDS_UNSEEN = 4  # beyond which those are held to the usual effort, even if a degree is asked for
EFFORT = 4.0  # for one count, in billions of steps
GROWTH = 20  # of that effort at most, with one more degree or variable; 6 to 22 was measured
FRAME_WORK = 200_000  # for the flow in the momenta
Monomial = tuple[int, ...]


class ByCount:
    """It works in the `momenta` if the equations are shorter in them. No coefficient holds a `barred` variable."""

    def __init__(
        self,
        state: OnSheet,
        momenta: Sequence[Element],
        hints: Sequence[Element],
        barred: Collection[Symbol] = (),
        is_asked: bool = False,
    ) -> None:
        self.state, self.field, self._momenta, self._hints, self._barred = state, state.field, momenta, hints, barred
        self.is_asked = is_asked
        self.missing: dict[tuple[int, bool], int] = {}  # by degree, and by whether the time may occur
        self.finer: list[Expr] = []  # sines that the lowest of the missing ones need, and the field cannot take
        self._generators: list[tuple[Element, frozenset[int]]] = []  # with the degrees of their terms
        self._spent: dict[tuple[int, bool], float] = {}  # the effort of each count
        self._seen: dict[int, Element] = {}

    def is_complete(self, degree: int, in_time: bool) -> bool:
        return all(self.missing.get((k, in_time)) == 0 for k in range(1, degree + 1))

    @property
    def reach(self) -> int:
        """The degree up to which all have been written down; those with the time too, if the equations hold it."""
        in_time = not (self.state.is_autonomous or self._barred)
        return max(k for k in range(len(self.missing) + 1) if self.is_complete(k, in_time))

    def of_degree(self, degree: int, in_time: bool, found: Sequence[tuple[Element, int | None]]) -> Iterator[Rung]:
        """Those that are no polynomials in the ones `found`; nothing if they cannot be counted."""
        state = self.state
        if not state.positions or (degree > 1 and (degree - 1, in_time) not in self.missing):
            return
        if degree > 2 and not self.is_asked and not self.is_complete(degree - 1, in_time):
            return  # most would be products of those that have no closed form
        is_aside = in_time and state.is_autonomous and len(state.speeds) > MOST_SPEEDS_UNSEEN
        if (is_aside or not self.is_asked) and self._expected_effort(degree, in_time) > EFFORT:
            return
        variables = tuple(x for x in (state.time,) * in_time + state.positions if x not in self._barred)
        limit = MOST_JETS_ASKED if self.is_asked else MOST_JETS
        if in_time and state.is_autonomous:
            limit = MOST_JETS_UNSEEN
        jets = math.comb(len(variables) + degree + 1, degree + 1)
        if jets * math.comb(len(state.speeds) + degree - 1, degree) <= limit:
            pde, monomials = self._conservation(degree, variables)
            if (size := jets * len(pde.unknowns)) <= limit:
                yield Rung(size, partial(self._solved, degree, in_time, pde, monomials, found))
                self._seen |= {id(f): f for f, _ in found}  # what the list has made of them

    def _expected_effort(self, degree: int, in_time: bool) -> float:
        """From that of the lower degrees, which grows fastest with constraints; and from that without the time."""
        last, before, steady = (
            self._spent.get(key, 0) for key in [(degree - 1, in_time), (degree - 2, in_time), (degree, False)]
        )
        return max(last * min(last / before if before else GROWTH, GROWTH), steady * GROWTH)

    def _solved(
        self,
        degree: int,
        in_time: bool,
        pde: LinearPDE,
        monomials: dict[Monomial, Unknown],
        found: Sequence[tuple[Element, int | None]],
    ) -> Iterator[Element]:
        field, (_, to_momenta, to_speeds) = self.field, self._frame
        for f, k in found:
            if k is not None and id(f) not in self._seen:
                self._note(self._seen.setdefault(id(f), f).subs(to_momenta))
        usable = [(f, degrees) for f, degrees in self._generators if in_time or self.state.time not in f.symbols]
        products = [
            field.product(usable[k][0] for k in word)
            for _, word in by_degree([max(*own, 1) for _, own in usable], degree, MOST_PRODUCTS)
            if not set(map(sum, monomials)).isdisjoint(map(sum, product(*(usable[k][1] for k in word))))
        ]
        known = [{monomials[m]: c for m, c in f.collect(self._speeds).items() if m in monomials} for f in products]
        hints = [*self._hints, *self._momenta, *(f for f, _ in usable)]
        solutions = Solutions(pde, known, hints, EFFORT_ASKED if self.is_asked else EFFORT)
        old = len(products)
        self.missing[degree, in_time], self._spent[degree, in_time] = solutions.missing, solutions.spent
        for solution in solutions.closed_forms(is_thorough=self.is_complete(degree - 1, in_time)):
            self.missing[degree, in_time] = solutions.missing
            if (f := self._polynomial(solution, monomials)).symbols.intersection(self.state.variables):
                products.append(f := shortened(f, products, self.state.variables))
                self._note(f)
                yield f.subs(to_speeds)
        self.finer = self.finer or solutions.finer
        # What an energy has beside the new ones may be shorter than they are, as with uncoupled parts.
        for f in (f for f, degrees in usable if max(degrees) == degree and products[old:]):
            if (rest := shortened(f, products[old:], self.state.variables)).size < f.size:
                yield rest.subs(to_speeds)

    def _polynomial(self, solution: Solution, monomials: dict[Monomial, Unknown]) -> Element:
        pairs = ((solution[f], self.field.monomial(self._speeds, m)) for m, f in monomials.items() if f in solution)
        return self.field.dot(pairs)

    def _note(self, f: Element) -> None:
        self._generators.append((f, frozenset(map(sum, f.collect(self._speeds)))))

    def _conservation(self, degree: int, variables: tuple[Symbol, ...]) -> tuple[LinearPDE, dict[Monomial, Unknown]]:
        """For the terms of this degree, and those of lower degrees that the flow ties to them."""
        rows = trials.exponent_rows((False,) * len(self._speeds), degree).tolist()
        step = 1 if self.state.time in variables else self._step
        degrees = range(degree, -1, -step) if step else [degree]
        monomials = [tuple(m) for m in sorted(rows, key=sum) if sum(m) in degrees]
        pde = conserved(
            self.state, self._frame[0], [self.field.monomial(self._speeds, m) for m in monomials], variables
        )
        return pde, dict(zip(monomials, pde.unknowns))

    @cached_property
    def _step(self) -> int:
        """The flow ties degrees that differ by this: 2 with a potential, and 0 for geodesics."""
        flow, state, changes = self._frame[0], self.state, set[int]()
        for x in (*state.positions, *state.speeds):
            held = trials.generators_in([flow[x]], state.speeds)
            if not set(held) <= set(self._speeds) or any(g in f.generators for f in flow[x].denominator for g in held):
                return 1
            changes |= {sum(m) - (x in state.speeds) for m in flow[x].collect(self._speeds)}
        return math.gcd(*(k - 1 for k in changes))

    @cached_property
    def _speeds(self) -> list[Generator]:
        return list(map(self.field.generator, self.state.speeds))

    @cached_property
    def _frame(self) -> tuple[VectorField, dict[Symbol, Element], dict[Symbol, Element]]:
        """The flow, and the ways there and back. The symbols of the speeds stand for the momenta."""
        state, field, momenta = self.state, self.field, self._momenta
        # Momenta with a function of their own, such as exp(t) with friction, would hide a symmetry or lengthen series.
        held = {g for g in trials.generators_in(state.rates, state.variables) if g.symbols.isdisjoint(self._barred)}
        if len(momenta) == len(state.speeds) and held.union(self._speeds).issuperset(
            trials.generators_in(momenta, state.variables)
        ):
            with attempt("the flow in the momenta"), field.working(FRAME_WORK):
                is_curved = any(p.diff(u).symbols.intersection(state.variables) for p in momenta for u in state.speeds)
                if is_curved and (there := state.speeds_in(momenta)):
                    rates = {**state.flow.components, **dict(zip(state.speeds, map(state.flow, momenta)))}
                    rates = {x: rate.subs(there) for x, rate in rates.items()}
                    if _size(rates.values()) <= _size(state.flow.components.values()):
                        return VectorField(field, rates), there, dict(zip(state.speeds, momenta))
        return state.flow, {}, {}


def _size(elements: Collection[Element]) -> int:
    return sum(x.size for x in elements)
