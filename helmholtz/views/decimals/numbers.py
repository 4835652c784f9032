"""Fractions as decimals. One whose digits do not end is a quotient of two that do: 27/130 is 0.27/1.3."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import TypeAlias

from sympy import Add, Basic, Derivative, Expr, Float, Mul, Pow, Rational, S
from sympy.core.relational import Relational

from helmholtz.algebra.decimals import DOUBLE, LONG, prime_to_ten, rounded

Typed: TypeAlias = frozenset[Fraction]
KEPT = 17  # digits of a rounded number: as many as tell any two doubles apart
LARGEST_WHOLE = 10**6  # from here on a whole number is a decimal too, since two of them overflow a C int
SIMPLE = 100  # below it, a numerator and a denominator make a fraction that anyone reads
CACHED = 1 << 14  # numbers; each better answer repeats most of the one before
ONE, HALVES = Fraction(1), (Fraction(1, 2), Fraction(1, 4))
_CANONICAL = cmp_to_key(Basic.compare)  # the order in which SymPy keeps factors, so that `==` works


def fraction(number: Rational) -> Fraction:
    return Fraction(int(number.p), int(number.q))


@lru_cache(maxsize=4)  # so that the caches below meet the same set, and need not compare thousands of numbers
def ending(typed: tuple[Rational, ...]) -> Typed:
    """Without those that were read as fractions such as 1/3."""
    return frozenset(fraction(d) for d in typed if prime_to_ten(d.q) == 1)


@lru_cache(maxsize=4)
def in_order(typed: Typed) -> list[tuple[Fraction, int]]:
    """Each with its numerator. A large matrix has thousands."""
    return [(d, d.numerator) for d in sorted(typed)]


def magnitude(c: Fraction) -> int:
    """The power of ten of its first digit."""
    return math.floor(math.log10(c.numerator) - math.log10(c.denominator) + 1e-12)


@lru_cache(maxsize=CACHED)
def cost(c: Fraction, typed: Typed) -> float:
    """How hard a positive number is to read. The user's own are the easiest, then short ones near to 1."""
    if prime_to_ten(c.denominator) > 1:
        return 0.5 + sum(cost(part, typed) for part in quotient(c, typed))
    if c == 1:
        return 0
    if c in typed or 2 * c in typed or (c < 10 and c.denominator == 1) or 2 * c == 1:
        return 1
    return 2 + 0.1 * _length(c) + 0.5 * max(0, magnitude(c), -5 - magnitude(c))


@lru_cache(maxsize=CACHED)
def quotient(c: Fraction, typed: Typed) -> tuple[Fraction, Fraction]:
    """Of a positive number: two whose digits end."""
    if (rest := prime_to_ten(c.denominator)) == 1:
        return c, ONE
    own = _multiples(rest, typed)
    bottoms = [*own, Fraction(c.denominator), Fraction(rest), Fraction(rest, 10 ** magnitude(Fraction(rest)))]
    return min(((c * d, d) for d in bottoms), key=lambda pair: cost(pair[0], typed) + cost(pair[1], typed))


@lru_cache(maxsize=CACHED)
def _multiples(n: int, typed: Typed) -> list[Fraction]:
    return [d for d, top in in_order(typed) if top % n == 0]


def factors_of(expr: Expr) -> Iterator[Expr]:
    """Unevaluated products may be nested."""
    for factor in Mul.make_args(expr):
        yield from factors_of(factor) if factor.is_Mul else [factor]


def rebuilt(expr: Basic, args: tuple[Basic, ...]) -> Basic:
    """With other arguments, and nothing computed from them."""
    if args == expr.args:
        return expr
    is_lazy = expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function or isinstance(expr, Relational)
    return expr.func(*args, evaluate=False) if is_lazy else expr.func(*args)


