"""Equations as people type them. The expected values are built with SymPy, not with the parser."""

import random

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Derivative, Rational, cos, exp, log, pi, sin, sqrt

import helmholtz
from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.notation.statements import parse
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.views.printing import sympy_syntax, with_primes

t, s, x, y, v, w, a, b = sp.symbols("t s x y x_dot y_dot x_ddot y_ddot")
c, d, e, g, k, m, E, omega, gamma = sp.symbols("c d e g k m E omega gamma")
V, A, f = sp.symbols("V A f", cls=sp.Function)


def same(left, right):
    return sp.expand((left - right).doit()) == 0


@pytest.mark.parametrize(
    "text",
    [
        "m*x'' + c*x' + k*x = 0",
        "m*x_ddot + c*x_dot == -k*x",
        "m x'' + c x' + k x",
        'm x" + c x´ + k x = 0.',
        "m·x″ + c×x′ = −k⋅x",
        "m\u00a0x’’ + c x’ = –k x  # a comment",
        "mẍ + cẋ + k x = 0",
        "mx\u0308 + cx\u0307 + k x = 0",
        "𝑚𝑥¨ + 𝑐𝑥˙ + 𝑘𝑥 = 0",
        "m x''(t) + c x'(t) + k x(t) = 0",
        "m d^2x/dt^2 + c dx/dt + k x = 0",
        "m d²x/dt² + c (dx/dt) + k x = 0",
        "m*d2x/dt2 + c*dx(t)/dt = -k*x",
        "m (d^2 x(t))/(dt^2) + c (dx(t))/(dt) + k x(t) = 0",
        "m(d^2x/dt^2) + c(dx/dt) + k x = 0",
        "d/dt(m x' + c x) + k x = 0",
        "m d/dt(dx/dt) + c d(x)/dt + k x = 0",
        "m dx'/dt + c x' + k x = 0",
        "(m x')' + c x' + k x = 0",
        r"m\ddot{x} + c\dot{x} + kx = 0",
        r"$$m\,\ddot x(t) + c\;\dot x(t) + k\cdot x(t) = 0.$$",
        r"\[ m{\ddot {x}}+c{\dot {x}}+kx=0 \tag{1} \]",
        r"mx^{\prime\prime} + cx^\prime + kx = 0",
        r"m\frac{d^2x}{dt^2} + c\frac{dx}{dt} + kx = 0",
        r"m\dfrac{\mathrm{d}^{2}x}{\mathrm{d}t^{2}} + c\frac{{\rm d} x}{{\rm d} t} + kx = 0",
        r"m\frac{{d}^{2}x}{{dt}^{2}} + c{dx \over dt} + kx = 0",
        r"\frac{d}{dt}\left(m\dot x\right) + c\frac{\partial x}{\partial t} + kx = 0",
        r"k x{\left(t \right)} + c \frac{d}{d t} x{\left(t \right)} + m \frac{d^{2}}{d t^{2}} x{\left(t \right)}",
        "\\begin{equation}\\label{eq:a}\n m\\ddot x + c\\dot x % damped\n + kx = 0,\n\\end{equation}",
        r"\begin{align} m\ddot x &= -c\dot x \nonumber \\ &\quad - kx \end{align}",
        "m*x'' + c*x'\n   + k*x = 0",
        "m*x'' =\n -c*x'\n - k*x",
        "m*x'' = -c*x'\n - k*x",
        "m x''[t] + c x'[t] + k x[t] == 0",
        "{m D[x[t], {t, 2}] + c D[x[t], t] + k x[t] == 0}",
        "m*Derivative[2][x][t] + c*Derivative[1][x][t] + k*x[t] == 0",
        "ode := m*diff(x(t), t$2) + c*diff(x(t), t) + k*x(t) = 0:",
        "m*diff(diff(x(t), t), t) + c*D(x)(t) + k*x(t) = 0;",
        "m*(D@@2)(x)(t) + c*D(x)(t) + k*x(t)",
        "m*diff(x, t, 2) + c*diff(x) + k.*x == 0",
        "Eq(m*x(t).diff(t, t) + c*x(t).diff(t), -k*x(t))",
        "m*Derivative(x(t), (t, 2)) + c*Derivative(x(t), t) + k*x(t)",
    ],
)
def test_one_oscillator_in_every_notation(text):
    problem = read_problem(text)
    assert problem.coordinates == (x,) and problem.time == t and set(problem.parameters) == {m, c, k}
    assert same(problem.equations[0], m * a + c * v + k * x)


