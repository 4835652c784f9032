"""The output file of a batch: JSON Lines, appended as results arrive, and read back to resume."""

import json
import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from helmholtz.api.batches.tasks import Record, Task, digest
from helmholtz.errors import InputError
from helmholtz.runtime.files import check_writable, write_whole
from helmholtz.runtime.status import Status

log = logging.getLogger("helmholtz")
_OPENING = b'{"file": '


class Journal:
    """On opening, `done` holds the lines that still stand, by id, and the file holds no other line for these tasks."""

    def __init__(self, path: str | os.PathLike[str], tasks: Sequence[Task]) -> None:
        check_writable(path, overwrite=True)
        self._path = path
        with ExitStack() as held:
            self._lock(held)
            try:
                content = Path(path).read_bytes() if os.path.exists(path) else b""
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None
            old = self._records(content, question=tasks[0].label["id"].partition("-")[0])
            current = {_problem(task.label): task for task in tasks}
            self.done = {record["id"]: record for record in old if _stands(record, current.get(_problem(record)))}
            if len(self.done) < len(old) or content[-1:] not in b"\n":
                write_whole(path, "".join(map(_line, self.done.values())), overwrite=True)
            try:
                self._file = held.enter_context(open(path, "ab"))
            except OSError as error:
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
            log.warning("%s cannot be locked (%s), so run only one batch on it at a time", self._path, error)

    def _records(self, content: bytes, question: str) -> list[Record]:
        records = []
        lines = content.split(b"\n")
        for number, text in enumerate(lines, 1):
            record = None
            try:
                record = json.loads(text)
                asked, _, _ = record["id"].split("-")
                record["status"], record["timeout"]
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

    def append(self, record: Record) -> None:
        self._file.write(_line(record).encode())
        self._file.flush()

    def close(self) -> None:
        self._held.close()


def _line(record: Record) -> str:
    return json.dumps(record) + "\n"


def _problem(record: Record) -> str:
    """An id is three digests: of the question, of the file's place with the grid point, and of the file's content."""
    return record["id"].split("-")[1]


def _stands(record: Record, task: Task | None) -> bool:
    """A problem is done again if its file changed, if it failed, or if it was cut short and now has more time."""
    if task is None:
        return True
    hurried = record.get("complete") is False and record["timeout"] < task.request.timeout
    return record["id"] == task.label["id"] and record["status"] != Status.INTERNAL_ERROR and not hurried
