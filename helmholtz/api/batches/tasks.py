"""The problems of a batch: files and folders, times the points of a grid."""

import hashlib
import itertools
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from helmholtz.api import calling, chaining, gallery
from helmholtz.api.table import VERBS
from helmholtz.errors import InputError
from helmholtz.results.status import Status
from helmholtz.runtime import worker
from helmholtz.runtime.protocol import Request

MAX_TASKS = 1_000_000
MAX_SHIPPED = 1 << 24  # bytes; a longer file stays where it is, for the reader to refuse
SUFFIXES = ".toml", ".txt"
Record = dict[str, Any]


class Task(NamedTuple):
    label: Record  # the first keys of its line
    request: Request
    place: str  # the real path of its file, or else the problem itself
    content: bytes | None  # of its file, which another machine may not have
    refusal: str = ""  # why a SymPy model could not be read


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="backslashreplace")).hexdigest()[:16]


def name_of(place: str, point: Mapping[str, str]) -> str:
    """The middle of an id. The others are digests of the question, and of the file's content."""
    return digest((place, sorted(point.items())))


def value_of(text: str) -> Fraction | str:
    """The same for all spellings of one number, such as 1/2, 0.5 and 5e-1."""
    text = "".join(text.split())
    is_number = len(text) < 1000 and re.fullmatch(r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)", text)
    return Fraction(text) if is_number else text


def tasks(problems: Any, command: str, grid: Mapping[Any, Any], keys: dict[str, Any], timeout: float) -> list[Task]:
    sources = list(_sources(problems, keys)) or ([None] if "lagrangian" in keys else [])
    if not sources:
        raise InputError("batch needs problems: files, folders, or the equations of one system")
    for key, table in {"grid": grid, "values": keys.get("values", {}) if grid else {}}.items():
        if not isinstance(table, Mapping):
            raise InputError(f'{key}: expected a table of names, as in {{"k": ...}}')
    axes = {str(name): _axis(str(name), values) for name, values in grid.items()}
    if twice := sorted(axes.keys() & map(str, keys.get("values", ()))):
        raise InputError(f"{twice[0]} has both a grid and a set value")
    if len(sources) * math.prod(map(len, axes.values())) > MAX_TASKS:
        raise InputError(f"a batch holds at most {MAX_TASKS} problems")
    question = digest((command, sorted(keys.items())))
    made: dict[object, Task] = {}
    for number, source in enumerate(sources):
        file, content = (str(source), _content(source)) if isinstance(source, Path) else (None, None)
        request = calling.request_for(VERBS[command], source, keys, timeout)._replace(views=("json",))
        for values in itertools.product(*axes.values()):
            point = dict(zip(axes, values))
            at_point = {**request.keys, "values": {**keys.get("values", {}), **point}} if point else request.keys
            posed, refusal = _adopted(request._replace(keys=at_point))
            # The text of a SymPy model would hold its address, and lack the assumptions of its symbols.
            place = os.path.realpath(file) if file else repr(posed.source) + refusal
            name = name_of(place, point)
            label = {"file": file, "grid": point, "command": command, "id": f"{question}-{name}-{digest(content)}"}
            # A file that is named twice is run once. Other problems are known only by their position.
            made.setdefault(name if file else (name, number), Task(label, posed, place, content, refusal))
    return list(made.values())


def _adopted(request: Request) -> tuple[Request, str]:
    try:
        return calling.adopted(request)[0], ""
    except InputError as why:
        return request._replace(source=None, keys={}, arguments={}), str(why)


def _is_one_model(problems: Any, keys: Mapping[str, Any]) -> bool:
    """A column of SymPy equations, a list of them that are coupled, a mass matrix with its forcing, or (M, C, K)."""
    if isinstance(problems, list | tuple) and problems and all(getattr(x, "ndim", 0) == 2 for x in problems):
        return True
    if (sympy := sys.modules.get("sympy")) is None:
        return False
    if not isinstance(problems, list | tuple):
        return isinstance(problems, sympy.MatrixBase)
    if len(problems) == 2 and isinstance(problems[0], sympy.MatrixBase):
        return problems[0].is_square and "coordinates" in keys
    if not all(isinstance(x, sympy.Basic) for x in problems):
        return False
    moving = {d.expr for x in problems for d in x.atoms(sympy.Derivative) if len(d.expr.args) == 1}
    return any(len(x.atoms(sympy.Function) & moving) > 1 for x in problems)


