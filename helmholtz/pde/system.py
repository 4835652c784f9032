"""The one type that every inverse problem is posed in: linear PDEs, and matrices that must be invertible."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import NUMBERS, Element, over_common_denominator
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, is_regular, primitive
from helmholtz.algebra.ring import Generator


@dataclass(frozen=True, eq=False)
class Unknown:
    """An unknown function of `variables`; with none, an unknown constant."""

    name: str
    variables: tuple[Symbol, ...]

    @cached_property
    def dependencies(self) -> frozenset[Symbol]:
        """The variables as a set: comparing symbols one by one is slow."""
        return frozenset(self.variables)


UNIT = Unknown("c", ())  # stands for 1, so that an equation can have a right side; a solution may not make it zero
Jet = tuple[Unknown, tuple[Symbol, ...]]  # an unknown and the variables it is differentiated by, sorted by name
Solution = Mapping[Unknown, Element]  # an absent unknown is zero


class Linear:
    """A linear combination of unknowns and their derivatives. It adds, scales and differentiates like an element.

    An element that is added to it becomes a multiple of UNIT.
    """

    __slots__ = ("field", "terms")

    def __init__(self, field: Field, terms: Mapping[Jet, Element] | None = None) -> None:
        self.field, self.terms = field, terms or {}

    @classmethod
    def of(cls, field: Field, x: Unknown | Linear | Element | int) -> Linear:
        if isinstance(x, Unknown):
            return cls(field, {(x, ()): field.one})
        return x if isinstance(x, Linear) else cls(field, {(UNIT, ()): field(x)} if x else None)

    @classmethod
    def gather(cls, field: Field, terms: Iterable[tuple[Jet, Element]]) -> Linear:
        total: dict[Jet, Element] = {}
        for jet, c in terms:
            total[jet] = total[jet] + c if jet in total else c
        return cls(field, {jet: c for jet, c in total.items() if c})

    @property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(f.dependencies for f, _ in self.terms), *(c.symbols for c in self.terms.values()))

    @property
    def right_side(self) -> Element:
        return -self.terms.get((UNIT, ()), self.field.zero)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return " + ".join(f"({c})*{f.name}{list(by) or ''}" for (f, by), c in self.terms.items()) or "0"

    def __add__(self, other: Any) -> Linear:
        if isinstance(other, Linear):
            if not (self.terms and other.terms):
                return self or other
            return Linear.gather(self.field, [*self.terms.items(), *other.terms.items()])
        return self + Linear.of(self.field, other) if isinstance(other, (Element, *NUMBERS)) else NotImplemented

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

    def map(self, change: Callable[[Element], Element]) -> Linear:
        """With a change made to each coefficient."""
        return Linear.gather(self.field, [(jet, change(c)) for jet, c in self.terms.items()])

    def subs(self, values: Mapping[Symbol, Element]) -> Linear:
        return self.map(lambda c: c.subs(values))

    def cleared(self) -> Linear:
        """As an equation: without denominators."""
        polys = over_common_denominator(self.field, self.terms.values())[0]
        return Linear(self.field, {jet: Element(self.field, poly) for jet, poly in zip(self.terms, polys)})

    def collect(self, generators: Sequence[Generator]) -> list[Linear]:
        """The coefficient of each monomial in these generators."""
        parts: dict[tuple[int, ...], dict[Jet, Element]] = {}
        for jet, c in self.terms.items():
            for monomial, coefficient in c.collect(generators).items():
                parts.setdefault(monomial, {})[jet] = coefficient
        return [Linear(self.field, terms) for terms in parts.values()]

    def split(self, absent: Collection[Symbol]) -> list[Linear]:
        """As an equation: one for each monomial in variables that no unknown depends on."""
        cleared = self.cleared()
        if not (
            present := {g for c in cleared.terms.values() for g in c.generators if not g.symbols.isdisjoint(absent)}
        ):
            return [self]
        parts = (part.terms for part in cleared.collect(sorted(present, key=lambda g: g.index)))
        return [Linear(self.field, dict(zip(terms, primitive(array(terms.values()))))) for terms in parts]

    def __call__(self, solution: Solution) -> Element:
        pairs = []
        for (unknown, by), c in self.terms.items():
            if (value := solution.get(unknown)) is not None and value.symbols.issuperset(by):
                for x in by:
                    value = value.diff(x)
                pairs.append((c, value))
        return self.field.dot(pairs) if pairs else self.field.zero


@dataclass(frozen=True)
class LinearPDE:
    """Equations, by label. A solution counts only if every matrix in `invertible` is regular at it.

    Every generator that is free of `variables` is a constant.
    """

    field: Field
    variables: tuple[Symbol, ...]
    unknowns: tuple[Unknown, ...]
    equations: Mapping[str, Linear]
    invertible: tuple[Array, ...] = ()

    @classmethod
    def of(
        cls,
        field: Field,
        variables: Sequence[Symbol],
        equations: Mapping[str, Any] | Iterable[Any],
        invertible: Sequence[Array] = (),
        unknowns: Iterable[Unknown] | None = None,
    ) -> LinearPDE:
        """Each equation is an expression that must vanish. The unknowns are, by default, those that occur.

        Those of a diagonal come first, so that diagonal solutions stand apart in a basis.
        """
        labelled: Iterable[tuple[Any, Any]] = (
            equations.items() if isinstance(equations, Mapping) else enumerate(equations)
        )
        kept = {str(label): Linear.of(field, e) for label, e in labelled if e}
        forms = [*(x for m in invertible for x in (*m.diagonal(), *m.flat) if x), *kept.values()]
        present = dict.fromkeys(f for form in forms for f, _ in form.terms)
        listed = present if unknowns is None else dict.fromkeys(unknowns)
        if UNIT in present:
            listed, invertible = listed | {UNIT: None}, [*invertible, array([[Linear.of(field, UNIT)]])]
        return cls(field, tuple(variables), tuple(listed), kept, tuple(invertible))

    def with_scale(self) -> LinearPDE:
        """With the multiple of the right sides as an unknown that must not vanish, although no equation holds it."""
        scale = array([[Linear.of(self.field, UNIT)]])
        return replace(self, unknowns=(*self.unknowns, UNIT), invertible=(*self.invertible, scale))

    def coefficients(self) -> list[Element]:
        return [c for equation in self.equations.values() for c in equation.terms.values()]

    def entries(self) -> list[Element]:
        """The coefficients of the equations, and those of the matrices."""
        forms = (form for matrix in self.invertible for form in matrix.flat if form)
        return [*self.coefficients(), *(c for form in forms for c in form.terms.values())]

    def subs(self, values: Mapping[Symbol, Element]) -> LinearPDE:
        """With values for some constants."""
        equations = {label: e.subs(values) for label, e in self.equations.items()}
        invertible = tuple(each(lambda form: form and form.subs(values), m) for m in self.invertible)
        return replace(self, equations=equations, invertible=invertible)

    def is_solved_by(self, solution: Solution) -> bool:
        """A success is remembered, since a claim asks again about what a search has just found."""
        key = frozenset((f, id(x)) for f, x in solution.items())
        if key not in self._solved and not any(equation(solution) for equation in self.equations.values()):
            self._solved[key] = tuple(solution.values())  # while they live, no other element has their id
        return key in self._solved

    @cached_property
    def _solved(self) -> dict[frozenset[tuple[Unknown, int]], tuple[Element, ...]]:
        return {}

    def is_regular_at(self, solution: Solution) -> bool:
        return all(is_regular(evaluate(matrix, solution)) for matrix in self.invertible)


def dot(field: Field, pairs: Sequence[tuple[Any, Any]]) -> Any:
    """The sum of products, in each of which one factor may be a linear form."""
    if not any(isinstance(x, Linear) for pair in pairs for x in pair):
        return field.dot(pairs)
    return Linear.gather(field, [term for a, b in pairs for term in Linear.of(field, b * a).terms.items()])


def skew(field: Field, size: int, unknowns: Mapping[tuple[int, int], Unknown]) -> Array:
    """The antisymmetric matrix with these unknowns above its diagonal."""
    matrix = np.full((size, size), Linear(field))
    for (a, b), unknown in unknowns.items():
        matrix[a, b], matrix[b, a] = Linear.of(field, unknown), -Linear.of(field, unknown)
    return matrix


def evaluate(forms: Array, solution: Solution) -> Array:
    return each(lambda form: form(solution), forms)


def combine(weighted: Iterable[tuple[Element, Solution]]) -> Solution:
    pairs: dict[Unknown, list[tuple[Element, Element]]] = {}
    for weight, solution in weighted:
        for unknown, value in solution.items():
            pairs.setdefault(unknown, []).append((weight, value))
    return {unknown: total for unknown, terms in pairs.items() if (total := terms[0][0].field.dot(terms))}


def unscaled(solution: Solution) -> Solution:
    """The multiple that solves the equations with their right sides as they stand."""
    return combine([(1 / solution[UNIT], solution)]) if UNIT in solution else solution
