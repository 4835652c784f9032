"""The solutions in a space of trial functions, against SymPy's dense null space of the same equations."""

from itertools import product
from random import Random

import numpy as np
import pytest
import sympy as sp
from flint import fmpq
from sympy.polys.matrices import DomainMatrix

from helmholtz.algebra.field import Field
from helmholtz.algebra.modular import ModularPoint
from helmholtz.algebra.sparse import blocks, reconstruct
from helmholtz.errors import Undecided
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Linear, LinearPDE, Unknown

x, y, a, b = sp.symbols("x y a b")
f, g = (sp.Function(name)(x, y) for name in "fg")
PRIME = 2**49 - 81


def posed(equations):
    """Each is an expression in f and g."""
    field = Field([x, y], [a, b])
    unknowns = {u: Unknown(u.name, (x, y)) for u in (f, g) if any(e.has(u) for e in equations)}

    def linear(equation):
        jets = {u: sp.Dummy() for u in (*equation.atoms(sp.Derivative), *unknowns)}
        plain = equation.xreplace(jets)
        total = Linear.of(field, field(plain.subs(dict.fromkeys(jets.values(), 0))))
        for jet, name in jets.items():
            term = Linear.of(field, unknowns[jet.expr if jet.is_Derivative else jet])
            for variable in jet.variables if jet.is_Derivative else ():
                term = term.diff(variable)
            total += term * field(plain.diff(name))
        return total

    return LinearPDE.of(field, (x, y), map(linear, equations), unknowns=unknowns.values()), list(unknowns)


def space(pde, degree, functions=(x, y), poles=()):
    generators = trials.generators_in(map(pde.field, functions), (x, y))
    seeds = [{u: pde.field.one} for u in pde.unknowns if u.variables]
    return trials.polynomials(pde, seeds, generators, degree, list(map(pde.field.generator, poles)))


def written(pde, solution):
    return [solution.get(u, pde.field.zero).expr() for u in pde.unknowns if u.variables]


def coefficients(vectors):
    """A column for each vector of functions, and a row for each function of x and y in each entry."""
    columns = [
        {(k, m): c for k, e in enumerate(vector) for m, c in sp.expand(e).as_coefficients_dict(x, y).items()}
        for vector in vectors
    ]
    rows = list({row: None for column in columns for row in column})
    dense = sp.Matrix(len(rows), len(columns), lambda i, j: columns[j].get(rows[i], 0))
    return DomainMatrix.from_Matrix(dense, extension=True).to_field()


def assert_complete(equations, functions, found):
    """The vectors are a basis of the null space, among these functions in the place of each unknown."""
    size = len(found[0])
    units = [[m * int(j == k) for j in range(size)] for k in range(size) for m in functions]

    def residuals(vector):
        return [e.subs(dict(zip((f, g), vector))).doit() for e in equations]

    null = coefficients(list(map(residuals, units))).nullspace().to_Matrix() * sp.Matrix(units)
    assert all(sp.expand(r) == 0 for vector in found for r in residuals(vector))
    assert len(found) == null.rows == coefficients(found).rank() == coefficients([*found, *null.tolist()]).rank()


def monomials(degree):
    return [x**i * y**j for i, j in product(range(degree + 1), repeat=2) if i + j <= degree]


def solved(equations, degree, **trial_space):
    pde, _ = posed(equations)
    return [written(pde, solution) for solution in ansatz.solve(pde, space(pde, degree, **trial_space))]


def drawn(rng, constants):
    """One equation in two unknowns, or two of which one is of high order: both kinds have solutions."""

    def side(jets):
        return sum(rng.choice(constants) * rng.choice(monomials(1)) * jet for jet in rng.sample(jets, 2))

    first = side([f, f.diff(x), f.diff(y), f.diff(x, y)]) + side([g.diff(x), g.diff(y), g.diff(y, 2), g.diff(x, 2)])
    return [first, side([g.diff(x, 3), g.diff(x, y, y), f.diff(y, 3)])][: rng.choice([1, 2])]


CONSTANTS = {
    "small": [1, -1, 2, 3, sp.Rational(-1, 2)],
    "too long to reconstruct": [1, 10**9 + 7, sp.Rational(-(3**20), 7**11)],
    "symbolic": [1, -2, a, b, a - b],
    "algebraic": [1, sp.sqrt(2), -3],
}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", CONSTANTS)
def test_drawn_systems(kind, seed):
    equations = drawn(Random(f"{kind}{seed}"), CONSTANTS[kind])
    assert_complete(equations, monomials(3), solved(equations, 3))


def test_poles_and_denominators():
    equations = [f.diff(x) + a * y / x * f.diff(y) + (2 - a) * f / x]
    functions = [x**i * y**j for i in range(-3, 4) for j in range(4 - abs(i))]
    assert_complete(equations, functions, found := solved(equations, 3, poles=[x]))
    assert found[0][0] / (y / x**2) == 1


