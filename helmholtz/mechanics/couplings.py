"""Couplings of a circuit that no T - V gives. As known forces, they leave the energy the one that is stored."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import product

from sympy import Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy import brief
from helmholtz.geometry.flow import Flow
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem


def with_couplings_as_forces(problem: Problem) -> Problem:
    """Such as the pull of a magnet whose back-EMF is neglected, or the switch of a converter.

    Beside constant masses, L and D give only forces whose curl in the velocities is free of these and of the time.
    """
    if problem.forces or problem.constraints or problem.is_divided or not problem.equations:
        return problem
    system = plain_system(problem)
    space, field = system.space, system.field
    if not _has_typed_constant_masses(system.flow):
        return problem
    u = space.velocities
    forces = {v: Pieces.of(force).total() for v, force in zip(u, system.flow.forcing)}
    pairs = product(u, (problem.definitions[i] for i in problem.currents))
    coupled = {
        w for v, i in pairs if (forces[v].diff(i) - forces[i].diff(v)).depends_on(space.time, *u) for w in (v, i)
    }
    with attempt("the couplings of a circuit"):
        alone = {v: forces[v].subs(dict.fromkeys(coupled - {v}, field.zero)) for v in coupled}
        known = {x: forces[v] - alone[v] for x, v in zip(space.coordinates, u) if v in coupled}
        currents = {problem.definitions[i] for i in problem.currents}
        scale = _scale_of_circuit(space, known, currents)
        charges = [x for x, v in zip(space.coordinates, u) if v in currents]
        known |= {x: scale * known[x] for x in charges if x in known}
        return replace(
            problem,
            equations=tuple(scale.expr() * e if e.has(*map(ddot, charges)) else e for e in problem.equations),
            forces={x: brief(force, u) for x, force in known.items() if force},
        )
    return problem


def _scale_of_circuit(space: EvolutionSpace, known: Mapping[Symbol, Element], currents: Collection[Expr]) -> Element:
    """The constant, if any, with which it gives the power that the rest takes: 3/2 for three phases in d and q."""
    field = space.field
    given = field.sum(-force * field(dot(x)) for x, force in known.items() if dot(x) in currents)
    taken = field.sum(force * field(dot(x)) for x, force in known.items() if dot(x) not in currents)
    if not (given and taken) or (ratio := taken / given).depends_on(*space.variables):
        return field.one
    return field.one if ratio.expr().could_extract_minus_sign() else ratio


def _has_typed_constant_masses(flow: Flow) -> bool:
    """An equation that was divided by its mass has lost its share of the energy."""
    masses = () if flow.mass is None or not flow.is_diagonal else flow.mass.diagonal()
    return len(masses) > 0 and all(m not in (1, -1) and m.symbols.isdisjoint(flow.field.variables) for m in masses)
