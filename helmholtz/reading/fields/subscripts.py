"""Subscripts that are derivatives: the stem u of u_tx, and the tree of that derivative."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from helmholtz.reading.fields import grammar
from helmholtz.reading.fields.cast import split
from helmholtz.reading.fields.grammar import by_letters
from helmholtz.reading.notation.tree import Node


@dataclass
class Subscripts:
    known: Sequence[str]  # the variables that a subscript may spell
    constants: Collection[str]  # declared, and so never split

    def stems(self, tree: Node) -> set[str]:
        names = {re.sub("_bar(?=_|$)", "", name) for name in tree.names()}
        return names | set(map(self.stem, names))

    def stem(self, name: str) -> str:
        found = None if name in self.constants else split(name, self.known)
        return found[0] if found else name

    def respelled(self, node: Node, stems: Collection[str], is_tight: bool = False) -> Node:
        """With each subscript on one of the `stems` as a derivative. uu_x is a product, unless it `is_tight`."""
        typed, tight = node, node.kind in ("power", "over", "derivative")
        node = replace(node, args=tuple(self.respelled(inner, stems, tight) for inner in node.args))
        if node.kind in ("power", "over") and _has_parted(typed.args[-1], node.args[-1]):
            raise node.error("ambiguous: put brackets around all of this divisor or exponent, or write * in it")
        if node.kind == "power" and _has_parted(typed.args[0], node.args[0]):  # u_x(1 + u)^2
            factors = (self.respelled(factor, stems) for factor in typed.factors())
            return Node("product", node.token, tuple(factors), sign=node.sign)
        if node.kind not in ("name", "call") or node.text in stems or node.text in self.constants:
            return node
        if not (found := self._derivative(node, stems, is_tight)):
            return node
        if node.kind == "name" or all(a.bare in self.known for a in node.args):
            return found
        if node.args[1:] or node.order:
            raise node.error(f"{node.text} takes the independent variables as its arguments, or none")
        slope, bracket = self.respelled(node.factors()[0], stems), node.factors()[1]
        return Node("product", node.token, (slope, bracket), sign=node.sign)

    def _derivative(self, node: Node, stems: Collection[str], is_tight: bool) -> Node | None:
        for cut in (k for k, c in reversed(list(enumerate(node.text))) if c == "_"):
            stem, by = node.text[:cut], grammar.letters(node.text[cut + 1 :].replace("_", ""), self.known)
            by = by or grammar.letters(node.text[cut + 1 :], self.known)
            if by and stem in stems:
                return by_letters(replace(node, text=stem, sign=""), by, node)
            if by and len(stem) == 2 and set(stem) <= set(stems) and not (is_tight or node.args):
                factors = replace(node, text=stem[0]), by_letters(replace(node, text=stem[1]), by, node)
                return Node("group", node.token, (Node("product", node.token, factors),), sign=node.sign)
        return None


def _has_parted(typed: Node, respelled: Node) -> bool:
    """Whether what looked like one factor, u_x(1 + u), has turned out to be two."""
    return respelled.kind == "product" and typed.kind != "product"
