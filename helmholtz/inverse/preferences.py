"""Among Lagrangians of one motion, those that the problem's own terms single out.

Multiples of uncoupled parts are Lagrangians too, and so is c*(T - V) + (c - 1)*Q.x where a known force Q has a
potential. The user means the masses that were typed, and an L that does not hold the known forces.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each
from helmholtz.algebra.pieces import Pieces
from helmholtz.inverse.choose import (
    beside_mass,
    is_locally_positive,
    is_unit,
    masses_as_typed,
    regular_members,
    upright_signs,
)
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, combine, evaluate, unscaled

Weights = dict[int, Element]  # of a constant combination


def preferred_members(system: System, pde: LinearPDE, basis: Sequence[Solution]) -> list[Solution]:
    """The best regular combination of these solutions, if one is preferred. The PDE's first matrix is the Hessian."""
    field = pde.field
    if system.forces is not None and UNIT not in pde.unknowns:  # they have a potential, so any multiple of them fits
        scaled = preferred_members(system, pde.with_scale(), [*basis, {UNIT: field.one}])
        return [{f: x for f, x in unscaled(member).items() if f is not UNIT} for member in scaled]
    hessians = [evaluate(pde.invertible[0], s) for s in basis]
    for span in preferred_spans(system, hessians, [s.get(UNIT, field.zero) for s in basis]):
        members = regular_members(pde, [combine((w, basis[k]) for k, w in weights.items()) for weights in span])
        if (first := next(members, None)) and not _is_upside_down(pde, first):
            return [first]
    return []


def members_in_order(pde: LinearPDE, preferred: Sequence[Solution], basis: Sequence[Solution]) -> Iterator[Solution]:
    """Independent regular combinations of the basis, starting with these."""
    yield from (shown := list(preferred))
    for member in regular_members(pde, basis):
        if not preferred or len(ansatz.independent(pde, [*shown, member])) > len(shown):
            shown.append(member)
            yield member


def starting_as_typed(
    system: System, multiplier: Multiplier, pde: LinearPDE, basis: Sequence[Solution]
) -> Sequence[Solution]:
    """A basis of the same multipliers that starts with the mass matrix, if one was typed and is among them."""
    for mass in () if is_unit(system.mass) else masses_as_typed(system.mass):
        typed = multiplier.solution(mass)
        is_allowed = np.array_equal(multiplier.at(typed), mass)
        if is_allowed and len(found := ansatz.independent(pde, [typed, *basis])) == len(basis):
            return found
    return basis


def preferred_spans(system: System, hessians: Sequence[Array], scales: Sequence[Element]) -> Iterator[list[Weights]]:
    """Bases of the combinations that grant each preference, the strongest first.

    Each Hessian is that of a Lagrangian which leaves over its scale times the known forces.
    """
    if not hessians or system.space.is_first_order:
        return
    variables, masses = system.space.unconstrained().variables, masses_as_typed(system.mass)
    own = [beside_mass(system, g) for g in hessians]
    if system.forces is None:  # any multiple of the masses will do
        relations = (_relations(variables, [*own, mass]) for mass in masses)
        spans = ([{k: w for k, w in weights.items() if k < len(own)} for weights in found] for found in relations)
        yield from filter(None, spans)
        return
    typed = [[g - mass * scale for g, scale in zip(own, scales)] for mass in masses]
    outside = _traces_of_forces(system, hessians, scales)
    wishes = [*typed, outside] if are_forces_typed(system) else [outside, *typed]
    yield from filter(None, (_relations(variables, defects) for defects in wishes if defects))


def are_forces_typed(system: System) -> bool:
    """Whether each term of the known forces stands in its coordinate's equation, opposite a positive mass."""
    whole, forces = system.extension or system, np.asarray(system.forces)
    rows = zip(upright_signs(system.mass), whole.flow.forcing, forces if system.extension else _along(system, forces))
    return all(
        term * sign in [x for piece in Pieces.of(f).terms for x in piece.terms()]
        for sign, f, force in rows
        for term in force.terms()
    )


def holds_known_forces(system: System, g: Array) -> bool:
    """Whether a Lagrangian with this Hessian carries a part of them, which the user meant to stay outside."""
    if system.forces is None:
        return False
    if traces := _traces_of_forces(system, [g], [system.field.one]):
        return bool(np.any(traces[0]))
    typed = (np.array_equal(beside_mass(system, g), mass) for mass in masses_as_typed(system.mass))
    return are_forces_typed(system) and not any(typed)


def _traces_of_forces(system: System, hessians: Sequence[Array], scales: Sequence[Element]) -> list[Array]:
    """What each Lagrangian holds of the inputs: the constants and given functions that the known forces multiply.

    If it holds none, their terms in k x'' are just those of the forces.
    """
    space, accelerations = system.space, system.accelerations
    forces, state = _along(system, np.asarray(system.forces)), {*space.coordinates, *space.velocities}
    shared = {g for f in forces for g in f.generators} & {g for f in accelerations for g in f.generators}
    shared -= {g for f in (*forces, *accelerations) for factor in f.denominator for g in factor.generators}
    shared -= {g for m in system.mass.flat for g in m.generators}
    inputs = sorted((g for g in shared if g.kind == "function" or g.symbols.isdisjoint(state)), key=lambda g: g.index)
    keys = sorted({key for f in forces for key in f.collect(inputs) if any(key)})
    if not keys:
        return []

    def coefficients(vector: Array) -> Array:
        return array(
            [table.get(key, space.field.zero) for key in keys] for table in (f.collect(inputs) for f in vector)
        )

    driven, driving = coefficients(accelerations), coefficients(forces)
    return [_along(system, _along(system, g).T) @ driven - driving * scale for g, scale in zip(hessians, scales)]


def _along(system: System, covectors: Array) -> Array:
    """Their components along the virtual displacements."""
    space = system.space
    return space.displacements @ each(space.restrict, covectors) if space.psi else covectors


def _relations(variables: Sequence[Symbol], defects: Sequence[Array]) -> list[Weights]:
    """A basis of the constant combinations of these arrays that vanish."""
    field, weights = defects[0].flat[0].field, [Unknown("w", ()) for _ in defects]
    entries = zip(*(x.flat for x in defects))
    equations = [Linear.gather(field, [((w, ()), x) for w, x in zip(weights, row) if x]) for row in entries]
    pde = LinearPDE.of(field, variables, equations, unknowns=weights)
    found = ansatz.solve(pde, [trials.single({w: field.one}) for w in weights])
    return [{k: solution[w] for k, w in enumerate(weights) if w in solution} for solution in found]


def _is_upside_down(pde: LinearPDE, member: Solution) -> bool:
    """Whether the sign that the known forces fix makes the masses negative."""
    return UNIT in member and is_locally_positive(-evaluate(pde.invertible[0], unscaled(member)))
