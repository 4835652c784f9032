"""Fractions that are derivatives: dx/dt, d²x/dt², d/dt, \\frac{\\partial^2 V}{\\partial x \\partial y}."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import NamedTuple

from helmholtz.reading import limits
from helmholtz.reading.notation.cursor import Cursor
from helmholtz.reading.notation.tree import Node, Token
from helmholtz.reading.notation.vocabulary import SPELLED_LETTERS, is_letter
from helmholtz.words import undotted

_GLUED = re.compile(r"d([2-9]?)([A-Za-z]\w*)?")


class Numerator(NamedTuple):
    sign: Node  # d or ∂
    order: int
    operand: Node | None


def numerator(factors: Sequence[Node], declared: Container[str]) -> Numerator | None:
    """`factors` read as d^n and what it acts on, if they have that form."""
    first, *rest = factors
    if first.kind in ("group", "product"):
        inner = first.ungrouped()
        return numerator([*(inner.args if inner.kind == "product" else [inner]), *rest], declared)
    order = 1
    if first.kind == "power":
        first, exponent = first.args[0].ungrouped(), first.args[1].ungrouped()
        if exponent.kind != "number" or not exponent.value.is_Integer or first.text not in ("d", "∂"):
            return None
        order = int(exponent.value)
    if first.kind not in ("name", "call") or (split := _unglued(first.text, declared)) is None:
        return None
    digit, name = split
    if name:
        rest.insert(0, replace(first, text=name))
    elif first.order or len(first.args) > 1:
        return None
    elif first.args:
        rest.insert(0, Node("group", first.token, first.args))
    if len(rest) > 1 or any(factor.kind == "over" for factor in rest):
        return None
    return Numerator(first, int(digit or order), rest[0] if rest else None)


def denominator(cursor: Cursor, order: int, declared: Container[str]) -> list[Node] | None:
    """The variables of `dt^2` or `∂x ∂y`, one for each derivative. The cursor moves only if they are there."""
    start, first = cursor.index, cursor.token
    variables: list[Node] = []
    depth = 0
    while len(variables) < order:
        depth += _opened(cursor)
        if cursor.token.kind != "name" or (split := _unglued(cursor.token.text, declared)) is None or split[0]:
            break
        token, name, dots = cursor.advance(), split[1], 0
        if not name:
            depth -= _closed(cursor, depth)
            depth += _opened(cursor)
            if cursor.token.kind == "accent" and cursor.token.text[0] == ".":
                dots = len(cursor.advance().text)
                depth += _opened(cursor)
            if cursor.token.kind != "name":
                break
            name = cursor.advance().text
        depth -= _closed(cursor, depth)
        while cursor.token.kind in ("subscript", "prime"):
            suffix = cursor.advance()
            name, dots = (name, dots + len(suffix.text)) if suffix.kind == "prime" else (f"{name}_{suffix.text}", dots)
        name, more = undotted(name)
        if not (is_letter(name) or name in declared):
            break
        count = _exponent(cursor)
        if count == 1 and not variables and order > 1 and name[1:] == str(order) and name not in declared:
            name, count = name[0], order  # d2x/dt2
        variables += [Node("name", token, text=name, order=dots + more)] * count
        depth -= _closed(cursor, depth)
    if not variables or depth:
        cursor.move(start)
        return None
    if len(variables) != order:
        raise first.error(f"the orders above and below the bar differ ({order} and {len(variables)})")
    return variables


def refuse_near_miss(above: Sequence[Node], cursor: Cursor) -> None:
    """In \\frac{m dx}{dt} the two d would cancel without a word."""
    ahead = 0
    while cursor.peek(ahead).kind == "open":
        ahead += 1
    variable = cursor.peek(ahead + 1 + (cursor.peek(ahead + 1).text == "}" and ahead > 1))
    below = cursor.peek(ahead).text == "d" and variable.kind == "name"
    if below and any(node.text == "d" for factor in above for node in factor.walk()):
        raise cursor.token.error("ambiguous: write a derivative as d(...)/dt, or a product with *, as in d*t")


def is_differential(token: Token, declared: Container[str]) -> bool:
    return token.kind == "name" and _unglued(token.text, declared) is not None


def _unglued(name: str, declared: Container[str]) -> tuple[str, str] | None:
    """`d2x` as ("2", "x") and `d` as ("", "")."""
    if name in ("d", "∂"):
        return "", ""
    match = _GLUED.fullmatch(name)
    if match is None or name in declared or name.rstrip("0123456789_") in SPELLED_LETTERS:
        return None
    return match[1], match[2] or ""


def _opened(cursor: Cursor) -> int:
    count = 0
    while cursor.accept("open", "{") or cursor.accept("open", "("):
        count += 1
    return count


def _closed(cursor: Cursor, most: int) -> int:
    count = 0
    while count < most and (cursor.accept("close", "}") or cursor.accept("close", ")")):
        count += 1
    return count


def _exponent(cursor: Cursor) -> int:
    if cursor.ahead("^", "number"):
        token, length = cursor.peek(), 2
    elif cursor.ahead("^", "{", "number", "}"):
        token, length = cursor.peek(2), 4
    else:
        return 1
    cursor.move(cursor.index + length)
    return derivative_order(token.text, Node("number", token))


def derivative_order(text: str, place: Node) -> int:
    if not re.fullmatch("[0-9]{1,3}", text) or not 1 <= int(text) <= limits.DERIVATIVE_ORDER:
        raise place.error(f"the order of a derivative is a whole number, up to the limit of {limits.DERIVATIVE_ORDER}")
    return int(text)


def derivative(style: str, operand: Node, variables: Sequence[Node], place: Node) -> Node:
    """A derivative node. One of another becomes a single node, so that its whole order shows."""
    inner = operand.ungrouped()
    if inner.kind == "derivative" and inner.text == style:
        inner, variables = inner.args[0], [*inner.args[1:], *variables]
    derivative_order(str(len(variables)), place)
    return Node("derivative", place.token, (inner, *variables), style)
