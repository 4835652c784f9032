"""Whether there are Lagrangians, and how many, as a question about the members of a family."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice

from sympy import Basic, Ne

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import Locus
from helmholtz.algebra.matrices import determinant
from helmholtz.claims.check import check
from helmholtz.claims.region import Region
from helmholtz.claims.validity import where_real
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.families import GivesMembers, Shown
from helmholtz.inverse.counting import what_counts
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.helmholtz import Helmholtz
from helmholtz.inverse.multiplier import jacobi_symmetry
from helmholtz.inverse.question import Question
from helmholtz.inverse.rows import SOLVING_WORK, Row, Rows
from helmholtz.inverse.solve import answers
from helmholtz.mechanics.function_members import members_of
from helmholtz.mechanics.members import divided_out, of_members, parameter_space, side_of
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.completed import Completed, Counted
from helmholtz.pde.decide import decide
from helmholtz.pde.orbits import is_one_orbit
from helmholtz.pde.points import degenerate
from helmholtz.pde.sides import OnEverySide
from helmholtz.pde.special import special_parts
from helmholtz.pde.strata import EFFORTS, Case, Examined, Family, Where
from helmholtz.pde.system import LinearPDE
from helmholtz.pde.verdict import QUICK, THOROUGH, Decision

LEVELS = 4  # of the hierarchy, where jets do not say how many are needed
MOST_SHOWN = 3  # Lagrangians of a stratum; `solve` has the others
Decided = Callable[[Locus], Decision]  # at a generic point
Found = tuple[Verified[Shown], list[Locus]]  # a Lagrangian, and the parts of a locus on which it fails


class Classifier(Rows):
    """For ordinary equations."""

    family: OnEverySide

    def __init__(self, problem: Problem, sides: Sequence[Where] = ((),)) -> None:
        self.first = _OneSide(problem, sides[0])
        try:
            others = {side: _OneSide(problem, side) for side in sides[1:]}
        except InputError as why:  # the input was good, if it is so on one side
            raise Undecided(f"on one side of an abs or a sign, {why}") from None
        self._sides = {sides[0]: self.first} | others
        space = self.first.family.space
        if others:  # in the field of a side, an abs has been resolved
            variables = sorted(space.field.variables, key=lambda x: space.field.generator(x).index)
            space = parameter_space(problem, Field(variables, problem.stated(), problem.assume))
        family = OnEverySide(space, [side_of(problem, space, where, s.family) for where, s in self._sides.items()])
        real = [where_real(side.question.system.data).conditions for side in self._sides.values()]
        walls = (Ne(*wall.args, evaluate=False) for wall in sides[0] if wall.free_symbols & space.field.variables)
        region = Region((*walls, *(a for a in real[0] if all(a in own for own in real))))
        super().__init__(problem, family, self.first.question.in_words(), region)
        self._lagrangians = partial(_lagrangians, problem) if others else self.first.lagrangians

    def counted(self) -> Family | None:
        sides = []
        for side in self.family.sides:
            if not (found := what_counts((own := self._sides[side.where]).posed)):
                return None
            sides.append(replace(side, family=Counted(own.family, *found)))
        return replace(self.family, sides=sides)

    def second_opinion(self, case: Case) -> Case:
        """By jets at random points, which share no code with the splitting."""
        return self.family.combined(case.locus, lambda side, own: (self._sides[side.where].by_jets(own), []))[0]

    def solve(self, row: Row, work: int) -> list[Row]:
        """Give it the Lagrangians that hold all over it; or else the best one, and return rows for where that fails."""
        tried = self._lagrangians(row.case.locus, work)
        if not tried and work == SOLVING_WORK[-1] and len(self._sides) > 1:
            tried = _lagrangians(self.first.problem, row.case.locus, work)
            row.is_one_sided = bool(tried)
        everywhere = [shown for shown, failures in tried if all(self._lies_before(row, part) for part in failures)]
        parts = self._split_off(row, tried[0][1]) if tried and not everywhere else []
        if everywhere and self.problem.unknown_functions:  # what must not vanish is then stated, and for all at once
            fewest = min((set(shown.region.conditions) for shown in everywhere), key=len)
            everywhere = [shown for shown in everywhere if fewest.issuperset(shown.region.conditions)]
        row.lagrangians = everywhere or [shown for shown, _ in tried[:1]]
        return parts

    def gap(self, row: Row) -> str:
        """None is left once Lagrangians are shown."""
        is_shown = all(
            other.lagrangians and not other.is_one_sided for other in self.rows if other.number == row.number
        )
        gaps = (side.posed.gap() for side in self._sides.values() if row.case.exists and not is_shown)
        return next(filter(None, gaps), "")

    def _lies_before(self, row: Row, part: Locus) -> bool:
        """Whether an earlier row holds it, so that it is no part of this one."""
        return any(old.case.locus.contains(part) for old in self.rows[: self.rows.index(row)])

    def _split_off(self, row: Row, parts: list[Locus]) -> list[Row]:
        """New rows, put in before this one, the largest first."""
        new = []
        for part in sorted(parts, key=lambda v: -v.dimension):
            if not self._lies_before(row, part):
                new.append(Row(replace(row.case, locus=part), row.number, is_part=True))
                self.rows.insert(self.rows.index(row), new[-1])
        return new


class _OneSide:
    """As `decide` does, it counts multipliers only where no force acts but those of the Lagrangian."""

    def __init__(self, problem: Problem, where: Where) -> None:
        self.problem, self._where = replace(problem, assume=(*problem.assume, *where)), where
        self.question = question = replace(Question.of(self.problem), as_typed=False, two_form=None)
        self.posed = posed = formulate(question)
        self._decided, self.lagrangians = cache(self._decide), cache(partial(_lagrangians, self.problem))
        is_counted = posed.counts_multipliers and question.is_free
        hierarchy = (
            [partial(_by_the_hierarchy, posed, self._decided)]
            if type(posed) is Helmholtz and not problem.unknown_functions
            else []
        )
        space = parameter_space(problem, question.space.field)
        needed = [determinant(posed.system.mass), *divided_out(problem, question.space)]
        otherwise = hierarchy if is_counted or problem.unknown_functions else [self._by_a_lagrangian]
        family = Completed(space, posed.pde, needed, posed.consequences, is_counted, otherwise, self.by_jets)
        family = replace(family, swells=not question.is_free)
        if not problem.unknown_functions:
            family = replace(family, otherwise=[*otherwise, self._by_one_member], is_hard=self._is_hard)
        self.family = family

    def by_jets(self, locus: Locus, effort: float = QUICK) -> Case:
        if (decision := self._decided(locus)).exists is None and effort > QUICK:
            decision = self._decided(locus, effort)
        freedom = decision.freedom if decision.exists and self.family.is_counted else None
        return Case(locus, decision.exists, freedom, error=(decision.certificate or {}).get("error_probability", 0.0))

    def _decide(self, locus: Locus, effort: float = QUICK) -> Decision:
        # Of two roots only one is put in, which may lie on another side.
        if locus.bound is None and not any(wall.has(*f.symbols) for f in locus.chart.residual for wall in self._where):
            with of_members("jets on a stratum"):
                return _by_jets(Question.of(members_of(self.problem, locus).problem), effort)
        return Decision(None, "")

    def _is_hard(self, locus: Locus) -> bool:
        return not self.family.is_counted and self._decided(locus).exists is False

    def _by_one_member(self, locus: Locus, effort: float) -> Examined:
        """Of a point; or of a locus on which scalings take the free unknowns to any values but zero."""
        chart, pde = locus.chart, self.posed.pde.subs(locus.chart.values)
        free = [x for x in locus.space.unknowns if locus.dimension and any(x in c.symbols for c in pde.entries())]
        if free and (chart.residual or not is_one_orbit(pde, free)):
            raise Undecided("the members are not all alike")
        case = self.by_jets(locus, min(THOROUGH, QUICK * effort / EFFORTS[0]))
        if case.exists is None or (case.exists and self.family.is_counted and not case.freedom):
            raise Undecided("jets did not settle a member")
        return case, special_parts(locus, map(pde.field, free))

    def _by_a_lagrangian(self, locus: Locus, _: float) -> Examined:
        is_refuted, given = self._decided(locus).exists is False, where_real(self.question.system.data).conditions
        for shown, failures in [] if is_refuted else self.lagrangians(locus, SOLVING_WORK[0]):
            if all(a in (*given, *self.problem.assume) for a in shown.region.conditions if isinstance(a, Basic)):
                return Case(locus, True), failures
        raise Undecided("no Lagrangian was found for most of these values")


def _lagrangians(problem: Problem, locus: Locus, work: int) -> list[Found]:
    members = members_of(problem, locus)
    with of_members("a search on a stratum"):
        claims = [GivesMembers(members, w) for w in _found_within(Question.of(members.problem), work)[:MOST_SHOWN]]
        return [(check(claim), claim.failures[0]) for claim in claims]
    return []


def _by_the_hierarchy(posed: Helmholtz, decided: Decided, locus: Locus, _: float) -> Examined:
    """Where its rank is the generic one, its solutions are limits of generic ones. They are then singular if those
    are; and if those are one function times a multiplier, so are they, as long as they stay regular."""
    chart, decision = locus.chart, decided(locus)
    ranks = (certificate := decision.certificate or {}).get("hierarchy", [])
    if decision.exists is None or posed.multiplier.diagonal:  # the generic rank is not known, but a full one is proof
        decision, ranks = Decision(False, ""), [0] * LEVELS
    elif not ("level" in certificate or (decision.exists and ranks[-1:] == [1])):
        raise Undecided("the hierarchy does not settle the generic case")
    first = jacobi_symmetry(posed.system.at(chart.values), posed.multiplier.matrix).values()
    equations = [*first, *chain.from_iterable(islice(posed.consequences(chart), len(ranks) - 1))]
    invertible = [posed.multiplier.matrix] if decision.exists else []
    pde = LinearPDE.of(posed.field, (), equations, invertible, posed.multiplier.unknowns.values())
    special = [*degenerate(locus, pde, ranks[-1]), *locus.uncharted()]
    error = certificate["error_probability"] if ranks[-1] else 0.0
    return Case(locus, decision.exists, decision.freedom, error=error), special


def _by_jets(question: Question, effort: float) -> Decision:
    """With no search for a Lagrangian."""
    posed = formulate(question)
    if (decision := posed.screen()).exists is None and posed.has_accelerations and not posed.gap():
        return decide(posed.pde, question.options.seed, effort=effort)
    return decision


def _found_within(question: Question, work: float) -> tuple[Witness, ...]:
    """What `solve` finds with this much work."""
    field, witnesses = question.space.field, tuple[Witness, ...]()
    with attempt("a search for Lagrangians"), field.working(work):
        for answer in field.exploring(answers(question, with_jets=False)):
            witnesses = answer.witnesses or witnesses
    return witnesses
