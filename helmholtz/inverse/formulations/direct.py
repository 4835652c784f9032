"""(13) for any L. Only its value Lc and its slopes p on the constraints enter, so L = Lc + p_alpha G^alpha."""

from dataclasses import dataclass
from functools import cached_property

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, gradient
from helmholtz.inverse.multiplier import Conditions
from helmholtz.inverse.question import Question
from helmholtz.mechanics.lagrangian import k_matrix
from helmholtz.pde.system import Linear, LinearPDE, Unknown


@dataclass(frozen=True, eq=False)
class Direct:
    question: Question

    @cached_property
    def core(self) -> Unknown:
        """Lc. Constraints that hold the time bring it into Lc and p, even if L is free of it."""
        space = self.question.space
        timeless = self.question.class_.autonomous and not any(space.time in psi.symbols for psi in space.psi.values())
        return Unknown("L_c", tuple(x for x in space.variables if not (timeless and x == space.time)))

    @cached_property
    def momenta(self) -> dict[Unknown, Element]:
        """Each p_alpha, with its G^alpha."""
        space = self.question.space
        return {Unknown(f"p_{x}", self.core.variables): g for x, g in zip(space.psi, space.constraint_functions)}

    @cached_property
    def friction(self) -> Unknown | None:
        return Unknown("D", self.question.space.variables) if self.question.options.dissipative else None

    @cached_property
    def lagrangian(self) -> Linear:
        """Singular as it stands, until terms quadratic in the constraints are added."""
        field = self.question.space.field
        return sum((Linear.of(field, p) * g for p, g in self.momenta.items()), Linear.of(field, self.core))

    @cached_property
    def k(self) -> Array:
        return k_matrix(self.question.space, self.lagrangian)

    @cached_property
    def reactions(self) -> Array:
        """The force on each coordinate that L, D and the known forces leave unexplained."""
        system, space = self.question.system, self.question.space
        unbalanced = system.euler_lagrange(self.lagrangian, system.forces)
        return unbalanced - gradient(Linear.of(space.field, self.friction or 0), space.velocities)

    @cached_property
    def pde(self) -> LinearPDE:
        space = self.question.space
        unknowns = filter(None, [self.core, *self.momenta, self.friction])
        return LinearPDE.of(space.field, space.variables, balance(self.question, self.reactions), [self.k], unknowns)


def balance(question: Question, reactions: Array) -> Conditions:
    """(13): the reactions do no virtual work. With `zero_multipliers`, they vanish."""
    space = question.space
    conditions = {f"dalembert[{x}]": e for x, e in zip(space.free, space.displacements @ reactions)}
    if question.options.zero_multipliers:
        conditions |= {f"lambda[{x}]": e for x, e in zip(space.coordinates, reactions) if x in space.psi}
    return conditions
