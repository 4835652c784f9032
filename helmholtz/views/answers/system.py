from collections.abc import Iterator, Sequence

from sympy import Symbol

from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.conventions import CURRENT
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph, listed
from helmholtz.views.printing import with_primes

LONGEST_SOLVED = 120  # characters of an acceleration that a reader can still check against what was typed
MOST_SHOWN, FIRST = 128, 5  # equations; of more, only the first, so that the answer stays in sight
LONGEST_DERIVED = 300  # characters of an acceleration from a given Lagrangian, beyond which they are details


def convention(system: SystemView) -> str:
    x = "q" if system.time.name == "x" else "x"
    return f"$d/d{system.time} dL/d{x}' - dL/d{x} = dD/d{x}'$"


def _is_better_as_typed(system: SystemView, lengths: Sequence[int]) -> bool:
    if not system._typed or max(lengths, default=0) <= LONGEST_SOLVED:
        return False
    return sum(len(with_primes(equation)) for equation in system._typed) < sum(lengths)


def abridged(equations: Sequence[Block]) -> Sequence[Block]:
    if len(equations) <= MOST_SHOWN:
        return equations
    note = Paragraph(f"These are the first of {len(equations)} equations; `--verbose` and `--json` give all.")
    return [*equations[:FIRST], note, Details(*equations[FIRST:])]


def document(system: SystemView) -> Iterator[Block]:
    if not system.coordinates and not system.velocities:
        return
    stated = list(_formulas(system))
    heading = "System" if stated else "Names"
    yield Heading(f"{heading}: {system.title}" if system.title else heading, is_literal=True)
    yield from stated
    if system.lagrangian is None and not (system.accelerations or system.rates or system.unsolved):
        yield Paragraph("Coordinates: ", *listed(system.coordinates), ".")
    constants = [" Constants: ", *listed(system.parameters), "."] if system.parameters else []
    if system.independent[1:]:
        variables = " Independent variables: ", *listed(system.independent)
        yield Paragraph("Fields: ", *listed(system.coordinates), ".", *variables, ".", *constants)
    else:
        yield Paragraph("Independent variable: ", system.time, ".", *constants)


def _formulas(system: SystemView) -> Iterator[Block]:
    if system._hamiltonian is not None:
        yield Formula("H", system._hamiltonian, "given")
    if system.lagrangian is not None:
        given = "given" if system._hamiltonian is None else "its Legendre transform"
        yield Formula("L", system.lagrangian, "found" if system._is_found else given)
    if system.dissipation is not None:
        yield Formula("D", system.dissipation, "given")
    yield from (Formula(dot(Symbol(x)), rate) for x, rate in system.kinematics.items())
    motion = [
        Formula((dot if Symbol(x) in system.velocities else ddot)(Symbol(x)), f)
        for x, f in system.accelerations.items()
    ]
    lengths = [len(with_primes(f.right)) for f in motion]
    if _is_better_as_typed(system, lengths):
        yield from abridged([Formula(equation, 0, "as typed") for equation in system._typed])
        yield Details(*motion)
    else:
        is_long = system.lagrangian is not None and max(lengths, default=0) > LONGEST_DERIVED
        yield from [Details(*motion)] if is_long else abridged(motion)
    for z, rate in system.constraints.items():
        yield Formula(dot(Symbol(z)) if Symbol(z) in system.coordinates else Symbol(z), rate, "constraint")
    yield from (Formula(dot(Symbol(z)), rate, "first order") for z, rate in system.rates.items())
    for y, value in system.eliminated.items():
        is_current = Symbol(y) in system._currents and CURRENT.fullmatch(y)  # a voltage or a pressure is read alike
        yield Formula(Symbol(y), value, "a current: the rate of a charge" if is_current else "eliminated")
    yield from abridged([Formula(equation, 0) for equation in system.unsolved])
    yield from (Formula(f"Q_{x}", force, "known force") for x, force in system.forces.items())
    yield from (Formula(Symbol(name), value, "set") for name, value in system.values.items())
