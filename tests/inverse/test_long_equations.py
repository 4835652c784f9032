"""Long equations: many pairs, long angles and shared parts. Lagrangians are compared with those of the textbook."""

from itertools import combinations
from random import Random

import pytest
import sympy as sp

import helmholtz
from helmholtz.algebra import shapes
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.modular import require_point
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError, TooLarge
from helmholtz.pde.quadrature import potential
from helmholtz.reading.problems import read_problem

x, y, z = (sp.symbols(f"{c}:24") for c in "xyz")
m = sp.symbols("m:24")


def square(i, j):
    return (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2 + (z[i] - z[j]) ** 2


def wide(*expressions):
    field = Field([*x, *y, *z], expressions)
    assert len(field.ring.generators) > shapes.WIDE
    return field


def values(*expressions):
    symbols = sorted(sp.Tuple(*expressions).free_symbols, key=str)
    point = {s: Random(s.name).uniform(0.5, 2) for s in symbols}
    return [float(e.xreplace(point)) for e in expressions]


def test_terms_of_one_shape_get_their_own_names_and_numbers():
    terms = [
        *(c * m[i] * m[j] / sp.sqrt(square(i, j)) for c, (i, j) in zip((1, -3, 5), combinations(range(3), 2))),
        *(k * (m[i] + m[i + 1]) * sp.sin(x[i] - x[j]) for k, i, j in [(1, 0, 1), (2, 10, 2), (1, 9, 10)]),
        m[0] * m[1] / sp.sqrt(square(0, 1) + 1),
    ]
    field = wide(*terms)
    written = [tidy(field(term)) for term in terms]
    assert values(*written) == pytest.approx(values(*terms))
    assert all(sp.count_ops(form) <= sp.count_ops(term) + 1 for form, term in zip(written, terms))


def test_a_potential_of_the_same_shape_may_hold_a_new_logarithm():
    energies = [k * m[i] * sp.log((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2) for k, i, j in [(1, 0, 1), (-2, 2, 5)]]
    field = wide(*m)
    for energy in energies:
        q = sorted(energy.free_symbols - set(m), key=str)
        found = potential({s: field(energy.diff(s)) for s in q}).expr()
        assert values(*(found.diff(s) for s in q)) == pytest.approx(values(*(energy.diff(s) for s in q)))


def test_far_powers_of_a_distance_stay_apart_and_still_cancel():
    f = square(0, 1)
    field = wide(f)
    apart = field.pieces(1 / f**6 - 1 / f**3)
    assert sorted(len(term.numerator) for term in apart.terms) == [1, 1]
    assert not apart.is_zero()
    assert (apart - field(sp.expand(1 - f**3) / f**6)).is_zero()


def test_lengths_and_logarithms_stay_apart_as_their_forces_do():
    terms = [*((sp.sqrt(square(0, j)) - 1) ** 2 for j in range(1, 12)), *(sp.log(square(0, j)) for j in range(12, 24))]
    force = wide(*terms).pieces(sum(terms)).diff(x[0])
    assert max(term.size for term in force.terms) < 100
    assert values(sum(term.expr() for term in force.terms)) == pytest.approx(values(sum(terms).diff(x[0])))


def test_lennard_jones_pairs():
    bodies = range(7)

    def pull(c, i, j):
        return f"6*({c[i] - c[j]})*(2*s^2/({square(i, j)})^7 - s/({square(i, j)})^4)"

    equations = [f"{c[i]}'' = {' + '.join(pull(c, i, j) for j in bodies if j != i)}" for i in bodies for c in (x, y, z)]
    s, speeds = sp.Symbol("s"), [sp.Symbol(f"{c[i]}_dot") for i in bodies for c in (x, y, z)]
    energy = sum(s**2 / square(*pair) ** 6 - s / square(*pair) ** 3 for pair in combinations(bodies, 2))
    found = helmholtz.solve(equations, timeout=300).lagrangians[0]
    assert values(found) == pytest.approx(values(sum(u**2 for u in speeds) / 2 - energy))
    assert sp.count_ops(found) < 1.2 * sp.count_ops(energy) + 60


def test_exponentials_of_many_distances_are_independent_unless_they_are_not():
    screened = [sp.exp(-sp.sqrt(square(0, j))) for j in range(1, 24)]
    field = wide(*screened)
    assert not doubts(map(field, screened))
    related = [sp.exp(1 / (x[0] * (x[0] + 1))), sp.exp(1 / x[0]), sp.exp(1 / (x[0] + 1)), sp.exp(y[0])]
    assert doubts(map(field, [*screened, *related]))


def test_no_point_is_sought_for_too_many_roots():
    roots = [sp.sqrt(square(j, 23)) for j in range(20)]
    field = wide(*roots)
    require_point(field(root).generators[0] for root in roots[:8])
    with pytest.raises(TooLarge):
        require_point(field(root).generators[0] for root in roots)


def test_long_angles_stay_whole_and_keep_their_identities():
    directions = [sum(x[: k + 1]) for k in range(12)]
    field = Field(x, [sp.sin(a) for a in directions])
    assert field(sp.sin(directions[-1])).size == 1
    for angle in (x[3], x[5] + x[6] - 2 * x[0] + m[0], directions[7] / 2):
        element = field(sp.cos(angle))
        assert element**2 + field(sp.sin(angle)) ** 2 == 1
        assert values(element.expr(), element.diff(x[0]).expr()) == pytest.approx(
            values(sp.cos(angle), sp.cos(angle).diff(x[0]))
        )


def test_a_pendulum_in_relative_angles_is_written_in_sums_of_angles():
    n, links = 5, range(5)
    q, u, a = (sp.symbols([f"q{i}{suffix}" for i in links]) for suffix in ("", "_dot", "_ddot"))
    angle, rate, gain = ([sum(own[: i + 1]) for i in links] for own in (q, u, a))

    def torque(i):
        pulls = (sp.cos(angle[i] - angle[j]) * gain[j] + sp.sin(angle[i] - angle[j]) * rate[j] ** 2 for j in links)
        return sum((n - max(i, j)) * pull for j, pull in zip(links, pulls)) + (n - i) * sp.sin(angle[i])

    found = helmholtz.solve([str(sum(map(torque, links[k:]))) for k in links], timeout=300).lagrangians[0]
    kinetic = sum((n - max(i, j)) * sp.cos(angle[i] - angle[j]) * rate[i] * rate[j] for i in links for j in links)
    assert values(found) == pytest.approx(values(kinetic / 2 + sum((n - i) * sp.cos(angle[i]) for i in links)))
    assert not found.has(sp.sin)


def test_common_subexpressions_are_read_once_and_limited_as_written_out():
    def doubling(levels):
        return ["x'' = a0", *(f"a{k} = a{k + 1}*x + 1/(x + a{k + 1})" for k in range(levels)), f"a{levels} = sin(x)"]

    value = 0.3
    for _ in range(10):
        value = value * float(sp.asin(0.3)) + 1 / (float(sp.asin(0.3)) + value)
    (equation,) = read_problem(doubling(10)).equations
    assert float(equation.xreplace({sp.Symbol("x"): sp.asin(0.3), sp.Symbol("x_ddot"): 0})) == pytest.approx(-value)
    with pytest.raises(InputError, match="limit"):
        read_problem(doubling(22))
