"""Writing a file whole or not at all, and never over one that is there."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from helmholtz.errors import InputError, OutputError

NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


@contextmanager
def writing(what: object) -> Iterator[None]:
    """A write that fails is no fault of the input. A reader that went away is not even a fault."""
    try:
        yield
    except (OutputError, BrokenPipeError):
        raise
    except OSError as error:
        failure = OutputError(f"cannot write {what}: {error.strerror or error}")
        failure.errno = error.errno
        raise failure from None


def check_writable(path: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuse before the work is done, not after."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the name of a file to write, not {path!r}")
    target = Path(path)
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            target.stat()
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {target}: it is not a regular file")
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists already: choose another name, or allow it with --overwrite (overwrite=True)")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {target}: the folder is not writable")


def write_whole(path: str | os.PathLike[str], text: str, overwrite: bool) -> None:
    """A file that is replaced keeps its permissions."""
    try:
        check_writable(path, overwrite)
    except InputError as change:  # since it was checked, before the work
        raise OutputError(str(change)) from None
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")  # short, since the target's name may be the longest allowed
    with writing(path):
        try:
            with open(draft, "x", encoding="utf-8", errors="replace", newline="") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
