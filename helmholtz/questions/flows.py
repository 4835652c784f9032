"""`hamiltonize` for a motion that is taken as a vector field: first-order equations, and reduced ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from helmholtz.checks.reasons import Check
from helmholtz.claims.check import check
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.claims.structure import AreCompatible, Generates
from helmholtz.hamiltonian.flows import Space, first_structure
from helmholtz.hamiltonian.structure import Structure
from helmholtz.inverse.state_space import Phase
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.structure import Stage, stages
from helmholtz.reason import Reason
from helmholtz.results.hamiltonize import Hamiltonization, NothingToCheck, SeekingStructure
from helmholtz.results.system import SystemView


def of_flow(
    problem: Problem,
    view: SystemView,
    flow: VectorField,
    spaces: Sequence[Space],
    reason: Reason,
    phase: Phase | None = None,
) -> Iterator[Hamiltonization | Reason]:
    """The first structure that is found, and then a second one."""
    yield SeekingStructure(is_second=False)
    found = first_structure(flow, problem.time, spaces, phase)
    idle = Check("reducing multiplier", "not applicable", NothingToCheck(has_bracket=False))
    checks = (idle,) if problem.options.cross_check else ()

    def stages_of(structure: Structure) -> Iterator[Stage]:
        casimirs = Casimirs(structure.scaled, known=found.search.integrals)
        return stages(Generates(problem, structure, found.search.motion, casimirs))

    for first, claims, abandoned in stages_of(found.first):
        answer = Hamiltonization(
            system=view,
            verdict="hamiltonizable",
            reason=reason,
            structure=first,
            cross_checks=checks,
            abandoned=abandoned,
            _claims=claims,
        )
        yield answer
    yield SeekingStructure(is_second=True)
    if other := found.second():
        compatible = check(AreCompatible(found.first, other))
        for second, claims, more in stages_of(other):
            both = tuple(dict.fromkeys((*abandoned, *more)))
            yield replace(
                answer, second_structure=second, abandoned=both, _claims=(*answer._claims, *claims, compatible)
            )
