"""`analyze`: the energy, momenta, Hamiltonian and first integrals of a Lagrangian."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import gradient, is_regular
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError, Undecided
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.noether import Integral, noether_integrals, trace_integrals
from helmholtz.invariants.state import StateSpace
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.mechanics.dynamics import Dynamics, dynamics_of
from helmholtz.mechanics.lagrangian import discontinuities, energy, k_matrix
from helmholtz.mechanics.legendre import legendre, substituted
from helmholtz.mechanics.problem import Options, Problem, momentum
from helmholtz.questions.any_motion import with_lagrangian
from helmholtz.questions.checks import cross_checks
from helmholtz.questions.common import check_first_order
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import Result, assumptions, generic
from helmholtz.results.system import SystemView
from helmholtz.views.checks import described, plots_of
from helmholtz.views.document import Block, Formula, Heading, Paragraph, Plot

LARGEST_SEARCHED = 4  # degrees of freedom up to which alternative Lagrangians are looked for


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """`origins` and `generators` run parallel to `integrals`. With constraints, everything is taken on them."""

    lagrangian: Expr
    energy: Expr
    energy_conserved: bool
    momenta: Mapping[str, Expr]  # by the momentum's name, such as p_x
    hamiltonian: Expr | None = None
    integrals: tuple[Expr, ...] = ()
    origins: tuple[str, ...] = ()
    generators: tuple[Mapping[str, Expr] | None, ...] = ()
    independent: int = 0  # how many of the integrals are functionally independent
    alternatives: tuple[Expr, ...] = ()  # the Lagrangians L_2, L_3, ... that the traces come from
    cross_checks: tuple[Any, ...] = ()

    def document(self) -> Iterator[Block]:
        yield Heading("Energy, momenta and Hamiltonian")
        if self.system.lagrangian is None:
            yield Formula("L", self.lagrangian)
        yield Formula("E", self.energy, "conserved" if self.energy_conserved else "not conserved")
        yield from (Formula(Symbol(name), value) for name, value in self.momenta.items())
        if self.hamiltonian is None:
            yield Paragraph("No closed form was found for the inverse of the Legendre map, so there is no H to show.")
        else:
            note = "the energy in these momenta; constraints make the equations non-canonical"
            yield Formula("H", self.hamiltonian, note if self.system.constraints else "")
        yield Heading("First integrals, verified")
        yield from (Formula(f"I_{k}", *pair) for k, pair in enumerate(zip(self.integrals, self.origins), 1))
        yield from (Formula(f"L_{k}", other, "alternative") for k, other in enumerate(self.alternatives, 2))
        if self.alternatives and not any(origin.startswith("tr(") for origin in self.origins):
            yield Paragraph("The traces that the two Lagrangians give are constants.")
        count = f"Functionally independent: {self.independent}." if self.integrals else "None was found."
        yield Paragraph(f"{count} Others may exist.")
        yield from described(self.cross_checks)


def run(problem: Problem, lagrangian: Expr | None, other: Expr | None = None) -> Iterator[Result | SystemView | str]:
    typed = problem.lagrangian if lagrangian is None else lagrangian
    if typed is None:
        yield "looking for a Lagrangian"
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
    yield "looking for symmetries"
    with space.field.tentatively():
        integrals = noether_integrals(sode, first, problem.options.degree)
    yield (result := _with_integrals(result, state, integrals))
    yield "looking for the integrals of alternative Lagrangians"
    for alternative in _alternatives(dynamics, problem, integrals) if second is None else [second]:
        known = integrals if second is None else []  # the user's own pair is shown even if it adds nothing new
        traces = _new_traces(dynamics, first, alternative, known, len(result.alternatives) + 2)
        if traces or second is not None:
            integrals += traces
            result = replace(
                result,
                alternatives=(*result.alternatives, tidy(alternative, space.velocities)),
                assumptions=(*result.assumptions, *assumptions(space.field, [alternative])),
            )
            yield (result := _with_integrals(result, state, integrals))
    yield "looking for further integrals"
    with space.field.tentatively():
        integrals += _further(dynamics, first, integrals) if second is None else []
    yield (result := _with_integrals(result, state, integrals))
    if problem.options.cross_check:
        yield replace(result, cross_checks=cross_checks(dynamics, Witness(first), problem))


def plots(problem: Problem, result: Result) -> Iterator[Plot]:
    return plots_of(replace(problem, lagrangian=result.lagrangian), result.lagrangian, None)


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
    transform, e = legendre(space.restrict(lagrangian), names), space.restrict(energy(space, lagrangian))
    velocities = transform.velocities
    hamiltonian = substituted(e, velocities) if space.psi and velocities else transform.hamiltonian
    return Analysis(
        system=system,
        lagrangian=typed,
        energy=tidy(e, space.velocities),
        energy_conserved=not is_nonzero(dynamics.sode.flow(e)),
        momenta={p.name: tidy(value, space.velocities) for p, value in transform.momenta.items()},
        hamiltonian=hamiltonian and tidy(hamiltonian, tuple(names.values())),
        assumptions=(*assumptions(field, [lagrangian, e, *filter(None, [hamiltonian])]), *generic(problem)),
    )


def _with_integrals(result: Analysis, state: StateSpace, integrals: Sequence[Integral]) -> Analysis:
    values = [integral.value for integral in integrals]
    return replace(
        result,
        integrals=tuple(tidy(value, state.speeds) for value in values),
        origins=tuple(integral.origin for integral in integrals),
        generators=tuple(i.generator and {x.name: tidy(c) for x, c in i.generator.items()} for i in integrals),
        independent=state.rank(values),
        assumptions=tuple(dict.fromkeys([*result.assumptions, *assumptions(state.field, values)])),
    )


def _further(dynamics: Dynamics, lagrangian: Element, known: Sequence[Integral]) -> list[Integral]:
    """Those that come from no point symmetry, as the Runge-Lenz vector does."""
    space, values = dynamics.sode.space, [integral.value for integral in known]
    found = Integrals(StateSpace.of(dynamics.sode), list(gradient(space.restrict(lagrangian), space.free_velocities)))
    found.add(values)
    count = len(found.found)
    return [
        Integral(f, f"of degree {k} in the velocities" if k else "from the equations")
        for f, k in found.searched().found[count:]
    ]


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
            found.append(Integral(trace, f"tr((g1^-1 g{index})^{k})" if k > 1 else f"tr(g1^-1 g{index})"))
    return found
