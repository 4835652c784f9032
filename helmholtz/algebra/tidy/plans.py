"""Ways to take an element apart. Each is an identity; the search decides which of them shorten it."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from helmholtz.algebra.element import Element, expand_powers
from helmholtz.algebra.ring import Factor, Generator
from helmholtz.algebra.tidy.atoms import Atoms
from helmholtz.algebra.tidy.polynomials import Factors, Monomial, below, monomials, over, reduced, spellings
from helmholtz.algebra.tidy.terms import ONE, Term

MOST_SPLITS = 6  # by the powers of a single generator


class Piece(NamedTuple):
    """A finished term times powers of elements that are still to be written."""

    factors: Factors
    term: Term = Term(ONE)


Plan = list[Piece]  # their sum


def factorisations(x: Element) -> Iterator[Plan]:
    """Into irreducible factors, and into a monomial and the rest."""
    for spelling in spellings(x):
        number, parts = spelling.numerator.factor()
        factors = [(reduced(x, p), int(k)) for p, k in parts]
        if len(factors) > 1 or x.denominator or any(k > 1 for _, k in factors):
            yield [Piece([*factors, *below(x)], Term(number))]
        if sum(k for p, k in factors if len(p.numerator) > 1) > 1 and spelling is x:
            content = x.numerator.term_content()
            if x.denominator or not content.is_constant():
                yield [Piece([(reduced(x, content), 1), (reduced(x, x.numerator / content), 1), *below(x)])]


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
    return middle.times(atoms.applied(sp.cosh if c == d else sp.sinh, angle) ** 1)


def groupings(x: Element, atoms: Atoms) -> Iterator[Plan]:
    """The terms sorted by their velocities, their functions, their parameters, or the powers of one generator."""
    terms, seen = monomials(x), set()
    polys = [x.field.ring.context.term(c, m) for m, c in x.numerator.terms()]
    for key in _keys(x, terms, atoms):
        groups: dict[Hashable, list[int]] = {}
        for place, (monomial, _) in enumerate(terms):
            groups.setdefault(key(monomial), []).append(place)
        partition = tuple(map(tuple, groups.values()))
        if 1 < len(groups) < len(terms) + bool(x.denominator) and partition not in seen:
            seen.add(partition)
            yield [Piece([(over(x, sum(polys[place] for place in group)), 1)]) for group in partition]


def _keys(x: Element, terms: list[tuple[Monomial, fmpq]], atoms: Atoms) -> Iterator[Callable[[Monomial], Hashable]]:
    def powers_of(chosen: set[Generator]) -> Callable[[Monomial], Hashable]:
        return lambda monomial: tuple([item for item in monomial if item[0] in chosen])

    fast = {g for g in x.generators if not g.symbols.isdisjoint(atoms.leading)}
    functions = {g for g in x.generators if g.kind != "symbol"}
    angles = {g for g in functions if g.kind in ("sin", "cos")}
    uses: dict[Generator, list[int]] = {}
    for monomial, _ in terms:
        for g, k in monomial:
            uses.setdefault(g, []).append(k)
    linear = {g for g in uses if max(uses[g]) == 1} - fast - functions
    yield lambda monomial: sum(k for g, k in monomial if g in fast)
    yield from map(powers_of, [functions - angles, fast, linear, angles, {*uses} - angles])
    frequent = sorted((g for g in uses if g not in angles), key=lambda g: (g not in linear, -len(uses[g]), g.index))
    yield from (powers_of({g}) for g in frequent[:MOST_SPLITS])


def partial_fractions(x: Element) -> Iterator[Plan]:
    """Poles are peeled off where their numerators need no new denominator; then the polynomial part."""
    poles, rest = [], x
    sums = [factor for factor in x.denominator if len(factor.poly) > 1]
    for factor in sums:
        while factor in rest.denominator and (pole := _pole(rest, factor)) is not None:
            poles.append(pole)
            rest -= pole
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
    cofactor = expand_powers(field, {})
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
        if len(members) > 1:
            total = x.field.sum(g.element * k for g, k in members)
            argument = atoms.product([(g.arguments[0], k) for g, k in members])
            plan.append(Piece([(c, 1)], atoms.applied(_log_of_product, total, argument) ** 1))
            rest -= c * total
    if plan:
        yield [*plan, Piece([(rest, 1)])]


def _log_of_product(argument: sp.Expr) -> sp.Expr:
    return sp.log(argument)
