from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Symbol

from helmholtz.invariants.manipulator import ManipulatorForm, PowerBalance
from helmholtz.invariants.reasons import FromTrace
from helmholtz.mechanics.problem import Problem
from helmholtz.results.analyze import (
    Analysis,
    FurtherIntegrals,
    PointSymmetries,
    SeekingFurther,
    SeekingSymmetries,
    SeekingTraces,
    WiderSymmetries,
)
from helmholtz.results.motion import Integrator
from helmholtz.results.repair import repaired_problem
from helmholtz.views.answers import document, parts, plots
from helmholtz.views.answers.system import convention
from helmholtz.views.checks import described, plots_of
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph, Plot, listed
from helmholtz.views.letters import unused
from helmholtz.views.wording import Words

WORDS: Words = {
    PointSymmetries: "integrals from point symmetries (give a `degree` to have them sought)",
    WiderSymmetries: "integrals from point symmetries that are not affine",
    FurtherIntegrals: "integrals that come from no point symmetry (`integrals` looks for them)",
    SeekingSymmetries: "looking for symmetries",
    SeekingTraces: "looking for the integrals of alternative Lagrangians",
    SeekingFurther: "looking for further integrals",
}
_AMBIGUOUS = (
    "The equations were solved for the accelerations, so they do not fix the scale of the masses, nor the mass matrix "
    "up to scale. If yours is no multiple of the one in $L$, your energy is no multiple of $E$: type the equations "
    "with their masses."
)
_SOLVED = (
    "The equations were solved for the accelerations, so they do not fix the scale of the masses, the forces and the "
    "energy. Compare the mass matrix with your own before you use them."
)


@document.register
def _analysis(result: Analysis) -> Iterator[Block]:
    title = "Jacobi function, momenta and Hamiltonian" if result.formal else "Energy, momenta and Hamiltonian"
    is_one_of_several = result.formal or result.ambiguous
    scope = "of one possible Lagrangian" if is_one_of_several else "up to scale" if _has_open_scale(result) else ""
    yield from opening(result, f"{title}, {scope}{',' * bool(result.repair)}" if scope else title, "of")
    inputs = result.manipulator.inputs if result.manipulator else ()
    constant = [u for u in inputs if u in result.system.parameters]
    is_held = bool(result.energy_conserved and result.energy.has(*constant))
    caveats = ["only while the inputs are constant"] * is_held + ["not known to be the energy"] * result.formal
    yield parts.energy(result.energy, result.energy_conserved, "; ".join(caveats))
    yield from (Formula(Symbol(name), value) for name, value in result.momenta.items())
    if result.hamiltonian is None:
        yield Paragraph("No closed form was found for the inverse of the Legendre map, so there is no $H$ to show.")
    else:
        note = "$E$ in these momenta; constraints make the equations non-canonical"
        yield Formula("H", result.hamiltonian, note if result.system.constraints else "")
    yield from _meaning(result)
    yield from _manipulator(result.manipulator, result.system.coordinates) if result.manipulator else ()
    yield from _balance(result.power_balance, result) if result.power_balance else ()
    yield Heading("First integrals, verified" if result.integrals else "First integrals")
    yield from (Formula(f"I_{k}", f, origin) for k, (f, origin) in enumerate(zip(result.integrals, result.origins), 1))
    yield from (Formula(f"L_{k}", other, "alternative") for k, other in enumerate(result.alternatives, 2))
    if result.alternatives and not any(isinstance(origin, FromTrace) for origin in result.origins):
        yield Paragraph("The traces that the two Lagrangians give are constants.")
    count = f"Functionally independent: {result.independent}." if result.integrals else "None was found."
    yield Paragraph(f"{count} Others may exist.")
    held = [u for u in constant if any(f.has(u) for f in result.integrals)]
    yield from [Paragraph("They hold for constant ", *listed(held), " only.")] if held else []
    yield from described(result.cross_checks)


def _has_open_scale(result: Analysis) -> bool:
    """Known forces fix it, but not those of a circuit, which were taken from its equations."""
    return not result.given and (not result.system.forces or bool(result.system._currents))


