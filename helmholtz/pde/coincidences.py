"""Where functions with an unknown inside cease to be independent: powers, exponentials, sines, cosines and roots.

Too many values are no harm, since each is examined in its turn.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from flint import fmpq

from helmholtz.algebra.element import Element
from helmholtz.algebra.locus import ParameterSpace
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.algebra.ring import Generator
from helmholtz.errors import TooLarge, Undecided

Terms = dict[tuple[int, ...], Element]  # of a polynomial in the moving generators
MOST_RESONANCES = 2000  # of the frequencies in one pivot


def is_tame(space: ParameterSpace, g: Generator) -> bool:
    """P^a, exp(a P), sin(a P) and cos(a P) for a known polynomial P; or the root of any polynomial."""
    variables = space.field.variables
    if g.kind != "root" and (g.kind not in ("exp", "sin", "cos") or g.symbols.isdisjoint(variables)):
        return False
    argument = g.arguments[0]
    inside = [h for h in argument.generators if not h.symbols.isdisjoint(variables)]
    if any(h in inside for f in argument.denominator for h in f.generators) or any(
        map(space.hides, argument.generators)
    ):
        return False
    return _base(g) is not None or all(h.kind == "symbol" for h in inside)


def norm(x: Element, root: Generator) -> Element:
    """A polynomial without the root, that vanishes wherever this one does."""
    assert root.radicand is not None
    field, relation = x.field, root.element.numerator**root.degree - root.radicand.numerator
    return Element(field, field.ring.reduce(x.numerator.resultant(relation, field.ring.slot(root))))


def coincidences(space: ParameterSpace, moving: Sequence[Generator], terms: Terms) -> Iterator[list[Element]]:
    """Systems of equations, one of which holds wherever the terms cancel although their coefficients do not vanish."""
    hidden = list(filter(space.hides, moving))
    powers = [g for g in hidden if (base := _base(g)) is not None and len(base.generators) + base.size > 2]
    waves = [g for g in hidden if g.kind in ("sin", "cos")]
    if (powers and not all(_base(g) == _base(powers[0]) for g in hidden)) or (waves and waves != hidden):
        raise Undecided(Stuck(Obstacle.SPECIAL_VALUES, (powers or waves)[0].expr))
    if powers:
        yield from _of_powers(space, moving, terms, powers)
    elif waves:
        yield from _of_frequencies(space, moving, terms)
    elif hidden:
        yield from _of_monomials(space, moving, terms)


def _base(g: Generator) -> Element | None:
    """The P of P^a."""
    argument, variables = g.arguments[0], g.element.field.variables
    inside = [h for h in argument.generators if not h.symbols.isdisjoint(variables)]
    if g.kind != "exp" or [h.kind for h in inside] != ["log"] or set(argument.collect(inside)) != {(1,)}:
        return None
    base = inside[0].arguments[0]
    return base if all(h.kind == "symbol" for h in base.generators) else None


def _of_monomials(space: ParameterSpace, moving: Sequence[Generator], terms: Terms) -> Iterator[list[Element]]:
    """Products of x^a and exp(a P) are independent, unless the quotient of two is constant."""
    field, powers = space.field, [k for k, g in enumerate(moving) if space.hides(g)]
    lasting = [m for m, c in terms.items() if not space.occurs_in(c)]
    pairs = [(lasting[0], m) for m in terms] if lasting else combinations(terms, 2)
    variables = sorted(field.variables & {x for g in moving for x in g.symbols}, key=str)
    rates = [[g.element.diff(x) / g.element for g in moving] for x in variables]
    for step in dict.fromkeys(tuple(a - b for a, b in zip(*pair)) for pair in pairs):
        if any(step[k] for k in powers):
            yield [c for row in rates for c in space.coefficients(field.sum(r * k for r, k in zip(row, step)))]


def _of_powers(
    space: ParameterSpace, moving: Sequence[Generator], terms: Terms, powers: Sequence[Generator]
) -> Iterator[list[Element]]:
    """In a sum of C_k P^e_k that vanishes, two terms vanish to the same order where P does."""
    field, base, places = space.field, _base(powers[0]), [moving.index(g) for g in powers]
    assert base is not None
    logarithm = next(h for h in powers[0].arguments[0].generators if h.kind == "log" and h.arguments[0] == base)
    exponents = [g.arguments[0] / logarithm.element for g in powers]
    held = [
        k for k, g in enumerate(moving) if g not in powers and not g.symbols.isdisjoint(base.symbols & field.variables)
    ]
    if others := [moving[k] for k in held if moving[k].kind != "symbol" and moving[k].radicand != base]:
        raise Undecided(Stuck(Obstacle.SPECIAL_VALUES, others[0].expr))
    sheets = math.prod(moving[k].degree or 1 for k in held)
    degree = max(map(sum, base.collect([g for g in base.generators if g.expr in field.variables])))
    orders: dict[tuple[int, ...], int] = {}  # the highest to which each C_k can vanish, in steps of 1/sheets
    for m in terms:
        key, plain = tuple(m[k] for k in places), sum(m[k] for k in held if moving[k].kind == "symbol")
        orders[key] = max(orders.get(key, 0), (plain // degree + 1) * sheets - 1)
    for first, second in combinations(orders, 2):
        difference = field.sum(e * (a - b) for e, a, b in zip(exponents, first, second))
        yield from ([_top(difference - fmpq(j, sheets))] for j in range(-orders[first], orders[second] + 1))


def _of_frequencies(space: ParameterSpace, moving: Sequence[Generator], terms: Terms) -> Iterator[list[Element]]:
    """Products of waves are sums of harmonics, which are independent unless the angles of two differ by a constant."""
    field, waves = space.field, [(k, g.sine) for k, g in enumerate(moving) if g.kind in ("sin", "cos")]
    sines = list(dict.fromkeys(sine for _, sine in waves))
    degrees = {tuple(sum(m[k] for k, own in waves if own is sine) for sine in sines) for m in terms}
    if math.prod(4 * max(own) + 1 for own in zip(*degrees)) > MOST_RESONANCES:
        raise TooLarge("the frequencies have too many resonances")
    harmonics = {h for own in degrees for h in product(*(range(-k, k + 1, 2) for k in own))}
    steps = ([b - a for a, b in zip(*pair)] for pair in combinations(sorted(harmonics), 2))
    for step in sorted({tuple(k // math.gcd(*step) for k in step) for step in steps}):
        if space.occurs_in(angle := field.sum(sine.arguments[0] * k for sine, k in zip(sines, step))):
            yield space.coefficients(angle)


def _top(x: Element) -> Element:
    return Element(x.field, x.numerator)
