"""`analyze`: the energy, momenta, Hamiltonian and first integrals of a Lagrangian."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Basic, Expr, Ne

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import gradient, is_regular
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Definition, check
from helmholtz.claims.legendre import IsEnergy
from helmholtz.claims.region import Region
from helmholtz.errors import InputError, Undecided
from helmholtz.invariants.claims import Conserved, Energy, Generated, GivesMotion, Independent
from helmholtz.invariants.further import further_integrals, new_traces
from helmholtz.invariants.noether import Integral, noether_integrals
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.damped import damped_form
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import SeekingLagrangian
from helmholtz.inverse.supplied import with_lagrangian
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.lagrangian import discontinuities, k_matrix
from helmholtz.mechanics.legendre import legendre, substituted
from helmholtz.mechanics.problem import Options, Problem, momentum
from helmholtz.mechanics.system import System
from helmholtz.questions.asking.strangers import check_no_accelerations
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.echo import system_view
from helmholtz.reason import Reason
from helmholtz.results.analyze import Analysis, SeekingFurther, SeekingSymmetries, SeekingTraces
from helmholtz.results.system import SystemView

LARGEST_SEARCHED = 4  # degrees of freedom up to which alternative Lagrangians are looked for


def run(
    problem: Problem, lagrangian: Expr | None, other: Expr | None = None
) -> Iterator[Analysis | SystemView | Reason]:
    typed = problem.lagrangian if lagrangian is None else lagrangian
    friction = None
    if typed is None:
        yield SeekingLagrangian()
        damped = _damped(problem) if other is None else None
        typed, friction = damped or (with_lagrangian(problem).lagrangian, None)
    if not problem.equations:
        problem = replace(problem, lagrangian=typed)
    check_no_accelerations(problem, given := [typed] if other is None else [typed, other])
    system = plain_system(problem, *given)
    if friction is not None:
        forces = gradient(system.field(friction), system.space.velocities)
        system = replace(system, forces=forces if system.forces is None else forces + system.forces)
    space, state = system.space, OnSheet.of(system)
    check_tangency(system)
    first = _checked(system, typed, "the Lagrangian")
    if discontinuities(space, first):
        raise Undecided("the Lagrangian jumps, so nothing is conserved across its walls")
    if other is not None and (space.psi or system.forces is not None):
        raise InputError("a second Lagrangian gives first integrals only without constraints and external forces")
    second = None if other is None else _checked(system, other, "the second Lagrangian")
    yield (view := system_view(problem, system))
    result = _legendre_part(problem, view, system, typed, first)
    if friction is not None:
        written = check(Definition(lambda write: write.as_(friction, space.field(friction)), defines="dissipation"))
        result = replace(result, dissipation=written.statement, _claims=(*result._claims, written))
    yield result
    yield SeekingSymmetries()
    with space.field.tentatively():
        integrals = noether_integrals(system, first, problem.options.degree)
    listing = _Listing(system, state, first)
    yield (result := listing.extended(result, integrals))
    yield SeekingTraces()
    for alternative in _alternatives(system, problem, integrals) if second is None else [second]:
        known = integrals if second is None else []  # the user's own pair is shown even if it adds nothing new
        traces = new_traces(system, first, alternative, known, len(result.alternatives) + 2)
        if traces or second is not None:
            found = check(GivesMotion(system, alternative))
            if second is None and (_narrows(result, found.region) or not (traces := listing.fitting(result, traces))):
                continue
            integrals += traces
            alternatives = (*result.alternatives, found.statement)
            result = replace(result, alternatives=alternatives, _claims=(*result._claims, found))
            yield (result := listing.extended(result, integrals))
    yield SeekingFurther()
    if second is None:
        with space.field.tentatively():
            integrals += listing.fitting(result, further_integrals(system, state, first, integrals))
    yield (result := listing.extended(result, integrals))
    if problem.options.cross_check:
        yield replace(result, cross_checks=cross_checks(system, Witness(first), problem))


def _damped(problem: Problem) -> tuple[Expr, Expr] | None:
    """The L and the D of damped equations, whose mechanical energy is the one that is asked for."""
    question = Question.of(problem)
    with question.space.field.tentatively():
        witness = damped_form(question)
    if witness is None or witness.dissipation is None:
        return None
    return tidy(witness.lagrangian, question.space.velocities), tidy(witness.dissipation, question.space.velocities)


def _narrows(result: Analysis, region: Region) -> bool:
    """Whether something that was not asked for would confine the whole answer. A pole shows in its own formula."""
    is_new = (a not in result.assumptions for a in region.conditions if isinstance(a, Basic) and not isinstance(a, Ne))
    return any(is_new) or not set(region.where) <= set(result.where)


def _checked(system: System, typed: Expr, name: str) -> Element:
    lagrangian = system.field(typed)
    if any(map(is_nonzero, Witness(lagrangian).residuals(system))):
        raise InputError(f"{name} does not give this motion; `verify` shows which equation fails")
    if not is_regular(k_matrix(system.space, lagrangian)):
        raise InputError(f"{name} is singular: its equations cannot be solved for the accelerations")
    return lagrangian


def _legendre_part(problem: Problem, view: SystemView, system: System, typed: Expr, lagrangian: Element) -> Analysis:
    """With constraints, the momenta are those of L on the constraints, as in `jacobiator`."""
    space, field = system.space, system.field
    taken = {x for g in field.ring.generators for x in g.symbols}
    if clash := [p for p in map(momentum, space.free) if p in taken]:
        raise InputError(f"{clash[0]} is the name of a momentum here; rename that constant or coordinate")
    names = dict(zip(space.free_velocities, map(momentum, space.free)))
    transform, energy = legendre(space.restrict(lagrangian), names), Energy(problem, system, lagrangian, typed)
    velocities, hamiltonians = transform.velocities, []
    value = substituted(energy.value, velocities) if space.psi and velocities else transform.hamiltonian
    if value is not None and (claim := IsEnergy(value, energy.value, transform.momenta)).holds():
        hamiltonians.append(check(claim))
    found = check(energy)
    return Analysis(
        system=view,
        **found.statement,
        hamiltonian=hamiltonians[0].statement if hamiltonians else None,
        _claims=(found, *hamiltonians),
    )


class _Listing:
    """Checks each integral once, as the list grows."""

    def __init__(self, system: System, state: OnSheet, lagrangian: Element) -> None:
        self.system, self.state, self.lagrangian, self.conserved = system, state, lagrangian, list[Conserved]()
        self._claims: dict[int, Conserved] = {}  # by the id of the value, which each keeps alive

    def _claim(self, value: Element) -> Conserved:
        return self._claims.setdefault(id(value), Conserved(self.state, value))

    def fitting(self, result: Analysis, integrals: Sequence[Integral]) -> list[Integral]:
        return [f for f in integrals if not _narrows(result, self._claim(f.value).verified.region)]

    def extended(self, result: Analysis, integrals: Sequence[Integral]) -> Analysis:
        if not (new := integrals[len(self.conserved) :]):
            return result
        self.conserved += (self._claim(integral.value) for integral in new)
        values = [integral.verified for integral in self.conserved[-len(new) :]]
        generators = [None if i.generator is None else check(Generated(self.system, self.lagrangian, i)) for i in new]
        count = check(Independent(self.state, self.conserved, self.state.rank([i.value for i in integrals])))
        return replace(
            result,
            integrals=(*result.integrals, *(value.statement for value in values)),
            origins=tuple(integral.origin for integral in integrals),
            generators=(*result.generators, *(g.statement if g else None for g in generators)),
            **count.statement,
            _claims=(*result._claims, count),
            _parts=(*result._parts, *values, *filter(None, generators)),
        )


def _alternatives(system: System, problem: Problem, integrals: list[Integral]) -> Iterator[Element]:
    """Other Lagrangians of a small free system, for as long as `integrals`, which grows, is not a full set."""
    from helmholtz.inverse.solve import answers

    space = system.space

    def is_full() -> bool:
        return OnSheet.of(system).rank([integral.value for integral in integrals]) == 2 * len(space.free)

    if space.psi or system.forces is not None or len(space.free) > LARGEST_SEARCHED or is_full():
        return
    seen: list[Witness] = []
    question = Question(
        system, LagrangianClass(space), Options(seed=problem.options.seed, factors=problem.options.factors)
    )
    for answer in space.field.exploring(answers(question)):
        for witness in answer.witnesses:
            if not any(witness is known for known in seen):
                seen.append(witness)
                yield witness.whole().lagrangian
        if is_full() or (answer.decision.freedom or {}).get("constants") == 1:
            return
