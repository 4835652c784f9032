"""Trees with vectors and matrices to trees of their components. A vector r stands for r_1, r_2, ..."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NoReturn, TypeAlias

from sympy import S

from helmholtz.reading.notation.tree import Node, Room
from helmholtz.reading.notation.vocabulary import FIELD_EQUATION

Rows = list[list[Node]]  # a vector is one column
Value: TypeAlias = Node | Rows
_LISTS = {"Matrix", "Vector", "array", "matrix", "vector"}
_PRODUCTS = {"dot": "·", "Dot": "·", "cross": "×", "Cross": "×"}
_AXIS = re.compile(r"([xyzijk])_hat|e(?:_hat)?_([xyz123])")
_DIRECTION = re.compile(r"[eu](?:_hat)?_(.+)")


class _NewVectorError(Exception):
    """A constant stands where only a vector can, so all must be read again."""


def has_vectors(node: Node) -> bool:
    nodes, seen = [node], set[int]()
    for part in (part for part in nodes if part.kind != "binder"):
        if part.vector or part.kind in ("tuple", "gradient"):
            return True
        if part.args and id(part) not in seen:
            seen.add(id(part))
            nodes += part.args
    return False


class Components:
    """Without bold letters or arrows, the `moving` names are vectors, and so is a constant where only one can stand.

    With them, the same letter in plain type is the length of the vector.
    """

    def __init__(self, trees: Sequence[Node], dimension: int | None, moving: Collection[str], time: str) -> None:
        self.dimension, self.moving, self.time = dimension, moving, time
        marked = [node.text for tree in trees for node in tree.walk() if node.vector]
        self.is_marked, self._room = bool(marked), Room()
        self._room.allow_for(trees)
        self._scaled: set[str] = set()  # constants taken for vectors, though they have a factor that may be one
        self._known: dict[int, tuple[Node, Value]] = {}  # by identity, with the node that keeps it valid
        self.vectors = {name for name in marked if "_hat" not in name} if marked else set(moving if dimension else ())

    def of(self, trees: Iterable[Node]) -> list[list[Node]]:
        """For each equation or expression, one for each component."""
        trees = list(trees)
        while True:
            self._known.clear()
            try:
                return [[self._room.measured(node) for node in self._statement(tree)] for tree in trees]
            except _NewVectorError:
                continue

    def doubts(self, trees: Iterable[Node]) -> dict[str, str]:
        """For constants that look like something else beside a vector coordinate: what they may be."""
        if not (own := sorted(self.vectors.intersection(self.moving))):
            return {}
        scalars = {x: f"the vector's component {own[0]}_{k + 1}" for k, x in enumerate("xyz")} | {
            "r": f"the length of the vector, |{own[0]}|"
        }
        scalars["x"] += " or the × of a cross product"
        vectors = {x: f"the axis \\hat {x}" for x in "ijk" if self.is_marked} | {"v": f"the velocity {own[0]}'"}
        direction = f"a scalar, where a vector must stand: give the force its direction, such as {own[0]}/|{own[0]}|"
        vectors |= dict.fromkeys(self._scaled, direction)
        names = {name for tree in trees for name in tree.names()} - {*self.moving, self.time}
        meant = {name: (vectors if name in self.vectors else scalars).get(name) for name in sorted(names)}
        return {name: text for name, text in meant.items() if text}

    def _statement(self, node: Node) -> list[Node]:
        if node.kind != "relation":
            return [value] if isinstance(value := self._value(node), Node) else _entries(value)
        sides = self._alike(node.args)
        return [
            replace(node, args=parts) for parts in zip(*([s] if isinstance(s, Node) else _entries(s) for s in sides))
        ]

    def _alike(self, nodes: Sequence[Node]) -> list[Value]:
        """The terms of a sum, or the sides of an equation."""
        values = list(map(self._value, nodes))
        if (shape := next((value for value in values if not isinstance(value, Node)), None)) is None:
            return values
        for k, (node, value) in enumerate(zip(nodes, values)):
            if isinstance(value, Node):
                is_zero = value.ungrouped().kind == "number" and value.ungrouped().value == 0
                values[k] = _each(lambda _, zero=value: zero, shape) if is_zero else self._needs_vector(node)
            elif (len(value), len(value[0])) != (len(shape), len(shape[0])):
                raise node.error("the sizes of these vectors or matrices differ")
        return values

    def _needs_vector(self, node: Node) -> NoReturn:
        inner = node.ungrouped()
        names = [f.text for f in (inner.args if inner.kind == "product" else [inner]) if f.kind in ("name", "call")]
        if self.dimension and not self.is_marked and len(names) == 1 and names[0] not in {*self.vectors, self.time}:
            self.vectors.add(names[0])
            if inner.kind == "product" and any(f.names() & {*self.moving} for f in inner.args if f.text != names[0]):
                self._scaled.add(names[0])
            raise _NewVectorError
        raise node.error(
            r"a scalar stands beside a vector; mark each vector, as in \vec B, or list its components: [0, 0, B]. "
            "If it is a number, the decimal mark is a point, not a comma"
        )

    def _value(self, node: Node) -> Value:
        if id(node) not in self._known:
            value: Value = getattr(self, f"_{node.kind}", self._on_scalars)(node)
            self._room.spend(node, 0 if isinstance(value, Node) else len(value) * len(value[0]))
            self._known[id(node)] = node, value
        return self._known[id(node)][1]

    def _on_scalars(self, node: Node) -> Node:
        return node if node.kind == "binder" else replace(node, args=tuple(map(self._scalar, node.args)))

    def _scalar(self, node: Node) -> Node:
        if not isinstance(value := self._value(node), Node):
            raise node.error(
                "a vector or a list cannot stand here; write |r| for a length. In a number, the decimal mark is a point"
            )
        return value

    def _name(self, node: Node) -> Value:
        direction = _DIRECTION.fullmatch(node.text) if node.vector or "_hat" in node.text else None
        stem = direction[1] if direction else node.text.replace("_hat", "", 1)
        if stem != node.text and stem in self.vectors and not node.order:
            along = self._column(replace(node, text=stem))
            return _each(lambda x: _product(x, Node("over", node.token, (_length(along),))), along)
        if self.dimension and (axis := _AXIS.fullmatch(node.text)) and (node.vector or "_hat" in node.text):
            place = "xyzijk123".index(axis[1] or axis[2]) % 3
            if not node.order and node.text not in self.moving:
                if place >= self.dimension:
                    raise node.error(f"there is no such axis in {self.dimension} dimension(s)")
                return [[_number(node, k == place)] for k in range(self.dimension)]
        if node.vector or (node.text in self.vectors and not self.is_marked):
            return self._column(node)
        if node.text not in self.vectors:
            return node
        length, by = _length(self._column(replace(node, order=0))), [Node("time", node.token)] * node.order
        return Node("derivative", node.token, (length, *by), "total") if by else length

    def _column(self, node: Node) -> Rows:
        if self.dimension is None:
            raise node.error(
                f"{node.text} is a vector: give the number of its components with `dimension` (--dimension 3)"
            )
        self._room.spend(node, self.dimension)
        return [[replace(node, text=f"{node.text}_{k + 1}", vector=False)] for k in range(self.dimension)]

    def _call(self, node: Node) -> Value:
        if node.text in _LISTS and len(node.args) == 1:
            return self._value(node.args[0])
        if node.text in _PRODUCTS and len(node.args) == 2:
            left, right = (self._vector(argument) for argument in node.args)
            return self._times(left, right, replace(node.args[1], sign=_PRODUCTS[node.text]), node.args[0])
        if node.text in ("norm", "Norm") and len(node.args) == 1:
            return _length(self._vector(node.args[0]))
        if self._is_product(node):
            return self._product(Node("product", node.token, tuple(node.factors())))
        values = map(self._value, node.args)
        arguments = tuple(x for value in values for x in ([value] if isinstance(value, Node) else _entries(value)))
        return self._name(replace(node, args=arguments))

    def _is_product(self, call: Node) -> bool:
        """k(r - s) and m(r'') are, and V(r) is a function."""
        if call.kind != "call" or len(call.args) > 1 or call.text in {*_LISTS, "norm", "Norm"} or call.args[0].bare:
            return False
        return not isinstance(self._value(call.args[0]), Node)

    def _vector(self, node: Node) -> Rows:
        return self._needs_vector(node) if isinstance(value := self._value(node), Node) else value

    def _tuple(self, node: Node) -> Rows:
        """Of entries, a column; of lists, a matrix with these rows."""
        rows = [[value] if isinstance(value, Node) else _entries(value) for value in map(self._value, node.args)]
        if len(set(map(len, rows))) > 1:
            raise node.error("the rows of this matrix differ in length")
        return rows

    def _group(self, node: Node) -> Value:
        if isinstance(value := self._value(node.args[0]), Node):
            return replace(node, args=(value,))
        is_row = node.token.text == "\\{" and node.args[0].kind == "tuple" and node.args[0].token.text == "["
        return [_entries(value)] if is_row else value

    def _sum(self, node: Node) -> Value:
        terms = self._alike(node.args)
        if scalars := [term for term in terms if isinstance(term, Node)]:
            return replace(node, args=tuple(scalars))
        arrays = [term for term in terms if not isinstance(term, Node)]
        return [[_sum(entries) for entries in zip(*rows)] for rows in zip(*arrays)]

    def _product(self, node: Node) -> Value:
        values = list(map(self._value, node.args))
        crossed = [k for k, f in enumerate(node.args) if k and f.sign == "×" and node.args[k - 1].kind != "number"]
        if sum(not isinstance(values[k], Node) for k in crossed) > 1:
            raise node.args[crossed[1]].error("ambiguous: put brackets around one of these cross products")
        if all(isinstance(value, Node) for value in values):
            if self.dimension == 3 and not self.is_marked and crossed and node.args[crossed[0]].bare:
                self._needs_vector(node.args[crossed[0]])
            return replace(node, args=tuple(value for value in values if isinstance(value, Node)))
        total = values[0]
        for before, factor, value in zip(node.args, node.args[1:], values[1:]):
            total = self._times(total, value, factor, before)
            self._room.spend(factor, 1 if isinstance(total, Node) else len(total) * len(total[0]))
        return total

    def _times(self, left: Value, right: Value, factor: Node, before: Node) -> Value:
        scalars = [node for node, value in ((before, left), (factor, right)) if isinstance(value, Node)]
        if factor.sign == "×" and len(scalars) == 1 and scalars[0].kind != "number":
            self._needs_vector(scalars[0])
        if isinstance(left, Node):
            return _product(left, right) if isinstance(right, Node) else _each(lambda x: _product(left, x), right)
        if isinstance(right, Node):
            return _each(lambda x: _product(x, right), left)
        if len(left[0]) == len(right) and factor.sign != "×":
            self._room.spend(factor, len(left) * len(right) * len(right[0]))
            product = [[_dot(row, column) for column in zip(*right)] for row in left]
            return product[0][0] if len(product) == len(product[0]) == 1 else product
        if len(left[0]) > 1 or len(right[0]) > 1 or len(left) != len(right):
            raise factor.error("the sizes of these vectors or matrices do not fit")
        a, b = _entries(left), _entries(right)
        if factor.sign == "·":
            return _dot(a, b)
        if factor.sign == "×" and len(a) == 3:
            minus = _number(factor, -1)
            return [[_sum([_product(a[k - 2], b[k - 1]), _product(minus, a[k - 1], b[k - 2])])] for k in range(3)]
        raise factor.error(
            "two vectors are multiplied by · or dot(a, b), or in three dimensions by × or cross(a, b); "
            "a matrix is given by its entries, as in K = [[2, 1], [1, 2]]"
        )

    def _power(self, node: Node) -> Value:
        if self._is_product(node.args[0]):
            return self._product(Node("product", node.token, tuple(node.factors())))
        base, exponent = self._value(node.args[0]), node.args[1].ungrouped()
        if isinstance(base, Node):
            return replace(node, args=(base, self._scalar(node.args[1])))
        if exponent.bare == "T":
            return [list(column) for column in zip(*base)]
        if exponent.kind == "number" and exponent.value == 2 and len(base[0]) == 1:
            return _dot(_entries(base), _entries(base))
        raise node.error("a vector or a matrix has no such power; write |r| for a length, and multiply out an inverse")

    def _function(self, node: Node) -> Node:
        if node.text != "Abs" or len(node.args) > 1:
            return self._on_scalars(node)
        if not isinstance(value := self._value(node.args[0]), Node):
            if min(len(value), len(value[0])) > 1:
                raise node.error("a matrix has no length; write out its determinant, and mark it alike everywhere")
            return _length(value)
        return value if value.text == "sqrt" else replace(node, args=(value,))  # ||r||

    def _derivative(self, node: Node) -> Value:
        def derived(operand: Node, by: Sequence[Node]) -> Node:
            plain = operand.ungrouped()
            is_moving = plain.text in self.moving or plain.text.rpartition("_")[0] in self.moving
            return replace(node, args=(plain if is_moving else operand, *by))

        operand, by = self._value(node.args[0]), list(map(self._value, node.args[1:]))
        if isinstance(operand, Node) and len(by) == 1 and not isinstance(by[0], Node):
            return _each(lambda x: derived(operand, [x]), by[0])
        variables = list(map(self._scalar, node.args[1:]))
        return (
            derived(operand, variables)
            if isinstance(operand, Node)
            else _each(lambda x: derived(x, variables), operand)
        )

    def _gradient(self, node: Node) -> Rows:
        if len(own := [x for x in self.moving if x in self.vectors]) != 1:
            cause = f"; {FIELD_EQUATION}" if node.args[0].ungrouped().bare in self.moving else ""
            raise node.error(
                f"a gradient needs exactly one vector coordinate, and `dimension`; write its components{cause}"
            )
        operand, position = self._scalar(node.args[0]), self._column(Node("name", node.token, text=own[0]))
        if operand.bare:
            operand = replace(operand, kind="call", args=tuple(_entries(position)))
        return _each(lambda x: Node("derivative", node.token, (operand, x), "partial"), position)


def _entries(rows: Rows) -> list[Node]:
    return [x for row in rows for x in row]


def _each(change: Callable[..., Node], rows: Rows) -> Rows:
    return [list(map(change, row)) for row in rows]


def _number(place: Node, value: int) -> Node:
    return Node("number", place.token, value=S(int(value)))


def _product(*factors: Node) -> Node:
    return Node("group", factors[0].token, (Node("product", factors[0].token, factors),))


def _sum(terms: Sequence[Node]) -> Node:
    return Node("group", terms[0].token, (Node("sum", terms[0].token, tuple(terms)),))


def _dot(a: Sequence[Node], b: Sequence[Node]) -> Node:
    return _sum([_product(x, y) for x, y in zip(a, b)])


def _length(vector: Rows) -> Node:
    return Node("function", vector[0][0].token, (_dot(_entries(vector), _entries(vector)),), "sqrt")
