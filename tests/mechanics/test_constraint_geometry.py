"""Sections 2.2 and 3 of the inverse-problem paper, against brackets, SymPy's mechanics and the corrected examples."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.physics.mechanics import LagrangesMethod, dynamicsymbols

import helmholtz
from helmholtz.algebra.matrices import determinant
from helmholtz.geometry.tensors import lie
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.lagrangian import k_matrix, restricted_hessian
from helmholtz.mechanics.nonholonomy import (
    constraint_curvature,
    drift_curvature,
    holonomic_count,
    reaction,
    tangent_extension,
)
from helmholtz.mechanics.problem import Options
from helmholtz.mechanics.system import System
from helmholtz.reading.problems import read_expression, read_problem

FREE = "(x'^2 + y'^2 + z'^2)/2"
PARTICLE = "z' = -x*y'"


def forward(lagrangian, *constraints, **keys):
    """The system, L, and a reader of further expressions."""
    problem = read_problem({"lagrangian": lagrangian, "constraints": list(constraints), **keys})
    system = plain_system(problem)
    field = system.field
    return system, field(problem.lagrangian), lambda text: field(read_expression(text, problem))


def test_the_curvatures_are_the_brackets_of_the_frame():
    keys = {
        "equations": ["x'' = z*y'^2 + t*w", "y'' = x'*y'*w + x"],
        "constraints": ["z' = t*x'*y' + w*x'", "w' = z*y'^2 + x*y + y*x'"],
    }
    system = plain_system(read_problem(keys))
    space, h = system.space, system.horizontal

    def off_the_distribution(vector):
        along = [vector[x] for x in space.free] @ space.displacements
        return [vector[x] - a for x, a in zip(space.coordinates, along) if x in space.psi]

    drift, curvature = drift_curvature(system), constraint_curvature(system)
    assert np.all(drift) and np.all(curvature[:, 0, 1])
    for a in range(2):
        assert off_the_distribution(lie(system.flow, h[a])) == list(drift[:, a])
    assert off_the_distribution(lie(h[0], h[1])) == list(curvature[:, 0, 1])


@pytest.mark.parametrize(
    ("constraints", "count"),
    [
        ([PARTICLE], 0),
        (["z' = y*x' + x*y' + t"], 1),
        (["z' = t*x'"], 0),
        (["z' = x'*y'"], 0),
        (["z' = k*(exp(b*(x + y)) + c*z)*(x' + y') + exp(k*c*(x + y))"], 1),  # section 2.2
        (["z' = x*y'", "w' = x*y' + x'"], 1),
    ],
)
def test_what_can_be_integrated(constraints, count):
    equations = ["x'' = 0", "y'' = 0"]
    assert holonomic_count(plain_system(read_problem(equations, constraints=constraints)).space) == count


@pytest.mark.parametrize(
    ("lagrangian", "constraint", "accelerations", "multiplier"),
    [
        (FREE, PARTICLE, ["0", "-x*x'*y'/(1 + x^2)"], "-x'*y'/(1 + x^2)"),
        (FREE + " + (x*y + z)*x'", PARTICLE, ["0", "-x*x'*y'/(1 + x^2)"], "-x' - x'*y'/(1 + x^2)"),
        ("x'^2/2 + y", "y' = 0", ["0"], "-1"),
        (FREE + " + z'^2/2", PARTICLE, ["0", "-2*x*x'*y'/(1 + 2*x^2)"], "-2*x'*y'/(1 + 2*x^2)"),
        ("(x'^2 + y'^2 + (z'/z)^2)/2", "z' = z*x'*y'", ["0", "0"], "0"),
        ("x'^4 + sqrt(1 + x^2)*(a*y'^2/x' + b*z'^2/(x*x'))/2", PARTICLE, ["0", "-x*x'*y'/(1 + x^2)"], "0"),
    ],
    ids=["particle", "section 1.2", "example 2", "example 3", "example 5", "example 8"],
)
def test_the_papers_forward_equations(lagrangian, constraint, accelerations, multiplier):
    system, lagrangian, read = forward(lagrangian, constraint)
    assert list(system.accelerations) == list(map(read, accelerations))
    assert list(Witness(lagrangian).lagrange_multipliers(system).values()) == [read(multiplier)]


@pytest.mark.parametrize("w", [1, 2])
def test_example_4_a_degenerate_term_changes_the_constrained_motion(w):
    lagrangian = f"{w}*((x'^2 + y'^2)/2 - V1(x) - V2(y)) + z'^2/2 - V3(z)"
    system, _, read = forward(lagrangian, PARTICLE, functions=["V1(x)", "V2(y)", "V3(z)"])
    assert system.accelerations[1] == read(f"(x*diff(V3(z), z) - {w}*diff(V2(y), y) - x*x'*y')/({w} + x^2)")


def test_example_5_has_no_curvature():
    system, lagrangian, read = forward("(x'^2 + y'^2 + (z'/z)^2)/2", "z' = z*x'*y'")
    assert not np.any(drift_curvature(system)) and not np.any(constraint_curvature(system))
    assert determinant(k_matrix(system.space, lagrangian)) == read("1 + x'^2 + y'^2")


def test_proposition_3_11_gives_the_same_motion_and_multipliers():
    system, lagrangian, _ = forward(f"{FREE} + w'^2 + x*x'*w' - z*y", "z' = x'*y' + t", "w' = z*x'")
    space = system.space
    added, multipliers = reaction(space, lagrangian)
    unconstrained = System.of_lagrangian(space.unconstrained(), lagrangian).accelerations[:2]
    assert list(system.accelerations - added) == list(map(space.restrict, unconstrained))
    assert list(multipliers) == list(Witness(lagrangian).lagrange_multipliers(system).values())


def posed(system, **options):
    return formulate(Question(system, LagrangianClass(system.space.unconstrained()), Options(**options)))


def test_a_lagrangian_meets_proposition_5_2():
    system, lagrangian, _ = forward(f"{FREE} + x*y'*z' + x'^4 + y*x'*z - x*z", "z' = y*x' + t")
    whole, pde = tangent_extension(system), posed(system).other_pde()
    g = restricted_hessian(system.space, lagrangian)
    values = {f"lambda_{x}": e for x, e in zip(whole.space.coordinates, whole.euler_lagrange(lagrangian))}
    values |= {f"g_{a + 1}{b + 1}": entry for (a, b), entry in np.ndenumerate(g)}
    solution = {f: values[f.name] for f in pde.unknowns}
    for label, equation in pde.equations.items():
        left = equation(solution)
        assert not (system.space.restrict(left) if label.startswith("reaction") else left), label


def test_a_dissipative_system_meets_both_forms_of_the_conditions():
    forces = {"x": "-2*y*x'*z'", "y": "-z*y'^3 + x", "z": "-y*x'^2"}
    system, lagrangian, read = forward(f"{FREE} + x*y'*z' + z*y*x' - t*x*z", forces=forces)
    dissipative = posed(replace(system, forces=None), dissipative=True)
    g, pde = (
        dissipative.multiplier.solution(restricted_hessian(system.space, lagrangian)),
        dissipative.other_pde(),
    )
    assert dissipative.pde.is_solved_by(g)
    assert pde.is_solved_by({**g, pde.unknowns[-1]: read("-y*x'^2*z' - z*y'^4/4 + x*y'")})
    assert not pde.is_solved_by(g)


def test_the_conditions_command_takes_both_kinds_of_problem():
    constrained = helmholtz.conditions("constrained/nonholonomic-particle")
    assert constrained.conditions and constrained.nonholonomic
    assert helmholtz.conditions("dissipative/msc-three-dof", dissipative=True).conditions


functions = st.sampled_from(["x", "y*z", "sin(y)", "t*x", "z^2", "2"])


@settings(derandomize=True, max_examples=6, deadline=None)
@given(st.tuples(*[functions] * 5))
def test_forward_equations_agree_with_sympy(drawn):
    mass, magnetic, potential, slope, drift = drawn
    text = f"{FREE} + ({mass})^2*y'^2 + {magnetic}*z' - {potential}*y"
    system, lagrangian, read = forward(text, f"z' = {slope}*x' + {drift}")
    space = system.space
    q, time = dynamicsymbols("x y z"), dynamicsymbols._t
    named = dict(zip((*space.coordinates, *space.velocities), [*q, *(f.diff(time) for f in q)]))
    constraint = read(f"z' - {slope}*x' - {drift}").expr().xreplace(named)
    method = LagrangesMethod(lagrangian.expr().xreplace(named), q, nonhol_coneqs=[constraint])
    method.form_lagranges_equations()
    point = dict(zip(space.variables, (sp.Rational(k, 7) for k in range(2, 9))))
    point[space.velocities[2]] = space.rates[2].expr().xreplace(point)
    theirs = {named.get(s, s): value for s, value in point.items()}
    mass, forcing = (m.xreplace(theirs).evalf(30)[3:, :] for m in (method.mass_matrix_full, method.forcing_full))
    *accelerations, _, multiplier = mass[:, 3:].LUsolve(forcing)
    ours = [*system.accelerations, *Witness(lagrangian).lagrange_multipliers(system).values()]
    for x, expected in zip(ours, [*accelerations, multiplier]):
        assert abs(x.expr().xreplace(point).evalf(30) - expected) < 1e-20
