"""Antisymmetric tables in a result, and the bracket, which is also a matrix and a function of two expressions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, permutations
from typing import Any, Self

from sympy import Add, Basic, Expr, ImmutableMatrix, S, Symbol

from helmholtz.errors import InputError
from helmholtz.results.frozen import FrozenMap, frozen, spelling


class Alternating(FrozenMap[str, Expr]):
    """The non-zero components of a tensor, keyed as "a,b,c", which change sign when two indices are exchanged.

    Each is listed once. Indexing and `get` take the indices in any order, and `in` says whether the value is non-zero.
    """

    __slots__ = ("_names", "_rank", "_upper")

    def __init__(
        self, entries: Mapping[str, Expr], indices: Iterable[Symbol], rank: int, upper: Iterable[Symbol] = ()
    ) -> None:
        """A key has `rank` of the `indices`. Before them stands one of `upper`, if there are any."""
        super().__init__(entries)
        self._names, self._rank, self._upper = tuple(x.name for x in indices), rank, tuple(x.name for x in upper)

    def __getitem__(self, key: Any) -> Expr:
        names = [name.strip() for name in str(spelling(key)).split(",")]
        upper, lower = (names[:1], names[1:]) if self._upper else ([], names)
        if len(lower) != self._rank or not (set(lower) <= set(self._names) and set(upper) <= set(self._upper)):
            raise KeyError(key)
        for order in permutations(lower):
            if (value := self._items.get(",".join([*upper, *order]))) is not None:
                exchanges = sum(order.index(a) > order.index(b) for a, b in combinations(lower, 2))
                return -value if exchanges % 2 else value
        return S.Zero

    def __contains__(self, key: Any) -> bool:
        return bool(self.get(key, S.Zero) != 0)


class Bracket(Alternating):
    """It holds {f, g} under "f,g", for any pair of `variables`."""

    __slots__ = ("_outside", "variables")

    def __init__(
        self, entries: Mapping[str, Expr], variables: Sequence[Symbol], outside: Sequence[Symbol] = ()
    ) -> None:
        """`outside` is what changes along a motion and is no variable here, so must not pass for a constant."""
        super().__init__(entries, variables, rank=2)
        self.variables: tuple[Expr, ...] = tuple(variables)
        self._outside: tuple[Expr, ...] = tuple(x for x in outside if x not in variables)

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
        from helmholtz.algebra.arbitrary import differentiated  # a user who never calls a bracket loads no algebra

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
