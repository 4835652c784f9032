"""Polynomial relations among redundant coordinates, such as the length of a unit vector."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.groebner import groebner, remainder
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.algebra.ring import Generator
from helmholtz.errors import InputError, TooLarge, Undecided

K = TypeVar("K")
GROEBNER_LIMITS = (200, 2000, 2000)  # polynomials, terms of each, bits of a coefficient


class Relations:
    """Arithmetic on the manifold where the `functions` vanish, which is taken to be smooth and irreducible."""

    def __init__(self, functions: Sequence[Element] = (), coordinates: Sequence[Symbol] = ()) -> None:
        self.functions = tuple(functions)
        self.coordinates = [x for x in coordinates if any(x in f.symbols for f in functions)]
        for number, f in enumerate(functions, 1):
            if f.denominator or any(g.kind != "symbol" for g in f.generators) or f.symbols.isdisjoint(coordinates):
                raise InputError(f"relation {number} must be a polynomial in the coordinates")
            if any(power > 1 for _, power in f.factors()[1]):
                raise InputError(f"relation {number} has a repeated factor")
        self._basis = _groebner(functions) if functions else []
        if any(self.reduce(f.field.one) != 1 for f in functions):
            raise InputError("the relations contradict one another")

    def reduce(self, x: Element) -> Element:
        """An element with the same values on the manifold: zero if those are."""
        if not self._basis or not x:
            return x
        below = [(self._remainder(Element(x.field, f.poly)), power) for f, power in x.denominator.items()]
        if not all(f for f, _ in below):
            raise InputError("a denominator vanishes wherever the relations hold")
        return x.field.product([self._remainder(x), *(f**-power for f, power in below)])

    def is_nonzero(self, x: Element) -> bool:
        """With proof; raises Undecided where the relations may tie functions that the field holds apart."""
        x = self.reduce(x)
        tied = [g for g in x.generators if g.kind != "symbol" and not g.symbols.isdisjoint(self.coordinates)]
        if tied and (len(x.collect(tied)) > 1 or any(map(self._may_vanish, tied))):
            raise Undecided(Stuck(Obstacle.ZERO_ON_RELATIONS, tied[0].expr))
        return is_nonzero(x)

    def nonzero(self, components: Iterable[tuple[K, Element]]) -> dict[K, Element]:
        """The components that do not vanish on the manifold, reduced."""
        reduced = ((key, self.reduce(x)) for key, x in components)
        return {key: x for key, x in reduced if self.is_nonzero(x)}

    def is_transverse(self, wall: Element, rate: Element) -> bool:
        """For a rate that is no multiple of the wall: whether the relations are shown not to make it one."""
        if not self.functions or (wall.symbols | rate.symbols).isdisjoint(self.coordinates):
            return True
        if any(g.kind != "symbol" for x in (wall, rate) for g in x.generators):
            return False
        basis = [f.numerator for f in _groebner([*self.functions, wall])]
        return bool(remainder(rate.numerator, basis))

    def _may_vanish(self, g: Generator) -> bool:
        """As log(x**2 + y**2) does on the unit circle."""
        if g.kind in ("exp", "function"):
            return False
        if g.kind in ("root", "sign"):
            return not self.is_nonzero(g.arguments[0])
        argument = self.reduce(g.arguments[0])
        varies = not argument.denominator and any(h.expr in self.coordinates for h in argument.generators)
        return g.kind in ("integral", "opaque") or not varies

    def _remainder(self, x: Element) -> Element:
        return Element(x.field, remainder(x.numerator, [f.numerator for f in self._basis]))


def outside_ideal(elements: Iterable[Element], functions: Sequence[Element]) -> list[Element]:
    """Those that are not shown to vanish with the functions, which need not be polynomials."""
    basis = list(functions)
    with suppress(TooLarge):
        basis = _groebner([Element(f.field, f.numerator) for f in functions]) if functions[1:] else basis
    return [x for x in elements if x and x not in functions and remainder(x.numerator, [f.numerator for f in basis])]


def _groebner(functions: Sequence[Element]) -> list[Element]:
    """In the order of the ring, where later generators rank higher: remainders are taken there."""
    order = sorted({g for f in functions for g in f.generators}, key=lambda g: -g.index)
    if (basis := groebner(functions, order, GROEBNER_LIMITS)) is None:
        raise TooLarge("the relations are too intricate; use fewer redundant coordinates")
    return basis
