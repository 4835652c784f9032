"""Text, JSON, LaTeX and MathML say what the expression says, whatever its shape and its names."""

import pickle
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import helmholtz
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.results.frozen import dumps
from helmholtz.views import html, latex, mathml, notebook, pages, text
from helmholtz.views.checks import plots_of
from helmholtz.views.document import Formula, Heading, Items, Paragraph, Verbatim, table_of
from helmholtz.views.printing import sympy_syntax, with_primes

x, y, u, v, t, m, E = sp.symbols("x y x_dot y_dot t m E")
V = sp.Function("V")
PROBLEM = read_problem(["x'' = m*E*V(x)", "y'' = 0"], functions=["V(x)"])
POINT = dict(zip((x, y, u, v, t, m, E), map(sp.Float, (0.37, 1.21, 0.59, 0.83, 0.71, 1.43, 0.67))))
HOSTILE = "<script>&\\input{x} $a_b^c$ 100% #1 ~ [é] 中 α \x1b[2J"


def product(*factors):
    return sp.Mul(*factors, evaluate=False)


def total(*terms):
    return sp.Add(*terms, evaluate=False)


@pytest.mark.parametrize(
    "expr, expected",
    [
        (u**2 / 2 - x**2 / 2, "x'^2/2 - x^2/2"),
        (total(-(x**2) * y, product(sp.S.Half, u**2 + v**2)), "(x'^2 + y'^2)/2 - x^2*y"),
        (total(u, product(-1, x + y)), "x' - (x + y)"),
        (x - m * sp.sqrt(1 - u**2), "-m*sqrt(1 - x'^2) + x"),
        (u * y * m - x**3 - x, "m*y*x' - x - x^3"),
        (sp.Symbol("C2") * u**4 + sp.Symbol("C1") * u**2, "C1*x'^2 + C2*x'^4"),
        (sp.E * E, "exp(1)*E"),
        (V(x).diff(x, 2), "diff(V(x), x, x)"),
        (sp.Integral(sp.exp(x * (s := sp.Dummy("x")) ** 2), (s, 1, t)), "Integral(exp(x*x1^2), (x1, 1, t))"),
    ],
)
def test_text_reads_like_a_textbook_even_after_pickling(expr, expected):
    assert with_primes(pickle.loads(dumps(expr))) == expected
    assert read_expression(expected, PROBLEM).expand().as_dummy() == expr.expand().as_dummy()


numbers = st.sampled_from([sp.Rational(k) for k in ("-1", "2", "-3", "1/2", "-1/2", "-2/3")])
expressions = st.recursive(
    st.sampled_from([*POINT, sp.pi]),
    lambda inner: st.one_of(
        st.builds(sp.Add, inner, inner, numbers),
        st.builds(sp.Mul, inner, inner),
        st.builds(total, inner, inner),
        st.builds(product, numbers, inner),
        st.builds(product, numbers, inner, inner),
        st.builds(sp.Pow, inner, numbers | st.just(m)),
        st.builds(lambda f, e: f(e), st.sampled_from([sp.sin, sp.exp, sp.atan]), inner),
    ),
    max_leaves=7,
).filter(lambda e: not e.has(sp.E, sp.I, sp.zoo, sp.nan) and e.free_symbols)


def read_mathml(node):
    """Presentation markup as Python, where juxtaposition is a product."""
    kids = [read_mathml(child) for child in node]
    match node.tag:
        case "mspace":
            return "*"
        case "mrow" if node.get("class") == "brackets":
            return f"({''.join(kids)})"
        case "mfrac":
            return f"(({kids[0]})/({kids[1]}))"
        case "msqrt":
            return f"sqrt({kids[0]})"
        case "msup":
            return f"(lambda z: sin(z)**{kids[1]})" if kids[0] == "sin" else f"({kids[0]}**({kids[1]}))"
        case "mover":
            return f"{kids[0]}_dot"
    return "".join(kids) or {"−": "-", "⋅": "*", "π": "pi", "e": "exp(1)"}.get(node.text, node.text)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(expressions)
