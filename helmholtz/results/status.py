"""How an answer stands, and the command's exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    ANSWERED = 0  # yes or no
    WRONG_CANDIDATE = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    INTERNAL_ERROR = 4
    INTERRUPTED = 130
    BROKEN_PIPE = 141


class Standing(IntEnum):
    """Of a verdict, the weakest first."""

    NO = 1
    UNKNOWN = 2
    PARTLY = 3  # such as a candidate that is valid for special values
    YES = 4

    @classmethod
    def of(cls, holds: bool | None) -> "Standing":
        return cls.UNKNOWN if holds is None else cls.YES if holds else cls.NO

    @classmethod
    def of_verdict(cls, verdict: str) -> "Standing":
        """From the value of a `verdict` key."""
        return cls.UNKNOWN if verdict in ("unknown", "undefined") else cls.of(not verdict.startswith("not-"))
