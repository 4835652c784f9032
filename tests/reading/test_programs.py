"""Programs as people write them. Each is compared with rates that are written out here."""

import re

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError
from helmholtz.reading.problems import read_problem

ARM = {"q1": "w1", "q2": "w2"} | {
    "w1": "(2*(-sin(q1)) - cos(q2)*(-q2))/(6 - cos(q2)**2)",
    "w2": "(3*(-q2) - cos(q2)*(-sin(q1)))/(6 - cos(q2)**2)",
}
KEPLER = {
    "y_0": "y_2",
    "y_1": "y_3",
    "y_2": "-mu*y_0/(y_0**2 + y_1**2)**(3/2)",
    "y_3": "-mu*y_1/(y_0**2 + y_1**2)**(3/2)",
}

PYTHON = [
    (
        '''#!/usr/bin/env python
"""A pendulum."""
import numpy as np
from scipy.integrate import odeint
import matplotlib.pyplot as plt

def pend(y, t, b, c):
    theta, omega = y
    dydt = [omega, -b*omega - c*np.sin(theta)]
    return dydt

b = 0.25
c = 5.0
t = np.linspace(0, 10, 101)
sol = odeint(pend, [np.pi - 0.1, 0.0], t, args=(b, c))
c = 7
for k, label in enumerate(["a", "b"]):
    plt.plot(t, sol[:, k], label=f"$\\theta$ {label}")
plt.show()
''',
        {"theta": "omega", "omega": "-omega/4 - 5*sin(theta)"},
    ),
    (
        """
from math import sin, pi
from scipy import integrate
params = {"m": 2, "k": 3}
params["k"] *= 2

def force(x, p):
    return -p["k"] * x ** 3

def rhs(t, z, p):
    x = z[0]
    x_dot = z[1]
    a = force(x, p)
    a += sin(2 * pi * t)
    a = a / p["m"]
    return (x_dot,
            a)

def main():
    def hit(t, z): return z[0]
    hit.terminal = True
    return integrate.solve_ivp(lambda t, y: rhs(t, y, params), (0, 1), [1, 0], events=hit)

if __name__ == "__main__":
    main()
""",
        {"x": "xdot", "xdot": "(-6*x**3 + sin(2*pi*t))/2"},
    ),
    (
        "def kepler(t, y, mu):\n    r, v = y[:2], y[2:]\n"
        "    return np.concatenate([v, -mu * r / np.linalg.norm(r)**3])\n",
        KEPLER,
    ),
    (
        """
import numpy as np
def arm(t, x):
    q1, q2, w1, w2 = x
    M = np.array([[3, np.cos(q2)], [np.cos(q2), 2]])
    dx = np.zeros_like(x)
    dx[:2] = x[2:]
    dx[2:] = np.linalg.inv(M) @ -np.array([np.sin(q1), q2])
    return dx
def energy(x):
    return x[2]**2 + x[3]**2
""",
        ARM,
    ),
    (
        """
from dataclasses import dataclass
@dataclass
class Spring:
    k: float = 1.0
    m: float = 4.0
    def rhs(self, t, y):
        return [y[1], -self.k / self.m * y[0] ** -2 ** 2]
spring = Spring(k=3)
sol = solve_ivp(spring.rhs, [0, 1], y0=[1, 0])
""",
        {"y_0": "y_1", "y_1": "-3/(4*y_0**4)"},
    ),
    (
        "def f(t, y, b, k=1):\n    return [y[1], -b*y[1] - k*y[0]]\n"
        "for damping in (0.1, 0.2):\n    s = solve_ivp(f, (0, 1), [1, 0], args=(damping,))\n",
        {"y_0": "y_1", "y_1": "-damping*y_1 - y_0"},
    ),
    (
        "def f(state, t, p, u):\n    m, k = p\n    v, x = state\n    return [(u(t) - k*x)/m, v]\n",
        {"x": "v", "v": "(u(t) - k*x)/m"},
    ),
    (
        "def f(t, y, k=1):\n    return [y[1], -k*y[0]]\n"
        "def rk4(f, t, y, dt):\n    return y + dt*f(t, y, 3)\nwhile True:\n    y = rk4(f, 0, y, 0.1)\n",
        {"y_0": "y_1", "y_1": "-k*y_0"},
    ),
    (
        "a = np.zeros(2)\nb = a\nb += 2\nc = [1] * 2 + [7 // 2]\nf = lambda t, y: [y[1], -a[0] * c[-1] * y[0]]\n",
        {"y_0": "y_1", "y_1": "-6*y_0"},
    ),
]
PYTHON += [
    ("def make(k=2):\n    return lambda t, y: [y[1], -k*y[0]]", {"y_0": "y_1", "y_1": "-k*y_0"}),
    ("def f(T, t, *args):\n    k, = args\n    return [T[1], -k*T[0]]", {"T_0": "T_1", "T_1": "-k*T_0"}),
]
MATLAB = [
    (
        """% Driver
clear all; close all; clc
%{
k = 100;
%}
p.m = 2; p.k = 3;
opts = odeset('RelTol',1e-8);
[t,y] = ode45(@(t,y) spring(t,y,p), [0 10], [1; 0], opts);
p.k = 5;
figure; hold on
plot(t, y(:,1)', 'r--'); title('it''s 50% done')
for i = 1:length(t)
    if y(i,1) > 0, disp(i), end
end

function dydt = spring(~, y, p)
    x = y(1); v = y(end);
    dydt = [v
            -p.k/p.m*x^2^3 ... hard
            - 1./x];
end
""",
        {"x": "v", "v": "-3*x**6/2 - 1/x"},
    ),
    ("k = 2;\nf = @(t,x) [x(2) -k*x(1)]';\nk = 9;\node23(f, 0:0.1:5, [1 0]);\n", {"x_1": "x_2", "x_2": "-2*x_1"}),
    ("function d = f(t, x)\nd = [x(2); 2^-1 - x(1) - -x(2)^2];", {"x_1": "x_2", "x_2": "1/2 - x_1 + x_2**2"}),
    (
        "function dx = arm(t, x)\nq1 = x(1); q2 = x(2); w1 = x(3); w2 = x(4);\n"
        "M = [3, cos(q2); cos(q2) 2];\nG = [sin(q1); q2];\ndx(1:2,1) = x(3:4);\ndx(3:4,1) = M\\(-G);\n",
        ARM,
    ),
    (
        "function main\nglobal c\nc = 3; k = 4;\node45(@rhs, [0 1], [1 0]);\n"
        "  function dy = rhs(t, y)\n  dy(1) = y(2);\n  dy(2) = -k*sind(y(1)) - c*y(2);\n  dy = dy(:);\n  end\nend\n",
        {"y_1": "y_2", "y_2": "-4*sin(pi*y_1/180) - 3*y_2"},
    ),
    (
        "function dy = f(t, y, p)\ndy = [y(2); -p(1)*y(1) - p(2)*y(2)];\nend",
        {"y_1": "y_2", "y_2": "-p_1*y_1 - p_2*y_2"},
    ),
    (
        "A = [0 1; -2 -3]; B = A; B(2,2) = 0;\nopt = odeset('Mass', diag([1 4]));\n"
        "ode15s(@(t,x) A*x, [0 1], [1;0], opt)",
        {"x_1": "x_2", "x_2": "(-2*x_1 - 3*x_2)/4"},
    ),
]
JULIA = [
    (
        '''using DifferentialEquations, Plots
#= constants
   g = 1 =#
const g = 9.81
"""The pendulum."""
function pendulum!(du::AbstractVector, u, p, t)
    L, b = p
    θ, ω = u
    du[1] = ω
    du[2] = -(g/L)sin(θ) -
        1/2b*ω + 2^3^2 * √θ
    nothing
end
u₀ = [π/4, 0.0]
prob = ODEProblem(pendulum!, u₀, (0.0, 10.0), (2, 3))
sol = solve(prob, Tsit5(); reltol = 1e-8)
E = map(sol.u) do u
    if u[1] > 0; 1 else 2 end
end
@gif for i in 1:10
    plot(sol, idxs = (1, 2), title = "t = $i")
end
''',
        {"theta": "omega", "omega": "-981/200*sin(theta) - omega/6 + 512*sqrt(theta)"},
    ),
    (
        "f(u, p, t) = SA[u[2], -p.k*u[1]^3 + 1//2]\np = (k = 2, m = 1)\n"
        "prob = ODEProblem{false}(f, SA[1.0, 0], (0, 1), p)",
        {"u_1": "u_2", "u_2": "1/2 - 2*u_1**3"},
    ),
    (
        "function f!(du, u, p, t)\n  (; k) = p\n  q = @view u[1:2]\n  a = @view du[3:4]\n"
        "  du[1:2] .= u[3:end]\n  @. a = -k*sin(q)\n  return nothing\nend",
        {"u_1": "u_3", "u_2": "u_4", "u_3": "-k*sin(u_1)", "u_4": "-k*sin(u_2)"},
    ),
    (
        "function f!(ddu, du, u, p, t)\n  ddu[1] = -u[1] - 2du[1]\nend\n"
        "SecondOrderODEProblem(f!, [0.0], [1.0], (0, 1))",
        {"u_1": "du_1", "du_1": "-u_1 - 2*du_1"},
    ),
    (
        "Base.@kwdef struct P\n  m::Float64 = 2.0\n  k = 1\nend\n"
        "function f!(du, u, p, t)\n  @unpack m, k = p\n  du .= [u[2], -k/m*log(3, u[1])]\nend\n"
        "ODEProblem(f!, [1, 0], (0, 1), P(k = 3))",
        {"u_1": "u_2", "u_2": "-3*log(u_1)/(2*log(3))"},
    ),
    (
        "using ModelingToolkit\nusing ModelingToolkit: t_nounits as t, D_nounits as D\n"
        "@parameters k=1 c m=4\n@variables x(t)=1 v(t) F(t)\n"
        "eqs = [D(x) ~ v\n  F ~ -k*x - c*v\n  m*D(v) ~ F]\n@named sys = ODESystem(eqs, t)\n"
        "prob = ODEProblem(structural_simplify(sys), [v => 0], (0, 1), [k => 3])",
        {"x": "v", "v": "(-3*x - c*v)/4"},
    ),
]
MODELS = [
    (
        "mo",
        """within Examples;
model Pendulum "A pendulum"
  import Modelica.Constants.pi;
  import SI = Modelica.Units.SI;
  parameter SI.Length L = 2*a "length", a = 1;
  parameter Real b;
  constant Real g = Modelica.Constants.g_n;
  input SI.Torque tau;
  SI.Angle phi(start = pi/4, fixed = true);
  Real w, alpha, i; /* more
  Real z; */
  output Real E = w^2/2;
initial equation
  w = 0;
equation
  w = der(phi); // speed
  alpha = der(w);
  3*i = tau - w;
  L*alpha + g*Modelica.Math.sin(phi) = -b*w^2 + i + cos(time);
  annotation(experiment(StopTime = 10));
end Pendulum;
""",
        {"phi": "w", "w": "(-980665/100000*sin(phi) - b*w**2 + (tau(t) - w)/3 + cos(t))/2"},
    ),
    (
        "mo",
        "model A parameter Integer n = 2; parameter Real K[n,n] = [2,-1;-1,2]; Real x[n], v[n];\n"
        "equation der(x) = v; der(v) = -K*x; end A;",
        {"x_1": "v_1", "x_2": "v_2", "v_1": "x_2 - 2*x_1", "v_2": "x_1 - 2*x_2"},
    ),
    (
        "ode",
        """# a pendulum
" shown in the window
dTheta/dt = v
V' = -w2*f(theta) \\
  - Drag + cos(T)
drag = mu*v**3
f(x) = sin(x) - x^2
!w2 = g/l
p g=9.8, l = 2 mu=.5
aux e=v^2/2
theta(0)=1
@ total=20, dt=.01
done
x'=1
""",
        {"Theta": "v", "v": "-49/10*(sin(Theta) - Theta**2) - v**3/2 + cos(t)"},
    ),
]


