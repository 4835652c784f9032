from collections.abc import Iterator

from sympy import Eq, Ne, Symbol

from helmholtz.results import search
from helmholtz.results.search import Ansatz, Branch, Branches, SolvedValues
from helmholtz.views.answers import document, parts
from helmholtz.views.document import Block, Heading, Paragraph, listed
from helmholtz.views.wording import Words
from helmholtz.words import plural


def _ansatz(ansatz: Ansatz) -> str:
    names = "" if ansatz.variables is None else " in {variables} and their functions"
    kind = f"polynomial of degree {{degree}}{names}" if ansatz.degree else "constant"
    kind += ", or that times one of the factors" if ansatz.has_factors else ""
    words = "the given metric" if ansatz.shape is None else f"a {{shape}} multiplier, {kind}"
    fields = "; $L$ quadratic in the velocities, with forces polynomial of degree {field_degree}"
    return words if ansatz.field_degree is None else words + fields


WORDS: Words = {
    Ansatz: _ansatz,
    search.AtDegree: "degree {degree}",
    search.Unexamined: "special values of the unknowns in {function} were not examined",
    search.Unresolved: "some branches could not be resolved",
    search.NoneFound: "no branch was found, but {caveat}",
    search.MaybeEmptyBranches: lambda r: f"no real value was found on {plural('branch', len(r.branches))} {{branches}}",
}


@document.register
def _branches(result: Branches) -> Iterator[Block]:
    count = len(result.branches)
    yield Heading(f"{count or 'No'} {plural('branch', count)}")
    yield Paragraph(
        "Ansatz: ", result.ansatz, ".", *([] if result.class_.is_everything else [" Class: ", result.class_, "."])
    )
    if not result.branches:
        yield Paragraph("There may be Lagrangians outside it: `classify` examines every value, with no ansatz.")
    for k, branch in enumerate(result.branches, 1):
        yield Heading(f"Branch {k}" + (f": multipliers of dimension {branch.dimension}" if branch.dimension else ""))
        yield _described(branch)
        yield from _lagrangians(branch)
    if result.unresolved:
        yield Heading("Unresolved: there may be more solutions")
        yield from map(_described, result.unresolved)


def _described(part: SolvedValues) -> Paragraph:
    relations = [Eq(Symbol(x), value, evaluate=False) for x, value in part.values.items()]
    relations += [Eq(f, 0, evaluate=False) for f in part.zero] + [Ne(f, 0, evaluate=False) for f in part.nonzero]
    return Paragraph("Where ", *listed(relations), ".") if relations else Paragraph("For all values.")


def _lagrangians(branch: Branch) -> Iterator[Block]:
    for k in range(len(branch.lagrangians)):
        yield from parts.kth_pair(k, branch.lagrangians, branch.dissipations, "verified")
        if branch.lagrange_multipliers:
            yield from parts.lagrange_multipliers(branch.lagrange_multipliers[k], "Lagrange multiplier")
