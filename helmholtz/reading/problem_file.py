"""The problem file: its keys, and the way from a path to a table of them and from a `Problem` back to TOML."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sympy import Basic, Eq, Rational
from sympy.core.relational import Relational

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Candidate, Options, Problem, dot
from helmholtz.reading import limits
from helmholtz.views.written_decimals import with_decimals
from helmholtz.views.printing import with_primes

PROBLEM_KEYS = [f.name for f in fields(Problem) if f.compare]
OPTION_KEYS = [f.name for f in fields(Options)]
CANDIDATE_KEYS = [f.name for f in fields(Candidate)]


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.FILE_LENGTH + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text; save it with that encoding") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > limits.FILE_LENGTH:
        raise InputError(f"{path}: the file is longer than the limit of {limits.FILE_LENGTH} characters")
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}{_cause(text, str(error))}") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise InputError(f"{path}: a number or a nesting of lists in the file is past the limit") from None


def _cause(text: str, error: str) -> str:
    """What a page or a chat has usually left in the line that the error names."""
    number = re.search(r"line (\d+)", error)
    line = "".join(text.split("\n")[int(number[1]) - 1 :][:1]) if number else ""
    causes = {
        r"^\s*(```|~~~)": "remove the Markdown fence around the file",
        "[“”„‘’]": "the line has curly quotes; use straight ones",
        r"[^\S \t]|\u200b": "the line has a no-break or other special space; use a plain one",
        r"\\": "LaTeX goes between single quotes, '''like this'''",
    }
    return next((f"; {cause}" for pattern, cause in causes.items() if re.search(pattern, line)), "")


def check_keys(given: Iterable[object], known: list[str], where: str) -> None:
    for key in given:
        if key in known:
            continue
        if key in PROBLEM_KEYS:
            raise InputError(f"{where}: '{key}' does not belong here; in a file, put it above the first [table]")
        near = get_close_matches(str(key)[:40].lower(), known, 1)
        advice = f"did you mean '{near[0]}'?" if near else f"the keys are {', '.join(known)}"
        raise InputError(f"{where}: unknown key {str(key)[:40]!r}; {advice}")


def as_table(problem: Problem) -> dict[str, Any]:
    """The keys that state `problem`, holding its SymPy objects."""
    table = _changed(problem, Problem())
    table["time"] = problem.time
    if problem.values:  # no longer in any expression, so they are known only if they are declared
        table["parameters"] = (*problem.parameters, *problem.values)
    if "options" in table:
        table["options"] = _changed(problem.options, Options())
    if problem.candidate is not None:
        table["candidate"] = _changed(problem.candidate, Candidate())
    return table


def _changed(record: Any, default: Any) -> dict[str, Any]:
    names = (f.name for f in fields(record) if f.compare)
    return {name: getattr(record, name) for name in names if getattr(record, name) != getattr(default, name)}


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
    table = {key: _in_text(table[key], problem.decimals) for key in PROBLEM_KEYS if key in table}
    sections = {key: table.pop(key) for key in ("frame", "complement", "options", "candidate") if key in table}
    heading = {key: table.pop(key) for key in ("title", "source") if key in table}
    return "\n".join([_lines(heading | table), *(f"[{name}]\n{_lines(keys)}" for name, keys in sections.items())])


def _in_text(value: Any, decimals: Sequence[Rational]) -> Any:
    if isinstance(value, Mapping):
        return {key: _in_text(item, decimals) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_in_text(item, decimals) for item in value]
    if isinstance(value, Relational):
        return with_primes(value.func(*(with_decimals(side, decimals) for side in value.args), evaluate=False))
    return with_primes(with_decimals(value, decimals)) if isinstance(value, Basic) else value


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
