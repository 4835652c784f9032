"""The public strategies: their equations against SymPy's mechanics, and round trips through the verbs."""

from dataclasses import replace

import pytest
import sympy as sp
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sympy.physics.mechanics import LagrangesMethod

import helmholtz
from helmholtz.testing import Known, System, coordinate_changes, known, systems

x, y, t, x_dot, y_dot = sp.symbols("x y t x_dot y_dot")


def quick(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


@quick(6)
@given(systems(3, constrained=True))
def test_the_equations_are_those_of_lagranges_method(system):
    q = [sp.Function(c.name)(t) for c in system.coordinates]
    names = {
        sp.Symbol(f"{c}{suffix}"): f.diff(t, k)
        for c, f in zip(system.coordinates, q)
        for k, suffix in enumerate(["", "_dot", "_ddot"])
    }
    (psi,) = (psi.xreplace(names) for psi in system.constraints.values())
    method = LagrangesMethod(system.lagrangian.xreplace(names), q, nonhol_coneqs=[q[2].diff(t) - psi])
    method.form_lagranges_equations()
    point = dict(zip([*q, *(f.diff(t) for f in q[:2])], sp.Matrix([2, 3, 5, 7, 11]) / 13))
    point[q[2].diff(t)] = psi.xreplace(point)
    rates = method.mass_matrix_full.xreplace(point).solve(method.forcing_full.xreplace(point))
    point |= dict(zip((f.diff(t, 2) for f in q), rates[3:]))
    assert [e.xreplace(names).xreplace(point) for e in system.equations] == [0, 0]


@quick(10)
@given(systems(dissipative=True))
def test_only_the_right_pair_has_the_motion(system):
    assert system.has_motion_of(3 * system.lagrangian + x * x_dot, 3 * system.dissipation)
    assert not system.has_motion_of(system.lagrangian)
    assert not system.has_motion_of(system.lagrangian + x, system.dissipation)
    assert not system.has_motion_of(sp.S.Zero)


@quick(8)
@given(systems(curved=False), coordinate_changes([x, y]))
def test_a_disguised_system_is_solved_again(system, change):
    system = system.changed(change)
    assert system.has_motion_of(helmholtz.solve(system.problem).lagrangians[0])


@quick(8)
@given(st.one_of(systems(dissipative=True), systems(3, constrained=True)))
def test_verify_accepts_the_drawn_answer(system):
    assert helmholtz.verify(system.problem, system.lagrangian, system.dissipation).valid


def test_a_change_is_refused_where_it_would_be_wrong():
    with pytest.raises(helmholtz.InputError):
        System((x, y), x_dot**2 + y_dot**2, constraints={y: x * x_dot}).changed({x: 2 * x})


def test_has_motion_of_takes_any_spelling_and_looks_at_every_sign():
    x, u = sp.symbols("x x_dot")
    real_x, real_u = sp.symbols("x x_dot", real=True)
    path = sp.Function("x")(time := sp.Symbol("t"))
    system = System((x,), u**2 / 2 - x**2)
    for same in real_u**2 / 2 - real_x**2, "x'^2/2 - x^2", path.diff(time) ** 2 / 2 - path**2:
        assert system.has_motion_of(same)
    assert System((real_x,), real_u**2 / 2 - real_x**2).has_motion_of(u**2 / 2 - x**2)
    for one_sided in u**2 / 2 - x * sp.sqrt(x**2), "x'^2/2 - x*abs(x)", u**2 / 2 - x**2 + sp.log(x) - sp.log(x**2) / 2:
        assert system.has_motion_of(one_sided, assume="x > 0") and system.has_motion_of(one_sided, assume=[x > 0])
    assert not system.has_motion_of(u**2 / 2 - x * sp.sqrt(x**2)) and not system.has_motion_of("x'^2/2 - x*abs(x)")
    with pytest.raises(helmholtz.InputError, match="text or a SymPy expression"):
        system.has_motion_of([x])


@quick(6)
@given(st.sampled_from(["integrals", "alternatives", "first-order", "structure", "implicit"]).flatmap(known))
def test_what_is_known_holds(truth):
    assert all(map(truth.conserves, truth.integrals))
    assert truth.rank(truth.integrals) == len(truth.integrals)
    assert "constraints" in truth.problem or all(map(truth.has_lagrangian, truth.lagrangians))


@quick(3)
@given(known("strata"))
def test_a_family_has_its_lagrangian_at_the_special_values(truth):
    assert truth.at(truth.special).has_lagrangian(truth.lagrangians[0])
    assert not truth.at({c: value + 1 for c, value in truth.special.items()}).has_lagrangian(truth.lagrangians[0])


def test_false_claims_are_rejected():
    oscillator = Known({}, (x,), {x: x_dot, x_dot: -x})
    energy, lagrangian = x_dot**2 + x**2, x_dot**2 - x**2
    assert oscillator.conserves(energy) and not oscillator.conserves(lagrangian)
    assert oscillator.rank([energy, energy**2]) == 1
    assert oscillator.has_lagrangian(lagrangian) and not oscillator.has_lagrangian(energy)
    assert not oscillator.has_lagrangian(x * x_dot)
    assert oscillator.count_hessians([lagrangian, 2 * lagrangian + x * x_dot]) == 1
    assert oscillator.has_symmetry({"x": x}) and not oscillator.has_symmetry({"t": t})
    on_one_side = x_dot**2 + x * sp.sqrt(x**2)
    assert oscillator.conserves(on_one_side, assume=[x > 0]) and not oscillator.conserves(on_one_side, assume=[x < 0])


def test_a_spoilt_structure_is_rejected():
    z = sp.Symbol("z")
    top = Known({}, (x, y, z), {x: y * z, y: -2 * x * z, z: x * y})
    structure = helmholtz.hamiltonize(["x' = y*z", "y' = -2*x*z", "z' = x*y"]).structure
    assert top.has_structure(structure)
    assert not top.has_structure(replace(structure, hamiltonian=structure.hamiltonian + x))
    assert not top.has_structure(replace(structure, casimirs=(x,)))


def test_a_claim_with_thousands_of_terms_can_be_judged():
    long = sp.Add(*(t**k for k in range(4000)))
    assert Known({}, (x,), {x: sp.S.One}).rank([x * long]) == 1
