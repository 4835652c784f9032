"""Verdicts on field equations, their Lagrangians, and how two of those are related."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Ne, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.kinks import jumps, kinks
from helmholtz.algebra.matrices import Array, determinant
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Readings, stays_nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, locally, relation, where_defined
from helmholtz.claims.writing import Writer
from helmholtz.fields import writing
from helmholtz.fields.inquiry import Answer
from helmholtz.fields.reasons import Related
from helmholtz.fields.recover import flux_of
from helmholtz.fields.system import FieldSystem, Relation
from helmholtz.fields.variation import Helmholtz
from helmholtz.pde.verdict import EXACT, verdict_of

MOST_EXPANDED = 6  # rows of a multiplier whose determinant is named in the region


@dataclass(frozen=True, eq=False)
class Decided(Claim[Fields]):
    """There is a multiplier of the class, and so many; or there is none; or that is open."""

    system: FieldSystem
    answer: Answer

    def holds(self) -> bool:
        return self.answer.decision.is_proved()

    def statement(self, write: Writer) -> Fields:
        decision = self.answer.decision
        verdict = verdict_of(decision.exists, self.system.problem.options.dissipative)
        return {
            "verdict": verdict,
            "reason": decision.reason,
            "class_": self.answer.class_,
            "freedom": decision.freedom,
            "certificate": {**EXACT, "verdict": verdict} if decision.certificate == EXACT else decision.certificate,
            "substitution": {u.name: w for u, w in self.answer.substitution.items()},
        }

    def subject(self) -> Iterable[Element]:
        return self.system.equations

    def region(self) -> Region:
        return locally() & generically(self.system.problem)

    def denials(self, statement: Fields) -> Collection[str]:
        return ["verdict"] if self.answer.decision.exists is False else ["freedom"] if statement["freedom"] else []

    def is_firm(self, readings: Readings) -> bool:
        """If each divisor on the way has much the same value in every reading."""
        grounds = [claim.answer.grounds for claim in (self, *readings.counterparts())]
        pivots = [[x for conditions in own for x in conditions.pivots] for own in grounds]
        is_exact = all(conditions.exists is not None for own in grounds for conditions in own)
        if not is_exact or len(set(map(len, pivots))) > 1:
            return False
        return all(stays_nonzero([{0: x} for x in alike]) for alike in zip(*pivots))


@dataclass(frozen=True, eq=False)
class Examined(Claim[Fields]):
    """A candidate gives the equations; or it is singular, or leaves these residuals."""

    system: FieldSystem
    lagrangian: Element
    dissipation: Element | None = None

    @cached_property
    def relation(self) -> Relation:
        return self.system.relation(-self.system.euler(self.lagrangian, self.dissipation))

    def holds(self) -> bool:
        return all(is_nonzero(x) for x in self.relation.residuals if x)

    def statement(self, write: Writer) -> Fields:
        is_valid, system = self.relation.is_equivalence, self.system
        is_opposite = not is_valid and self.dissipation and system.follows_from(self.lagrangian, -self.dissipation)
        return {
            "valid": is_valid,
            "regular": self.relation.is_regular,
            "residuals": write.table(self.obstructions()),
            "multiplier": self._multiplier(write) if is_valid else None,
            "opposite_dissipation": bool(is_opposite),
        }

    def subject(self) -> Iterable[Element]:
        return [*self.system.equations, self.lagrangian, *filter(None, [self.dissipation])]

    def region(self) -> Region:
        matrix = self.relation.multiplier
        is_named = matrix is not None and self.relation.is_regular and len(matrix) <= MOST_EXPANDED
        regular = where_defined([], [determinant(matrix)]) if is_named and matrix is not None else Region()
        return regular & self._off_jumps()

    def _off_jumps(self) -> Region:
        """Where the Lagrangian or a momentum jumps, the field would get a kick that the equations do not have."""
        lagrangian, jets = self.lagrangian, self.system.jets
        if not kinks([lagrangian]):
            return Region()
        momenta = (lagrangian.diff(x) for x, jet in jets.among(lagrangian.symbols).items() if jet.by)
        walls = (wall for wall in jumps([lagrangian, *momenta]) if jets.among(wall.symbols))
        return Region(where=tuple(relation(Ne, wall) for wall in walls))

    def obstructions(self) -> dict[Any, Element]:
        return {u: x for u, x in zip(self.system.jets.dependent, self.relation.residuals) if x}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["valid"] if statement.get("residuals") else []

    def _multiplier(self, write: Writer) -> Any:
        return None if self.relation.multiplier is None else write.matrix(self.relation.multiplier)


class Gives(Examined):
    """-E(L) - δD/δu_t is the `multiplier` times the equations."""

    def holds(self) -> bool:
        return self.relation.is_equivalence

    def statement(self, write: Writer) -> Fields:
        system, matrix = self.system, self.relation.multiplier
        is_signs = matrix is not None and all(x.number in (0, 1, -1) for x in matrix.flat)
        return {
            "lagrangian": writing.written(system, self.lagrangian, write),
            "dissipation": None if self.dissipation is None else writing.written(system, self.dissipation, write),
            "multiplier": self._multiplier(write),
            "as_written": bool(is_signs and matrix is not None and np.count_nonzero(matrix) == len(system.equations)),
        }


@dataclass(frozen=True, eq=False)
class AsWritten(Claim[Fields]):
    """The coefficients of the Helmholtz operator of the equations themselves."""

    system: FieldSystem

    def holds(self) -> bool:
        return all(map(is_nonzero, self.obstructions().values()))

    def statement(self, write: Writer) -> Fields:
        return {"as_written": not self.obstructions(), "residuals": write.table(self.obstructions())}

    def subject(self) -> Iterable[Element]:
        return self.system.equations

    def obstructions(self) -> dict[Any, Element]:
        return self._coefficients

    def denials(self, statement: Fields) -> Collection[str]:
        return [] if statement["as_written"] else ["as_written"]

    @cached_property
    def _coefficients(self) -> dict[tuple[Symbol, Symbol], Element]:
        variation = self.system.variation
        helmholtz = Helmholtz(variation, self.system.equations)
        found = (
            ((variation.bases[k[0]], variation.symbol(*k[1:])), helmholtz.coefficient(*k)) for k in helmholtz.places()
        )
        return {key: x for key, x in found if x}


@dataclass(frozen=True, eq=False)
class Compared(Claim[Fields]):
    """The system is that of the first Lagrangian."""

    system: FieldSystem
    other: Element
    other_dissipation: Element | None

    def holds(self) -> bool:
        if self._flux is None:
            return all(map(is_nonzero, self.obstructions().values()))
        return self.system.divergence(self._flux) == self._difference

    def statement(self, write: Writer) -> Fields:
        if self._scale is not None:
            flux = write.table({s: f for s, f in self._flux.items() if f}) if self._flux is not None else None
            return {"relation": "gauge", "reason": Related("gauge"), "scale": write(self._scale), "flux": flux}
        name = "alternative" if self._relation.is_equivalence else "different"
        matrix = self._relation.multiplier if name == "alternative" else None
        return {
            "relation": name,
            "reason": Related(name if self._relation.is_regular or self.obstructions() else "consequence"),
            "multiplier": None if matrix is None else write.matrix(matrix),
            "residuals": write.table(self.obstructions()),
        }

    def subject(self) -> Iterable[Element]:
        return [*self.system.equations, self.other]

    def obstructions(self) -> dict[Any, Element]:
        if self._scale is not None:
            return {}
        return {u: x for u, x in zip(self.system.jets.dependent, self._relation.residuals) if x}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["relation"] if self.obstructions() else []

    @cached_property
    def _equations(self) -> Array:
        return -self.system.euler(self.other, self.other_dissipation)

    @cached_property
    def _relation(self) -> Relation:
        if not np.any(self.system.equations):
            return Relation(self._equations, is_regular=False)
        return self.system.relation(self._equations)

    @cached_property
    def _scale(self) -> Element | None:
        """The constant c, if the second L and D are c times the first, up to divergences."""
        system, pairs = self.system, list(zip(self.system.equations, self._equations))
        scale = next((second / first for first, second in pairs if first), system.field.one)
        if not scale or scale.depends_on(*system.moving(scale.symbols)) or any(b != a * scale for a, b in pairs):
            return None
        return None if np.any(system.euler(self.other - system.field(system.problem.lagrangian) * scale)) else scale

    @cached_property
    def _difference(self) -> Element:
        return self.other - self.system.field(self.system.problem.lagrangian) * self._scale

    @cached_property
    def _flux(self) -> dict[Symbol, Element] | None:
        if self._scale is not None:
            with attempt("the flux of a divergence"):
                return flux_of(self.system.jets, self.system.variables, self._difference)
        return None
