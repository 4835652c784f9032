"""A question with unknown constants as a family of PDEs, and what is asked of its members."""

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.varieties import ParameterSpace
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.question import Question
from helmholtz.inverse.solve import answers
from helmholtz.pde.decide import decide
from helmholtz.pde.strata import Family
from helmholtz.pde.verdict import QUICK, Decision


def family_of(posed: Formulation, space: ParameterSpace) -> Family:
    """As `decide` does, it counts multipliers only where no force acts but those of the Lagrangian."""
    is_counted = posed.counts_multipliers and posed.question.is_free
    return Family(space, posed.pde, [determinant(posed.dynamics.mass)], posed.consequences, is_counted)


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
