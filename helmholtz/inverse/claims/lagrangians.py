"""What is claimed of a Lagrangian that was found, and of one that the user proposed."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, ImmutableMatrix, S, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.pieces import Pieces
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, off_jumps, where_defined
from helmholtz.claims.writing import Writer
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import RelatedIntegrals
from helmholtz.inverse.residuals import as_typed
from helmholtz.inverse.treatment import treatment
from helmholtz.mechanics.lagrangian import is_regular_lagrangian, regular_matrices, regularity, restricted_hessian
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.pde.quadrature.related import settled

LARGEST_DETERMINANT, DETERMINANT_TERMS = 6, 2000  # rows and terms of one whose factors are named


@dataclass(frozen=True)
class WrittenLagrangian:
    lagrangian: Expr
    dissipation: Expr | None  # if the question allows one
    hessian: ImmutableMatrix | None
    lagrange_multipliers: Mapping[str, Expr] | None  # by dependent coordinate, if there are constraints


@dataclass(frozen=True, eq=False)
class IsLagrangian(Claim[WrittenLagrangian]):
    """The witness gives the motion, is regular, and lies in the question's class.

    Restricting it to the constraints may take signs, so check it inside `Field.tentatively`.
    """

    question: Question
    witness: Witness
    with_hessian: bool = True
    names_singular_constants: bool = True  # whether its region leaves out the values at which it is singular

    def holds(self) -> bool:
        return self.question.accepts(self.witness, guessed=True)

    def statement(self, write: Writer) -> WrittenLagrangian:
        system, space, parts = self.question.system, self.question.space, self.witness.parts
        has_friction = self.question.options.dissipative or self.witness.dissipation is not None
        reactions = self.witness.shown_multipliers(system) if space.psi and space.free else None
        return WrittenLagrangian(
            self._lagrangian(write),
            treatment(system).write_sum(write, [part.dissipation for part in parts]) if has_friction else None,
            self._hessian(write) if self.with_hessian else None,
            reactions and write.table(reactions, space.velocities),
        )

    def subject(self) -> Iterable[Element]:
        return equations_of(self.question.system)

    def region(self) -> Region:
        system, witness = self.question.system, self.witness
        regular = constants_of_regularity(system, witness) if self.names_singular_constants else []
        return where_defined([], regular) & off_jumps(system.space, (part.lagrangian for part in witness.parts))

    def _lagrangian(self, write: Writer) -> Expr:
        return treatment(self.question.system).write_sum(write, [part.lagrangian for part in self.witness.parts])

    def _hessian(self, write: Writer) -> ImmutableMatrix:
        g = restricted_hessian(self.question.space, self.witness.lagrangian)
        return treatment(self.question.system).write_hessian(write, g)


def equations_of(system: System) -> list[Element]:
    return [*system.flow.data, *system.space.psi.values()]


@dataclass(frozen=True, eq=False)
class Examined(Claim[Fields]):
    """A user's Lagrangian is valid, or else it is singular or leaves these residuals."""

    problem: Problem
    system: System
    lagrangian: Expr
    dissipation: Expr | None

    @cached_property
    def witness(self) -> Witness:
        return treatment(self.system).witness(self.lagrangian, self.dissipation)

    @cached_property
    def residuals(self) -> dict[Symbol, Pieces]:
        return {x: r for x, r in self._left_over() if r.is_apart_from_zero() or is_nonzero(r.total())}

    @cached_property
    def is_regular(self) -> bool:
        return is_regular_lagrangian(self.system.space, self.witness.lagrangian)

    @property
    def is_valid(self) -> bool:
        return self.is_regular and not self.residuals

    def holds(self) -> bool:
        """A fault is claimed only if it is certain."""
        space, left = self.system.space, self.residuals.values()
        if left and all(sum(g.is_integral for x in r.terms for g in x.generators) > 1 for r in left):
            raise Undecided(RelatedIntegrals())
        is_singular = not (left or self.is_regular) and bool(space.free)
        return not is_singular or not all(map(is_nonzero, regularity(space, self.witness.lagrangian)))

    def statement(self, write: Writer) -> Fields:
        space, form = self.system.space, treatment(self.system).form
        has_reactions = self.is_valid and space.psi and space.free
        reactions = self.witness.shown_multipliers(self.system) if has_reactions else None
        typed = {x: as_typed(self.system, self.witness, x, r) for x, r in self.residuals.items()}
        return {
            "valid": self.is_valid,
            "regular": self.is_regular,
            "residuals": {
                x.name: write.combination((S.One, write.aside(term, space.velocities, form)) for term in r.terms)
                for x, r in typed.items()
            },
            "lagrange_multipliers": reactions and write.table(reactions, space.velocities),
            "opposite_dissipation": bool(self.residuals and self.dissipation) and self._is_valid_with_opposite_sign(),
        }

    def subject(self) -> Iterable[Element]:
        return elements_of([self.witness])

    def region(self) -> Region:
        regular = constants_of_regularity(self.system, self.witness) if self.is_valid else []
        smooth = off_jumps(self.system.space, (part.lagrangian for part in self.witness.parts))
        return where_defined([], regular) & smooth & (generically(self.problem) if self.residuals else Region())

    def _is_valid_with_opposite_sign(self) -> bool:
        opposite = replace(self, dissipation=self.dissipation and -self.dissipation)
        return self.is_regular and all(r.is_zero() for _, r in opposite._left_over())

    def _left_over(self) -> list[tuple[Symbol, Pieces]]:
        witness, system, space = self.witness, self.system, self.system.space
        residuals: list[tuple[Symbol, Element | Pieces]] = [
            *zip(space.free or space.coordinates, treatment(system).residuals(witness)),
            *zip(space.coordinates, witness.residuals_off_constraints(system)),
        ]
        if self.problem.options.zero_multipliers and space.psi:
            residuals += witness.lagrange_multipliers(system).items()
        return [(x, Pieces.of(residual).map(settled)) for x, residual in residuals]

    def denials(self, statement: Fields) -> Collection[str]:
        return [] if self.is_valid else ["valid"]

    def obstructions(self) -> Nonzero:
        if self.residuals or self.is_regular:
            return self.residuals
        return {"singular": self.witness.lagrangian.field.one}


def elements_of(witnesses: Iterable[Witness]) -> list[Element]:
    return [x for w in witnesses for part in w.parts for x in (part.lagrangian, part.dissipation) if x is not None]


def constants_of_regularity(system: System, witness: Witness) -> list[Element]:
    """The factors of the determinants that hold parameters only: where one vanishes, L is singular everywhere."""
    space, factors = system.space, list[Element]()
    is_small = space.free and len(space.coordinates) <= LARGEST_DETERMINANT
    if is_small and not witness.lagrangian.symbols <= set(space.unconstrained().variables):
        for matrix in regular_matrices(space, witness.lagrangian):
            with attempt("the determinant of the Hessian"), space.field.limited(DETERMINANT_TERMS):
                factors += [f for f, _ in determinant(matrix).factors()[1]]
    return [f for f in factors if f.symbols.isdisjoint(space.unconstrained().variables)]
