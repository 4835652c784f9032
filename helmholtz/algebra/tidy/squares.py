"""Powers of sums that were multiplied out and added to other terms: spring energies and kinetic energies."""

from collections.abc import Iterator
from itertools import combinations, permutations
from math import comb, gcd, lcm

from flint import fmpq

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.tidy.atoms import Atoms
from helmholtz.algebra.tidy.plans import Piece, Plan
from helmholtz.algebra.tidy.polynomials import Monomial, monomials, over, reduced, spellings

MOST_PAIRED = 60  # terms among which all pairs are tried
MOST_COMPLETED = 4  # variables in which a square is completed
LONGEST_DIVISOR = 30  # prime to ten, that a power may bring into the coefficients
ROUND_OFF = 10**11  # a number over what is left of it, from which that is no more than its last digits
Table = dict[Monomial, fmpq]


def powers_of_sums(x: Element, atoms: Atoms) -> Iterator[Plan]:
    if len(x.numerator) > 3:
        yield from _plan(x, list(_powers_of_differences(x)))
        for spelling in spellings(x) if len(x.numerator) <= MOST_PAIRED else ():
            yield from _plan(x, list(_squared_binomials(spelling)))
            for power in _completed_squares(spelling, atoms):
                yield from _plan(x, [power])


def _plan(x: Element, powers: list[tuple[Element, Element, int]]) -> Iterator[Plan]:
    """Each (c, p, n) stands for c*p**n in the numerator."""
    if powers:
        rest = over(x, x.numerator - sum(c.numerator * p.numerator**n for c, p, n in powers))
        parts = [rest, *(part for c, p, _ in powers for part in (c, p))]
        if len(rest.numerator) < len(x.numerator) and not (_brings_long_fractions(x, parts) or is_round_off(rest, x)):
            yield [*(Piece([(over(x, c.numerator), 1), (p, n)]) for c, p, n in powers), Piece([(rest, 1)])]


def is_round_off(rest: Element, x: Element) -> bool:
    """Whether a term of x is all but gone from the rest, as a float on the diagonal is beside its springs."""
    return any(abs(c) * ROUND_OFF < abs(x.numerator[m]) for m, c in rest.numerator.terms())


def _brings_long_fractions(x: Element, parts: list[Element]) -> bool:
    """Any square can be completed, at the price of dividing by a coefficient. With measured masses that is long."""
    own, new = (lcm(*(int(c.q) for y in group for c in y.numerator.coeffs())) for group in ([x], parts))
    return new // gcd(new, own * 10 ** new.bit_length()) > LONGEST_DIVISOR


def _shifted(monomial: Monomial, *changes: tuple[Generator, int]) -> Monomial:
    powers = dict(monomial)
    for g, k in changes:
        powers[g] = powers.get(g, 0) + k
    return tuple(sorted((item for item in powers.items() if item[1]), key=lambda item: item[0].index))


def _element(x: Element, monomial: Monomial, number: fmpq) -> Element:
    return x.field.product(g.element**k for g, k in monomial) * number


def _powers_of_differences(x: Element) -> Iterator[tuple[Element, Element, int]]:
    """c*(a + r*b)**n, known by its mixed terms alone: in a chain the pure powers are shared between neighbours."""
    table = dict(monomials(x))
    for monomial in list(table):
        for (a, k), (b, one) in permutations([item for item in monomial if not item[0].degree][:5], 2):
            if one == 1 and monomial in table:
                n, outside = k + 1, _shifted(monomial, (a, -k), (b, -1))
                row = [_shifted(outside, (a, n - j), (b, j)) for j in range(n + 1)]
                if ratio := _ratio([table.get(m, fmpq(0)) for m in row]):
                    c = table[monomial] / (n * ratio)
                    for m in row[1:-1]:
                        del table[m]
                    yield _element(x, outside, c), a.element + b.element * ratio, n


def _ratio(row: list[fmpq]) -> fmpq | None:
    """The r for which these are the coefficients of c*(a + r*b)**n, but for the first and the last."""
    n = len(row) - 1
    if n == 2:
        return fmpq(1 if row[0] * row[1] > 0 else -1) if row[0] * row[2] > 0 else None
    ratio = row[2] / row[1] * fmpq(2, n - 1)
    return ratio if all(row[j] * n == row[1] * comb(n, j) * ratio ** (j - 1) for j in range(2, n)) else None


def _squared_binomials(x: Element) -> Iterator[tuple[Element, Element, int]]:
    """Three terms that are exactly c*(m + r*n)**2 for monomials m and n, such as (x*y' - y*x')**2."""
    table = dict(monomials(x))
    by_parity: dict[tuple[Generator, ...], list[Monomial]] = {}
    for monomial in table:
        by_parity.setdefault(tuple(g for g, k in monomial if k % 2), []).append(monomial)
    for first, second in (pair for group in by_parity.values() for pair in combinations(group, 2)):
        if first in table and second in table:
            half = [(g, k // 2) for g, k in _shifted(second, *((g, -k) for g, k in first))]
            middle = _shifted(first, *half)
            if table.get(middle, 0) ** 2 == 4 * table[first] * table[second]:
                m, n = tuple((g, -k) for g, k in half if k < 0), tuple((g, k) for g, k in half if k > 0)
                c, cross, _ = (table.pop(key) for key in (first, middle, second))
                outside = _shifted(first, *((g, -2 * k) for g, k in m))
                yield _element(x, outside, c), _element(x, m, fmpq(1)) + _element(x, n, cross / (2 * c)), 2


def _completed_squares(x: Element, atoms: Atoms) -> Iterator[tuple[Element, Element, int]]:
    """a*v**2 + b*v is c*(p*v + q)**2 up to terms free of v, if a = c*p**2 and b = 2*c*p*q.

    The square counts only if it takes some of those terms away: otherwise it was not there to be found.
    """
    ring, degrees = x.field.ring, x.numerator.degrees()
    quadratic = [g for g in x.generators if g.kind == "symbol" and degrees[ring.slot(g)] == 2]
    for v in ([g for g in quadratic if g.expr in atoms.leading] or quadratic)[-MOST_COMPLETED:]:
        slope = x.numerator.derivative(ring.slot(v))
        a = slope.derivative(ring.slot(v)) / 2
        if not (b := slope - 2 * a * v.element.numerator).is_zero():
            shared = a.gcd(b)
            c, remainder = divmod(shared, p := a / shared)
            root = p * v.element.numerator + b / shared / 2
            free = ring.reduce(x.numerator % v.element.numerator)
            if remainder.is_zero() and len(ring.reduce(x.numerator - c * root**2)) < len(free):
                yield reduced(x, c), reduced(x, root), 2
