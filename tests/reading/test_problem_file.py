"""Problem files: every key, the gallery, files as editors save them, and writing one back."""

import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp
from sympy import Rational, cos, exp, sin

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Candidate, Options
from helmholtz.reading import limits
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.views.problem_file import write_problem

CASES = sorted((Path(__file__).parents[2] / "cases").glob("*/*.toml"))
t, x, y, z, v, w, a, u1, u2, m, k, c, p_x = sp.symbols("t x y z x_dot y_dot x_ddot u1 u2 m k c p_x")

FULL = r"""
title = "A \"title\" with <script> and $\\alpha$"
equations = ['m\ddot x = -kx + b y', "y'' = -diff(V(y), y)"]
forces = { x = "-c*x'" }
two_form = { "t,x" = "y", "x, y'" = 1 }
functions = ["V(y)"]
unknowns = ["b"]
assume = ["m > 0", "0 < x <= k", "y != 0"]
values = { m = 0.1, c = "2*m" }
initial = { x = 1, "y'" = "1/3" }

[options]
degree = 2
shape = "diagonal"
variables = ["t", "x'"]
factors = ["exp(c*t)"]
dissipative = true
form = "natural"
metric = [[1, 0], [0, "x^2"]]
box = { x = [0.5, "pi"], x_dot = [-1, 1] }
seed = 7

[candidate]
multiplier = "n*x"
hamiltonian = "p_x^2/2"
gauge = { "x,y" = "p_x" }

[expect]
anything = "at all ("
"""
ROLLING = """
velocities = ["u1", "u2"]
kinematics = ["x' = u1*cos(z)", "y' = u1*sin(z)", "z' = u2"]
brackets = { "u1,u2" = "u2", "t,u1" = "u1" }
lagrangian = "(x'^2 + u2^2)/2"
constraints = ["u2 = k*z'*x"]
relations = ["x^2 + y^2 = 1"]
symmetry = ["z"]

[frame]
S = { x = "cos(z)", y = "sin(z)" }

[complement]
W = { z = 1 }
"""
CONTROL = """
controls = ["u1"]
kinematics = ["x' = y", "y' = u1"]
lagrangian = "L = u1^2/2"
"""
BRACKET = 'bivector = { "x,y" = "z", "y,z" = "k*x" }'


@pytest.fixture
def read(tmp_path):
    def read(content, name="problem.toml", **keys):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_problem(tmp_path / name, **keys)

    return read


def test_every_key(read):
    problem = read(FULL)
    b, n = sp.symbols("b n")
    assert problem.coordinates == (x, y) and problem.unknowns == (b,) and problem.parameters == (k,)
    assert problem.equations[0] == a / 10 + k * x - b * y
    assert problem.values == {m: Rational(1, 10), c: Rational(1, 5)}
    assert problem.forces == {x: -v / 5} and problem.two_form == {(t, x): y, (x, w): 1}
    assert problem.functions == (sp.Function("V")(y),)
    assert problem.assume == (sp.Lt(0, x), sp.Le(x, k), sp.Ne(y, 0))
    assert problem.initial == {x: 1, w: Rational(1, 3)}
    assert problem.candidate == Candidate(multiplier=n * x, hamiltonian=p_x**2 / 2, gauge={(x, y): p_x})
    assert problem.options == Options(
        degree=2,
        shape="diagonal",
        variables=(t, v),
        factors=(exp(t / 5),),
        dissipative=True,
        form="natural",
        metric=((1, 0), (0, x**2)),
        box={x: (Rational(1, 2), sp.pi), v: (-1, 1)},
        seed=7,
    )


def test_quasi_velocities_controls_and_brackets(read):
    rolling, control, bracket = read(ROLLING), read(CONTROL), read(BRACKET)
    assert rolling.coordinates == (x, y, z) and rolling.parameters == (k,)
    assert rolling.lagrangian == (u1**2 * cos(z) ** 2 + u2**2) / 2 and rolling.constraints == (u2 - k * u2 * x,)
    assert rolling.brackets == {(u1, u2): u2, (t, u1): u1}
    assert rolling.frame == {sp.Symbol("S"): {x: cos(z), y: sin(z)}}
    assert control.controls == (u1,) and control.kinematics == {x: y, y: u1} and control.lagrangian == u1**2 / 2
    assert bracket.coordinates == (x, y, z) and bracket.bivector == {(x, y): z, (y, z): k * x}


@pytest.mark.parametrize("content", [FULL, ROLLING, CONTROL, BRACKET], ids=["full", "rolling", "control", "bracket"])
def test_written_files_read_back(read, content):
    problem = read(content)
    assert read(write_problem(problem)) == problem
    assert read_problem(problem, title=problem.title) == problem


