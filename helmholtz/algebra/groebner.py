"""Gröbner bases by FLINT, within limits."""

import math
from collections.abc import Sequence

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator


def groebner(
    polynomials: Sequence[Element], order: Sequence[Generator], limits: tuple[int, int, int]
) -> list[Element] | None:
    """The reduced lexicographic basis; None past the `limits` on its length, its terms and its coefficients' bits."""
    field = polynomials[0].field
    context, columns = fmpz_mpoly_ctx.get(("v", len(order)), "lex"), [g.index for g in order]
    integral = []
    for f in polynomials:
        coefficients, rows = f.numerator.coeffs(), field.ring.exponents(f.numerator)[:, columns].tolist()
        scale = math.lcm(*(int(c.q) for c in coefficients))
        integral.append(context.from_dict({tuple(row): (c * scale).p for row, c in zip(rows, coefficients)}))
    basis, finished = fmpz_mpoly_vec(integral, context).buchberger_naive(limits=limits)
    if not finished:
        return None
    reduced = basis.autoreduction()
    return [field.sum(field.monomial(order, map(int, row)) * int(c) for row, c in poly.terms()) for poly in reduced]
