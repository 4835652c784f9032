"""Input is read as it was meant, or refused with the cause and the way through. Ordinary input needs no flag."""

import re

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError
from helmholtz.reading.problems import read_problem

FREE = "L = (x'^2 + y'^2)/2 - x^2"

# Each with a word of its refusal, and the name that `parameters` turns into a constant.
DOUBTFUL_NAMES = [
    ("θ'' = -sin2θ", "sin(2*x)", "sin2"),
    ("x'' = -x + coswt", "cos(...)", "coswt"),
    ("x'' = -sqrt2*x", "sqrt(2)", "sqrt2"),
    ("theta'' = -sin(th)", "spelling", "th"),
    ("x'' = -k*X", "spelling", "X"),
    ("x'' = -k1*x - k_1*x^3", "typeset alike", "k1, k_1"),
    ("x_ddot + b*x_d + x = 0", "velocity", "x_d"),
    ("y'' = -c*yp - y", "velocity", "yp"),
    ("x'' = -c*dx - x", "derivative", "dx"),
    ("x'' = -c*Dx - x", "derivative", "Dx"),
    (r"\ddot u = u_{x} - u^3", "partial", "u_x"),
    (r"\ddot\phi = \phi_{z} - \phi", "field", "phi_z"),
    ("u' = -u*u_x", "field", "u_x"),
    ("w'' = wzz", "field", "wzz"),
    ("x'' = b*v_y; y'' = 0", "velocity of y", "v_y"),
    ("x'' = -b*vx", "velocity of x", "vx"),
    ("x1'' = -x1 - a*v1 + x2; x2'' = -x2", "velocity of x1", "v1"),
    ("q_1'' = -a*v_2*q_1; q_2'' = 0", "velocity of q_2", "v_2"),
    ("theta1'' = -b*omega1 - sin(theta1)", "velocity of theta1", "omega1"),
    ("theta'' = -b*omega - sin(theta)", "angular velocity", "omega"),
    ("x'' = -b*p_x - x", "momentum", "p_x"),
    ("q1'' = -b*p1 - q1", "momentum", "p1"),
    ("u'' = -W_u", "derivative", "W_u"),
    ("x'' - 2*y' = Omega_x; y'' + 2*x' = 0", "derivative", "Omega_x"),
    ("x'' = -x - 2*x*y; y'' = -y - x2 - y^2", "x^2", "x2"),
    ("x'' = x - x3", "x^3", "x3"),
    ("x'' = -x + t2", "t^2", "t2"),
    (r"\ddot z = -z^2 \bar z", "conjugate", "z_bar"),
    (r"\ddot\psi = -\psi^2\overline{\psi}", "conjugate", "psi_bar"),
    (r"\ddot w = \Delta w - w^3", "Laplacian", "Delta_w"),
    (r"m\ddot x = -k\Delta x", "difference", "Delta"),
    (r"\ddot\theta_1 = -\sin\Delta\theta, \ddot\theta_2 = \sin(\Delta\theta)", "difference", "Delta_theta"),
    (r"\ddot\theta_1 = -\sin\Delta\,\dot\theta_2^2, \ddot\theta_2 = 0", "difference", "Delta"),
    (r"\ddot\theta_1 = -\sin\theta_{12}, \ddot\theta_2 = 0", "difference", "theta_12"),
    ("th1'' = -sin(dth); th2'' = sin(dth)", "difference", "dth"),
    (r"\ddot q_1 = -\delta q, \ddot q_2 = \delta q", "define", "q"),
    ("x_i'' = x_j - x_i", "index", "x_j"),
    ("x1'' = -k*(x1 - x2)", "missing", "x2"),
    ("x'' = -x + y", "missing", "y"),
    ("q1'' = -s2*q2'^2; q2'' = c2", "sine", "s2"),
    ("z'' + 2i*z' = 0", "imaginary", "i"),
    ("i*psi' = E*psi", "imaginary", "i"),
    ("x'' + x = exp(I*w*t)", "imaginary", "I"),
    ("x'' + x = exp(j*w*t)", "imaginary", "j"),
    ("P'' + 2*P'/r + P = 0", "--time r", "r"),
    ("r^2 R'' + r R' + R = 0", "--time r", "r"),
    ("R'' + (E - l*(l+1)/r^2)*R = 0", "--time r", "r"),
    ("u'' + 2*(E + 1/r)*u = 0", "--time r", "r"),
    ("psi'' + (K - xi^2)*psi = 0", "--time xi", "xi"),
    ("psi'' + (E - x^2)*psi = 0", "--time x", "x"),
    ("theta'' + 2*theta'/xi + theta^5 = 0", "--time xi", "xi"),
    ("(1 - s^2)*P'' - 2*s*P' + n*P = 0", "--time s", "s"),
    ("P'' + cot(theta)*P' + n*P = 0", "--time theta", "theta"),
    ("w'' = z*w", "--time z", "z"),
    ("f'' + eta*f'/2 - f = 0", "--time eta", "eta"),
    ("theta'' + Pr*eta*theta' = 0", "--time eta", "eta"),
    ("y'' + xi*y = 0", "--time xi", "xi"),
    ("x' = b*x_tau/(1 + x_tau^10) - x", "delays", "x_tau"),
    ("x'' = -x + k*(x_tau - x)", "delays", "x_tau"),
    ("f'' + f_eta = 0", "derivative of f by eta", "f_eta"),
    ("u'' = x*w; w'' = u", "--time x", "x"),
    (r"\ddot w + \cos(2\tau) w = 0", "--time tau", "tau"),
    (r"\ddot w = -e^{-\gamma\tau} w", "--time tau", "tau"),
    ("d^2x/ds^2 = cos(t)", "--time t", "t"),
    ("x'' = -b*v*x'", "speed", "v"),
    ("x'' = -mu*x'/v; y'' = -mu*y'/v", "speed", "v"),
    ("x'' = -x - c*x' - mu*sign(v)", "velocity", "v"),
    ("m*x'' = -b*v - k*x", "velocity", "v"),
    ("x'' = -x/r^3; y'' = -y/r^3", "distance", "r"),
    ("x'' = -k*x/R^3; y'' = -k*y/R^3", "distance", "R"),
    ("u'' = -u*rho^(-3); w'' = -w*rho^(-3)", "distance", "rho"),
    ("x'' = -k*(1 - l/r)*x; y'' = -k*(1 - l/r)*y", "distance", "r"),
    ("x'' = 2*y' - mu*(x - 1)/r1^3; y'' = -2*x' - mu*y/r1^3", "distance", "r1"),
    ("x1'' = G*(x2 - x1)/d^3; x2'' = G*(x1 - x2)/d^3", "distance", "d"),
    ("x'' = -G*M/r^2", "distance", "r"),
    ("x'' = -x/R^n; y'' = -y/R^n", "distance", "R"),
    ("x'' = -k*x/S^3; y'' = -k*y/S^3", "distance", "S"),
    ("x'' = -c*V*x'; y'' = -g - c*V*y'", "speed", "V"),
    ("x'' = -x - b*vel", "velocity", "vel"),
    ("q1'' = -q1 - c*qd1", "velocity", "qd1"),
    ("r'' = r*w^2 - 1/r^2; theta'' = -2*r'*w/r", "angular velocity", "w"),
    ("p'' = c^2*lap_p", "Laplacian", "lap_p"),
    ("m*x'' = -dV", "diff(V(x), x)", "dV"),
    ("x1'' = -k*x_rel; x2'' = k*x_rel", "difference", "x_rel"),
    ("theta'' = -g*sinth", "sin(...)", "sinth"),
    ("theta'' = -g*s_theta", "sine", "s_theta"),
    ("x'' = -k*(l - l0)*x/l; y'' = -k*(l - l0)*y/l - g", "distance", "l"),
    ("x'' = -x*(1 - r^2); y'' = -y", "distance", "r"),
    ("x1'' = (x2 - x1)/r12^3; x2'' = (x1 - x2)/r12^3", "define it in the coordinates", "r12"),
    ("s*f'' + f' + s*f = 0", "--time s", "s"),
    ("v'' + (k^2 - 2/eta^2)*v = 0", "--time eta", "eta"),
    ("u'' + (1 - 2*a/rho)*u = 0", "--time rho", "rho"),
    ("phi'' + (d - 1)/rho*phi' = phi - phi^3", "--time rho", "rho"),
    ("k/(a*c)*(T'' + T'/r) = -q", "--time r", "r"),
    ("x'' = -kx*y; y'' = -y", "k*x", "kx"),
    ("x'' = -k*x - kx*x", "k*x", "kx"),
    ("x'' = -Ix - x'", "I*x", "Ix"),
    ("phi'' + (E - l*(l + 1)/r^2)*phi = 0", "--time r", "r"),
    (r"\ddot u = u_{11} + u_{22}", "field", "u_11, u_22"),
    (r"\ddot u = \Delta (u + u^3)", "Laplacian", "Delta"),
    ("L = (x'^2 + y'^2)/2 + k/r", "distance", "r"),
    ("L = m*x'^2/2 - V", "potential", "V"),
    ("L = m*(x'^2/2 - g*h)", "no effect", "h"),
    ("L = x'^2/2 + I*omega^2/2 - x^2", "no effect", "omega"),
    ("L = (x'^2 + y'^2)/2 + q*A_x*x'", "no effect", "A_x"),
    ("w'' = u(t-2)", "function", "u"),
    ("x'' = -k*(x - 0.5 m)", "unit", "m"),
    ("x'' = -9.8 m/s^2", "unit", "m, s"),
    ("2 kg*x'' = -x", "unit", "kg"),
    ("x'' = -x harmonic oscillator", "word", "harmonic, oscillator"),
    ("pendulum = x'' + sin(x)", "label", "pendulum"),
    ("x'' = -x; y'' = -y; E = x'^2 + y'^2 + x^2 + y^2", "--constraint", "E"),
]


