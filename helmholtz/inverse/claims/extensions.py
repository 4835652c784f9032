"""What is claimed of the extensions of a constrained system."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Add, Expr, S, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim
from helmholtz.claims.writing import Writer
from helmholtz.mechanics.nonholonomy import tangency_defects, tangent_extension
from helmholtz.mechanics.system import System


@dataclass(frozen=True, eq=False)
class AreTangent(Claim[tuple[Expr, ...]]):
    """The plainest extension, plus any multiples of functions that vanish on the constraints, extends the motion."""

    system: System
    vanishing: Sequence[Element]
    terms: Sequence[Element]  # of each multiple
    constants: Sequence[Symbol]  # for each coordinate, each function and each term

    @cached_property
    def plainest(self) -> System:
        return tangent_extension(self.system)

    def holds(self) -> bool:
        space = self.system.space
        return not (any(tangency_defects(space, self.plainest)) or any(map(space.restrict, self.vanishing)))

    def statement(self, write: Writer) -> tuple[Expr, ...]:
        u, constants = self.system.space.velocities, iter(self.constants)
        vanishing, terms = [write.aside(g, u, tidy) for g in self.vanishing], [term.expr() for term in self.terms]

        def extended(force: Element) -> Expr:
            multiples = [(Add(*(next(constants) * term for term in terms)), g) for g in vanishing]
            return write.combination([(S.One, write.aside(force, u, tidy)), *multiples])

        return tuple(map(extended, self.plainest.accelerations))
