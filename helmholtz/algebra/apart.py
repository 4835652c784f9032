"""An element that stays a sum of fractions, as the energy of many bodies must."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq, fmpq_mpoly
from sympy import Add, Expr, Symbol

from helmholtz.algebra.element import NUMBERS, PRECISION, Element, common_denominator, over_common_denominator
from helmholtz.algebra.pieces import FEW, Pieces, telescoped
from helmholtz.algebra.ring import Generator
from helmholtz.errors import TooLarge

if TYPE_CHECKING:
    from helmholtz.algebra.field import Field

SHORT_TOTAL = 1000  # terms over one denominator that cost nothing, however short the pieces are
LONGEST_TOTAL = 1_000_000  # by the high estimate of `Pieces.swell`


class LongSum(Element):
    """Sums, products, derivatives and substitutions go part by part.

    Any other use multiplies the numerator out, over the least common denominator and without cancelling. That is
    counted as work before it is done.
    """

    __slots__ = ("_is_nonzero", "_pieces", "_total")

    def __init__(self, pieces: Pieces) -> None:
        self.field, self._pieces = pieces.field, pieces
        self._generators = sorted({g for x in pieces.terms for g in x.generators}, key=lambda g: g.index)
        self._symbols = self._expr = None
        self._is_nonzero: bool | None = None
        self._total: Element | None = None
        self.denominator = common_denominator(pieces.terms)

    @property
    def parts(self) -> Sequence[Element]:
        return self._pieces.terms

    @property
    def numerator(self) -> fmpq_mpoly:
        if self._total is None:
            if (swell := self._pieces.swell) > LONGEST_TOTAL:
                raise TooLarge("a sum is too large to put over one denominator")
            self.field.spend(swell)
            polys = over_common_denominator(self.field, self.parts)[0]
            self._total = Element(self.field, sum(polys[1:], polys[0]))
        return self._total.numerator

    @property
    def _numerator(self) -> fmpq_mpoly:  # type: ignore[override]
        return self.numerator

    @property
    def number(self) -> fmpq | None:
        return None if self else fmpq(0)

    @property
    def size(self) -> int:
        return sum(x.size for x in self.parts)

    def __bool__(self) -> bool:
        if self._is_nonzero is None:
            self._is_nonzero = self._has_lone_pole() or self._pieces.is_apart_from_zero() or bool(self._cancelled())
        return self._is_nonzero

    def _cancelled(self) -> Element:
        """First the parts whose poles hold the same symbols, as those of three particles do; then neighbours."""
        field, groups = self.field, dict[frozenset[Symbol], list[Element]]()
        for key, part in self._pieces.by_key.items():
            groups.setdefault(frozenset(x for f in key for g in f.generators for x in g.symbols), []).append(part)
        with field.limited(LONGEST_TOTAL):
            left = Pieces(field, map(field.sum, groups.values()))
            return telescoped(field, [(x, field.one) for x in left.terms])

    def _has_lone_pole(self) -> bool:
        """One that no other part can cancel. Factors with a root or a cosine need not be coprime."""
        top = Counter(f for x in self.parts for f, k in x.denominator.items() if k == self.denominator[f])
        return 1 in top.values() and not any(f.algebraic for f in top)

    def __eq__(self, other: object) -> bool:
        return not self - other if isinstance(other, (Element, *NUMBERS)) else NotImplemented

    def __neg__(self) -> Element:
        return self._map(Element.__neg__)

    def __add__(self, other: Any) -> Element:
        is_known = isinstance(other, (Element, *NUMBERS))
        return summed(self.field, [self, self.field(other)]) if is_known else NotImplemented

    def __mul__(self, other: Any) -> Element:
        is_known = isinstance(other, (Element, *NUMBERS))
        return dotted(self.field, [(self, self.field(other))]) if is_known else NotImplemented

    __radd__, __rmul__ = __add__, __mul__

    def terms(self) -> list[Element]:
        return [term for x in self.parts for term in x.terms()]

    def collect(self, generators: Sequence[Generator]) -> dict[tuple[int, ...], Element]:
        if any(not set(f.generators).isdisjoint(generators) for f in self.denominator):
            return super().collect(generators)
        groups: dict[tuple[int, ...], list[Element]] = {}
        for key, c in (item for x in self.parts for item in x.collect(generators).items()):
            groups.setdefault(key, []).append(c)
        return {key: c for key, group in groups.items() if (c := summed(self.field, group))}

    def diff(self, x: Symbol) -> Element:
        return summed(self.field, (term for part in self.parts for term in slope_terms(part, x)))

    def subs(self, values: Mapping[Symbol, Element]) -> Element:
        return self._map(lambda x: x.subs(values))

    def replaced(self, values: Mapping[Generator, Element]) -> Element:
        return self._map(lambda x: x.replaced(values))

    def value(self) -> arb:
        with ctx.workprec(PRECISION):
            return sum((x.value() for x in self.parts), arb(0))

    def expr(self) -> Expr:
        return Add(*(x.expr() for x in self.parts))

    def _map(self, additive: Callable[[Element], Element]) -> Element:
        return summed(self.field, map(additive, self.parts))


def summed(field: Field, terms: Iterable[Element]) -> Element:
    """As `Field.sum`, but over one denominator only if that is short."""
    pieces = Pieces(field, terms)
    if len(pieces.by_key) < 2:
        return pieces.terms[0] if pieces else field.zero
    is_short = len(frozenset().union(*pieces.by_key)) <= FEW and (pieces.swell <= SHORT_TOTAL or pieces.is_cheap)
    return field.sum(pieces.terms) if is_short else LongSum(pieces)


def dotted(field: Field, pairs: Iterable[tuple[Element, Element]]) -> Element:
    """As `Field.dot`, in the same way."""
    return summed(field, (x * y for a, b in pairs for x in a.parts for y in b.parts))


def read_apart(field: Field, expr: Expr) -> Element:
    """As calling the field, in the same way."""
    return summed(field, field.pieces(expr).terms)


def slope_terms(f: Element, x: Symbol) -> list[Element]:
    """Of the derivative. A sum of many logarithms or roots has no denominator, but its derivative has."""
    if x not in f.symbols:
        return []
    if len(f.parts) > 1:
        return [term for part in f.parts for term in slope_terms(part, x)]
    inner = [g for g in f.generators if g.kind in ("log", "root", "atan") and x in g.symbols]
    if len(inner) < 2 or any(x in g.symbols for below in f.denominator for g in below.generators):
        return [f.diff(x)]
    field, moving = f.field, [(g, g.differentiate(x)) for g in f.generators if x in g.symbols]
    top, slot = f.numerator, field.ring.slot
    return [Element.quotient(field, top.derivative(slot(g)), f.denominator) * rate for g, rate in moving]


def slope(f: Element, x: Symbol) -> Element:
    return summed(f.field, slope_terms(f, x))
