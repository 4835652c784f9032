"""The nonholonomic bracket of a long chain of constraints, as in `phase`, with a name for each step.

Each trailer multiplies the terms of the velocities by four, and adds only a few names.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, gradient, identity, jacobian
from helmholtz.algebra.names import Derivation, Names
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.bivector import Trivector
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem, momentum


class AbbreviatedPhase:
    """In plain coordinates, and in the frame X_a that is adapted to the free velocities, (3.11)."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.coordinates = problem, problem.coordinates
        self.velocities = u = tuple(map(dot, self.coordinates))
        self.field = field = Field((problem.time, *self.coordinates, *u), problem.stated(), problem.assume)
        self._lagrangian, constraints = field(problem.lagrangian), array(map(field, problem.constraints))
        self.data = [self._lagrangian, *constraints]
        self.names = Names(field, self.data, problem.names(), problem.options.seed)
        momenta = gradient(self._lagrangian, u)
        metric, slopes = jacobian(momenta, u), jacobian(constraints, u)
        if any(x.depends_on(*u) for x in (*metric.flat, *slopes.flat)):
            raise Undecided("the Lagrangian is not quadratic in the velocities, or a constraint is not affine in them")
        self._metric, self._magnetic = each(self.names, metric), each(self._at_rest, momenta)
        solved = self._solved(np.column_stack([slopes, each(self._at_rest, constraints)]))
        self.free = [a for a in range(len(u)) if a not in solved]
        rates = array(solved.get(a, row) for a, row in enumerate(identity(field, len(u) + 1)[:-1]))
        self.frame, self.drift = rates[:, self.free].T, rates[:, -1]
        self.momenta = tuple(momentum(self.coordinates[a]) for a in self.free)
        if not self.free:
            raise InputError("the constraints fix every velocity, so no equation of motion is left")

    def _at_rest(self, f: Element) -> Element:
        return self.names(f.subs(dict.fromkeys(self.velocities, self.field.zero)))

    def _times(self, a: Array, b: Array) -> Array:
        return each(self.names, a @ b)

    def _solved(self, constraints: Array) -> dict[int, Array]:
        """Each dependent velocity, by its place: its slopes along all velocities, and last its value at rest."""
        problem, solved = self.problem, dict[int, Array]()
        wanted = problem.dependent or [dot(x) for x in problem.symmetry if len(problem.symmetry) == len(constraints)]
        for number, typed in enumerate(constraints, 1):
            row = _with(typed, solved)
            present = [a for a, x in enumerate(row[:-1]) if not self.names.is_zero(x)]
            if not present:
                raise InputError(f"constraint {number} holds no velocity that the others leave to solve for")
            # A constant pivot leaves the frame regular everywhere, as that along a trailer's own angle is.
            a = min(present, key=lambda a: (self.velocities[a] not in wanted, self._varies(row[a]), row[a].size, -a))
            pivot, row[a] = self.names(row[a]), self.field.zero
            value = each(self.names, row / -pivot)
            solved = {b: each(self.names, _with(old, {a: value})) if old[a] else old for b, old in solved.items()}
            solved[a] = value
        return solved

    def _varies(self, x: Any) -> bool:
        return bool(x.symbols & self.field.variables or self.names.needed([x]))

    @cached_property
    def _lowered(self) -> Array:
        return self._times(self.frame, self._metric)

    @cached_property
    def _on_frame(self) -> Array:
        """The metric g(X_a, X_b)."""
        return self._times(self._lowered, self.frame.T)

    @cached_property
    def _cometric(self) -> Array:
        """By Gauss and Jordan."""
        k = len(self.free)
        rows = list(np.hstack([self._on_frame, identity(self.field, k)]))
        for a in range(k):
            if (b := next((b for b in range(a, k) if rows[b][a]), None)) is None:
                raise InputError(
                    "the Lagrangian is singular on the constraints, so the momenta do not fix the velocities"
                )
            rows[a], rows[b] = rows[b], rows[a]
            rows[a] = each(self.names, rows[a] / rows[a][a])
            rows = [row if b == a else each(self.names, row - rows[a] * row[a]) for b, row in enumerate(rows)]
        return array(row[k:] for row in rows)

    @cached_property
    def _resting(self) -> Array:
        """dL/du where the free velocities vanish."""
        return each(self.names, self._magnetic + self._metric @ self.drift)

    @cached_property
    def _offsets(self) -> Array:
        """The momenta there."""
        return self._times(self.frame, self._resting)

    @cached_property
    def _kinetic_momenta(self) -> Array:
        return array(map(self.field, self.momenta)) - self._offsets

    @cached_property
    def legendre(self) -> dict[Symbol, Element]:
        speeds = array(self.field(self.velocities[a]) for a in self.free)
        return dict(zip(self.momenta, self._on_frame @ speeds + self._offsets))

    @cached_property
    def hamiltonian(self) -> Element:
        at_rest = self.names(self._lagrangian.subs(dict(zip(self.velocities, self.drift))))
        return self._kinetic_momenta @ self._cometric @ self._kinetic_momenta / 2 - at_rest

    @cached_property
    def _along(self) -> Sequence[Derivation]:
        return [self.names.derivation(dict(zip(self.coordinates, x))) for x in self.frame]

    @cached_property
    def _commutators(self) -> dict[tuple[int, int], Array]:
        """[X_a, X_b] for a < b."""
        x, along = self.frame, self._along
        pairs = combinations(range(len(x)), 2)
        return {(a, b): each(self.names, each(along[a], x[b]) - each(along[b], x[a])) for a, b in pairs}

    @cached_property
    def _twist(self) -> Array:
        """{p_a, p_b} = -dL/du . [X_a, X_b]."""
        twist, p = np.full((len(self.free),) * 2, self.field.zero), array(map(self.field, self.momenta))
        for (a, b), commutator in self._commutators.items():
            slopes = self._times(self._cometric, self._times(self._lowered, commutator))
            twist[b, a] = slopes @ p + self.names(self._resting @ commutator - slopes @ self._offsets)
            twist[a, b] = -twist[b, a]
        return twist

    @cached_property
    def bracket(self) -> dict[tuple[Symbol, Symbol], Element]:
        """(3.17), without the entries that vanish."""
        p = self.momenta
        entries = {(x, p[a]): c for x, column in zip(self.coordinates, self.frame.T) for a, c in enumerate(column)}
        entries |= {(p[a], p[b]): self._twist[a, b] for a, b in self._commutators}
        return {pair: x for pair, x in entries.items() if x}

    @cached_property
    def jacobiator(self) -> Trivector:
        """The cyclic sum, which vanishes on two coordinates."""
        p, twist, components = self.momenta, self._twist, Trivector()
        for (a, b), commutator in self._commutators.items():
            values = commutator + gradient(twist[a, b], p) @ self.frame
            components |= {(x, p[a], p[b]): value for x, value in zip(self.coordinates, values)}
        for a, b, c in combinations(range(len(p)), 3):
            cycles = (a, b, c), (b, c, a), (c, a, b)
            nested = (twist[i] @ gradient(twist[j, k], p) - self._along[i](twist[j, k]) for i, j, k in cycles)
            components[p[a], p[b], p[c]] = self.field.sum(nested)
        place = (*self.coordinates, *p).index
        ordered = sorted(components, key=lambda triple: tuple(map(place, triple)))
        return {triple: components[triple] for triple in ordered if not self.names.is_zero(components[triple])}

    @property
    def is_bracket_motion(self) -> bool:
        """Whether the motion has no terms besides {., H}."""
        is_steady = not any(x.depends_on(self.problem.time) for x in self.data)
        return is_steady and not (self.problem.forces or np.any(self.drift))


def _with(row: Array, solved: dict[int, Array]) -> Array:
    """An affine function of the velocities, with values for some."""
    kept = array(x * 0 if a in solved else x for a, x in enumerate(row))
    return sum((value * row[a] for a, value in solved.items() if row[a]), kept)
