"""The keys of a problem, parsed, with every name given its role. Nothing is evaluated yet."""

from collections.abc import Callable, Mapping
from typing import Any

from helmholtz.errors import InputError
from helmholtz.reading import entries, limits
from helmholtz.reading.entries import Entries
from helmholtz.reading.notation.scope import Scope, Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import RESERVED
from helmholtz.reading.problem_file import CANDIDATE_KEYS, check_keys

Given = dict[str, list[tuple[Any, str]]]  # for each key, its values and where each was found

_DECLARATIONS = ("time", "coordinates", "velocities", "controls", "unknowns", "parameters", "functions")
_DYNAMICS = ("kinematics", "equations", "lagrangian", "constraints")
_READERS: dict[str, Callable[[Entries, Any, str], list[Any]]] = {
    **dict.fromkeys(["equations", "constraints", "relations", "assume", "symmetry", "dependent"], Entries.many),
    **dict.fromkeys(["variables", "factors", "eliminated"], Entries.many),
    **dict.fromkeys(["kinematics", "forces", "values", "initial"], Entries.table),
    **dict.fromkeys(["two_form", "brackets", "bivector"], Entries.pairs),
    **dict.fromkeys(["frame", "complement"], Entries.tables),
    "lagrangian": lambda reader, value, where: [lagrangian_side(reader.one(value, where))],
    "metric": Entries.rows,
    "box": Entries.ranges,
}


def lagrangian_side(node: Node) -> Node:
    """The right side of `L = ...`."""
    named = node.kind == "relation" and node.value == ["="] and node.args[0].kind in ("name", "call")
    return node.args[1] if named and node.args[0].text in ("L", "L_cal") else node


class Outline:
    """The trees of each key, and the scope of their names."""

    def __init__(self, given: Given) -> None:
        self.given = given
        self.entries = Entries()
        self.declared = self._declarations()
        self.trees: dict[str, list[Any]] = {}
        dynamics = Survey()
        for key in _DYNAMICS:
            self._read(key)
        for node in self.entries.trees:
            dynamics.add(node)
        for key in _READERS:
            if key not in _DYNAMICS:
                self._read(key)
        self.candidate = self._candidate_trees()
        self.scope = self._scope(dynamics)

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


def _words(value: object) -> list[str]:
    """The names in a declaration that would otherwise be read as known functions."""
    texts = entries.items(value) if entries.is_list(value) else [value]
    return [word for text in texts if isinstance(text, str) for word in text.replace(",", " ").split()]
