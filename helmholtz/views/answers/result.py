"""What every answer is set in: its warnings before it, and after it the system and the assumptions."""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.sampling import FREE, nodes
from helmholtz.results.result import DetailsOnSide, OnSides, OutOfTime, Result
from helmholtz.results.status import Standing
from helmholtz.views import pages
from helmholtz.views.abbreviations import abbreviated
from helmholtz.views.answers import document, load, own_symbols, verbatim
from helmholtz.views.answers.system import document as system_document
from helmholtz.views.document import (
    Block,
    Details,
    Formula,
    Heading,
    Items,
    Paragraph,
    Part,
    expressions,
    flattened,
    listed,
    mapped,
)
from helmholtz.views.letters import with_free_letters
from helmholtz.views.printing import with_primes
from helmholtz.views.reasons.pde import abandoned
from helmholtz.views.wording import Words

WORDS: Words = {
    OutOfTime: "the time budget ended",
    OnSides: "examining the side where {where: and }",
    DetailsOnSide: "the formulas and the other grounds for the verdict hold only where {where: and }",
}
MOST_ASSUMPTIONS = 128  # that get a line each
LONGEST_WHERE = 70  # characters of a region that a headline spells out


def text(result: Result, verbose: bool) -> str:
    """Without the note that it was cut short, which the caller may know more about."""
    from helmholtz.views.text import render

    load(result)
    return verbatim(result) or render(blocks(result, verbose))


def latex(result: Result, standalone: bool, verbose: bool) -> str:
    from helmholtz.views.latex import render

    return (pages.latex if standalone else pages.latex_body)(render(blocks(result, verbose)), result.stopped)


def notebook(result: Result) -> str:
    from helmholtz.views.notebook import render

    return render([*blocks(result), *([Paragraph(pages.text("", result.stopped))] if result.stopped else [])])


def blocks(result: Result, verbose: bool = False) -> list[Block]:
    """Any warning, the answer, the system as it was read, and the assumptions."""
    load(plain := result._plain)
    system, answer, own = list(system_document(plain.system)), _located(plain), own_symbols(plain)
    if not verbose:
        is_cut = plain.standing is Standing.NO and any(isinstance(block, Details) for block in answer)
        answer = [
            *flattened(answer, verbose=False),
            *([Paragraph("`--verbose` shows the obstruction.")] if is_cut else []),
        ]
    taken = _names(expressions(system)) | {name for name in _names(expressions(answer)) if name.isalpha()}
    shown: list[Block] = [Paragraph("Warning: ", w, ".") for w in plain.warnings]
    shown += with_free_letters(answer, taken - (set(own) - _names(expressions(system))), own)
    shown += abandoned(plain.abandoned)
    if plain.sides:
        lines = [Paragraph("where ", *listed(side.where, " and "), ": ", side.answer) for side in plain.sides]
        shown += [Heading("Each side"), Items(lines)]
    if plain.system.lagrangian is not None:  # its label is ours too, and so are those of its H and D
        given = slice(1, 2 + (plain.system._hamiltonian is not None) + (plain.system.dissipation is not None))
        system[given] = with_free_letters(system[given], taken, ())
    shown += system if verbose else flattened(system, verbose=False)
    if ordered := sorted(plain.assumptions, key=lambda item: isinstance(item, str)):
        formulas = [item for item in ordered if not isinstance(item, str)]
        joined = formulas if len(formulas) > MOST_ASSUMPTIONS else []
        lines = [Paragraph(*listed(joined))] if joined else []
        shown += [Heading("Assumptions"), Items([*lines, *map(Paragraph, ordered[len(joined) :])])]
    if plain.system.independent[1:]:
        from helmholtz.views.subscripts import with_slopes

        shown = with_slopes(shown, plain.system)
    labels = (block.left for block in flattened(shown) if isinstance(block, Formula))
    taken |= {label for label in labels if isinstance(label, str)}
    if not plain.system._decimals:
        return abbreviated(shown, taken)
    from helmholtz.views.decimals import InDecimals, numbers

    decimals = InDecimals(plain)
    shown = mapped(abbreviated(mapped(shown, decimals.balanced), taken), decimals.spelled)
    rounding = Paragraph(f"Longer numbers are rounded to {numbers.KEPT} digits here. The exact formulas were checked.")
    return [*shown, rounding] if decimals.has_rounded else shown


def headline(result: Result) -> str:
    """The answer in a word or two, such as `not valid`."""
    load(result)
    answer = next((block.answer for block in document(result) if isinstance(block, Heading) and block.answer), "")
    return f"{answer} (approximate)" if answer and result.fitted else answer


def _located(result: Result) -> list[Block]:
    """The answer. It names any part of the region to which it is confined at its start, and in its headline."""
    own = list(document(result))
    place = next((k for k, block in enumerate(own) if isinstance(block, Heading) and block.answer), 0)
    if not result.where:
        own = _remarked(own, place, ["approximate"]) if result.fitted else own
        shown = (listed(side.where, " and ") for side in result.sides[:1])
        agreed = [Paragraph("That holds on every side; the details are for ", *where, ".") for where in shown]
        return [*own[: place + 1], *agreed, *own[place + 1 :]]
    is_short = len(" and ".join(map(with_primes, result.where))) <= LONGEST_WHERE
    where = listed(result.where, " and ") if is_short else ["the inequalities under Assumptions hold"]
    own = _remarked(own, place, ["approximate; where " if result.fitted else "where ", *where])
    return own if own and isinstance(own[0], Heading) else [Paragraph("This is where ", *where, "."), *own]


def _remarked(own: list[Block], place: int, remark: list[Part]) -> list[Block]:
    """In the first heading, and in the headline."""
    return [
        replace(x, remark=tuple(remark)) if k in (0, place) and isinstance(x, Heading) else x for k, x in enumerate(own)
    ]


def _names(formulas: Iterable[Basic]) -> set[str]:
    return {x.name for leaf in nodes(formulas) if isinstance(leaf, FREE) for x in leaf.atoms(Symbol, AppliedUndef)}
