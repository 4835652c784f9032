"""From the keys of a problem to a `Problem`: evaluates each entry and checks that it suits its key."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add, Expr, Rel, S, Symbol
from sympy.core.relational import Relational

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.budget import attempt
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.first_order import speeds_of
from helmholtz.mechanics.problem import AUTO, Candidate, Options, Pairs, Problem, components_of, direction
from helmholtz.reading import entries, hamiltonians, limits, line_element, roles, textbooks
from helmholtz.reading.entries import Table
from helmholtz.reading.masses import with_whole_masses
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.arithmetic import vanishes
from helmholtz.reading.notation.meaning import Meaning
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import SUBSCRIPTED_DERIVATIVE
from helmholtz.reading.ordering import in_order
from helmholtz.reading.outline import Outline, named_side
from helmholtz.reading.roles.usage import Usage
from helmholtz.words import dotted, undotted

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_SETTINGS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(["dissipative", "autonomous", "positive", "sparse"], entries.flag),
    **dict.fromkeys(["zero_multipliers", "cross_check", "paths"], entries.flag),
    "degree": lambda value, where: entries.whole(value, where, 0, limits.DEGREE),
    "at_least": lambda value, where: entries.whole(value, where, 1, limits.DIMENSION**2),
    "homogeneous": lambda value, where: entries.whole(value, where, 2, limits.DEGREE),
    "seed": lambda value, where: entries.whole(value, where, 0, 2**63 - 1),
    "shape": lambda value, where: entries.text(value, where, ["full", "diagonal"]),
    "form": lambda value, where: entries.text(value, where, ["any", "mechanical", "natural"]),
}


@dataclass(frozen=True)
class Draft:
    """A problem but for the step of reading that needs algebra, and so a time budget."""

    problem: Problem
    seeks_speeds: bool = False  # among the variables of first-order equations

    def finished(self) -> Problem:
        if self.seeks_speeds and self.problem.momenta:
            with attempt("the Lagrangian of a Hamiltonian"):
                return hamiltonians.in_velocities(self.problem)
        elif self.seeks_speeds:
            with attempt("reading the equations as state-space form"):
                return replace(self.problem, eliminated=speeds_of(self.problem))
        return self.problem


def check_size(problem: Problem) -> None:
    if arithmetic.is_oversized(problem.equations):
        raise InputError(f"equations: {arithmetic.OVERSIZED}")


class Assembly:
    def __init__(self, outline: Outline) -> None:
        self.given, self.where = outline.given, outline.where
        self.declared, self.trees, self.candidate = outline.declared, outline.trees, outline.candidate
        self.originals = outline.entries.translator.originals
        self.scope, self.outline = outline.scope, outline
        self.meaning = Meaning(self.scope)
        self._holonomic: dict[Expr, Node] = {}
        self._first_order: list[Expr] = []  # among the `equations`

    def draft(self, highest_order: int = 2) -> Draft:
        self.meaning.highest_order = highest_order
        problem = in_order(self._as_typed(), [*self.trees["equations"], *self.trees["lagrangian"]], self.declared)
        if self.outline.stated_by == "hamiltonian":
            return Draft(hamiltonians.hamiltons_equations(problem, self.trees["lagrangian"][0]), seeks_speeds=True)
        if problem.constraints or self._holonomic:
            check_size(problem)
        problem = textbooks.restated(problem, self._holonomic, self._first_order, self.declared)
        named, z = _symbols(self.declared["coordinates"]), problem.coordinates
        taken = {*named, *map(problem.definitions.get, problem.currents)}
        others = tuple(x for x in z if x not in taken and dot(x) not in taken)
        if not problem.is_first_order:
            if problem.eliminated or (named and others):
                raise InputError(
                    f"{(problem.eliminated or others)[0]} has a derivative, and should be in `coordinates` alone"
                )
            return Draft(problem)
        if named and len(problem.eliminated or others) not in (0, len(z) / 2):
            raise InputError(
                f"{self.where('coordinates')}: of the {len(z)} variables of first-order equations, name all or half"
            )
        if named or problem.eliminated:
            return Draft(replace(problem, eliminated=problem.eliminated or others))
        return Draft(problem, seeks_speeds=True)

    def _as_typed(self) -> Problem:
        scope, trees, meaning = self.scope, self.trees, self.meaning
        values = self._values()
        for node in filter(None, scope.functions.values()):
            meaning(node)
        kinematics = meaning.rates = self._kinematics()
        values |= {Symbol(head.text): meaning(body) for head, body in self.outline.definitions}
        meaning.values |= values
        order = 1 if self.outline.stated_by in ("hamiltonian", "line element") else meaning.highest_order // 2
        with meaning.sharing():
            equations, constraints = self._equations()
            lagrangian = next((self._up_to(order, node, "a Lagrangian") for node in trees["lagrangian"]), None)
        if not scope.moving:
            raise trees["lagrangian"][0].error("no velocity occurs here; write one as x', or list the `coordinates`")
        if is_metric := self.outline.stated_by == "line element":
            line_element.check_quadratic(lagrangian, scope.coordinates, trees["lagrangian"][0])
        stated: dict[str, Any] = {
            "forces": self._table(
                trees["forces"], scope.moving, "a coordinate", lambda n: self._up_to(1, n, "a force")
            ),
            "dissipation": next((self._up_to(1, n, "a dissipation function") for n in trees["dissipation"]), None),
            "two_form": self._pairs(trees["two_form"], self._state(), "the time, a coordinate or a velocity"),
            "brackets": self._pairs(trees["brackets"], {*scope.velocities, scope.time}, "in `velocities`"),
            "bivector": self._pairs(trees["bivector"], scope.moving, "a coordinate"),
            "relations": tuple(self._difference(node) for node in trees["relations"]),
            "frame": self._fields(trees["frame"]),
            "complement": self._fields(trees["complement"]),
        }
        sections = {x.name for key in ("frame", "complement") for x in stated[key]}
        symmetry = tuple(self._symmetry(entry, sections) for entry in trees["symmetry"])
        typed_decimals = tuple(meaning.typed_decimals)  # not those of a start or a region
        options = self._options()
        own, functions = list(meaning.constants), tuple(meaning.functions.values())  # a candidate brings none
        meaning.with_momenta = True
        candidate = self._candidate(self._state() | scope.momenta | sections | {f"p_{x}" for x in sections})
        used = {*meaning.constants, *self.declared["parameters"], *self.declared["unknowns"]}
        for key, _ in trees["values"]:
            self._symbol(key, used, "a constant of this problem")
        assume = tuple(relation for node in trees["assume"] for relation in self._inequalities(node))
        initial = self._table(trees["initial"], self._state() | scope.momenta, "a variable", self._constant, True)
        relations = [
            *equations,
            *constraints,
            *self._holonomic,
            *kinematics.values(),
            *stated["forces"].values(),
            *stated["relations"],
        ]
        energies = [x for x in (lagrangian, stated["dissipation"]) if x is not None]
        roles.check_constants(
            Usage(scope, meaning.constants, relations, energies, bool(self.declared["time"]), is_metric)
        )
        unknowns = [name for name in self.declared["unknowns"] if Symbol(name) not in values]
        for node in (self.declared["unknowns"][name] for name in unknowns):
            if not node.exact:
                self._symbol(node, meaning.constants, "a constant of this problem")
        parameters = dict.fromkeys([*self.declared["parameters"], *own])
        return Problem(
            coordinates=_symbols(scope.coordinates),
            time=Symbol(scope.time),
            equations=equations,
            constraints=constraints,
            lagrangian=lagrangian,
            parameters=_symbols([p for p in parameters if p not in unknowns and Symbol(p) not in values]),
            unknowns=_symbols([x for x in self.declared["sought"] if x in (*unknowns, *self.declared["functions"])]),
            functions=functions,
            assume=tuple(dict.fromkeys([*assume, *self._signs()])),
            values=values,
            initial=initial,
            velocities=_symbols(self.declared["velocities"]),
            controls=_symbols(self.declared["controls"]),
            kinematics=kinematics,
            symmetry=symmetry,
            dependent=self._dependent() if constraints or trees["dependent"] else (),
            eliminated=tuple(self._symbol(node, scope.moving, "a variable") for node in trees["eliminated"]),
            branch=entries.whole(*self.given["branch"][-1], 1, limits.DEGREE) if "branch" in self.given else None,
            candidate=candidate,
            options=options,
            decimals=tuple(meaning.decimals),
            typed_decimals=typed_decimals,
            groups={e: tuple(dict.fromkeys(meaning.groups[e])) for e in equations if meaning.groups.get(e)},
            vectors=dict.fromkeys(sorted(self.outline.vectors), self.outline.dimension or 0),
            title=entries.text(*self.given.get("title", [("", "")])[-1]),
            source=entries.text(*self.given.get("source", [("", "")])[-1]),
            **stated,
        )

    def _state(self) -> set[str]:
        return self.scope.variables | {dotted(name, 1) for name in self.scope.coordinates}

    def _symbol(self, node: Node, allowed: Collection[str] | None, what: str) -> Symbol:
        """The symbol that a key names: x, x', x_dot, x(t) or its derivative."""
        inner, order = (node.args[0], len(node.args) - 1) if node.kind == "derivative" else (node, 0)
        if inner.kind != "name" and not (inner.kind == "call" and self.scope.is_at_time(inner)):
            raise node.error("expected a name")
        order += inner.order
        name = dotted(inner.text, order)
        if allowed is not None and name not in allowed:
            raise node.error(f"{name} is not {what}; here there are: {', '.join(sorted(allowed)[:30]) or 'none'}")
        return Symbol(name)

    def _table(
        self, table: Table, allowed: Collection[str] | None, what: str, read: Callable[[Any], Any], merged: bool = False
    ) -> dict[Symbol, Any]:
        found: dict[Symbol, Any] = {}
        for key, item in table:
            symbol = self._symbol(key, allowed, what)
            if symbol in found and not merged:
                raise key.error(f"{symbol} is given twice")
            found[symbol] = read(item)
        return found

    def _pairs(self, table: list[tuple[Node, Node, Node]], allowed: Collection[str], what: str) -> Pairs:
        found: dict[tuple[Symbol, Symbol], Expr] = {}
        for first, second, item in table:
            a, b = self._symbol(first, allowed, what), self._symbol(second, allowed, what)
            if a == b or (a, b) in found or (b, a) in found:
                raise first.error("the table is antisymmetric: give each pair of different names once, in one order")
            found[a, b] = self._up_to(1, item, "a component")
        return found

    def _symmetry(self, entry: Node | Table, sections: set[str]) -> Expr:
        """A name, "auto", or a vector field: a table of components, or a sum such as x*partial_y - y*partial_x."""
        moving, constants = self.scope.moving, self.meaning.constants
        if isinstance(entry, Node) and entry.kind in ("name", "call") and not entry.text.startswith("partial_"):
            return AUTO if entry.text == AUTO.name else self._symbol(entry, moving | sections, "a coordinate")
        directions, known = {direction(Symbol(x)).name for x in moving}, set(constants)
        if isinstance(entry, Node):
            field = self.meaning(entry)
        else:
            table = self._table(entry, moving, "a coordinate", self.meaning)
            field = sum((c * direction(x) for x, c in table.items()), S.Zero)
        for name in [name for name in constants if name not in known]:
            if name not in directions and name not in self.declared["parameters"]:
                raise InputError(f"{self.where('symmetry')}: {name} is no constant, nor `partial_` and a coordinate")
            del constants[name]
        parts = components_of(field)
        rest = field - sum((c * direction(x) for x, c in parts.items() if x.is_Symbol), S.Zero)
        if rest.expand() != 0 or field == 0:
            raise InputError(f"{self.where('symmetry')}: expected a name, or a field such as x*partial_y - y*partial_x")
        return field

    def _fields(self, table: Table) -> dict[Symbol, dict[Symbol, Expr]]:
        return self._table(
            table, None, "", lambda row: self._table(row, self.scope.moving, "a coordinate", self.meaning)
        )

    def _values(self) -> dict[Symbol, Expr]:
        """Each value, after those that it refers to."""
        pending = self._table(self.trees["values"], None, "", lambda node: node, True)
        for key, _ in self.trees["values"]:
            if key.order or key.text in self.scope.variables or key.text in self.scope.applied:
                raise key.error(f"{key.text} is not a constant; starting values go in `initial`")
        order = list(pending)
        for _ in range(limits.NESTING):
            waiting = {symbol.name for symbol in pending}
            for symbol in [s for s, node in pending.items() if not self.scope.varies(node, waiting)]:
                self.meaning.values[symbol] = self._constant(pending.pop(symbol))
            if not pending:
                return {symbol: self.meaning.values[symbol] for symbol in order}
        raise next(iter(pending.values())).error("these values are defined by one another")

    def _constant(self, node: Node) -> Expr:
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

    def _up_to(self, order: int, node: Node, what: str) -> Expr:
        value = self.meaning(node)
        if self._order(value) > order:
            raise node.error(f"{what} cannot hold a derivative of order {order + 1}")
        return value

    def _difference(self, node: Node) -> Expr:
        if node.kind != "relation":
            return with_whole_masses(self.meaning(node), S.Zero)[0]
        if node.value != ["="]:
            many = "one = to an equation; separate equations with ;" if set(node.value) == {"="} else ""
            raise node.args[-1].error(many or "an equation is wanted here; inequalities go in `assume`")
        left, right = with_whole_masses(*map(self.meaning, node.args))
        value, groups = arithmetic.total([left, -right], node), self.meaning.groups
        groups[value] = [*groups.get(left, ()), *(-group for group in groups.get(right, ()))]
        return value

    def _links(self, chain: Node) -> list[Node]:
        """The equations of a = b = c. Sides that only rewrite one another give none."""
        if chain.kind != "relation" or len(chain.args) == 2 or set(chain.value) != {"="}:
            return [chain]
        sides: list[tuple[Node, Expr]] = []
        for node, value in ((node, self.meaning(node)) for node in chain.args):
            arithmetic.check_size([value], node)
            if not any(vanishes(value - earlier) for _, earlier in sides):
                sides.append((node, value))
        top = max(self._order(value) for _, value in sides)
        if len(lower := [node for node, value in sides if self._order(value) < top]) > 1:
            raise lower[1].error("this side of the chain is not equal to the one before; keep the one that is meant")
        last = lower[0] if lower else sides[-1][0]
        return [replace(chain, args=(node, last), value=["="]) for node, _ in sides if node is not last] or [
            replace(chain, args=chain.args[:2], value=["="])
        ]

    def _equations(self) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
        """The equations and the constraints, which are those of first order unless all are."""
        by_order: dict[int, list[Expr]] = {1: [], 2: []}
        for key in ("equations", "constraints"):
            for node in (link for chain in self.trees[key] for link in self._links(chain)):
                value = self._difference(node)
                order = self._order(value)
                if node.kind == "group" and value.is_number:
                    raise node.error("this looks like an equation's number; remove it")
                if not order:
                    arithmetic.check_size([value], node)
                if not order and (rates := [x for x in node.names() if x.endswith(("_t", "_tt"))]):
                    raise node.error(f"{min(rates)}: {SUBSCRIPTED_DERIVATIVE}")
                if not order and value.has(*_symbols(self.scope.coordinates)):
                    self._holonomic[value] = node
                    continue
                if not order:
                    raise textbooks.no_derivative(node)
                if order > (self.meaning.highest_order if key == "equations" else 1):
                    raise node.error(f"the order is too high for `{key}`")
                by_order[min(order, 2)].append(value)
                self._first_order += [value] if order == 1 and key == "equations" else []
        if self._holonomic and len(by_order[2]) != len(self.scope.coordinates):  # so no force can hold them
            raise textbooks.no_derivative(next(iter(self._holonomic.values())))
        if self.trees["equations"] and not by_order[2] and not self.trees["lagrangian"]:
            if self.trees["constraints"] or self.scope.velocities:
                raise self.trees["equations"][0].error(
                    "no equation is of second order; those of first order take no `constraints` or `velocities`"
                )
            if self.trees["equations"][0].kind != "relation" and len(by_order[1]) == 1:
                raise self.trees["equations"][0].error("this is no equation; a Lagrangian goes in `lagrangian`")
            return tuple(by_order[1]), ()
        if any(self._order(e) > 2 for e in by_order[2]) and not self.trees["constraints"]:
            return (*by_order[2], *by_order[1]), ()
        return tuple(by_order[2]), tuple(by_order[1])

    def _dependent(self) -> tuple[Symbol, ...]:
        """Those listed or, failing that, those typed alone on the left: x' = -y' looks the same either way later."""
        velocities = {*self.scope.velocities, *(dot(Symbol(x)).name for x in self.scope.coordinates)}
        if listed := self.trees["dependent"]:
            return tuple(self._symbol(node, velocities, "a velocity") for node in listed)
        relations = [n for key in ("equations", "constraints") for n in self.trees[key] if n.kind == "relation"]
        sides = [(self.meaning(node.args[0]), node.args[1]) for node in relations]
        alone = [(u, self.meaning(right)) for u, right in sides if u.is_Symbol and u.name in velocities]
        return tuple(u for u, right in alone if any((-term).is_Symbol for term in Add.make_args(right)))

    def _kinematics(self) -> dict[Symbol, Expr]:
        coordinates = _symbols(self.scope.coordinates)
        names = {x.name for x in coordinates} | {dot(x).name for x in coordinates}
        table = self._table(self.trees["kinematics"], names, "the rate of a coordinate", lambda node: node)
        rates: dict[Symbol, Expr] = {}
        for symbol, node in table.items():
            x, rate = Symbol(undotted(symbol.name)[0]), self._up_to(1, node, "a rate")
            if x in rates or rate.has(*map(dot, coordinates), *map(ddot, coordinates)):
                raise node.error("give each coordinate one rate, in the coordinates and the velocities or controls")
            rates[x] = rate
        if rates and not self.scope.velocities:
            raise InputError(f"{self.where('kinematics')}: list the `velocities` or `controls` that it uses")
        if self.scope.velocities and (missing := [x for x in coordinates if x not in rates]):
            raise InputError(f'{self.where("kinematics")}: no rate for {missing[0]}; add "{missing[0]}\' = ..."')
        return rates

    def _inequalities(self, node: Node) -> Iterator[Relational]:
        if node.kind != "relation" or "=" in node.value:
            raise node.error("an assumption is an inequality, such as m > 0; a constant's value goes in `values`")
        sides = [self._up_to(1, side, "an assumption") for side in node.args]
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

    def _options(self) -> Options:
        trees, state = self.trees, self._state()
        settings = {key: read(*self.given[key][-1]) for key, read in _SETTINGS.items() if key in self.given}
        if "variables" in self.given:
            names = [self._symbol(node, state, "a variable") for node in trees["variables"]]
            settings["variables"] = tuple(dict.fromkeys(names))
        if "metric" in self.given:
            if "form" not in settings:
                raise InputError(
                    f'{self.where("metric")}: a metric is used only with form = "natural" (--form natural)'
                )
            settings["metric"] = self._metric() if settings["form"] == "natural" else None
        factors = tuple(self._up_to(1, node, "a factor") for node in trees["factors"])
        bounded = state | set(self.meaning.constants) | self.scope.constants
        box = self._table(trees["box"], bounded, "a variable or a constant", lambda ends: ends, True)
        return Options(factors=factors, box={x: self._range(x, ends) for x, ends in box.items()}, **settings)

    def _metric(self) -> tuple[tuple[Expr, ...], ...]:
        rows = tuple(tuple(self._up_to(0, node, "a metric") for node in row) for row in self.trees["metric"])
        n = len(self.declared["velocities"]) or len(self.scope.coordinates)
        if len(rows) != n or any(len(row) != n for row in rows):
            raise InputError(f"{self.where('metric')}: expected {n} rows of {n} entries")
        if rows != tuple(zip(*rows)):
            raise InputError(
                f"{self.where('metric')}: not symmetric; write the same entry on both sides of the diagonal"
            )
        return rows

    def _range(self, x: Symbol, ends: list[Node]) -> tuple[Expr, Expr]:
        values = [self._constant(node) for node in ends]
        if len(values) != 2 or not all(value.is_comparable for value in values) or not values[0] < values[1]:
            raise InputError(f"{self.where('box')}: the range of {x} should be two numbers, the smaller first")
        return values[0], values[1]

    def _candidate(self, names: set[str]) -> Candidate | None:
        if self.candidate is None:
            return None
        parts: dict[str, Any] = {
            key: self._pairs(tree, names, "a coordinate or a momentum")
            if isinstance(tree, list)
            else self._up_to(self.meaning.highest_order - 1, named_side(tree), "a candidate")
            for key, tree in self.candidate.items()
        }
        return Candidate(**parts)


def _symbols(names: Collection[str]) -> tuple[Symbol, ...]:
    return tuple(map(Symbol, names))


def _relation(left: Expr, sign: str, right: Expr, failure: InputError) -> Iterator[Relational]:
    """The relation, unless it is between numbers: then it is checked."""
    difference = left - right
    if not difference.is_number:
        yield Rel(left, right, sign, evaluate=False)
    elif not difference.is_comparable or Rel(difference, 0, sign) is not S.true:
        raise failure
