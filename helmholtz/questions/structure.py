"""A Poisson structure as a part of an answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.structure import Structure
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.quasi import brief, formulas, moving_symbols, shown
from helmholtz.results.bracket import Alternating, Bracket
from helmholtz.views.document import Block, Formula, Paragraph, listed
from helmholtz.words import counted

Table = Mapping[str, Expr]


@dataclass(frozen=True, kw_only=True)
class CasimirEquations:
    """`casimir` is one for each solution of the linear `equations` for the functions in it."""

    casimir: Expr
    equations: tuple[sp.Eq, ...]


@dataclass(frozen=True, kw_only=True)
class PoissonStructure:
    """The bracket is Poisson, and dz/dt = multiplier * {z, hamiltonian}."""

    variables: tuple[Symbol, ...]
    bracket: Bracket
    hamiltonian: Expr
    multiplier: Expr
    rank: int
    gauge: Alternating
    momenta: Table = field(default_factory=dict)
    removed: tuple[Symbol, ...] = ()
    casimirs: tuple[Expr, ...] = ()
    missing_casimirs: int = 0  # how many more there are
    casimir_equations: CasimirEquations | None = None
    _printed: Table = field(default_factory=dict)  # H, and N times the bracket; in the velocities where that is shorter

    def document(self) -> Iterator[Block]:
        is_timed = self.multiplier != 1
        removed = [", with ", *listed(self.removed), " removed"] if self.removed else []
        scale = "N " if is_timed else ""
        motion = f"dz/dt = {scale}{{z, H}}"
        yield Paragraph("On ", *listed(self.variables), *removed, f". The bracket has rank {self.rank}, and {motion}.")
        yield from formulas(self.momenta, "*")
        yield Formula("H", self._printed["H"])
        if is_timed:
            yield Formula("N", self.multiplier, "d(tau) = N dt")
        yield from formulas({k: x for k, x in self._printed.items() if k != "H"}, scale + "{*}")
        if self.gauge:
            yield Paragraph("It comes from the nonholonomic bracket by this gauge:")
            yield from formulas(self.gauge, "B(*)")
        yield from self.described_casimirs()

    def described_casimirs(self) -> Iterator[Block]:
        yield from (Formula(f"C_{k}", casimir, "Casimir") for k, casimir in enumerate(self.casimirs, 1))
        if count := self.missing_casimirs:
            more = counted(count, "more Casimir" if self.casimirs else "Casimir")
            yield Paragraph(f"No closed form was found for {more}.")
        if defined := self.casimir_equations:
            yield Formula("C", defined.casimir, "a Casimir for each solution of")
            yield from (Formula(equation.lhs, equation.rhs) for equation in defined.equations)


def presented(
    problem: Problem, structure: Structure, casimirs: Casimirs, phase: PhaseSpace | None = None
) -> PoissonStructure:
    """Without its Casimirs, which may take longer."""
    z, momenta = structure.scaled.variables, casimirs.momenta
    speeds = phase.system.free_velocities if phase else ()

    def shortest(x: Element) -> Expr:
        other = structure.scaled.relations.reduce(x.subs(phase.legendre)) if phase else x
        return brief(min(x, other, key=_length), (*momenta, *speeds))

    multiplier, entries = tidy(structure.multiplier), shown(structure.scaled.entries, momenta)
    printed = {f"{f},{g}": shortest(x) for (f, g), x in structure.scaled.entries.items()}
    gauge = {f"{a},{b}": shortest(x) for (a, b), x in structure.gauge.items()}
    return PoissonStructure(
        variables=z,
        bracket=Bracket({key: x / multiplier for key, x in entries.items()}, z, moving_symbols(problem)),
        hamiltonian=brief(structure.hamiltonian, momenta),
        multiplier=multiplier,
        rank=structure.scaled.rank,
        gauge=Alternating(gauge, phase.frame if phase else (), rank=2),
        momenta=shown({p: phase.legendre[p] for p in momenta}, speeds) if phase else {},
        removed=tuple(x for x in (phase.bracket.variables if phase else problem.coordinates) if x not in z),
        missing_casimirs=casimirs.count,
        _printed={"H": shortest(structure.hamiltonian), **printed},
    )


def with_casimirs(structure: PoissonStructure, casimirs: Casimirs) -> PoissonStructure:
    missing = casimirs.count - len(casimirs.found)
    return replace(
        structure,
        casimirs=tuple(brief(c, casimirs.momenta) for c in casimirs.found),
        missing_casimirs=missing,
        casimir_equations=_equations(casimirs) if missing else None,
    )


def _equations(casimirs: Casimirs) -> CasimirEquations | None:
    connection = casimirs.connection
    if not connection or len(connection.frame) <= len(casimirs.found) + casimirs.is_magnetic:  # 1 is a solution
        return None
    taken = {x.name for entry in casimirs.bracket.matrix.flat for x in entry.symbols}
    letter = next(a for a in ("f", "h", "k", "ff", "hh") if not any(name.startswith(f"{a}_") for name in taken))
    unknowns = [sp.Function(f"{letter}_{k}")(*casimirs.shape) for k in range(1, len(connection.frame) + 1)]

    def combined(weights: Sequence[Element]) -> Expr:
        return sp.Add(*(brief(x, casimirs.momenta) * f for x, f in zip(weights, unknowns)))

    rows = ((f.diff(x), row) for x, matrix in connection.matrices.items() for f, row in zip(unknowns, matrix))
    return CasimirEquations(
        casimir=combined([casimirs.linear_function(seed) for seed in connection.frame]),
        equations=tuple(sp.Eq(slope, combined(row), evaluate=False) for slope, row in rows),
    )


def _length(x: Element) -> int:
    return x.size + sum(len(f.poly) for f in x.denominator)
