"""A result's bracket as a table, a matrix and a function."""

import pickle

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError

x, y, z, p_x, p_y = sp.symbols("x y z p_x p_y")
PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = y*x'"}


@pytest.fixture(scope="module")
def result():
    return helmholtz.jacobiator(PARTICLE)


def test_any_pair_has_an_entry(result):
    bracket = pickle.loads(pickle.dumps(result)).bracket
    assert (bracket["x,p_x"], bracket["p_x, x"], bracket[p_x, z], bracket[x, y], bracket["x,x"]) == (1, -1, -y, 0, 0)
    with pytest.raises(KeyError):
        bracket["x,w"]


def test_the_mapping_holds_the_non_zero_entries_once(result):
    assert list(result.bracket) == ["x,p_x", "y,p_y", "z,p_x", "p_x,p_y"]
    assert (x, p_x) in result.bracket and "x,y" not in result.bracket
    assert result.bracket.get("p_x,x") is None and result.bracket.get((x, p_x)) == 1


def test_the_matrix_and_the_function_give_the_motion(result):
    bracket, energy = result.bracket, result.hamiltonian
    rates = bracket.matrix * sp.Matrix([energy.diff(w) for w in bracket.variables])
    speed = p_x / (1 + y**2)
    assert sp.simplify(rates - sp.Matrix([speed, p_y, y * speed, y * p_y * speed, 0])).is_zero_matrix
    assert all(sp.simplify(bracket(w, energy) - rate) == 0 for w, rate in zip(bracket.variables, rates))


def test_a_symbol_of_the_same_name_is_the_variable(result):
    assert result.bracket(sp.Symbol("x", real=True) ** 2, p_x) == 2 * x


@pytest.mark.parametrize("f", [sp.Symbol("x_dot"), "x", z])
def test_what_is_no_function_of_the_variables_is_refused(f):
    with pytest.raises(InputError):
        helmholtz.hamiltonize(PARTICLE).bracket(f, p_x)


def test_the_variables_are_the_users_own():
    t = sp.Symbol("t")
    q, r, s = (sp.Function(name)(t) for name in "qrs")
    energy = sum(w.diff(t) ** 2 for w in (q, r, s)) / 2
    bracket = helmholtz.jacobiator(lagrangian=energy, constraints=[s.diff(t) - r * q.diff(t)]).bracket
    assert bracket(s**2, sp.Symbol("p_q")) == 2 * r * s
    with pytest.raises(InputError):
        bracket(q.diff(t), q)
