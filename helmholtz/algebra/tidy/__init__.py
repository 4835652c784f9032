"""The short, textbook form of an element."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.tidy.search import Search
from helmholtz.errors import InputError, Undecided


def tidy(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """An equal expression that is short. `leading` are the symbols to group by, such as the velocities."""
    rational = all(g.kind == "symbol" for g in x.generators)
    if rational and x.size <= 1 + len(x.denominator):
        return x.expr()
    search = Search(x, frozenset(leading))
    result = search.writer.write(search.shortest(x))
    return result if (x.field(result) == x if rational else _is_equal(result, x)) else x.expr()


def _is_equal(result: Expr, x: Element) -> bool:
    """Decided in a field of its own, at the same real point, so that nothing is adjoined to that of x."""
    if result == (stored := x.expr()):
        return True
    field = Field(sorted(x.symbols, key=str))
    field.anchor, field.units = x.field.anchor, dict(x.field.units)
    try:
        expected, branches = field(stored), len(field.signs)
        return field(result) == expected and len(field.signs) == branches
    except (InputError, Undecided):
        return False
