"""Fuzz the readers of programs: python benchmarks/fuzz_programs.py SECONDS

The files are those of the tests, damaged. The Python functions that are traced, and the matrices, are random.
"""

import math
import random
import runpy
import tempfile
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse
import scipy.special
import sympy as sp
from fuzzing import ROOT, SLOW, allow, built, damaged, filled, fuzz

from helmholtz.api import functions
from helmholtz.api.table import Verb
from helmholtz.reading.problems import read_problem
from helmholtz.runtime.protocol import Request

ODD = ["0", "-1", "1e999", "999999", "end", "(", "]", "'", ":", "=", "\n", "[]", "None", "@", "...", "^", "{", ",", "~"]
TESTS = runpy.run_path(str(ROOT / "tests/reading/test_programs.py"))
LANGUAGES = {"py": "PYTHON", "m": "MATLAB", "jl": "JULIA"}
PROGRAMS = [(suffix, text) for suffix, key in LANGUAGES.items() for text, _ in TESTS[key]]
PROGRAMS += [model[:2] for model in TESTS["MODELS"]]
TRACING = 4 * SLOW  # a function that fits no state is run at each of 128 lengths
NAMES = {"np": np, "math": math, "scipy": scipy, "sp": sp, "k": 2.5}
ODD_VALUES = ["None", "'a'", "1j", "True", "np.nan", "1e308", "10**400", "[]", "np.float32(0.1)", "sp.Symbol('c')"]
NUMBERS = [*["0", "1", "2", "-1", "0.1", "999", "np.pi"] * 3, *ODD_VALUES]
LEAVES = [*["y[0]", "y[1]", "y[-1]", "t", "k"] * 10, "y", "y[:1]", "y[2]", "len(y)", "np.eye(2)", *NUMBERS]
OF_ONE = (
    "sin tan arccos arctanh exp log sqrt cbrt abs sign floor square sum prod mean array zeros_like real linalg.norm"
)
FORMS = [
    *["(#+#)", "(#-#)", "(#*#)", "(#/#)", "(-#)"] * 8,
    *(f"np.{name}(#)" for name in OF_ONE.split()),
    *(f"np.{name}(#,#)" for name in ("arctan2", "hypot", "power", "dot", "cross", "maximum", "linalg.solve")),
    *("(#)**2", "(#)**-0.5", "math.pow(#,#)", "math.log(#,#)", "math.cos(#)", "scipy.special.jv(#,#)", "(#%#)"),
    *("float(#)", "int(#)", "abs(#)", "max(#,#)", "(# if # else #)", "[#,#]", "np.array([#,#])", "(#@#)", "(#)[0]"),
]
FUNCTIONS = [
    *["lambda t, y: [y[1], #]"] * 4,
    *("lambda y, t, k: np.array([#, #])", "lambda t, y, k=2: (y[1], #)", "lambda t, y: #", "lambda t, y, v: #"),
    *("lambda t, y: np.r_[y[2:], #, #]", "lambda *y, t=0: [#, #]"),
]
KEYS = ["", "", "", "", "args=(#,)", "args=#", "initial=[#, #]", "dimension=#", "coordinates='x'", "values={'k': #}"]
MATRICES = ["[[#, #], [#, #]]", "np.array([[#, 0], [0, #]])", "sp.diag(#, #)", "scipy.sparse.diags([#, #])", "[[#]]"]


def draw(rng: random.Random) -> tuple[str, str]:
    """The suffix and the text of a file; or no suffix, and the Python for a model and its keys."""
    if (kind := rng.randrange(20)) < 3:
        function = filled(rng, rng.choice(FUNCTIONS), rng.randint(0, 3), FORMS, LEAVES)
        return "", f"{function}, dict({filled(rng, rng.choice(KEYS), 0, (), NUMBERS)})"
    if kind == 3:
        return "", filled(rng, f"({', '.join(rng.choices(MATRICES, k=rng.randint(2, 3)))}), {{}}", 0, (), NUMBERS)
    suffix, text = rng.choice(PROGRAMS)
    return suffix, damaged(rng, text, rng.choice(PROGRAMS)[1], ODD)


def read(program: tuple[str, str]) -> None:
    suffix, text = program
    if not suffix:
        source, keys = built(text, NAMES)
        allow(TRACING if callable(source) else SLOW)
        request = functions.in_formulas(Request(None, source, keys, {}, 60, Verb("load")))
        read_problem(request.source, **request.keys)
        return
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"model.{suffix}")).write_text(text, encoding="utf-8")
        read_problem(path)


if __name__ == "__main__":
    functions.within = lambda _, work: work()  # on this thread, which alone can be interrupted
    warnings.simplefilter("ignore", RuntimeWarning)  # the random functions warn of their own arithmetic
    raise SystemExit(fuzz(__doc__, draw, read))
