"""A Lagrangian for the questions that need one, or gain by one, where the user gave equations."""

from dataclasses import replace

from sympy import Add

from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy.lengths import long_form
from helmholtz.errors import Undecided
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.sheets import near_relations
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import best_witness
from helmholtz.inverse.state_space import phase_of
from helmholtz.mechanics.canonical import typed_momenta
from helmholtz.mechanics.construction import system_of
from helmholtz.mechanics.lagrangian import discontinuities
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.mechanics.rates import PLAIN_RATE
from helmholtz.mechanics.system import System

GLANCE_WORK = 3_000_000  # for a Lagrangian that was not asked for: about a second
TERM_WORK = 500  # beyond that, for each term of the equations
GLANCE_TERMS, GLANCE_SWELL = 500, 10  # of one formula on the way, or so many times the longest rate: a glance is short
FEW_EQUATIONS = 6  # up to which the general search takes under a second
MOST_LEFT_OVER = 16  # functions that a glance leaves in the field, where each slows all later work


def with_lagrangian(problem: Problem) -> Problem:
    """With the best Lagrangian of its equations in their place: one that needs no dissipation function."""
    question = Question.of(replace(problem, options=replace(problem.options, dissipative=False)))
    with question.space.field.tentatively():
        if (witness := _of_rows(question) or best_witness(question, screened=True)) is None:
            raise Undecided(
                "no Lagrangian was found for these equations; `solve` says more,"
                + ("" if problem.constraints else " `repair` looks for a wrong term,")
                + " and `integrals` needs none"
            )
    lagrangian = long_form(witness.whole().lagrangian, question.space.velocities)
    dependent = question.space.dependent_velocities
    return replace(problem, equations=(), lagrangian=lagrangian, dependent=dependent)


def system_with_lagrangian(problem: Problem) -> System:
    """The motion of any problem, with a Lagrangian if one is given or quickly found."""
    system = system_of(problem)
    check_tangency(system)
    if system.given_lagrangian is not None or system.space.quasi:
        return system
    if not system.space.is_first_order:
        before, lagrangian = len(system.field.ring.generators), _glance(system, problem.options)
        if len(system.field.ring.generators) > before + MOST_LEFT_OVER:
            with (system := system_of(problem)).field.tentatively():
                lagrangian = None if lagrangian is None else read_apart(system.field, lagrangian.expr())
        return replace(system, given_lagrangian=lagrangian)
    phase = phase_of(problem, system.flow) if problem.is_first_order else None
    return replace(system, given_lagrangian=phase.lagrangian()) if phase else system


def state_of(problem: Problem) -> OnSheet:
    """Where the integrals of a problem are sought. In equations that were typed in first order, every variable counts
    towards a degree; but only the momenta do if a Hamiltonian is a polynomial in them."""
    system = system_with_lagrangian(near_relations(problem))
    momenta = typed_momenta(problem)
    speeds = momenta if momenta and Add(problem.hamiltonian).is_polynomial(*momenta) else ()
    return OnSheet.of(system if system.eliminated == speeds else replace(system, eliminated=speeds))


def _of_rows(question: Question) -> Witness | None:
    """That of the equations times constants, where the search for all multipliers would take far longer."""
    system, space, class_ = question.system, question.space, question.class_
    if space.solved or class_.metric is not None or question.factors or question.two_form:
        return None
    if len(space.free) <= FEW_EQUATIONS and system.flow.is_short and max(x.size for x in system.data) <= PLAIN_RATE:
        return None
    from helmholtz.inverse.formulations.as_typed import SCALED, WITH_FORCES, AsTyped

    shortlist = (posed := AsTyped(question)).shortlist()
    methods = (method for method in posed.methods if method in (WITH_FORCES, SCALED))
    for _ in posed.search.run(methods, posed, take=shortlist.add):
        return shortlist.best()[0]
    return None


def _glance(system: System, options: Options) -> Element | None:
    space, field = system.space, system.field
    class_ = LagrangianClass(space.unconstrained(), quadratic=bool(space.psi))
    sizes = [x.size for x in system.data]
    longest, work = max(GLANCE_TERMS, GLANCE_SWELL * max(sizes), sum(sizes)), GLANCE_WORK + TERM_WORK * sum(sizes)
    with attempt("a Lagrangian"), field.tentatively(), field.working(work), field.limited(longest):
        question = Question(system, class_, Options(seed=options.seed))
        witness = _of_rows(question) or best_witness(question, screened=True, quick=True)
        if witness and not discontinuities(space, lagrangian := witness.whole().lagrangian):
            return lagrangian
    return None
