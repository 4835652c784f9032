from helmholtz.results.fit import NoGoodFit, NotSampled, OnlyValues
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
