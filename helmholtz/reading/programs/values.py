"""What a name in a program may stand for, beside a term, an array, a list, a tuple, a text and None."""

from dataclasses import dataclass, field
from typing import Any

from helmholtz.reading.programs.syntax import Fault, Syntax
from helmholtz.reading.programs.terms import Term, Unread, Variable


@dataclass(eq=False)
class Frame:
    """The names of one call, or of the file."""

    parent: "Frame | None" = None
    function: "Function | None" = None
    names: dict[str, Any] = field(default_factory=dict)
    outer: dict[str, "Frame"] = field(default_factory=dict)  # where the names live that were declared global
    holds_state: bool = False  # so what it calls an entry of the state is that entry's name
    left: tuple[int, Fault] | None = None  # the step of a `return` that a branch may have taken, and its value's fault

    def holder(self, name: str) -> "Frame | None":
        if name in self.outer or name in self.names:
            return self.outer.get(name, self)
        return self.parent and self.parent.holder(name)


@dataclass(eq=False)
class Function:
    syntax: Syntax
    frame: Frame
    defaults: dict[str, Any]
    bound: tuple[Any, ...] = ()  # its first arguments: the object of a method, or those of `partial`
    keywords: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.syntax.text

    @property
    def parameters(self) -> list[str]:
        """Those that a caller gives by their place."""
        names = [p.text for p in self.syntax.args[0].args if p.kind in ("name", "keyword")]
        return names[len(self.bound) :]


@dataclass(eq=False)
class Record:
    """A struct, a dictionary, a named tuple or an object."""

    fields: dict[str, Any]
    kind: "Class | None" = None
    is_ordered: bool = False  # it can be unpacked
    lost: Unread | None = None  # the value of any other field, if something may have added fields


@dataclass(eq=False)
class Class:
    name: str
    fields: list[str]  # the arguments of its constructor, if that is not written out
    members: dict[str, Any]
    is_ordered: bool = False


@dataclass(frozen=True)
class Library:
    """A module of the language's own, or something in one: numpy.linalg.solve."""

    path: str

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(eq=False)
class Equation:
    left: Term
    right: Term


def part(owner: Variable, key: object, name: str) -> Variable:
    """The entry or the field of something that was passed in, and so is no number itself."""
    if owner.is_scalar:
        raise Fault(f"{owner.alias or owner.name} is one number, and has no entries")
    if key not in owner.parts:
        x = owner.parts[key] = Variable(name, is_given=owner.is_given)
        x.owner, x.package, x.shares = owner.name if isinstance(key, str) else "", owner.package, owner.shares
    return owner.parts[key]
