"""Fuzz the readers of problem files, of recordings and of a batch's output: python benchmarks/fuzz_files.py SECONDS"""

import json
import random
import runpy
import tempfile
from pathlib import Path
from typing import Any

from fuzzing import ROOT, damaged, fuzz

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
File = tuple[str, str, dict[str, Any]]  # its suffix, its text, and the keys beside it


def draw(rng: random.Random) -> File:
    suffix = rng.choice(["toml", "toml", "csv", "csv", "jsonl"])
    text, other = rng.choices(SAMPLES[suffix], k=2)
    head, cut, rest = text.partition("\n") if suffix == "csv" and rng.random() < 0.3 else (text, "", "")
    keys = {key: rng.choice(values) for key, values in TABLE_KEYS.items() if suffix == "csv" and rng.random() < 0.2}
    return suffix, damaged(rng, head, other, ODD) + cut + rest, keys


def read(file: File) -> None:
    suffix, text, keys = file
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
