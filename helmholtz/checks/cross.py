"""An answer checked by mathematics that did not produce it: brackets, vakonomic mechanics, numerical integration."""

from collections.abc import Callable, Iterable

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import each, gradient, hessian, inverse, is_regular
from helmholtz.algebra.relations import Relations
from helmholtz.checks.reasons import BracketAgrees, Check, Finding, Found, Inapplicable, Obstacle, Parting
from helmholtz.checks.trajectories import given_and_recovered
from helmholtz.errors import Undecided
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import d
from helmholtz.hamiltonian.phase import PhaseSpace, why_no_bracket
from helmholtz.hamiltonian.vakonomic import Vakonomic
from helmholtz.inverse.answer import Witness
from helmholtz.mechanics.lagrangian import cartan_one_form, energy, k_matrix
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.reason import Reason

AGREEMENT = 1e-5  # ten times the distance within which the integration is trusted

Outcome = tuple[bool, Reason]


def cross_check(system: System, witness: Witness, problem: Problem) -> list[Check]:
    """Every check, in a fixed order. One that does not apply says why, by raising Undecided."""
    tests: dict[str, Callable[[System, Witness, Problem], Outcome]] = {
        "Cartan bracket": _cartan_bracket,
        "vakonomic equations": _vakonomic_equations,
        "nonholonomic bracket": _nonholonomic_bracket,
        "zero multipliers": _zero_multipliers,
        "trajectories": _trajectories,
    }
    checks = []
    for name, test in tests.items():
        try:
            if system.space.is_first_order:
                raise Undecided(Inapplicable(Obstacle.FIRST_ORDER))
            checks.append(_check(name, *test(system, witness.whole(), problem)))
        except Undecided as why:
            checks.append(Check(name, "not applicable", why.reason))
    return checks


def check_multiplier(bracket: Bivector, multiplier: Element) -> Check:
    """The cyclic sum of the rescaled bracket, which the search for the multiplier never forms."""
    if left := (bracket / multiplier).jacobiator:
        return _check("reducing multiplier", False, Found(Finding.SCALED_NOT_POISSON, next(iter(left))))
    return _check("reducing multiplier", True, Found(Finding.SCALED_POISSON))


def _cartan_bracket(system: System, witness: Witness, problem: Problem) -> Outcome:
    """The inverse of -d(theta_L) at a fixed time is Poisson, and dz/dt = {z, E} + dz/dt at fixed x and p."""
    _require(system, witness, constrained=False)
    space, lagrangian = system.space, witness.lagrangian
    field, u, z = space.field, space.velocities, space.variables[1:]
    g = hessian(lagrangian, u)
    form = {(a, b): x for (a, b), x in d(cartan_one_form(space, lagrangian)).components.items() if a != space.time}
    if not is_regular(g) or (matrix := inverse(Bivector.of(field, z, form, Relations()).matrix)) is None:
        return False, Found(Finding.CARTAN_DEGENERATE)
    bracket, n = Bivector(field, z, matrix, Relations()), len(u)
    if bracket.jacobiator:
        return False, Found(Finding.CARTAN_NOT_POISSON, next(iter(bracket.jacobiator)))
    # {x, u} is the inverse of the Hessian, so this is du/dt at fixed x and p.
    drift = dict(zip(u, -matrix[:n, n:] @ gradient(lagrangian.diff(space.time), u)))
    # The bracket of z and H is taken at fixed t, where H(t, x, p) is the energy.
    generated, flow = bracket.hamiltonian_field(energy(space, lagrangian)), system.flow
    if wrong := _differing((x, generated[x] + drift.get(x, 0) - flow[x]) for x in z):
        return False, Found(Finding.BRACKET_DIFFERS, wrong)
    return True, Found(Finding.CARTAN_AGREES)


def _vakonomic_equations(system: System, witness: Witness, problem: Problem) -> Outcome:
    _require(system, witness, constrained=False)
    if (flow := Vakonomic(System.of_lagrangian(system.space, witness.lagrangian)).flow) is None:
        return False, Found(Finding.VAKONOMIC_SINGULAR)
    if wrong := _differing((u, flow[u] - system.flow[u]) for u in system.space.velocities):
        return False, Found(Finding.VAKONOMIC_DIFFERS, wrong)
    return True, Found(Finding.VAKONOMIC_AGREES)


def _nonholonomic_bracket(system: System, witness: Witness, problem: Problem) -> Outcome:
    _require(system, witness, constrained=True)
    found = System.of_lagrangian(system.space, witness.lagrangian)
    if reason := why_no_bracket(found):
        raise Undecided(reason)
    if not (found.has_autonomous_lagrangian and found.space.has_linear_constraints):
        raise Undecided(Inapplicable(Obstacle.NOT_LINEAR_AND_STEADY))
    if not is_regular(k_matrix(system.space, witness.lagrangian)):
        return False, Found(Finding.SINGULAR_ON_CONSTRAINTS)
    phase = PhaseSpace.of(found)
    generated = phase.bracket.hamiltonian_field(phase.hamiltonian)
    values = {x: system.field(x) for x in system.space.coordinates} | phase.legendre
    if wrong := _differing((x, generated[x].subs(phase.legendre) - system.flow(f)) for x, f in values.items()):
        return False, Found(Finding.BRACKET_DIFFERS, wrong)
    poisson, holonomic = not phase.bracket.jacobiator, phase.is_holonomic()
    return poisson == holonomic, BracketAgrees(poisson, holonomic)


def _zero_multipliers(system: System, witness: Witness, problem: Problem) -> Outcome:
    """With no reaction force the motion is vakonomic too, with p_z = dL/dz'."""
    _require(system, witness, constrained=True)
    space = system.space
    reactions = [e for x, e in zip(space.coordinates, system.euler_lagrange(witness.lagrangian)) if x in space.psi]
    if any(reactions) and not problem.options.zero_multipliers:
        raise Undecided(Inapplicable(Obstacle.REACTIONS))
    vakonomic = Vakonomic(System.of_lagrangian(space, witness.lagrangian))
    momenta = dict(zip(vakonomic.costates, each(space.restrict, gradient(witness.lagrangian, space.velocities))))
    if wrong := _differing((p, f.subs(momenta) - system.flow(momenta[p])) for p, f in vakonomic.momentum_rates.items()):
        return False, Found(Finding.MOMENTA_DIFFER, wrong)
    return True, Found(Finding.MOMENTA_AGREE)


def _trajectories(system: System, witness: Witness, problem: Problem) -> Outcome:
    if not is_regular(k_matrix(system.space, witness.lagrangian)):
        return False, Found(Finding.NO_TRAJECTORIES)
    paths = given_and_recovered(system, witness, problem)
    return paths.distance < AGREEMENT, Parting(paths.distance, problem.time, float(paths.times[-1]), paths.setting())


def _require(system: System, witness: Witness, constrained: bool) -> None:
    if bool(system.space.psi) != constrained:
        raise Undecided(Inapplicable(Obstacle.NO_CONSTRAINTS if constrained else Obstacle.CONSTRAINTS))
    if witness.dissipation or (system.forces is not None and any(system.forces)):
        raise Undecided(Inapplicable(Obstacle.FORCES))


def _differing(differences: Iterable[tuple[Symbol, Element]]) -> tuple[Symbol, ...]:
    return tuple(x for x, difference in differences if is_nonzero(difference))


def _check(name: str, passed: bool, detail: Reason) -> Check:
    return Check(name, "passed" if passed else "failed", detail)
