"""`integrals` with unknowns: the values at which there are further integrals, polynomial in the velocities."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Basic, Expr

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.locus import Locus
from helmholtz.algebra.matrices import determinant
from helmholtz.claims.check import check
from helmholtz.claims.strata import Delimited, Settled, maybe_empty, unrelated
from helmholtz.claims.verified import Verified
from helmholtz.invariants import cofactors
from helmholtz.invariants.growing import Growing, growing, may_grow, refined
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.special import counts, integrals_of
from helmholtz.inverse.supplied import state_of
from helmholtz.mechanics.function_members import members_of
from helmholtz.mechanics.members import check_few_unknowns, of_members, parameter_space
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Search
from helmholtz.pde.strata import Case
from helmholtz.results.integrals import Beside, Extra, FirstIntegrals
from helmholtz.results.strata import CountedIntegrals, InfinitelyMany, IntegralStratum, MaybeEmpty, Pending, Undefined

DEFAULT_DEGREE = 2
GROWING_WORK = 5_000_000  # for the integrals that hold the time: some seconds. The Lorenz equations take a tenth of it
COFACTOR_WORK = 3_000_000  # for Darboux polynomials whose cofactor varies


class Survey(NamedTuple):
    strata: tuple[IntegralStratum, ...]
    counted: CountedIntegrals
    parts: tuple[Verified[Any], ...]  # the claims of the strata, for the `_parts` of a result
    warnings: tuple[str, ...] = ()
    abandoned: tuple[Abandoned, ...] = ()

    def added_to(self, result: FirstIntegrals) -> FirstIntegrals:
        """The answer for generic values, with its `strata`. It is complete if each has a count or is undefined."""
        doubts = (s.reason for s in self.strata if s.dimension is None and not isinstance(s.reason, Undefined))
        fields: dict[str, Any] = {"strata": self.strata, "counted": self.counted, "stopped": next(doubts, "")}
        fields["abandoned"] = (*result.abandoned, *self.abandoned)
        parts, warnings = (*result._parts, *self.parts), (*result.warnings, *self.warnings)
        return replace(result, **fields, complete=not fields["stopped"], warnings=warnings, _parts=parts)


def surveys(problem: Problem, state: OnSheet) -> Iterator[Survey]:
    """Ever better ones: first the counts, and then the integrals of each stratum."""
    check_few_unknowns(problem)
    degree = DEFAULT_DEGREE if problem.options.degree is None else problem.options.degree
    mass = None if state.system.space.quasi else state.system.flow.mass
    needed = [] if mass is None else [determinant(mass)]
    space, growths, engine = parameter_space(problem, state.field), list[Growing](), Search(state.field)
    for table, top in counts(space, state, needed, degree):
        counted = CountedIntegrals(degree, bool(state.positions), top, bool(state.system.eliminated))
        yield (survey := _counted(problem, table, counted))
    darboux = list[cofactors.Darboux]()
    if may_grow(state) and not problem.unknown_functions:
        with engine.attempt(Beside(Extra.GROWING), GROWING_WORK):
            growths += growing(space, state, degree)
    if not problem.unknown_functions and (terms := cofactors.cofactor_terms(state)):
        with engine.attempt(Beside(Extra.COFACTORS), COFACTOR_WORK):
            darboux += cofactors.with_cofactors(space, state, min(degree, cofactors.TOP_DEGREE), terms)
        darboux = list(cofactors.irreducible(state, darboux))
    if loci := [own.locus for own in growths] + [own.locus for own in darboux]:
        with engine.attempt(Beside(Extra.GROWING), GROWING_WORK):
            table = refined(table, loci)
        survey = _with_darboux(_counted(problem, table, survey.counted), state, table, darboux)
    yield (survey := survey._replace(abandoned=engine.abandoned))
    for k, (case, stratum) in enumerate(zip(table, survey.strata)):
        own_growths = [growth for growth in growths if growth.locus.contains(case.locus)]
        if case.is_defined and (stratum.dimension != 0 or own_growths):
            with of_members("the integrals of a stratum"):
                members, with_time = members_of(problem, case.locus), _restricted(own_growths, case.locus)
                found = check(integrals_of(members, state_of, degree, stratum.dimension, with_time))
                own = tuple(a for a in found.region.conditions if isinstance(a, Basic) and a.has(*problem.unknowns))
                shown = replace(stratum, **found.statement, assumptions=own)
                strata = (*survey.strata[:k], shown, *survey.strata[k + 1 :])
                yield (survey := survey._replace(strata=strata, parts=(*survey.parts, found)))


def _with_darboux(survey: Survey, state: OnSheet, table: Sequence[Case], found: Sequence[cofactors.Darboux]) -> Survey:
    strata, parts = list(survey.strata), list(survey.parts)
    for k, case in enumerate(table):
        with attempt("the Darboux polynomials of a stratum"), suppress(ZeroDivisionError):
            if case.is_defined and not case.locus.chart.residual and (own := cofactors.on(state, found, case.locus)):
                parts.append(claim := check(cofactors.AreDarboux(state, case.locus, own)))
                strata[k] = replace(strata[k], **claim.statement)
    return survey._replace(strata=tuple(strata), parts=tuple(parts))


def _restricted(growths: Sequence[Growing], locus: Locus) -> list[Expr]:
    found = []
    for f in (f for growth in growths for f in growth.integrals if not locus.chart.residual):
        with suppress(ZeroDivisionError):
            found.append(locus.chart(f).expr())
    return found


def _counted(problem: Problem, table: Sequence[Case], counted: CountedIntegrals) -> Survey:
    strata, parts = [], list[Verified[Any]]()
    for k, case in enumerate(table):
        parts.append(values := check(Delimited(case.locus, [earlier.locus for earlier in table[:k]], problem)))
        if case.freedom and "constants" in case.freedom:
            parts.append(count := check(Settled(case, {"dimension": case.freedom["constants"] - 1})))
            strata.append(IntegralStratum(case=k + 1, **values.statement, **count.statement))
        else:
            strata.append(IntegralStratum(case=k + 1, **values.statement, dimension=None, reason=_why_no_count(case)))
    doubts = [MaybeEmpty(unseen)] if (unseen := maybe_empty(table)) else []
    return Survey(tuple(strata), counted, tuple(parts), (*unrelated(problem), *doubts))


def _why_no_count(case: Case) -> str:
    if not case.is_defined:
        return Undefined()
    return InfinitelyMany(case.freedom) if case.freedom else Pending() if case.is_pending else case.reason
