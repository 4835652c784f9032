"""In a problem file, a number keeps the rounded decimals that it came from, so that a reader doubts them as before.

The value never changes: 2337/5000 becomes 2*0.2337, and 10000/12337 becomes 1/1.2337.
"""

from collections.abc import Sequence
from decimal import Decimal, localcontext

from sympy import Basic, Expr, Rational, S, Symbol, sign

from helmholtz.algebra.decimals import LONG_FRACTION, is_long, prime_to_ten, rounded

DIGITS = 1000  # the most that a reader of the file takes


def with_decimals(formula: Basic, decimals: Sequence[Rational]) -> Basic:
    """For printing only: each decimal is a symbol whose name is its digits."""
    typed = [d for d in decimals if (reading := rounded(d)) and reading.meant is None]
    long = list(filter(is_long, formula.atoms(Rational))) if typed else []
    return formula.xreplace({c: sign(c) * _factored(abs(c), typed) for c in long})


def _factored(number: Rational, typed: Sequence[Rational]) -> Expr:
    """Typed decimals are divided out for as long as that leaves a simpler number."""
    factors = S.One
    while True:
        d, k = min(((d, k) for d in typed for k in (1, -1)), key=lambda pair: _size(number / pair[0] ** pair[1]))
        if _size(number / d**k) >= _size(number):
            return factors * _rest(number)
        number, factors = number / d**k, factors * _decimal(d) ** k


def _rest(number: Rational) -> Expr:
    """What sums of decimals leave."""
    above, below = prime_to_ten(number.p), prime_to_ten(number.q)
    if max(above, below) < LONG_FRACTION:
        return number
    return _decimal(number) if below == 1 else above / _decimal(above / number)


def _decimal(number: Rational) -> Expr:
    """Of a fraction whose digits end, unless they would be read as those of a simpler fraction."""
    if number.is_Integer or ((reading := rounded(number)) and reading.meant is not None):
        return number
    with localcontext(prec=2 * DIGITS):
        digits = Decimal(number.p) / number.q
    return Symbol(str(digits).lower()) if len(digits.as_tuple().digits) < DIGITS else number


def _size(number: Rational) -> tuple[int, int]:
    return prime_to_ten(number.p * number.q), number.p * number.q
