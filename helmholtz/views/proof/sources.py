"""The source of the checking functions that a script needs, and of nothing else."""

import ast
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

# In the order of a script: the mathematics first, and what a class inherits from before it.
MODULES = "mechanics fields invariants hierarchy brackets calculus exact elementary points motion"
WIDTH = 120


class Piece(NamedTuple):
    """A function, a constant, the head of a class, or a method."""

    text: str
    names: frozenset[str]  # that it defines
    needs: frozenset[str]  # a method is copied if both its class and its name are used
    uses: frozenset[str]


class Kit(NamedTuple):
    pieces: list[Piece]
    imports: dict[str, str]  # the module of each name; empty for a module itself

    @property
    def names(self) -> set[str]:
        return {name for piece in self.pieces for name in piece.names}


@cache
def kit() -> Kit:
    found = Kit([], {})
    for module in MODULES.split():
        source = files("helmholtz.views.proof.kit").joinpath(f"{module}.py").read_text(encoding="utf-8")
        for node in ast.parse(source).body[1:]:
            if not isinstance(node, ast.Import | ast.ImportFrom):
                found.pieces.extend(_pieces(node, source.splitlines()))
            elif not (origin := getattr(node, "module", "")).startswith("helmholtz"):
                found.imports.update({alias.name: origin for alias in node.names})
    return found


def _pieces(node: ast.stmt, lines: list[str]) -> Iterator[Piece]:
    def text(first: ast.stmt, last: ast.stmt) -> str:
        start = min(part.lineno for part in [first, *getattr(first, "decorator_list", ())])
        return "\n".join(lines[start - 1 : last.end_lineno])

    if isinstance(node, ast.ClassDef):
        own = frozenset([node.name])
        yield Piece(f"\n\n\n{text(node, node.body[0])}", own, frozenset(), uses_of(*node.bases))
        for method in (m for m in node.body if isinstance(m, ast.FunctionDef)):
            needs = frozenset([] if method.name.startswith("__") else [f".{method.name}"])
            yield Piece(f"\n\n{text(method, method)}", own, needs, uses_of(method))
    else:
        stored = (x.id for x in ast.walk(node) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store))
        names = frozenset([node.name] if isinstance(node, ast.FunctionDef) else stored)
        yield Piece(f"\n\n\n{text(node, node)}", names, frozenset(), uses_of(node))


def uses_of(*nodes: ast.AST) -> frozenset[str]:
    """Names, and attributes with a dot before them."""
    parts = [part for node in nodes for part in ast.walk(node)]
    names = (part.id for part in parts if isinstance(part, ast.Name))
    return frozenset([*names, *(f".{part.attr}" for part in parts if isinstance(part, ast.Attribute))])


def needed(uses: Iterable[str], from_sympy: Iterable[str]) -> tuple[str, str]:
    """The imports and the definitions. `from_sympy` are further entries of an import statement."""
    (pieces, imports), used = kit(), set(uses)
    while True:
        chosen = [piece for piece in pieces if piece.names & used and piece.needs <= used]
        if not (more := {name for piece in chosen for name in piece.uses} - used):
            break
        used |= more
    modules = defaultdict[str, set[str]](set, sympy=set(from_sympy))
    for name in used & imports.keys():
        modules[imports[name]].add(name)
    statements = [f"import {name}" for name in sorted(modules.pop("", ()))]
    statements += (_import(module, sorted(entries)) for module, entries in sorted(modules.items()))
    return "\n".join(statements), "".join(piece.text for piece in chosen).lstrip()


def _import(module: str, entries: list[str]) -> str:
    if len(line := f"from {module} import {', '.join(entries)}") <= WIDTH:
        return line
    return f"from {module} import (\n{textwrap.indent(textwrap.fill(', '.join(entries), WIDTH - 4), '    ')}\n)"
