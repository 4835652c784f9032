"""The freedom with constraints or friction, which is counted once a verdict stands."""

from helmholtz.inverse.question import Question
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import Decision
from helmholtz.questions.mistyped import has_doubtful_decimals

ASKED, IN_PASSING = 1_000_000, 30_000  # work: under a second for `decide`, and a twentieth for `solve`


def with_freedom(problem: Problem, question: Question, decision: Decision, work: int) -> Decision:
    """Known forces fix a scale, so that the Lagrangians are no linear space. A rank may rest on rounding."""
    if not decision.exists or decision.freedom or question.is_free or question.space.is_first_order:
        return decision
    if question.system.forces is not None or has_doubtful_decimals(problem):
        return decision
    from helmholtz.inverse.counting import counted

    return counted(question, decision, work)
