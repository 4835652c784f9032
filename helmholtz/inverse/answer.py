"""What is known about an inverse problem, free, dissipative or constrained, in terms of field elements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice

from sympy import Symbol

from helmholtz.algebra.apart import summed
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, gradient, hessian
from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.claims.verified import Verified
from helmholtz.geometry.flow import SHORT
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import euler_lagrange
from helmholtz.mechanics.system import System
from helmholtz.pde.verdict import Decision
from helmholtz.reason import Reason

Remark = Reason | Verified[Reason]  # one that states something comes with its claim
Combination = Mapping[tuple[int, int], Element]  # a sparse matrix, to multiply the equations by


@dataclass(frozen=True)
class Witness:
    """A Lagrangian and, where one is needed, the D of d/dt dL/du - dL/dx = dD/du."""

    lagrangian: Element
    dissipation: Element | None = None
    apart: tuple["Witness", ...] = ()  # of a large system: further terms of both, with no share in the Hessian
    combination: Combination | None = None  # A with E(L) - dD/du = A (M x'' - f), if that is known

    @classmethod
    def of(cls, parts: Sequence["Witness"], dissipative: bool = False) -> "Witness":
        """The sum. Terms are kept apart where they would need a long common denominator."""
        field = parts[0].lagrangian.field
        sums = [
            Pieces(field, (p.lagrangian for p in parts)),
            Pieces(field, filter(None, (p.dissipation for p in parts))),
        ]
        terms = [cls(v.get(0, field.zero), v.get(1, field.zero) if dissipative else None) for v in aligned(sums)]
        velocities = field.variables.intersection(map(dot, field.variables))
        kinetic = [w for w in terms if _is_kinetic(w.lagrangian, velocities)] or terms[:1]
        friction = field.sum(filter(None, (w.dissipation for w in kinetic))) if dissipative else None
        apart = tuple(w for w in terms if not any(w is other for other in kinetic))
        return cls(Pieces(field, (w.lagrangian for w in kinetic)).total(), friction, apart)

    @property
    def parts(self) -> tuple["Witness", ...]:
        """Their `lagrangian` and `dissipation` add up to the whole."""
        return (self, *self.apart)

    def whole(self) -> "Witness":
        """With nothing apart. Where that would need a long denominator, each is a `LongSum`."""
        field, parts = self.lagrangian.field, self.parts
        friction = None if self.dissipation is None else summed(field, filter(None, (p.dissipation for p in parts)))
        return Witness(summed(field, (p.lagrangian for p in parts)), friction) if self.apart else self

    def times(self, scale: Element) -> "Witness":
        combination = self.combination and {place: x * scale for place, x in self.combination.items()}
        apart = tuple(w.times(scale) for w in self.apart)
        return Witness(self.lagrangian * scale, self.dissipation and self.dissipation * scale, apart, combination)

    def expression(self, space: EvolutionSpace, a: int) -> list[Element]:
        """The terms of d/dt dL/du - dL/dx - dD/du for one coordinate, without what is apart."""
        x, u, friction = space.coordinates[a], space.velocities[a], self.dissipation or space.field.zero
        return [space.d_dt(self.lagrangian.diff(u)), -self.lagrangian.diff(x), -friction.diff(u)]

    def expressions(self, space: EvolutionSpace) -> list[list[Element]]:
        """Those of all its parts, for each coordinate."""
        rows: list[list[Element]] = [[] for _ in space.coordinates]
        for part in self.parts:
            for a in space.jets.places(part.lagrangian.symbols | (part.dissipation or space.field.zero).symbols):
                rows[a] += part.expression(space, a)
        return rows

    def residuals(self, system: System) -> list[Element]:
        """What is left of each free coordinate's equation along the solved accelerations. Of a `whole` one."""
        return list(system.dalembert(self.lagrangian, self._applied(system)))

    def unbalanced(self, system: System) -> list[Pieces]:
        """The residuals without constraints, term by term: E(L) - dD/du less the equations that have its Hessian."""
        space = system.space
        rows: list[list[Element]] = [
            [] if system.forces is None else [-system.forces[a]] for a in range(len(space.free))
        ]
        for row, terms in zip(rows, self.expressions(space)):
            row += terms
        for (a, b), weight in (
            self.combination or system.combination(hessian(self.lagrangian, space.velocities))
        ).items():
            rows[a] += [-weight * x for x in system.equations[b].terms]
        return [Pieces(space.field, row) for row in rows]

    def residuals_off_constraints(self, system: System) -> list[Element]:
        """With an extension and a D, what is left of (57), for every coordinate."""
        whole = None if self.dissipation is None else system.extension
        return list(whole.euler_lagrange(self.lagrangian, self.forces(system))) if whole else []

    def lagrange_multipliers(self, system: System) -> dict[Symbol, Element]:
        """The lambda_alpha of (11), by dependent coordinate."""
        space = system.space
        unbalanced = system.euler_lagrange(self.lagrangian, self._applied(system))
        return {x: value for x, value in zip(space.coordinates, unbalanced) if x in space.psi and space.free}

    def shown_multipliers(self, system: System) -> dict[Symbol, Element]:
        """The same, but with symbols for the free accelerations where those are too long to put in."""
        space = system.space
        if all(a.size <= SHORT for a in system.accelerations):
            return self.lagrange_multipliers(system)
        rates = {**space.coasting.components, **{u: space.field(dot(u)) for u in space.free_velocities}}
        unbalanced = euler_lagrange(space, VectorField(space.field, rates), self.lagrangian, self._applied(system))
        return {x: value for x, value in zip(space.coordinates, unbalanced) if x in space.psi}

    def forces(self, system: System) -> Array | None:
        """The known external forces together with dD/du."""
        if self.dissipation is None:
            return system.forces
        friction = gradient(self.dissipation, system.space.velocities)
        return friction if system.forces is None else system.forces + friction

    def _applied(self, system: System) -> Array | None:
        """The D of an extension is no friction: on the constraints its forces are their reaction, by (62)."""
        return system.forces if system.extension else self.forces(system)


