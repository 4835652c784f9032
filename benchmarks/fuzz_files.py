"""Fuzz the readers of problem files, of recordings and of a batch's output: python benchmarks/fuzz_files.py SECONDS

Recordings also come as arrays, dictionaries and data frames. No position may be read that is not in them.
"""

import json
import random
import re
import runpy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fuzzing import ROOT, built, damaged, filled, fuzz

from helmholtz.api.batches.journal import Journal
from helmholtz.api.batches.tasks import line, tasks
from helmholtz.reading.problems import read_problem
from helmholtz.reading.tables import recordings

ODD = [
    *"\"',;\t\n\r\0#%[]{}=.:-−° ",
    "",
    "0",
    "-1",
    "1e999",
    "9" * 30,
    "nan",
    "inf",
    "true",
    "null",
    "[]",
    "{}",
    "\udcff",
]
TABLES = runpy.run_path(str(ROOT / "tests/reading/test_tables.py"))["AS_SAVED"]
TABLE_KEYS = {
    "time": ["t", 1],
    "coordinates": ["x", "x,y", [2, 3]],
    "runs": ["y"],
    "forces": [{"x": "y"}],
    "angles": "x",
}
TASKS = tasks(["damped-pair"], "decide", {"k": "1,2"}, {}, 10)
SAMPLES = {
    "toml": [path.read_text("utf-8") for path in sorted(ROOT.glob("cases/*/*.toml"))],
    "csv": [text[: text.index("\n", size) + 1] for text in TABLES for size in (30, 100)] + TABLES,
    "jsonl": ["".join(json.dumps(line(task, 0) | {"path": "a", "complete": False}) + "\n" for task in TASKS)],
}
T = np.arange(24) / 10
X = np.cos(T)
NAMES = {"np": np, "pd": pd, "T": T, "X": X, "hidden": np.arange(24) == 5}
CELLS = ["None", "np.nan", "np.inf", "pd.NA", "pd.NaT", "'a'", "''", "b'\\xff'", "1j", "True", "10**400", "[1]", "{}"]
COLUMNS = [
    *["T", "X"] * 20,
    *CELLS,
    *("T[::-1]", "0*T", "T[:1]", "T[:0]", "1e300*T", "1e-320*T", "range(24)", "iter(X)", "set(X)", "X > 0", "X + 1j"),
    *("pd.to_datetime(T, unit='s')", "pd.to_timedelta(T, unit='s')", "pd.period_range('2020', periods=24, freq='D')"),
    *("pd.to_datetime(T, unit='D', utc=True)", "np.ma.array(X + 99*hidden, mask=hidden)", "np.c_[X, X]"),
    *(f"[*{column}[1:], {cell}]" for column in "TX" for cell in CELLS),
]
KINDS = ["str", "bytes", "object", "'float16'", "'int8'", "'uint64'", "'longdouble'"]
CHANGES = [
    *("list(#)", "pd.Series(#)", "pd.Series(#, index=T)", "pd.Categorical(#)", "pd.array(#)", "dict(enumerate(#))"),
    *("pd.arrays.SparseArray(#)", *(f"np.array(#).astype({kind})" for kind in KINDS)),
]
HELD = [
    *("{'t': #, 'x': #}", "{'t': #, 'x': #, 'y': #}", "{'run': #, 't': #, 'x': #}", "{0: #, None: #, ('x', 1): #}"),
    *("np.c_[#, #]", "np.ma.column_stack([#, #])", "np.matrix([#, #]).T", "np.array([#, #])", "np.array([[#, #]] * 2)"),
    *("list(zip(#, #))", "[#, #]", "#", "np.rec.fromarrays([#, #], names='t,x')", "[{'t': #, 'x': #}, np.c_[#, #]]"),
    *("pd.DataFrame({'x': #}, index=#)", "pd.Series(#, index=#, name='x')", "[dict(t=t, x=x) for t, x in zip(#, #)]"),
    *("pd.DataFrame({'t': #, 'y': #, 'x': #}).set_index(['t', 'y'])", "pd.DataFrame({('x', 'm'): #}, index=#)"),
]
File = tuple[str, str, dict[str, Any]]  # its suffix, its text, and the keys beside it. Without a suffix it is Python


def draw(rng: random.Random) -> File:
    suffix = rng.choice(["toml", "toml", "csv", "csv", "jsonl", ""])
    keys = {key: rng.choice(own) for key, own in TABLE_KEYS.items() if suffix in ("csv", "") and rng.random() < 0.2}
    if not suffix:
        return suffix, filled(rng, rng.choice(HELD), rng.choice([0, 0, 1]), CHANGES, COLUMNS), keys
    text, other = rng.choices(SAMPLES[suffix], k=2)
    head, cut, rest = text.partition("\n") if suffix == "csv" and rng.random() < 0.3 else (text, "", "")
    return suffix, damaged(rng, head, other, ODD) + cut + rest, keys


def read(file: File) -> None:
    suffix, text, keys = file
    if not suffix:
        positions = recordings.read(built(text, NAMES), keys)[1].recording.positions
        if not re.search(r"astype|range|zip.*dict\(e|1e|True|\[1\]|np\..*pd\.to_", text):  # which make other numbers
            assert np.isclose(positions.reshape(-1, 1), np.r_[T, X]).any(axis=1).all(), "a position is not in the table"
        return
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"file.{suffix}")).write_bytes(text.encode(errors="surrogateescape"))
        if suffix == "toml":
            read_problem(path)
        elif suffix == "csv":
            recordings.read(path, keys)
        else:
            Journal(path, TASKS).close()


if __name__ == "__main__":
    raise SystemExit(fuzz(__doc__, draw, read))