def left_open(result: Analysis) -> Iterator[str]:
    """Why the energy of a Lagrangian that was found may not be what a physicist calls the energy."""
    if result.formal:
        if result.rescaled:
            cause = "This $L$ gives the equation times a varying factor"
        elif result.system.constraints:
            cause = "With constraints, Lagrangians of different energies give one motion"
        elif result._is_mixed:
            cause = "What was eliminated is no velocity, since it need not vanish where the coordinates rest"
        else:
            cause = "This $L$ combines the equations, with masses that may be no mechanical system's"
        yield f"{cause}, so $E$ need not be the physical energy. Give your own $L$ as `lagrangian`."
        if not (result.rescaled or result.system.constraints or result._is_mixed):
            yield "If a sign or a term may be wrong, `repair` looks for it."
    elif result.ambiguous:
        yield _AMBIGUOUS
    elif result.manipulator and not result.manipulator.has_scale:
        yield _SOLVED
    elif _has_open_scale(result):
        yield (
            "An equation may have lost a constant factor, such as a mass or a length. Then $L$, $E$ and the momenta "
            "lack it too."
        )


def _meaning(result: Analysis) -> Iterator[Block]:
    yield from map(Paragraph, left_open(result))
    if result.given and not (result.system.constraints or result.power_balance or "p_t" in result.momenta):
        yield Paragraph("$E$ is Jacobi's energy function. Where the frame or a support moves, it need not be $T + V$.")
    if "p_t" in result.momenta:
        yield Paragraph(
            "$E$ and $H$ go with the parameter ",
            *listed([result.system.time]),
            ". If $t$ is the time, the energy of a particle goes with $p_t$.",
        )


def opening(result: Analysis | Integrator, title: str, preposition: str) -> Iterator[Block]:
    """Of an answer that starts from a Lagrangian, which may have been found, and for repaired equations."""
    if repair := result.repair:
        from helmholtz.views.answers.repair import changes

        yield Heading("Last digits repaired")
        yield from changes(repair, bool(result.system.eliminated))
        yield Details(*(Formula(equation, 0, "repaired") for equation in repair.equations))
    yield Heading(f"{title} {preposition} the repaired equations" if repair else title)
    found = result.lagrangian if result.system.lagrangian is None else None
    yield from parts.pair(found, result.dissipation, convention(result.system))


def _manipulator(form: ManipulatorForm, coordinates: Sequence[Symbol]) -> Iterator[Block]:
    right = " + ".join(["B u"] * bool(form.inputs) + ["Q"] * any(form.forces)) or "0"
    inputs = [" and the inputs $u$ are ", *listed(form.inputs)] if form.inputs else []
    yield Heading("Manipulator form, verified")
    q = unused(["q", "z", "xi"], [x.name for x in coordinates if x.name.isalpha()]) or "q"
    yield Paragraph(f"$M {q}'' + C {q}' + G = {right}$, where ${q}$ is ", *listed(coordinates), *inputs, ".")
    yield Formula("M", form.mass)
    yield Formula("C", form.coriolis, "$M' - 2 C$ is skew")
    yield Formula("G", form.gravity, "from the potential")
    yield from [Formula("B", form.input_matrix)] if form.inputs else []
    yield from [Formula("Q", form.forces, "friction and other forces")] if any(form.forces) else []


def _balance(balance: PowerBalance, result: Analysis) -> Iterator[Block]:
    yield Heading("Power balance, verified")
    if balance.energy == result.energy:
        yield Formula("E_dot", balance.rate)
    else:
        yield Formula("E_0", balance.energy, "$E$ without the inputs")
        yield Formula("E_0_dot", balance.rate)


@plots.register
def _plots(result: Analysis, problem: Problem) -> Iterator[Plot]:
    problem = repaired_problem(problem, result.repair) if result.repair else problem
    given = replace(problem, lagrangian=result.lagrangian, dissipation=result.dissipation)
    return plots_of(given, result.lagrangian, result.dissipation)
