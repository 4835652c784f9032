"""Which lines of a journal belong to which problems of a batch, after files have been edited, moved or copied."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from helmholtz.api.batches.tasks import Record, Task, name_of, value_of
from helmholtz.results.status import Status


def standing(lines: Sequence[Record], tasks: Sequence[Task], folder: Path) -> Iterator[Record]:
    """The lines to keep: those of other problems, and those that still answer a task, under its present id."""
    owners: dict[int, Task] = {}
    at_point: dict[object, tuple[list[Task], dict[int, Record]]] = defaultdict(lambda: ([], {}))
    for task in tasks:
        at_point[_point(task.label)][0].append(task)
    for number, line in enumerate(lines):
        at_point[_point(line)][1][number] = line
    for candidates, numbered in at_point.values():
        owners |= _owners(numbered, candidates, folder)
    for number, line in enumerate(lines):
        if (owner := owners.get(number)) is None:
            yield line
        elif _stands(line, owner):
            yield line if line["id"] == owner.label["id"] else located(line | owner.label, owner, folder)


def located(line: Record, task: Task, folder: Path) -> Record:
    """With the way from the journal's folder to the file, which stays the same when both are moved."""
    if task.label["file"] is not None:
        with suppress(ValueError):  # there is none to another drive
            return line | {"path": os.path.relpath(task.place, folder)}
    return line


def _point(line: Record) -> object:
    return frozenset((name, value_of(str(text))) for name, text in line["grid"].items())


def _owners(lines: dict[int, Record], tasks: Sequence[Task], folder: Path) -> dict[int, Task]:
    """At one point of the grid: by the id, or else by the path, or else by what is left of a path that is gone."""
    spellings = {tuple(line["grid"].items()) for line in lines.values()}
    by_name = {name_of(task.place, dict(point)): task for task in tasks for point in spellings}
    by_place = {task.place: task for task in tasks}
    owners, homeless = {}, {}
    for number, line in lines.items():
        if owner := by_name.get(line["id"].split("-")[1]):
            owners[number] = owner
        elif line["file"] is not None and tasks:
            place = os.path.realpath(folder / str(line["path"]) if "path" in line else str(line["file"]))
            if place in by_place:
                owners[number] = by_place[place]
            elif not os.path.exists(place):
                homeless[number] = place
    answered = {task.place for task in owners.values()}
    return owners | _moved(homeless, [t for t in tasks if t.label["file"] is not None and t.place not in answered])


def _moved(homeless: dict[int, str], tasks: Sequence[Task]) -> dict[int, Task]:
    """Pairs each old path with a new one that ends alike, the longest common ends first."""
    old, new = {k: Path(place).parts for k, place in homeless.items()}, {Path(t.place).parts: t for t in tasks}
    owners = {}
    for length in range(max(map(len, old.values()), default=0), 0, -1):
        ends = {parts[-length:]: parts for parts in new}
        for number, parts in old.items():
            if number not in owners and (match := ends.pop(parts[-length:], None)):
                owners[number] = new.pop(match)
    return owners


def _stands(line: Record, task: Task) -> bool:
    """A problem is done again if its file changed, if it failed, or if it was cut short and now has more time."""
    is_edited = line["id"].split("-")[2] != task.label["id"].split("-")[2]
    is_hurried = line.get("complete") is False and line["timeout"] < task.request.timeout
    return not (is_edited or is_hurried or line["status"] == Status.INTERNAL_ERROR)
