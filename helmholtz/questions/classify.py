"""`classify`: the verdict and the freedom for every real value of the unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from helmholtz.algebra.budget import attempt
from helmholtz.claims.check import check
from helmholtz.claims.region import Region
from helmholtz.claims.strata import Delimited, Settled, Tabulates, maybe_empty
from helmholtz.claims.validity import locally
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError
from helmholtz.inverse.classify import Classifier
from helmholtz.inverse.rows import SOLVING_WORK, Row, Rows
from helmholtz.mechanics.members import check_few_unknowns
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.strata import Case, Where
from helmholtz.pde.verdict import verdict_of
from helmholtz.questions.asking.sides import MOST_WALLS
from helmholtz.questions.asking.stated import StatedRegion
from helmholtz.questions.echo import system_view
from helmholtz.results.classify import Classification, Disputed, MostMembers, OnSide, SidesDiffer, Stratum, Unsettled
from helmholtz.results.strata import Confirming, MaybeEmpty, Solving, Splitting, why_open
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[Classification | SystemView | str]:
    check_unknowns(problem)
    fixed, sides = _sides(region := StatedRegion(problem, []))
    classifier = Classifier(replace(problem, assume=(*problem.assume, *fixed)), sides)
    question = classifier.first.question
    yield (view := region.echo if region.walls else system_view(problem, question.system))
    yield Splitting()
    yield from question.space.field.exploring(Tables(classifier, view, fixed, problem).results())


def check_unknowns(problem: Problem) -> None:
    if not problem.unknowns:
        raise InputError("`classify` needs the constants or functions to classify over, as in --unknowns a,b")
    check_few_unknowns(problem)


def _sides(region: StatedRegion) -> tuple[Where, list[Where]]:
    """The side of each wall that is not crossed, and the sides of the others. A constant keeps its sign."""
    if not region.walls or len(region.walls) > MOST_WALLS:
        return tuple(region.walls), [()]
    sides, moving = region.sides(), (*region.variables, *region.problem.unknowns)
    fixed = tuple(wall for wall in sides[0] if not wall.has(*moving))
    crossed = [tuple(wall for wall in side if wall not in fixed) for side in sides if set(fixed) <= set(side)]
    is_whole = not any(set(fixed) <= set(side) for side in region.unseen)
    return (fixed, crossed) if crossed[1:] and is_whole else (sides[0], [()])


class Tables:
    """The `fixed` sides are assumed by the classifier, and not by the problem as it was `stated`."""

    def __init__(self, classifier: Rows, view: SystemView, fixed: Where = (), stated: Problem | None = None) -> None:
        problem = stated or classifier.problem
        self.problem, self.classifier, self.view = problem, classifier, view
        self.region = Region.only(*fixed) & classifier.region & locally()
        self._delimited = cache(lambda locus, *earlier: check(Delimited(locus, earlier, problem)))

    def results(self) -> Iterator[Classification | str]:
        classifier = self.classifier
        yield from (self._result() for _ in classifier.splitting())
        if classifier.count():
            yield self._result()
        yield Confirming()
        for row in classifier.rows:
            if row.case.exists is not None or (row.case.reason and row.generic is None):
                classifier.confirm(row)
        yield self._result()
        for work in SOLVING_WORK:
            pending = [row for row in reversed(classifier.rows) if row.case.exists and not row.lagrangians]
            while pending:
                yield Solving((row := pending.pop(0)).number)
                with attempt("the parts of a stratum"):
                    pending += classifier.solve(row, work)
                if row.lagrangians:
                    yield self._result()

    def _result(self) -> Classification:
        rows, parts = self.classifier.rows, list[Verified[Any]]()
        cases = [row.case for row in rows if not row.is_part]
        scope = {"class_": self.classifier.class_}
        covers = check(Tabulates(self.problem, cases, scope, self.region))
        strata = tuple(self._strata(rows, covers.region, parts))
        table = tuple(self._strata([row for row in rows if not row.is_part], covers.region, parts))
        is_settled = all(row.verdict != "unknown" for row in table)
        return Classification(
            system=self.view,
            unknowns=self.problem.unknowns,
            strata=strata,
            _table=table,
            **covers.statement,
            warnings=(MaybeEmpty(unseen),) if (unseen := maybe_empty(cases)) else (),
            complete=is_settled,
            stopped="" if is_settled or any(case.is_pending for case in cases) else Unsettled(),
            _claims=(covers,),
            _parts=tuple(parts),
        )

    def _strata(self, rows: Sequence[Row], granted: Region, claims: list[Verified[Any]]) -> Iterator[Stratum]:
        """What they rest on is added to `claims`."""
        for k, row in enumerate(rows):
            case, gap = row.case, self.classifier.gap(row)
            values = self._delimited(case.locus, *(earlier.case.locus for earlier in rows[:k]))
            judged: dict[str, Any] = {"verdict": "unknown" if gap else self._verdict(case)}
            if judged["verdict"] != "unknown":
                judged["freedom"] = case.freedom
                claims.append(check(Settled(case, judged)))
            claims += [values, *row.lagrangians]
            own = Region.common(shown.region for shown in row.lagrangians)
            yield Stratum(
                case=row.number,
                **values.statement,
                **judged,
                reason=gap or self._reason(row),
                substitution=self.classifier.substitution(row),
                lagrangians=tuple(shown.statement.lagrangian for shown in row.lagrangians),
                dissipations=tuple(x for shown in row.lagrangians if (x := shown.statement.dissipation) is not None),
                assumptions=tuple(a for a in own.conditions if a in own.where or a not in granted.conditions),
            )

    def _verdict(self, case: Case) -> str:
        return verdict_of(case.exists, self.problem.options.dissipative) if case.is_defined else "undefined"

    def _reason(self, row: Row) -> str:
        case = row.case
        if case.sides:
            return SidesDiffer(tuple(OnSide(where, self._verdict(own), own.freedom) for where, own in case.sides))
        if row.generic is not None:
            return MostMembers(verdict_of(row.generic, self.problem.options.dissipative), case.reason)
        if row.is_disputed:
            return Disputed()
        return why_open(case) or self.classifier.remark(row)
