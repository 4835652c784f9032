"""Vector calculus in Cartesian components: trees with ∇, □ and bold names become scalar trees with derivatives."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from sympy import S

from helmholtz.reading.fields.grammar import by_letters, letters
from helmholtz.reading.notation.tree import Node, Room, grouped, joined, negated

Tensor: TypeAlias = "Node | list[Tensor]"  # a gradient puts its index first


class Components:
    """`space` are the variables of ∇. The wave operator is □ = ∂_t^2 - ∇^2."""

    def __init__(self, time: str, space: Sequence[str], variables: Sequence[str]) -> None:
        self.time, self.space, self.variables = time, space, variables
        self._room = Room()

    def scalars(self, node: Node) -> list[Node]:
        """One for each component."""
        if not _holds_vectors(node):
            return [node]
        found = self(node)
        if _rank(found) > 1:
            raise node.error("this is a matrix; write an equation for each component")
        return list(map(self._room.measured, _entries(found)))

    def __call__(self, node: Node) -> Tensor:
        self._room.spend(node)
        if node.vector:
            return [self._component(node, k) for k in range(1, len(self._axes(node)) + 1)]
        if node.kind == "gradient":
            return self._operator(node, self(node.args[0]), [x.text for x in node.args[1:]] or self._axes(node))
        if node.kind == "product":
            return self._product(node)
        if node.kind == "call" and any(map(_is_position, node.args)):
            return self(replace(node, args=tuple(x for argument in node.args for x in self._written_out(argument))))
        parts = list(map(self, node.args))
        if not any(map(_rank, parts)):
            return replace(node, args=tuple(_entries(parts)))
        if node.kind in ("sum", "relation", "group"):
            return _alike(node, parts)
        if node.kind == "derivative" or node.text == "conj":
            return _each(parts[0], lambda entry: replace(node, args=(entry, *node.args[1:])))
        if node.kind == "function" and node.text == "Abs":
            squares = [_squared(replace(node, args=(entry,), sign="")) for entry in _entries(parts[0])]
            return Node("function", node.token, (joined("sum", squares),), "sqrt")
        if node.kind == "power" and _rank(parts[0]) == 1 and node.args[1].ungrouped().value == 2:
            return _sum([_squared(entry) for entry in _entries(parts[0])])
        raise node.error("a vector cannot stand here; write |v| for its length, or v·w for a product")

    def _axes(self, place: Node) -> Sequence[str]:
        if not self.space:
            raise place.error(
                "this needs the variables of space, which a Laplacian or a vector leaves open: give the `dimension` "
                "(--dimension 3), or name those of the field equation in `independent`"
            )
        if any(x in ("r", "rho", "theta", "phi", "varphi") for x in self.space):
            raise place.error(f"∇ is Cartesian here; in {', '.join(self.space)}, write each derivative out")
        return self.space

    def _written_out(self, argument: Node) -> list[Node]:
        """V(r, t) with a bold r is V(x, y, z, t)."""
        if not _is_position(argument):
            return [argument]
        return [Node("name", argument.token, text=x) for x in self._axes(argument)]

    def _component(self, node: Node, k: int) -> Node:
        """u_1, and for bold u_t, u_1_t."""
        stem, _, tail = node.text.rpartition("_")
        is_derived = stem and letters(tail, self.variables)
        return replace(node, text=f"{stem}_{k}_{tail}" if is_derived else f"{node.text}_{k}", vector=False, sign="")

    def _operator(self, node: Node, operand: Tensor, axes: Sequence[str]) -> Tensor:
        def slope(tensor: Tensor, *by: str) -> Tensor:
            return _each(tensor, lambda entry: by_letters(entry, by, replace(node, sign="")))

        if node.text == "grad":
            return [slope(operand, x) for x in axes]
        if node.text in ("laplacian", "box"):
            laplacian = _total([slope(operand, x, x) for x in axes])
            is_wave = node.text == "box"
            return _total([slope(operand, self.time, self.time), _each(laplacian, negated)]) if is_wave else laplacian
        if not isinstance(operand, list) or len(operand) != len(axes):
            raise node.error("this operator takes a vector; write its name in bold, or with an arrow")
        if node.text == "div":
            return _total([slope(part, x) for part, x in zip(operand, axes)])
        return _crossed(node, lambda j, k: slope(operand[k], axes[j]), len(axes))

    def _product(self, node: Node) -> Tensor:
        scalars: list[Node] = []
        tensor: list[Tensor] | None = None
        was_of_vectors = False  # the factor before is a scalar that came of vectors, as a curl does in a plane
        for factor in node.args:
            value = self(factor)
            is_of_vectors = isinstance(value, Node) and _holds_vectors(factor)
            if factor.sign == "×" and (was_of_vectors if isinstance(value, list) else is_of_vectors and tensor):
                raise factor.error(
                    "this cross product has a scalar on one side, as a·b is, and a curl in a plane. Put brackets "
                    "around a cross product, write the components out, or write * for a multiple"
                )
            if isinstance(value, list) and tensor is not None:
                value, tensor = _multiplied(factor, tensor, value), None
            if isinstance(value, list):
                tensor = value
            else:
                scalars.append(value)
            was_of_vectors = isinstance(value, Node) and _holds_vectors(factor)
        if tensor is None:
            return replace(node, args=tuple(scalars))
        return _each(tensor, lambda entry: Node("product", node.token, (*scalars, grouped(entry))))


def _multiplied(place: Node, left: list[Tensor], right: list[Tensor]) -> Tensor:
    if not place.sign or _rank(left) > 1 or len(left) != len(right):
        raise place.error("ambiguous product of vectors; write · or × between two of one dimension")

    def times(j: int, k: int) -> Tensor:
        (first,) = _entries(left[j])
        return _each(right[k], lambda entry: Node("product", place.token, (grouped(first), grouped(entry))))

    return _total([times(k, k) for k in range(len(left))]) if place.sign == "·" else _crossed(place, times, len(left))


def _crossed(place: Node, term: Callable[[int, int], Tensor], size: int) -> Tensor:
    """In a plane it is a scalar."""
    if size not in (2, 3):
        raise place.error("a curl or a cross product needs two or three dimensions")
    entries = [
        _total([term(j, k), _each(term(k, j), negated)]) for j, k in ([(1, 2), (2, 0)] if size == 3 else []) + [(0, 1)]
    ]
    return entries if size == 3 else entries[0]


def _alike(node: Node, parts: Sequence[Tensor]) -> Tensor:
    """A sum or an equation, entry by entry. A 0 stands for a zero vector."""
    sizes = {len(part) for part in parts if isinstance(part, list)}
    if not sizes:
        return replace(node, args=tuple(_entries(list(parts))), sign="")
    if len(sizes) > 1 or any(isinstance(part, Node) and part.ungrouped().value != 0 for part in parts):
        raise node.error("a vector and a scalar are added here; write each vector's name in bold, or with an arrow")
    return [_alike(node, [part[k] if isinstance(part, list) else part for part in parts]) for k in range(min(sizes))]


def _holds_vectors(node: Node) -> bool:
    return any(n.vector or n.kind == "gradient" for n in node.walk())


def _is_position(node: Node) -> bool:
    return node.vector and node.text in ("r", "x") and not node.order


def _total(terms: Sequence[Tensor]) -> Tensor:
    return _each(_alike(Node("sum", _entries(terms[0])[0].token), terms), grouped)


def _each(tensor: Tensor, change: Callable[[Node], Node]) -> Tensor:
    return [_each(part, change) for part in tensor] if isinstance(tensor, list) else change(tensor)


def _entries(tensor: Tensor) -> list[Node]:
    return [entry for part in tensor for entry in _entries(part)] if isinstance(tensor, list) else [tensor]


def _rank(tensor: Tensor) -> int:
    return 1 + _rank(tensor[0]) if isinstance(tensor, list) else 0


def _sum(terms: list[Node]) -> Node:
    return grouped(joined("sum", terms))


def _squared(node: Node) -> Node:
    return Node("power", node.token, (grouped(node), Node("number", node.token, value=S(2))))
