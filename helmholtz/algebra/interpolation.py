"""Sparse polynomials with integer coefficients, from their values modulo primes (Ben-Or and Tiwari).

Along the points r * q**j, with a small prime q_i for each variable, the values of a polynomial satisfy a linear
recurrence whose roots are its monomials at q. So twice as many points as it has terms are enough, in any dimension.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import TypeVar

from flint import fmpz_mod_ctx, fmpz_mod_mat, fmpz_mod_poly_ctx
from sympy import Rational, multiplicity, prime

from helmholtz.algebra.modular import random_prime
from helmholtz.errors import TooLarge, Undecided

K = TypeVar("K", bound=Hashable)
Exponents = tuple[int, ...]
Terms = dict[tuple[K, Exponents], int]  # the coefficient of each monomial, in each polynomial
PRIME_BITS = 62
MOST_PRIMES = 8  # coefficients of 140 digits
MOST_TERMS = 200  # of one polynomial, which takes twice as many samples
MARGIN = 24  # bits by which every coefficient stays below the modulus, once that is large enough


def interpolated(values: Callable[[Sequence[int], int], Mapping[K, int]], variables: int, rng: Random) -> Terms[K]:
    """The polynomials that `values(point, prime)` evaluates. A key that it leaves out has the value zero.

    The result is very likely right, and must be checked. List the variables of high degree first.
    """
    total: Terms[K] = {}
    modulus = 1
    for _ in range(MOST_PRIMES):
        p = random_prime(rng, PRIME_BITS)
        residues, step = _modulo(values, variables, p, rng), pow(modulus, -1, p)
        for key in residues.keys() | total.keys():
            old = total.get(key, 0)
            total[key] = old + modulus * _symmetric((residues.get(key, 0) - old) * step, p)
        modulus *= p
        if all(abs(c) < modulus >> MARGIN for c in total.values()):
            return total
    raise TooLarge("the coefficients of an interpolated polynomial are too long")


def _modulo(values: Callable[[Sequence[int], int], Mapping[K, int]], variables: int, p: int, rng: Random) -> Terms[K]:
    if not variables:
        return {(key, ()): c for key, c in values([], p).items()}
    bases, start = [int(prime(i + 1)) for i in range(variables)], [rng.randrange(1, p) for _ in range(variables)]
    ring, samples = fmpz_mod_poly_ctx(p), []
    for j in range(2 * MOST_TERMS + 1):
        samples.append(values([r * pow(q, j, p) % p for r, q in zip(start, bases)], p))
        sequences = {key: [sample.get(key, 0) for sample in samples] for key in samples[0]}
        if all(2 * ring.minpoly(sequence).degree() <= j for sequence in sequences.values()):
            break
    else:
        raise TooLarge(f"an interpolated polynomial has more than {MOST_TERMS} terms")
    return {
        (key, monomial): c
        for key, sequence in sequences.items()
        for monomial, c in terms_of(sequence, bases, start, p, Rational).items()
    }


def terms_of(
    sequence: Sequence[int], bases: Sequence[int], start: Sequence[int], p: int, lift: Callable[[int], Rational]
) -> dict[Exponents, int]:
    """Of the sum with these values at start * bases**j. `lift` takes the residue of a monomial to its value."""
    if not any(sequence):
        return {}
    recurrence, ring = fmpz_mod_poly_ctx(p).minpoly(sequence), fmpz_mod_ctx(p)
    if len(roots := [int(root) for root, _ in recurrence.roots() if root != 0]) != recurrence.degree():
        raise Undecided("the values are not those of a sum of monomials")
    monomials = [_exponents(lift(root), bases) for root in roots]
    powers = fmpz_mod_mat([[pow(root, j, p) for root in roots] for j in range(len(roots))], ring)
    weights = powers.solve(fmpz_mod_mat([[value] for value in sequence[: len(roots)]], ring)).entries()
    return {m: int(w) * math.prod(pow(r, -e, p) for r, e in zip(start, m)) % p for m, w in zip(monomials, weights)}


def _exponents(value: Rational, bases: Sequence[int]) -> Exponents:
    exponents = tuple(int(multiplicity(q, value.p) - multiplicity(q, value.q)) for q in bases)
    if value != math.prod(Rational(q) ** e for q, e in zip(bases, exponents)):
        raise Undecided("the values are not those of a sum of low degree")
    return exponents


def _symmetric(residue: int, p: int) -> int:
    return (residue + p // 2) % p - p // 2
