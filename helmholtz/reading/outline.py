"""The keys of a problem, parsed, with every name given its role. Nothing is evaluated yet."""

from collections.abc import Callable, Mapping
from typing import Any

from helmholtz.errors import InputError
from helmholtz.reading import entries, limits
from helmholtz.reading.entries import Entries, Table
from helmholtz.reading.notation.scope import Scope, Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vectors import Components, has_vectors
from helmholtz.reading.notation.vocabulary import RESERVED
from helmholtz.reading.problem_file import CANDIDATE_KEYS, check_keys
from helmholtz.reading.sorting import Sorting, is_energy, unlabelled, with_rates

Given = dict[str, list[tuple[Any, str]]]  # for each key, its values and where each was found

_DECLARATIONS = ("time", "coordinates", "velocities", "controls", "unknowns", "parameters", "functions")
_DYNAMICS = ("equations", "lagrangian", "constraints")
_READERS: dict[str, Callable[[Entries, Any, str], list[Any]]] = {
    **dict.fromkeys(["equations", "constraints", "relations", "assume", "symmetry", "dependent"], Entries.many),
    **dict.fromkeys(["variables", "factors", "eliminated", "lagrangian", "dissipation"], Entries.many),
    **dict.fromkeys(["kinematics", "forces", "values", "initial"], Entries.table),
    **dict.fromkeys(["two_form", "brackets", "bivector"], Entries.pairs),
    **dict.fromkeys(["frame", "complement"], Entries.tables),
    "metric": Entries.rows,
    "box": Entries.ranges,
}


def lagrangian_side(node: Node) -> Node:
    """The right side of `L = ...`."""
    named = node.kind == "relation" and node.value == ["="] and node.args[0].kind in ("name", "call")
    return node.args[1] if named and node.args[0].text in ("L", "L_cal") else unlabelled(node)


