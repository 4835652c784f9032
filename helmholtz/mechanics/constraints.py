"""First-order constraints, solved for some of the velocities."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_sign, power
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, hessian, jacobian
from helmholtz.algebra.univariate import completed_square
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem


class ConstraintManifold:
    """Where each dependent velocity is a function Psi of the time, the coordinates and the free velocities."""

    field: Field
    velocities: tuple[Symbol, ...]
    solved: Mapping[Symbol, Element]  # Psi, by velocity
    controls: tuple[Symbol, ...] = ()  # they count as free velocities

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


def solve_constraints(field: Field, problem: Problem, names: Mapping[Symbol, Symbol]) -> dict[Symbol, Element]:
    """One velocity for each constraint in terms of the rest, keyed by `names[velocity]`.

    It takes the first that will do: of `problem.dependent`, of those that stand alone as typed, or of `names`.
    """
    solved: dict[Symbol, Element] = {}
    for number, typed in enumerate(problem.constraints, 1):
        constraint = field(typed).subs(solved)
        if not constraint:
            raise InputError(f"constraint {number} follows from the others: they must be independent")
        present = [u for u in names if constraint.depends_on(u)]
        if not present:
            raise InputError(f"constraint {number} holds no velocity that is left to solve for: {typed} = 0")
        alone = [u for u in present if u in (typed, *typed.args) and constraint.diff(u) == 1]
        u, value = solved_for(constraint, [*(u for u in problem.dependent if u in present), *alone, *present], number)
        solved = {v: old.subs({u: value}) for v, old in solved.items()} | {u: value}
    return {names[u]: value for u, value in solved.items()}


def solved_for(constraint: Element, velocities: Sequence[Symbol], number: int) -> tuple[Symbol, Element]:
    field = constraint.field
    numerator = Element(field, constraint.numerator)
    for u in velocities:
        slope = numerator.diff(u)
        if slope and not slope.depends_on(u):
            return u, field(u) - numerator / slope
    for u in velocities:
        if completed := completed_square(numerator, u):
            _, centre, square = completed
            # Of the two sheets, the upper is taken if `assume` allows it, and recorded as part of the region.
            if square and local_sign(square) > 0:
                sheet = 1 if field.anchor.allows((field(u) - centre).expr()) else -1
                field.signs.append((field(u) - centre) * sheet)
                return u, centre + power(square, fmpq(1, 2)) * sheet
    raise Undecided(f"constraint {number} could not be solved for a velocity; write it as x' = ..., or add `assume`")
