"""Elements read as polynomials or rational functions of one generator."""

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Factor, Generator


def degree(x: Element, y: Generator) -> int:
    """That of the numerator."""
    return int(x.numerator.degrees()[x.field.ring.slot(y)])


def coefficients(x: Element, y: Generator) -> list[Element]:
    """Those of the numerator, lowest power first, each over the denominator."""
    by_power = x.collect([y])
    return [by_power.get((k,), x.field.zero) for k in range(degree(x, y) + 1)]


def evaluate(coefficients: list[Element], at: Element) -> Element:
    value = at.field.zero
    for c in reversed(coefficients):
        value = value * at + c
    return value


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
