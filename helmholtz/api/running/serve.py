"""The worker process: its pipes, its loop, and its promise not to outlive its caller."""

import contextlib
import faulthandler
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from itertools import count
from typing import IO

from helmholtz.runtime.protocol import LAST, Kind, receive, send

GRACE = 3.0  # seconds past the deadline after which a worker concludes that nobody is left to kill it
FOREVER = 1e6
SWEPT = 128  # requests, after which the caches hold some 10 MB of problems that are done with


def main(lifeline: int) -> None:
    _die_with_caller(lifeline)
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")  # if memory runs out, Linux kills this process and not its caller
    sys.set_int_max_str_digits(0)  # the budget bounds a long conversion
    requests, replies = _private_pipes()
    gc.disable()  # imports allocate much and free little
    from helmholtz.api.running.execution import execute

    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    gc.enable()

    def reply(kind: Kind, content: object = None) -> None:
        if kind in LAST:
            os.chdir(os.path.abspath(os.sep))  # Windows cannot remove the folder that an idle worker is in
        send(replies, (kind, content))

    log = logging.getLogger("helmholtz")
    log.addHandler(_Relay(reply))
    with contextlib.suppress(EOFError, BrokenPipeError), open(os.devnull, "w") as nowhere:
        for served in count(1):
            request, folder, end, level = receive(requests)
            log.setLevel(level)
            if sys.platform != "linux":  # this watchdog is a C thread, which needs no GIL
                seconds = min(max(end - time.monotonic(), 0) + GRACE, FOREVER)
                faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
            if folder:
                os.chdir(folder)
            execute(request, end, reply)
            faulthandler.cancel_dump_traceback_later()
            gc.collect(0)  # now, while nobody waits, and not in the middle of the next request
            if served % SWEPT == 0:
                _forget()
    os._exit(0)


def _forget() -> None:
    """Empty our caches and SymPy's. They are sized for one large problem, and small ones would go on filling them."""
    from sympy.core.cache import clear_cache

    ours = [module for name, module in list(sys.modules.items()) if name.startswith("helmholtz.")]
    for function in (f for module in ours for f in vars(module).values() if hasattr(type(f), "cache_clear")):
        function.cache_clear()
    clear_cache()
    gc.collect()


class _Relay(logging.Handler):
    """Hands each record to the caller's own logger."""

    def __init__(self, reply: Callable[[Kind, object], None]) -> None:
        super().__init__()
        self._reply = reply

    def emit(self, record: logging.LogRecord) -> None:
        self._reply("log", (record.levelno, record.getMessage()))


def _die_with_caller(lifeline: int) -> None:
    """Have the kernel kill this process when the lifeline closes, even in the middle of a call to FLINT.

    PR_SET_PDEATHSIG would fire as soon as the *thread* that started the worker ends.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        with contextlib.suppress(BlockingIOError):
            os.read(lifeline, 1)  # returns only if the caller is gone already
            os._exit(0)


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the two pipes off standard input and output, where a library's own printing would corrupt them."""
    pipes = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes
