"""The short, textbook form of an element."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element


def tidy(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """An equal expression that is short. `leading` are the symbols to group by, such as the velocities."""
    return x.expr()
