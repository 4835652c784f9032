"""The worked problems that ship with the package."""

import difflib
import os
import re
from pathlib import Path
from typing import NamedTuple

from helmholtz.errors import InputError


class Case(NamedTuple):
    """An entry of the gallery. Any verb takes it, or its name, in place of a file."""

    name: str  # with its folder, as in "free/kepler-plane"
    title: str
    command: str  # the command it was written for
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


def _root() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "cases" if (package / "cases").is_dir() else package.parent / "cases"


def _paths() -> dict[str, Path]:
    return {f"{path.parent.name}/{path.stem}": path for path in sorted(_root().glob("*/*.toml"))}


def _case(name: str, path: Path) -> Case:
    import tomllib

    table = tomllib.loads(path.read_text(encoding="utf-8"))
    task = table.get("expect", {}).get("task", "solve")
    return Case(name, table.get("title", ""), "solve --dissipative" if task == "dissipative" else task, path)


def cases(containing: str = "") -> tuple[Case, ...]:
    """The gallery's entries: all, those of one folder, or those whose name or title contains the given text.

    Each has a `name`, a `title`, the `command` that it was written for, and a `path`.

    >>> "snakeboard" in helmholtz.cases("snakeboard")[0].name
    True
    """
    found = [_case(name, path) for name, path in _paths().items()]
    folder = tuple(case for case in found if case.path.parent.name == containing)
    return folder or tuple(case for case in found if containing.casefold() in f"{case.name} {case.title}".casefold())


def find(name: str) -> Path | None:
    """The case with this name, with or without its folder."""
    matches = {full: path for full, path in _paths().items() if name in (full, path.stem)}
    if len(matches) > 1:
        raise InputError(f"several cases are named {name}: write {' or '.join(matches)}")
    return next(iter(matches.values()), None)


def resolve(source: object) -> object:
    """A case's path in place of its name. A file of that name comes first, and anything else passes through."""
    if isinstance(source, Case):
        return source.path
    name = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]+(/[\w-]+)?", name) or os.path.isfile(name):
        return source
    if path := find(name):
        return path
    if os.path.isdir(name):
        return source
    names = _paths()
    near = difflib.get_close_matches(name, [*names] if "/" in name else {p.stem for p in names.values()}, 3)
    advice = f"did you mean {' or '.join(near)}?" if near else "`helmholtz cases` lists the cases"
    raise InputError(f"{name} is not an equation, a file or the name of a case: {advice}")
