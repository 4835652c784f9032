"""Products and powers of polynomials, refused before they are formed if they would not fit in memory.

FLINT aborts the process when an allocation fails, so the size has to be known first.
"""

import math
from random import Random

from flint import fmpq_mpoly

from helmholtz.algebra.sparse_polynomials import SparsePolynomial
from helmholtz.errors import TooLarge

MOST_BYTES = 400_000_000  # of one polynomial; an operation holds about four of that size
SAFE = 50_000  # terms, which fit however wide they are
COEFFICIENT_BYTES, SPARSE_TERM_BYTES = 24, 500  # beside the byte that FLINT gives to each variable; and all in all
SAMPLES, PROBES, PRODUCTS_PER_PROBE = 12, 50, 200_000  # which keeps an estimate cheaper than its product


def most_terms(poly: fmpq_mpoly) -> int:
    """That fit in memory, of the width that this one's have."""
    is_sparse = isinstance(poly, SparsePolynomial)
    return MOST_BYTES // (SPARSE_TERM_BYTES if is_sparse else COEFFICIENT_BYTES + poly.context().nvars())


def require_room(terms: float, like: fmpq_mpoly) -> None:
    if terms > SAFE and terms > (most := most_terms(like)):
        raise TooLarge(f"an expression would grow past {most} terms")


def product(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if (pairs := len(a) * len(b)) > SAFE and pairs > most_terms(a):
        require_room(pairs if isinstance(a, SparsePolynomial) else estimated_terms(a, b), a)
    return a * b


def power(poly: fmpq_mpoly, n: int) -> fmpq_mpoly:
    if n < 2 or len(poly) < 2 or (terms := math.comb(n + len(poly) - 1, n)) <= SAFE or terms <= most_terms(poly):
        return poly**n
    half = power(poly, n // 2)
    return product(half, product(half, poly) if n % 2 else half)


def estimated_terms(a: fmpq_mpoly, b: fmpq_mpoly) -> float:
    """Of their product. A pair of terms counts 1/r, if r pairs give the same monomial; both are sampled."""
    (short, long), rng = sorted((a, b), key=len), Random(0)
    pairs, shares = len(a) * len(b), 0.0
    places = rng.sample(range(len(short)), min(len(short), max(PROBES, pairs // PRODUCTS_PER_PROBE)))
    probes = [list(map(int, short.monomial(place))) for place in places]
    for _ in range(SAMPLES):
        target = [int(i) + j for i, j in zip(long.monomial(rng.randrange(len(long))), rng.choice(probes))]
        partners = (tuple(i - j for i, j in zip(target, probe)) for probe in probes)
        others = sum(min(partner) >= 0 and bool(long[partner]) for partner in partners) - 1
        shares += 1 / (1 + others * len(short) / len(probes))
    return pairs * shares / SAMPLES
