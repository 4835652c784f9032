from collections.abc import Iterator

from helmholtz.results.structure import PoissonStructure
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.document import Block, Formula, Paragraph, listed
from helmholtz.words import counted

NEW_TIME = "$d(tau) = N dt$"


def described(found: PoissonStructure) -> Iterator[Block]:
    is_timed = found.multiplier != 1
    removed = [", with ", *listed(found.removed), " removed"] if found.removed else []
    scale = "N " if is_timed else ""
    motion = f"$dz/dt = {scale}{{z, H}}$"
    yield Paragraph("On ", *listed(found.variables), *removed, f". The bracket has rank {found.rank}, and {motion}.")
    yield from formulas(found.momenta)
    yield Formula("H", found._printed["H"])
    if is_timed:
        yield Formula("N", found.multiplier, NEW_TIME)
    yield from formulas({key: x for key, x in found._printed.items() if key != "H"}, scale + "{*}")
    if found.gauge:
        yield Paragraph("It comes from the nonholonomic bracket by this gauge:")
        yield from formulas(found.gauge, "B(*)")
    yield from casimirs(found)


def casimirs(found: PoissonStructure) -> Iterator[Block]:
    yield from (Formula(f"C_{k}", casimir, "Casimir") for k, casimir in enumerate(found.casimirs, 1))
    if count := found.missing_casimirs:
        more = counted(count, "more Casimir" if found.casimirs else "Casimir")
        yield Paragraph(f"No closed form was found for {more}.")
    if defined := found.casimir_equations:
        yield Formula("C", defined.casimir, "a Casimir for each solution of")
        yield from (Formula(equation.lhs, equation.rhs) for equation in defined.equations)