@pytest.mark.parametrize(("text", "word", "names"), DOUBTFUL_NAMES)
def test_a_doubtful_name_is_refused_until_it_is_declared(text, word, names):
    with pytest.raises(InputError, match=re.escape(word)):
        read_problem(text)
    assert set(sp.symbols(f"{names},")) <= set(read_problem(text, parameters=names).parameters)


@pytest.mark.parametrize(
    ("text", "name"),
    [("r'' = -k/r^2", "k"), ("r'' = q (E + v × B)", "v"), ("r'' = r' x B", "x"), (r"\ddot{\vec r} = -g\vec k", "k")],
)
def test_a_doubtful_name_beside_a_vector(text, name):
    with pytest.raises(InputError, match=f"{name} may be"):
        read_problem(text, dimension=3)
    assert len(read_problem(text, dimension=3, parameters=name).equations) == 3


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (r"\ddot\psi - c^2\psi'' + \sin\psi = 0", "field"),
        (r"\dot u = D u''", "field"),
        (r"\frac{\partial u}{\partial t} = u''", "field"),
        ("d^2y/dt^2 = c^2*y''", "field"),
        (r"L = \dot\phi^2/2 - \phi'^2/2", "field"),
        (r"\ddot u = \nabla^2 u", "Laplacian"),
        (r"\Box\phi = 0", "field"),
        (r"\ddot x = -\Delta\dot x", "difference"),
        (f"{FREE}; D = c*x'^2/2", "dissipation"),
        (f"{FREE}; F = -c*x'", "forces"),
        (f"{FREE}; F = cos(t)", "forces"),
        (f"{FREE}; V = y^2", "does not use"),
        (f"{FREE}; x*y' - y*x' = h", "--constraint"),
        ("T = m*x'^2/2; W = k*x^2/2", "potential"),
        ("T = m*x'^2/2; V_1 = k*x^2/2; V_2 = m*g*x", "potential"),
        ("x'' = -x; L = x'^2 - x^2", "--lagrangian"),
        ("x'' = -x; x'^2 + x^2 = const", "--constraint"),
        ("x' = y; y' = -x; H = x^2 + y^2", "no equation uses"),
        ("x'' = -x; F = cos(t)", "no equation uses"),
        ("x'' = -k*x; K = 2", "spelling"),
        ("x'' = -x - b\nx'^3", "line above"),
        ("Damped oscillator\nx'' = -x - x'", "words"),
        ("x'' = -g; g = 9.81 m/s^2", "unit"),
        ("x'' = -g; g = 9.81*m/s**2", "unit"),
        ("m*l*x'' = -x; l = 2 m", "unit"),
        (r"\ddot x = -k x, k = 10\,\mathrm{N/m}", "unit"),
        ("x'' = -sin(a); a = 30 deg", "unit"),
        ("x'' = -1d-3*x", "1e-3"),
        ("x'' = -1.0D0*x", "1e-3"),
        ("x'' = -1.5 e-3*x", "1e-3"),
        ("x'' = -1.5 × 10−3 x", "superscript"),
        ("x'' = -1.5*10-3*x", "superscript"),
        ("y'' = -1.5x10^3*y", "exponent"),
        ("w'' = -w/(1 + w^2)^3/2", "exponent"),
        ("y'' = (1 + y'^2)^3/2", "exponent"),
        ("y'' = y^-3/2", "exponent"),
        ("r'' = ω² sin²α r", "argument"),
        ("x'' + x = cos(t)   (3b)", "number"),
        ("(a) x'' + x = 0", "number"),
        ("x'' = -x; y'' = -y; 2*E = x'^2 + y'^2 + x^2 + y^2", "--constraint"),
        ("x'' = -x; x'^2 = 2*E - x^2", "integral"),
        ("phi'' + 3*H*phi' + phi = 0; 6*H^2 = phi'^2 + phi^2", "H = ..."),
        ("x'' + a\nx' + x = 0", "line below"),
        ("x'' = -x + ...\ny'' = -y", "unexpected"),
        (r"L = \dot\phi^2 - (\nabla\phi)^2", "field"),
        ("x'' = -x(t - 1)", "delay"),
        ("x'' = sin(30°)", "pi/180"),
        ("q'' + q = V; V = 12 V", "unit"),
        ("x'' = -2.0f0*x", "1e-3"),
        ("x'' = -k*x; k = 1,000", "Thousands"),
    ],
)
def test_refusals(text, word):
    with pytest.raises(InputError, match=re.escape(word)):
        read_problem(text)


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"values": {"l": "2 m", "m": 3}}, "unit"),
        ({"values": {"m": "3 kg"}}, "unit"),
        ({"values": {"k": "2/s"}}, "unit"),
        ({"values": {"k": "1.5 mV"}}, "unit"),
        ({"values": {"l": "2 µm"}}, "unit"),
        ({"values": {"k": "1.0f"}}, "unit"),
        ({"values": {"k": "1.53(2)"}}, "uncertainty"),
        ({"values": {"k": "1d-3"}}, "1e-3"),
        ({"values": {"k": "c*vx"}}, "velocity"),
        ({"initial": {"x": "2 m"}}, "unit"),
        ({"unknowns": "M"}, "function"),
        ({"parameters": "M"}, "function"),
        ({"values": {"M": 2}}, "M(x) ="),
        ({"unknowns": "K"}, "not a constant of this problem"),
        ({"factors": "exp(kt)"}, "k*t"),
    ],
)
def test_the_rules_cover_what_is_given_beside_the_equations(keys, word):
    with pytest.raises(InputError, match=re.escape(word)):
        read_problem("m*l*x'' = -k*x + M(x)*x'^2", **keys)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x'' = -x - a*dxdt", "x'' = -x - a*x'"),
        ("d2xdt2 = -x - a*dx_dt", "x'' = -x - a*x'"),
        (
            r"\ddot q_1 = -k \Delta q^3, \ddot q_2 = k/\Delta q, \Delta q = q_1 - q_2",
            "q_1'' = -k*(q_1 - q_2)^3; q_2'' = k/(q_1 - q_2)",
        ),
        ("a'' = -sin Δθ; b'' = Δθ'; Δθ = a - b", "a'' = -sin(a - b); b'' = a' - b'"),
        (r"\ddot a = \sin\Delta\,\dot b, \ddot b = \Delta a, \Delta = a - b", "a'' = sin(a - b)*b'; b'' = (a - b)*a"),
        (r"\Delta\ddot x = -k\Delta x", "Delta_x'' = -k*Delta_x"),
        (r"\ddot x = -x/\Delta t", "x'' = -x/Delta_t"),
        ("$$\n\\ddot x = -x - \\beta\n\\dot x^3\n$$", "x'' = -x - beta*x'^3"),
        ("\\[\n\\ddot x = -k\ny\n\\]\n$$\\ddot y = x\n\\ddot z = 0$$", "x'' = -k*y; y'' = x; z'' = 0"),
        (r"\ddot\psi = \dot\Omega = -k\sin\psi", "psi'' = -k*sin(psi)"),
        (r"\eqalign{\dot a &= b \cr \dot b &= -a^{3}}", "a' = b; b' = -a^3"),
        ("[tex]x'' = -kx[/tex]", "x'' = -k*x"),
        (r"##\ddot x = -y## and ##\ddot y = x##", "x'' = -y; y'' = x"),
        ("```latex\n\\ddot x = -x\n```", "x'' = -x"),
        ("(x0)' = 1.000 x1\n(x1)' = -9.810 1 + -0.200 x1", "x0' = x1; x1' = -9.81 - 0.2*x1"),
        ("x'' = -x + F(t); F = 2", "x'' = -x + 2"),
        ("x'' = -k*x; k = 2; g = 9.8", "x'' = -2*x"),
        ("M*x'' = -m*g; M = 2 m", "2*m*x'' = -m*g"),
        ("x'' = -F; F = 2 m g", "x'' = -2*m*g"),
        ("T = x'^2/2; V = x^2; E = T + V", "L = x'^2/2 - x^2"),
        ("Ek = x'^2/2; Ep = x^2", "L = x'^2/2 - x^2"),
        ("x'' = -k*x ...\n  - c*x'", "x'' = -k*x - c*x'"),
        ("x'' + k * \\\n  x = 0", "x'' + k*x = 0"),
        ("\\ddot x = -x \\ \n\\ddot y = -y", "x'' = -x; y'' = -y"),
    ],
)
def test_readings(typed, plain):
    found, meant = ([*p.equations, *p.constraints, p.lagrangian or 0] for p in map(read_problem, (typed, plain)))
    assert [sp.expand(a - b) for a, b in zip(found, meant, strict=True)] == [0] * len(meant)


