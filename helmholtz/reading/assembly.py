"""From the keys of a problem to a `Problem`: evaluates each entry and checks that it suits its key."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add, Expr, Rational, S, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.decimals import are_floats
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import kinks
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.first_order import speeds_of
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.unsolving import with_mass_matrix
from helmholtz.reading import entries, hamiltonians, limits, line_element, roles, textbooks
from helmholtz.reading.evaluator import Evaluator
from helmholtz.reading.masses import with_whole_masses
from helmholtz.reading.notation import arithmetic
from helmholtz.reading.notation.arithmetic import vanishes
from helmholtz.reading.notation.meaning import Meaning
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import SUBSCRIPTED_DERIVATIVE
from helmholtz.reading.options import options_of
from helmholtz.reading.ordering import in_order, laid_out
from helmholtz.reading.outline import Outline
from helmholtz.reading.roles.usage import Usage
from helmholtz.reading.structures import candidate_of, fields_of, symmetry_of
from helmholtz.words import undotted


@dataclass(frozen=True)
class Draft:
    """A problem but for the step of reading that needs algebra, and so a time budget."""

    problem: Problem
    seeks_speeds: bool = False  # among the variables of first-order equations

    def finished(self) -> Problem:
        has_speeds = self.seeks_speeds or bool(self.problem.eliminated)
        if (unsolved := with_mass_matrix(self.problem, has_speeds)) is not self.problem:
            return unsolved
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


class Assembly(Evaluator):
    def __init__(self, outline: Outline, layout: tuple[str, ...] = (), is_divided: bool = False) -> None:
        self.given, self.where = outline.given, outline.where
        self.declared, self.trees = outline.declared, outline.trees
        self.originals = outline.entries.translator.originals
        self.scope, self.outline = outline.scope, outline
        self.meaning, self._layout, self._is_divided = Meaning(self.scope), layout, is_divided
        self._holonomic: dict[Expr, Node] = {}
        self._first_order: list[Expr] = []  # among the `equations`

    def draft(self, highest_order: int = 2) -> Draft:
        self.meaning.highest_order = highest_order
        problem = in_order(self._as_typed(), [*self.trees["equations"], *self.trees["lagrangian"]], self.declared)
        problem = replace(laid_out(problem, self._layout), is_divided=self._is_divided)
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
        problem = replace(problem, layout=problem.layout or tuple(x.name for x in z))
        if named and len(problem.eliminated or others) not in (0, len(z) / 2):
            raise InputError(
                f"{self.where('coordinates')}: of the {len(z)} variables of first-order equations, name all or half"
            )
        if named or problem.eliminated:
            return Draft(replace(problem, eliminated=problem.eliminated or others))
        return Draft(problem, seeks_speeds=True)

    def _decimals(self) -> set[Rational]:
        """Those that state the motion."""
        bodies = [body for _, body in (*self.outline.definitions, *self.trees["values"])]
        roots = (*self.trees["equations"], *self.trees["lagrangian"], *bodies)
        every = Node("tuple", roots[0].token, roots).walk() if roots else ()
        return {abs(node.value) for node in every if node.decimal}

    def _as_typed(self) -> Problem:
        scope, trees, meaning = self.scope, self.trees, self.meaning
        meaning.keeps_floats = are_floats(self._decimals())
        values = self._values()
        for node in filter(None, scope.functions.values()):
            meaning(node)
        kinematics = meaning.rates = self._kinematics()
        values |= {Symbol(head.text): meaning(body) for head, body in self.outline.definitions}
        meaning.values |= values
        order = 1 if self.outline.stated_by in ("hamiltonian", "line element") else meaning.highest_order // 2
        with meaning.sharing():
            equations, constraints = self._equations()
            lagrangian = next((self.up_to(order, node, "a Lagrangian") for node in trees["lagrangian"]), None)
        if not scope.moving:
            raise trees["lagrangian"][0].error("no velocity occurs here; write one as x', or list the `coordinates`")
        if is_metric := self.outline.stated_by == "line element":
            line_element.check_quadratic(lagrangian, scope.coordinates, trees["lagrangian"][0])
        stated: dict[str, Any] = {
            "forces": self.table(trees["forces"], scope.moving, "a coordinate", lambda n: self.up_to(1, n, "a force")),
            "dissipation": next((self.up_to(1, n, "a dissipation function") for n in trees["dissipation"]), None),
            "two_form": self.pairs(trees["two_form"], self.state(), "the time, a coordinate or a velocity"),
            "brackets": self.pairs(trees["brackets"], {*scope.velocities, scope.time}, "in `velocities`"),
            "bivector": self.pairs(trees["bivector"], scope.moving, "a coordinate"),
            "relations": tuple(self._difference(node) for node in trees["relations"]),
            "frame": fields_of(self, trees["frame"]),
            "complement": fields_of(self, trees["complement"]),
        }
        sections = {x.name for key in ("frame", "complement") for x in stated[key]}
        symmetry = tuple(symmetry_of(self, entry, sections) for entry in trees["symmetry"])
        typed_decimals = tuple(meaning.typed_decimals)  # not those of a start or a region
        options = options_of(self)
        own, functions = list(meaning.constants), tuple(meaning.functions.values())  # a candidate brings none
        meaning.with_momenta = True
        candidate = candidate_of(
            self, self.outline.candidate, self.state() | scope.momenta | sections | {f"p_{x}" for x in sections}
        )
        used = {*meaning.constants, *self.declared["parameters"], *self.declared["unknowns"]}
        for key, _ in trees["values"]:
            self.symbol(key, used, "a constant of this problem")
        assume = self.inequalities()
        initial = self.table(trees["initial"], self.state() | scope.momenta, "a variable", self.constant, True)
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
                self.symbol(node, meaning.constants, "a constant of this problem")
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
            eliminated=tuple(self.symbol(node, scope.moving, "a variable") for node in trees["eliminated"]),
            branch=entries.whole(*self.given["branch"][-1], 1, limits.DEGREE) if "branch" in self.given else None,
            candidate=candidate,
            options=options,
            decimals=tuple(meaning.decimals),
            typed_decimals=typed_decimals,
            keeps_floats=meaning.keeps_floats,
            groups={e: tuple(dict.fromkeys(meaning.groups[e])) for e in equations if meaning.groups.get(e)},
            vectors=dict.fromkeys(sorted(self.outline.vectors), self.outline.dimension or 0),
            **self.labels(),
            **stated,
        )

    def _values(self) -> dict[Symbol, Expr]:
        """Each value, after those that it refers to."""
        pending = self.table(self.trees["values"], None, "", lambda node: node, True)
        for key, _ in self.trees["values"]:
            if key.order or key.text in self.scope.variables or key.text in self.scope.applied:
                raise key.error(f"{key.text} is not a constant; starting values go in `initial`")
        order = list(pending)
        for _ in range(limits.NESTING):
            waiting = {symbol.name for symbol in pending}
            for symbol in [s for s, node in pending.items() if not self.scope.varies(node, waiting)]:
                self.meaning.values[symbol] = self.constant(pending.pop(symbol))
            if not pending:
                return {symbol: self.meaning.values[symbol] for symbol in order}
        raise next(iter(pending.values())).error("these values are defined by one another")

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
            if not any(_rewrites(value, earlier) for _, earlier in sides):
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
            return tuple(self.symbol(node, velocities, "a velocity") for node in listed)
        relations = [n for key in ("equations", "constraints") for n in self.trees[key] if n.kind == "relation"]
        sides = [(self.meaning(node.args[0]), node.args[1]) for node in relations]
        alone = [(u, self.meaning(right)) for u, right in sides if u.is_Symbol and u.name in velocities]
        return tuple(u for u, right in alone if any((-term).is_Symbol for term in Add.make_args(right)))

    def _kinematics(self) -> dict[Symbol, Expr]:
        coordinates = _symbols(self.scope.coordinates)
        names = {x.name for x in coordinates} | {dot(x).name for x in coordinates}
        table = self.table(self.trees["kinematics"], names, "the rate of a coordinate", lambda node: node)
        rates: dict[Symbol, Expr] = {}
        for symbol, node in table.items():
            x, rate = Symbol(undotted(symbol.name)[0]), self.up_to(1, node, "a rate")
            if x in rates or rate.has(*map(dot, coordinates), *map(ddot, coordinates)):
                raise node.error("give each coordinate one rate, in the coordinates and the velocities or controls")
            rates[x] = rate
        if rates and not self.scope.velocities:
            raise InputError(f"{self.where('kinematics')}: list the `velocities` or `controls` that it uses")
        if self.scope.velocities and (missing := [x for x in coordinates if x not in rates]):
            raise InputError(f'{self.where("kinematics")}: no rate for {missing[0]}; add "{missing[0]}\' = ..."')
        return rates


def _symbols(names: Collection[str]) -> tuple[Symbol, ...]:
    return tuple(map(Symbol, names))


def _rewrites(side: Expr, earlier: Expr) -> bool:
    """A value tells that at one point. So it does everywhere, unless an abs or a sign is left in the difference."""
    if not vanishes(difference := side - earlier):
        return False
    with attempt("comparing the sides of a chain"):
        return not kinks([Field(sorted(difference.free_symbols, key=str), [difference])(difference)])
    return False