@pytest.fixture
def read(tmp_path):
    def saved(suffix, text, name="", **keys):
        (path := tmp_path / f"model.{suffix}").write_bytes(text.encode())
        return read_problem(f"{path}{name}", **keys)

    return saved


def assert_rates(problem, rates):
    assert {x.name for x in problem.coordinates} == rates.keys()
    put = {sp.Symbol(f"{x}_dot"): helmholtz.expression(rate) for x, rate in rates.items()}
    for equation in problem.equations:
        miss = equation.xreplace(put)
        atoms = sorted(miss.atoms(sp.Symbol, sp.core.function.AppliedUndef), key=str)
        assert abs(miss.xreplace({x: sp.Rational(k + 3, 17) for k, x in enumerate(atoms)})) < 1e-12, equation


@pytest.mark.parametrize(
    ("suffix", "text", "rates"),
    [*(("py", *case) for case in PYTHON), *(("m", *c) for c in MATLAB), *(("jl", *c) for c in JULIA), *MODELS],
    ids=lambda value: value if isinstance(value, str) and len(value) < 4 else "",
)
def test_a_program_gives_its_rates(read, suffix, text, rates):
    assert_rates(problem := read(suffix, text), rates)
    assert read(suffix, "\ufeff" + text.replace("\n", "\r\n")) == problem


