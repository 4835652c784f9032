"""The reductions by generators that `symmetry` asks for, or that a search falls back on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.errors import Undecided
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian import mechanical, symmetries
from helmholtz.hamiltonian.claims.quotient import Reduces
from helmholtz.hamiltonian.flows import Space
from helmholtz.hamiltonian.orbits import Orbits
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.quotient import NotPushed, Quotient, subgroups
from helmholtz.hamiltonian.reasons import NoSymmetry
from helmholtz.hamiltonian.reduction import ByInvariants
from helmholtz.mechanics.problem import AUTO, Problem
from helmholtz.mechanics.system import System
from helmholtz.pde.trials import degree_in
from helmholtz.questions.flows import Posed

S = TypeVar("S")
T = TypeVar("T")
MOST_REFINEMENTS = 3  # of the invariants; each settles one sign


def of_phase(problem: Problem, phase: PhaseSpace, typed: Sequence[Expr]) -> Iterator[ByInvariants]:
    """With constraints, a group that acts freely comes first: it leaves momenta, and so the search for a gauge."""
    system, space = phase.system, phase.system.space
    fields = [symmetries.on_momenta(phase, y) for y in symmetries.of_system(system, typed)]
    orbits = Orbits(phase.field, fields, space.coordinates, phase.momenta, space.relations)
    for quotient in _quotients(problem, orbits, typed, [system.lagrangian, *space.rates], bool(space.solved)):
        yield ByInvariants(phase, quotient=quotient)


def of_driven(problem: Problem, system: System, typed: Sequence[Expr]) -> Iterator[Posed]:
    """With affine constraints, a drift or forces: in the velocities."""
    space = system.space
    fields = [symmetries.on_velocities(system, y) for y in symmetries.of_system(system, typed)]
    orbits = Orbits(system.field, fields, space.coordinates, space.free_velocities, space.relations)
    quotients = _quotients(problem, orbits, typed, [system.lagrangian, *space.rates], bool(space.solved))
    yield from those_that_serve(lambda quotient: _posed(problem, quotient, system.regular_flow()), quotients)


def of_first_order(problem: Problem, space: Space) -> Iterator[Posed]:
    """Invariants that are linear in the speeds keep the equations mechanical, if the generators do."""
    fields, motion = symmetries.of_flow(space.motion, space.relations, problem.symmetry), space.motion

    def is_kept(speeds: mechanical.Speeds) -> bool:
        components = ((x, c) for y in fields for x, c in y.components.items())
        return all(degree_in(c, speeds) == int(x in speeds) for x, c in components)

    speeds = next(filter(is_kept, mechanical.splits(motion)), ())
    orbits = Orbits(motion.field, fields, tuple(x for x in space.variables if x not in speeds), speeds, space.relations)
    quotients = _quotients(problem, orbits, problem.symmetry, list(motion.components.values()), False)
    yield from those_that_serve(lambda quotient: _posed(problem, quotient, motion), quotients)


def of_bivector(problem: Problem, bracket: Bivector) -> Quotient:
    fields = symmetries.of_bivector(bracket, problem.symmetry)
    orbits = Orbits(bracket.field, fields, bracket.variables, (), bracket.relations)
    return next(_quotients(problem, orbits, problem.symmetry, list(bracket.entries.values()), False))


def with_motion(problem: Problem, reduction: ByInvariants) -> ByInvariants:
    """The same, or one with other invariants if its motion needs those."""

    def moving(quotient: Quotient) -> tuple[ByInvariants, VectorField]:
        own = reduction if quotient is reduction.quotient else replace(reduction, quotient=quotient)
        return own, own.motion

    return _refining(problem, moving, reduction.quotient)[0]


def _posed(problem: Problem, first: Quotient, flow: VectorField) -> Posed:
    quotient, motion = _refining(problem, lambda quotient: (quotient, quotient.motion(flow)), first)
    return Posed(Space(motion, quotient.relations), Reduces(problem, quotient, motion))


def _refining(problem: Problem, step: Callable[[Quotient], T], quotient: Quotient) -> T:
    """What the step cannot write in the invariants becomes one of them."""
    for _ in range(MOST_REFINEMENTS):
        try:
            return step(quotient)
        except NotPushed as why:
            if (finer := quotient.refined(why.function, problem.names())) is None:
                raise
            quotient = finer
    return step(quotient)


def _quotients(
    problem: Problem, orbits: Orbits, typed: Sequence[Expr], data: Sequence[Element], prefers_free: bool
) -> Iterator[Quotient]:
    """Given generators are taken all together. Of those that were found, a part may serve."""
    if not (fields := [y for y in orbits.generators if y.components]):
        raise Undecided(NoSymmetry())
    orbits = replace(orbits, generators=fields)
    choices = subgroups(orbits, prefers_free) if AUTO in typed else [orbits]
    yield from those_that_serve(lambda choice: Quotient.of(choice, data, problem.names()), choices)


def those_that_serve(step: Callable[[S], T], choices: Iterable[S]) -> Iterator[T]:
    """What the step makes of each choice. If it fails on all, the first failure is raised."""
    failures, is_served = list[Undecided](), False
    for choice in choices:
        try:
            made = step(choice)
        except Undecided as why:
            failures.append(why)
        else:
            is_served = True
            yield made
    if failures and not is_served:
        raise failures[0]
