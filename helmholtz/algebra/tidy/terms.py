"""Written forms: products of atoms, sums of products, what they cost, and how common factors are gathered.

The cost is the number of operations, plus a little for each thing that makes a formula harder to read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

from flint import fmpq
from sympy import Add, Expr, Mul

from helmholtz.algebra.element import content, rational

BRACKET = 0.75
HORNER = 0.6  # more, for a bracket that only variables stand in front of
NESTED = 1.5  # more, for velocities both in front and inside: a textbook has one term for each of their products
MIXED = 2  # more, for one that holds kinetic and potential terms
HEAVY = 2  # the cost from which a factor may be shared by kinetic and potential terms
FRACTION = 0.9  # more, for each fraction inside one
ONE = fmpq(1)
_ages = count()


class Atom:
    """What a product does not look into. `speed` is its degree in the leading symbols."""

    def __init__(
        self, cost: float, speed: float, constant: bool, write: Callable[[], Expr], terms: Sequence[Term] = ()
    ) -> None:
        self.cost, self.speed, self.constant = cost, speed, constant
        self.terms = terms  # if it is a sum, the fastest first
        self.opposite: Atom | None = None  # if that is as short, as log(b/a) is for log(a/b)
        self._write, self._age = write, next(_ages)

    @cached_property
    def expr(self) -> Expr:
        return self._write()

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
        return sum([atom.speed * k for atom, k in self.powers])

    @property
    def constant(self) -> bool:
        return all(atom.constant for atom, _ in self.powers)

    @property
    def summands(self) -> Sequence[Term]:
        """Itself, unless it is a number times a sum."""
        if len(self.powers) == 1 and self.powers[0][1] == 1 and (terms := self.powers[0][0].terms):
            return [term.scaled(self.number) for term in terms]
        return [self]


class Writer:
    """`merge` rewrites the atoms of a product as they are shown: exp(x)*exp(y) as one, sin/cos as tan.

    `settle` does the part of this that must come before common factors are sought.
    """

    def __init__(self, merge: Callable[[Powers], Powers], settle: Callable[[Term], Term]) -> None:
        self._merge, self._settle = cache(merge), settle
        self.work = 0  # terms gathered so far
        self._product_cost = cache(self._count)
        self._sums: dict[tuple[tuple[int, int, Powers], ...], Atom] = {}

    def cost(self, term: Term) -> float:
        number, powers = term
        if not powers:
            return number.q != 1
        if len(powers) == 1 and powers[0][1] == 1 and (atom := powers[0][0]).terms:
            return atom.cost if abs(number) == 1 else atom.cost + _bracket_cost(atom, ()) + _number_cost(number)
        cost, has_numerator = self._product_cost(powers)
        return cost + (_number_cost(number) if has_numerator else number.q != 1)

    def _count(self, powers: Powers) -> tuple[float, bool]:
        powers = self._merge(powers)
        cost, has_numerator = 0.0, False
        for atom, k in powers:
            has_numerator |= k > 0
            cost += atom.cost + 1 + (abs(k) != 1)
            if atom.terms:
                cost += _bracket_cost(atom, [item for item in powers if item[0] is not atom]) if k == 1 else BRACKET
        return cost - has_numerator, has_numerator

    def write(self, term: Term) -> Expr:
        return self._write(self._without_minus(term))

    def _without_minus(self, term: Term) -> Term:
        """A minus sign goes into a difference, if there is one."""
        if term.number < 0 and len(term.summands) == 1:
            for atom, k in term.powers:
                if k == 1 and (atom.opposite or any(t.number < 0 for t in atom.terms)):
                    opposite = atom.opposite or self._sum_atom(tuple(t.scaled(-1) for t in atom.terms))
                    return term.times(atom**-1, opposite**1).scaled(-1)
        return term

    def _write(self, term: Term) -> Expr:
        number, product = rational(term.number), Mul(*(atom.expr**k for atom, k in self._merge(term.powers)))
        if term.number == -1 and len(term.summands) > 1:
            return Add(*map(self._write, term.summands))
        return Mul(number, product, evaluate=False) if product.is_Add and number != 1 else number * product

    def gather(self, terms: Iterable[Term]) -> Term:
        """The sum, with common factors taken out where that pays."""
        terms = _combined(self._settle(t) for term in terms for t in term.summands)
        self.work += len(terms)
        if len(terms) < 2:
            return terms[0] if terms else Term(fmpq(0))
        by_speed: dict[float, list[Term]] = {}
        for term in terms:
            by_speed.setdefault(term.speed, []).append(term)
        common = _common(terms)
        if len(by_speed) == 1 and common:
            return self._factored(terms, common)
        grouped = [t for group in by_speed.values() for t in self._by_number(self._by_factor(group, 0))]
        apart = self.bracket(self._by_factor(grouped, HEAVY) if len(by_speed) > 1 and not common else grouped)
        return min(apart, self._factored(terms, common), key=self.cost) if common else apart

    def times(self, front: Term, form: Term) -> Term:
        """Their product, multiplied out if that is cheaper."""
        if not front.powers:
            return form.scaled(front.number)
        if len(form.summands) == 1:
            return front.times(form)
        return min(front.times(form), self.bracket([front.times(t) for t in form.summands]), key=self.cost)

    def _factored(self, terms: Sequence[Term], common: Powers) -> Term:
        inner = self.gather([Term(t.number, tuple([p for p in t.powers if p not in common])) for t in terms])
        whole = Term(ONE, common).times(inner)
        summands = inner.summands
        if (scale := content([t.number for t in summands])) in (0, 1):
            return whole
        scaled = self.bracket([t.scaled(1 / scale) for t in summands])
        return min(Term(scale, common).times(scaled), whole, key=self.cost)

    def _by_factor(self, terms: list[Term], least: float) -> list[Term]:
        """One greedy pass over the factors of at least this cost, those that stand to save most first."""
        if len(terms) < 2:
            return terms
        holders: dict[tuple[Atom, int], list[Term]] = {}
        for term in terms:
            for item in term.powers:
                if item[0].cost >= least:
                    holders.setdefault(item, []).append(term)
        shared = [group for group in holders.values() if len(group) > 1]
        left, result = {id(term) for term in terms}, []
        for holding in sorted(shared, key=lambda group: (1 - len(group)) * (1 + self._product_cost(_common(group))[0])):
            group = [term for term in holding if id(term) in left]
            if len(group) > 1 and self._saves(joined := self._factored(group, _common(group)), group):
                result.append(joined)
                left -= set(map(id, group))
        return [*result, *(term for term in terms if id(term) in left)]

    def _by_number(self, terms: list[Term]) -> list[Term]:
        groups: dict[tuple[int, int], list[Term]] = {}
        for k, term in enumerate(terms):
            groups.setdefault((int(term.number.q), 0 if term.number.q != 1 and term.powers else k), []).append(term)
        result = []
        for group in groups.values():
            if len(group) > 1:
                scale = content([term.number for term in group])
                joined = self.bracket([term.scaled(1 / scale) for term in group]).scaled(scale)
                group = [joined] if self._saves(joined, group) else group
            result += group
        return result

    def _saves(self, joined: Term, terms: Sequence[Term]) -> bool:
        return self.cost(joined) < sum(map(self.cost, terms)) + len(terms) - 1

    def bracket(self, terms: Sequence[Term]) -> Term:
        """Most of the fastest terms are made positive, so that a sum and its opposite are the same atom."""
        if len(terms) == 1:
            return terms[0]
        terms = sorted(terms, key=lambda term: (-term.speed, not term.powers, term.powers))
        shown = (t for term in terms for t in (term.summands if abs(term.number) == 1 else [term]))
        votes = [1 if term.number > 0 else -1 for term in shown if term.speed == terms[0].speed]
        sign = 1 if (sum(votes) or votes[0]) > 0 else -1
        return (self._sum_atom(tuple(term.scaled(sign) for term in terms)) ** 1).scaled(sign)

    def _sum_atom(self, terms: tuple[Term, ...]) -> Atom:
        key = tuple((int(term.number.p), int(term.number.q), term.powers) for term in terms)
        if key not in self._sums:
            cost = sum(map(self.cost, terms)) + len(terms) - 1
            constant = all(term.constant for term in terms)
            self._sums[key] = Atom(cost, terms[0].speed, constant, lambda: self._write_sum(terms), terms)
        return self._sums[key]

    def _write_sum(self, terms: Sequence[Term]) -> Expr:
        """A potential keeps its minus sign."""
        return Add(*(self.write(term) if term.speed else self._write(term) for term in terms))


def _number_cost(number: fmpq) -> int:
    return (abs(number.p) != 1) + (number.q != 1)


def _bracket_cost(atom: Atom, front: Sequence[tuple[Atom, int]]) -> float:
    """Of a sum that these powers multiply."""
    below = [a for a, k in front if k < 0]
    fractions = sum(t.number.q != 1 or bool(below and any(k < 0 for _, k in t.powers)) for t in atom.terms)
    # (x + y)*u and k*(x + y) are usual, but not x*(x + y).
    usual = (
        atom.constant or len(below) == len(front) or any(a.cost or a.constant or a.speed > atom.speed for a, _ in front)
    )
    nested = atom.speed > 0 and any(a.speed and not a.cost and k > 0 for a, k in front)
    divided = 0 < len(below) == len(front) and all(a.constant for a in below)
    mixed = atom.terms[0].speed != atom.terms[-1].speed and not divided
    return BRACKET + FRACTION * fractions + HORNER * (not usual) + NESTED * nested + MIXED * mixed


def _combined(terms: Iterable[Term]) -> list[Term]:
    total: dict[Powers, fmpq] = {}
    for number, powers in terms:
        total[powers] = total[powers] + number if powers in total else number
    return [Term(number, powers) for powers, number in total.items() if number]


def _common(terms: Sequence[Term]) -> Powers:
    return tuple(sorted(set(terms[0].powers).intersection(*[term.powers for term in terms])))
