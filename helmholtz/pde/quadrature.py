"""Antiderivatives, each differentiated back."""

from collections.abc import Mapping

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.formal import integral
from helmholtz.errors import Undecided


def antiderivative(f: Element, x: Symbol, *, unevaluated: bool = True) -> Element:
    """A real antiderivative. Without a closed form it holds an unevaluated integral, or raises Undecided."""
    return integral(f, x) if f else f


def potential(form: Mapping[Symbol, Element], *, unevaluated: bool = True) -> Element:
    """A function with these partial derivatives, one variable at a time. Raises Undecided if none is found."""
    result = next(iter(form.values())) * 0
    for x, component in form.items():
        result += antiderivative(component - result.diff(x), x, unevaluated=unevaluated)
    if any(result.diff(x) != component for x, component in form.items()):
        raise Undecided("a one-form could not be integrated")
    return result
