from collections.abc import Iterator

from helmholtz.results.multipliers import MayBeNoBasis, Multipliers, NoBasis
from helmholtz.views.answers import document
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed
from helmholtz.views.wording import Words

WORDS: Words = {
    NoBasis: "no basis can be proved complete, since {doubt}; `solve` still finds Lagrangians",
    MayBeNoBasis: "these are multipliers, but may be no basis, since {doubt}",
}


@document.register
def _multipliers(result: Multipliers) -> Iterator[Block]:
    yield Heading(f"Polynomial multipliers up to degree {result.degree}: dimension {len(result)}")
    if not result.class_.is_everything:
        yield Paragraph("Class: ", result.class_, ".")
    if result.factors:
        yield Paragraph("The polynomials may be multiplied by ", *listed(result.factors, " or "), ".")
    yield from (Formula(f"g_{k}", g) for k, g in enumerate(result.basis, 1))
    if not result.basis:
        yield Paragraph("This rules out no other multiplier; `decide` says whether there is one.")
