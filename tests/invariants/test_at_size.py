"""Integrals, Hamiltonians and brackets of systems that are too large for one denominator, or for all monomials."""

from itertools import combinations
from random import Random

import pytest
import sympy as sp

import helmholtz
from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.field import Field
from helmholtz.errors import TooLarge
from helmholtz.invariants.logarithmic import darboux_factors
from helmholtz.inverse.supplied import state_of
from helmholtz.reading.problems import read_problem

t = sp.Symbol("t")


def symbols(letter, n):
    return [sp.Symbol(f"{letter}{i}") for i in range(1, n + 1)]


def dotted(q):
    return [sp.Symbol(f"{x}_dot") for x in q]


def vanishes(*expressions):
    """At a random point, to thirty digits."""
    rng = Random(1)
    held = sorted(set().union(*(e.free_symbols for e in expressions)), key=str)
    point = {x: sp.Float(rng.uniform(0.5, 2), 50) for x in held}
    return all(abs(e.xreplace(point)) < 1e-30 for e in expressions)


def are_conserved(integrals, rates):
    return vanishes(*(sp.Add(f.diff(t), *(f.diff(z) * x for z, x in rates.items() if f.has(z))) for f in integrals))


def newton(q, forces):
    """The equations, and the rates of the state."""
    equations = [f"{x}'' = {f}".replace("_dot", "'") for x, f in zip(q, forces)]
    return equations, dict(zip([*q, *dotted(q)], [*dotted(q), *forces]))


def first_order(rates):
    return [f"{z}' = {x}" for z, x in rates.items()]


def bodies(n):
    places, m = list(zip(*(symbols(c, n) for c in "xyz"))), symbols("m", n)
    pairs = combinations(zip(m, places), 2)
    potential = -sum(a * b / sp.sqrt(sum((i - j) ** 2 for i, j in zip(r, s))) for (a, r), (b, s) in pairs)
    return [x for r in places for x in r], [mass for mass in m for _ in "xyz"], potential


def volterra(n, is_periodic=False):
    u = symbols("u", n)
    around = [u[-1], *u, u[0]] if is_periodic else [0, *u, 0]
    return {x: x * (around[i + 2] - around[i]) for i, x in enumerate(u)}


def test_a_long_sum_is_an_element():
    x = symbols("x", 12)
    poles = sum(1 / (a - b) for a, b in combinations(x, 2))
    field = Field(x, [poles])
    f = read_apart(field, poles)
    assert len(f.parts) == 66
    assert vanishes((f * field(x[0]) + 1).diff(x[0]).expr() - (poles * x[0]).diff(x[0]))
    assert f == f * 2 - f and f != f + field(1 / x[0])
    with pytest.raises(TooLarge):
        f.inverse()


def test_parts_that_cancel_in_threes_are_zero():
    x = symbols("x", 7)
    total = sum(1 / ((a - b) * (a - c)) for a in x for b, c in combinations([y for y in x if y != a], 2))
    f = read_apart(Field(x, [total]), total)
    assert len(f.parts) > 1 and not f


def test_four_bodies_have_the_ten_classical_integrals():
    q, m, potential = bodies(4)
    equations, rates = newton(q, [sp.Add(*(-term.diff(x) / mass for term in potential.args)) for x, mass in zip(q, m)])
    answer = helmholtz.integrals(equations, timeout=120)
    assert answer.complete and answer.independent == len(answer.integrals) == 10
    assert [f.has(t) for f in answer.integrals] == [False] * 7 + [True] * 3
    assert are_conserved(answer.integrals, rates)
    assert answer.dimension is None and "polynomials to degree" not in answer.class_
    assert "polynomials of degree 1: too much work" in answer.abandoned
    assert {s.integral for s in answer.symmetries} == set(answer.integrals)


def test_the_hamiltonian_of_four_bodies():
    q, m, potential = bodies(4)
    answer = helmholtz.analyze(lagrangian=sum(a * u**2 for a, u in zip(m, dotted(q))) / 2 - potential, timeout=120)
    kinetic = sum(sp.Symbol(f"p_{x}") ** 2 / (2 * a) for x, a in zip(q, m))
    assert vanishes(answer.hamiltonian - kinetic - potential) and answer.independent == 10


