"""An element of the differential field: a reduced polynomial over a product of known factors.

Denominators stay factored, so sums need no gcd and derivatives raise only the powers that they must.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from itertools import starmap
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq, fmpq_mpoly
from sympy import Expr, Mul, Rational, Symbol

from helmholtz.algebra import products
from helmholtz.algebra.ring import Factor, Generator, closure
from helmholtz.algebra.writing import written
from helmholtz.errors import TooLarge, Undecided

if TYPE_CHECKING:
    from helmholtz.algebra.field import Field

Powers = Mapping[Factor, int]
NUMBERS = (int, fmpq)
PRECISION = 256
VALUE_WORK = 20  # a term costs about so many times more in ball arithmetic than in a product
LONG_PRODUCT, LONG_WORK = 20_000, 20  # a hundred denominators multiply out to 2^100 terms; count before memory ends
MANY_GENERATORS = 50  # of an element, from which those that hold a symbol are looked up, not searched


class Element:
    """Immutable. Mixes with `int` and `fmpq`.

    A false element is zero. A true one is non-zero if its generators are independent: see `independence`.
    """

    __slots__ = ("_expr", "_generators", "_holders", "_key", "_numerator", "_symbols", "denominator", "field")

    def __init__(self, field: Field, numerator: fmpq_mpoly, denominator: Powers | None = None) -> None:
        self.field, self._numerator = field, numerator
        self.denominator: Powers = denominator or {}
        self._generators: list[Generator] | None = None
        self._symbols: frozenset[Symbol] | None = None
        self._expr: Expr | None = None

    @staticmethod
    def quotient(field: Field, numerator: fmpq_mpoly, denominator: Powers) -> Element:
        """A reduced numerator over a denominator, in lowest terms."""
        if numerator.is_zero():
            return field.zero
        if len(numerator) > field.most_terms:
            raise TooLarge(f"an expression grew past {field.most_terms} terms")
        field.spend(len(numerator) * (1 + len(denominator)))
        if not denominator:
            return Element(field, numerator)
        left, shared = {}, None
        if sum(denominator.values()) > MANY_GENERATORS:  # then one pass over the terms beats all those divisions
            shared = dict(field.ring.terms(numerator.term_content())[0][0])
        for factor, power in denominator.items():
            if shared is not None and factor.is_free_generator:
                if k := min(power, shared.get(factor.generators[0], 0)):
                    numerator, power = numerator / factor.poly**k, power - k
            else:
                while power and (smaller := factor.divide(numerator)) is not None:
                    numerator, power = smaller, power - 1
            if power:
                left[factor] = power
        return Element(field, numerator, left)

    @property
    def numerator(self) -> fmpq_mpoly:
        if self._numerator.context() is not self.field.ring.context:
            self._numerator = self.field.ring.current(self._numerator)
        return self._numerator

    @property
    def generators(self) -> list[Generator]:
        if self._generators is None:
            found = self.field.ring.generators_of(self.numerator)
            if self.denominator:
                found = sorted({*found, *(g for f in self.denominator for g in f.generators)}, key=lambda g: g.index)
            self._generators = found
        return self._generators

    @property
    def symbols(self) -> frozenset[Symbol]:
        """The symbols that it is written with. `depends_on` tells which of them matter."""
        if self._symbols is None:
            self._symbols = frozenset().union(*[g.symbols for g in self.generators])
        return self._symbols

    @property
    def number(self) -> fmpq | None:
        """Its value, if that is rational."""
        if self.denominator or not self._numerator.is_constant():
            return None
        return self._numerator.leading_coefficient() if self else fmpq(0)

    @property
    def parts(self) -> Sequence[Element]:
        """They add up to it. Only a `LongSum` has several."""
        return (self,)

    @property
    def key(self) -> Hashable:
        """Equal for elements that are written alike."""
        if not hasattr(self, "_key"):
            below = tuple(sorted((f.index, k) for f, k in self.denominator.items()))
            self._key: Hashable = self.field.ring.key(self._numerator), below
        return self._key

    @property
    def size(self) -> int:
        return len(self._numerator) + sum(len(f.poly) for f in self.denominator)

    def __bool__(self) -> bool:
        return not self._numerator.is_zero()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Element) and self.denominator == other.denominator:
            return bool(self.numerator == other.numerator)
        return not self - other if isinstance(other, (Element, *NUMBERS)) else NotImplemented

    def __repr__(self) -> str:
        return str(self.expr())

    def __neg__(self) -> Element:
        return Element(self.field, -self._numerator, self.denominator)

    def __add__(self, other: Any) -> Element:
        if isinstance(other, NUMBERS):
            other = self.field(other)
        elif not isinstance(other, Element):
            return NotImplemented
        if not (self and other):
            return self or other
        if not (self.denominator or other.denominator):
            return Element(self.field, self.numerator + other.numerator)
        return self.field.sum((self, other))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Element:
        return self + -other

    def __rsub__(self, other: Any) -> Element:
        return -self + other

    def __mul__(self, other: Any) -> Element:
        if isinstance(other, NUMBERS):
            return Element(self.field, self._numerator * other, self.denominator) if other else self.field.zero
        if not isinstance(other, Element):
            return NotImplemented
        if not (self and other):
            return self.field.zero
        if self is self.field.one or other is self.field.one:
            return other if self is self.field.one else self
        product = self.field.ring.reduce(products.product(self.numerator, other.numerator))
        self.field.spend(len(product))
        if not (self.denominator or other.denominator):
            return Element(self.field, product)
        for a, b in (self, other), (other, self):
            if not a.denominator and a.numerator.is_constant():  # a number cancels nothing
                return Element(self.field, product, b.denominator)
        return Element.quotient(self.field, product, multiply_powers(self.denominator, other.denominator))

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Element:
        if isinstance(other, NUMBERS):
            return self * (1 / fmpq(other))
        return self * other.inverse() if isinstance(other, Element) else NotImplemented

    def __rtruediv__(self, other: Any) -> Element:
        return self.inverse() * other

    def __pow__(self, n: int) -> Element:
        if n <= 0:
            return self.inverse() ** -n if n else self.field.one
        power = self.field.ring.reduce(products.power(self.numerator, n))
        return Element.quotient(self.field, power, {f: k * n for f, k in self.denominator.items()})

    def inverse(self) -> Element:
        if not self:
            raise ZeroDivisionError("division by an expression that is identically zero")
        field = self.field
        if field.ring.vanishes_on_a_side(self.numerator):
            raise Undecided("a divisor vanishes on one side of an abs or a sign")
        number, powers = field.ring.factor(self.numerator)
        result = Element(field, field.ring.reduce(expand_powers(field, self.denominator)) / number)
        for factor, power in list(powers.items()):
            if factor.algebraic and (reciprocal := _reciprocal(field, factor)):
                result *= reciprocal**power
                del powers[factor]
        return result * Element(field, field.one.numerator, powers)

    def factors(self) -> tuple[fmpq, list[tuple[Element, int]]]:
        """A number and powers of polynomials whose product it is; those of the denominator are negative."""
        number, powers = self.field.ring.factor(self.numerator)
        signed = multiply_powers(powers, {f: -k for f, k in self.denominator.items()})
        return number, [(Element(self.field, f.poly), k) for f, k in signed.items() if k]

    def terms(self) -> list[Element]:
        """Each term of the numerator over the denominator."""
        term = self.field.ring.context.term
        return [Element.quotient(self.field, term(c, m), self.denominator) for m, c in self.numerator.terms()]

    def collect(self, generators: Sequence[Generator]) -> dict[tuple[int, ...], Element]:
        """The coefficient of each monomial in `generators`, reading the numerator only."""
        groups = self.field.ring.collect(self.numerator, list(generators))
        return {key: Element.quotient(self.field, poly, self.denominator) for key, poly in groups.items()}

    def diff(self, x: Symbol) -> Element:
        field = self.field
        if x not in self.symbols:
            return field.zero
        moving = [(g, rate) for g in self._holding(x) if (rate := g.differentiate(x))]
        if len(moving) == 1 and moving[0][0].kind == "symbol":
            (symbol, _), top = moving[0], self.numerator
            if not any(symbol in factor.generators for factor in self.denominator):
                return Element.quotient(field, top.derivative(field.ring.slot(symbol)), self.denominator)
        rates = [(f, k, rate) for f, k in self.denominator.items() if (rate := _logarithmic_derivative(field, f, x))]
        top, slot = self.numerator, field.ring.slot
        parts = [(Element(field, top.derivative(slot(g)), self.denominator), rate) for g, rate in moving]
        return field.dot([*parts, *((self, rate * -k) for _, k, rate in rates)])

    def _holding(self, x: Symbol) -> list[Generator]:
        if len(generators := self.generators) < MANY_GENERATORS:
            return [g for g in generators if x in g.symbols]
        if not hasattr(self, "_holders"):
            self._holders: dict[Symbol, list[Generator]] = {}
            for g in generators:
                for symbol in g.symbols:
                    self._holders.setdefault(symbol, []).append(g)
        return self._holders[x]

    def depends_on(self, *symbols: Symbol) -> bool:
        """Through a sign too, although its derivative vanishes."""
        inside = closure(self.generators) if self.field.ring.kinks else []
        held = [x for x in symbols if x in self.symbols]
        return any(self.diff(x) or any(g.kind == "sign" and x in g.symbols for g in inside) for x in held)

    def subs(self, values: Mapping[Symbol, Element]) -> Element:
        """Simultaneous substitution. Raises ZeroDivisionError where a denominator vanishes."""
        return self.replaced({g: g.substitute(values) for g in self.generators if not g.symbols.isdisjoint(values)})

    def replaced(self, values: Mapping[Generator, Element]) -> Element:
        """With these in the place of some generators. What stands inside the others is left alone."""
        if not values:
            return self
        field, changed, images = self.field, list(values), list(values.values())

        def image(poly: fmpq_mpoly) -> Element:
            groups = field.ring.collect(field.ring.current(poly), changed).items()
            return field.dot((Element(field, rest), field.product(map(pow, images, key))) for key, rest in groups)

        return field.product([image(self.numerator), *(image(f.poly) ** -k for f, k in self.denominator.items())])

    def value(self) -> arb:
        """An enclosure of its value at the field's real point."""
        with ctx.workprec(PRECISION):
            ring, power = self.field.ring, cache(lambda g, e: g.value() ** e)
            self.field.spend(VALUE_WORK * self.size)

            def at(poly: fmpq_mpoly) -> arb:
                return sum((math.prod(starmap(power, m)) * arb(c) for m, c in ring.terms(poly)), arb(0))

            return at(self.numerator) / math.prod(at(f.poly) ** k for f, k in self.denominator.items())

    def expr(self) -> Expr:
        """The SymPy expression as stored: exact and quick. `tidy` gives the one to show."""
        if self._expr is None:
            top, ring = written(self.field.ring, self.numerator), self.field.ring
            below = [written(ring, f.poly) ** -k for f, k in self.denominator.items()]
            self._expr = Mul(top, *below) if below else top
        return self._expr


