"""Models that live in the caller's process: a Python function, or matrices. They are read here, into formulas."""

import contextvars
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

from helmholtz.errors import InputError
from helmholtz.reading.entries import Listing, is_list
from helmholtz.reading.programs.matrices import are_matrices, read_matrices
from helmholtz.reading.programs.tracing import RightSide, parameters_of, traced
from helmholtz.reading.programs.wishes import wishes_of
from helmholtz.runtime.protocol import Request

T = TypeVar("T")
_VELOCITIES = {"v", "vel", "qd", "dq", "xd", "dx", "qdot", "xdot", "q_dot", "x_dot", "velocity", "velocities"}


def takes_velocities(function: Callable[..., Any], keys: Mapping[str, Any]) -> bool:
    """Whether it is f(t, x, v), which gives accelerations, and not rhs(t, y, k)."""
    needed = [p.name for p in parameters_of(function) if p.default is p.empty]
    if keys.get("args") is not None or (needed and len(needed) < 3):
        return len(needed) < 3 and keys.get("args") is None and {p.name for p in parameters_of(function)[2:3]} == {"v"}
    is_named = any(keys.get(key) is not None for key in ("coordinates", "box"))
    if len(needed) != 3:
        return is_named and not needed
    first, second, third = needed
    if second == "t":
        return False
    if third in _VELOCITIES or (second, third) == ("q", "u"):  # as in Kane's method; elsewhere u is an input
        return True
    if is_named and second not in ("y", "state"):
        raise InputError(
            f"in f({first}, {second}, {third}), {third} may be an input or a constant, or else the velocities. For the "
            f"rates of a state, rename {second} to `state` or give `args`; for accelerations, rename {third} to `v`"
        )
    return False


def in_formulas(request: Request) -> Request:
    """The request with a listing in the place of a function or of matrices; any other as it is."""
    source, keys = request.source, dict(request.keys)
    if are_matrices(source):
        return request._replace(source=read_matrices(source, wishes_of(keys)))
    if not callable(source):
        return request
    listing = within(request.timeout, lambda: _listing(source, keys))
    return request._replace(source=listing, keys=keys)


def _listing(function: Callable[..., Any], keys: dict[str, Any]) -> Listing:
    """Takes out of `keys` those that only it heeds."""
    wishes, has_velocities = wishes_of(keys), takes_velocities(function, keys)
    side = RightSide.of(function, keys.pop("args", None), wishes, has_velocities)
    is_state = is_list(keys.get("initial")) and not any(isinstance(x, str) for x in keys["initial"])
    if has_velocities:
        if not (n := len(wishes.coordinates) or wishes.length):
            raise InputError('forces f(t, x, v) need `coordinates`, as in coordinates=["x", "y"]')
        wishes = replace(wishes, length=2 * n)
    return traced(side, wishes, keys.pop("initial") if is_state else ())


def within(seconds: float, work: Callable[[], T]) -> T:
    """The user's function is called on a thread of its own, which is abandoned if the time budget ends."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:  # the caller's thread raises it
            result.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    try:
        return result.result(min(seconds, threading.TIMEOUT_MAX))
    except TimeoutError:
        raise InputError(f"the function did not return within the time budget of {seconds:g} s") from None
