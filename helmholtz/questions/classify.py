"""`classify`: the verdict and the freedom for every real value of the unknowns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from sympy import Basic, Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import divisors, inner_arguments
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.varieties import Variety
from helmholtz.errors import CheckFailed, InputError, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims import elements_of
from helmholtz.inverse.classify import family_of, found_within, quick_decision
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question, witness_of
from helmholtz.mechanics.dynamics import dynamics_of
from helmholtz.mechanics.lagrangian import regularity
from helmholtz.mechanics.members import Members, divided_out, of_members, parameter_space
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.strata import PENDING, Case, Examined
from helmholtz.pde.verdict import EXACT, Decision, freedom_in_words, rounded_up
from helmholtz.questions.common import assumed_of_unknowns, stated
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import LOCAL, Result, assumptions, generic, positive
from helmholtz.questions.strata import UNDEFINED, Values, plane, remarks_on, values_of
from helmholtz.results.status import Status
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, Paragraph, Plot, Table, listed, numbered
from helmholtz.words import counted

SOLVING_WORK = 400_000, 4_000_000  # on one stratum: a quick round over all, then a longer one over those left
UNSETTLED = "some values could not be settled"
MOST_SHOWN = 3  # Lagrangians of a stratum; `solve` has the others


@dataclass(frozen=True, kw_only=True)
class Stratum(Values):
    verdict: str  # also `undefined`, where the equations are
    freedom: Mapping[str, int] | None = None
    reason: str = ""  # why it is unknown or undefined
    lagrangians: tuple[Expr, ...] = ()  # each is regular at all its values that meet the `assumptions`
    dissipations: tuple[Expr, ...] = ()  # one for each Lagrangian
    assumptions: tuple[Basic, ...] = ()

    def summary(self) -> str:
        return ", ".join([self.verdict, *([freedom_in_words(self.freedom)] if self.freedom else [])])


@dataclass(frozen=True, kw_only=True)
class Classification(Result):
    """The `strata` are disjoint and cover all values. A case has several where no one Lagrangian serves all of it."""

    unknowns: tuple[Symbol, ...]
    strata: tuple[Stratum, ...]
    class_: str
    certificate: Mapping[str, Any]
    _table: tuple[Stratum, ...]

    @property
    def exit_status(self) -> int:
        return super().exit_status if self._settles_any() else Status.UNKNOWN

    def _settles_any(self) -> bool:
        return any(stratum.verdict not in ("unknown", "undefined") for stratum in self.strata)

    def listing(self) -> list[Stratum]:
        return [stratum for stratum in self.strata if stratum.verdict in ("variational", "dissipative")]

    def is_no(self) -> bool:
        return any(stratum.verdict.startswith("not-") for stratum in self.strata)

    def evidence(self) -> Mapping[str, Expr]:
        return {}

    def without_verdict(self, reason: str) -> "Classification":
        def doubted(strata: tuple[Stratum, ...]) -> tuple[Stratum, ...]:
            return tuple(replace(s, verdict="unknown", reason=reason) if "not-" in s.verdict else s for s in strata)

        strata, table = doubted(self.strata), doubted(self._table)
        return replace(self, strata=strata, _table=table, complete=False, stopped=self.stopped or UNSETTLED)

    def document(self) -> Iterator[Block]:
        rows, is_counted = self._table, any(row.freedom for row in self._table)
        yield Heading(f"Classification: {counted(len(rows), 'case')}")
        cells = [
            [
                str(row.case),
                row.in_words(len(rows) == 1),
                row.verdict,
                freedom_in_words(row.freedom) if row.freedom else "",
            ]
            for row in rows
        ]
        width = 4 if is_counted else 3
        header = ["case", "values", "verdict", "multipliers"][:width]
        yield Table(
            header, [[Paragraph(*c) if isinstance(c, list) else Paragraph(c) for c in row[:width]] for row in cells]
        )
        error = self.certificate["error_probability"]
        bound = f"The probability of any error is below {error:.0e}." if error else "The probability of error is zero."
        yield Paragraph(f"Class: {self.class_}.", f" {bound}" if self._settles_any() else "")
        yield from remarks_on([(row, row.reason) for row in rows])
        if shown := [stratum for stratum in self.strata if stratum.lagrangians]:
            yield Heading("Lagrangians, verified")
        for stratum in shown:
            is_part = sum(other.case == stratum.case for other in self.strata) > 1
            provided = [", where ", *listed(stratum.assumptions, " and ")] if stratum.assumptions else []
            yield Paragraph(
                f"Case {stratum.case}", *([", for ", *stratum.spelled_out()] if is_part else []), *provided, ":"
            )
            for k, lagrangian in enumerate(stratum.lagrangians):
                yield Formula(numbered("L", k, len(stratum.lagrangians)), lagrangian)
                yield from (
                    Formula(numbered("D", k, len(stratum.lagrangians)), x) for x in stratum.dissipations[k : k + 1]
                )


@dataclass(eq=False)
class _Row:
    """A case, or a part of one on which its first Lagrangian fails."""

    case: Case
    number: int
    is_part: bool = False
    solved: dict[str, Any] = field(default_factory=dict)  # the fields of `Stratum` that show its Lagrangians


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if not problem.unknowns:
        raise InputError("`classify` needs the constants whose values are to be told apart, as in --unknowns a,b")
    question = replace(Question.of(problem), as_typed=False, two_form=None)
    yield (system := system_view(problem, question.dynamics.sode))
    yield "splitting the values of the unknowns"
    classifier = _Classifier(problem, question, system)
    yield from question.space.field.exploring(classifier.results())


def plots(problem: Problem, result: Result) -> Iterator[Plot]:
    return plane(problem.unknowns, [(row, row.summary()) for row in getattr(result, "_table", ())])


class _Classifier:
    def __init__(self, problem: Problem, question: Question, system: SystemView) -> None:
        self.problem, self.question, self.system, self.rows = problem, question, system, list[_Row]()
        self.posed, field = formulate(question), question.space.field
        self._decided, self._lagrangians = cache(self._decide), cache(self._search)
        family = family_of(self.posed, parameter_space(problem, field), self._decided)
        family = replace(family, needed=[*family.needed, *divided_out(problem, question.space)])
        self.family = family if family.is_counted else replace(family, otherwise=[self._by_a_lagrangian])
        real = positive(field, question.dynamics.data)
        self.assumptions = (*assumed_of_unknowns(problem), *real, LOCAL, *generic(replace(problem, unknowns=())))

    def results(self) -> Iterator[Result | str]:
        for table in self.family.tables():
            self.rows = [_Row(case, number) for number, case in enumerate(table, 1)]
            yield self._result()
            if stuck := [row for row in self.rows if row.case.reason not in ("", PENDING)]:
                for row in stuck:
                    self._confirm(row)
                yield self._result()
        yield "confirming each case"
        for row in self.rows:
            if row.case.exists is not None:
                self._confirm(row)
        yield self._result()
        for work in SOLVING_WORK:
            pending = [row for row in reversed(self.rows) if row.case.exists and not row.solved]
            while pending:
                yield f"looking for Lagrangians in case {(row := pending.pop(0)).number}"
                with attempt("the parts of a stratum"):
                    pending += self._solve(row, work)
                if row.solved:
                    yield self._result()

    def _confirm(self, row: _Row) -> None:
        """By jets at random points, which share no code with the splitting. They also say what most members are."""
        case = row.case
        if (decision := self._decided(case.variety)).exists is None:
            return
        if case.exists is None:
            verdict = stated(decision, self.problem.options.dissipative)["verdict"]
            row.case = replace(case, reason=f"generic values are {verdict}, but {case.reason}")
        elif decision.exists != case.exists or (case.freedom and decision.freedom not in (None, case.freedom)):
            row.case = Case(case.variety, reason="two computations disagree")
            with attempt("a stratum"):
                raise CheckFailed(
                    f"jets say {decision.exists}, {decision.freedom}, against {case.exists}, {case.freedom}"
                )

    def _decide(self, variety: Variety) -> Decision:
        with of_members("jets on a stratum"):
            return quick_decision(Question.of(Members(self.problem, variety).problem))
        return Decision(None, "")

    def _by_a_lagrangian(self, variety: Variety) -> Examined:
        found = self._lagrangians(variety, SOLVING_WORK[0]) if self._decided(variety).exists is not False else []
        for shown, failures in found:
            if not shown["assumptions"]:
                return Case(variety, True), failures
        raise Undecided("no Lagrangian was found for most of these values")

    def _search(self, variety: Variety, work: int) -> list[tuple[dict[str, list[Any]], list[Variety]]]:
        members = Members(self.problem, variety)
        with of_members("a search on a stratum"):
            witnesses = found_within(Question.of(members.problem), work)
            return [self._tested(members, found) for found in witnesses[:MOST_SHOWN]]
        return []

    def _solve(self, row: _Row, work: int) -> list[_Row]:
        """Give it the Lagrangians that hold all over it; or else the best one, and return rows for where that fails."""
        if not (tried := self._lagrangians(row.case.variety, work)):
            return []
        everywhere = [shown for shown, failures in tried if all(self._lies_before(row, part) for part in failures)]
        best, failures = tried[0]
        parts = [] if everywhere else self._split_off(row, failures)
        kept = everywhere or [best]
        row.solved = {key: tuple(x for shown in kept for x in shown[key]) for key in best}
        row.solved["assumptions"] = tuple(dict.fromkeys(row.solved["assumptions"]))
        return parts

    def _lies_before(self, row: _Row, part: Variety) -> bool:
        """Whether an earlier row holds it, so that it is no part of this one."""
        return any(old.case.variety.contains(part) for old in self.rows[: self.rows.index(row)])

    def _split_off(self, row: _Row, parts: list[Variety]) -> list[_Row]:
        """New rows, put in before this one, the largest first."""
        new = []
        for part in sorted(parts, key=lambda v: -v.dimension):
            if not self._lies_before(row, part):
                new.append(_Row(replace(row.case, variety=part), row.number, is_part=True))
                self.rows.insert(self.rows.index(row), new[-1])
        return new

    def _tested(self, members: Members, found: Witness) -> tuple[dict[str, list[Any]], list[Variety]]:
        """A witness in the unknowns, checked on the whole variety; and the parts where it is undefined or singular."""
        typed = [members.restored(x) for x in elements_of([found.whole()])]
        dynamics = dynamics_of(members.with_residual, *typed)
        space, witness = dynamics.sode.space, witness_of(dynamics, *typed).whole()
        if any(map(members.chart(space.field), witness.residuals(dynamics))):
            raise Undecided("a Lagrangian could not be written for both roots")
        elements = elements_of([witness])
        inner = inner_arguments(elements)
        failures, untold = members.failures([*divisors([*elements, *inner]), *regularity(space, witness.lagrangian)])
        if any(part.contains(members.variety) for part in failures):
            raise Undecided("a Lagrangian is singular for the other root")
        provided = [*positive(space.field, elements), *assumptions(space.field, [], untold)]
        lagrangian, *dissipations = (tidy(x, space.velocities) for x in elements)
        own = [a for a in dict.fromkeys(provided) if a not in self.assumptions]
        return {"lagrangians": [lagrangian], "dissipations": dissipations, "assumptions": own}, failures

    def _result(self) -> Classification:
        strata, table = (self._strata(rows) for rows in (self.rows, [row for row in self.rows if not row.is_part]))
        is_cut_short = any(PENDING in row.reason for row in table)
        error = max(row.case.error for row in self.rows)
        unsettled = sum(row.verdict == "unknown" for row in table)
        return Classification(
            system=self.system,
            unknowns=self.problem.unknowns,
            strata=strata,
            _table=table,
            class_=self.question.in_words(),
            certificate={"method": "jets", "error_probability": rounded_up(error)} if error else EXACT,
            assumptions=self.assumptions,
            complete=not unsettled,
            stopped="" if is_cut_short or not unsettled else UNSETTLED,
        )

    def _strata(self, rows: list[_Row]) -> tuple[Stratum, ...]:
        varieties = [row.case.variety for row in rows]
        return tuple(
            Stratum(**values_of(varieties[k], varieties[:k], row.number), **self._judged(row), **row.solved)
            for k, row in enumerate(rows)
        )

    def _judged(self, row: _Row) -> dict[str, Any]:
        case = row.case
        if not case.is_defined:
            return {"verdict": "undefined", "reason": UNDEFINED}
        is_shown = all(other.solved for other in self.rows if other.number == row.number)
        if case.exists and not is_shown and (gap := self.posed.gap()):
            return {"verdict": "unknown", "reason": gap}
        verdict = stated(Decision(case.exists, ""), self.problem.options.dissipative)["verdict"]
        return {"verdict": verdict, "freedom": case.freedom, "reason": case.reason}
