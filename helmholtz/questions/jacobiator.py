"""`jacobiator`: the nonholonomic bracket, or a given one, and its Jacobiator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.claims.check import Fields, check
from helmholtz.hamiltonian.claims.jacobiator import Agree, HasJacobiator, in_frame, momenta_and_energy
from helmholtz.hamiltonian.claims.quotient import Reduces
from helmholtz.hamiltonian.jacobiators import Splitting, koon_marsden
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.reasons import CyclicSum, GlobalFormula, KoonMarsden
from helmholtz.hamiltonian.reduction import ByInvariants, Reduction, adapted_to, given_bracket, reduced_bracket
from helmholtz.hamiltonian.symmetries import is_by_generators
from helmholtz.mechanics.construction import forward_system
from helmholtz.mechanics.problem import Problem
from helmholtz.questions import quotients, structure
from helmholtz.questions.echo import system_view
from helmholtz.reason import Reason
from helmholtz.results.bracket import Alternating, Bracket
from helmholtz.results.jacobiator import CheckingRoutes, InFrame, Jacobiator, ReducedBracket
from helmholtz.results.system import SystemView

LONGEST = 1000  # terms of a formula. The classical systems stay below; four trailers would fill a megabyte.


def run(problem: Problem) -> Iterator[Jacobiator | SystemView | Reason]:
    if problem.bivector:
        yield _of_bivector(problem)
        return
    splitting = None
    if _may_be_abbreviated(problem):
        with attempt("the Jacobiator, multiplied out"):
            splitting = _short(_splitting(problem))
        if splitting is None:
            with attempt("the Jacobiator, with abbreviations"):
                yield _abbreviated(problem)
                return
    yield from _of_system(problem, splitting or _splitting(problem))


def _splitting(problem: Problem) -> Splitting:
    system = adapted_to(forward_system(problem), problem.symmetry)
    return Splitting.of(PhaseSpace.of(system, problem.frame), problem.complement)


def _may_be_abbreviated(problem: Problem) -> bool:
    has_own_frame = problem.frame or problem.complement or problem.velocities or problem.controls
    return bool(problem.constraints) and not (has_own_frame or problem.equations or is_by_generators(problem))


def _short(splitting: Splitting) -> Splitting:
    """Raises TooLarge if it is not."""
    with splitting.phase.field.limited(LONGEST):
        _ = splitting.phase.hamiltonian, splitting.phase.bracket.jacobiator
    return splitting


def _abbreviated(problem: Problem) -> Jacobiator:
    from helmholtz.hamiltonian.abbreviated import AbbreviatedPhase
    from helmholtz.hamiltonian.claims.abbreviated import HasAbbreviatedJacobiator

    found = check(HasAbbreviatedJacobiator(problem, AbbreviatedPhase(problem)))
    outside = (*problem.moving, *map(Symbol, found.statement["abbreviations"]))
    fields = _tables(found.statement, outside)
    if problem.symmetry:
        fields["reduced"] = ReducedBracket(**_tables(dict(vars(fields["reduced"])), outside))
    return Jacobiator(system=SystemView.of(problem), **fields, _claims=(found,))


def _of_system(problem: Problem, splitting: Splitting) -> Iterator[Jacobiator | SystemView | Reason]:
    phase, system = splitting.phase, splitting.phase.system
    reduction: Reduction | None = None
    if is_by_generators(problem):
        reduction = next(quotients.of_phase(problem, phase, problem.symmetry))
    elif problem.symmetry:
        reduction = Reduction.by(phase, problem.symmetry)
    yield (view := system_view(problem, system))

    bracket, jacobiator, is_in_coordinates = phase.bracket, splitting.jacobiator(), phase.affgebroid.is_jet_bundle
    routes = {GlobalFormula(): jacobiator, CyclicSum(): bracket.jacobiator}
    energy, agreed = check(momenta_and_energy(phase)), check(Agree(bracket, routes))
    found = check(HasJacobiator(problem, bracket, jacobiator, phase.momenta, is_in_coordinates))
    fields = _tables(found.statement, problem.moving) | energy.statement | agreed.statement
    result = Jacobiator(system=view, **fields, _claims=(found, energy, agreed))
    if problem.frame or problem.complement:
        result = _with_frame(result, splitting)
    if reduction:
        claim = HasJacobiator(problem, reduction.bracket, reduction.bracket.jacobiator, reduction.momenta)
        result = _with_reduced(result, claim)
    if isinstance(reduction, ByInvariants):
        result = _with_invariants(result, Reduces(problem, reduction.quotient, None))
    yield result

    if is_in_coordinates:
        yield CheckingRoutes()
        agreed = check(Agree(bracket, {**routes, KoonMarsden(): koon_marsden(phase)}))
        yield result._with(agreed, **agreed.statement)


def _of_bivector(problem: Problem) -> Jacobiator:
    bracket = given_bracket(problem)
    quotient = quotients.of_bivector(problem, bracket) if is_by_generators(problem) else None
    reduced = quotient.bracket(bracket) if quotient else reduced_bracket(bracket, problem.symmetry)
    found = check(HasJacobiator(problem, bracket, bracket.jacobiator))
    route = check(Agree(bracket, {CyclicSum(): bracket.jacobiator}))
    fields = _tables(found.statement, problem.moving) | route.statement
    result = Jacobiator(system=SystemView.of(problem), **fields, _claims=(found, route))
    result = _with_invariants(result, Reduces(problem, quotient, None)) if quotient else result
    return _with_reduced(result, HasJacobiator(problem, reduced, reduced.jacobiator)) if problem.symmetry else result


def _with_invariants(result: Jacobiator, claim: Reduces) -> Jacobiator:
    record, found = structure.reduced(claim)
    return result._with(found, reduction=record)


def _with_reduced(result: Jacobiator, claim: HasJacobiator) -> Jacobiator:
    found = check(replace(claim, is_reduced=True))
    return result._with(found, reduced=ReducedBracket(**_tables(found.statement, claim.problem.moving)))


def _with_frame(result: Jacobiator, splitting: Splitting) -> Jacobiator:
    found, frame, complement = check(in_frame(splitting)), splitting.phase.frame, splitting.complement
    tables = InFrame(
        transverse_momenta=found.statement["transverse_momenta"],
        curvature=Alternating(found.statement["curvature"], frame, rank=2, upper=complement),
        jacobiator=Alternating(found.statement["jacobiator"], [*frame, *complement, *splitting.phase.momenta], rank=3),
    )
    return result._with(found, in_frame=tables)


def _tables(stated: Fields, outside: Sequence[Symbol]) -> Fields:
    z = stated["variables"]
    return stated | {
        "bracket": Bracket(stated["bracket"], z, outside),
        "jacobiator": Alternating(stated["jacobiator"], z, rank=3),
    }
