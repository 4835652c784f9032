"""A bracket in a result: the table of its components, which is also a matrix and a function of two expressions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from sympy import Add, Basic, Expr, ImmutableMatrix, S, Symbol

from helmholtz.algebra.arbitrary import differentiated
from helmholtz.api.frozen import FrozenMap, frozen, spelling
from helmholtz.errors import InputError


class Bracket(FrozenMap[str, Expr]):
    """It holds the non-zero {f, g} under "f,g", each pair once; `in` and `get` know only those.

    Indexing gives any pair of `variables`.
    """

    __slots__ = ("_names", "_outside", "variables")

    def __init__(
        self, entries: Mapping[str, Expr], variables: Sequence[Symbol], outside: Sequence[Symbol] = ()
    ) -> None:
        """`outside` is what changes along a motion and is no variable here, so must not pass for a constant."""
        super().__init__(entries)
        self._names = tuple(x.name for x in variables)
        self.variables: tuple[Expr, ...] = tuple(variables)
        self._outside: tuple[Expr, ...] = tuple(x for x in outside if x not in variables)

    def __getitem__(self, key: Any) -> Expr:
        pair = [name.strip() for name in str(spelling(key)).split(",")]
        if len(pair) != 2 or not set(pair) <= set(self._names):
            raise KeyError(key)
        f, g = pair
        return self._items.get(f"{f},{g}", -self._items.get(f"{g},{f}", S.Zero))

    def __contains__(self, key: object) -> bool:
        return str(spelling(key)) in self._items

    def get(self, key: Any, default: Any = None) -> Any:
        return self._items.get(str(spelling(key)), default)

    @property
    def matrix(self) -> ImmutableMatrix:
        """In the order of `variables`."""
        return ImmutableMatrix([[self[f, g] for g in self._names] for f in self._names])

    def __call__(self, f: Expr, g: Expr) -> Expr:
        """{f, g}, for SymPy expressions in the `variables`."""
        df, dg = self._slopes(f), self._slopes(g)
        pairs = ((key.split(","), value) for key, value in self._items.items())
        return Add(*(value * (df[a] * dg[b] - df[b] * dg[a]) for (a, b), value in pairs))

    def _slopes(self, f: Expr) -> dict[str, Expr]:
        if not isinstance(f, Expr):
            raise InputError(f"a bracket takes two SymPy expressions, not a {type(f).__name__}")
        # A symbol of a variable's name stands for it, whatever its assumptions.
        own = dict(zip(self._names, self.variables))
        f = f.xreplace({x: own[x.name] for x in f.atoms(Symbol) if x.name in own})
        names = {x.name for x in f.atoms(Symbol)}
        for x in self._outside:
            if f.has(x) or spelling(x) in names:
                raise InputError(f"{x} is no variable of this bracket; write it in {', '.join(self._names)}")
        return {name: differentiated(f, x) for name, x in own.items()}

    def changed(self, change: Callable[[Basic], Basic] | None) -> Self:
        new = super().changed(change)
        new.variables, new._outside = frozen(self.variables, change), frozen(self._outside, change)
        return new
