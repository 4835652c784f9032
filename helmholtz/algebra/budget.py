"""Ending early. The worker process is the hard stop; these let a computation end by itself before that."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from helmholtz.errors import CheckFailed, TooLarge, Undecided

log = logging.getLogger("helmholtz")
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


@contextmanager
def attempt(what: str, level: int = logging.DEBUG) -> Iterator[None]:
    """Go on after the block if it gives up, and log why. Nothing of it is shown, so a failed check harms no answer."""
    try:
        yield
    except TooLarge as why:
        log.log(level, "%s: too large: %s", what, why)
    except Undecided as why:
        log.log(level, "%s: does not apply: %s", what, why)
    except CheckFailed as why:
        log.error("%s: check failed: %s. That result was dropped; please report this input", what, why)
