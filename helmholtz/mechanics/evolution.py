"""Evolution space, with coordinates (t, x, u), and the constraint submanifold u^alpha = Psi^alpha inside it."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, hessian, is_regular, jacobian, solve
from helmholtz.algebra.relations import Relations
from helmholtz.geometry.flow import Flow
from helmholtz.geometry.jets import JetSpace, ddot, dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.affgebroid import Affgebroid
from helmholtz.mechanics.constraints import solve_constraints
from helmholtz.mechanics.problem import Problem


@dataclass(frozen=True)
class EvolutionSpace:
    """`solved` gives each dependent velocity, Psi, in terms of t, x, the free velocities and the controls.

    In a system z' = X(t, z) every velocity is given. One of higher order is such a system in its lower derivatives.
    """

    field: Field
    time: Symbol
    coordinates: tuple[Symbol, ...]
    solved: Mapping[Symbol, Element]
    controls: tuple[Symbol, ...] = ()  # they count as free velocities
    quasi: tuple[Symbol, ...] = ()  # quasi-velocities, in the place of the derivatives of the coordinates
    kinematics: Mapping[Symbol, Element] = dataclasses.field(default_factory=dict)  # each coordinate's rate in those
    brackets: Affgebroid | None = None  # of the quasi-velocities, which a Lagrangian needs

    @classmethod
    def of(cls, problem: Problem, *extra: Expr) -> "EvolutionSpace":
        """The space of a problem, over a field that also holds the `extra` expressions."""
        q = problem.coordinates
        variables, expressions = (problem.time, *q, *map(dot, q)), [*problem.stated(), *extra]
        field = Field(variables, expressions, problem.assume, hints=problem.expressions(), time=problem.time)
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
        expressions += near.values()
        field = Field(variables, expressions, [*problem.assume, *signs], near, problem.expressions(), problem.time)
        field.signs += map(field, sheets)
        return cls(field, problem.time, q, {dot(x): field(near[dot(x)]) for x in q if x in solved})

    @cached_property
    def jets(self) -> JetSpace:
        derivatives = set(map(dot, self.coordinates))
        return JetSpace((self.time,), tuple(x for x in self.coordinates if x not in derivatives))

    @cached_property
    def velocities(self) -> tuple[Symbol, ...]:
        return self.quasi or tuple(map(dot, self.coordinates))

    @cached_property
    def accelerations(self) -> tuple[Symbol, ...]:
        return tuple(map(dot, self.velocities))

    @cached_property
    def psi(self) -> dict[Symbol, Element]:
        """`solved`, by the coordinate of each velocity. A quasi-velocity goes by its own name."""
        names = dict(zip(self.velocities, self.quasi or self.coordinates))
        return {names.get(y, y): value for y, value in self.solved.items()}

    @cached_property
    def free(self) -> tuple[Symbol, ...]:
        return tuple(x for x in self.quasi or self.coordinates if x not in self.psi)

    @property
    def is_first_order(self) -> bool:
        return not self.free_velocities

    @cached_property
    def base(self) -> tuple[Symbol, ...]:
        return (self.time, *self.coordinates)

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        """Coordinates on the constraint submanifold."""
        return (*self.base, *self.free_velocities)

    @cached_property
    def affgebroid(self) -> Affgebroid:
        assert self.brackets or not self.quasi
        return self.brackets or Affgebroid.jet_bundle(self.field, self.time, self.coordinates)

    @cached_property
    def relations(self) -> Relations:
        return self.brackets.relations if self.brackets else Relations()

    @cached_property
    def free_velocities(self) -> tuple[Symbol, ...]:
        return tuple(y for y in (*self.velocities, *self.controls) if y not in self.solved)

    @cached_property
    def dependent_velocities(self) -> tuple[Symbol, ...]:
        return tuple(y for y in self.velocities if y in self.solved)

    @cached_property
    def rates(self) -> Array:
        """Every velocity, on the constraints."""
        return array(self.solved[y] if y in self.solved else self.field(y) for y in self.velocities)

    @cached_property
    def displacements(self) -> Array:
        """Rows: a basis of the virtual displacements (Chetaev's rule), one for each free velocity."""
        return jacobian(self.rates, self.free_velocities).T

    @cached_property
    def constraint_functions(self) -> Array:
        """G^alpha = u^alpha - Psi^alpha."""
        return array(self.field(y) - psi for y, psi in self.solved.items())

    @cached_property
    def is_affine(self) -> bool:
        return not any(is_nonzero(x) for psi in self.solved.values() for x in hessian(psi, self.free_velocities).flat)

    def restrict(self, f: Any) -> Any:
        """The value on the constraints: the paper's overline."""
        return f.subs(self.solved) if self.solved else f

    @cached_property
    def has_linear_constraints(self) -> bool:
        linear = array(map(self.field, self.free_velocities)) @ self.displacements
        return self.is_affine and not any(self.rates - linear)

    def d_dt(self, f: Element) -> Element:
        """The total derivative, without constraints, and with symbols for the accelerations."""
        return self.jets.total(f, self.time)

    @cached_property
    def coasting(self) -> VectorField:
        """d/dt on the constraints, with the free velocities held fixed."""
        rates = [self.restrict(self.kinematics[x]) for x in self.coordinates] if self.quasi else self.rates
        return VectorField(self.field, dict(zip(self.base, [self.field.one, *rates])))

    def flow(self, forcing: Array, mass: Array | None = None) -> Flow:
        """M u' = f for the free velocities: the field Gamma, (4) and (6)."""
        return Flow(self.field, self.coasting.components, self.free_velocities, forcing, mass, self.relations)

    def unconstrained(self, coordinates: Sequence[Symbol] | None = None) -> "EvolutionSpace":
        return replace(self, coordinates=tuple(coordinates or self.coordinates), solved={})

    def solved_for(self, dependent: Collection[Symbol]) -> "EvolutionSpace | None":
        """The same affine constraints, solved for other velocities; None if they cannot be."""
        chosen = [y for y in self.velocities if y in dependent]
        slopes = jacobian(self.constraint_functions, chosen)
        if not is_regular(slopes) or (shift := solve(slopes, self.constraint_functions)) is None:
            return None
        return replace(self, solved={y: self.field(y) - s for y, s in zip(chosen, shift)})
