"""`verify`: whether a candidate Lagrangian gives the equations and, if not, which of them fails."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add, Expr, StrictGreaterThan, StrictLessThan, Symbol

from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.sums import in_sums
from helmholtz.questions.checks import cross_checks, described, plots_of
from helmholtz.questions.common import (
    assumptions,
    check_first_order,
    constants_of_regularity,
    elements_of,
    generic,
    off_jumps,
    reactions,
    system_view,
)
from helmholtz.questions.solution import convention
from helmholtz.results.result import Result, SystemView
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.extension import check_tangency
from helmholtz.inverse.question import witness_of
from helmholtz.mechanics.dynamics import Dynamics, dynamics_of
from helmholtz.mechanics.lagrangian import is_regular_lagrangian, regularity
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.quadrature.related import settled
from helmholtz.questions.asking.strangers import check_known, check_known_functions
from helmholtz.views.document import Block, Formula, Heading, Paragraph, Plot, listed


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """A valid candidate is regular and leaves no residual. `residuals` holds the failing equations, by coordinate."""

    valid: bool
    regular: bool
    residuals: Mapping[str, Expr]
    lagrangian: Expr
    dissipation: Expr | None = None
    lagrange_multipliers: Mapping[str, Expr] | None = None
    cross_checks: tuple[Any, ...] = ()
    opposite_dissipation: bool = False  # whether it would pass with -D in the place of D

    def document(self) -> Iterator[Block]:
        yield Heading(f"Candidate: {'valid' if self.valid else 'not valid'}")
        yield Formula("L", self.lagrangian)
        if self.dissipation is not None:
            yield Formula("D", self.dissipation)
        if self.residuals:
            yield Paragraph("Along the given motion its equations leave these residuals, which should vanish:")
            yield from (Formula(f"E_{x}", residual) for x, residual in self.residuals.items())
            if self.opposite_dissipation:
                yield Paragraph(
                    f"It is valid with the opposite sign of D. Here {convention(self.system)}, "
                    "so D is minus Rayleigh's function."
                )
        else:
            yield Paragraph("Its equations hold identically along the given motion.")
            if region := [a for a in self.assumptions if isinstance(a, StrictGreaterThan | StrictLessThan)]:
                advice = " Use `assume` to check another region." if self.where else ""
                yield Paragraph("That is where ", *listed(region, " and "), f".{advice}")
        if not self.regular:
            which = "Hessian or k-matrix" if self.system.constraints else "Hessian"
            fault = (
                "two-form is singular, or it is not linear in the velocities"
                if self.system.rates
                else f"{which} is singular"
            )
            yield Paragraph(f"It is not regular: its {fault}.")
        yield from (Formula(f"lambda_{z}", value) for z, value in (self.lagrange_multipliers or {}).items())
        yield from described(self.cross_checks)


def run(problem: Problem, lagrangian: Expr | None, dissipation: Expr | None) -> Iterator[Result | SystemView | str]:
    if lagrangian is None:
        raise InputError("`verify` needs a candidate: give --lagrangian")
    typed = [lagrangian] if dissipation is None else [lagrangian, dissipation]
    check_first_order(problem, typed)
    dynamics = dynamics_of(problem := _motion_alone(problem), *typed)
    space, field = dynamics.sode.space, dynamics.sode.field
    check_tangency(dynamics)
    yield (system := system_view(problem, dynamics.sode))
    witness = witness_of(dynamics, lagrangian, dissipation)
    residuals = {x: r for x, r in _left_over(witness, dynamics, problem) if _is_left(r)}
    if residuals and all(sum(g.is_integral for x in r.terms for g in x.generators) > 1 for r in residuals.values()):
        raise Undecided("the residuals hold unevaluated integrals that may be related, for instance by parts")
    regular = is_regular_lagrangian(space, witness.lagrangian)
    if not regular and not residuals and space.free:
        for minor in regularity(space, witness.lagrangian):
            is_nonzero(minor)  # raises if singularity is in doubt
    valid = regular and not residuals
    if not valid:  # one that is valid for every value of a new constant, such as a mass, was read rightly
        check_known(problem, typed, "candidate")
        check_known_functions(problem, typed, "candidate")
    opposite = witness_of(dynamics, lagrangian, -dissipation) if residuals and dissipation else None
    nonzero = constants_of_regularity(dynamics, witness) if valid else []
    show = in_sums if dynamics.is_large else tidy
    result = Verification(
        system=system,
        valid=valid,
        regular=regular,
        residuals={x.name: Add(*(show(term, space.velocities) for term in r.terms)) for x, r in residuals.items()},
        lagrangian=lagrangian,
        dissipation=dissipation,
        lagrange_multipliers=reactions(dynamics, witness) if valid and space.psi and space.free else None,
        opposite_dissipation=bool(
            opposite and regular and all(r.is_zero() for _, r in _left_over(opposite, dynamics, problem))
        ),
        assumptions=(*assumptions(field, elements_of([witness]), nonzero), *(generic(problem) if residuals else ())),
        where=off_jumps(space, (part.lagrangian for part in witness.parts)),
    )
    yield result
    if problem.options.cross_check:
        yield replace(result, cross_checks=cross_checks(dynamics, witness, problem))


def _left_over(witness: Witness, dynamics: Dynamics, problem: Problem) -> list[tuple[Symbol, Pieces]]:
    space = dynamics.sode.space
    if dynamics.is_large:
        return list(zip(space.free, witness.unbalanced(dynamics)))
    residuals = [
        *zip(space.free or space.coordinates, witness.residuals(dynamics)),
        *zip(space.coordinates, witness.residuals_off_constraints(dynamics)),
        *(witness.lagrange_multipliers(dynamics).items() if problem.options.zero_multipliers else ()),
    ]
    return [(x, Pieces.of(settled(residual))) for x, residual in residuals]


def _is_left(residual: Pieces) -> bool:
    return residual.is_apart_from_zero() or is_nonzero(residual.total())


def plots(problem: Problem, result: Result) -> Iterator[Plot]:
    return plots_of(_motion_alone(problem), result.lagrangian, result.dissipation)


def _motion_alone(problem: Problem) -> Problem:
    """Beside equations, the problem's own Lagrangian plays no part, so that a wrong one can be examined too."""
    return replace(problem, lagrangian=None, dissipation=None) if problem.equations else problem