def test_every_case_loads_and_reads_back():
    assert len(CASES) > 100
    for path in CASES:
        problem, table = read_problem(path), tomllib.loads(path.read_text(encoding="utf-8"))
        assert len(problem.equations) == len(table.get("equations", [])), path
        assert read_problem(tomllib.loads(write_problem(problem))) == problem, path


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n\n", "  \n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_as_editors_save_them(read, mark, end):
    assert read(mark + FULL.replace("\n", end)) == read(FULL)
    lines = ["# the particle", "x'' = 0", "y'' = -x'", "z' = -x*y'", ""]
    problem = read(mark + end.join(lines), "problem.txt")
    assert problem == read_problem(lines[1:4])
    assert problem.constraints == (sp.Symbol("z_dot") + x * w,)


def test_keywords_override_the_file(read):
    problem = read(FULL, values=["k=3", "m=1/2"], degree=4, dissipative=False, seed=None, assume=[x > 1])
    assert problem.values == {m: Rational(1, 2), c: 1, k: 3}
    assert (problem.options.degree, problem.options.dissipative, problem.options.seed) == (4, False, 7)
    assert problem.assume == (x > 1,)
    assert read_problem("x'' = k + c + m", values={k: 0.1, "c": Fraction(1, 3), m: sp.pi}).equations == (
        a - Rational(13, 30) - sp.pi,
    )


def test_a_candidate_may_bring_its_own_names():
    problem = read_problem("x'' = -k*x", values={"k": 2})
    assert read_expression("L = c*(x'^2 - k*x^2) + p_x", problem) == c * (v**2 - 2 * x**2) + p_x
    with pytest.raises(InputError, match="not a coordinate"):
        read_expression("y'^2", problem)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("constraint = []", "did you mean 'constraints'"),
        ("[options]\ndegre = 2", "did you mean 'degree'"),
        ("[options]\nassume = ['k > 0']", "above the first"),
        ("[candidate]\nmultipler = 'x'", "did you mean 'multiplier'"),
        ("[options]\ndegree = -1", "whole number"),
        ("[options]\ndegree = 1.5", "whole number"),
        ("[options]\npositive = 'yes'", "true or false"),
        ("[options]\nshape = 'round'", "'full' or 'diagonal'"),
        ("[options]\nvariables = ['y']", "y is not a variable"),
        ("[options]\nbox = { x = [2, 1] }", "smaller first"),
        ("[options]\nform = 'natural'\nmetric = [[1, 0]]", "1 rows of 1"),
        ("title = 3", "expected text"),
        ("time = 's, r'", "one name"),
        ("coordinates = ['x', 'x']", "already listed"),
        ("coordinates = ['y']", "not a coordinate"),
        ("parameters = ['k + 1']", "expected a name"),
        ("values = { kk = 1 }", "kk is not a constant of this problem"),
        ("values = { x = 1 }", "`initial`"),
        ("values = { k = 0 }", "division by zero"),
        ("values = { k = '1,5' }", "1.5"),
        ("values = { k = nan }", "finite"),
        ("values = { k = true }", "expected text"),
        ("values = { k = 'c', c = 'k' }", "by one another"),
        ("values = { k = -1 }\nassume = ['k > 0']", "does not hold"),
        ("assume = ['k']", "inequality"),
        ('constraints = ["x\' = 1", "x\'\' = 0"]', "problem.toml: constraints, entry 2, column 1"),
        ("lagrangian = \"x''*x\"", "order 2"),
        ('lagrangian = "\\frac{1}{2}"', "raw string"),
        ('lagrangian = "\\dot x"', "single quotes"),
        ("two_form = { 'x,t' = 1, 't,x' = 1 }", "antisymmetric"),
        ("two_form = { x = 1 }", "two names"),
        ("velocities = ['u']", "no rate for x"),
        ("title = ", "line 2"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "limit", id="nesting"),
        pytest.param("#" * limits.FILE_LENGTH, "limit", id="size"),
    ],
)
def test_refusals(read, lines, cause):
    with pytest.raises(InputError) as refusal:
        read(f"equations = [\"x'' = x/k\"]\n{lines}\n")
    assert cause in str(refusal.value)


def test_files_that_cannot_be_read(read, tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        read(FULL.encode("utf-16"))
    with pytest.raises(InputError, match="cannot read missing"):
        read_problem("missing.toml")
    with pytest.raises(InputError, match="cannot read"):
        read_problem(tmp_path)
    with pytest.raises(InputError, match="one file"):
        read_problem(["a.toml", "x'' = 0"])
