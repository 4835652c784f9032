"""The keys of a problem in several variables, parsed, with every name given its role. Nothing is evaluated yet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from helmholtz.errors import InputError
from helmholtz.reading import entries, limits
from helmholtz.reading.entries import Entries, Table
from helmholtz.reading.fields import grammar
from helmholtz.reading.fields.cast import Sightings
from helmholtz.reading.fields.grammar import GAP, USUAL
from helmholtz.reading.fields.subscripts import Subscripts
from helmholtz.reading.fields.vectors import Components
from helmholtz.reading.notation.definitions import Definition, Expansion
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import is_letter
from helmholtz.reading.outline import Given, named_side
from helmholtz.reading.roles.cast import LAGRANGIAN

MOST_VARIABLES = 11  # of space and time
_DECLARATIONS = ("independent", "time", "coordinates", "parameters", "functions", "unknowns")
_STATING = ("equations", "lagrangian", "dissipation")
_KEYS = {*_DECLARATIONS, *_STATING, "assume", "values", "dimension", "title", "source"}
_KEYS |= {"seed", "dissipative", "degree", "factors", "variables", "autonomous", "shape"}
_OF_FIELDS = re.compile(r"(?:∂|\\partial)\s*[_^]\s*(?:\{\s*)?[^\s\d{]|\\Box|□|[)}]_\{?[tx]|_\{?,?(?:tt|xx)")
_DOUBLED = re.compile(r"(\w{1,20}|\))\}?_\{?([A-Zpqv])\2(?![A-Za-z])")  # unlike ii and jj, which are indices
_BARRED = re.compile(r"(.+?)_bar(_.+)?")
_SPACE = "∇"  # stands for the variables of space, until they are known


class NoFields(InputError):
    """A refusal that counts only if fields were meant, and nothing has shown that."""


class FieldEntries(Entries):
    def __init__(self) -> None:
        super().__init__()
        self.translator = grammar.ComplexTranslator()
        self.variables: Sequence[str] = USUAL

    def parsed(self, text: str, where: str) -> list[Node]:
        return grammar.parse(text, where, self.declared, self.variables)


class FieldOutline:
    """`trees` are scalar, hold no definitions, and have each derivative of a field as a derivative node.

    A `candidate` is read in the names of a problem. It may bring potentials in the place of fields.
    """

    def __init__(self, given: Given, is_candidate: bool = False) -> None:
        self.given, self.entries, self.is_candidate = given, FieldEntries(), is_candidate
        self._is_meant = is_candidate or any(_is_marked(value) for key in _STATING for value, _ in given.get(key, ()))
        with self._doubtfully():
            self.declared = self._declarations()
            is_named = is_candidate or len(self.declared["independent"]) > 1
            self._is_meant |= is_named
            self.time = next(iter(self.declared["time"]), "t")
            self.known = self.entries.variables = tuple(self.declared["independent"]) or (*USUAL, *self._doubled())
            self.subscripts = Subscripts(self.known, self.declared["parameters"])
            self.set = self._values()
            if is_candidate:  # its SymPy objects are the user's, and those above were the problem's
                self.entries.translator = grammar.ComplexTranslator()
            self.trees = {key: self._read(key) for key in (*_STATING, "assume", "factors", "variables")}
            self.definitions = self._sorted()
            typed = [
                *(tree for key in _STATING for tree in self.trees[key]),
                *(d.body for d in self.definitions.values()),
            ]
            self.typed_names = {name for tree in typed for name in tree.names()}
            self._mapped(self._expanded)
        if not (is_named or self._shows_fields()):
            raise NoFields("no field is seen here; name its variables in `independent`")
        for key in (key for key in given if key not in _KEYS):
            raise InputError(f"{self.where(key)}: `{key}` does not go with partial derivatives; leave it out")
        self._cast(is_candidate)

    def where(self, key: str) -> str:
        return self.given[key][-1][1] if key in self.given else key

    @contextmanager
    def _doubtfully(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if self._is_meant:
                raise
            raise NoFields(str(error)) from None

    def _declarations(self) -> dict[str, dict[str, Node]]:
        declared: dict[str, dict[str, Node]] = {key: {} for key in _DECLARATIONS}
        listed: dict[str, str] = {}
        for key in _DECLARATIONS:
            for value, where in self.given.get(key, ()):
                self.entries.declare(word for text in _texts(value) for word in re.split(r"[,\s]+", text))
                for node in self.entries.many(value, where):
                    if node.order or node.kind not in (
                        ("name", "call") if key in ("coordinates", "functions", "unknowns") else ("name",)
                    ):
                        raise node.error("expected a name; separate several with commas")
                    is_sought = key == "unknowns" and listed.get(node.text) in ("parameters", "functions")
                    if node.text in listed and key != "time" and not is_sought:
                        raise node.error(f"{node.text} is already listed in `{listed[node.text]}`")
                    listed[node.text], declared[key][node.text] = key, node
        for name, node in declared["unknowns"].items():
            is_function = node.kind == "call" or name in declared["functions"]
            declared["functions" if is_function else "parameters"].setdefault(name, node)
        self.entries.declare(listed)
        return declared

    def _doubled(self) -> list[str]:
        """The S of V_SS, if V has some other derivative: a variable with an unusual letter."""
        text = " ".join(text for key in _STATING for value, _ in self.given.get(key, ()) for text in _texts(value))

        def has_another(stem: str, x: str) -> bool:
            own = re.escape(stem.lstrip("0123456789"))
            others = rf"{own}\}}?_\{{?(?:[txyz]+|(?!{x})([A-Z])\1)(?![A-Za-z])|dot\W+{own}"
            return stem == ")" or bool(re.search(others, text))

        found = (x for stem, x in dict.fromkeys(_DOUBLED.findall(text)) if has_another(stem, x))
        return [x for x in dict.fromkeys(found) if x not in self.entries.declared]

    def _read(self, key: str) -> list[Node]:
        found = [node for value, where in self.given.get(key, ()) for node in self.entries.many(value, where)]
        for gap in (node for tree in found for node in tree.walk() if node.text == GAP):
            raise gap.error("an operator lacks its operand")
        return found

    def _values(self) -> Table:
        return [pair for value, where in self.given.get("values", ()) for pair in self.entries.table(value, where)]

    def _mapped(self, change: Any) -> None:
        self.trees = {key: list(map(change, trees)) for key, trees in self.trees.items()}

    def _sorted(self) -> dict[str, Definition]:
        """Sets definitions and inequalities apart, and finds L = ... among the equations."""
        trees, definitions = self.trees, dict[str, Definition]()
        uses = Counter(
            name for tree in (*trees["equations"], *trees["lagrangian"]) for name in self.subscripts.stems(tree)
        )
        kept: dict[str, list[Node]] = {"equations": [], "lagrangian": []}
        for key, node in [(own, node) for own in kept for node in trees[own]]:
            head, *sides = node.args if node.kind == "relation" else (node,)
            if sides and "=" not in node.value:
                trees["assume"].append(node)
            elif sides and self._is_definition(node, uses, definitions):
                if head.text in definitions:
                    raise head.error(f"{head.text} is defined twice")
                definitions[head.text] = Definition(head, sides[0])
            elif sides and head.kind in ("name", "call") and LAGRANGIAN.fullmatch(head.text) and not head.order:
                kept["lagrangian"].append(sides[-1])
            else:
                kept[key].append(node)
        if "lagrangian" not in self.given and kept["lagrangian"] and kept["equations"]:
            raise kept["equations"][0].error("beside a Lagrangian only definitions of its names are read; remove this")
        for key, nodes in ("lagrangian", kept["lagrangian"]), ("dissipation", trees["dissipation"]):
            if nodes[1:] or (key in self.given and not nodes):
                raise InputError(f"{self.where(key)}: one expression is wanted here")
        trees.update(kept, dissipation=[named_side(node, ("D",)) for node in trees["dissipation"]])
        return definitions | {head.text: Definition(head, body) for head, body in self.set}

    def _is_definition(self, node: Node, uses: Counter[str], earlier: Mapping[str, Definition]) -> bool:
        """m = u - u_xx, beside a statement that holds m; or k_x = 2. `uses` counts the statements with each name."""
        head, body, stem = node.args[0], node.args[-1], self.subscripts.stem(node.args[0].text)
        is_name = head.kind in ("name", "call") and not head.order and all(a.bare for a in head.args)
        if not is_name or node.args[2:] or uses[head.text] < 2 or {head.text, stem} & {*self.declared["coordinates"]}:
            return False
        held = self.subscripts.stems(body)
        if stem != head.text:
            is_constant = held.isdisjoint(
                {*self.known, *(self.subscripts.stem(x) for x in uses if self.subscripts.stem(x) != x)}
            )
            is_label = head.text[len(stem) + 1 :] in set(self.known) - {self.time}
            return is_constant and is_label and uses[stem] == uses[head.text]
        through = {name for other in held & earlier.keys() for name in self.subscripts.stems(earlier[other].body)}
        return head.text not in held | through

    def _expanded(self, tree: Node) -> Node:
        """With the definitions put in, and with a bar as a conjugate where there is an i."""

        def respelled(node: Node) -> Node:
            return self.subscripts.respelled(self._unbarred(node), self.definitions)

        definitions = {name: Definition(head, respelled(body)) for name, (head, body) in self.definitions.items()}
        return Expansion(definitions, self.time)(respelled(tree))

    def _unbarred(self, tree: Node) -> Node:
        if self.typed_names.isdisjoint(("i", "I")):
            return tree

        def conjugated(node: Node) -> Node:
            match = _BARRED.fullmatch(node.text) if node.kind in ("name", "call") else None
            if not match or node.text in self.entries.declared:
                return node
            inner = replace(node, text=match[1] + (match[2] or ""), sign="")
            return Node("function", node.token, (inner,), "conj", sign=node.sign)

        return tree.mapped(conjugated)

    def _sightings(self, keys: Sequence[str], change: Any = lambda tree: tree) -> Sightings:
        others = {*self.declared["parameters"], *self.declared["functions"], *self.declared["independent"]}
        trees = [*(change(tree) for key in keys for tree in self.trees[key]), *self.declared["coordinates"].values()]
        return Sightings(trees, self.known, others, self.time)

    def _shows_fields(self) -> bool:
        """A Δ shows one only if its space is given."""

        def by_space(node: Node) -> Node:
            if node.kind != "gradient":
                return node
            is_doubtful = node.token.text == "Delta" and "dimension" not in self.given
            is_doubtful |= node.text == "grad" and node.args[0].ungrouped().kind != "name"
            by = Node("name", node.token, text=_SPACE)
            return node.args[0] if is_doubtful else Node("derivative", node.token, (node.args[0], by), "total")

        operators = (n for key in _STATING for tree in self.trees[key] for n in tree.walk() if n.kind == "gradient")
        if any(
            n.text in ("laplacian", "box", "div") and (n.token.text != "Delta" or "dimension" in self.given)
            for n in operators
        ):
            return True
        sightings = self._sightings(_STATING, lambda tree: tree.mapped(by_space))
        if self.declared["independent"]:
            return any(seen.likely for seen in sightings.seen.values()) or sightings.has_subscripts
        if not sightings.show_fields() and sightings.hint_at_fields():
            raise InputError(
                "if the subscripts here are derivatives, name their variables in `independent` (--independent t,x); "
                "a velocity is written x'"
            )
        return sightings.show_fields()

    def _cast(self, is_candidate: bool) -> None:
        self.box = next((n for key in _STATING for tree in self.trees[key] for n in tree.walk() if _is_box(n)), None)
        components = Components(self.time, self._space(), self.known)
        self.trees = {key: [n for tree in trees for n in components.scalars(tree)] for key, trees in self.trees.items()}
        for key in ("lagrangian", "dissipation"):
            if self.trees[key][1:]:
                raise self.trees[key][0].error(f"the `{key}` is a scalar, and this is a vector")
        if not (self.trees["equations"] or self.trees["lagrangian"]):
            raise InputError("nothing to read: a problem needs equations or a lagrangian")
        sightings = self._sightings(["equations" if self.trees["equations"] else "lagrangian"])
        self.fields = self._declared_fields(components) or sightings.fields(len(self.trees["equations"]) or None)
        self.variables = list(self.declared["independent"]) or sightings.variables(self.fields, self._typed_variables())
        self._check_variables()
        self.known = self.subscripts.known = tuple(self.variables)
        self.potentials = self._potentials() if is_candidate or self.trees["equations"] else []
        given = [name for name, node in self.declared["functions"].items() if node.args]
        self._mapped(lambda tree: self.subscripts.respelled(tree, {*self.fields, *self.potentials, *given}))
        for name, call in self.declared["functions"].items():  # as in W(u_x)
            arguments = (self.subscripts.respelled(argument, self.fields) for argument in call.args)
            self.declared["functions"][name] = replace(call, args=tuple(arguments))
        heads = (head for head, body in self.definitions.values() if not (head.args or head.vector))
        defined = ((head, components.scalars(self._expanded(head))) for head in heads)
        self.defined = [
            (head, self.subscripts.respelled(own[0], self.fields)) for head, own in defined if len(own) == 1
        ]

    def _declared_fields(self, components: Components) -> list[str]:
        """A vector stands for its components."""
        names = {name for trees in self.trees.values() for tree in trees for name in self.subscripts.stems(tree)}
        listed = (
            [u] if u in names or f"{u}_1" not in names else [f"{u}_{k + 1}" for k in range(len(components.space))]
            for u in self.declared["coordinates"]
        )
        return [u for own in listed for u in own]

    def _space(self) -> list[str]:
        """The variables of ∇: those that are named, or those of u(x, y, t), or the first of x, y and z."""

        def without_position(node: Node) -> Node:
            has_vector = node.kind == "call" and any(a.vector for a in node.args)
            return replace(node, kind="name", args=()) if has_vector else node

        calls = self._sightings(_STATING, lambda tree: tree.mapped(without_position)).calls.values()
        arguments = max((names for names in calls if set(names) <= set(USUAL)), key=len, default=[])
        named = [x for x in self.declared["independent"] or arguments if x != self.time]
        if "dimension" not in self.given:
            return named
        size = entries.whole(*self.given["dimension"][-1], 1, MOST_VARIABLES - 1)
        if named and len(named) != size:
            raise InputError(
                f"{self.where('dimension')}: it counts the variables of space, which are {', '.join(named)}"
            )
        if not named and size > 3:
            raise InputError(f"{self.where('dimension')}: past three, name the variables in `independent`")
        return named or ["x", "y", "z"][:size]

    def _typed_variables(self) -> Iterator[str]:
        """Those of derivatives of anything that holds a field."""
        derivatives = (n for key in _STATING for tree in self.trees[key] for n in tree.walk() if n.kind == "derivative")
        for operand, *by in (node.args for node in derivatives):
            is_given = operand.kind == "call" and operand.text not in self.fields
            if not is_given and not self.subscripts.stems(operand).isdisjoint(self.fields):
                yield from (v.bare for v in by if v.bare and self.subscripts.stem(v.bare) not in self.fields)
        yield from self._space()

    def _check_variables(self) -> None:
        if not self.fields:
            raise InputError("no field has a derivative here; list the fields in `coordinates`")
        if not self.variables:
            raise InputError(f"{self.where('coordinates')}: {self.fields[0]} has no derivative here")
        if len(self.variables) == 1 and not self.declared["time"]:
            self.time = self.variables[0]
        if self.time != "t" and self.time not in self.variables:
            raise InputError(f"{self.where('time')}: {self.time} is not among {', '.join(self.variables)}")
        for x in self.variables:
            if x in self.fields or x in self.declared["parameters"] or x in self.definitions:
                raise InputError(f"{x} is an independent variable, and cannot be a field or a constant too")
            if not is_letter(x) or grammar.letters(x, [y for y in self.variables if y != x]):
                raise InputError(f"{self.where('independent')}: {x} cannot stand in a subscript; name it by one letter")
        if not 0 < len(self.variables) <= MOST_VARIABLES or len(self.fields) > limits.DIMENSION:
            raise InputError(
                f"name from 1 to {MOST_VARIABLES} variables in `independent`, and up to {limits.DIMENSION} fields"
            )

    def _potentials(self) -> list[str]:
        """The new fields of a Lagrangian that lacks some of those of the equations."""
        held = {name for tree in self.trees["lagrangian"] for name in self.subscripts.stems(tree)}
        if held.issuperset(self.fields) or not held or len(self.variables) == 1:
            return []
        return [name for name in self._sightings(["lagrangian"]).seen if name not in self.fields]


def _is_box(node: Node) -> bool:
    return node.kind == "gradient" and node.text == "box"


def _is_marked(value: object) -> bool:
    """By a spelling that nothing else has. Then even a slip in the text is that of a field equation."""
    return any(map(_OF_FIELDS.search, _texts(value)))


def _texts(value: object) -> list[str]:
    return [text for text in (entries.items(value) if entries.is_list(value) else [value]) if isinstance(text, str)]