def test_a_ring_with_dashpots_keeps_its_momentum():
    q = symbols("q", 32)
    pull = [(b - a) ** 3 + v - u for a, b, u, v in zip(q, [*q[1:], q[0]], dotted(q), dotted([*q[1:], q[0]]))]
    answer = helmholtz.integrals(newton(q, [pull[i] - pull[i - 1] for i in range(32)])[0], timeout=120)
    assert answer.lagrangian is None
    assert [f.expand() for f in answer.integrals] == [sum(dotted(q)), (t * sum(dotted(q)) - sum(q)).expand()]


def test_calogeros_particles_have_integrals_of_each_degree():
    q = symbols("q", 5)
    equations, rates = newton(q, [sum(2 / (a - b) ** 3 for b in q if b != a) for a in q])
    steady = [f for f in helmholtz.integrals(equations, timeout=120).integrals if not f.has(t)]
    assert len(steady) == 4 and are_conserved(steady, rates)
    assert all(f.diff(dotted(q)[0], k).is_nonzero for k, f in enumerate(steady, 1))


def test_a_candidate_is_tested_without_the_inverse_mass():
    q, n = symbols("a", 6), 6
    u = dotted(q)
    kinetic = sum((n - max(i, j)) * sp.cos(q[i] - q[j]) * u[i] * u[j] for i in range(n) for j in range(n)) / 2
    potential = -sum((n - i) * sp.cos(x) for i, x in enumerate(q))
    for candidate, is_valid in (kinetic + potential, True), (kinetic - potential, False):
        answer = helmholtz.integrals(lagrangian=kinetic - potential, candidate={"integral": candidate}, timeout=120)
        assert answer.valid is is_valid


def test_point_vortices():
    x, y, g = (symbols(c, 5) for c in "xyG")
    squares = {(i, j): (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2 for i in range(5) for j in range(5) if i != j}
    rates = {x[k]: sum(g[j] * (y[j] - y[i]) / r for (i, j), r in squares.items() if i == k) for k in range(5)}
    rates |= {y[k]: sum(g[j] * (x[i] - x[j]) / r for (i, j), r in squares.items() if i == k) for k in range(5)}
    answer = helmholtz.integrals(first_order(rates), timeout=120)
    assert answer.independent == 4 and are_conserved(answer.integrals, rates)
    assert vanishes(answer.integrals[2] - sum(c * (a**2 + b**2) for c, a, b in zip(g, x, y)))


def test_the_bracket_of_a_volterra_lattice_is_log_canonical():
    u = list(rates := volterra(16, is_periodic=True))
    structure = helmholtz.hamiltonize(first_order(rates), timeout=120).structure
    assert structure.hamiltonian == sum(u)
    assert structure.bracket["u1,u2"] == u[0] * u[1] and len(structure.bracket) == 16
    assert set(structure.casimirs) == {sp.prod(u[::2]), sp.prod(u[1::2])}


def test_a_volterra_lattice_stays_of_first_order():
    u = list(rates := volterra(10))
    lagrangian = helmholtz.solve(first_order(rates), timeout=120).lagrangians[0]
    momenta = [lagrangian.diff(v) for v in dotted(u)]
    left = (sum(p.diff(z) * rate for z, rate in rates.items()) - lagrangian.diff(x) for p, x in zip(momenta, u))
    assert vanishes(*(e.xreplace(dict(zip(dotted(u), rates.values()))) for e in left))
    curl = sp.Matrix(momenta).jacobian(u).subs(dict.fromkeys(u, 1))
    assert (curl - curl.T).det() != 0


def test_no_sine_along_a_chain_of_rotors_is_tried_under_a_logarithm():
    """A rotor passes through every angle, so none of them vanishes on an invariant set."""
    ring = [f"q{i}'' = sin(q{(i + 1) % 21} - q{i}) - sin(q{i} - q{(i - 1) % 21})" for i in range(21)]
    assert list(darboux_factors(state_of(read_problem(ring)))) == [[]]
