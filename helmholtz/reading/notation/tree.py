"""Tokens and syntax trees. Each remembers its place in the text, so that any later refusal can point at it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sympy import S

from helmholtz.errors import InputError
from helmholtz.reading import limits

WRAPPED = "\n"  # the text of a line end inside TeX's delimiters
_CONTEXT = 60  # characters shown on each side of the caret


@dataclass(frozen=True, slots=True)
class Source:
    """A text and where it came from. A SymPy object has a place but no text."""

    text: str
    where: str
    latex: bool = False
    mathematica: bool = False

    def error(self, position: int, message: str) -> InputError:
        if not self.text:
            return InputError(f"{self.where}: {message}")
        start = self.text.rfind("\n", 0, position) + 1
        line, column = self.text[start:].partition("\n")[0].rstrip(), position - start
        number = self.text.count("\n", 0, position) + 1
        place = f"line {number}, column {column + 1}" if "\n" in self.text else f"column {column + 1}"
        before, after = line[max(0, column - _CONTEXT) : column], line[column : column + _CONTEXT]
        before = ("..." if column > _CONTEXT else "") + before
        shown = "".join(c if c.isprintable() else " " for c in before + after)
        width = sum(not "\u0300" <= c <= "\u036f" for c in before)  # a combining dot takes no room
        more = "..." if len(line) > column + _CONTEXT else ""
        return InputError(f"{self.where}, {place}: {message}\n    {shown}{more}\n    {' ' * width}^")


@dataclass(slots=True)
class Token:
    kind: str
    text: str
    start: int
    source: Source
    spaced: bool = False  # white space comes before it

    def error(self, message: str) -> InputError:
        return self.source.error(self.start, message)


class Room:
    """One bound on all that the rewriting of trees may produce, in size and in depth."""

    def __init__(self) -> None:
        self.size = self.deepest = 0  # of all that was produced
        self._built, self._allowed, self._is_counting = 0, limits.EXPANDED_NODES, True

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """What is shared in the block counts for its depth alone."""
        size, self._is_counting = self.size, False
        yield
        self.size, self._is_counting = size, True

    def allow_for(self, typed: Iterable["Node"]) -> None:
        self._allowed += limits.GROWTH * sum(1 for tree in typed for _ in tree.walk())

    def spend(self, place: "Node", count: int = 1, depth: int = 0) -> None:
        self._built += count
        self.repeat(place, count, depth)

    def repeat(self, place: "Node", count: int, depth: int) -> None:
        """For a tree that is shared, and so costs nothing to build."""
        self.size, self.deepest = self.size + count, max(self.deepest, depth)
        is_long = self._built > self._allowed or (self._is_counting and self.size > limits.NODES)
        if is_long or depth > 3 * limits.NESTING:  # a bracket in text holds a sum and a product
            most = self._allowed if self._built > self._allowed else limits.NODES
            raise place.error(f"written out, this passes the limit of {most} operations or {limits.NESTING} levels")

    def measured(self, tree: "Node", depth: int = 0) -> "Node":
        """Trees may share their parts, so only a walk tells their size."""
        self.spend(tree, 1, depth)
        for inner in tree.args:
            self.measured(inner, depth + 1)
        return tree


@dataclass(slots=True)
class Node:
    """One of these kinds:

    number      `value`
    name        `text`, with `order` primes or dots
    call        the same, then `args` in brackets: a function, `x(t)` or a product, which only the scope can tell
    function    the known function `text` of `args`
    operator    the same without brackets; `args` are the factors that follow, of which some are its argument
    sum, product, over (a divisor), power, group (brackets), tuple (a list; a matrix is a list of rows)
    derivative  of `args[0]` by each later argument; `text` is "total", "partial" or "diff"
    time        the independent variable, whatever its name
    gradient    of `args[0]`
    binder      `Integral` or `Subs`
    relation    `args`, with the signs between them in `value`; `text` is ":=" if that was the first
    """

    kind: str
    token: Token
    args: tuple["Node", ...] = ()
    text: str = ""
    order: int = 0
    value: Any = None
    decimal: bool = False  # a number with a point or an exponent, which may have been rounded
    dotted: bool = False  # the derivative is a dot, so it is by time
    marks: str = ""  # the primes and dots as they were typed: "'" and "."
    spaced: bool = False  # a call with a space before its bracket
    early: bool = False  # a power with its exponent before the argument, as in x^2(t)
    vector: bool = False  # a name in bold, or with an arrow
    sign: str = ""  # before a factor: "×" or "·"

    def error(self, message: str) -> InputError:
        return self.token.error(message)

    @property
    def exact(self) -> bool:
        """It came from SymPy, so nothing about it is ambiguous."""
        return not self.token.source.text

    @property
    def bare(self) -> str:
        """The name, if this is a name and nothing more."""
        return self.text if self.kind == "name" and not self.order else ""

    @property
    def is_juxtaposed(self) -> bool:
        """As a factor, it has no sign of multiplication before it."""
        before = self.token.source.text[max(self.token.start - 20, 0) : self.token.start]
        return not (self.sign or self.exact or before.rstrip().endswith("*"))

    def ungrouped(self) -> "Node":
        return self.args[0].ungrouped() if self.kind == "group" else self

    def factors(self) -> list["Node"]:
        """The two of k(a + b), k(a + b)^2 or k^2(a + b), read as a product."""
        call = self.args[0] if self.kind == "power" else self
        name, group = replace(call, kind="name", args=(), sign=""), Node("group", call.args[0].token, call.args)
        if self is call:
            return [name, group]
        if self.early:
            return [replace(self, args=(name, self.args[1]), sign=""), group]
        return [name, replace(self, args=(group, self.args[1]), sign="")]

    def names(self) -> set[str]:
        nodes, seen = [self], set[int]()
        for node in nodes:
            if node.args and id(node) not in seen:
                seen.add(id(node))
                nodes += node.args
        return {node.text for node in nodes if node.kind in ("name", "call")}

    def mapped(self, change: Callable[["Node"], "Node"]) -> "Node":
        """With a change made to every node, from the leaves up."""
        done: dict[int, Node] = {}

        def changed(node: Node) -> Node:
            if not node.args or id(node) not in done:
                done[id(node)] = change(replace(node, args=tuple(map(changed, node.args))))
            return done[id(node)]

        return changed(self)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, from left to right. A branch that is shared comes once."""
        stack, seen = [self], set[int]()
        while stack:
            if not (node := stack.pop()).args:
                yield node
            elif id(node) not in seen:
                seen.add(id(node))
                yield node
                stack += node.args[::-1]


def joined(kind: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(kind, parts[0].token, tuple(parts))


def grouped(node: Node) -> Node:
    return Node("group", node.token, (node,))


def negated(node: Node) -> Node:
    minus = Node("number", node.token, value=S.NegativeOne)
    return Node("product", node.token, (minus, grouped(node)))


def quotient(above: Node, below: Node) -> Node:
    return Node("group", above.token, (Node("product", above.token, (above, Node("over", below.token, (below,)))),))
