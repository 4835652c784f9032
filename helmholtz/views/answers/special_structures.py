"""The table that `hamiltonize` gives for unknowns."""

from collections.abc import Iterator, Sequence

from helmholtz.results.hamiltonize import Hamiltonization, ScaledStratum
from helmholtz.views.answers import parts
from helmholtz.views.answers.strata import apart, in_words, remarks_on
from helmholtz.views.document import Block, Formula, Heading, Paragraph, table_of
from helmholtz.words import counted, plural

_BY_TIME = {"hamiltonizable": "yes", "not-hamiltonizable": "no", "unknown": "unknown", None: "undefined"}


def described(result: Hamiltonization, rows: Sequence[ScaledStratum]) -> Iterator[Block]:
    yield Heading(f"Changes of time and invariant measures: {counted(len(rows), 'case')}{apart(rows)}")
    cells = ([str(s.case), in_words(s, len(rows) == 1), _BY_TIME[s.by_time_alone], _measure(s)] for s in rows)
    yield table_of(["case", "values", "by time alone", "measure"], cells)
    error = (result.certificate or {}).get("error_probability")
    bound = f" The probability of any error is below ${error:.0e}$." if error else ""
    density = "density in the same variables" if result.shape else "constant density"
    yield Paragraph("Asked for: ", result.strata_class, f"; and a {density}.", bound)
    if result.bracket and len(result.bracket.variables) <= 2:
        yield Paragraph("A yes by time alone is trivial here: in up to two dimensions every bracket is Poisson.")
    if cases := [str(s.case) for s in rows if s.invariant_measure and s.by_time_alone == "not-hamiltonizable"]:
        advice = "with a measure, a gauge or a further reduction may give a Poisson bracket. Try values with `--set`."
        yield Paragraph(f"{plural('Case', len(cases))} {', '.join(cases)}: {advice}")
    yield from remarks_on([(s, s.reason) for s in rows])
    for s in (s for s in rows if s.reducing_multiplier is not None or s.density is not None):
        yield parts.case(s.case, s.assumptions)
        named = ("N", s.reducing_multiplier, "change of time"), ("f", s.density, "density")
        yield from (Formula(name, x, role) for name, x, role in named if x is not None)
    space = ", and on the reduced space that it names" if result.reduction else ""
    yield Paragraph(f"All that follows is for generic values{space}.")


def summary(stratum: ScaledStratum) -> str:
    return f"by time alone: {_BY_TIME[stratum.by_time_alone]}, measure: {_measure(stratum)}"


def _measure(stratum: ScaledStratum) -> str:
    undecided = "unknown" if stratum.by_time_alone else "undefined"
    return {True: "yes", False: "no", None: undecided}[stratum.invariant_measure]
