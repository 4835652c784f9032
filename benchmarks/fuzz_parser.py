"""Fuzz the notation, for ordinary and field equations, and SymPy's objects: python benchmarks/fuzz_parser.py SECONDS

What is read must also survive being written as a problem file and read again. A force in SymPy must keep its value.
"""

import ast
import math
import random
import tomllib
from typing import Any

import fuzzing
import sympy as sp
from fuzzing import ROOT, SLOW, allow, built, damaged, fuzz

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import HIGHEST_ORDER, Problem
from helmholtz.reading.notation.vocabulary import ARITIES, RESERVED
from helmholtz.reading.problem_file import OPTION_KEYS, PROBLEM_KEYS
from helmholtz.reading.problems import read_problem
from helmholtz.reading.sympy_models import from_sympy
from helmholtz.views.problem_file import write_problem


def equations_in(*tests: str) -> list[str]:
    modules = (ast.parse((ROOT / f"tests/reading/test_{name}.py").read_text("utf-8")) for name in tests)
    constants = (node.value for module in modules for node in ast.walk(module) if isinstance(node, ast.Constant))
    return [text for text in constants if isinstance(text, str) and "=" in text]


CASES = [tomllib.loads(path.read_text("utf-8")) for path in sorted(ROOT.glob("cases/*/*.toml"))]
FIELDS = equations_in("fields")
PASTED = equations_in("pasted", "lecture_notes", "metrics_and_hamiltonians", "textbooks")
SPACES = [{}, {}, {"dimension": 1}, {"dimension": 3}, {"independent": "t,x"}, {"independent": "t,x,y"}]
LEAVES = [
    r"x",
    r"y",
    r"t",
    r"k",
    r"e",
    r"E",
    r"pi",
    r"x'",
    r"y'",
    r"x(t)",
    r"x'[t]",
    r"ẋ",
    r"θ",
    r"\dot{x}",
    r"dx/dt",
    r"V(x)",
    r"f(t)",
    r"A(x,t)",
    r"0",
    r"1",
    r"2",
    r"-1",
    r"1/2",
    r"0.1",
    r"9",
    r"999",
    r"1e300",
    r"s",
    r"u",
    r"q",
    r"u'",
    r"\vec r",
]
FORMS = [
    r"#+#",
    r"#-#",
    r"#*#",
    r"#/#",
    r"#^#",
    r"(#)^(#)",
    r"(#)/(#)",
    r"(#)(#)",
    r"-#",
    r"|#|",
    r"(#)'",
    r"#²",
    r"√(#)",
    r"e^(#)",
    r"\frac{#}{#}",
    r"\sqrt[#]{#}",
    r"\dot{#}",
    r"k(#)",
    r"V(#)",
    r"V'(#)",
    r"A(#,#)",
    r"diff(#,x)",
    r"diff(#,t)",
    r"diff(#,#)",
    r"d/dt(#)",
    r"∂/∂x(#)",
    r"Integral(#,(s,#,#))",
    r"Integral(#,#)",
    r"Subs(diff(V(s),s),s,#)",
    r"Subs(#,#,#)",
    r"exp(#)",
    r"log(#)",
    r"sqrt(#)",
    r"Abs(#)",
    r"sin(#)",
    r"#~#",
    r"sin~#",
    r"\sin^2~#",
    r"[#,#]",
    r"[[#,#],[#,#]]",
    r"[#,#]^T",
    r"#×#",
    r"#·#",
    r"dot(#,#)",
    r"cross(#,#)",
    r"norm(#)",
    r"\vec{#}",
    r"\hat{#}",
    r"∇#",
    r"pow(#,#)",
    r"log[#](#)",
    r"\dv{#}{t}",
    r"\begin{pmatrix}#\\#\end{pmatrix}",
    r"u(#)",
    r"F(#)",
    r"F'(#)",
]
BESIDE = [
    r"k=#",
    r"s=#",
    r"u=#",
    r"k^2=#",
    r"F(z)=#",
    r"V(x)=#",
    r"x(0)=#",
    r"x'(0)=#",
    r"#>0",
    r"k,m>0",
    r"ode=#",
    r"e1:=#",
    r"#=#=#",
    r"L=#",
    r"T=#",
    r"where~#",
    r"q=[x,y]",
    r"q''=#",
    r"{x'':#}",
    r"xdot=#",
]
CALLS = [f"{name}({','.join('#' * count)})" for name, counts in ARITIES.items() for count in counts]
SCRAPS = [
    *LEAVES,
    *[
        r"+",
        r"-",
        r"*",
        r"/",
        r"^",
        r"**",
        r"=",
        r"==",
        r"<",
        r"!=",
        r"(",
        r")",
        r"[",
        r"]",
        r"{",
        r"}",
        r"\{",
        r"\}",
        r"|",
        r",",
        r";",
        r".",
        r"'",
        r"''",
        r'"',
        r"_",
        r"_1",
        r"_{",
        r"^{",
        r"$",
        r"&",
        r"\\",
        r"@@",
        r":=",
        r"d",
        r"dt",
        r"d^2",
        r"∂",
        r"D",
        r"diff",
        r"Derivative",
        r"Eq",
        r"Subscript",
        r"Integral",
        r"Subs",
        r".diff",
        r"sin",
        r"\sin",
        r"\frac",
        r"\sqrt",
        r"\dot",
        r"\ddot",
        r"\hat",
        r"\left",
        r"\right",
        r"\over",
        r"\mathrm{d}",
        r"\begin{align}",
        r"\end{align}",
        r"\quad",
        r"\[Theta]",
        r"\prime",
        r"²",
        r"⁻",
        r"₁",
        r"½",
        r"√",
        r"−",
        r"%",
        r"#",
        r"x_dot",
        r"oo",
        r"1e9",
        r"L",
        r"\vec",
        r"\mathbf",
        r"\dv",
        r"\text{",
        r"\begin{pmatrix}",
        r"\end{pmatrix}",
        r"&&",
        r"(*",
        r"*)",
        r":",
        r"->",
        r"np.",
        r"where",
        r"×",
        r"@",
        r"𝐫",
        r"\[Prime]",
        r"DSolve[",
    ],
    *" \n\t\0\u0307\u0308\ud800",
]

