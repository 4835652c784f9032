"""Counts of polynomial integrals, against dimensions from representation theory and from the literature."""

import math
import random

import pytest
import sympy as sp

import helmholtz
from helmholtz.invariants import counting
from helmholtz.invariants.census import Census
from helmholtz.inverse.supplied import state_of
from helmholtz.pde.decide import decide

SPHERE = "(th'^2 + sin(th)^2*ph'^2)/2"
SCHWARZSCHILD = "r'^2/(1 - 2*M/r) + r^2*(th'^2 + sin(th)^2*ph'^2) - (1 - 2*M/r)*T'^2"


def state(*equations, **keys):
    return state_of(helmholtz.load(list(equations) or None, **keys))


def dimensions(motion, degree, variables=None):
    """With nothing listed, so that the jets alone answer."""
    return Census(motion, 0, degree, variables and sp.symbols(variables, seq=True)).count([]).dimensions


def cumulated(counts):
    return tuple(sum(counts[: k + 1]) for k in range(len(counts)))


def test_on_the_sphere_they_are_the_polynomials_in_the_angular_momentum():
    assert dimensions(state(lagrangian=SPHERE), 6) == cumulated([math.comb(k + 2, 2) for k in range(1, 7)])


def test_flat_space_in_any_coordinates_has_the_most():
    cylindrical = state(lagrangian="r'^2 + r^2*ph'^2 + z'^2")
    assert dimensions(cylindrical, 3) == cumulated([6, 20, 50])


@pytest.mark.parametrize(
    ("lagrangian", "expected"),
    [
        ("(x'^2 + y'^2)/2 - x^2*y - y^3/3", (0, 2, 2, 5)),  # Henon-Heiles: separable
        ("(x'^2 + y'^2)/2 - x^2*y - 16*y^3/3", (0, 1, 1, 3)),  # with a quartic integral
        ("(x'^2 + y'^2)/2 - x^2*y - 5*y^3", (0, 1, 1, 2)),
        ("(x'^2 + y'^2)/2 - (x^2 + 9*y^2)/2", (0, 2, 3, 7)),  # 1:3, with one cubic and one quartic
        ("(x'^2 + y'^2)/2 + x*y'", (3, 9, 19, 34)),  # Landau: polynomials in three linear ones
    ],
)
def test_potentials(lagrangian, expected):
    assert dimensions(state(lagrangian=lagrangian), 4) == expected


def test_hidden_coordinates_leave_the_invariants_of_their_shifts():
    assert dimensions(state(lagrangian=SCHWARZSCHILD), 2, "r th") == (2, 2 + 3 + 2)


def test_quasi_velocities_and_constraints():
    polar = state(coordinates="r, ph", velocities="u, w", kinematics=["r' = u", "ph' = w/r"], lagrangian="u^2 + w^2")
    assert dimensions(polar, 2) == (3, 9)
    assert dimensions(state("x'' = -x'^3"), 2) == (0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_the_series_agrees_with_the_general_solver(seed):
    rng = random.Random(seed)
    terms = ["x", "y", "x'", "y'", "x*y'^2", "x'*y'", "y*x'^2", "x^2", "0", "0"]
    motion = state(*(f"{q}'' = {rng.choice(terms)} - {rng.choice(terms)}" for q in "xy"))
    general = decide(counting.on_positions(motion, 2, motion.variables[1:])).freedom
    assert general == {"constants": 1 + dimensions(motion, 2)[-1]}


def test_a_count_that_the_products_meet_is_exact():
    answer = helmholtz.integrals(lagrangian="r'^2 + (r^3 + r + 1)*ph'^2 + r*z'^2", degree=9, variables="r")
    products = sum((10 - 2 * k) * (11 - 2 * k) // 2 for k in range(5)) - 1
    assert (answer.dimension, answer.missing, answer.certificate["error_probability"]) == (products, 0, 0)
    assert (
        answer.variables == ("r",) and not answer.exhaustive and "no coordinate but r" in " ".join(str(answer).split())
    )


def test_first_order_equations_count_in_all_variables():
    top = helmholtz.integrals(["u' = a*v*w", "v' = b*u*w", "w' = c*u*v"], degree=4)
    assert (top.dimensions, top.missing) == ((0, 2, 2, 5), 0) and "velocities" not in top.text(verbose=True)


def test_an_infinite_dimension_is_not_given():
    answer = helmholtz.integrals(["x'' = 0"], coordinates="x, y", constraints=["y' = x*x'"], degree=1)
    assert answer.integrals and answer.dimension is None and answer.missing is None


def test_an_integral_with_a_quadrature_counts():
    """Of one oscillator, every integral that is free of the time is a function of the energy."""
    found = helmholtz.integrals("x'' = f(x)", functions="f(x)", degree=2)
    assert (found.dimension, found.missing) == (1, 0)


def test_a_listed_integral_is_not_said_to_be_lacking():
    """They are x' exp(-F) and its square, with F' = f."""
    found = helmholtz.integrals("x'' = f(x)*x'^2", functions="f(x)", degree=2)
    assert found.dimension == 2 and not found.missing and "lacks" not in found.text()
