"""Finite-dimensional spaces of trial functions."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sparse import Integers
from helmholtz.errors import InputError
from helmholtz.pde.system import LinearPDE, Solution


@dataclass(frozen=True)
class Trial:
    """The functions seed * prod(generators ** row), one for each row of `exponents`. No generator is algebraic."""

    seed: Solution
    generators: tuple[Generator, ...]
    exponents: Integers
    degree: int = 0  # of the seed, so that the simplest solutions can come first


Ansatz = Sequence[Trial]
LATE = 10_000  # a degree above that of any trial


def single(seed: Solution) -> Trial:
    """The constant multiples of one function."""
    return Trial(seed, (), exponent_rows((), 0))


def later(ansatz: Iterable[Trial]) -> list[Trial]:
    """To be used in a solution only where the others will not do."""
    return [replace(trial, degree=trial.degree + LATE) for trial in ansatz]


def size(ansatz: Ansatz) -> int:
    return sum(len(trial.exponents) for trial in ansatz)


def generators_in(elements: Iterable[Element], variables: Collection[Symbol]) -> list[Generator]:
    """The non-constant generators that these elements are written with; a sine brings its cosine."""
    found = {g for x in elements for g in x.generators if not g.symbols.isdisjoint(variables)}
    for g in [g for g in found if g.kind in ("sin", "cos")]:
        found |= {g.sine, g.cosine}
    return sorted(found, key=lambda g: g.index)


def degree_in(f: Element, variables: Collection[Symbol]) -> int | None:
    """None unless it is a polynomial in them."""
    held = generators_in([f], variables)
    if any(g.kind != "symbol" for g in held) or any(not x.symbols.isdisjoint(variables) for x in divisors([f])):
        return None
    return max(map(sum, f.collect(held)), default=0)


def coefficients_in(x: Element, variables: Collection[Symbol]) -> list[Element]:
    """What must vanish if x does for all values of the variables, with its generators taken to be independent."""
    numerator = Element(x.field, x.numerator)
    return list(numerator.collect(generators_in([numerator], variables)).values())


def products(factors: Sequence[Element], degree: int) -> list[Element]:
    """The monomials of this degree in them."""
    return [factors[0].field.product(chosen) for chosen in combinations_with_replacement(factors, degree)]


def poles_of(elements: Iterable[Element]) -> list[Generator]:
    """The generators that these elements are divided by, and of which trial functions can hold negative powers."""
    return [f.generators[0] for f in divisors(elements) if f.size == 1 and not f.generators[0].degree]


def unit_seeds(pde: LinearPDE, factor: Element | None = None) -> list[Solution]:
    """`factor` in the place of each unknown that may depend on its variables; 1 in the place of the others."""
    one = pde.field.one
    needed = set() if factor is None else factor.symbols & set(pde.variables)
    return [{f: factor if factor is not None and needed <= set(f.variables) else one} for f in pde.unknowns]


def polynomials(
    pde: LinearPDE,
    seeds: Iterable[Solution],
    generators: Iterable[Generator],
    degree: int,
    poles: Collection[Generator] = (),
) -> list[Trial]:
    """Each seed times the polynomials of this total degree in those generators that its unknowns may depend on.

    Exponentials and `poles` take negative powers too, which count by their size.
    """
    generators, trials = list(generators), []
    for seed in seeds:
        forbidden = set().union(*(set(pde.variables) - set(f.variables) for f in seed))
        allowed = [g for g in generators if g.symbols.isdisjoint(forbidden)]
        free, algebraic = tuple(g for g in allowed if not g.degree), [g for g in allowed if g.degree]
        signed = tuple(g.kind == "exp" or g in poles for g in free)
        for powers in exponent_rows((False,) * len(algebraic), degree).tolist():
            if all(k < g.degree for g, k in zip(algebraic, powers)):
                root = pde.field.monomial(algebraic, powers)
                scaled = {f: value * root for f, value in seed.items()} if any(powers) else seed
                trials.append(Trial(scaled, free, exponent_rows(signed, degree - sum(powers)), sum(powers)))
    return trials


def count_monomials(generators: Sequence[Generator], degree: int, poles: Collection[Generator] = ()) -> int:
    """About how many trial functions `polynomials` gives for one seed, without making them."""
    width = sum(1 + (g.kind == "exp" or g in poles) for g in generators)
    cosines = sum(g.degree == 2 for g in generators)
    terms = (
        (-1) ** k * math.comb(cosines, k) * math.comb(width + degree - 2 * k, width) for k in range(degree // 2 + 1)
    )
    return sum(terms)


def highest_degree(generators: Sequence[Generator], top: int, most: int, poles: Collection[Generator] = ()) -> int:
    """Up to `top`, with at most this many monomials."""
    return max((k for k in range(top + 1) if count_monomials(generators, k, poles) <= most), default=0)


@cache
def exponent_rows(signed: tuple[bool, ...], degree: int) -> Integers:
    """All exponents whose sizes add up to at most `degree`; those marked in `signed` may be negative."""
    rows = np.zeros((1, 0), dtype=np.int64)
    for negative in signed:
        steps = np.array([k * s for k, s in product(range(degree + 1), (1, -1)) if s > 0 or (negative and k)])
        step, kept = np.nonzero(abs(steps)[:, None] + abs(rows).sum(axis=1) <= degree)
        rows = np.column_stack([rows[kept], steps[step]])
    return rows


def check_coefficients(degree: int, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"degree {degree} needs {count} coefficients, past the limit of {most}; "
            "lower `degree`, or restrict `variables` or `shape`"
        )
