"""The differential field. SymPy expressions enter here; generators are adjoined as they are met."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, reduce
from itertools import islice
from operator import itemgetter, mul
from typing import Any, TypeVar

from flint import arb, ctx, fmpq, fmpq_mpoly
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from helmholtz.algebra.anchor import Anchor, constants_in
from helmholtz.algebra.angles import BasicAngles
from helmholtz.algebra.conversion import convert
from helmholtz.algebra.element import PRECISION, Element, multiply_powers, over_common_denominator
from helmholtz.algebra.pieces import MANY, Pieces
from helmholtz.algebra.products import SAFE, product, require_room
from helmholtz.algebra.ring import Generator, Kind, Ring, closure
from helmholtz.errors import TooLarge, Undecided

T = TypeVar("T")
MOST_STARTS = 4  # of a field, each with finer units for its exponentials and angles
OPERATION = 10  # the cost of an operation on short polynomials, in terms of a long one


class Field:
    """Rational functions of symbols and of functions of them, with an exact zero test and partial derivatives.

    `field(x)` converts a SymPy expression or a number. The field grows on demand, but it chooses its basic angles
    and its real point from `expressions` and `hints`: pass everything that the user typed. The branches that
    `expressions` take are part of every result; those of `hints` count only if they are converted again.
    """

    def __init__(
        self,
        variables: Sequence[Symbol],
        expressions: Sequence[Expr] = (),
        assume: Iterable[Relational] = (),
        near: Mapping[Symbol, Expr] | None = None,
        hints: Sequence[Expr] = (),
        time: Symbol | None = None,
    ) -> None:
        self.variables = frozenset(variables)  # every other symbol is a parameter
        self.time = time  # the variable in which integrals of arbitrary functions start at 0
        self.anchor = Anchor(variables, [*expressions, *hints], assume, near)
        self.typed = (*expressions, *hints)  # short forms keep the functions that these hold
        self.most_terms = self.most_work = math.inf
        self.work = 0  # the terms of all products and fractions formed so far
        self.units: dict[tuple[Kind, Expr], fmpq] = {}  # the gcd of the multiples of each term met in exp or sin
        self.angles = BasicAngles.of(self.typed, variables)
        constants = constants_in(self.typed, variables)
        # exp(x) is a poor generator once exp(x/2) turns up, so start again until the units have settled.
        for _ in range(MOST_STARTS):
            self._start([*constants, *variables])
            for expression in expressions:
                self._sums[expression] = self.pieces(expression)
            with self.tentatively():
                for hint in hints:
                    self.pieces(hint)
            if not self.refined:
                break

    def _start(self, symbols: Sequence[Symbol]) -> None:
        self.ring = Ring(len(symbols))
        self.zero = Element(self, self.ring.context.constant(0))
        self.one = Element(self, self.ring.context.constant(1))
        self.signs: list[Element] = []  # taken to be positive, in choosing the branches of roots and logarithms
        self.refined = False
        self._converted: dict[Expr, Element] = {}
        self._sums: dict[Expr, Pieces] = {}
        self.by_shape: dict[Any, Any] = {}  # what was worked out for a generator, or for the first of each `Shape`
        for symbol in symbols:
            self(symbol)

    def __call__(self, value: Expr | Element | int | fmpq) -> Element:
        if isinstance(value, Element):
            return value
        if isinstance(value, (int, fmpq)):
            return Element(self, self.ring.context.constant(value))
        if value not in self._converted:
            self._converted[value] = self._symbol(value) if value.is_Symbol else convert(self, value)
        return self._converted[value]

    def pieces(self, expr: Expr) -> Pieces:
        """As calling the field, but without putting sums over a common denominator."""
        if expr in self._sums:
            return self._sums[expr]
        if expr in self._converted or not (expr.is_Add or expr.is_Mul) or _is_polynomial(expr):
            return Pieces.of(self(expr))
        parts = list(map(self.pieces, expr.args))
        is_whole = expr.is_Mul or (len(parts) <= MANY and not any(any(part.by_key) for part in parts))
        if is_whole and all(len(part.by_key) <= 1 for part in parts):
            return Pieces.of(self(expr))
        return Pieces(self, (x for part in parts for x in part.terms)) if expr.is_Add else reduce(mul, parts)

    def fresh(self, x: Element) -> Field:
        """A field with the symbols of x alone, the same real point and the same basic angles."""
        field = Field([g.expr for g in closure(x.generators) if g.kind == "symbol"])
        field.variables, field.anchor, field.units = self.variables, self.anchor, dict(self.units)
        field.typed, field.angles = self.typed, self.angles
        return field

    def _symbol(self, x: Symbol) -> Element:
        return self.adjoin("symbol", x, (), lambda: self.free_value(x), lambda _: self.one, lambda values: values[x])

    def free_value(self, leaf: Expr) -> arb:
        value = self.anchor[leaf]
        return arb(fmpq(value.p, value.q))

    def generator(self, x: Symbol) -> Generator:
        return self(x).generators[0]

    def adjoin(
        self,
        kind: Kind,
        expr: Expr,
        arguments: tuple[Element, ...],
        value: Callable[[], arb],
        differentiate: Callable[[Symbol], Element],
        substitute: Callable[[Mapping[Symbol, Element]], Element],
        **details: Any,
    ) -> Element:
        """A new generator. The caller has made sure that it is not one of the old ones."""

        def precise() -> arb:
            with ctx.workprec(PRECISION):
                return value()

        symbols = frozenset(expr.free_symbols)
        rules = (precise, differentiate) if kind == "symbol" else (cache(precise), cache(differentiate))
        new = Generator(kind, expr, arguments, symbols, rules[0], rules[1], substitute, **details)
        new.element = Element(self, self.ring.add(new))
        return new.element

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget the signs that the block takes. Guesses need none: what is kept of them is verified afterwards."""
        signs, converted = len(self.signs), len(self._converted)
        try:
            yield
        finally:
            if self.signs[signs:]:
                del self.signs[signs:]
                for expr in [e for e in list(self._converted)[converted:] if not e.is_Symbol]:
                    del self._converted[expr]

    def confirmed(self, guess: Callable[[], T | None], holds: Callable[[T], bool]) -> T | None:
        """The guess, if it holds. Only the signs that its check takes are kept."""
        with self.tentatively():
            found = guess()
        with self.tentatively():
            try:
                if found is None or not holds(found):
                    return None
            except (Undecided, ZeroDivisionError):
                return None
            needed = list(self.signs)
        self.signs = needed
        return found

    def exploring(self, steps: Iterable[T]) -> Iterator[T]:
        """Each step of a search, taken `tentatively`."""
        steps = iter(steps)
        while True:
            with self.tentatively():
                taken = list(islice(steps, 1))
            if not taken:
                return
            yield taken[0]

    @contextmanager
    def limited(self, terms: int) -> Iterator[None]:
        """Raise TooLarge as soon as a fraction's numerator outgrows this many terms."""
        outer, self.most_terms = self.most_terms, min(terms, self.most_terms)
        try:
            yield
        finally:
            self.most_terms = outer

    @contextmanager
    def working(self, units: float) -> Iterator[None]:
        """Raise TooLarge once the block has done this much `work`, which is the same on every machine."""
        outer, self.most_work = self.most_work, min(self.work + units, self.most_work)
        try:
            yield
        finally:
            self.most_work = outer

    def spend(self, terms: int) -> None:
        self.work += OPERATION + terms
        if self.work > self.most_work:
            raise TooLarge("the computation passed its bound on work")

    def sum(self, elements: Iterable[Element]) -> Element:
        """As the built-in, but cancelling once."""
        numerators, denominator = over_common_denominator(self, [e for e in elements if e])
        return Element.quotient(self, self.ring.sum(numerators), denominator)

    def dot(self, pairs: Iterable[tuple[Element, Element]]) -> Element:
        """The sum of the products, cancelling once."""
        pairs = [(a, b) for a, b in pairs if a and b]
        if not any(a.denominator or b.denominator for a, b in pairs):
            if len(pairs) == 1:
                return pairs[0][0] * pairs[0][1]
            return Element.quotient(self, self._sum_of_products(pairs), {})
        groups: dict[frozenset[Any], list[tuple[Element, Element]]] = {}
        for a, b in pairs:
            groups.setdefault(frozenset(multiply_powers(a.denominator, b.denominator).items()), []).append((a, b))
        parts, terms = [], 0
        for key, group in groups.items():
            poly = self._sum_of_products(group)
            require_room(terms := terms + len(poly), poly)
            parts.append(Element(self, poly, dict(sorted(key, key=lambda power: power[0].index))))
        return self.sum(parts)

    def _sum_of_products(self, pairs: Iterable[tuple[Element, Element]]) -> fmpq_mpoly:
        """Of the numerators. Long products are added up as they come, since they mostly cancel."""
        polys: list[fmpq_mpoly] = []
        terms, most = 0, SAFE
        for a, b in pairs:
            polys.append(poly := product(a.numerator, b.numerator))
            if (terms := terms + len(poly)) > most:
                polys = [self.ring.sum(polys)]
                require_room(terms := len(polys[0]), poly)
                most = SAFE + terms
        return self.ring.reduce(self.ring.sum(polys))

    def monomial(self, generators: Iterable[Generator], exponents: Iterable[int]) -> Element:
        powers = list(filter(itemgetter(1), zip(generators, exponents)))
        if any(k < 0 or g.degree for g, k in powers):
            return self.product(g.element**k for g, k in powers)
        return Element(self, math.prod((g.element.numerator**k for g, k in powers), start=self.one.numerator))

    def product(self, elements: Iterable[Element]) -> Element:
        return math.prod(elements, start=self.one)


def _is_polynomial(expr: Expr) -> bool:
    if expr.is_Add or expr.is_Mul:
        return all(map(_is_polynomial, expr.args))
    return bool(expr.is_Atom or (expr.is_Pow and expr.exp.is_Integer and expr.exp.p > 0 and _is_polynomial(expr.base)))
