"""Input as it comes from programs and pages. Each is compared with the same problem, typed plainly."""

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError
from helmholtz.reading.formulas import expression
from helmholtz.reading.problems import read_problem
from helmholtz.views.problem_file import write_problem

SPRINGS = "x'' = -2*x + y; y'' = x - 2*y"
KEPLER = "x'' = -x/(x^2 + y^2)^(3/2); y'' = -y/(x^2 + y^2)^(3/2)"


def same(found, plain):
    """Up to the sign of each equation."""
    pairs = zip(*([*p.equations, *p.constraints, p.lagrangian or sp.S.Zero] for p in (found, plain)), strict=True)
    return found.coordinates == plain.coordinates and all(
        0 in (sp.expand((a - b).doit()), sp.expand((a + b).doit())) for a, b in pairs
    )


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("ode = diff(x,t,2) + 9*x", "x'' = -9*x"),
        ("eqn1 = diff(x,t,2) == -k*x; % a spring", "x'' = -k*x"),
        ("e1 = Eq(sp.diff(x(t),t,2), -np.sin(x(t))*np.e)", "x'' = -sin(x)*exp(1)"),
        ("eq: diff(x,t,2) + x = 0", "x'' = -x"),
        ("eqs = [x'' + 2*x - y, y'' - x + 2*y]", SPRINGS),
        ("DSolve[x''[t] == y[t] - 2 x[t] && y''[t] == x[t] - 2 y[t], {x, y}, t, Assumptions -> k]", SPRINGS),
        ("dsolve(x'' == y - 2*x, y'' == x - 2*y, hint=best)", SPRINGS),
        ("F = m*x''", "m*x'' - F"),
        ("DSolve[{x''[t] == -Log[2, x[t]], x[0] == 1}, x[t], t]", "x'' = -log(x)/log(2)"),
        (r"(x^\[Prime]\[Prime])[t] == -\[Omega]0 x[t] (* a spring *)", "x'' = -omega0*x"),
        ("{x''[t], y''[t]} == -{{2,-1},{-1,2}}.{x[t], y[t]}", SPRINGS),
        ("D(D(x))(t) = -log[b](x(t))", "x'' = -log(x)/log(b)"),
        ("diff(x[a](t),t,t) = -k[a]*x[a](t)", "x_a'' = -k_a*x_a"),
        ("x'' = -E^(-2 t) pow(x, 3)", "x'' = -exp(-2*t)*x^3"),
        ("xddot + b*xdot = 0", "x'' = -b*x'"),
        ("x'' = mdot - xdot", "x'' = mdot - x'"),
        ("{x'': y - 2*x, y'': x - 2*y}", SPRINGS),
        ("x'' = -x/r^3, y'' = -y/r^3 where r^2 = x^2 + y^2", KEPLER),
        (r"\ddot x = -k x \quad \text{with } k = 2 \tag3", "x'' = -2*x"),
        ("x'' = -v*x'; y'' = 0; v = sqrt(x'^2 + y'^2)", "x'' = -sqrt(x'^2 + y'^2)*x'; y'' = 0"),
        ("x'' = 0; v = y'", "x'' = 0; y' - v"),
        ("x'' = -s(x + 1)^2; s = 1 + x", "x'' = -(1 + x)^3"),
        ("x'' = -V'(x) + V(2*x); V(u) = u^2", "x'' = -2*x + 4*x^2"),
        ("x'' + f(x)*x' + x = 0, f = x^2 - 1", "x'' + (x^2 - 1)*x' + x"),
        ("x'' = -V'(x) - diff(V(x), x), V = x^4", "x'' = -8*x^3"),
        ("m*x'' = -k*x, k = const, m = const, x = x(t), x(pi) = 0", "m*x'' = -k*x"),
        (r"\begin{align} \ddot x &= y - 2x & \ddot y &= x - 2y \end{align}", SPRINGS),
        (r"\begin{eqnarray} \ddot x &=& y \\ && - 2x \\ \ddot y &=& x - 2y \end{eqnarray}", SPRINGS),
        ("syms x(t) k; ans = diff(x,t,2) + k*x", "x'' = -k*x"),
        ("x''[t] == -Sin[30 Degree] x[t]", "x'' = -x/2"),
        ("m x'' = F = -k x", "m*x'' = -k*x"),
        ("m*a = F; F = -k*x; a = x''", "m*x'' = -k*x"),
        ("x'' = y'' = -(x + y)/2 = -x/2 - y/2", "x'' = -(x + y)/2; y'' = -(x + y)/2"),
        ("q'' = -K q; K = [[2,-1],[-1,2]]; q = [x, y]", SPRINGS),
        (r"\dv[2]{t}\begin{pmatrix}x\\y\end{pmatrix} = \begin{bmatrix}-2&1\\1&-2\\\end{bmatrix}[x, y]", SPRINGS),
        (r"\ddot x = \tan^{-1} x + s(\dot x)^2, s = 2", "x'' = atan(x) + 2*x'^2"),
    ],
)
def test_readings(pasted, plain):
    problem = read_problem(pasted)
    assert same(problem, read_problem(plain))


@pytest.mark.parametrize(
    "text",
    [
        "L = x'^2/2 - x^2",
        "T = x'^2/2; V = x^2",
        "L = T - U, T = x'^2/2, U = x^2",
        "L(x, x') = T - V = x'^2/2 - x^2",
        "T = T_1 + T_2, T_1 = x'^2/4, T_2 = x'^2/4, V = x^2",
    ],
)
def test_lagrangians(text):
    plain = read_problem(lagrangian="x'^2/2 - x^2")
    assert same(read_problem(text), plain) and same(read_problem(lagrangian=text), plain)
    assert helmholtz.verify("x'' = -2*x", text)


