from collections.abc import Iterator

from helmholtz.results.motion import Motion
from helmholtz.views.answers import document
from helmholtz.views.document import Block, Heading, Paragraph, listed


@document.register
def _motion(result: Motion) -> Iterator[Block]:
    yield Heading("Motion")
    yield Paragraph("A function of the time and the state ", *listed(result.variables), ".")
