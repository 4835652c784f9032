"""Evolution space, with coordinates (t, x, u), and the constraint submanifold u^alpha = Psi^alpha inside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, jacobian
from helmholtz.mechanics.constraints import solve_constraints
from helmholtz.mechanics.problem import Problem, ddot, dot


@dataclass(frozen=True)
class EvolutionSpace:
    """`psi` gives the velocity of each dependent coordinate in terms of t, x and the free velocities."""

    field: Field
    time: Symbol
    coordinates: tuple[Symbol, ...]
    psi: Mapping[Symbol, Element]

    @classmethod
    def of(cls, problem: Problem, *extra: Expr) -> "EvolutionSpace":
        """The space of a problem, over a field that also holds the `extra` expressions."""
        q = problem.coordinates
        variables, expressions = (problem.time, *q, *map(dot, q)), [*problem.stated(), *extra]
        field = Field(variables, expressions, problem.assume, hints=problem.expressions())
        if not problem.constraints:
            return cls(field, problem.time, q, {})
        # Coordinates that have no equation of their own are the natural dependent ones.
        accelerated = sp.Tuple(*problem.equations).free_symbols
        preferred = sorted(q, key=lambda x: (ddot(x) in accelerated, -q.index(x)))
        if len(problem.equations) < len(q):
            preferred = [x for x in preferred if ddot(x) not in accelerated] or preferred
        typed = len(field.signs)
        solved = solve_constraints(field, problem, {dot(x): x for x in preferred})
        near = {dot(x): value.expr() for x, value in solved.items()}
        # Branches have to be chosen beside the constraints, which were not known before.
        signs = [x.expr() > 0 for x in field.signs if x.symbols.isdisjoint(near)]
        sheets = [x.expr() for x in field.signs[typed:] if not x.symbols.isdisjoint(near)]
        field = Field(variables, [*expressions, *near.values()], [*problem.assume, *signs], near, problem.expressions())
        field.signs += map(field, sheets)
        return cls(field, problem.time, q, {x: field(near[dot(x)]) for x in q if x in solved})

    @cached_property
    def free(self) -> tuple[Symbol, ...]:
        return tuple(x for x in self.coordinates if x not in self.psi)

    @cached_property
    def velocities(self) -> tuple[Symbol, ...]:
        return tuple(map(dot, self.coordinates))

    @cached_property
    def free_velocities(self) -> tuple[Symbol, ...]:
        return tuple(map(dot, self.free))

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        """Coordinates on the constraint submanifold."""
        return (self.time, *self.coordinates, *self.free_velocities)

    @cached_property
    def rates(self) -> Array:
        """dx/dt for every coordinate, on the constraints."""
        return array(self.psi[x] if x in self.psi else self.field(dot(x)) for x in self.coordinates)

    @cached_property
    def displacements(self) -> Array:
        """Rows: a basis of the virtual displacements (Chetaev's rule), one for each free coordinate."""
        return jacobian(self.rates, self.free_velocities).T

    def restrict(self, f: Any) -> Any:
        """The value on the constraints: the paper's overline."""
        return f.subs({dot(x): value for x, value in self.psi.items()}) if self.psi else f

    def unconstrained(self, coordinates: Sequence[Symbol] | None = None) -> "EvolutionSpace":
        return replace(self, coordinates=tuple(coordinates or self.coordinates), psi={})
