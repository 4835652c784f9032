"""The output file of a batch: JSON Lines, appended as results arrive, and read back to resume."""

import json
import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from helmholtz.api.batches.resuming import located, standing
from helmholtz.api.batches.tasks import Record, Task, digest
from helmholtz.errors import InputError
from helmholtz.runtime.files import NO_ROOM, check_writable, write_whole, writing

log = logging.getLogger("helmholtz")
_OPENING = b'{"file": '


class Journal:
    """On opening, `done` holds the lines that still stand, by id, and the file holds no other line for these tasks."""

    def __init__(self, path: str | os.PathLike[str], tasks: Sequence[Task]) -> None:
        check_writable(path, overwrite=True)
        self._path, self._folder = path, Path(path).resolve().parent
        with ExitStack() as held:
            with writing(path):
                self._lock(held)
            try:
                content = Path(path).read_bytes() if os.path.exists(path) else b""
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None
            old = self._records(content, question=tasks[0].label["id"].partition("-")[0])
            self.done = {record["id"]: record for record in standing(old, tasks, self._folder)}
            if list(self.done.values()) != old or content[-1:] not in b"\n":
                write_whole(path, "".join(map(_line, self.done.values())), overwrite=True)
            with writing(path):
                try:
                    self._file = held.enter_context(open(path, "ab", buffering=0))
                except PermissionError as error:
                    raise InputError(f"cannot write {path}: {error.strerror}") from None
            self._held = held.pop_all()

    def _lock(self, held: ExitStack) -> None:
        """On a file beside it, because the journal itself may be replaced."""
        target = Path(self._path).resolve()
        try:
            held.enter_context(
                FileLock(target.with_name(f".{digest(target.name)}.lock"), timeout=0, thread_local=False)
            )
        except Timeout:
            raise InputError(f"another batch is writing to {self._path}") from None
        except (OSError, NotImplementedError) as error:
            if getattr(error, "errno", None) in NO_ROOM:
                raise
            log.warning("%s cannot be locked (%s), so run only one batch on it at a time", self._path, error)

    def _records(self, content: bytes, question: str) -> list[Record]:
        records = []
        lines = content.split(b"\n")
        for number, text in enumerate(lines, 1):
            record = None
            try:
                record = json.loads(text)
                asked, _, _ = record["id"].split("-")
                record["status"], record["timeout"] > 0, record["grid"].items(), record["file"]
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                cut_by_a_kill = (
                    record is None and number == len(lines) and text[: len(_OPENING)] == _OPENING[: len(text)]
                )
                if cut_by_a_kill or not text.strip():
                    continue
                raise InputError(f"{self._path}, line {number}: not a batch's output, so it is left alone") from None
            if asked != question:
                raise InputError(f"{self._path} holds answers for another command or other options: name a new file")
            records.append(record)
        return records

    def located(self, record: Record, task: Task) -> Record:
        return located(record, task, self._folder)

    def append(self, record: Record) -> None:
        """The whole line, or nothing."""
        rest, end = memoryview(_line(record).encode()), self._file.tell()
        with writing(self._path):
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                with suppress(OSError):  # or else the next run drops the stump
                    self._file.truncate(end)
                raise

    def close(self) -> None:
        self._held.close()


def _line(record: Record) -> str:
    return json.dumps(record) + "\n"
