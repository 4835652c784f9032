"""A random point modulo a random prime, at which the generators satisfy their relations."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from random import Random
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpz, nmod_poly
from numpy.typing import NDArray

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import TooLarge, Undecided

ATTEMPTS = 200
WORD_BITS = 61  # of a prime that fits a machine word, as FLINT's quick matrices need
FEW_ROOTS = 6  # up to which a random walk soon finds a point where all exist
MOST_REDRAWS = 20_000  # of one generator: enough for the last of twelve bodies
MOST_OWNED = 11  # roots that those redraws must bring about together
FEW_TERMS = 30  # up to which a loop is quicker than arrays
LARGEST_ROOT = 1024  # degree of a polynomial whose roots are sought


class Unlucky(ArithmeticError):
    """A denominator vanishes at this point, or a root does not exist there. Draw another."""


def random_prime(rng: Random, bits: int) -> int:
    while not fmpz(candidate := rng.getrandbits(bits) | 1 | 1 << (bits - 1)).is_prime():
        pass
    return candidate


def require_point(generators: Iterable[Generator]) -> None:
    """Raises TooLarge if no point is likely to be found: each square root halves the chance."""
    roots = [g for g in closure(generators) if g.kind == "root" and g.symbols and g.degree % 2 == 0]
    if max(map(len, _by_owner(roots).values()), default=0) > MOST_OWNED:
        raise TooLarge("the equations hold too many roots for all to exist at a point modulo a prime")


def _by_owner(roots: Iterable[Generator]) -> dict[Generator, list[Generator]]:
    owned: dict[Generator, list[Generator]] = {}
    for root in roots:
        free = [g for g in closure([root]) if g.kind not in ("root", "cos", "sign")]
        owned.setdefault(free[-1], []).append(root)
    return owned


class ModularPoint:
    """A generator gets its value when it is first asked for. Either root of a relation will do: they are conjugate."""

    def __init__(self, rng: Random, prime: int, side: Mapping[Generator, int] | None = None) -> None:
        self.rng, self.prime, self._side = rng, prime, side or {}
        self.values: dict[Generator, int] = {}
        self._read: dict[int, tuple[fmpq_mpoly, list[Any]]] = {}  # terms, by identity: a radicand is tried many times

    @classmethod
    def draw(
        cls, rng: Random, generators: Iterable[Generator], bits: int, side: Mapping[Generator, int] | None = None
    ) -> "ModularPoint":
        """A point and a prime at which all these generators have values. Signs are those of `side`, or else 1."""
        require_point(generators := closure(generators))
        for _ in range(ATTEMPTS):
            point = cls(rng, random_prime(rng, bits), side)
            if point._settle(generators):
                return point
        raise Undecided("no prime was found modulo which all the roots of the problem exist")

    def _settle(self, generators: list[Generator]) -> bool:
        """Where a root is missing, redraw only what is under it: with many roots a fresh start would rarely do."""
        if len(roots := [g for g in generators if g.kind == "root" and g.symbols]) > FEW_ROOTS:
            self._settle_in_turn(roots)
        for _ in range(50 * len(generators) + 1):
            try:
                for generator in generators:
                    self[generator]
                return True
            except Unlucky:
                under = [g for g in closure([generator]) if g.kind not in ("root", "cos", "sign")]
                if not under:
                    return False
                stale = self.rng.choice(under)
                self.values = {g: v for g, v in self.values.items() if stale not in closure([g])}
        return False

    def _settle_in_turn(self, roots: list[Generator]) -> None:
        """Each root belongs to the last free generator under it, which is redrawn until all its roots exist."""
        owned = _by_owner(roots)
        for owner in sorted(owned, key=lambda g: g.index):
            users = [g for g in closure(owned[owner]) if owner in closure([g])]
            for _ in range(min(20 << len(owned[owner]), MOST_REDRAWS)):
                with suppress(Unlucky):
                    for root in owned[owner]:
                        self[root]
                    break
                for g in users:
                    self.values.pop(g, None)

    def __getitem__(self, generator: Generator) -> int:
        if generator not in self.values:
            p = self.prime
            if generator.kind in ("sin", "cos"):
                half = self.rng.randrange(2, p - 1)  # the tangent of half the angle
                scale = self.invert(1 + half * half)
                self.values[generator.sine] = 2 * half * scale % p
                self.values[generator.cosine] = (1 - half * half) * scale % p
            elif generator.kind == "sign":
                self.values[generator] = self._side.get(generator, 1) % p
            elif generator.radicand is not None:
                self.values[generator] = self._root(self(generator.radicand), generator.degree)
            else:
                self.values[generator] = self.rng.randrange(1, p)
        return self.values[generator]

    def __call__(self, x: Element) -> int:
        if len(x.parts) > 1:
            return sum(map(self, x.parts)) % self.prime
        value = self._polynomial(x, x.numerator)
        for factor, power in x.denominator.items():
            value *= pow(self.invert(self._polynomial(x, factor.poly)), power, self.prime)
        return value % self.prime

    def number(self, c: fmpq) -> int:
        numerator, denominator = int(c.p), int(c.q)
        return (numerator if denominator == 1 else numerator * self.invert(denominator)) % self.prime

    def invert(self, value: int) -> int:
        if value % self.prime == 0:
            raise Unlucky
        return pow(value, -1, self.prime)

    def _polynomial(self, x: Element, poly: fmpq_mpoly) -> int:
        if len(poly) > FEW_TERMS:
            return int(self.terms(poly.coeffs(), x.field.ring.exponents(poly), x.generators).sum()) % self.prime
        p, values = self.prime, {g: self[g] for g in x.generators}
        if id(poly) not in self._read:
            self._read[id(poly)] = poly, [(m, self.number(c)) for m, c in x.field.ring.terms(poly)]
        return sum(c * math.prod([pow(values[g], k, p) for g, k in m]) for m, c in self._read[id(poly)][1]) % p

    def terms(
        self, coefficients: Iterable[fmpq], exponents: NDArray[np.int64], generators: Iterable[Generator]
    ) -> NDArray[Any]:
        """The value of each term, with these generators at the point and the others at 1."""
        terms = np.array([self.number(c) for c in coefficients], dtype=object)
        for g in generators:
            column = exponents[:, g.index].tolist()
            powers = {e: pow(self[g], e, self.prime) for e in set(column)}
            terms = terms * np.array([powers[e] for e in column], dtype=object) % self.prime
        return terms

    def _root(self, value: int, degree: int) -> int:
        p = self.prime
        # The part of the degree that is prime to p - 1 is undone by a power.
        shared = math.gcd(degree, (p - 1) ** degree.bit_length())
        if value == 0 or shared > LARGEST_ROOT or pow(value, (p - 1) // math.gcd(degree, p - 1), p) != 1:
            raise Unlucky
        value, degree = pow(value, pow(degree // shared, -1, p - 1), p), shared
        roots = nmod_poly([-value, *[0] * (degree - 1), 1], p).roots()
        if not roots:
            raise Unlucky
        return min(int(root) for root, _ in roots)
