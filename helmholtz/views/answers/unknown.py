from collections.abc import Iterator

from helmholtz.results.unknown import NoMethod, Unknown
from helmholtz.views.answers import document
from helmholtz.views.document import Block, headline, sentence
from helmholtz.views.wording import Words

WORDS: Words = {NoMethod: "no method applied"}


@document.register
def _unknown(result: Unknown) -> Iterator[Block]:
    yield headline("Verdict", "unknown")
    if result.reason != result.stopped:
        yield sentence(result.reason)