class Speller:
    """The numbers that are `exact` keep all of their digits. In print, the 1/2 of a square stays beside its mass."""

    def __init__(
        self, typed: Typed, exact: Callable[[Fraction], bool], is_printed: bool, are_floats: bool = False
    ) -> None:
        self._typed, self._exact, self._is_printed, self._are_floats = typed, exact, is_printed, are_floats
        self._known: dict[Basic, Basic] = {}
        self.has_rounded = False

    def __call__(self, expr: Basic) -> Basic:
        if expr not in self._known:
            self._known[expr] = self._spelled(expr)
        return self._known[expr]

    def _spelled(self, expr: Basic) -> Basic:
        if expr.is_Rational or expr.is_Mul or _is_surd(expr):
            return self._product(expr)
        if isinstance(expr, Derivative) or not expr.args:
            return expr
        if expr.is_Pow and expr.exp.is_Rational and (expr.exp.q < 5 or prime_to_ten(expr.exp.q) > 1):
            return rebuilt(expr, (self(expr.base), expr.exp))  # a root
        args = tuple(map(self, expr.args))
        if expr.is_Add and args != expr.args and not any(term.is_number and term.args for term in args):
            return _sum(args)
        return rebuilt(expr, args)

    def _product(self, expr: Expr) -> Expr:
        factors = list(factors_of(expr))
        if not (number := math.prod((fraction(f) for f in factors if f.is_Rational), start=ONE)):
            return expr
        c, is_exact, rest = abs(number), self._exact(abs(number)), []
        for factor in (f for f in factors if not f.is_Rational):
            if _is_surd(factor):
                c, factor = self._surd(c, int(factor.base))
            rest.append(factor if factor.is_Pow and factor.base.is_Number and factor.exp.is_Rational else self(factor))
        top, bottom = self._parts(c, rest, is_exact)
        above = self._number(top) if number > 0 else -self._number(top)
        if bottom == 1 and above.is_Rational and rest == [f for f in factors if not f.is_Rational]:
            return expr
        below = [] if bottom == 1 else [Pow(self._number(bottom), -1, evaluate=False)]
        return Mul(*([] if above is S.One else [above]), *below, *sorted(rest, key=_CANONICAL), evaluate=False)

    def _parts(self, c: Fraction, rest: list[Expr], is_exact: bool) -> tuple[Fraction, Fraction]:
        """A top over 1 stays a fraction, unless its digits end."""
        typed = self._typed
        if self._is_printed and c not in typed:
            powers = [int(f.exp) for f in rest if f.is_Pow and f.exp.is_Integer and f.exp > 1]
            for n in [*powers, 2] if powers or any(f.is_Add for f in rest) else ():
                if c * n in typed and (c * n).denominator > 1:
                    return c * n, Fraction(n)
        top, bottom = quotient(c, typed)
        if bottom.denominator == 1 < bottom and top in HALVES:  # not (1/2)/1200
            top, bottom = ONE, bottom / top
        if top.denominator == bottom.denominator == 1 and max(top, bottom) < SIMPLE:
            return c, ONE
        length = _length(top) + (0 if bottom < SIMPLE and bottom.denominator == 1 else _length(bottom))
        if length > KEPT and not (is_exact or top in typed):
            self.has_rounded = True
            return Fraction(_decimal(c, KEPT)), ONE
        if self._are_floats:
            return top, bottom
        # The reader takes 0.1666667 for 1/6. Some multiple of it is far enough from every simple fraction.
        k = next((k for k in (1, 3, 7, 11) if not is_exact or not (_is_misread(top * k) or _is_misread(bottom * k))), 1)
        return top * k, bottom * k

    def _number(self, c: Fraction) -> Expr:
        is_small = c.denominator == 1 and c < LARGEST_WHOLE
        is_simple = c in HALVES and c not in self._typed
        if is_small or is_simple or prime_to_ten(c.denominator) > 1:
            return Rational(c.numerator, c.denominator)
        return Float(str(_decimal(c)), max(DOUBLE, _length(c)))

    def _surd(self, c: Fraction, n: int) -> tuple[Fraction, Expr]:
        """sqrt(410)/10 is sqrt(4.1)."""
        radicands = [(c, Fraction(n))]
        for d in (*sorted(self._typed), Fraction(n, 100 ** (magnitude(Fraction(n)) // 2))):
            root = Fraction(math.isqrt((n / d).numerator), math.isqrt((n / d).denominator))
            radicands += [(c * root, d)] if root**2 == n / d else []
        c, d = min(radicands, key=lambda pair: cost(pair[0], self._typed) + cost(pair[1], self._typed))
        return c, Pow(self._number(d), S.Half, evaluate=False)


def _sum(terms: tuple[Basic, ...]) -> Expr:
    """As SymPy's, which would first find out a dozen facts of each decimal."""
    shapes = {tuple(f for f in Mul.make_args(term) if not f.is_Number) for term in terms}
    if len(shapes) < len(terms) or any(term.is_Add for term in terms):
        return Add(*terms)
    return Add(*sorted(terms, key=_CANONICAL), evaluate=False)


def _is_surd(expr: Basic) -> bool:
    return bool(expr.is_Pow and expr.base.is_Integer and expr.base > 1 and expr.exp is S.Half)


def _is_misread(c: Fraction) -> bool:
    reading = rounded(Rational(c.numerator, c.denominator)) if _length(c) >= LONG else None
    return reading is not None and reading.meant is not None


def _decimal(c: Fraction, digits: int | None = None) -> Decimal:
    """By default with all of its digits, which must end."""
    with localcontext(prec=digits or c.numerator.bit_length() + c.denominator.bit_length() + 2):
        return (Decimal(c.numerator) / c.denominator).normalize()


def _length(c: Fraction) -> int:
    return len(_decimal(c).as_tuple().digits)
