"""The answer on standard output. On standard error, messages, and a line of progress if that is a terminal."""

import logging
import os
import sys
import time

from helmholtz.runtime.files import writing

QUIET = 0.7  # seconds before progress first shows: a quick answer needs none
REDRAW = 0.1


def answer(text: str) -> None:
    with writing("the answer to standard output"):
        try:
            print(text, flush=True)
        except OSError:
            _discard(1)
            raise


def say(message: str) -> None:
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
    _write(f"helmholtz: {printable}\n")


def _discard(descriptor: int) -> None:
    """After a write has failed: Python would fail again, flushing at exit, and change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _write(text: str) -> None:
    """A message that cannot be written must not cost the answer, or its status."""
    try:
        if sys.stderr:
            print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        _discard(2)


def _columns() -> int | None:
    """None unless standard error is a terminal that can redraw a line. On Windows, NUL passes for a terminal."""
    try:
        is_terminal = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        return (os.get_terminal_size(sys.stderr.fileno()).columns or 80) if is_terminal else None
    except OSError:
        return None


class ProgressLine(logging.Handler):
    """While it is open, it also prints the library's log from this level up."""

    def __init__(self, level: int = logging.WARNING) -> None:
        super().__init__(level)
        self._log = logging.getLogger("helmholtz")
        self._start = time.monotonic()
        self._next = self._start + QUIET
        self._width = 0

    def __call__(self, text: str) -> None:
        if (now := time.monotonic()) < self._next or not (columns := _columns()):
            return
        self._next = now + REDRAW
        line = f"{now - self._start:3.0f} s  {' '.join(text.split())}"[: columns - 1]
        _write("\r" + line.ljust(self._width))
        self._width = len(line)

    def bar(self, done: int, total: int) -> None:
        self(f"[{'#' * (30 * done // total):.<30}] {done}/{total}")

    def clear(self) -> None:
        if self._width:
            _write("\r" + " " * (self._width + 2) + "\r")  # + 2 for an echoed ^C
            self._width = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.clear()
        say(record.getMessage())

    def __enter__(self) -> "ProgressLine":
        self._outer_level = self._log.level
        self._log.setLevel(self.level)
        self._log.addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._log.removeHandler(self)
        self._log.setLevel(self._outer_level)
        self.clear()
