"""Julia's macros: ModelingToolkit's declarations, @. and @view, and those that change no value."""

from dataclasses import replace
from typing import TYPE_CHECKING

from helmholtz.reading.programs.parsing import SEPARATORS
from helmholtz.reading.programs.syntax import Fault, Syntax, made, not_straight

if TYPE_CHECKING:
    from helmholtz.reading.programs.julia import JuliaParser

_TRANSPARENT = {"inbounds", "fastmath", "inline", "muladd", "time", "SVector", "SMatrix", "MVector", "kwdef", "with_kw"}
_TRANSPARENT |= {"named", "mtkbuild", "mtkcompile", "simd"}
_DECLARING = {"variables": "state", "parameters": "constant", "constants": "constant", "independent_variables": "time"}


def macro(parser: "JuliaParser") -> Syntax:
    line = parser.token.line
    name = "." if parser.advance().text == "@." else parser.name().text
    if name in _DECLARING:
        return _declarations(parser, _DECLARING[name])
    if name in ("show", "info", "debug", "printf", "assert"):
        parser.skipped(parser.index - 1, Fault(""), SEPARATORS)
        return made("nothing", line)
    if name not in (".", "view", "views", "unpack", *_TRANSPARENT):
        raise Fault(f"the macro @{name} is not read").at(line)
    is_whole = (
        name != "view"
        and not parser.in_row
        and parser.tokens[parser.index - 2 - (name != ".")].text in ("\n", ";", "", ".")
    )
    found = parser.statement() if is_whole or name == "unpack" else parser.assignment(has_commas=False)
    if name == "unpack" and found.kind == "assign":
        names = (n for n in found.args[0].walk() if n.kind == "name")
        return made("assign", line, made("fields", line, *names), found.args[1])
    return _dotted(found) if name == "." else viewed(found) if name.startswith("view") else found


def _declarations(parser: "JuliaParser", role: str) -> Syntax:
    """@variables x(t) = 1 v(t), on one line or between begin and end."""
    line, found, is_block = parser.token.line, [], parser.accept("begin")
    while not (parser.accept("end") if is_block else parser.at("", "end", *SEPARATORS)):
        if parser.accept(",", *SEPARATORS):
            continue
        with parser.inside(is_row=True):
            head = parser.applied()
            value = parser.expression() if parser.accept("=") else made("nothing", line)
        is_input = parser.accept("[") and any(
            n.text == "input" for row in parser.rows("]", parser.assignment) for x in row for n in x.walk()
        )
        name, nothing = head.args[0] if head.kind == "call" else head, made("nothing", line)
        if name.kind != "name":
            raise Fault("declare each variable by its own name, as in x(t)").at(line)
        own = "input" if is_input or (head.kind == "call" and role == "constant") else role
        own = "constant" if own == "state" and head.kind == "name" else own
        values = (value, nothing) if own == "constant" else (nothing, value)
        found.append(made("declare", line, name, made("tuple", line), *values, text=own))
    return made("block", line, *found)


def viewed(node: Syntax) -> Syntax:
    return replace(node, args=tuple(map(viewed, node.args)), text="view" if node.kind == "index" else node.text)


def _dotted(node: Syntax) -> Syntax:
    """As @. has it: every operation entry by entry, and every assignment in place."""
    if node.kind in ("loop", "branch"):
        raise not_straight(node.text, node.kind).at(node.line)
    is_marked = node.kind in ("operator", "update", "assign", "call") and not node.text.startswith(".")
    inner = node.args if node.kind == "index" else tuple(map(_dotted, node.args))
    return replace(node, args=inner, text=f".{node.text}" if is_marked else node.text)
