from collections.abc import Iterator, Mapping
from typing import Any

from helmholtz.inverse.reasons import Restriction
from helmholtz.pde.reasons import Freedom
from helmholtz.results.judged import Judged
from helmholtz.results.status import Standing
from helmholtz.views import paths
from helmholtz.views.document import Block, Details, Paragraph, Part, headline, sentence

POINTER = "If they should have a Lagrangian, `repair` looks for a wrong term, or for numbers that are a little off."
_MEANINGS = {
    "nearly-variational": "These equations come from a Lagrangian, but for the last digits of their numbers.",
    "nearly-dissipative": "These equations come from a Lagrangian and a dissipation function, but for the last digits "
    "of their numbers.",
    "variational": "These equations come from a Lagrangian.",
    "not-variational": "No Lagrangian gives these equations, however they are combined or rescaled.",
    "dissipative": "These equations come from a Lagrangian and a dissipation function.",
    "not-dissipative": "No Lagrangian gives these equations, even with a dissipation function.",
}


def judgement(result: Judged) -> Iterator[Block]:
    """What the verdict means; and under details, why."""
    yield headline("Verdict", result.verdict)
    if result.verdict == "unknown":
        yield from why_unknown(result.reason, result.stopped)
        return
    if result.system._is_paths and result.class_:
        yield paths.meaning(result.standing is not Standing.NO, result.class_, result.freedom, result.system)
    else:
        yield Paragraph(_MEANINGS[result.verdict], *_among(result), _count(result))
    yield from chance_of_error(result.certificate)
    if result._may_be_mistyped and result.standing is Standing.NO:
        yield Paragraph(POINTER)
    yield Details(sentence(result.reason))


def why_unknown(reason: str, stopped: str) -> list[Block]:
    """Why a search stopped is said above every answer, and so not again."""
    return [] if reason == stopped else [sentence(reason)]


def chance_of_error(certificate: Mapping[str, Any] | None) -> Iterator[Block]:
    if certificate and (error := certificate.get("error_probability")):
        yield Paragraph(f"The probability of error is below ${error:.0e}$.")


def _among(result: Judged) -> list[Part]:
    if result.class_ and not result.class_.is_everything and result.class_.restrictions != (Restriction.ANY_FRICTION,):
        return [" That is among ", result.class_, "."]
    return [" That includes Lagrangians that depend on the time."] if result.verdict == "not-variational" else []


def _count(result: Judged) -> str:
    if not (freedom := result.freedom):
        return ""
    if result.system.constraints or result.verdict == "dissipative":
        forms = "two-forms on the allowed directions" if result.system.constraints else "Hessians"
        if freedom == {"constants": 1}:
            return f" Their {forms} are all the same, up to a constant factor."
        return f" Their {forms} depend on {Freedom(freedom)}."
    if "functions" in freedom:
        return f" There are infinitely many, which depend on {Freedom(freedom)}."
    if (count := freedom["constants"]) == 1:
        return " It is unique, up to a constant factor and a total time derivative."
    return f" There are {count} independent ones, up to total time derivatives."
