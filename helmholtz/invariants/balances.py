"""Linear integrals and monomials, among any number of variables: the conservation laws of a reaction network.

They are the constant relations between the rates, or the relative rates. These are found from values at random
points modulo a prime, so that rates with different denominators are never added up until a relation is checked.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import permutations
from random import Random

import numpy as np
from flint import fmpq, fmpq_mpoly

from helmholtz.algebra.apart import dotted
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, primitive
from helmholtz.algebra.modular import random_prime
from helmholtz.algebra.residues import PRIME_BITS, Residues
from helmholtz.algebra.ring import Factor, Generator
from helmholtz.algebra.sparse import Integers, reconstruct
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.powers import as_integral
from helmholtz.pde import ansatz, trials
from helmholtz.pde.apart import apart
from helmholtz.pde.powers import ProductOfPowers
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MANY = 8  # variables, beyond which the polynomials take so long that the monomials come before them
SURPLUS = 4  # points beyond the unknowns
EFFORT = 10  # seconds of elimination: thousands of variables
Weights = Mapping[int, fmpq]


def balances(state: OnSheet, keep: Callable[[Element], None]) -> Iterator[Rung]:
    """`keep` is told of each one, whose form should not be changed."""
    field, z = state.field, list(map(state.field, state.variables[1:]))

    def linear() -> Iterator[Element]:
        for weights in relations(state.rates):
            whole = primitive(array(weights.values()))
            sign = 1 if 2 * sum(c.numerator.leading_coefficient() > 0 for c in whole) >= len(whole) else -1
            keep(total := field.dot(zip(whole * sign, (z[k] for k in weights))))
            yield total

    def monomials(factors: Sequence[Element]) -> Iterator[Element]:
        for weights in relations([state.flow(x) / x for x in factors]):
            product = ProductOfPowers([(factors[k], a) for k, a in weights.items()], field.zero)
            keep(monomial := as_integral(product, state.time))
            yield monomial

    yield Rung(len(z), linear)
    if len(z) > MANY:
        factors = dividing_their_rates(state)
        yield Rung(len(factors), partial(monomials, factors))


def dividing_their_rates(state: OnSheet) -> list[Element]:
    """The variables that do, as a population does."""
    pairs = zip(map(state.field, state.variables[1:]), state.rates)
    return [x for x, rate in pairs if rate and not any(p.numerator % x.numerator for p in rate.parts)]


def relations(functions: Sequence[Element]) -> Iterator[dict[int, Element]]:
    """A basis of the constant weights with which they add up to zero. Those that are numbers come first."""
    if not functions:
        return
    field, residues = functions[0].field, Residues(random_prime(Random(0), PRIME_BITS), 0, EFFORT)
    basis, _ = residues.nullspace(_values(functions, residues)[:, ::-1])
    numbers, others = [], []
    for vector in basis[::-1, ::-1].T:
        weights = {k: reconstruct(int(vector[k]), residues.prime) for k in np.flatnonzero(vector).tolist()}
        is_numeric = all(c is not None for c in weights.values())
        if is_numeric and not dotted(field, [(field(c), functions[k]) for k, c in weights.items()]):
            numbers.append(weights)
        else:
            others.append(list(weights))
    yield from ({k: field(c) for k, c in sorted(weights.items())} for weights in _plainest(numbers))
    for support in others:
        unknowns = {k: Unknown("a", ()) for k in support}
        total = Linear.gather(field, [((a, ()), functions[k]) for k, a in unknowns.items()])
        pde = LinearPDE.of(field, list(field.variables), apart(total))
        for s in ansatz.solve(pde, [trials.single({a: field.one}) for a in unknowns.values()]):
            yield {k: s[a] for k, a in unknowns.items() if a in s}


def _values(functions: Sequence[Element], residues: Residues) -> Integers:
    """A row for each point. Generators are taken to be independent, and a constant has one value at all points."""
    field, p, count = functions[0].field, residues.prime, len(functions) + SURPLUS

    @cache
    def power(g: Generator, k: int) -> Integers:
        if k > 1:
            return power(g, k // 2) * power(g, k - k // 2) % p
        return residues.random(1 if g.symbols.isdisjoint(field.variables) else count)

    def at(poly: fmpq_mpoly) -> Integers:
        total = np.zeros(count, dtype=np.int64)
        for row, c in zip(field.ring.exponents(poly), poly.coeffs()):
            term = np.array([int(c.p) * pow(int(c.q), p - 2, p) % p])
            for i in np.flatnonzero(row):
                term = term * power(field.ring.generators[i], int(row[i])) % p
            total += term
        return total % p

    @cache
    def reciprocal(factor: Factor, k: int) -> Integers:
        return np.array([pow(x, (p - 2) * k, p) for x in at(factor.poly).tolist()])

    def fraction(f: Element) -> Integers:
        return reduce(lambda x, below: x * reciprocal(*below) % p, f.denominator.items(), at(f.numerator))

    return np.column_stack([sum(map(fraction, f.parts)) % p for f in functions])


def _plainest(basis: Sequence[Weights]) -> list[Weights]:
    """Another basis, with weights of one sign where pairs can be combined so, and then with few: a chemist's totals."""

    def cost(v: Weights) -> tuple[int, int]:
        negative = sum(c < 0 for c in v.values())
        return min(negative, len(v) - negative), len(v)

    vectors, has_changed = list(basis), True
    while has_changed:
        has_changed = False
        for i, j in permutations(range(len(vectors)), 2):
            v, w = vectors[i], vectors[j]
            for ratio in dict.fromkeys(v[k] / w[k] for k in w if k in v):
                new = {k: c for k in {**v, **w} if (c := v.get(k, 0) - ratio * w.get(k, 0))}
                if cost(new) < cost(vectors[i]):
                    vectors[i], has_changed = new, True
    return vectors