def _is_kinetic(lagrangian: Element, velocities: frozenset[Symbol]) -> bool:
    speeds = lagrangian.symbols & velocities
    return any(lagrangian.diff(u).depends_on(*speeds) for u in speeds)


@dataclass(frozen=True)
class Family:
    """Lagrangians that are linear in free constants, and regular for generic values of them."""

    witness: Witness
    constants: tuple[Symbol, ...]

    def parts(self) -> list[Witness]:
        """What each constant multiplies."""
        lagrangian, dissipation = self.witness.lagrangian, self.witness.dissipation
        return [Witness(lagrangian.diff(c), dissipation and dissipation.diff(c)) for c in self.constants]

    def fixed(self) -> Witness:
        """What no constant multiplies."""
        lagrangian, dissipation = self.witness.lagrangian, self.witness.dissipation
        zeros = dict.fromkeys(self.constants, lagrangian.field.zero)
        return Witness(lagrangian.subs(zeros), dissipation and dissipation.subs(zeros))


def free_constants(field: Field, number: int) -> tuple[Symbol, ...]:
    """C1, C2, ..., passing over the names that are taken."""
    taken = {str(g.expr).replace("_", "") for g in field.ring.generators}  # C_1 is typeset as C1 is
    return tuple(islice((Symbol(f"C{k}") for k in count(1) if f"C{k}" not in taken), number))


@dataclass(frozen=True)
class General:
    """A sum of matrices, each times an arbitrary function of some first integrals, or else a constant."""

    terms: Sequence[tuple[Array, Sequence[Element]]]


@dataclass(frozen=True)
class Answer:
    decision: Decision
    witnesses: tuple[Witness, ...] = ()  # best first
    family: Family | None = None
    remarks: tuple[Remark, ...] = ()
    general: General | None = None
    unintegrated: tuple[Array, ...] = ()  # regular multipliers whose Lagrangians have no short closed form
