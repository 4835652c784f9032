"""A result's bracket as a table, a matrix and a function."""

import pickle
from itertools import product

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
    assert "p_x,x" in result.bracket and result.bracket.get("p_x,x", 0) == -1 and result.bracket.get((x, p_x)) == 1
    assert result.bracket.get("x,y") == 0 and result.bracket.get("x,w", "absent") == "absent"


def test_the_jacobiator_is_the_cyclic_sum_in_any_order(result):
    bracket, jacobiator = result.bracket, pickle.loads(pickle.dumps(result)).jacobiator
    for f, g, h in product((y, z, p_x, p_y), repeat=3):
        cyclic = sp.cancel(bracket(f, bracket(g, h)) + bracket(g, bracket(h, f)) + bracket(h, bracket(f, g)))
        assert sp.cancel(jacobiator[f, g, h] - cyclic) == 0 and jacobiator.get((f, g, h)) == jacobiator[f, g, h]
        assert ((f, g, h) in jacobiator) == (cyclic != 0)
    assert "z,p_x" not in jacobiator


def test_curvatures_are_skew_in_their_lower_indices():
    """The connection dz - y dx has the curvature dx^dy, up to the sign of a convention."""
    of_conditions = helmholtz.conditions(PARTICLE).constraint_curvature
    assert of_conditions["z,y,x"] == -of_conditions["z,x,y"] in (1, -1) and of_conditions["z,x,x"] == 0
    in_frame = helmholtz.jacobiator(PARTICLE, complement={"W": {"z": 1}}).in_frame.curvature
    assert in_frame["W,y,x"] == -in_frame["W,x,y"] in (1, -1) and "x,W,y" not in in_frame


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
