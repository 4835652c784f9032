"""Systems that are left as typed. Each Lagrangian is checked numerically, or against the one it was made from."""

import pytest
import sympy as sp
from numerically import reproduces
from sympy.physics.mechanics.models import n_link_pendulum_on_cart

import helmholtz
from helmholtz.algebra.field import Field
from helmholtz.geometry import flow
from helmholtz.inverse.obstructions import hierarchy
from helmholtz.inverse.obstructions.decide import decide_free
from helmholtz.inverse.question import Question
from helmholtz.reading.problems import read_problem


def pendulum(n, extra=lambda i: "0"):
    def row(i):
        terms = (f"m{max(i, j)}*(cos(q{i} - q{j})*q{j}'' + sin(q{i} - q{j})*q{j}'^2)" for j in range(1, n + 1))
        return f"{' + '.join(terms)} + m{i}*g*sin(q{i})"

    return [f"(1 + q{i}^2)*({row(i)} - ({extra(i)})) = 0" for i in range(1, n + 1)]


def bodies(n, extra=lambda c, i: "0"):
    def pull(c, i, j):
        return f"m{j}*({c}{j} - {c}{i})/((x{i} - x{j})^2 + (y{i} - y{j})^2)^(3/2)"

    every = range(1, n + 1)
    return [
        f"{c}{i}'' = {' + '.join(pull(c, i, j) for j in every if j != i)} + {extra(c, i)}" for i in every for c in "xy"
    ]


def chain(n, right=True):
    q = ["0", *(f"q{i}" for i in range(1, n + 1)), "0"]
    springs = [f"({b} - {a} + ({b} - {a})^3)" for a, b in zip(q, q[1:])]  # noqa: RUF007
    return [f"{q[i + 1]}'' = {springs[i + 1] if right else 0} - {springs[i]}" for i in range(n)]


@pytest.mark.parametrize(
    "equations",
    [
        pendulum(4),
        bodies(3),
        bodies(3, lambda c, i: f"-k*{c}{i}'"),
        bodies(3, lambda c, i: f"B*y{i}'/m{i}" if c == "x" else f"-B*x{i}'/m{i}"),
    ],
    ids=["rows scaled", "solved", "damped", "magnetic"],
)
def test_a_lagrangian_is_found_and_accepted_as_a_candidate(equations):
    answer = helmholtz.solve(equations)
    assert answer.complete and answer.as_written is False
    assert reproduces(helmholtz.load(equations), answer.lagrangians[0])
    assert helmholtz.verify(equations, lagrangian=answer.lagrangians[0]).valid
    x = answer.system.coordinates[0]
    assert helmholtz.verify(equations, lagrangian=answer.lagrangians[0] + x**2).residuals == {x.name: -2 * x}


def test_unequal_friction_needs_a_dissipation_function():
    equations = pendulum(4, lambda i: f"-c{i}*q{i}'")
    assert helmholtz.decide(equations).verdict == "not-variational"
    answer = helmholtz.solve(equations, dissipative=True)
    assert answer.dissipation.expand() == sum(
        -sp.Symbol(f"c{i}") * sp.Symbol(f"q{i}_dot") ** 2 / 2 for i in range(1, 5)
    )
    assert reproduces(helmholtz.load(equations), answer.lagrangians[0], answer.dissipation)
    assert not answer.system.accelerations and len(answer.system.unsolved) == 4


def test_a_long_chain_is_counted_and_written_spring_by_spring():
    answer, (q7, q8) = helmholtz.solve(chain(40)), sp.symbols("q7 q8")
    assert answer.freedom == {"constants": 1}
    assert -((q8 - q7) ** 4) / 4 in answer.lagrangians[0].args
    assert helmholtz.decide(chain(40, right=False)).verdict == "not-variational"


@pytest.mark.parametrize("option", ["positive", "sparse", "cross_check"])
def test_later_steps_keep_the_terms_that_stand_apart(option):
    answer = helmholtz.solve(bodies(3), **{option: True})
    assert answer.lagrangians == helmholtz.solve(bodies(3)).lagrangians
    assert "failed" not in {check.status for check in answer.cross_checks}


def test_multipliers_of_a_long_chain():
    assert len(helmholtz.multipliers(chain(31), degree=0)) == 1


def test_a_model_from_sympy():
    answer = helmholtz.solve(n_link_pendulum_on_cart(4, cart_force=False))
    assert answer.as_written and answer.lagrangians


@pytest.mark.parametrize(
    "equations", [pendulum(2), pendulum(3, lambda i: f"-q{i}'*{i}"), chain(5), chain(5, right=False)]
)
def test_the_implicit_series_and_the_krylov_basis_give_the_ranks_of_the_plain_ones(equations, monkeypatch):
    def ranks():
        decision = decide_free(Question.of(read_problem(equations)), effort=20)
        return decision.exists, decision.freedom, decision.certificate["hierarchy"]

    plain = ranks()
    monkeypatch.setattr(flow, "SHORT", 0)
    monkeypatch.setattr(hierarchy, "DENSE", 0)
    assert ranks() == plain


def test_pieces_that_cancel_only_together_are_zero():
    x, y = sp.symbols("x y")
    pieces = Field([x, y]).pieces(1 / (x * y) - 1 / (x * (x + y)) - 1 / (y * (x + y)))
    assert len(pieces.terms) == 3 and pieces.is_zero() and not pieces.diff(x).map(lambda term: term * 2).total()


LONG = "(1 + x + a + b + c + d)^8"


def test_a_long_driven_equation_has_no_autonomous_lagrangian():
    assert helmholtz.decide(f"x'' = cos(t) + {LONG}", autonomous=True).verdict == "not-variational"


def test_one_long_equation_is_solved_and_not_called_unique():
    answer = helmholtz.solve(f"x'' = {LONG}")
    assert answer.lagrangians and not answer.stopped
    driven = helmholtz.decide(f"x'' = erf(t) + {LONG.replace('x', 't')}", variables="t, x'")
    assert driven.freedom != {"constants": 1}
