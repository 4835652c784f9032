"""The form that suits the length of a formula."""

from collections.abc import Callable, Sequence

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import UNREADABLE, tidy
from helmholtz.algebra.tidy.sums import sum_of

MANY_VARIABLES = 12  # in one formula, beyond which the search for its shortest form is slow and finds nothing


def long_form(
    x: Element, leading: Sequence[Symbol] = (), short: Callable[[Element, Sequence[Symbol]], Expr] = tidy
) -> Expr:
    """The `short` form; or, if it is too long for that, a sum over masses, springs and pairs."""
    is_wide = len(x.symbols & x.field.variables) > MANY_VARIABLES and len(x.parts[0].numerator) > 1
    is_long = len(x.parts) > 1 or (is_wide and (leading or x.size > UNREADABLE))
    return sum_of(x.parts, leading) if is_long else short(x, leading)
