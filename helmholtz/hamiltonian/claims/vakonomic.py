"""What is claimed of vakonomic motion."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from sympy import Expr, Gt, Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.matrices import determinant, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.claims.check import Claim, Definition, Fields
from helmholtz.claims.legendre import IsEnergy
from helmholtz.claims.readings import Nonzero, Readings, stays_nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import on_relations, relation, where_defined
from helmholtz.claims.writing import Writer, quick
from helmholtz.geometry.flow import is_regular_on
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.comparison import Inclusion, multiplier_equations
from helmholtz.hamiltonian.reasons import Included, NotIncluded
from helmholtz.hamiltonian.singular import ConstraintAlgorithm, FinalSet
from helmholtz.hamiltonian.vakonomic import Vakonomic
from helmholtz.mechanics.legendre import branch
from helmholtz.mechanics.problem import Problem


def equations(problem: Problem, vakonomic: Vakonomic) -> Definition[Fields]:
    system, flow, bracket = vakonomic.system, vakonomic.flow, vakonomic.bracket()
    state, p = (*system.space.free_velocities, *vakonomic.multipliers), vakonomic.costates
    rates = {dot(y): flow[y] for y in system.space.free_velocities} if flow else {}
    rates |= {dot(x): vakonomic.momentum_rates[x] for x in vakonomic.multipliers}
    momentum_rates = {dot(x): vakonomic.momentum_rates[x] for x in vakonomic.momenta}
    primary = [] if flow else vakonomic.primary_constraints()

    def written(write: Writer) -> Fields:
        return {
            "rates": write.table(rates, state, quick),
            "momenta": write.table(vakonomic.momenta, state, quick),
            "momentum_rates": write.table(momentum_rates, state, quick),
            "variables": bracket.variables,
            "bracket": write.table(bracket.entries, p, quick),
            "conditions": tuple(write.aside(x, state, quick) for x in vakonomic.conditions),
            "primary_constraints": tuple(write.aside(x, p, quick) for x in primary),
        }

    defined = where_defined([*rates.values(), *system.space.rates, *vakonomic.momenta.values()])
    return Definition(written, on_relations(problem) & defined)


def with_multipliers(vakonomic: Vakonomic) -> Definition[Fields]:
    bundle, (multipliers, expressions) = vakonomic.system.space.affgebroid, vakonomic.with_multipliers()
    leading = (*map(dot, bundle.velocities), *map(dot, multipliers), *multipliers, *bundle.velocities)

    def written(write: Writer) -> Fields:
        return {
            "equations": tuple(write.aside(e, leading, quick) for e in expressions),
            "lagrange_multipliers": write.table(multipliers, (*vakonomic.costates, *bundle.velocities), quick),
        }

    return Definition(written)


@dataclass(frozen=True, eq=False)
class Regularity(Claim[Fields]):
    """The matrix R is regular, or it has a kernel."""

    vakonomic: Vakonomic

    def holds(self) -> bool:
        matrix, relations = self.vakonomic.regularity, self.vakonomic.system.space.relations
        if self.vakonomic.flow:
            return is_regular_on(matrix, relations)
        return any(any(vector) and not any(map(relations.reduce, matrix @ vector)) for vector in self.vakonomic.kernel)

    def statement(self, write: Writer) -> Fields:
        return {"regular": self.vakonomic.flow is not None}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["regular"] if statement["regular"] else []

    def obstructions(self) -> Nonzero:
        matrix, relations = self.vakonomic.regularity, self.vakonomic.system.space.relations
        return {"determinant": relations.reduce(determinant(matrix)) if len(matrix) else self.vakonomic.field.one}


@dataclass(frozen=True, eq=False)
class IsStationaryValue(Claim[Expr]):
    """Of Pontryagin's function, at the controls that lie in the region. The momenta alone may not give those back."""

    vakonomic: Vakonomic
    hamiltonian: Element

    def holds(self) -> bool:
        if (optimal := self.vakonomic.optimal) is None or self._branch is None:
            return False
        return self.hamiltonian == self.vakonomic.pontryagin.subs(optimal)

    def role(self) -> str:
        return "hamiltonian"

    def statement(self, write: Writer) -> Expr:
        return write(self.hamiltonian, self.vakonomic.costates, quick)

    def region(self) -> Region:
        return Region(tuple(relation(Gt, x) for x in self._branch or ()))

    @cached_property
    def _branch(self) -> list[Element] | None:
        """Linear equations have one solution. Otherwise each control must follow from its own equation."""
        field, controls = self.vakonomic.field, self.vakonomic.system.space.free_velocities
        equations, optimal, signs = self.vakonomic.stationarity, self.vakonomic.optimal or {}, list[Element]()
        if not any(slope.depends_on(*controls) for slope in jacobian(equations, controls).flat):
            return []
        for u, phi in zip(controls, equations):
            momentum = {p: field(p) - phi / phi.diff(p) for p in self.vakonomic.costates if phi.depends_on(p)}
            if (own := branch(optimal[u], field(u), dict(islice(momentum.items(), 1)))) is None:
                return None
            signs += own
        return signs

    def defined_symbols(self) -> Collection[Symbol]:
        return self.vakonomic.momenta.keys()


