"""A sum whose terms keep their own denominators. Forces between pairs of bodies are short only in this form."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

from sympy import Symbol

from helmholtz.algebra.element import Element, common_denominator
from helmholtz.algebra.formal import values_are_trusted
from helmholtz.algebra.ring import Factor, Generator, closure
from helmholtz.algebra.shapes import WIDE
from helmholtz.errors import TooLarge

if TYPE_CHECKING:
    from helmholtz.algebra.field import Field

FEW = 6  # factors, beyond which sums are kept apart even if each is cheap
MANY = 24  # constant factors, such as the capacitances of a ladder, beyond which they too keep terms apart
SWELL = 10  # times that a cheap sum grows over one denominator; the forces on three bodies in a plane grow 21 times
MOST_TERMS = 20_000_000  # of a total, by an estimate that is often a hundred times too high
FAR = 40  # terms of the power of a factor that a piece would be multiplied by, beyond which it stays apart
Key = frozenset[Factor]
T = TypeVar("T")


class _Lower(Key):
    """The key of a further piece with the same factors, in far lower powers. It equals no other."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


class Pieces:
    """One element for each set of factors, of those that hold a variable, in a denominator. Among many bodies, far
    powers of one distance stay apart too, as the r^-12 and r^-6 of Lennard-Jones do.

    It is zero if there are no pieces. If there are several, they may still cancel: `total` tells.
    """

    __slots__ = ("by_key", "field")

    def __init__(self, field: Field, terms: Iterable[Element] = ()) -> None:
        self.field, self.by_key = field, dict[Key, Element]()
        pending = [part for x in terms for part in x.parts if part]
        if len(pending) == 1:
            self.by_key = {_key(pending[0]): pending[0]}
            return
        has_many = len(pending) > MANY and len({f for x in pending for f in x.denominator.keys() - _key(x)}) > MANY
        key_of = _whole_key if has_many else _key
        settled: dict[Key, list[Element]] = {}
        while pending:  # a sum may cancel a factor, and so belong to another piece
            groups: dict[Key, list[Element]] = {}
            for x in pending:
                groups.setdefault(key_of(x), []).append(x)
            pending = []
            for key, group in groups.items():
                for layer in _layers(key, group + settled.pop(key, []), lambda x: x):
                    if x := layer[0] if len(layer) == 1 else field.sum(layer):
                        (settled.setdefault(key, []) if len(layer) == 1 or key_of(x) == key else pending).append(x)
        self.by_key = {_Lower(key) if k else key: x for key, own in settled.items() for k, x in enumerate(own)}

    @staticmethod
    def of(x: Element | Pieces) -> Pieces:
        return x if isinstance(x, Pieces) else Pieces(x.field, [x])

    @property
    def terms(self) -> list[Element]:
        return list(self.by_key.values())

    @property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(x.symbols for x in self.terms))

    def __bool__(self) -> bool:
        return bool(self.by_key)

    def __add__(self, other: Element | Pieces) -> Pieces:
        return Pieces(self.field, [*self.terms, *Pieces.of(other).terms])

    def __neg__(self) -> Pieces:
        return self.map(Element.__neg__)

    def __sub__(self, other: Element | Pieces) -> Pieces:
        return self + -other

    def __mul__(self, other: Element | Pieces) -> Pieces:
        return Pieces(self.field, (x * y for x in self.terms for y in Pieces.of(other).terms))

    def map(self, linear: Callable[[Element], Element]) -> Pieces:
        return Pieces(self.field, map(linear, self.terms))

    def diff(self, x: Symbol) -> Pieces:
        return self.map(lambda term: term.diff(x))

    @property
    def swell(self) -> int:
        """A bound on the terms of the total's numerator."""
        common = common_denominator(self.terms)

        def raised(x: Element) -> int:
            missing = ((len(f.poly), k - x.denominator.get(f, 0)) for f, k in common.items())
            return len(x.numerator) * math.prod(math.comb(terms + k - 1, k) for terms, k in missing)

        return sum(map(raised, self.terms))

    @property
    def is_cheap(self) -> bool:
        return self.swell <= SWELL * sum(len(x.numerator) for x in self.terms)

    def total(self) -> Element:
        if len(terms := self.terms) == 1:
            return terms[0]
        if any(isinstance(key, _Lower) for key in self.by_key):  # those are the likeliest to cancel
            groups: dict[Key, list[Element]] = {}
            for key, x in self.by_key.items():
                groups.setdefault(frozenset(key), []).append(x)
            return Pieces(self.field, map(self.field.sum, groups.values())).total()
        if self.swell > MOST_TERMS:
            raise TooLarge("a sum is too large to put over one denominator")
        return self.field.sum(terms)

    def is_apart_from_zero(self) -> bool:
        """Whether several pieces, in ball arithmetic at the real point, surely do not cancel."""
        if len(self.by_key) < 2 or not values_are_trusted(self.terms):
            return False
        return bool((value := sum(x.value() for x in self.terms)) > 0 or value < 0)

    def is_zero(self) -> bool:
        """As `not total()`, which is formed only if the pieces seem to cancel."""
        return not (self.is_apart_from_zero() or self.total())


