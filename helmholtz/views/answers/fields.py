from collections.abc import Iterable, Iterator, Mapping

from sympy import Eq, Expr, ImmutableMatrix, Symbol

from helmholtz.geometry.jets import JetSpace
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.reasons import Freedom
from helmholtz.results import fields
from helmholtz.results.result import Result
from helmholtz.results.system import SystemView
from helmholtz.views.answers import document, own_symbols, parts, plots
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.answers.compare import relation_of
from helmholtz.views.answers.judged import chance_of_error, why_unknown
from helmholtz.views.document import (
    Block,
    Details,
    Formula,
    Heading,
    Paragraph,
    Plot,
    headline,
    listed,
    numbered,
    sentence,
)
from helmholtz.words import plural

_SIGN = "minus Rayleigh's function"
_MEANINGS = {
    "variational": "These equations come from a Lagrangian",
    "dissipative": "These equations come from a Lagrangian and a dissipation function",
    "not-variational": "No invertible matrix of such functions times these equations is Euler-Lagrange",
    "not-dissipative": "No invertible matrix of such functions times these equations comes from an $L$ and a $D$",
}


@document.register(fields.FieldVerdict)
def _verdict(result: fields.FieldVerdict | fields.FieldSolution) -> Iterator[Block]:
    if result.verdict == "unknown":
        yield headline("Verdict", "unknown")
        yield from why_unknown(result.reason, result.stopped)
        return
    if result.verdict.startswith("not-") and result.class_:
        yield Heading(f"Verdict: {result.verdict}, for {result.class_}", answer=result.verdict)
        unknown = "field" if result.system.independent[1:] else "coordinate"
        yield Paragraph(
            f"{_MEANINGS[result.verdict]}. There may still be a Lagrangian after a substitution that was not tried, "
            f"with further {unknown}s, or after an equation is differentiated, integrated or used to eliminate a "
            f"{unknown}."
        )
        if result.verdict == "not-variational" and _has_rates(result.system):
            yield Paragraph("For friction or diffusion, `--dissipative` looks for one with a dissipation function.")
    else:
        potentials = (
            ", in a potential" if len(result.substitution) == 1 else ", in potentials" * bool(result.substitution)
        )
        yield Heading(f"Verdict: {result.verdict}{potentials}", answer=result.verdict)
        yield Paragraph(_MEANINGS[result.verdict], *_after(result.substitution), ".", _count(result.freedom))
    yield from chance_of_error(result.certificate)
    yield Details(sentence(result.reason))


@document.register
def _solution(result: fields.FieldSolution) -> Iterator[Block]:
    yield from _verdict(result)
    if result.lagrangians:
        yield Heading(f"Lagrangian{' density' if result.system.independent[1:] else ''}, verified")
        yield from parts.pair(result.lagrangians[0], result.dissipation, _SIGN)
    elif result.verdict in ("variational", "dissipative"):
        yield Paragraph("No Lagrangian was found in closed form.")
    yield from _multiplier(result.multiplier)
    yield from map(sentence, result.remarks)


@document.register
def _verification(result: fields.FieldVerification) -> Iterator[Block]:
    yield headline("Candidate", "valid" if result.valid else "not valid")
    yield from parts.pair(result.lagrangian, result.dissipation, _SIGN)
    if result.valid:
        yield Paragraph("Its equations are equivalent to the given ones", *_after(result.substitution), ".")
        yield from _multiplier(result.multiplier)
    elif result.residuals:
        yield Paragraph(
            "Where the given equations hold", *_after(result.substitution), ", its own leave these residuals:"
        )
        yield from formulas(result.residuals, "E_*")
    if result.opposite_dissipation:
        yield Paragraph("It is valid with the opposite sign of $D$, which here is minus Rayleigh's function.")
    if not (result.regular or result.residuals):
        yield Paragraph("Its equations follow from the given ones, but are no invertible matrix times them.")


@document.register
def _comparison(result: fields.FieldComparison) -> Iterator[Block]:
    yield from relation_of(result)
    yield from (Formula(f"f[{s}]", f, f"the divergence holds $df/d{s}$") for s, f in (result.flux or {}).items())
    yield from _multiplier(result.multiplier)
    note = "of the second, where the equations of the first hold"
    yield from (Formula(f"E_{u}", residual, note) for u, residual in result.residuals.items())


