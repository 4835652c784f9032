"""The way in: a path, text, SymPy objects or a table of keys becomes a `Problem`."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sympy import Add, Expr, S

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem, as_table
from helmholtz.reading import roles
from helmholtz.reading.assembly import Assembly, Draft, check_size
from helmholtz.reading.entries import Entries, Listing, is_list, items
from helmholtz.reading.fields import Reading
from helmholtz.reading.notation.definitions import Definition, Expansion
from helmholtz.reading.notation.meaning import Meaning
from helmholtz.reading.notation.scope import Scope, Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vectors import Components, has_vectors
from helmholtz.reading.outline import Given, Outline, named_side
from helmholtz.reading.problem_file import (
    OPTION_KEYS,
    PROBLEM_KEYS,
    check_keys,
    read_text,
    read_toml,
)
from helmholtz.reading.roles.respelling import Respelling, in_its_names
from helmholtz.reading.roles.usage import Usage
from helmholtz.reading.sorting import Sorting
from helmholtz.words import undotted

__all__ = ["read_expression", "read_problem"]

_KEYS = [*PROBLEM_KEYS, *OPTION_KEYS, "hamiltonian", "reactions", "dimension", "expect"]
_MERGED = ("values", "initial", "box")  # a keyword replaces the entries that it names, and keeps the others
_PROGRAM = re.compile(r"([^\n\0]*?\.(?i:py|m|jl|mo|ode))(?::([^\W\d][\w!]*))?")  # perhaps with a function's name
_UNREAD = {  # files that would otherwise be taken for equations, by their suffixes
    "C and C++ are": ".c .h .cc .cpp .hpp .ino",
    "Fortran is": ".f .f90",
    "R is": ".r",
    "notebooks are": ".ipynb .nb .mlx",
    "Simulink is": ".slx .mdl",
}
ROUNDING = 0.002  # by which a typed start may miss a holonomic constraint, as a share of the size of its terms


def read_problem(source: object = None, highest_order: int = 2, /, **keys: Any) -> Problem:
    """The problem in a file, in equations, in a table of keys or in a `Problem`; `keys` override what it says."""
    if isinstance(source, Draft):
        source = _finished(source)
    if not isinstance(source, Problem):
        problem = _finished(assemble(source, keys).draft(highest_order))
        return with_holonomic(problem, problem.holonomic)
    if all(value is None for value in keys.values()):
        return source
    problem = _finished(assemble(source, keys).draft(highest_order))
    _check_unchanged(source, problem, keys.get("dimension"))
    problem = replace(problem, vectors=source.vectors, keeps_floats=source.keeps_floats or problem.keeps_floats)
    problem = problem.with_decimals(source.decimals, source.typed_decimals)
    problem = replace(problem, definitions=source.definitions) if source.is_partial else problem
    if all(keys.get(key) is None for key in ("equations", "lagrangian", "constraints")):
        problem = replace(
            problem,
            definitions={x: value.xreplace(problem.values) for x, value in source.definitions.items()},
            hamiltonian=None if source.hamiltonian is None else source.hamiltonian.xreplace(problem.values),
            momenta=source.momenta,
            taken=source.taken,
            unsolving=source.unsolving or problem.unsolving,
            currents=source.currents,
            is_divided=source.is_divided,
        )
    return problem if keys.get("constraints") is not None else with_holonomic(problem, source.holonomic)


def _finished(draft: Draft) -> Problem:
    check_size(problem := draft.finished())
    return problem


def with_holonomic(problem: Problem, constraints: Sequence[Expr]) -> Problem:
    """The problem holds their rates alone, so a start that misses them would give the motion of another system."""
    constraints = [c.xreplace(problem.values) for c in constraints]
    start = {problem.time: S.Zero, **problem.initial}
    for c in (c for c in constraints if c.has(*problem.initial)):
        miss = c.xreplace(start)
        sizes = [*Add.make_args(c), *(x * c.diff(x) for x in problem.coordinates)]
        if miss.is_number and abs(miss) > ROUNDING * Add(*(abs(x.xreplace(start)) for x in sizes)):
            raise InputError(f"initial: the values miss the holonomic constraint {c} = 0, by {float(abs(miss)):.3g}")
    return replace(problem, holonomic=tuple(constraints))


def _check_unchanged(loaded: Problem, problem: Problem, dimension: object) -> None:
    """The values and the dimension of a loaded problem are in its equations already."""
    for x, value in loaded.values.items():
        if problem.values.get(x) != value.xreplace(problem.values):
            raise InputError(f"values: the problem was loaded with {x} = {value}; load it without that value")
    if dimension is not None and loaded.vectors and str(dimension).strip() not in map(str, loaded.vectors.values()):
        raise InputError("dimension: the problem was loaded with another; give it to `load`")


def assemble(source: object, keys: Mapping[str, Any]) -> Reading:
    if keys.get("args") is not None:
        raise InputError("`args` goes with a Python function; for a file or equations, give `values`")
    keys = {key: value for key, value in keys.items() if key != "args"}
    layout, is_divided = source.layout if isinstance(source, Problem) else (), False
    if (program := _program(source, keys)) is not None:
        if clash := [key for key in ("equations", "hamiltonian", "reactions") if keys.get(key) is not None]:
            raise InputError(f"`{clash[0]}` cannot be given with a program, which states the equations")
        source, keys = program.keys, {key: value for key, value in keys.items() if key != "dimension"}
        layout, is_divided = program.layout, program.is_divided
    given = _given(source)
    for key, values in _flattened(keys, "").items():
        given[key] = [*given.get(key, []), *values] if key in _MERGED else values
    loaded = source if isinstance(source, Problem) else None
    return Reading(given, lambda own: Assembly(Outline(own, loaded), layout, is_divided))


def read_expression(expression: object, problem: Problem, where: str = "expression") -> Expr:
    """An expression in the names of `problem`. It may hold momenta, and constants and functions of its own."""
    return meaning_in(problem, expression, where, Entries())[0]


def meaning_in(problem: Problem, expression: object, where: str, entries: Entries) -> tuple[Expr, Problem]:
    """The expression, and the problem with its rounded decimals noted."""
    if problem.independent and not (problem.constraints or problem.velocities or problem.vectors):
        from helmholtz.reading.fields.assembly import density_in

        return density_in(problem, expression, where, entries)
    functions = {node.text: node for node in Entries().many(problem.functions, "functions")}
    coordinates = [x.name for x in problem.coordinates]
    velocities = [u.name for u in (*problem.velocities, *problem.controls)]
    constants = {c.name for c in (*problem.parameters, *problem.unknowns, *problem.values)}
    entries.declare([problem.time.name, *coordinates, *velocities, *constants, *functions])
    statements = [in_its_names(node, problem) for node in entries.many(expression, where)]
    node = _expression(list(map(Respelling(statements, coordinates, constants), statements)), problem, where)
    scope = Scope(problem.time.name, coordinates, velocities, constants, {**functions}, Survey.of([node]))
    meaning = Meaning(scope, problem.values)
    meaning.rates, meaning.with_momenta, meaning.keeps_floats = dict(problem.kinematics), True, problem.keeps_floats
    meaning.highest_order = HIGHEST_ORDER // 2 if problem.is_of_higher_order else 2
    value = meaning(node)
    roles.check_constants(Usage(scope, meaning.constants, [], [value]))
    return value, problem.with_decimals(meaning.decimals, meaning.typed_decimals)


def _expression(statements: list[Node], problem: Problem, where: str) -> Node:
    """It may come with definitions, as in `L = T - V; T = ...`, and hold the problem's vectors."""
    if not statements:
        raise InputError(f"{where}: the text is empty")
    node, names = named_side(statements[0]), {x.name: statements[0] for x in problem.coordinates}
    if statements[1:] or node.kind == "relation":
        declared = defaultdict[str, dict[str, Node]](dict, coordinates=names, time={problem.time.name: node})
        sorting = Sorting([], statements, [], [], declared)
        if beside := [key for key in ("dissipation", "forces") if sorting.beside[key]]:
            raise InputError(f"{where}: one expression is wanted here; give the `{beside[0]}` apart from it")
        constants = {head.text: Definition(head, body) for head, body in sorting.values}
        node = Expansion(constants, problem.time.name)(sorting.expansion()(sorting.lagrangian[0]))
    if problem.vectors or has_vectors(node):
        components = Components([node], max(problem.vectors.values(), default=None), problem.vectors, problem.time.name)
        node, *others = components.of([node])[0]
        if others:
            raise node.error("a scalar is wanted here, and this is a vector or a list")
    return node


