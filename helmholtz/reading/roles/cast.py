"""What is known of the names in a problem before its statements have their roles."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from helmholtz.reading.notation.definitions import Definition
from helmholtz.reading.notation.scope import Survey
from helmholtz.reading.notation.tree import Node

Declared = Mapping[str, Mapping[str, Node]]  # by key
LAGRANGIAN = re.compile(r"L(?:_cal|_?\d|_c|ag(?:r|rangian)?)?|lag(?:r|rangian)?")
KINETIC, POTENTIAL = ("T", "K", "KE", "E_k", "Ek", "E_kin", "Ekin"), ("V", "U", "PE", "E_p", "Ep", "E_pot", "Epot")


class Cast:
    """`energies` were given as the Lagrangian. The `others`, and the `values`, only tell which names are in use."""

    def __init__(
        self,
        statements: Sequence[Node],
        energies: Sequence[Node],
        others: Sequence[Node],
        values: Sequence[Node],
        declared: Declared,
    ) -> None:
        self.declared, self.statements = declared, statements
        self._orders: dict[int, tuple[Node, int]] = {}  # by identity, with the node that keeps it valid
        everything = [node for node in (*statements, *energies, *others) if not is_at_an_instant(node)]
        survey = self.survey = Survey.of(everything)
        self.time = next(iter(declared["time"]), "") or survey.time(declared["functions"], declared["coordinates"])
        self.orders = {x: k for x, k in survey.orders(self.time).items() if x not in declared["functions"]}
        for node in survey.outer:  # d/dt(m x') holds x''
            for x, k in Survey.of(node.args[:1]).orders(self.time).items():
                if x in self.orders:
                    self.orders[x] = max(self.orders[x], k + self._by_time(node))
        self.moving = {*self.orders, *declared["coordinates"], *declared["velocities"], *declared["controls"]}
        self.uses = Counter(name for node in (*everything, *values) for name in node.names())
        self.is_variational = bool(energies) or self._holds_a_lagrangian()
        self.momenta = {} if self.is_variational else self._nonlinear_momenta()
        self.orders |= {x: 2 for moved in self.momenta.values() for x in moved}
        self.definitions: dict[str, Definition] = {}  # so far
        self.written = {id(node.token.source) for node in statements if node.kind == "relation"}  # texts with an =

    def order(self, node: Node) -> int:
        """The highest derivative of a coordinate. A quasi-velocity counts as a first one."""
        if not node.args:
            return self._own_order(node)
        if id(node) not in self._orders:
            self._orders[id(node)] = node, self._order(node)
        return self._orders[id(node)][1]

    def _order(self, node: Node) -> int:
        if node.kind == "derivative":
            return self.order(node.args[0]) + (self._by_time(node) if node.args[0].names() & self.moving else 0)
        return max(self._own_order(node), *map(self.order, node.args))

    def _by_time(self, derivative: Node) -> int:
        return sum(by.kind == "time" or by.bare == self.time for by in derivative.args[1:])

    def _own_order(self, node: Node) -> int:
        if node.text not in self.moving:
            return 0
        return node.order + (node.text in self.declared["velocities"] or node.text in self.declared["controls"])

    def is_variable(self, name: str) -> bool:
        return name in self.moving or name == self.time

    def is_declared(self, name: str) -> bool:
        return any(name in names for names in self.declared.values())

    def is_spare(self, node: Node) -> bool:
        """A name, perhaps with arguments, that stands nowhere else."""
        is_name = node.kind in ("name", "call") and not node.order and not self.is_variable(node.text)
        is_head = all(argument.kind == "name" for argument in node.args)
        return is_name and is_head and self.uses[node.text] == 1 and not self.is_declared(node.text)

    def is_nonlinear(self, node: Node) -> bool:
        """In the velocities, or in the names that stand for them."""

        def moves(part: Node) -> bool:
            return self.order(part) > 0 or not self._speeds.isdisjoint(part.names())

        return any(
            (part.kind == "power" and moves(part)) or sum(map(moves, part.args)) > 1
            for part in node.walk()
            if part.kind in ("power", "product")
        )

    def is_second_law(self, name: str, right: Node) -> bool:
        """The F = m a beside a = x'' and another F = ..., which is the one that defines F."""
        return self._heads[name] > 1 and not right.names().isdisjoint(self._accelerations)

    @cached_property
    def _heads(self) -> Counter[str]:
        return Counter(s.args[0].bare for s in self.statements if s.kind == "relation" and s.args[0].bare)

    @cached_property
    def _accelerations(self) -> set[str]:
        """The a of a = x'', or of a = v'."""
        named = (s.args for s in self.statements if s.kind == "relation" and s.args[0].bare not in self.moving)
        rates = ((left.bare, right) for left, right, *_ in named if self.order(right))
        return {name for name, right in rates if self.order(right) > 1 or right.names() & self._heads.keys()}

    def given_functions(self) -> list[Node]:
        """The l(t) beside a plain θ, if the equations are just enough for the names that are written without (t)."""
        plain = self.orders.keys() & self.survey.alone.keys()
        lefts = {s.args[0].text for s in self.statements if s.kind == "relation" and not self.order(s.args[0])}
        calls = {c.text: c for c in self.survey.calls if c.text in self.orders and c.text not in {*plain, *lefts}}
        moved = [s for s in self.statements if self.order(s) and not is_at_an_instant(s)]
        count = sum(len(s.args) - 1 if s.kind == "relation" else 1 for s in moved)
        is_open = not (self.is_variational or self.declared["coordinates"] or self.declared["velocities"])
        return list(calls.values()) if is_open and count == len(plain) and not any(s.exact for s in moved) else []

    @cached_property
    def _speeds(self) -> set[str]:
        named = (s.args for s in self.statements if s.kind == "relation" and s.args[0].text not in self.moving)
        return {sides[0].text for sides in named if self.order(sides[1])}

    def _nonlinear_momenta(self) -> dict[str, list[str]]:
        """The p of p' = F and p = γ m v, with the coordinates to which it gives an acceleration."""
        if max(self.orders.values(), default=0) > 1:
            return {}
        named = {s.args[0].bare: s.args[1] for s in self.statements if s.kind == "relation" and s.args[0].bare}
        found = {}
        for p in named.keys() & self.orders.keys():
            names = [p]
            for name in names:  # the list grows
                names += [x for x in named[name].names() if x in named and x not in self.moving and x not in names]
            if any(self.is_nonlinear(named[name]) for name in names):
                found[p] = [x for x in Survey.of(named[name] for name in names).orders(self.time) if x in self.orders]
        return {p: moved for p, moved in found.items() if moved and found.keys().isdisjoint(moved)}

    @cached_property
    def accelerated_l(self) -> Node | None:
        """L = ..., if that alone holds accelerations. Its L is a Lagrangian of higher order, or a constant torque."""
        found = [node for node in self.statements if self.order(node) > 1]
        if len(found) != 1 or (node := found[0]).kind != "relation" or node.value != ["="]:
            return None
        return node if LAGRANGIAN.fullmatch(node.args[0].text) and self.is_spare(node.args[0]) else None

    def _is_nonlinear_in_accelerations(self, node: Node) -> bool:
        return any(
            sum(self.order(argument) > 1 for argument in part.args) > (1 if part.kind == "product" else 0)
            for part in node.walk()
            if part.kind in ("power", "function", "product")
        )

    def _holds_a_lagrangian(self) -> bool:
        """An L or a T that is more than linear in the highest derivatives, as the T of T = m v' is not."""
        if any(self.order(node) > 1 for node in self.statements):
            return self.accelerated_l is not None and self._is_nonlinear_in_accelerations(self.accelerated_l)
        named = {node.args[0].text: node.args[1] for node in self.statements if node.kind == "relation"}
        wholes = [x for x in named if (LAGRANGIAN.fullmatch(x) or x in KINETIC) and x not in self.moving]
        parts = {*wholes, *(name for whole in wholes for name in named[whole].names() if name in named)}
        return any(self.is_nonlinear(named[name]) for name in parts)


def is_instant(call: Node) -> bool:
    return len(call.args) == 1 and (
        call.args[0].kind == "number" or call.args[0].bare in ("t_0", "t0", "t_1", "t_f", "pi")
    )


def is_at_an_instant(node: Node) -> bool:
    return node.kind == "relation" and node.args[0].kind == "call" and is_instant(node.args[0])
