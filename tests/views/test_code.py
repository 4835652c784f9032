"""The code of an answer is run, and compared with formulas that are written out here."""

import ctypes
import math
import shutil
import subprocess
import sys

import numpy as np
import pytest

import helmholtz

COMPILER = shutil.which("cc")
A, B, C = 1.6142135623731871, 0.4123105625617661, 0.3605551275463989
ARM = {
    "lagrangian": "(a + 2*b*cos(y))*x'^2/2 + (c + b*cos(y))*x'*y' + c*y'^2/2 - 9.81*b*sin(x)",
    "values": {"a": A, "b": B, "c": C},
    "forces": {"x": "tau(t) - x'/3"},
}
STATE, TAU = [0.3, 0.7, -1.1, 0.4], 2


def expected():
    x, y, u, v = STATE
    mass = np.array([[A + 2 * B * math.cos(y), C + B * math.cos(y)], [C + B * math.cos(y), C]])
    h, p = B * math.sin(y), np.array([u, v])
    force = [h * (2 * u * v + v**2) - 9.81 * B * math.cos(x) + TAU - u / 3, -h * u**2]
    return {
        "rates": np.array([u, v, *np.linalg.solve(mass, force)]),
        "mass_matrix": mass,
        "coriolis": h * np.array([[-v, -u - v], [u, 0]]),
        "hamiltonian": np.array(p @ np.linalg.solve(mass, p) / 2 + 9.81 * B * math.sin(x)),
        "power": np.array(TAU * u - u**2 / 3),
    }


def in_python(source, _):
    exec(source, namespace := {})
    return lambda name, shape, state, *values: np.asarray(namespace[name](0, state, *values))


def in_c(source, folder):
    if COMPILER is None:
        pytest.skip("no C compiler")
    (folder / "model.c").write_text(source, encoding="ascii")
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]
    subprocess.run([COMPILER, *flags, "model.c", "-o", "model.so", "-lm"], cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "model.so"))

    def call(name, shape, state, *values):
        function, out = getattr(library, name), np.zeros(shape)
        function.restype = None if shape else ctypes.c_double
        arguments = [ctypes.c_double(0), np.array(state, dtype=float).ctypes, *map(ctypes.c_double, values)]
        return (function(*arguments, out.ctypes), out)[1] if shape else function(*arguments)

    return call


LANGUAGES = pytest.mark.parametrize(("language", "load"), [("numpy", in_python), ("c", in_c)])


@pytest.fixture(scope="module")
def arm():
    return helmholtz.analyze(**ARM, degree=0)


@LANGUAGES
def test_an_arm_with_long_decimals(arm, language, load, tmp_path):
    call = load(arm.code(language), tmp_path)
    for name, value in expected().items():
        assert call(name, value.shape, STATE, TAU) == pytest.approx(value, rel=1e-13), name


def test_jax(arm):
    jax = pytest.importorskip("jax")
    exec(arm.code("jax"), namespace := {})
    for name, value in expected().items():
        assert np.array(jax.jit(namespace[name])(0, np.array(STATE), TAU)) == pytest.approx(value, rel=1e-5), name


@LANGUAGES
def test_any_name_stays_a_name(language, load, tmp_path):
    names = ["lambda", "lambda_", "gamma", "int", "numpy", "state", "out", "c0", "rates", "pow", "M_PI", "linux", "κ"]
    force = " + ".join(f"{name}*sin(x)^{k}" for k, name in enumerate(names, 1))
    motion = helmholtz.motion(f"x'' = {force}", parameters=names, title="*/ \\\nimport os")
    call, values = load(motion.code(language), tmp_path), np.arange(2.0, 2 + len(names))
    true = sum(value * math.sin(1) ** k for k, value in enumerate(values, 1))
    assert call("rates", (2,), [1, 0], *values)[1] == pytest.approx(true)


