from collections.abc import Iterator

from sympy import Eq, Symbol

from helmholtz.mechanics.problem import Problem
from helmholtz.pde.reasons import Freedom
from helmholtz.results import classify
from helmholtz.results.classify import Classification, OnSide, SidesDiffer, Stratum
from helmholtz.views.answers import document, parts, plots
from helmholtz.views.answers.strata import apart, in_words, plane, remarks_on, spelled_out
from helmholtz.views.document import Block, Heading, Paragraph, Part, Plot, listed, table_of
from helmholtz.views.wording import Words
from helmholtz.words import counted


def _on_side(side: OnSide) -> str:
    return f"{{verdict}}{f', with {Freedom(side.freedom)},' if side.freedom else ''} where {{where: and }}"


WORDS: Words = {
    classify.Unsettled: "some values could not be settled",
    classify.Disputed: "two computations disagree",
    classify.MostMembers: "generic values are {verdict}, but {why}",
    OnSide: _on_side,
    SidesDiffer: "{sides:; }",
}


@document.register
def _classification(result: Classification) -> Iterator[Block]:
    rows = result._table
    yield Heading(f"Classification: {counted(len(rows), 'case')}{apart(rows)}")
    header = ["case", "values", "verdict", *(["multipliers"] if any(row.freedom for row in rows) else [])]
    yield table_of(header, ([str(r.case), in_words(r, len(rows) == 1), _verdict(r), _freedom(r)] for r in rows))
    error = result.certificate["error_probability"]
    bound = f" The probability of any error is below ${error:.0e}$." if error else " The probability of error is zero."
    yield Paragraph("Class: ", result.class_, ".", bound if result._settles_any() else "")
    yield from remarks_on([(row, row.reason) for row in rows])
    if shown := [stratum for stratum in result.strata if stratum.lagrangians]:
        yield Heading("Lagrangians, verified")
    for stratum in shown:
        yield from _lagrangians(stratum, is_part=sum(other.case == stratum.case for other in result.strata) > 1)


@plots.register
def _plots(result: Classification, problem: Problem) -> Iterator[Plot]:
    summaries = [(row, ", ".join(filter(None, [row.verdict, _freedom(row)]))) for row in result._table]
    return plane(() if problem.unknown_functions else problem.unknowns, summaries)


def _verdict(stratum: Stratum) -> list[Part]:
    potentials = [Eq(Symbol(u), w, evaluate=False) for u, w in (stratum.substitution or {}).items()]
    return [f"{stratum.verdict}, with ", *listed(potentials)] if potentials else [stratum.verdict]


def _freedom(stratum: Stratum) -> str:
    if isinstance(stratum.reason, SidesDiffer) and stratum.verdict != "unknown":
        return "by side, see below"
    return Freedom(stratum.freedom) if stratum.freedom else ""


def _lagrangians(stratum: Stratum, is_part: bool) -> Iterator[Block]:
    yield parts.case(stratum.case, stratum.assumptions, *([", for ", *spelled_out(stratum)] if is_part else []))
    for k in range(len(stratum.lagrangians)):
        yield from parts.kth_pair(k, stratum.lagrangians, stratum.dissipations)
