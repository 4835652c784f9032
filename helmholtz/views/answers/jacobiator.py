from collections.abc import Iterator

from helmholtz.results.jacobiator import CheckingRoutes, Jacobiator, ReducedBracket
from helmholtz.views.answers import document, structure
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.document import Block, Formula, Heading, Paragraph, headline, listed
from helmholtz.views.wording import Words

WORDS: Words = {CheckingRoutes: "checking the Jacobiator by other routes"}


@document.register
def _jacobiator(result: Jacobiator) -> Iterator[Block]:
    if result.hamiltonian is not None:
        yield Heading("Momenta and Hamiltonian")
        yield from formulas(result.momenta)
        yield Formula("H", result.hamiltonian)
    yield from _bracket("Bracket", result)
    yield Paragraph("Computed by ", *listed(result.routes), "; they agree." if len(result.routes) > 1 else ".")
    if result.in_frame:
        yield Heading("In the frame and its complement")
        yield Paragraph("In $Jac$, the name of a field stands for the one-form dual to it.")
        yield from formulas(result.in_frame.transverse_momenta, "p_*")
        yield from formulas(result.in_frame.curvature, "K(*)")
        yield from formulas(result.in_frame.jacobiator, "Jac(*)")
    if result.reduction:
        yield from structure.reduction(result.reduction)
    if result.reduced:
        yield from _bracket("Reduced bracket", result.reduced)
    if result.abbreviations:
        yield Heading("Abbreviations")
        yield Paragraph("Each is a function of the coordinates.")
        yield from formulas(result.abbreviations)


def _bracket(title: str, found: Jacobiator | ReducedBracket) -> Iterator[Block]:
    yield Heading(title)
    yield Paragraph("On ", *listed(found.variables), ". Components that are not listed vanish.")
    yield from formulas(found.bracket, "{*}")
    yield headline(title, {True: "Poisson", False: "not Poisson", None: "not known to be Poisson"}[found.poisson])
    if found.poisson:
        yield Paragraph("The Jacobiator ${f,{g,h}}$ + cyclic vanishes.")
    else:
        yield from formulas(found.jacobiator, "Jac(*)")
    if found.poisson is False:
        yield Paragraph(f"Its characteristic distribution is {'' if found.integrable else 'not '}integrable.")