def _program(source: object, keys: Mapping[str, Any]) -> Listing | None:
    """The keys that a program states. A Python function comes traced already, by the caller's process."""
    source = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if isinstance(source, Listing):
        return source
    if not isinstance(source, str | os.PathLike) or not (match := _PROGRAM.fullmatch(str(os.fspath(source)))):
        return None
    if isinstance(source, str) and "=" in source and not os.path.exists(match[1]):
        return None
    from helmholtz.reading.programs.files import read_program
    from helmholtz.reading.programs.wishes import wishes_of

    return read_program(Path(match[1]), match[2] or "", wishes_of(keys))


def _given(source: object) -> Given:
    if source is None:
        return {}
    if isinstance(source, Problem):
        return _flattened(as_table(source), "")
    if isinstance(source, Mapping):
        is_solved = any(not isinstance(key, str) or key.endswith("'") or undotted(key)[1] for key in source)
        return {"equations": [(source, "equations")]} if is_solved else _flattened(source, "")
    if (path := _path(source)) is not None:
        if path.suffix.lower() == ".toml":
            return _flattened(read_toml(path), f"{path}: ")
        _check_is_read(path)
        return {"equations": [(read_text(path), str(path))]}
    if not is_list(source):
        return {"equations": [(source, "equation")]}
    listed = items(source)
    if len(listed) == 1 and not is_list(listed[0]):
        return _given(listed[0])
    for item in listed:
        if (path := _path(item)) is not None:
            raise InputError(f"{path}: give one file, or equations, but not several files or both")
    return {"equations": [(item, f"equation {index}") for index, item in enumerate(listed, 1)]}


def _check_is_read(path: Path) -> None:
    for kind, suffixes in _UNREAD.items():
        if path.suffix.lower() in suffixes.split():
            raise InputError(
                f"{path}: {kind} not read; give the equations as text, or a program in Python, MATLAB, Julia, Modelica "
                "or XPPAUT"
            )


def _path(source: object) -> Path | None:
    if isinstance(source, os.PathLike):
        return Path(source)
    if not isinstance(source, str) or "\0" in source:
        return None
    is_named = source.lower().endswith((".toml", ".txt", ".tex"))
    is_file = is_named or ("=" not in source and (os.path.exists(source) or _PROGRAM.fullmatch(source)))
    return Path(source) if is_file else None


def _flattened(table: Mapping[str, Any], prefix: str) -> Given:
    """Each key with its value and its place, the options among the rest."""
    check_keys(table, _KEYS, prefix.rstrip(": ") or "problem")
    options = table.get("options")
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"{prefix}options: expected a table")
    check_keys(options or {}, OPTION_KEYS, f"{prefix}[options]")
    return {
        key: [(value, f"{prefix}{key}")]
        for key, value in [*(options or {}).items(), *table.items()]
        if value is not None and key not in ("options", "expect")
    }
