"""From the trees of an outline to symbols, tables and assumptions: what the reading of every key is made of."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from sympy import Expr, Rel, S, Symbol
from sympy.core.relational import Relational

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Pairs
from helmholtz.reading import entries, limits
from helmholtz.reading.entries import Table
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.meaning import Meaning
from helmholtz.reading.notation.scope import Scope
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.outline import Given
from helmholtz.words import dotted, undotted

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


class Evaluator:
    given: Given
    where: Callable[[str], str]  # the place of a key, for a message
    declared: dict[str, dict[str, Node]]
    trees: dict[str, Any]
    originals: dict[str, Any]  # the user's SymPy objects
    scope: Scope
    meaning: Meaning

    def state(self) -> set[str]:
        return self.scope.variables | {dotted(name, 1) for name in self.scope.coordinates}

    def symbol(self, node: Node, allowed: Collection[str] | None, what: str) -> Symbol:
        """The symbol that a key names: x, x', x_dot, x(t) or its derivative."""
        inner, order = (node.args[0], len(node.args) - 1) if node.kind == "derivative" else (node, 0)
        if inner.kind != "name" and not (inner.kind == "call" and self.scope.is_at_time(inner)):
            raise node.error("expected a name")
        order += inner.order
        name = dotted(inner.text, order)
        if allowed is not None and name not in allowed:
            raise node.error(f"{name} is not {what}; here there are: {', '.join(sorted(allowed)[:30]) or 'none'}")
        return Symbol(name)

    def table(
        self, table: Table, allowed: Collection[str] | None, what: str, read: Callable[[Any], Any], merged: bool = False
    ) -> dict[Symbol, Any]:
        found: dict[Symbol, Any] = {}
        for key, item in table:
            symbol = self.symbol(key, allowed, what)
            if symbol in found and not merged:
                raise key.error(f"{symbol} is given twice")
            found[symbol] = read(item)
        return found

    def pairs(self, table: list[tuple[Node, Node, Node]], allowed: Collection[str], what: str) -> Pairs:
        found: dict[tuple[Symbol, Symbol], Expr] = {}
        for first, second, item in table:
            a, b = self.symbol(first, allowed, what), self.symbol(second, allowed, what)
            if a == b or (a, b) in found or (b, a) in found:
                raise first.error("the table is antisymmetric: give each pair of different names once, in one order")
            found[a, b] = self.up_to(1, item, "a component")
        return found

    def constant(self, node: Node) -> Expr:
        value = None if self.scope.varies(node) else self.meaning(node)
        if value is None or any(undotted(s.name)[0] in self.scope.variables for s in value.free_symbols):
            raise node.error("expected a number, or an expression in the constants")
        if arithmetic.sizes(value, S.Zero)[0] > limits.VALUE_NODES:
            raise node.error(f"a value is too large: the limit is {limits.VALUE_NODES} operations")
        return value

    def _order(self, value: Expr) -> int:
        """The highest derivative in `value`. A quasi-velocity counts as a first derivative."""
        names = (undotted(symbol.name) for symbol in symbols_of(value))
        return max((n + (x in self.scope.velocities) for x, n in names if x in self.scope.moving), default=0)

    def up_to(self, order: int, node: Node, what: str) -> Expr:
        value = self.meaning(node)
        if self._order(value) > order:
            raise node.error(f"{what} cannot hold a derivative of order {order + 1}")
        return value

    def labels(self) -> dict[str, Any]:
        return {key: entries.text(*self.given[key][-1]) for key in ("title", "source") if key in self.given}

    def inequalities(self) -> list[Relational]:
        return [relation for node in self.trees["assume"] for relation in self._inequalities(node)]

    def _inequalities(self, node: Node) -> Iterator[Relational]:
        if node.kind != "relation" or "=" in node.value:
            raise node.error("an assumption is an inequality, such as m > 0; a constant's value goes in `values`")
        sides = [self.up_to(1, side, "an assumption") for side in node.args]
        for left, sign, right in zip(sides, node.value, sides[1:]):
            yield from _relation(left, sign, right, node.error("this assumption does not hold"))

    def _signs(self) -> Iterator[Relational]:
        """What the user's SymPy symbols and functions assume of themselves, as in Symbol("m", positive=True)."""
        for name, original in self.originals.items():
            facts = original.assumptions0 if isinstance(original, Expr) else original.default_assumptions
            if facts.get("imaginary") or facts.get("commutative") is False:
                raise InputError(f"{name} must be a real number")
            sign = next((sign for fact, sign in _SIGNS.items() if facts.get(fact)), None)
            known = name in self.meaning.constants or undotted(name)[0] in self.scope.variables
            value = self.meaning.functions.get(name, Symbol(name) if known else None)
            if sign is not None and value is not None:
                yield from _relation(
                    self.meaning.values.get(value, value),
                    sign,
                    S.Zero,
                    InputError(f"{name} {sign} 0 is assumed, but its value says otherwise"),
                )


def _relation(left: Expr, sign: str, right: Expr, failure: InputError) -> Iterator[Relational]:
    """The relation, unless it is between numbers: then it is checked."""
    difference = left - right
    if not difference.is_number:
        yield Rel(left, right, sign, evaluate=False)
    elif not difference.is_comparable or Rel(difference, 0, sign) is not S.true:
        raise failure
