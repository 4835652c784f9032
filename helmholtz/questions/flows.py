"""`hamiltonize` for a motion that is taken as a vector field: first-order equations, and reduced ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from helmholtz.algebra.budget import attempt
from helmholtz.checks.reasons import Check
from helmholtz.claims.check import Fields, check
from helmholtz.claims.verified import Verified
from helmholtz.errors import Undecided
from helmholtz.hamiltonian import symmetries
from helmholtz.hamiltonian.canonical import AsWritten
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.claims.quotient import IsCanonical, Preserves, Reduces
from helmholtz.hamiltonian.claims.structure import AreCompatible, Generates
from helmholtz.hamiltonian.flows import Failed, Found, Space, first_structure
from helmholtz.hamiltonian.measure import density_of
from helmholtz.hamiltonian.reasons import NoStructure
from helmholtz.hamiltonian.structure import Structure
from helmholtz.mechanics.problem import AUTO, Problem
from helmholtz.questions.structure import Stage, reduced, stages
from helmholtz.reason import Reason
from helmholtz.results.hamiltonize import Hamiltonization, NothingToCheck, SeekingStructure
from helmholtz.results.system import SystemView

HINT_WORK = 500_000  # under a second


class Posed(NamedTuple):
    space: Space
    reduces: Reduces | None = None  # if it is the quotient by generators


def of_flow(
    problem: Problem, view: SystemView, choices: Iterable[Posed], reason: Reason, written: AsWritten | None = None
) -> Iterator[Hamiltonization | Reason]:
    """On the first space that has a structure. Failing that, what is known of the first."""
    idle = Check("reducing multiplier", "not applicable", NothingToCheck(has_bracket=False))
    checks = (idle,) if problem.options.cross_check else ()
    blank = Hamiltonization(system=view, verdict="unknown", reason=NoStructure(()), cross_checks=checks)
    blank = _stating(blank, check(IsCanonical(problem, written))) if written else blank
    yield SeekingStructure(is_second=False)
    failures = list[tuple[Posed, Failed]]()
    for posed in choices:
        if isinstance(found := first_structure(posed.space, problem.time), Found):
            yield from _found(problem, replace(_reduced(blank, posed), reason=reason), posed, found)
            return
        failures.append((posed, found))
    posed = failures[0][0]
    why = NoStructure(tuple(failed.tried for _, failed in failures), _has_unused_symmetry(problem, posed.space))
    abandoned = tuple(dict.fromkeys(x for _, failed in failures for x in failed.abandoned))
    answer = _measured(problem, _reduced(blank, posed), posed.space, None)
    if not answer._claims:
        raise Undecided(why, abandoned=abandoned)
    yield replace(answer, reason=why, abandoned=abandoned)


def _found(problem: Problem, blank: Hamiltonization, posed: Posed, found: Found) -> Iterator[Hamiltonization | Reason]:
    """The first structure, and then a second one."""
    space, blank = posed.space, _measured(problem, blank, posed.space, found.first)

    def stages_of(structure: Structure) -> Iterator[Stage]:
        is_degenerate = structure.scaled.rank < len(space.variables)
        casimirs = Casimirs(structure.scaled, known=found.search.integrals if is_degenerate else ())
        return stages(Generates(problem, structure, space.motion, casimirs, is_in_invariants=bool(posed.reduces)))

    for first, claims, abandoned in stages_of(found.first):
        claims = (*blank._claims, *claims)
        yield (answer := replace(blank, verdict="hamiltonizable", structure=first, abandoned=abandoned, _claims=claims))
    yield SeekingStructure(is_second=True)
    if other := found.second():
        compatible = check(AreCompatible(found.first, other))
        for second, claims, more in stages_of(other):
            both = tuple(dict.fromkeys((*abandoned, *more)))
            yield answer._with(*claims, compatible, second_structure=second, abandoned=both)


def _has_unused_symmetry(problem: Problem, space: Space) -> bool:
    motion = space.motion
    with attempt("the symmetries of the equations"), motion.field.working(HINT_WORK):
        if problem.is_first_order and not problem.symmetry and any(motion.components.values()):
            return bool(symmetries.of_flow(motion, space.relations, [AUTO]))
    return False


def _reduced(answer: Hamiltonization, posed: Posed) -> Hamiltonization:
    if posed.reduces is None:
        return answer
    record, claim = reduced(posed.reduces)
    return answer._with(claim, reduction=record)


def _measured(problem: Problem, answer: Hamiltonization, space: Space, structure: Structure | None) -> Hamiltonization:
    """Only of the space that the answer names: that of the structure, the reduction or the equations."""
    if not (structure or answer.reduction or problem.is_first_order):
        return answer
    hints = [structure.multiplier, *structure.scaled.entries.values()] if structure else []
    density = density_of(space.motion, space.relations, hints)
    return answer if density is None else _stating(answer, check(Preserves(problem, space, density)))


def _stating(answer: Hamiltonization, claim: Verified[Fields]) -> Hamiltonization:
    return answer._with(claim, **claim.statement)
