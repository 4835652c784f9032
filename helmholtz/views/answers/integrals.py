from collections.abc import Iterable, Iterator, Sequence

from sympy import Expr, StrictGreaterThan, StrictLessThan, Symbol, count_ops

from helmholtz.invariants.reasons import UntilFull
from helmholtz.mechanics.problem import Problem
from helmholtz.results.integrals import (
    Beside,
    CandidateCases,
    Conservation,
    ConstantCandidate,
    Extra,
    FirstIntegrals,
    SeekingIntegrals,
)
from helmholtz.results.strata import IntegralStratum
from helmholtz.views.answers import document, plots
from helmholtz.views.answers.strata import apart, in_words, plane_of_integrals, remarks_on, special_integrals
from helmholtz.views.answers.structure import vector_field
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph, Plot, headline, listed, table_of
from helmholtz.views.wording import Words
from helmholtz.words import counted, series

SHORTER = 0.85  # in momenta, by which that is worth their definitions
_EXTRAS = {
    Extra.NOETHER: "Noether's integrals",
    Extra.SYMMETRIES: "point symmetries",
    Extra.BRACKETS: "Poisson brackets",
    Extra.GROWING: "special values with integrals that hold the time",
    Extra.COFACTORS: "special values with Darboux polynomials",
    Extra.MOMENTA: "the integrals in momenta",
}
WORDS: Words = {
    Beside: lambda step: _EXTRAS[step.extra],
    SeekingIntegrals: "looking for first integrals",
    ConstantCandidate: "the candidate is a constant",
}


@document.register
def _first_integrals(result: FirstIntegrals) -> Iterator[Block]:
    scope = " for generic values of the unknowns" if result.strata else ""
    yield Heading("First integrals, verified" if result.integrals else f"First integrals: none found{scope}")
    are_typed = result.system._hamiltonian is not None  # the momenta, which the echo then defines
    is_shorter = _size(result.in_momenta or ()) < SHORTER * _size(result.integrals)
    in_momenta = result.in_momenta if are_typed or is_shorter else None
    yield from map(Formula, result.names, in_momenta or result.integrals)
    held = {x.name for f in (*(in_momenta or ()), *(result.algebra or {}).values()) for x in f.free_symbols}
    if result.momenta and not are_typed and not held.isdisjoint(result.momenta):
        yield Paragraph("The momenta are")
        yield from (Formula(Symbol(p), value) for p, value in result.momenta.items() if p in held)
    yield from _count(result)
    is_used = in_momenta or result.involution or result.algebra or result.symmetries
    if result.lagrangian is not None and result.system.lagrangian is None and is_used:
        yield Formula("L", result.lagrangian, "found; brackets and Noether's theorem refer to it")
    yield from _brackets(result)
    if result.integrable:
        yield Paragraph("They make the system integrable, in Liouville's sense.")
    yield from _symmetries(result)
    if result.strata:
        yield from special_integrals(result.strata, result.counted, result.system.time)
        yield from _beyond_signs(result, result.strata)


def _beyond_signs(result: FirstIntegrals, rows: Sequence[IntegralStratum]) -> Iterator[Block]:
    """The generic integrals may need a > 0, for sin(sqrt(a) t), while the table has a row for a = -1."""
    unknowns = {x for row in rows for f in row.zero for x in f.free_symbols}.intersection(result.system.parameters)
    if any(isinstance(a, StrictGreaterThan | StrictLessThan) and a.free_symbols & unknowns for a in result.assumptions):
        yield Paragraph(
            "The table is for all values that the equations and `assume` allow. Any other bound on the unknowns "
            "under Assumptions is for the generic integrals above it."
        )


@document.register
def _conservation(result: Conservation) -> Iterator[Block]:
    yield headline("Candidate", "valid" if result.valid else "not valid")
    yield Formula("I", result.integral, "conserved" if result.valid else "")
    for name, value in result.residuals.items():
        yield Formula(name, value, "should vanish" if name == "rate" else "where this vanishes")


