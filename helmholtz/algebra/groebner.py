"""Gröbner bases within limits: by FLINT over the integers, or lifted from a prime."""

import math
from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from itertools import count
from operator import le
from random import Random
from typing import Any

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mod_mpoly_ctx, fmpz_mpoly_ctx, fmpz_mpoly_vec

from helmholtz.algebra.element import Element
from helmholtz.algebra.modular import random_prime
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sparse import reconstruct
from helmholtz.algebra.spelling import spelled

PRIME_BITS = 256
LIFT_ERROR = 1e-50  # there are 2^247 such primes, and no number of a computation that ends has 2^70 factors
Limits = tuple[int, int, int]  # polynomials in the basis, terms in one, bits in a coefficient
LIMITS = (120, 1500, 1500)  # a basis then takes a second at most


def groebner(polynomials: Sequence[Element], order: Sequence[Generator], limits: Limits) -> list[Element] | None:
    """The reduced lexicographic basis; None past the limits."""
    field = polynomials[0].field
    context = field.ring.subring(order, "lex")
    if (basis := reduced_basis([f.numerator.project_to_context(context) for f in polynomials], limits)) is None:
        return None
    return [Element(field, field.ring.reduce(field.ring.current(poly))) for poly in basis]


def reduced_basis(polys: Sequence[fmpq_mpoly], limits: Limits) -> list[fmpq_mpoly] | None:
    """In the ordering of their context; None past the limits."""
    rational: fmpq_mpoly_ctx = polys[0].context()
    context, integral = fmpz_mpoly_ctx.get(rational.names(), rational.ordering()), []
    for poly in polys:
        scale = math.lcm(*(int(c.q) for c in poly.coeffs()))
        integral.append(context.from_dict({monomial: (c * scale).p for monomial, c in poly.terms()}))
    basis, finished = fmpz_mpoly_vec(integral, context).buchberger_naive(limits=limits)
    return [rational.from_dict(poly.to_dict()) for poly in basis.autoreduction()] if finished else None


def remainder(poly: fmpq_mpoly, basis: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
    """The normal form, if the basis is a Gröbner basis. In any case, zero proves that the ideal holds it."""
    before = None
    while poly != before:
        before = poly
        for divisor in basis:
            poly %= divisor
    return poly


def leader(f: fmpq_mpoly) -> int:
    """The place of the first variable that it holds."""
    return next((k for k, degree in enumerate(f.degrees()) if degree > 0), len(f.degrees()))


def lifted_basis(polys: Sequence[fmpq_mpoly], spend: Callable[[int], None]) -> list[fmpq_mpoly] | None:
    """The reduced basis from that modulo a large prime, where no coefficient swells; None if its own are long.

    Its zeros solve the equations. That they are all the solutions fails with a probability below `LIFT_ERROR`.
    """
    # The prime is drawn from the equations, so that none can have been written to suit it.
    rational, prime = polys[0].context(), random_prime(Random(f"[{', '.join(map(spelled, polys))}]"), PRIME_BITS)
    context = fmpz_mod_mpoly_ctx.get(rational.names(), prime, rational.ordering())
    images = [context.from_dict({m: int(c.p) * pow(int(c.q), -1, prime) for m, c in f.terms()}) for f in polys]
    tables = [{m: reconstruct(int(c), prime) for m, c in f.terms()} for f in _buchberger(images, spend)]
    if any(None in table.values() for table in tables):
        return None
    basis = list(map(rational.from_dict, tables))
    return None if any(remainder(f, basis) for f in polys) else basis


def _buchberger(polys: Sequence[Any], spend: Callable[[int], None]) -> list[Any]:
    """Lowest degree first. A member whose leading monomial a new one divides is reduced again."""
    context, basis, serial = polys[0].context(), list[Any](), count()
    queue: list[tuple[int, int, Any, Any]] = [(f.total_degree(), next(serial), f, None) for f in polys if f]
    heapify(queue)
    while queue:
        _, _, f, g = heappop(queue)
        if g is not None:
            common = tuple(map(max, f.monomial(0), g.monomial(0)))
            if sum(h is f or h is g for h in basis) < 2 or _is_implied(common, f, g, basis):
                continue
            f = context.term(1, common) // context.term(1, f.monomial(0)) * f
            f -= context.term(1, common) // context.term(1, g.monomial(0)) * g
        spend(len(f) * (1 + len(basis)))
        if f := remainder(f, basis):
            f /= f.leading_coefficient()
            for old in (h for h in basis if _divides(f, h.monomial(0))):
                heappush(queue, (old.total_degree(), next(serial), old, None))
            basis = [h for h in basis if not _divides(f, h.monomial(0))]
            for other in (h for h in basis if any(map(min, f.monomial(0), h.monomial(0)))):
                heappush(queue, (sum(map(max, f.monomial(0), other.monomial(0))), next(serial), f, other))
            basis.append(f)
    return [remainder(f, [g for g in basis if g is not f]) for f in basis]


def _is_implied(common: tuple[int, ...], f: Any, g: Any, basis: Sequence[Any]) -> bool:
    """Buchberger's chain criterion."""
    between = (h.monomial(0) for h in basis if _divides(h, common))
    return any(all(tuple(map(max, m, end.monomial(0))) != common for end in (f, g)) for m in between)


def _divides(f: Any, monomial: Sequence[int]) -> bool:
    return all(map(le, f.monomial(0), monomial))
