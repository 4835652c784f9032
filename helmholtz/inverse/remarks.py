"""What a reader should know about the constraints, and about how the Lagrangians that were found differ."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from helmholtz.algebra.budget import attempt
from helmholtz.claims.check import Claim, check
from helmholtz.inverse.answer import Remark, Witness
from helmholtz.inverse.claims.remarks import (
    AreSingular,
    CompareReactions,
    GivesExtension,
    HasHolonomy,
    NeedsNoReactions,
)
from helmholtz.inverse.energy_rate import energy_remarks
from helmholtz.inverse.extension import with_dissipation
from helmholtz.mechanics.nonholonomy import singular_locus
from helmholtz.mechanics.system import System


def remarks(system: System, witnesses: Sequence[Witness]) -> tuple[Remark, ...]:
    claims = list(_of_constraints(system, witnesses)) if system.space.psi else []
    for first in witnesses[:1]:
        if first.dissipation is None and system.extension:
            with attempt("a D off the constraints"):
                claims.append(GivesExtension(system, with_dissipation(system, first.lagrangian)))
    found: list[Remark] = []
    for claim in claims:
        with attempt("a remark on the constraints"):
            found += [check(claim)] if claim.holds() else []
    for first in witnesses[:1]:
        if first.dissipation is not None and not system.extension:
            found += energy_remarks(system, first, system.euler_lagrange(first.lagrangian))
    return tuple(found)


def _of_constraints(system: System, witnesses: Sequence[Witness]) -> Iterator[Claim[Any]]:
    """Whether they are really nonholonomic, where the choice of dependent velocities fails, and their reactions."""
    yield HasHolonomy(space := system.space)
    if poles := [f for f in singular_locus(space) if f.symbols & set(space.variables)]:
        yield AreSingular(space, poles)
    multipliers = [list(w.lagrange_multipliers(system).values()) for w in witnesses]
    if len(witnesses) == 1:
        yield NeedsNoReactions(multipliers[0])
    pairs = list(combinations(range(len(witnesses)), 2))
    for same in True, False:
        if named := [(a, b) for a, b in pairs if (multipliers[a] == multipliers[b]) == same]:
            yield CompareReactions(multipliers, named, same)