def rational(number: fmpq) -> Rational:
    return Rational(int(number.p), int(number.q))


def content(numbers: Sequence[fmpq]) -> fmpq:
    """The largest number of which all are whole multiples."""
    return fmpq(math.gcd(*(int(c.p) for c in numbers)), math.lcm(*(int(c.q) for c in numbers)))


def divisors(elements: Iterable[Element]) -> list[Element]:
    """The distinct factors of their denominators."""
    found = {f: x.field for x in elements for f in x.denominator}
    return [Element(field, f.poly) for f, field in found.items()]


def inner_arguments(elements: Iterable[Element]) -> list[Element]:
    """What stands inside the functions that they hold, at any depth."""
    return [a for g in closure(g for x in elements for g in x.generators) for a in g.arguments]


def multiply_powers(first: Powers, second: Powers) -> Powers:
    if not (first and second):
        return first or second
    return {**first, **{f: k + first.get(f, 0) for f, k in second.items()}}


def expand_powers(field: Field, powers: Powers) -> fmpq_mpoly:
    total = field.one.numerator
    for f, k in powers.items():
        if k:
            total = products.product(total, products.power(f.poly, k))
            if len(total) > LONG_PRODUCT:
                field.spend(LONG_WORK * len(total))
    return total


def common_denominator(elements: Iterable[Element]) -> Powers:
    common: dict[Factor, int] = {}
    for element in elements:
        for factor, power in element.denominator.items():
            common[factor] = max(power, common.get(factor, 0))
    return common


