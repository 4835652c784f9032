"""Immutable containers, and pickling that leaves expressions in the shape they were given."""

import io
import pickle
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import fields, is_dataclass
from types import MappingProxyType
from typing import Any, Self, TypeVar

from sympy import Add, Basic, Function, ImmutableMatrix, MatrixBase, Mul, Pow, Symbol, default_sort_key

K = TypeVar("K")
V = TypeVar("V")


class FrozenMap(Mapping[K, V]):
    """A read-only mapping. A symbol and its name find the same entry, as do `(x, y)` and `"x,y"`."""

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[K, V] = MappingProxyType({})) -> None:
        self._items = dict(items)

    def __getitem__(self, key: Any) -> V:
        if key in self._items:
            return self._items[key]
        for own, value in self._items.items():
            if spelling(own) == spelling(key):
                return value
        raise KeyError(key)

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)

    def changed(self, change: Callable[[Basic], Basic] | None) -> Self:
        """A map of the same kind, with `change` applied to every expression."""
        new = copy(self)
        new._items = {frozen(key, change): frozen(item, change) for key, item in self._items.items()}
        return new


def spelling(key: object) -> object:
    if isinstance(key, tuple):
        return ",".join(str(spelling(part)) for part in key)
    return key.name if isinstance(key, Symbol | Function) and hasattr(key, "name") else key


def frozen(value: Any, change: Callable[[Basic], Basic] | None = None) -> Any:
    """An immutable copy, all the way down, with `change` applied to every expression."""
    if isinstance(value, MatrixBase):
        matrix = value if isinstance(value, Basic) else ImmutableMatrix(value)
        return matrix.applyfunc(change) if change else matrix
    if isinstance(value, Basic):
        return change(value) if change else value
    if isinstance(value, Mapping):
        return (value if isinstance(value, FrozenMap) else FrozenMap(value)).changed(change)
    if isinstance(value, set | frozenset):
        value = sorted(value, key=default_sort_key)
    if isinstance(value, tuple | list):
        items = [frozen(item, change) for item in value]
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    if is_dataclass(value) and not isinstance(value, type):
        return freeze_fields(copy(value), change)
    return frozen(value.tolist()) if hasattr(value, "tolist") else value  # NumPy's arrays and numbers


def freeze_fields(record: Any, change: Callable[[Basic], Basic] | None = None) -> Any:
    for field in fields(record):
        object.__setattr__(record, field.name, frozen(getattr(record, field.name), change))
    return record


def _unevaluated(kind: type, args: tuple[Basic, ...]) -> Basic:
    return kind(*args, evaluate=False)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """SymPy evaluates what it unpickles, which is slow and turns (x + y)/2 into x/2 + y/2."""
        if type(value) in (Add, Mul, Pow) or isinstance(value, Function):
            return _unevaluated, (type(value), value.args)
        return NotImplemented


def dumps(value: object) -> bytes:
    """What `pickle.loads` reads back unchanged."""
    stream = io.BytesIO()
    _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(value)
    return stream.getvalue()
