"""`analyze`: the energy, momenta, Hamiltonian and first integrals of a Lagrangian."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import gradient, is_regular
from helmholtz.claims.check import check
from helmholtz.claims.legendre import IsEnergy
from helmholtz.errors import InputError, Undecided
from helmholtz.invariants.claims import Conserved, Energy, Generated, GivesMotion, Independent
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.noether import Integral, noether_integrals, trace_integrals
from helmholtz.invariants.reasons import FromEquations, FromTrace
from helmholtz.invariants.state import StateSpace
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.mechanics.dynamics import Dynamics, dynamics_of
from helmholtz.mechanics.lagrangian import discontinuities, k_matrix
from helmholtz.mechanics.legendre import legendre, substituted
from helmholtz.mechanics.problem import Options, Problem, momentum
from helmholtz.questions.any_motion import with_lagrangian
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.common import check_first_order
from helmholtz.questions.echo import system_view
from helmholtz.reason import Reason
from helmholtz.results.analyze import Analysis, SeekingFurther, SeekingLagrangian, SeekingSymmetries, SeekingTraces
from helmholtz.results.system import SystemView

LARGEST_SEARCHED = 4  # degrees of freedom up to which alternative Lagrangians are looked for


def run(
    problem: Problem, lagrangian: Expr | None, other: Expr | None = None
) -> Iterator[Analysis | SystemView | Reason]:
    typed = problem.lagrangian if lagrangian is None else lagrangian
    if typed is None:
        yield SeekingLagrangian()
        typed = with_lagrangian(problem).lagrangian
    if not problem.equations:
        problem = replace(problem, lagrangian=typed)
    check_first_order(problem, given := [typed] if other is None else [typed, other])
    dynamics = dynamics_of(problem, *given)
    sode, space, state = dynamics.sode, dynamics.sode.space, StateSpace.of(dynamics.sode)
    check_tangency(dynamics)
    first = _checked(dynamics, typed, "the Lagrangian")
    if discontinuities(space, first):
        raise Undecided("the Lagrangian jumps, so nothing is conserved across its walls")
    if other is not None and (space.psi or dynamics.forces is not None):
        raise InputError("a second Lagrangian gives first integrals only without constraints and external forces")
    second = None if other is None else _checked(dynamics, other, "the second Lagrangian")
    yield (system := system_view(problem, sode))
    yield (result := _legendre_part(problem, system, dynamics, typed, first))
    yield SeekingSymmetries()
    with space.field.tentatively():
        integrals = noether_integrals(sode, first, problem.options.degree)
    listing = _Listing(dynamics, state, first)
    yield (result := listing.extended(result, integrals))
    yield SeekingTraces()
    for alternative in _alternatives(dynamics, problem, integrals) if second is None else [second]:
        known = integrals if second is None else []  # the user's own pair is shown even if it adds nothing new
        traces = _new_traces(dynamics, first, alternative, known, len(result.alternatives) + 2)
        if traces or second is not None:
            integrals += traces
            found = check(GivesMotion(dynamics, alternative))
            alternatives = (*result.alternatives, found.statement)
            result = replace(result, alternatives=alternatives, _claims=(*result._claims, found))
            yield (result := listing.extended(result, integrals))
    yield SeekingFurther()
    with space.field.tentatively():
        integrals += _further(dynamics, state, first, integrals) if second is None else []
    yield (result := listing.extended(result, integrals))
    if problem.options.cross_check:
        yield replace(result, cross_checks=cross_checks(dynamics, Witness(first), problem))


def _checked(dynamics: Dynamics, typed: Expr, name: str) -> Element:
    lagrangian = dynamics.sode.field(typed)
    if any(map(is_nonzero, Witness(lagrangian).residuals(dynamics))):
        raise InputError(f"{name} does not give this motion; `verify` shows which equation fails")
    if not is_regular(k_matrix(dynamics.sode.space, lagrangian)):
        raise InputError(f"{name} is singular: its equations cannot be solved for the accelerations")
    return lagrangian


def _legendre_part(
    problem: Problem, system: SystemView, dynamics: Dynamics, typed: Expr, lagrangian: Element
) -> Analysis:
    """With constraints, the momenta are those of L on the constraints, as in `jacobiator`."""
    space, field = dynamics.sode.space, dynamics.sode.field
    taken = {x for g in field.ring.generators for x in g.symbols}
    if clash := [p for p in map(momentum, space.free) if p in taken]:
        raise InputError(f"{clash[0]} is the name of a momentum here; rename that constant or coordinate")
    names = dict(zip(space.free_velocities, map(momentum, space.free)))
    transform, energy = legendre(space.restrict(lagrangian), names), Energy(problem, dynamics.sode, lagrangian, typed)
    velocities, hamiltonians = transform.velocities, []
    value = substituted(energy.value, velocities) if space.psi and velocities else transform.hamiltonian
    if value is not None and (claim := IsEnergy(value, energy.value, transform.momenta)).holds():
        hamiltonians.append(check(claim))
    found = check(energy)
    return Analysis(
        system=system,
        **found.statement,
        hamiltonian=hamiltonians[0].statement if hamiltonians else None,
        _claims=(found, *hamiltonians),
    )


class _Listing:
    """Checks each integral once, as the list grows."""

    def __init__(self, dynamics: Dynamics, state: StateSpace, lagrangian: Element) -> None:
        self.sode, self.state, self.lagrangian, self.conserved = dynamics.sode, state, lagrangian, list[Conserved]()

    def extended(self, result: Analysis, integrals: Sequence[Integral]) -> Analysis:
        if not (new := integrals[len(self.conserved) :]):
            return result
        self.conserved += (Conserved(self.state, integral.value) for integral in new)
        values = [integral.verified for integral in self.conserved[-len(new) :]]
        generators = [None if i.generator is None else check(Generated(self.sode, self.lagrangian, i)) for i in new]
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


def _further(dynamics: Dynamics, state: StateSpace, lagrangian: Element, known: Sequence[Integral]) -> list[Integral]:
    """Those that come from no point symmetry, as the Runge-Lenz vector does."""
    space, values = dynamics.sode.space, [integral.value for integral in known]
    found = Integrals(state, list(gradient(space.restrict(lagrangian), space.free_velocities)))
    found.add(values)
    count = len(found.found)
    return [Integral(f, FromEquations(k)) for f, k in found.searched().found[count:]]


def _alternatives(dynamics: Dynamics, problem: Problem, integrals: list[Integral]) -> Iterator[Element]:
    """Other Lagrangians of a small free system, for as long as `integrals`, which grows, is not a full set."""
    from helmholtz.inverse.solve import answers

    space = dynamics.sode.space

    def is_full() -> bool:
        return StateSpace.of(dynamics.sode).rank([integral.value for integral in integrals]) == 2 * len(space.free)

    if space.psi or dynamics.forces is not None or len(space.free) > LARGEST_SEARCHED or is_full():
        return
    seen: list[Witness] = []
    question = Question(
        dynamics, LagrangianClass(space), Options(seed=problem.options.seed, factors=problem.options.factors)
    )
    for answer in space.field.exploring(answers(question)):
        for witness in answer.witnesses:
            if not any(witness is known for known in seen):
                seen.append(witness)
                yield witness.whole().lagrangian
        if is_full() or (answer.decision.freedom or {}).get("constants") == 1:
            return


def _new_traces(
    dynamics: Dynamics, first: Element, second: Element, known: Sequence[Integral], index: int
) -> list[Integral]:
    """Those that are functionally independent of the known integrals and of each other."""
    sode, values, found = dynamics.sode, [integral.value for integral in known], []
    state = StateSpace.of(sode)
    rank = state.rank(values)
    for k, trace in enumerate(trace_integrals(sode, first, second), 1):
        if state.is_integral(trace) and state.rank([*values, trace]) > rank:
            values, rank = [*values, trace], rank + 1
            found.append(Integral(trace, FromTrace(index, k)))
    return found
