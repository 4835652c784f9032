import itertools

import pytest
import sympy as sp

import helmholtz
from helmholtz.invariants.poisson import PoissonAlgebra
from helmholtz.inverse.supplied import state_of
from helmholtz.reading.problems import read_problem


@pytest.mark.parametrize(
    "lagrangian",
    [
        "m*(x'^2 + y'^2)/2 + k/sqrt(x^2 + y^2)",
        "(x'^2 + y'^2)/2 + I_1*x*y'",  # a name that is ours too
        "(x'^2 + y'^2)/2 - (x^2 + 4*y^2)/2",
    ],
)
def test_momenta_and_brackets_agree_with_sympy(lagrangian):
    answer = helmholtz.integrals(lagrangian=lagrangian)
    q, p, u = sp.symbols("x y"), sp.symbols("p_x p_y"), sp.symbols("x_dot y_dot")
    momenta = {p_k: answer.lagrangian.diff(u_k) for p_k, u_k in zip(p, u)}
    named = dict(zip(sp.symbols(answer.names), answer.in_momenta))
    assert named.keys().isdisjoint(answer.lagrangian.free_symbols) and answer.algebra
    for f, g in zip(answer.integrals, answer.in_momenta, strict=True):
        assert not g.has(*u) and sp.simplify(g.subs(momenta) - f) == 0
    for (a, f), (b, g) in itertools.combinations(enumerate(answer.in_momenta, 1), 2):
        bracket = sum(f.diff(x) * g.diff(y) - f.diff(y) * g.diff(x) for x, y in zip(q, p))
        assert sp.simplify(answer.algebra.get(f"{a},{b}", sp.S.Zero).subs(named) - bracket) == 0


def test_momenta_are_shown_where_they_are_shorter():
    assert "p_ph" in str(helmholtz.integrals(lagrangian="r'^2/(1 + r^2) + r^2*(1 + r)*ph'^2"))
    assert "p_x" not in str(helmholtz.integrals("m*x'' = -k*x"))


def test_no_integral_is_written_twice():
    answer = helmholtz.integrals(["x'' = y'", "y'' = -x'"])
    unlisted = [s for s in answer.symmetries if s.integral not in (None, *answer.integrals)]
    assert all(s.in_integrals is not None or "t" in map(str, s.integral.free_symbols) for s in unlisted)


@pytest.mark.parametrize("p", ["pph", "p_ph"])
def test_a_hamiltonian_is_answered_in_its_own_momenta(p):
    answer = helmholtz.integrals(f"H = pr^2/2 + {p}^2/(2*r^2) + r^3")
    r, radial, angular = sp.symbols(f"r pr {p}")
    assert answer.system.coordinates == sp.symbols("r ph") and not answer.system.parameters
    assert sp.expand(answer.in_momenta[1] - radial**2 / 2 - angular**2 / (2 * r**2) - r**3) == 0
    assert f"I_1 = {p}\n" in str(answer)


def test_momenta_leave_no_assumption_behind():
    answer = helmholtz.integrals("x'' + x' + x = 0")
    needed = [*answer.assumptions, *(a for s in answer.symmetries for a in s.assumptions)]
    assert answer.in_momenta and not any(a.has(sp.Symbol("p_x"), sp.exp) for a in needed)


def test_a_hamiltonian_of_higher_degree_keeps_its_momenta():
    q1, q2, p1, p2 = sp.symbols("q1 q2 p1 p2")
    answer = helmholtz.integrals("H = p1^4 + p2^4 + (q1 - q2)^2")  # in the velocities it has a branch for each sign
    assert [sp.expand(f) for f in answer.integrals] == [p1 + p2, sp.expand(p1**4 + p2**4 + (q1 - q2) ** 2)]
    assert answer.integrable and not answer.where and "in the momenta" in " ".join(str(answer).split())


def test_its_brackets_are_the_canonical_ones():
    q, p = sp.symbols("q1 q2"), sp.symbols("p1 p2")
    answer = helmholtz.integrals("H = sqrt(1 + p1^2 + p2^2)")
    named = dict(zip(sp.symbols(answer.names), answer.integrals))
    assert answer.independent == 3 and answer.algebra
    for (a, f), (b, g) in itertools.combinations(enumerate(answer.integrals, 1), 2):
        bracket = sum(f.diff(x) * g.diff(y) - f.diff(y) * g.diff(x) for x, y in zip(q, p))
        assert sp.simplify(bracket - answer.algebra.get(f"{a},{b}", sp.S.Zero).subs(named)) == 0


def test_integrals_must_be_independent_on_every_side_to_make_it_integrable():
    state = state_of(read_problem(lagrangian="(x'^2 + y'^2)/2"))
    u, v = sp.symbols("x_dot y_dot")

    def is_integrable(*integrals):
        return PoissonAlgebra(state, state.system.lagrangian, list(map(state.field, integrals))).is_integrable()

    assert is_integrable(u, v * abs(v)) and not is_integrable(u, v + abs(v))


def test_a_relation_between_arctangents_does_not_make_it_integrable():
    state = state_of(read_problem(lagrangian="(x'^2 + y'^2)/2"))
    u, v = sp.symbols("x_dot y_dot")
    constant = sp.atan(u) + sp.atan(v) - sp.atan((u + v) / (1 - u * v))  # 0, pi or -pi
    for factor, expected in (constant**2 * (constant**2 - sp.pi**2), False), (constant + 1, True):
        integrals = [state.field(u), state.field(u + v * factor)]
        assert PoissonAlgebra(state, state.system.lagrangian, integrals).is_integrable() is expected