t, k, s = sp.symbols("t k s")
x, y, V = sp.Function("x")(t), sp.Function("y")(t), sp.Function("V")
SYMPY = vars(sp) | {"t": t, "k": k, "s": s, "x": x, "y": y, "V": V, "v": x.diff(t), "a": x.diff(t, 2)}
SYMPY_LEAVES = [
    *"x x x y v v t k k s a pi E S(0) S(1) S(2) S(-1) S(999) S.Half Float(0.1) Float(1e300) V(x) V(t)".split() * 4,  # noqa: SIM905
    *"I oo nan zoo true EulerGamma Dummy() Wild('w') V() x.func(0) x.func(t-1) IndexedBase('c')[s] Idx('j')".split(),  # noqa: SIM905
    *(f"Symbol({name!r})" for name in ("", "x", "x'", "x_dot", "a b", "sin", "pi", "e", "1", "\\theta_{1}", "k_")),
    *(f"Symbol('m', {fact}=True)" for fact in ("positive", "zero", "integer", "imaginary", "infinite")),
    *("MatrixSymbol('K', 2, 2)[0, 1]", "MatrixSymbol('K', 2, 2)", "Function('sin')(x)", "Function('Add')(x, y)"),
]
SYMPY_FORMS = [
    *["(#+#)", "(#-#)", "(#*#)", "(#/#)", "(#)**(#)"] * 8,
    *(f"{name}({','.join('#' * count)})" for name, counts in ARITIES.items() for count in counts if name in SYMPY),
    *("V(#)", "V(#,#)", "diff(#,t)", "diff(#,x)", "Derivative(#,#)", "Derivative(#,(t,#))", "Subs(#,#,#)", "re(#)"),
    *("Integral(#,(s,#,#))", "Integral(#,#)", "Integral(#,(s,#))", "Subs(#,(s,k),(#,#))", "im(#)", "conjugate(#)"),
    *("Piecewise((#,#>0),(#,True))", "Sum(#,(s,1,3))", "UnevaluatedExpr(#)", "Tuple(#,#)", "Eq(#,#)", "Max(#,#,#)"),
    *("Mul(#,#,evaluate=False)", "Pow(#,#,evaluate=False)", "Matrix([#,#])", "Array([#,#])", "Poly(#)"),
]
FORCE = "[Eq(a, #, evaluate=False), y.diff(t, 2)], {}"
SYMPY_MODELS = [
    *[FORCE] * 8,
    *("#, {}", "[a - #, #], {}", "{a: #}, {}", "Matrix([a - #, #]), {}", "[v - #, y.diff(t) - #], {}"),
    *("None, dict(lagrangian=v**2 + #)", "None, dict(hamiltonian=#)", "V(s, t).diff(t, 2) - V(s, t).diff(s) - #, {}"),
    "(Matrix([[1, #], [0, #]]), Matrix([#, #])), dict(coordinates=[x, y])",
    "(Matrix([[#]]), [#]), dict(coordinates=[#], speeds=[#])",
    *(f"a + k*x + V(x), dict(KEY={shape})" for shape in ("#", "[#, #]", "{#: #}")),
]


def expression(rng: random.Random, depth: int) -> str:
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    return filled(rng, rng.choice(FORMS if rng.random() < 0.85 else CALLS), depth - 1)


def filled(rng: random.Random, form: str, depth: int) -> str:
    first, *rest = form.replace("~", " ").split("#")
    return first + "".join(expression(rng, depth) + part for part in rest)


