"""`multipliers`: a basis of all multipliers that are polynomials up to a degree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Expr, ImmutableMatrix

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import doubts
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.preferences import starting_as_typed
from helmholtz.inverse.question import EVERY_LAGRANGIAN, Question
from helmholtz.mechanics.problem import Problem
from helmholtz.pde import ansatz, trials
from helmholtz.questions.common import check_coefficients, shown_matrix
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import Result, assumptions, generic
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed

DEFAULT_DEGREE = 2
MOST_COEFFICIENTS = 1_000_000
AT_ONCE = 20_000  # coefficients beyond which lower degrees are answered first, in case time runs out


@dataclass(frozen=True, kw_only=True)
class Multipliers(Result):
    """A basis of the multipliers up to `degree`, singular ones too. It is also a sequence of its matrices."""

    basis: tuple[ImmutableMatrix, ...]
    degree: int
    class_: str = EVERY_LAGRANGIAN
    factors: tuple[Expr, ...] = ()  # by which the polynomials may be multiplied

    def listing(self) -> tuple[ImmutableMatrix, ...]:
        return self.basis

    def __len__(self) -> int:
        return len(self.basis)

    def __getitem__(self, index: int) -> ImmutableMatrix:
        return self.basis[index]

    def __iter__(self) -> Iterator[ImmutableMatrix]:
        return iter(self.basis)

    def document(self) -> Iterator[Block]:
        yield Heading(f"Polynomial multipliers up to degree {self.degree}: dimension {len(self)}")
        if self.class_ != EVERY_LAGRANGIAN:
            yield Paragraph(f"Class: {self.class_}.")
        if self.factors:
            yield Paragraph("The polynomials may be multiplied by ", *listed(self.factors, " or "), ".")
        yield from (Formula(f"g_{k}", g) for k, g in enumerate(self.basis, 1))
        if not self.basis:
            yield Paragraph("This rules out no other multiplier; `decide` says whether there is one.")


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    options = problem.options
    if problem.constraints or problem.forces:
        raise InputError("`multipliers` is for systems without constraints or known forces; use `solve` for these")
    question = Question.of(problem)
    # Every multiplier is listed, so one that is given, by a metric or a two-form, is left aside.
    class_ = replace(question.class_, metric=None, homogeneous=None)
    posed = formulate(question := replace(question, class_=class_, two_form=None, as_typed=False))
    assert isinstance(posed, OnMultiplier)
    sode, multiplier, pde = posed.sode, posed.multiplier, posed.pde
    generators = [sode.field.generator(x) for x in multiplier.variables]
    top = DEFAULT_DEGREE if options.degree is None else options.degree
    sizes = [len(pde.unknowns) * trials.count_monomials(generators, degree) for degree in range(top + 1)]
    check_coefficients(top, sizes[-1], MOST_COEFFICIENTS)
    if reasons := doubts(sode.accelerations):
        raise Undecided(f"no basis can be proved complete, since {reasons[0]}; `solve` still finds Lagrangians")
    unsure = doubts([*sode.accelerations, *map(sode.field, options.factors)])[:1]
    system = system_view(problem, sode)
    seeds = [seed for factor in (None, *map(sode.field, options.factors)) for seed in trials.unit_seeds(pde, factor)]
    for degree in [d for d in range(top) if sizes[d + 1] > AT_ONCE] + [top]:
        basis = ansatz.solve(pde, trials.polynomials(pde, seeds, generators, degree))
        basis = ansatz.independent(pde, basis) if options.factors else basis
        matrices = list(map(multiplier.at, starting_as_typed(posed.dynamics, multiplier, pde, basis)))
        yield Multipliers(
            system=system,
            basis=tuple(shown_matrix(g, Element.expr) for g in matrices),
            degree=degree,
            class_=question.in_words(),
            factors=options.factors,
            assumptions=(*assumptions(sode.field, []), *generic(problem)),
            warnings=tuple(f"these are multipliers, but may be no basis, since {reason}" for reason in unsure),
            complete=degree == top,
        )
