import json
import math
from collections.abc import Iterator

from sympy import Add, Expr, S, Symbol

from helmholtz.errors import Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.results.identify import Identification, Neighbour, Validation
from helmholtz.views.answers import document, plots, verbatim
from helmholtz.views.answers.judged import why_unknown
from helmholtz.views.document import (
    Block,
    Curve,
    Details,
    Formula,
    Heading,
    Items,
    Paragraph,
    Part,
    Plot,
    Table,
    headline,
    listed,
    sentence,
    table_of,
)
from helmholtz.views.printing import with_primes
from helmholtz.words import counted

_NO_MODEL = {"no-fit": "no model fits", "too-short": "the recording is too short", "unknown": "unknown"}
_PARTS = {"lagrangian": "L", "dissipation": "D"}
MOST_DRAWN = 6  # coordinates
LONGEST_UNIT = 20  # characters that a cell of the table has room for


@document.register
def _identification(result: Identification) -> Iterator[Block]:
    if result.validation is None:
        yield headline("Verdict", _NO_MODEL[result.verdict])
        yield from why_unknown(result.reason, result.stopped)
        yield from [Items(list(map(sentence, result.remarks)))] if result.remarks else []
        return
    doubts = Paragraph(*listed(result.doubts, "; ")).parts
    yield Heading(
        f"Verdict: {result.verdict}", remark=("approximate", *("; ",) * bool(doubts), *doubts), answer=result.verdict
    )
    yield Formula("L", result.lagrangians[0])
    if result.dissipation is None:
        yield Paragraph("No friction was found." if result.system.lagrangian is None else "No friction was fitted.")
    else:
        yield Formula("D", result.dissipation)
        yield Paragraph("Here $d/dt dL/dq' - dL/dq = dD/dq'$, plus any recorded force.")
    yield from map(Paragraph, _in_units(result))
    yield from _coefficients(result)
    yield Heading("Forecasts of held-out data")
    yield from _forecasts(result, result.validation)
    yield Heading("What the data cover")
    yield Paragraph(
        f"{counted(result.rows, 'row')} in {counted(result.runs, 'run')}. The model says nothing outside these ranges."
    )
    rows = (
        [Symbol(x), f"{low:.12g} to {high:.12g}", _number(result.noise.get(x)), _unit(result, x)]
        for x, (low, high) in result.ranges.items()
    )
    yield table_of(["variable", "range", "noise", *(["unit"] if result.units else [])], rows)
    rivals = [
        Paragraph(f"In ${_PARTS[rival.part]}$ the data do not tell ", rival.term, " from ", rival.other, ".")
        for rival in result.indistinguishable
    ]
    if rivals or result.remarks:
        yield Heading("Remarks")
        yield Items([*rivals, *map(sentence, result.remarks)])


def _number(value: float | None, form: str = ".2g") -> str:
    return "" if value is None else format(value, form) if math.isfinite(value) else "diverges"


def _unit(result: Identification, name: str) -> str:
    """It is the user's text, in which nothing marks a formula."""
    return result.units.get(name, "").replace("$", "").replace("`", "")[:LONGEST_UNIT]


def _in_units(result: Identification) -> list[str]:
    """Milliseconds make a mass a million times larger."""
    units = ", ".join(f"{name} in {_unit(result, name)}" for name in result.units)
    return [f"The coefficients are for {units}."] if units else []


def _coefficients(result: Identification) -> Iterator[Block]:
    def row(term: Expr, value: float, error: float) -> list[Part]:
        return [term, f"{value:.15g}", _number(error) if error else "set"]

    if result.constants:
        yield Heading("Constants, as far as the motion determines them")
        rows = [row(c, found.value, found.error) for c, found in result.constants.items()]
        yield table_of(["constant", "value", "standard error"], rows)
    values, errors = result.coefficients, result.uncertainties
    rows = [["$L$", *row(term, value, errors.lagrangian[term])] for term, value in values.lagrangian.items()]
    rows += [["$D$", *row(term, value, errors.dissipation[term])] for term, value in values.dissipation.items()]
    yield Heading("Coefficients")
    yield table_of(["in", "term", "coefficient", "standard error"], rows)
    if result.inner:
        yield table_of(["inside", "number", "standard error"], (row(x.within, x.value, x.error) for x in result.inner))


