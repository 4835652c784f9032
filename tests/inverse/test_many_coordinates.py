"""Long chains and large sparse matrices. Each Lagrangian is differentiated here, term by term."""

import numpy as np
import pytest
import sympy as sp
from numerically import slope
from scipy import sparse

import helmholtz
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, is_regular
from helmholtz.inverse.methods.ratios import tied_weights
from helmholtz.views.printing import sympy_syntax

N = 210  # past every bound on dense work


def second_derivatives(f, rows, columns):
    """Of a quadratic form."""
    places, matrix = [{x: k for k, x in enumerate(xs)} for xs in (rows, columns)], np.zeros((len(rows), len(columns)))
    for term in sp.Add.make_args(sp.expand(f)):
        for x in term.free_symbols & places[0].keys():
            for y in term.free_symbols & places[1].keys():
                matrix[places[0][x], places[1][y]] += float(slope(slope(term, x), y))
    return matrix


def assert_gives(matrices, lagrangian, dissipation=sp.S.Zero):
    """Row by row, up to a factor."""
    n = matrices[0].shape[0]
    q, u = (sp.symbols([f"q_{k}{suffix}" for k in range(n)]) for suffix in ("", "_dot"))
    turning, friction = second_derivatives(lagrangian, u, q), second_derivatives(dissipation, u, u)
    mass, stiffness = second_derivatives(lagrangian, u, u), -second_derivatives(lagrangian, q, q)
    typed = np.hstack([sparse.coo_array(m).toarray() for m in matrices])
    scales = mass.diagonal() / typed.diagonal()
    assert np.allclose(np.hstack([mass, turning - turning.T - friction, stiffness]), scales[:, None] * typed, 1e-10)


def band(middle, above, sign=1):
    return sparse.diags_array([middle, above, sign * above], offsets=[0, 1, -1], dtype=None).tocsr()


def test_scaled_rows_of_sparse_whole_numbers_with_a_gyroscopic_term():
    m, k, c, s = np.random.default_rng(0).integers(1, 9, (4, N))
    matrices = band(m + 20, c[1:]), band(0 * c, c[1:], -1), band(k + 16, -k[1:])
    matrices = tuple(sparse.diags_array(s, dtype=None) @ matrix for matrix in matrices)
    result = helmholtz.solve(matrices, timeout=300)
    assert_gives(matrices, result.lagrangians[0])
    assert len(result.hessians[0].todok()) == 3 * N - 2
    assert len(result.to_dict()["hessians"][0]["entries"]) == 3 * N - 2
    assert len(str(result).splitlines()) < 40


def test_float_rows_that_were_divided_by_their_masses_are_repaired_in_their_last_digits():
    m, k, c = np.random.default_rng(1).uniform(1, 2, (3, 40))
    matrices = np.identity(40), band(c + 4, -c[1:]).toarray() / m[:, None], band(k + 4, -k[1:]).toarray() / m[:, None]
    result = helmholtz.solve(matrices, dissipative=True, timeout=300)
    assert result.verdict == "nearly-dissipative"
    assert_gives(matrices, result.repair.lagrangians[0], result.repair.dissipation)


def test_modes_whose_float_dampings_share_no_unit_get_a_dissipation_function():
    matrices = np.identity(N), *(np.diag(row) for row in np.random.default_rng(2).uniform(1, 2, (2, N)))
    form = helmholtz.solve(matrices, timeout=300).dissipative_form
    assert_gives(matrices, form.lagrangian, form.dissipation)


def test_a_ladder_keeps_its_capacitances_apart():
    n = 40
    q, u, inductances = ([sp.Symbol(name.format(k)) for k in range(n)] for name in ("q{}", "q{}_dot", "L{}"))
    potential = sum((q[k] - q[k - 1]) ** 2 / sp.Symbol(f"C{k}") for k in range(n)) / 2
    result = helmholtz.solve([f"{x}'' = {-potential.diff(x) / own}" for x, own in zip(q, inductances)], timeout=300)
    expected = sum(own * v**2 for own, v in zip(inductances, u)) / 2 - potential
    assert sp.expand(result.lagrangians[0] - expected) == 0
    assert sp.count_ops(result.lagrangians[0]) < 20 * n


def test_a_ring_with_one_wrong_spring_is_left_open_and_not_searched():
    stiffness = band(np.full(N, 4), np.full(N - 1, -1)).tolil()
    stiffness[0, N - 1], stiffness[N - 1, 0] = -1, -2
    result = helmholtz.decide((sparse.identity(N, dtype=int), stiffness), timeout=300)
    assert (result.verdict, result.complete) == ("unknown", True)


def test_ties_that_disagree_around_a_cycle_leave_only_the_other_weights():
    x, m = sp.symbols("x m")
    field = Field([x])
    rows = [{0: x, 1: -x}, {1: x, 2: -x}, {0: x, 2: -2 * x}, {3: x**2 / m, 4: -(x**2)}, {5: x, 6: x**2}]
    found = tied_weights(field, 8, [{k: field(c) for k, c in row.items()} for row in rows], {x})
    assert [{k: w.expr() for k, w in weights.items()} for weights in found] == [{7: 1}, {3: m, 4: 1}]


@pytest.mark.parametrize(("corner", "expected"), [(1, False), (2, True)])
def test_a_long_band_is_singular_only_if_its_rows_add_up_to_zero(corner, expected):
    field, rows = Field([]), band(np.r_[corner, np.full(N - 2, 2), 1], np.full(N - 1, -1)).toarray().tolist()
    assert is_regular(array([field(c) if c else field.zero for c in row] for row in rows)) is expected


def test_a_sum_too_long_for_python_is_written_in_brackets():
    names = sp.symbols("x:3100")
    text = sympy_syntax(sp.Add(*(-x if k % 3 else x for k, x in enumerate(names))))
    assert eval(text, {x.name: k for k, x in enumerate(names)}) == sum(-k if k % 3 else k for k in range(3100))


@pytest.mark.parametrize(
    ("matrices", "message"),
    [
        ((sparse.identity(5000), sparse.identity(5000)), "more rows or columns than the limit"),
        ((np.identity(400), np.ones((400, 400))), "K has 160000 entries that are not zero"),
        ((sparse.identity(2), sparse.csr_array([[1, np.nan], [0, 1]])), "K: .*finite"),
        ((np.identity(2), np.array([[1, None], [0, 1]])), "K: .*finite"),
        ((sparse.identity(2), sparse.identity(3)), "K should be 2 by 2"),
    ],
)
def test_matrices_that_are_refused(matrices, message):
    with pytest.raises(helmholtz.InputError, match=message):
        helmholtz.solve(matrices)
