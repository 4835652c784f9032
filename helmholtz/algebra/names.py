"""Names for the results of a computation whose steps, multiplied out, would grow exponentially.

A name is a symbol of the field, which knows nothing of its meaning. So zeros are told at a random point modulo a prime.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from random import Random

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.modular import ModularPoint
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import TooLarge, Undecided

LONGEST_UNNAMED = 2  # terms, as in cos(x - y)
LONG_BITS, WORD_BITS = 256, 62  # of the prime: roots are taken only modulo a machine word
MOST_NAMES = 5000
Derivation = Callable[[Element], Element]


class Names:
    """All that it is given must be made of the `data`, by arithmetic and differentiation."""

    def __init__(self, field: Field, data: Collection[Element], taken: Collection[str], seed: int) -> None:
        if kinks(data) or doubts(data):
            raise Undecided("a value modulo a prime tells nothing of these functions")
        generators = closure(g for x in data for g in x.generators)
        self._sheets = math.prod(g.degree for g in generators if g.kind == "root")
        self._bits = WORD_BITS if self._sheets > 1 else LONG_BITS
        self.field, self.point = field, ModularPoint.draw(Random(seed), generators, self._bits)
        self.definitions: dict[Symbol, Element] = {}
        self._stem = "w"
        while any(name.rstrip("0123456789").removesuffix("_") == self._stem for name in taken):
            self._stem += "w"
        self._weights: dict[Generator, int] = {}
        self._by_value: dict[int, Element] = {}
        self._risk = 0  # the sum of the weights of all that was taken for zero

    def __call__(self, x: Element) -> Element:
        """It, or a name for it."""
        if self.is_zero(x):
            return self.field.zero
        if x.size <= LONGEST_UNNAMED:
            return x
        value = self.point(x)
        for sign in 1, -1:
            if (known := self._by_value.get(sign * value % self.point.prime)) and self.is_zero(x - known * sign):
                return known * sign
        if len(self.definitions) == MOST_NAMES:
            raise TooLarge(f"the formulas need more than {MOST_NAMES} names")
        self.definitions[name := Symbol(f"{self._stem}{len(self.definitions) + 1}")] = x
        generator = self.field.generator(name)
        self.point.values[generator], self._weights[generator] = value, self.weight(x)
        return self._by_value.setdefault(value, self.field(name))

    def dot(self, first: Iterable[Element], second: Iterable[Element]) -> Element:
        return self(self.field.dot(zip(first, second)))

    def is_zero(self, x: Element) -> bool:
        """A no is certain. A yes adds to the `error`."""
        if x and self.point(x):
            return False
        self._risk += self.weight(x) if x else 0
        return True

    def weight(self, x: Element) -> int:
        """A bound on its degree, and on the bits of its coefficients, as a quotient of polynomials without names."""
        total = 0
        for poly, power in [(x.numerator, 1), *((f.poly, k) for f, k in x.denominator.items())]:
            for powers, c in self.field.ring.terms(poly):
                total += power * (c.height_bits() + 1 + sum(k * self._weight_of(g) for g, k in powers))
        return total

    def _weight_of(self, generator: Generator) -> int:
        if generator not in self._weights:  # a sine is a quadratic quotient, in the tangent of half its angle
            self._weights[generator] = 4 if generator.radicand is None else 4 + self.weight(generator.radicand)
        return self._weights[generator]

    def error(self, others: int = 0) -> float:
        """A bound on the probability that something was wrongly taken for zero, here or with the weight `others`."""
        # The norm over the roots has a higher degree, and only some of the points have all those roots.
        return min(4 * (self._risk + others) * self._sheets**2, 2**self._bits) / 2**self._bits

    def derivation(self, components: Mapping[Symbol, Element]) -> Derivation:
        """Along a vector field. The rate of each name gets a name."""

        @cache
        def rate(name: Symbol) -> Element:
            return self(along(self.definitions[name]))

        def along(x: Element) -> Element:
            pairs = [(x.diff(z), c) for z, c in components.items()]
            return self.field.dot([*pairs, *((x.diff(name), rate(name)) for name in self.needed([x], deeply=False))])

        def in_order(x: Element) -> Element:
            for name in self.needed([x]):  # so that a long chain of names makes no deep recursion
                rate(name)
            return along(x)

        return in_order

    def needed(self, elements: Iterable[Element], *, deeply: bool = True) -> list[Symbol]:
        """The names that they are written with, each after those of its definition."""
        held = {name for x in elements for name in x.symbols}
        for name in reversed(self.definitions) if deeply else ():
            if name in held:
                held |= self.definitions[name].symbols
        return [name for name in self.definitions if name in held]

    def slopes(self, elements: Collection[Element], variables: Collection[Symbol]) -> list[list[int]]:
        """The gradient of each at the point, by the chain rule."""
        known = {z: [int(z == other) for other in variables] for z in variables}

        def gradient(x: Element) -> list[int]:
            parts = [(self.point(x.diff(z)), known[z]) for z in sorted(x.symbols & known.keys(), key=str)]
            return [sum(c * row[k] for c, row in parts) % self.point.prime for k in range(len(variables))]

        for name in self.needed(elements):
            known[name] = gradient(self.definitions[name])
        return list(map(gradient, elements))

    def near_real_point(self, elements: Collection[Element]) -> list[Element]:
        """Each with fractions for its names, which are their values at the field's real point to many digits."""
        values: dict[Symbol, Element] = {}
        for name in self.needed(elements):
            mantissa, exponent = self.definitions[name].subs(values).value().mid().man_exp()
            values[name] = self.field(mantissa * fmpq(2) ** int(exponent))
        return [x.subs(values) for x in elements]
