from collections.abc import Iterator, Mapping

from sympy import Expr, Symbol

from helmholtz.views.document import Formula


def formulas(table: Mapping[str, Expr], pattern: str = "*") -> Iterator[Formula]:
    """A line for each entry, with its key in the place of the `*` of the pattern."""
    for key, value in table.items():
        yield Formula(Symbol(key) if pattern == "*" else pattern.replace("*", key.replace(",", ", ")), value)
