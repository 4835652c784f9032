"""`abs` and `sign`, kept exact on both sides: sign(f) is a generator whose square is 1 and whose derivative is 0.

An identity between such elements holds on both sides of every wall f = 0. The ring has zero divisors, such as
1 + sign(f), so that a non-zero element may vanish on one side: these generators always carry a doubt.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product

import sympy as sp
from flint import arb

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator, is_plainly_positive, known_signum, local_sign, sign
from helmholtz.algebra.reasons import Suspicion
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.univariate import coefficients, degree, remainder
from helmholtz.errors import Undecided

MOST_WALLS = 8  # whose 2**n sides are gone through one by one


def signum(x: Element) -> Element:
    """A product of generators, one for each factor that takes both signs in the user's region."""
    if not x:
        return x
    number, factors = x.factors()
    return x.field.product(_signum_of_factor(f) for f, k in factors if k % 2) * (1 if number > 0 else -1)


def absolute(x: Element) -> Element:
    return x * signum(x)


def is_absolute_value(x: Element) -> bool:
    return any(g.kind == "sign" and x == g.element * g.arguments[0] for g in x.generators)


def even_parts(x: Element) -> list[tuple[Element, int]]:
    """Powers whose product is x, with each even power of a variable factor as one of its absolute value."""
    even = [(f, k) for f, k in x.factors()[1] if k % 2 == 0 and f.symbols & x.field.variables] if x else []
    parts = [(size, k) for f, k in even if kinks([size := absolute(f)])]
    return [(x / x.field.product(f**k for f, k in parts), 1), *parts] if parts else [(x, 1)]


def where_nonzero(x: Element) -> tuple[Element, Element]:
    """(e, r) with x = e*r where x >= 0. The switch e is 0 on a side where x vanishes, as max(f, 0) does, or else 1."""
    field = x.field
    number, factors = x.factors() if kinks([x]) and x else (1, [])
    switches = [(f, k) for f, k in factors if all(g.kind == "sign" for g in f.generators)]
    switch = field.product(f**k for f, k in switches)
    height = (switch * switch).numerator.leading_coefficient() / switch.numerator.leading_coefficient()
    if not field.ring.vanishes_on_a_side(switch.numerator) or switch * switch != switch * height:
        return field.one, x
    sizes = ((f * (known_signum(f) or 1)) ** k for f, k in factors if (f, k) not in switches)
    rest = field.product(sizes) * number * height
    return switch / height, rest * local_sign(rest)


def kinks(elements: Iterable[Element]) -> list[Generator]:
    """The signs that these elements hold, at any depth."""
    return [g for g in closure(g for x in elements if x.field.ring.kinks for g in x.generators) if g.kind == "sign"]


def sides(elements: Iterable[Element]) -> Iterator[dict[Generator, int]]:
    """Every choice of the signs that these elements hold, the impossible ones too."""
    if len(signs := kinks(elements)) > MOST_WALLS:
        raise Undecided(f"there are more than {MOST_WALLS} different arguments of abs and sign")
    return (dict(zip(signs, values)) for values in product((1, -1), repeat=len(signs)))


def jumps(elements: Iterable[Element]) -> list[Element]:
    """The walls across which these elements were not shown to be continuous."""
    if not (signs := kinks(elements := list(elements))):
        return []
    inner = closure(g for x in elements for g in x.generators)
    parts = [*elements, *(a for g in inner if not _smooths(g) for a in g.arguments)]
    moving = [g for g in signs if g.symbols & g.element.field.variables]
    return [g.arguments[0] for g in moving if not all(_is_continuous(x, g) for x in parts if g in x.generators)]


def has_step(x: Element, wall: Element) -> bool:
    """Whether it was shown to jump there, which `jumps` only fails to rule out."""
    g = next(g for g in kinks([x]) if g.arguments[0] == wall)
    is_nested = any(g in kinks(h.arguments) for h in x.generators)
    return not is_nested and any(step(x, g, y) for y in g.symbols)


def step(x: Element, g: Generator, y: sp.Symbol) -> Element | None:
    """Half of what x gains in crossing the wall of g, if that wall can be solved for y and x is finite on it."""
    wall, field = g.arguments[0], x.field
    with suppress(ZeroDivisionError, Undecided), field.tentatively():
        if y not in (root := field(y) - wall / wall.diff(y)).symbols:
            return _odd_part(x, g).subs({y: root})
    return None


def reduced_step(x: Element, g: Generator, y: sp.Symbol) -> Element | None:
    """The same, or else a remainder modulo the wall. That equals it on the wall, but may vanish there unseen."""
    if (exact := step(x, g, y)) is not None:
        return exact
    wall, odd, field = g.arguments[0], _odd_part(x, g), x.field
    with suppress(ZeroDivisionError, Undecided):
        moduli = [(wall, field.generator(y))]
        for root in [h for h in wall.generators if h.kind == "root" and y in h.symbols and degree(wall, h) == 1][:1]:
            low, high = coefficients(wall, root)
            moduli = [(wall, root), (root.arguments[0] - (-low / high) ** root.degree, field.generator(y))]
        for modulus, generator in moduli:
            below = (remainder(Element(field, f.poly), modulus, generator) ** -k for f, k in odd.denominator.items())
            odd = remainder(Element(field, odd.numerator), modulus, generator) * field.product(below)
        return odd
    return None


def _odd_part(x: Element, g: Generator) -> Element:
    """The b of x = a + b*sign(f), where generators such as sqrt(abs(f)) count as free of the sign."""
    field, slot = x.field, x.field.ring.slot(g)

    def side(value: int) -> Element:
        below = (Element(field, f.poly.subs({slot: value})) ** -k for f, k in x.denominator.items())
        return Element(field, x.numerator.subs({slot: value})) * field.product(below)

    return (side(1) - side(-1)) / 2


def _smooths(g: Generator) -> bool:
    """Whether it is an integral that runs across every wall of its integrand, and so has no jump there."""
    return g.kind == "integral" and all(g.arguments[1].symbols <= wall.symbols for wall in kinks(g.arguments))


def _is_continuous(x: Element, g: Generator) -> bool:
    odd = _odd_part(x, g)
    if not odd or any(g.arguments[0] in (f, -f) for f, _ in odd.factors()[1]):
        return True  # or it has a pole on the wall, which then is no part of the region
    return any(reduced_step(x, g, y) == 0 for y in sorted(g.symbols, key=str))


def _signum_of_factor(f: Element) -> Element:
    field, inner = f.field, as_generator(f)
    if inner and inner.kind == "sign":
        return f
    if known := known_signum(f):
        return known
    if not f.symbols or is_plainly_positive(f) or is_plainly_positive(-f):
        return field(local_sign(f))
    if f.expr().could_extract_minus_sign():
        return -_signum_of_factor(-f)
    if not field.anchor.allows(-local_sign(f) * f.expr(), *(x.expr() for x in field.signs)):
        return field(sign(f))  # the search may have missed the other side, so this one is recorded
    return field.adjoin(
        "sign",
        sp.sign(f.expr(), evaluate=False),
        (f,),
        lambda: arb(local_sign(f)),
        lambda _: field.zero,
        lambda values: signum(f.subs(values)),
        degree=2,
        radicand=field.one,
        doubt=Suspicion.SIDES,
    )
