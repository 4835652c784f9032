"""A `Problem` as the text of a problem file, with short tables and lists on one line."""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from sympy import Basic, Eq
from sympy.core.relational import Relational

from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem, as_table
from helmholtz.views.decimals.numbers import Speller, ending
from helmholtz.views.printing import with_primes
from helmholtz.views.written_decimals import with_decimals


def write_problem(problem: Problem, **replaced: Any) -> str:
    """TOML that `read_problem` reads back as an equal problem. `replaced` are keys to write in place of its own."""
    table = as_table(problem)
    for key in ("equations", "constraints", "relations"):
        if key in table:
            table[key] = [Eq(side, 0, evaluate=False) for side in table[key]]
    if problem.kinematics:
        table["kinematics"] = [Eq(dot(x), rate, evaluate=False) for x, rate in problem.kinematics.items()]
    if problem.time == Problem().time and not problem.functions:
        del table["time"]
    table |= replaced
    speller = Speller(ending(problem.typed_decimals), lambda _: True, is_printed=False)

    def spelled(formula: Basic) -> Basic:
        doubted = with_decimals(formula, problem.decimals)
        return speller(doubted) if problem.typed_decimals else doubted

    table = {f.name: _in_text(table[f.name], spelled) for f in fields(Problem) if f.name in table}
    sections = {key: table.pop(key) for key in ("frame", "complement", "options", "candidate") if key in table}
    heading = {key: table.pop(key) for key in ("title", "source") if key in table}
    return "\n".join([_lines(heading | table), *(f"[{name}]\n{_lines(keys)}" for name, keys in sections.items())])


def _in_text(value: Any, spelled: Callable[[Basic], Basic]) -> Any:
    if isinstance(value, Mapping):
        return {key: _in_text(item, spelled) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_in_text(item, spelled) for item in value]
    if isinstance(value, Relational):
        return with_primes(value.func(*(spelled(side) for side in value.args), evaluate=False))
    return with_primes(spelled(value)) if isinstance(value, Basic) else value


def _lines(table: Mapping[Any, Any]) -> str:
    lines = []
    for key, value in table.items():
        line = f"{_key(key)} = {_toml(value)}"
        if len(line) > 100 and isinstance(value, list | tuple):
            line = "".join([f"{_key(key)} = [\n", *(f"  {_toml(item)},\n" for item in value), "]"])
        lines.append(f"{line}\n")
    return "".join(lines)


def _key(key: object) -> str:
    return _toml(",".join(map(str, key))) if isinstance(key, tuple) else str(key)


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    # JSON's strings, whole numbers and booleans are TOML's, but for the raw delete character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
