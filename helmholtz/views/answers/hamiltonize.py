from collections.abc import Iterator

from sympy import Mul, Ne, exp

from helmholtz.mechanics.problem import Problem
from helmholtz.results import hamiltonize as records
from helmholtz.results.bracket import Bracket
from helmholtz.results.hamiltonize import Hamiltonization
from helmholtz.results.structure import PoissonStructure
from helmholtz.views import checks
from helmholtz.views.answers import document, plots, special_structures, structure
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.answers.strata import plane
from helmholtz.views.document import Block, Formula, Heading, Items, Paragraph, Plot, headline, listed, sentence
from helmholtz.views.wording import Words
from helmholtz.words import series

FOUND = "a gauge or a further reduction gives a structure"
WORDS: Words = {
    records.SeekingGauge: "looking for a gauge and a reduction",
    records.SeekingSymmetry: "looking for symmetries and their invariants",
    records.SeekingStructure: lambda r: f"looking for a {'second' if r.is_second else 'Poisson'} structure",
    records.Generated: lambda r: (
        "a Poisson bracket generates the reduced motion; it need not be a gauge of the nonholonomic one"
        if r.is_reduced
        else "a Poisson bracket generates the motion"
    ),
    records.ByGaugeOrReduction: FOUND,
    records.NotByTimeAlone: FOUND + ", but a change of time alone does not suffice: {no}",
    records.DoubtedByTimeAlone: FOUND + "; as for a change of time alone, {doubt}",
    records.NotChaplygin: "this is not a Chaplygin system, and no reduction gave a structure ({reductions} tried)",
    records.NothingToCheck: lambda r: (
        "there is no multiplier in closed form" if r.has_bracket else "the motion is not that of a nonholonomic bracket"
    ),
}


@document.register
def _hamiltonization(result: Hamiltonization) -> Iterator[Block]:
    if result.strata:
        yield from special_structures.described(result, result.strata)
    yield from _of_flow(result) if result.bracket is None else _of_bracket(result, result.bracket)
    yield from checks.described(result.cross_checks)


@plots.register
def _plots(result: Hamiltonization, problem: Problem) -> Iterator[Plot]:
    summaries = [(s, special_structures.summary(s)) for s in result.strata or ()]
    return plane(() if problem.unknown_functions else problem.unknowns, summaries)


def _of_flow(result: Hamiltonization) -> Iterator[Block]:
    yield headline("Verdict", result.verdict + _manner(result))
    yield sentence(result.reason)
    if result.canonical:
        pairs = [part for q, p in result.canonical_pairs for part in ("; ", q, " with ", p)][1:]
        yield Paragraph("The equations are Hamilton's, for these coordinates and momenta: ", *pairs, ".")
    elif result.canonical is False:
        yield Paragraph("The equations are not canonical as written, for any pairing of the variables.")
    if result.reduction:
        yield from structure.reduction(result.reduction)
    if result.structure:
        yield Heading("Poisson structure, verified")
        yield from structure.described(result.structure)
    if result.second_structure:
        yield Heading("Second structure, verified and compatible with the first")
        yield from structure.described(result.second_structure)
    if result.density is not None:
        below = (f for f in Mul.make_args(result.density.as_numer_denom()[1]) if not isinstance(f, exp))
        has_poles = any(f.free_symbols.difference(result.system.parameters) for f in below)
        yield Heading("Invariant measure: yes" + (", where its density is finite" if has_poles else ""))
        yield Formula("f", result.density, "the motion preserves $f$ times the volume")


def _manner(result: Hamiltonization) -> str:
    if not (found := result.structure):
        return ""
    if result.canonical:
        named = ", but canonical only in other pairs than the names suggest"
        return named if result.paired_otherwise else ", and canonical as written"
    return _after(found, result.reduction, is_gauged=False)


def _after(found: PoissonStructure, is_reduced: object, is_gauged: object) -> str:
    """The steps to it, for a headline."""
    steps = {"a reduction": is_reduced, "a gauge": is_gauged, "a change of time": found.multiplier != 1}
    how = series([step for step, is_taken in steps.items() if is_taken])
    return (f" after {how}" if how else "") + structure.caveat(found)


def _of_bracket(result: Hamiltonization, reduced: Bracket) -> Iterator[Block]:
    found = result.structure
    if found and result.reducing_multiplier is None:
        yield from _with_structure(result, found)
    else:
        yield from _without_gauge(result)
        if result.reduction:
            yield from structure.reduction(result.reduction)
        yield from _reduced_system(result, reduced)
        if found and found.variables != reduced.variables:
            yield Heading("Poisson structure in the momenta of the given free velocities")
            yield from structure.described(found)
        elif found:
            yield Paragraph(f"The Poisson bracket has rank {found.rank}.")
            yield from structure.casimirs(found)
    if result.tried and not found:
        yield Heading("Tried, each with a gauge and a change of time")
        yield Items(result.tried)
    if result.invariant_measure is not None:
        yield from _measure(result, reduced)


def _with_structure(result: Hamiltonization, found: PoissonStructure) -> Iterator[Block]:
    yield headline("Verdict", "Hamiltonian" + _after(found, found.removed or result.reduction, found.gauge))
    if result.reduction:
        yield from structure.reduction(result.reduction)
        yield Heading("Poisson structure, verified")
    yield from structure.described(found)
    if result.by_time_alone not in ("hamiltonizable", None):
        yield sentence(result.reason)


def _without_gauge(result: Hamiltonization) -> Iterator[Block]:
    scope = " by a change of time alone" if result.verdict == "not-hamiltonizable" else ""
    yield headline("Verdict", f"{result.verdict}{scope}{structure.caveat(result.structure)}")
    yield sentence(result.reason)
    if result.obstruction is not None and result.class_:
        yield Formula(None, Ne(result.obstruction, 0, evaluate=False), "obstruction")
        yield Paragraph("This rules out ", result.class_, ".")
    if result.reducing_multiplier is not None:
        yield Formula("N", result.reducing_multiplier, structure.NEW_TIME)
    if result.lagrangian is not None and result.hamiltonian is not None:
        yield Heading("In the time $tau$")
        yield Formula("L", result.lagrangian, "velocities are rates in $tau$")
        yield Formula("H", result.hamiltonian)
        yield from formulas(result.canonical_momenta)


def _reduced_system(result: Hamiltonization, reduced: Bracket) -> Iterator[Block]:
    yield Heading("Reduced system")
    if not result.reduction:
        shape, removed = listed(result.shape or ["none"]), listed(result.removed or ["none"])
        yield Paragraph("Shape coordinates: ", *shape, ". Removed: ", *removed, ".")
        yield from formulas(result.momenta)
    yield Formula("H", result.reduced_hamiltonian)
    yield from formulas(reduced, "{*}")


def _measure(result: Hamiltonization, reduced: Bracket) -> Iterator[Block]:
    yield Heading(f"Invariant measure: {'yes' if result.invariant_measure else 'none that depends on the shape alone'}")
    if result.density is not None:
        if result.reduction:
            yield Paragraph("On ", *listed(reduced.variables), ".")
        yield Formula("f", result.density, "the motion preserves $f dr dp$")
    elif result.invariant_measure:
        yield Paragraph("A density exists, but no closed form was found.")
    else:
        ruled_out = " That is an obstruction: there it rules out every change of time by the shape, with any gauge."
        yield Paragraph(
            "On ",
            *listed(reduced.variables),
            ", no density that depends on the shape alone is preserved.",
            ruled_out if result._is_chaplygin else "",
        )
