"""What passes between a caller and its worker. Free of SymPy, which the command's own process never imports."""

import pickle
from collections.abc import Mapping
from typing import IO, Any, Literal, NamedTuple

View = Literal["object", "text", "latex", "json", "html", "proof", "numpy", "jax", "c"]
LANGUAGES = "numpy", "jax", "c"  # the views that are code

# What a worker sends.
Kind = Literal["progress", "log", "answer", "finished", "figures", "done", "stopped", "refused", "failed"]
LAST = "done", "stopped", "refused", "failed"  # each ends the exchange


class Request(NamedTuple):
    question: str | None  # the question's module; None only reads the problem
    source: Any
    keys: Mapping[str, Any]
    arguments: Mapping[str, Any]
    timeout: float
    verb: Any = None  # its row in the table of verbs
    views: tuple[View, ...] = ("object",)  # with none, the question is only imported
    verbose: bool = False  # whether text and LaTeX show the details
    asked: tuple[str, ...] = ()  # the keys that were given as flags or keywords
    where: tuple[Any, ...] = ()  # the relations to which an earlier answer has confined the problem


class Rendered(NamedTuple):
    """A result in each view that was asked for. It is rendered at once, since the worker may not live to do it."""

    views: Mapping[View, Any]
    status: int
    title: str = ""
    stopped: str = ""
    placeholder: bool = False  # it only shows how the input was read
    warnings: tuple[str, ...] = ()
    is_list: bool = False  # so that it is no answer unless the question ends
    origin: bytes = b""  # beside an object: the problem that it answers


def send(pipe: IO[bytes], message: object) -> None:
    """Pipes are unbuffered, so that a forked child inherits no lock, and may take less than they are given."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    rest = memoryview(len(data).to_bytes(8) + data)
    while rest:
        rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> Any:
    return pickle.loads(_read(pipe, int.from_bytes(_read(pipe, 8))))


def _read(pipe: IO[bytes], size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (chunk := pipe.read(min(size - len(data), 1 << 16))):
            raise EOFError
        data += chunk
    return data