def repeated(rng: random.Random) -> str:
    """One or two forms inside themselves, which is where sizes explode."""
    forms, text = rng.choices(FORMS + CALLS[:40], k=2), rng.choice(LEAVES)
    for level in range(rng.choice([3, 8, 20, 45, 200])):
        before, _, after = forms[level % 2].replace("~", " ").rpartition("#")
        text = before.replace("#", rng.choice(LEAVES)) + text + after
    return text


def mutated(rng: random.Random, text: str) -> str:
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(text))
        scrap = rng.choice(SCRAPS) if rng.random() < 0.9 else chr(rng.randrange(0x3000))
        text = text[:at] + scrap * rng.choice([0, 1, 1, 1, 1, 2, 3000]) + text[at + rng.choice([0, 0, 1, 3]) :]
    return text


def value(rng: random.Random, depth: int = 2) -> Any:
    kind = rng.randrange(6 if depth else 4)
    if kind < 4:
        scalars = [True, 0, -1, 2.5, float("inf"), 10**30, b"x", "", "x > 0", "k = 2", "x' = u", "u", "full"]
        return rng.choice([rng.choice(scalars), rng.choice(SCRAPS), expression(rng, 1), rng.choice(LEAVES)])
    items = [value(rng, depth - 1) for _ in range(rng.randrange(3))]
    return items if kind == 4 else {rng.choice([*LEAVES, "x,y", "gauge", "multiplier"]): item for item in items}


def draw(rng: random.Random) -> dict[str, Any] | str:
    """A table of keys, or the Python for a SymPy model and its keys."""
    kind = rng.randrange(24)
    if kind > 19:
        model = rng.choice(SYMPY_MODELS).replace("KEY", rng.choice(PROBLEM_KEYS + OPTION_KEYS))
        return fuzzing.filled(rng, model, rng.randint(0, 3), SYMPY_FORMS, SYMPY_LEAVES)
    if kind > 13:
        text, other = rng.choices(FIELDS if kind > 15 else PASTED, k=2)
        if kind == 19:
            text += " + " + expression(rng, 2).replace("x'", "u_x").replace("y", "u_t")
        keys = rng.choice(SPACES if kind > 15 else SPACES[:4])
        return {"equations": text if kind == 19 else damaged(rng, text, other, SCRAPS)} | keys
    if kind > 9:
        beside = [filled(rng, form, rng.randint(0, 2)) for form in rng.choices(BESIDE, k=rng.randint(0, 4))]
        force = repeated(rng) if kind == 10 else expression(rng, rng.randint(0, 3))
        text = "; ".join([f"x'' = {force}"] * (rng.random() < 0.9) + beside)
        return {
            "equations": mutated(rng, text) if kind == 11 else text,
            "dimension": rng.choice([None, None, 2, 3, 128]),
        }
    if kind < 2:
        return rng.choice(CASES) | {key: value(rng) for key in rng.sample(PROBLEM_KEYS + OPTION_KEYS, kind + 1)}
    if kind == 2:
        return {"equations": "".join(rng.choices(SCRAPS, k=rng.randint(1, 12)))}
    text = f"x'' = {repeated(rng) if kind == 3 else expression(rng, rng.randint(1, 4))}; y'' = 0"
    return {"equations": mutated(rng, text) if kind > 6 else text}


def read_model(text: str) -> Problem:
    source, keys = built(text, SYMPY)
    problem, naming = from_sympy(source, **keys)
    if text.startswith(FORCE.partition("#")[0]) and len(problem.equations) == 2:
        allow(2 * SLOW)
        typed, found = at_a_point(source[0].lhs - source[0].rhs), at_a_point(naming.restore(problem.equations[0]))
        assert typed is None or found is None or abs(typed - found) <= 1e-6 * (1 + abs(typed)), f"{found} for {typed}"
    return read_problem(naming.draft)


def at_a_point(value: sp.Expr) -> float | None:
    """None unless SymPy finds it real and finite, and is quick about it."""
    point = {x.diff(t, 2): 0.9, x.diff(t): 0.7, x: 0.3, y: 0.4, t: 0.6, k: 1.3, s: 0.8}
    try:
        found = built("float(value.xreplace(point))", {"value": value, "point": point})
    except fuzzing.Unbuilt:
        return None
    return found if math.isfinite(found) else None


def read(drawn: dict[str, Any] | str) -> None:
    problem = read_model(drawn) if isinstance(drawn, str) else read_problem(drawn)
    if any(x.name in RESERVED for x in problem.parameters):  # a constant declared as diff hides the operator
        return
    allow(2 * SLOW)
    try:
        read_problem(tomllib.loads(write_problem(problem)), HIGHEST_ORDER)
    except InputError as error:
        if "limit" not in str(error):  # SymPy's form of an expression may be larger than the typed one
            raise AssertionError(f"it is not read back: {error}") from error


if __name__ == "__main__":
    raise SystemExit(fuzz(__doc__, draw, read))