def test_the_keys_beside_a_program(read):
    text = PYTHON[0][0]
    assert_rates(
        read("py", text, parameters="b", values={"c": 2}), {"theta": "omega", "omega": "-b*omega - 2*sin(theta)"}
    )
    assert read("py", text).initial == {sp.Symbol("theta"): sp.pi - sp.Rational(1, 10), sp.Symbol("omega"): 0}
    assert_rates(read("py", "def f(t, y): return [y[1], -y[0]]", coordinates="x"), {"x": "y_1", "y_1": "-x"})
    chain = "def f(t, y):\n n = len(y)//2\n return np.r_[y[n:], -y[:n]]\ndef g(t, y):\n return [y[1], 0]"
    assert_rates(read("py", chain, ":f", dimension=2), {"y_0": "y_1", "y_1": "-y_0"})


def test_a_solved_mass_matrix_keeps_its_scale(read):
    u1, u2 = sp.symbols("q1_dot q2_dot")
    lagrangian = helmholtz.solve(
        read("m", "function d = f(t,x)\nq1=x(1); q2=x(2);\nd = [x(3:4); [3 1; 1 2]\\[-q1; -q2^3]];")
    )
    assert sp.hessian(lagrangian.lagrangians[0], [u1, u2]) == sp.Matrix([[3, 1], [1, 2]])


