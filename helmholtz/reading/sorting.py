"""What stands beside pasted equations: labels, definitions, inequalities, initial conditions and a Lagrangian."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sympy import S

from helmholtz.errors import InputError
from helmholtz.reading.entries import Table
from helmholtz.reading.notation.definitions import Definition, Expansion
from helmholtz.reading.notation.scope import Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vectors import has_vectors
from helmholtz.reading.notation.vocabulary import is_letter

Declared = Mapping[str, Mapping[str, Node]]  # by key
_LABEL = re.compile(
    r"(?i:(?:[a-z]{2}\w*)?(?:odes?|eqn?s?|equations?|eoms?)|de|dgl|edo|sys|system|expr|ans|res|lhs|el)_?\w?\d*|e\d+"
)
_LAGRANGIAN = re.compile(r"L(?:_cal|_?\d|_c|ag(?:r|rangian)?)?|lag(?:r|rangian)?")
_KINETIC, _POTENTIAL = ("T", "K", "KE", "E_k", "E_kin"), ("V", "U", "PE", "E_p", "E_pot")
_CONSTANT = ("const", "Const", "constant", "konst", "cte")
_SPELLED_RATE = re.compile(r"(.+?)(?:_?(d?dot|dotdot))")


def unlabelled(node: Node) -> Node:
    return node.args[1] if node.kind == "relation" and node.text == ":=" else node


def is_energy(head: Node) -> bool:
    return bool(_LAGRANGIAN.fullmatch(head.text)) or head.text in (*_KINETIC, *_POTENTIAL)


def with_rates(statements: Sequence[Node], declared: Declared) -> list[Node]:
    """xdot and xddot as derivatives: if x has others, or if nothing has any. Otherwise mdot is a constant."""
    nodes = [node for statement in statements for node in statement.walk()]
    derived = {node.text for node in nodes if node.order} | {n.args[0].text for n in nodes if n.kind == "derivative"}
    spelled = {node.text: m for node in nodes if node.bare and (m := _SPELLED_RATE.fullmatch(node.text))}
    taken = {name for names in declared.values() for name in names}
    moving = {*declared["coordinates"], *(derived or (m[1] for m in spelled.values() if m[2] != "dot"))}
    moving = moving or {m[1] for m in spelled.values()}

    def change(node: Node) -> Node:
        if node.exact or not (m := spelled.get(node.bare)) or node.text in taken or m[1] not in moving:
            return node
        return replace(node, text=m[1], order=1 + (m[2] != "dot"), dotted=True)

    return [statement.mapped(change) for statement in statements] if spelled else list(statements)


class Sorting:
    """Sorts the statements of `equations` and `lagrangian`. Those of `others` only tell which names are in use."""

    def __init__(
        self,
        statements: Sequence[Node],
        energies: Sequence[Node],
        others: Sequence[Node],
        values: Table,
        declared: Declared,
    ) -> None:
        self.declared = declared
        self.equations: list[Node] = []
        self.lagrangian: list[Node] = []
        self.assume: list[Node] = []
        self.initial: Table = []
        self.values: Table = []  # of constants; those that were given come last, and win
        self.warnings: list[str] = []
        self._definitions: dict[str, Definition] = {}
        statements, energies = (list(map(_with_plain_energy, nodes)) for nodes in (statements, energies))
        starts = [node for node in statements if _is_at_an_instant(node)]
        everything = [node for node in (*statements, *energies, *others) if not any(node is s for s in starts)]
        survey = self._survey = Survey()
        for node in everything:
            survey.add(node)
        self.time = next(iter(declared["time"]), "") or survey.time(declared["functions"], declared["coordinates"])
        self.orders = {x: k for x, k in survey.orders(self.time).items() if x not in declared["functions"]}
        self.moving = {*self.orders, *declared["coordinates"], *declared["velocities"], *declared["controls"]}
        self._uses = Counter(name for node in (*everything, *(body for _, body in values)) for name in node.names())
        self._is_variational = bool(energies) or self._holds_a_lagrangian(statements)
        self.equations = list(self._sorted(statements))
        self.lagrangian = self._lagrangian(list(self._sorted(energies)))
        self._define_accelerations()
        self._set_apart(values)

    def expansion(self) -> Expansion:
        """Of the definitions that are more than values of constants."""
        return Expansion(self._definitions, self.time)

    def defined(self) -> list[Node]:
        return [definition.head for definition in self._definitions.values()]

    def functions_of_definitions(self) -> dict[str, Node]:
        """The V of V(r), which would look like a factor once r is put in."""
        taken = {*self.moving, self.time, *self._definitions, *self.declared["parameters"], *self._survey.alone}
        taken |= {key.text for key, _ in self.values}
        calls = (c for c in self._survey.calls if c.args[0].bare in self._definitions and not c.spaced)
        return {c.text: Node("name", c.token, text=c.text) for c in calls if is_letter(c.text) and c.text not in taken}

    def _sorted(self, statements: Sequence[Node]) -> Iterator[Node]:
        """The equations among them. The rest is put where it belongs."""
        for k, node in enumerate(statements):
            later = next((other for other in statements[k : k + 20] if not other.bare), node)
            if later.kind == "relation" and "=" not in later.value and self._order(later) < 2:  # k, m > 0
                self.assume.append(node if node is later else replace(later, args=(node, *later.args[1:])))
            elif self._says_nothing(later):
                continue
            elif node.kind != "relation" or set(node.value) != {"="}:
                yield node
            elif not self._is_initial(node):
                yield from self._without_names(node)

    def _says_nothing(self, node: Node) -> bool:
        """k = const, x = x(t), and r = |r| for a bold r."""
        if node.kind != "relation" or set(node.value) != {"="} or not all(side.bare for side in node.args[:-1]):
            return False
        names, right = {side.text for side in node.args[:-1]}, node.args[-1]
        if right.kind == "function" and right.text == "Abs":
            return right.args[0].ungrouped().vector and names == {right.args[0].ungrouped().bare}
        if right.kind == "call" and not right.order:
            return names == {right.text} and right.text in self.moving and right.args[0].bare == self.time
        return right.bare in _CONSTANT and names.isdisjoint(self.moving)

    def _without_names(self, node: Node) -> Iterator[Node]:
        """What is left of an equation or a chain once its label and its definitions are taken out."""
        if len(node.args) == 2 and self._is_label(*node.args, node.text == ":="):
            yield node.args[1]
            return
        sides = list(node.args)
        for side in node.args[:-1]:
            if (definition := self._definition(side, node.args[-1], is_link=len(sides) > 2)) is not None:
                if self._definitions.setdefault(definition.head.text, definition) is not definition:
                    raise side.error(f"{definition.head.text} is defined twice")
                if self._order(node) and len(sides) > 2 and self._uses[definition.head.text] == 1:
                    del self._definitions[definition.head.text]  # it only labels the equation
                sides = [other for other in sides if other is not side]
        if len(sides) > 1:
            yield replace(node, args=tuple(sides), value=["="] * (len(sides) - 1), text="")

    def _is_label(self, left: Node, right: Node, is_assigned: bool) -> bool:
        if not left.bare or left.exact or self._uses[left.text] > 1 or not self._order(right) or self._is_variational:
            return False
        if any(left.text in names for names in self.declared.values()):
            return False
        if is_assigned or _LABEL.fullmatch(left.text) or right.kind == "tuple":
            return True
        if (
            (len(left.text) > 3 or re.fullmatch(r"[fE]\d", left.text))
            and right.kind == "sum"
            and self._order(right) > 1
        ):
            self.warnings.append(
                f"{left.text} is read as a constant force. If it is a label, remove it; if not, list it in `parameters`"
            )
        return False

    def _definition(self, left: Node, right: Node, is_link: bool) -> Definition | None:
        """In a chain such as m x'' = F = -k x, a name alone is always one."""
        if left.kind == "power" and left.args[1].ungrouped().value == 2 and not self._order(right):  # w^2 = k/m
            left, right = left.args[0], Node("function", right.token, (right,), "sqrt")
        if left.kind not in ("name", "call") or left.order or not all(argument.bare for argument in left.args):
            return None
        name, order = left.text, self._order(right)
        if name == self.time or (name in self.moving and not self._stands_for_others(name, right)):
            return None
        is_algebraic = name in ("x", "y", "z") and self._uses[name] == 1  # a holonomic constraint
        if is_algebraic or (name in self._definitions and order > 1):
            return None
        # With a velocity it may be a constraint, and that has a coordinate without an equation of its own.
        is_used = self._uses[name] > 1 and name not in self.declared["parameters"]
        is_speed = order == 1 and is_used and all(self.orders.get(x, 2) > 1 for x in right.names())
        is_energy = self._is_variational and (is_used or _LAGRANGIAN.fullmatch(name) or name in _KINETIC)
        return Definition(left, right) if not order or is_link or is_speed or is_energy else None

    def _stands_for_others(self, name: str, right: Node) -> bool:
        """A name with a derivative: the q of q = [x, y], or a distance whose rate is used."""
        if name not in self.orders or name in self.declared["coordinates"] or self._order(right):
            return False
        is_list = right.ungrouped().kind == "tuple" or (right.kind == "call" and has_vectors(right))
        varies = not right.names().isdisjoint({*self.moving, self.time} - {name})
        return is_list or (self.orders[name] == 1 and varies and max(self.orders.values()) > 1)

    def _define_accelerations(self) -> None:
        """a = x'' is a definition if a is needed to give another equation its derivative."""
        needy = {name for node in self.equations if not self._order(node) for name in node.names()}
        for node in list(self.equations):
            name = node.args[0].bare if node.kind == "relation" and len(node.args) == 2 else ""
            if name in needy - self.moving - self._definitions.keys() and self._order(node):
                self._definitions[name] = Definition(*node.args)
                self.equations = [other for other in self.equations if other is not node]

    def _is_initial(self, node: Node) -> bool:
        """x(0) = 1, or an x[0] or x_0 that nothing else uses. Values in constants of their own tell nothing."""
        *places, value = node.args
        starts = []
        for place in places:
            stem = place.bare.removesuffix("_0")
            if stem != place.bare and stem in self.moving and self._uses[place.text] == 1:
                starts.append((replace(place, text=stem), Node("number", place.token, value=S.Zero)))
            elif place.kind == "call" and place.text in self.moving and _is_instant(place):
                starts.append((replace(place, kind="name", args=()), place.args[0]))
            else:
                return False
        is_known = all(self._uses[name] or name.lower() == "pi" for name in value.names())
        for place, instant in starts:
            if is_known and instant.value == 0 and not place.vector and place.order < self.orders.get(place.text, 2):
                self.initial.append((place, value))
        return True

    def _holds_a_lagrangian(self, statements: Sequence[Node]) -> bool:
        """No acceleration, and an L or a T that is more than linear in the velocities, as the T of T = m v' is not."""
        if any(self._order(node) > 1 for node in statements):
            return False
        named = {node.args[0].text: node.args[1] for node in statements if node.kind == "relation"}
        parts = (part for name in named for part in named[name].walk() if self._is_energy(name, named))
        speeds = {name for name, body in named.items() if name not in self.moving and self._order(body)}

        def moves(node: Node) -> bool:
            return self._order(node) > 0 or not speeds.isdisjoint(node.names())

        return any(
            (part.kind == "power" and moves(part)) or sum(map(moves, part.args)) > 1
            for part in parts
            if part.kind in ("power", "product")
        )

    def _is_energy(self, name: str, named: Mapping[str, Node]) -> bool:
        wholes = [x for x in named if (_LAGRANGIAN.fullmatch(x) or x in _KINETIC) and x not in self.moving]
        return name in wholes or any(name in named[whole].names() for whole in wholes)

    def _lagrangian(self, expressions: list[Node]) -> list[Node]:
        """The expression itself; or else L; or else T - V."""
        if len(expressions) > 1:
            raise expressions[1].error("one expression is wanted here, and this starts a second")
        if expressions or not self._is_variational:
            return expressions
        totals = [self._definitions[x].body for x in ("E", "H") if x in self._definitions and self._uses[x] == 1]
        uses = self._uses - Counter(name for body in totals for name in body.names())
        unused = {name: self._definitions[name].head for name in self._definitions if uses[name] == 1}
        terms = [head for name, head in unused.items() if _LAGRANGIAN.fullmatch(name)][:1]
        if not terms and (terms := [unused[name] for name in _KINETIC if name in unused][:1]):
            minus = Node("number", terms[0].token, value=S.NegativeOne)
            terms += [Node("product", minus.token, (minus, unused[name])) for name in _POTENTIAL if name in unused]
        if not terms:
            raise InputError("lagrangian: none is here; write an expression, L = ..., or T = ... and V = ...")
        self._uses.update(name for term in terms for name in term.names())
        return [terms[0] if len(terms) == 1 else Node("sum", terms[0].token, tuple(terms))]

    def _set_apart(self, given: Table) -> None:
        """Constants get values, which are put in later. All else is put into the trees."""
        for name in [name for name in self._definitions if self._uses[name] == 1]:
            if re.fullmatch(rf".+_{re.escape(self.time)}{{1,2}}", name) and not (self.equations or self.lagrangian):
                raise self._definitions[name].head.error(
                    "a subscript is not read as a derivative; write primes or dots"
                )
            self.warnings.append(f"{name} is defined, but no equation uses it")
            del self._definitions[name]
        for key, body in given:
            is_head = key.kind in ("name", "call") and not key.order and all(a.bare for a in key.args)
            if not is_head or key.text in {*self.moving, self.time}:
                self.values.append((key, body))  # to be refused with the other faults of `values`
            else:
                self._definitions[key.text] = Definition(key, body)
        varying = {*self.moving, self.time}
        for _ in self._definitions:
            before = len(varying)
            for name, (head, body) in self._definitions.items():
                if head.args or head.vector or has_vectors(body) or body.names() & varying:
                    varying.add(name)
            if len(varying) == before:
                break
        self.values += [self._definitions.pop(name) for name in list(self._definitions) if name not in varying]
        self.moving -= self._definitions.keys()

    def _order(self, node: Node) -> int:
        """The highest derivative of a coordinate. A quasi-velocity counts as a first one."""
        if node.kind == "derivative":
            by_time = sum(by.kind == "time" or by.bare == self.time for by in node.args[1:])
            return self._order(node.args[0]) + (by_time if node.args[0].names() & self.moving else 0)
        own = node.order + (node.text in {*self.declared["velocities"], *self.declared["controls"]})
        return max([own if node.text in self.moving else 0, *map(self._order, node.args)])


def _with_plain_energy(node: Node) -> Node:
    """L(x, x') = T - V = ... as L = ..."""
    head = node.args[0] if node.kind == "relation" and set(node.value) == {"="} else node
    if head is node or head.kind not in ("name", "call") or head.order or not _LAGRANGIAN.fullmatch(head.text):
        return node
    if any(argument.order for argument in head.args):
        head = replace(head, kind="name", args=())
    spelled_out = [side for side in node.args[1:] if side.kind != "sum" or side.names() - {*_KINETIC, *_POTENTIAL}]
    sides = spelled_out or node.args[1:]
    return replace(node, args=(head, *sides), value=["="] * len(sides))


def _is_instant(call: Node) -> bool:
    return len(call.args) == 1 and (
        call.args[0].kind == "number" or call.args[0].bare in ("t_0", "t0", "t_1", "t_f", "pi")
    )


def _is_at_an_instant(node: Node) -> bool:
    return node.kind == "relation" and node.args[0].kind == "call" and _is_instant(node.args[0])