@document.register
def _conditions(result: fields.FieldConditions) -> Iterator[Block]:
    answer = {True: "Euler-Lagrange", False: "not Euler-Lagrange", None: "not settled"}[result.as_written]
    yield headline("As written", answer)
    if result.residuals:
        yield Paragraph("The linearisation of the equations, in their order and with their signs, is not self-adjoint:")
        yield from formulas(result.residuals, "H[*]")
    yield Heading("Necessary conditions on a multiplier" if result._is_necessary_only else "Conditions on a multiplier")
    variables = next(iter(result.unknowns.values()))
    kind = (", which can depend only on ", *listed(variables)) if variables else (", which must be constant",)
    yield Paragraph("Unknown: ", *listed(list(map(Symbol, result.unknowns))), *kind, ".")
    yield from (Formula(condition, 0) for condition in result.conditions.values())
    if not result.conditions:
        yield Paragraph("There are no further conditions.")


@own_symbols.register
def _own_symbols(result: fields.FieldConditions) -> list[str]:
    return []  # they were named apart from the problem's


@document.register
def _analysis(result: fields.FieldAnalysis) -> Iterator[Block]:
    is_field = len(result.system.independent) > 1
    density = " density" * is_field
    yield Heading(f"Lagrangian{density}")
    yield from parts.pair(result.lagrangian, result.dissipation, _SIGN)
    yield from (Formula(Symbol(u), w, "potential") for u, w in result.substitution.items())
    if result.energy is not None:
        yield Heading(f"Energy{density} and momenta")
        yield parts.energy(result.energy, result.energy_conserved)
        yield from formulas(result.momenta)
        if result.hamiltonian is not None:
            is_higher = any(p.partition("_")[0][-1].isdigit() for p in result.momenta)
            yield Formula("H", result.hamiltonian, "Ostrogradsky's Hamiltonian" if is_higher else "Hamiltonian")
        else:
            yield Paragraph("There is no Hamiltonian in the momenta here: they were not solved for the rates.")
    if result.energy_momentum:
        yield Heading("Energy-momentum tensor")
        yield Paragraph("The canonical one. Its divergence is taken on the first index.")
        yield from formulas(result.energy_momentum, "T[*]")
    if result.currents:
        yield Heading("Noether's currents" if is_field else "Noether's integrals")
        yield from _laws(result.system, result.currents)


@document.register
def _conservation_laws(result: fields.ConservationLaws) -> Iterator[Block]:
    laws = result.conservation_laws
    yield headline("Conservation laws", f"{len(laws) or 'none'} found")
    yield from _laws(result.system, laws)
    yield Paragraph("Searched: ", result.class_, ". There may be more.")


def _laws(system: SystemView, laws: tuple["fields.ConservationLaw", ...]) -> Iterator[Block]:
    space = list(laws[0].flux) if laws else []
    if space:
        rate = [f"dI/d{system.time}"] if laws[0].density is not None else []
        terms = [*rate, *(f"dX[{s}]/d{s}" if space[1:] else f"dX/d{s}" for s in space)]
        yield Paragraph(f"On every solution, ${' + '.join(terms)} = 0$.")
    for k, law in enumerate(laws):
        if law.generator:
            terms_along = ((c, " along ", Symbol(x)) for x, c in law.generator.items())
            yield Paragraph("From the symmetry with ", *[p for part in terms_along for p in (", ", *part)][1:], ":")
        else:
            yield Paragraph(f"With the {plural('multiplier', len(law.multiplier))} ", *listed(law.multiplier), ":")
        if law.density is not None:
            yield Formula(numbered("I", k, len(laws)), law.density)
        yield from (Formula(numbered("X", k, len(laws)) + f"[{s}]" * (len(space) > 1), f) for s, f in law.flux.items())


def _has_rates(system: SystemView) -> bool:
    """Whether some equation holds a first derivative by the time."""
    jets = JetSpace(system.independent, system.coordinates)
    return any(jet.by.count(system.time) == 1 for e in system.unsolved for jet in jets.among(e.free_symbols).values())


def _after(substitution: Mapping[str, Expr]) -> list[str | Expr]:
    equations = [Eq(Symbol(u), w, evaluate=False) for u, w in substitution.items()]
    return [", with ", *listed(equations, " and ")] if equations else []


def _count(freedom: Mapping[str, int] | None) -> str:
    if not freedom:
        return ""
    if freedom.get("constants") == 1:
        return " Its multiplier is unique up to a constant factor, among those without the highest derivatives."
    return f" The multipliers without the highest derivatives depend on {Freedom(freedom)}."


def _multiplier(matrix: ImmutableMatrix | None) -> Iterator[Block]:
    if matrix is not None and ImmutableMatrix.eye(matrix.rows) not in (matrix, -matrix):
        yield parts.multiplier("g", matrix, "multiplier")


def _no_plots(result: Result, problem: Problem) -> Iterable[Plot]:
    return ()


for _record in vars(fields).values():
    if isinstance(_record, type) and _record.__module__ == fields.__name__:
        plots.register(_record, _no_plots)
