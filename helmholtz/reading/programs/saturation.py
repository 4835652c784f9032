"""max, min and clip, as formulas in abs."""

from typing import Any

import numpy as np

from helmholtz.reading import limits
from helmholtz.reading.programs.arrays import array
from helmholtz.reading.programs.syntax import JULIA, Language, not_straight
from helmholtz.reading.programs.terms import ZERO, Term, function
from helmholtz.reading.programs.values import Library


def _halves(*terms: Term) -> Term:
    """Each by itself, since the divisor of a whole acceleration is taken for a mass."""
    return sum((x / 2 for x in terms), ZERO)


def _larger(a: Term, b: Term) -> Term:
    return _halves(a, b, function("Abs", a - b))


def _smaller(a: Term, b: Term) -> Term:
    return _halves(a, b, -function("Abs", a - b))


def _clipped(x: Term, low: Term, high: Term) -> Term:
    if low.number is not None and high.number is not None and low.number <= high.number:
        return _halves(low, high, function("Abs", x - low), -function("Abs", x - high))
    return _smaller(_larger(x, low), high)


FORMULAS: dict[tuple[str, int], Any] = {  # by the name and the number of arguments
    **{(name, 2): _larger for name in ("max", "maximum")},
    **{(name, 2): _smaller for name in ("min", "minimum")},
    **{(name, 3): _clipped for name in ("clip", "clamp")},
}


def saturated(called: Library, arguments: list[Any], language: Language, is_broadcast: bool) -> Any:
    """Entry by entry. The second argument of NumPy's `max` is an axis, and without a dot Julia's compares arrays."""
    name = called.name
    is_reduction = language.is_python and name in ("max", "min") and called.path != name
    if is_reduction or not all(isinstance(x, Term | list | tuple | np.ndarray) for x in arguments):
        raise not_straight(name, "branch")
    operands = list(map(array, arguments))
    entries = [x for operand in operands for x in operand.flat]
    takes_numbers = not is_broadcast if language is JULIA else language.is_python and called.path == name
    if (
        (takes_numbers and any(x.ndim for x in operands))
        or all(x.dtype is not float for x in entries)
        or any(abs(x.number or 0) > limits.BOUND for x in entries)
    ):
        raise not_straight(name, "branch")
    return np.frompyfunc(FORMULAS[name, len(operands)], len(operands), 1)(*operands)
