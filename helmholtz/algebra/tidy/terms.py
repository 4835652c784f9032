"""Written forms: products of atoms, sums of products, what they cost, and how common factors are gathered.

The cost is the number of operations, plus a little for each thing that makes a formula harder to read.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from flint import fmpq
from sympy import Add, Expr, Mul

from helmholtz.algebra.element import rational

BRACKET = 0.75
MIXED = 2  # for a bracket that holds kinetic and potential terms together
ONE = fmpq(1)
_ages = count()


class Atom:
    """What a product does not look into. `speed` is its degree in the leading symbols."""

    def __init__(self, cost: float, speed: float, write: Callable[[], Expr], terms: Sequence[Term] = ()) -> None:
        self.cost, self.speed, self.write = cost, speed, cache(write)
        self.terms = terms  # if it is a sum
        self.mixed = len({term.speed for term in terms}) > 1
        self._age = next(_ages)

    def __lt__(self, other: Atom) -> bool:
        return self._age < other._age

    def __pow__(self, k: int) -> Term:
        return Term(ONE, ((self, k),))


Powers = tuple[tuple[Atom, int], ...]  # sorted


class Term(NamedTuple):
    number: fmpq
    powers: Powers = ()

    def times(self, *others: Term) -> Term:
        number, powers = self.number, dict(self.powers)
        for other in others:
            number *= other.number
            for atom, k in other.powers:
                powers[atom] = powers.get(atom, 0) + k
        return Term(number, tuple(sorted(item for item in powers.items() if item[1])))

    def scaled(self, number: fmpq | int) -> Term:
        return Term(self.number * number, self.powers)

    def raised(self, n: int) -> Term:
        return self if n == 1 else Term(self.number**n, tuple((atom, k * n) for atom, k in self.powers))

    @property
    def speed(self) -> float:
        return sum(atom.speed * k for atom, k in self.powers)

    @property
    def summands(self) -> Sequence[Term]:
        """Itself, unless it is a number times a sum."""
        if len(self.powers) == 1 and self.powers[0][1] == 1 and (terms := self.powers[0][0].terms):
            return [term.scaled(self.number) for term in terms]
        return [self]


class Writer:
    """`merge` rewrites the atoms of a product as they are shown: exp(x)*exp(y) as one, sin/cos as tan."""

    def __init__(self, merge: Callable[[Powers], Powers]) -> None:
        self._merge = cache(merge)
        self._product_cost = cache(self._count)
        self._sums: dict[tuple[tuple[int, int, Powers], ...], Atom] = {}

    def cost(self, term: Term) -> float:
        if not term.powers:
            return term.number.q != 1
        cost, has_numerator = self._product_cost(term.powers)
        if len(term.powers) == 1 and term.powers[0][0].terms and term.powers[0][1] == 1 and abs(term.number) == 1:
            return term.powers[0][0].cost
        return cost + (has_numerator and abs(term.number.p) != 1) + (term.number.q != 1)

    def _count(self, powers: Powers) -> tuple[float, bool]:
        powers = self._merge(powers)
        has_numerator = any(k > 0 for _, k in powers)
        brackets = sum(BRACKET + MIXED * (atom.mixed and k == 1) for atom, k in powers if atom.terms)
        return sum(atom.cost + 1 + (abs(k) != 1) for atom, k in powers) + brackets - has_numerator, has_numerator

    def write(self, term: Term) -> Expr:
        """A leading minus sign goes into a difference, if there is one."""
        if term.number < 0:
            for atom, k in term.powers:
                if k == 1 and any(t.number < 0 for t in atom.terms) and len(term.summands) == 1:
                    opposite = self._sum_atom(tuple(t.scaled(-1) for t in atom.terms))
                    return self._write(term.times(atom**-1, opposite**1).scaled(-1))
        return self._write(term)

    def _write(self, term: Term) -> Expr:
        number, product = rational(term.number), Mul(*(atom.write() ** k for atom, k in self._merge(term.powers)))
        if term.number == -1 and len(term.summands) > 1:
            return Add(*map(self._write, term.summands))
        return Mul(number, product, evaluate=False) if product.is_Add and number != 1 else number * product

    def gather(self, terms: Iterable[Term]) -> Term:
        """The sum, with common factors taken out where that pays. Only terms of one speed share a bracket, or all."""
        terms = _combined(t for term in terms for t in term.summands)
        if len(terms) < 2:
            return terms[0] if terms else Term(fmpq(0))
        by_speed: dict[float, list[Term]] = {}
        for term in terms:
            by_speed.setdefault(term.speed, []).append(term)
        if len(by_speed) == 1 and _common(terms):
            return self._factored(terms)
        apart = self._bracket([t for group in by_speed.values() for t in self._grouped(group)])
        return min(apart, self._factored(terms), key=self.cost) if _common(terms) else apart

    def _factored(self, terms: Sequence[Term]) -> Term:
        common = Term(ONE, _common(terms))
        inner = self.gather(Term(t.number, tuple(p for p in t.powers if p not in common.powers)) for t in terms)
        scale = _content(inner.summands)
        options = [inner, self._bracket([t.scaled(1 / scale) for t in inner.summands]).scaled(scale)]
        return min((common.times(option) for option in options[::-1]), key=self.cost)

    def _grouped(self, terms: list[Term]) -> list[Term]:
        """One greedy pass over the factors, those that stand to save most first, and one over the numbers."""
        if len(terms) < 2:
            return terms
        holders: dict[tuple[Atom, int], list[Term]] = {}
        for term in terms:
            for item in term.powers:
                holders.setdefault(item, []).append(term)
        shared = [group for group in holders.values() if len(group) > 1]
        left, result = dict.fromkeys(term.powers for term in terms), []
        for holding in sorted(shared, key=lambda group: (1 - len(group)) * (1 + self._product_cost(_common(group))[0])):
            group = [term for term in holding if term.powers in left]
            if len(group) > 1 and self._saves(joined := self._factored(group), group):
                result.append(joined)
                for term in group:
                    del left[term.powers]
        return self._by_number([*result, *(term for term in terms if term.powers in left)])

    def _by_number(self, terms: list[Term]) -> list[Term]:
        groups: dict[tuple[int, int], list[Term]] = {}
        for k, term in enumerate(terms):
            groups.setdefault((int(term.number.q), 0 if term.number.q != 1 and term.powers else k), []).append(term)
        result = []
        for group in groups.values():
            if len(group) > 1:
                scale = _content(group)
                joined = self._bracket([term.scaled(1 / scale) for term in group]).scaled(scale)
                group = [joined] if self._saves(joined, group) else group
            result += group
        return result

    def _saves(self, joined: Term, terms: Sequence[Term]) -> bool:
        return self.cost(joined) < sum(map(self.cost, terms)) + len(terms) - 1

    def _bracket(self, terms: Sequence[Term]) -> Term:
        """Most of the fastest terms are made positive, so that a sum and its opposite are the same atom."""
        if len(terms) == 1:
            return terms[0]
        terms = sorted(terms, key=lambda term: (-term.speed, not term.powers, term.powers))
        votes = [1 if term.number > 0 else -1 for term in terms if term.speed == terms[0].speed]
        sign = 1 if (sum(votes) or votes[0]) > 0 else -1
        return (self._sum_atom(tuple(term.scaled(sign) for term in terms)) ** 1).scaled(sign)

    def _sum_atom(self, terms: tuple[Term, ...]) -> Atom:
        key = tuple((int(term.number.p), int(term.number.q), term.powers) for term in terms)
        if key not in self._sums:
            cost = sum(map(self.cost, terms)) + len(terms) - 1
            self._sums[key] = Atom(cost, terms[0].speed, lambda: Add(*map(self._write, terms)), terms)
        return self._sums[key]


def _combined(terms: Iterable[Term]) -> list[Term]:
    total: dict[Powers, fmpq] = {}
    for number, powers in terms:
        total[powers] = total[powers] + number if powers in total else number
    return [Term(number, powers) for powers, number in total.items() if number]


def _common(terms: Sequence[Term]) -> Powers:
    common = terms[0].powers
    for term in terms:
        if not (common := tuple(item for item in common if item in term.powers)):
            break
    return common


def _content(terms: Sequence[Term]) -> fmpq:
    return fmpq(math.gcd(*(int(t.number.p) for t in terms)), math.lcm(*(int(t.number.q) for t in terms)))
