"""A bracket that is written with abbreviations has this Jacobiator."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from flint import fmpz_mod_ctx, fmpz_mod_mat
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.reasons import ZeroAtPoint
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically
from helmholtz.claims.verified import claimed
from helmholtz.claims.writing import Writer, quick
from helmholtz.errors import InputError, TooLarge
from helmholtz.hamiltonian.abbreviated import AbbreviatedPhase
from helmholtz.hamiltonian.reasons import CyclicSum, NotInvariant, OtherTerms
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import rounded_up

LARGEST_ERROR = 1e-6


@dataclass(frozen=True)
class Reduced:
    variables: tuple[Symbol, ...]
    bracket: Fields
    jacobiator: Fields
    poisson: bool = claimed()
    integrable: bool = claimed()


@dataclass(frozen=True, eq=False)
class HasAbbreviatedJacobiator(Claim[Fields]):
    """At a point modulo a prime, the formulas are the cyclic sum of the bracket's values and gradients there.

    A component that is listed does not vanish there, which is a proof. A `symmetry` names coordinates to remove.
    """

    problem: Problem
    phase: AbbreviatedPhase

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return (*self.phase.coordinates, *self.phase.momenta)

    @cached_property
    def _at_point(self) -> tuple[Array, Array]:
        """The bracket, and its derivatives with their index first."""
        names, entries, n = self.phase.names, self.phase.bracket, len(self.variables)
        values, slopes = np.zeros((n, n), dtype=object), np.zeros((n, n, n), dtype=object)
        for pair, x, gradient in zip(entries, entries.values(), names.slopes(entries.values(), self.variables)):
            i, j = map(self.variables.index, pair)
            values[i, j], slopes[:, i, j] = names.point(x), gradient
        return values - values.T, slopes - slopes.transpose(0, 2, 1)

    @cached_property
    def _cyclic_sum(self) -> Array:
        values, slopes = self._at_point
        nested = np.tensordot(values, slopes, 1)
        return np.asarray(
            (nested + nested.transpose(1, 2, 0) + nested.transpose(2, 0, 1)) % self.phase.names.point.prime
        )

    def holds(self) -> bool:
        phase, z = self.phase, self.variables
        stated = {triple: phase.names.point(x) for triple, x in phase.jacobiator.items()}
        triples = combinations(range(len(z)), 3)
        return all(stated.values()) and all(
            self._cyclic_sum[i, j, k] == stated.get((z[i], z[j], z[k]), 0) for i, j, k in triples
        )

    def statement(self, write: Writer) -> Fields:
        phase, p, is_poisson = self.phase, self.phase.momenta, not self.phase.jacobiator
        fields = {
            "variables": self.variables,
            "bracket": write.table(phase.bracket, p, quick),
            "jacobiator": write.table(phase.jacobiator, p, quick),
            "poisson": is_poisson,
            "integrable": is_poisson,
            "momenta": write.table(phase.legendre, phase.velocities, quick),
            "hamiltonian": write(phase.hamiltonian, p, quick),
            "abbreviations": write.table(self._definitions, (), quick),
            "routes": (CyclicSum(),),
        }
        return fields | {"reduced": self._reduced(fields)} if self.problem.symmetry else fields

    def _reduced(self, whole: Fields) -> Reduced:
        kept = tuple(x for x in self.variables if x not in self.problem.symmetry)
        self._check_invariant(kept)
        bracket, jacobiator = (
            {key: x for key, x in whole[name].items() if all(Symbol(z) in kept for z in key.split(","))}
            for name in ("bracket", "jacobiator")
        )
        return Reduced(kept, bracket, jacobiator, not jacobiator, self._is_integrable(kept))

    def _check_invariant(self, kept: Sequence[Symbol]) -> None:
        names = self.phase.names
        functions = {pair: x for pair, x in self.phase.bracket.items() if set(pair) <= set(kept)}
        for removed in self.problem.symmetry:
            along = names.derivation({removed: names.field.one})
            for pair, x in (*functions.items(), ((), self.phase.hamiltonian)):
                if not names.is_zero(along(x)):
                    fault = NotInvariant(pair=pair, removed=removed)
                    raise InputError(f"symmetry: the reduced equations do not close, since {fault}")

    def _is_integrable(self, kept: Sequence[Symbol]) -> bool:
        """Whether the Jacobiator of any two variables and a free slot is a combination of the Hamiltonian fields."""
        places, ring = list(map(self.variables.index, kept)), fmpz_mod_ctx(self.phase.names.point.prime)
        fields = self._at_point[0][np.ix_(places, places)].tolist()
        slots = [self._cyclic_sum[i, j, places].tolist() for i, j in combinations(places, 2)]
        return bool(fmpz_mod_mat(fields + slots, ring).rank() == fmpz_mod_mat(fields, ring).rank())

    @cached_property
    def _definitions(self) -> dict[Symbol, Element]:
        phase = self.phase
        shown = [*phase.bracket.values(), *phase.jacobiator.values(), *phase.legendre.values(), phase.hamiltonian]
        return {name: phase.names.definitions[name] for name in phase.names.needed(shown)}

    def subject(self) -> Iterable[Element]:
        return [*self.phase.bracket.values(), *self._definitions.values()]

    def region(self) -> Region:
        names, phase = self.phase.names, self.phase
        # The ranks behind `integrable` are those of minors in these.
        minors = [*phase.bracket.values(), *phase.jacobiator.values()] if self.problem.symmetry else []
        if (error := names.error(4 * sum(map(names.weight, minors)))) > LARGEST_ERROR:
            raise TooLarge("the formulas are of too high a degree for a test at one point")
        tested = Region((ZeroAtPoint(rounded_up(error)),) if error else ())
        generic = generically(self.problem) if phase.jacobiator else Region()
        return generic & tested & Region(() if phase.is_bracket_motion else (OtherTerms(),))

    def denials(self, statement: Fields) -> Collection[str]:
        reduced = ["reduced"] if "reduced" in statement and statement["reduced"].jacobiator else []
        return ["poisson", *reduced] if self.phase.jacobiator else []

    def obstructions(self) -> Nonzero:
        """With a symmetry, those that the reduced bracket keeps, if any."""
        whole = self.phase.jacobiator
        kept = {triple: x for triple, x in whole.items() if set(triple).isdisjoint(self.problem.symmetry)} or whole
        return dict(zip(kept, self.phase.names.near_real_point(kept.values())))