def aligned(sums: Sequence[Pieces]) -> list[dict[int, Element]]:
    """A vector of sums as a sum of sparse vectors: one for each key or, if that is cheap, just one."""
    terms = Pieces(sums[0].field)
    terms.by_key = {key: term for x in sums for key, term in x.by_key.items()}  # one of each kind
    if len(frozenset().union(*terms.by_key)) <= FEW and terms.is_cheap:
        return [{k: total for k, x in enumerate(sums) if x and (total := x.total())}]
    groups: dict[Key, list[tuple[int, Element]]] = {}
    for k, x in enumerate(sums):
        for key, term in x.by_key.items():
            groups.setdefault(frozenset(key), []).append((k, term))
    vectors: list[dict[int, Element]] = []
    for layer in (layer for key, group in groups.items() for layer in _layers(key, group, itemgetter(1))):
        vectors.append(vector := dict[int, Element]())
        for k, term in layer:
            vector[k] = vector[k] + term if k in vector else term
    return vectors


def _layers(key: Key, group: list[T], term: Callable[[T], Element]) -> list[list[T]]:
    """The highest powers first. Neighbouring ones stay together, since differentiating mixes them."""
    if not key or len(group) == 1 or len(term(group[0]).field.ring.generators) <= WIDE:
        return [group]
    factor = max(key, key=lambda f: (len(f.poly), f.index))
    powers, layers = [term(x).denominator.get(factor, 0) for x in group], dict[int, list[T]]()
    heights = sorted(set(powers), reverse=True)
    for higher, k in zip([0, *heights], heights):
        is_near = higher and (higher - k == 1 or math.comb(len(factor.poly) + higher - k - 1, higher - k) <= FAR)
        layers[k] = layers[higher] if is_near else []
    for x, k in zip(group, powers):
        layers[k].append(x)
    return list({id(layer): layer for layer in layers.values()}.values())


def telescoped(field: Field, pairs: Iterable[tuple[Element, Element]]) -> Element:
    """As `Field.dot`, for a sum whose poles cancel between neighbours, as the fluxes along a chain of reactions do."""
    pairs = [(a, b) for a, b in pairs if a and b]
    if len({f for pair in pairs for x in pair for f in x.denominator}) <= 2 * FEW:
        return field.dot(pairs)
    total, terms = field.zero, [a * b for a, b in pairs]
    while terms:
        poles = total.denominator
        total += terms.pop(
            min(range(len(terms)), key=lambda k: sum(-1 if f in poles else 1 for f in terms[k].denominator))
        )
    return total


def _whole_key(x: Element) -> Key:
    return frozenset(x.denominator)


def _key(x: Element) -> Key:
    """Among many bodies, a length or its logarithm goes by the denominator that its derivative will have."""
    key = frozenset(f for f in x.denominator if _varies(f, x.field)) if x.denominator else frozenset()
    if key or len(x.field.ring.generators) <= WIDE:
        return key
    return frozenset(f for g in x.generators if g.arguments for f in _poles(g))


def _varies(factor: Factor, field: Field) -> bool:
    return any(not g.symbols.isdisjoint(field.variables) for g in factor.generators)


def _poles(g: Generator) -> list[Factor]:
    field = g.element.field
    if (_poles, g) not in field.by_shape:
        inner = (h.arguments[0].numerator for h in closure([g]) if h.kind in ("root", "log"))
        factors = (f for poly in inner if len(poly) > 1 for f in field.ring.factor(poly)[1])
        field.by_shape[_poles, g] = [f for f in factors if _varies(f, field)]
    return field.by_shape[_poles, g]
