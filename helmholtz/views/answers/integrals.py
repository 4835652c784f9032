from collections.abc import Iterator

from sympy import Add, Symbol

from helmholtz.invariants.reasons import UntilFull
from helmholtz.mechanics.problem import Problem
from helmholtz.results.integrals import (
    Beside,
    Conservation,
    ConstantCandidate,
    Extra,
    FirstIntegrals,
    SeekingIntegrals,
)
from helmholtz.views.answers import document, plots
from helmholtz.views.answers.strata import plane_of_integrals, special_integrals
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph, Plot, headline
from helmholtz.views.wording import Words

_EXTRAS = {
    Extra.NOETHER: "Noether's integrals",
    Extra.SYMMETRIES: "point symmetries",
    Extra.BRACKETS: "Poisson brackets",
}
WORDS: Words = {
    Beside: lambda step: _EXTRAS[step.extra],
    SeekingIntegrals: "looking for first integrals",
    ConstantCandidate: "the candidate is a constant",
}


@document.register
def _first_integrals(result: FirstIntegrals) -> Iterator[Block]:
    yield Heading("First integrals, verified" if result.integrals else "First integrals: none found")
    yield from (Formula(f"I_{k}", f) for k, f in enumerate(result.integrals, 1))
    yield from _count(result)
    if result.lagrangian is not None and result.system.lagrangian is None and (result.involution or result.symmetries):
        yield Formula("L", result.lagrangian, "found; brackets and Noether's theorem refer to it")
    if result.involution is not None and len(result.integrals) > 1:
        pairs = ", ".join(f"$(I_{a}, I_{b})$" for a, b in result.involution)
        everything = 2 * len(result.involution) == len(result.integrals) * (len(result.integrals) - 1)
        yield Paragraph(f"In involution: {'all' if everything else pairs or 'no pair'}.")
    if result.integrable:
        yield Paragraph("They make the system integrable, in Liouville's sense.")
    yield from _symmetries(result)
    if result.strata:
        yield from special_integrals(result.strata, result.counted)


@document.register
def _conservation(result: Conservation) -> Iterator[Block]:
    yield headline("Candidate", "valid" if result.valid else "not valid")
    yield Formula("I", result.integral, "conserved" if result.valid else "")
    for name, value in result.residuals.items():
        yield Formula(name, value, "should vanish" if name == "rate" else "where this vanishes")


@plots.register
def _plots(result: FirstIntegrals, problem: Problem) -> Iterator[Plot]:
    return plane_of_integrals(problem.unknowns, result.strata or ())


def _count(result: FirstIntegrals) -> Iterator[Block]:
    searched, others = Paragraph("Searched: ", result.class_, "."), " Others may exist."
    if isinstance(result.class_, UntilFull):
        others = " Any other depends on the time." if result.class_.is_steady else ""
    count = Paragraph(f"Functionally independent: {result.independent}.{others}")
    yield from (count, Details(searched)) if result.integrals else (searched,)
    if result.exhaustive and result.certificate:
        yield Paragraph(
            f"There are {'no others' if result.integrals else 'none'} that are free of the time and of degree at most "
            f"two in the velocities. The chance of error is below ${result.certificate['error_probability']:.0e}$."
        )


def _symmetries(result: FirstIntegrals) -> Iterator[Block]:
    if result.symmetries:
        yield Heading("Point symmetries")
    for k, symmetry in enumerate(result.symmetries, 1):
        field = Add(*(c * Symbol(f"partial_{x}") for x, c in symmetry.generator.items()))
        listed = [f"$I_{j}$" for j, f in enumerate(result.integrals, 1) if f == symmetry.integral]
        yield Formula(f"X_{k}", field, f"conserves {listed[0]}" if listed else "")
        if symmetry.integral is not None and not listed:
            yield Formula(None, symmetry.integral, "is conserved by it")
