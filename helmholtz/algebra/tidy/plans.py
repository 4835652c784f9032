"""Ways to take an element apart. Each is an identity; the search decides which of them shorten it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

import sympy as sp

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Factor, Generator
from helmholtz.algebra.tidy.atoms import Atoms
from helmholtz.algebra.tidy.polynomials import (
    Factors,
    Monomial,
    below,
    is_separable,
    monomials,
    over,
    reduced,
    spellings,
)
from helmholtz.algebra.tidy.terms import ONE, Term

HIGHEST_FACTORED = 300  # degree; exp(1.2345*x) beside exp(0.7771*x) has 12345, and FLINT takes minutes on that

MOST_SPLITS = 3  # by the powers of a single generator


class Piece(NamedTuple):
    """A finished term times powers of elements that are still to be written."""

    factors: Factors
    term: Term = Term(ONE)


Plan = list[Piece]  # their sum


def factorisations(x: Element) -> Iterator[Plan]:
    """Into irreducible factors, and into a monomial and the rest."""
    if x.numerator.total_degree() > HIGHEST_FACTORED:
        return
    for spelling in spellings(x):
        number, parts = x.field.ring.factored(spelling.numerator)
        factors = [(reduced(x, p), int(k)) for p, k in parts]
        if len(factors) > 1 or x.denominator or any(k > 1 for _, k in factors):
            yield [Piece([*factors, *below(x)], Term(number))]
        sums = [(p, k) for p, k in factors if len(p.numerator) > 1]
        if len(sums) == 1 and (absorbed := _absorbed(x, *sums[0])):
            yield [Piece([*(f for f in factors if len(f[0].numerator) == 1), *absorbed], Term(number))]
        content = x.numerator.term_content()
        if sum(k for _, k in sums) > 1 and spelling is x and (x.denominator or not content.is_constant()):
            yield [Piece([(reduced(x, content), 1), (reduced(x, x.numerator / content), 1), *below(x)])]


def _absorbed(x: Element, p: Element, n: int) -> Factors | None:
    """p**n over the denominator of x, with p divided by what it can cancel: (1 - exp(-x))**2, (u + x/b)**2."""
    inside = {
        f: k // n for f, k in x.denominator.items() if k >= n and len(f.poly) == 1 and f.generators[0] in p.generators
    }
    outside = {f: left for f, k in x.denominator.items() if (left := k - n * inside.get(f, 0))}
    field = x.field
    return [(Element(field, p.numerator, inside), n), *below(Element(field, p.numerator, outside))] if inside else None


def hyperbolic(p: Element, atoms: Atoms) -> Term | None:
    """exp(a) + exp(b) as 2*exp((a + b)/2)*cosh((a - b)/2), and likewise a difference, if no half is new."""
    if len(p.numerator) != 2 or p.denominator or any(g.kind != "exp" for g in p.generators):
        return None
    (first, c), (second, d) = ((dict(m), c) for m, c in monomials(p))
    exponents = [(g, first.get(g, 0), second.get(g, 0)) for g in p.generators]
    if abs(c) != abs(d) or any((a - b) % 2 for _, a, b in exponents):
        return None
    angle = p.field.sum(g.arguments[0] * ((a - b) // 2) for g, a, b in exponents)
    middle = atoms.monomial(tuple((g, (a + b) // 2) for g, a, b in exponents), 2 * c)
    return middle.times(atoms.wave(sp.cosh if c == d else sp.sinh, angle))


def coarse_groupings(x: Element, atoms: Atoms) -> Iterator[Plan]:
    """The terms sorted by their degree in the velocities, or by their exponentials, logarithms and roots."""
    functions = {g for g in x.generators if g.kind not in ("symbol", "sin", "cos") and not _is_parameter(g)}
    return _groupings(x, [partial(_speed, atoms), partial(_powers_of, functions)])


def fine_groupings(x: Element, atoms: Atoms) -> Iterator[Plan]:
    """By velocities, parameters, angles or one generator. This waits until kinetic and potential terms are apart."""
    terms = [monomial for monomial, _ in monomials(x)]
    if len({_speed(atoms, monomial) for monomial in terms}) == 1:
        fast = {g for g in x.generators if not g.symbols.isdisjoint(atoms.leading)}
        parameters = set(filter(_is_parameter, x.generators))
        angles = {g for g in x.generators if g.kind in ("sin", "cos")} - parameters
        uses = Counter(g for monomial in terms for g, _ in monomial if g not in angles)
        frequent = sorted((g for g in uses if uses[g] > 1), key=lambda g: (g not in parameters, -uses[g], g.index))
        choices = [fast, parameters, angles, *({g} for g in frequent[:MOST_SPLITS])]
        yield from _groupings(x, [partial(_powers_of, chosen) for chosen in choices if chosen])


def by_constants(x: Element) -> Iterator[Plan]:
    """Of a function of angles, whose constants share no factor."""
    parameters = set(filter(_is_parameter, x.generators))
    if x.numerator.term_content().is_constant() and all(g.kind in ("sin", "cos") for g in {*x.generators} - parameters):
        yield from _groupings(x, [partial(_powers_of, parameters)])


def _is_parameter(g: Generator) -> bool:
    return g.symbols.isdisjoint(g.element.field.variables)


def _speed(atoms: Atoms, monomial: Monomial) -> int:
    return sum([k for g, k in monomial if not g.symbols.isdisjoint(atoms.leading)])


def _powers_of(chosen: set[Generator], monomial: Monomial) -> Monomial:
    return tuple([item for item in monomial if item[0] in chosen])


def _groupings(x: Element, keys: list[Callable[[Monomial], Hashable]]) -> Iterator[Plan]:
    terms, stored, seen = monomials(x), list(x.numerator.terms()), set()
    for key in keys:
        groups: dict[Hashable, list[int]] = {}
        for place, (monomial, _) in enumerate(terms):
            groups.setdefault(key(monomial), []).append(place)
        partition = tuple(map(tuple, groups.values()))
        if 1 < len(groups) < len(terms) + bool(x.denominator) and partition not in seen:
            seen.add(partition)
            polys = (x.field.ring.context.from_dict(dict(stored[place] for place in group)) for group in partition)
            yield [Piece([(over(x, poly), 1)]) for poly in polys]


def partial_fractions(x: Element) -> Iterator[Plan]:
    """Poles are peeled off where their numerators need no new denominator; then the polynomial part."""
    poles, rest = [], x
    sums = [factor for factor in x.denominator if len(factor.poly) > 1]
    for factor in sums:
        while factor in rest.denominator and (pole := _pole(rest, factor)) is not None:
            # With roots about, taking a pole away need not lower its power.
            if (lower := rest - pole).denominator.get(factor, 0) >= rest.denominator[factor]:
                break
            poles.append(pole)
            rest = lower
    if len(poles) + bool(rest) > 1:
        yield [Piece([(part, 1)]) for part in [*poles, rest] if part]
    for factor in sums[:2]:
        remainder = x.numerator % factor.poly
        if 0 < len(remainder) < len(x.numerator):
            yield [Piece([(over(x, part), 1)]) for part in (remainder, x.numerator - remainder)]


def _pole(x: Element, factor: Factor) -> Element | None:
    """The fraction with the highest power of this factor, over no factor that shares its leading generator."""
    field, p = x.field, factor.poly
    related = {f: k for f, k in x.denominator.items() if f is not factor and f.poly % p != f.poly}
    cofactor = field.one.numerator
    for f, k in related.items():
        cofactor = cofactor * (f.poly % p) ** k % p
    if cofactor.is_zero():
        return None
    top, remainder = divmod(x.numerator % p, cofactor)
    if not remainder.is_zero() or top.is_zero():
        return None
    return Element.quotient(field, field.ring.reduce(top), {f: k for f, k in x.denominator.items() if f not in related})


def joined_logarithms(x: Element, atoms: Atoms) -> Iterator[Plan]:
    """Logarithms whose coefficients are equal or opposite become one."""
    logs = [g for g in x.generators if g.kind == "log"]
    if len(logs) < 2:
        return
    classes: list[tuple[Element, list[tuple[Generator, int]]]] = []
    for key, c in x.collect(logs).items():
        if sum(key) == 1:
            known = next((entry for entry in classes if entry[0] in (c, -c)), None)
            if known is None:
                classes.append(known := (c, []))
            known[1].append((logs[key.index(1)], 1 if known[0] == c else -1))
    plan, rest = [], x
    for c, members in classes:
        factors = [(g.arguments[0], k) for g, k in members]
        if len(members) > 1 and sum(not is_separable(p) for p, _ in factors) < 2:
            surplus = sum(p.size * k for p, k in factors)
            sign = -1 if surplus < 0 else 1
            argument = x.field.product(p ** (k * sign) for p, k in factors)
            atom = atoms.applied(sp.log, argument)
            atom.opposite = None if surplus else atoms.applied(sp.log, 1 / argument)
            plan.append(Piece([(c * sign, 1)], atom**1))
            rest -= c * x.field.sum(g.element * k for g, k in members)
    if plan:
        yield [*plan, Piece([(rest, 1)])]
