"""Decimals that may carry rounding: 0.233333333333333 stands for 7/30, while 0.1 is exactly 1/10."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

from sympy import Expr, Rational

SHORT = 3  # significant digits of a decimal that is exact, unless it is as near to a fraction as 0.333
LONG = 6  # from here on, a decimal is read as the simple fraction that it stands for
LONG_FRACTION = 100  # a numerator or denominator from which a number may have come from a rounded decimal
DOUBLE = 15  # digits that a float holds. Arithmetic spoils the last of them.
# About how likely a random decimal is to lie as near to so simple a fraction.
CERTAIN, PLAUSIBLE = Fraction(1, 1000), Fraction(1, 10)
RESIDUE = 1e-13  # what is left when floats of ordinary size cancel is below this
LARGEST_WHOLE = 99  # of whole coefficients that are ratios; beyond it they are decimals without their points
MANY_FLOATS = 30  # different ones; with more, one in thirty models has a float that is near a fraction by chance
_wanted: ContextVar[bool] = ContextVar("decimals", default=False)


@contextmanager
def scaled_for_decimals(is_wanted: bool) -> Iterator[None]:
    """Inside it, what is fixed only up to a factor gets coefficients near to 1, and not whole ones."""
    token = _wanted.set(is_wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


def decade(wholes: Iterable[int]) -> int:
    """The power of ten to divide such coefficients by."""
    largest = max(map(abs, wholes)) if _wanted.get() else 1
    return int(10 ** int(math.log10(largest))) if largest > LARGEST_WHOLE else 1


def towards_one(size: Callable[[], float]) -> Rational:
    """The power of ten by which to multiply a function that has this size at some ordinary point."""
    is_scaled = _wanted.get() and 0 < (value := abs(size())) < math.inf
    return Rational(10) ** (-round(math.log10(value)) if is_scaled else 0)


@dataclass(frozen=True)
class Rounded:
    typed: Decimal
    unit: Rational  # how far it may lie from what was meant
    meant: Rational | None  # the simple fraction that it was read as


@lru_cache(maxsize=1 << 16)
def rounded(value: Rational) -> Rounded | None:
    """What to make of a number that was written as a decimal. None if it is plainly exact."""
    with localcontext(prec=value.p.bit_length() + value.q.bit_length() + 2):
        typed = (Decimal(value.p) / value.q).normalize()
    digits, exact = len(typed.as_tuple().digits), Fraction(value.p, value.q)
    if digits < SHORT:
        return None
    spoiled = DOUBLE - 1 if DOUBLE <= digits <= DOUBLE + 2 else digits
    unit = Fraction(10) ** (typed.adjusted() + 1 - spoiled)
    if digits >= DOUBLE - 3 and _is_residue(abs(exact)):
        return Rounded(typed, Rational(abs(exact)), Rational(0))
    # A power of ten is as simple as any fraction: 2.33333e-5 stands for 7/300000.
    chance, meant = _nearest(exact, unit, {0, *(k - typed.adjusted() for k in range(digits // 2) if digits > SHORT)})
    if (meant == exact and chance <= PLAUSIBLE) or (digits == SHORT and chance > PLAUSIBLE):
        return None
    is_read = digits >= LONG and chance <= CERTAIN and unit < 1
    return Rounded(typed, Rational(unit), Rational(meant) if is_read else None)


def are_floats(decimals: Iterable[Rational]) -> bool:
    """Whether they are a program's numbers, as in an assembled matrix: many and long, and often near no fraction."""
    long = [r for x in decimals if (r := rounded(x)) and len(r.typed.as_tuple().digits) >= DOUBLE - 1]
    return len(long) > MANY_FLOATS and 4 * sum(r.meant is None for r in long) > len(long)


def read(value: Rational, keeps_floats: bool) -> Rounded | None:
    """Among floats none stands for a fraction, but what they leave when they cancel is still zero."""
    reading = rounded(value)
    return replace(reading, meant=None) if keeps_floats and reading and reading.meant else reading


def is_long(x: Expr) -> bool:
    return bool(x.is_Rational and max(abs(x.p), x.q) >= LONG_FRACTION)


def prime_to_ten(n: int) -> int:
    """Of a denominator: 1 exactly if the decimal ends."""
    return int(n // math.gcd(n, 10 ** n.bit_length()))


def _nearest(value: Fraction, unit: Fraction, powers: Collection[int]) -> tuple[Fraction, Fraction]:
    """The chance of a fraction as simple as the simplest that, over a power of ten, rounds to the value; and it."""
    (a, b), (c, d) = ((abs(value) + unit * share).as_integer_ratio() for share in (Fraction(-1, 2), Fraction(3, 4)))
    least, found = min(powers), []
    for k in powers:
        up, down = 10 ** max(k, 0), 10 ** max(-k, 0)
        above, below = _simplest(a * up, b * down, c * up, d * down)
        found.append((below**2 * 10 ** (k - least), above * down, below * up))
    weight, above, below = min(found)
    return weight * unit * Fraction(10) ** least, Fraction(above if value > 0 else -above, below)


def _simplest(a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """The fraction with the least denominator between the positive a/b and c/d, by their continued fractions."""
    terms = []
    while (ceiling := -(-a // b)) * d > c:
        terms.append(whole := a // b)
        a, b, c, d = d, c - whole * d, b, a - whole * b
    above, below = ceiling, 1
    for whole in reversed(terms):
        above, below = whole * above + below, above
    return above, below


def _is_residue(size: Fraction) -> bool:
    """A few units in the last place of a float, such as 0.1 + 0.2 - 0.3: a small multiple of a power of two."""
    if not RESIDUE**2 < size < RESIDUE:
        return False
    mantissa = math.frexp(size)[0] * 64
    return abs(mantissa - round(mantissa)) < 1e-9
