"""Jet space: the derivatives of some variables by others as symbols, and their calculus (Olver, chapters 2 and 4).

By one independent variable the derivatives of x are `x_dot` and `x_ddot`; by several, those of u are `u_t` and `u_txx`.
A function is a SymPy expression, an element of a field, or a linear form in unknown functions.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from sympy import Add, Expr, S, Symbol

from helmholtz.algebra.arbitrary import partial
from helmholtz.words import dotted, undotted


@lru_cache(maxsize=8192)
def dot(x: Symbol, times: int = 1) -> Symbol:
    """The derivative by the time, where that is the only independent variable."""
    name, order = undotted(x.name)
    return Symbol(dotted(name, order + times)) if times else x


def ddot(x: Symbol) -> Symbol:
    return dot(x, 2)


class Jet(NamedTuple):
    """A dependent variable, differentiated `by` independent ones: in their order, and each as often as it is listed."""

    variable: Symbol
    by: tuple[Symbol, ...]


@dataclass(frozen=True)
class JetSpace:
    """Of infinite order. A symbol that is none of its variables is a constant."""

    independent: tuple[Symbol, ...]
    dependent: tuple[Symbol, ...]

    def derivative(self, x: Symbol, *by: Symbol) -> Symbol:
        """Of a dependent variable, or of a derivative of one."""
        if (jet := self.jet(x)) is None:
            raise ValueError(f"{x} is not a dependent variable")
        if len(self.independent) == 1 or not by:
            return dot(x, len(by))
        letters = sorted((*jet.by, *by), key=self.independent.index)
        return Symbol(f"{jet.variable.name}_{''.join(s.name for s in letters)}")

    def jet(self, x: Symbol) -> Jet | None:
        """What the symbol stands for. None for an independent variable or a constant."""
        if x not in self._jets:
            self._jets[x] = self._read(x.name)
        return self._jets[x]

    def order(self, x: Symbol) -> int:
        return len(jet.by) if (jet := self.jet(x)) else 0

    def of_order(self, order: int) -> tuple[Symbol, ...]:
        indices = list(combinations_with_replacement(self.independent, order))
        return tuple(self.derivative(x, *by) for x in self.dependent for by in indices)

    def among(self, symbols: Iterable[Symbol]) -> dict[Symbol, Jet]:
        """Those that are dependent variables or their derivatives, the lower orders first."""
        held = ((x, jet) for x in symbols if (jet := self.jet(x)))
        return dict(sorted(held, key=lambda pair: (len(pair[1].by), self._places[pair[1].variable], pair[0].name)))

    def orders(self, symbols: Iterable[Symbol]) -> dict[Symbol, int]:
        """The highest order at which each dependent variable is among the symbols."""
        return dict.fromkeys(self.dependent, 0) | {jet.variable: len(jet.by) for jet in self.among(symbols).values()}

    def places(self, symbols: Iterable[Symbol]) -> list[int]:
        """Of the dependent variables that are among the symbols, or whose derivatives are."""
        return sorted({self._places[jet.variable] for x in symbols if (jet := self.jet(x))})

    def total(self, f: Any, *by: Symbol) -> Any:
        """The total derivative D_J f."""
        for s in by:
            f = _derived(f, {s: S.One} | {x: self.derivative(x, s) for x in self.among(_symbols(f))})
        return f

    def euler(self, lagrangian: Any) -> list[Any]:
        """The sum of (-D)_J dL/du_J for each dependent u. In mechanics that is dL/dx - d/dt dL/dx'."""
        sums = dict.fromkeys(self.dependent, lagrangian * 0)
        for x, (u, by) in self.among(_symbols(lagrangian)).items():
            sums[u] = sums[u] + self.total(_slope(lagrangian, x), *by) * (-1) ** len(by)
        return list(sums.values())

    def prolonged(
        self, base: Mapping[Symbol, Any], to: Iterable[Symbol], total: Callable[[Any, Symbol], Any] | None = None
    ) -> dict[Symbol, Any]:
        """The components of a vector field along the derivatives `to`, and those below them, beside its own.

        `base` has one along each independent and dependent variable. `total` may differentiate along solutions only.
        """
        components, total = dict(base), total or self.total
        paces = {(r, s): total(base[r], s) for r in self.independent for s in self.independent}
        for u, by in self.among(to).values():
            for k, s in enumerate(by):
                lower = self.derivative(u, *by[:k])
                if (x := self.derivative(lower, s)) not in components:
                    components[x] = total(components[lower], s)
                    for r in self.independent:
                        components[x] = components[x] - paces[r, s] * _like(paces[r, s], self.derivative(lower, r))
        return components

    @cached_property
    def _places(self) -> dict[Symbol, int]:
        return {x: a for a, x in enumerate(self.dependent)}

    @cached_property
    def _jets(self) -> dict[Symbol, Jet | None]:
        return {x: Jet(x, ()) for x in self.dependent}

    def _read(self, name: str) -> Jet | None:
        if len(self.independent) == 1:
            stem, order = undotted(name)
            return Jet(Symbol(stem), self.independent * order) if order and Symbol(stem) in self._places else None
        runs = "".join(f"((?:{re.escape(s.name)})*)" for s in self.independent)
        for u in self.dependent:
            if match := re.fullmatch(f"{re.escape(u.name)}_(?=.){runs}", name):
                counts = (run.count(s.name) for s, run in zip(self.independent, match.groups()))
                return Jet(u, tuple(s for s, count in zip(self.independent, counts) for _ in range(count)))
        return None


def _symbols(f: Any) -> Any:
    return f.free_symbols if isinstance(f, Expr) else f.symbols


def _slope(f: Any, x: Symbol) -> Any:
    return partial(f, x) if isinstance(f, Expr) else f.diff(x)


def _like(f: Any, x: Expr) -> Any:
    return x if isinstance(f, Expr) else f.field(x)


def _derived(f: Any, rates: Mapping[Symbol, Expr]) -> Any:
    if isinstance(f, Expr):
        return Add(*(partial(f, x) * rate for x, rate in rates.items()))
    from helmholtz.geometry.tensors import VectorField  # and so NumPy, which a problem as stated does without

    return VectorField(f.field, {x: f.field(rate) for x, rate in rates.items()})(f)
