"""A proof is run as a referee would run it, and again with each of its formulas spoiled."""

import ast
import contextlib
import copy
import io
import re
import subprocess
import sys
from functools import cache

import pytest
import sympy as sp

import helmholtz
from helmholtz.cli.main import main
from helmholtz.views.proof import sources
from helmholtz.views.proof.kit.calculus import Jets, derivative, integral
from helmholtz.views.proof.kit.elementary import Elementary
from helmholtz.views.proof.kit.fields import check_equivalent
from helmholtz.views.proof.kit.mechanics import Mechanics, check_hamiltonian, check_lagrangian
from helmholtz.views.proof.kit.motion import Motion, MotionWithFunctions, check_scale, run
from helmholtz.views.proof.python import Names, Printer

PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": ["z' = y*x'"]}
NO = ["x'' = x^2 + y^2", "y'' = x"]
QUESTIONS = {
    "decimals in state space": ("solve", [["x' = v", "v' = -0.37*x - 0.12*v"]], {}),
    "alternatives": ("solve", [["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"]], {}),
    "dry friction": ("solve", ["m*w'' = -b*sign(w') - k*w"], {"dissipative": True}),
    "nested integrals": ("solve", ["x'' = -V'(x) - f(x)*x'^2"], {}),
    "forces": ("solve", ["m*x'' = -k*x + F(t)"], {"forces": {"x": "F(t)"}}),
    "a root": ("solve", ["x''^3 = -x"], {}),
    "constraints": ("solve", ["chaplygin-sleigh"], {}),
    "first order": ("solve", [["x' = x*(a - b*y)", "y' = y*(c*x - d)"]], {"coordinates": ["x", "y"]}),
    "paths": ("solve", [["x'' = 2*x'*y'/y", "y'' = (y'^2 - x'^2)/y"]], {"paths": True, "form": "mechanical"}),
    "a potential": ("solve", ["u_t + 6*u*u_x + u_xxx = 0"], {}),
    "a no": ("decide", [NO], {}),
    "a no of solve": ("solve", [NO], {}),
    "a no on each side": ("decide", [["x'' = abs(y)*x", "y'' = x^3*y"]], {}),
    "repair": ("repair", [["x'' = -x - 2*x*y", "y'' = -y - x^2 + 3*y*x^3"]], {}),
    "a wrong candidate": ("verify", ["x'' = -x", "x'^2/2 - x*abs(x)/2"], {}),
    "gauge": ("compare", ["x'^2/2 - x^2/2", "x'^2 - x^2 + x*x'"], {}),
    "different": ("compare", ["x'^2 - x^2", "x'^2 - 2*x^2"], {}),
    "strata": ("classify", ["damped-pair"], {}),
    "integrals": ("integrals", ["x'' = -x^3"], {}),
    "Darboux": ("integrals", [["x' = y - x", "y' = r*x - y - x*z", "z' = x*y - b*z"]], {"unknowns": ["b"]}),
    "currents": ("integrals", ["u_tt = u_xx - sin(u)"], {}),
    "Hamiltonian": ("analyze", [], {"lagrangian": "-m*sqrt(1 - x'^2) - k*x"}),
    "Jacobiator": ("jacobiator", [], PARTICLE | {"symmetry": ["z"]}),
    "a change of time": ("hamiltonize", [], PARTICLE),
    "Casimirs": ("hamiltonize", ["euler-top"], {}),
}


@cache
def script_for(name):
    verb, arguments, keys = QUESTIONS[name]
    return getattr(helmholtz, verb)(*arguments, **keys).proof()


def defined(script):
    namespace = {"__name__": "proof"}
    exec(compile(script, "proof.py", "exec"), namespace)
    return namespace


def ran(namespace):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        return namespace["run"](namespace["checks"]), printed.getvalue()


def formulas(checks):
    """Each place at which the statements of `checks` hold a formula of their own, as a list and an index."""

    def inside(holder, k):
        if isinstance(node := holder[k], ast.List | ast.Dict):
            entries = node.elts if isinstance(node, ast.List) else node.values
            return [place for j in range(len(entries)) for place in inside(entries, j)]
        return [(holder, k)]

    ours = {"Symbol", "Function", "jets", "Jets", "Motion", "Mechanics", "Bracket", "jacobi_tensors", "euler_lagrange"}
    for node in (node for node in checks.body if isinstance(node, ast.Assign)):
        if node.targets[0].id != "generators" and getattr(getattr(node.value, "func", None), "id", "") not in ours:
            yield from ((node.targets[0].id, *place) for place in inside(vars(node), "value"))


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_script_passes_exactly_and_fails_if_any_formula_is_spoiled(name):
    status, printed = ran(namespace := defined(script := script_for(name)))
    assert status == 0 and "only values" not in printed, printed
    (checks,) = (node for node in ast.parse(script).body if getattr(node, "name", "") == "checks")
    count = len(list(formulas(checks)))
    assert count
    for k in range(count):
        label, holder, place = list(formulas(spoiled := copy.deepcopy(checks)))[k]
        q = "next(iter(jets.places))"
        holder[place] = ast.parse(f"({ast.unparse(holder[place])})*(1 + {q}**2/7) + {q}**3/5", mode="eval").body
        exec(ast.unparse(spoiled), namespace)
        assert ran(namespace)[0] == 1, label


