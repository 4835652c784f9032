from collections.abc import Iterator

from helmholtz.results.motion import Integrator, Motion
from helmholtz.views.answers import document
from helmholtz.views.answers.analyze import opening
from helmholtz.views.document import Block, Heading, Paragraph, listed


@document.register
def _motion(result: Motion) -> Iterator[Block]:
    yield Heading("Motion")
    yield Paragraph("A function of the time and the state ", *listed(result.variables), ".")
    yield from _arguments(result)


@document.register
def _integrator(result: Integrator) -> Iterator[Block]:
    yield from opening(result, "Variational integrator", "for")
    yield Paragraph("`simulate` follows the state ", *listed(result.variables), ", in floating point.")
    yield from _arguments(result)


def _arguments(result: Motion | Integrator) -> Iterator[Block]:
    if open_ := (*result.parameters, *result.inputs):
        yield Paragraph("It needs values for ", *listed(open_), ".")