def test_a_modelica_constraint_loses_its_force(read):
    problem = read(
        "mo",
        "model P Real x, y, vx, vy, F; equation der(x) = vx; der(y) = vy; der(vx) = -x*F; der(vy) = -y*F - 1;"
        "x^2 + y^2 = 1; end P;",
    )
    assert list(map(str, problem.definitions)) == ["F"] and len(problem.equations) == len(problem.constraints) == 1


def test_a_program_is_never_run(read, tmp_path):
    read("py", f"open({str(tmp_path / 'ran')!r}, 'w')\ndef f(t, y): return [y[1], -y[0]]")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        ("py", "def f(t, y):\n a = 0\n for k in range(2):\n  a += k\n return [y[1], a]", "line 3: `for` is a loop"),
        ("py", "def f(t, y):\n return [y[1], 1 if t > 0 else 0]", "line 2: `if` is a branch"),
        ("py", "def f(t, y):\n return [y[1], max(y)]", "`max` is a branch"),
        ("py", "import numpy as np\ndef f(t, y):\n return [y[1], np.max(y[0], 0)]", "`max` is a branch"),
        ("py", "def f(t, y):\n return [y[1], max(y[0], -1e20)]", "`max` is a branch"),
        ("py", "def f(t, y):\n return [y[1], -y[0]^3]", "write **"),
        ("py", "def f(t, y):\n return [y[1], np.random.randn()]", "line 2: randn is no"),
        ("py", "def f(t, y):\n return [y[1], -y[0], 0]\nodeint(f, [1, 0], ts, tfirst=True)", "3 rate(s)"),
        ("py", "k = 1\nif fast:\n k = 2\ndef f(t, y):\n return [y[1], -k*y[0]]", "--set k="),
        ("py", "K = np.eye(2)\nnp.fill_diagonal(K, 3)\ndef f(t, y):\n return K @ y", "may change it"),
        ("py", "K = np.eye(2)\nfor i in range(2):\n K[i, i] = 3\ndef f(t, y):\n return K @ y", "inside a loop"),
        ("py", "p = {'k': 1}\np.pop('m')\ndef f(t, y):\n return [y[1], p['k']]", "may change it"),
        ("py", "old = 0\ndef f(t, y):\n global old\n a = old\n old = y[0]\n return [y[1], a]", "remembers"),
        ("py", "def f(t, y):\n n = len(y)//2\n return np.r_[y[n:], -y[:n]]", "--dimension"),
        ("py", "def f(t, y): return [y[1], 0]\ndef g(t, y): return [y[1], 1]", "f or g may be"),
        ("py", "def f(t, y, k): return [y[1], k]\n" + "solve_ivp(f, T, Y, args=(%d,))\n" * 2 % (1, 2), "differ"),
        ("py", "def f(t, y): return [y[1], k]\nk = 1\nrk(f)\nk = 2\nrk(f)", "changes after f is first used"),
        ("py", "def f(y, tau): return [y[1], tau]", "--time tau"),
        ("py", "def f(y, x): return [y[1], x*y[0]]\ndef", "not valid Python"),
        ("m", "function d = f(t, x, K)\nd = [x(3:4); -K*x(1:2)];\nend", "K has no value"),
        ("m", "function d = f(t, x)\nif t > 1\n u = 1;\nend\nd = [x(2); u];\nend", "line 2: `if` is a branch"),
        ("m", "function d = f(t, x)\nd = [x(2); -i*x(1)];\nend", "i is no fixed, real"),
        ("m", "function d = f(t, x)\nd = [x(2); -(t > 1)*x(1)];\nend", "`>` is a branch"),
        ("m", "[t, y] = ode45(@vdp1, [0 1], [1 0]);", "vdp1 is not in this file"),
        ("m", "k = 1;\nload values.mat\node45(@(t,x) [x(2); -k*x(1)], [0 1], [1 0])", "--set k="),
        ("m", "k = 1;\nfigure; tuning;\node45(@(t,x) [x(2); -k*x(1)], [0 1], [1 0])", "`tuning` may change"),
        ("jl", "function f!(du, u, p, t)\n for i in 1:2\n  du[i] = u[i]\n end\nend", "line 2: `for` is a loop"),
        ("jl", "function f!(du, u, p, t)\n du[1] = u[2]\n du[2] = t > 0 ? 1 : 0\nend", "is a branch"),
        ("jl", "function f!(du, u, p, t)\n du[1] = u[2]\nend", "never set"),
        ("jl", "f(u, p, t) = [u[2], -u[1]]\nSDEProblem(f, g, [1, 0], (0, 1))", "another kind of equation"),
        (
            "mo",
            "model A Real h; equation der(h) = 1;\nwhen h < 0 then reinit(h, 1); end when; end A;",
            "line 2: `when`",
        ),
        ("mo", "model A Real x, v; equation der(x) = x*v; end A;", "1 equation(s) for the 2"),
        ("ode", "x'=y\ny'=-x^2^3", "brackets"),
        ("ode", "x'=y\ny'=-x+w\nwiener w", "noise"),
        ("ode", "x(t+1)=x/2", "map"),
        ("jl", "function f!(du, u, p, t)\n du[1] = u[2]\n du[2] = rand(; , k)\nend", "line 3"),
    ],
    ids=lambda value: value if "\n" not in value and len(value) < 30 else "",
)
def test_a_refusal_names_its_cause(read, suffix, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(suffix, text)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("m*xdd + c*xd + kd*x = 0", "m*x'' + c*x' + kd*x = 0"),
        ("ddq1 = -q1 - dq2; ddq2 = dq1", "q1'' = -q1 - q2'; q2'' = q1'"),
        ("th_dd = -sin(th) - b*th_d", "th'' = -sin(th) - b*th'"),
        ("dx = v; dv = -delta*x", "x' = v; v' = -delta*x"),
        ("dy(1) = y(2); dy(2) = -p(1)*y(1);", "y_1' = y_2; y_2' = -p_1*y_1"),
        ("dydt[0] = y[1]; dydt[1] = -y[0]", "y_0' = y_1; y_1' = -y_0"),
        ("xdot(1) = x(2); xdot(2) = -x(1)", "x_1' = x_2; x_2' = -x_1"),
        ("m*der(der(x)) = -x", "m*x'' = -x"),
        ("[D(D(x)) ~ -k*D(x), D(D(y)) ~ x]", "x'' = -k*x'; y'' = x"),
        ("dx = x2 - x1; ddx1 = dx; ddx2 = -dx", "dx = x2 - x1; x1'' = dx; x2'' = -dx"),
    ],
)
def test_derivatives_as_programs_name_them(text, plain):
    assert read_problem(text) == read_problem(plain)


