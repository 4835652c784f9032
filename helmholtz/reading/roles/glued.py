"""The products that a blackboard writes without a space: mg, mgl, ml² and GMm."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from helmholtz.reading.notation.tree import Node

_WEIGHT = re.compile("[mM]g[lLRhad]?|GMm|GmM")
_INERTIA = re.compile("[mM][lLRa]")  # or a mass with a subscript, so it needs a square or a weight beside it


class Glued:
    """Decided on the `nodes` of a problem. A name stays whole if it is `taken`, or stands in a text with a *."""

    def __init__(self, nodes: Sequence[Node], taken: Collection[str], moving: Collection[str]) -> None:
        named = [n for n in nodes if _WEIGHT.fullmatch(n.text) or _INERTIA.fullmatch(n.text)]
        self._whole = {*taken, *moving, *(n.text for n in named if n.exact or "*" in n.token.source.text)}
        self._moving = set(moving)
        weights = {n.text for n in named if _WEIGHT.fullmatch(n.text)} - self._whole
        self._inertias = {n.args[0].bare for n in nodes if n.kind == "power"} | {x.replace("g", "") for x in weights}

    def __call__(self, tree: Node) -> Node:
        has_any = any(_WEIGHT.fullmatch(x) or _INERTIA.fullmatch(x) for x in tree.names() - self._whole)
        return self._apart(tree) if has_any and not tree.exact else tree

    def _is_product(self, node: Node, is_raised: bool) -> bool:
        name = node.text
        if node.order or node.vector or name in self._whole or not self._moving.isdisjoint(name):
            return False
        return bool(_WEIGHT.fullmatch(name) or (_INERTIA.fullmatch(name) and (is_raised or name in self._inertias)))

    def _apart(self, node: Node, is_divisor: bool = False) -> Node:
        """The exponent of ml² is that of its last letter."""
        base = node.args[0] if node.kind == "power" else node
        if base.kind == "name" and self._is_product(base, base is not node):
            *first, last = (replace(base, text=letter, sign="") for letter in base.text)
            factors = [*first, last if base is node else replace(node, args=(last, node.args[1]), sign="")]
        elif _is_before_a_sum(base) and not is_divisor and self._is_product(base, False):
            factors = list(map(self._apart, node.factors()))
        else:
            return replace(node, args=tuple(self._apart(inner, node.kind == "over") for inner in node.args))
        return Node("group", node.token, (Node("product", node.token, tuple(factors)),), sign=node.sign)


def _is_before_a_sum(node: Node) -> bool:
    return node.kind == "call" and len(node.args) == 1 and node.args[0].kind == "sum"
