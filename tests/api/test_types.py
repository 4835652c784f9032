"""What a type checker knows of a user's script."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import helmholtz

SCRIPT = """
from typing import assert_type

import helmholtz
from helmholtz import solve

found = solve("x'' = -x", positive=True, degree=None, timeout=5)
assert_type(found, helmholtz.Solution)
assert_type(len(found.lagrangians) + len(found.hessians), int)
verdict = helmholtz.decide(found, dissipative=True)
assert_type(verdict, helmholtz.Verdict)
assert_type(verdict.freedom["constants"] if verdict.freedom else 0, int)
assert_type(helmholtz.integrals(found, degree=2).independent, int)
assert_type(len(helmholtz.integrals(found).integrals), int)
assert_type(helmholtz.integrals(found, candidate={"integral": "x"}).valid, bool)
assert_type(helmholtz.hamiltonize(found).structure is None, bool)
assert_type(helmholtz.hamiltonize(found, candidate={"multiplier": 1}).valid, bool)
assert_type(helmholtz.analyze(found).energy_conserved, bool | None)
assert_type(helmholtz.verify(found, "x'^2").valid, bool)
assert_type(helmholtz.jacobiator(found).poisson, bool | None)
assert_type(helmholtz.motion(found, initial={"x": 1}).start_time, float)
assert_type(helmholtz.extend(found).problem, str)
if not isinstance(basis := helmholtz.multipliers(found), helmholtz.Unknown):
    assert_type(basis, helmholtz.Multipliers)

found.lagrangain  # attr-defined
verdict.hessians  # attr-defined
helmholtz.integrals(found).integral  # union-attr
helmholtz.integrals(found, candidate={"integral": "x"}).integrals  # union-attr
helmholtz.hamiltonize(found).structur  # union-attr
helmholtz.decide(found, positive=True)  # call-arg
helmholtz.solve(found, unknowns="a")  # call-arg
helmholtz.solve(found, degree="two")  # arg-type
helmholtz.integrals(found, sparse=True)  # call-overload
helmholtz.compare("x'^2", "x'^4", equations="x'' = 0")  # call-arg
helmholtz.slove  # attr-defined
"""
# Their stubs would take most of the time, and nothing above rests on them.
SETTINGS = "[mypy]\n[mypy-numpy.*,flint.*,matplotlib.*,cvxpy.*,distributed.*,hypothesis.*]\nfollow_imports = skip\n"


def test_mypy_knows_each_record_and_each_keyword(tmp_path):
    pytest.importorskip("mypy")
    script = SCRIPT + "".join(f"helmholtz.{name}\n" for name in helmholtz.__all__)
    (tmp_path / "script.py").write_text(script)
    (tmp_path / "mypy.ini").write_text(SETTINGS + "follow_imports_for_stubs = true\n")
    installed = os.environ | {"PYTHONPATH": str(Path(helmholtz.__file__).parent.parent)}
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={os.devnull}", "script.py"]
    said = subprocess.run(command, cwd=tmp_path, env=installed, capture_output=True, text=True).stdout
    errors = set(re.findall(r"^(\S+): error: .*\[([\w-]+)\]$", said, re.MULTILINE))
    lines = enumerate(script.splitlines(), 1)
    assert errors == {(f"script.py:{k}", line.partition("# ")[2]) for k, line in lines if "# " in line}, said
