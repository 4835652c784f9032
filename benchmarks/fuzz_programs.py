"""Fuzz the readers of programs with those of the tests, damaged: python benchmarks/fuzz_programs.py SECONDS"""

import random
import runpy
import tempfile
from pathlib import Path

from fuzzing import ROOT, damaged, fuzz

from helmholtz.reading.problems import read_problem

ODD = ["0", "-1", "1e999", "999999", "end", "(", "]", "'", ":", "=", "\n", "[]", "None", "@", "...", "^", "{", ",", "~"]
TESTS = runpy.run_path(str(ROOT / "tests/reading/test_programs.py"))
LANGUAGES = {"py": "PYTHON", "m": "MATLAB", "jl": "JULIA"}
PROGRAMS = [(suffix, text) for suffix, key in LANGUAGES.items() for text, _ in TESTS[key]]
PROGRAMS += [model[:2] for model in TESTS["MODELS"]]


def draw(rng: random.Random) -> tuple[str, str]:
    suffix, text = rng.choice(PROGRAMS)
    return suffix, damaged(rng, text, rng.choice(PROGRAMS)[1], ODD)


def read(program: tuple[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"model.{program[0]}")).write_text(program[1], encoding="utf-8")
        read_problem(path)


if __name__ == "__main__":
    raise SystemExit(fuzz(__doc__, draw, read))
