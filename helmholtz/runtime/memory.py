"""The budget of memory. Steps bound their own size; this is the last resort, as the deadline is for time."""

import math
import mmap
import os
from pathlib import Path

from helmholtz.errors import InputError

GB = 2**30
DEFAULT = 4.0  # gigabytes, twice what the largest models of the growth benchmark may take
IDLE = GB // 2  # bytes that a worker may hold between questions. Python and FLINT seldom hand back what they free.


def gigabytes_allowed() -> float:
    text = os.environ.get("HELMHOLTZ_MEMORY") or str(DEFAULT)
    try:
        allowed = float(text)
    except ValueError:
        allowed = math.nan
    if not allowed > 0:
        raise InputError(f"HELMHOLTZ_MEMORY must be a positive number of gigabytes, such as 8, not {text!r}")
    return allowed


def resident(pid: int) -> int:
    """The bytes that a process holds. Zero where the system has no /proc."""
    try:
        return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0
