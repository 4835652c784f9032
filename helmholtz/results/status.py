"""The command's exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    ANSWERED = 0  # yes or no
    WRONG_CANDIDATE = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    INTERNAL_ERROR = 4
    INTERRUPTED = 130
    BROKEN_PIPE = 141
