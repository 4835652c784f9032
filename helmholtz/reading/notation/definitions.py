"""Names that stand for expressions, as in s = sqrt(x^2 + y^2) or V(x) = x^4, and their replacement in trees."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from helmholtz.reading.notation.tree import Node, Room, grouped

_POTENTIALS = ("U", "V", "W")


class Definition(NamedTuple):
    head: Node  # a name, or a call whose arguments are names
    body: Node


class Expansion:
    """Puts each definition in the place of its name."""

    def __init__(self, definitions: Mapping[str, Definition], time: str) -> None:
        self.definitions, self.time = definitions, time
        self._open: list[str] = []
        self._room, self._depth = Room(), 0
        self._room.allow_for(body for _, body in definitions.values())
        self._shared: dict[str, tuple[Node, int, int]] = {}  # the bodies that took no arguments: with size and depth

    def __call__(self, node: Node) -> Node:
        if not self.definitions or self.definitions.keys().isdisjoint(node.names()):
            return node
        self._room.allow_for([node])
        return self._expanded(node, {})

    def sized(self, node: Node) -> tuple[Node, int]:
        """With the size that it would have written out, on which there is no limit here."""
        with self._room.uncounted():
            before = self._room.size
            return self(node), self._room.size - before

    def _expanded(self, node: Node, given: Mapping[str, Node]) -> Node:
        self._depth += 1
        self._room.spend(node, 1, self._depth)
        result = self._replaced(node, given)
        self._depth -= 1
        return result

    def _replaced(self, node: Node, given: Mapping[str, Node]) -> Node:
        """`given` has the arguments of the function whose body this is."""
        if factors := self._factors(node, given):
            return Node("product", node.token, tuple(self._expanded(f, given) for f in factors), sign=node.sign)
        if node.kind == "over" and self._factors(node.args[0], given):
            raise node.error("ambiguous division: a/b(c) may be a/(b*c) or (a/b)*c; write one of those")
        if node.kind in ("name", "call") and node.text in given:
            return self._applied(node, self._room.measured(given[node.text], self._depth))
        if node.kind not in ("name", "call") or node.text not in self.definitions:
            return replace(node, args=tuple(self._expanded(inner, given) for inner in node.args))
        (head, body), inner = self._definition(node), {}
        if head.vector != node.vector and any(n.text == node.text and n.vector == node.vector for n in body.walk()):
            return node  # the plain B of a bold B = (0, 0, B)
        if head.args and node.args:
            if len(head.args) != len(node.args):
                raise node.error(f"{node.text} was defined with {len(head.args)} argument(s)")
            arguments = (self._expanded(argument, given) for argument in node.args)
            inner = {formal.text: actual for formal, actual in zip(head.args, arguments) if actual.bare != formal.text}
        if node.text in self._open:
            raise node.error(f"{node.text} is defined by itself")
        self._open.append(node.text)
        value = self._expanded(body, inner) if inner else self._once(node, body)
        self._open.pop()
        by = inner.get(head.args[0].text, head.args[0]) if head.args else None
        if head.vector and not node.vector:
            value = Node("function", node.token, (value,), "Abs")
        if node.order and by and by.bare != self.time and not node.dotted:
            if len(head.args) > 1 or by.kind not in ("name", "call"):
                raise node.error(f"write this derivative of {node.text} out, or as diff({node.text}(...), x)")
            return _joined(Node("derivative", node.token, (grouped(value), *[by] * node.order), "diff"), node)
        return self._applied(node, value)

    def _once(self, name: Node, body: Node) -> Node:
        """All uses of a name share one tree, so that common subexpressions are read once."""
        room = self._room
        if name.text in self._shared:
            value, size, depth = self._shared[name.text]
            room.repeat(name, size, self._depth + depth)
            return value
        size, deepest, room.deepest = room.size, room.deepest, self._depth
        value = self._expanded(body, {})
        self._shared[name.text] = value, room.size - size, room.deepest - self._depth
        room.deepest = max(deepest, room.deepest)
        return value

    def _definition(self, node: Node) -> Definition:
        """After V = x^4, the argument of V(x) and V'(x) only repeats what V depends on."""
        head, body = self.definitions[node.text]
        if head.args or [a.bare for a in node.args] == [self.time]:
            return Definition(head, body)
        if not node.args and node.order and not node.dotted and node.text in _POTENTIALS:
            raise node.error(f"ambiguous: write {node.text}'(x) for the slope, or d{node.text}/d{self.time}")
        if not {a.bare for a in node.args} <= {*body.names(), self.time}:
            raise node.error(f"{node.text} was defined without arguments; write them, as in {node.text}(x) = ...")
        return Definition(replace(head, args=node.args), body)

    def _factors(self, node: Node, given: Mapping[str, Node]) -> list[Node]:
        """Those of s(a + b) or s(a + b)^2, where s stands for an expression; otherwise none."""
        call = node.args[0] if node.kind == "power" else node
        is_plain = call.text in given or (call.text in self.definitions and not self.definitions[call.text].head.args)
        if call.kind != "call" or not is_plain or [argument.bare for argument in call.args] == [self.time]:
            return []
        is_function = call.order or call.text in (*_POTENTIALS, "f", "F") or (call.args[0].bare and not call.spaced)
        if call.text not in given and (is_function or len(call.args) > 1):
            return []
        if len(call.args) > 1:
            raise call.error(f"{call.text} was defined without arguments")
        return node.factors()

    def _applied(self, node: Node, value: Node) -> Node:
        """The value, with the primes of the name."""
        value = grouped(value)
        if node.order:
            value = Node("derivative", node.token, (value, *[Node("time", node.token)] * node.order), "total")
        return _joined(value, node)


def _joined(value: Node, place: Node) -> Node:
    return replace(value, sign=place.sign)
