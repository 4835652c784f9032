from collections.abc import Iterator, Sequence

from helmholtz.pde import reasons
from helmholtz.reason import Reason
from helmholtz.views.document import Paragraph, listed
from helmholtz.views.wording import Words
from helmholtz.words import counted


def _freedom(freedom: reasons.Freedom) -> str:
    if "constants" in (counts := freedom.counts):
        return counted(counts["constants"], "constant")
    return f"{counted(counts['functions'], 'function')} of {counted(counts['variables'], 'variable')}"


_CAUSES = {
    reasons.Outcome.TOO_MANY_TRIALS: "too many trial functions",
    reasons.Outcome.TOO_MUCH_WORK: "too much work",
    reasons.Outcome.CHECK_FAILED: "a failed check",
    reasons.Outcome.NOT_TRIED: "not tried",
}


def abandoned(searches: Sequence[reasons.Abandoned]) -> Iterator[Paragraph]:
    """One line for each cause."""
    for outcome, cause in _CAUSES.items():
        names = [s.name if isinstance(s.name, Reason) else _method(s.name) for s in searches if s.outcome is outcome]
        if names:
            opening = "Not sought" if outcome is reasons.Outcome.NOT_TRIED else f"Search abandoned for {cause}"
            yield Paragraph(f"{opening}: ", *listed(names, "; "), ".")


def _method(label: str) -> str:
    return f"the method `{label}`"


def _abandoned(search: reasons.Abandoned) -> str:
    name = "{name}" if isinstance(search.name, Reason) else _method("{name}")
    size = " ({size})" if search.outcome is reasons.Outcome.TOO_MANY_TRIALS else ""
    return f"{name}: {_CAUSES[search.outcome]}{size}"


WORDS: Words = {
    reasons.Abandoned: _abandoned,
    reasons.Freedom: _freedom,
    reasons.Untrusted: "no obstruction or count can be trusted, because {doubt}",
    reasons.Involutive: (
        "prolonged to order {order}, the conditions pass Cartan's test and leave a regular solution, "
        "so by the Cartan-Kähler theorem analytic solutions exist; they depend on {freedom}"
    ),
    reasons.OnlySingular: (
        "prolonged to order {order}, the conditions leave only solutions at which the matrix that must be regular "
        "has rank at most {rank}, not {size}"
    ),
    reasons.CompletedExactly: lambda reason: (
        "completed by all their integrability conditions, the conditions leave a regular solution, "
        "so by Riquier's theorem analytic solutions exist"
        if reason.is_regular
        else "with their integrability conditions, the conditions leave only solutions at which the matrix that must "
        "be regular is singular"
    ),
    reasons.SpecialPoints: (
        "that every point, with the other random choices made there, was special (Schwartz-Zippel, from an estimate "
        "of the degrees); not a prime that divides all coefficients of a decisive minor, nor special values of the "
        "parameters"
    ),
    reasons.InRange: "{variable} in [{low}, {high}]",
}