def hamiltonian(vakonomic: Vakonomic) -> Claim[Expr] | None:
    """None if there is no closed form, or it was not seen to be on the branch of the region."""
    if (found := vakonomic.hamiltonian()) is None:
        return None
    if vakonomic.conditions:  # some controls are redundant
        claim: Claim[Expr] = IsStationaryValue(vakonomic, found)
    else:
        claim = IsEnergy(found, vakonomic.energy, vakonomic.momenta, vakonomic.costates, quick)
    return claim if claim.holds() else None


@dataclass(frozen=True, eq=False)
class IsFinal(Claim[Fields]):
    """Pontryagin's function is stationary on this set and, if it is settled, the motion stays on it."""

    algorithm: ConstraintAlgorithm
    final: FinalSet

    def holds(self) -> bool:
        algorithm, final, locus = self.algorithm, self.final, self.final.locus
        if not final.settled:
            return not algorithm.unmet(locus)
        field, relations = algorithm.field, Relations(locus.residual, algorithm.state)
        rate_of = dict(zip(algorithm.inputs, map(field, algorithm.input_rates)))
        motion = VectorField(field, {**algorithm.drift.components, **rate_of, **final.rates})
        kept = [motion(f) for f in locus.residual]
        kept += [motion(field(x) - value) for x, value in locus.values.items() if x not in algorithm.inputs]
        tied = {rate_of[u].expr(): motion(value) for u, value in locus.values.items() if u in algorithm.inputs}
        return not any(relations.reduce(x.subs(tied).subs(locus.values)) for x in [*algorithm.primary, *kept])

    def statement(self, write: Writer) -> Fields:
        algorithm, final = self.algorithm, self.final
        locus = final.locus.excluding(divisors(final.rates.values()))
        rate_of = {x: dot(x) for x in algorithm.state} | dict(zip(algorithm.inputs, algorithm.input_rates))
        # An ordinary velocity is among the values, or has a rate of its own.
        rates = {rate_of[x]: rate for x, rate in final.rates.items() if rate_of[x] not in algorithm.inputs}
        return {
            "values": write.table({x: locus.values[x] for x in algorithm.state if x in locus.values}, (), quick),
            "zero": tuple(write.aside(f, (), quick) for f in locus.residual),
            "nonzero": tuple(write.aside(f, (), quick) for f in locus.nonzero),
            "settled": final.settled,
            "rates": write.table(rates, (), quick),
            "arbitrary": final.arbitrary,
        }

    def denials(self, statement: Fields) -> Collection[str]:
        """There is no motion off the final sets. The first speaks for them all."""
        return ["final_constraints"] if self.final is self.algorithm.final_sets[0] else []

    def is_firm(self, readings: Readings) -> bool:
        return _has_firm_constraints(self.algorithm, readings)


@dataclass(frozen=True, eq=False)
class NoMotion(Claim[Fields]):
    """The constraints and their rates have no common zero: exact elimination leaves no set."""

    algorithm: ConstraintAlgorithm

    def holds(self) -> bool:
        return not self.algorithm.final_sets

    def statement(self, write: Writer) -> Fields:
        return {"_has_no_motion": True}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["final_constraints"]

    def is_firm(self, readings: Readings) -> bool:
        return _has_firm_constraints(self.algorithm, readings)


def _has_firm_constraints(algorithm: ConstraintAlgorithm, readings: Readings) -> bool:
    """Where the algorithm ends rests on every constraint that led there, so none may be made of rounding."""
    algorithms = [algorithm, *(other.algorithm for other in readings.counterparts())]
    constraints = [list(filter(None, [*a.primary, *a.derived])) for a in algorithms]
    if len(set(map(len, constraints))) > 1:
        return False
    return all(stays_nonzero([{"constraint": c} for c in versions]) for versions in zip(*constraints))


@dataclass(frozen=True, eq=False)
class Compared(Claim[Fields]):
    """Every nonholonomic motion is vakonomic with these multipliers; or their conditions contradict one another."""

    vakonomic: Vakonomic
    inclusion: Inclusion

    def holds(self) -> bool:
        relations, fixed = self.vakonomic.system.space.relations, self.inclusion.multipliers
        if (obstruction := self.inclusion.obstruction) is not None:
            return not obstruction.depends_on(*self.vakonomic.multipliers) and relations.is_nonzero(obstruction)
        flow, conditions = multiplier_equations(self.vakonomic)
        kept = [flow(flow.field(p) - value) for p, value in fixed.items()]
        return not any(relations.reduce(x.subs(fixed)) for x in [*conditions, *kept])

    def statement(self, write: Writer) -> Fields:
        fixed, is_included = self.inclusion.multipliers, self.inclusion.obstruction is None
        state = (*self.vakonomic.system.space.free_velocities, *self.vakonomic.multipliers)
        return {
            "included": is_included,
            "reason": Included(bool(fixed)) if is_included else NotIncluded(),
            "multipliers": write.table(fixed, state, quick),
        }

    def denials(self, statement: Fields) -> Collection[str]:
        return [] if statement["included"] else ["included"]

    def obstructions(self) -> Nonzero:
        return {} if (found := self.inclusion.obstruction) is None else {"obstruction": found}
