"""`hamiltonize` for a motion that is taken as a vector field: first-order equations, and reduced ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Symbol

from helmholtz.checks.reasons import Check
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.first_order import FirstOrder, are_compatible
from helmholtz.hamiltonian.reduction import closed_under
from helmholtz.hamiltonian.structure import Structure
from helmholtz.inverse.state_space import Phase, phase_of
from helmholtz.mechanics.first_order import flow_of
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.questions.candidate import judge_flow, parts_of
from helmholtz.questions.echo import forward_view
from helmholtz.questions.legacy import Result, generic
from helmholtz.questions.quasi import brief, validity
from helmholtz.questions.structure import PoissonStructure, presented, with_casimirs
from helmholtz.results.system import SystemView
from helmholtz.views.checks import described
from helmholtz.views.document import Block, Heading, sentence

_GENERATED = "a Poisson bracket generates the motion"


@dataclass(frozen=True, kw_only=True)
class HamiltonianFlow(Result):
    verdict: str
    by_time_alone: None = None  # that is posed for a nonholonomic bracket only
    reason: str
    structure: PoissonStructure
    second_structure: PoissonStructure | None = None  # compatible with the first
    cross_checks: tuple[Check, ...] = ()

    def document(self) -> Iterator[Block]:
        yield Heading(f"Verdict: {self.verdict}")
        yield sentence(self.reason)
        yield Heading("Poisson structure, verified")
        yield from self.structure.document()
        if self.second_structure:
            yield Heading("Second structure, verified and compatible with the first")
            yield from self.second_structure.document()
        yield from described(self.cross_checks)


def of_first_order(problem: Problem) -> Iterator[Result | SystemView | str]:
    flow = flow_of(problem, *parts_of(problem.candidate))
    z = problem.coordinates
    yield (view := SystemView.of(problem, rates={x: brief(flow[x]) for x in z}))
    if problem.candidate is not None:
        yield judge_flow(problem, view, flow, problem.candidate)
    else:
        yield from _of_flow(problem, view, flow, [z], _GENERATED, phase_of(problem, flow))


def of_reduced_equations(problem: Problem, system: LagrangianSystem) -> Iterator[Result | SystemView | str]:
    """With affine constraints, a drift or forces: the velocities, with the constraints' coordinates or without."""
    yield (view := forward_view(problem, system))
    flow, state = system.nonholonomic_flow(), (*system.affgebroid.coordinates, *system.free_velocities)
    needs = {z: flow[z].symbols & set(state) for z in state}
    least = closed_under(needs, system.free_velocities)
    if needed := [x for x in problem.symmetry if x in least]:
        raise InputError(f"symmetry: the reduced equations do not close without {needed[0]}")
    more = closed_under(needs, least.union(*(rate.symbols & set(state) for rate in system.rates)))
    barred = {*problem.symmetry, *system.affgebroid.relations.coordinates}
    choices = (more, least) if system.solved else (more, least, set(state))
    spaces = dict.fromkeys(tuple(z for z in state if z in kept) for kept in choices if not kept & barred)
    if not spaces:
        raise Undecided("with affine constraints, a drift or forces, no structure is sought on `relations`")
    reason = "a Poisson bracket generates the reduced motion; it need not be a gauge of the nonholonomic one"
    yield from _of_flow(problem, view, flow, list(spaces), reason if system.solved else _GENERATED)


def _first_structure(
    flow: VectorField, time: Symbol, spaces: Sequence[Sequence[Symbol]], phase: Phase | None
) -> tuple[FirstOrder, Structure, Iterator[Structure]]:
    """On the first of the spaces that has one, with its search and the rest of that."""
    tried = []
    for z in spaces:
        if any(flow[x].depends_on(time) for x in z):
            cause = "none is sought for equations with explicit time"
        elif len(z) < 2 or not any(flow[x] for x in z):
            cause = "a bracket says nothing of a single variable, or of rest"
        else:
            structures = (search := FirstOrder(flow, time, z, phase)).structures()
            if first := next(structures, None):
                return search, first, structures
            cause = (
                f"brackets of degree up to {search.degree} in the functions of the equations were tried, and Nambu's, "
                f"which needs {len(z) - 1} independent first integral(s), with the {len(search.integrals)} found"
            )
        tried.append(f"on {', '.join(map(str, z))}, {cause}")
    raise Undecided(f"no Poisson structure was found: {'; '.join(tried)}")


def _of_flow(
    problem: Problem,
    view: SystemView,
    flow: VectorField,
    spaces: Sequence[Sequence[Symbol]],
    reason: str,
    phase: Phase | None = None,
) -> Iterator[Result | str]:
    """The first structure that is found, and then a second one."""
    yield "looking for a Poisson structure"
    search, first, structures = _first_structure(flow, problem.time, spaces, phase)
    elements = list(search.rates)

    def stages(structure: Structure) -> Iterator[tuple[PoissonStructure, tuple[sp.Basic | str, ...]]]:
        casimirs = Casimirs(structure.scaled, known=search.integrals)
        elements.extend([structure.hamiltonian, *structure.scaled.matrix.flat])
        yield (found := presented(problem, structure, casimirs)), (*generic(problem), *validity(problem, elements))
        elements.extend(casimirs.found)
        yield with_casimirs(found, casimirs), (*generic(problem), *validity(problem, elements))

    for found, assumed in stages(first):
        result = HamiltonianFlow(
            system=view, verdict="hamiltonizable", reason=reason, structure=found, assumptions=assumed
        )
        yield result
    yield "looking for a second structure"
    if second := next((s for s in structures if are_compatible(first.scaled, s.scaled)), None):
        yield from (replace(result, second_structure=s, assumptions=assumed) for s, assumed in stages(second))