def test_a_desired_position_is_not_taken_for_a_velocity():
    with pytest.raises(InputError, match="xd may be"):
        read_problem("xdd = -k*(x - xd) - c*xd")


SPRING = "f(u, p, t) = [u[2], -p[1]*u[1]]\np = [1.5]\nprob = ODEProblem(f, ones(2), (0., 1.), p)\n"
OBJECT = """
@dataclass
class Car:
    m: float = field(default=2.0)
    ks: list = field(default_factory=lambda: [1, 3])
    @property
    def k(self): return sum(self.ks)
    def __call__(self, t, y): return [y[1], -self.k/self.m*y[0]]
other, car = Car(), Car()
other.ks[0] = 7
car.m = 1
solve_ivp(car, (0, 1), [1, 0])
"""


@pytest.mark.parametrize(
    ("suffix", "text", "x", "v"),
    [
        ("jl", SPRING + "p[1] = 4\nsolve(prob)", "u_1", "u_2"),
        ("jl", SPRING + "prob.p[1] = 4\nsolve(prob, Tsit5())", "u_1", "u_2"),
        ("jl", SPRING + "solve(prob, Tsit5(), p=[4])", "u_1", "u_2"),
        ("jl", SPRING + "other = remake(prob; p=[4])\nsol = solve(other)", "u_1", "u_2"),
        ("jl", "function f(u, p, t)\n θ, dθ = u\n [dθ, -4θ]\nend", "theta", "dtheta"),
        ("py", OBJECT, "y_0", "y_1"),
        ("py", "p = {'k': 1}\np.update(k=4)\ndef f(t, y):\n return [y[1], -p['k']*y[0]]", "y_0", "y_1"),
        ("py", "def f(t, y):\n return np.roll(y, 1)*np.diff([0, 1, -3])\nsolve_ivp(f, T, [1, 0])", "y_0", "y_1"),
        (
            "m",
            "function d = f(t, y)\n[a, b] = k(y(1));\nd = [y(2); -k(a) - b + 1];\nend\n"
            "function [F, E] = k(x)\nF = 2*x; E = 1;\nend",
            "y_1",
            "y_2",
        ),
    ],
    ids=lambda value: value if len(value) < 3 else "",
)
def test_the_stiffness_is_that_which_the_solver_gets(read, suffix, text, x, v):
    assert_rates(read(suffix, text), {x: v, v: f"-4*{x}"})


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", "import numpy as np\ndef f(t, y, p):\n return [y[1], np.clip(-3*y[0], -1, p.get('top', 5))]"),
        ("py", "import numpy as np\ndef f(t, y, k):\n return [y[1], k*np.clip(-3*y, -1, 2)[0]/2]"),
        ("m", "function d = f(t, y, top)\n d = [y(2); max(-1, min(top, -3*y(1)))];\nend"),
        ("jl", "f(u, p, t) = [u[2], clamp(-3u[1], -1, p[1])]"),
    ],
)
def test_a_saturation(suffix, text, tmp_path):
    (path := tmp_path / f"model.{suffix}").write_text(text)
    assert helmholtz.motion(path)(0, [[-1, 0.1, 1], [0, 0, 0]], 2)[1] == pytest.approx([2, -0.3, -1])


@pytest.mark.parametrize(
    ("rate", "mass"),
    [
        ("-(3*x + v)/0.25", 0.25),
        ("1/4*(-3*x - v)", 4),
        ("(-3*x - v)/2/m", 6),
        ("-2/m*x - v", 1),
        ("max(-x - v, -1)", 1),
    ],
)
def test_the_divisor_of_a_sum_of_forces_is_the_mass(rate, mass, tmp_path):
    (path := tmp_path / "model.py").write_text(f"m = 3.0\ndef f(t, y):\n x, v = y\n return [v, {rate}]")
    problem = helmholtz.load(path)
    assert float(abs(sum(e.diff(sp.Symbol("v_dot")) for e in problem.equations))) == mass


def test_such_a_mass_reaches_the_energy_with_a_caveat(tmp_path):
    (path := tmp_path / "model.py").write_text("def f(t, y):\n x, v = y\n return [v, (-3*x - v*abs(v))/0.25]")
    form = helmholtz.analyze(helmholtz.load(path), degree=0).manipulator
    assert float(form.mass[0]) == 0.25 and not form.has_scale
