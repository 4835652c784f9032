"""A gauge and a change of time that together make a reduced nonholonomic bracket Poisson.

A three-form Lambda on the constraints adds Lambda_abc v^c to {p_a, p_b}, where v = dH/dp. That does no work, so the
motion stays. The Jacobi identity on one coordinate and two momenta is linear in Lambda and d(log N); that on three
momenta is checked afterwards.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, each, gradient
from helmholtz.algebra.span import Span
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.phase import PhaseSpace, Typed
from helmholtz.hamiltonian.reasons import FailsOnMomenta, Gauge, JacobiIdentity, NoClosedMultiplier, Tried, Unfinished
from helmholtz.hamiltonian.reduction import Reduction, further_reductions
from helmholtz.hamiltonian.scaling import jacobi_condition, solve_scaling
from helmholtz.hamiltonian.structure import Structure
from helmholtz.mechanics.system import System
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Search
from helmholtz.pde.system import UNIT, Jet, Linear, Unknown
from helmholtz.reason import Reason

WORK = 40_000_000  # for one reduction, so that the smaller ones get their turn


@dataclass(frozen=True)
class Gauged:
    """The search ends at the first reduction that has a structure, or else at the smallest."""

    reduction: Reduction
    structure: Structure | None
    tried: tuple[Tried, ...]
    abandoned: tuple[Abandoned, ...] = ()  # only if there is no structure


def searched(system: System, frame: Typed, start: Reduction) -> Gauged:
    search, tried = Search(system.field), list[Tried]()
    for reduction in _reductions(system, frame, start):
        found: Structure | Reason = Unfinished()
        with search.attempt(Gauge(reduction.bracket.variables), WORK):
            found = gauged_structure(reduction)
        if isinstance(found, Structure):
            return Gauged(reduction, found, tuple(tried))
        tried.append(Tried(reduction.bracket.variables, found))
    return Gauged(reduction, None, tuple(tried), search.abandoned)


def _reductions(system: System, frame: Typed, start: Reduction) -> Iterator[Reduction]:
    """In the momenta of the free velocities as they were given, before those that a Chaplygin reduction chose."""
    if start.phase.system is not system:
        yield from further_reductions(Reduction(PhaseSpace.of(system, frame)))
    yield from further_reductions(start)


def gauged_structure(reduction: Reduction) -> Structure | Reason:
    """The structure, or why there is none. Components of Lambda that nothing fixes are taken to vanish."""
    bracket, shape, field = reduction.bracket, reduction.shape, reduction.phase.field
    logarithm, z = Unknown("f", shape), bracket.variables
    unknowns, gauge = _general_gauge(reduction)
    condition, fixed, left = jacobi_condition(bracket, logarithm), Span[Jet](relations=bracket.relations), []
    for i, (a, b) in product(range(len(shape)), combinations(range(len(shape), len(z)), 2)):
        moved = VectorField(field, {p: bracket.matrix[i, z.index(p)] for p in z[len(shape) :]})
        equation = condition(i, a, b) - moved(gauge[a, b])
        left.append(((z[i], z[a], z[b]), Linear(field, fixed.add(equation.terms, unknowns))))
    scaling = solve_scaling(bracket, logarithm, left, JacobiIdentity)
    if scaling.obstruction:
        return scaling.obstruction.cause
    if (multiplier := scaling.function) is None:
        return NoClosedMultiplier()

    def value(rest: Linear) -> Element:
        """The rest holds the derivatives of log N, which are those of N over N."""
        return -rest({logarithm: multiplier}) / multiplier - rest({UNIT: field.one})

    three_form = {f: value(Linear(field, rest)) for (f, _), rest in fixed.rows.items()}
    added = each(lambda form: bracket.relations.reduce(form(three_form)), gauge)
    scaled = replace(bracket, matrix=bracket.matrix + added)
    names = dict(zip(reduction.phase.momenta, reduction.phase.frame))
    two_form = {(names[p], names[q]): -x for (p, q), x in replace(bracket, matrix=added).entries.items()}
    structure = Structure(scaled, reduction.phase.hamiltonian, multiplier, two_form)
    return structure if structure.is_poisson else FailsOnMomenta()


def _general_gauge(reduction: Reduction) -> tuple[list[Jet], Array]:
    """The components of Lambda, and what they add to the matrix of the bracket."""
    field, z = reduction.phase.field, reduction.bracket.variables
    first, added, unknowns = len(reduction.shape), np.full((len(z), len(z)), Linear(field)), list[Jet]()
    speeds = dict(enumerate(gradient(reduction.phase.hamiltonian, z[first:]), first))
    for i, j, k in combinations(speeds, 3):
        unknowns.append((component := Unknown("Lambda", reduction.shape), ()))
        for a, b, c in (i, j, k), (j, k, i), (k, i, j):
            added[a, b] += Linear.of(field, component) * speeds[c]
            added[b, a] = -added[a, b]
    return unknowns, added
