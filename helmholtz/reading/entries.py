"""The first pass over a problem's keys: checks the shape of each value and turns its mathematics into trees."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from sympy import Basic, Eq, MatrixBase, Rational, S, Symbol
from sympy.core.function import UndefinedFunction

from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.notation.from_sympy import Translator
from helmholtz.reading.notation.statements import parse
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import FUNCTIONS, POWERS, RESERVED

Table = list[tuple[Node, Any]]
_KNOWN = frozenset({*FUNCTIONS, *POWERS, *RESERVED})


@dataclass
class Listing:
    """The keys that a program states, with their mathematics in trees already."""

    keys: dict[str, Any]
    layout: tuple[str, ...] = ()  # the entries of a right-hand side's state, and then its further arguments
    is_divided: bool = False  # the masses in its equations are what it divides its forces by

    def shape(self) -> list[tuple[Any, ...]]:
        """Equal for equal equations."""
        return [(n.kind, n.text, n.order, len(n.args), str(n.value)) for e in self.keys["equations"] for n in e.walk()]


class Entries:
    """Reads values given as text, as Python numbers or as SymPy objects. `where` names the value in a refusal."""

    def __init__(self) -> None:
        self.translator = Translator()
        self.declared: set[str] = set()
        self.trees: list[Node] = []
        self.differentials = False  # dx is x', as in a line element
        self._length = 0

    def declare(self, names: Iterable[str]) -> None:
        """From here on these names are read whole. LaTeX needs their parts too, since it meets each part alone.

        The max of v_max is noted as _max, so that it hides no known function.
        """
        for name in names:
            self.declared.update([name], (f"_{part}" if part in _KNOWN else part for part in name.split("_")))

    def parsed(self, text: str, where: str) -> list[Node]:
        return parse(text, where, self.declared, self.differentials)

    def statements(self, value: object, where: str) -> list[Node]:
        if isinstance(value, str):
            self._length += len(value) + 1
            if self._length > limits.LENGTH:
                raise InputError(f"{where}: the problem is longer than the limit of {limits.LENGTH} characters")
            found = self.parsed(value, where)
        elif isinstance(value, Node):  # of a program
            found = [value]
        elif isinstance(value, UndefinedFunction):
            found = [self.translator.tree(Symbol(value.name), where)]
        elif isinstance(value, Mapping):  # as SymPy's `solve` returns it
            pairs = [[self.one(side, where) for side in pair] for pair in value.items()]
            return [Node("relation", pair[0].token, tuple(pair), value=["="]) for pair in pairs]
        elif isinstance(value, Basic):
            found = [self.translator.tree(part, where) for part in _components(value, where)]
        elif isinstance(value, bool) or not isinstance(value, Real | Decimal):
            raise InputError(f"{where}: expected text or a SymPy expression, not {_described(value)}")
        elif isinstance(value, Integral | Fraction):
            found = [self.translator.tree(Rational(int(value.numerator), int(value.denominator)), where)]
        elif value.is_finite() if isinstance(value, Decimal) else math.isfinite(value):
            found = parse(str(value), where)
        else:
            raise InputError(f"{where}: {value} is not a finite number")
        self.trees += found
        return found

    def one(self, value: object, where: str) -> Node:
        found = self.statements(value, where)
        if not found:
            raise InputError(f"{where}: the text is empty")
        if len(found) > 1:
            raise found[1].error("one expression is wanted here, and this starts a second")
        return found[0]

    def many(self, value: object, where: str) -> list[Node]:
        """A list, or one text that holds several."""
        if not is_list(value):
            return self.statements(value, where)
        found = []
        for index, item in enumerate(items(value), 1):
            if item is not S.true:  # an assumption that SymPy has already seen to hold
                found += self.statements(item, f"{where}, entry {index}")
        return found

    def fields(self, value: object, where: str) -> list[Node | Table]:
        """As `many`, but an entry may be a table of components."""
        if isinstance(value, Mapping):
            return [self.table(value, where)]
        if not is_list(value):
            return [*self.statements(value, where)]
        return [x for index, item in enumerate(items(value), 1) for x in self.fields(item, f"{where}, entry {index}")]

    def rows(self, value: object, where: str) -> list[list[Node]]:
        rows = value.tolist() if isinstance(value, MatrixBase) else value
        if not is_list(rows):
            raise InputError(f"{where}: expected a list of rows, not {_described(value)}")
        return [self.many(row, f"{where}, row {index}") for index, row in enumerate(items(rows), 1)]

    def table(self, value: object, where: str, read: Callable[[Any, str], Any] | None = None) -> Table:
        """A table of names, or texts such as "m = 2"."""
        if isinstance(value, Mapping):
            read = read or self.one
            return [(self.one(key, where), read(item, f"{where}, {_label(key)}")) for key, item in value.items()]
        if read is not None:
            raise InputError(f"{where}: expected a table, not {_described(value)}")
        found = self.many(value, where)
        for node in found:
            if node.kind != "relation" or node.value != ["="]:
                raise node.error("expected name = value")
        return [(node.args[0], node.args[1]) for node in found]

    def tables(self, value: object, where: str) -> Table:
        return self.table(value, where, self.table)

    def ranges(self, value: object, where: str) -> Table:
        return self.table(value, where, self.many)

    def pairs(self, value: object, where: str) -> list[tuple[Node, Node, Node]]:
        if not isinstance(value, Mapping):
            raise InputError(f'{where}: expected a table such as {{ "a,b" = "..." }}, not {_described(value)}')
        found = []
        for key, item in value.items():
            names = self.many(key, where)
            if len(names) != 2:
                raise InputError(f'{where}: the key {_label(key)} should be two names, as in "a,b"')
            found.append((names[0], names[1], self.one(item, f"{where}, {_label(key)}")))
        return found


def _components(value: Basic, where: str) -> list[Basic]:
    """An equation between matrices, such as Eq(M*q.diff(t, 2), forces), is one for each entry."""
    if not (isinstance(value, Eq) and all(isinstance(side, MatrixBase) for side in value.args)):
        return [value]
    if value.lhs.shape != value.rhs.shape:
        raise InputError(f"{where}: the two sides are matrices of different shapes")
    return [Eq(left, right, evaluate=False) for left, right in zip(items(value.lhs), items(value.rhs))]


def is_list(value: object) -> bool:
    if isinstance(value, str | bytes) or hasattr(value, "tocoo"):  # SciPy's sparse matrices have no length
        return False
    return isinstance(value, Sequence | MatrixBase) or getattr(value, "ndim", 0) > 0


def items(value: Any) -> list[Any]:
    if len(value) > limits.LENGTH:
        raise InputError(f"a list is longer than the limit of {limits.LENGTH} entries")
    return list(value)


def words(value: object) -> list[str]:
    """The names in a declaration that would otherwise be read as known functions."""
    texts = items(value) if is_list(value) else [value]
    return [word for text in texts if isinstance(text, str) for word in text.replace(",", " ").split()]


def whole(value: object, where: str, least: int, most: int) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 30:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{where}: expected a whole number from {least} to the limit of {most}")
    return int(value)


def flag(value: object, where: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{where}: expected true or false, without quotes")
    return value


def text(value: object, where: str, choices: Sequence[str] = ()) -> str:
    if not isinstance(value, str) or (choices and value not in choices):
        raise InputError(f"{where}: expected {' or '.join(map(repr, choices)) or 'text'}, not {_described(value)}")
    return value


def _label(key: object) -> str:
    return repr(str(key)[:40])


def _described(value: object) -> str:
    return _label(value) if isinstance(value, str) else f"a value of type {type(value).__name__}"
