"""From the outline of field equations to a `Problem`, and to an expression in the names of one."""

from collections.abc import Collection
from dataclasses import replace

from sympy import Expr, I, Symbol

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem
from helmholtz.reading import entries
from helmholtz.reading.assembly import Draft
from helmholtz.reading.evaluator import Evaluator
from helmholtz.reading.fields import box, names
from helmholtz.reading.fields.cast import PLAINEST
from helmholtz.reading.fields.meaning import UNIT, FieldMeaning, FieldScope, parts_of
from helmholtz.reading.fields.outline import FieldOutline
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.scope import Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.options import options_of
from helmholtz.reading.roles.spelling import ambiguous
from helmholtz.reading.roles.usage import Usage

SHOWN_UNIT = Symbol("i")


class FieldAssembly(Evaluator):
    """The fields `are_real` if they are known to be."""

    meaning: FieldMeaning
    scope: FieldScope

    def __init__(self, outline: FieldOutline, are_real: bool = False) -> None:
        self.cast, self.given, self.where = outline, outline.given, outline.where
        self.declared, self.trees = outline.declared, {**outline.trees, "box": []}
        self.originals = outline.entries.translator.originals
        self.stated = [tree for key in ("equations", "lagrangian", "dissipation") for tree in outline.trees[key]]
        self.fields = [*outline.fields, *outline.potentials]
        functions = {name: node if node.args else None for name, node in outline.declared["functions"].items()}
        moving = [x for x in (*self.fields, *outline.variables) if x != outline.time]
        survey = Survey.of([tree for trees in outline.trees.values() for tree in trees])
        time = outline.time if outline.time in outline.variables else outline.variables[0]
        self.scope = FieldScope(
            time, moving, [], {*outline.declared["parameters"]}, functions, survey, outline.variables
        )
        self.scope.time, self.scope.unknowns = outline.time, frozenset(outline.declared["unknowns"]) - functions.keys()
        self.units = self._units()
        self._read_as([] if are_real else self._complex_fields())

    def draft(self) -> Draft:
        cast, meaning = self.cast, self.meaning
        for node in filter(None, self.scope.functions.values()):
            meaning(node)
        equations = tuple(part for node in self.trees["equations"] for part in self._equations_of(node))
        lagrangian, dissipation = (
            next(map(self.density, self.trees[key]), None) for key in ("lagrangian", "dissipation")
        )
        values, definitions = self._defined()
        typed_decimals, own = tuple(meaning.typed_decimals), list(meaning.constants)
        assume = self.inequalities()
        options = options_of(self)
        self.check_names([*equations, *(x for x in (lagrangian, dissipation) if x is not None)])
        meaning.values |= values
        jets, unknowns = meaning.jets, self._unknowns(values)
        problem = Problem(
            coordinates=tuple(u for u in jets.dependent if u.name not in cast.potentials),
            time=Symbol(cast.time),
            independent=jets.independent,
            equations=equations,
            lagrangian=lagrangian,
            dissipation=dissipation,
            parameters=tuple(
                c
                for c in map(Symbol, dict.fromkeys([*self.declared["parameters"], *own]))
                if c not in (*values, *unknowns)
            ),
            unknowns=unknowns,
            functions=tuple(meaning.functions.values()),
            assume=tuple(dict.fromkeys([*assume, *self._signs()])),
            values=values,
            options=options,
            decimals=tuple(meaning.decimals),
            typed_decimals=typed_decimals,
            definitions=definitions,
            **self.labels(),
        )
        self._check_fields(problem)
        if cast.box:
            box.check_convention(problem, cast.box)
        if not (self.declared["coordinates"] or meaning.complex) and len(equations) == len(problem.coordinates):
            problem = replace(problem, coordinates=_by_equation(problem))
        self._note_applications()
        return Draft(problem, seeks_speeds=not problem.is_partial and problem.is_first_order)

    def density(self, node: Node) -> Expr:
        """A complex one counts if its imaginary part is a divergence, as that of i conj(ψ) ψ_t is."""
        real, imaginary = self.meaning.parts(self.meaning(node), node)
        if imaginary != 0 and not all(map(arithmetic.vanishes, self.meaning.jets.euler(imaginary))):
            raise node.error("this is not real, even up to a divergence; mark a complex field by conj(...) or |...|")
        if any(self.meaning.jets.order(x) > HIGHEST_ORDER // 2 for x in real.free_symbols):
            raise node.error(f"the order of a Lagrangian is past the limit of {HIGHEST_ORDER // 2}")
        return real

    def check_names(self, expressions: list[Expr]) -> None:
        usage = Usage(self.scope, self.meaning.constants, expressions)
        are_listed = bool(self.declared["coordinates"]) and not self.cast.is_candidate
        is_open = not (are_listed or self.declared["independent"])  # a subscript may then show a further variable
        variables = dict.fromkeys([*self.cast.variables, *(PLAINEST if is_open else ())])
        names.check_constants(usage, self.fields, self.cast.variables, list(variables), are_listed)
        for name in (*self.meaning.constants, *self.declared["parameters"]):
            if jet := self.meaning.jets.jet(Symbol(name)):
                raise InputError(f"{name} belongs to the field {jet.variable}; give the constant another name")

    def _unknowns(self, values: Collection[Symbol]) -> tuple[Symbol, ...]:
        sought = {name: node for name, node in self.declared["unknowns"].items() if Symbol(name) not in values}
        for name, node in sought.items():
            if name not in {*self.cast.typed_names, *self.meaning.constants, *self.meaning.functions}:
                raise node.error(f"{name} is not a constant or a function of this problem")
        return tuple(map(Symbol, sought))

    def _equations_of(self, node: Node) -> list[Expr]:
        parts = [part for part in self.meaning.parts(self._difference(node), node) if part != 0]
        if not any(self.meaning.jets.among(part.free_symbols) for part in parts):
            raise node.error("no field is left in this equation; list them in `coordinates`, and a value in `values`")
        are_relations = [other.kind == "relation" for other in self.trees["equations"]]
        if node.kind != "relation" and not node.exact and (any(are_relations) or len(are_relations) == 1):
            raise node.error("this is no equation; write = 0 after it, or give a Lagrangian in `lagrangian`")
        return parts

    def _difference(self, node: Node) -> Expr:
        if node.kind != "relation":
            return self.meaning(node)
        if node.value != ["="]:
            raise node.args[-1].error("one = to an equation; separate equations with ;")
        return arithmetic.total([self.meaning(node.args[0]), -self.meaning(node.args[1])], node)

    def _defined(self) -> tuple[dict[Symbol, Expr], dict[Symbol, Expr]]:
        """The values of constants; and what else was typed and is gone, the complex fields among it."""
        meaning, values, definitions = self.meaning, dict[Symbol, Expr](), dict[Symbol, Expr]()
        for head, _ in self.cast.set:
            if head.text in self.fields or head.text not in {*self.cast.typed_names, *self.declared["parameters"]}:
                raise head.error(f"{head.text} is not a constant of this problem")
        for head, body in self.cast.defined:
            value = meaning(body)
            is_constant = not (self.scope.varies(body) or value.has(UNIT))
            (values if is_constant else definitions)[Symbol(head.text)] = value.xreplace({UNIT: SHOWN_UNIT})
        for u in meaning.complex:
            definitions[Symbol(u)] = Symbol(parts_of(u)[0]) + SHOWN_UNIT * Symbol(parts_of(u)[1])
        return values, definitions

    def _check_fields(self, problem: Problem) -> None:
        stated = problem.equations or (problem.lagrangian,)
        held = problem.jets.places({x for e in stated for x in e.free_symbols})
        if idle := [u for k, u in enumerate(problem.coordinates) if k not in held]:
            raise InputError(f"{self.where('coordinates')}: the field {idle[0]} does not occur")

    def _read_as(self, complex_: Collection[str]) -> None:
        self.meaning = FieldMeaning(self.scope, self.fields, complex_, self.units)

    def _units(self) -> list[str]:
        """An i that is not declared is the imaginary unit. An I is too, beside |ψ| or in Mathematica's text."""
        nodes = [node for tree in self.stated for node in tree.walk()]
        free = {
            n.text: n
            for n in reversed(nodes)
            if n.text in ("i", "I", "j") and n.kind in ("name", "call") and not n.exact
        }
        free = {
            name: node
            for name, node in free.items()
            if name not in {*self.scope.constants, *self.scope.variables, *self.scope.functions}
        }
        if "i" in free:
            return ["i"]
        for name, node in free.items():
            products = (n for n in nodes if n.kind == "product" and any(factor.text == name for factor in n.args))
            is_rate = any(self._is_rate(factor.ungrouped()) for product in products for factor in product.args)
            if name == "I" and (node.token.source.mathematica or (is_rate and self._marked(["conj", "Abs"]))):
                return [name]
            if is_rate:
                raise ambiguous(node, name, "the imaginary unit: write i")
        return []

    def _is_rate(self, node: Node) -> bool:
        if node.kind == "derivative":
            return [v.bare for v in node.args[1:]] == [self.cast.time]
        return node.order == 1 and node.text in self.fields

    def _marked(self, functions: Collection[str]) -> list[str]:
        """The fields inside these functions."""
        marks = (n for tree in self.stated for n in tree.walk() if n.kind == "function" and n.text in functions)
        inside = {name for mark in marks for name in mark.names()}
        return [u for u in self.fields if u in inside]

    def _complex_fields(self) -> list[str]:
        """Those with a conjugate or a modulus, and the leading field of each equation with an imaginary part."""
        nodes = [node for tree in self.stated for node in tree.walk()]
        parts = [node for node in nodes if node.kind == "function" and node.text in ("re", "im")]
        if not (
            self.units or self._marked(["conj"]) or any(n.value is I for n in nodes) or any(n.exact for n in parts)
        ):
            for part in parts:
                raise part.error(
                    "ambiguous: for a constant, write * before this bracket; for a complex field, use conj"
                )
            self._check_no_modulus()
            return []
        found = self._marked(["conj", "re", "im", "Abs"])
        while True:
            self._read_as(found)
            leading = (self._leading(node) for node in self.trees["equations"])
            if not (new := {u for u in leading if u in self.fields} - set(found)):
                return found
            found = [u for u in self.fields if u in {*found, *new}]

    def _leading(self, node: Node) -> str:
        """The field with the highest derivative by the time, if the equation is complex."""
        value, time = self._difference(node), Symbol(self.cast.time)
        held = self.meaning.jets.among(value.free_symbols).values()
        if not held or self.meaning.parts(value, node)[1] == 0:
            return ""
        return max(held, key=lambda jet: (jet.by.count(time), len(jet.by))).variable.name

    def _check_no_modulus(self) -> None:
        """Of a real field nobody writes |u|^2. Of its gradient many do."""
        for node in (n for tree in self.stated for n in tree.walk() if n.kind == "power"):
            base, exponent = node.args[0].ungrouped(), node.args[1].ungrouped().value
            if (
                base.text == "Abs"
                and exponent == 2
                and (u := base.args[0].ungrouped().text) in self.fields
                and not node.exact
            ):
                raise base.error(f"ambiguous: write {u}*conj({u}) for a complex field, or {u}^2 for a real one")

    def _note_applications(self) -> None:
        """So that the answer to a SymPy model holds its u(x, t)."""
        calls = (
            n for tree in self.stated for n in tree.walk() if n.kind == "call" and n.exact and n.text in self.fields
        )
        for node in {n.text: n for n in calls}.values() if len(self.cast.variables) > 1 else ():
            self.originals[node.text] = self.originals[node.text](*(self.originals[a.text] for a in node.args))

    def symbol(self, node: Node, allowed: Collection[str] | None, what: str) -> Symbol:
        x = self.meaning(node)
        if x not in self.meaning.jets.independent and not (x.is_Symbol and self.meaning.jets.jet(x)):
            raise node.error(f"this is not {what}")
        return x


def _by_equation(problem: Problem) -> tuple[Symbol, ...]:
    """Each field in the place of the equation that holds its highest rate, or else its highest derivative."""
    claims = [
        ((len(by) * (set(by) == {problem.time}), len(by), len(set(by)) == 1), k, u)
        for k, equation in enumerate(problem.equations)
        for u, by in problem.jets.among(equation.free_symbols).values()
    ]
    placed: dict[int, Symbol] = {}
    for _, k, u in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if k not in placed and u not in placed.values():
            placed[k] = u
    spare = (u for u in problem.coordinates if u not in [*placed.values()])
    return tuple(placed.get(k) or next(spare) for k in range(len(problem.equations)))


def density_in(problem: Problem, expression: object, where: str, read: entries.Entries) -> tuple[Expr, Problem]:
    """A density in the names of the problem, and the problem with its decimals noted. `read` gets its SymPy objects."""
    is_complex = SHOWN_UNIT not in problem.parameters
    defined = {x: value.xreplace({SHOWN_UNIT: I} if is_complex else {}) for x, value in problem.definitions.items()}
    keys = {
        "independent": problem.independent,
        "time": problem.time,
        "coordinates": problem.coordinates,
        "parameters": (*problem.parameters, *problem.values),
        "functions": problem.functions,
        "values": {**problem.values, **defined},
        "lagrangian": expression,
    }
    outline = FieldOutline({key: [(value, where)] for key, value in keys.items()}, is_candidate=True)
    assembly = FieldAssembly(outline, are_real=True)
    value = assembly.density(outline.trees["lagrangian"][0])
    assembly.check_names([value])
    meaning, met = assembly.meaning, assembly.originals
    read.translator.originals |= {name: x for name, x in met.items() if not meaning.jets.jet(Symbol(name))}
    return value, problem.with_decimals(meaning.decimals, meaning.typed_decimals)
