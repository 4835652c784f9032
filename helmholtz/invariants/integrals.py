"""The search for first integrals: which kinds are sought, in what order, and how far it got."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Self

from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.invariants import local, logarithmic
from helmholtz.invariants.affine import has_laws
from helmholtz.invariants.balances import balances
from helmholtz.invariants.census import Census
from helmholtz.invariants.counted import ByCount
from helmholtz.invariants.level import on_level
from helmholtz.invariants.listing import COMPANIONS, FirstIntegral, Listing
from helmholtz.invariants.noether import Integral, of_affine_symmetries
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.planar.search import Planes
from helmholtz.invariants.poisson import bracketed
from helmholtz.invariants.polynomial import Polynomials
from helmholtz.invariants.reasons import Kind, Searched, Sought, UntilFull
from helmholtz.pde.reasons import Abandoned, Outcome
from helmholtz.pde.search import Method, Rung, Search
from helmholtz.reason import Reason

DEFAULT_DEGREE = 4
LATTICE = 5  # speeds, from which the products of neighbours are far fewer than all products
BRACKET_WORK = 200_000
LAST_WORK = 400_000  # for blind trials of the last degree, unasked, where all lower ones were counted: seldom any gain
WORK = {  # for polynomials, of each degree. A million is one or two seconds.
    Kind.POLYNOMIALS: 1_500_000,
    Kind.KNOWN: 0,
    Kind.LOCAL: 3_000_000,
    Kind.PLANAR: 2_000_000,
    Kind.LOGARITHMS: 1_500_000,
    Kind.QUADRATURES: 500_000,
    Kind.WITH_TIME: 2_000_000,
}


class Integrals(Listing):
    """A list, with the search that fills it."""

    def __init__(
        self,
        state: OnSheet,
        momenta: Sequence[Element] = (),
        factors: Sequence[Element] = (),
        with_time: bool = False,
    ) -> None:
        super().__init__(state, with_time)
        self.factors = factors
        self.counted, self._momenta = ByCount(state, momenta, factors), momenta
        self.engine = Search(self.field)
        self.polynomials = Polynomials(state, momenta, factors)
        self._census: Census | None = None
        self._degrees = range(0)  # of the polynomials that are sought
        self.reached = 0  # on the way to a high degree that was asked for
        self.affine: list[Integral] | None = None  # if they had to be sought

    @property
    def abandoned(self) -> tuple[Abandoned, ...]:
        """The searches that might have given more."""
        abandoned = self.engine.abandoned
        return () if abandoned and self.is_full else abandoned

    def scope(self) -> Reason:
        if self.is_full:
            return UntilFull(self.state.is_autonomous)
        searched, has_positions = self.polynomials.searched, bool(self.state.positions)
        counted = self.counted.reach
        coefficients = tuple(searched[k] for k in sorted(searched) if k > counted) if has_positions else ()
        finished = (name.kind for name in self.engine.finished if isinstance(name, Sought))
        has_given = bool(self._known) and self.affine is not None  # where wider searches ended, they hold those
        implied = [Kind.POLYNOMIALS, Kind.LOCAL, *([] if has_given else [Kind.KNOWN])]
        others = tuple(dict.fromkeys(kind for kind in finished if kind not in implied))
        reach = max((k for k in self._degrees if Sought(Kind.LOCAL, k) in self.engine.finished), default=0)
        has_momenta = bool(self.state.system.eliminated)
        return Searched(max([counted, *searched]), has_positions, counted, coefficients, others, reach, has_momenta)

    def search(
        self,
        degree: int | None = None,
        known: Sequence[Element] = (),
        *,
        only_polynomials: bool = False,
        census: Census | None = None,
    ) -> Iterator[None]:
        """Yields when the list has grown, or a high degree is `reached`. The `known` come first in their degree.

        Each kind of integral gets a bounded amount of work, except the polynomials of a degree that is asked for.
        Up to that degree, every one that is free of the time and no polynomial in earlier ones is listed.
        """
        self._known, self._census, self._listed_to = known, census, max(degree or 0, COMPANIONS)
        self._barred = census.hidden if census and census.is_restricted else set()
        self.counted = ByCount(self.state, self._momenta, self.factors, self._barred, is_asked=degree is not None)
        self._degrees = range(1, (degree or DEFAULT_DEGREE) + 1)
        asked = methods = self._polynomial_methods(degree)
        if not only_polynomials:
            first = Method(Sought(Kind.BALANCES, None), partial(balances, self.state, self._plain.append))
            others = self._other_methods(min(degree or DEFAULT_DEGREE, DEFAULT_DEGREE))
            methods = [*([] if self.state.positions else [first]), *asked, *others]
        for method in methods:
            yield from self.engine.run(
                [method], take=self._take, wants=lambda m: (degree and m in asked) or not self.is_full
            )
            if any(search.name == method.name for search in self.abandoned):
                yield from self.engine.run(self._narrower(method.name), take=self._take)
            if method in asked[DEFAULT_DEGREE - 1 : -1]:  # the next may not end in time
                self.reached = asked.index(method) + 1
                yield

    def as_mechanics(self, speeds: tuple[Symbol, ...], degree: int | None) -> Iterator[None]:
        """Before the search, for state-space form: the polynomials in these speeds, with any functions of the rest."""
        state = replace(self.state, system=replace(self.state.system, eliminated=speeds))
        other = Integrals(state, (), self.factors, self.with_time)
        for _ in other.search(degree, [*filter(None, [self.state.energy])], only_polynomials=True):
            self.found, self.rank = [FirstIntegral(f, self._degree(f)) for f in other.values], other.rank
            self._plain[:] = other.values
            yield

    def searched(self, known: Sequence[Element] = ()) -> Self:
        """With the whole search done."""
        for _ in self.search(known=known):
            pass
        return self

    def generate_all(self, degree: int) -> bool:
        """Whether each that is free of the time, and a polynomial up to this degree, is a function of those listed."""
        return self.is_full or (self.counted.is_complete(degree, False) and not self._unsettled)

    def _narrower(self, name: str) -> Iterator[Method]:
        """In the place of a search that was too large: those parts of it that grow only as the system does."""
        state, with_time = self.state, name == Sought(Kind.WITH_TIME, None)
        if (with_time or name == Sought(Kind.POLYNOMIALS, 1)) and has_laws(state.system):
            yield Method(Sought(Kind.AFFINE, None), lambda: [Rung(len(state.speeds), partial(self._affine, with_time))])
        for k in self._degrees[1:] if len(state.speeds) >= LATTICE and not state.tied else ():
            if name == Sought(Kind.POLYNOMIALS, k):
                yield Method(Sought(Kind.LOCAL, k), partial(self._news, local.of_degree(state, k)), WORK[Kind.LOCAL])
        if name == Sought(Kind.LOGARITHMS, None) and state.system.space.is_first_order and not state.tied:
            rungs = partial(self._news, local.with_logarithms(state))
            yield Method(Sought(Kind.PLAIN_LOGARITHMS, None), rungs, WORK[Kind.LOCAL])

    def _affine(self, with_time: bool) -> list[Element]:
        system = self.state.system
        if self.affine is None:
            self.affine = of_affine_symmetries(
                self.state, None if system.given_lagrangian is None else system.lagrangian
            )
            self._plain += [integral.value for integral in self.affine]
        values = (integral.value for integral in self.affine)
        return [f for f in values if with_time or (self._degree(f) == 1 and not self._has_timed_coefficients(f))]

    def _news(self, rungs: Iterable[Rung]) -> Iterator[Rung]:
        """Only what is no function of the list, and in its own form: long integrals are not compared with products."""

        def news(rung: Rung) -> list[Element]:
            found = [*self.values, *rung.solve()]
            self._plain += (new := [found[j] for j in self.state.independent(found) if j >= len(self.found)])
            return new

        return (rung._replace(solve=partial(news, rung)) for rung in rungs)

    def _take(self, candidates: Sequence[Element], _: Method) -> Iterator[None]:
        if self.add(candidates):
            yield

    def _polynomial_methods(self, top: int | None) -> list[Method]:
        work = math.inf if top else WORK[Kind.POLYNOMIALS]
        return [Method(Sought(Kind.POLYNOMIALS, k), partial(self._of_degree, k), work) for k in self._degrees]

    def _of_degree(self, k: int) -> Iterator[Rung]:
        """By their count. Where that leaves some to be found, from those in hand, and then in spaces of trials."""
        if self.state.is_on_level:
            yield on_level(self.state, k, self._plain.append)
            if self.engine.steps[-1].outcome is Outcome.SOLVED:
                self.polynomials.searched[k] = 0
            return
        is_timed = not (self.state.is_autonomous or self._barred)
        yield _given([f for f in self._known if self._degree(f) == k and not self._has_timed_coefficients(f)])
        self.state.require_short_rates(self.counted.is_asked)
        # The census is the quicker for high degrees and many speeds; for a list that is soon full it can stop early.
        # With a potential whose poles are plain, as Toda's are, one small space is far quicker than long series.
        if self._left_by_census(k) and all(pole.size == 1 for pole in divisors(self.state.rates)):
            yield from self.polynomials.natural(k)
        if self._left_by_census(k) == 0:
            self.counted.missing[k, False] = 0
        else:
            yield from self.counted.of_degree(k, False, self.found)
        if is_timed:
            yield from self.counted.of_degree(k, True, self.found)
        if k == 1 and self._has_all_linear:
            self.polynomials.searched[k] = 0
        elif self.counted.missing.get((k, is_timed)) != 0:
            yield Rung(len(self.found), partial(bracketed, self.state, self.found, k), work=BRACKET_WORK)
            is_last = not self.counted.is_asked and k == DEFAULT_DEGREE == self.counted.reach + 1
            is_last &= (k, is_timed) not in self.counted.missing  # or else some are known to be left
            yield from self.polynomials.of_degree(k, LAST_WORK if is_last else math.inf)

    def _left_by_census(self, k: int) -> int | None:
        is_quicker = k > COMPANIONS or (k == COMPANIONS and len(self.state.speeds) >= LATTICE and self.counted.is_asked)
        return self._census.missing(k, self.found) if self._census and is_quicker and self.state.positions else None

    @property
    def _has_all_linear(self) -> bool:
        """Whether the balances were the whole space of degree one."""
        is_plain = len(self.state.generators) == self.state.dimension and not self.polynomials.poles
        return is_plain and Sought(Kind.BALANCES, None) in self.engine.finished

    def _other_methods(self, top: int) -> list[Method]:
        planes = Planes(self.state, lambda: self.values, self.factors, self.with_time)
        table: dict[Kind, Callable[[], Iterable[Rung]]] = {
            Kind.KNOWN: lambda: [_given(self._steady_known)],
            Kind.PLANAR: planes.in_closed_form,
            Kind.LOGARITHMS: partial(logarithmic.in_closed_form, self.state, self.factors),
            Kind.QUADRATURES: planes.by_quadrature,
            Kind.WITH_TIME: partial(self._with_time, top),
        }
        if self._barred:
            del table[Kind.WITH_TIME]
        if not self.state.has_short_rates:
            table |= dict.fromkeys([Kind.PLANAR, Kind.LOGARITHMS], self._too_long)
            del table[Kind.QUADRATURES]
        elif not planes.planes:
            del table[Kind.PLANAR], table[Kind.QUADRATURES]
        return [Method(Sought(kind, None), rungs, WORK[kind]) for kind, rungs in table.items()]

    def _too_long(self) -> Iterator[Rung]:
        self.state.require_short_rates()
        return iter(())

    def _with_time(self, top: int) -> Iterator[Rung]:
        yield _given(self._known)
        self.state.require_short_rates()
        for k in range(1, top + 1) if self.state.is_autonomous else ():
            yield from self.counted.of_degree(k, True, self.found)
        if not self.counted.is_complete(min(top, COMPANIONS), True):
            yield from chain(self.polynomials.in_time(), self.polynomials.growing(top))

    @property
    def _steady_known(self) -> list[Element]:
        return [f for f in self._known if self.state.time not in f.symbols]

    def _has_timed_coefficients(self, f: Element) -> bool:
        """One that only drifts, as v + g t does in free fall, is listed with those that are free of the time."""
        return any(self.state.time in f.diff(u).symbols for u in self.state.speeds)


def _given(candidates: Sequence[Element]) -> Rung:
    return Rung(len(candidates), lambda: candidates)
