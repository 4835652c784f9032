"""Which column of a table is what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from helmholtz.errors import InputError
from helmholtz.mechanics.conventions import FORCE_COLUMN, NO_POSITION
from helmholtz.reading.tables.table import Heading, Table, spelled
from helmholtz.words import undotted

TIMES = "t", "time", "timestamp", "times", "seconds", "datetime", "date", "jd", "mjd"
RUNS = "run", "trial"
COUNTERS = frozenset({"", "frame", "index", "sample", "step", "row", "id", "unnamed_0"})
SHOWN = 12  # names of columns in a message


@dataclass(frozen=True)
class Wishes:
    """The columns as the user names them."""

    time: str | None
    coordinates: Sequence[str]
    runs: str | None
    forces: Mapping[str, str]

    @property
    def named(self) -> list[str]:
        return [name for name in (self.time, *self.coordinates, self.runs, *self.forces.values()) if name]


@dataclass(frozen=True)
class Columns:
    time: int
    time_name: str
    coordinates: Mapping[str, int]  # by the names of their symbols
    runs: int | None
    forces: Mapping[str, int]  # by the coordinates as the user names them


def columns_of(table: Table, wishes: Wishes) -> Columns:
    if table.headings is None and not all(name.isdigit() for name in wishes.named):
        return _in_order(table, wishes)
    runs = _found(table, wishes.runs, "runs") if wishes.runs else _usual(table, RUNS)
    time = _found(table, wishes.time, "time") if wishes.time else _clock(table)
    if time is None and table.headings:
        raise InputError(f"{table.place}: name the column of the time with `time` (--time); {_listed(table)}")
    time, forces = time or 0, {x: _found(table, name, "forces") for x, name in wishes.forces.items()}
    if wishes.coordinates:
        chosen = [(name, _found(table, name, "coordinates")) for name in table.parted(wishes.coordinates)]
    else:
        chosen = [
            ("", k) for k in range(table.width) if k not in (time, runs, *forces.values()) and _is_position(table, k)
        ]
        for k in (k for _, k in chosen if table.headings and _is_force(table.headings[k])):
            along = next((_name(table, j, "", "x") for _, j in chosen if j != k), "x")
            raise InputError(
                f"{table.place}: {table.label(k)} seems to hold a force; say along which coordinate, as in "
                f"--forces {along}={k + 1}, or name the positions with `coordinates` (--coordinates)"
            )
    if not chosen:
        raise InputError(f"{table.place}: no column holds a position; name them with `coordinates` (--coordinates)")
    runs = None if not wishes.runs and runs in dict(chosen).values() else runs
    used = [time, *(k for _, k in chosen), *([] if runs is None else [runs]), *set(forces.values())]
    for k in (k for k in used if used.count(k) > 1):
        raise InputError(f"{table.place}: {table.label(k)} is named twice among the time, coordinates, runs and forces")
    own = [_name(table, k, name, f"q{i}") for i, (name, k) in enumerate(chosen, 1)]
    numbered = [f"{x}{own[: i + 1].count(x)}" if own.count(x) > 1 else x for i, x in enumerate(own)]  # x, y, x, y
    coordinates = {x: k for x, (_, k) in zip(numbered, chosen)}
    if len(coordinates) < len(chosen):
        raise InputError(f"{table.place}: two coordinates would have the same name; rename their columns")
    return Columns(time, _name(table, time, wishes.time or "", "t"), coordinates, runs, forces)


def _in_order(table: Table, wishes: Wishes) -> Columns:
    """Without a header, the names are those of the time, the coordinates and the forces, in that order."""
    names = [word for name in wishes.coordinates for word in name.split()]
    names = names or [f"q{i}" for i in range(1, table.width - len(wishes.forces))]
    if wishes.runs or table.width != 1 + len(names) + len(wishes.forces) or any(map(str.isdigit, wishes.named)):
        raise InputError(
            f"{table.place}: there is no header, so which of the {table.width} columns is which is not known; "
            "add a line of names, or give all columns by their numbers, as in --time 1 --coordinates 2,3"
        )
    forces = {x: k for k, x in enumerate(wishes.forces, 1 + len(names))}
    return Columns(0, spelled(wishes.time or "t"), {spelled(x): k for k, x in enumerate(names, 1)}, None, forces)


def _found(table: Table, name: str, key: str) -> int:
    if (column := table.find(name)) is None:
        raise InputError(f"{table.place}: `{key}` names the column {name[:40]!r}, which is missing; {_listed(table)}")
    return column


def _usual(table: Table, names: Sequence[str]) -> int | None:
    return next((column for column in map(table.find, names) if column is not None), None)


def _clock(table: Table) -> int | None:
    """By a usual name, or as the only column in seconds. A capital T may be a temperature, so it comes last."""
    headings = table.headings or ()
    if (found := _usual(table, TIMES if any(h.name == "t" for h in headings) else TIMES[1:])) is not None:
        return found
    timed = [
        k for k, h in enumerate(headings) if re.fullmatch(r"[mµμu]?s", h.unit) or h.name.lower().startswith("time_")
    ]
    return timed[0] if len(timed) == 1 else table.find("t")


def _is_force(heading: Heading) -> bool:
    return bool(re.fullmatch(r"[mk]?N([ *.·]?m)?", heading.unit) or FORCE_COLUMN.fullmatch(heading.name))


def _listed(table: Table) -> str:
    if not table.headings:
        return f"it has {table.width} columns"
    shown = ", ".join(repr(heading.typed[:30]) for heading in table.headings[:SHOWN])
    return f"the columns are {shown}{', ...' if table.width > SHOWN else ''}"


def _name(table: Table, column: int, asked: str, default: str) -> str:
    if asked and not asked.isdigit():
        return Heading.of(asked).name
    return table.headings[column].name or default if table.headings else default


def _is_position(table: Table, column: int) -> bool:
    """Not words, a counter, another clock, or the velocity of another column."""
    if table.headings:
        name, names = table.headings[column].name, {heading.name for heading in table.headings}
        rate = re.fullmatch(r"(?:[vad]|dd|vel|acc)_?(.+)|(.+?)_?(?:d+ot|v|vel|velocity|acc)", name)
        is_rate = undotted(name)[1] or table.headings[column].typed.endswith("'") or "/s" in table.headings[column].unit
        if is_rate or name.casefold() in (*COUNTERS, *TIMES) or (rate and (rate[1] or rate[2]) in names):
            return False
        if NO_POSITION.fullmatch(name) or re.sub(r"d+(\d*)$", r"\1", name) in names - {name}:  # the qd1 of q1
            return False
        if re.sub(r"_v([xyz])$", r"_\1", name) in names - {name} or (name == "omega" and "theta" in names):
            return False
    cells = table.cells[column].dropna()
    is_worded = cells.dtype.kind not in "iuf" and cells.head(50).astype(str).str.match(r"\s*[-+−(]?[\d.,]").mean() < 0.5
    return len(cells) > 0 and not is_worded and cells.dtype.kind not in "bmM"
