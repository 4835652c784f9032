"""Sorts pasted statements by their roles: equations, a Lagrangian, definitions and values, and what stands beside."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from helmholtz.errors import InputError
from helmholtz.reading import roles
from helmholtz.reading.entries import Table
from helmholtz.reading.notation.definitions import Definition, Expansion
from helmholtz.reading.notation.tree import Node, joined, negated
from helmholtz.reading.notation.vectors import has_vectors
from helmholtz.reading.notation.vocabulary import is_letter
from helmholtz.reading.roles.cast import KINETIC, LAGRANGIAN, POTENTIAL, Cast, Declared
from helmholtz.reading.roles.statements import CONSTANT, check_units, unused

LONGEST_LIST = 20  # of the names in k, m > 0


def unlabelled(node: Node) -> Node:
    return node.args[1] if node.kind == "relation" and node.text == ":=" else node


def is_energy(head: Node) -> bool:
    return bool(LAGRANGIAN.fullmatch(head.text)) or head.text in (*KINETIC, *POTENTIAL)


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
        statements, energies = (list(map(_with_plain_energy, _spread(nodes))) for nodes in (statements, energies))
        bodies = [body for _, body in values]
        cast = Cast(statements, energies, others, bodies, declared)
        if cast.is_variational and (circular := _circular_lagrangians([*statements, *energies], cast)):
            statements, energies = ([circular.get(id(s), s) for s in nodes] for nodes in (statements, energies))
            cast = Cast(statements, energies, others, bodies, declared)
        self._given = {} if others else {f.text: Node("name", f.token, text=f.text) for f in cast.given_functions()}
        if self._given:
            functions = {**declared["functions"], **self._given}
            cast = Cast(statements, energies, others, bodies, {**declared, "functions": functions})
        self.cast = cast
        self._definitions = cast.definitions
        self.beside: dict[str, list[Any]] = defaultdict(list)  # by key
        self.values: Table = []  # of constants; those that were given come last, and win
        self.equations = self._sorted(statements)
        self.lagrangian = self._lagrangian(self._sorted(energies))
        self._define_accelerations()
        self._set_apart(values)

    def expansion(self) -> Expansion:
        """Of the definitions that are more than values of constants."""
        return Expansion(self._definitions, self.cast.time)

    def defined(self) -> list[Node]:
        return [definition.head for definition in self._definitions.values()]

    def functions(self) -> dict[str, Node]:
        """Those of the time that have no equation, and the V of V(r), which looks like a factor once r is put in."""
        cast = self.cast
        taken = {*cast.moving, cast.time, *self._definitions, *cast.declared["parameters"], *cast.survey.alone}
        taken |= {key.text for key, _ in self.values}
        calls = (c for c in cast.survey.calls if c.args[0].bare in self._definitions and not c.spaced)
        found = {c.text: Node("name", c.token, text=c.text) for c in calls if is_letter(c.text) and c.text not in taken}
        return found | self._given

    def _sorted(self, statements: Sequence[Node]) -> list[Node]:
        """The equations among them. The rest is put where it belongs."""
        for statement in statements:
            for key, part in roles.parts_of(statement, self.cast):
                self.beside[key].append(part)
        return self.beside.pop("equations", [])

    def _define_accelerations(self) -> None:
        """a = x'' is a definition if a is needed to give another equation its derivative."""
        cast = self.cast
        needy = {name for node in self.equations if not cast.order(node) for name in node.names()}
        for node in list(self.equations):
            name = node.args[0].bare if node.kind == "relation" and len(node.args) == 2 else ""
            if name in needy and name not in cast.moving and name not in self._definitions and cast.order(node):
                self._definitions[name] = Definition(*node.args)
                self.equations = [other for other in self.equations if other is not node]

    def _lagrangian(self, expressions: list[Node]) -> list[Node]:
        """The expression itself; or else L; or else T - V."""
        if len(expressions) > 1:
            raise expressions[1].error("one expression is wanted here, and this starts a second")
        if expressions or not self.cast.is_variational:
            return expressions
        spare = {name: head for name, (head, _) in self._definitions.items() if self.cast.uses[name] == 1}
        terms = [head for name, head in spare.items() if LAGRANGIAN.fullmatch(name)][:1]
        if not terms and (terms := [spare[name] for name in KINETIC if name in spare][:1]):
            terms += [negated(spare[name]) for name in POTENTIAL if name in spare]
        if not terms:
            raise InputError("lagrangian: none is here; write an expression, L = ..., or T = ... and V = ...")
        self.cast.uses.update(name for term in terms for name in term.names())
        return [joined("sum", terms)]

    def _set_apart(self, given: Table) -> None:
        """Constants get values, which are put in later. All else is put into the trees."""
        cast, definitions = self.cast, self._definitions
        spare = [name for name in definitions if cast.uses[name] == 1]
        for key, body in given:
            is_head = key.kind in ("name", "call") and not key.order and all(a.bare for a in key.args)
            if not is_head or cast.is_variable(key.text):
                self.values.append((key, body))  # to be refused with the other faults of `values`
            else:
                definitions[key.text] = Definition(key, body)
        varying, is_numerical = self._varying(), bool(spare) and self._is_numerical()
        for name in spare:
            if name in varying or cast.is_variational or not is_numerical:
                raise unused(definitions[name].head, cast)
        for head, body in (*definitions.values(), *self.beside["initial"]):
            check_units(head, body, cast)
        constants = {name: definitions.pop(name) for name in list(definitions) if name not in varying}
        self.values += [definition for name, definition in constants.items() if name not in spare]
        cast.moving -= definitions.keys()

    def _varying(self) -> set[str]:
        """The variables, and the defined names that depend on them or are written with them, as the F of F(t)."""
        cast = self.cast
        varying = {*cast.moving, cast.time, *cast.declared["functions"].keys() - self._definitions.keys()}
        calls = (call for call in cast.survey.calls if call.args[0].bare in varying and not call.spaced)
        varying |= {c.text for c in calls if c.text in self._definitions and cast.survey.looks_applied(c, cast.time)}
        for _ in self._definitions:
            before = len(varying)
            for name, (head, body) in self._definitions.items():
                if head.args or head.vector or has_vectors(body) or body.names() & varying:
                    varying.add(name)
            if len(varying) == before:
                break
        return varying

    def _is_numerical(self) -> bool:
        """Every constant has its value, so that a value which nothing uses cannot be meant for one of them."""
        cast = self.cast
        known = {*cast.moving, cast.time, *self._definitions, "pi"}
        trees = (*self.equations, *(body for _, body in self._definitions.values()))
        return bool(cast.orders) and all(n.bare in known for tree in trees for n in tree.walk() if n.bare)


def _spread(statements: Sequence[Node]) -> list[Node]:
    """k, m > 0 as two statements, and k, m = const likewise."""
    spread = []
    for k, node in enumerate(statements):
        later = next((other for other in statements[k : k + LONGEST_LIST] if not other.bare), node)
        is_shared = later.kind == "relation" and ("=" not in later.value or later.args[-1].bare in CONSTANT)
        spread.append(replace(later, args=(node, *later.args[1:])) if node.bare and is_shared else node)
    return spread


def _circular_lagrangians(statements: Sequence[Node], cast: Cast) -> dict[int, Node]:
    """In L = m L^2 θ'^2/2 the second L is a constant. Gives such statements, by identity, with the first renamed."""
    named = [s for s in statements if s.kind == "relation" and s.args[0].bare and s.args[0].bare not in cast.moving]
    bodies, renamed = {s.args[0].bare: s.args[-1].names() for s in named}, {}
    for statement in (s for s in named if LAGRANGIAN.fullmatch(s.args[0].bare)):
        head, *sides = statement.args
        reached = fresh = sides[-1].names()
        while fresh := {name for x in fresh for name in bodies.get(x, ())} - reached:
            reached = reached | fresh
        if head.text in reached:
            renamed[id(statement)] = replace(statement, args=(replace(head, text="Lagrangian"), *sides))
    return renamed


def _with_plain_energy(node: Node) -> Node:
    """L(x, x') = T - V = ... as L = ..."""
    head = node.args[0] if node.kind == "relation" and set(node.value) == {"="} else node
    if head is node or head.kind not in ("name", "call") or head.order or not LAGRANGIAN.fullmatch(head.text):
        return node
    if any(argument.order for argument in head.args):
        head = replace(head, kind="name", args=())
    spelled_out = [side for side in node.args[1:] if side.kind != "sum" or side.names() - {*KINETIC, *POTENTIAL}]
    sides = spelled_out or node.args[1:]
    return replace(node, args=(head, *sides), value=["="] * len(sides))