@pytest.mark.parametrize("typed", ["L = x''^2/2 - x^2/2", r"L(x, \dot x, \ddot x) = \frac12(\ddot x^2 - x^2)"])
def test_a_named_lagrangian_may_be_of_higher_order(typed):
    x, a = sp.symbols("x x_ddot")
    assert sp.expand(2 * helmholtz.conditions(typed).system.lagrangian) == a**2 - x**2


def test_an_l_that_is_linear_in_the_accelerations_is_no_torque_if_they_would_count_in_a_lagrangian():
    with pytest.raises(helmholtz.InputError, match="if L is the Lagrangian"):
        read_problem("L = -x*x''/2 - x^2/2")
    assert read_problem("L = -x*x''/2 - x^2/2", parameters="L").lagrangian is None
    assert read_problem("L = J*th'' + c*th'^2 + k*th").lagrangian is None


@pytest.mark.parametrize("beside", ["R = c*x'^2/2", r"\mathcal{F} = c\dot x^2/2", "D = -c*x'^2/2", "Q_x = -c*x'"])
def test_friction_beside_a_lagrangian_slows_the_motion(beside):
    lagrangian = r"L = (\dot x^2 + \dot y^2)/2 - x^2" if "\\" in beside else FREE
    c, x, v = sp.symbols("c x x_dot")
    system = helmholtz.conditions([lagrangian, beside]).system
    assert sp.expand(system.accelerations["x"]) == -2 * x - c * v and not system.constraints