def test_exponentials_of_both_signs():
    equations = [f.diff(x, 2) - f, f.diff(y, 2)]
    functions = [sp.exp(i * x) * m for i in range(-2, 3) for m in monomials(2 - abs(i))]
    assert_complete(equations, functions, found := solved(equations, 2, functions=[x, y, sp.exp(x)]))
    assert len(found) == 4


def test_a_sine_and_its_cosine_are_not_independent():
    found = solved([f.diff(x, 3) + 4 * f.diff(x), f.diff(y)], 2, functions=[sp.sin(x)])
    assert len(found) == 3 and sp.simplify(sp.wronskian([u for (u,) in found], x)) != 0


def test_the_lowest_degree_comes_first():
    harmonic = solved([f.diff(x, 2) + f.diff(y, 2)], 12)
    assert [sp.total_degree(u) for (u,) in harmonic] == [0, *sorted([*range(1, 13)] * 2)]


def test_no_solution_and_no_trial_function():
    pde, _ = posed([f.diff(x) - f])
    assert ansatz.solve(pde, space(pde, 4)) == ansatz.solve(pde, []) == []


def test_a_particular_solution():
    equation = f.diff(x) + a * f.diff(y) - x * y
    pde, _ = posed([equation])
    (u,) = written(pde, ansatz.particular(pde, space(pde, 5)))
    assert sp.expand(equation.subs(f, u).doit()) == 0 and sp.total_degree(u, x, y) == 3
    assert ansatz.particular(pde, space(pde, 2)) is None


def test_independence_is_over_the_constants():
    field = Field([x, y], [a, b])
    vectors = [[x, 1], [a * x, a], [x * y, y], [0, 0], [x + b * x * y, 1 + b * y], [sp.sin(x) ** 2, 0]]
    vectors += [[sp.cos(x) ** 2, 0], [1, 0]]
    assert ansatz.independent_places([x, y], [list(map(field, vector)) for vector in vectors]) == [0, 2, 5, 6]


@pytest.fixture
def unlucky(monkeypatch):
    """Makes the first so many points those at which every constant is 1."""

    def arrange(count):
        draw, remaining = ModularPoint.draw, [count]

        def rigged(rng, generators, bits):
            point, remaining[0] = draw(rng, generators, bits), remaining[0] - 1
            point.values |= dict.fromkeys(generators, 1) if remaining[0] >= 0 else {}
            return point

        monkeypatch.setattr(ModularPoint, "draw", rigged)
        return remaining

    return arrange


@pytest.mark.parametrize(
    "equation",
    [x * f.diff(x) - a * y * f.diff(y), f.diff(x) + (a - 1) * f.diff(y)],
    ids=["too many vectors", "too few entries"],
)
def test_an_unlucky_point_is_drawn_again(unlucky, equation):
    remaining = unlucky(1)
    assert_complete([equation], monomials(2), solved([equation], 2))
    assert remaining == [-1]


def test_what_cannot_be_lifted_is_never_returned(unlucky):
    unlucky(100)
    with pytest.raises(Undecided, match="could not be lifted"):
        solved([x * f.diff(x) - a * y * f.diff(y)], 2)
    pde, _ = posed([(a - 1) * f + f.diff(x) - 1, f.diff(y), f.diff(x) - a])
    assert ansatz.particular(pde, space(pde, 1)) is None


def test_a_fraction_that_is_right_only_at_the_point_is_mended(unlucky):
    unlucky(100)
    assert [sp.cancel(u / (a * x - y)).is_number for (u,) in solved([f.diff(x) + a * f.diff(y)], 1)] == [False, True]


def test_reconstruction_gives_short_fractions_and_seldom_any_other():
    rng = Random(0)
    for _ in range(200):
        p, q = rng.randint(-(10**5), 10**5), rng.randint(1, 10**5)
        assert reconstruct(p * pow(q, -1, PRIME) % PRIME, PRIME) == fmpq(p, q)
    assert sum(reconstruct(rng.randrange(PRIME), PRIME) is not None for _ in range(1000)) < 10


@pytest.mark.parametrize("seed", range(5))
def test_blocks_are_the_connected_components(seed):
    from scipy.sparse import coo_array, csgraph

    rng, width = np.random.default_rng(seed), 60
    rows, columns = np.repeat(np.arange(30), 2), rng.integers(0, width, 60)
    matrix = coo_array((np.ones(60), (rows, columns)), shape=(30, width))
    labels = csgraph.connected_components(matrix.T @ matrix)[1][columns]
    expected = {frozenset(np.flatnonzero(labels == label)) for label in labels}
    assert set(map(frozenset, blocks(rows, columns, width))) == expected
