"""Exponentials, logarithms, powers and angles of elements, written with as few new generators as will do.

Arguments are split into terms, and radicands into irreducible factors, so that exp(x + y) and exp(x)*exp(y),
or sqrt(4 + 4*x**2) and 2*sqrt(1 + x**2), become the same element. Signs are those at the field's real point.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import arb, fmpq, fmpz

from helmholtz.algebra.element import Element, expand_powers, rational
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.algebra.ring import Generator, Kind
from helmholtz.errors import InputError, Undecided

if TYPE_CHECKING:
    from helmholtz.algebra.field import Field

LARGEST_MULTIPLE = 24  # sin(n*x) beyond this gets its own generator: expanding it would swamp everything
HIGHEST_ROOT = 10**6  # of an exponential; beyond it, as for the ratio of two floats, it gets its own generator
MOST_NONLINEAR = 2  # terms of an angle, beyond which it stays whole: each term doubles the products
FACTORED_BITS = 128  # of a number under a root or a logarithm
MOST_TERMS = 2_000_000  # of an expanded power


def sign(x: Element) -> int:
    """The sign at the real point. The field records it as part of the region where results hold."""
    if not x:
        return 0
    result = local_sign(x)
    if (positive := x * result) not in x.field.signs and not is_plainly_positive(positive):
        x.field.signs.append(positive)
    return result


def local_sign(x: Element) -> int:
    if (value := x.value()) > 0 or value < 0:
        return 1 if value > 0 else -1
    raise Undecided(Stuck(Obstacle.SIGN, x.expr()))


def is_plainly_positive(x: Element) -> bool:
    """Whether it is a quotient of sums of squares, exponentials, roots and absolute values, or a positive number."""
    polys = [x.numerator, *(f.poly for f, k in x.denominator.items() if k % 2)]
    squares = all(min(p.coeffs()) > 0 and not odd_powers(Element(x.field, p)) for p in polys)
    return squares or (not x.symbols and local_sign(x) > 0)


def never_vanishes(x: Element, symbols: Collection[sp.Symbol]) -> bool:
    """Whether it is plainly positive, with a term that holds these symbols in exponentials alone."""
    return is_plainly_positive(x) and any(
        all(g.kind == "exp" or g.symbols.isdisjoint(symbols) for g in term.generators) for term in x.terms()
    )


def odd_powers(p: Element) -> set[Generator]:
    """The generators that can make a term of this polynomial negative. sign(x) counts as x."""
    inner = {g: as_generator(g.arguments[0]) or g for g in p.generators if g.kind == "sign"}
    odd = set[Generator]()
    for monomial, _ in p.field.ring.terms(p.numerator):
        held = [inner.get(g, g) for g, k in monomial if k % 2]
        odd.update(g for g in held if held.count(g) % 2)
    return {g for g in odd if g.kind not in ("exp", "root", "constant")}


def known_signum(f: Element) -> Element | None:
    """The sign of an irreducible polynomial, if the field has that generator."""
    return next((g.element * s for g in f.field.ring.kinks for s in (1, -1) if g.arguments[0] == f * s), None)


def exp(x: Element) -> Element:
    return x.field.product(_exp_of_term(multiple, term) for multiple, term in _terms(x))


def log(x: Element) -> Element:
    return x.field.sum(_log_of_factor(factor) * k for factor, k in _positive_factors(x))


def power(x: Element, exponent: Element | fmpq) -> Element:
    exponent = x.field(exponent)
    if (q := exponent.number) is None:
        return exp(exponent * log(x))
    if q.q == 1:
        _check_size(x, int(q.p))
        return x ** int(q.p)
    if not x:
        return x if q > 0 else 1 / x
    return x.field.product(_power_of_factor(factor, q * k) for factor, k in _positive_factors(x))


def local_power(x: Element, exponent: fmpq) -> Element:
    """That of x or of -x, whichever is positive at the real point."""
    return power(x * local_sign(x), exponent)


def cos_sin(x: Element) -> tuple[Element, Element]:
    c, s = x.field.one, x.field.zero
    terms = list(_terms(x))
    if sum(_is_nonlinear(term) for _, term in terms) > MOST_NONLINEAR:
        terms = [(multiple := x.numerator.leading_coefficient(), x / multiple)]
    for multiple, term in _in_basic_angles(x.field, terms):
        c1, s1, count = _basic_angle(multiple, term)
        for _ in range(abs(count)):
            c, s = (c * c1 - s * s1, s * c1 + c * s1) if count > 0 else (c * c1 + s * s1, s * c1 - c * s1)
    return c, s


def atan(x: Element, expr: sp.Expr | None = None, domain: tuple[Element, ...] = ()) -> Element:
    if not x:
        return x
    if known := _find(x.field, "atan", x):
        return known.element
    if known := _find(x.field, "atan", -x):
        return -known.element
    expr = sp.atan(x.expr()) if expr is None else expr
    if not expr.has(sp.atan, sp.asin):
        return x.field(expr)
    return _adjoin("atan", expr, x, arb.atan, lambda _: 1 / (1 + x**2), atan, domain=domain)


def asin(x: Element) -> Element:
    cosine = power(1 - x**2, fmpq(1, 2))
    return atan(x / cosine, sp.asin(x.expr()), tuple(f for f, _ in _positive_factors(1 - x**2)))


def pi(field: Field) -> Element:
    known = next((g.element for g in field.ring.generators if g.expr is sp.pi), None)
    return known or field.adjoin("constant", sp.pi, (), arb.pi, lambda _: field.zero, lambda _: pi(field))


def as_generator(x: Element) -> Generator | None:
    return x.generators[0] if len(x.generators) == 1 and x == x.generators[0].element else None


def _adjoin(
    kind: Kind,
    expr: sp.Expr,
    x: Element,
    value: Callable[[arb], arb],
    slope: Callable[[Element], Element],
    apply: Callable[[Element], Element],
    **details: Any,
) -> Element:
    """The generator y = apply(x), whose derivative by x is slope(y)."""
    y: Element = x.field.adjoin(
        kind,
        expr,
        (x,),
        lambda: value(x.value()),
        lambda symbol: slope(y) * x.diff(symbol),
        lambda values: apply(x.subs(values)),
        **details,
    )
    return y


def _find(field: Field, kind: Kind, x: Element) -> Generator | None:
    return next((g for g in field.ring.applied_to(kind, x) if g.arguments[0] == x), None)


def _terms(x: Element) -> Iterator[tuple[fmpq, Element]]:
    """x as a sum of rational multiples of monic terms, its polynomial part apart from the rest.

    Those with the sign of a sum stay together: abs(x - y) is continuous, and x*sign(x - y) is not.
    """
    whole, rest = divmod(x.numerator, expand_powers(x.field, x.denominator))
    parts = Element(x.field, x.field.ring.reduce(whole)), Element(x.field, x.field.ring.reduce(rest), x.denominator)
    apart, together = list[Element](), dict[frozenset[Generator], Element]()
    for term in [*parts[0].terms(), *parts[1].terms()]:
        if signs := frozenset(g for g in term.generators if g.kind == "sign" and len(g.arguments[0].numerator) > 1):
            together[signs] = together.get(signs, x.field.zero) + term
        else:
            apart.append(term)
    for term in [*apart, *filter(None, together.values())]:
        multiple = term.numerator.leading_coefficient()
        yield multiple, term / multiple


def _in_basic_angles(field: Field, terms: list[tuple[fmpq, Element]]) -> Iterator[tuple[fmpq, Element]]:
    multiples = {}
    for multiple, term in terms:
        if field.angles.shares and (g := as_generator(term)) and g.expr in field.angles.shares:
            multiples[g.expr] = multiple
        else:
            yield multiple, term
    for multiple, parts in field.angles.parts(multiples):
        angle = field.sum(field(x) * k for x, k in parts.items())
        yield multiple * (leading := angle.numerator.leading_coefficient()), angle / leading


def _is_nonlinear(term: Element) -> bool:
    moving = [g for g in term.generators if not g.symbols.isdisjoint(term.field.variables)]
    return sum(max(term.collect(moving))) > 1


def _family(kind: Kind, multiple: fmpq, term: Element) -> tuple[fmpq, list[tuple[fmpq, Generator]]]:
    """The unit in which `term` is counted, and the generators of this kind at its multiples."""
    field, key = term.field, (kind, term.expr())
    old = field.units.get(key, abs(multiple))
    field.units[key] = unit = fmpq((old.p * multiple.q).gcd(multiple.p * old.q), old.q * multiple.q)
    field.refined |= unit != old
    same = (g for g in field.ring.applied_to(kind, term) if g.arguments[0].generators == term.generators)
    ratios = [(g.arguments[0].numerator.leading_coefficient(), g) for g in same]
    return unit, [(ratio, g) for ratio, g in ratios if g.arguments[0] == term * ratio]


def _exp_of_term(multiple: fmpq, term: Element) -> Element:
    if (inner := as_generator(term)) and inner.kind == "log":
        return _power_of_factor(inner.arguments[0], multiple)
    unit, family = _family("exp", multiple, term)
    for ratio, g in family:
        if (multiple / ratio).q <= HIGHEST_ROOT:
            return _root_power(g.element, multiple / ratio)
    unit = abs(multiple) if family else unit
    x = term * unit
    expr = sp.exp(x.expr())
    for g in term.generators:
        if g.kind == "log" and g not in (exponent := x / g.element).generators:
            expr = g.arguments[0].expr() ** exponent.expr()
    return _root_power(_adjoin("exp", expr, x, arb.exp, lambda y: y, exp), multiple / unit)


def _positive_factors(x: Element) -> list[tuple[Element, int]]:
    """Powers of primes, of irreducible polynomials and of their absolute values, whose product is x.

    Each is positive at the real point, and the field records that.
    """
    if not x:
        raise ZeroDivisionError
    number, factors = x.factors()
    if number * math.prod(local_sign(f) for f, k in factors if k % 2) < 0:
        raise Undecided(Stuck(Obstacle.NEGATIVE, x.expr()))
    if max(number.p.bit_length(), number.q.bit_length()) > FACTORED_BITS:
        raise Undecided(f"the number {number} under a root or logarithm is too large to factor")
    primes = [*abs(number.p).factor(), *((p, -k) for p, k in fmpz(number.q).factor())]
    return [*((x.field(int(p)), int(k)) for p, k in primes), *_made_positive(factors)]


def _made_positive(factors: list[tuple[Element, int]]) -> Iterator[tuple[Element, int]]:
    """Each factor f as abs(f) where sign(f) stands beside it or is not needed, and otherwise as f or -f."""
    signs = {g: k % 2 for f, k in factors if (g := as_generator(f)) and g.kind == "sign"}
    for f, k in factors:
        if as_generator(f) in signs:
            continue
        signum = known_signum(f)
        if signum and signs.get(signum.generators[0], 0) == k % 2:
            signs[signum.generators[0]] = 0
            yield f * signum, k
        else:
            yield f * sign(f), k
    for g in filter(signs.get, signs):
        sign(g.arguments[0])


def _log_of_factor(x: Element) -> Element:
    inner = as_generator(x)
    if inner and inner.kind == "exp":
        return inner.arguments[0]
    if inner and inner.kind == "root":
        return log(inner.arguments[0]) / inner.degree
    if known := _find(x.field, "log", x):
        return known.element
    return _adjoin("log", sp.log(x.expr(), evaluate=not x.symbols), x, arb.log, lambda _: 1 / x, log, domain=(x,))


def _power_of_factor(x: Element, exponent: fmpq) -> Element:
    inner = as_generator(x)
    if inner and inner.kind == "exp":
        return exp(inner.arguments[0] * exponent)
    if inner and inner.kind == "root":
        return _power_of_factor(inner.arguments[0], exponent / inner.degree)
    return _root_power(x, exponent)


def _root_power(x: Element, exponent: fmpq) -> Element:
    """x**exponent, where x is irreducible. Its roots form one tower: a fourth root is a root of its square root."""
    if exponent.q == 1:
        return x ** int(exponent.p)
    if known := _find(x.field, "root", x):
        return _root_power(known.element, exponent * known.degree)
    degree, inner = int(exponent.q), as_generator(x)
    if inner and inner.kind in ("exp", "root") and x.symbols:
        base, old = x.expr().as_base_exp()
        expr = base ** (old / degree)
    else:
        expr = x.expr() ** sp.Rational(1, degree)
    root = _adjoin(
        "root",
        expr,
        x,
        lambda value: value.root(degree),
        lambda y: y / (x * degree),
        lambda base: power(base, fmpq(1, degree)),
        degree=degree,
        radicand=x,
        domain=(x,),
    )
    whole, part = divmod(int(exponent.p), degree)
    return x**whole * root**part


def _basic_angle(multiple: fmpq, term: Element) -> tuple[Element, Element, int]:
    """cos(a), sin(a) and an integer n with n*a = multiple*term."""
    field, inner = term.field, as_generator(term)
    if inner and inner.expr is sp.pi and 12 % multiple.q == 0:
        return field(sp.cos(rational(multiple) * sp.pi)), field(sp.sin(rational(multiple) * sp.pi)), 1
    if inner and inner.kind == "atan" and multiple.q == 1 and abs(multiple) <= LARGEST_MULTIPLE:
        cosine = power(1 + inner.arguments[0] ** 2, fmpq(-1, 2))
        return cosine, cosine * inner.arguments[0], int(multiple.p)
    unit, family = _family("sin", multiple, term)
    for ratio, g in family:
        if (count := multiple / ratio).q == 1 and abs(count) <= LARGEST_MULTIPLE:
            return g.cosine.element, g.element, int(count.p)
    if family or abs(multiple) > unit * LARGEST_MULTIPLE:
        unit = abs(multiple)
    x = term * unit
    angle = x.expr()
    sine = _adjoin("sin", sp.sin(angle, evaluate=False), x, arb.sin, lambda _: cosine, lambda a: cos_sin(a)[1])
    cosine = _adjoin(
        "cos",
        sp.cos(angle, evaluate=False),
        x,
        arb.cos,
        lambda _: -sine,
        lambda a: cos_sin(a)[0],
        degree=2,
        radicand=1 - sine**2,
    )
    return cosine, sine, int((multiple / unit).p)


def _check_size(x: Element, n: int) -> None:
    terms, width = len(x.numerator), len(x.generators)
    if n > 1 and terms > 1:
        degree = n * int(x.numerator.total_degree())
        if min(math.comb(n + terms - 1, n), math.comb(degree + width, width)) > MOST_TERMS:
            raise InputError(f"a power is too large: expanded, it could pass the limit of {MOST_TERMS} terms")
