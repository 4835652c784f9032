"""Evolution space, with coordinates (t, x, u), and the constraint submanifold u^alpha = Psi^alpha inside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.geometry.jets import JetSpace, ddot, dot
from helmholtz.mechanics.constraints import ConstraintManifold, solve_constraints
from helmholtz.mechanics.problem import Problem


@dataclass(frozen=True)
class EvolutionSpace(ConstraintManifold):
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
    def jets(self) -> JetSpace:
        return JetSpace((self.time,), self.coordinates)

    @cached_property
    def free(self) -> tuple[Symbol, ...]:
        return tuple(x for x in self.coordinates if x not in self.psi)

    @property
    def is_first_order(self) -> bool:
        """A system z' = X(t, z) is the case in which every velocity is given."""
        return not self.free

    def __post_init__(self) -> None:
        object.__setattr__(self, "velocities", self.jets.of_order(1))
        object.__setattr__(self, "solved", {dot(x): value for x, value in self.psi.items()})

    @cached_property
    def base(self) -> tuple[Symbol, ...]:
        return (self.time, *self.coordinates)

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        """Coordinates on the constraint submanifold."""
        return (*self.base, *self.free_velocities)

    @cached_property
    def accelerations(self) -> tuple[Symbol, ...]:
        return self.jets.of_order(2)

    def d_dt(self, f: Element) -> Element:
        """The total derivative, without constraints, and with symbols for the accelerations."""
        return self.jets.total(f, self.time)

    def unconstrained(self, coordinates: Sequence[Symbol] | None = None) -> "EvolutionSpace":
        return replace(self, coordinates=tuple(coordinates or self.coordinates), psi={})
