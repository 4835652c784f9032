"""Python's rules on sharing, integers and scopes. Each model is also run, and must be read as it runs, or refused."""

import re
import runpy

import numpy as np
import pytest
import sympy as sp

from helmholtz.errors import InputError
from helmholtz.reading.problems import read_problem

HEAD = """import copy, json, numpy as np
from dataclasses import dataclass, field
from scipy.integrate import solve_ivp
from scipy.optimize import minimize_scalar
import elsewhere
from elsewhere import tune, timed, fast
p, K, ks = {"k": 2.0}, np.array([[2.0, 0.5], [0.5, 3.0]]), [2.0, 3.0]
"""
TAIL = """
def rhs(t, y):
    return [y[1], -({k}) * y[0]]
solve_ivp(rhs, (0, 0.01), [1, 0])
"""
ELSEWHERE = """
fast, c = True, 11.0
def tune(x, *others, **more):
    if callable(x): return x(*others)
    for key in list(x) if isinstance(x, dict) else [0]:
        if isinstance(x[key], float): x[key] *= 3
        else: tune(x[key])
def timed(f): return f
def add(p): p["c"] = 5.0
def same(x): return x
"""
CAR = "class Car:\n k = 2.0\n"

READ = [
    ("B = np.asarray(K, dtype=np.float32); C = 2 * B; C[0, 0] = 7", "K[0, 0] * B[0, 0] * C[0, 0]"),
    ("print(p, K); w, V = np.linalg.eig(K); V *= 2; json.dumps(p); '{}'.format(p)", "p['k'] * K[0, 0]"),
    ("tune(p.copy()); tune(K.copy()); tune(list(ks)); tune(dict(p)); tune(2 * K)", "p['k'] * K[0, 0] * ks[0]"),
    ("q = {'K': K}; r = copy.deepcopy(q); tune(r); s = copy.copy(q); s['K'][1, 1] = 7", "K[0, 0] * K[1, 1]"),
    ("for i, k in enumerate(ks):\n k *= 2; elsewhere.same(ks[i])", "ks[0]"),
    ("elsewhere.same(f'{p} and {K}')", "p['k'] * K[0, 0]"),
    ("tune(p); p['k'] = 5", "p['k']"),
    ("q = dict(p, c=3); q['k'] = 7", "p['k'] + q['k'] * q['c']"),
    ("q = {'K': K}; q['K'] *= 2", "K[0, 0]"),
    ("row = K[0]; row += 1; K.T[1, 0] = 9; column = K[:, 0].ravel(); column[0] = 0", "K[0, 0] * K[0, 1]"),
    ("d = np.diag(K); K[0, 0] = 7", "d[0]"),
    ("np.real(K)[0, 0] = 7; B = np.float64(K); B *= 2; C = np.multiply(K, 1); C += 1", "K[0, 0]"),
    ("B = np.kron(K, K); B *= 2; C = np.floor(K); C[0] = 0; tune(np.linalg.pinv(K))", "K[0, 0]"),
    ("m = np.array([True, False]); B = m * K[0] + m", "B[0] + m.sum() + sum(m)"),
    ("rows = K.tolist(); rows[0][0] = 7; B = +K; B += 1", "K[0, 0] + (rows[1] * 2)[2]"),
    ("other = ks; ks += [4]; ks = ks + [5]", "other[-1]"),
    (CAR + "car = Car(); Car.k = 5", "car.k"),
    (
        "@dataclass\nclass P:\n q: dict = field(default_factory=lambda: {'k': 1})\na, b = P(), P(); a.q['k'] = 5",
        "b.q['k']",
    ),
    ("k = 1\ndef early(c=k): return c\nlate = lambda: k\nk = 5", "early() + 10 * late()"),
    ("k = 1\ndef get(**p): return p['k'] + 10 * k", "get(k=7)"),
    ("def setup():\n global k\n k = 5\nk = 1; setup(); labels = [str(k) for k in ks]", "k"),
    ("class A:\n ks: list = [1.0]\na, b = A(), A(); a.ks[0] = 5", "b.ks[0]"),
    (CAR + " def __getitem__(self, name): return 5", "Car()['k']"),
    ("A = np.array([1, 2.0]); A[0] = 0.5; B = np.zeros(2); B[:] = 1; B[0] = 0.25", "A[0] * B[0]"),
    ("A = np.array([1, 2], float); A[0] = 0.5; B = np.array([2, 4]) / 2; B[0] = 0.25", "A[0] * B[0]"),
    ("A = np.array([1, 2]).astype(float); A[0] = 0.5; B = np.diag([1, 2]) * 1.0; B[0, 1] = 0.25", "A[0] * B[0, 1]"),
    ("A = np.array([1, 2]); B = np.asarray(A, dtype=float); B[0] = 0.5", "A[0] + B[0]"),
    ("A = np.zeros(2, dtype=int); A[0] = 4.0; A += 1; B = np.full(2, 1.0); B[0] = 0.5", "A[0] * B[0]"),
    ("A = np.ones_like(K); A[0, 0] = 0.5; B = np.r_[1, 2.5]; B[0] = 0.25", "A[0, 0] * B[0] * (7 // 2) * int(1 / 0.1)"),
]
INTEGERS = [
    "np.array([1, 2])",
    "np.array([1.0, 2.0], int)",
    "np.zeros(2, dtype=int)",
    "np.zeros(2, dtype='i8')",
    "np.zeros(2, dtype=np.array([1]).dtype)",
    "np.zeros_like([1, 2])",
    "np.empty_like(np.array([1, 2]))",
    "np.full(2, 1)",
    "np.ones(2).astype(int)",
    "np.diag([1, 2])[1]",
    "-3 * np.abs(np.array([0, len(ks)]) ** 2) @ np.array([[1, 0], [2, 1]])",
    "np.concatenate([[1], np.array([2]).copy()])",
]
REFUSED = [
    ("B = np.asarray(K, dtype=np.float32); B[0, 0] = 7", "K[0, 0]", "width of the numbers"),
    ("A = np.ones(2, 'f4'); B = np.asarray(A, dtype=float); A *= 2", "B[0]", "width of the numbers"),
    ("tune(p)", "p['k']", "line 8: `tune` is not followed"),
    ("elsewhere.tune(x=ks)", "ks[0]", "`tune` is not followed"),
    ("tune({'inner': [K[0]]})", "K[0, 0]", "`tune`"),
    ("if tune(K): pass", "K[0, 0]", "`tune`"),
    ("f'{tune(K)}'", "K[0, 0]", "`tune`"),
    ("tune(p, **json.loads('{}'))", "p['k']", "`tune`"),
    ("elsewhere.add(p)", "p.get('c', 1)", "`add`"),
    ("list(map(tune, [p]))", "p['k']", "`map`"),
    ("q = elsewhere.same(p); p['k'] = 1; q['k'] = 5", "p['k']", "not in this file"),
    ("@timed\ndef setup():\n global k\n k = 5\nk = 1; setup()", "k", "`setup`"),
    ("def setup(q): q['k'] = 5\ntune(setup, p)", "p['k']", "`tune`"),
    ("def cost(x, q):\n q['k'] = x\n return (x - 1)**2\nminimize_scalar(cost, args=(p,))", "p['k']", "loop"),
    ("for row in K: row *= 2", "K[0, 0]", "in place"),
    ("for i, q in enumerate([p]): q['k'] = 5", "p['k']", "loop"),
    ("q = p if fast else {}; q['k'] = 5", "p['k']", "`if`"),
    ("q = p\nif not fast: q = {}\nq['k'] = 5", "p['k']", "branch"),
    ("K.flat[0] = 5", "K[0, 0]", ".flat"),
    ("np.atleast_2d(K)[0, 0] = 5", "K[0, 0]", "atleast_2d"),
    ("np.real_if_close(K)[0, 0] = 5", "K[0, 0]", "real_if_close"),
    ("np.broadcast_arrays(K[0], K)[1][0, 0] = 5", "K[0, 0]", "broadcast_arrays"),
    ("B = np.require(a=K); B *= 2", "K[0, 0]", "require"),
    ("np.einsum('ii->i', K)[0] = 5", "K[0, 0]", "einsum"),
    ("np.linalg.matrix_power(K, 1)[0, 0] = 5", "K[0, 0]", "matrix_power"),
    ("m = np.array([True, True])", "1 * (m + m)[0]", "two truth values"),
    ("m = np.array([True, True])", "1 * (m @ m)", "two truth values"),
    ("m = np.abs(np.array([True, True]))", "1 * (m[0] + m[1])", "two truth values"),
    ("m = np.array([True, True]); m[0] = 3", "1 * m[0]", "array of truth values"),
    ("np.add(K, K, K)", "K[0, 0]", "`add`"),
    ("q = p; q |= {'k': 5}", "p['k']", "operator"),
    ("K.dot(K.copy(), out=K)", "K[0, 0]", ".dot()"),
    ("q, *rest = p, 1; q['k'] = 5", "p['k']", "cannot be assigned"),
    ("class B(dict):\n def go(self): p['k'] = 5\nB().go()", "p['k']", "is not followed"),
    ("def later():\n p['k'] = 5\n yield\ng = later()", "p['k']", "`later`"),
    ("c = 1; locals().update(c=3)", "c", "`locals`"),
    ("del ks[0]", "ks[0]", "`del`"),
    (CAR + "car = Car(); vars(car).update(k=5)", "car.k", "`update`"),
    (CAR + "car = Car(); setattr(car, 'k', 5)", "car.k", "`setattr`"),
    (CAR + " @classmethod\n def stiffen(cls): cls.k = 5\nCar.stiffen()", "Car.k", "`stiffen`"),
    (
        CAR + " @property\n def w(self): return 1\n @w.setter\n def w(self, w): self.k = w*w\ncar = Car(); car.w = 3",
        "car.k",
        "more than w",
    ),
    ("def setup():\n if fast: return\n p['k'] = 5\nsetup()", "p['k']", "has not returned"),
    ("c = 1\nfrom elsewhere import *", "c", "import *"),
    ("def count(calls=[0]):\n calls[0] += 1\n return calls[0]", "count()", "next call"),
    ("", "K[0][np.array([False, True])][0]", "truth values"),
    ("", "int(0.3 / 0.1)", "use round()"),
    ("A = K.astype(int)", "A[0, 1]", "array of integers"),
    *((f"A = {made}; A[0] = 2.5", "A[0]", "line 8: NumPy cuts the fraction off") for made in INTEGERS),
]


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Saves it and runs it. Returns its path, and the stiffness that it has then."""
    (tmp_path / "elsewhere.py").write_text(ELSEWHERE)
    monkeypatch.syspath_prepend(tmp_path)

    def run(setup, k):
        (path := tmp_path / "model.py").write_text(HEAD + setup + TAIL.format(k=k))
        return str(path), -runpy.run_path(str(path))["rhs"](0, np.array([1.0, 0.0]))[1]

    return run


@pytest.mark.parametrize(("setup", "k"), READ, ids=range(len(READ)))
def test_a_model_is_read_as_it_runs(model, setup, k):
    path, stiffness = model(setup, k)
    assert float(read_problem(path).equations[1].diff(sp.Symbol("y_0"))) == pytest.approx(stiffness)


@pytest.mark.parametrize(("setup", "k", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_what_is_not_followed_is_refused(model, setup, k, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_problem(model(setup, k)[0])


def test_a_value_that_is_not_known_can_be_given(model):
    path, stiffness = model("elsewhere.add(p)", "p['c']")
    assert read_problem(path, values={"c": 5}).equations[1].diff(sp.Symbol("y_0")) == int(stiffness)


def test_rates_in_an_array_of_integers_are_refused(model):
    path, _ = model("def cut(x):\n out = np.array([0, 0])\n out[1] = x\n return out[1]", "cut(t)")
    with pytest.raises(InputError, match="line 10: NumPy cuts"):
        read_problem(path)


@pytest.mark.parametrize(
    ("setup", "stiffness"),
    [
        ("A = jnp.array([2.0, 3.0]); A += 1; A *= 2", 6),
        ("A = jnp.asarray(K[0]); K[0, 0] = 9", 2),
        ("K[0] += 1; A = K[0]", 3),
        ("A = jnp.array([2.0, 3.0]); B = A; B += 1", None),
        ("def more(B):\n B += 1\n return B\nA = jnp.ones(2); more(A)", None),
        ("A = np.ones(2); B = A; A += 1; A += 1; B[0] = 7", None),
    ],
)
def test_an_update_in_place_is_not_taken_for_numpys_beside_jax(tmp_path, setup, stiffness):
    """JAX is not run here. Its arrays never change: B += 1 is B = B + 1."""
    (path := tmp_path / "model.py").write_text(f"import jax.numpy as jnp\n{HEAD}{setup}{TAIL.format(k='A[0]')}")
    if stiffness is None:
        with pytest.raises(InputError, match="not in JAX"):
            read_problem(str(path))
    else:
        assert read_problem(str(path)).equations[1].diff(sp.Symbol("y_0")) == stiffness