@pytest.mark.parametrize(
    ("vectors", "dimension", "plain"),
    [
        (r"\ddot{\mathbf r} = -\mathbf r/|\mathbf r|^3", 2, KEPLER),
        (r"\ddot{\vec r} = -\hat r/r^2", 2, KEPLER),
        (r"\ddot{\vec r} = -\vec e_r/r^2, r = |\vec r|", 2, KEPLER),
        (r"\ddot{\vec r} = \dot{\vec r}\times\vec B, \vec B = (0,0,B)", 3, "x'' = B*y'; y'' = -B*x'; z'' = 0"),
        ("r'' = -r/norm(r)^3", 2, KEPLER),
        ("𝐫'' = -𝐫/(𝐫·𝐫)^(3/2)", 2, KEPLER),
        ("r'' = q*cross(r', B)", 3, "x''=q*(y'*B_3 - z'*B_2); y''=q*(z'*B_1 - x'*B_3); z''=q*(x'*B_2 - y'*B_1)"),
        (r"\ddot{\vec r} = q(\dot{\vec r} \times \hat z) - g\vec e_z", 3, "x'' = q*y'; y'' = -q*x'; z'' = -g"),
        (r"\ddot{\mathbf r} = -\nabla V(\mathbf r)", 2, "x'' = -diff(V(x, y), x); y'' = -diff(V(x, y), y)"),
    ],
)
def test_vectors(vectors, dimension, plain):
    renamed = plain.replace("x", "r_1").replace("y", "r_2").replace("z", "r_3")
    assert same(read_problem(vectors, dimension=dimension), read_problem(renamed))


def test_what_stands_beside_equations_is_kept():
    problem = read_problem("x'' = -k*x/s for k, m > 0; s = 1 + x^2; x(0) = 1, x'(0) = 0")
    k, m, s, x, v = sp.symbols("k m s x x_dot")
    assert (problem.assume, problem.initial, problem.values) == ((k > 0, m > 0), {x: 1, v: 0}, {s: 1 + x**2})
    assert same(read_problem("x'' = -k*x/s", values={"s": "1 + x^2"}), problem)
    assert same(read_problem("x'' = -k*x/(1 + x^2); k = 3", values={"k": 2}), read_problem("x'' = -2*x/(1 + x^2)"))


def test_a_problem_with_definitions_is_saved_and_read_back(tmp_path):
    problem = read_problem("x'' = -x/s^3; y'' = -y/s^3; s = sqrt(x^2 + y^2)")
    (tmp_path / "p.toml").write_text(write_problem(problem), encoding="utf-8")
    assert read_problem(tmp_path / "p.toml") == problem
    assert helmholtz.verify(problem, "(x'^2 + y'^2)/2 + 1/s")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("w'' = -b*w where b is constant", "words"),
        (r"\ddot x = -x \text{ for all } t", "words"),
        (r"\ddot u = W_{,u}", "derivative"),
        ("m 𝐬'' = 𝐅", "dimension"),
        ("w'' + a(x)w = 0", "--time x"),
        ("x'' = -k*x = -2*x", "not equal"),
        ("x'' = -x = -abs(x)", "not equal"),
        ("x'' = 9 - x = sqrt((x - 9)^2)", "not equal"),
        ("x'' = a; a = b; b = a*x", "itself"),
        ("x'' = k; k = 1; k = 2", "twice"),
        ("x'' = s; s = x; x(0) = s", "expected a number"),
        ("x'' = Subs(diff(V(s), s), diff, x)", "meaning of its own"),
        ("x'' = besselk(999, 999)*x", "limit is 200"),
        ("u_{t} = -u", "subscript"),
        (r"\ddot x = -x \qquad (2.3)", "equation's number"),
        ("[x'', y''] = [1, 2, 3]", "sizes"),
        ("x'' = -[9,81]*x", "decimal"),
        ("[x'', y''] = [x, y]*[x, y]", "two vectors"),
        ("x'' = -y   y'' = x", "another equation"),
        ("x'' = -V', V = x^4", "slope"),
        ("x'' = f(2*x), f = x^2", "without arguments"),
        ("[x''; y''] = [1,2;3,4]*[x; y]", "matrix as"),
        ("x'' = sin[2](x)", "ambiguous"),
        ("x'' = a0;" + ";".join(f"a{k} = a{k + 1}*x + 1/(x + a{k + 1})" for k in range(20)), "limit"),
    ],
)
def test_refusals(text, word):
    with pytest.raises(InputError, match=word):
        read_problem(text)


def test_what_sympy_solves_with_indexed_constants():
    t, k = sp.Symbol("t"), sp.IndexedBase("k")
    x = sp.Function("x")(t)
    for as_list in False, True:
        solved = sp.solve([k[1] * x.diff(t, 2) + k[2] * x], [x.diff(t, 2)], dict=as_list)
        assert sp.expand(helmholtz.solve(solved).lagrangians[0] - (x.diff(t) ** 2 - k[2] / k[1] * x**2) / 2) == 0


def test_a_lagrangian_in_a_named_speed():
    assert (
        read_problem("L = m v^2/2 - k x^2/2, v = x'").lagrangian
        == read_problem(lagrangian="m x'^2/2 - k x^2/2").lagrangian
    )


@pytest.mark.parametrize("text", ["[1, 2] + 3", "(a, b)^2"])
def test_a_formula_of_an_answer_does_no_arithmetic_on_lists(text):
    with pytest.raises(InputError, match="a list"):
        expression(text)