@pytest.mark.parametrize(
    "text",
    [
        "x'' = -g*x/R; y'' = -g*y/R",
        "x'' = -g*x/r; y'' = -g*y/r",
        "x'' = -G*M*x/R^3",
        "m*x'' = -48*E*I*x/L^3; m*y'' = -48*E*I*y/L^3",
        "phi'' = -g*phi/r",
        "x'' = -k*(x - x_ss) - c*x'; c = 2 gamma",
        "x'' = 0; y'' = -G*M/R^2",
        "x'' = -x/tau^2; y'' = -y/tau^2",
        "(m + I/r^2)*x'' = -k*x; (m + I/r^2)*y'' = -k*y",
        "x'' = g*sin(alpha)/(1 + I/(m*r^2))",
        "x'' = -r*x'; y'' = -g - r*y'",
        "m x'' + r x' + k x = 0",
        "(I + m*r^2)*phi'' = -m*g*r*sin(phi)",
        "m*r^2*theta'' + c*r*theta' + m*g*r*theta = 0",
        "psi'' = -g*sin(psi)/r",
        "theta'' = tau/(m*r^2)",
        "x'' + x'/tau = -g*sin(theta)",
        "x'' + 2*z*w*x' + w^2*x = 0",
        "u'' + 2*xi*w*u' + w^2*u = 0",
        "x' = s*(y - x); y' = r*x - y - x*z; z' = x*y - b*z",
        "N' = r*N*(1 - N/K)",
        "x' = v*cos(theta); y' = v*sin(theta); theta' = omega",
        "x1' = v1*cos(x2); x2' = w",
        "m*x'' = -k*(x - x0) - b*(x' - v0)",
        "m*x'' = -k*x - mu*sign(x' - v)",
        "m*x'' = -k*(x - v*t)",
        "x'' = -b*(x' - v_x); y'' = -g",
        "x'' = -kp*(x - x_d) - kd*x'",
        r"\ddot x = -k(x - \bar x)",
        "x'' = -k*(x - x1) - k*(x - x2)",
        "x1'' = k*(x0 - 2*x1 + x2); x2'' = k*(x1 - 2*x2 + x3)",
        "x1'' = -k1*(x1 - x10) + k12*(x2 - x1); x2'' = -p1*x2 - c1*x2'",
        "x'' = -k_x*x + F_x + H_z*y'; y'' = -omega_y^2*y - Omega_x*x'",
        "theta1'' = -omega1^2*sin(theta1); theta2'' = -w2^2*theta2",
        "theta'' = -omega^2*sin(theta)",
        "J*theta'' = K*i - b*theta'",
        "I*x'' = -exp(-b*t/I)*x^3/2",
        "I*w' = tau",
        "x'' = -k*(x - a)^3/2",
        r"\ddot x + \delta\dot x + \alpha x = \gamma\cos\omega t",
        r"\ddot x = -\sqrt{4km}\,\dot x - \Delta\omega^2 x",
        r"\ddot\phi + 3H\dot\phi + V'(\phi) = 0",
        "r'' = p_phi^2/r^3 - G*M/r^2",
        "r'' = h^2/r^3 - k/r^2; r^2*theta' = h",
        "torque = I*th'' + b*th'",
        "mass*x'' = -0.5 rho area x'^2",
        "x'' = 2N/m",
        "L = m*x'^2/2 - m*g*(h - x*sin(a)) - V0",
        "L = m*x'^2/2 + m*g*R",
        "L = m*(r'^2 + r^2*phi'^2)/2; phi' = omega",
        "L = (x'^2 + y'^2 + z'^2)/2; z' = y*x'",
        "L = (m + I/r^2)*(x'^2 + y'^2)/2 - m*g*y",
        "R*R'' + 3/2*R'^2 = p/rho - 2*S/(rho*R) - 4*nu*R'/R",
        "w'' + T*k^2/rho*w = 0",
        "y'' = -g - 3*Cd*rho*y'^2/(8*r)",
        "y'' + 2*r*y' + r^2*y = 0",
        "V'' + 2*V'/tau + (w^2 + 1/tau^2)*V = 0",
        "x'' + 2*z*x' + x = 0",
        "r'' = r*w^2*sin(theta)^2 - g*cos(theta)",
        "D*c'' - v*c' - k*c = 0",
        "x'' = -omega^2*x; I*theta'' = x",
        "x'' = -k*(x - r*cos(t)); y'' = -k*(y - r*sin(t))",
        "m1*x1'' = k*(x2 - x1) + T/r; m2*x2'' = k*(x1 - x2)",
        "x'' = -kx*x; y'' = -wy^2*y + xmax",
        "Ixx*phi'' = u; m*x'' = -sin(phi)",
        "J*theta'' = Kt*i - b*theta'; L*i' = V - Kb*theta'",
        "ms*zs'' = -ks*(zs - zu); mu*zu'' = ks*(zs - zu) - kt*zu",
        "x'' + y\ny' = x",
        "x'' = 0; y'' = -g; x'^2 + y'^2 = v0^2",
    ],
)
def test_ordinary_input_needs_no_flag(text):
    assert read_problem(text).coordinates
