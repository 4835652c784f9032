"""Closed sets of real values of some unknown constants, in components. Every other constant stays generic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

from flint import fmpq_mat, fmpq_mpoly
from sympy import Symbol

from helmholtz.algebra.cells import is_feasible
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.groebner import LIFT_ERROR, groebner, lifted_basis, reduced_basis, remainder
from helmholtz.errors import TooLarge, Undecided

LIMITS = (120, 1500, 1500)  # of a Gröbner basis, which then takes a second at most
LIFT_WORK = 5_000_000
MOST_COMBINED = 80  # equations, among whose linear combinations a simpler one is sought
Polys = Sequence[fmpq_mpoly]


class ParameterSpace:
    """All values of the `unknowns` at which some polynomials are `positive`, `nonzero` or `nonnegative`."""

    def __init__(
        self,
        field: Field,
        unknowns: Sequence[Symbol],
        positive: Iterable[Element] = (),
        nonzero: Iterable[Element] = (),
        nonnegative: Iterable[Element] = (),
    ) -> None:
        self.field, self.unknowns, ring = field, tuple(unknowns), field.ring
        own = [field.generator(x) for x in unknowns]
        others = [g for g in reversed(ring.generators) if g.symbols.isdisjoint({*field.variables, *unknowns})]
        self._generators = {*own, *others}
        self.lex, self.graded = (ring.subring([*own, *others], ordering) for ordering in ("lex", "degrevlex"))
        tied = [g.element.numerator**g.degree - g.radicand.numerator for g in others if g.radicand is not None]
        self._relations = [f.project_to_context(self.lex) for f in tied]
        numbers = [g.element for g in others if not g.symbols and g.expr.is_positive]  # such as pi
        self._positive = [self.polynomial(x) for x in (*positive, *numbers) if self.holds(x)]
        self._nonnegative = [self.polynomial(x) for x in nonnegative if self.holds(x)]
        self._nonzero = [self.polynomial(x) for x in nonzero if self.holds(x)]
        self._known: dict[str, list[Variety]] = {}
        self.error = 0.0  # a bound on the probability that some component was missed
        self.whole = Variety(self, ())

    def holds(self, x: Element) -> bool:
        """Whether it is a polynomial in the unknowns and the other constants."""
        return not x.denominator and self._generators.issuperset(x.generators)

    def polynomial(self, x: Element) -> fmpq_mpoly:
        if strangers := [g for g in x.generators if g not in self._generators]:
            raise Undecided(f"special values of the unknowns in {strangers[0].expr} cannot be found")
        return x.numerator.project_to_context(self.lex)

    def element(self, poly: fmpq_mpoly) -> Element:
        return Element(self.field, self.field.ring.reduce(self.field.ring.current(poly)))

    def is_open(self, poly: fmpq_mpoly) -> bool:
        """Whether it holds an unknown."""
        return max(poly.degrees()[: len(self.unknowns)]) > 0

    def components(self, inside: Variety, equations: Polys) -> list[Variety]:
        """Varieties that together have the real points of `inside` at which the equations hold."""
        distinct = {str(g): g for f in equations if (g := _monic(inside.reduce(f)))}
        if (key := f"{inside.key} {sorted(distinct)}") not in self._known:
            found = maximal(self._split([*inside.basis, *distinct.values()], inside.dimension - 1))
            self._known[key] = [v for v in found if self._is_allowed(v)]
        return self._known[key]

    def _split(self, equations: Polys, bound: int) -> Iterator[Variety]:
        """Adds the simplest equation, one factor at a time. `bound` is the dimension of what is left unresolved."""
        seen, pending = set[str](), [(self._graded(self._relations), self._graded(equations))]
        while pending:
            basis, rest = pending.pop()
            rest = _simplest_first({str(g): g for f in rest if (g := _monic(remainder(f, basis)))}.values())
            if any(not self.is_open(f) and self.element(f) for f in (*basis, *rest)):
                continue
            self.field.spend(sum(map(len, rest)))
            if (whole := self._at_once(basis, rest)) is not None:
                pending.append((whole, []))
                continue
            try:
                rest = list(filter(self.is_open, rest))
                triangular = [] if rest else self._basis(basis, self.lex)
                if (cases := self._cases(rest.pop(0)) if rest else self._hidden_cases(triangular)) is None:
                    yield Variety(self, tuple(sorted(filter(self.is_open, triangular), key=_leader)))
                    continue
                bases = [self._basis([*basis, *self._graded(case)], self.graded) for case in cases]
            except TooLarge:
                left = [f.project_to_context(self.lex) for f in (*basis, *equations) if self.is_open(f)]
                yield Variety(self, tuple({str(f): f for f in sorted(left, key=_simplicity)}.values()), bound)
                continue
            for new in reversed(bases):
                if (key := str(sorted(map(str, new)))) not in seen:
                    seen.add(key)
                    pending.append((new, rest))

    def _at_once(self, basis: Polys, rest: Polys) -> list[fmpq_mpoly] | None:
        """Curved equations that do not factor: the first few have many solutions, where all together have few."""
        if len(rest) > 1 and any(g.total_degree() > 2 for g, _ in rest[0].factor()[1]):
            with suppress(TooLarge), self.field.working(LIFT_WORK):
                if (found := lifted_basis([*basis, *rest], self.field.spend)) is not None:
                    self.error += LIFT_ERROR
                return found
        return None

    def _cases(self, f: fmpq_mpoly) -> list[Polys]:
        """One for each factor. Where a factor never changes sign, its real zeros are critical points."""
        factors = [g for g, _ in f.factor()[1] if self.is_open(g)]
        slopes = range(len(self.unknowns))
        return [[g] if self._changes_sign(g) else [g, *(g.derivative(k) for k in slopes)] for g in factors]

    def _hidden_cases(self, basis: Polys) -> list[Polys] | None:
        """How a lexicographic basis splits further, as its members or a projection of it show."""
        if any(not self.is_open(f) and self.element(f) for f in basis):
            return []
        for f in (*basis, *self._projection(basis)):
            if self.is_open(f) and all(any(remainder(g, basis) for g in case) for case in self._cases(f)):
                return self._cases(f)
        return None

    def _projection(self, basis: Polys) -> Polys:
        """Where several unknowns are irrational, the equation of one combination of them, which tells more."""
        curved = sorted({k for f in basis if self.is_open(f) and f.degrees()[k := _leader(f)] > 1})
        if len(curved) < 2:
            return []
        gens, last = list(self.lex.gens()), curved.pop()
        shift = sum(gens[k] * (2 * k + 3) for k in curved)

        def moved(f: fmpq_mpoly, by: fmpq_mpoly) -> fmpq_mpoly:
            return f.compose(*gens[:last], gens[last] + by, *gens[last + 1 :])

        shifted = reduced_basis([moved(f, shift) for f in basis], LIMITS) or []
        return [moved(f, -shift) for f in shifted if _leader(f) == last][:1]

    def _changes_sign(self, f: fmpq_mpoly) -> bool:
        f = f.project_to_context(self.lex)
        return self._is_feasible([f, *self._positive]) and self._is_feasible([-f, *self._positive])

    def _is_allowed(self, variety: Variety) -> bool:
        if not all(map(variety.reduce, self._nonzero)):
            return False
        bounds = list(filter(variety.reduce, self._nonnegative))
        is_inside = self._is_feasible([*map(variety.reduce, (*self._positive, *bounds))])
        return is_inside or any(variety.bound is not None or self.components(variety, [f]) for f in bounds)

    def _is_feasible(self, positive: Polys) -> bool:
        """True if that is not known."""
        with suppress(TooLarge):
            return is_feasible(positive)
        return True

    def _graded(self, polys: Polys) -> list[fmpq_mpoly]:
        return [f.project_to_context(self.graded) for f in polys]

    def _basis(self, polys: Polys, context: object) -> list[fmpq_mpoly]:
        polys = [f.project_to_context(context) for f in polys if f]
        if (basis := reduced_basis(polys, LIMITS) if polys else []) is None:
            raise TooLarge("the equations for the special values are too intricate")
        self.field.spend(100 * sum(map(len, basis)))
        return list(map(_monic, basis))


@dataclass(frozen=True, eq=False)
class Variety:
    """The zeros of a reduced lexicographic basis. With a `bound` on its dimension, they are any equations."""

    space: ParameterSpace
    basis: tuple[fmpq_mpoly, ...]
    bound: int | None = None

    @cached_property
    def key(self) -> str:
        return ", ".join(map(str, self.basis))

    @cached_property
    def dimension(self) -> int:
        """The size of the largest set of unknowns in which no leading monomial lies."""
        if self.bound is not None:
            return self.bound
        places = range(len(self.space.unknowns))
        supports = [{k for k in places if f.monomial(0)[k]} for f in self.basis]
        subsets = (set(c) for size in range(len(places) + 1) for c in combinations(places, size))
        return max(len(free) for free in subsets if not any(support <= free for support in supports))

    def reduce(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        return remainder(poly, [*self.basis, *self.space._relations])

    def contains(self, other: Variety) -> bool:
        return not any(map(other.reduce, self.basis))

    def where(self, equations: Iterable[Element]) -> list[Variety]:
        return self.space.components(self, list(map(self.space.polynomial, equations)))

    def uncharted(self) -> list[Variety]:
        """The parts on which its chart divides by zero."""
        return [part for x in self.chart.divisors for part in self.where([x])]

    def meet(self, other: Variety) -> list[Variety]:
        return [other] if self.contains(other) else self.space.components(self, other.basis)

    def equations(self, inside: Variety) -> list[Element]:
        """Few and short ones, that cut it out of a larger variety."""
        kept = sorted((_monic(f) for f in self.basis if inside.reduce(f)), key=_simplicity)
        for f in reversed(kept[1:] if self.bound is None else []):
            others = [g for g in kept if g is not f]
            if (basis := reduced_basis([*inside.basis, *others], LIMITS)) and not remainder(f, basis):
                kept = others
        return [self.space.element(f.factor_squarefree()[0] ** -1 * f) for f in sorted(kept, key=_leader)]

    @cached_property
    def chart(self) -> Chart:
        if self.bound is not None:
            raise Undecided("the equations for these values are too intricate to solve")
        plain = Chart({}, tuple(map(self.space.element, self.basis)))
        while (step := plain.solved_further(self, may_divide=False)) is not None:
            plain = step
        rational = plain
        while (step := rational.solved_further(self, may_divide=True)) is not None:
            rational = step
        # Clearing denominators can add components to two or more equations.
        return rational if len(rational.residual) <= 1 else plain


@dataclass(frozen=True)
class Chart:
    """A variety, wherever no `divisors` vanish: some unknowns in terms of the rest, at which `residual` vanishes."""

    values: dict[Symbol, Element]
    residual: tuple[Element, ...]
    divisors: tuple[Element, ...] = ()

    def __call__(self, x: Element) -> Element:
        """An element with the same values on the variety: zero if those are."""
        return self.reduce(x.subs(self.values))

    def reduce(self, x: Element) -> Element:
        """The same, for an element in which the `values` have been put."""
        if not self.residual:
            return x
        numerator = remainder(x.numerator, [f.numerator for f in self._basis])
        return x if numerator == x.numerator else Element.quotient(x.field, numerator, x.denominator)

    @cached_property
    def _basis(self) -> list[Element]:
        order = sorted({g for f in self.residual for g in f.generators}, key=lambda g: -g.index)
        if (basis := groebner(self.residual, order, LIMITS)) is None:
            raise TooLarge("the equations for these values are too intricate to compute with")
        return basis

    def solved_further(self, variety: Variety, may_divide: bool) -> Chart | None:
        """With one more equation solved for an unknown in which it is linear."""
        space = variety.space
        slopes = [(f, x, s) for x in space.unknowns for f in self.residual if (s := f.diff(x)) and not s.diff(x)]
        for f, x, slope in sorted(slopes, key=lambda choice: (choice[2].size, len(choice[2].symbols))):
            is_fixed = slope.symbols.isdisjoint(space.unknowns)
            if is_fixed or (may_divide and variety.reduce(space.polynomial(slope))):
                new = {x: space.field(x) - f / slope}
                left = [_vanishing_part(variety, y) for g in self.residual if (y := g.subs(new))]
                residual = tuple(g for k, g in enumerate(left) if g not in left[:k])
                values = {y: old.subs(new) for y, old in self.values.items()} | new
                return Chart(values, residual, (*self.divisors, *([] if is_fixed else [slope])))
        return None


def maximal(varieties: Iterable[Variety]) -> list[Variety]:
    """Each once, and without those that lie in another."""
    kept: list[Variety] = []
    for v in {v.key: v for v in varieties}.values():
        if not any(w.contains(v) for w in kept):
            kept = [*(w for w in kept if not v.contains(w)), v]
    return kept


def _vanishing_part(variety: Variety, x: Element) -> Element:
    """A factor of the numerator that vanishes on the variety, or else all of it."""
    factors = (f for f, k in x.factors()[1] if k > 0 and not variety.reduce(variety.space.polynomial(f)))
    return next(factors, Element(x.field, x.numerator))


def _simplest_first(equations: Iterable[fmpq_mpoly]) -> list[fmpq_mpoly]:
    """Where the simplest is not linear, with any simpler ones that linear algebra or a common divisor gives."""
    polys = sorted(equations, key=_simplicity)
    if len(polys) < 2 or polys[0].total_degree() <= 1 or len(polys[0]) == 1:
        return polys
    context, some = polys[0].context(), polys[:MOST_COMBINED]
    single = [f for f in some if len(f.unused_gens()) == context.nvars() - 1]
    found = [reduce(fmpq_mpoly.gcd, (g for g in single if _leader(g) == _leader(f))) for f in single[:1]]
    monomials = context.from_dict({m: 1 for f in some for m in f.monoms()}).monoms()
    if len(monomials) < 3 * len(some):
        rows = ([table.get(m, 0) for m in monomials] for table in (f.to_dict() for f in some))
        echelon, rank = fmpq_mat(list(rows)).rref()
        found += [context.from_dict(dict(zip(monomials, row))) for row in echelon.tolist()[:rank]]
    better = [f for f in found if _simplicity(f)[:3] < _simplicity(polys[0])[:3]]
    return [*sorted(better, key=_simplicity), *polys]


def _monic(f: fmpq_mpoly) -> fmpq_mpoly:
    return f / f.leading_coefficient() if f else f


def _leader(f: fmpq_mpoly) -> int:
    """The place of the first variable that it holds."""
    return next((k for k, degree in enumerate(f.degrees()) if degree > 0), len(f.degrees()))


def _simplicity(f: fmpq_mpoly) -> tuple[bool, int, int, str]:
    return len(f) > 1, int(f.total_degree()), len(f), str(f)
