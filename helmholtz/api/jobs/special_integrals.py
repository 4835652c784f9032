"""`integrals` with unknowns: the values at which there are further integrals, polynomial in the velocities."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sympy import Basic, Expr

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.tidy import tidy
from helmholtz.api.jobs.common import assumptions
from helmholtz.api.jobs.members import Members, parameter_space
from helmholtz.api.jobs.motions import AnyMotion, motion_of
from helmholtz.api.jobs.strata import UNDEFINED, Values, remarks_on, values_of
from helmholtz.invariants.counting import conservation
from helmholtz.invariants.integrals import Integrals
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.strata import Case, Family
from helmholtz.pde.verdict import freedom_in_words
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

    def summary(self) -> str:
        return "no count" if self.dimension is None else f"{self.dimension} integral{'s' * (self.dimension != 1)}"


def described(strata: Sequence[IntegralStratum], degree: int) -> Iterator[Block]:
    yield Heading(f"Special values, for integrals of degree at most {degree}")
    cells = (
        (str(s.case), s.in_words(len(strata) == 1), s.summary().removesuffix("s").removesuffix(" integral"))
        for s in strata
    )
    yield Table(["case", "values", "integrals"], [[Paragraph(a), Paragraph(*b), Paragraph(c)] for a, b, c in cells])
    yield Paragraph(
        "The count is exact. It is of those that are linearly independent, free of the time and polynomial in the "
        "velocities; products of integrals count too."
    )
    yield from remarks_on([(s, s.reason) for s in strata])
    for s in (s for s in strata if s.integrals and s.zero):
        yield Paragraph(f"Case {s.case}", *[", where ", *listed(s.assumptions, " and ")] * bool(s.assumptions), ":")
        yield from (Formula(f"I_{k}", f) for k, f in enumerate(s.integrals, 1))


def strata(problem: Problem, motion: AnyMotion, degree: int) -> Iterator[tuple[IntegralStratum, ...]]:
    """Ever better ones: first the counts, and then the integrals of each stratum."""
    space, mass = parameter_space(problem, motion.state.field), motion.sode.mass if motion.sode else None
    family = Family(space, conservation(motion.state, degree), [] if mass is None else [determinant(mass)])
    for table in family.tables():
        found = [_stratum(table, k) for k in range(len(table))]
        yield tuple(found)
    for k, case in enumerate(table):
        if case.is_defined and found[k].dimension != 0:
            with attempt("the integrals of a stratum", logging.INFO):
                found[k] = _with_integrals(found[k], Members(problem, case.variety), degree)
                yield tuple(found)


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
