"""The gradients of functions at one generic point modulo a prime. A rank there is never above the true one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random

from flint import nmod_mat
from sympy import Symbol

from helmholtz.algebra.apart import slope_terms
from helmholtz.algebra.element import Element
from helmholtz.algebra.modular import WORD_BITS, ModularPoint, Unlucky
from helmholtz.algebra.ring import Generator


class Slopes:
    """On one side of the abs and sign. Each gradient is taken once, unless a new root forces another point."""

    def __init__(self, variables: Sequence[Symbol], side: Mapping[Generator, int]) -> None:
        self._variables, self._side, self._rng = variables, side, Random(0)
        self._point = ModularPoint.draw(self._rng, (), WORD_BITS, side)
        self._rows: dict[int, tuple[Element, list[int]]] = {}  # by the id of the function, which it keeps alive

    def of(self, functions: Sequence[Element]) -> nmod_mat:
        """A row for each function."""
        while True:
            with suppress(Unlucky):
                entries = [x for f in functions for x in self._row(f)]
                return nmod_mat(len(functions), len(self._variables), entries, self._point.prime)
            held = {
                g for f in functions for x in self._variables for term in slope_terms(f, x) for g in term.generators
            }
            self._point, self._rows = ModularPoint.draw(self._rng, held, WORD_BITS, self._side), {}

    def _row(self, f: Element) -> list[int]:
        if id(f) not in self._rows:
            self._rows[id(f)] = f, [sum(map(self._point, slope_terms(f, x))) for x in self._variables]
        return self._rows[id(f)][1]
