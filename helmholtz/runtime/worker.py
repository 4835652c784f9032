"""The budgets: questions run in worker processes, which are killed when time or memory is up, and reused otherwise.

A thread cannot be stopped and a signal cannot interrupt FLINT, but a process can always be killed.
"""

import atexit
import contextlib
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from numbers import Real
from typing import Any

from helmholtz.errors import InputError
from helmholtz.runtime import memory
from helmholtz.runtime.outcome import Outcome
from helmholtz.runtime.protocol import LAST, Kind, Request, receive, send

log = logging.getLogger("helmholtz")
TICK = 0.2  # seconds between looks at the clock and the memory, and between calls of `progress`
START_UP = 60.0
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from helmholtz.api.running.serve import main; main(int(sys.argv[1]))"
_ONE_THREAD = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


class Worker:
    """A process that serves one request at a time."""

    def __init__(self) -> None:
        # Nothing is written to the lifeline. It closes when this process ends, however that happens.
        watched, self._lifeline = _pipe()
        posix = os.name == "posix"
        try:
            self.process: Any = subprocess.Popen(
                [sys.executable, "-c", _BOOT, str(watched), *map(os.path.abspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if sys.__stderr__ else subprocess.DEVNULL,
                bufsize=0,
                env=os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"},
                pass_fds=[watched] if posix else [],
                start_new_session=posix,  # Ctrl-C is the caller's to handle
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except BaseException:
            os.close(self._lifeline)
            raise
        finally:
            os.close(watched)
        self.requests: queue.SimpleQueue[object] = queue.SimpleQueue()
        self.messages: queue.SimpleQueue[tuple[Kind, Any] | None] = queue.SimpleQueue()
        _alive.add(self)
        threading.Thread(target=self._relay, name="helmholtz worker", daemon=True).start()

    def _relay(self) -> None:
        """Pipes have no portable timeout, so this thread blocks on them and the caller waits on a queue."""
        with contextlib.suppress(EOFError, OSError):
            while request := self.requests.get():
                send(self.process.stdin, request)
                kind = None
                while kind not in LAST:
                    kind, content = receive(self.process.stdout)
                    self.messages.put((kind, content))
        self.messages.put(None)
        self.release()

    @property
    def memory(self) -> int:
        return memory.resident(self.process.pid)

    def release(self) -> None:
        with contextlib.suppress(KeyError):
            _alive.remove(self)
            self.process.stdin.close()
            self.process.stdout.close()
            os.close(self._lifeline)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.requests.put(None)

    def cause_of_death(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(TICK)
        code = self.process.returncode
        if code is None or code >= 0:
            return f"the worker process ended unexpectedly (status {code})"
        if -code == signal.SIGKILL:
            return "the worker process was killed, probably for running out of memory"
        return f"the worker process crashed ({signal.strsignal(-code)})"


def _pipe() -> tuple[int, int]:
    """Clear of the three standard descriptors, which a daemon may have closed."""
    ends = os.pipe()
    if min(ends) > 2:
        return ends
    higher = _pipe()
    for end in ends:
        os.close(end)
    return higher


_alive: set[Worker] = set()
_idle: list[Worker] = []


def _acquire() -> Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.kill()
        return worker
    return Worker()


@atexit.register
def shut_down() -> None:
    _idle.clear()
    for worker in list(_alive):
        worker.kill()


def _disown() -> None:
    """A forked child starts workers of its own, and must not keep its parent's alive."""
    _idle.clear()
    for worker in list(_alive):
        worker.process.returncode = 0
        worker.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)


def checked_timeout(seconds: object) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {seconds!r}")
    return float(seconds)


def run(request: Request, progress: Callable[[str], None] | None = None, start: float | None = None) -> Outcome:
    """Serve the request within its timeout, which counts from `start` or from now.

    `progress` is called a few times a second with the question's last line.
    A KeyboardInterrupt, from Ctrl-C or from `progress`, ends the question and is reported in the outcome.
    """
    end, gigabytes = (start or time.monotonic()) + checked_timeout(request.timeout), memory.gigabytes_allowed()
    try:
        data = _pickled(request)
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"the input must be text, numbers or SymPy objects: {error}") from None
    outcome, reusable = Outcome(), False
    worker = _acquire()
    try:
        worker.requests.put((data, _folder(), end, max(log.getEffectiveLevel(), logging.DEBUG)))
        reusable = _listen(worker, outcome, end, gigabytes, progress or (lambda _: None))
        if not reusable:
            outcome.stop(f"the time budget of {request.timeout:g} s ended")
    except KeyboardInterrupt:
        outcome.interrupted = True
        outcome.stop("it was interrupted")
    finally:
        if reusable and worker.memory <= memory.IDLE:
            _idle.append(worker)
        else:
            worker.kill()
    return outcome


def start_ahead() -> None:
    """Start a worker without waiting for it. If that fails, the request that needs one will say why."""
    with contextlib.suppress(OSError):
        _idle.append(Worker())


def warm(question: str | None, progress: Callable[[str], None] | None = None) -> None:
    """Start a worker, if none is free, so that its imports are not charged to the next problem's budget."""
    if not _idle:
        run(Request(question, None, {}, {}, START_UP, views=()), progress)


def _pickled(request: Request) -> bytes:
    """SymPy would compute the 0.27/1.3 of an earlier answer as it unpickles it, and so round it."""
    if "sympy" not in sys.modules:
        return pickle.dumps(request, pickle.HIGHEST_PROTOCOL)
    from helmholtz.results.frozen import dumps

    return dumps(request)


def _folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None


def _listen(worker: Worker, outcome: Outcome, end: float, gigabytes: float, progress: Callable[[str], None]) -> bool:
    """Fill in the outcome, and say whether the worker is fit for another question."""
    line, look = "reading the problem", time.monotonic() + TICK
    while (left := end - time.monotonic()) > 0:
        progress(line)
        if time.monotonic() >= look:
            look = time.monotonic() + TICK
            if worker.memory > gigabytes * memory.GB:
                outcome.stop(f"the memory budget of {gigabytes:g} GB ended (HELMHOLTZ_MEMORY sets it)")
                return False
        try:
            message = worker.messages.get(timeout=min(left, TICK))
        except queue.Empty:
            continue
        match message:
            case None:
                outcome.stop(worker.cause_of_death())
                return False
            case "progress", text:
                line = text
            case "log", (level, text):
                log.log(level, "%s", text)
            case "answer", answer:
                line = "working" if outcome.answer is None else line
                outcome.answer = answer
            case "finished", _:
                outcome.finished, line = True, "drawing"
            case "figures", figures:
                outcome.figures += figures
            case "done", _:
                return True
            case "stopped", why:
                outcome.stop(why)
                return True
            case "refused", why:
                outcome.refusal = why
                return True
            case "failed", (why, traceback):
                outcome.traceback = traceback
                outcome.stop(why)
                return bool(traceback)  # without one it ran out of memory, and may not get it back
    return False
