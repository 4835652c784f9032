"""Vector fields and differential forms in coordinates. Components that vanish are left out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field

OneForm = Mapping[Symbol, Element]
TwoForm = Mapping[tuple[Symbol, Symbol], Element]  # the coefficient of da^db, each pair once


@dataclass(frozen=True)
class VectorField:
    field: Field
    components: Mapping[Symbol, Element]

    def __call__(self, f: Any) -> Any:
        """The derivative of an element, or of a linear form in unknown functions."""
        if isinstance(f, Element):
            symbols = f.symbols
            return self.field.dot((c, f.diff(x)) for x, c in self.components.items() if x in symbols)
        slopes = ((f.diff(x), c) for x, c in self.components.items() if c)
        return f.gather(self.field, [(jet, a * c) for slope, c in slopes for jet, a in slope.terms.items()])

    def __getitem__(self, x: Symbol) -> Element:
        return self.components.get(x, self.field.zero)

    def bracket(self, other: "VectorField") -> "VectorField":
        symbols = {**self.components, **other.components}
        return VectorField(self.field, nonzero((x, self(other[x]) - other(self[x])) for x in symbols))


def nonzero(components: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    return {key: value for key, value in components if value}


def exterior_derivative(field: Field, form: OneForm, symbols: Sequence[Symbol]) -> TwoForm:
    w = {x: form.get(x, field.zero) for x in symbols}
    return nonzero(((a, b), w[b].diff(a) - w[a].diff(b)) for a, b in combinations(symbols, 2))


def contract(field: VectorField, form: TwoForm) -> OneForm:
    """The interior product."""
    result: dict[Symbol, Element] = {}
    for (a, b), value in form.items():
        result[b] = result.get(b, 0) + field[a] * value
        result[a] = result.get(a, 0) - field[b] * value
    return nonzero(result.items())
