from collections.abc import Iterator, Sequence

from sympy import Ne

from helmholtz.results.candidate import Judgement, OpenBranch
from helmholtz.views.answers import document
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.answers.structure import NEW_TIME
from helmholtz.views.document import Block, Formula, Heading, Paragraph, headline, sentence
from helmholtz.words import undotted


@document.register
def _judgement(result: Judgement) -> Iterator[Block]:
    if result.branches:
        yield headline("Candidate", "valid only for special values of its unknowns")
        yield from _branches(result.branches, "Branch")
    else:
        yield from _verdict(result)
    if result.open_branches:
        yield Heading("Undecided")
        yield Paragraph("It is not known whether these conditions have a solution that makes the candidate valid.")
        yield from _branches(result.open_branches, "Case")


def _verdict(result: Judgement) -> Iterator[Block]:
    scope = " for arbitrary unknowns" if result.open_branches else ""
    yield headline("Candidate", f"{'valid' if result.valid else 'not valid'}{scope}")
    yield sentence(result.reason)
    for key, value in result.residuals.items():
        if "," in key:
            yield Formula(f"Jac({key.replace(',', ', ')})", value)
        elif undotted(key)[1]:
            yield Formula(f"error({key})", value, "the candidate's rate less the true one")
        else:
            yield Formula(key, value, "should vanish")
    if result.canonical_momenta:
        yield Paragraph("The Hamiltonian was read in these momenta:")
        yield from formulas(result.canonical_momenta)
        if result.multiplier is not None:
            yield Formula("N", result.multiplier, NEW_TIME)
    if result.branches is not None and not result.open_branches:
        yield Paragraph("No values of its unknowns were found that mend it.")
    if not result.valid:
        yield from _hints(result)


def _hints(result: Judgement) -> Iterator[Block]:
    if result.multiplier is None and set(result.residuals) != {"divergence"}:
        yield Paragraph("It was tested in the time $t$. If it belongs to a new time, give its `multiplier` too.")
    mends = {"the reciprocal of the multiplier": result.reciprocal, "the opposite gauge": result.opposite_gauge}
    if changes := [change for change, helps in mends.items() if helps]:
        convention = f"Here {NEW_TIME}, the bracket is divided by $N$, and $B$ is added to dq^dp."
        yield Paragraph(f"It would pass with {' and '.join(changes)}. {convention}")


def _branches(branches: Sequence[OpenBranch], label: str) -> Iterator[Block]:
    for number, branch in enumerate(branches, 1):
        if len(branches) > 1:
            yield Paragraph(f"{label} {number}:")
        yield from (Formula(x, value) for x, value in branch.values.items())
        yield from (Formula(equation.lhs, equation.rhs) for equation in branch.equations)
        yield from (Formula(None, Ne(f, 0, evaluate=False)) for f in branch.nonzero)
