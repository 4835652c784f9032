"""The keys that hold geometry: symmetries, frames, and a candidate for a structure."""

from typing import Any

from sympy import Expr, S, Symbol

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import AUTO, Candidate, components_of, direction
from helmholtz.reading.entries import Table
from helmholtz.reading.evaluator import Evaluator
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.outline import named_side


def symmetry_of(read: Evaluator, entry: Node | Table, sections: set[str]) -> Expr:
    """A name, "auto", or a vector field: a table of components, or a sum such as x*partial_y - y*partial_x."""
    moving, constants = read.scope.moving, read.meaning.constants
    if isinstance(entry, Node) and entry.kind in ("name", "call") and not entry.text.startswith("partial_"):
        return AUTO if entry.text == AUTO.name else read.symbol(entry, moving | sections, "a coordinate")
    directions, known = {direction(Symbol(x)).name for x in moving}, set(constants)
    if isinstance(entry, Node):
        field = read.meaning(entry)
    else:
        table = read.table(entry, moving, "a coordinate", read.meaning)
        field = sum((c * direction(x) for x, c in table.items()), S.Zero)
    for name in [name for name in constants if name not in known]:
        if name not in directions and name not in read.declared["parameters"]:
            raise InputError(f"{read.where('symmetry')}: {name} is no constant, nor `partial_` and a coordinate")
        del constants[name]
    parts = components_of(field)
    rest = field - sum((c * direction(x) for x, c in parts.items() if x.is_Symbol), S.Zero)
    if rest.expand() != 0 or field == 0:
        raise InputError(f"{read.where('symmetry')}: expected a name, or a field such as x*partial_y - y*partial_x")
    return field


def fields_of(read: Evaluator, table: Table) -> dict[Symbol, dict[Symbol, Expr]]:
    return read.table(table, None, "", lambda row: read.table(row, read.scope.moving, "a coordinate", read.meaning))


def candidate_of(read: Evaluator, trees: dict[str, Any] | None, names: set[str]) -> Candidate | None:
    if trees is None:
        return None
    parts: dict[str, Any] = {
        key: read.pairs(tree, names, "a coordinate or a momentum")
        if isinstance(tree, list)
        else read.up_to(read.meaning.highest_order - 1, named_side(tree), "a candidate")
        for key, tree in trees.items()
    }
    return Candidate(**parts)
