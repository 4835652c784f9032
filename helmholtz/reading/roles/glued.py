"""The products that a blackboard writes without a space: mg, mgl, ml², mc² and GMm. Others like them are refused."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import is_letter
from helmholtz.reading.roles.usage import Constant
from helmholtz.words import dotted

_WEIGHT = re.compile("[mM]g[lLRhad]?|GMm|GmM")
_INERTIA = re.compile("[mM][lLRac]")  # or a mass with a subscript, so it needs a square or a weight beside it
_SHORT = re.compile(r"(?!max|[IJ][xyz]{2})(?:[A-Za-z]\d?){2,3}")  # a longer name is a word
_LETTER = re.compile(r"[A-Za-z]\d?")
_PLACES = {*"xyzqr"}  # as a last letter; few words end in these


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


def run_together(c: Constant) -> str | None:
    """A short name in a text without *, where it matters whether it is one constant or several."""
    source = c.node.token.source
    if not _SHORT.fullmatch(c.name) or is_letter(c.name) or "*" in source.text or source.latex or source.mathematica:
        return None
    letters = _LETTER.findall(c.name)
    if _hides_a_velocity(c, letters):
        return f"a product with the velocity: write {min(c.usage.moved)}' for v, and * between the factors"
    if _hides_a_coordinate(c, letters) or _has_exponent_of_last(c, letters):
        return f"a product: write {'*'.join(letters)}"
    return None


def _hides_a_velocity(c: Constant, letters: list[str]) -> bool:
    """The bv of m x'' = -k x - bv."""
    usage = c.usage
    is_missing = bool(usage.moved) and usage.present.isdisjoint(dotted(x, 1) for x in usage.positions)
    return "v" in letters[1:] and is_missing and not all(map(usage.varies, c.uses))


def _hides_a_coordinate(c: Constant, letters: list[str]) -> bool:
    """qEx; but the Kpx of Kpx x has a subscript."""
    x = letters[-1]
    is_place = len(letters) > 2 and x[0] in _PLACES and x in c.usage.coordinates
    return is_place and any(use.beside.isdisjoint({x, dotted(x, 1), dotted(x, 2)}) for use in c.uses)


def _has_exponent_of_last(c: Constant, letters: list[str]) -> bool:
    """gl^-1, or mw^2 beside m; but wn^2 is a square."""
    signs = re.findall(rf"(?<![A-Za-z_]){c.name}(?:\^[({{]?([-−]?)|(⁻)|[²³⁴])", c.node.token.source.text)
    is_negative = any(map(any, signs))
    return is_negative or (bool(signs) and not c.usage.met.keys().isdisjoint(letters))
