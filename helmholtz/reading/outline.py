"""The keys of a problem, parsed, with every name given its role. Nothing is evaluated yet."""

from collections.abc import Callable, Collection, Mapping
from itertools import accumulate
from typing import Any, Literal

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem
from helmholtz.reading import entries, hamiltonians, limits, line_element, roles
from helmholtz.reading.entries import Entries, Table
from helmholtz.reading.notation.differentials import has_line_element
from helmholtz.reading.notation.scope import Scope, Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vectors import Components, has_vectors
from helmholtz.reading.notation.vocabulary import RESERVED
from helmholtz.reading.problem_file import CANDIDATE_KEYS, check_keys
from helmholtz.reading.roles.rates import has_matlab_indices, indexed
from helmholtz.reading.roles.respelling import Respelling, in_its_names
from helmholtz.reading.roles.spelling import ambiguous
from helmholtz.reading.roles.statements import check_units
from helmholtz.reading.sorting import Sorting, is_energy, unlabelled

Given = dict[str, list[tuple[Any, str]]]  # for each key, its values and where each was found

_DECLARATIONS = ("time", "coordinates", "velocities", "controls", "unknowns", "parameters", "functions", "reactions")
_DYNAMICS = ("equations", "lagrangian", "constraints", "dissipation")
_READERS: dict[str, Callable[[Entries, Any, str], list[Any]]] = {
    **dict.fromkeys(["equations", "constraints", "relations", "assume", "dependent"], Entries.many),
    **dict.fromkeys(["variables", "factors", "eliminated", "lagrangian", "hamiltonian", "dissipation"], Entries.many),
    **dict.fromkeys(["kinematics", "forces", "values", "initial"], Entries.table),
    **dict.fromkeys(["two_form", "brackets", "bivector"], Entries.pairs),
    **dict.fromkeys(["frame", "complement"], Entries.tables),
    "symmetry": Entries.fields,
    "metric": Entries.rows,
    "box": Entries.ranges,
}


def named_side(node: Node, names: Collection[str] = ("L", "L_cal")) -> Node:
    """The right side of `L = ...`."""
    named = node.kind == "relation" and node.value == ["="] and node.args[0].kind in ("name", "call")
    return node.args[1] if named and node.args[0].text in names else unlabelled(node)


