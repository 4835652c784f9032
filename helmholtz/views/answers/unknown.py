from collections.abc import Iterator

from helmholtz.results.unknown import NoMethod, Unknown
from helmholtz.views.answers import document
from helmholtz.views.answers.judged import why_unknown
from helmholtz.views.document import Block, headline
from helmholtz.views.wording import Words

WORDS: Words = {NoMethod: "no method applied"}


@document.register
def _unknown(result: Unknown) -> Iterator[Block]:
    yield headline("Verdict", "unknown")
    yield from why_unknown(result.reason, result.stopped)
