"""What makes an answer fit for a paper, and usable by a program."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pytest
import sympy as sp
from gallery_answers import answered, each_case
from scipy.integrate import solve_ivp

import helmholtz
from helmholtz.views import html, latex, notebook, pages
from helmholtz.views.abbreviations import abbreviated
from helmholtz.views.answers.result import blocks
from helmholtz.views.document import Formula, Paragraph

x, y, t = sp.symbols("x y t")
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.mark.parametrize(
    ("words", "typeset"),
    [
        ("$d(tau) = N dt$", r"$d\tau=N\,dt$"),
        ("Here $d/dt dL/dx' - dL/dx = dD/dx'$.", r"Here $d/dt\,\partial L/\partial \dot{x}-\partial L/\partial x="),
        ("the symmetry of $g nabla^2(Phi)$ forces $g = 0$", r"the symmetry of $g\,\nabla^{2}(\Phi)$ forces $g=0$"),
        ("It is below $1e-08$.", "It is below $10^{-8}$."),
        ("A no (of $x$) is as I said: see `--json`.", r"A no (of $x$) is as I said: see \texttt{-{}-json}."),
        ("2 functions of x do", "2 functions of x do"),
        ("It costs $5.", r"It costs \$5."),
    ],
)
def test_formulas_in_sentences_are_typeset(words, typeset):
    assert typeset in latex.render([Paragraph(words)])


def test_the_answer_leads_and_the_grounds_are_on_request():
    answer = helmholtz.solve("x'' = -g - k*x'")
    assert str(answer).startswith("Verdict: variational") and "Gamma" not in str(answer)
    verbose = answer.text(verbose=True)
    assert "Gamma(W) + W dF/du" in verbose and "W = exp(k*t)" in verbose and "Gamma(g)" in answer.reason


def test_a_repeated_root_is_named_but_not_in_json():
    answer = helmholtz.solve("henneaux-shepley-kepler")
    assert "k/r\nwhere\n  r = sqrt(x^2 + y^2 + z^2)" in str(answer) and "r != 0" in str(answer)
    assert "sqrt(x**2 + y**2 + z**2)" in answer.to_dict()["lagrangians"][0]
    assert helmholtz.verify("henneaux-shepley-kepler", "L = (x'^2+y'^2+z'^2)/2 + k/r where r = sqrt(x^2+y^2+z^2)")


def test_veselovas_multiplier_keeps_its_symmetry():
    answer = helmholtz.hamiltonize(
        coordinates="g1, g2, g3",
        relations="g1^2 + g2^2 + g3^2 = 1",
        velocities="w1, w2, w3",
        kinematics=["g1' = g2*w3 - g3*w2", "g2' = g3*w1 - g1*w3", "g3' = g1*w2 - g2*w1"],
        brackets={"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"},
        lagrangian="(I1*w1^2 + I2*w2^2 + I3*w3^2)/2",
        constraints="g1*w1 + g2*w2 + g3*w3 = 0",
    )
    assert answer.reducing_multiplier == helmholtz.expression("1/sqrt(I2*I3*g1**2 + I1*I3*g2**2 + I1*I2*g3**2)")


def test_a_fit_is_summarised():
    answer = helmholtz.solve("x'' = -x*sin(x') - t*x'^3")
    assert "terms" in str(answer) and len(str(answer)) < 1500 < len(answer.text(verbose=True))


@each_case()
def test_every_answer_is_clean_and_reads_back(case):
    answer = answered(case)
    assert len(set(map(str, answer.assumptions))) == len(answer.assumptions)
    ours = [block for block in blocks(answer, verbose=True) if not getattr(block, "is_literal", False)]
    words = re.findall(r"\\text(?:bf)?\{([^{}]*)", notebook.render(ours))
    assert not [text for text in words if "\\" in text or re.search(r"\w[_^=]|\w'(?![a-z ]|$)| = ", text)]
    assert "$" not in answer.text(verbose=True) + answer.to_json()
    texts = answer.to_dict()
    for key in {"lagrangians", "integrals", "assumptions"} & texts.keys():
        for text, value in zip(texts[key], getattr(answer, key)):
            if isinstance(value, sp.Basic) and len(text) < 400 and not value.has(sp.Integral, sp.Subs):
                sides = zip(*(e.args if e.is_Relational else [e] for e in (helmholtz.expression(text), value)))
                assert all(sp.expand((a - b).doit()) == 0 for a, b in sides), text


def test_single_formulas():
    rate, gamma, lamda, e = sp.symbols("x_dot gamma lambda E")
    assert helmholtz.expression("lambda*x_dot**2 + exp(gamma)*E") == lamda * rate**2 + sp.exp(gamma) * e
    slope = helmholtz.conditions("x'' = V'(2*x)").system.accelerations["x"]
    assert (
        helmholtz.expression(helmholtz.conditions("x'' = V'(2*x)").to_dict()["system"]["accelerations"]["x"]) == slope
    )
    assert helmholtz.latex("x_dot**2") == helmholtz.latex(sp.Function("x")(t).diff(t) ** 2) == r"\dot{x}^{2}"
    assert helmholtz.latex(slope).startswith("V'{")
    with pytest.raises(helmholtz.InputError):
        helmholtz.expression("__import__('os')")


@pytest.mark.parametrize("name", ["Float", "Rational", "Add", "Symbol"])
def test_a_function_may_have_the_name_of_a_sympy_class(name):
    answer = helmholtz.conditions(f"x'' = {name}(x)", functions=f"{name}(x)")
    assert all(name in view for view in (str(answer), answer.latex(), answer.to_json(), html.render(blocks(answer))))


@pytest.mark.parametrize(
    "problem",
    [
        {"equations": "m*x'' = -k*x", "values": {"m": 2, "k": 2}},
        {"lagrangian": "(x'^2 - x^2)/2"},
        {"equations": ["x' = v", "v' = -x"]},
    ],
)
def test_the_motion_can_be_integrated(problem):
    path = solve_ivp(helmholtz.motion(**problem), (0, 1), [1, 0], rtol=1e-10, atol=1e-10)
    assert path.y[:, -1] == pytest.approx([np.cos(1), -np.sin(1)], abs=1e-7)


def test_the_motion_needs_values_and_knows_its_start():
    with pytest.raises(helmholtz.InputError, match="k=1"):
        helmholtz.motion("x'' = -k*x")(0, [1, 0])
    motion = helmholtz.motion("x'' = 0; z' = x*x'; x(0) = 2, z(0) = 0, x'(0) = 3")
    assert motion.start == (2, 0, 3) and list(motion(0, motion.start)) == [3, 6, 0]


MEASURE = """<script>
const box = e => e.getBoundingClientRect(), all = s => [...document.querySelectorAll(s)];
const fenced = all('.brackets').map(e => [box(e).height, Math.max(...[...e.children].map(c => box(c).height)),
                                          parseFloat(getComputedStyle(e).borderLeftWidth)]);
