"""Elements read as polynomials or rational functions of one generator, or of a few symbols."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq_poly
from sympy import Symbol

from helmholtz.algebra.element import Element, expand_powers
from helmholtz.algebra.ring import Factor, Generator

HIGHEST_SOLVED = 100  # degree of a polynomial whose roots are isolated


def degree(x: Element, y: Generator) -> int:
    """That of the numerator."""
    return int(x.numerator.degrees()[x.field.ring.slot(y)])


def coefficients(x: Element, y: Generator) -> list[Element]:
    """Those of the numerator, lowest power first, each over the denominator."""
    by_power = x.collect([y])
    return [by_power.get((k,), x.field.zero) for k in range(degree(x, y) + 1)]


def is_rootless(x: Element) -> bool:
    """Whether it is a polynomial in one generator, such as 1 - exp(t) + exp(2*t), that is positive for real values."""
    if x.denominator or len(x.generators) != 1:
        return False
    deflated = Element(x.field, x.numerator.deflation()[0])  # p(y) for p(y**k), whose real roots give some of p
    poly = fmpq_poly([c.number for c in coefficients(deflated, x.generators[0])])
    if poly.degree() > HIGHEST_SOLVED:
        return bool(poly.numer().is_cyclotomic())  # the factors of exp(1001*t) + 1
    return poly[0] > 0 and not any(root.imag.contains(0) for root, _ in poly.complex_roots())


def evaluate(coefficients: list[Element], at: Element) -> Element:
    value = at.field.zero
    for c in reversed(coefficients):
        value = value * at + c
    return value


def remainder(p: Element, modulus: Element, y: Generator) -> Element:
    """Of polynomials in y. A modulus that is free of y leaves p as it is."""
    terms, n, (*lower, leading) = coefficients(p, y), degree(modulus, y), coefficients(modulus, y)
    while len(terms) > n > 0:
        top = terms.pop() / leading
        terms[-n:] = [c - top * m for c, m in zip(terms[-n:], lower)]
    return p.field.dot((c, y.element**k) for k, c in enumerate(terms))


def linear_poles(x: Element, y: Generator) -> tuple[list[tuple[Element, Element, int]], Element]:
    """The partial fractions c/p**k of x whose p is linear in y and whose c is free of it, as (c, p, k); and the rest.

    No algebraic generator of x may be defined in terms of y.
    """
    field, poles = x.field, []
    for factor in list(x.denominator):
        p = Element(field, factor.poly)
        if degree(p, y) != 1 or factor.algebraic:
            continue
        low, high = coefficients(p, y)
        while k := x.denominator.get(factor, 0):
            c = _residue(x, factor, y, -low / high)
            poles.append((c, p, k))
            x -= c * Element(field, field.one.numerator, {factor: k})
    return poles, x


def _residue(x: Element, factor: Factor, y: Generator, root: Element) -> Element:
    value = evaluate(coefficients(Element(x.field, x.numerator), y), root)
    for other, k in x.denominator.items():
        if other is not factor:
            value *= evaluate(coefficients(Element(x.field, other.poly), y), root) ** -k
    return value


def completed_square(f: Element, x: Symbol) -> tuple[Element, Element, Element] | None:
    """(a, centre, square) with f = a ((x - centre)^2 - square), if f is quadratic in x."""
    a = f.diff(x).diff(x) / 2
    if not a or a.depends_on(x):
        return None
    shift = f.diff(x) / (2 * a)
    return a, f.field(x) - shift, shift**2 - f / a


def homogeneous_part(f: Element, u: Sequence[Symbol], degree: int) -> Element:
    """The terms of this degree in the part of f that is a polynomial in u. It is linear in f."""
    field = f.field
    below = {p: k for p, k in f.denominator.items() if any(not g.symbols.isdisjoint(u) for g in p.generators)}
    if below:
        whole = field.ring.reduce(divmod(f.numerator, expand_powers(field, below))[0])
        f = Element.quotient(field, whole, {p: k for p, k in f.denominator.items() if p not in below})
    moving = [g for g in f.generators if not g.symbols.isdisjoint(u)]
    weights = [1 if g.kind == "symbol" else degree + 1 for g in moving]
    kept = ((key, c) for key, c in f.collect(moving).items() if np.dot(key, weights) == degree)
    return field.dot((field.monomial(moving, key), c) for key, c in kept)
