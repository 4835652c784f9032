"""Arithmetic and indexing as each language means them, on NumPy's arrays of terms. MATLAB's have two axes."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from helmholtz.reading import limits
from helmholtz.reading.programs import linear
from helmholtz.reading.programs.arguments import inputs_after
from helmholtz.reading.programs.dtypes import cast, dtype_of, of_one_type
from helmholtz.reading.programs.linear import Array
from helmholtz.reading.programs.syntax import JULIA, MATLAB, MODELICA, Fault, Language, Misfit
from helmholtz.reading.programs.terms import ZERO, Term, Variable, integer, unread, whole
from helmholtz.reading.programs.values import Record

LARGEST = limits.ARRAY_ENTRIES
_SCALARS = ("G", "GM")  # other capitals are likely matrices
_BY_ENTRY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "\\": lambda a, b: b / a,
    "^": operator.pow,
}


def array(value: Any) -> Array:
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Term):
        return np.array(value, dtype=object)
    if not isinstance(value, list | tuple):
        raise Fault("a number or an array of numbers is wanted here")
    _check_size([_count(value, 0)])
    return of_one_type(np.stack(list(map(array, value)))) if value else np.empty(0, dtype=object)


def _count(value: Any, depth: int) -> int:
    if depth > 3:
        raise Fault("an array has more than three axes")
    return len(value) * _count(value[0], depth + 1) if isinstance(value, list | tuple) and value else np.size(value)


def plain(value: Any, language: Language) -> Any:
    """A term in the place of an array without axes, or of MATLAB's 1 by 1 matrix."""
    if not isinstance(value, np.ndarray):
        return value
    if value.ndim == 0 or (language is MATLAB and value.size == 1):
        return value.flat[0]
    return np.atleast_2d(value) if language is MATLAB else of_one_type(value) if language.is_python else value


def filled(shape: Sequence[int], value: Term) -> Array:
    _check_size(shape)
    return np.full(shape, value, dtype=object)


def _check_size(shape: Sequence[int]) -> None:
    if math.prod(max(k, 1) for k in shape) > LARGEST:
        raise Fault(f"an array has more entries than the limit of {LARGEST}")


def count(value: Any) -> int:
    if unread(value):
        raise value.fault
    if (n := integer(value)) is None:
        is_fraction = isinstance(value, Term) and value.number is not None
        raise (Misfit if is_fraction else Fault)("an index or a size must be a whole number that the program fixes")
    return n


