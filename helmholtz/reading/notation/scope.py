"""What each name is: the time, a coordinate, an arbitrary function or a constant. Decided over the whole problem."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import FUNCTIONS, OPERATORS, RESERVED, SPELLED_LETTERS, is_letter

_USUAL_FUNCTIONS = re.compile(r"[fFgGhHUVW](?![A-Za-z])")
_USUAL_COORDINATE = re.compile(r"[A-Za-z]((?:[xyzqru]|theta|phi)(?:_?[0-9]+)?)")


class Derived(NamedTuple):
    """A name seen with a derivative, and the variable of that derivative if it is written."""

    node: Node
    variable: str
    order: int


@dataclass
class Survey:
    """How the names in some trees are used."""

    derived: list[Derived] = field(default_factory=list)
    clocks: list[Node] = field(default_factory=list)  # the s of each d/ds(...)
    alone: dict[str, Node] = field(default_factory=dict)  # names without arguments
    calls: list[Node] = field(default_factory=list)
    raised: set[int] = field(default_factory=set)  # the id of each base of a power
    evident: set[str] = field(default_factory=set)  # names that can only be functions

    def add(self, node: Node, bound: frozenset[str] = frozenset()) -> None:
        if node.kind == "name":
            if node.text not in bound:
                self.alone.setdefault(node.text, node)
            if node.order:
                self.derived.append(Derived(node, "", node.order))
            return
        if node.kind == "call":
            self._call(node, bound)
        elif node.kind == "derivative":
            self._derivative(node, bound)
        elif node.kind == "power":
            self.raised.add(id(node.args[0]))
        elif node.kind == "binder":
            bound |= bound_names(node)
        for argument in node.args:
            self.add(argument, bound)

    def _call(self, node: Node, bound: frozenset[str]) -> None:
        self.calls.append(node)
        variable = node.args[0].bare
        if node.exact or variable in bound or (len(node.args) > 1 and is_letter(node.text)):
            self.evident.add(node.text)
        if node.order and variable and len(node.args) == 1 and variable not in bound:
            self.evident.add(node.text)
            self.derived.append(Derived(node, variable, node.order))

    def _derivative(self, node: Node, bound: frozenset[str]) -> None:
        operand, *variables = node.args
        by = variables[0]
        uniform = all(v.kind == "time" or v.bare == by.bare != "" for v in variables) and by.text not in bound
        if operand.kind == "call":
            self.evident.add(operand.text)
            if uniform and len(operand.args) == 1 and operand.args[0].bare and by.bare in ("", operand.args[0].bare):
                self.derived.append(Derived(operand, operand.args[0].bare, operand.order + len(variables)))
        elif operand.kind == "name" and uniform:
            self.derived.append(Derived(operand, by.bare, operand.order + len(variables)))
        elif node.text == "total" and by.bare:
            self.clocks.append(by)

    def time(self, functions: Iterable[str], coordinates: Iterable[str]) -> str:
        """The variable of the highest derivatives, where it is written; otherwise t."""
        excluded = set(functions)
        derived = [d for d in self.derived if d.node.text not in excluded]
        moving = {d.node.text for d in derived} | set(coordinates)
        derived = [d for d in derived if d.variable not in moving]
        top = max((d.order for d in derived), default=0)
        leading = set(coordinates) or {d.node.text for d in derived if d.order == top}
        places = {d.variable: d.node for d in derived if d.variable and d.node.text in leading}
        places = places or {node.text: node for node in self.clocks if node.text not in moving}
        if len(places) > 1:
            raise [*places.values()][1].error(
                f"derivatives by {' and '.join(places)}: there is one independent variable. "
                "Name it with `time`, and list given functions in `functions`"
            )
        return next(iter(places), "t")

    def orders(self, time: str) -> dict[str, int]:
        """The highest time derivative of each name: first those with an acceleration, in order of appearance."""
        derived = [d for d in self.derived if d.variable in ("", time)]
        orders: dict[str, int] = {}
        for d in sorted(derived, key=lambda d: d.order < 2):
            orders[d.node.text] = max(d.order, orders.get(d.node.text, 0))
        return orders


def bound_names(binder: Node) -> frozenset[str]:
    if binder.text == "Subs":
        return frozenset(n.bare for variables in binder.args[1:2] for n in variables.walk() if n.bare)
    return frozenset(limit.args[0].bare for limit in binder.args[1:] if limit.kind == "tuple")


@dataclass
class Scope:
    time: str
    coordinates: list[str]
    velocities: list[str]  # quasi-velocities and controls
    constants: set[str]  # those that were declared
    functions: dict[str, Node | None]  # each with its declared application, if it has one
    survey: Survey

    def __post_init__(self) -> None:
        self.moving = {*self.coordinates, *self.velocities}
        self.variables = self.moving | {self.time}
        self.momenta = {f"p_{name}" for name in self.moving}
        self.applied = set(self.functions) | {call.text for call in self.survey.calls if self._is_function(call)}

    def _is_function(self, call: Node) -> bool:
        """Nobody writes the product k*x as k(x), so a letter with a lone variable in brackets is a function."""
        name = call.text
        if name in self.variables or name in self.constants or name in RESERVED:
            return False
        if name in self.survey.evident or (call.order and _USUAL_FUNCTIONS.match(name)):
            return True
        # ... but m(x')^2 and k(x)^2 may be energies.
        doubtful = call.args[0].order or (id(call) in self.survey.raised and not self.is_at_time(call))
        return (
            is_letter(name) and self.is_variable(call.args[0]) and (not doubtful or bool(_USUAL_FUNCTIONS.match(name)))
        )

    def is_variable(self, node: Node) -> bool:
        """A lone x, x' or x(t)."""
        return node.text in self.variables and (node.kind == "name" or (node.kind == "call" and self.is_at_time(node)))

    def is_at_time(self, call: Node) -> bool:
        return len(call.args) == 1 and call.args[0].bare == self.time

    def varies(self, node: Node, among: set[str] | None = None) -> bool:
        names = self.variables if among is None else among
        return any(n.kind in ("name", "call") and n.text in names for n in node.walk())

    def is_product(self, call: Node) -> bool:
        """Whether `k(...)` is k times the bracket, and not a function. Refuses where it could be either."""
        name, inside = call.text, call.args[0].ungrouped()
        if name in self.applied or (name in self.moving and self.is_at_time(call)):
            return False
        if name in self.moving:
            delayed = self.varies(inside, {self.time}) and not self.varies(inside, self.moving) and not call.spaced
            if len(call.args) > 1 or delayed or inside.kind == "number" or inside.bare:
                raise call.error(
                    f"{name} is a function of {self.time} alone: write {name}({self.time}), or * for a product. "
                    "Another independent variable goes in `time`, and starting values in `initial`"
                )
            return True
        if len(call.args) == 1 and not call.exact:
            if name in self.constants or name in (self.time, "pi") or (name in self.survey.alone and not call.order):
                return True
            if is_letter(name) and (call.spaced or self._needs_brackets(name, inside)):
                return True
        if name in self.constants or name == self.time:
            raise call.error(f"{name} is not a function here, so it takes no arguments")
        near = get_close_matches(name[:40], list(FUNCTIONS), 1) if len(name) > 2 else []
        if len(call.args) == 1 and is_letter(name) and (x := inside.bare) and x not in self.constants:
            raise call.error(
                f"{name}({x}) is not a known function. If {x} is the independent variable, say so with `time` "
                f'(--time {x}); otherwise write {name}*{x}, or declare functions = ["{name}({x})"]'
            )
        raise call.error(
            f"{name}(...) is not a known function{f' (did you mean {near[0]}?)' if near else ''}. "
            f'Write {name}*(...) for a product, or declare an arbitrary function: functions = ["{name}(x)"]'
        )

    def _needs_brackets(self, name: str, inside: Node) -> bool:
        """Whether a product would be written so: k(x - y) and g(1 - cos x), but not k(2x), f(1 - x) or g(x - y)."""
        if inside.kind not in ("sum", "derivative") and all(factor.kind != "over" for factor in inside.args):
            return False
        if not _USUAL_FUNCTIONS.match(name) or not self.varies(inside):
            return True
        return (name[0] in "gGhH" or name.endswith("0")) and not self.varies(inside.args[0])

    def check_constant(self, node: Node) -> None:
        """Refuses an undeclared name that may be a product, a derivative or a coordinate misspelt."""
        name = node.text
        if name in self.constants or node.exact:
            return
        if (meant := self._lookalike(name)) is not None:
            raise node.error(
                f"'{name}' is ambiguous: write {meant}, or list {name} in `parameters` if it is a constant"
            )

    def _lookalike(self, name: str) -> str | None:
        if len(name) == 1:
            return None
        if name.partition("_")[0] in OPERATORS:
            return "the function with its argument in brackets (log(x)/log(b) for another base)"
        for x in self.coordinates:
            if _plain(name) == _plain(x):
                return x
            if name.startswith(x):
                suffix = name[len(x) :]
                if suffix in ("dot", "ddot", "dotdot", "prime", f"_{self.time}", f"_{self.time * 2}", "_prime"):
                    return f"{x}' or {x}''"
        if name in SPELLED_LETTERS or name.rstrip("0123456789_") in SPELLED_LETTERS or len(name) > 24:
            return None
        for x in self.variables:
            head = name.removesuffix(x)
            if head != name and head.rstrip("0123456789") in OPERATORS:
                return f"{head.rstrip('0123456789')}(...) with brackets"
            if head != name and is_letter(head) and head[-1].isdigit():
                return f"{head}*{x}"
        return next(("*".join(parts) for parts in self._factorings(name, 1) if self._is_glued(parts)), None)

    def _is_glued(self, parts: list[str]) -> bool:
        """`kx` and `xy` are. So is `xk` if k is in use; otherwise, like `rs` or `xe`, it is a name."""
        if len(parts) < 2 or self.variables.isdisjoint(parts):
            return False
        last = max(index for index, part in enumerate(parts) if part in self.variables)
        return all(part in self.survey.alone for part in parts[last + 1 :]) and (
            len(parts) == 2 or not self.moving.isdisjoint(parts)
        )

    def _factorings(self, name: str, new: int, most: int = 4) -> Iterator[list[str]]:
        """The ways to cut `name` into `most` names or fewer, all in use but for `new` letters."""
        if not name:
            yield []
        for cut in range(1, len(name) + 1 if most else 0):
            head = name[:cut]
            used = head in self.variables or head in self.survey.alone
            if used or (new and head.isalpha() and is_letter(head)):
                yield from ([head, *rest] for rest in self._factorings(name[cut:], new - (not used), most - 1))

    def check_time(self) -> None:
        """In y'' = x*y with no t in sight, x is most likely the independent variable."""
        x = self.survey.alone.get("x")
        if x is None or x.exact or "x" in self.constants | self.variables or self.coordinates != ["y"]:
            return
        if self.time not in self.survey.alone and not any(d.node.dotted for d in self.survey.derived):
            raise x.error(
                "is x the independent variable? Then set `time` to x (--time x); else list it in `parameters`"
            )

    def check_coordinates(self, orders: dict[str, int]) -> None:
        """Refuses an undeclared coordinate that may be a product, as in mx'' = -kx."""
        names = set(self.survey.alone) | set(orders)
        for name, d in {d.node.text: d for d in reversed(self.survey.derived)}.items():
            if d.node.exact or name not in self.coordinates or is_letter(name):
                continue
            usual = _USUAL_COORDINATE.fullmatch(name)
            for tail in [name[cut:] for cut in range(1, min(len(name), 12)) if is_letter(name[:cut])]:
                if tail not in orders and not (usual and usual[1] == tail):
                    continue
                rivals = [n for n in names if n != name and tail in (n, n[1:]) and n not in self.constants]
                if any(orders.get(n, 0) < 2 or orders.get(name, 0) < 2 for n in rivals):
                    raise d.node.error(
                        f"'{name}' is ambiguous: write {name.removesuffix(tail)}*{tail}, "
                        f"or list {name} in `coordinates` if it is one"
                    )


def _plain(name: str) -> str:
    return name.replace("_", "").removeprefix("var")
