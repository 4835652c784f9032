"""Elements that differ only in the names of their symbols, as the forces between pairs of bodies do.

Such a renaming is an isomorphism of the fields that they generate, so what was worked out for one carries over.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

from flint import fmpq, fmpq_mpoly
from sympy import Expr, Mul, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator, closure

WIDE = 30  # generators of a field, from which shapes recur often enough to be worth finding
MOST_GENERATORS, MOST_TERMS = 60, 300  # of what may recur
# The others are not fixed by their kind, degree and arguments.
KINDS = frozenset({"symbol", "exp", "log", "sin", "cos", "root"})


@dataclass(frozen=True)
class Shape:
    """Lists with equal keys are multiples of each other, once each generator stands for the one in its place."""

    key: Hashable
    generators: Sequence[Generator]
    scale: fmpq  # the leading coefficient of the first that is not zero

    @classmethod
    def of(cls, elements: Sequence[Element]) -> Shape | None:
        """None where it is unlikely to recur, or would not tell all."""
        field = elements[0].field
        if len(field.ring.generators) <= WIDE or not 0 < sum(x.size for x in elements if x) <= MOST_TERMS:
            return None
        generators = closure(g for x in elements for g in x.generators)
        if len(generators) > MOST_GENERATORS or any(g.kind not in KINDS for g in generators):
            return None
        places, scale = {g: k for k, g in enumerate(generators)}, next(filter(None, elements)).numerator.coeffs()[0]

        def terms(poly: fmpq_mpoly, unit: fmpq | int = 1) -> tuple[Hashable, ...]:
            return tuple((tuple((places[g], k) for g, k in m), str(c / unit)) for m, c in field.ring.terms(poly))

        def fraction(x: Element, unit: fmpq | int = 1) -> Hashable:
            return terms(x.numerator, unit), frozenset((terms(f.poly), k) for f, k in x.denominator.items())

        own = tuple((g.kind, g.degree, g.expr in field.variables, *map(fraction, g.arguments)) for g in generators)
        return cls((own, *(fraction(x, scale) for x in elements)), generators, scale)

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(g.expr for g in self.generators if g.kind == "symbol")

    def element(self, x: Element, other: Shape) -> Element:
        """What x is to the other. A generator that neither holds, such as a new logarithm, may take a sign."""
        images = {g: own.element for g, own in zip(other.generators, self.generators)}
        values = {g.expr: image for g, image in images.items() if g.kind == "symbol"}
        return x.replaced({g: images[g] if g in images else g.substitute(values) for g in x.generators})

    def formula(self, expr: Expr, other: Shape) -> Expr:
        """What the expression is to the other. A number stays in front of its bracket."""
        names = dict(zip(other.symbols, self.symbols))

        @cache
        def renamed(part: Expr) -> Expr:
            if not part.args:
                return names.get(part, part)
            args = tuple(map(renamed, part.args))
            is_bracket = part.is_Mul and len(args) == 2 and args[0].is_Rational and args[1].is_Add
            return Mul(*args, evaluate=False) if is_bracket else part.func(*args)

        return expr if self.symbols == other.symbols else renamed(expr)