def _forecasts(result: Identification, own: Validation) -> Iterator[Block]:
    def row(name: Paragraph, found: Validation) -> list[Paragraph]:
        errors = ", ".join(f"{x} {_number(error)}" for x, error in found.error.items())
        share = found.relative_error
        return [name, Paragraph(errors), Paragraph(f"{100 * share:.2g}%" if share < 0.995 else _number(share, ".0%"))]

    length = f"{own.horizon:g} {_unit(result, result.system.time.name)}".strip()
    yield Paragraph(
        f"{counted(own.forecasts, 'forecast')} of length {length}, "
        "by a fit that had not seen that fifth of the recording."
    )
    others = {name: other for name, other in (("simpler", result.simpler), ("richer", result.richer)) if other}
    rows = [
        row(Paragraph("this one"), own),
        *(row(_change(name, other, result), other.validation) for name, other in others.items()),
    ]
    yield Table(["model", "error (rms)", "of the motion"], rows)
    for name, other in others.items():
        friction = [] if other.dissipation is None else [Formula("D", other.dissipation)]
        yield Details(Paragraph(f"The next {name} model:"), Formula("L", other.lagrangian), *friction)


def _change(name: str, other: Neighbour, result: Identification) -> Paragraph:
    """A term such as x'^2 may stand in both L and D."""
    frictions = {term.as_coeff_Mul()[1] for term in Add.make_args(other.dissipation or S.Zero)}
    changed = frictions ^ set(result.coefficients.dissipation)
    place = [" in $D$"] if changed.issuperset([*other.added, *other.removed]) else []
    added = [", with ", *listed(other.added)] if other.added else []
    return Paragraph(name, *added, *([", without ", *listed(other.removed)] if other.removed else []), *place)


@verbatim.register
def _verbatim(result: Identification) -> str:
    return problem_file(result).rstrip("\n") if result._is_file else ""


def problem_file(result: Identification) -> str:
    keys = result.handed_on()
    remarks = [
        "Approximate: fitted to a recording, and valid only within these ranges.",
        *(f"{with_primes(Symbol(x))} from {low:.12g} to {high:.12g}" for x, (low, high) in result.ranges.items()),
        *(" ".join(line.split()) for line in _in_units(result)),
        *(f"Doubtful: {doubt}." for doubt in result.doubts),
    ]
    written = {
        key: list(map(str, value)) if key == "coordinates" else with_primes(value) for key, value in keys.items()
    }
    return "".join(
        [*(f"# {line}\n" for line in remarks), *(f"{key} = {json.dumps(value)}\n" for key, value in written.items())]
    )


@plots.register
def _plots(result: Identification, problem: Problem) -> Iterator[Plot]:
    if (traces := result._traces) is None:
        raise Undecided("there is no model")
    time, names = problem.time.name, list(traces.recorded)[:MOST_DRAWN]
    for x in names:
        curves = [Curve("recording", *traces.recorded[x]), Curve("forecast", *traces.forecast[x], dashed=True)]
        caption = "Held-out stretches, end to end. The start of each forecast was fitted to its first fifth."
        yield Plot(f"Forecasts of {x}", time, x, curves, caption)
    for x in names:
        caption = "Recorded less modelled, averaged over short windows. Noise alone leaves no pattern."
        yield Plot(
            f"Residuals of {x}''",
            f"{time}, with the runs end to end",
            f"{x}''",
            [Curve("", *traces.residuals[x])],
            caption,
        )
    curves = [
        Curve("energy", *traces.energy),
        Curve("with the work of friction and forces undone", *traces.balance, dashed=True),
    ]
    yield Plot(
        "Energy",
        time,
        "E",
        curves,
        "Of the model along the first stretch of the recording. The dashed curve should stay level.",
    )