def _sources(problems: Any, keys: Mapping[str, Any]) -> Iterator[Any]:
    single = isinstance(problems, str | Mapping | gallery.Case) or not isinstance(problems, Iterable)
    items = [problems] if single or chaining.is_result(problems) or _is_one_model(problems, keys) else list(problems)
    equations = [item for item in items if isinstance(item, str) and "=" in item and not os.path.exists(item)]
    if equations and len(equations) < len(items):
        raise InputError(f"{equations[0]!r} is not a file, and batch takes either files or one system's equations")
    for item in [equations] if equations else items:
        yield from _files(item) if isinstance(item, str | os.PathLike) else [item]


def _files(name: str | os.PathLike[str]) -> list[Path]:
    path = Path(name)
    if path.is_dir():
        visible = (p for p in path.rglob("*") if not any(part[0] == "." for part in p.relative_to(path).parts))
        if not (files := sorted(p for p in visible if p.suffix.lower() in SUFFIXES and not p.is_dir())):
            raise InputError(f"there is no {' or '.join(SUFFIXES)} file in {path}")
        return files
    if found := path if path.exists() else gallery.find(str(name)):
        return [found]
    raise InputError(f"there is no file, folder or case named {name}")


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_SHIPPED else None
    except OSError:
        return None  # the reader will say why, on this problem's own line


def _axis(name: str, values: Any) -> list[str]:
    """From `1,2,5`, from `START:STOP:COUNT` with both ends included and exact steps, or from any iterable."""
    if isinstance(values, str) and ":" in values:
        return _spaced(name, values)
    items = values.split(",") if isinstance(values, str) else values if isinstance(values, Iterable) else [values]
    axis = [str(item).strip() for item in itertools.islice(items, MAX_TASKS + 1)]
    if not axis or not all(axis):
        raise InputError(f"the grid of {name} has an empty value")
    spellings: dict[Fraction | str, str] = {}
    for text in axis:
        spellings.setdefault(value_of(text), text)
    return list(spellings.values())


def _spaced(name: str, text: str) -> list[str]:
    try:
        *ends, last = text.split(":")
        start, stop = (Fraction(end if "/" in end else repr(float(end))) for end in ends)
        count = int(last)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"the grid of {name} must be START:STOP:COUNT in plain numbers, not {text}") from None
    if not 2 <= count <= MAX_TASKS:
        raise InputError(f"the grid of {name} needs a COUNT from 2 to {MAX_TASKS}, not {count}")
    return [str(start + (stop - start) * i / (count - 1)) for i in range(count)]


def perform(task: Task, progress: Callable[[str], None] | None = None) -> Record:
    """One line of the output. The question runs in this process's worker, so its crash spares the executor."""
    if task.refusal:
        return line(task, Status.BAD_INPUT, error=task.refusal)
    request = task.request
    worker.warm(request.question, progress)
    start = time.perf_counter()
    if task.content is None or task.content == _content(request.source):
        outcome = worker.run(request, progress)
    else:
        outcome = calling.run_on_copy(request, task.content, request.source.suffix, progress)
    error = outcome.refusal or (outcome.cause if outcome.traceback else "")
    answer = {} if outcome.refusal else outcome.json()
    return line(task, outcome.status, time.perf_counter() - start, error) | answer


def line(task: Task, status: int = Status.INTERNAL_ERROR, seconds: float = 0, error: str = "") -> Record:
    timeout = min(task.request.timeout, 1e9)  # JSON has no infinity
    run = {"status": int(status), "seconds": round(seconds, 3), "timeout": timeout}
    return task.label | run | ({"error": error} if error else {})
