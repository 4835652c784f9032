"""Factors of polynomials. The 1 + exp(v)^2000 of a steep tanh takes a general method seconds, and has known ones."""

import math
from collections.abc import Iterator

from flint import fmpq, fmpq_mpoly, fmpz_poly

HIGH_DEGREE = 100


def factored(poly: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    if poly.total_degree() < HIGH_DEGREE or len(poly) == 1:
        return poly.factor()
    context, monomial = poly.context(), poly.term_content()
    terms = list((poly / monomial).terms())
    steps = [math.gcd(*map(int, powers)) or 1 for powers in zip(*(m for m, _ in terms))]
    number, coarse = context.from_dict({tuple(e // k for e, k in zip(m, steps)): c for m, c in terms}).factor()
    if max(steps) > 1:
        coarse = [(part, power) for f, power in coarse for part in _with_steps(f, steps)]
    return number, [*monomial.factor()[1], *coarse]


def _with_steps(f: fmpq_mpoly, steps: list[int]) -> Iterator[fmpq_mpoly]:
    """The factors of an irreducible f, which is no variable, once each variable is raised to its step."""
    context, held = f.context(), [i for i, degree in enumerate(f.degrees()) if degree]
    if len(held) == 1 and (m := _cyclotomic_index(f, held[0])):
        x, k = context.gen(held[0]), steps[held[0]]
        for d in (d for d in range(m, m * k + 1, m) if d == m * math.gcd(d, k)):
            yield sum(c * x**e for e, c in enumerate(fmpz_poly.cyclotomic(d).coeffs()) if c)
    else:
        yield from (part for part, _ in f.inflate(steps).factor()[1])


def _cyclotomic_index(f: fmpq_mpoly, slot: int) -> int:
    coefficients = {m[slot]: c.p for m, c in f.terms()}
    return int(fmpz_poly([coefficients.get(e, 0) for e in range(f.degrees()[slot] + 1)]).is_cyclotomic())
