"""These changes turn the equations into those, and those are the Euler-Lagrange equations of this L."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import hessian, is_regular
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy import brief
from helmholtz.algebra.tidy.sums import sum_of
from helmholtz.claims.check import Affirmation, Fields
from helmholtz.claims.region import Region
from helmholtz.claims.validity import off_jumps, where_defined
from helmholtz.claims.writing import Writer
from helmholtz.errors import CheckFailed
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.carried import carrying
from helmholtz.inverse.claims.verdict import Decided
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.recover import kinetic
from helmholtz.inverse.repair.changes import Edit, nudges, slips
from helmholtz.inverse.repair.conditions import Friction
from helmholtz.inverse.repair.digits import Slack
from helmholtz.inverse.repair.mend import Mend
from helmholtz.inverse.repair.statements import Change, Repaired
from helmholtz.inverse.repair.terms import terms_of, total
from helmholtz.inverse.written import is_self_adjoint
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.pde.quadrature.related import settled
from helmholtz.pde.verdict import verdict_of


@dataclass(frozen=True, eq=False)
class IsRepair(Affirmation[Repaired]):
    """`has_known_forces` keeps every input outside L. Otherwise only those stay outside that have no potential."""

    mend: Mend
    has_known_forces: bool

    def holds(self) -> bool:
        space = self._space
        for equation, force, terms in zip(self._equations, self._forces, self.witness.expressions(space)):
            if (left := Pieces(space.field, [-force, *terms]) - equation).is_apart_from_zero() or settled(left.total()):
                return False
        return is_regular(hessian(self.witness.lagrangian, space.velocities))

    def statement(self, write: Writer) -> Repaired:
        mend, ledger, space = self.mend, self.mend.ledger, self._space
        field, u, parts = space.field, space.velocities, self.witness.parts
        rows = sorted(range(len(u)), key=ledger.numbers.__getitem__)
        changes = [
            Change(
                ledger.numbers[e.row] + 1,
                space.coordinates[e.row].name,
                e.kind,
                *(write.as_(x, field(x)) for x in e[2:]),
            )
            for e in self._edits
        ]
        frictions = [part.dissipation for part in parts if part.dissipation]
        return Repaired(
            tuple(sorted(changes, key=lambda change: (change.kind in ("rounding", "fit"), change.equation))),
            tuple(write(self._factors[a], (), brief) for a in rows),
            tuple(self._written_equation(write, a) for a in rows),
            (write([part.lagrangian for part in parts if part.lagrangian], u, sum_of),),
            None if ledger.friction is Friction.NONE else write(frictions, u, sum_of),
            {x.name: write(f, u, brief) for x, f in zip(space.coordinates, self._forces) if f},
            "mistake" if mend.slips else next((e.kind for e in self._edits), None),
        )

    def subject(self) -> Iterable[Element]:
        return [x for equation in self._equations for x in equation.terms]

    def region(self) -> Region:
        return where_defined([], self._factors) & off_jumps(self._space, (p.lagrangian for p in self.witness.parts))

    @property
    def _space(self) -> EvolutionSpace:
        return self.mend.ledger.space

    @cached_property
    def _edits(self) -> list[Edit]:
        return [*slips(self.mend), *nudges(self.mend)]

    @cached_property
    def _edits_by_row(self) -> list[list[Edit]]:
        rows: list[list[Edit]] = [[] for _ in self.mend.scales]
        for edit in self._edits:
            rows[edit.row].append(edit)
        return rows

    @cached_property
    def _factors(self) -> list[Element]:
        return [scale * self._space.field(f) for scale, f in zip(self.mend.scales, self.mend.ledger.factors)]

    @cached_property
    def _equations(self) -> list[Pieces]:
        """From the equations as typed and the changes as shown, and from nothing that the search kept."""
        field, found = self._space.field, []
        for a, typed in enumerate(self.mend.ledger.typed):
            changes = [x for e in self._edits_by_row[a] for x in (field(e.repaired), -field(e.typed))]
            found.append((field.pieces(typed) + Pieces(field, changes)) * self._factors[a])
        return found

    @cached_property
    def _inputs(self) -> list[Pieces]:
        return [self._space.field.pieces(x) * f for x, f in zip(self.mend.ledger.inputs, self._factors)]

    @cached_property
    def _forces(self) -> list[Element]:
        is_carried = not self.has_known_forces and is_self_adjoint(self._space, self._inputs)
        return [self._space.field.zero if is_carried else -x.total() for x in self._inputs]

    @cached_property
    def witness(self) -> Witness:
        """The kinetic term, and then each group of the forces that it leaves over."""
        space, is_dissipative = self._space, self.mend.ledger.friction is not Friction.NONE
        parts = [Witness(kinetic(space, self.mend.mass))]
        left = [
            Pieces(space.field, parts[0].expression(space, a)) - equation - self._forces[a]
            for a, equation in enumerate(self._equations)
        ]
        with space.field.tentatively():
            parts += carrying(space, left, is_dissipative)
        return Witness.of(parts, is_dissipative)

    def _written_equation(self, write: Writer, a: int) -> Expr:
        """As typed where nothing changes; otherwise term by term, in the typed functions."""
        mend, ledger = self.mend, self.mend.ledger
        scale, factor = mend.scales[a], ledger.factors[a]
        if scale == 1 and factor == 1 and not self._edits_by_row[a]:
            formula = ledger.typed[a]
        else:
            own = [(ledger.slots[k], c * scale) for k in ledger.by_row[a] if (c := mend.coefficients[k])]
            terms = [(s.coefficient if c == c.field(s.coefficient) else brief(c)) * s.shape * factor for s, c in own]
            formula = sp.Add(*terms, total(terms_of(brief(scale) * factor * ledger.inputs[a], ledger.variables)))
        field = self._space.field
        if not (field.pieces(formula) - self._equations[a]).is_zero():
            raise CheckFailed("a repaired equation does not read back as what was checked")
        return write.combination((sp.S.One, write.as_(term, field(term))) for term in sp.Add.make_args(formula))


@dataclass(frozen=True, eq=False)
class IsNearly(Affirmation[Fields]):
    """Within the rounding of their numbers, the equations have a Lagrangian of this class."""

    repair: IsRepair
    class_: LagrangianClass

    def holds(self) -> bool:
        mend, witness = self.repair.mend, self.repair.witness
        is_rounding = mend.slack is Slack.ROUNDING and not mend.slips
        return is_rounding and self.class_.admits(*(part.lagrangian for part in witness.parts)) and self.repair.holds()

    def statement(self, write: Writer) -> Fields:
        return {"verdict": "nearly-" + verdict_of(True, self.repair.mend.ledger.friction is not Friction.NONE)}


@dataclass(frozen=True, eq=False)
class JudgedAsTyped(Affirmation[Fields]):
    """The typed equations have a Lagrangian through a multiplier, or none. Then no change is less than one term.

    A no must not rest on rounding: the caller makes this claim only of exact numbers.
    """

    decided: Decided
    changes: int

    def holds(self) -> bool:
        return self.decided.decision.exists is not None and self.decided.holds()

    def statement(self, write: Writer) -> Fields:
        judgement = self.decided.statement(write)
        return {
            "as_typed": judgement.verdict,
            "certificate": judgement.certificate,
            "least": self.decided.decision.exists is False and self.changes == 1,
        }

    def region(self) -> Region:
        return self.decided.region()
