"""The one type that every inverse problem is posed in: linear PDEs, and matrices that must be invertible."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Symbol

from helmholtz.algebra.element import NUMBERS, Element, over_common_denominator
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, is_regular, primitive


@dataclass(frozen=True, eq=False)
class Unknown:
    """An unknown function of `variables`; with none, an unknown constant."""

    name: str
    variables: tuple[Symbol, ...]

    @cached_property
    def dependencies(self) -> frozenset[Symbol]:
        """The variables as a set: comparing symbols one by one is slow."""
        return frozenset(self.variables)


Jet = tuple[Unknown, tuple[Symbol, ...]]  # an unknown and the variables it is differentiated by, sorted by name
Solution = Mapping[Unknown, Element]  # an absent unknown is zero


class Linear:
    """A linear combination of unknowns and their derivatives. It adds, scales and differentiates like an element."""

    __slots__ = ("field", "terms")

    def __init__(self, field: Field, terms: Mapping[Jet, Element] | None = None) -> None:
        self.field, self.terms = field, terms or {}

    @classmethod
    def of(cls, field: Field, unknown: Unknown) -> Linear:
        return cls(field, {(unknown, ()): field.one})

    @classmethod
    def gather(cls, field: Field, terms: Iterable[tuple[Jet, Element]]) -> Linear:
        total: dict[Jet, Element] = {}
        for jet, c in terms:
            total[jet] = total[jet] + c if jet in total else c
        return cls(field, {jet: c for jet, c in total.items() if c})

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return " + ".join(f"({c})*{f.name}{list(by) or ''}" for (f, by), c in self.terms.items()) or "0"

    def __add__(self, other: Any) -> Linear:
        if isinstance(other, Linear):
            if not (self.terms and other.terms):
                return self or other
            return Linear.gather(self.field, [*self.terms.items(), *other.terms.items()])
        return self if isinstance(other, (Element, *NUMBERS)) and not other else NotImplemented

    __radd__ = __add__

    def __neg__(self) -> Linear:
        return self * -1

    def __sub__(self, other: Any) -> Linear:
        if isinstance(other, Linear):
            return Linear.gather(self.field, [*self.terms.items(), *[(jet, -c) for jet, c in other.terms.items()]])
        return self + -other

    def __rsub__(self, other: Any) -> Linear:
        return -self + other

    def __mul__(self, other: Any) -> Linear:
        if not isinstance(other, (Element, *NUMBERS)):
            return NotImplemented
        return Linear(self.field, {jet: c * other for jet, c in self.terms.items()} if other else None)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Linear:
        return self * self.field(other).inverse()

    def diff(self, x: Symbol) -> Linear:
        terms = []
        for (unknown, by), c in self.terms.items():
            if x in unknown.dependencies:
                terms.append(((unknown, tuple(sorted((*by, x), key=lambda s: s.name))), c))
            if x in c.symbols:
                terms.append(((unknown, by), c.diff(x)))
        return Linear.gather(self.field, terms)

    def subs(self, values: Mapping[Symbol, Element]) -> Linear:
        """Substitution in the coefficients alone."""
        return Linear.gather(self.field, [(jet, c.subs(values)) for jet, c in self.terms.items()])

    def split(self, absent: Collection[Symbol]) -> list[Linear]:
        """As an equation: one for each monomial in variables that no unknown depends on."""
        field = self.field
        cleared = [Element(field, poly) for poly in over_common_denominator(field, self.terms.values())[0]]
        present = {g for c in cleared for g in c.generators if not g.symbols.isdisjoint(absent)}
        if not present:
            return [self]
        generators = sorted(present, key=lambda g: g.index)
        parts: dict[tuple[int, ...], dict[Jet, Element]] = {}
        for jet, c in zip(self.terms, cleared):
            for monomial, coefficient in c.collect(generators).items():
                parts.setdefault(monomial, {})[jet] = coefficient
        return [Linear(field, dict(zip(terms, primitive(array(terms.values()))))) for terms in parts.values()]

    def __call__(self, solution: Solution) -> Element:
        pairs = []
        for (unknown, by), c in self.terms.items():
            if value := solution.get(unknown):
                for x in by:
                    value = value.diff(x)
                pairs.append((c, value))
        return self.field.dot(pairs) if pairs else self.field.zero


@dataclass(frozen=True)
class LinearPDE:
    """Homogeneous equations, by label. A solution counts only if every matrix in `invertible` is regular at it.

    Every generator that is free of `variables` is a constant. An inhomogeneous problem gets an unknown constant
    that multiplies its right side and is listed as invertible.
    """

    field: Field
    variables: tuple[Symbol, ...]
    unknowns: tuple[Unknown, ...]
    equations: Mapping[str, Linear]
    invertible: tuple[Array, ...] = ()

    def coefficients(self) -> list[Element]:
        return [c for equation in self.equations.values() for c in equation.terms.values()]

    def is_solved_by(self, solution: Solution) -> bool:
        return not any(equation(solution) for equation in self.equations.values())

    def is_regular_at(self, solution: Solution) -> bool:
        return all(is_regular(evaluate(matrix, solution)) for matrix in self.invertible)


def evaluate(forms: Array, solution: Solution) -> Array:
    return each(lambda form: form(solution), forms)


def combine(weighted: Iterable[tuple[Element, Solution]]) -> Solution:
    pairs: dict[Unknown, list[tuple[Element, Element]]] = {}
    for weight, solution in weighted:
        for unknown, value in solution.items():
            pairs.setdefault(unknown, []).append((weight, value))
    return {unknown: total for unknown, terms in pairs.items() if (total := terms[0][0].field.dot(terms))}
