"""NumPy's types. An array has that of its entries, which all have one, and an array of integers holds nothing else."""

import math
import re
from typing import Any

import numpy as np

from helmholtz.reading.programs.linear import Array
from helmholtz.reading.programs.syntax import Fault
from helmholtz.reading.programs.terms import Term, Variable, integer, typed, unread, whole
from helmholtz.reading.programs.values import Library

_NAMES = {float: re.compile(r"float(|_|32|64)|(long)?double|f[48]|d|object"), int: re.compile(r"int(|_|p|32|64)|i[48]")}


def named(dtype: Any) -> type:
    """The type that the program gives as `dtype`."""
    for found, pattern in _NAMES.items():
        if pattern.fullmatch(_name(dtype)):
            return found
    raise Fault("only arrays of floats and of integers are read")


def has_other_width(dtype: Any) -> bool:
    """Than the 64 bits that NumPy takes unasked."""
    return _name(dtype).endswith(("32", "f4", "i4", "longdouble", "object"))


def _name(dtype: Any) -> str:
    return dtype.name if isinstance(dtype, Library | Variable) else dtype if isinstance(dtype, str) else ""


def dtype_of(value: Array) -> type:
    return value.flat[0].dtype if value.size else float


def of_one_type(value: Array) -> Array:
    """One float among the entries makes floats of all."""
    found = {x.dtype for x in value.flat}
    return value if len(found) < 2 else cast(value, float if float in found else int)


def cast(value: Array, dtype: type) -> Array:
    """The array itself if it has that type. To cut a fraction off is nearly always a slip, so it is refused."""
    if all(x.dtype is dtype for x in value.flat):
        return value
    if dtype is bool and not all(unread(x) or integer(x) in (0, 1) for x in value.flat):
        raise Fault("an array of truth values holds no other number. Make it an array of floats, as with dtype=float")
    if dtype is not float and not all(unread(x) or is_whole(x) for x in value.flat):
        raise Fault(
            "NumPy cuts the fraction off what is put into an array of integers. "
            "Make it an array of floats, as with dtype=float"
        )
    entries = [typed(x, float) if dtype is float else _as_whole(x, dtype) for x in value.flat]
    return np.array(entries, dtype=object).reshape(value.shape)


def _as_whole(x: Term, dtype: type) -> Term:
    return typed(x, dtype) if (n := integer(x)) is None else whole(n, dtype)


def is_whole(x: Term) -> bool:
    """Also as the program computes it: int(0.3/0.1) is 2."""
    return (n := integer(x)) is not None and (x.kind == "number" or int(_in_floats(x)) == n)


def _in_floats(x: Term) -> float:
    if x.kind == "sum":
        return sum(map(_in_floats, x.args))
    if x.kind == "power":
        return math.pow(*map(_in_floats, x.args))
    if x.kind not in ("product", "over"):
        return float(x.number or 0)
    result = 1.0
    for factor in x.args if x.kind == "product" else [x]:
        result = result / _in_floats(factor.args[0]) if factor.kind == "over" else result * _in_floats(factor)
    return result
