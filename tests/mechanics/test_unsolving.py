"""Equations that SymPy has solved for their accelerations come back as M x'' = f, and give their Lagrangian."""

from functools import cache

import pytest
import sympy as sp
from brackets_reference import vanishes
from sympy import cos, sin

from helmholtz.geometry.jets import ddot, dot
from helmholtz.questions.asking.ask import Asking
from helmholtz.questions.asking.form import Form
from helmholtz.reading.problems import read_problem
from helmholtz.reading.sympy_models import from_sympy

Q = sp.symbols("a b c e")
U, A = (sp.Matrix([rate(x) for x in Q]) for rate in (dot, ddot))
g, k, torque = sp.symbols("g k torque")


def chain(masses, lengths, angles, start=sp.S.Zero):
    place, lagrangian = sp.Matrix([start, 0]), 0
    for m, length, angle in zip(masses, lengths, angles):
        place += length * sp.Matrix([sin(angle), -cos(angle)])
        lagrangian += m * sum(v**2 for v in place.jacobian(Q) * U) / 2 - m * g * place[1]
    return lagrangian


LAGRANGIANS = {
    "pendulum": chain(sp.symbols("m1:5"), sp.symbols("l1:5"), Q),
    "cart": sp.Symbol("M") * U[0] ** 2 / 2 + chain(sp.symbols("m1:4"), [1, 2, k], Q[1:], Q[0]),
    "numbers": chain([3, 1, 2, 5], [2, 1, 3, sp.Rational(1, 2)], Q) + chain([1], [1], [Q[0]]),
}


@cache
def mass_and_forcing(name):
    momenta = sp.Matrix([LAGRANGIANS[name]]).jacobian(U).T
    return momenta.jacobian(U), sp.Matrix([LAGRANGIANS[name]]).jacobian(Q).T - momenta.jacobian(Q) * U


def read(equations):
    return from_sympy([sp.Eq(left, right, evaluate=False) for left, right in equations])[1].draft.finished()


def asked(verb, problem, **arguments):
    list(asking := Asking(f"helmholtz.questions.{verb}", Form(), problem, arguments))
    return asking.best


def solved(mass, forcing):
    return asked("solve", read(zip(A, mass.LUsolve(forcing))))


def is_multiple(problem, mass, forcing):
    """Of M x'' - f, by one factor."""
    own, found = mass * A - forcing, problem.equations
    return problem.unsolving.error < 1e-50 and vanishes(*(found[0] * x - y * own[0] for x, y in zip(own, found)))


@pytest.mark.parametrize("name", ["pendulum", "cart"])
def test_the_lagrangian_comes_with_the_probability_of_error(name):
    mass, forcing = mass_and_forcing(name)
    result = solved(mass, forcing)
    assert vanishes(result.lagrangians[0] - LAGRANGIANS[name]) and result.as_written is False
    assert any("probability of error below 1e-" in str(x) for x in result.assumptions)


def test_cofactors_beside_the_determinant():
    mass, forcing = mass_and_forcing("numbers")
    mass = mass.applyfunc(sp.expand)
    equations = zip(mass.det(method="laplace") * A, mass.adjugate(method="laplace") * forcing)
    assert is_multiple(read(equations), mass, forcing)


def test_friction_inputs_and_forces_with_poles_and_roots():
    mass, forcing = mass_and_forcing("numbers")
    a, b, c, _ = Q
    forcing += sp.Matrix([torque - k * U[0], -sp.tanh(U[1]), k * c / (1 + c**2), sin(a) / sp.sqrt(3 + cos(b))])
    assert is_multiple(read(zip(A, mass.LUsolve(forcing))), mass, forcing)


def test_definitions_in_state_space_form():
    mass, forcing = mass_and_forcing("numbers")
    speeds = dict(zip(U, sp.symbols("v1:5")))
    steps, rates = sp.cse(list(mass.LUsolve(forcing.xreplace(speeds))), sp.numbered_symbols("s"))
    lines = [f"{name} = {value}" for name, value in steps] + [f"{x}' = {v}" for x, v in zip(Q, speeds.values())]
    problem = read_problem(lines + [f"{v}' = {rate}" for v, rate in zip(speeds.values(), rates)], initial={"v2": 3})
    assert problem.coordinates == Q and problem.initial == {U[1]: 3} and is_multiple(problem, mass, forcing)


def test_a_term_that_no_mass_matrix_explains_is_not_lost():
    mass, forcing = mass_and_forcing("numbers")
    rates = mass.LUsolve(forcing) + sp.Matrix([0, 0, 0, 1 / (2 + cos(Q[0] - Q[1]) ** 2)])
    problem = read(zip(A, rates))
    assert vanishes(*sp.Matrix(problem.equations).xreplace(dict(zip(A, rates))))


def test_floats_that_elimination_has_rounded_are_fitted_and_say_so():
    LAGRANGIANS["floats"] = own = chain([1.237, 0.811, 1.73, 0.907], [0.951, 0.433, 0.719, 0.627], Q)
    mass, forcing = mass_and_forcing("floats")
    mass = mass.applyfunc(sp.expand).xreplace({cos(x) ** 2: 1 - sin(x) ** 2 for x in Q})
    result = solved(mass, forcing)
    ratio = sp.lambdify([*Q, *U, g], result.lagrangians[0] / own)
    assert ratio(*range(1, 10)) == pytest.approx(ratio(*range(11, 2, -1)), rel=1e-7)
    assert str(result).count("Verdict: nearly-variational (approximate)") == 1
    data = result.to_dict()
    assert 0 < data["fitted"] < 1e-7 and data["freedom"] is None and data["certificate"] is None


def test_no_no_rests_on_a_fit_whose_first_mass_is_one():
    loads, lengths = [3.948, 2.811, 1.968, 0.677], [0.913, 0.457, 0.739, 0.621]
    weights = sp.Matrix(4, 4, lambda i, j: loads[max(i, j)] * lengths[i] * lengths[j])
    mass = sp.Matrix(4, 4, lambda i, j: weights[i, j] * cos(Q[i] - Q[j]))
    forcing = -sp.Matrix(4, 4, lambda i, j: weights[i, j] * sin(Q[i] - Q[j])) * U.multiply_elementwise(U)
    forcing -= sp.Matrix([9.81 * w * length * sin(x) for w, length, x in zip(loads, lengths, Q)]) + 0.5 * U
    problem = read(zip(A, mass.LUsolve(forcing)))
    assert problem.misfit
    result = asked("solve", problem)
    assert result.headline() == "unknown (approximate)" and "may rest on the fit" in result.reason
    ratio = result.dissipative_form.dissipation / sum(u**2 for u in U)
    assert float(sp.cancel(ratio)) == pytest.approx(-0.25 / float(weights[0, 0]))
    assert asked("verify", problem, lagrangian=U.dot(U), dissipation=None).headline() == "unknown (approximate)"
