"""From elements to the formulas that are shown. Each way here gives one that has been read back as its element."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sympy import Add, Expr, ImmutableMatrix, ImmutableSparseMatrix, S, Symbol

from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, nonzeros
from helmholtz.algebra.tidy import brief, tidy
from helmholtz.claims.manifold import Manifold
from helmholtz.errors import CheckFailed

Form = Callable[[Any, Sequence[Symbol]], Expr]  # a function of `algebra.tidy`; each checks its own result
LARGEST_DENSE = 128  # rows of a matrix whose zeros are stored and shown
POLISHED = 12  # terms of a formula that `quick` gives the whole search for its best form


def quick(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """For answers with many long formulas, which would cost far more to polish than to compute."""
    return brief(x, leading, POLISHED)


def expanded(x: Element, _: Sequence[Symbol] = ()) -> Expr:
    """The element itself, term by term."""
    return x.expr()


class Writer:
    """Notes each formula that it gives out. A claim holds only where those that it `write`s are real and finite."""

    def __init__(self, manifold: Manifold | None = None) -> None:
        self._manifold = manifold
        self.formulas: set[Expr] = set()
        self.elements: list[Element] = []

    def __call__(self, x: Element | Sequence[Element], leading: Sequence[Symbol] = (), form: Form = tidy) -> Expr:
        """`leading` are the symbols to group by. A sum that is kept in parts needs the `form` that takes parts."""
        self.elements += [x] if isinstance(x, Element) else x
        return self.aside(x, leading, form)

    def aside(self, x: Element | Sequence[Element], leading: Sequence[Symbol] = (), form: Form = brief) -> Expr:
        """For what is derived from the rest, such as a residual or a Hessian, and adds nothing to the region."""
        formula = form(x, leading)
        return self._noted(self._manifold.shortened(formula) if self._manifold else formula)

    def table(
        self, table: Mapping[Any, Element], leading: Sequence[Symbol] = (), form: Form = brief
    ) -> dict[str, Expr]:
        """Aside, and keyed by name, with commas between the names of a pair or a triple."""
        keys = (",".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in table)
        return {key: self.aside(x, leading, form) for key, x in zip(keys, table.values())}

    def matrix(self, matrix: Array, form: Form = brief, is_symmetric: bool = False) -> ImmutableMatrix:
        """Aside. A large one is sparse."""
        (rows, columns), entries = matrix.shape, dict[tuple[int, int], Expr]()
        for (a, b), x in nonzeros(matrix).items():
            entries[a, b] = entries[b, a] if is_symmetric and a > b else self.aside(x, (), form)
        if rows > LARGEST_DENSE:
            return ImmutableSparseMatrix(rows, columns, entries)
        return ImmutableMatrix(
            rows, columns, [entries.get((a, b), S.Zero) for a in range(rows) for b in range(columns)]
        )

    def as_(self, formula: Expr, x: Element, is_zero: Callable[[Element], bool] = lambda x: not x) -> Expr:
        """A form from elsewhere, such as the user's own. `is_zero` may take relations into account."""
        if not is_zero(read_apart(x.field, formula) - x):
            raise CheckFailed("a formula does not read back as what was checked")
        self.elements.append(x)
        return self._noted(formula)

    def combination(self, terms: Iterable[tuple[Expr, Expr]]) -> Expr:
        """Of formulas that were written, each with a weight such as an arbitrary constant."""
        terms = list(terms)
        if any(formula.args and formula not in self.formulas for _, formula in terms):
            raise CheckFailed("a combination holds a formula that was not checked")
        return self._noted(Add(*(formula if weight == 1 else weight * formula for weight, formula in terms)))

    def _noted(self, formula: Expr) -> Expr:
        self.formulas.add(formula)
        return formula
