"""Sets of unknown functions, and of constants beside them, that are cut out by differential equations.

A `Chain` is triangular: each equation has a derivative of its own as its leader. Where no initial and no separant
vanishes, it gives that leader and all its derivatives. A system is split into chains as by Rosenfeld and Gröbner.
Nothing rests on a chain being prime: what reduces to zero is zero, and anything else may yet be split on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from random import Random
from typing import Any, NamedTuple

from flint import nmod_poly
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import is_plainly_positive
from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import UNBOUNDED, Locus, ParameterSpace
from helmholtz.algebra.modular import ModularPoint, Unlucky, random_prime
from helmholtz.algebra.ranking import Rank, Ranking, along
from helmholtz.algebra.real import Bounds
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.univariate import coefficients, degree
from helmholtz.errors import Undecided

COMPARING_WORK = 300_000  # to tell whether two chains meet; beyond it, they are taken to
PRIME_BITS, MOST_DRAWS = 61, 20  # an irreducible polynomial has a root at one draw in every few
_Task = tuple["Chain", list[Element], Sequence[Element]]  # further equations for a chain, and what does not vanish


class FunctionSpace(ParameterSpace):
    """All smooth functions of these names, near a generic point, and all values of the constant `unknowns`."""

    takes_powers = False

    def __init__(self, field: Field, names: Sequence[Symbol], functions: Iterable[str], bounds: Bounds = UNBOUNDED):
        self.ranking = Ranking(field, names, set(functions))
        super().__init__(field, [x for x in names if x.name not in self.ranking.functions], bounds)
        self._fixed = {*self.unknowns, *(x for g in self._constants for x in g.symbols)}
        plain = (tuple(x for x in own if not self.ranking.has_function(x)) for own in vars(bounds).values())
        self.of_constants = ParameterSpace(field, self.unknowns, Bounds(*plain))
        self._chains: dict[str, Chain] = {}
        self.whole: Chain = self.chain([])

    @property
    def error(self) -> float:
        return self.of_constants.error if self.unknowns else 0.0

    def occurs_in(self, x: Element) -> bool:
        return any(map(self.ranking.rank, closure(x.generators)))

    def hides(self, g: Generator) -> bool:
        return any(map(self.occurs_in, g.arguments))

    def moving(self, generators: Sequence[Generator]) -> list[Generator]:
        """Those that hold a variable on which none of the unknown functions among them depends."""
        held = self._fixed.union(*(g.symbols for g in generators if self.ranking.rank(g)))
        return [g for g in generators if not g.symbols <= held]

    def holds(self, x: Element) -> bool:
        return not x.denominator and not self.moving(x.generators)

    def copy_of(self, locus: Locus) -> Locus:
        return locus if locus.space is self else self.chain([self.field(f.expr()) for f in locus.residual])

    def constant(self, name: Symbol) -> Symbol:
        """A new one, of integration."""
        self._fixed.add(name)
        return name

    def chain(self, equations: Sequence[Element]) -> Chain:
        """Each once, so that what it has computed is kept."""
        new = Chain(self, residual=tuple(equations))
        return self._chains.setdefault(new.key, new)

    def decomposed(self, equations: Iterable[Element], inside: Chain | None = None) -> list[Chain]:
        """Each real solution, that is not a singular one of `inside`, is a non-singular solution of one of these."""
        start = inside or self.whole
        waiting, found = list[_Task]([(start, list(equations), start.divisors)]), dict[str, Chain]()
        while waiting:
            chain, pending, nonzero = waiting.pop()
            try:
                if any(map(chain.annuls, nonzero)):
                    continue
                pending = self.parts(map(chain.reduce, pending)) or self.parts(chain.integrability())
            except ZeroDivisionError:
                continue
            self.field.spend(sum(map(_bits, pending)))  # remainders swell in their numbers more than in their terms
            if not pending:
                found[chain.key] = chain
            elif all(map(self.occurs_in, pending)):
                lowest = min(pending, key=lambda x: (self.ranking.leading(x)[1:], x.size))
                waiting += self._branches(chain, lowest, [x for x in pending if x is not lowest], nonzero)
        return list(found.values())

    def _branches(
        self, chain: Chain, equation: Element, others: list[Element], nonzero: Sequence[Element]
    ) -> Iterator[_Task]:
        """For each factor: where it gives its leader, and where its initial or its separant vanishes too."""
        for f in self.factors(equation):
            if f in nonzero:
                continue
            rule = _Rule.of(f, self.ranking)
            divisors = [*self.factors(rule.terms[-1]), *self.factors(rule.separant)]
            for k, divisor in enumerate(divisors):
                if divisor not in (*nonzero, *divisors[:k]):
                    yield chain, [divisor, f, *others], [*nonzero, *divisors[:k]]
            if not is_plainly_positive(f):  # the real zeros of a sum of squares are singular
                lower = [x for x in chain.residual if self.ranking.leading(x)[1] < rule.rank]
                yield self.chain([*lower, f]), [*chain.residual[len(lower) :], *others], [*nonzero, *divisors]
            nonzero = [*nonzero, f]

    def factors(self, x: Element) -> list[Element]:
        """Those of its numerator that may vanish."""
        return [f for f, k in x.factors()[1] if k > 0 and self.occurs_in(f)] if self.occurs_in(x) else []

    def parts(self, equations: Iterable[Element]) -> list[Element]:
        """Their numerators, split by the variables that their unknowns do not depend on."""
        found: list[Element] = []
        for x in (Element(x.field, x.numerator) for x in equations if x):
            found += self.parts(x.collect(moving).values()) if (moving := self.moving(x.generators)) else [x]
        return found


def _bits(x: Element) -> int:
    return sum(c.height_bits() for c in x.numerator.coeffs())


class _Rule(NamedTuple):
    """An equation, as a polynomial in its leader."""

    equation: Element
    leader: Generator
    rank: Rank
    terms: list[Element]

    @classmethod
    def of(cls, equation: Element, ranking: Ranking) -> _Rule:
        leader, rank, _ = ranking.leading(equation)
        return cls(equation, leader, rank, coefficients(equation, leader))

    @property
    def is_linear(self) -> bool:
        return len(self.terms) == 2

    @property
    def separant(self) -> Element:
        return self.polynomial(c * k for k, c in enumerate(self.terms) if k)

    def polynomial(self, terms: Iterable[Element]) -> Element:
        return self.equation.field.dot((c, self.leader.element**k) for k, c in enumerate(terms))

    def remainder(self, x: Element) -> Element:
        while self.leader in x.generators and len(terms := coefficients(x, self.leader)) >= len(self.terms):
            x -= terms[-1] / self.terms[-1] * self.leader.element ** (len(terms) - len(self.terms)) * self.equation
        return x


class Chain(Locus):
    """All solutions of its `residual`, lowest leader first. It computes for the non-singular ones."""

    space: FunctionSpace

    @cached_property
    def _rules(self) -> list[_Rule]:
        return [_Rule.of(f, self.space.ranking) for f in self.residual]

    @cached_property
    def dimension(self) -> Any:
        """Its rank in Ritt's order, which every further equation lowers."""
        return (*((0, rule.rank, len(rule.terms)) for rule in self._rules), (1,))

    @property
    def simplicity(self) -> tuple[object, ...]:
        return (sum(f.size for f in self.residual),)

    @cached_property
    def divisors(self) -> list[Element]:
        """The factors of its initials and separants."""
        return [f for rule in self._rules for x in (rule.terms[-1], rule.separant) for f in self.space.factors(x)]

    def reduce(self, x: Element) -> Element:
        if not self.residual:
            return x
        x = x.replaced({g: value for g in x.generators if (value := self._value(g)) is not None})
        for rule in reversed(self._rules):
            x = rule.remainder(x)
        return x

    def annuls(self, x: Element) -> bool:
        """Whether it reduces to zero. A value at one solution modulo a prime spares a remainder, which may be long."""
        if x.size > 1 and self.residual and (point := self._point):
            with suppress(Unlucky):
                if self._image(point, x):
                    return False
        return not self.reduce(x)

    @cached_property
    def _point(self) -> ModularPoint | None:
        """At which the equations hold, and no initial or separant vanishes."""
        rng = Random(0)
        for _ in range(MOST_DRAWS):
            point = ModularPoint(rng, random_prime(rng, PRIME_BITS))
            with suppress(Unlucky):
                for rule in self._rules:
                    terms = nmod_poly([self._image(point, c) for c in rule.terms], point.prime)
                    simple = [int(root) for root, k in terms.roots() if k == 1] if terms[len(rule.terms) - 1] else []
                    if not simple:
                        raise Unlucky
                    point.values[rule.leader] = min(simple)
                return point
        return None

    def _image(self, point: ModularPoint, x: Element) -> int:
        """A derivative of a leader gets its value from the same derivative of its equation, which is linear in it."""
        ranking = self.space.ranking
        for g in x.generators:
            rank = ranking.rank(g)
            for rule in self._rules:
                if rank and g not in point.values and (slots := ranking.steps(rule.rank, rank)):
                    equation = rule.equation
                    for slot in slots:
                        equation = along(ranking.dual(rule.rank, slot), equation)
                    rest, slope = (self._image(point, c) for c in coefficients(equation, g))
                    point.values[g] = -rest * point.invert(slope) % point.prime
        return point(x) if x else 0

    def _value(self, g: Generator) -> Element | None:
        """Of a leader that occurs linearly, or of a derivative of any leader."""
        ranking = self.space.ranking
        if rank := ranking.rank(g):
            for place, rule in enumerate(self._rules):
                if (slots := ranking.steps(rule.rank, rank)) is not None and (slots or rule.is_linear):
                    return self._derived(place, slots)
        return None

    def _derived(self, place: int, slots: tuple[int, ...]) -> Element:
        """The leader of a rule, differentiated by these of its arguments."""
        if (place, slots) not in self._known:
            rule = self._rules[place]
            if not slots:
                value = -rule.terms[0] / rule.terms[1]
            elif slots[1:] or rule.is_linear:
                value = along(self.space.ranking.dual(rule.rank, slots[-1]), self._derived(place, slots[:-1]))
            else:
                direction = self.space.ranking.dual(rule.rank, slots[0])
                value = -rule.polynomial(along(direction, c) for c in rule.terms) / rule.separant
            self._known[place, slots] = self.reduce(value)
        return self._known[place, slots]

    @cached_property
    def _known(self) -> dict[tuple[int, tuple[int, ...]], Element]:
        return {}

    def integrability(self) -> Iterator[Element]:
        """Each equation stays true where the arguments of its leader stay fixed, and cross derivatives agree."""
        ranking = self.space.ranking
        for rule in self._rules:
            yield from (self.reduce(along(d, rule.equation)) for d in ranking.tangents(rule.rank, rule.equation))
        for pair in combinations(enumerate(self._rules), 2):
            if (common := ranking.common(*(rule.rank for _, rule in pair))) is not None:
                a, b = (self._derived(place, ranking.steps(rule.rank, common) or ()) for place, rule in pair)
                yield self.reduce(a - b)

    @property
    def chart(self) -> Chain:
        return self

    @cached_property
    def _singular(self) -> list[Chain]:
        return [part for x in self.divisors for part in self.space.decomposed([x, *self.residual])]

    def uncharted(self) -> list[Locus]:
        return list(self._singular)

    def where(self, equations: Iterable[Element]) -> list[Locus]:
        """Without its singular solutions, which are `uncharted`."""
        return list(self.space.decomposed(equations, self))

    def meet(self, other: Locus) -> list[Locus]:
        """The other one, unless they were shown to have nothing in common."""
        with suppress(Undecided), self.space.field.working(COMPARING_WORK):
            return [other] if self.space.decomposed([*self.residual, *other.residual]) else []
        return [other]

    def contains(self, other: Locus) -> bool:
        with suppress(ZeroDivisionError, Undecided):
            is_inside = not any(map(other.reduce, self.residual))
            return is_inside and not any(part.reduce(f) for f in self.residual for part in other.uncharted())
        return False

    def equations(self, inside: Locus) -> list[Element]:
        return [f for f in self.residual if not self.space.chain([f]).contains(inside)]

    def _has_real_zeros(self, rule: _Rule) -> bool:
        """It has, if it is of odd degree in its leader, or in a derivative that no other equation holds."""
        held = {g for other in self._rules if other is not rule for g in other.equation.generators}
        own = (g for g in rule.equation.generators if g not in held and self.space.ranking.has_function(g.element))
        return any(degree(rule.equation, g) % 2 for g in (rule.leader, *own))

    @cached_property
    def is_inhabited(self) -> bool | None:
        bounds, of_constants = self.space.bounds, [f for f, r in zip(self.residual, self._rules) if r.rank.order < 0]
        with suppress(ZeroDivisionError):
            signed = map(self.reduce, (*bounds.positive, *bounds.nonnegative))
            is_allowed = all(map(self.reduce, bounds.positive)) and not any(
                x and is_plainly_positive(-x) for x in signed
            )
            values = self.space.of_constants.whole.where(of_constants) if of_constants else [self]
            if is_allowed and all(map(self.reduce, bounds.nonzero)) and values:
                is_real = all(map(self._has_real_zeros, self._rules[len(of_constants) :]))
                return (is_real and (not of_constants or any(part.is_inhabited for part in values))) or None
        return False
