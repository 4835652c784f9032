"""Gröbner bases by FLINT, within limits."""

import math
from collections.abc import Sequence

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mpoly_ctx, fmpz_mpoly_vec

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator

Limits = tuple[int, int, int]  # polynomials in the basis, terms in one, bits in a coefficient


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