@pytest.mark.parametrize(
    ("text", "force"),
    [
        ("-x^2^2 - 2^-1*x", -(x**4) - x / 2),
        ("0.1x + 1e-3 + .5 + 2.5E2 + 1.*^-2", x / 10 + Rational(250511, 1000)),
        ("k/m/c*x", k * x / (m * c)),
        ("1/2 m x^2 + ½x", m * x**2 / 2 + x / 2),
        ("-g/k sin x", -g * sin(x) / k),
        ("2(x + 1)(x - 1)", 2 * (x**2 - 1)),
        ("k(1 - x^2)x'", k * (1 - x**2) * v),
        ("k(1 + x)^2", k * (1 + x) ** 2),
        ("x(1 - x) + x'(1 - x^2)", x * (1 - x) + v * (1 - x**2)),
        (r"mg(1 - \cos x) + f(k + m)", m * g * (1 - cos(x)) + sp.Symbol("f") * (k + m)),
        ("m g (1 - cos x)", m * g * (1 - cos(x))),
        ("x^2(t) + k^2(x) + k", x**2 + k**2 * x + k),
        ("x⁻² + x¹⁰ + eᵗ", x**-2 + x**10 + exp(t)),
        ("sin x cos x + sin 2x", sin(x) * cos(x) + sin(2 * x)),
        ("cos ωt + sin²x", cos(omega * t) + sin(x) ** 2),
        ("sin x^2 + sin(x)^2 + sin^3(x)", sin(x**2) + sin(x) ** 2 + sin(x) ** 3),
        (r"\sin x\,\dot x^2 + \cos\gamma\dot x", sin(x) * v**2 + cos(gamma) * v),
        (r"\cos x\left(k + m\right)", cos(x) * (k + m)),
        (r"\frac12 x + \frac{k}{m}x + \frac k m", x / 2 + k * x / m + k / m),
        (r"\sqrt{x} + \sqrt[3]{x} + \sqrt2 x", sqrt(x) + sp.sign(x) * Abs(x) ** Rational(1, 3) + sqrt(2) * x),
        ("√(1 + x) + √x", sqrt(1 + x) + sqrt(x)),
        ("|x'|x' + abs(x)", Abs(v) * v + Abs(x)),
        (r"\left|\dot x\right|\dot x + \operatorname{sgn}(x)", Abs(v) * v + sp.sign(x)),
        ("d/dt(|x|)", sp.sign(x) * v),
        ("e^(-γ t) + e^-t + exp(1) + π", exp(-gamma * t) + exp(-t) + exp(1) + pi),
        ("e^2/x^2 + E^2", e**2 / x**2 + E**2),
        ("E^(-t) Sqrt[x[t]] Pi + ArcTan[x[t]] + \\[Omega]", exp(-t) * sqrt(x) * pi + sp.atan(x) + omega),
        ("ln(x) + log10(x) + arcsinh x", log(x) + log(x) / log(10) + sp.asinh(x)),
        (r"\omega^2_0 x + k_{\mathrm{eff}}", sp.Symbol("omega_0") ** 2 * x + sp.Symbol("k_eff")),
        ("ω₀² x + k[1]", sp.Symbol("omega_0") ** 2 * x + sp.Symbol("k_1")),
        ("d*x/c + d/k + delta/d1", d * x / c + d / k + sp.Symbol("delta") / sp.Symbol("d1")),
        ("f(t) + V(x) + A(x, t)", f(t) + V(x) + A(x, t)),
        ("V'(x) + V''(x)", V(x).diff(x) + V(x).diff(x, 2)),
        ("V'(x - k)", V(x - k).diff(x)),
        ("diff(V(x), x) + dV(x)/dx + ∂V(x)/∂x", 3 * V(x).diff(x)),
        ("diff(V(x), t)", V(x).diff(x) * v),
        ("diff(f(t)*x', t)", f(t).diff(t) * v + f(t) * a),
        ("diff(A(x, t), t)", A(x, t).diff(t)),
        ("d/dt(A(x, t))", A(x, t).diff(t) + A(x, t).diff(x) * v),
        (r"\frac{\partial^2 A(x,t)}{\partial x \partial t}", A(x, t).diff(x, t)),
        ("diff(x'^3*x, x')", 3 * v**2 * x),
    ],
)
def test_expressions(text, force):
    assert same(read_problem(f"x'' = {text}").equations[0], a - force)


