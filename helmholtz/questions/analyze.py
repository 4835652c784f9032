"""`analyze`: the energy, momenta, Hamiltonian and first integrals of a Lagrangian."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sympy import Basic, Expr, Ne, S, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, hessian, jacobian
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy.hamiltonians import in_momenta
from helmholtz.algebra.tidy.lengths import long_form
from helmholtz.claims.check import Definition, check
from helmholtz.claims.legendre import IsEnergy
from helmholtz.claims.region import Region
from helmholtz.claims.writing import Form
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.flow import LONGEST
from helmholtz.invariants.affine import has_laws
from helmholtz.invariants.claims import Conserved, Energy, Generated, GivesMotion, Independent
from helmholtz.invariants.further import further_integrals, new_traces
from helmholtz.invariants.manipulator import Driven, IsManipulatorForm, IsPowerBalance
from helmholtz.invariants.noether import Integral, noether_integrals, of_affine_symmetries, without_products
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import is_unit, masses_as_typed
from helmholtz.inverse.driven import hides_its_masses, nonlinear_inputs
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import SeekingLagrangian
from helmholtz.inverse.supplied import with_lagrangian
from helmholtz.mechanics.inputs import in_order_of_arguments, inputs_of, saturated_inputs
from helmholtz.mechanics.lagrangian import discontinuities
from helmholtz.mechanics.legendre import legendre, substituted
from helmholtz.mechanics.problem import Options, Problem, momentum
from helmholtz.mechanics.system import System
from helmholtz.pde.reasons import Abandoned, Outcome
from helmholtz.questions.asking.strangers import check_no_accelerations
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.echo import system_view
from helmholtz.questions.mechanical import Mechanical, checked_lagrangian
from helmholtz.reason import Reason
from helmholtz.results.analyze import (
    Analysis,
    FurtherIntegrals,
    PointSymmetries,
    SeekingFurther,
    SeekingSymmetries,
    SeekingTraces,
    WiderSymmetries,
)
from helmholtz.results.system import SystemView

LONGEST_HAMILTONIAN = 3000  # terms beyond those of the Lagrangian, where the accelerations are long
SYMMETRY_WORK = 3_000_000  # unless a degree is asked for: a few seconds
ALTERNATIVES_WORK = 2_000_000  # a few seconds. A charge in general uniform fields takes six times that, for nothing
LONGEST_SEARCHED = 40  # terms of an acceleration. A two-link arm has 20, and with three the search takes minutes.
LARGEST_SEARCHED = 4  # degrees of freedom up to which alternative Lagrangians are looked for


def run(
    problem: Problem, lagrangian: Expr | None, other: Expr | None = None
) -> Iterator[Analysis | SystemView | Reason]:
    typed = problem.lagrangian if lagrangian is None else lagrangian
    is_given = typed is not None
    if typed is None:
        yield SeekingLagrangian()
        model = Mechanical.found(problem) if other is None else Mechanical(problem, with_lagrangian(problem).lagrangian)
    else:
        model = Mechanical(problem if problem.equations else replace(problem, lagrangian=typed), typed)
    read, (problem, typed, friction, repair) = problem, model
    check_no_accelerations(problem, [typed, *(others := [] if other is None else [other])])
    system = model.system(*others)
    space = system.space
    check_tangency(system)
    first = checked_lagrangian(system, typed, "the Lagrangian")
    if discontinuities(space, first):
        raise Undecided("the Lagrangian jumps, so nothing is conserved across its walls")
    if other is not None and (space.psi or system.forces is not None):
        raise InputError("a second Lagrangian gives first integrals only without constraints and external forces")
    second = None if other is None else checked_lagrangian(system, other, "the second Lagrangian")
    yield (view := SystemView.of(read) if repair else system_view(problem, system))
    names, found = _momenta(system, problem.momenta), check(energy := Energy(problem, system, first, typed))
    is_rescaled = not is_given and _is_rescaled(system, first)
    is_formal = not is_given and (is_rescaled or bool(space.psi) or not _has_plausible_masses(system, first))
    result = Analysis(
        system=view, given=is_given, rescaled=is_rescaled, formal=is_formal, **found.statement, _claims=(found,)
    )
    if not is_given and friction is not None and _has_eliminated_positions(read, system):
        result = replace(result, formal=True, _is_mixed=True)
    if not is_given and _is_linear(system):
        result = _as_one_of_several(result, system)
    if repair:
        result = replace(result, repair=repair.statement, _parts=(repair,))
    if friction is not None:
        written = check(Definition(lambda write: write.as_(friction, space.field(friction)), defines="dissipation"))
        result = result._with(written, dissipation=written.statement)
    inputs = in_order_of_arguments(inputs_of(system, first), problem.parameters, problem.time)
    has_others = not is_given and (saturated_inputs(system) or nonlinear_inputs(problem, system))
    if inputs or has_others or system.forces is not None:
        has_scale = is_given or not hides_its_masses(read, system)
        result = _with_balance(result, Driven(system, first, inputs, has_scale))
    longest = LONGEST
    if not (space.psi or system.flow.is_short):  # the inverse of the mass may be long
        longest = LONGEST_HAMILTONIAN + first.size
        yield result
    with attempt("the Hamiltonian"), space.field.limited(longest):
        result = _with_hamiltonian(result, energy, names)
    yield result
    for item in _with_integrals(result, problem, system, first, second):
        result = item if isinstance(item, Analysis) else result
        yield item
    if problem.options.cross_check:
        yield replace(result, cross_checks=cross_checks(system, Witness(first), problem))


def _with_integrals(
    result: Analysis, problem: Problem, system: System, first: Element, second: Element | None
) -> Iterator[Analysis | Reason]:
    """Where the accelerations are long, as for an arm, H must not wait for searches that `integrals` makes too."""
    field, degree = system.field, problem.options.degree
    if not system.flow.is_short and system.forces is not None and degree is None:  # forces seldom leave a symmetry
        yield _left_out(result, PointSymmetries(), FurtherIntegrals())
        return
    yield SeekingSymmetries()
    listing, integrals = _Listing(system, state := OnSheet.of(system), first), None
    work = SYMMETRY_WORK if degree is None and has_laws(system) else math.inf
    with attempt("Noether's integrals"), field.tentatively(), field.working(work):
        integrals = without_products(state, noether_integrals(system, first, degree))
    if integrals is None:
        with field.tentatively():
            affine = of_affine_symmetries(state, first) if has_laws(system) else []
        left = WiderSymmetries() if has_laws(system) else PointSymmetries()
        result = replace(result, abandoned=(Abandoned(left, Outcome.TOO_MUCH_WORK, None),))
        yield _left_out(listing.extended(result, affine), FurtherIntegrals())
        return
    yield (result := listing.extended(result, integrals))
    if second is None and not _is_worth_searching(system, degree):
        yield _left_out(result, FurtherIntegrals())
        return
    yield SeekingTraces()
    later = []  # a trace of higher degree is often a polynomial in integrals that are still to be found
    for alternative in _alternatives(system, problem, integrals) if second is None else [second]:
        if _is_quadratic(system, alternative):
            result = _as_one_of_several(result, system)
        if second is not None:  # the user's own pair is shown even if it adds nothing new
            found = check(GivesMotion(system, second))
            integrals += new_traces(system, first, second, [], 2)
            yield listing.extended(result._with(found, alternatives=(found.statement,)), integrals)
            return
        traces = new_traces(system, first, alternative, integrals, len(result.alternatives) + 2)
        if not all(_is_quadratic(system, f.value) for f in traces):
            later.append(alternative)
        elif traces:
            yield (result := listing.with_traces(result, integrals, alternative, traces))
    yield SeekingFurther()
    with field.tentatively():
        integrals += listing.fitting(result, further_integrals(system, state, first, integrals))
    yield (result := listing.extended(result, integrals))
    for alternative in later:
        if traces := new_traces(system, first, alternative, integrals, len(result.alternatives) + 2):
            yield (result := listing.with_traces(result, integrals, alternative, traces))


def _is_quadratic(system: System, f: Element) -> bool:
    u = system.space.velocities
    return not any(x.depends_on(*u) for x in hessian(f, u).flat if x)


def _is_worth_searching(system: System, degree: int | None) -> bool:
    """For integrals beyond Noether's. Those of a damped or driven machine take long, and fill pages."""
    if not system.flow.is_short or max(f.size for f in system.accelerations) > LONGEST_SEARCHED:
        return False
    space, forces = system.space, () if system.forces is None else system.forces
    is_damped_or_driven = any(f.depends_on(space.time, *space.velocities) for f in forces)
    return degree is not None or len(space.free) == 1 or not is_damped_or_driven


