from collections.abc import Iterator

from helmholtz.results.multipliers import MayBeNoBasis, Multipliers, NoBasis
from helmholtz.views.answers import document
from helmholtz.views.document import Block, Formula, Paragraph, headline, listed
from helmholtz.views.wording import Words

WORDS: Words = {
    NoBasis: "no basis can be proved complete, since {doubt}; `solve` still finds Lagrangians",
    MayBeNoBasis: "these are multipliers, but may be no basis, since {doubt}",
}


@document.register
def _multipliers(result: Multipliers) -> Iterator[Block]:
    dimension = f"dimension {'' if result._is_whole else 'at least '}{len(result)}"
    yield headline(f"Polynomial multipliers up to degree {result.degree}", dimension)
    if not result.class_.is_everything:
        yield Paragraph("Class: ", result.class_, ".")
    if result.factors:
        yield Paragraph("The polynomials may be multiplied by ", *listed(result.factors, " or "), ".")
    yield from (Formula(f"g_{k}", g) for k, g in enumerate(result.basis, 1))
    if not result.basis:
        yield Paragraph("This rules out no other multiplier; `decide` says whether there is one.")
