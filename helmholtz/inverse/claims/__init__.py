"""What is claimed of Lagrangians."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sympy import Expr, S, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.sums import in_sums
from helmholtz.claims.check import Claim
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, off_jumps, where_defined
from helmholtz.claims.writing import Writer
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.question import witness_of
from helmholtz.inverse.reasons import RelatedIntegrals
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import is_regular_lagrangian, regular_matrices, regularity
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.quadrature.related import settled

LARGEST_DETERMINANT, DETERMINANT_TERMS = 6, 2000  # rows and terms of one whose factors are named


@dataclass(frozen=True, eq=False)
class Examined(Claim[dict[str, Any]]):
    """A user's Lagrangian is valid, or else it is singular or leaves these residuals."""

    problem: Problem
    dynamics: Dynamics
    lagrangian: Expr
    dissipation: Expr | None

    @cached_property
    def witness(self) -> Witness:
        return witness_of(self.dynamics, self.lagrangian, self.dissipation)

    @cached_property
    def residuals(self) -> dict[Symbol, Pieces]:
        return {x: r for x, r in self._left_over() if r.is_apart_from_zero() or is_nonzero(r.total())}

    @cached_property
    def is_regular(self) -> bool:
        return is_regular_lagrangian(self.dynamics.sode.space, self.witness.lagrangian)

    @property
    def is_valid(self) -> bool:
        return self.is_regular and not self.residuals

    def holds(self) -> bool:
        """A fault is claimed only if it is certain."""
        space, left = self.dynamics.sode.space, self.residuals.values()
        if left and all(sum(g.is_integral for x in r.terms for g in x.generators) > 1 for r in left):
            raise Undecided(RelatedIntegrals())
        is_singular = not (left or self.is_regular) and bool(space.free)
        return not is_singular or not all(map(is_nonzero, regularity(space, self.witness.lagrangian)))

    def statement(self, write: Writer) -> dict[str, Any]:
        space, form = self.dynamics.sode.space, in_sums if self.dynamics.is_large else tidy
        has_reactions = self.is_valid and space.psi and space.free
        reactions = self.witness.lagrange_multipliers(self.dynamics) if has_reactions else None
        return {
            "valid": self.is_valid,
            "regular": self.is_regular,
            "residuals": {
                x.name: write.combination((S.One, write.aside(term, space.velocities, form)) for term in r.terms)
                for x, r in self.residuals.items()
            },
            "lagrange_multipliers": reactions and write.table(reactions, space.velocities),
            "opposite_dissipation": bool(self.residuals and self.dissipation) and self._is_valid_with_opposite_sign(),
        }

    def subject(self) -> Iterable[Element]:
        return elements_of([self.witness])

    def region(self) -> Region:
        regular = constants_of_regularity(self.dynamics, self.witness) if self.is_valid else []
        smooth = off_jumps(self.dynamics.sode.space, (part.lagrangian for part in self.witness.parts))
        return where_defined([], regular) & smooth & (generically(self.problem) if self.residuals else Region())

    def _is_valid_with_opposite_sign(self) -> bool:
        opposite = replace(self, dissipation=self.dissipation and -self.dissipation)
        return self.is_regular and all(r.is_zero() for _, r in opposite._left_over())

    def _left_over(self) -> list[tuple[Symbol, Pieces]]:
        witness, dynamics, space = self.witness, self.dynamics, self.dynamics.sode.space
        if dynamics.is_large:
            return list(zip(space.free, witness.unbalanced(dynamics)))
        residuals = [
            *zip(space.free or space.coordinates, witness.residuals(dynamics)),
            *zip(space.coordinates, witness.residuals_off_constraints(dynamics)),
            *(witness.lagrange_multipliers(dynamics).items() if self.problem.options.zero_multipliers else ()),
        ]
        return [(x, Pieces.of(settled(residual))) for x, residual in residuals]


def elements_of(witnesses: Iterable[Witness]) -> list[Element]:
    return [x for w in witnesses for part in w.parts for x in (part.lagrangian, part.dissipation) if x is not None]


def constants_of_regularity(dynamics: Dynamics, witness: Witness) -> list[Element]:
    """The factors of the determinants that hold parameters only: where one vanishes, L is singular everywhere."""
    space, factors = dynamics.sode.space, list[Element]()
    is_small = space.free and len(space.coordinates) <= LARGEST_DETERMINANT and not dynamics.is_large
    if is_small and not witness.lagrangian.symbols <= set(space.unconstrained().variables):
        for matrix in regular_matrices(space, witness.lagrangian):
            with attempt("the determinant of the Hessian"), space.field.limited(DETERMINANT_TERMS):
                factors += [f for f, _ in determinant(matrix).factors()[1]]
    return [f for f in factors if f.symbols.isdisjoint(space.unconstrained().variables)]
