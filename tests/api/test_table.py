"""A new verb is one row and its own files."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import helmholtz
from helmholtz.api.table import VERBS

ROW = '''

class _Count(k.System, k.Degree): ...


@verb(
    "how many coordinates there are",
    "results.count.Count",
    form=Form(any_order=True, first_order="as typed"),
    arguments=[Argument("within", metavar="F", help="count only those in this")],
    idle=[Idle("degree", idle.is_first_order, "on equations of first order")],
)
def count(
    problem: Source = None, *, within: "Expression | None" = None, timeout: float = 60, **keys: Unpack[_Count]
) -> "Count | Unknown":
    """The number of coordinates."""
    return call(VERBS["count"], problem, timeout, within=within, **keys)
'''
FILES = {
    "results/count.py": """
from dataclasses import dataclass
from helmholtz.results.result import Result

@dataclass(frozen=True, kw_only=True)
class Count(Result):
    number: int
""",
    "questions/count.py": """
from helmholtz.results.count import Count
from helmholtz.results.system import SystemView

def run(problem, within):
    held = [x for x in problem.coordinates if within is None or within.has(x)]
    yield Count(system=SystemView.of(problem), number=len(held))
""",
    "views/answers/count.py": """
from helmholtz.results.count import Count
from helmholtz.views.answers import document
from helmholtz.views.document import Heading

@document.register
def _count(result: Count):
    yield Heading(f"Coordinates: {result.number}")
""",
}
PAIR = ["x''' = y", "y' = x"]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    root = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(Path(helmholtz.__file__).parent, root / "helmholtz")
    with open(package / "api/verbs.py", "a", encoding="utf-8") as table:
        table.write(ROW)
    for name, text in FILES.items():
        (package / name).write_text(text)
    settings = {"cwd": root, "env": os.environ | {"PYTHONPATH": str(root)}, "capture_output": True, "text": True}
    return lambda *words: subprocess.run([sys.executable, *words], **settings)


def test_it_is_a_function_with_a_record(python):
    code = f"from helmholtz import *; r = count(count({PAIR}), within='2*x'); print(type(r) is Count, r.number)"
    assert (done := python("-c", code)).stdout == "True 1\n", done.stderr


def test_it_is_a_command(python):
    assert "Coordinates: 1" in python("-m", "helmholtz", "count", *PAIR, "--within", "y").stdout
    assert json.loads(python("-m", "helmholtz", "batch", *PAIR, "--command", "count").stdout)["number"] == 2
    assert "how many coordinates" in python("-m", "helmholtz", "--help").stdout
    shown = python("-X", "importtime", "-m", "helmholtz", "count", "--help")
    assert "--within" in shown.stdout and "--positive" not in shown.stdout and "sympy" not in shown.stderr


@pytest.mark.parametrize(
    "words, cause",
    [
        (["count", "x'' = 0", "--sparse"], "count does not use --sparse"),
        (["solve", "x'' = 0", "--within", "x"], "which is for count"),
        (["count", "x' = x", "--degree", "1"], "`degree` has no effect in count"),
    ],
)
def test_its_keys_are_its_own(python, words, cause):
    assert (done := python("-m", "helmholtz", *words)).returncode == 2 and cause in done.stderr


def test_each_row_names_the_records_that_its_function_returns():
    for verb in VERBS.values():
        returned = set(getattr(helmholtz, verb.name).__annotations__["return"].split(" | ")) - {"Unknown"}
        assert returned == {path.rpartition(".")[2] for path in verb.records}