@LANGUAGES
@pytest.mark.parametrize(
    ("force", "state", "value"),
    [
        ("2/3 + 3*sign(x)/(3 + sign(x'))", [1, 1], 2 / 3 + 3 / 4),
        ("123456789012345678901234567890*x^2/7 + pi", [3 * 10**9, 0], 123456789012345678901234567890 * 9e18 / 7),
        ("k^(-2)*x^(-3) + cbrt(x) + abs(x)", [-8, 0], -1 / 2048 - 2 + 8),
        ("sqrt(x^2 - 1) - tanh(100*x')", [-2, 9], math.sqrt(3) - 1),
    ],
)
def test_whole_numbers_neither_divide_nor_overflow(language, load, force, state, value, tmp_path):
    motion = helmholtz.motion(f"x'' = {force}")
    call = load(motion.code(language), tmp_path)
    assert call("rates", (2,), state, *[2] * len(motion.parameters))[1] == pytest.approx(value)


def command(*words):
    return subprocess.run([sys.executable, "-m", "helmholtz", *words], capture_output=True, text=True, timeout=120)


def test_the_command_prints_what_the_method_returns():
    done = command("solve", "m*x'' = -k*x", "--code", "c")
    assert done.returncode == 0 and done.stdout == helmholtz.solve("m*x'' = -k*x").code("c")


def test_what_cannot_be_written_is_named_or_refused():
    source = helmholtz.solve("x'' = exp(sin(x))").code()
    assert "def rates" in source and "# There is no `lagrangian`" in source
    assert "def lagrangian" not in helmholtz.verify("x'' = -x", "x'^2").code()
    done = command("solve", "x'' = -V(x)", "--functions", "V(x)", "--code", "numpy")
    assert done.returncode == 2 and "arbitrary function V" in done.stderr and not done.stdout
    with pytest.raises(helmholtz.InputError, match="numpy, jax, c"):
        helmholtz.motion("x'' = 0").code("fortran")


def test_code_in_a_new_time_says_so_and_takes_its_momenta_in_the_state():
    code = helmholtz.hamiltonize(lagrangian="(x'^2 + y'^2 + z'^2)/2", constraints="z' = -x*y'").code()
    exec(code, module := {})
    assert "Parameters" not in code and "rates in tau" in code
    x, u, v = 0.75, 0.4, -1.1
    n = module["reducing_multiplier"](0, [x, 0, 0, u, v])
    energy = (u**2 + v**2 + (x * v) ** 2) / 2
    assert module["lagrangian"](0, [x, 0, 0, u / n, v / n]) == pytest.approx(energy)
    assert module["hamiltonian"](0, [x, 0, 0, *module["momenta"](0, [x, 0, 0, u, v])]) == pytest.approx(energy)


def test_the_code_of_a_fitted_model_is_not_called_exact():
    t = np.arange(0, 12, 0.04)
    code = helmholtz.identify({"t": t, "x": np.cos(3 * t) + np.random.default_rng(0).normal(0, 0.002, len(t))}).code()
    assert "approximate" in code and "checked exactly" not in code


CRANE = """
import numpy as np
def crane(t, s, m, F):
    x, v, th, w = s
    mass = np.array([[5 + m, m*np.cos(th)], [m*np.cos(th), m]])
    a = np.linalg.solve(mass, np.array([F - v + m*w**2*np.sin(th), -10*m*np.sin(th)]))
    return [v, a[0], w, a[1]]
"""


@LANGUAGES
def test_a_program_keeps_the_order_of_its_state_and_arguments(language, load, tmp_path):
    (path := tmp_path / "crane.py").write_text(CRANE)
    exec(CRANE, own := {})
    for result in helmholtz.motion(path), helmholtz.analyze(path, degree=0):
        call = load(result.code(language), (folder := tmp_path / type(result).__name__).mkdir() or folder)
        assert call("rates", (4,), STATE, 2, 3) == pytest.approx(own["crane"](0, STATE, 2, 3))
