"""The metric whose geodesics are those of a spray, from values modulo a prime.

The Euler-Lagrange expressions of T = sum of c shape(x) u^a u^b vanish on the spray, which is linear in the c. With
random numbers for the constants, a large trial space shows which c are needed. Those are interpolated in the constants.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpz_mod_ctx, fmpz_mod_mat, nmod_mat
from sympy import Add, Expr, Rational

from helmholtz.algebra import laurent
from helmholtz.algebra.circuit import Input, Lanes, Point, Values
from helmholtz.algebra.decimals import decade
from helmholtz.algebra.interpolation import Exponents
from helmholtz.algebra.laurent import Laurent
from helmholtz.algebra.modular import Unlucky
from helmholtz.errors import TooLarge
from helmholtz.mechanics.unsolving.shapes import trial_spaces
from helmholtz.mechanics.unsolving.spray import Spray

Metric: TypeAlias = dict[tuple[int, int, Expr], Expr]  # the constant factor of each function in each entry, a <= b
MOST_UNKNOWNS = 3200  # a dense system of this size takes five seconds and half a gigabyte
SPARE_STATES = 3
MOST_ENTRIES = 3_000_000  # of the systems that are solved for the constants, at ten microseconds each


class Term(NamedTuple):
    """The real or the imaginary part of a monomial, in the entries (a, b) and (b, a)."""

    monomial: Exponents
    is_sine: bool
    a: int
    b: int


def trial_terms(spray: Spray, most: int) -> Iterator[list[Term]]:
    """Ever longer lists of up to `most`, each by rising degree."""
    pairs, steps = list(combinations_with_replacement(range(len(spray.coordinates)), 2)), 0
    for space in trial_spaces(spray, most // len(pairs)):
        ordered = sorted(space, key=lambda m: (sum(map(abs, m)), max(map(abs, m)), m))
        terms = [Term(*part, *pair) for part in laurent.real_parts(spray.positions, ordered) for pair in pairs]
        if (steps := steps + len(terms) ** 3) > 2 * most**3:  # of elimination, in all of them
            return
        yield terms


def metric_of(spray: Spray, most: int = MOST_UNKNOWNS) -> Metric:
    """Regular, and of the lowest degree. Where it is a sum of independent parts, each has a scale of its own."""
    for terms in trial_terms(spray, most):
        if parts := _regular(spray, terms):
            metric: Metric = {}
            for key, c in (item for part in parts for item in _in_constants(spray, part).items()):
                metric[key] = metric.get(key, 0) + c
            return metric
    raise TooLarge("no trial space holds a metric of the accelerations")


class _Conditions:
    """The Euler-Lagrange expressions of each term, at enough random states to tell the terms apart."""

    def __init__(self, spray: Spray, lanes: Lanes, terms: Sequence[Term]) -> None:
        self._spray, self._lanes, self._terms = spray, lanes, terms
        self._count = len(terms) // len(spray.coordinates) + SPARE_STATES
        self._states = lanes.point([x for x in spray.inputs if x not in spray.constants], self._count)
        self._u = np.array([self._states[Input(v)] for v in spray.velocities])
        self.shapes = {m: self._parts(m) for m in {term.monomial for term in terms}}

    def _parts(self, m: Exponents) -> tuple[Values, Values]:
        lanes, powers = self._lanes, list(zip(self._spray.positions, m))
        size = lanes.monomial((self._states[x], k) for x, k in powers if x.kind != "angle")
        cos, sin = lanes.cos_sin(lanes.monomial((self._states[x], k) for x, k in powers if x.kind == "angle"))
        return np.resize(size * cos % lanes.prime, self._count), np.resize(size * sin % lanes.prime, self._count)

    def at(self, constants: Point) -> Values:
        """One column for each term."""
        lanes, p, u, inputs = self._lanes, self._lanes.prime, self._u, self._spray.positions
        quadratic, slopes = self._spray(lanes, {**self._states, **constants})
        rates = [s * lanes.power(self._states[x], -1) % p if x.kind == "plain" else s for x, s in zip(inputs, slopes)]
        columns = np.zeros((len(self._terms), *u.shape), dtype=lanes.dtype)

        @cache
        def derivatives(m: Exponents, is_sine: bool) -> tuple[Values, Values]:
            """The gradient of the shape s, and the rate of s u."""
            cos, sin = self.shapes[m]
            value, turned = (sin, cos) if is_sine else (cos, -sin)
            moving = ((k * rate % p, x.kind) for x, k, rate in zip(inputs, m, rates) if k)
            gradient = sum((rate * (turned if kind == "angle" else value) % p for rate, kind in moving), 0 * u) % p
            return gradient, (value * quadratic % p + (gradient * u % p).sum(axis=0) % p * u) % p

        for column, (m, is_sine, a, b) in zip(columns, self._terms):
            gradient, momenta = derivatives(m, is_sine)
            column -= gradient * (u[a] * u[b] % p) % p
            column[a] += momenta[b]
            column[b] += momenta[a]
        return (columns % p).reshape(len(self._terms), -1).T


def _regular(spray: Spray, terms: Sequence[Term]) -> list[list[Term]]:
    """The terms of the first few solutions whose sum is regular, or none."""
    lanes, n = spray.lanes, len(spray.coordinates)
    conditions = _Conditions(spray, lanes, terms)
    matrix = conditions.at(lanes.point(spray.constants))
    reduced, rank = nmod_mat(*matrix.shape, matrix.ravel().tolist(), lanes.prime).rref(inplace=True)
    pivots, parts, total = list[int](), list[list[Term]](), nmod_mat(n, n, lanes.prime)
    for j, term in enumerate(terms):
        if len(pivots) < rank and reduced[len(pivots), j]:
            pivots.append(j)
            continue
        solution = {terms[k]: -c for row, k in enumerate(pivots) if (c := int(reduced[row, j]))} | {term: 1}
        half = nmod_mat(n, n, lanes.prime)
        for (m, is_sine, a, b), c in solution.items():
            half[a, b] += c * int(conditions.shapes[m][is_sine][0])
        if (larger := total + half + half.transpose()).rank() > total.rank():
            total, parts = larger, [*parts, list(solution)]
            if total.rank() == n:
                return parts
    return []


def _in_constants(spray: Spray, terms: Sequence[Term]) -> Metric:
    """The one solution with these terms, as polynomials in the constants with no common factor."""
    lanes, constants = Lanes(spray.lanes.rng, laurent.PRIME_BITS), spray.constants
    conditions, ring, spent = _Conditions(spray, lanes, terms), fmpz_mod_ctx(lanes.prime), 0

    def solution(values: Point) -> list[int]:
        nonlocal spent
        if (spent := spent + len(terms) ** 2) > MOST_ENTRIES:
            raise TooLarge("the metric is too long in its constants")
        reduced, rank = fmpz_mod_mat(conditions.at(values).tolist(), ring).rref()
        if rank != len(terms) - 1 or (rank and not reduced[rank - 1, rank - 1]):
            raise Unlucky
        return [*(int(-reduced[row, rank]) for row in range(rank)), 1]

    def solutions(point: Point) -> list[Values]:
        count = max(map(len, point.values()), default=1)
        return list(np.array([solution({x: v[k : k + 1] for x, v in point.items()}) for k in range(count)], object).T)

    sums = _without_poles(constants, laurent.interpolated(lanes, constants, solutions, up_to_factor=True))
    weights = [laurent.written(lanes, constants, x) * (2 if t.a == t.b else 1) for t, x in zip(terms, sums)]
    numbers = [[part.as_coeff_Mul()[0] for part in Add.make_args(c)] for c in weights]
    content = Rational(math.gcd(*(c.p for x in numbers for c in x)), math.lcm(*(c.q for x in numbers for c in x)))
    trace = sum(sum(x) for t, x in zip(terms, numbers) if t.a == t.b and not t.is_sine)
    scale = (-1 if trace < 0 else 1) / content / decade(c / content for x in numbers for c in x)
    return {(a, b, laurent.shape(spray.positions, m, sine)): c * scale for (m, sine, a, b), c in zip(terms, weights)}


def _without_poles(constants: Sequence[Input], sums: Sequence[Laurent]) -> list[Laurent]:
    lowest = [0 if x.kind == "angle" else min(m[k] for terms in sums for m in terms) for k, x in enumerate(constants)]
    return [{tuple(map(int.__sub__, m, lowest)): c for m, c in terms.items()} for terms in sums]
