"""A question with unknown constants as a family of PDEs, and what is asked of its members."""

from collections.abc import Callable
from functools import partial
from itertools import chain, islice

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.varieties import ParameterSpace, Variety
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.formulations.helmholtz import Helmholtz
from helmholtz.inverse.multiplier import jacobi_symmetry
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import answers
from helmholtz.pde.decide import decide
from helmholtz.pde.points import degenerate
from helmholtz.pde.strata import Case, Examined, Family
from helmholtz.pde.system import LinearPDE
from helmholtz.pde.verdict import QUICK, Decision

LEVELS = 4  # of the hierarchy, where jets do not say how many are needed
Decided = Callable[[Variety], Decision]  # at a generic point


def family_of(posed: Formulation, space: ParameterSpace, decided: Decided) -> Family:
    """As `decide` does, it counts multipliers only where no force acts but those of the Lagrangian."""
    is_counted = posed.counts_multipliers and posed.question.is_free
    otherwise = [partial(_by_the_hierarchy, posed, decided)] if type(posed) is Helmholtz else []
    return Family(space, posed.pde, [determinant(posed.dynamics.mass)], posed.consequences, is_counted, otherwise)


def _by_the_hierarchy(posed: Helmholtz, decided: Decided, variety: Variety) -> Examined:
    """Where its rank is the generic one, its solutions are limits of generic ones. They are then singular if those
    are; and if those are one function times a multiplier, so are they, as long as they stay regular."""
    chart, decision = variety.chart, decided(variety)
    ranks = (certificate := decision.certificate or {}).get("hierarchy", [])
    if decision.exists is None or posed.multiplier.diagonal:  # the generic rank is not known, but a full one is proof
        decision, ranks = Decision(False, ""), [0] * LEVELS
    elif not ("level" in certificate or (decision.exists and ranks[-1:] == [1])):
        raise Undecided("the hierarchy does not settle the generic case")
    first = jacobi_symmetry(posed.dynamics.at(chart.values).sode, posed.multiplier.matrix).values()
    equations = [*first, *chain.from_iterable(islice(posed.consequences(chart), len(ranks) - 1))]
    invertible = [posed.multiplier.matrix] if decision.exists else []
    pde = LinearPDE.of(posed.field, (), equations, invertible, posed.multiplier.unknowns.values())
    special = [*degenerate(variety, pde, ranks[-1]), *variety.uncharted()]
    error = certificate["error_probability"] if ranks[-1] else 0.0
    return Case(variety, decision.exists, decision.freedom, error=error), special


def quick_decision(question: Question) -> Decision:
    """By jets, with no search for a Lagrangian."""
    posed = formulate(question)
    if (decision := posed.screen()).exists is None and not (question.is_large or posed.gap()):
        return decide(posed.pde, question.options.seed, effort=QUICK)
    return decision


def found_within(question: Question, work: float) -> tuple[Witness, ...]:
    """What `solve` finds with this much work."""
    field, witnesses = question.space.field, tuple[Witness, ...]()
    with attempt("a search for Lagrangians"), field.working(work):
        for answer in field.exploring(answers(question)):
            witnesses = answer.witnesses or witnesses
    return witnesses
