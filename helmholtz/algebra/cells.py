"""Whether strict polynomial inequalities have a real solution, by one point in each open cylindrical cell.

Leading coefficients, discriminants and resultants are enough to cut out the open cells (McCallum; Strzeboński).
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from random import Random

from flint import arb, ctx, fmpq, fmpq_mpoly, fmpq_poly

from helmholtz.algebra.spelling import spelled
from helmholtz.errors import TooLarge

HIGHEST_DEGREE = 40  # of a polynomial that is projected further
MOST_PROJECTED = 60
GUESSES = 30


def is_feasible(positive: Sequence[fmpq_mpoly]) -> bool:
    """Whether all are positive at some real point. Raises TooLarge where that is too costly to tell."""
    if not positive:
        return True
    rng, count = Random(0), positive[0].context().nvars()
    guesses = ([fmpq(rng.randint(-40, 40), rng.randint(1, 12)) for _ in range(count)] for _ in range(GUESSES))
    return any(
        all(f(*point) > 0 for f in positive) for points in (guesses, samples(positive, count)) for point in points
    )


def samples(polys: Sequence[fmpq_mpoly], count: int) -> Iterator[list[fmpq]]:
    """A point in each open cell: values of the last `count` variables, the only ones that the polynomials hold."""
    if not count:
        yield []
        return
    factors = list({spelled(f): f for poly in polys if not poly.is_constant() for f, _ in poly.factor()[1]}.values())
    x = factors[0].context().nvars() - count if factors else 0
    moving = [f for f in factors if f.degrees()[x] > 0]
    if len(moving) > MOST_PROJECTED or (count > 1 and any(f.total_degree() > HIGHEST_DEGREE for f in moving)):
        raise TooLarge("the real points of a polynomial are too costly to find")
    below = [f for f in factors if f.degrees()[x] == 0]
    if count > 1:
        below += [f.resultant(f.derivative(x), x) for f in moving]  # the discriminant times the leading coefficient
        below += [f.resultant(g, x) for f, g in combinations(moving, 2)]
    for rest in samples(below, count - 1):
        fibre = fmpq_poly([1])
        for f in moving:
            terms = {int(m[x]): c for m, c in f.subs(dict(enumerate(rest, x + 1))).terms()}
            fibre *= fmpq_poly([terms.get(k, 0) for k in range(max(terms) + 1)])
        yield from ([value, *rest] for value in _between_roots(fibre))


def _between_roots(poly: fmpq_poly) -> list[fmpq]:
    """A rational number in each interval that the real roots leave."""
    with ctx.workprec(64):  # FLINT raises the precision until the roots are apart
        roots = [root.real for root, _ in poly.complex_roots() if root.imag == 0]
        ends = sorted((_exact(r.mid()) - _exact(r.rad()), _exact(r.mid()) + _exact(r.rad())) for r in roots)
    if not ends:
        return [fmpq(0)]
    return [ends[0][0] - 1, *((a[1] + b[0]) / 2 for a, b in pairwise(ends)), ends[-1][1] + 1]


def _exact(x: arb) -> fmpq:
    mantissa, exponent = x.man_exp()
    return mantissa * fmpq(2) ** int(exponent)