@pytest.mark.parametrize(
    "text",
    [
        "x'' = y; y'' = -x",
        "x'' = y, y'' = -x",
        "x'' = y\r\n\r\ny'' = -x\r\n",
        "x'' = y\n-(-y'') = -x",
        "{x''[t] == y[t], y''[t] == -x[t]}",
        "[Eq(diff(x(t), t, 2), y(t)), Eq(diff(y(t), t, 2), -x(t))]",
        r"\ddot x = y, \qquad \ddot y = -x",
        r"$\ddot x = y$ \text{ and } $\ddot y = -x$",
        r"\begin{cases} \ddot x = y \\[2pt] \ddot y = -x \end{cases}",
        r"\left\{\begin{array}{rcl} \ddot x &=& y \\ \ddot y &=& -x \end{array}\right.",
    ],
)
def test_systems(text):
    assert read_problem(text).equations == (a - y, b + x)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("θ̈₁ = -θ₁", "theta_1 t"),
        (r"\ddot{\theta_1} = -{\theta}_{1}", "theta_1 t"),
        ("q''_1 = -q_1", "q_1 t"),
        ("diff(q[1](t), t$2) = -q[1](t)", "q_1 t"),
        ("Subscript[q, 1]''[t] == -Subscript[q, 1][t]", "q_1 t"),
        (r"\ddot\varphi = -\varphi", "varphi t"),
        ("th'' = -th", "th t"),
        ("y''(x) = -y(x)", "y x"),
        ("y'' + 0*dy/dx = -y", "y x"),
        ("d²u/dφ² = -u", "u phi"),
        (r"\frac{d^2 r}{d\tau^2} = -r", "r tau"),
        ("d/dx(y') = -y", "y x"),
        ("u''[s] == -u[s]", "u s"),
    ],
)
def test_names_and_independent_variables(text, names):
    q, time = sp.symbols(names)
    problem = read_problem(text)
    assert (problem.coordinates, problem.time) == ((q,), time)
    assert problem.equations == (sp.Symbol(f"{q}_ddot") + q,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x''' = -x", "order 3"),
        ("x'' = -sin(x", "')' is missing"),
        ("x'' = (x]", "closing bracket ')'"),
        ("x'' = x)", "closes nothing"),
        ("x'' = x +", "stops"),
        ("x'' = 1/(x - x)", "division by zero"),
        ("x'' = log(0) + x", "undefined"),
        ("x'' = sqrt(-1)*x", "not a real"),
        ("x'' = asin(2)", "not a real"),
        ("x'' = oo", "finite"),
        ("x'' = x.__class__", "unexpected character"),
        ("x'' = __import__('os')", "unexpected"),
        ("x'' = х", "U+0445"),
        ("x'' = -kx", "k*x"),
        ("x'' = -m*k - mgx", "m*g*x"),
        ("x'' = xy; y'' = 0", "x*y"),
        ("x'' = cos(wt)", "w*t"),
        ("x'' = k1x", "k1*x"),
        ("x'' = sinx", "sin(...)"),
        ("x_1'' = -x1", "x_1"),
        ("mx'' = -kx", "m*x"),
        ("mx'' = -x", "m*x"),
        ("x'' + cx' = 0", "c*x"),
        ("x'' = -9,81*x", "9.81"),
        ("x'' = -(9,81)*x", "9.81"),
        ("x'' = sin(0,5*x)", "comma"),
        (r"\ddot x = -9{,}81x", "comma"),
        ("x'' = 1 000 x", "operator is missing"),
        ("x'' = -x   (2.3)", "equation's number"),
        ("(2) x'' = -x", "equation's number"),
        ("x'' = y\n2. y'' = x", "equation's number"),
        ("(2) -x'' = x", "equation's number"),
        ("x'' = 1/2x", "ambiguous division"),
        ("x'' = 1/k(1 + x)", "ambiguous division"),
        ("x'' = x^1/2", "x^(1/2)"),
        ("x'' = e^-γt", "ambiguous exponent"),
        ("x'' = x^k(1 + x)", "ambiguous exponent"),
        ("x'' = e^t + e", "Euler"),
        ("x'' = sin x/2", "ambiguous"),
        ("x'' = sin x k", "ambiguous argument"),
        ("x'' = cos ω(t - k)", "ambiguous argument"),
        ("x'' = √2x", "ambiguous root"),
        (r"\ddot x = \sin^{-2} x", "arcsin"),
        (r"\ddot x = \log_3 x", "another base"),
        (r"x^{(2)} = \omega", "primes"),
        (r"\ddot q^1 = -q^2", "upper index"),
        (r"\ddot x = -k_eff x", "_{eff}"),
        (r"\ddot{\vec r} = 0", "component"),
        ("\\ddot x = \theta", "raw string"),
        ("x'' = f(x - 1)", "functions ="),
        ("x'' = k(x')^2", "k*(...)"),
        ("x'' = V(x)'", "ambiguous prime"),
        ("x'' = g(x - 1)", "g*(...)"),
        ("y'' + y = sec x", "--time x"),
        ("x'' = sin'(x)", "diff(sin(x), x)"),
        ("x'' = sinn(x)", "did you mean sin"),
        ("x'' = k + k(x)", "with and without"),
        ("x'' = -x(t - 1)", "function of t alone"),
        ("x'' = -x(0)", "initial"),
        ("x'' = -dV/dx", "V(x)"),
        (r"\ddot x = \frac{m dx}{dt}", "d(...)/dt"),
        ("d^2x/dt = 0", "orders"),
        ("d/dt m x' = 0", "brackets"),
        ("x'' = diff(x*A(x, t), t)", "total derivative"),
        ("t'' = 0", "`time`"),
        ("x'' > 0", "`assume`"),
        ("x = 0; y'' = -y^2", "algebraic"),
        ("x'^2 - x", "no equation"),
        ("", "nothing to read"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError) as refusal:
        read_problem(text)
    assert cause in str(refusal.value)


def test_a_declaration_settles_what_is_ambiguous():
    assert read_problem("x'' = -kx", parameters=["kx"]).parameters == (sp.Symbol("kx"),)
    assert read_problem(r"\ddot x = -kx", parameters="kx").parameters == (sp.Symbol("kx"),)
    assert read_problem("mx'' = -mx", coordinates="mx").coordinates == (sp.Symbol("mx"),)
    assert read_problem("x'' = f(x - 1)", functions="f(x)").equations == (a - f(x - 1),)
    assert read_problem("x'' = k (x) + e^t", parameters="k, e").equations == (a - k * x - e**t,)
    assert read_problem("x'' = -dV/dx", functions="V(x)").equations == (a + V(x).diff(x),)
    assert read_problem("x'' = f' + f", functions="f(t)").equations == (a - f(t).diff(t) - f(t),)
    assert read_problem("y'' = x*y", time="x").parameters == ()


def test_a_refusal_points_at_the_place():
    with pytest.raises(InputError) as refusal:
        read_problem(["y'' = 0", "z'' = 0\nx'' = 1 + ? + 2"])
    assert str(refusal.value).splitlines() == [
        "equation 2, line 2, column 11: unexpected character '?'",
        "    x'' = 1 + ? + 2",
        "              ^",
    ]


def nested(pattern, levels, core="x"):
    for _ in range(levels):
        core = pattern.replace("#", core)
    return core


PAST_LIMITS = {
    "name": "k" * (limits.NAME + 1),
    "length": "x + " * (limits.LENGTH // 4) + "x",
    "brackets": nested("(#)", 5000),
    "fractions": nested(r"\frac{1}{#}", 500),
    "accents": nested(r"\dot{#}", 500),
    "functions": "sin " * 500 + "x",
    "chain of powers": "x^" * 5000 + "x",
    "tower": "9^9^9^9",
    "exponent": "x^1001",
    "power of powers": "((x + 1)^100 + 1)^100",
    "power of numbers": nested("(#)^1000", 3, "9"),
    "hidden power": "exp(x + 10^100*log(9))",
    "shifted exponent": "2^(x + 10^100)",
    "exponentials": nested("exp(#)", 6, "1"),
    "digits": "1" * 5000,
    "decimal exponent": "1e999999999",
    "product": "*".join(["1e900"] * 5000),
    "sum": "+".join(f"1/(10^900 + {n})" for n in range(200)),
    "order": "diff(V(x), x, 10000)",
    "derivatives": nested("diff(tan(x*#), x)", 12),
    "root": "sqrt(10^990 + 1)",
    "small tower": nested("(1/2)^(#)", 24, "pi"),
    "functions of a number": nested("cot(Ci(#))", 20, "0.1"),
    "hyperbolic": nested("sech(#)", 8),
    "special function": "besselj(10^50, x)",
    "dimension": "0;" + ";".join(f"q{n}'' = 0" for n in range(limits.DIMENSION)),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_limits(name):
    with pytest.raises(InputError, match="limit") as refusal:
        read_problem(f"x'' = {PAST_LIMITS[name]}")
    assert len(str(refusal.value)) < 500


def test_what_is_within_the_limits_is_read():
    assert len(read_problem([f"q{n}'' = -q{n}" for n in range(limits.DIMENSION)]).coordinates) == limits.DIMENSION
    deep = nested("(1 + #)", limits.NESTING - 1), nested("sin(#)", limits.FUNCTION_NESTING)
    assert read_problem(f"x'' = {deep[0]} + {deep[1]} + x^1000 + 1e300").equations[0].has(x**1000)


PRINTED_IN = read_problem(
    "x'' = e*E*I*gamma*lambda*kx*V(x); y'' = A(x, t)", parameters="e, kx, da, db", functions="V(x), A(x, t), f(t)"
)
LEAVES = [
    *(t, x, y, v, w, a, pi, exp(1), Rational(-3, 7), sp.Integer(2), *PRINTED_IN.parameters, sp.Symbol("p_x")),
    *(V(x).diff(x, 2), A(x, t).diff(t), A(x, t).diff(x, t), f(t).diff(t), V(x - y).diff(x), A(x, 2 * t).diff(t)),
    sp.Integral(f(s), (s, 1, t)),
    sp.Integral(exp(sp.Integral(V(y), (y, 1, s))), (s, 1, x)),
    sp.Integral(f(s) * y, (s, 0, y), (y, 1, t)),
    sp.Integral(V(x), x),
    Derivative(V(v), v),
    (x**2 + y**2) ** 3 / 2,
]
OPERATIONS = [
    *(sp.Add, sp.Mul, lambda p, q: p - q, lambda p, q: p / (q + x**7), lambda p, q: (p**2 + x**2) ** q),
    *(lambda p, q, h=h: h(p + x**5) * q for h in (sin, exp, log, sqrt, sp.atan, sp.erf, sp.sign, V)),
    lambda p, q: Abs(p + x**5, evaluate=False) + sp.besselj(1, q),
]
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: st.builds(lambda op, p, q: op(p, q), st.sampled_from(OPERATIONS), parts, parts),
    max_leaves=6,
)


def value_of(expr):
    """At a point, with each function, derivative and integral a number that depends on which it is."""
    expr = expr.replace(lambda e: isinstance(e, sp.Subs), lambda e: e.as_dummy())
    opaque = expr.atoms(sp.Symbol, Derivative, sp.Integral, sp.Subs)
    point = {atom: sp.Float(random.Random(str(atom)).uniform(0.5, 1), 30) for atom in opaque}
    return complex(expr.xreplace(point).replace(V, cos).replace(f, sin).replace(A, sp.atan2).evalf(20))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(EXPRESSIONS)
def test_what_is_printed_reads_back(expr):
    for text in sympy_syntax(expr), with_primes(expr):
        again = read_expression(text, PRINTED_IN)
        assert again == expr or value_of(again) == pytest.approx(value_of(expr), rel=1e-12)


@pytest.mark.parametrize("leaf", LEAVES, ids=str)
def test_each_kind_of_term_reads_back_exactly(leaf):
    for form in sympy_syntax(leaf), with_primes(leaf), leaf:
        assert read_expression(form, PRINTED_IN) == leaf


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x'' = x^lowergamma(0, log(sin(1)))", "undefined"),
        ("x'' = d/dt(polylog(V(x), x))", "derivative of polylog"),
        ("x'' = (-tan(1))^x", "not a real number"),
        ("x'' = exp(log(x)/log(elliptic_e(999)))", "not a real number"),
        ("x'' = elliptic_k(2)*x", "not a real number"),
        ("x'' = acsc(-1/10)*x", "not a real number"),
        ("x'' = x/floor(1/2)", "division by zero"),
        ("x'' = x^(1/floor(sin(1)))", "too large"),
        ("x'' = uppergamma(x', exp(1e300*x))*x'' = x' = 0", "chain"),
        (r"\ddot x = -\nabla_x V", "lacks its operand"),
        ("x'' = diff(A(x, x), x, 3)", "two equal arguments"),
    ],
)
def test_what_has_no_value_or_no_derivative_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_problem(text)


def test_a_real_constant_with_an_imaginary_rounding_error_is_read():
    constant = sp.polylog(Rational(1, 3), -3, evaluate=False)
    assert read_expression("polylog(1/3, -3)*x", read_problem("x'' = 0")) == constant * x


def test_a_constant_that_mpmath_cannot_evaluate_is_refused(monkeypatch):
    def endless(*_):
        raise RecursionError

    monkeypatch.setattr(sp.lowergamma, "_eval_evalf", endless)  # as mpmath 1.3 does here
    with pytest.raises(InputError, match="cannot be evaluated"):
        read_problem("x'' = lowergamma(7, -1/2)*x")


def test_a_function_spelt_out_in_latex_is_not_a_product_of_letters():
    (equation,) = read_problem(r"\ddot x = pow(x, 3) + besselj(0, x)").equations
    assert same(equation, a - x**3 - sp.besselj(0, x))


def test_a_mixed_derivative_keeps_both_arguments():
    (equation, _) = read_problem("x'' = diff(A(2*x, 3*y), x, y, x); y'' = 0").equations
    assert same(equation.replace(A, lambda p, q: p**3 * q**2), a - ((2 * x) ** 3 * (3 * y) ** 2).diff(x, y, x))


@pytest.mark.parametrize("tower", ["9^9^9^9", "x^(2^10)", "x^9^999", "x^((9^9)^9)"])
def test_a_typed_tower_is_refused_before_anything_is_evaluated(tower):
    with pytest.raises(InputError, match="exponent is too large"):
        parse(tower, "equation")
    assert parse("x^2^3 + x^((2^10)^0.5) + x^0.5^999", "equation")


def test_an_empty_list_is_bad_input():
    with pytest.raises(InputError, match="nothing to read"):
        helmholtz.solve([])


@pytest.mark.parametrize("text", ["2. x''[t] == -x[t]", "1. + 2*x'' = 1 - x", "1. - x = 1 + 2*x''", "(2) * x'' = -x"])
def test_a_leading_number_that_is_no_label(text):
    assert helmholtz.verify(text, "x'^2 - x^2/2").valid


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rf"\ddot x = {'ab' * 501}", "limit of 1000 characters"),
        ("x'' = expint(999, 999)", "limit is 200"),
        ("x'' = uppergamma(-999, 999)", "limit is 200"),
        ("x'' = polylog(-999, 1/2)", "limit is 200"),
    ],
    ids=["word", "expint", "uppergamma", "polylog"],
)
def test_what_would_take_seconds_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_problem(text)


def test_a_text_past_a_limit_is_not_read_again_for_fields(monkeypatch):
    monkeypatch.delattr("helmholtz.reading.fields.Reading._as_fields")
    monkeypatch.setattr("helmholtz.reading.limits.DIMENSION", 1)
    for text in "x'' = 9^9^9", "x'' = y; y'' = x":
        with pytest.raises(InputError, match="limit"):
            read_problem(text)


@pytest.mark.parametrize(
    ("text", "name", "factor"),
    [
        ("x'' = log_k*log(x)", "log_k", log(sp.Symbol("x"))),
        (r"\ddot x = k_exp \exp x", "k_exp", exp(sp.Symbol("x"))),
        (r"\ddot x = Si_1 \, x", "Si_1", sp.Symbol("x")),
        ("x'' = k_pi*cos(pi)", "k_pi", -1),
    ],
)
def test_a_part_of_a_declared_name_hides_no_function(text, name, factor):
    assert read_problem(text, parameters=name).equations == (sp.Symbol("x_ddot") - sp.Symbol(name) * factor,)
