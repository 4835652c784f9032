"""What is claimed of two Lagrangians."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import off_jumps, where_defined
from helmholtz.claims.writing import Writer
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.lagrangians import elements_of
from helmholtz.inverse.equivalence import Relation, any_nonzero, constant_ratio, restricted_cartan_form
from helmholtz.inverse.reasons import MayBeCloser
from helmholtz.mechanics.evolution import EvolutionSpace


@dataclass(frozen=True, eq=False)
class AreRelated(Claim[Fields]):
    space: EvolutionSpace
    witnesses: Sequence[Witness]
    relation: Relation

    def holds(self) -> bool:
        relation, scale = self.relation, self.relation.scale
        if relation.kind == "gauge":
            is_constant = scale and not scale.depends_on(*self.space.variables)
            return bool(is_constant) and all(b == a * scale for a, b in relation.pairs)
        one, other = relation.motions
        if one is None or other is None:
            return relation.kind == "different" and one is not other
        if any_nonzero(one.accelerations - other.accelerations):
            return relation.kind == "different"
        return relation.kind == "alternative" and constant_ratio(self.space, relation.pairs) is None

    def statement(self, write: Writer) -> Fields:
        relation, space = self.relation, self.space
        return {
            "relation": relation.kind,
            "reason": relation.reason,
            "scale": relation.scale and write.aside(relation.scale, form=tidy),
            "accelerations": tuple(
                system and write.table(dict(zip(space.free, system.accelerations)), space.velocities, tidy)
                for system in relation.motions
            ),
        }

    def subject(self) -> Iterable[Element]:
        accelerations = (f for system in self.relation.motions if system for f in system.accelerations)
        return [*elements_of(self.witnesses), *self.space.psi.values(), *accelerations]

    def region(self) -> Region:
        smooth = off_jumps(self.space, (w.lagrangian for w in self.witnesses))
        if self.relation.scale:
            return where_defined([], [self.relation.scale]) & smooth
        constants = {x for e in self.subject() for x in e.symbols} - {*self.space.variables, *self.space.velocities}
        return smooth & Region((MayBeCloser(tuple(sorted(constants, key=str))),) if constants else ())

    def denials(self, statement: Fields) -> Collection[str]:
        return ["relation"] if self.relation.kind == "different" else []

    def obstructions(self) -> Nonzero:
        if self.relation.kind != "different":
            return {}
        one, other = self.relation.motions
        if one is None or other is None:
            return {"singular": self.space.field.one}
        return dict(enumerate(one.accelerations - other.accelerations))


@dataclass(frozen=True, eq=False)
class IsGauge(Claim[Expr]):
    """The difference is df/dt, to first order in the constraints: its Cartan form is df."""

    space: EvolutionSpace
    difference: Element
    f: Element

    def holds(self) -> bool:
        theta = restricted_cartan_form(self.space, self.difference)
        return not any_nonzero(theta[x] - self.f.diff(x) for x in self.space.base)

    def statement(self, write: Writer) -> Expr:
        return write(self.f)
