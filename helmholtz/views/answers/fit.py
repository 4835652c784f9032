from collections.abc import Iterator

from helmholtz.results.fit import Fitted, NoGoodFit, NotSampled, OnlyValues
from helmholtz.views.answers import document
from helmholtz.views.answers.solve import approximation
from helmholtz.views.document import Block, Heading, sentence
from helmholtz.views.wording import Words

_ONLY_VALUES = "forces known only by their values allow no exact verdict"


def _no_good_fit(reason: NoGoodFit) -> str:
    best = "" if reason.error is None else ": the best had an acceleration error of ${error:.2g}$"
    return f"{_ONLY_VALUES}, and no fit on this box was good{best}"


WORDS: Words = {
    OnlyValues: _ONLY_VALUES,
    NoGoodFit: _no_good_fit,
    NotSampled: "the function could not be sampled in time",
}


@document.register
def _fitted(result: Fitted) -> Iterator[Block]:
    yield Heading("Verdict: unknown")
    yield sentence(result.reason)
    yield from approximation(result.approximate) if result.approximate else ()