def test_every_notation_keeps_the_value(expr):
    value = expr.xreplace(POINT).n()
    if (
        not value.is_real
        or not 1e-9 < abs(value) < 1e9
        or any(not p.xreplace(POINT).n().is_real for p in expr.atoms(sp.Pow))
    ):
        return
    markup = ElementTree.fromstring(mathml.row(*mathml.pieces(expr)))
    copies = [
        read_expression(with_primes(expr), PROBLEM),
        sp.sympify(sympy_syntax(expr), {"E": E}),
        eval(read_mathml(markup), vars(sp) | {s.name: s for s in POINT} | {"sqrt": sp.sqrt}),
    ]
    if all(p.exp.is_Integer for p in expr.atoms(sp.Pow) if p.base.is_Function):  # the reader refuses \sin^{1/2}
        copies.append(read_expression(f"${latex.math(expr)}$".replace(r"\mathrm{e}^", r"\exp"), PROBLEM))
    assert [float(copy.xreplace(POINT)) for copy in copies] == pytest.approx([float(value)] * len(copies))


def test_a_pde_lists_its_derivatives_first():
    g = sp.Symbol("g_11")
    pde = g * u**2 + u * sp.Derivative(g, x) + sp.Derivative(g, t) - x * sp.Derivative(g, u)
    assert with_primes(pde) == "diff(g_11, t) + x'*diff(g_11, x) - x*diff(g_11, x') + g_11*x'^2"
    assert r"- x \frac{\partial g_{11}}{\partial \dot{x}}" in latex.render([Formula(pde, 0)])


def test_a_long_formula_is_broken_into_lines_and_keeps_its_value():
    long = sp.expand((u - x + y) ** 5)
    expr = total(product(-sp.S.Half, long, 1 / (1 + x)), product(x + y, long + 1), product(-1, long - t), m)
    lines = latex.render([Formula(None, expr)]).splitlines()[1:-1]
    assert len(lines) > 6
    joined = re.sub(r"\\Big[lr]|\\quad \{\}|&|\\\\", " ", " ".join(lines))
    assert abs((read_expression(joined, PROBLEM) - expr).xreplace(POINT)) < 1e-9


def test_matrices_are_aligned():
    lines = text.render([Formula("g", sp.Matrix([[1, -x / 2], [-x / 2, u**2]]))]).splitlines()
    assert lines == ["  g = [    1   -x/2 ]", "      [ -x/2   x'^2 ]"]


def hostile_document():
    names = [sp.Symbol(name) for name in ("θ_1_dot", "p_z_dot", "é_ü", "a__b", "_", "x_", "q12_3_ddot", HOSTILE)]
    long = sp.expand((u + v + x + y + m) ** 3)
    return [
        *(Heading(HOSTILE), Paragraph(HOSTILE, sp.Ne(x, 0)), Items([HOSTILE, "[a]"]), Verbatim(f"[a]\n\n{HOSTILE}")),
        *(Formula(name, name**2 * sp.Function(name.name)(x, y).diff(x) ** 2, HOSTILE) for name in names),
        *(Formula(label, long) for label in ("{x, p_x}", "[X, Y]", "L_1", HOSTILE, None)),
        *(Formula("g", matrix) for matrix in (sp.eye(12), sp.diag(long, 1), sp.zeros(60))),
    ]


def test_words_stay_words():
    body = html.render(hostile_document()).replace("\x1b", "")
    assert not [node for node in ElementTree.fromstring(f"<body>{body}</body>").iter() if node.tag == "script"]
    assert "\x1b" not in text.render(hostile_document()[:3])
    display = notebook.render(hostile_document())[2:-2]
    assert "<" not in display and "\\input" not in display and "$" not in display.replace("\\$", "")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    (tmp_path / "page.tex").write_text(pages.latex(latex.render(hostile_document()), HOSTILE), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-1000:]


def test_the_default_plot_is_of_a_motion_that_stays():
    problem = helmholtz.load(["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"])
    plot = next(plots_of(problem, helmholtz.solve(problem).lagrangians[0], None))
    assert all(curve.x[-1] == pytest.approx(10) and max(map(abs, curve.y)) < 1 for curve in plot.curves)


def test_one_long_formula_does_not_widen_a_table():
    long = sp.Add(*sp.symbols("a0:30"))
    lines = text.render([table_of(["values", "verdict"], [(long, "yes"), ("others", "no")])]).splitlines()
    assert [line.split()[:2] for line in lines[2:]] == [["yes"], ["a0", "+"], ["others", "no"]]
    assert lines[0].index("verdict") == lines[2].index("yes") == lines[4].index("no") < 20
