"""Finite elements in floats: the answer holds the numbers that were given, and comes without long tests."""

import numpy as np
import pytest
import sympy as sp

import helmholtz
from helmholtz.algebra.field import Field
from helmholtz.algebra.tidy.sums import in_sums
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.reading.problems import read_problem

N = 32


def bar():
    """With a consistent mass matrix. Its first stiffness lies near 28202000000000/16559 by chance."""
    masses, springs = np.random.default_rng(1).uniform(1, 2, (2, N))
    m, k = np.zeros((2, N + 1, N + 1))
    for e, (mass, spring) in enumerate(zip(masses, [1e9, 1703122169.2130532, *1e9 * springs[2:]])):
        m[e : e + 2, e : e + 2] += mass / 6 * np.array([[2, 1], [1, 2]])
        k[e : e + 2, e : e + 2] += spring * np.array([[1, -1], [-1, 1]])
    return m[1:, 1:], k[1:, 1:]


def matrix_of(form, suffix):
    places, found = {sp.Symbol(f"q_{a}{suffix}"): a for a in range(N)}, np.zeros((N, N))
    for number, monomial in (term.as_coeff_Mul() for term in sp.Add.make_args(sp.expand(form))):
        if monomial.free_symbols <= places.keys():
            a, b = (places[x] for x, power in monomial.as_powers_dict().items() for _ in range(power))
            found[a, b] += float(number)
    return found + found.T


def test_no_float_is_read_as_a_fraction_by_chance():
    m, k = bar()
    result = helmholtz.solve((m, k), timeout=300)
    assert not result.warnings and "1.7031221692130532e+9*q_0*q_1" in str(result)
    assert matrix_of(result.lagrangians[0], "") == pytest.approx(-k, rel=4e-16)
    assert helmholtz.verify((m, k), result.to_dict()["lagrangians"][0], timeout=300).valid


def test_rayleigh_damping_gets_its_dissipation_function_unasked():
    m, k = bar()
    result = helmholtz.solve((m, c := 0.3 * m + 1e-9 * k, k), timeout=300)
    assert result.complete and result.verdict == "unknown"
    assert matrix_of(result.dissipative_form.lagrangian, "_dot") == pytest.approx(m)
    assert matrix_of(result.dissipative_form.dissipation, "_dot") == pytest.approx(-c)


def test_rows_that_were_divided_by_their_masses_show_a_short_lagrangian_first():
    m, k = bar()
    k = k / m.sum(axis=1)[:, None]
    text = str(helmholtz.solve((np.identity(N), k), timeout=300))
    assert text.index("L = ") < 500 and "Repaired equations" not in text
    assert helmholtz.solve((np.identity(N), 1e-9 * k, k), timeout=300).dissipative_form is None  # of 500 digits


def test_springs_leave_no_round_off_on_the_diagonal():
    q, k = sp.symbols("q:12"), np.random.default_rng(3).uniform(1, 2, 13)
    squares = (sp.Rational(str(k[a] + k[a + 1])) * x**2 / 2 for a, x in enumerate(q))
    potential = sum(squares) - sum(sp.Rational(str(k[a])) * q[a - 1] * q[a] for a in range(1, 12))
    written = in_sums(Field(q)(potential))
    assert sp.expand(written) == potential
    assert min(abs(term.as_coeff_Mul()[0]) for term in sp.Add.make_args(written)) > 0.1


def test_a_damped_pendulum_in_decimals_ends_without_inverting_its_mass_matrix():
    links, lengths = range(7), np.random.default_rng(0).uniform(0.3, 1, 7).round(3)

    def pull(i, j):
        inertia = f"cos(q{i} - q{j})*q{j}'' + sin(q{i} - q{j})*q{j}'^2"
        return f"{(7 - max(i, j)) * lengths[i] * lengths[j]:.6f}*({inertia})"

    rows = [f"{' + '.join(pull(i, j) for j in links)} + {7 - i}*sin(q{i}) + 0.05*q{i}' = 0" for i in links]
    result = helmholtz.solve(rows, timeout=120)
    assert result.complete and result.dissipative_form


def test_dense_equations_in_floats_are_solved_exactly():
    field, weights = Field([x := sp.Symbol("x")]), [Unknown("c", ()) for _ in range(13)]
    rows = [[sp.Rational(str(a)) for a in row] for row in np.random.default_rng(0).uniform(1, 2, (12, 13))]
    equations = [Linear.gather(field, [((c, ()), field(a)) for c, a in zip(weights, row)]) for row in rows]
    (found,) = ansatz.solve(LinearPDE.of(field, (x,), equations), [trials.single({c: field.one}) for c in weights])
    assert (sp.Matrix(rows) * sp.Matrix([found[c].expr() for c in weights])).is_zero_matrix


@pytest.mark.parametrize(("number", "is_solved"), [("3/2", True), ("1.4763920184756291", False)])
def test_many_equations_in_floats_get_no_multiplier_that_mixes_them_all(number, is_solved):
    ring = [f"q{i}'' = {number}*q{(i + 1) % N} - q{i}" for i in range(N)]
    assert (formulate(Question.of(read_problem(ring))).fallback() is not None) is is_solved
