"""Standard error: messages, and one line of progress where there is a terminal to redraw it on."""

import logging
import os
import sys
import time

QUIET = 0.7  # seconds before progress first shows: a quick answer needs none
REDRAW = 0.1


def say(message: str) -> None:
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
    if sys.stderr:
        print(f"helmholtz: {printable}", file=sys.stderr, flush=True)


class ProgressLine(logging.Handler):
    """While it is open, it also prints the library's log from this level up."""

    def __init__(self, level: int = logging.WARNING) -> None:
        super().__init__(level)
        self._log = logging.getLogger("helmholtz")
        self._on = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._start = time.monotonic()
        self._next = self._start + QUIET
        self._width = 0

    def __call__(self, text: str) -> None:
        if not self._on or (now := time.monotonic()) < self._next:
            return
        self._next = now + REDRAW
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        line = f"{now - self._start:3.0f} s  {' '.join(text.split())}"[: columns - 1]
        print("\r" + line.ljust(self._width), end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def bar(self, done: int, total: int) -> None:
        self(f"[{'#' * (30 * done // total):.<30}] {done}/{total}")

    def clear(self) -> None:
        if self._width:
            print("\r" + " " * (self._width + 2) + "\r", end="", file=sys.stderr, flush=True)  # + 2 for an echoed ^C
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
