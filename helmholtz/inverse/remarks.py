"""What a reader should know about the constraints, and about how the Lagrangians that were found differ."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import sympy as sp

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.tidy import tidy
from helmholtz.geometry.jets import dot
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.energy_rate import energy_remarks
from helmholtz.inverse.extension import with_dissipation
from helmholtz.inverse.reasons import FrictionOffConstraints, Holonomy, NoReactions, Reactions, SolvingFails
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.nonholonomy import holonomic_count, singular_locus
from helmholtz.mechanics.system import System
from helmholtz.reason import Reason


def remarks(system: System, witnesses: Sequence[Witness]) -> tuple[Reason, ...]:
    space = system.space
    found = [*constraint_remarks(space), *_reactions(system, witnesses)] if space.psi else []
    for first in witnesses[:1]:
        if first.dissipation is not None and not system.extension:
            found += energy_remarks(system, first, system.euler_lagrange(first.lagrangian))
        elif first.dissipation is None and system.extension:
            with attempt("a D off the constraints"):
                friction = with_dissipation(system, first.lagrangian).dissipation or space.field.zero
                found.append(FrictionOffConstraints(tidy(friction, space.velocities)))
    return tuple(found)


def constraint_remarks(space: EvolutionSpace) -> Iterator[Reason]:
    """Whether the constraints are really nonholonomic, and where the choice of dependent velocities fails."""
    with attempt("the test for holonomy"):
        yield Holonomy(holonomic_count(space), len(space.psi), space.is_affine)
    if locus := [sp.Eq(tidy(f), 0, evaluate=False) for f in singular_locus(space) if f.symbols & set(space.variables)]:
        yield SolvingFails(tuple(map(dot, space.psi)), tuple(locus))


def _reactions(system: System, witnesses: Sequence[Witness]) -> Iterator[Reason]:
    multipliers = [list(w.lagrange_multipliers(system).values()) for w in witnesses]
    if len(witnesses) == 1 and not any(multipliers[0]):
        yield NoReactions()
    pairs = list(combinations(range(len(witnesses)), 2))
    for same in True, False:
        if named := tuple((a + 1, b + 1) for a, b in pairs if (multipliers[a] == multipliers[b]) == same):
            yield Reactions(named, same)
