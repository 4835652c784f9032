"""Sets of real values of some unknown constants. Every other constant stays generic.

A `Locus` is cut further in two ways: `where` gives closed components, which can be compared and intersected;
`elimination.refine` gives disjoint parts, solved for the unknowns, and takes many more of those.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

from flint import fmpq_mpoly
from sympy import Symbol

from helmholtz.algebra.components import Ideals, Polys
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import never_vanishes
from helmholtz.algebra.field import Field
from helmholtz.algebra.groebner import LIMITS, groebner, remainder
from helmholtz.algebra.real import Bounds, RealPoints, real_points
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.spelling import spelled
from helmholtz.errors import TooLarge, Undecided

UNBOUNDED = Bounds()
MOST_PARTS = 50  # of a locus, that are searched for a real point


class ParameterSpace:
    """All real values of the `unknowns` within the `bounds`."""

    takes_powers = True  # whether an unknown may stand in an exponent

    def __init__(self, field: Field, unknowns: Sequence[Symbol], bounds: Bounds = UNBOUNDED) -> None:
        self.field, self.unknowns, self.bounds = field, tuple(unknowns), bounds
        moving = {*field.variables, *unknowns}
        self._constants = [g for g in reversed(field.ring.generators) if g.symbols.isdisjoint(moving)]
        self._known: dict[str, list[Locus]] = {}
        self.whole = Locus(self)

    @cached_property
    def ideals(self) -> Ideals:
        return Ideals(self.field, list(map(self.field.generator, self.unknowns)), self._constants)

    @property
    def error(self) -> float:
        """A bound on the probability that a basis was lifted wrongly."""
        return self.ideals.error

    def occurs_in(self, x: Element) -> bool:
        return not x.symbols.isdisjoint(self.unknowns)

    def hides(self, g: Generator) -> bool:
        """Whether it is a function with an unknown inside."""
        return g.kind != "symbol" and not g.symbols.isdisjoint(self.unknowns)

    def moving(self, generators: Sequence[Generator]) -> list[Generator]:
        """Those by whose powers a polynomial in these splits, where it vanishes identically."""
        return [g for g in generators if not self.holds(g.element)]

    def coefficients(self, x: Element) -> list[Element]:
        """Of its numerator, as polynomials in the constants."""
        numerator = Element(x.field, x.numerator)
        return list(numerator.collect(self.moving(numerator.generators)).values())

    def holds(self, x: Element) -> bool:
        """Whether it is a polynomial in the unknowns and the other constants."""
        return not x.denominator and self.ideals.generators.issuperset(x.generators)

    def components(self, inside: Locus, equations: Polys) -> list[Locus]:
        """Closed loci that together have the real points of `inside` at which the equations hold."""
        distinct = {spelled(g): g for f in equations if (g := self.ideals.reduce(f, inside.basis))}
        if (key := f"{inside.key} {sorted(distinct)}") not in self._known:
            found = self.ideals.components([*inside.basis, *distinct.values()])
            loci = maximal(
                self._closed(basis, None if is_solved else inside.dimension - 1) for basis, is_solved in found
            )
            self._known[key] = maximal(part for locus in loci for part in self._real_parts(locus))
        return self._known[key]

    def copy_of(self, locus: Locus) -> Locus:
        """A closed locus from a space of the same unknowns over another field."""
        if locus.space is self:
            return locus
        polys = [self.ideals.polynomial(self.field(f.expr())) for f in locus.residual]
        return self._closed(polys if locus.bound is not None else self.ideals.basis(polys), locus.bound)

    def _closed(self, basis: Polys, bound: int | None) -> Locus:
        basis = list(filter(self.ideals.is_open, basis))
        locus = Locus(self, residual=tuple(map(self.ideals.element, basis)), bound=bound)
        vars(locus)["basis"] = basis
        return locus

    def _real_parts(self, locus: Locus) -> list[Locus]:
        """Itself, unless its real points lie in smaller loci, as those of a sum of squares do."""
        found, walls = locus.real_points
        if found is False:
            with suppress(Undecided):
                return [part for wall in walls for part in locus.where([wall])]
        return [] if locus.is_empty else [locus]


@dataclass(frozen=True, eq=False)
class Locus:
    """Where some unknowns have `values` in terms of the rest, all of `residual` vanish, and none of `nonzero` does."""

    space: ParameterSpace
    values: dict[Symbol, Element] = field(default_factory=dict)
    residual: tuple[Element, ...] = ()
    nonzero: tuple[Element, ...] = ()
    bound: int | None = None  # on its dimension, if the equations were too intricate to find that

    @cached_property
    def key(self) -> str:
        values = (
            f"{x} = {spelled(value.numerator)}/{[spelled(f.poly) for f in value.denominator]}"
            for x, value in self.values.items()
        )
        zero, nonzero = ([spelled(f.numerator) for f in fs] for fs in (self.residual, self.nonzero))
        return ", ".join([*values, *zero, *(f"!{f}" for f in nonzero)])

    @cached_property
    def basis(self) -> Polys:
        """The reduced lexicographic basis of its equations; with a `bound`, those themselves."""
        return self.space.ideals.basis(list(map(self.space.ideals.polynomial, self._equations)))

    @cached_property
    def dimension(self) -> int:
        """The size of the largest set of unknowns in which no leading monomial lies."""
        if self.bound is not None:
            return self.bound
        places = range(len(self.space.unknowns))
        supports = [{k for k in places if f.monomial(0)[k]} for f in self.basis]
        subsets = (set(c) for size in range(len(places) + 1) for c in combinations(places, size))
        return max(len(free) for free in subsets if not any(support <= free for support in supports))

    @property
    def simplicity(self) -> tuple[object, ...]:
        basis = self.basis
        return sum(f.total_degree() for f in basis), sum(map(len, basis)), [[-k for k in f.monomial(0)] for f in basis]

    def __call__(self, x: Element) -> Element:
        """An element with the same values on it: zero if those are."""
        return self.reduce(x.subs(self.values))

    def reduce(self, x: Element) -> Element:
        """The same, for an element in which the `values` have been put."""
        if not self.residual:
            return x
        numerator = remainder(x.numerator, [f.numerator for f in self._divisors])
        return x if numerator == x.numerator else Element.quotient(x.field, numerator, x.denominator)

    def open_factors(self, x: Element) -> list[Element]:
        """The irreducible factors of x that may vanish somewhere on it."""
        if x.symbols.isdisjoint(unknowns := self.space.unknowns):
            return []
        factors = (f for f, k in x.factors()[1] if k > 0 and not f.symbols.isdisjoint(unknowns))
        return [f for f in factors if f not in self.nonzero and not never_vanishes(f, unknowns)]

    def excluding(self, elements: Iterable[Element]) -> Locus:
        """The part where none of these non-zero elements vanishes."""
        for x in elements:
            self = replace(self, nonzero=(*self.nonzero, *self.open_factors(x)))
        return self

    def where(self, equations: Iterable[Element]) -> list[Locus]:
        """Closed components that hold its points at which these polynomials vanish."""
        return self.space.components(self, list(map(self.space.ideals.polynomial, equations)))

    def meet(self, other: Locus) -> list[Locus]:
        return [other] if self.contains(other) else self.space.components(self, other.basis)

    def contains(self, other: Locus) -> bool:
        """False if that was not shown."""
        with suppress(ZeroDivisionError, Undecided):
            if not (self.values or self.nonzero or other.values):
                return all(map(other._annuls, self.basis))
            avoided = (f.subs(other.values) for f in self.nonzero)
            return all(f and not other.open_factors(f) for f in avoided) and not any(map(other, self._equations))
        return False

    def equations(self, inside: Locus) -> list[Element]:
        """Few and short ones, that cut it out of a larger locus."""
        ideals = self.space.ideals
        return list(map(ideals.element, ideals.shortest(self.basis, inside.basis, self.bound is None)))

    @cached_property
    def chart(self) -> Locus:
        """Most of a closed locus, solved for as many unknowns as rational functions allow."""
        if self.bound is not None:
            raise Undecided("the equations for these values are too intricate to solve")
        plain = self
        while (step := self._solved_further(plain, may_divide=False)) is not None:
            plain = step
        rational = plain
        while (step := self._solved_further(rational, may_divide=True)) is not None:
            rational = step
        # Clearing denominators can add components to two or more equations.
        return rational if len(rational.residual) <= 1 else plain

    def uncharted(self) -> list[Locus]:
        """The parts that its chart leaves out."""
        return [part for x in self.chart.nonzero for part in self.where([x])]

    @cached_property
    def real_points(self) -> RealPoints:
        return self._real_points(UNBOUNDED)

    @cached_property
    def is_inhabited(self) -> bool | None:
        """Whether it has a real point within the bounds of its space. None if that is not known."""
        return self.allows(UNBOUNDED)

    @property
    def is_empty(self) -> bool:
        return self.is_inhabited is False

    def allows(self, more: Bounds) -> bool | None:
        """The same, within further bounds. These may hold variables, for which any values may be chosen."""
        pending, is_certain = [self], True
        for _ in range(MOST_PARTS):
            part = pending.pop()
            found, walls = part.real_points if more is UNBOUNDED else part._real_points(more)
            if found:
                return True
            is_certain &= found is not None
            pending += [replace(part, residual=(*part.residual, wall)) for wall in walls]
            if not pending:
                return False if is_certain else None
        return None

    def _real_points(self, more: Bounds) -> RealPoints:
        if self.bound is not None:
            return RealPoints(None)
        space, given = self.space, self.space.bounds & more
        roots = [g for g in closure(g for x in self.values.values() for g in x.generators) if g.kind == "root"]
        changed = [*self.residual, *more.positive, *more.nonnegative, *(g.element for g in roots)]
        symbols = {*self.values, *(x for f in (*changed, *self.values.values()) for x in f.symbols)}
        with suppress(Undecided), space.field.tentatively():
            try:
                near = given.sharing(symbols)
                bounds = Bounds(*map(self._put_in, (near.positive, near.nonnegative, given.nonzero)))
            except ZeroDivisionError:
                return RealPoints(False)
            if not all(map(self.reduce, (*bounds.nonzero, *self.nonzero))):
                return RealPoints(False)
            real = Bounds(nonnegative=tuple(g.element for g in roots if g.symbols))
            return real_points(self.residual, bounds & real, space.unknowns)
        return RealPoints(None)

    def _put_in(self, elements: Iterable[Element]) -> tuple[Element, ...]:
        """Without those that are not real at the field's point. What stands under their roots is a bound too."""
        found = []
        for x in elements:
            with suppress(Undecided):
                found.append(x.subs(self.values))
        return tuple(found)

    @property
    def _equations(self) -> list[Element]:
        return [*(self.space.field(x) - value for x, value in self.values.items()), *self.residual]

    def _annuls(self, poly: fmpq_mpoly) -> bool:
        return not self.space.ideals.reduce(poly, self.basis)

    @cached_property
    def _divisors(self) -> list[Element]:
        """A basis of the residual equations in the order of the field's own ring."""
        order = sorted({g for f in self.residual for g in f.generators}, key=lambda g: -g.index)
        if (basis := groebner(self.residual, order, LIMITS)) is None:
            raise TooLarge("the equations for these values are too intricate to compute with")
        return basis

    def _solved_further(self, chart: Locus, may_divide: bool) -> Locus | None:
        """With one more equation solved for an unknown in which it is linear."""
        space = self.space
        slopes = [(f, x, s) for x in space.unknowns for f in chart.residual if (s := f.diff(x)) and not s.diff(x)]
        for f, x, slope in sorted(slopes, key=lambda choice: self._cost(*choice)):
            is_fixed = slope.symbols.isdisjoint(space.unknowns)
            if is_fixed or (may_divide and not self._annuls(space.ideals.polynomial(slope))):
                new = {x: space.field(x) - f / slope}
                left = [self._vanishing_part(y) for g in chart.residual if (y := g.subs(new))]
                residual = tuple(g for k, g in enumerate(left) if g not in left[:k])
                values = {y: old.subs(new) for y, old in chart.values.items()} | new
                return Locus(space, values, residual, (*chart.nonzero, *([] if is_fixed else [slope])))
        return None

    def _cost(self, f: Element, x: Symbol, slope: Element) -> tuple[int, int, bool]:
        """Of solving f for x. An angle must not be divided, since the field has its sine already."""
        is_angle = any(g.kind == "sin" and x in g.symbols for g in self.space.field.ring.generators)
        is_divided = bool(is_angle and slope.number and any(c.q != 1 for c in (f / slope).numerator.coeffs()))
        return slope.size, len(slope.symbols), is_divided

    def _vanishing_part(self, x: Element) -> Element:
        """A factor of the numerator that vanishes on it, or else all of that."""
        factors = (f for f, k in x.factors()[1] if k > 0 and self._annuls(self.space.ideals.polynomial(f)))
        return next(factors, Element(x.field, x.numerator))


def maximal(loci: Iterable[Locus]) -> list[Locus]:
    """Each once, and without those that lie in another."""
    kept: list[Locus] = []
    for v in {v.key: v for v in loci}.values():
        if not any(w.contains(v) for w in kept):
            kept = [*(w for w in kept if not v.contains(w)), v]
    return kept
