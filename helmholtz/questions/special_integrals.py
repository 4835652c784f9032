"""`integrals` with unknowns: the values at which there are further integrals, polynomial in the velocities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sympy import Basic, Expr

from helmholtz.algebra.element import divisors
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.tidy import tidy
from helmholtz.invariants.counting import conservation, polynomial_conservation
from helmholtz.invariants.integrals import Integrals
from helmholtz.mechanics.members import Members, of_members, parameter_space
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.special import hidden
from helmholtz.pde.strata import EFFORTS, Case, Family
from helmholtz.pde.verdict import freedom_in_words
from helmholtz.questions.any_motion import AnyMotion, motion_of
from helmholtz.questions.legacy import assumptions
from helmholtz.questions.strata import UNDEFINED, Values, remarks_on, values_of
from helmholtz.views.document import Block, Formula, Heading, Paragraph, Table, listed

DEFAULT_DEGREE = 2


@dataclass(frozen=True, kw_only=True)
class IntegralStratum(Values):
    """`dimension` counts the linearly independent integrals of the degree, products too; None if that is not known."""

    dimension: int | None
    reason: str = ""  # why there is no count
    integrals: tuple[Expr, ...] = ()  # found there, and verified
    independent: int = 0  # of those, at most values
    assumptions: tuple[Basic, ...] = ()

    def count(self) -> str:
        return "no count" if self.dimension is None else str(self.dimension)

    def summary(self) -> str:
        return self.count() + {None: "", 1: " integral"}.get(self.dimension, " integrals")


class Survey(NamedTuple):
    strata: tuple[IntegralStratum, ...]
    degree: int
    top: int | None  # the degree of the coefficients, if only polynomial ones were examined

    def class_(self, speeds: str) -> str:
        narrowed = f", with coefficients of degree {self.top} in the functions that the equations hold"
        return f"integrals free of the time and of degree at most {self.degree} in the {speeds}" + (
            narrowed if self.top is not None else ""
        )

    def doubt(self) -> str:
        return next((s.reason for s in self.strata if s.dimension is None and s.reason != UNDEFINED), "")


def described(strata: Sequence[IntegralStratum], class_: str) -> Iterator[Block]:
    yield Heading("Special values")
    cells = ((str(s.case), s.in_words(len(strata) == 1), s.count()) for s in strata)
    yield Table(["case", "values", "integrals"], [[Paragraph(a), Paragraph(*b), Paragraph(c)] for a, b, c in cells])
    yield Paragraph(f"Counted exactly, up to linear dependence and with their products: {class_}.")
    yield from remarks_on([(s, s.reason) for s in strata])
    for s in (s for s in strata if s.integrals and s.zero):
        yield Paragraph(
            f"Case {s.case}", *([", where ", *listed(s.assumptions, " and ")] if s.assumptions else []), ":"
        )
        yield from (Formula(f"I_{k}", f) for k, f in enumerate(s.integrals, 1))


def surveys(problem: Problem, motion: AnyMotion) -> Iterator[Survey]:
    """Ever better ones: first the counts, and then the integrals of each stratum."""
    degree = DEFAULT_DEGREE if problem.options.degree is None else problem.options.degree
    for table, top in _tables(problem, motion, degree):
        found = [_stratum(table, k) for k in range(len(table))]
        yield Survey(tuple(found), degree, top)
    for k, case in enumerate(table):
        if case.is_defined and found[k].dimension != 0:
            with of_members("the integrals of a stratum"):
                found[k] = _with_integrals(found[k], Members(problem, case.variety), degree)
                yield Survey(tuple(found), degree, top)


def _tables(problem: Problem, motion: AnyMotion, degree: int) -> Iterator[tuple[list[Case], int | None]]:
    """For any coefficients. If that is not quickly settled, for polynomial ones, whose degree comes with the table."""
    state, mass = motion.state, motion.sode.mass if motion.sode else None
    needed = [*divisors(state.rates), *([] if mass is None else [determinant(mass)])]
    family = Family(parameter_space(problem, state.field), conservation(state, degree), needed)
    for table in family.tables(EFFORTS[:1]):
        yield table, None
    is_open = any(case.exists is None and case.is_defined for case in table)
    if is_open and not (hidden(family.space, state.rates) or doubts(state.rates)):
        pde, top = polynomial_conservation(state, degree, problem.unknowns)
        yield from ((table, top) for table in replace(family, pde=pde).tables())


def _stratum(table: Sequence[Case], k: int) -> IntegralStratum:
    case, freedom = table[k], table[k].freedom or {}
    values = values_of(case.variety, [earlier.variety for earlier in table[:k]], k + 1)
    if "constants" in freedom:
        return IntegralStratum(**values, dimension=freedom["constants"] - 1)
    reason = f"they depend on {freedom_in_words(freedom)}" if freedom else case.reason
    return IntegralStratum(**values, dimension=None, reason=reason if case.is_defined else UNDEFINED)


def _with_integrals(stratum: IntegralStratum, members: Members, degree: int) -> IntegralStratum:
    motion = motion_of(members.problem)
    search = Integrals(motion.state, motion.momenta)
    with motion.state.field.tentatively():
        for _ in search.search(degree, list(filter(None, [motion.energy])), only_polynomials=True):
            if search.dimension(degree) == stratum.dimension:
                break
    typed = [members.restored(motion.state.restored(f)) for f in search.steady]
    whole = motion_of(members.with_residual) if members.variety.chart.residual else motion
    state, chart = whole.state, members.chart(whole.state.field)
    kept = [f for f in map(whole.read, typed) if not chart(state.flow(f))]
    shown = list(map(state.restored, kept))
    return replace(
        stratum,
        integrals=tuple(tidy(f, state.speeds if state.positions else ()) for f in shown),
        independent=motion.state.rank(search.steady) if len(kept) == len(typed) else min(len(kept), 1),
        assumptions=tuple(a for a in assumptions(state.field, shown) if a.has(*members.family.unknowns)),
    )