def over_common_denominator(field: Field, elements: Iterable[Element]) -> tuple[list[fmpq_mpoly], Powers]:
    common = common_denominator(elements := list(elements))
    numerators, terms = [], 0
    missing: dict[Hashable, fmpq_mpoly] = {}  # thousands of elements may share a few denominators
    for element in elements:
        numerator, own = element.numerator, element.denominator
        if own != common:
            if (key := frozenset(own.items())) not in missing:
                missing[key] = expand_powers(field, {f: k - own.get(f, 0) for f, k in common.items()})
            numerator = field.ring.reduce(products.product(numerator, missing[key]))
            products.require_room(terms := terms + len(numerator), numerator)
        numerators.append(numerator)
    return numerators, common


def _reciprocal(field: Field, factor: Factor) -> Element | None:
    """1/factor for the algebraic factors that are kept out of denominators: bare roots, and units."""
    root = factor.generators[-1]
    if len(factor.poly) == 1 and root.kind == "root" and root.radicand is not None:
        return root.element ** (root.degree - 1) / root.radicand
    if (polys := factor.rationalised()) and polys[0].is_constant():
        return field.product(Element(field, p) for p in polys[1:]) / polys[0].leading_coefficient()
    return None


def _logarithmic_derivative(field: Field, factor: Factor, x: Symbol) -> Element:
    if x not in factor.logarithmic_derivatives:
        slope = Element(field, factor.poly).diff(x)
        factor.logarithmic_derivatives[x] = slope * Element(field, field.one.numerator, {factor: 1})
    return factor.logarithmic_derivatives[x]
