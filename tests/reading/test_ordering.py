"""Equation k belongs to coordinate k, whatever the names and the order of the terms are."""

from itertools import permutations

import pytest
import sympy as sp

import helmholtz
from helmholtz.reading.problems import read_problem
from helmholtz.reading.sympy_models import from_sympy

t, a, b, c, g, k, m = sp.symbols("t a b c g k m")
NAMES = [("q1", "q2", "q3"), ("q2", "q10", "q1"), ("phi", "delta", "psi"), ("z", "y", "x")]


def pendulum(x, y):
    coupling = m * a * b * sp.cos(x - y)
    turning = m * a * b * sp.sin(x - y)
    forces = [turning * y.diff(t) ** 2 + (m + k) * g * a * sp.sin(x), m * g * b * sp.sin(y) - turning * x.diff(t) ** 2]
    return [[(m + k) * a**2, coupling], [coupling, m * b**2]], forces


def cart(x, y):
    """The second equation is divided by m*a."""
    forces = [-m * a * y.diff(t) ** 2 * sp.sin(y), g * sp.sin(y)]
    return [[m + k, m * a * sp.cos(y)], [sp.cos(y), a]], forces


SYSTEMS = {
    "double pendulum": pendulum,
    "cart and pole": cart,
    "constants": lambda x, y: ([[a, c], [c, b]], [k * x, g * y]),
    "constants and no forces": lambda x, y: ([[a, 2 * c], [2 * c, b]], [0, 0]),
    "bicycle": lambda x, y: ([[80.8, 2.3], [2.3, 0.3]], [-80 * x + 76 * y + 33 * y.diff(t), -2.6 * x + 2.7 * y]),
    "equal masses": lambda x, y: ([[2, 1], [1, 2]], [x * y, x**2 / 2]),
    "equal constant masses": lambda x, y: ([[m, c], [c, m]], [a * x, b * y]),
    "divided through": lambda x, y: ([[1, sp.S.Half], [1, 1]], [x, y]),
    "divided through, with constants": lambda x, y: ([[1, a], [b, 1]], [x, y]),
    "indefinite": lambda x, y: ([[1, 2], [2, 1]], [x, 3 * y]),
    "triangular": lambda x, y: ([[1, 0], [1, 1]], [x, y]),
    "roots and functions": lambda x, y: ([[a, c], [c, b]], [sp.sqrt(x - 5), sp.Function("F")(y)]),
    "three": lambda x, y, z: ([[a, k, g], [k, b, m], [g, m, c]], [x, y - z, z]),
    "three, rescaled": lambda x, y, z: ([[3, 2, 1], [-4, -4, -2], [m, m, m]], [x, -2 * y, m * z]),
}


def system(name, names):
    q = [sp.Function(x)(t) for x in names[: SYSTEMS[name].__code__.co_argcount]]
    mass, forces = SYSTEMS[name](*q)
    return sp.Matrix(q), sp.Matrix(mass), sp.Matrix(forces)


@pytest.mark.parametrize("name", SYSTEMS)
def test_sympy_equations_give_their_order_under_any_names(name):
    for names in NAMES:
        q, mass, forces = system(name, names)
        for source in sp.Eq(mass * q.diff(t, 2), -forces), mass * q.diff(t, 2) + forces:
            assert [x.name for x in from_sympy(source)[0].coordinates] == [x.name for x in q]


@pytest.mark.parametrize("name", SYSTEMS)
def test_text_gives_its_order_whichever_term_comes_first(name):
    q, mass, forces = system(name, NAMES[2])
    for order in permutations(range(len(q))):
        rows = [" + ".join(f"({mass[i, j]})*{q[j].name}''" for j in order if mass[i, j]) for i in range(len(q))]
        equations = [f"{row} + {force} = 0" for row, force in zip(rows, forces)]
        assert [x.name for x in read_problem(equations).coordinates] == [x.name for x in q]


def test_a_long_chain_and_first_order_equations_give_theirs():
    q = sp.Matrix([sp.Function(x)(t) for x in "hbfdaceu"])
    for mass in (
        sp.Matrix(8, 8, lambda i, j: 8 - max(i, j)),
        sp.Matrix(8, 8, lambda i, j: sp.Symbol(f"m{min(i, j)}{max(i, j)}")),
    ):
        for order in 1, 2:
            assert [x.name for x in from_sympy(mass * q.diff(t, order) + q)[0].coordinates] == list("hbfdaceu")


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("listed", [None, [1, 0]])
def test_the_mass_matrix_is_kept_under_any_names(names, listed):
    q, mass, forces = system("constants", names)
    answer = helmholtz.solve(sp.Eq(mass * q.diff(t, 2), -forces), coordinates=listed and [q[j] for j in listed])
    energies = (q.diff(t).T * mass * q.diff(t) - q.T * forces)[0] / 2
    assert answer.as_written and sp.expand(answer.lagrangians[0] - energies) == 0


@pytest.mark.parametrize("equations", [["y'' = -x", "x'' + y'' = -2*y"], ["x'' + y'' = -2*y", "y'' = -x"]])
def test_euler_lagrange_equations_are_known_without_a_diagonal(equations):
    assert helmholtz.solve(equations).as_written  # of x'*y' + y'^2/2 - x^2/2 - y^2


def test_where_nothing_tells_text_keeps_its_order_and_sympy_counts():
    assert str(read_problem(lagrangian="b'^2 + a'^2").coordinates) == "(b, a)"
    u, v, w = (sp.Function(x)(t).diff(t) for x in ("q1", "q2", "q10"))
    assert str(from_sympy(None, lagrangian=(a + b) * u**2 + v**2 + m * w**2)[0].coordinates) == "(q1, q2, q10)"


@pytest.mark.parametrize(
    "equations",
    [
        ["{x}'' = 1/({x} - {y})", "{y}'' = -1/({x} - {y})"],  # which side of the pole
        ["{x}'' = -{a}*({x} - {y})/{b}", "{y}'' = {a}*({x} - {y})/{c}"],  # the sign of the second
    ],
)
def test_what_is_arbitrary_in_an_answer_does_not_follow_the_names(equations):
    answers = []
    for names in "x y a b c", "w phi s n k":
        new = dict(zip("xyabc", names.split()))
        back = {sp.Symbol(name + end): sp.Symbol(old + end) for old, name in new.items() for end in ("", "_dot")}
        answer = helmholtz.solve([e.format(**new) for e in equations])
        answers.append([sp.expand(e.xreplace(back)) for e in answer.lagrangians[:2]])
    assert answers[0] == answers[1]


def test_sympy_constants_are_in_an_order_that_no_name_decides():
    x = sp.Function("x")(t)
    orders = []
    for names in permutations((a, b, c)):
        problem = from_sympy(names[0] * x.diff(t, 2) + (names[1] - names[2]) * x)[0]
        orders.append([names.index(p) for p in problem.parameters])
    assert all(order == orders[0] for order in orders)
