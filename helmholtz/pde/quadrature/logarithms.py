"""The logarithms and arctangents that an integral may need.

By Liouville's theorem they enter with constant coefficients, so their derivatives suffice to find out which are
needed, and only those are adjoined to the field.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import asin, atan, known_signum, local_power, local_sign, log, power
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.univariate import coefficients, degree, evaluate

HALF = fmpq(1, 2)


@dataclass(frozen=True)
class Transcendent:
    derivative: Element
    primitive: Callable[[], Element]


def candidates(f: Element, x: Symbol, tower: Sequence[Generator]) -> list[Transcendent]:
    """For the poles of f and of the derivatives of its generators, the preferred ones first."""
    field = f.field
    factors = {p: None for e in [f, *(g.differentiate(x) for g in tower)] for p in e.denominator}
    poles = [Element(field, p.poly) for p in factors if any(x in g.symbols for g in p.generators)]
    norms = [Element(field, polys[0]) for p in factors if (polys := p.rationalised())]
    poles += [p for norm in norms for p, _ in norm.factors()[1] if x in p.symbols and p not in poles]
    found = [_logarithm(p, x) for p in poles]
    found += _known_angles(f, x, poles)
    for p in poles:
        found += _of_polynomial(p, x)
        found += _of_trigonometric(p, x)
    roots = [g for g in tower if g.kind == "root" and g.degree == 2]
    for chosen in [*combinations(roots, 1), *combinations(roots, 2), *([roots] if len(roots) > 2 else [])]:
        found += _of_radical(field.product(g.element for g in chosen), x, poles)
    found += [_scaled(candidate, g.element) for g in tower if g.kind == "sign" for candidate in found]
    return [candidate for candidate in found if candidate.derivative]


def _scaled(candidate: Transcendent, constant: Element) -> Transcendent:
    return Transcendent(candidate.derivative * constant, lambda: candidate.primitive() * constant)


def real_log(p: Element, x: Symbol) -> Element:
    """log|p|, without the factors that are free of x."""
    return p.field.sum(log(q * (known_signum(q) or local_sign(q))) * k for q, k in p.factors()[1] if x in q.symbols)


def _logarithm(p: Element, x: Symbol) -> Transcendent:
    return Transcendent(p.diff(x) / p, lambda: real_log(p, x))


def _known_angles(f: Element, x: Symbol, poles: list[Element]) -> Iterator[Transcendent]:
    """Reusing atan(y/x) keeps atan(x/y), and the identity between the two, out of the field."""
    for g in list(f.field.ring.generators):
        if g.kind == "atan" and x in g.symbols and g.arguments[0].symbols <= f.symbols:
            rate = g.differentiate(x)
            if any(Element(f.field, p.poly) in poles for p in rate.denominator):
                yield Transcendent(rate, partial(f.field, g.element))


def square_root(square: Element) -> Element:
    """Either square root of a positive constant: square factors come out with no assumption on their signs."""
    outside = square.field.product(p ** (k // 2) for p, k in square.factors()[1])
    return outside * power(square / outside**2, HALF)


def _over_quadratic(s: Element, x: Symbol, c: Element, b: Element, a: Element) -> Iterator[Transcendent]:
    """The integral of ds/(a*s**2 + b*s + c)."""
    discriminant, slope = b**2 - 4 * a * c, 2 * a * s + b

    def primitive() -> Element:
        if local_sign(discriminant) < 0:
            root = square_root(-discriminant)
            return 2 * atan(slope / root) / root
        root = square_root(discriminant)
        return (real_log(slope - root, x) - real_log(slope + root, x)) / root

    if a and discriminant and (quadratic := evaluate([c, b, a], s)):
        yield Transcendent(s.diff(x) / quadratic, primitive)


def _sole_generator(p: Element, x: Symbol) -> Generator | None:
    moving = [g for g in p.generators if x in g.symbols]
    return moving[0] if len(moving) == 1 else None


def _of_polynomial(p: Element, x: Symbol) -> Iterator[Transcendent]:
    """For a polynomial in one generator: quadratics in a power of it, biquadratics and cubic binomials."""
    if not (y := _sole_generator(p, x)):
        return
    c, s = coefficients(p, y), y.element
    n, step = len(c) - 1, math.gcd(*(k for k in range(len(c)) if c[k]))
    if n % 2 == 0 and step % (n // 2) == 0:
        yield from _over_quadratic(s ** (n // 2), x, *c[:: n // 2])
    if n == 4 and step % 2 == 0:
        yield from _over_biquadratic(s, x, c[0] / c[4], c[2] / c[4])
    if n == step == 3:
        yield from _over_cubic(s, x, c[0] / c[3])


def _primitive_over_quadratic(s: Element, x: Symbol, c: Element, b: Element | int = 0) -> Element:
    return next(_over_quadratic(s, x, c, s.field(b), s.field.one)).primitive()


def _over_biquadratic(s: Element, x: Symbol, c: Element, b: Element) -> Iterator[Transcendent]:
    """The integrals of ds and s**2 ds over s**4 + b*s**2 + c."""

    def primitive(k: int) -> Element:
        if local_sign(b**2 - 4 * c) > 0:
            root = square_root(b**2 - 4 * c)
            low, high = ((-m) ** k * _primitive_over_quadratic(s, x, m) for m in ((b - root) / 2, (b + root) / 2))
            return (low - high) / root
        q = power(c, HALF)
        w = square_root(2 * q - b)  # the quartic is (s**2 + w*s + q)*(s**2 - w*s + q)
        angles = _primitive_over_quadratic(s, x, q, w) + _primitive_over_quadratic(s, x, q, -w)
        logs = (real_log(s**2 + w * s + q, x) - real_log(s**2 - w * s + q, x)) / w
        return (angles - logs) / 4 if k else (angles + logs) / (4 * q)

    rate = s.diff(x) / (s**4 + b * s**2 + c)
    yield Transcendent(rate, lambda: primitive(0))
    yield Transcendent(rate * s**2, lambda: primitive(1))


def _over_cubic(s: Element, x: Symbol, c: Element) -> Iterator[Transcendent]:
    """The integrals of ds and s ds over s**3 + c."""

    def primitive(k: int) -> Element:
        r = local_power(c, fmpq(1, 3)) * local_sign(c)
        logs = (real_log(s + r, x) - real_log(s**2 - r * s + r**2, x) / 2) / (3 * r)
        angle = _primitive_over_quadratic(s, x, r**2, -r) / 2
        return angle - logs if k else (angle + logs) / r

    rate = s.diff(x) / (s**3 + c)
    yield Transcendent(rate, lambda: primitive(0))
    yield Transcendent(rate * s, lambda: primitive(1))


def _of_trigonometric(p: Element, x: Symbol) -> Iterator[Transcendent]:
    """The substitutions cos, tan and the tangent of the half angle."""
    field = p.field
    moving = [g for g in p.generators if x in g.symbols]
    if any(g.kind not in ("sin", "cos") for g in moving) or len({g.sine for g in moving}) != 1:
        return
    pair = [moving[0].sine, moving[0].cosine]
    sin, cos = (g.element for g in pair)
    for q in (cos, sin, 1 + sin, 1 + cos):
        yield _logarithm(q, x)
    terms = p.collect(pair)
    one, s, c, ss, sc = (terms.get(key, field.zero) for key in [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1)])
    if set(terms) <= {(0, 0), (1, 0), (0, 1)}:
        yield from _over_quadratic(sin / (1 + cos), x, one + c, 2 * s, one - c)
    if set(terms) <= {(0, 0), (2, 0), (1, 1)}:
        yield from _over_quadratic(sin / cos, x, one, sc, one + ss)
    if set(terms) <= {(0, 0), (2, 0)}:
        yield from _over_quadratic(cos, x, one + ss, field.zero, -ss)


def _of_radical(r: Element, x: Symbol, poles: list[Element]) -> Iterator[Transcendent]:
    """For r, the square root of a linear or quadratic polynomial in a generator, a power of one, or a cosine."""
    field, square = r.field, r**2
    if not (y := _sole_generator(square, x)):
        return
    polys = [square, *(p for p in poles if _sole_generator(p, x) is y)]
    n = degree(square, y)
    for k in [n] if n % 2 else [n // 2, n]:
        yield from _of_quadratic_radical(y.element**k, r, x, *(_in_power(p, y, k) for p in polys))
    if y.kind == "sin":
        even = [_in_power(p, y, 2) for p in polys]
        in_cosine = ([c[0] + c[1], field.zero, -c[1]] if len(c) == 2 else [] for c in even)
        yield from _of_quadratic_radical(y.cosine.element, r, x, *in_cosine)


def _of_quadratic_radical(
    s: Element, r: Element, x: Symbol, c: list[Element], *poles: list[Element]
) -> Iterator[Transcendent]:
    """r**2 and the poles are given by their coefficients as polynomials in s."""
    zero, one = r.field.zero, r.field.one
    if len(c) == 3:
        yield _over_root(s, r, x, *c)
    for p in [[zero, one], *poles]:
        if len(p) == len(c) == 2:
            yield from _over_quadratic(r, x, -evaluate(c, -p[0] / p[1]), zero, one)
        elif len(p) == 2 and len(c) == 3:
            yield from _over_linear_and_root(s, r, x, c, -p[0] / p[1])
        elif len(p) == len(c) == 3 and c[1] * p[2] == p[1] * c[2] and (gap := c[0] - p[0] * c[2] / p[2]):
            yield from _over_quadratic(r, x, -gap, zero, one)
            yield from _over_quadratic((2 * p[2] * s + p[1]) / r, x, 4 * p[0] * p[2] - p[1] ** 2, zero, gap)


def _in_power(p: Element, y: Generator, k: int) -> list[Element]:
    """The coefficients of p as a polynomial in y**k; none if it is not one."""
    c = coefficients(p, y)
    return [] if any(c[j] for j in range(len(c)) if j % k) else c[::k]


def _over_root(s: Element, r: Element, x: Symbol, c: Element, b: Element, a: Element) -> Transcendent:
    """The integral of ds/r, where r**2 = a*s**2 + b*s + c."""

    def primitive() -> Element:
        if local_sign(a) > 0:
            root = square_root(a)
            return real_log(2 * a * s + b + 2 * root * r, x) / root
        root = square_root(-a)
        angle = asin(-(2 * a * s + b) / square_root(b**2 - 4 * a * c)) / root
        return angle * (s.diff(x) / r / angle.diff(x))  # a sign, which may change from side to side

    return Transcendent(s.diff(x) / r, primitive)


def _over_linear_and_root(s: Element, r: Element, x: Symbol, c: list[Element], pole: Element) -> Iterator[Transcendent]:
    """The integral of ds/((s - pole)*r), which 1/(s - pole) turns into that of `_over_root`."""
    if value := evaluate(c, pole):
        w = 1 / (s - pole)
        yield _over_root(w, r * w, x, c[2], 2 * c[2] * pole + c[1], value)
