"""What a row of the table of verbs holds. The rows are in `verbs.py`.

Free of SymPy, so that the command can list and refuse flags before it starts a worker.
"""

from collections.abc import Callable, Iterable
from enum import Enum
from importlib import import_module
from typing import Any, NamedTuple, TypeVar, get_args

from helmholtz.api.idle import EVERYWHERE, Idle
from helmholtz.errors import InputError
from helmholtz.questions.asking.form import Form

F = TypeVar("F", bound=Callable[..., Any])
SECOND_ORDER = Form()


class Asks(Enum):
    """The questions under which `--help` lists the commands, in its order."""

    EXISTENCE = "Do these equations have a Lagrangian?"
    GIVEN = "Is this Lagrangian right, and what follows from it?"
    CONSERVED = "What is conserved?"
    RECORDED = "Which Lagrangian fits this recording?"
    FAMILY = "Which members of a family have a Lagrangian?"
    HAMILTONIAN = "Is this motion Hamiltonian, as it rolls or is steered?"
    OTHER = "What else is there?"


class Argument(NamedTuple):
    """An expression that a question takes beside its problem. It is a keyword and a flag."""

    name: str
    spoken: str = ""  # in messages, if not by its name
    metavar: str = ""  # of its flag; none if a key of the problem has that flag already
    help: str = ""
    needed_as: str = ""  # if it may not be left out


class Operands(NamedTuple):
    """What a command takes in the place of a problem."""

    keys: tuple[str, ...]
    usage: str
    spoken: str


class Verb(NamedTuple):
    name: str  # also that of its module in `questions`
    summary: str = ""  # none if it is no command
    records: tuple[str, ...] = ()  # those that it returns, by their paths in the package; its usual one first
    keys: frozenset[str] = frozenset()
    form: Form = SECOND_ORDER
    arguments: tuple[Argument, ...] = ()
    idle: tuple[Idle, ...] = EVERYWHERE
    operands: Operands | None = None
    on_recordings: bool = False  # its source is tables of numbers, and not a problem
    asks: Asks = Asks.OTHER

    def unused(self, keys: Iterable[str]) -> list[str]:
        """Those of the keys that only other verbs take."""
        return [key for key in keys if key not in self.keys and _takers(key)]

    def check_taken(self, keys: Iterable[str], spelled: Callable[[str], str] = "`{}`".format) -> None:
        for key in self.unused(keys):
            raise InputError(f"{self.name} does not use {spelled(key)}, which is for {', '.join(_takers(key))}")


VERBS: dict[str, Verb] = {}


def verb(
    summary: str,
    *records: str,
    asks: Asks = Asks.OTHER,
    form: Form = SECOND_ORDER,
    arguments: Iterable[Argument] = (),
    idle: Iterable[Idle] = (),
    spared: Idle | None = None,
    operands: Operands | None = None,
    on_recordings: bool = False,
) -> Callable[[F], F]:
    """Enters a function in the table. Its keys are those that its signature admits, so the two cannot disagree."""

    def entered(function: F) -> F:
        name, named = function.__name__, dict(function.__annotations__)
        (unpacked,) = get_args(named.pop("keys"))
        keys = {*named, *unpacked.__annotations__, *(operands.keys if operands else ())}
        keys -= {"problem", "recordings", "timeout", "return"}
        rules = (*(rule for rule in EVERYWHERE if rule != spared), *idle)
        VERBS[name] = Verb(
            name, summary, records, frozenset(keys), form, tuple(arguments), rules, operands, on_recordings, asks
        )
        return function

    return entered


def commands() -> dict[str, Verb]:
    return {name: verb for name, verb in VERBS.items() if verb.summary}


def batched() -> list[str]:
    """The commands that take a problem."""
    return [name for name, verb in commands().items() if not verb.operands and not verb.on_recordings]


def record(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"helmholtz.{module}"), name)


def _takers(key: str) -> list[str]:
    return [verb.name for verb in VERBS.values() if key in verb.keys]
