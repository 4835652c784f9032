"""What is claimed of brackets, structures and vakonomic motion. A statement is a table of a record's fields."""

from collections.abc import Sequence
from typing import Any

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import brief

Fields = dict[str, Any]
SHORT = 12  # terms of a formula that gets the whole search for its best form


def quick(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """These answers hold many long formulas, which would cost far more to polish than to compute."""
    return brief(x, leading, SHORT)
