"""Testing a proposed Hamiltonization. Each test returns the components that should vanish and do not."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each, hessian, identity, inverse
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.hamiltonization import canonical_momenta, canonical_momentum, retimed_euler_lagrange
from helmholtz.hamiltonian.measure import growth
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.reduction import Reduction
from helmholtz.mechanics.affgebroid import Affgebroid
from helmholtz.mechanics.problem import Candidate, Pairs, momentum
from helmholtz.mechanics.system import System

Residuals = dict[str, Element]


def bracket_residuals(reduction: Reduction, candidate: Candidate, canonical: Collection[Symbol] = ()) -> Residuals:
    """The bracket, divided by the multiplier, must be Poisson; undivided, it must generate the motion in t.

    The bracket is the candidate's bivector, or else the reduced one with the candidate's gauge.
    `canonical` lists the momenta of the new time that its Hamiltonian holds.
    """
    phase, field = reduction.phase, reduction.phase.field
    if candidate.bivector and candidate.gauge:
        raise InputError("candidate: give a `bivector` or a `gauge` for the nonholonomic bracket, not both")
    in_velocities = any(x in phase.system.space.free_velocities for pair in candidate.bivector for x in pair)

    def read(value: object) -> Element:
        x = _with_momenta(field(value), phase.affgebroid, phase.momenta)
        return phase.system.space.restrict(x.subs(phase.legendre)) if in_velocities else x.subs(phase.velocities)

    flow: VectorField
    if in_velocities:
        flow, fibre = phase.system.regular_flow(), phase.system.space.free_velocities
    else:
        flow, fibre = phase.bracket.hamiltonian_field(phase.hamiltonian), phase.momenta
    if candidate.bivector:
        entries = {pair: read(value) for pair, value in candidate.bivector.items()}
        bracket = Bivector.of(field, _variables(reduction, fibre, entries), entries, phase.affgebroid.relations)
    else:
        bracket = gauged(phase, candidate.gauge).without(reduction.removed) if candidate.gauge else reduction.bracket
    multiplier = _multiplier(
        read(1 if candidate.multiplier is None else candidate.multiplier), phase.affgebroid.relations
    )
    hamiltonian = phase.hamiltonian if candidate.hamiltonian is None else field(candidate.hamiltonian)
    hamiltonian = read(hamiltonian.subs(momenta_of(reduction, candidate, canonical)))
    _check_reduced(reduction, bracket, [hamiltonian, multiplier, *bracket.entries.values()])
    return _poisson_residuals(bracket, multiplier, hamiltonian, flow)


def density_residuals(reduction: Reduction, candidate: Candidate) -> Residuals:
    """The reduced motion must preserve density dr dp."""
    phase, bracket = reduction.phase, reduction.bracket
    density = _with_momenta(phase.field(candidate.density), phase.affgebroid, phase.momenta).subs(phase.velocities)
    _check_reduced(reduction, bracket, [density])
    return _volume(bracket.hamiltonian_field(phase.hamiltonian), density, bracket.relations)


def flow_residuals(
    flow: VectorField, variables: Sequence[Symbol], candidate: Candidate, relations: Relations
) -> Residuals:
    """For equations of first order: a bivector with its Hamiltonian, as above, and a density."""
    field, motion = flow.field, VectorField(flow.field, {z: flow[z] for z in variables})
    found = {} if candidate.density is None else _volume(motion, field(candidate.density), relations)
    if not candidate.bivector:
        return found
    if strangers := sorted({x for pair in candidate.bivector for x in pair} - set(variables), key=str):
        raise InputError(f"candidate: the bivector has a component along {strangers[0]}, which is no variable")
    bracket = Bivector.of(field, variables, {pair: field(x) for pair, x in candidate.bivector.items()}, relations)
    if any(bracket.hamiltonian_field(c).components for c in relations.functions):
        raise InputError("candidate: the bivector is not tangent to the `relations`, so it gives no bracket there")
    multiplier = _multiplier(field(1 if candidate.multiplier is None else candidate.multiplier), relations)
    return _poisson_residuals(bracket, multiplier, field(candidate.hamiltonian), motion) | found


def _check_reduced(reduction: Reduction, bracket: Bivector, parts: Sequence[Element]) -> None:
    for x in (reduction.phase.affgebroid.time, *reduction.removed):
        if x not in bracket.variables and any(f.depends_on(x) for f in parts):
            raise InputError(f"candidate: it depends on {x}, which is not a variable of the reduced space")


def _poisson_residuals(bracket: Bivector, multiplier: Element, hamiltonian: Element, flow: VectorField) -> Residuals:
    generated = bracket.hamiltonian_field(hamiltonian)
    motion = bracket.relations.nonzero((dot(x).name, generated[x] - flow[x]) for x in bracket.variables)
    return {",".join(map(str, key)): x for key, x in (bracket / multiplier).jacobiator.items()} | motion


def _volume(motion: VectorField, density: Element, relations: Relations) -> Residuals:
    if not relations.reduce(density):
        raise InputError("candidate: the density vanishes")
    return relations.nonzero([("divergence", growth(motion, density, relations))])


def momenta_of(reduction: Reduction, candidate: Candidate, canonical: Collection[Symbol]) -> dict[Symbol, Element]:
    """What the `canonical` momenta stand for, with the candidate's multiplier. Empty if there are none."""
    if not canonical:
        return {}
    phase, known = reduction.phase, list(map(canonical_momentum, reduction.shape))
    if not reduction.is_chaplygin:
        raise InputError(
            f"candidate: {min(canonical, key=str)} has no meaning here, as this is no Chaplygin reduction; "
            f"the momenta are {', '.join(map(str, phase.momenta))}"
        )
    if strangers := sorted(set(canonical) - set(known), key=str):
        names = ", ".join(map(str, known))
        raise InputError(f"candidate: {strangers[0]} has no meaning here, as the canonical momenta are {names}")
    multiplier = phase.field(1 if candidate.multiplier is None else candidate.multiplier)
    if multiplier.depends_on(*phase.momenta, *phase.affgebroid.velocities):
        raise InputError(f"candidate: {known[0]} is defined only for a multiplier that depends on the coordinates")
    return canonical_momenta(reduction, multiplier)


