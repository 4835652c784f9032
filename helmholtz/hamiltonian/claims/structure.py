"""What is claimed of a Poisson structure and its Casimirs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Affirmation, Fields
from helmholtz.claims.manifold import Manifold
from helmholtz.claims.region import Region
from helmholtz.claims.validity import cuts, generically, off_walls, where_defined, while_time_runs
from helmholtz.claims.writing import Writer, quick
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.casimirs import Casimirs
from helmholtz.hamiltonian.first_order import are_compatible
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.hamiltonian.structure import Structure
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.connection import Connection


@dataclass(frozen=True, eq=False)
class Generates(Affirmation[Fields]):
    """The bracket is Poisson, has this rank, and dz/dt = N {z, H}. With a `phase`, it is a gauge of that's bracket."""

    problem: Problem
    structure: Structure
    motion: VectorField
    casimirs: Casimirs
    phase: PhaseSpace | None = None
    is_in_invariants: bool = False

    def holds(self) -> bool:
        return self.structure.is_poisson and self.structure.generates(self.motion)

    def statement(self, write: Writer) -> Fields:
        structure, phase, momenta = self.structure, self.phase, self.casimirs.momenta
        scaled, speeds = structure.scaled, phase.system.space.free_velocities if phase else ()
        multiplier = write.aside(structure.multiplier, (), tidy)
        entries = write.table(scaled.entries, momenta, quick)
        printed = {key: self._shorter(x) for key, x in [("H", structure.hamiltonian), *scaled.entries.items()]}
        gauge = {pair: self._shorter(x) for pair, x in structure.gauge.items()}
        whole: Sequence[Symbol] = phase.bracket.variables if phase else self.problem.coordinates
        return {
            "verdict": "hamiltonizable",
            "variables": scaled.variables,
            "bracket": {pair: write.combination([(1 / multiplier, x)]) for pair, x in entries.items()},
            "hamiltonian": write.aside(structure.hamiltonian, momenta, quick),
            "multiplier": multiplier,
            "rank": scaled.rank,
            "gauge": write.table(gauge, (*momenta, *speeds), quick),
            "momenta": write.table({p: phase.legendre[p] for p in momenta}, speeds, quick) if phase else {},
            "removed": tuple(x for x in whole if x not in scaled.variables and not self.is_in_invariants),
            "trivial": structure.says_nothing,
            "_is_nambu": structure.is_nambu,
            "missing_casimirs": self.casimirs.count,
            "_printed": write.table(printed, (*momenta, *speeds), quick),
        }

    def region(self) -> Region:
        structure, rates = self.structure, [] if self.phase else self.motion.components.values()
        defined = where_defined([*rates, structure.hamiltonian, *structure.scaled.matrix.flat], [structure.multiplier])
        variables = structure.scaled.variables
        defined &= off_walls(cuts([structure.hamiltonian], list(self.motion.components.values()), variables))
        defined &= while_time_runs(self.problem, structure.multiplier, variables)
        return defined if self.phase else defined & generically(self.problem)

    def manifold(self) -> Manifold:
        return Manifold(self.problem)

    def _shorter(self, x: Element) -> Element:
        """In the momenta or in the velocities."""
        other = self.structure.scaled.relations.reduce(x.subs(self.phase.legendre)) if self.phase else x
        return min(x, other, key=lambda y: y.size + sum(len(f.poly) for f in y.denominator))


@dataclass(frozen=True, eq=False)
class AreCompatible(Affirmation[Fields]):
    """The sum of two Poisson brackets is Poisson."""

    first: Structure
    second: Structure

    def holds(self) -> bool:
        return are_compatible(self.first.scaled, self.second.scaled)

    def statement(self, write: Writer) -> Fields:
        return {}


@dataclass(frozen=True, eq=False)
class HasCasimirs(Affirmation[Fields]):
    """These are independent Casimirs, and so many are missing. Equations may define more."""

    problem: Problem
    casimirs: Casimirs

    @cached_property
    def _missing(self) -> int:
        return self.casimirs.count - len(self.casimirs.found)

    @cached_property
    def _connection(self) -> Connection | None:
        """If it has solutions beside those that were found, and beside 1."""
        connection = self.casimirs.connection if self._missing else None
        known = len(self.casimirs.found) + self.casimirs.is_magnetic
        return connection if connection and len(connection.frame) > known else None

    def holds(self) -> bool:
        found, bracket = self.casimirs.found, self.casimirs.bracket
        are_idle = not any(bracket.hamiltonian_field(c).components for c in found)
        are_defined = self._connection is None or self._defines_casimirs(self._connection)
        return are_idle and are_defined and self._missing >= 0 and self.casimirs.are_independent(found)

    def statement(self, write: Writer) -> Fields:
        return {
            "casimirs": tuple(write(c, self.casimirs.momenta, quick) for c in self.casimirs.found),
            "missing_casimirs": self._missing,
            "casimir_equations": self._connection and self._equations(self._connection, write),
        }

    def region(self) -> Region:
        return off_walls(cuts(self.casimirs.found, (), self.casimirs.bracket.variables))

    def manifold(self) -> Manifold:
        return Manifold(self.problem)

    def _defines_casimirs(self, connection: Connection) -> bool:
        """{z, sum f_j c_j} vanishes if df/ds = A_s f: the coefficient of each f_j does."""
        bracket, place = self.casimirs.bracket, self.casimirs.bracket.variables.index
        seeds = array(map(self.casimirs.linear_function, connection.frame))
        slopes = array([seeds @ matrix for matrix in connection.matrices.values()])
        through_shape = bracket.matrix[:, list(map(place, connection.matrices))] @ slopes
        fields = map(bracket.hamiltonian_field, seeds)
        return not any(x[z] + through_shape[place(z), j] for j, x in enumerate(fields) for z in bracket.variables)

    def _equations(self, connection: Connection, write: Writer) -> Fields:
        casimirs = self.casimirs
        taken = {x.name for entry in casimirs.bracket.matrix.flat for x in entry.symbols}
        letter = next(a for a in ("f", "h", "k", "ff", "hh") if not any(name.startswith(f"{a}_") for name in taken))
        unknowns = [sp.Function(f"{letter}_{k}")(*casimirs.shape) for k in range(1, len(connection.frame) + 1)]

        def combined(weights: Iterable[Element]) -> Expr:
            return write.combination((f, write.aside(x, casimirs.momenta, quick)) for f, x in zip(unknowns, weights))

        rows = ((f.diff(x), row) for x, matrix in connection.matrices.items() for f, row in zip(unknowns, matrix))
        return {
            "casimir": combined(map(casimirs.linear_function, connection.frame)),
            "equations": tuple(sp.Eq(slope, combined(row), evaluate=False) for slope, row in rows),
        }
