"""Arrays, lists and records are shared, so a change to one is a change under all its names.

A value that could not be read may be any of the containers that it was made from. These are its `shares`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from helmholtz.reading.programs.dtypes import cast, dtype_of
from helmholtz.reading.programs.syntax import Fault
from helmholtz.reading.programs.terms import Term, Unread
from helmholtz.reading.programs.values import Class, Function, Record


def shared(values: Iterable[Any]) -> tuple[Any, ...]:
    """Those through which something may be changed."""
    holders = np.ndarray | list | tuple | Record | Class | Function
    return tuple(x for x in values if isinstance(x, holders) or (isinstance(x, Term) and x.shares))


def inside(value: Any) -> tuple[Any, ...]:
    """What an index or a loop can take out of it, other than numbers."""
    if isinstance(value, Term):
        return value.shares
    if isinstance(value, Record):
        return shared([*value.fields.values(), value.lost])
    if isinstance(value, Class):
        return shared(x for x in value.members.values() if not isinstance(x, Function))
    if isinstance(value, np.ndarray):
        return (value,) if value.ndim > 1 else ()
    return shared(value) if isinstance(value, list | tuple) else ()


def reached(values: Iterable[Any]) -> list[Any]:
    """These, and all that is inside them at any depth."""
    found, waiting = {}, list(shared(values))
    while waiting:
        if id(value := waiting.pop()) not in found:
            found[id(value)] = value
            waiting += inside(value)
    return list(found.values())


def with_shares(fault: Fault, values: Iterable[Any]) -> Fault:
    fault = copy(fault)
    fault.shares += shared(values)
    return fault


@contextmanager
def sharing(values: Iterable[Any]) -> Iterator[None]:
    """For an operation whose result, if it cannot be read, may be one of these."""
    try:
        yield
    except Fault as fault:
        raise with_shares(fault, values) from None


def spoil(value: Any, fault: Fault) -> None:
    """Something was written into it, in a way that is not followed."""
    for x in reached([value]) if isinstance(value, Term) else [value]:
        lost = Unread(with_shares(fault, inside(x)))
        if isinstance(x, Record):
            x.fields.update(dict.fromkeys(x.fields, lost))
            x.lost = lost
        elif isinstance(x, Class):
            x.members.update({name: lost for name, member in x.members.items() if not isinstance(member, Function)})
        elif isinstance(x, list):
            x[:] = [lost] * max(len(x), 1)
        elif isinstance(x, np.ndarray):
            x[...] = cast(np.array(Unread(fault), dtype=object), dtype_of(x))


def copied(value: Any, is_deep: bool = False) -> Any:
    def entry(x: Any) -> Any:
        return copied(x, True) if is_deep else x

    if isinstance(value, Record):
        return replace(value, fields={name: entry(x) for name, x in value.fields.items()})
    if isinstance(value, list | tuple):
        return type(value)(map(entry, value))
    return value.copy() if isinstance(value, np.ndarray) else value