document.title = JSON.stringify({fenced, text: all('.formula').map(e => e.textContent),
                                 overflow: document.documentElement.scrollWidth - innerWidth});
</script>"""


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_the_report_in_a_browser(tmp_path):
    slope = helmholtz.expression("Subs(Derivative(V(xi), xi), xi, x - y)")
    formulas = [3 * sp.cbrt(2), slope, (1 + x / y) ** 3, sp.Matrix([[1, x / y], [0, 1], [x, y]])]
    page = pages.html(html.render([*(Formula(None, f) for f in formulas), *blocks(helmholtz.hamiltonize("veselova"))]))
    (tmp_path / "page.html").write_text(re.sub("<meta http-equiv.*", "", page) + MEASURE, encoding="utf-8")
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    command = [BROWSER, *flags.split(), *["--no-sandbox"] * is_root, f"--user-data-dir={tmp_path / 'profile'}"]
    done = subprocess.run([*command, "--dump-dom", (tmp_path / "page.html").as_uri()], capture_output=True, timeout=120)
    seen = json.loads(unescape(re.search("<title>(.*?)</title>", done.stdout.decode())[1]))
    assert seen["text"][0].startswith("3⋅2") and seen["text"][1] == "V′(x−y)" and seen["overflow"] <= 0
    assert len(seen["fenced"]) >= 2 and all(outer >= inner > 20 and line > 0 for outer, inner, line in seen["fenced"])


def test_sums_that_differ_at_negative_values_get_different_names():
    forces = ["x'' = -x/((x - 1)^2 + y^2 + a^2)^(3/2)", "y'' = -y/((abs(x) - 1)^2 + y^2 + a^2)^(3/2)"]
    assert "Abs(x)" in str(helmholtz.conditions(forces)).partition("System")[2]


def test_a_name_is_no_coordinate():
    forces = [f"{c}'' = -{c}/(x^2 + y^2 + z^2)^(3/2)" for c in "xyz"]
    assert "  rho = sqrt(" in str(helmholtz.decide([*forces, "r'' = x"]))


def test_small_numbers_in_sentences():
    assert r"7.1\times 10^{-7}" in latex.render([Paragraph("The residual is $7.1e-07$.")])


def test_our_letters_and_the_users_stay_apart():
    assert helmholtz.latex("e*x + exp(1)*x**2") == r"e x + \mathrm{e} x^{2}"
    assert "d/dtau" in str(helmholtz.solve("x'' = -x - x'", time="tau", dissipative=True))
    assert "  L = " not in str(helmholtz.analyze(lagrangian="L^2*x'^2/2 + L*cos(x)"))
    assert "C1" not in str(helmholtz.solve(["x'' = -C_1*x", "y'' = -y^3"]))
    with pytest.raises(helmholtz.InputError, match="typeset alike"):
        helmholtz.conditions(["x1'' = -x1", "x_1'' = -2*x_1"])


def test_the_region_in_a_headline_is_typeset_as_a_formula():
    answer = helmholtz.verify("x'' = -x", "x'^2/2 - x^2/2 + x'*log(x^alpha - 1)")
    assert r"x^{\alpha}" in answer.latex().strip().partition("\n")[0]


def test_latex_of_symbols_with_latex_names():
    path = sp.Function("x")(t)
    assert helmholtz.latex(sp.Symbol(r"\omega_0") * sp.Symbol("m_{1}")) == r"m_{1} \omega_{0}"
    assert "(t" not in helmholtz.latex(sp.Matrix([path.diff(t), path]))


def test_a_motion_starts_at_the_given_time():
    motion = helmholtz.motion("x'' = cos(t)", initial={"x": 1, "x'": 0, "t": 2})
    assert (motion.start_time, motion.start) == (2, (1, 0))


def test_the_formula_that_stopped_a_method_is_typeset():
    assert r"$\ln{\left(a + y \right)}$" in helmholtz.classify(["x'' = log(a + y)", "y'' = x"], unknowns="a").latex()
    bivector = {"x,y": "sqrt(1 - x^2 - y^2)", "y,z": "x", "z,x": "y"}
    stuck = helmholtz.jacobiator(relations=["x^2 + y^2 + z^2 = 1"], bivector=bivector)
    assert r"$\sqrt{1 - x^{2} - y^{2}}$" in stuck.latex() and "$" not in stuck.text() + stuck.to_json()


def test_two_sums_share_a_name_only_if_they_are_equal():
    x, y, u, v = sp.symbols("x y u v")
    first, second = (299792458**2 - a**2 - b**2 - a * b - b**4 for a, b in ((x, y), (u, v)))
    respelt = 299792458**2 - x * (x + y) - y**2 - y**4
    typed = [sp.sqrt(first) + sp.sqrt(second), 1 / sp.sqrt(respelt) + 2 / sp.sqrt(second), x / first + u / second]
    shown = [block for block in abbreviated([Formula("L", f) for f in typed], []) if isinstance(block, Formula)]
    names = {block.left: block.right for block in shown[len(typed) :]}
    nearly = abbreviated([Formula("L", sp.sqrt(f) + x / f) for f in (first, first + x * y**2)], [])
    assert sp.Tuple(*(b.right for b in nearly if isinstance(b, Formula))).has(x * y**2)
    assert len(names) == 2 and not shown[1].right.has(x)
    assert all(sp.expand(block.right.xreplace(names) - f) == 0 for block, f in zip(shown, typed))
