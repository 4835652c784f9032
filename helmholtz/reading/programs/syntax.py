"""The one syntax tree into which all five languages are parsed, and what sets their meanings apart."""

from collections.abc import Iterator
from dataclasses import dataclass

from helmholtz.errors import InputError


class Fault(InputError):
    """Something in a program is not read. That matters only if the right-hand side depends on it."""

    line = 0
    progress = 0  # how far the program got, to choose among the faults at several lengths of its state
    shares: tuple[object, ...] = ()  # the containers that the value may be, which could not be read

    def at(self, line: int) -> "Fault":
        self.line = self.line or line
        return self


class Misfit(Fault):
    """A fault of sizes, which a state of another length may not have."""


def not_straight(what: str, kind: str) -> Fault:
    return Fault(f"`{what}` is a {kind}, and only a right-hand side without loops and branches is read")


@dataclass(frozen=True, slots=True)
class Syntax:
    """One of these kinds, with its `text` and then its `args`:

    number, string, name, nothing, colon (a whole axis), last (the `end` of an index), negative, transpose, starred
    operator    + - * / ^ and \\ as in algebra; with a point before it, entry by entry; // is whole division
    call        "." if it is broadcast; the function, then arguments, of which some are `keyword` or `starred`
    index       "view" if it shares its entries; the array, then indices. A `range` has its end, and a `slice` has not
    attribute   the field; its owner
    tuple, list, rows (of `row`s), record (of `keyword`s), fields (a target that takes them by name)
    function    the name; `parameters` (names, or `keyword`s with defaults), the `tuple` of results, the body.
                That tuple has the text "property" if it is one. A parameter `starred` or `record` takes the rest
    class       the name; its body, in which a `field` is one argument of the constructor
    assign      "." if in place; the target, the value. `update` is the same for an operator, such as +=
    equation, pair (a => b), declare (the role; a name, its sizes, its value and its start)
    block, return, import (the path; the name), global
    loop        its keyword; its target, its body, and perhaps what it runs over. A `branch` has its alternatives
    opaque      the cause why it is not read; its operands, which are
    refused     the cause; the targets that it may set
    """

    kind: str
    line: int
    text: str = ""
    args: tuple["Syntax", ...] = ()

    def walk(self) -> Iterator["Syntax"]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(node.args))


def made(kind: str, line: int, *args: Syntax, text: str = "") -> Syntax:
    return Syntax(kind, line, text, args)


@dataclass(frozen=True)
class Language:
    name: str
    first: int = 1  # the first index of an array

    @property
    def is_python(self) -> bool:
        return self is PYTHON

    @property
    def order(self) -> str:
        """Of the entries of a matrix, as NumPy names it."""
        return "F" if self in (MATLAB, JULIA) else "C"


PYTHON = Language("Python", 0)
MATLAB, JULIA, MODELICA, XPPAUT = map(Language, ["MATLAB", "Julia", "Modelica", "XPPAUT"])