def operate(sign: str, a: Any, b: Any, language: Language) -> Any:
    if lost := unread(a, b):
        return lost[0]
    if sign == "//":
        if count(a) < 0 or count(b) <= 0:
            raise Fault("whole division is read for sizes only")
        return whole(count(a) // count(b), int)
    if language.is_python and (listed := _on_lists(sign, a, b)) is not None:
        return listed
    if language.is_python and sign == "*" and (inputs := inputs_after(a, b)) is not None:
        b = inputs
    x, y = array(a), array(b)
    for scalar, other in (a, y), (b, x):
        if isinstance(scalar, Term) and other.size > 1:
            _check_scalar(scalar, sign, other, language)
    if sign in ("*", "/", "\\", "^") and (result := _in_algebra(sign, x, y, language)) is not None:
        return plain(result, language)
    if language in (JULIA, MODELICA) and sign in "+-" and x.shape != y.shape:
        raise Misfit(f"{sign} needs arrays of one size")
    _check_size(np.broadcast_shapes(x.shape, y.shape))
    return plain(_BY_ENTRY[sign[-1]](x, y), language)


def _on_lists(sign: str, a: Any, b: Any) -> Any:
    """Python's lists are joined by + and repeated by *."""
    if not any(isinstance(x, list | tuple) for x in (a, b)) or any(isinstance(x, np.ndarray) for x in (a, b)):
        return None
    if sign == ".+" and type(a) is type(b):
        _check_size([len(a) + len(b)])
        return a + b
    items, times = (a, b) if isinstance(a, list | tuple) else (b, a)
    if sign != ".*" or integer(times) is None:
        raise Fault("arithmetic on a list; NumPy's needs an array")
    _check_size([len(items), count(times)])
    return items * count(times)


def _in_algebra(sign: str, x: Array, y: Array, language: Language) -> Any:
    """None where a factor is a number, and the operation is entry by entry after all."""
    if sign == "*" and x.ndim and y.ndim:
        if language is JULIA and x.ndim == 1:
            return linear.times(x[:, None], y)
        result = linear.times(x, y)
        return result[0] if language is JULIA and x.shape[0] == y.ndim == 1 else result  # u' * u is a number
    if sign == "*" and language.is_python:
        raise Fault("a product of matrices needs two arrays whose entries the program gives")
    if sign == "\\" and x.ndim:
        return linear.solve(x, y)
    if sign == "/" and y.ndim:
        return linear.solve(y.T, x.T).T
    if sign == "^" and (x.ndim or y.ndim):
        if y.ndim or x.ndim != 2 or len(x) != len(x.T) or not (n := integer(y.item())) or not -1 <= n <= 3:
            raise Fault("^ on an array is a power of a matrix; entry by entry it is .^")
        return linear.inverse(x) if n < 0 else reduce(linear.times, [x] * n)
    return None


def _check_scalar(term: Term, sign: str, other: Array, language: Language) -> None:
    """A name without a value passes for a number, but beside an array it may well be one too."""
    is_added = sign[-1] in "+-" or (sign == "*" and min(other.shape) > 1 < other.ndim)
    for x in _open_factors(term):
        name = x.alias or x.name
        if not x.is_scalar and (is_added or (name[0].isupper() and name not in _SCALARS) or name in ("masses", "ks")):
            raise Fault(
                f"{name} has no value here, and meets an array: give its entries in the {language.name} program, "
                f"or list it in `parameters` (--parameters {name}) if it is one number"
            )


def _open_factors(term: Term, depth: int = 0) -> Iterator[Variable]:
    if isinstance(term, Variable) or term.kind == "call":
        yield term if isinstance(term, Variable) else term.value
    elif term.kind in ("sum", "product") and depth < 2:
        yield from (x for inner in term.args for x in _open_factors(inner, depth + 1))


def joined(rows: Sequence[Sequence[Any]], language: Language) -> Any:
    """[a b; c d], of numbers and of blocks."""
    if lost := unread(*(x for row in rows for x in row)):
        return lost[0]
    _check_size([sum(array(x).size for row in rows for x in row)])
    if language is JULIA and all(len(row) == 1 and array(row[0]).ndim < 2 for row in rows):
        return np.hstack([array(row[0]) for row in rows])
    blocks = [[x.reshape(-1, 1) if x.ndim < 2 else x for x in map(array, row) if x.size] for row in rows]
    whole_rows = [np.hstack(row) for row in blocks if row]
    return plain(np.vstack(whole_rows), language) if whole_rows else np.empty((0, 0), dtype=object)


def items(value: Any, language: Language) -> list[Any]:
    """What unpacking gives."""
    if isinstance(value, Record) and value.is_ordered:
        return list(value.fields.values())
    if isinstance(value, np.ndarray):
        return list(value if language.is_python else value.ravel(order="F"))
    if not isinstance(value, list | tuple):
        raise value.fault if unread(value) else Fault("this is no sequence, so it cannot be unpacked")
    return list(value)


def _position(index: Any, language: Language) -> Any:
    if index is None or isinstance(index, slice):
        return index
    if dtype_of(array(index)) is bool:
        raise Fault("an index of truth values is not read")
    found = np.vectorize(count, otypes=[int])(array(index)) - language.first
    if language.first and (found < 0).any():
        raise Misfit(f"an index in {language.name} starts at 1")
    return int(found) if found.ndim == 0 else found if language.is_python else found.ravel()


def _located(value: Array, indices: Sequence[Any], language: Language) -> tuple[Any, ...]:
    where = [_position(index, language) for index in indices]
    if language.is_python:
        return tuple(where)
    if len(where) == 1 and value.ndim > 1:  # down the columns
        every = np.arange(value.size)[where[0]]
        return np.unravel_index(every, value.shape, order="F")
    if len(where) != value.ndim:
        raise Fault(f"{len(where)} indices for an array with {value.ndim} axes")
    if (where := [_as_slice(k, n) for k, n in zip(where, value.shape)]) and all(np.ndim(k) for k in where):
        return np.ix_(*where)
    return tuple(where)


def _as_slice(index: Any, length: int) -> Any:
    """A run of indices, so that a view of it shares its entries."""
    is_run = isinstance(index, np.ndarray) and index.size and (np.diff(index) == 1).all() and index[-1] < length
    return slice(index[0], index[-1] + 1) if is_run else index


def entry(value: Any, indices: Sequence[Any], language: Language) -> Any:
    if isinstance(value, list | tuple) and len(indices) == 1:
        where = _position(indices[0], language)
        return type(value)(value[k] for k in where) if isinstance(where, np.ndarray) else value[where]
    whole_array = np.atleast_2d(array(value)) if language is MATLAB else array(value)
    found = whole_array[_located(whole_array, indices, language)]
    if language is not MATLAB or np.ndim(found) != 1:
        return plain(found, language)
    if len(indices) == 2:
        is_row = isinstance(indices[0], Term)
    elif isinstance(indices[0], slice):
        is_row = False
    else:  # a vector keeps its own direction, and a matrix takes that of the index
        is_row = len(whole_array if 1 in whole_array.shape else array(indices[0])) == 1
    return plain(found.reshape((1, -1) if is_row else (-1, 1)), language)


def put(target: Any, indices: Sequence[Any], value: Any, language: Language) -> Any:
    """The target, changed in place; in MATLAB a copy, which grows as far as is needed."""
    if isinstance(target, list) and len(indices) == 1:
        where = _position(indices[0], language)
        target[where] = items(value, language) if isinstance(where, slice) else value
        return target
    if language is MATLAB:
        target = _grown(np.atleast_2d(array(target)), indices, array(value))
    if not isinstance(target, np.ndarray):
        raise Fault("only the entries of an array or a list can be set")
    where, new = _located(target, indices, language), array(value)
    shape = np.shape(target[where])
    if isinstance(value, Term) and math.prod(shape) > 1:
        _check_scalar(value, "+", target, language)
    if not language.is_python and new.size == math.prod(shape) and new.size in new.shape:
        new = new.reshape(shape)
    new = cast(new, dtype_of(target)) if language.is_python else new
    target[where] = new if shape else new.item()
    return plain(target, language)


def _grown(target: Array, indices: Sequence[Any], value: Array) -> Array:
    ends = [0 if isinstance(k, slice) else int(np.max(_position(k, MATLAB), initial=-1)) + 1 for k in indices]
    if len(ends) == 1 and ends[0] <= target.size:
        return target.copy()
    if len(ends) == 1:
        if min(target.shape) > 1:
            raise Misfit("an index is past the end of a matrix")
        ends = [ends[0], 1] if len(target) > 1 else [1, ends[0]]
    elif not target.size:
        ends = [end or value.size for end in ends]
    grown = filled(np.maximum(target.shape, ends).tolist(), ZERO)
    grown[: target.shape[0], : target.shape[1]] = target
    return grown
