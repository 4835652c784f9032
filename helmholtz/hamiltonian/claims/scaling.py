"""What is claimed of a reduced system without a gauge: a change of time, and an invariant measure."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim, Definition, Fields
from helmholtz.claims.manifold import Manifold
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, where_defined, while_time_runs
from helmholtz.claims.writing import Writer, quick
from helmholtz.hamiltonian.hamiltonization import TimeChange, retimed_euler_lagrange
from helmholtz.hamiltonian.reasons import ChangesOfTime, NoChangeOfTime, PoissonInNewTime
from helmholtz.hamiltonian.reduction import Reduction
from helmholtz.hamiltonian.scaling import Scaling
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System


def reduced_system(problem: Problem, reduction: Reduction) -> Definition[Fields]:
    phase, bracket = reduction.phase, reduction.bracket

    def written(write: Writer) -> Fields:
        return {
            "shape": reduction.shape,
            "removed": reduction.removed,
            "momenta": write.table(phase.legendre, phase.system.space.free_velocities, quick),
            "bracket": write.table(bracket.entries, reduction.momenta, quick),
            "reduced_hamiltonian": write.aside(reduction.hamiltonian, reduction.momenta, quick),
        }

    return Definition(written, where_defined([reduction.hamiltonian, *bracket.matrix.flat]), Manifold(problem))


@dataclass(frozen=True, eq=False)
class _OfScaling(Claim[Fields]):
    problem: Problem
    reduction: Reduction
    scaling: Scaling

    def holds(self) -> bool:
        return self.scaling.is_proved(self.reduction.bracket.relations)

    def region(self) -> Region:
        if self.scaling.obstruction:
            return generically(self.problem)
        return where_defined([], [] if self.scaling.function is None else [self.scaling.function])

    def manifold(self) -> Manifold:
        return Manifold(self.problem)

    def obstructions(self) -> Nonzero:
        return {"obstruction": found.value} if (found := self.scaling.obstruction) else {}


class ByTimeAlone(_OfScaling):
    """The reduced bracket divided by a function N of the shape is Poisson; or no such N exists."""

    def statement(self, write: Writer) -> Fields:
        n, obstruction, shape = self.scaling.function, self.scaling.obstruction, self.reduction.shape
        verdict = "not-hamiltonizable" if obstruction else "hamiltonizable"
        return {
            "verdict": verdict,
            "by_time_alone": verdict,
            "reason": NoChangeOfTime(shape, obstruction.cause) if obstruction else PoissonInNewTime(n is not None),
            "class_": ChangesOfTime(shape),
            "reducing_multiplier": None if n is None else write.aside(n, (), tidy),
            "obstruction": write.aside(obstruction.value, (), quick) if obstruction else None,
        }

    def region(self) -> Region:
        n = self.scaling.function
        return super().region() & (Region() if n is None else while_time_runs(self.problem, n, self.reduction.shape))

    def denials(self, statement: Fields) -> Collection[str]:
        return ["by_time_alone"] if self.scaling.obstruction else []


class InvariantMeasure(_OfScaling):
    """The motion preserves f dr dp for a function f of the shape; or for none."""

    def statement(self, write: Writer) -> Fields:
        f = self.scaling.function
        density = None if f is None else write.aside(f, (), tidy)
        return {
            "invariant_measure": not self.scaling.obstruction,
            "density": density,
            "_is_chaplygin": self.reduction.is_chaplygin,
        }

    def denials(self, statement: Fields) -> Collection[str]:
        return ["invariant_measure"] if self.scaling.obstruction else []


@dataclass(frozen=True, eq=False)
class InNewTime(Claim[Fields]):
    """In the time tau, the reduced motion of a Chaplygin system solves this Lagrangian's equations; H is its energy."""

    reduction: Reduction
    multiplier: Element
    changed: TimeChange

    def holds(self) -> bool:
        system = self.reduction.phase.system
        on_shape = EvolutionSpace(system.field, system.space.time, self.reduction.shape, {})
        free = System.of_lagrangian(on_shape, self.changed.lagrangian)
        if any(retimed_euler_lagrange(free, system.regular_flow(), self.multiplier)):
            return False
        return self.changed.hamiltonian.subs(dict(zip(self.changed.momenta, free.momenta))) == free.energy

    def statement(self, write: Writer) -> Fields:
        phase, changed = self.reduction.phase, self.changed
        return {
            "lagrangian": write(changed.lagrangian, phase.system.space.free_velocities, quick),
            "hamiltonian": write(changed.hamiltonian, list(changed.momenta), quick),
            "canonical_momenta": write.table(changed.momenta, phase.momenta, quick),
        }

    def subject(self) -> Iterable[Element]:
        return [self.multiplier]
