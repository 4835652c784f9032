"""What each name is: the time, a coordinate, an arbitrary function or a constant. Decided over the whole problem."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from helmholtz.mechanics.conventions import SHORT_SIGNAL, SIGNAL
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import FIELD_EQUATION, FUNCTIONS, RESERVED, is_letter

_USUAL_FUNCTIONS = re.compile(r"[fFgGhHUVW](?![A-Za-z])")


class Derived(NamedTuple):
    """A name seen with a derivative, and the variable of that derivative if it is written."""

    node: Node
    variable: str
    order: int
    notation: str  # the primes and dots, or the style of a derivative node


@dataclass
class Survey:
    """How the names in some trees are used."""

    derived: list[Derived] = field(default_factory=list)
    clocks: list[Node] = field(default_factory=list)  # the s of each d/ds(...)
    outer: list[Node] = field(default_factory=list)  # derivatives of more than a name, such as d/dt(m x')
    alone: dict[str, Node] = field(default_factory=dict)  # names without arguments
    calls: list[Node] = field(default_factory=list)
    raised: set[int] = field(default_factory=set)  # the id of each base of a power
    evident: set[str] = field(default_factory=set)  # names that can only be functions
    _added: set[tuple[int, frozenset[str]]] = field(default_factory=set)  # sums and products, which may be shared

    @classmethod
    def of(cls, trees: Iterable[Node]) -> "Survey":
        survey = cls()
        for tree in list(trees):  # which keeps their ids valid
            survey.add(tree)
        return survey

    def add(self, node: Node, bound: frozenset[str] = frozenset()) -> None:
        if node.kind == "name":
            if node.text not in bound:
                self.alone.setdefault(node.text, node)
            if node.order:
                self.derived.append(Derived(node, "", node.order, node.marks))
            return
        if node.kind in ("sum", "product"):
            if (id(node), bound) in self._added:
                return
            self._added.add((id(node), bound))
        elif node.kind == "call":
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
            self.derived.append(Derived(node, variable, node.order, node.marks))

    def _derivative(self, node: Node, bound: frozenset[str]) -> None:
        operand, *variables = node.args
        by = variables[0]
        uniform = all(v.kind == "time" or v.bare == by.bare != "" for v in variables) and by.text not in bound
        if operand.kind == "call":
            self.evident.add(operand.text)
            if uniform and len(operand.args) == 1 and operand.args[0].bare and by.bare in ("", operand.args[0].bare):
                self.derived.append(Derived(operand, operand.args[0].bare, operand.order + len(variables), node.text))
        elif operand.kind == "name" and uniform:
            self.derived.append(Derived(operand, by.bare, operand.order + len(variables), node.text))
        else:
            self.outer.append(node)
            if node.text == "total" and by.bare:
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
                f"derivatives by {' and '.join(places)}: there is one independent variable, and {FIELD_EQUATION}. "
                "Name it with `time`, and list given functions in `functions`"
            )
        return next(iter(places), "t")

    def looks_applied(self, call: Node, time: str) -> bool:
        """With a lone variable in brackets. Nobody writes k*x as k(x), but m(x')^2 and k(x)^2 may be energies."""
        if call.args[0].bare == time and (SIGNAL.fullmatch(call.text) or self._is_short_signal(call.text)):
            return True
        doubtful = call.args[0].order or (id(call) in self.raised and call.args[0].bare != time)
        return is_letter(call.text) and (not doubtful or bool(_USUAL_FUNCTIONS.match(call.text)))

    def _is_short_signal(self, name: str) -> bool:
        """Unless it may be a product or a rate, as Fx(t) and xd(t) may beside x."""
        if not SHORT_SIGNAL.fullmatch(name) or name in self.alone or name[0] in self.alone:
            return False
        return {node.text for node in (*self.calls, *(d.node for d in self.derived))}.isdisjoint(name)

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
    unknowns: frozenset[str] = field(default=frozenset(), kw_only=True)  # among the constants

    def __post_init__(self) -> None:
        self.moving = {*self.coordinates, *self.velocities}
        self.variables = self.moving | {self.time}
        self.momenta = {f"p_{name}" for name in self.moving}
        self.applied = set(self.functions) | {call.text for call in self.survey.calls if self._is_function(call)}

    def _is_function(self, call: Node) -> bool:
        name = call.text
        if name in self.variables or name in self.constants or name in RESERVED:
            return False
        if name in self.survey.evident or (call.order and _USUAL_FUNCTIONS.match(name)):
            return True
        return self._has_variable(call)

    def _has_variable(self, call: Node) -> bool:
        return self.is_variable(call.args[0]) and self.survey.looks_applied(call, self.time)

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
            if delayed and inside.kind == "sum" and inside.args[0].bare == self.time:
                raise call.error(
                    f"{name} is a function of {self.time} alone: delays are not read. For a product, write *"
                )
            if len(call.args) > 1 or delayed or inside.kind == "number" or inside.bare:
                raise call.error(
                    f"{name} is a function of {self.time} alone: write {name}({self.time}), or * for a product. "
                    "Another independent variable goes in `time`, and starting values in `initial`"
                )
            return True
        if name in self.constants and not call.spaced and self._has_variable(call):
            raise call.error(
                f"{name} is listed as a constant, but is written as a function of {inside.text}. For a function, "
                f"list it in `functions`, and not in `parameters`; for a product, write {name}*..."
            )
        is_applied = not (call.spaced or call.exact or name in self.survey.alone or self._needs_brackets(name, inside))
        if name in self.unknowns and is_applied and self.varies(inside):
            raise call.error(
                f"the unknown {name} may be a function or a factor. For a function, list it as {name}(...) or in "
                f"`functions`; for a product, write {name}*(...)"
            )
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
        x = self.time if self.is_at_time(call) else "x"
        raise call.error(
            f"{name}(...) is not a known function{f' (did you mean {near[0]}?)' if near else ''}. "
            f'Write {name}*(...) for a product, or declare an arbitrary function: functions = ["{name}({x})"]'
        )

    def _needs_brackets(self, name: str, inside: Node) -> bool:
        """Whether a product would be written so: k(x - y) and g(1 - cos x), but not k(2x), f(1 - x) or g(x - y)."""
        if inside.kind not in ("sum", "derivative") and all(factor.kind != "over" for factor in inside.args):
            return False
        if not _USUAL_FUNCTIONS.match(name) or not self.varies(inside):
            return True
        return (name[0] in "gGhH" or name.endswith("0")) and not self.varies(inside.args[0])
