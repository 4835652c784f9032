"""What a reader should know about the constraints, and about how the Lagrangians that were found differ."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import sympy as sp

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.tidy import tidy
from helmholtz.inverse.answer import Sentence, Witness
from helmholtz.inverse.energy_rate import energy_remark
from helmholtz.inverse.extension import with_dissipation
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import euler_lagrange
from helmholtz.mechanics.nonholonomy import holonomic_count, singular_locus


def remarks(dynamics: Dynamics, witnesses: Sequence[Witness]) -> tuple[Sentence, ...]:
    space = dynamics.sode.space
    found = [*constraint_remarks(space), *_reactions(dynamics, witnesses)] if space.psi else []
    for first in witnesses[:1]:
        if first.dissipation is not None and not dynamics.extension:
            found.append(energy_remark(space, first, euler_lagrange(dynamics.sode, first.lagrangian)))
        elif first.dissipation is None and dynamics.extension:
            with attempt("a D off the constraints"):
                friction = with_dissipation(dynamics, first.lagrangian).dissipation or space.field.zero
                shown = tidy(friction, space.velocities)
                found.append(("Off the constraints, the first Lagrangian gives the equations with D = ", shown, "."))
    return tuple(found)


def constraint_remarks(space: EvolutionSpace) -> Iterator[Sentence]:
    """Whether the constraints are really nonholonomic, and where the choice of dependent velocities fails."""
    with attempt("the test for holonomy"):
        count, total = holonomic_count(space), len(space.psi)
        subject = "The constraint is" if total == 1 else "The constraints are"
        kind = "affine" if space.is_affine else "nonlinear"
        if count == total:
            yield (f"{subject} integrable, so holonomic in disguise.",)
        else:
            part = f", though {count} of {total} can be integrated" if count else ""
            yield (f"{subject} {kind} in the velocities and really nonholonomic{part}.",)
    if locus := [sp.Eq(tidy(f), 0, evaluate=False) for f in singular_locus(space) if f.symbols & set(space.variables)]:
        names = ", ".join(f"{x}'" for x in space.psi)
        places = [piece for equation in locus for piece in (" or ", equation)][1:]
        yield f"Solving for {names} fails where ", *places, "."


def _reactions(dynamics: Dynamics, witnesses: Sequence[Witness]) -> Iterator[Sentence]:
    multipliers = [list(w.lagrange_multipliers(dynamics).values()) for w in witnesses]
    if len(witnesses) == 1 and not any(multipliers[0]):
        yield ("The multipliers vanish: the constrained motions solve the Euler-Lagrange equations themselves.",)
    pairs = list(combinations(range(len(witnesses)), 2))
    for words, same in ("the same", True), ("different", False):
        if named := [f"{a + 1} and {b + 1}" for a, b in pairs if (multipliers[a] == multipliers[b]) == same]:
            yield (f"Lagrangians {'; '.join(named)} have {words} reaction forces.",)
