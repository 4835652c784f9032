from collections.abc import Iterator, Mapping

from sympy import Add, Expr, Symbol

from helmholtz.results.structure import PoissonStructure, SymmetryReduction
from helmholtz.views.answers.bracket import formulas
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed
from helmholtz.words import counted, dotted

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


def caveat(found: PoissonStructure | None) -> str:
    """For the headline."""
    if not (found and found.trivial):
        return ""
    if found._is_nambu and len(found.variables) > 2:
        return ", but trivially: Nambu's bracket only restates the first integrals"
    return ", but trivially: in up to two dimensions every bracket is Poisson"


def vector_field(components: Mapping[str, Expr]) -> Expr:
    return Add(*(c * Symbol(f"partial_{x}") for x, c in components.items()))


def reduction(found: SymmetryReduction) -> Iterator[Block]:
    yield Heading("Reduction by symmetry")
    for k, generator in enumerate(found.generators, 1):
        yield Formula(f"Y_{k}", vector_field(generator), "generator")
    yield Paragraph("The invariants are ", *listed(found.variables or ["none"]), ".")
    yield from formulas(found.invariants)
    yield from formulas(found.momenta)
    if found.motion:
        yield Paragraph("They move by")
        yield from (Formula(Symbol(dotted(x, 1)), rate) for x, rate in found.motion.items())


def casimirs(found: PoissonStructure) -> Iterator[Block]:
    yield from (Formula(f"C_{k}", casimir, "Casimir") for k, casimir in enumerate(found.casimirs, 1))
    if count := found.missing_casimirs:
        more = counted(count, "more Casimir" if found.casimirs else "Casimir")
        yield Paragraph(f"No closed form was found for {more}.")
    if defined := found.casimir_equations:
        yield Formula("C", defined.casimir, "a Casimir for each solution of")
        yield from (Formula(equation.lhs, equation.rhs) for equation in defined.equations)
