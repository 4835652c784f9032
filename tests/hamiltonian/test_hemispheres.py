"""An answer on the Poisson sphere holds on both hemispheres. The motions are written out by hand, in vectors."""

import random

import pytest
import sympy as sp
from brackets_reference import cyclic_sum, formula

import helmholtz

GAMMA, OMEGA = sp.Matrix(sp.symbols("g1:4")), sp.Matrix(sp.symbols("w1:4"))
SPHERE = {
    "coordinates": "g1, g2, g3",
    "relations": "g1^2 + g2^2 + g3^2 = 1",
    "velocities": "w1, w2, w3",
    "kinematics": ["g1' = g2*w3 - g3*w2", "g2' = g3*w1 - g1*w3", "g3' = g1*w2 - g2*w1"],
    "brackets": {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"},
}
POINTS = [sp.Matrix(point) / 7 for point in [(2, 3, 6), (2, 3, -6), (-6, 2, -3), (3, -6, 2)]]
INERTIA = sp.diag(2, 3, 5)
VESELOVA = SPHERE | {"lagrangian": "(2*w1^2 + 3*w2^2 + 5*w3^2)/2", "constraints": "w3 = -(g1*w1 + g2*w2)/g3"}


def veselova():
    """I w' = Iw x w + lambda gamma, with gamma . w = 0."""
    free, along = INERTIA.solve((INERTIA * OMEGA).cross(OMEGA)), INERTIA.solve(GAMMA)
    spin = free - along * GAMMA.dot(free) / GAMMA.dot(along)
    return VESELOVA, sp.Matrix([*GAMMA.cross(OMEGA), *spin[:2]]).subs("w3", formula("-(g1*w1 + g2*w2)/g3"))


def rolling(inertia, arm):
    """A ball of unit mass that touches the plane at `arm` from its centre of mass: M' = M x w + arm' x (w x arm)."""
    turning, slide = GAMMA.cross(OMEGA), OMEGA.cross(arm)
    momentum = inertia * OMEGA + arm.cross(slide)
    torque = momentum.cross(OMEGA) + (arm.jacobian(GAMMA) * turning).cross(slide)
    spin = momentum.jacobian(OMEGA).LUsolve(torque - momentum.jacobian(GAMMA) * turning)
    in_space = {
        "coordinates": "g1, g2, g3",
        "velocities": "w1, w2, w3, v1, v2, v3",
        "brackets": SPHERE["brackets"]
        | {"w1,v2": "v3", "w2,v3": "v1", "w3,v1": "v2", "w2,v1": "-v3", "w3,v2": "-v1", "w1,v3": "-v2"},
        "lagrangian": f"({OMEGA.dot(inertia * OMEGA)} + v1^2 + v2^2 + v3^2)/2",
        "constraints": [f"v{k} = {-rate}" for k, rate in enumerate(slide, 1)],
    }
    return SPHERE | in_space, sp.Matrix([*turning, *spin])


MOTIONS = {
    "veselova": veselova,
    "chaplygin": lambda: rolling(INERTIA, -GAMMA),
    "routh": lambda: rolling(sp.diag(2, 2, 3), sp.Matrix([0, 0, sp.Rational(1, 2)]) - GAMMA),
}


def values_at(gamma, residuals, momenta):
    rng = random.Random(1)
    point = {x: sp.Float(value, 50) for x, value in zip([*GAMMA, *OMEGA], [*gamma, *(rng.random() for _ in OMEGA)])}
    point |= {sp.Symbol(p): value.xreplace(point) for p, value in momenta.items()}
    return sp.Matrix(residuals).xreplace(point).evalf(50)


def is_in(result, gamma):
    held = [a for a in result.assumptions if not isinstance(a, str) and a.free_symbols <= set(GAMMA)]
    return all(a.subs(dict(zip(GAMMA, gamma))) for a in held)


def true_rates(z, momenta, rates):
    state = [*GAMMA, *OMEGA][: len(rates)]
    return sp.Matrix([momenta.get(w.name, w) for w in z]).jacobian(state) * rates


@pytest.mark.parametrize("name", MOTIONS)
def test_the_bracket_and_its_jacobiator(name):
    problem, rates = MOTIONS[name]()
    result = helmholtz.jacobiator(problem)
    z, pi = result.variables, result.bracket.matrix
    generated = pi * sp.Matrix([result.hamiltonian]).jacobian(z).T
    residuals = [*(generated - true_rates(z, result.momenta, rates))]
    residuals += [value - result.jacobiator[key] for key, value in cyclic_sum(z, pi).items()]
    for gamma in POINTS:
        assert is_in(result, gamma) and values_at(gamma, residuals, result.momenta).norm() < 1e-30


@pytest.mark.parametrize("name", ["veselova", "chaplygin"])
def test_the_structure(name):
    problem, rates = MOTIONS[name]()
    result = helmholtz.hamiltonize(problem)
    found = result.structure
    z, pi = found.variables, found.bracket.matrix
    generated = found.multiplier * pi * sp.Matrix([found.hamiltonian]).jacobian(z).T
    residuals = [*(generated - true_rates(z, found.momenta, rates)), *cyclic_sum(z, pi).values()]
    residuals += [rate for c in found.casimirs for rate in pi * sp.Matrix([c]).jacobian(z).T]
    assert not result.where
    for gamma in POINTS:
        assert is_in(result, gamma) and values_at(gamma, residuals, found.momenta).norm() < 1e-30
        assert values_at(gamma, [found.multiplier], {})[0].is_real


@pytest.mark.parametrize("name", MOTIONS)
def test_the_density(name):
    """The motion is tangent to every sphere about the origin, so its divergence in space is that on the sphere."""
    problem, rates = MOTIONS[name]()
    result = helmholtz.hamiltonize(problem)
    state = [*GAMMA, *OMEGA][: len(rates)]
    density = result.density * sp.Matrix(list(result.momenta.values())).jacobian(state[3:]).det(method="berkowitz")
    divergence = sum((density * rate).diff(x) for x, rate in zip(state, rates))
    for gamma in POINTS:
        assert is_in(result, gamma) and values_at(gamma, [divergence], {}).norm() < 1e-30


def test_a_candidate_for_one_hemisphere_is_not_valid_on_both():
    candidate = {"multiplier": "(1 + g3 - sqrt(1 - g1^2 - g2^2))/sqrt(g1^2/2 + g2^2/3 + g3^2/5)"}
    result = helmholtz.hamiltonize(VESELOVA, candidate=candidate)
    assert not result or not is_in(result, POINTS[1])


def test_a_lagrangian_that_is_singular_on_the_sphere_alone():
    """A spherical pendulum has no inertia about its rod, so gamma . p = 0."""
    pendulum = SPHERE | {"lagrangian": "(w1^2 + w2^2 + w3^2 - (g1*w1 + g2*w2 + g3*w3)^2)/2 - g3"}
    result = helmholtz.vakonomic(pendulum)
    (constraint,) = result.primary_constraints
    assert not result.regular and result.hamiltonian is None
    for gamma in POINTS:
        ratio = (constraint / formula("g1*p_w1 + g2*p_w2 + g3*p_w3")).subs(dict(zip(GAMMA, gamma)))
        assert sp.cancel(ratio).is_nonzero
    with pytest.raises(helmholtz.InputError, match="singular"):
        helmholtz.jacobiator(pendulum)
