from collections.abc import Iterator
from dataclasses import replace

from sympy import Symbol

from helmholtz.invariants.reasons import FromTrace
from helmholtz.mechanics.problem import Problem
from helmholtz.results.analyze import Analysis, SeekingFurther, SeekingSymmetries, SeekingTraces
from helmholtz.views.answers import document, plots
from helmholtz.views.answers.system import convention
from helmholtz.views.checks import described, plots_of
from helmholtz.views.document import Block, Formula, Heading, Paragraph, Plot
from helmholtz.views.wording import Words

WORDS: Words = {
    SeekingSymmetries: "looking for symmetries",
    SeekingTraces: "looking for the integrals of alternative Lagrangians",
    SeekingFurther: "looking for further integrals",
}


@document.register
def _analysis(result: Analysis) -> Iterator[Block]:
    yield Heading("Energy, momenta and Hamiltonian")
    if result.system.lagrangian is None:
        yield Formula("L", result.lagrangian)
    if result.dissipation is not None:
        yield Formula("D", result.dissipation, convention(result.system))
    yield Formula("E", result.energy, {True: "conserved", False: "not conserved", None: ""}[result.energy_conserved])
    yield from (Formula(Symbol(name), value) for name, value in result.momenta.items())
    if result.hamiltonian is None:
        yield Paragraph("No closed form was found for the inverse of the Legendre map, so there is no $H$ to show.")
    else:
        note = "the energy in these momenta; constraints make the equations non-canonical"
        yield Formula("H", result.hamiltonian, note if result.system.constraints else "")
    yield Heading("First integrals, verified")
    yield from (Formula(f"I_{k}", f, origin) for k, (f, origin) in enumerate(zip(result.integrals, result.origins), 1))
    yield from (Formula(f"L_{k}", other, "alternative") for k, other in enumerate(result.alternatives, 2))
    if result.alternatives and not any(isinstance(origin, FromTrace) for origin in result.origins):
        yield Paragraph("The traces that the two Lagrangians give are constants.")
    count = f"Functionally independent: {result.independent}." if result.integrals else "None was found."
    yield Paragraph(f"{count} Others may exist.")
    yield from described(result.cross_checks)


@plots.register
def _plots(result: Analysis, problem: Problem) -> Iterator[Plot]:
    given = replace(problem, lagrangian=result.lagrangian, dissipation=result.dissipation)
    return plots_of(given, result.lagrangian, result.dissipation)