class Outline:
    """The trees of each key, and the scope of their names."""

    def __init__(self, given: Given) -> None:
        self.given = given
        self.entries = Entries()
        self.declared = self._declarations()
        self.trees: dict[str, list[Any]] = {}
        self.dimension = entries.whole(*given["dimension"][-1], 1, limits.DIMENSION) if "dimension" in given else None
        self.vectors: set[str] = set()
        self.definitions: Table = []  # of names that vary
        for key in (*_DYNAMICS, "values"):
            self._read(key)
        self.entries.trees.clear()
        self._read("kinematics")
        kinematics = list(self.entries.trees)
        for key in [key for key in _READERS if key not in self.trees]:
            self._read(key)
        self.candidate = self._candidate_trees()
        self.warnings = self._sort(kinematics)
        dynamics = Survey()
        pasted = [] if "lagrangian" in given else self.trees["lagrangian"]  # it leads the constraints beside it
        for node in (*kinematics, *pasted, *(node for key in _DYNAMICS for node in self.trees[key])):
            dynamics.add(node)
        self.scope = self._scope(dynamics)

    def _sort(self, kinematics: list[Node]) -> list[str]:
        """Leaves scalar equations, one Lagrangian and constraints, and puts what stood beside them under its key."""
        trees, declared = self.trees, self.declared
        if "lagrangian" in self.given and not trees["lagrangian"]:
            raise InputError(f"{self.where('lagrangian')}: the text is empty")
        for key in ("constraints", "relations", "factors"):
            trees[key] = list(map(unlabelled, trees[key]))
        energies = (
            list(map(lagrangian_side, trees["lagrangian"])) if len(trees["lagrangian"]) == 1 else trees["lagrangian"]
        )
        typed = iter(with_rates([*trees["equations"], *energies, *trees["constraints"]], declared))
        statements, energies, constraints = ([next(typed) for _ in trees[key]] for key in _DYNAMICS)
        mentions = [node for _, node in trees["forces"]]
        sorting = Sorting(statements, energies, [*kinematics, *constraints, *mentions], trees["values"], declared)
        expand = sorting.expansion()
        declared["functions"] = sorting.functions_of_definitions() | declared["functions"]
        found = [list(map(expand, nodes)) for nodes in (sorting.equations, sorting.lagrangian, constraints)]
        defined = [(head, expand(head)) for head in sorting.defined() if not head.args]
        everything = [node for nodes in found for node in nodes]
        if self.dimension or any(map(has_vectors, everything)):
            found, defined = self._in_components(found, defined, sorting)
        trees.update(zip(_DYNAMICS, found), values=sorting.values)
        trees["assume"] += sorting.assume
        trees["initial"][:0] = [pair for pair in sorting.initial if pair[0].text not in self.vectors]
        self.definitions = [
            (head, body) for head, body in defined if not self.trees["lagrangian"] or not is_energy(head)
        ]
        for head in sorting.defined():
            declared["functions"].pop(head.text, None)
            declared["parameters"].pop(head.text, None)
        beside = [*sorting.assume, *(node for pair in (*sorting.values, *sorting.initial) for node in pair)]
        self.entries.trees[:0] = [*(node for nodes in found for node in nodes), *beside]
        return sorting.warnings

    def _in_components(
        self, found: list[list[Node]], defined: Table, sorting: Sorting
    ) -> tuple[list[list[Node]], Table]:
        everything = [*(node for nodes in found for node in nodes), *(body for _, body in defined)]
        derived = {
            n.text for tree in everything for d in tree.walk() if d.kind == "derivative" for n in _listed(d.args[0])
        }
        components = Components(everything, self.dimension, {*sorting.moving, *derived}, sorting.time)
        parts = iter(components.of(everything))
        scalars = [[part for _ in nodes for part in next(parts)] for nodes in found]
        if len(scalars[1]) > 1:
            raise found[1][0].error("a Lagrangian is a scalar, and this is a vector")
        self.vectors = components.vectors
        known = {*self.declared["parameters"], *self.declared["unknowns"], *(key.text for key, _ in sorting.values)}
        sorting.warnings += [
            f"{name} is read as a constant{' vector' if name in self.vectors else ''}, not as {meant}; "
            "if it is one, list it in `parameters`"
            for name, meant in components.doubts(everything).items()
            if name not in known
        ]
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
        roles: dict[str, str] = {}
        for key in _DECLARATIONS:
            for value, where in self.given.get(key, ()):
                self.entries.declare(_words(value))
                for node in self.entries.many(value, where):
                    constant = key in ("time", "unknowns", "parameters")
                    if node.order or node.kind not in (("name",) if constant else ("name", "call")):
                        raise node.error("expected a name; separate several with commas")
                    if node.text in roles and {key, roles[node.text]} != {"parameters", "unknowns"}:
                        raise node.error(f"{node.text} is already listed in `{roles[node.text]}`")
                    if key == "functions" and node.text in RESERVED:
                        raise node.error(f"{node.text} is a known function; give the arbitrary one another name")
                    roles[node.text] = key
                    declared[key][node.text] = node
        if "time" in self.given and len(declared["time"]) != 1:
            raise InputError(f"{self.where('time')}: expected one name")
        self.entries.declare(roles)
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

    def _scope(self, dynamics: Survey) -> Scope:
        declared, trees = self.declared, self.trees
        if not (trees["equations"] or trees["lagrangian"] or trees["bivector"]):
            place = f"{self.where('equations')}: " if self.given.get("equations") else ""
            raise InputError(f"{place}nothing to read: a problem needs equations, a lagrangian or a bivector")
        velocities = [*declared["velocities"], *declared["controls"]]
        constants = {*declared["parameters"], *declared["unknowns"], *(key.text for key, _ in trees["values"])}
        constants |= {head.text for head, _ in self.definitions}
        time = next(iter(declared["time"]), "") or dynamics.time(declared["functions"], declared["coordinates"])
        orders = dynamics.orders(time)
        found = [
            *(key.text for key, _ in trees["kinematics"] if key.kind != "derivative"),
            *orders,
            *(key.text for pair in trees["bivector"] for key in pair[:2] if key.bare),
        ]
        others = {*velocities, *declared["parameters"], *declared["unknowns"], *declared["functions"], ""}
        coordinates = list(declared["coordinates"] or dict.fromkeys(name for name in found if name not in others))
        if trees["equations"] and not (trees["lagrangian"] or velocities) and max(orders.values(), default=0) == 1:
            coordinates += [name for name in orders if name not in {*others, *coordinates}]  # to be eliminated
        if time in {*coordinates, *others}:
            raise InputError(f"{time} is the independent variable; to use the name otherwise, choose another `time`")
        if max(len(coordinates), len(velocities)) > limits.DIMENSION:
            raise InputError(f"more coordinates or velocities than the limit of {limits.DIMENSION}")
        survey = Survey()
        for node in self.entries.trees:
            survey.add(node)
        functions = {name: node if node.args else None for name, node in declared["functions"].items()}
        for node in declared["functions"].values():
            if any(inner.kind == "name" and inner.text in functions for a in node.args for inner in a.walk()):
                raise node.error("declare a function with plain arguments, as in V(x, y)")
        scope = Scope(time, coordinates, velocities, constants - {*coordinates, *velocities}, functions, survey)
        if not declared["coordinates"]:
            scope.check_coordinates(orders)
        return scope


def _listed(node: Node) -> list[Node]:
    """The names in q, or in the [x, y] that it stands for."""
    inner = node.ungrouped()
    if inner.kind == "tuple" or (inner.kind == "call" and has_vectors(inner)):
        return [name for entry in inner.args for name in _listed(entry)]
    return [inner] if inner.kind in ("name", "call") and node.kind == "group" else []


def _words(value: object) -> list[str]:
    """The names in a declaration that would otherwise be read as known functions."""
    texts = entries.items(value) if entries.is_list(value) else [value]
    return [word for text in texts if isinstance(text, str) for word in text.replace(",", " ").split()]
