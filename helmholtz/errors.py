"""Exceptions. Bad input raises; a mathematical outcome, `unknown` included, is returned."""

from typing import Any


class HelmholtzError(Exception):
    """The root of every exception that the library raises on purpose."""


class InputError(HelmholtzError, ValueError):
    """The input cannot be used. The message names the cause and the place."""


class OutputError(HelmholtzError, OSError):
    """A file could not be written, as on a full disk. None is left half-written, and `result` holds the answer."""

    result: Any = None


class Undecided(HelmholtzError):
    """An exact method does not apply. The verbs report this as `unknown`, with the message as the reason."""

    result: Any = None  # of a simulation, the part that was done; or an answer for which there is no proof

    def __init__(self, *message: object, abandoned: tuple[Any, ...] = ()) -> None:
        super().__init__(*message)
        self.abandoned = abandoned  # the searches that might have given an answer

    @property
    def reason(self) -> str:
        """The message, which is a `Reason` if it was given as one."""
        return self.args[0] if self.args else ""


class TooLarge(Undecided):
    """A method applies, but passed its bound on size or work."""


class InternalError(HelmholtzError):
    """A fault in the library, not in the input. The worker's traceback is attached as a note."""


class CheckFailed(InternalError):
    """A result failed a check that the mathematics says it must pass. It is always reported."""
