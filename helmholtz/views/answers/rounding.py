from collections.abc import Sequence

from helmholtz.results import rounding
from helmholtz.views.wording import Words
from helmholtz.words import series

MOST_NAMED = 3
_ADVICE = "Write them as fractions or as symbols"
_UNSOLVED = "Give the equations as M x'' = f, or solve them in fractions or symbols"
_POINTER = "; `repair` looks for the nearest equations that have a Lagrangian"
_FIELDS = {
    "freedom": "the number of Lagrangians",
    "whole": "whether that is all of the freedom",
    "dimensions": "whether there are other integrals",
    "complete": "whether there are others",
    "dimension": "the dimensions",
    "verdict": "each no",
    "as_written": "whether the equations are Euler-Lagrange as written",
    "positive": "whether a Hessian can be positive definite",
    "spectral_type": "the spectral type",
    "admissible": "which multipliers are admissible",
    "nonholonomic": "whether the constraints are integrable",
    "reactions": "whether the reaction forces differ",
    "energy_conserved": "whether the energy is conserved",
    "poisson": "whether the bracket is Poisson",
    "reduced": "whether the reduced bracket is Poisson",
    "by_time_alone": "whether a change of time suffices",
    "invariant_measure": "whether there is an invariant measure",
    "strata": "each no in the table",
    "final_constraints": "whether there is any motion, and where",
    "regular": "whether the equations are regular",
    "included": "whether nonholonomic motions are vakonomic",
}


def _some(words: Sequence[str]) -> str:
    more = len(words) - MOST_NAMED
    return ", ".join(words[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _withheld(reason: rounding.Withheld) -> str:
    what = series([_FIELDS.get(name, f"`{name}`") for name in reason.fields])
    if reason.decimals.are_fitted:
        return f"the answer leaves open {what}, since that may rest on the fit. {_UNSOLVED}"
    return f"the answer leaves open {what}, since that may rest on the rounding of decimals ({{decimals}}). {_ADVICE}"


def _doubtful_no(reason: rounding.DoubtfulNo) -> str:
    if reason.decimals.are_fitted:
        return f"for the fitted equations, taken as exact, the answer is no, but that may rest on the fit. {_UNSOLVED}"
    doubt = "with the decimals taken as exact the answer is no, but that may rest on their rounding ({decimals})"
    return f"{doubt}. {_ADVICE}{_POINTER * reason.has_repair}"


WORDS: Words = {
    rounding.Decimals: lambda r: _some([f"{x:g}" for x in r.typed]),
    rounding.ReadAsFractions: lambda r: (
        f"rounded decimals were read as fractions: {_some([f'{typed:g} as {meant}' for typed, meant in r.pairs])}"
    ),
    rounding.TakenAsExact: "decimals are taken as exact: {decimals}",
    rounding.DoubtfulNo: _doubtful_no,
    rounding.OnlyRounding: (
        "with the decimals taken as exact the answer is no, but that rests on their rounding ({decimals}): with "
        "other last digits the equations have a Lagrangian. `solve` and `repair` give it"
    ),
    rounding.DoubtfulResiduals: lambda r: (
        "with the decimals taken as exact the candidate leaves {residuals:series}, but that may rest on their rounding "
        f"({{decimals}}). {_ADVICE}{_POINTER * r.has_repair}"
    ),
    rounding.Residual: "{value} in the equation for {coordinate}",
    rounding.DoubtfulCount: "a count may rest on the rounding of decimals ({decimals})",
    rounding.Withheld: _withheld,
    rounding.Testing: "testing whether the answer rests on rounding",
}
