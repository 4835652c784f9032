from collections.abc import Iterator

from helmholtz.results.decide import ClassifyFinds, Verdict
from helmholtz.views.answers import document
from helmholtz.views.answers.judged import judgement
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph
from helmholtz.views.wording import Words

WORDS: Words = {
    ClassifyFinds: lambda advice: (
        f"`classify --unknowns {','.join(map(str, advice.constants))}` finds the special values"
    )
}


@document.register
def _verdict(result: Verdict) -> Iterator[Block]:
    yield from judgement(result)
    if result.spectral_type:
        case = f" Douglas's case {result.douglas_case}." if result.douglas_case else ""
        spectrum = Paragraph(f"Spectral type: {result.spectral_type}.{case}")
        yield Details(Heading("Jacobi endomorphism"), spectrum, *_hierarchy(result))


def _hierarchy(result: Verdict) -> Iterator[Block]:
    for k, tensor in enumerate(result.jacobi):
        name = "$nabla(Phi)$" if k == 1 else f"$nabla^{k}(Phi)$"
        yield Formula(f"Phi_{k}", tensor, name) if k else Formula("Phi", tensor)
    if result.admissible is not None:
        symmetric = f"The product of $g$ with {'each of these' if result.jacobi[1:] else '$Phi$'} is symmetric only if"
        spans = "a combination, with functions as coefficients, of" if result.admissible[1:] else "a function times"
        yield Paragraph(f"{symmetric} $g$ is {spans}" if result.admissible else f"{symmetric} $g = 0$.")
        yield from (Formula(f"G_{k}", g) for k, g in enumerate(result.admissible, 1))
    if result.kernel is not None:
        yield Formula("v", result.kernel, "in the kernel of $g$")