def _left_out(result: Analysis, *searches: Reason) -> Analysis:
    untried = (Abandoned(name, Outcome.NOT_TRIED, None) for name in searches)
    return replace(result, abandoned=(*result.abandoned, *untried))


def _narrows(result: Analysis, region: Region) -> bool:
    """Whether something that was not asked for would confine the whole answer. A pole shows in its own formula."""
    is_new = (a not in result.assumptions for a in region.conditions if isinstance(a, Basic) and not isinstance(a, Ne))
    return any(is_new) or not set(region.where) <= set(result.where)


def _with_balance(result: Analysis, driven: Driven) -> Analysis:
    balance = check(IsPowerBalance(driven))
    result = result._with(balance, power_balance=balance.statement)
    if not IsManipulatorForm.applies(driven):
        return result
    form = check(IsManipulatorForm(driven))
    return result._with(form, manipulator=form.statement)


def _is_linear(system: System) -> bool:
    """With constant coefficients. Then each mode may have a mass of its own."""
    state, variables = set(system.space.variables[1:]), set(system.space.variables)
    terms = (x for f in system.flow.forcing for x in Pieces.of(f).terms)
    return all(x.diff(z).symbols.isdisjoint(variables) for x in terms for z in x.symbols & state)


def _as_one_of_several(result: Analysis, system: System) -> Analysis:
    """Other mass matrices give this motion too, and equations that show none do not choose among them."""
    if result.given or result.formal or result.system.forces or len(system.space.free) == 1:
        return result
    return replace(result, ambiguous=is_unit(system.mass))