def test_the_command_writes_a_script_that_needs_nothing_of_ours_and_no_assertions(tmp_path, capsys):
    path = tmp_path / "proof.py"
    assert main(["solve", "x'' = -0.123456789*sin(x)", "--proof", str(path)]) == 0
    assert "L = " in capsys.readouterr().out
    script = path.read_text(encoding="utf-8")
    start = "import runpy, sys; sys.modules['helmholtz'] = None; runpy.run_path(sys.argv[1], run_name='__main__')"
    for text, status in (script, 0), (re.sub("(equations = .*)123456789", r"\g<1>123456788", script), 1):
        path.write_text(text, encoding="utf-8")
        done = subprocess.run([sys.executable, "-O", "-c", start, path], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (status, "") and ("FAILED" in done.stdout) == bool(status)


def test_a_file_is_replaced_only_when_that_is_allowed(tmp_path):
    (path := tmp_path / "proof.py").write_text("mine")
    with pytest.raises(helmholtz.InputError, match="exists already"):
        helmholtz.solve("x'' = -x", proof=path)
    with pytest.raises(helmholtz.InputError, match="the same file"):
        helmholtz.solve("x'' = -x", proof=path, report=path, overwrite=True)
    with pytest.raises(helmholtz.InputError, match="does not use `proof`"):
        helmholtz.conditions("x'' = -x", proof=path, overwrite=True)
    assert path.read_text() == "mine"
    result = helmholtz.solve("x'' = -x", proof=path, overwrite=True)
    assert path.read_text(encoding="utf-8") == result.proof()


def test_an_answer_with_nothing_to_check_gets_no_script(tmp_path, capsys):
    path = tmp_path / "proof.py"
    assert main(["decide", "douglas-iiia-closure-obstruction", "--proof", str(path)]) == 3
    printed = capsys.readouterr()
    assert "not variational" in printed.out.replace("-", " ") and "proof.py is not written" in printed.err
    with pytest.raises(helmholtz.Undecided, match="without a Lagrangian") as refusal:
        helmholtz.decide("x'' = -x", proof=path)
    assert refusal.value.result.verdict == "variational" and not path.exists()


def test_names_and_titles_stay_text():
    title = "coding: utf-7 \"\"\" ''' \\\nraise SystemExit(7)\rraise SystemExit(8)\x0c\u2028\u202e"
    equation = "lambda*θ'' = -I*sin(θ) - E*θ - gamma*θ' + N + S*print + motion*jets + L*Rational + run"
    script = helmholtz.solve(equation, title=title).proof()
    assert ran(defined(script.encode()))[0] == 0
    assert all(line.startswith("#") for line in script.splitlines() if "SystemExit" in line)


def test_a_symbol_may_have_the_name_of_a_function_or_none_that_python_allows():
    t, x = sp.Symbol("t"), sp.Function("x")
    a, b, c = sp.Symbol("sin"), sp.Symbol("a'); import os #"), sp.Symbol("ℓ")
    formula = a * sp.sin(b) + c / sp.Symbol("l") + x(t)
    text = (printer := Printer(Names([])))(formula)
    namespace = {own: x for x, own in printer.symbols.items()} | {printer.functions["x"]: x}
    assert eval(text, namespace | {own: getattr(sp, name) for name, own in printer.imported.items()}) == formula


def test_a_sympy_model_gets_a_script():
    t, m = sp.Symbol("t"), sp.Symbol(r"\mu_{0}", positive=True)
    x = sp.Function("x")(t)
    assert ran(defined(helmholtz.solve([sp.Eq(m * x.diff(t, 2), -sp.sqrt(m) * x**3)]).proof()))[0] == 0


def test_the_kit_stands_alone():
    kit = sources.kit()
    assert {module.partition(".")[0] for module in kit.imports.values()} <= {"", "sympy", *sys.stdlib_module_names}
    heads = [name for piece in kit.pieces if piece.text.startswith("\n\n\n") for name in piece.names]
    assert len(heads) == len(set(heads)) and not set(heads) & kit.imports.keys()
    assert not any(piece.uses & {"sympify", "parse_expr", "eval", "exec", "simplify"} for piece in kit.pieces)
    assert "assert " not in "".join(piece.text for piece in kit.pieces)
    assert "class Elementary" not in script_for("a no") and "class Bracket" not in script_for("a no")


x, y, a = sp.symbols("x y a", real=True)
IDENTITIES = [
    (sp.sin(x + 2 * y) - sp.sin(x) * (1 - 2 * sp.sin(y) ** 2) - sp.cos(x) * sp.sin(2 * y), []),
    (sp.tan(x / 2) * (1 + sp.cos(x)) - sp.sin(x), []),
    (sp.cosh(x) ** 2 - sp.sinh(x) ** 2 - sp.exp(x / 3) ** 2 * sp.exp(-2 * x / 3), []),
    (sp.sqrt(x**2 - 1) * sp.sqrt((x - 1) / (x + 1)) - x + 1, [x - 1]),
    (sp.sqrt(4 + 4 * y**2 / x**2) * sp.Abs(x) - 2 * sp.sqrt(x**2 + y**2), []),
    (x ** (a + sp.Rational(3, 2)) - x * sp.sqrt(x) * sp.exp(a * sp.log(x)), []),
    (sp.log(6 * x / y) - sp.log(2 * x) + sp.log(y / 3), []),
    (sp.Max(x, y) + sp.Min(x, y) - x - y, []),
]


@pytest.mark.parametrize(("zero", "positive"), IDENTITIES)
def test_the_exact_test_knows_the_elementary_functions(zero, positive):
    assert Elementary(positive).is_zero(zero) and not Elementary(positive).is_zero(zero + sp.sin(x) / 10**40)


@pytest.mark.parametrize(
    ("formula", "positive", "holds"),
    [
        (sp.Abs(x) - x, [], False),
        (sp.Abs(x) - x, [x], True),
        (sp.Abs(x * y - 1) + x * y - 1, [], False),
        (sp.sqrt(x**2 - 1) * sp.sqrt((x - 1) / (x + 1)) - x + 1, [], False),
        (sp.atan(x) + sp.atan(1 / x) - sp.pi / 2, [], False),
        (sp.atan(x) + sp.atan(1 / x) - sp.pi / 2, [x - 100, 101 - x], True),
        (sp.atan(x) + sp.atan(1 / x) - sp.pi / 2 + x / 10**25, [x], False),
        (sp.atan(x), [-sp.S.One], False),
    ],
)
def test_each_side_of_the_region_counts(formula, positive, holds, capsys):
    Motion(Jets([a], [x, y]), Elementary, positive).vanish("it", [formula])
    assert capsys.readouterr().out.startswith("ok") == holds


@pytest.mark.parametrize(("scale", "status"), [(y, 0), (a, 1), (1 + x**2, 1), (sp.S.Zero, 1)])
def test_a_scale_is_a_constant_other_than_zero(scale, status):
    assert run(lambda: check_scale(Motion(Jets([a], [x]), Elementary), scale)) == status


def test_a_consequence_of_higher_order_is_not_equivalent():
    jets = Jets([a, x], [y])
    wave = jets(y, a, a) - jets(y, x, x)
    (motion := Motion(jets, Elementary)).solve([wave], leaders := [jets(y, a, a)])
    assert run(lambda: check_equivalent(motion, "L", [2 * wave], leaders)) == 0
    assert run(lambda: check_equivalent(motion, "L", [wave + jets.total(wave, x, x)], leaders)) == 1


def test_a_lagrangian_holds_no_acceleration_and_a_hamiltonian_no_velocity():
    jets = Jets([a], [x])
    v, spring = jets(x, a), jets(x, a, a) + x
    (motion := Motion(jets, Elementary)).solve([spring], [jets(x, a, a)])
    mechanics, L = Mechanics(motion, [x]), (v**2 - x**2) / 2
    assert run(lambda: check_lagrangian(mechanics, "L", L + spring**2)) == 1
    assert run(lambda: check_hamiltonian(mechanics, L, {y: v}, (y**2 + x**2) / 2)) == 0
    assert run(lambda: check_hamiltonian(mechanics, L, {y: v}, (y * v + x**2) / 2)) == 1


def test_an_equation_for_an_unknown_function_is_differentiated_too():
    f, slope, curvature = (sp.Function(name, real=True)(x) for name in ("f", "f,1", "f,1,1"))
    (motion := MotionWithFunctions(Jets([a], [x]), Elementary)).given({slope: f**2})
    assert motion.on(curvature) == 2 * f**3


def test_derivatives_agree_with_those_of_sympy():
    s = sp.Symbol("s", real=True)
    formula = x**y * sp.atan2(y, x) + sp.erf(x * y) / sp.sqrt(1 + x**2) + integral(sp.exp(s**2 * x), s, sp.S.One, x)
    difference = (derivative(formula, x) - formula.diff(x)).subs({x: sp.Rational(3, 2), y: 2})
    assert abs(difference.evalf(20, chop=1e-15)) < 1e-12
