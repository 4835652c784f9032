"""The way in for `identify`: tables and keys become a recording, and a problem that holds its names."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sympy import Symbol

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem
from helmholtz.numerics.recording import Recorded, Recording
from helmholtz.reading.notation.vocabulary import ANGLES, RESERVED, split_index
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.reading.tables import clocks
from helmholtz.reading.tables.columns import TIMES, Columns, Wishes, columns_of
from helmholtz.reading.tables.files import read_table
from helmholtz.reading.tables.table import Heading, Table
from helmholtz.words import undotted

MOST_COORDINATES = 48
LARGEST = 1e30  # of a value: its sixth power is squared
SHARED = 0.3  # of the rows may repeat the time of the one before
RADIANS = {r"rad(ians?)?": 1, r"mrad": 1e-3, r"[µμu]rad": 1e-6, r"rev(olution)?s?|turns?": 2 * np.pi}  # in each unit
ANGLE_NAMES = frozenset({*ANGLES, "th", "angle"})


def read(source: object, keys: Mapping[str, Any]) -> tuple[Problem, Recorded]:
    forces = keys.get("forces", {})
    if not isinstance(forces, Mapping):
        raise InputError('forces: expected a column for each driven coordinate, as in {"x": "F"}')
    time, runs = (_word(keys[key]) if key in keys else None for key in ("time", "runs"))
    wishes = Wishes(time, _words(keys.get("coordinates")), runs, {_word(x): _word(f) for x, f in forces.items()})
    tables = list(_tables(source, wishes))
    chosen = [columns_of(table, wishes) for table in tables]
    table, columns, names = tables[0], chosen[0], list(chosen[0].coordinates)
    units: dict[str, str] = {}
    for other, own in zip(tables, chosen):
        if set(own.coordinates) != set(names):
            raise InputError(f"{other.place} has other coordinates than {table.place}; name them with `coordinates`")
        for name, unit in _units(other, own, columns.time_name).items():
            if units.setdefault(name, unit) != unit:
                raise InputError(f"{other.place} has {name} in another unit than the tables before it")
    _check_names(columns, table)
    driven = [_coordinate(x, table, columns, "forces") for x in wishes.forces]
    rows = [_rows(table, own, names) for table, own in zip(tables, chosen)]
    recording = _joined([kept for kept, _ in rows], len(names), tuple(map(names.index, driven)))
    degrees = {x for x in names if re.fullmatch(r"deg(rees?)?|°|º|grad", units.get(x, ""), re.I)}
    radians = {x: size for x in names for unit, size in RADIANS.items() if re.fullmatch(unit, units.get(x, ""), re.I)}
    recording = replace(recording, positions=recording.positions * [radians.get(x, 1) for x in names])
    if "angles" in keys:
        angles = {_coordinate(x, table, columns, "angles") for x in table.parted(_words(keys["angles"]))}
    else:
        angles = {x for x in names if split_index(x)[0].lower() in ANGLE_NAMES and x not in units}
    recorded = Recorded(
        recording,
        tuple(names),
        frozenset(angles | degrees | set(radians)),
        frozenset(degrees),
        frozenset(radians),
        units,
        sum(lost for _, lost in rows),
    ).without_motionless()
    if not recorded.names:
        raise InputError(f"{table.place}: nothing moves: each coordinate has one value throughout")
    return _problem(recorded, columns.time_name, keys), recorded


def _word(name: object) -> str:
    return name.name if isinstance(name, Symbol) else str(name).strip()


def _words(names: Any) -> list[str]:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return [] if names is None else list(map(_word, names)) if np.iterable(names) else [_word(names)]


def _tables(source: Any, wishes: Wishes, place: str = "the recording") -> Iterator[Table]:
    """A list of files or of tables holds a run in each."""
    if isinstance(source, str | os.PathLike):
        if "\n" in str(source) or "\0" in str(source):
            raise InputError("the recording must be the path of a file, not its text")
        yield read_table(Path(source), wishes.named or TIMES)
    elif isinstance(source, list | tuple) and source and all(map(_is_table, source)):
        for k, one in enumerate(source, 1):
            yield from _tables(one, wishes, f"recording {k}")
    else:
        yield _in_memory(source, place)


def _is_table(source: Any) -> bool:
    if isinstance(source, list | tuple):  # np.ndim fails on rows of unequal length
        return bool(source) and all(isinstance(row, list | tuple | np.ndarray) for row in source)
    return isinstance(source, str | os.PathLike | Mapping) or np.ndim(source) == 2


def _in_memory(source: Any, place: str) -> Table:
    if isinstance(source, list | tuple) and len({len(row) for row in source if isinstance(row, list | tuple)}) > 1:
        raise InputError(f"{place}: its rows should be of one length, with NaN for a missing value")
    try:
        frame = pd.DataFrame(dict(source) if isinstance(source, Mapping) else source)
    except (ValueError, TypeError, KeyError, AttributeError):
        frame = pd.DataFrame()
    if frame.index.name is not None or frame.index.dtype.kind in "fmM":
        frame = frame.reset_index(names=frame.index.name or "t", allow_duplicates=True)
    if len(frame.columns) < 2 or not len(frame) or len(frame.columns) > max(len(frame), 4 * MOST_COORDINATES):
        raise InputError(f"{place} must be a file, or a table with a row for each time and columns of equal length")
    has_names = not isinstance(frame.columns, pd.RangeIndex)
    headings = [Heading.of(_word(name)) for name in frame.columns] if has_names else None
    cells = frame.set_axis(range(len(frame.columns)), axis=1).set_axis(range(1, len(frame) + 1))
    return Table(place, pd.DataFrame({k: _as_saved(own) for k, own in cells.infer_objects().items()}), headings, "row")


def _as_saved(column: Any) -> Any:
    """Of a kind that a file gives too: whole numbers, doubles, times, or else text."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype.kind == "f":
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan), column.index)
    if column.dtype.kind in "iubmM":
        return column
    return column.astype(object).map(_text, na_action="ignore")


