"""`hamiltonize` with unknowns and no candidate: the values at which there is a change of time, or a measure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeVar

from helmholtz.algebra.locus import Locus
from helmholtz.claims.check import check
from helmholtz.claims.region import Region
from helmholtz.claims.strata import Delimited, Tabulates, maybe_empty
from helmholtz.claims.validity import on_relations
from helmholtz.claims.verified import Verified
from helmholtz.hamiltonian.claims.families import ScalesMembers
from helmholtz.hamiltonian.families import Scalable
from helmholtz.hamiltonian.reasons import ChangesOfTime
from helmholtz.hamiltonian.reduction import Reduction
from helmholtz.mechanics.members import check_few_unknowns, divided_out, parameter_space
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.strata import Case, split, table
from helmholtz.reason import Reason
from helmholtz.results.classify import Unsettled
from helmholtz.results.hamiltonize import Hamiltonization, ScaledStratum
from helmholtz.results.strata import MaybeEmpty, Splitting, why_open

T = TypeVar("T")


class Survey(NamedTuple):
    fields: dict[str, Any]
    cases: Sequence[Case]
    parts: Sequence[Verified[Any]]

    def added_to(self, result: Hamiltonization) -> Hamiltonization:
        """The answer for generic values, with its `strata`."""
        result = replace(result, warnings=(*result.warnings, *self.fields["strata"][0]._unrelated))
        if unseen := maybe_empty(self.cases):
            result = replace(result, warnings=(*result.warnings, MaybeEmpty(unseen)))
        if left := [case for case in self.cases if case.exists is None and case.is_defined]:
            result = replace(result, complete=False, stopped="" if any(c.is_pending for c in left) else Unsettled())
        return result._with_parts(*self.parts, **self.fields)


def with_strata(
    problem: Problem, reduction: Reduction, first: Hamiltonization, later: Iterable[T]
) -> Iterator[T | Hamiltonization | Reason]:
    """The table is made between the `first` answer for generic values and the `later` ones, which may take long."""
    check_few_unknowns(problem)
    yield first
    yield Splitting()
    for survey in _surveys(problem, reduction):
        yield survey.added_to(first)
    yield from (survey.added_to(item) if isinstance(item, Hamiltonization) else item for item in later)


def _surveys(problem: Problem, reduction: Reduction) -> Iterator[Survey]:
    phase = reduction.phase
    family = Scalable(parameter_space(problem, phase.field), reduction, divided_out(problem, phase.system.space))

    class_ = ChangesOfTime(reduction.shape, reduction.bracket.variables)
    granted = on_relations(problem).conditions

    @cache
    def scaled(locus: Locus) -> Verified[Any]:
        with phase.field.tentatively():
            return check(ScalesMembers(problem, family.found[locus.key]))

    for rows in map(table, split(family)):
        covers = check(Tabulates(problem, rows, {}, Region()))
        strata, parts = [], list[Verified[Any]]([covers])
        for k, row in enumerate(rows):
            parts.append(values := check(Delimited(row.locus, [earlier.locus for earlier in rows[:k]], problem)))
            own: dict[str, Any] = {"by_time_alone": "unknown" if row.is_defined else None, "reason": why_open(row)}
            if row.exists is not None:
                parts.append(found := scaled(row.locus))
                own = found.statement | {"assumptions": tuple(a for a in found.region.conditions if a not in granted)}
            strata.append(ScaledStratum(case=k + 1, **values.statement, **own))
        fields = {"strata": tuple(strata), "strata_class": class_, **covers.statement}
        yield Survey(fields, rows, parts)