@document.register
def _candidate_cases(result: CandidateCases) -> Iterator[Block]:
    rows, answers = result.strata, {True: "yes", False: "no", None: "unknown"}
    yield Heading(f"Integrals of this shape: {counted(len(rows), 'case')}{apart(rows)}")
    yield Formula("I", result.integral)
    cells = ([str(row.case), in_words(row, len(rows) == 1), answers[row.valid]] for row in rows)
    yield table_of(["case", "values", "there is one"], cells)
    yield from remarks_on([(row, row.reason) for row in rows])
    if result.listing() and result.chosen:
        yield Paragraph("It is conserved for those ", *listed(list(map(Symbol, result.chosen))), " that satisfy")
        yield from (Formula(condition, 0) for condition in result.conditions)


@plots.register
def _plots(result: FirstIntegrals, problem: Problem) -> Iterator[Plot]:
    return plane_of_integrals(() if problem.unknown_functions else problem.unknowns, result.strata or ())


def _count(result: FirstIntegrals) -> Iterator[Block]:
    searched, others = Paragraph("Searched: ", result.class_, "."), " Others may exist."
    if result._has_all:
        others = " Any other is a function of these."
    elif isinstance(result.class_, UntilFull):
        others = " Any other that is free of the time is a function of these." if result.class_.is_steady else ""
    count = Paragraph(f"Functionally independent: {result.independent}.{others}")
    yield from (count, Details(searched)) if result.integrals else (searched,)
    if result.dimensions and result.certificate:
        error = result.certificate["error_probability"]
        yield Paragraph(_dimension(result), f" The chance of error is below ${error:.0e}$." if error else "")


def _dimension(result: FirstIntegrals) -> str:
    degree, dimension = len(result.dimensions), result.dimensions[-1]
    speeds = ("momenta" if result.system.rates else "velocities") if result._in_velocities else "variables"
    kind = f"free of the time and polynomials of degree at most {degree} in the {speeds}"
    if result.variables is not None:
        named = series([f"${x}$" for x in result.variables])
        kind += f", and hold no coordinate but {named}" if named else ", and hold no coordinate"
    if result.missing is None:
        return f"Integrals that are {kind} span {counted(dimension, 'dimension')}. Higher degrees were not counted."
    if not dimension:
        return f"There are none that are {kind}."
    span = f"span {counted(dimension, 'dimension')}, with products and without the constants"
    if result.missing:
        only = "; those are functions of the listed ones" if result._lacks_only_functions else ""
        return f"The list lacks {result.missing} of the integrals that are {kind}{only}. All of them {span}."
    return f"There are no others that are {kind}. The integrals of that kind {span}."


def _size(formulas: Iterable[Expr]) -> int:
    return sum(map(count_ops, formulas))


def _brackets(result: FirstIntegrals) -> Iterator[Block]:
    if result.involution is None or len(names := result.names) < 2:
        return
    if 2 * len(result.involution) == len(names) * (len(names) - 1):
        yield Paragraph("In involution: all.")
    elif result.algebra is None:
        pairs = ", ".join(f"$({names[a - 1]}, {names[b - 1]})$" for a, b in result.involution)
        yield Paragraph(f"In involution: {pairs or 'no pair'}.")
    else:
        yield Paragraph("Poisson brackets; all others vanish:")
    for pair, value in (result.algebra or {}).items():
        a, b = (names[int(k) - 1] for k in pair.split(","))
        yield Formula(f"{{{a}, {b}}}", value)


def _symmetries(result: FirstIntegrals) -> Iterator[Block]:
    if result.symmetries:
        yield Heading("Point symmetries")
    for k, symmetry in enumerate(result.symmetries, 1):
        same = [name for name, f in zip(result.names, result.integrals) if f == symmetry.integral]
        yield Formula(f"X_{k}", vector_field(symmetry.generator), f"conserves ${same[0]}$" if same else "")
        if symmetry.integral is not None and not same:
            yield Formula(None, symmetry.in_integrals or symmetry.integral, "is conserved by it")
    for needs in dict.fromkeys(symmetry.assumptions for symmetry in result.symmetries if symmetry.assumptions):
        names = [f"$X_{k}$" for k, symmetry in enumerate(result.symmetries, 1) if symmetry.assumptions == needs]
        yield Paragraph(f"{series(names)} need{'s' * (len(names) == 1)} ", *listed(needs, " and "), ".")
    if result.symmetries:
        yield Paragraph("There may be further symmetries.")