def _text(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _units(table: Table, columns: Columns, time_name: str) -> dict[str, str]:
    forces = {f"the force along {x}": k for x, k in columns.forces.items()}
    named = {time_name: columns.time, **columns.coordinates, **forces}
    units = {x: unit for x, k in named.items() if table.headings and (unit := table.headings[k].unit.strip("-"))}
    return units | {time_name: "s"} if table.times(columns.time)[1] else units


def _check_names(columns: Columns, table: Table) -> None:
    if len(columns.coordinates) > MOST_COORDINATES:
        raise InputError(f"{table.place}: more than {MOST_COORDINATES} coordinates; choose some with `coordinates`")
    for name, k in [(columns.time_name, columns.time), *columns.coordinates.items()]:
        if not re.fullmatch(r"[A-Za-z]\w{0,40}", name, re.ASCII) or name in RESERVED or undotted(name)[1]:
            raise InputError(f"{table.place}: {table.label(k)} cannot name a variable; call it something like x or q1")


def _coordinate(name: str, table: Table, columns: Columns, key: str) -> str:
    for x, k in columns.coordinates.items():
        if x == Heading.of(name).name or k == table.find(name):
            return x
    raise InputError(
        f"`{key}` names {name[:40]!r}, which is not one of the coordinates {', '.join(columns.coordinates)}"
    )


def _rows(table: Table, columns: Columns, names: Sequence[str]) -> tuple[np.ndarray, int]:
    """The run, the time, the positions and the forces of each complete row; and the number of the others."""
    used = [columns.time, *(columns.coordinates[x] for x in names), *columns.forces.values()]
    values = np.array([table.times(columns.time)[0], *map(table.numbers, used[1:])]).T
    for k, column in zip(used, values.T):
        if not np.isfinite(column).any():
            raise InputError(f"{table.place}: {table.label(k)} has no values")
        if not 1 / LARGEST < (abs(column[np.isfinite(column)]).max() or 1) < LARGEST:
            raise InputError(
                f"{table.place}: the sizes in {table.label(k)} pass {LARGEST:g} or its inverse; change the unit"
            )
    runs = np.zeros(len(values)) if columns.runs is None else pd.factorize(table.cells[columns.runs].ffill())[0]
    is_whole = np.isfinite(values).all(axis=1)
    if not is_whole.any():
        raise InputError(f"{table.place}: no row has a value in each of the columns")
    runs, values = runs[is_whole], values[is_whole]
    _check_times(table, columns.time, runs, values[:, 0])
    return np.c_[runs, values], int((~is_whole).sum())


def _check_times(table: Table, column: int, runs: np.ndarray, times: np.ndarray) -> None:
    if len(steps := np.diff(times)) < 3:
        return
    if np.mean((steps == 0) & (np.diff(runs) == 0)) > SHARED:
        raise InputError(
            f"{table.place}: many rows share their time in {table.label(column)}; save it with more digits, "
            "or name the column that tells runs apart with `runs` (--runs)"
        )
    if table.headings is None and 1 - clocks.MOSTLY < np.mean(steps > 0) < clocks.MOSTLY and not runs.any():
        raise InputError(f"{table.place}: there is no header, and {table.label(column)} is not a time; add names")


def _joined(tables: Sequence[np.ndarray], n: int, driven: tuple[int, ...]) -> Recording:
    firsts = np.cumsum([0, *(rows[:, 0].max() + 2 for rows in tables)])
    runs = np.concatenate([rows[:, 0] + first for rows, first in zip(tables, firsts)]).astype(np.intp)
    values = np.vstack(tables)[:, 1:]
    order, runs = clocks.ordered(runs, values[:, 0])
    values = values[order]
    times = np.concatenate([clocks.unrounded(run) for run in np.split(values[:, 0], np.flatnonzero(np.diff(runs)) + 1)])
    return Recording(runs, times, values[:, 1 : 1 + n], values[:, 1 + n :], driven)


def _problem(recorded: Recorded, time: str, keys: Mapping[str, Any]) -> Problem:
    """The names, with the keys that hold formulas read in them."""
    if "dissipation" in keys and "lagrangian" not in keys:
        raise InputError("`dissipation` goes with a `lagrangian`; a kind of friction can be offered in `factors`")
    if "factors" in keys and "lagrangian" in keys:
        raise InputError("`factors` has no effect beside a `lagrangian`, which is fitted as it stands")
    if "values" in keys and not keys.keys() & {"factors", "lagrangian"}:
        raise InputError("`values` has no effect without a `lagrangian` or `factors`")
    coordinates = tuple(map(Symbol, recorded.names))
    own = {key: keys[key] for key in ("title", "seed", "factors", "values") if key in keys}
    problem = Problem(coordinates, Symbol(time))
    if own or "lagrangian" in keys:
        stated = (
            {"lagrangian": keys["lagrangian"]}
            if "lagrangian" in keys
            else {"equations": [f"{x}'' = 0" for x in coordinates]}
        )
        problem = replace(
            read_problem(None, coordinates=list(recorded.names), time=time, **stated, **own), equations=()
        )
    if problem.coordinates != coordinates or problem.functions:
        raise InputError(
            f"the formulas may hold only constants and the recorded coordinates {', '.join(recorded.names)}"
        )
    if "dissipation" in keys:
        problem = replace(problem, dissipation=read_expression(keys["dissipation"], problem, "dissipation"))
    for factor in problem.options.factors:
        for name in sorted(x.name for x in factor.free_symbols - {problem.time, *problem.moving}):
            raise InputError(f"factors: {name} needs a value, as in --set {name}=1; a `lagrangian` may hold unknowns")
    return problem
