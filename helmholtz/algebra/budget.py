"""Bounds on work. The worker process is the hard stop; these let a computation end by itself before that."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import CO_GENERATOR
from types import FrameType
from typing import TypeVar

from sympy.core.cache import clear_cache

T = TypeVar("T")
_end: ContextVar[float] = ContextVar("end", default=math.inf)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    token = _end.set(min(_end.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _end.reset(token)


def remaining() -> float:
    """Seconds left before the innermost deadline."""
    return _end.get() - time.monotonic()


class _OutOfSteps(BaseException):
    """Not an Exception, so that SymPy cannot swallow it."""


def within_steps(steps: int, compute: Callable[[], T], package: str = "helmholtz") -> T | None:
    """The value of `compute()`, or None once it has made `steps` calls to the functions of `package`.

    Counting calls needs no signal, and gives the same outcome on a slow machine as on a fast one.
    """
    left = steps
    if package == "sympy":
        clear_cache()  # or the count would depend on what was computed before

    def count(frame: FrameType, *_: object) -> None:
        nonlocal left
        left -= frame.f_globals.get("__name__", "").startswith(package)
        # Python ignores what is raised while it closes a generator, and would stop counting.
        if left < 0 and not frame.f_code.co_flags & CO_GENERATOR and frame.f_code.co_name != "__del__":
            raise _OutOfSteps

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        return compute()
    except _OutOfSteps:
        return None
    finally:
        sys.settrace(previous)