def _has_eliminated_positions(problem: Problem, system: System) -> bool:
    """As the yaw rate of a car whose `coordinates` are its lateral speed. Friction then goes into the potential."""
    at_rest = dict.fromkeys(system.space.velocities, S.Zero)
    return any(value.xreplace(at_rest) != 0 for value in problem.definitions.values())


def _is_rescaled(system: System, lagrangian: Element) -> bool:
    """Whether a single equation was multiplied by something that varies. Of several, most are, as by a radius."""
    if system.space.psi or len(system.space.free) > 1:
        return False
    factor = hessian(lagrangian, system.space.velocities)[0, 0] / system.mass[0, 0]
    return bool(factor.depends_on(*system.space.variables))


def _has_plausible_masses(system: System, lagrangian: Element) -> bool:
    """They are the typed ones; or else positive at the real point, and free of the time and the velocities."""
    space = system.space
    g = hessian(lagrangian, space.velocities)
    if len(g) == 1 or any(np.array_equal(g, mass) for mass in masses_as_typed(system.mass)):
        return True  # of one equation, `_is_rescaled` tells
    if any(x.depends_on(space.time, *space.velocities) for x in g.flat if x):
        return False
    with attempt("the signs of the masses"):
        return bool(np.linalg.eigvalsh([[float(x.value()) if x else 0.0 for x in row] for row in g])[0] > 0)
    return False


def _momenta(system: System, typed: Mapping[Symbol, Symbol]) -> dict[Symbol, Symbol]:
    """With constraints, they are those of L on the constraints, as in `jacobiator`. A Hamiltonian has `typed` some."""
    space = system.space
    taken = {x for g in system.field.ring.generators for x in g.symbols}
    if clash := [p for x in space.free if (p := momentum(x)) in taken and p != typed.get(x)]:
        raise InputError(f"{clash[0]} is the name of a momentum here; rename that constant or coordinate")
    return dict(zip(space.free_velocities, map(momentum, space.free)))


def _with_hamiltonian(result: Analysis, energy: Energy, names: Mapping[Symbol, Symbol]) -> Analysis:
    space, u = energy.system.space, list(names)
    transform = legendre(space.restrict(energy.lagrangian), names)
    velocities, slopes = transform.velocities, array(transform.momenta.values())
    value = substituted(energy.value, velocities) if space.psi and velocities else transform.hamiltonian
    mass = jacobian(slopes, u)
    form: Form = long_form
    if not space.psi and all(entry.symbols.isdisjoint(u) for entry in mass.flat):
        form = partial(in_momenta, mass, slopes - mass @ array(map(space.field, u)))
    if value is None or not (claim := IsEnergy(value, energy.value, transform.momenta, form=form)).holds():
        return result
    found = check(claim)
    return result._with(found, hamiltonian=found.statement)


class _Listing:
    """Checks each integral once, as the list grows."""

    def __init__(self, system: System, state: OnSheet, lagrangian: Element) -> None:
        self.system, self.state, self.lagrangian, self.conserved = system, state, lagrangian, list[Conserved]()
        self._claims: dict[int, Conserved] = {}  # by the id of the value, which each keeps alive

    def _claim(self, value: Element) -> Conserved:
        return self._claims.setdefault(id(value), Conserved(self.state, value))

    def fitting(self, result: Analysis, integrals: Sequence[Integral]) -> list[Integral]:
        return [f for f in integrals if not _narrows(result, self._claim(f.value).verified.region)]

    def with_traces(
        self, result: Analysis, integrals: list[Integral], alternative: Element, traces: Sequence[Integral]
    ) -> Analysis:
        """Adds to `integrals` those of the traces that do not narrow the answer, unless their Lagrangian does."""
        found = check(GivesMotion(self.system, alternative))
        if _narrows(result, found.region) or not (traces := self.fitting(result, traces)):
            return result
        integrals += traces
        return self.extended(result._with(found, alternatives=(*result.alternatives, found.statement)), integrals)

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
    steps, end = space.field.exploring(answers(question)), space.field.work + ALTERNATIVES_WORK
    while True:
        answer = None
        with attempt("alternative Lagrangians"), space.field.working(end - space.field.work):
            answer = next(steps, None)
        if answer is None:
            return
        for witness in answer.witnesses:
            if not any(witness is known for known in seen):
                seen.append(witness)
                yield witness.whole().lagrangian
        if is_full() or (answer.decision.freedom or {}).get("constants") == 1:
            return
