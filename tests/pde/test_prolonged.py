"""Tables from prolongation, against those from plain completion, on families that both can do."""

from dataclasses import replace
from itertools import product
from random import Random

import pytest
import sympy as sp

import helmholtz
from helmholtz.algebra.chains import FunctionSpace
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array
from helmholtz.errors import TooLarge, Undecided
from helmholtz.invariants.special import counts
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question
from helmholtz.inverse.supplied import state_of
from helmholtz.mechanics.members import parameter_space
from helmholtz.pde import bases, completed, prolonged
from helmholtz.pde.echelon import point_on
from helmholtz.pde.strata import EFFORTS, split, table
from helmholtz.pde.system import Linear, LinearPDE, Unknown

a, b, x, y = sp.symbols("a b x y")
WEIGHTS = ["a", "b", "1", "(-2)", "(a + b)", "(a - 1)"]
TERMS = ["x", "y", "x'", "y'", "x*y", "x^2", "y^2", "y*x'", "sin(x)"]


def outcome_at(cases, point):
    case = next(c for c in cases if not any(f.expr().subs(point) for f in c.locus.residual))
    return case.exists, case.freedom


@pytest.mark.parametrize("seed", [2, 3, 5, 7, 8, 10])
def test_the_tables_agree(seed, monkeypatch):
    rng = Random(seed)
    forces = [" + ".join(f"{rng.choice(WEIGHTS)}*{term}" for term in rng.sample(TERMS, 2)) for _ in "xy"]
    problem = helmholtz.load([f"x'' = a*y + {forces[0]}", f"y'' = b*x + {forces[1]}"], unknowns="a,b")
    posed = formulate(Question.of(problem))
    family = completed.Completed(parameter_space(problem, posed.field), posed.pde, consequences=posed.consequences)
    *_, plain = map(table, split(family, EFFORTS[:1]))
    monkeypatch.setattr(completed, "AT_ONCE", 0)
    monkeypatch.setattr(prolonged, "SHORT_ROW", 0)  # so that most rests on minors
    *_, other = map(table, split(replace(family, swells=True), EFFORTS[:1]))
    points = [{a: i, b: j} for i, j in product(map(sp.S, (-2, -1, "-1/2", 0, "1/2", 1, 2)), repeat=2)]
    assert all(outcome_at(plain, point) == outcome_at(other, point) for point in points)
    assert other[-1].exists is not None and plain[-1].error < other[-1].error < 1e-9


@pytest.mark.parametrize("sign", [1, -1])
def test_a_point_on_one_branch_does_not_speak_for_the_other(sign):
    """f^2 = cos^2 has no factors as a polynomial in the sine. Where f = sign*cos, g = 0; elsewhere g is free."""
    f, cos = sp.Function("f")(x), sp.cos(x)
    field = Field([x, y], [f, cos])
    (both,) = FunctionSpace(field, [sp.Symbol("f")], ["f"]).whole.where([field(f**2 - cos**2)])
    g, h = (Linear.of(field, Unknown(name, (x, y))) for name in "gh")
    equation = g * field(1 + y + y**3) + h * field((f - sign * cos) * (2 + y + y**4))
    pde = LinearPDE.of(field, [x, y], [equation], [array([[g]])])
    with pytest.raises(Undecided):
        bases.prolonged(both, pde, EFFORTS[0])


def test_a_curved_locus_with_a_sine_has_a_point():
    f = sp.Function("f")(x)
    field = Field([x], [f, sp.sin(x)])
    equation = field(f**2 - sp.sin(x) - 2)
    (chain,) = FunctionSpace(field, [sp.Symbol("f")], ["f"]).whole.where([equation])
    assert point_on(chain, [], 0)(equation) == 0


def test_integrals_are_counted_beside_an_unknown_exponent(monkeypatch):
    """With the constants: the energy, and at a = 0 also the momentum and its square."""

    def swells(*_):
        raise TooLarge("too long")

    monkeypatch.setattr(completed, "completed", swells)
    problem = helmholtz.load({"lagrangian": "(x'^2 + y'^2)/2 - exp(x - y) - exp(a*y)"}, unknowns="a")
    state = state_of(problem)
    *_, (cases, _) = counts(parameter_space(problem, state.field), state, [], 2)
    assert [outcome_at(cases, {a: k})[1] for k in (0, 1)] == [{"constants": 4}, {"constants": 2}]
