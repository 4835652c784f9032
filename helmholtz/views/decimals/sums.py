"""Numbers moved into and out of brackets, so that they read well as decimals. The value of a formula never changes.

The field keeps whole numbers: (8027*u + 8337*v)/200000, and 10/(13 + 3*x^2) for 1/(1.3 + 0.3*x^2).
"""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from sympy import Abs, Add, Basic, Derivative, Expr, Float, Mul, Rational, S, sign
from sympy.core.relational import Relational

from helmholtz.views.decimals.numbers import (
    ONE,
    Typed,
    cost,
    factors_of,
    fraction,
    in_order,
    magnitude,
    quotient,
    rebuilt,
)
from helmholtz.views.printing import CACHED

WEIGHED = 12  # numbers of a sum by which its scale is judged
MOST_TYPED = 40  # decimals that are tried as the first number of a sum


class _Product(NamedTuple):
    """A number times its other factors, and perhaps times one sum, into which the number can go."""

    number: Fraction
    factors: tuple[Expr, ...]
    terms: tuple["_Product", ...] = ()


@lru_cache(maxsize=CACHED, typed=True)
def balanced(expr: Basic, typed: Typed) -> Basic:
    if not expr.args or isinstance(expr, Derivative) or _is_plain(expr):
        return expr
    if isinstance(expr, Relational) and expr.rhs == 0 and expr.lhs.is_Add:
        terms = _terms(expr.lhs, typed)
        return rebuilt(expr, (_sum(terms, 1 / _scales(terms, typed)[0], typed), S.Zero))
    if all(map(_is_monomial, Add.make_args(expr))):
        return expr
    if expr.is_Add or expr.is_Mul or _around_a_sum(expr):
        return _sum(_terms(expr, typed), ONE, typed)
    return rebuilt(expr, tuple(balanced(argument, typed) for argument in expr.args))


def _is_monomial(term: Basic) -> bool:
    """With no bracket for its number to move into."""
    first, *others = Mul.make_args(term)
    factors = others if first.is_Rational else [first, *others]
    return all(f.is_Symbol or (f.is_Pow and f.base.is_Symbol and f.exp.is_Integer) for f in factors)


def _is_plain(expr: Basic) -> bool:
    """It has no number but single digits, or it is a fit in floating point."""
    numbers = expr.atoms(Rational, Float)
    return any(c.is_Float for c in numbers) or all(max(abs(c.p), c.q) < 5 for c in numbers)


def _terms(expr: Expr, typed: Typed) -> tuple[_Product, ...]:
    return tuple(_product(term, typed) for term in Add.make_args(expr))


def _product(expr: Expr, typed: Typed) -> _Product:
    parts = list(factors_of(expr))
    front, parts = Mul(*filter(_is_numeral, parts)), [f for f in parts if not _is_numeral(f)]
    carrier = max((f for f in parts if f.is_Add), key=lambda f: len(f.atoms(Rational)), default=None)
    if carrier is not None:
        parts.remove(carrier)
    factors = []
    for part in parts:
        front, factor = _factor(front, part, typed)
        factors.append(factor)
    number, surd = front.as_coeff_Mul()
    return _Product(fraction(number), (surd, *factors), () if carrier is None else _terms(carrier, typed))


def _is_numeral(f: Expr) -> bool:
    return bool(f.is_Rational or (f.is_Pow and f.base.is_Integer and f.exp.is_Rational))


def _around_a_sum(expr: Basic) -> tuple[Expr, Rational] | None:
    """The sum, and the degree to which the expression is homogeneous in it."""
    if expr.is_Add:
        return expr, S.One
    if expr.is_Pow and expr.base.is_Add and expr.exp.is_Rational:
        return expr.base, expr.exp
    return (expr.args[0], S(int(expr.func is Abs))) if expr.func in (Abs, sign) and expr.args[0].is_Add else None


def _factor(front: Expr, factor: Expr, typed: Typed) -> tuple[Expr, Expr]:
    """A sum has the same scale wherever it stands, unless that would bring a new root of a number."""
    if not (found := _around_a_sum(factor)):
        return front, balanced(factor, typed)
    terms, degree = _terms(found[0], typed), found[1]
    for scale in _scales(terms, typed):
        moved = front * Rational(scale.numerator, scale.denominator) ** degree
        if moved.as_coeff_Mul()[1] in (1, front.as_coeff_Mul()[1]):
            break
    inner = _sum(terms, 1 / scale, typed)
    return moved, inner if factor.is_Add else rebuilt(factor, (inner, *factor.args[1:]))


def _numbers(terms: tuple[_Product, ...]) -> list[Fraction]:
    """The sizes of the first few coefficients, if all were multiplied out."""
    found = (abs(term.number) * c for term in terms[:WEIGHED] for c in _numbers(term.terms) or [ONE])
    return list(dict.fromkeys(filter(None, found)))[:WEIGHED]


def _scales(terms: tuple[_Product, ...], typed: Typed) -> list[Fraction]:
    """What to divide a sum by, the best first. Among equals it is left as it is."""
    numbers = _numbers(terms) or [ONE]
    own = (numbers[0] / d for d, _ in in_order(typed)[:MOST_TYPED])
    scales = [ONE, Fraction(10) ** magnitude(max(numbers)), *numbers]
    scales += (scale for scale in own if len(numbers) > 1 and numbers[1] / scale in typed)
    return sorted(dict.fromkeys(scales), key=lambda scale: sum(cost(c / scale, typed) for c in numbers))


def _sum(terms: tuple[_Product, ...], times: Fraction, typed: Typed) -> Expr:
    return Add(*(_written(term, term.number * times, typed) for term in terms))


def _written(product: _Product, number: Fraction, typed: Typed) -> Expr:
    factors = product.factors
    if product.terms and number:
        size, numbers = abs(number), _numbers(product.terms)
        scales = [ONE, 1 / size, 1 / (2 * size), 1 / quotient(size, typed)[0], _scales(product.terms, typed)[0]]
        scale = min(scales, key=lambda s: cost(size * s, typed) + sum(cost(c / s, typed) for c in numbers))
        if size * scale == 1 and all(f == 1 for f in factors):
            return _sum(product.terms, number, typed)
        number, factors = number * scale, (*factors, _sum(product.terms, 1 / scale, typed))
    front, rest = Rational(number.numerator, number.denominator), Mul(*factors)
    return Mul(front, rest, evaluate=False) if rest.is_Add and front != 1 else front * rest