class Outline:
    """The trees of each key, and the scope of their names."""

    def __init__(self, given: Given, loaded: Problem | None = None) -> None:
        self.given, self.loaded = given, loaded
        self.stated_by: Literal["", "line element", "hamiltonian"] = ""  # either stands in the place of the Lagrangian
        self.entries = Entries()
        self.declared = self._declarations()
        self.trees: dict[str, list[Any]] = {}
        self.dimension = entries.whole(*given["dimension"][-1], 1, limits.DIMENSION) if "dimension" in given else None
        self.vectors: set[str] = set()
        self.definitions: Table = []  # of names that vary
        self._read_equations()
        for key in (*_DYNAMICS[1:], "hamiltonian", "values"):
            self._read(key)
        self._read_geometry()
        self.entries.trees.clear()
        self._read("kinematics")
        kinematics = list(self.entries.trees)
        for key in [key for key in _READERS if key not in {*self.trees, "hamiltonian"}]:
            self._read(key)
        self.candidate = self._candidate_trees()
        self._respell()
        self._sort(kinematics)
        pasted = [] if "lagrangian" in given else self.trees["lagrangian"]  # it leads the constraints beside it
        dynamics = [*kinematics, *pasted, *(node for key in _DYNAMICS for node in self.trees[key])]
        self.scope = self._scope(Survey.of(dynamics))

    def _read_equations(self) -> None:
        given = self.given.get("equations", ())
        texts = [(x, where) for value, where in given for x in (value if isinstance(value, list | tuple) else [value])]
        short = [(text, where) for text, where in texts if isinstance(text, str) and len(text) <= limits.LENGTH]
        if any(has_line_element(text, where, self.entries.declared) for text, where in short):
            self.stated_by, self.entries.differentials = "line element", True
        self._read("equations")
        self.entries.differentials = False

    def _read_geometry(self) -> None:
        """A line element or a Hamiltonian, with the definitions beside it, is sorted as a Lagrangian is."""
        trees, statements = self.trees, self.trees["equations"]
        own = trees.pop("hamiltonian")
        if "hamiltonian" in self.given and (not own or self.stated_by or Survey.of(statements).derived):
            raise InputError(f"{self.where('hamiltonian')}: one expression is wanted, in the place of `equations`")
        statements = [*own, *statements]
        if self.stated_by:
            energy, beside = line_element.geodesic_lagrangian(statements, self.declared)
        elif (found := hamiltonians.stated(statements) or next(iter(own), None)) and (own or not trees["lagrangian"]):
            self.stated_by = "hamiltonian"
            energy, beside = hamiltonians.body_of(found, statements), [s for s in statements if s is not found]
            defining = [*beside, *(body for _, body in trees["values"])]
            hamiltonians.declare_phase_space(energy, defining, [k.text for k, _ in trees["values"]], self.declared)
        else:
            return
        if trees["lagrangian"]:
            raise InputError(f"{self.where('lagrangian')}: the {self.stated_by} states the motion; give one of the two")
        trees["lagrangian"], trees["equations"] = [energy], beside

    def _respell(self) -> None:
        if (loaded := self.loaded) is not None and (loaded.momenta or loaded.currents):
            self._change(lambda tree: in_its_names(tree, loaded))
        trees = self.trees
        taken = {*(name for names in self.declared.values() for name in names), *(k.text for k, _ in trees["values"])}
        taken |= {"Delta"} if self.stated_by == "line element" else set()  # Δ dt^2 is a product
        if has_matlab_indices(trees["equations"]):
            self._change(lambda tree: tree.mapped(indexed))
            trees = self.trees
        self._change(Respelling([n for key in _DYNAMICS for n in trees[key]], self.declared["coordinates"], taken))

    def _change(self, change: Callable[[Node], Node]) -> None:
        self.trees, self.candidate = _changed(self.trees, change), _changed(self.candidate, change)
        self.entries.trees[:] = map(change, self.entries.trees)

    def _sort(self, kinematics: list[Node]) -> None:
        """Leaves scalar equations, one Lagrangian and constraints, and puts what stood beside them under its key."""
        trees, declared = self.trees, self.declared
        for key in ("lagrangian", "dissipation"):
            if key in self.given and not trees[key]:
                raise InputError(f"{self.where(key)}: the text is empty")
        for key in ("constraints", "relations", "factors"):
            trees[key] = list(map(unlabelled, trees[key]))
        energies = list(map(named_side, trees["lagrangian"])) if len(trees["lagrangian"]) == 1 else trees["lagrangian"]
        frictions = [named_side(node, ("D",)) for node in trees["dissipation"]]
        others = [*kinematics, *trees["constraints"], *frictions, *(node for _, node in trees["forces"])]
        sorting = Sorting(trees["equations"], energies, others, trees["values"], declared)
        beside, expand = sorting.beside, sorting.expansion()
        if len(frictions := [*frictions, *beside["dissipation"]]) > 1:
            raise frictions[1].error("one dissipation function is wanted, and this is a second")
        for head, body in trees["initial"]:
            check_units(head, body, sorting.cast)
        declared["functions"] = sorting.functions() | declared["functions"]
        found = [[expand.sized(node)[0] for node in sorting.equations]]  # their limit comes once they are read
        found += [list(map(expand, nodes)) for nodes in (sorting.lagrangian, trees["constraints"], frictions)]
        defined = _shortest([(head, *expand.sized(head)) for head in sorting.defined() if not head.args])
        everything = [node for nodes in found for node in nodes]
        if self.dimension or any(map(has_vectors, everything)):
            found, defined = self._in_components(found, defined, sorting)
        trees.update(zip(_DYNAMICS, found), values=sorting.values)
        trees["assume"] += beside["assume"]
        trees["forces"] = [(key, expand(force)) for key, force in (*trees["forces"], *beside["forces"])]
        trees["initial"][:0] = [pair for pair in beside["initial"] if pair[0].text not in self.vectors]
        self.definitions = [
            (head, body) for head, body in defined if not self.trees["lagrangian"] or not is_energy(head)
        ]
        for head in sorting.defined():
            declared["functions"].pop(head.text, None)
            declared["parameters"].pop(head.text, None)
        pairs = (*sorting.values, *beside["initial"], *trees["forces"])
        self.entries.trees[:0] = [node for nodes in (*found, beside["assume"], *pairs) for node in nodes]

    def _in_components(
        self, found: list[list[Node]], defined: Table, sorting: Sorting
    ) -> tuple[list[list[Node]], Table]:
        everything = [*(node for nodes in found for node in nodes), *(body for _, body in defined)]
        derived = {
            n.text for tree in everything for d in tree.walk() if d.kind == "derivative" for n in _listed(d.args[0])
        }
        components = Components(everything, self.dimension, {*sorting.cast.moving, *derived}, sorting.cast.time)
        parts = iter(components.of(everything))
        scalars = [[part for _ in nodes for part in next(parts)] for nodes in found]
        for k, key in enumerate(_DYNAMICS):
            if key in ("lagrangian", "dissipation") and len(scalars[k]) > 1:
                raise found[k][0].error(f"the `{key}` is a scalar, and this is a vector")
        self.vectors = components.vectors
        known = {*self.declared["parameters"], *self.declared["unknowns"], *(key.text for key, _ in sorting.values)}
        for name, meant in components.doubts(everything).items():
            if name not in known:
                raise ambiguous(next(n for tree in everything for n in tree.walk() if n.text == name), name, meant)
        names = self.declared["coordinates"]
        self.declared["coordinates"] = {
            f"{x}_{k}" if k else x: node
            for x, node in names.items()
            for k in (range(1, (self.dimension or 0) + 1) if x in self.vectors else [0])
        }
        return scalars, [(head, own[0]) for (head, _), own in zip(defined, parts) if len(own) == 1]

    def _read(self, key: str) -> None:
        read = _READERS[key]
        self.trees[key] = [
            item for value, where in self.given.get(key, ()) for item in read(self.entries, value, where)
        ]

    def where(self, key: str) -> str:
        return self.given[key][-1][1] if key in self.given else key

    def _declarations(self) -> dict[str, dict[str, Node]]:
        declared: dict[str, dict[str, Node]] = {key: {} for key in _DECLARATIONS}
        listed: dict[str, str] = {}
        for key in _DECLARATIONS:
            for value, where in self.given.get(key, ()):
                self.entries.declare(entries.words(value))
                for node in self.entries.many(value, where):
                    constant = key in ("time", "parameters")
                    if node.order or node.kind not in (("name",) if constant else ("name", "call")):
                        raise node.error("expected a name; separate several with commas")
                    if node.text in listed and (listed[node.text] != "unknowns" or key == "unknowns"):
                        raise node.error(f"{node.text} is already listed in `{listed[node.text]}`")
                    if key == "functions" and node.text in RESERVED:
                        raise node.error(f"{node.text} is a known function; give the arbitrary one another name")
                    listed[node.text] = key
                    declared[key][node.text] = node
        declared["sought"], unknowns = declared["unknowns"], declared["unknowns"].items()
        declared["functions"] = {name: node for name, node in unknowns if node.kind == "call"} | declared["functions"]
        declared["unknowns"] = {name: node for name, node in unknowns if name not in declared["functions"]}
        if "time" in self.given and len(declared["time"]) != 1:
            raise InputError(f"{self.where('time')}: expected one name")
        self.entries.declare(listed)
        self.entries.trees.clear()
        return declared

    def _candidate_trees(self) -> dict[str, Any] | None:
        if "candidate" not in self.given:
            return None
        table, where = self.given["candidate"][-1]
        if not isinstance(table, Mapping):
            raise InputError(f"{where}: expected a table with any of {', '.join(CANDIDATE_KEYS)}")
        check_keys(table, CANDIDATE_KEYS, where)
        return {
            key: (self.entries.pairs if key in ("gauge", "bivector") else self.entries.one)(value, f"{where}, {key}")
            for key, value in table.items()
            if value is not None
        }

    def _is_for_graphs(self, dynamics: Survey, constants: set[str]) -> bool:
        """The paths of one equation are graphs: over x, unless a time is named or x has another role."""
        if "time" in self.given or "paths" not in self.given or self.given["paths"][-1][0] is not True:
            return False
        names = {name for tree in self.entries.trees for name in tree.names()}
        moving = {*dynamics.orders("t"), *self.declared["coordinates"]} - {*self.declared["functions"]}
        taken = {*moving, *constants, *self.declared["functions"], *(call.text for call in dynamics.calls)}
        is_timed = "t" in names or dynamics.clocks or any(d.variable for d in dynamics.derived)
        return len(moving) == 1 and "x" not in taken and not is_timed

    def _scope(self, dynamics: Survey) -> Scope:
        declared, trees = self.declared, self.trees
        if not (trees["equations"] or trees["lagrangian"] or trees["bivector"]):
            place = f"{self.where('equations')}: " if self.given.get("equations") else ""
            raise InputError(f"{place}nothing to read: a problem needs equations, a lagrangian or a bivector")
        for name in {call.text for call in dynamics.calls if call.exact} & declared["unknowns"].keys():
            declared["functions"][name] = declared["unknowns"].pop(name)  # in SymPy, f(x) is never a product
        velocities = [*declared["velocities"], *declared["controls"]]
        constants = {*declared["parameters"], *declared["unknowns"], *(key.text for key, _ in trees["values"])}
        constants |= {
            x for x in declared["reactions"] if not any(c.text == x and c.args[0].bare for c in dynamics.calls)
        }
        constants |= {head.text for head, _ in self.definitions}
        constants |= {f"{x}_{k + 1}" for x in constants & self.vectors for k in range(self.dimension or 0)}
        time = next(iter(declared["time"]), "") or dynamics.time(declared["functions"], declared["coordinates"])
        time = "x" if time == "t" and self._is_for_graphs(dynamics, constants) else time
        orders = dynamics.orders(time)
        found = [
            *(key.text for key, _ in trees["kinematics"] if key.kind != "derivative"),
            *orders,
            *(key.text for pair in trees["bivector"] for key in pair[:2] if key.bare),
        ]
        others = {*velocities, *declared["parameters"], *declared["unknowns"], *declared["functions"], ""}
        coordinates = list(declared["coordinates"] or dict.fromkeys(name for name in found if name not in others))
        if trees["equations"] and not (trees["lagrangian"] or velocities) and max(orders.values(), default=0) == 1:
            listed = {*others, *coordinates}
            coordinates += [name for name in orders if name not in listed]  # to be eliminated
        if time in {*coordinates, *others}:
            raise InputError(f"{time} is the independent variable; to use the name otherwise, choose another `time`")
        if max(len(coordinates), len(velocities)) > limits.DIMENSION:
            raise limits.PastLimit(f"more coordinates or velocities than the limit of {limits.DIMENSION}")
        survey = Survey.of(self.entries.trees)
        functions = {name: node if node.args else None for name, node in declared["functions"].items()}
        for node in declared["functions"].values():
            if any(inner.kind == "name" and inner.text in functions for a in node.args for inner in a.walk()):
                raise node.error("declare a function with plain arguments, as in V(x, y)")
        constants -= {*coordinates, *velocities}
        sought = frozenset(declared["unknowns"])
        scope = Scope(time, coordinates, velocities, constants, functions, survey, unknowns=sought)
        roles.check_coordinates(
            scope, Survey.of([*trees["equations"], *trees["lagrangian"]]), bool(declared["coordinates"])
        )
        return scope


def _shortest(definitions: list[tuple[Node, Node, int]]) -> Table:
    """Those that the answer repeats. Written out, the common subexpressions of a long model would swamp it."""
    sizes = sorted(size for *_, size in definitions)
    most = max((size for size, total in zip(sizes, accumulate(sizes)) if total <= limits.EXPANDED_NODES), default=0)
    return [(head, body) for head, body, size in definitions if size <= most]


def _changed(trees: Any, change: Callable[[Node], Node]) -> Any:
    """Every tree in a nest of lists, pairs and tables."""
    if isinstance(trees, dict):
        return {key: _changed(inner, change) for key, inner in trees.items()}
    if isinstance(trees, list | tuple):
        return type(trees)(_changed(inner, change) for inner in trees)
    return trees and change(trees)


def _listed(node: Node) -> list[Node]:
    """The names in q, or in the [x, y] that it stands for."""
    inner = node.ungrouped()
    if inner.kind == "tuple" or (inner.kind == "call" and has_vectors(inner)):
        return [name for entry in inner.args for name in _listed(entry)]
    return [inner] if inner.kind in ("name", "call") and node.kind == "group" else []
