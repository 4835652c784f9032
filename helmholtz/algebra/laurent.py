"""Sums of monomials in the inputs of a circuit, with any whole exponents, from their values modulo one long prime.

This is Ben-Or and Tiwari's method, as in `interpolation`. A root of the recurrence is now a fraction, whose prime
factors give the exponents. What is found is very likely right, and must be checked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
import sympy as sp
from flint import fmpz_mod_poly_ctx
from sympy import Add, Expr, Mul, Rational

from helmholtz.algebra.circuit import Input, Lanes, Point, Values
from helmholtz.algebra.element import rational
from helmholtz.algebra.interpolation import MOST_TERMS, Exponents, terms_of
from helmholtz.algebra.sparse import reconstruct
from helmholtz.errors import TooLarge, Undecided

Laurent: TypeAlias = dict[Exponents, int]
PRIME_BITS = 256  # enough for coefficients of 36 digits, and for degree 17 among 30 inputs


def interpolated(
    lanes: Lanes, inputs: Sequence[Input], values: Callable[[Point], Sequence[Values]], *, up_to_factor: bool = False
) -> list[Laurent]:
    """The sums whose `values` are given. If that is `up_to_factor` at each point, one of them must be a monomial."""
    p, ring = lanes.prime, fmpz_mod_poly_ctx(lanes.prime)
    bases, start = [int(sp.prime(k + 1)) for k in range(len(inputs))], lanes.random(len(inputs)).tolist()
    batches: list[Values] = []
    for batch in _batches():
        point = {x: lanes.of(r * pow(q, j, p) % p for j in batch) for x, r, q in zip(inputs, start, bases)}
        batches.append(np.array([np.broadcast_to(row, len(batch)) for row in values(point)]))
        samples = np.hstack(batches)
        for scale in (lanes.power(row, -1) for row in samples) if up_to_factor else [1]:
            if all(2 * ring.minpoly((row * scale % p).tolist()).degree() < batch.stop for row in samples):
                sequences = [(row * scale % p).tolist() for row in samples]
                return [terms_of(sequence, bases, start, p, lambda x: _fraction(x, p)) for sequence in sequences]
    raise TooLarge(f"an interpolated sum has more than {MOST_TERMS} terms")


def _batches() -> Iterator[range]:
    batch = range(3)
    while batch.start < 2 * MOST_TERMS:
        yield batch
        batch = range(batch.stop, batch.stop + 2 * (batch.stop // 4 + 1))


def _fraction(residue: int, p: int) -> Rational:
    if (value := reconstruct(residue % p, p)) is None:
        raise Undecided("a residue is that of no short fraction")
    return rational(value)


def written(lanes: Lanes, inputs: Sequence[Input], terms: Laurent) -> Expr:
    """The real sum, in which opposite multiples of the angles have joined in a cosine and a sine."""
    p, parts = lanes.prime, []
    for m in dict.fromkeys(max(m, opposite(inputs, m)) for m in terms):
        c, other = terms.get(m, 0), terms.get(opposite(inputs, m), 0)
        cos, sin = (c, 0) if m == opposite(inputs, m) else (c + other, lanes.i * (c - other))
        parts += [_fraction(c, p) * shape(inputs, m, is_sine) for c, is_sine in ((cos, False), (sin, True)) if c % p]
    return Add(*parts)


def opposite(inputs: Iterable[Input], m: Exponents) -> Exponents:
    return tuple(-k if x.kind == "angle" else k for x, k in zip(inputs, m))


def real_parts(inputs: Sequence[Input], monomials: Iterable[Exponents]) -> Iterator[tuple[Exponents, bool]]:
    """The arguments of `shape` for a real basis of these monomials, among which are their opposites."""
    for m in monomials:
        if m >= (other := opposite(inputs, m)):
            yield from [(m, False)] if m == other else [(m, False), (m, True)]


def shape(inputs: Iterable[Input], m: Exponents, is_sine: bool) -> Expr:
    """The real or the imaginary part of a monomial."""
    powers = [(x, k) for x, k in zip(inputs, m) if k]
    angle, exponent = (Add(*(k * x.expr for x, k in powers if x.kind == kind)) for kind in ("angle", "exponent"))
    plain = (x.expr**k for x, k in powers if x.kind == "plain")
    return Mul(*plain, sp.exp(exponent), sp.sin(angle) if is_sine else sp.cos(angle))
