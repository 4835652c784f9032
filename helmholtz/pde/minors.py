"""Where rows of functions cease to be independent, from the leading coefficients of their minors along a few curves.

A whole minor is long, and so is its value at a point. Along x = c s^w, the coefficient of its highest power of s is
short, and needs only the first terms of the rows: these are combined until their highest terms lie in distinct columns,
as in Mulders and Storjohann's reduction. The rows stay independent outside the common zeros of such coefficients.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.locus import Locus, maximal
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.spelling import spelled
from helmholtz.errors import TooLarge
from helmholtz.pde.completion import Row
from helmholtz.pde.points import ON_THE_CIRCLE
from helmholtz.pde.special import hidden, vanishing

MOST_CURVES, ENOUGH_MINORS = 10, 4
WEIGHTS = -3, -2, -1, 1, 2, 3
DEPTHS = 1, 2, 4, 8, 16, 32, 64  # powers of s that are kept below the highest; more are tried if all of these cancel
TERMS_PER_WORK = 20  # a product of whole rows has little overhead
Curve = dict[Generator, tuple[fmpq, int]]  # the c and the w of each


def dependent(locus: Locus, rows: Sequence[Row], work: float) -> list[Locus]:
    """Outside these parts the rows, of polynomials, stay independent. `work` is allowed on each curve."""
    space, entries = locus.space, [c for row in rows for c in row.values()]
    if not any(map(space.occurs_in, entries)):
        return []
    generators, minors = closure(g for c in (*entries, *locus.chart.residual) for g in c.generators), list[Element]()
    fixed = closure(g for g in generators if g.kind in ("root", "sign") or space.occurs_in(g.element))
    inside = {x for g in fixed if space.hides(g) for x in g.symbols} & space.field.variables
    # exp(t) may become exp(a t), so it cannot move while that stays.
    fixed = closure([*fixed, *(g for g in generators if not inside.isdisjoint(g.symbols))])
    free = [g for g in generators if g not in fixed and g in space.moving([g, *fixed])]
    for curve in _curves(free):
        with attempt("a minor along a curve"), space.field.working(work):
            minors.append(_OnCurve(locus.chart, curve, [g for g in generators if g not in curve]).minor(rows))
        if len(minors) == ENOUGH_MINORS or not all(map(space.occurs_in, minors)):
            break
    if not minors:
        raise TooLarge("the minors of the conditions are too long")
    shortest, *others = sorted(minors, key=lambda x: x.size)
    if not hidden(space, minors):
        with attempt("the common zeros of some minors"), space.field.working(work):
            return locus.where(c for minor in minors for c in space.coefficients(minor))
        others = []
    parts = list(vanishing(locus, shortest))
    for minor in others:
        with attempt("the common zeros of some minors", logging.INFO), space.field.working(work):
            parts = maximal(smaller for part in parts for smaller in vanishing(part, minor))
    return parts


def _curves(generators: Sequence[Generator]) -> Iterator[Curve]:
    """Towards the origin first, where least cancels."""
    rng = Random(0)
    for number in range(MOST_CURVES if generators else 1):
        curve: Curve = {}
        for g in generators:
            if g.kind not in ("sin", "cos"):
                curve[g] = fmpq(rng.choice([1, -1, 2, 3])), rng.choice(WEIGHTS) if number else -1
            elif g.kind == "sin":  # a cosine that is fixed fixes its sine too
                curve[g], curve[g.cosine] = ((fmpq(c), 0) for c in rng.choice(ON_THE_CIRCLE[2:]))
        yield curve


class _Led(NamedTuple):
    """A row that is known down to the power 0 of s, and its highest term."""

    row: fmpq_mpoly
    depth: int
    column: int
    lead: fmpq_mpoly


class _OnCurve:
    """A row is one polynomial: in s, in a variable whose power is the column, and in the generators that are `kept`."""

    def __init__(self, chart: Locus, curve: Curve, kept: Sequence[Generator]) -> None:
        self.chart, self.field, self.curve, self.kept = chart, chart.space.field, curve, kept
        self.context = fmpq_mpoly_ctx.get(("x", 2 + len(kept)), "lex")
        self._has_relations = bool(chart.residual) or any(g.radicand is not None for g in kept)
        self._powers: Counter[str] = Counter()  # of the factors of the coefficient
        self._factors: dict[str, fmpq_mpoly] = {}

    def minor(self, rows: Sequence[Row]) -> Element:
        """The leading coefficient of one, without repeated factors."""
        columns = {jet: j for j, jet in enumerate(sorted({jet for row in rows for jet in row}))}
        whole = [self._polynomial({columns[jet]: c for jet, c in row.items()}) for row in rows]
        for depth in DEPTHS:
            self._powers.clear()
            if self._reduce([self._to_depth(row, depth) for row in whole]):
                return self.field.product(self._element(self._factors[f]) for f in +self._powers)
        raise TooLarge("the rows are nearly dependent along this curve")

    def _reduce(self, rows: Sequence[fmpq_mpoly]) -> bool:
        """False if all that is known of a row cancels."""
        placed: dict[int, _Led] = {}
        for row in rows:
            while (new := self._led(row)) and (old := placed.get(new.column)):
                pivot, other = sorted((old, new), key=lambda r: (len(r.lead), -r.depth))
                placed[new.column], common, depth = pivot, old.lead.gcd(new.lead), min(old.depth, new.depth)
                self.field.spend((len(old.row) * len(new.lead) + len(new.row) * len(old.lead)) // TERMS_PER_WORK)
                self._note(scale := pivot.lead / common, -1)
                row = self._to_depth(other.row, depth) * scale - self._to_depth(pivot.row, depth) * (
                    other.lead / common
                )
            if not new:
                return False
            placed[new.column] = new
        for own in placed.values():
            self._note(own.lead, 1)
        return True

    def _led(self, row: fmpq_mpoly) -> _Led | None:
        """Without a common factor. A term that vanishes by a relation is dropped."""
        while row:
            depth, column = map(int, row.monomial(0)[:2])
            head = self.context.term(1, (depth, column, *[0] * len(self.kept)))
            lead = row // head
            if not self._has_relations or self._element(lead):
                self._note(common := lead.gcd(row) * lead.leading_coefficient(), 1)
                return _Led(row / common, depth, column, lead / common)
            row -= lead * head
        return None

    def _note(self, poly: fmpq_mpoly, power: int) -> None:
        for factor, k in poly.factor()[1] if not poly.is_constant() else ():
            self._factors[key := spelled(factor)] = factor
            self._powers[key] += k * power

    def _to_depth(self, row: fmpq_mpoly, depth: int) -> fmpq_mpoly:
        if not row or not (more := depth - int(row.monomial(0)[0])):
            return row
        return row * self.context.gen(0) ** more if more > 0 else row // self.context.gen(0) ** -more

    def _element(self, poly: fmpq_mpoly) -> Element:
        ring, zero = self.field.ring, self.field.zero.numerator
        values = [zero, zero, *(g.element.numerator for g in self.kept)]
        return self.chart.reduce(Element(self.field, ring.reduce(poly.compose(*values, ctx=ring.context))))

    def _polynomial(self, row: dict[int, Element]) -> fmpq_mpoly:
        terms: dict[tuple[int, ...], fmpq] = {}
        for column, x in row.items():
            self.field.spend(x.size * 2)
            moved = [(g.index, *self.curve[g]) for g in x.generators if g in self.curve]
            for powers, c in zip(self.field.ring.exponents(x.numerator).tolist(), x.numerator.coeffs()):
                for index, value, _ in moved:
                    c *= value ** powers[index]
                key = sum(w * powers[index] for index, _, w in moved), column, *(powers[g.index] for g in self.kept)
                terms[key] = terms.get(key, 0) + c
        lowest = min(key[0] for key in terms)
        return self.context.from_dict({(key[0] - lowest, *key[1:]): c for key, c in terms.items()})
