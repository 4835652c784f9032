"""Vector fields and differential forms, with d, the interior product and the Lie derivative.

A component is an element or a linear form in unknown functions. Those that vanish are left out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, echelon, jacobian, sparse
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.pde.system import Linear, dot

FEW = 30  # components that a function does not depend on, up to which all are gone through


def nonzero(components: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    return {key: value for key, value in components if value}


class VectorField:
    def __init__(self, field: Field, components: Mapping[Symbol, Any]) -> None:
        self.field, self.components = field, components

    def __call__(self, f: Any) -> Any:
        """The derivative of a function."""
        symbols, components = f.symbols, self.components
        if len(components) > FEW + len(symbols):
            held = sorted(filter(components.__contains__, symbols), key=self._places.__getitem__)
            pairs = [(components[x], f.diff(x)) for x in held]
        else:
            pairs = [(c, f.diff(x)) for x, c in components.items() if x in symbols]
        return dot(self.field, pairs) if pairs else f * 0

    @cached_property
    def _places(self) -> dict[Symbol, int]:
        return {x: k for k, x in enumerate(self.components)}

    def __getitem__(self, x: Symbol) -> Any:
        return self.components.get(x, self.field.zero)

    def dragged(self, along: VectorField) -> VectorField:
        symbols = {**along.components, **self.components}
        return VectorField(self.field, nonzero((x, along(self[x]) - self(along[x])) for x in symbols))

    def divergence(self, relations: Relations | None = None) -> Element:
        """For the volume dz or, tangent to relations c = 0, for the dz/dc that they induce: on a sphere, the area."""
        field = self.field
        ambient = field.sum(component.diff(x) for x, component in self.components.items())
        if relations is None or not relations.functions:
            return ambient
        c, m = relations.functions, len(relations.coordinates)
        slopes, changes = (jacobian(functions, relations.coordinates) for functions in (c, map(self, c)))
        # Solving dc = unit for some of the dx leaves the rate at which the level sets spread on the diagonal.
        normals = echelon([{m + i: field.one} | row for i, row in enumerate(sparse(slopes))], m)
        if max(normals) >= m:
            raise InputError("the relations must be independent")
        spread = [(w, changes[i - m, j]) for j, row in normals.items() for i, w in row.items() if i >= m]
        return relations.reduce(ambient - field.dot(spread))


@dataclass(frozen=True, eq=False)
class Form:
    """`components[a, b, ...]` multiplies da ^ db ^ ..., in the order of `variables`. Other symbols are parameters."""

    field: Field
    variables: tuple[Symbol, ...]
    components: Mapping[tuple[Symbol, ...], Any]

    @classmethod
    def of(cls, field: Field, variables: Sequence[Symbol], terms: Iterable[tuple[tuple[Symbol, ...], Any]]) -> Form:
        """The sum of terms whose differentials come in any order."""
        place, total = {x: k for k, x in enumerate(variables)}, dict[tuple[int, ...], Any]()
        for key, value in terms:
            places = [place[x] for x in key]
            if value and len(set(places)) == len(places):
                signed = -value if sum(a > b for a, b in combinations(places, 2)) % 2 else value
                ordered = tuple(sorted(places))
                total[ordered] = total[ordered] + signed if ordered in total else signed
        return cls(field, tuple(variables), nonzero((tuple(variables[k] for k in i), total[i]) for i in sorted(total)))

    def __getitem__(self, key: Symbol | tuple[Symbol, ...]) -> Any:
        return self.components.get(key if isinstance(key, tuple) else (key,), self.field.zero)

    def __bool__(self) -> bool:
        return bool(self.components)

    def __add__(self, other: Form) -> Form:
        return Form.of(self.field, self.variables, [*self.components.items(), *other.components.items()])

    def __neg__(self) -> Form:
        return Form(self.field, self.variables, {key: -value for key, value in self.components.items()})

    def dragged(self, along: VectorField) -> Form:
        """Cartan's formula."""
        return interior(along, d(self)) + d(interior(along, self))


def one_form(variables: Sequence[Symbol], values: Sequence[Any] | Array) -> Form:
    """The sum of values[a] d(variables[a]). Further variables have no component."""
    return Form.of(values[0].field, variables, (((x,), value) for x, value in zip(variables, values)))


def two_form(variables: Sequence[Symbol], matrix: Array) -> Form:
    """That of a skew matrix."""
    terms = (((variables[a], variables[b]), matrix[a, b]) for a, b in combinations(range(len(matrix)), 2))
    return Form.of(matrix[0, 0].field, variables, terms)


def d(form: Form) -> Form:
    """The exterior derivative."""
    slopes = (
        ((x, *key), value.diff(x))
        for key, value in form.components.items()
        for x in filter(value.symbols.__contains__, form.variables)
        if x not in key
    )
    return Form.of(form.field, form.variables, slopes)


def interior(vector: VectorField, form: Form) -> Form:
    """The form with the vector in its first slot."""
    terms = (
        (key[:k] + key[k + 1 :], value * vector[x] * (-1) ** k)
        for key, value in form.components.items()
        for k, x in enumerate(key)
    )
    return Form.of(form.field, form.variables, terms)


def lie(vector: VectorField, tensor: Any) -> Any:
    """The Lie derivative of a function, a form or a bivector; of a vector field Y, the bracket [vector, Y]."""
    return vector(tensor) if isinstance(tensor, Element | Linear) else tensor.dragged(vector)