def lagrangian_residuals(system: System, candidate: Candidate) -> Residuals:
    """The nonholonomic motions must solve the candidate's Euler-Lagrange equations, in tau if there is a multiplier."""
    field, bundle = system.field, system.space.affgebroid
    multiplier = _multiplier(
        system.space.restrict(field(1 if candidate.multiplier is None else candidate.multiplier)), bundle.relations
    )
    proposed = System.of_lagrangian(system.space, _with_momenta(field(candidate.lagrangian), bundle, ()))
    if _with_momenta(multiplier, bundle, ()) != 1 and bundle.has_drift:
        raise InputError("candidate: a Lagrangian in a new time needs kinematics without a drift")
    expressions = retimed_euler_lagrange(proposed, system.regular_flow(), multiplier)
    return bundle.relations.nonzero((f"E_{x}", e) for x, e in zip(bundle.labels.values(), expressions))


def lagrangian_hessian(system: System, candidate: Candidate) -> Array:
    """Along the constraints: in all velocities or, if it holds just a set of free ones, in those."""
    lagrangian, velocities = system.field(candidate.lagrangian), system.space.velocities
    absent = [y for y in velocities if not lagrangian.depends_on(y)]
    if len(absent) == len(system.space.solved) and (choice := system.solved_for(absent)):
        velocities = choice.space.free_velocities
    return each(system.space.restrict, hessian(lagrangian, velocities))


def gauged(phase: PhaseSpace, gauge: Pairs) -> Bivector:
    """The bracket of Omega + B on the allowed directions (X_a, d/dp_a), as in (2.6).

    For a form B on the velocities alone, it is {p_a, p_b} - B(X_a, X_b).
    """
    field, k, z = phase.field, len(phase.frame), phase.bracket.variables
    one = identity(field, k)
    omega = np.block([[-phase.twist, one], [-one, one * 0]])
    for (a, b), value in gauge.items():
        strength = _with_momenta(field(value), phase.affgebroid, phase.momenta).subs(phase.velocities)
        wedge = _one_form(phase, a)[:, None] * _one_form(phase, b) * strength
        omega = omega + wedge - wedge.T
    if (inverted := inverse(each(phase.affgebroid.relations.reduce, omega))) is None:
        raise InputError("candidate: with this gauge the two-form is degenerate, so it has no bracket")
    differentials = array([_differential(phase, x) for x in z])
    matrix = -differentials @ inverted @ differentials.T
    return replace(phase.bracket, matrix=each(phase.affgebroid.relations.reduce, matrix))


def _one_form(phase: PhaseSpace, name: Symbol) -> Array:
    """On (X_a, d/dp_a): the form dual to a field of the frame or to a quasi-velocity, or a variable's differential."""
    bundle, zero = phase.affgebroid, phase.field.zero
    if name in phase.frame:
        return array([*(phase.field(int(name == a)) for a in phase.frame), *[zero] * len(phase.frame)])
    if name in bundle.velocities and not bundle.is_jet_bundle:
        return array([*phase.rows[:, bundle.velocities.index(name)], *[zero] * len(phase.frame)])
    if name not in phase.bracket.variables:
        known = ", ".join(map(str, dict.fromkeys([*phase.frame, *phase.bracket.variables])))
        raise InputError(f"candidate: the gauge has a component along {name}; here there are: {known}")
    return _differential(phase, name)


def _differential(phase: PhaseSpace, x: Symbol) -> Array:
    along_frame = [phase.affgebroid.anchor(section)[x] for section in phase.frame.values()]
    return array([*along_frame, *(phase.field(int(x == p)) for p in phase.momenta)])


def _variables(reduction: Reduction, fibre: tuple[Symbol, ...], pairs: Iterable[tuple[Symbol, Symbol]]) -> list[Symbol]:
    """Those of the reduced space, or of the whole one if the bivector names a variable that was removed."""
    named, whole = {x for pair in pairs for x in pair}, [*reduction.phase.affgebroid.coordinates, *fibre]
    if strangers := sorted(named - set(whole), key=str):
        known = ", ".join(map(str, whole))
        raise InputError(f"candidate: the bivector has a component along {strangers[0]}; here there are: {known}")
    return whole if named & set(reduction.removed) else [x for x in whole if x not in reduction.removed]


def _with_momenta(value: Element, bundle: Affgebroid, allowed: tuple[Symbol, ...]) -> Element:
    """The value, once it is known to hold no other momentum, which would pass for a constant."""
    for p in map(momentum, (*bundle.coordinates, *bundle.labels.values())):
        if p in value.symbols and p not in allowed:
            if not allowed:
                raise InputError(f"candidate: {p} has no meaning here, as it is written in the velocities")
            raise InputError(f"candidate: {p} has no meaning here, as the momenta are {', '.join(map(str, allowed))}")
    return value


def _multiplier(value: Element, relations: Relations) -> Element:
    if not relations.reduce(value):
        raise InputError("candidate: the multiplier vanishes")
    return value
