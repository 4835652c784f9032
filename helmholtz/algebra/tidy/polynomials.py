"""Polynomials as FLINT holds them. Nothing here tells the ring of a new factor, which would slow its later work."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

from flint import fmpq, fmpq_mpoly

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator

Monomial = tuple[tuple[Generator, int], ...]  # oldest generator first
Factors = list[tuple[Element, int]]


def monomials(x: Element) -> list[tuple[Monomial, fmpq]]:
    """The terms of the numerator."""
    slots = [(g, x.field.ring.slot(g)) for g in x.generators]
    return [(tuple([(g, int(m[i])) for g, i in slots if m[i]]), c) for m, c in x.numerator.terms()]


def reduced(x: Element, poly: fmpq_mpoly) -> Element:
    """A polynomial of the field of x as an element."""
    return Element(x.field, x.field.ring.reduce(poly))


def over(x: Element, poly: fmpq_mpoly) -> Element:
    """A polynomial over the denominator of x."""
    return Element.quotient(x.field, x.field.ring.reduce(poly), x.denominator)


def below(x: Element) -> Factors:
    return [(Element(x.field, factor.poly), -k) for factor, k in x.denominator.items()]


def spellings(x: Element) -> Iterator[Element]:
    """x as stored, with squared sines; then, unreduced, with squared cosines or homogeneous in both."""
    yield x
    ring = x.field.ring
    sines = [g for g in x.generators if g.kind == "sin" and x.numerator.degrees()[ring.slot(g)] > 1]
    seen = [x.numerator]
    for chosen in [*([g] for g in sines[:3]), *([sines] if len(sines) > 1 else [])]:
        for respell in (_with_cosines, _homogeneous):
            poly = reduce(respell, chosen, x.numerator)
            if len(poly) <= len(x.numerator) + 1 and poly not in seen:
                seen.append(poly)
                yield Element(x.field, poly, x.denominator)


def _with_cosines(poly: fmpq_mpoly, sine: Generator) -> fmpq_mpoly:
    ring, s = sine.element.field.ring, sine.element.numerator
    square = 1 - sine.cosine.element.numerator**2
    return sum(part * square ** (k // 2) * s ** (k % 2) for (k,), part in ring.collect(poly, [sine]).items())


def _homogeneous(poly: fmpq_mpoly, sine: Generator) -> fmpq_mpoly:
    s, c = sine.element.numerator, sine.cosine.element.numerator
    parts = sine.element.field.ring.collect(poly, [sine, sine.cosine])
    top = max(map(sum, parts))
    return sum(part * s**i * c**j * (s**2 + c**2) ** ((top - i - j) // 2) for (i, j), part in parts.items())


def rejoined(factors: Sequence[tuple[Element, int]]) -> Factors:
    """With (c - u)*(c + u) and the like multiplied out: sums whose product has no more terms than the longer."""
    for (i, (p, k)), (j, (q, n)) in combinations(enumerate(factors), 2):
        short, long = sorted((len(p.numerator), len(q.numerator)))
        if k == n and short > 1 and long < 8 and len((product := p * q).numerator) <= long:
            return rejoined([(product, k), *(f for place, f in enumerate(factors) if place not in (i, j))])
    return list(factors)


def is_separable(p: Element) -> bool:
    """Whether the field can find p again as a factor of a product, which the relations of roots and angles prevent."""
    return not any(g.degree or g.kind == "sin" for g in p.generators)
