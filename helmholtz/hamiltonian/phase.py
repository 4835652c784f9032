"""The constraint manifold M of a nonholonomic system and its bracket (Jacobiator paper, sections 2.2 and 3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, hessian, inverse
from helmholtz.errors import InputError
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.flow import is_regular_on
from helmholtz.hamiltonian.reasons import HasControls, NonlinearConstraints, NotMechanical
from helmholtz.mechanics.affgebroid import Affgebroid, Section
from helmholtz.mechanics.problem import momentum
from helmholtz.mechanics.system import System
from helmholtz.reason import Reason

Frame = Mapping[Symbol, Section]
Typed = Mapping[Symbol, Mapping[Symbol, Expr]]


@dataclass(frozen=True, eq=False)
class PhaseSpace:
    """The coordinates, and a momentum p_a = dL/dy . X_a for each section X_a of a frame of the constraints."""

    system: System
    frame: Frame

    @classmethod
    def of(cls, system: System, frame: Typed | None = None) -> "PhaseSpace":
        """In the given frame, or else in the one adapted to the free velocities, (3.11)."""
        if reason := why_no_bracket(system):
            raise InputError(str(reason))
        bundle = system.space.affgebroid
        if not frame:
            return cls(
                system,
                {
                    bundle.labels[y]: bundle.section(x)
                    for y, x in zip(system.space.free_velocities, system.space.displacements)
                },
            )
        self = cls(system, read_sections(bundle, frame, len(system.space.free_velocities), "frame"))
        on_free = self.rows[:, [bundle.velocities.index(y) for y in system.space.free_velocities]]
        for name, row, allowed in zip(frame, self.rows, on_free @ system.space.displacements):
            if any(map(bundle.relations.is_nonzero, row - allowed)):
                raise InputError(f"frame: the field {name} does not satisfy the constraints")
        if not is_regular_on(on_free, bundle.relations):
            raise InputError("frame: the fields are not independent")
        return self

    @property
    def field(self) -> Field:
        return self.system.field

    @property
    def affgebroid(self) -> Affgebroid:
        return self.system.space.affgebroid

    @cached_property
    def momenta(self) -> tuple[Symbol, ...]:
        return tuple(map(momentum, self.frame))

    @cached_property
    def rows(self) -> Array:
        return array([self.affgebroid.components(x) for x in self.frame.values()])

    @cached_property
    def legendre(self) -> dict[Symbol, Element]:
        """Each momentum in terms of the free velocities."""
        return dict(zip(self.momenta, self._reduced(self.rows @ self.system.momenta)))

    @cached_property
    def velocities(self) -> dict[Symbol, Element]:
        """Each velocity in terms of the momenta."""
        moving = each(self._at_rest, self.system.space.rates) + self._speeds @ self.rows
        return dict(zip(self.affgebroid.velocities, self._reduced(moving)))

    @cached_property
    def covector(self) -> Array:
        """dL/dy in terms of the momenta: the point of M in the dual bundle, (3.12)."""
        return self._reduced(each(self._at_rest, self.system.momenta) + self._speeds @ (self.rows @ self._metric))

    @cached_property
    def hamiltonian(self) -> Element:
        kinetic = self.field.dot(zip(self._kinetic_momenta, self._speeds)) / 2
        return self.affgebroid.relations.reduce(kinetic - self._at_rest(self.system.constrained_lagrangian))

    @cached_property
    def commutators(self) -> dict[tuple[int, int], Section]:
        """[X_a, X_b] for a < b."""
        x = list(self.frame.values())
        return {(a, b): self.affgebroid.bracket(x[a], x[b]) for a, b in combinations(range(len(x)), 2)}

    @cached_property
    def twist(self) -> Array:
        """{p_a, p_b} = -dL/dy . [X_a, X_b]."""
        twist = np.full((len(self.frame),) * 2, self.field.zero)
        for (a, b), commutator in self.commutators.items():
            twist[b, a] = self.affgebroid.relations.reduce(self.affgebroid.pair(self.covector, commutator))
            twist[a, b] = -twist[b, a]
        return twist

    @cached_property
    def bracket(self) -> Bivector:
        """The nonholonomic bracket, (3.17) in the adapted frame."""
        bundle, p = self.affgebroid, self.momenta
        anchors = [bundle.anchor(x) for x in self.frame.values()]
        entries = {(x, momentum): anchor[x] for x in bundle.coordinates for momentum, anchor in zip(p, anchors)}
        entries |= {(p[a], p[b]): self.twist[a, b] for a, b in self.commutators}
        return Bivector.of(self.field, (*bundle.coordinates, *p), entries, bundle.relations)

    def is_holonomic(self) -> bool:
        """Whether the frame is closed under brackets."""
        bundle, system = self.affgebroid, self.system
        free = [bundle.velocities.index(y) for y in system.space.free_velocities]
        commutators = map(bundle.components, self.commutators.values())
        return not any(
            bundle.relations.is_nonzero(x) for c in commutators for x in c - c[free] @ system.space.displacements
        )

    @cached_property
    def _metric(self) -> Array:
        return hessian(self.system.lagrangian, self.affgebroid.velocities)

    @cached_property
    def _kinetic_momenta(self) -> Array:
        return array(self.field(p) - self._at_rest(value) for p, value in self.legendre.items())

    @cached_property
    def _speeds(self) -> Array:
        """The velocity's components along the frame."""
        metric = self._reduced(self.rows @ self._metric @ self.rows.T)
        if not is_regular_on(metric, self.affgebroid.relations) or (cometric := inverse(metric)) is None:
            raise InputError("the Lagrangian is singular on the constraints, so the momenta do not fix the velocities")
        return self._reduced(cometric) @ self._kinetic_momenta

    def _at_rest(self, f: Element) -> Element:
        return f.subs(dict.fromkeys(self.system.space.free_velocities, self.field.zero))

    def _reduced(self, entries: Array) -> Array:
        return each(self.affgebroid.relations.reduce, entries)


def why_no_bracket(system: System) -> Reason | None:
    """None if the nonholonomic bracket is defined."""
    y = system.space.velocities
    if system.space.controls:
        return HasControls()
    if not system.space.is_affine:
        return NonlinearConstraints()
    return NotMechanical() if any(g.depends_on(*y) for g in hessian(system.lagrangian, y).flat) else None


def read_sections(bundle: Affgebroid, typed: Typed, count: int, key: str) -> dict[Symbol, Section]:
    """Named sections from their components: along the coordinates, or along the quasi-velocities."""
    if len(typed) != count:
        raise InputError(f"{key}: the constraints call for {count} field(s), not {len(typed)}")
    directions: Sequence[Symbol] = list(bundle.labels.values())
    sections = {}
    for name, components in typed.items():
        if strangers := [x for x in components if x not in directions]:
            raise InputError(f"{key}: give the components of {name} along the `velocities`, not along {strangers[0]}")
        sections[name] = bundle.section(bundle.field(components.get(x, 0)) for x in directions)
        if any(c.depends_on(*bundle.velocities) for c in sections[name].values()):
            raise InputError(f"{key}: the field {name} depends on a velocity")
    return sections
